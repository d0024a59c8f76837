"""Ridge regression on sparse and dense features, with its errors in cross-validation."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from event_reports.correlation import Array
from event_reports.errors import ReportsError

_TOLERANCE = 1e-5


def regress(
    sparse: Any, dense: Array, sketch: Array, ridge: float, targets: Array, folds: Sequence[Any]
) -> tuple[Array, Array]:
    """The dual weights, and each target's error when its fold is left out.

    The kernel is never built: conjugate gradients solve the whole fit and each fold's together.
    `sketch` has a few columns whose kernel is much like that of `sparse`. It only saves steps.
    """
    from scipy.sparse.linalg import LinearOperator, cg

    if not len(targets):
        return targets, targets
    # A column for the whole fit and one for each fold, with 1 for the rows that it learns from.
    taught = np.ones((len(targets), 1 + len(folds)))
    for column, fold in enumerate(folds, 1):
        taught[fold, column] = 0
    rough = np.hstack([dense, sketch])
    whole = ridge * np.eye(rough.shape[1]) + rough.T @ rough
    cores = np.linalg.inv([whole, *(whole - rough[fold].T @ rough[fold] for fold in folds)])

    def predicted(duals: Array) -> Array:
        by_word = sparse.T @ duals.astype(sparse.dtype)
        return np.asarray(sparse @ by_word + dense @ (dense.T @ duals))

    def applied(flat: Array) -> Array:
        duals = flat.reshape(taught.shape)
        return (taught * predicted(duals) + ridge * duals).ravel()

    def roughly_solved(flat: Array) -> Array:
        """By Woodbury's identity."""
        misfits = flat.reshape(taught.shape)
        weights = np.einsum("fij,jf->if", cores, rough.T @ misfits)
        return (misfits - taught * (rough @ weights)).ravel()

    system, guess = (
        LinearOperator((taught.size, taught.size), step, dtype=float)
        for step in (applied, roughly_solved)
    )
    flat, has_failed = cg(system, (taught * targets[:, None]).ravel(), rtol=_TOLERANCE, M=guess)
    if has_failed:
        raise ReportsError("The suggestions did not converge. Try another seed.")
    duals = flat.reshape(taught.shape)
    return duals[:, 0], targets - ((1 - taught) * predicted(duals)).sum(axis=1)

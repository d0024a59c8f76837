"""Rotations as SPSS makes them, with Kaiser's normalisation: on rows of length one."""

from itertools import combinations
from typing import Literal

import numpy as np

from event_reports.correlation import Array
from event_reports.errors import ReportsError

Rotation = Literal["varimax", "promax", "oblimin", "none"]

PROMAX_POWER = 4


def rotate(loadings: Array, how: Rotation) -> tuple[Array, Array]:
    """The pattern and the factors' correlations, sorted by variance and signed to sum positive."""
    pattern, related = loadings, np.eye(loadings.shape[1])
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    rows = np.divide(loadings, lengths, out=np.zeros_like(loadings), where=lengths > 1e-12)
    if how != "none" and loadings.shape[1] > 1:
        rows = _varimax(rows)
        pattern = rows * lengths
        if how != "varimax":
            axes = _promax(pattern, rows) if how == "promax" else _oblimin(rows)
            pattern, related = pattern @ np.linalg.inv(axes).T, axes.T @ axes
    signs = np.where(pattern.sum(axis=0) < 0, -1, 1)
    sizes = ((pattern @ related) ** 2).sum(axis=0)
    order = np.arange(len(sizes)) if how == "none" else np.argsort(-sizes, kind="stable")
    return (pattern * signs)[:, order], (related * np.outer(signs, signs))[np.ix_(order, order)]


def _varimax(rows: Array) -> Array:
    """By Kaiser's rotations of one plane at a time."""
    rotated = rows.copy()
    for _ in range(10_000):
        largest = 0.0
        for pair in combinations(range(rotated.shape[1]), 2):
            # As complex numbers, a rotation of the plane is a product with exp(−iφ).
            plane = rotated[:, pair[0]] + 1j * rotated[:, pair[1]]
            criterion = (plane**4).sum() - (plane**2).sum() ** 2 / len(plane)
            angle = float(np.angle(criterion)) / 4 if abs(criterion) > 1e-12 else 0.0
            plane *= np.exp(-1j * angle)
            rotated[:, pair[0]], rotated[:, pair[1]] = plane.real, plane.imag
            largest = max(largest, abs(angle))
        if largest < 1e-9:
            return rotated
    raise ReportsError("The varimax rotation did not converge. Ask for fewer factors.")


def _promax(varimax: Array, rows: Array) -> Array:
    """The oblique axes, as unit columns, that come nearest to the loadings' powers."""
    fitted = np.linalg.lstsq(varimax, np.sign(rows) * np.abs(rows) ** PROMAX_POWER)[0]
    axes = np.linalg.inv(fitted).T
    return np.asarray(axes / np.linalg.norm(axes, axis=0))


def _oblimin(rows: Array) -> Array:
    """Direct oblimin with δ = 0: the axes on which each row's squares overlap least."""
    from scipy.optimize import minimize

    size = rows.shape[1]

    def overlap(flat: Array) -> tuple[float, Array]:
        lengths = np.linalg.norm(flat.reshape(size, size), axis=0)
        axes = flat.reshape(size, size) / lengths
        inverse = np.linalg.inv(axes)
        pattern = rows @ inverse.T
        others = (pattern**2).sum(axis=1, keepdims=True) - pattern**2
        slope = -(pattern.T @ (pattern * others) @ inverse).T
        slope = (slope - axes * (axes * slope).sum(axis=0)) / lengths
        return float((pattern**2 * others).sum() / 4), slope.ravel()

    best = minimize(overlap, np.eye(size).ravel(), jac=True, method="BFGS", options={"gtol": 1e-9})
    if np.abs(best.jac).max() > 1e-5:
        raise ReportsError("The oblimin rotation did not converge. Ask for fewer factors.")
    axes = best.x.reshape(size, size)
    return np.asarray(axes / np.linalg.norm(axes, axis=0))

"""Ridge regressions that share their sparse features, with their errors in cross-validation.

No kernel is built. Conjugate gradients need only its product with a few columns, some ten times.
"""

from collections.abc import Callable, Sequence
from math import log
from typing import Any

import numpy as np

from event_reports.correlation import Array
from event_reports.terms import Numbers

_TOLERANCE = 1e-5


class Regression:
    """Of the `targets` on those `rows` of the sparse features, and on its own `dense` ones.

    `sketch` has a few columns whose kernel is much like the sparse one. It only saves steps.
    """

    def __init__(
        self,
        rows: Numbers,
        dense: Array,
        sketch: Array,
        ridge: float,
        targets: Array,
        folds: Sequence[Numbers],
    ) -> None:
        self.rows, self._dense, self._ridge, self._targets = rows, dense, ridge, targets
        # A column for the whole fit and one for each fold, with 1 for the rows that it learns from.
        self._taught = np.ones((len(rows), 1 + len(folds)))
        for column, fold in enumerate(folds, 1):
            self._taught[fold, column] = 0
        self._rough = rough = np.hstack([dense, sketch])
        whole = ridge * np.eye(rough.shape[1]) + rough.T @ rough
        self._cores = np.linalg.inv([whole, *(whole - rough[f].T @ rough[f] for f in folds)])

        self._misfits = self._taught * targets[:, None]
        self._duals, self._predicted = np.zeros((2, *self._taught.shape))
        self._first_size = float(np.linalg.norm(self._misfits))
        self.direction = self._roughly_solved()
        self._descent = np.vdot(self._misfits, self.direction)

    @property
    def done(self) -> float:
        """The share of the digits that it has found."""
        if (size := np.linalg.norm(self._misfits)) <= _TOLERANCE * self._first_size:
            return 1.0
        return log(size / self._first_size, _TOLERANCE)

    def _roughly_solved(self) -> Array:
        """By Woodbury's identity."""
        weights = np.einsum("fij,jf->if", self._cores, self._rough.T @ self._misfits)
        return np.asarray(self._misfits - self._taught * (self._rough @ weights))

    def step(self, by_sparse: Array) -> None:
        """It takes the product of the sparse features' kernel with its `direction`."""
        predicted = by_sparse + self._dense @ (self._dense.T @ self.direction)
        change = self._taught * predicted + self._ridge * self.direction
        length = self._descent / np.vdot(self.direction, change)
        self._duals += length * self.direction
        self._predicted += length * predicted
        self._misfits -= length * change
        solved, before = self._roughly_solved(), self._descent
        self._descent = np.vdot(self._misfits, solved)
        self.direction = solved + self._descent / before * self.direction

    @property
    def duals(self) -> Array:
        return self._duals[:, 0]

    @property
    def errors(self) -> Array:
        """Of each target, when its fold is left out."""
        return np.asarray(self._targets - ((1 - self._taught) * self._predicted).sum(axis=1))


def solve(
    sparse: Any, regressions: Sequence[Regression], progress: Callable[[int, int], None] | None
) -> None:
    """One wide product for all is far quicker than one for each. None affects another's digits."""
    if not (going := [each for each in regressions if each.done < 1]):
        return
    used = np.unique(np.concatenate([each.rows for each in going]))
    places = {each: np.searchsorted(used, each.rows) for each in going}
    features = sparse if len(used) == sparse.shape[0] else sparse[used]
    while going:
        if progress:
            progress(int(100 * max(0, min(each.done for each in going))), 100)
        directions = np.zeros((len(used), len(going), going[0].direction.shape[1]), sparse.dtype)
        for number, each in enumerate(going):
            directions[places[each], number] = each.direction
        products = features @ (features.T @ directions.reshape(len(used), -1))
        for number, each in enumerate(going):
            each.step(products.reshape(directions.shape)[places[each], number])
        going = [each for each in going if each.done < 1]

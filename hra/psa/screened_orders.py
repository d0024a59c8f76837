"""A screened combination takes the worst order, and so another one where its HEPs change rank."""

from collections.abc import Mapping, Sequence

import numpy as np

from hra.failures.joint_figures import ZERO, Formulas
from hra.failures.joints import Dependences, Formula
from hra.psa.matrix import Actions, Numbers
from networks.model import Array


class ScreenedOrders:
    """Of the groups of cut sets. Each event has its `place` among the rows of the figures."""

    def __init__(
        self,
        dependences: Dependences,
        actions: Sequence[Actions],
        formulas: Sequence[Formula],
        place: Mapping[str, int],
    ) -> None:
        self._dependences, self._actions, self._place = dependences, actions, place
        self._errors = {
            group: sorted(error.event for error in formula.errors)
            for group, formula in enumerate(formulas)
            if formula.state == "screened"
        }
        most = max(map(len, self._errors.values()), default=0)
        self._places = np.full((len(formulas), most), ZERO)
        for group, errors in self._errors.items():
            self._places[group, : len(errors)] = [place[error] for error in errors]
        self._made: dict[tuple[int, bytes], Formula] = {}

    def _ranked(self, groups: Numbers, figures: Array) -> Numbers:
        """Groups × cases × errors, from the likeliest. Equal ones stay in the order of names."""
        return np.argsort(-figures[self._places[groups]].transpose(0, 2, 1), kind="stable")

    def _formula(self, group: int, ranked: Numbers) -> Formula:
        if (key := (group, ranked.tobytes())) not in self._made:
            # Only their ranks bear on the order.
            ranks = dict(zip(self._errors[group], (-np.argsort(ranked)).tolist(), strict=False))
            self._made[key] = self._dependences.formula(self._actions[group].failing, ranks)
        return self._made[key]

    def correct(self, joints: Array, groups: Numbers, figures: Array, usual: Array) -> None:
        """Changes `joints` where a case ranks a group's errors otherwise than the `usual` figures.

        They are these groups × the cases of `figures`.
        """
        if not (self._errors and len(rows := np.flatnonzero(self._places[groups, 0] != ZERO))):
            return
        ranked = self._ranked(groups[rows], figures)
        among, cases = np.nonzero((ranked != self._ranked(groups[rows], usual)).any(axis=2))
        if not len(cases):
            return
        rows, ranked = rows[among], ranked[among, cases]
        # Entries of one group and one ranking are of a kind, and share a formula.
        kinds = rows
        for column in ranked.T:
            _, firsts, kinds = np.unique(
                kinds * ranked.shape[1] + column, return_index=True, return_inverse=True
            )
        formulas = [self._formula(int(groups[rows[at]]), ranked[at]) for at in firsts.tolist()]
        arrays = Formulas.of(formulas, self._place).among(kinds)
        joints[rows, cases] = arrays.joint_in(figures, cases, self._dependences.floor)

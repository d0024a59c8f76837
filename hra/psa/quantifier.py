"""A PSA's result as the sum over its cut sets, for any HEPs and their dependence."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from hra.failures.joint_figures import PADDING, ZERO, Formulas, Worked
from hra.failures.joints import Dependences
from hra.psa.matrix import Gathered, Numbers, sums_by, unpriced
from hra.psa.screened_orders import ScreenedOrders
from networks.model import Array, reachable

_ENTRIES_AT_ONCE = 1 << 19


class Quantifier:
    """Each group of cut sets has a formula, and is a `part` of the total.

    `own` are the figures before any dependent copy is raised with its parent, and `heps` after.
    """

    def __init__(
        self, gathered: Gathered, dependences: Dependences, register: Mapping[str, float]
    ) -> None:
        self.gathered, self.dependences, rules = gathered, dependences, dependences.rules
        named = {name for actions in gathered.actions for names in actions for name in names}
        figures = {**gathered.figures, **register}
        self._set({name: figures[name] for name in sorted(named | rules.names) if name in figures})
        spelt = {actions.failing for actions in gathered.actions}
        try:
            formulas = {failing: dependences.formula(failing, self.heps) for failing in spelt}
            self.formulas = [formulas[actions.failing] for actions in gathered.actions]
            self._place = {name: PADDING + place for place, name in enumerate(self.own)}
            self._arrays = Formulas.of(self.formulas, self._place)
            most = max(len(actions.succeeding) for actions in gathered.actions)
            self._succeeding = np.full((len(gathered.actions), most), ZERO)
            for row, (_, names) in enumerate(gathered.actions if most else ()):
                self._succeeding[row, : len(names)] = [self._place[n] for n in sorted(names)]
        except KeyError as error:
            raise unpriced("The PSA", error.args) from None

    def _set(self, own: Mapping[str, float]) -> None:
        self.own = dict(own)
        self.heps = self.dependences.rules.followed(own, self.dependences.stated_levels)
        self._figures = np.array([1.0, 0.0, *self.heps.values()])[:, None]

    def with_heps(self, heps: Mapping[str, float]) -> Self:
        own = {name: heps.get(name, figure) for name, figure in self.own.items()}
        if self.dependences.screening:
            # The worst orders may be others now.
            return type(self)(self.gathered, self.dependences, own)
        varied = copy(self)
        varied._set(own)
        vars(varied).pop("worked", None)
        return varied

    @cached_property
    def worked(self) -> Worked:
        return self._arrays.worked(self._figures, self.dependences.floor)

    @property
    def successes(self) -> Array:
        """For each group, the chance that its successes happen."""
        return np.asarray((1 - self._figures[self._succeeding, 0]).prod(axis=1))

    @property
    def factors(self) -> Array:
        """For each group, what its followed events multiply its cut sets by."""
        return np.asarray(self.worked.joint[:, 0] * self.worked.others[:, 0] * self.successes)

    @property
    def parts(self) -> Array:
        return self.gathered.sums * self.factors

    def total(self) -> float:
        return math.fsum(self.parts.tolist())

    def values(self) -> Array:
        """Of each cut set."""
        return np.asarray(self.gathered.weights * self.factors[self.gathered.group])

    @cached_property
    def errors(self) -> list[frozenset[str]]:
        """What fails in each group, with each dependent copy as its parent."""
        errors_in = self.dependences.rules.errors_in
        return [errors_in([*(e.event for e in f.errors), *f.others]) for f in self.formulas]

    @cached_property
    def failing_in(self) -> dict[str, list[int]]:
        """The groups of each of those."""
        groups = defaultdict(list)
        for group, errors in enumerate(self.errors):
            for error in errors:
                groups[error].append(group)
        return dict(groups)

    @cached_property
    def _reading(self) -> dict[str, Numbers]:
        """The groups whose parts read each figure."""
        arrays = self._arrays
        read = np.hstack([arrays.errors.reshape(len(self.formulas), -1), arrays.copies])
        read = np.hstack([read, arrays.others, self._succeeding])
        order = np.argsort(read, axis=None, kind="stable")
        ends = np.searchsorted(read.ravel()[order], np.arange(PADDING, PADDING + len(self.own) + 1))
        groups = order // read.shape[1]
        return {name: groups[ends[i] : ends[i + 1]] for i, name in enumerate(self.own)}

    @cached_property
    def _screened(self) -> ScreenedOrders:
        return ScreenedOrders(self.dependences, self.gathered.actions, self.formulas, self._place)

    def used(self) -> set[str]:
        """The events whose figures the total reads, itself or by way of their copies."""
        copies = self.dependences.rules.copies
        read = (name for name, groups in self._reading.items() if len(groups))
        named = reachable(read, lambda n: (p for copy in copies.get(n, ()) for p in copy.parents))
        return named & self.own.keys()

    def moved_by(self, names: Iterable[str]) -> Numbers:
        """The groups whose parts follow these events' HEPs."""
        moving = self.dependences.rules.following(names) & self.own.keys()
        groups = {group for name in moving for group in self._reading[name].tolist()}
        return np.array(sorted(groups), np.intp)

    def sum_of(self, groups: Numbers, heps: Mapping[str, Any]) -> Array:
        """Of these groups' parts, for each case. Each HEP is a number, or an array of cases."""
        sums = self.gathered.sums[groups]
        return np.concatenate([[], *(sums @ factors for factors in self._factors(groups, heps))])

    def totals_if_certain(self, names: Iterable[str]) -> dict[str, float]:
        """For each event, the total if it always failed.

        Events that share no group are worked out together.
        """
        moved = {name: self.moved_by([name]) for name in names}
        rounds: list[tuple[set[int], list[str]]] = []
        for name, groups in moved.items():
            own = groups.tolist()
            if (free := next((r for r in rounds if r[0].isdisjoint(own)), None)) is None:
                rounds.append(free := (set(), []))
            free[0].update(own)
            free[1].append(name)
        parts, total, totals = self.parts, self.total(), {}
        for taken, together in rounds:
            groups, certain = np.array(sorted(taken), np.intp), parts.copy()
            (factors,) = self._factors(groups, dict.fromkeys(together, 1.0))
            certain[groups] = self.gathered.sums[groups] * factors[:, 0]
            for name in together:
                totals[name] = total - parts[moved[name]].sum() + certain[moved[name]].sum()
        return totals

    def _factors(self, groups: Numbers, heps: Mapping[str, Any]) -> Iterator[Array]:
        """Groups by cases, for some of the cases at a time."""
        rules = self.dependences.rules
        changed = {name: hep for name, hep in heps.items() if name in self.own}
        if copies := rules.following(changed) & rules.copies.keys() & self.own.keys():
            followed = rules.followed(self.own | changed, self.dependences.stated_levels)
            changed |= {name: followed[name] for name in copies}
        cases = max(map(np.size, heps.values()), default=1)
        arrays, succeeding = self._arrays.among(groups), self._succeeding[groups]
        step = max(
            1, _ENTRIES_AT_ONCE // max(arrays.errors.size, arrays.others.size, len(self.own), 1)
        )
        for start in range(0, cases, step):
            some = slice(start, min(start + step, cases))
            figures = np.repeat(self._figures, some.stop - start, axis=1)
            for name, hep in changed.items():
                figures[self._place[name]] = np.broadcast_to(hep, cases)[some]
            worked = arrays.worked(figures, self.dependences.floor)
            self._screened.correct(worked.joint, groups, figures, self._figures)
            yield worked.joint * worked.others * (1 - figures[succeeding]).prod(axis=1)

    def psa_values(self) -> Array:
        """Of each cut set with the PSA's own figures and rules. Where it has none, ours serves."""
        gathered, rules = self.gathered, self.dependences.rules
        figures = self.heps | dict(gathered.figures)
        factors = [
            math.prod(figures[name] for name in sorted(rules.applied(failing)))
            * math.prod(1 - figures[name] for name in sorted(succeeding))
            for failing, succeeding in gathered.actions
        ]
        return np.asarray(gathered.weights * np.array(factors)[gathered.group])

    def upper_bounds(self, values: Array, figures: Mapping[str, float]) -> Array:
        """For each branch, the min-cut upper bound of its cut sets, initiator by initiator.

        An initiating event has a frequency, so the bound is on what follows it.
        """
        matrix, initiators = self.gathered.matrix, self.gathered.initiators
        frequency = np.array([*(figures.get(name, 0.0) for name in matrix.names), 1.0])
        width = len(frequency)
        keys, inverse = np.unique(matrix.branch * width + initiators % width, return_inverse=True)
        own = frequency[initiators]
        given = np.divide(values, own, out=np.zeros_like(values), where=own > 0)
        with np.errstate(divide="ignore"):
            chances = -np.expm1(np.bincount(inverse, np.log1p(-np.minimum(given, 1))))
        # A value above 1 holds a frequency that is not marked as one, and no bound is lower.
        is_frequent = np.bincount(inverse, given > 1 + 1e-9) > 0
        chances = np.where(is_frequent, np.bincount(inverse, given), chances)
        return sums_by(keys // width, frequency[keys % width] * chances, len(matrix.branches))

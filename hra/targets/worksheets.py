"""What the levels of worksheets would do to a target."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial

import numpy as np

from hra.analyses.variation.signed import Lever
from hra.base.errors import INPUT_ERRORS
from hra.failures.assessment import Assessment
from hra.failures.events import FailureEvent
from hra.failures.kinds import EVERY
from hra.failures.variations import with_levels
from hra.methods.protocol import Scale
from hra.targets.total import Alone, Total
from networks.improvement import Improvement

HepOf = Callable[[FailureEvent], float]


class Factor:
    """One factor of one event's worksheet of record."""

    def __init__(self, hep_of: HepOf, assessment: Assessment, scale: Scale, key: str) -> None:
        self._hep_of, self._assessment = hep_of, assessment
        self.event, self.key, self.scale = assessment.id, key, scale

    @cached_property
    def heps(self) -> dict[str, float]:
        """At each level that the event can have, from the worst to the best."""
        heps = {}
        for level in sorted(self.scale.levels, key=self.scale.levels.__getitem__, reverse=True):
            # A level of time is refused where time counts beside the worksheet.
            with suppress(*INPUT_ERRORS):
                heps[level] = self._hep_at(level)
        return heps

    def _hep_at(self, level: str) -> float:
        event = self._assessment.event
        return self._hep_of(with_levels(event, {event.id: {self.key: level}}, []))

    def cases(self, levels: Sequence[str]) -> list[float]:
        """Its HEP at each of these, one level better than it is, and at its best."""
        assessment = self._assessment
        now = self._hep_of(assessment.event) if assessment.network else assessment.hep
        better = [hep for n, hep in self.heps.items() if self.scale.levels[n] < self.scale.present]
        better = better or [now]
        if self.scale.one_better and self.heps:
            better = [self._hep_at(self.scale.one_better), better[-1]]
        return [*(self.heps.get(level, now) for level in levels), better[0], better[-1]]


def worksheet_levers(
    hep_of: HepOf, assessments: Iterable[Assessment], total: Total | Alone, each: bool
) -> dict[str, Callable[[], Lever | None]]:
    """A factor that several worksheets have changes in all at once, and with `each` in each."""
    by_key, groups = defaultdict[str, list[Factor]](list), dict[str, list[Factor]]()
    for assessment in assessments:
        for key, scale in assessment.scales.items():
            by_key[key].append(Factor(hep_of, assessment, scale, key))
    for key, factors in by_key.items():
        if len(factors) > 1:
            groups[f"{EVERY}.{key}"] = factors
        if each or len(factors) == 1:
            groups |= {f"{factor.event}.{key}": [factor] for factor in factors}
    return {name: partial(_lever, name, group, total) for name, group in groups.items()}


def _lever(name: str, factors: Sequence[Factor], total: Total | Alone) -> Lever | None:
    """For these events at once. A level is better by the method's scale, whatever it gives."""
    severity: Mapping[str, float] = {n: f.scale.levels[n] for f in factors for n in f.heps}
    if len(levels := sorted(severity, key=severity.__getitem__, reverse=True)) < 2:
        return None
    heps = {factor.event: np.array(factor.cases(levels)) for factor in factors}
    *values, one_better, at_best = np.broadcast_to(total(heps), len(levels) + 2).tolist()
    improvement = Improvement(name, levels[-1], total.value, one_better, at_best)
    return Lever(improvement, dict(zip(levels, values, strict=True)))

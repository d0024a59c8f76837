"""One design for many like targets, so that its tables are built once.

Weighted draws give the right mean for any target. But they may miss a tail that matters to one
target alone, and then look too sure. So each target is probed first, on tables that are shared too.
"""

from dataclasses import replace
from functools import cached_property
from itertools import chain, pairwise, starmap

import numpy as np

from hra.analyses.variation.mean import CELL_SHARES, Design, Mean, Weighted, density_for
from hra.analyses.variation.measured import Cases, Measured
from hra.analyses.variation.response import MIDDLE, Response
from networks.inference import Engine
from networks.model import Array

# An input that is drawn plainly may move a target by this share of it.
_MOST_PLAIN_EFFECT = 0.5
# Of the weighted result's mean square, against that under the target's own densities.
_MOST_MISFIT = 2.0
# A target that needs more does better with a design of its own.
_MOST_SAMPLES = 8192


class CommonDesign(Design):
    """It holds what it has built, up to `most_entries` numbers of tables."""

    def __init__(self, response: Response, seed: int, engine: Engine, most_entries: int) -> None:
        super().__init__(response, seed)
        self._engine, self._most_entries = engine, most_entries
        self._weighted: dict[range, Weighted] = {}
        self._plain: dict[range, Cases] = {}
        self._notes: dict[int, tuple[str, ...]] = {}

    @property
    def entries(self) -> int:
        """How many numbers it holds, with those that its targets have left."""
        weighted = [cases for draws in [*self._weighted.values()] for cases in draws.batches]
        return sum(cases.entries for cases in (*self._probes, *weighted, *self._plain.values()))

    @property
    def hangs_on_names(self) -> bool:
        """Whether another target could tell apart what this one has left in the order of the file.

        None can where the tables come out the same, as they do for two experts who agree.
        """
        response = self.response

        def tables(column: int) -> Array:
            """In its low tail and in its high one."""
            probes = response.probes(self.middle, [column], response.tails([column]))
            return np.vstack(
                [np.hstack([t.reshape(len(p), -1) for t in p.tables.values()]) for p in probes]
            )

        def differ(first: Array, second: Array) -> bool:
            return not np.allclose(first, second, rtol=1e-10, atol=0)

        twins = (pair for group in response.order.ties for pair in pairwise(map(tables, group)))
        return any(starmap(differ, chain(map(tables, response.order.idle), twins)))

    def mean_of(self, measure: Measured) -> Mean | None:
        """None, if these draws do not suit that target."""
        probed = np.abs(np.concatenate([measure.of(cases) for cases in self._probes]))
        (stated,), ends, profiles = np.split(
            probed[:, measure.position], [1, 1 + 2 * len(self._plain_columns)]
        )
        effects = np.abs(ends[::2] - ends[1::2])
        if not stated or (effects > _MOST_PLAIN_EFFECT * stated).any():
            return None
        if self._misfit(profiles) > _MOST_MISFIT:
            return None
        mean = self.drawn_mean(measure, stated, _MOST_SAMPLES)
        return mean if mean.is_settled else None

    def weighted(self, rows: range) -> Weighted:
        if (draws := self._weighted.get(rows)) is None:
            draws = super().weighted(rows)
            draws = draws._replace(batches=[*map(self._checked, draws.batches)])
            if self.entries < self._most_entries:
                self._weighted[rows] = draws
        return draws

    def plain(self, rows: range) -> Cases:
        if (cases := self._plain.get(rows)) is None:
            cases = self._checked(super().plain(rows))
            if self.entries < self._most_entries:
                self._plain[rows] = cases
        return cases

    def notes(self, samples: int) -> tuple[str, ...]:
        if samples not in self._notes:
            self._notes[samples] = super().notes(samples)
        return self._notes[samples]

    def _checked(self, cases: Cases) -> Cases:
        return replace(cases, tables=self._engine.checked(cases.tables))

    @cached_property
    def _plain_columns(self) -> list[int]:
        tilted = {tilt.place for tilt in self.tilts}
        return [self.response.order.columns[i] for i in self.places if i not in tilted]

    @cached_property
    def _probes(self) -> list[Cases]:
        """The stated tables; each plain input in its two tails; each tilted one at its knots."""
        response, plain = self.response, self._plain_columns
        columns, levels = [0, *np.repeat(plain, 2)], [MIDDLE, *response.tails(plain).flat]
        if self.tilts:
            knots = np.array([tilt.knots for tilt in self.tilts])
            tilted, at_knots = self.levels([tilt.place for tilt in self.tilts], knots)
            columns += [*np.repeat(tilted, knots.shape[1])]
            levels += [*at_knots.flat]
        probes = response.probes(self.middle, columns, np.array(levels)[:, None])
        return [*map(self._checked, probes)]

    def _misfit(self, profiles: Array) -> float:
        if not self.tilts:
            return 1.0
        own = zip(self.tilts, profiles.reshape(len(self.tilts), -1), strict=True)
        squares = [density_for(tilt.knots, profile) ** 2 / tilt.density for tilt, profile in own]
        return float((squares @ CELL_SHARES).prod())

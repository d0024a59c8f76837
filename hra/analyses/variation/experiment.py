"""Many evaluations of one target, in batches that can run anywhere and in any order."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from hra.analyses.protocol import Analysis
from hra.analyses.signed import UTILITY
from hra.analyses.variation.inputs import Inputs, inputs_of
from hra.analyses.variation.measured import Measured
from hra.analyses.variation.signed import SignedNumber
from hra.base.errors import HraError
from hra.model.findings import Evidence
from hra.model.network import StatedNetwork
from hra.model.query import Query
from networks.decisions.solving import expected_utilities
from networks.engine.execute import Progress
from networks.errors import ImpossibleEvidenceError
from networks.model import Array, TableKey, reachable
from networks.query import Mode

Outcome = TypeVar("Outcome")

_ASKED = ("target", "evidence", "slices", "mode")
# A batch's cases do not depend on the machine, so neither do its numbers.
_MOST_CASES, _BATCH_ENTRIES = 512, 4_000_000


class Measure(Measured):
    """A probability, written NODE=STATE, or `utility`. With `over_time`, at every slice.

    With `worth`, a number for each state of the target's node, it is the mean of those.
    On a diagram the policy stays the one that results for the stated numbers.
    """

    def __init__(
        self,
        query: Query,
        target: str,
        mode: Mode,
        over_time: bool = False,
        worth: Sequence[float] | None = None,
    ) -> None:
        self.query, self.mode, names = query, mode, query.names
        self.asked, self.budget = query.asked, query.engine.budget
        self.text, self.position, self._instances = target, 0, []
        self.limits = (-np.inf, np.inf)
        if target != UTILITY:
            instance, state, self.text = names.target(target)
            is_target = np.arange(len(names.states(instance))) == state
            self._worth = np.array(is_target if worth is None else worth, dtype=float)
            self.limits = (self._worth.min(), self._worth.max())
            self._instances = names.instances(instance.node) if over_time else [instance]
            self.position = self._instances.index(instance)
        elif not names.model.utilities:
            raise HraError("The network has no utility node. Give a target as NODE=STATE.")
        self.slices = [instance.slice for instance in self._instances] or [None]

    @cached_property
    def reach(self) -> set[str]:
        model = self.query.engine.model
        if model.decisions or not self._instances:
            return set(model.nodes)
        return self._above(instance.node for instance in (*self._instances, *self.query.observed))

    @cached_property
    def curved(self) -> set[str]:
        """Those that bear on the findings' probability, or on more than one slice."""
        model = self.query.engine.model
        dynamic = {name for name, node in model.nodes.items() if node.timing == "dynamic"}
        if model.decisions:
            return set(model.nodes) if self.query.observed else dynamic
        remembered = self._above(name for node in model.every.values() for name in node.previous)
        return self._above(instance.node for instance in self.query.observed) | (
            remembered & dynamic
        )

    def _above(self, names: Iterable[str]) -> set[str]:
        nodes = self.query.engine.model.every
        return reachable(names, lambda name: (*nodes[name].parents, *nodes[name].previous))

    def __call__(self, tables: Mapping[TableKey, Array], cases: int = 1) -> Array:
        engine, observed, slices = self.query.engine, self.query.observed, self.query.slices
        try:
            if self._instances:
                values = engine.posteriors(
                    observed, self._instances, slices, self.mode, tables
                ).values
                results = np.column_stack([belief @ self._worth for belief in values.values()])
            else:
                results = expected_utilities(engine, observed, slices, tables)[:, None]
        except ImpossibleEvidenceError:
            results = np.full((1, 1), np.nan)
        if np.isnan(results).any():
            raise impossible_values()
        return np.broadcast_to(results, (cases, self.width))


def impossible_values() -> HraError:
    return HraError(
        "The evidence is impossible at some of the values tried. "
        "Keep the inputs that it depends on away from 0 and 1."
    )


def measure_of(
    network: StatedNetwork,
    target: str,
    evidence: Evidence | None,
    slices: int | None,
    mode: Mode,
    over_time: bool = False,
) -> Measure:
    """The target as a function of the tables."""
    with network.query(evidence, slices) as query:
        measure = Measure(query, target, mode, over_time)
        query.engine.require_possible(query.observed, query.slices)
        return measure


def batch_size(inputs: Inputs, measure: Measured) -> int:
    size = sum(inputs.stated(table).size for table in inputs.tables.values())
    return max(1, min(_MOST_CASES, _BATCH_ENTRIES // (size + measure.width)))


class Experiment(ABC, Generic[Outcome]):
    def __init__(self, inputs: Inputs, measure: Measured, cases: int, dimensions: int = 0) -> None:
        self.inputs, self.measure, self.cases = inputs, measure, cases
        if (entries := cases * (measure.width + dimensions)) * 4 > measure.budget.entries:
            raise HraError(
                f"{cases:,} evaluations would hold {entries:,} numbers, "
                "which passes the memory budget. Ask for fewer samples, inputs or slices."
            )
        self._batch = batch_size(inputs, measure)
        self.batches = -(-cases // self._batch)

    def rows(self, batch: int) -> range:
        return range(batch * self._batch, min(self.cases, (batch + 1) * self._batch))

    @abstractmethod
    def evaluate(self, batch: int) -> Array:
        """A row for each case of the batch."""

    @abstractmethod
    def outcome(self, values: Array) -> Outcome:
        """From the rows of all batches, in order."""

    def run(self, progress: Progress | None = None) -> Outcome:
        parts = []
        for batch in range(self.batches):
            if progress:
                progress(batch, self.batches)
            parts.append(self.evaluate(batch))
        return self.outcome(np.concatenate(parts))


class BatchedAnalysis(Analysis):
    """One whose work a plan can share out.

    Its `begin` takes the inputs, the target's measure, and the parameters that are left.
    """

    begin: ClassVar[Callable[..., Experiment[Any]]]
    over_time: ClassVar[bool] = False

    def experiment(self, network: StatedNetwork, parameters: Any) -> Experiment[Any]:
        """It refuses bad parameters, and has done none of the work yet."""
        settings = parameters.keywords()
        asked = {name: settings.pop(name) for name in _ASKED}
        measure = measure_of(network, **asked, over_time=self.over_time)
        return type(self).begin(inputs_of(network), measure, **settings)

    def run(self, network: StatedNetwork, parameters: Any, progress: Progress | None) -> Any:
        return self.experiment(network, parameters).run(progress)

    def run_signed(self, number: SignedNumber, parameters: Any, progress: Progress | None) -> Any:
        settings = {
            name: value for name, value in parameters.keywords().items() if name not in _ASKED
        }
        return type(self).begin(number.inputs, number, **settings).run(progress)

"""Plans a query as one contraction over every node that matters to it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from graphlib import TopologicalSorter

from networks.barren import Barren
from networks.engine.plan import Plan, Tensor
from networks.model import Instance, Model
from networks.possible import possible_states
from networks.query import Factors, Query

# Planning a step takes about as long as running one of this cost.
_WORTH_ANOTHER_PLAN = 60_000


class Variables:
    """Numbers the unrolled network slice by slice, `stride` to each, and the rest after that."""

    def __init__(self, model: Model, slices: int) -> None:
        self._model, self._slices = model, slices
        sweep = () if model.is_dynamic else model.sweep
        self._names = (*(sweep or model.order), *model.utilities)
        self._index = {name: i for i, name in enumerate(self._names)}
        self.stride = len(self._names) if model.is_dynamic else int(bool(sweep))
        self.spare = (slices + 1) * len(self._names)

    def __call__(self, instance: Instance) -> int:
        stage = self._slices if instance.slice is None else instance.slice
        return stage * len(self._names) + self._index[instance.node]

    def instance(self, variable: int) -> Instance:
        stage, index = divmod(variable, len(self._names))
        return Instance(self._names[index], stage if stage < self._slices else None)

    def name(self, variable: int) -> str:
        return "the utility" if variable == self.spare else str(self.instance(variable))

    def ancestry(self, instances: Iterable[Instance]) -> list[Instance]:
        """They and their ancestors. Any other node sums to one."""
        ancestors = self._model.ancestors(instances, self._slices)
        ordered = self._model.in_time_order(self._slices, self._model.order)
        return [instance for instance in ordered if instance in ancestors]


def plan_unrolled(model: Model, query: Query) -> tuple[Plan, Callable[[int], str]]:
    """The plan, and the name of each of its variables.

    A batch is usually best with its barren nodes apart and its tables cut at certain findings, and
    one case with neither, which takes the fewest steps. While the plan is dear, others are tried.
    """
    planner = _Planner(model, query)

    def rank(plan: Plan) -> tuple[bool, int]:
        needs = plan.shared_memory + plan.case_memory + plan.answer_size
        return needs > query.most_entries, plan.cost

    usual = bool(query.batched)
    best = planner.plan(apart=usual, cut=usual)
    for apart, cut in ((usual, not usual), (not usual, usual), (not usual, not usual)):
        too_large, cost = rank(best)
        if not too_large and cost < _WORTH_ANOTHER_PLAN * (len(best.shared) + len(best.per_case)):
            break
        if (cut == usual or query.certain) and (apart == usual or planner.has_barren_targets):
            best = min(best, planner.plan(apart, cut), key=rank)
    return best, planner.number.name


class _Planner:
    def __init__(self, model: Model, query: Query) -> None:
        self.model, self.query = model, query
        self.number = Variables(model, query.slices)
        self.relevant = self._ancestry([*query.targets, *query.observed])
        self.posteriors = query.wanted == "posteriors"
        # The derivative for an entry of zero is not zero, so derivatives need every state.
        self.possible = (
            possible_states(model, self.relevant, query.slices, query.batched)
            if self.posteriors and query.own_tables
            else {}
        )

    @property
    def has_barren_targets(self) -> bool:
        query = self.query
        informed = self.model.ancestors(query.observed, query.slices)
        return self.posteriors and bool(informed) and not informed.issuperset(query.targets)

    def _ancestry(self, instances: Iterable[Instance]) -> list[Instance]:
        """Parents first."""
        ancestry = self.number.ancestry(instances)
        if not any(rule.parents for rule in self.model.rules.values()):
            return ancestry
        # A policy may look at a node that comes later in the model's order.
        arcs = {node: self.model.parents_of(node, self.query.slices) for node in ancestry}
        return [*TopologicalSorter(arcs).static_order()]

    def plan(self, apart: bool, cut: bool) -> Plan:
        model, query = self.model, self.query if cut else replace(self.query, certain=frozenset())
        factors = Factors(model, query, self.possible)
        by_horizon: dict[int | None, list[Instance]] = defaultdict(list)
        for target in query.targets:
            by_horizon[target.slice if query.mode == "filter" else None].append(target)
        last = by_horizon.pop(None, [])
        relevant = self._ancestry([*last, *query.observed]) if by_horizon else self.relevant
        total = self._answer(factors, last, relevant, apart)
        for horizon, targets in by_horizon.items():
            known = (seen for seen in query.observed if _known_by(model, seen, horizon or 0))
            self._answer(factors, targets, self._ancestry([*targets, *known]), apart)
        return factors.builder.finish(factors.outputs(total))

    def _answer(
        self, factors: Factors, targets: Sequence[Instance], relevant: list[Instance], apart: bool
    ) -> Tensor:
        number = self.number
        if apart and self.posteriors and len(targets) > 1:
            tensors = factors.tensors(relevant, number)
            tables = {table.scope[-1]: table for table in tensors[: len(relevant)]}
            findings, wanted = tensors[len(relevant) :], [*map(number, targets)]
            if findings and (barren := Barren(tables, findings, wanted)).groups:
                total, answers = barren.posteriors(factors, number.stride)
                for target, variable in zip(targets, wanted, strict=True):
                    factors.posterior(target, answers[variable])
                return total
        return factors.answer(targets, relevant, [], number, number.stride)


def _known_by(model: Model, finding: Instance, horizon: int) -> bool:
    if finding.slice is None:
        return model.nodes[finding.node].timing == "static"
    return finding.slice <= horizon

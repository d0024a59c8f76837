"""Plans a query as one contraction over every node that matters to it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from networks.engine.plan import Plan, Tensor
from networks.model import Instance, Model
from networks.query import Factors, Query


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
    """The plan, and the name of each of its variables."""
    factors, number = Factors(model, query), Variables(model, query.slices)

    def answer(targets: Sequence[Instance], findings: Iterable[Instance]) -> Tensor:
        relevant = number.ancestry([*targets, *findings])
        return factors.answer(targets, relevant, [], number, number.stride)

    by_horizon: dict[int | None, list[Instance]] = defaultdict(list)
    for target in query.targets:
        by_horizon[target.slice if query.mode == "filter" else None].append(target)
    total = answer(by_horizon.pop(None, []), query.observed)
    for horizon, targets in by_horizon.items():
        answer(targets, (seen for seen in query.observed if _known_by(model, seen, horizon or 0)))
    return factors.builder.finish(factors.outputs(total)), number.name


def _known_by(model: Model, finding: Instance, horizon: int) -> bool:
    if finding.slice is None:
        return model.nodes[finding.node].timing == "static"
    return finding.slice <= horizon

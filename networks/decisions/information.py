"""The value of information: what knowing a node before a decision adds to the best utility."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from networks.decisions.best import tabled_or_by_belief
from networks.decisions.bounding import EFFORT, Solution
from networks.decisions.memory import Graph, decision_order, open_decisions
from networks.decisions.solving import Problem, Rules
from networks.engine.execute import Progress
from networks.errors import NetworkError
from networks.inference import Engine, Findings
from networks.model import Instance, choices

_ROUNDING = 1e-12
_MOST_SOLVES, _FEW = 10_000, 10


@dataclass(frozen=True)
class Information:
    """`expected_utility` is the best one when `node` is known before the decision `before`.

    That and the `value` are exact, or else within `bound`.
    """

    node: str
    before: str
    value: float
    expected_utility: float
    bound: float = 0.0


def values_of_information(
    engine: Engine,
    findings: Findings,
    slices: int,
    limited: bool,
    nodes: Sequence[Instance] | None,
    before: Instance | None,
    progress: Progress | None = None,
) -> tuple[Information, ...]:
    """By value. Each node is learnt `before` that decision, or else as early as it can be.

    Without `nodes`: every chance node that can be learnt then.
    """
    model = engine.model
    open_ = open_decisions(model, slices)
    if not open_:
        raise NetworkError("No decision is still to be made. Remove some evidence.")
    if before and before not in open_:
        raise NetworkError(
            f"{before} is not a decision still to be made. {choices(str(before), map(str, open_))}"
        )
    graph = Graph(model, slices, ())
    reached: set[Instance] = set()
    # The position of the last decision that each node depends on.
    follows = {e: i for i in reversed(range(len(open_))) for e in graph.spread(open_[i], reached)}
    chance = model.instances(slices, (n for n in model.nodes if n not in model.decisions))
    if nodes is None and len(chance) * len(open_) > _MOST_SOLVES:
        raise NetworkError(
            f"Each of {len(chance):,} nodes would have {len(open_):,} decisions solved again. "
            "Name the nodes that you need, as with --value-of."
        )
    asked = []
    for node in chance if nodes is None else nodes:
        if node.node in model.decisions:
            raise NetworkError(f"{node} is a decision. Ask about a chance node.")
        earliest = follows.get(node, -1) + 1
        position = open_.index(before) if before else earliest
        if earliest <= position < len(open_):
            asked.append((node, open_[position]))
        elif nodes is not None:
            raise NetworkError(
                f"{node} depends on the decision {open_[earliest - 1]}, "
                f"so it cannot be known before {before or 'any decision'}. "
                "Choose another node or decision."
            )
    solver = _Solver(engine, findings, slices, limited, len(asked))
    (without, doubt), values = solver.best({}, progress), list[Information]()
    order = decision_order(model, slices)
    # From the last to the first, so that each node has the first decision that sees it.
    first_seen = {
        seen: position
        for position in reversed(range(len(order)))
        for seen in model.drawn_parents(order[position], slices)
    }
    for node, decision in asked:
        if progress:
            progress(len(values), len(asked))
        if not limited and first_seen.get(node, len(order)) <= order.index(decision):
            informed, bound = without, doubt
        else:
            informed, bound = solver.best({decision: node})
        # With perfect recall, what is learnt can always be ignored.
        informed = informed if limited else max(informed, without)
        if abs(informed - without) <= _ROUNDING * abs(without):
            informed = without
        gain = informed - without
        values.append(Information(str(node), str(decision), gain, informed, max(doubt, bound)))
    return tuple(sorted(values, key=lambda information: -information.value))


class _Solver:
    """Solves one diagram `count` times. With limited memory each search starts at the first's."""

    def __init__(
        self, engine: Engine, findings: Findings, slices: int, limited: bool, count: int
    ) -> None:
        self._question, self._count = (engine, findings, slices, limited), count
        self._start: Rules | None = None

    def best(
        self, also_sees: Mapping[Instance, Instance], progress: Progress | None = None
    ) -> tuple[float, float]:
        """The expected utility, and how much more the best may have."""
        solution = tabled_or_by_belief(*self._question, self._tabled, progress, also_sees)
        if not isinstance(solution, Solution):
            return solution, 0.0
        if self._count > _FEW and solution.effort * self._count > _FEW * EFFORT:
            raise NetworkError(
                f"Each of {self._count:,} nodes would have a long policy solved again. "
                f"Name up to {_FEW} that you need, as with --value-of."
            )
        return solution.utility, solution.bound

    def _tabled(self, problem: Problem) -> float:
        rules = problem.best(start=self._start)
        self._start = self._start or rules
        return problem.utility(rules)

"""The value of information: what knowing a node before a decision adds to the best utility."""

from collections.abc import Sequence
from dataclasses import dataclass

from networks.decisions.memory import Graph, open_decisions
from networks.decisions.solving import Problem
from networks.engine.execute import Progress
from networks.errors import NetworkError
from networks.inference import Engine, Findings
from networks.model import Instance, choices

_ROUNDING = 1e-12
_MOST_SOLVES = 10_000


@dataclass(frozen=True)
class Information:
    """`expected_utility` is the best one when `node` is known before the decision `before`."""

    node: str
    before: str
    value: float
    expected_utility: float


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
    problems = {}
    for node in chance if nodes is None else nodes:
        if node.node in model.decisions:
            raise NetworkError(f"{node} is a decision. Ask about a chance node.")
        earliest = follows.get(node, -1) + 1
        position = open_.index(before) if before else earliest
        if earliest <= position < len(open_):
            decision = open_[position]
            problems[node, decision] = Problem(engine, findings, slices, limited, {decision: node})
        elif nodes is not None:
            raise NetworkError(
                f"{node} depends on the decision {open_[earliest - 1]}, "
                f"so it cannot be known before {before or 'any decision'}. "
                "Choose another node or decision."
            )
    base = Problem(engine, findings, slices, limited)
    rules = base.best()
    without = base.utility(rules)
    values: list[Information] = []
    for (node, decision), problem in problems.items():
        if progress:
            progress(len(values), len(problems))
        informed = problem.utility(problem.best(start=rules))
        if abs(informed - without) <= _ROUNDING * abs(without):
            informed = without
        values.append(Information(str(node), str(decision), informed - without, informed))
    return tuple(sorted(values, key=lambda information: -information.value))

"""A long policy as part of the model, so that any query can assume it.

Beside each decision stands a node for the plan in force, which follows from the plan before and
from what has been seen since.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from itertools import islice

import numpy as np

from networks.decisions.bounding import ROUNDING, Solution
from networks.decisions.memory import decision_names
from networks.decisions.plans import Course, courses, met, planned
from networks.decisions.rows import Indices
from networks.model import Instance, Model, Node, Rule, parents_first

# A query's work grows with the square of this.
_MOST_PLANS = 64
_POLISHES = 4


class _Memory(Node):
    is_memory = True


def with_few_plans(solution: Solution, decisions: int) -> Solution:
    """For its first decisions. What that loses is added to the bound."""
    stages, plans = solution.stages, solution.plans
    reached = islice(courses(stages, plans), decisions + 1)
    if max(len(course.by_plan().plans) for course in reached) <= _MOST_PLANS:
        return solution
    for _ in range(_POLISHES):
        plans = planned(stages, met(stages, plans, _MOST_PLANS, apart=False))
    fewer = replace(solution, plans=plans)
    bound = solution.utility + solution.bound - fewer.utility
    return replace(fewer, bound=bound if bound > ROUNDING * abs(fewer.utility) else 0.0)


def following(model: Model, solution: Solution, decisions: int) -> Model:
    """With its first decisions made by the plans."""
    stages, plans = solution.stages, solution.plans
    reached = [c.by_plan() for c in islice(courses(stages, plans), decisions + 1)]
    made = [stage.decision for stage in stages[1 : decisions + 1] if stage.decision]
    counts = dict.fromkeys(decision_names(model), 1)
    for decision, course in zip(made, reached[1:], strict=True):
        counts[decision.node] = max(counts[decision.node], len(course.plans))
    extended, names = _with_memories(model, counts)
    rules: dict[Instance, Rule] = {}
    before: tuple[Instance, ...] = ()
    for k, decision in enumerate(made, 1):
        memory = Instance(names[decision.node], decision.slice)
        parents = (*before, *(node for node in stages[k - 1].sees if node != decision))
        shape = [*map(extended.size, parents)]
        then = _next_plans(solution, k, reached[k - 1 : k + 1], model)
        then = np.resize(then, np.prod(shape, dtype=int)).reshape(shape)
        rules[memory], before = Rule(parents, np.eye(extended.size(memory))[then]), (memory,)
        if stages[k].is_open:
            options = np.resize(plans[k].options[reached[k].plans], extended.size(memory))
            rules[decision] = Rule(before, np.eye(model.size(decision))[options])
    return extended.with_rules(rules)


def _next_plans(solution: Solution, k: int, reached: Sequence[Course], model: Model) -> Indices:
    """Plans before × sights, numbered among the plans that are reached."""
    (before, now), stage = reached, solution.stages[k]
    onward = before.onward(solution.stages[k - 1], solution.plans[k - 1])
    then = onward.plans
    if stage.decision and not stage.is_open:
        # A settled decision follows from the rest, so it is the one that can arise.
        chances = onward.chances.sum(axis=1).reshape(-1, model.size(stage.decision))
        then = then.reshape(chances.shape)[np.arange(len(chances)), chances.argmax(axis=1)]
    return np.searchsorted(now.plans, then).clip(0, len(now.plans) - 1)


def _with_memories(model: Model, counts: dict[str, int]) -> tuple[Model, dict[str, str]]:
    """Also the name of each decision's memory. It counts as a decision, as nobody states it."""
    nodes, names, arcs = dict[str, Node](), dict[str, str](), dict[str, list[str]]()
    for decision, count in counts.items():
        name, node = f"the plan for {decision}", model.nodes[decision]
        while name in model.every:
            name += "'"
        earlier = [other for other in nodes if nodes[other].timing == node.timing]
        arcs[name], arcs[decision] = [*earlier, *node.parents], [name]
        states, table = tuple(map(str, range(count))), np.full(count, 1 / count)
        nodes[name] = _Memory(name, states, table, timing=node.timing, kind="decision")
        names[decision] = name
    extended = copy(model)
    extended.every, extended.nodes = model.every | nodes, model.nodes | nodes
    extended.order = tuple(
        parents_first(model.order, lambda name: arcs.get(name, extended.nodes[name].parents))
    )
    extended.decisions = (*model.decisions, *nodes)
    return extended, names

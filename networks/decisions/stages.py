"""A diagram with perfect recall, as steps from one decision to the next.

At a decision, the past bears on the future only through the nodes that something later still
reads. Their joint states are the stage's states, and a belief in those is all that has to be
remembered. So the diagram is a partially observed Markov decision process with a finite horizon.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod

import numpy as np

from networks.decisions.memory import decision_order
from networks.decisions.rows import Indices, states_at
from networks.engine.budget import Cost
from networks.engine.ordering import Operand
from networks.engine.plan import Output
from networks.errors import NetworkError
from networks.inference import Engine, Findings
from networks.model import Array, Instance, Model, parents_first
from networks.query import Factors, Query

Nodes = tuple[Instance, ...]

MOST_HIDDEN_STATES = 64
MOST_SIGHTS = 256
MOST_DECISIONS = 2000
_MOST_ENTRIES, _MOST_IN_ALL = 2_000_000, 10_000_000
# What the solver holds beside four copies of the moves.
_WORKING_ENTRIES = 8_000_000


class NoFewStatesError(NetworkError):
    """The past matters in too many ways. Its text says which."""


@dataclass(frozen=True)
class Stage:
    """From one decision to the next. The first stage starts from nothing, and has no decision.

    `states` number the possible combinations of the `held` nodes, of which the decision does not
    know those `hidden`. A sight is a combination of the
    nodes that the next decision `sees` anew. `moves` has the probability, given all findings, for
    each option, sight, state and next state, and `gains` has that times the utility on the way.

    A decision that is settled is no choice: it has one option, and is itself seen.
    """

    decision: Instance | None
    is_open: bool
    held: Nodes
    hidden: Nodes
    states: Indices
    sees: Nodes
    moves: Array
    gains: Array


@dataclass(frozen=True)
class _Step:
    """What joins between two decisions, and what is held before and after."""

    decision: Instance | None
    chosen: Nodes
    held: Nodes
    hidden: Nodes
    joining: Nodes
    sees: Nodes
    kept: Nodes


def stages_of(
    engine: Engine,
    findings: Findings,
    slices: int,
    also_sees: Mapping[Instance, Instance] | None = None,
) -> list[Stage]:
    """No finding may depend on an open decision. `also_sees` adds to what a decision observes."""
    model = engine.chained.model
    weights = {utility: w for utility, w in model.utility_weights(slices).items() if w}
    steps = list(_steps(model, findings, slices, weights, also_sees or {}))
    _require_few(model, steps)
    stages, states, entries = [], np.zeros(1, np.intp), 0
    for step in steps:
        logs, utilities = _laid_out(engine, model, findings, slices, weights, step, states)
        reached = np.flatnonzero(np.isfinite(logs).any(axis=(0, 1, 2)))
        arrays = logs[..., reached], utilities[..., reached]
        nodes = step.held, step.hidden
        stages.append(Stage(step.decision, bool(step.chosen), *nodes, states, step.sees, *arrays))
        states, entries = reached, entries + arrays[0].size
        if entries > _MOST_IN_ALL or 4 * entries + _WORKING_ENTRIES > engine.budget.entries:
            raise NoFewStatesError("the steps between its decisions take too much memory")
    return _given_later_findings(stages)


def _steps(
    model: Model,
    findings: Findings,
    slices: int,
    weights: Mapping[Instance, float],
    also_sees: Mapping[Instance, Instance],
) -> Iterator[_Step]:
    """A node joins when it is seen, when its slice is over, or when a utility or a finding of the
    present slice needs it. Any later, and it would hold its parents for longer."""
    order = decision_order(model, slices)
    if len(order) > MOST_DECISIONS:
        raise NoFewStatesError(f"it has over {MOST_DECISIONS:,} decisions")
    sights = [*_sights(model, slices, order, also_sees), ()]
    chosen = {d: position + 1 for position, d in enumerate(order) if d not in model.rules}

    def parents(node: Instance) -> list[Instance]:
        return [] if node in chosen else model.parents_of(node, slices)

    def time(node: Instance) -> int:
        timing = model.every[node.node].timing
        return -1 if timing == "static" else slices if node.slice is None else node.slice

    ends = dict.fromkeys([*weights, *findings])
    joins = {node: step for step, sees in enumerate(sights) for node in sees}
    nodes = parents_first([*joins, *chosen, *ends], parents)
    earliest = dict(chosen)
    for node in nodes:
        earliest.setdefault(node, max((earliest[parent] for parent in parents(node)), default=0))
    times = [*map(time, order)]
    for node in nodes:
        due = (bisect_left if node in ends else bisect_right)(times, time(node))
        joins[node] = max(earliest[node], min(due, joins.get(node, due)))
    joins |= chosen
    last_read = {node: step for step, sees in enumerate(sights) for node in sees}
    for node in reversed(nodes):
        for parent in parents(node):
            joins[parent] = min(joins[parent], joins[node])
            last_read[parent] = max(last_read.get(parent, 0), joins[node])
    joining: list[list[Instance]] = [[] for _ in sights]
    for node in nodes:
        joining[joins[node]].append(node)
    held: Nodes = ()
    known: set[Instance] = set()
    for step, (decision, sees) in enumerate(zip([None, *order], sights, strict=True)):
        kept = tuple(node for node in (*held, *joining[step]) if last_read.get(node, 0) > step)
        choice = (decision,) if decision in chosen else ()
        new = tuple(node for node in joining[step] if node not in choice)
        hidden = tuple(n for n in held if n not in known and not model.nodes[n.node].is_memory)
        yield _Step(decision, choice, held, hidden, new, sees, kept)
        held = kept
        known.update(choice, sees)


def _sights(
    model: Model, slices: int, order: Sequence[Instance], also_sees: Mapping[Instance, Instance]
) -> Iterator[Nodes]:
    known: set[Instance] = set()
    for decision in order:
        seen = model.drawn_parents(decision, slices)
        seen += [also_sees[decision]] if decision in also_sees else []
        seen += [decision] if decision in model.rules else []
        yield tuple(node for node in dict.fromkeys(seen) if node not in known)
        known.update(seen, [decision])


def _require_few(model: Model, steps: Sequence[_Step]) -> None:
    def count(nodes: Sequence[Instance]) -> int:
        return prod(map(model.size, nodes))

    for step in steps:
        family = [*dict.fromkeys([*step.held, *step.chosen, *step.sees, *step.kept])]
        laid_out = count(step.held) * count(step.chosen) * count(step.sees) * count(step.kept)
        for nodes, size, most, what in (
            (step.hidden, count(step.hidden), MOST_HIDDEN_STATES, "states to hold a belief in"),
            (step.sees, count(step.sees), MOST_SIGHTS, "things to see at one decision"),
            (family, laid_out, _MOST_ENTRIES, "ways from one decision to the next"),
        ):
            if size > most:
                names = ", ".join(map(str, nodes[:8])) + (" and others" if nodes[8:] else "")
                raise NoFewStatesError(f"{names} give over {most:,} {what}")


def _laid_out(
    engine: Engine,
    model: Model,
    findings: Findings,
    slices: int,
    weights: Mapping[Instance, float],
    step: _Step,
    states: Indices,
) -> tuple[Array, Array]:
    """Options × sights × states × next states: the log probability, and the mean utility."""
    groups = step.chosen, step.sees, step.held, step.kept
    family = [*dict.fromkeys(node for group in groups for node in group)]
    number = {node: i for i, node in enumerate(dict.fromkeys([*family, *step.joining]))}
    whole = Operand(tuple(range(len(family))), tuple(map(model.size, family)), False)
    factors = Factors(model, Query(slices, frozenset(findings), ()))
    builder, chance = factors.builder, [node for node in step.joining if node not in weights]
    inputs: dict[Hashable, Array] = {node: findings[node] for node in chance if node in findings}
    tensors = factors.tensors(chance, number.__getitem__)
    products, signs = [tensors], list[int]()
    # The engine holds no negative number, so gains and losses stay apart.
    for utility in (node for node in step.joining if node in weights):
        scope = tuple(number[parent] for parent in model.parents_of(utility, slices))
        for sign in (1, -1):
            if (values := (sign * weights[utility] * model.table_of(utility)).clip(0)).any():
                inputs[key := ("utility", len(signs))] = values
                products.append([*tensors, builder.input(key, Operand(scope, values.shape, False))])
                signs.append(sign)
    totals = (builder.spread(builder.contract(each, whole.scope), whole) for each in products)
    plan = builder.finish([Output(total, whole.scope, normalise=False) for total in totals])
    engine.budget.require(Cost.of(plan, lambda variable: str([*number][variable])))
    logs, *parts = (output[0].ravel() for output in engine.execute(plan, inputs))
    possible = np.flatnonzero(np.isfinite(logs))
    cells = dict(zip(family, states_at(possible, whole.shape), strict=True))
    places = []
    for group in groups:
        place = np.zeros_like(possible)
        for node in group:
            place = place * model.size(node) + cells[node]
        places.append(place)
    shape = [prod(map(model.size, group)) for group in groups]
    moves, utilities = np.full(shape, -np.inf), np.zeros(shape)
    moves[*places] = logs[possible]
    for sign, part in zip(signs, parts, strict=True):
        utilities[*places] += sign * np.exp(part[possible] - logs[possible])
    return moves[:, :, states], utilities[:, :, states]


def _given_later_findings(stages: Sequence[Stage]) -> list[Stage]:
    """From logarithms and mean utilities. Every decision knows all findings, so each move is
    weighed by how likely it leaves those still to come, which no option changes."""
    later, is_possible, given = np.zeros(1), np.ones(1, bool), []
    for stage in reversed(stages):
        logs = stage.moves[..., is_possible] + later
        utilities = stage.gains[..., is_possible]
        totals = np.logaddexp.reduce(logs, axis=(1, 3), keepdims=True, initial=-np.inf)
        is_possible = np.isfinite(totals[0, 0, :, 0])
        moves = np.exp(logs[:, :, is_possible] - totals[:, :, is_possible])
        later = totals[0, 0, is_possible, 0]
        later = later - later.max()
        gains = moves * utilities[:, :, is_possible]
        given.append(replace(stage, states=stage.states[is_possible], moves=moves, gains=gains))
    return given[::-1]

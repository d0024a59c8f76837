"""What improving a factor would do to a probability.

The findings tell how things stand. The factor is then changed, and all that follows from it
happens afresh, in a twin of that part of the network. So an improvement is never credited with
explaining the findings away.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from networks.engine.execute import Progress
from networks.errors import NetworkError
from networks.inference import Engine, Findings
from networks.model import Array, Instance, Model, Node, Rule, TableKey, reachable

# Marks a twin's name, where a message shows it.
_TWIN, _UNCHANGED = " (afresh)", " (afresh, unchanged)"


@dataclass(frozen=True)
class Improvement:
    """The target with the factor left as it is, made one state better, and held at its best."""

    node: str
    best_state: str
    unchanged: float
    one_better: float
    at_best: float

    @property
    def removed(self) -> float:
        return self.unchanged - self.at_best


def rank_improvements(
    engine: Engine,
    findings: Findings,
    target: Instance,
    state: int,
    slices: int,
    factors: Sequence[str] | None = None,
    progress: Progress | None = None,
) -> tuple[Improvement, ...]:
    """By the probability that they remove. A dynamic factor changes in every slice.

    Without `factors`: every chance node that the target descends from.
    """
    model = engine.model
    engine.require_possible(findings, slices)
    causes = {instance.node for instance in model.ancestors([target], slices)} - {target.node}
    if strays := [name for name in factors or () if name not in causes]:
        raise NetworkError(
            f"{strays[0]} is no cause of {target}, so it cannot improve it. Leave it out."
        )
    factors = factors or [n for n in model.nodes if n in causes and n not in model.decisions]
    improvements: list[Improvement] = []
    for name in factors:
        if progress:
            progress(len(improvements), len(factors))
        improvements.append(_improvement(engine, findings, target, state, slices, name))
    return tuple(sorted(improvements, key=lambda improvement: -improvement.removed))


def _improvement(
    engine: Engine, findings: Findings, target: Instance, state: int, slices: int, factor: str
) -> Improvement:
    states, twin = engine.model.nodes[factor].states, Instance(target.node + _TWIN, target.slice)
    twinned, same = Engine(_twinned(engine.model, factor), engine.budget), np.eye(len(states))

    def after(changes: list[Array]) -> list[float]:
        tables: dict[TableKey, Array] = {(factor + _TWIN, "initial"): np.stack(changes)}
        answer = twinned.posteriors(findings, [twin], slices, tables=tables)
        return list(answer.values[twin][:, state].tolist())

    def stepping(worst_first: Sequence[int]) -> Array:
        change = np.zeros_like(same)
        change[worst_first, [*worst_first[1:], worst_first[-1]]] = 1
        return change

    listed = list(range(len(states)))
    holding = [np.tile(row, (len(states), 1)) for row in same]
    unchanged, upward, downward, *held = after(
        [same, stepping(listed), stepping(listed[::-1]), *holding]
    )
    # A state is better by what it does to the target, wherever it is listed.
    ranked = sorted(listed, key=lambda i: -held[i])
    if ranked in (listed, listed[::-1]):
        one_better = upward if ranked == listed else downward
    else:
        (one_better,) = after([stepping(ranked)])
    return Improvement(factor, states[ranked[-1]], unchanged, one_better, held[ranked[-1]])


def _twinned(model: Model, factor: str) -> Model:
    """With a copy of the factor's descendants, under a node that says what it is changed to."""
    parents = {name: {*node.parents, *node.previous} for name, node in model.nodes.items()}
    for instance, rule in model.rules.items():
        parents[instance.node].update(parent.node for parent in rule.parents)
    copied = reachable([factor], lambda cause: (n for n in parents if cause in parents[n]))

    def twin(name: str) -> str:
        return name + _TWIN if name in copied else name

    def copy(node: Node, name: str) -> Node:
        def renamed(names: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(name if parent == node.name else twin(parent) for parent in names)

        return replace(
            node, name=name, parents=renamed(node.parents), previous=renamed(node.previous)
        )

    names = {name: twin(name) for name in model.nodes if name in copied - {factor}}
    # With feedback the factor follows from its own effects, and so happens afresh too.
    if parents[factor] & names.keys():
        names[factor] = factor + _UNCHANGED
    original = model.nodes[factor]
    same, source = np.eye(len(original.states)), names.get(factor, factor)
    change = Node(twin(factor), original.states, same, (source,), original.timing)
    nodes = [change, *(copy(model.nodes[name], new) for name, new in names.items())]
    rules = {
        Instance(names[instance.node], instance.slice): Rule(
            tuple(
                Instance(names[p.node] if p.node == instance.node else twin(p.node), p.slice)
                for p in rule.parents
            ),
            rule.table,
        )
        for instance, rule in model.rules.items()
        if instance.node in names
    }
    return Model([*model.nodes.values(), *nodes], model.slices).with_rules({**model.rules, **rules})

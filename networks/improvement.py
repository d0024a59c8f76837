"""What improving a factor would do to a probability.

The findings tell how things stand. The factor is then changed, and all that follows from it
happens afresh, in a twin of that part of the network. So an improvement is never credited with
explaining the findings away.
"""

from collections.abc import Callable, Collection, Sequence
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
    twins = Twins(engine.model, [factor], (), slices)
    twinned, twin = Engine(twins.model, engine.budget), twins.of(target)

    def after(changes: Array) -> Array:
        answer = twinned.posteriors(
            findings, [twin], slices, tables=twins.changing(factor, changes)
        )
        return answer.values[twin][:, [state]]

    return improvement_of(factor, engine.model.nodes[factor].states, after)[0]


def improvement_of(
    factor: str, states: Sequence[str], after: Callable[[Array], Array]
) -> tuple[Improvement, dict[str, float]]:
    """Also the target with the factor held in each state.

    `after` takes changes, each a table from the factor's state to its new one. It gives a row for
    each: the target, and then whatever ranks the states that the target does not tell apart.
    """
    same = np.eye(len(states))

    def stepping(worst_first: Sequence[int]) -> Array:
        change = np.zeros_like(same)
        change[worst_first, [*worst_first[1:], worst_first[-1]]] = 1
        return change

    listed = list(range(len(states)))
    holding = [np.tile(row, (len(states), 1)) for row in same]
    results = after(np.stack([same, stepping(listed), stepping(listed[::-1]), *holding]))
    unchanged, upward, downward, *held = results[:, 0].tolist()
    # A state is better by what it does to the target, wherever it is listed.
    ranked = sorted(listed, key=lambda i: (-results[3 + i]).tolist())
    if ranked in (listed, listed[::-1]):
        one_better = upward if ranked == listed else downward
    else:
        one_better = float(after(stepping(ranked)[None])[0, 0])
    best = Improvement(factor, states[ranked[-1]], unchanged, one_better, held[ranked[-1]])
    return best, dict(zip(states, held, strict=True))


class Twins:
    """A `model` with a copy of all that follows from some factors, which it leaves unchanged.

    The `whole` ones can change in every slice, under a node that says what each is changed to,
    and the `single` ones at that slice alone. `holders` name the copies that have a node's tables.
    """

    def __init__(
        self, model: Model, whole: Collection[str], single: Collection[Instance], slices: int
    ) -> None:
        parents = {name: {*node.parents, *node.previous} for name, node in model.nodes.items()}
        for instance, rule in model.rules.items():
            parents[instance.node].update(parent.node for parent in rule.parents)
        self.copied = reachable(
            [*whole, *(instance.node for instance in single)],
            lambda cause: (name for name in parents if cause in parents[name]),
        )
        self.holders = {n: self._twin(n) for n in model.nodes if n in self.copied - {*whole}}
        nodes = []
        for factor in whole:
            # With feedback the factor follows from its own effects, and so happens afresh too.
            if (parents[factor] - {factor}) & self.copied:
                self.holders[factor] = factor + _UNCHANGED
            original = model.nodes[factor]
            same, source = np.eye(len(original.states)), self.holders.get(factor, factor)
            nodes.append(
                Node(self._twin(factor), original.states, same, (source,), original.timing)
            )
        nodes += (self._copy(model.nodes[name]) for name in self.holders)
        rules = {
            Instance(self.holders[instance.node], instance.slice): Rule(
                tuple(Instance(self._parent(p.node, instance.node), p.slice) for p in rule.parents),
                rule.table,
            )
            for instance, rule in model.rules.items()
            if instance.node in self.holders
        }
        for instance in _before(model, whole, single, slices) if single else ():
            if instance.node in self.holders:
                copy = Instance(self.holders[instance.node], instance.slice)
                rules[copy] = Rule((instance,), np.eye(model.size(instance)))
        twinned = Model([*model.nodes.values(), *nodes], model.slices)
        self.model = twinned.with_rules({**model.rules, **rules})

    def of(self, instance: Instance) -> Instance:
        """As it is after the change."""
        return Instance(self._twin(instance.node), instance.slice)

    def changing(self, factor: str, changes: Array) -> dict[TableKey, Array]:
        """The tables for these changes of a whole factor, one for each case."""
        return {(self._twin(factor), "initial"): changes}

    def _twin(self, name: str) -> str:
        return name + _TWIN if name in self.copied else name

    def _parent(self, parent: str, child: str) -> str:
        return self.holders[child] if parent == child else self._twin(parent)

    def _copy(self, node: Node) -> Node:
        parents, previous = (
            tuple(self._parent(parent, node.name) for parent in names)
            for names in (node.parents, node.previous)
        )
        return replace(node, name=self.holders[node.name], parents=parents, previous=previous)


def _before(
    model: Model, whole: Collection[str], single: Collection[Instance], slices: int
) -> list[Instance]:
    """The instances that follow from no change. They have happened, and stay as they were."""
    changed, before = {*single, *model.instances(slices, whole)}, []
    for instance in model.in_time_order(slices, model.order):
        if changed.isdisjoint(model.parents_of(instance, slices)):
            before.append(instance)
        else:
            changed.add(instance)
    return before

"""What improving a factor would do to a probability.

The findings tell how things stand. The factor is then changed, and all that follows from it
happens afresh, in a twin of that part of the network. So an improvement is never credited with
explaining the findings away.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from networks.aftermath import aftermaths
from networks.engine.execute import Progress
from networks.errors import NetworkError
from networks.inference import Engine, Findings
from networks.model import Array, Instance, Model, Node, Rule, TableKey

# Marks a twin's name, where a message shows it.
_TWIN, _UNCHANGED = " (afresh)", " (afresh, unchanged)"
# How many dynamic factors are tried in one run.
_FACTORS_AT_ONCE = 64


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
    changed = Changed(engine, findings, target, [state], slices, factors)
    improvements: list[Improvement] = []
    for name in factors:
        if progress:
            progress(len(improvements), len(factors))
        after = partial(changed.after, name)
        improvements.append(improvement_of(name, model.nodes[name].states, after)[0])
    return tuple(sorted(improvements, key=lambda improvement: -improvement.removed))


class Changed:
    """The target's `states` after a change of any one of the `factors`, by the quickest way."""

    def __init__(
        self,
        engine: Engine,
        findings: Findings,
        target: Instance,
        states: Sequence[int],
        slices: int,
        factors: Sequence[str],
    ) -> None:
        self._engine, self._asked = engine, (findings, target, list(states), slices)
        found = [aftermaths(engine, findings, target, s, slices, factors) for s in states]
        self._linear = {name: np.stack([own[name] for own in found], -1) for name in found[0]}
        # With no finding below them, a factor's twin changes nothing for the others.
        informed = engine.model.above(finding.node for finding in findings)
        self._free = [f for f in factors if f not in self._linear and f not in informed]
        self._twinned: tuple[Sequence[str], Twins, Engine] | None = None
        self._tried: dict[str, Array] = {}

    def is_quick(self, factor: str) -> bool:
        """Whether it needs no twin of its own."""
        return factor in self._linear or factor in self._free

    def after(self, factor: str, changes: Array) -> Array:
        """A row for each change, which is a table from the factor's state to its new one."""
        if factor in self._linear:
            return np.asarray(np.tensordot(changes, self._linear[factor], 2).clip(max=1))
        if factor not in self._free:
            return self._run([factor], {factor: changes})[factor]
        if not np.array_equal(changes, _usual_changes(changes.shape[-1])):
            return self._run(self._free, {factor: changes})[factor]
        if factor not in self._tried:
            start, nodes = self._free.index(factor), self._engine.model.nodes
            batch = self._free[start : start + _FACTORS_AT_ONCE]
            usual = {name: _usual_changes(len(nodes[name].states)) for name in batch}
            self._tried |= self._run(self._free, usual)
        return self._tried[factor]

    def _run(self, whole: Sequence[str], changes: Mapping[str, Array]) -> dict[str, Array]:
        """Each change is a case, in which the others of the `whole` stay as they are."""
        (findings, target, states, slices), model = self._asked, self._engine.model
        if self._twinned is None or self._twinned[0] != whole:
            twins = Twins(model, whole, (), slices)
            self._twinned = whole, twins, Engine(twins.model, self._engine.budget)
        _, twins, engine = self._twinned
        ends = np.cumsum([len(own) for own in changes.values()])
        cases = {
            name: slice(end - len(changes[name]), end)
            for name, end in zip(changes, ends, strict=True)
        }
        tables: dict[TableKey, Array] = {}
        for name in whole:
            table = np.tile(np.eye(len(model.nodes[name].states)), (ends[-1], 1, 1))
            if name in changes:
                table[cases[name]] = changes[name]
            tables |= twins.changing(name, table)
        twin = twins.of(target)
        beliefs = engine.posteriors(findings, [twin], slices, tables=tables).values[twin]
        return {name: beliefs[own][:, states] for name, own in cases.items()}


def _stepping(worst_first: Sequence[int]) -> Array:
    change = np.zeros((len(worst_first), len(worst_first)))
    change[worst_first, [*worst_first[1:], worst_first[-1]]] = 1
    return change


@lru_cache(maxsize=16)
def _usual_changes(count: int) -> Array:
    """None, a step down the list of states and one up it, and then holding each state."""
    same, listed = np.eye(count), list(range(count))
    holding = [np.tile(row, (count, 1)) for row in same]
    return np.stack([same, _stepping(listed), _stepping(listed[::-1]), *holding])


def improvement_of(
    factor: str, states: Sequence[str], after: Callable[[Array], Array]
) -> tuple[Improvement, dict[str, float]]:
    """Also the target with the factor held in each state.

    `after` takes changes, each a table from the factor's state to its new one. It gives a row for
    each: the target, and then whatever ranks the states that the target does not tell apart.
    """
    listed, results = list(range(len(states))), after(_usual_changes(len(states)))
    unchanged, upward, downward, *held = results[:, 0].tolist()
    # A state is better by what it does to the target, wherever it is listed.
    ranked = sorted(listed, key=lambda i: (-results[3 + i]).tolist())
    if ranked in (listed, listed[::-1]):
        one_better = upward if ranked == listed else downward
    else:
        one_better = float(after(_stepping(ranked)[None])[0, 0])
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
        parents = model.causes()
        self.copied = model.below([*whole, *(instance.node for instance in single)])
        following = self.copied - {*whole}
        self.holders = {n: self._twin(n) for n in model.nodes if n in following}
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
        twinned = Model([*model.nodes.values(), *nodes], model.slices, as_they_are=True)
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

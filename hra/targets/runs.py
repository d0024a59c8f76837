"""One crew's run of a network, with the interventions of a what-if."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from hra.methods.outcome import Outcome
from hra.model.findings import Finding
from hra.model.network import StatedNetwork
from networks.improvement import Changed, Twins
from networks.inference import Engine
from networks.model import Array, Instance, TableKey
from networks.sensitivity import TargetSensitivity

Tables = Mapping[TableKey, Array]


class Change(NamedTuple):
    """Of a node in every slice: for each case, a table from its state to its new one."""

    node: str
    tables: Array


class Run:
    """The findings tell how things stand, and what follows from a `forced` node happens afresh.

    A state of None leaves the node as it is. `wanted` are the nodes that events depend on.
    """

    def __init__(
        self,
        network: StatedNetwork,
        findings: tuple[Finding, ...],
        forced: Mapping[str, str | None],
        joint: Outcome | None = None,
    ) -> None:
        """A `joint` outcome, of several nodes, becomes a node of this run's own."""
        with network.query(findings, None) as self.query:
            self._forced, self._nodes = forced, network.nodes
            self._joint = joint.posed(self.query) if joint else None
        self.query = self._joint.query if self._joint else self.query
        self.wanted: list[Instance] = []
        self._engines: dict[str | None, tuple[Engine, Twins | None]] = {}
        self._stated: dict[Instance, Array] = {}
        self._changed: dict[Instance, Changed] | None = None

    def asked(self, outcome: Outcome) -> tuple[Instance, Array]:
        """The one node that gives it, and P(fail) in that node's states."""
        _, instance, fails = self._joint or outcome.posed(self.query)
        return instance, fails

    def want(self, instance: Instance) -> None:
        if instance not in self.wanted:
            self.wanted.append(instance)
            self._stated, self._changed = {}, None

    def beliefs(self, tables: Tables, change: Change | None = None) -> dict[Instance, Array]:
        """Cases × states, of each that is wanted."""
        if self._stated and not (tables or change):
            return self._stated
        if change and not (tables or self._forced) and (beliefs := self._at_once(change)):
            return beliefs
        engine, twins = self._engine(change.node if change else None)
        replaced, wanted = dict(tables), self.wanted
        if twins:
            copies = twins.holders
            replaced |= {(copies[n], which): t for (n, which), t in tables.items() if n in copies}
            replaced |= twins.changing(*change) if change else {}
            wanted = [*map(twins.of, wanted)]
        query = self.query
        values = engine.posteriors(query.observed, wanted, query.slices, tables=replaced).values
        beliefs = {ours: values[its] for ours, its in zip(self.wanted, wanted, strict=True)}
        if not (tables or change):
            self._stated = beliefs
        return beliefs

    def _at_once(self, change: Change) -> dict[Instance, Array]:
        """From a few runs for all the nodes, if this one can be had so."""
        if self._changed is None:
            query, model, self._changed = self.query, self.query.engine.model, {}
            causes = model.above(instance.node for instance in self.wanted) - {*model.decisions}
            factors = [name for name in self._nodes if name in causes]
            # A run for each state must be less work than one for each factor.
            if len(factors) > 4 * sum(map(model.size, self.wanted)):
                asked = partial(Changed, query.engine, query.observed)
                self._changed = {
                    node: asked(node, range(model.size(node)), query.slices, factors)
                    for node in self.wanted
                }
        if not all(changed.is_quick(change.node) for changed in self._changed.values()):
            return {}
        return {node: changed.after(*change) for node, changed in self._changed.items()}

    def slopes(self, instance: Instance, fails: Array) -> list[tuple[TableKey, Array]]:
        """Of the probability of failing. A table has a second entry for its use afresh."""
        (engine, twins), query = self._engine(None), self.query
        target = twins.of(instance) if twins else instance
        slopes = TargetSensitivity(engine, query.observed, target, fails, query.slices).slopes()
        names = {name: name for name in self._nodes}
        names |= {copy: name for name, copy in twins.holders.items()} if twins else {}
        return [((names[n], which), slope) for (n, which), slope in slopes.items() if n in names]

    def with_failure(
        self, instance: Instance, fails: Array, nodes: Sequence[Instance]
    ) -> dict[Instance, tuple[Array, Array]]:
        """For each node P(state), and P(state and the failure)."""
        (engine, twins), query = self._engine(None), self.query
        target, *wanted = map(twins.of, [instance, *nodes]) if twins else (instance, *nodes)
        alone = engine.posteriors(
            query.observed, [*dict.fromkeys([target, *wanted])], query.slices
        ).values
        chance, failed = float(alone[target][0] @ fails), alone
        if chance:
            findings = {**query.observed, target: fails * query.observed.get(target, 1.0)}
            failed = engine.posteriors(findings, wanted, query.slices).values
        pairs = zip(nodes, wanted, strict=True)
        return {node: (alone[own][0], failed[own][0] * chance) for node, own in pairs}

    def _engine(self, factor: str | None) -> tuple[Engine, Twins | None]:
        engine, names = self.query.engine, self.query.names
        if not (factor or self._forced):
            return engine, None
        if factor in self._engines:
            return self._engines[factor]
        whole = [name for name in (*self._forced, factor) if name and name in self._nodes]
        single = [names.instance(name) for name in self._forced if name not in whole]
        twins = Twins(engine.model, whole, single, names.slices)
        states = {
            twins.of(instance): names.state(instance, state)
            # One slice stands above the whole.
            for name, state in sorted(self._forced.items(), key=lambda pair: pair[0] not in whole)
            if state is not None
            for instance in names.instances(name)
        }
        # Only the latest factor's is needed again.
        self._engines = {None: self._engines[None]} if None in self._engines else {}
        self._engines[factor] = Engine(twins.model.forcing(states), engine.budget), twins
        return self._engines[factor]

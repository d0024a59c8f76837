"""How far one probability moves with each node and with each table entry.

Both come from one backward pass for each of two cases: the findings alone, and with the target.
The derivative of P(findings) with respect to a table is the network without that table. Summed
over the parents it gives P(findings | do(state)); weighted by the table, P(findings, state).
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from networks.engine.budget import FEWER, Budget, Cost
from networks.engine.execute import Progress
from networks.entries import Parameter, Ranking, covaried
from networks.inference import Engine, Findings, known_states
from networks.model import Array, Instance, Model, TableKey

__all__ = [
    "Parameter",
    "Swing",
    "TargetSensitivity",
    "covaried",
    "mutual_information",
    "parameters_of",
]

# Both passes, their slopes, and the arrays that those are worked out in.
_COPIES = 6
_WIDEST_LOGS = 200


@dataclass(frozen=True)
class Swing:
    """The target's range over one node's possible states."""

    node: str
    low: float
    high: float
    low_state: str
    high_state: str
    is_cause: bool


class TargetSensitivity:
    """The target is one `state`, or an event that has these probabilities in each state."""

    def __init__(
        self,
        engine: Engine,
        findings: Findings,
        target: Instance,
        state: int | Array,
        slices: int,
        progress: Progress | None = None,
    ) -> None:
        self._engine, self._model = engine, engine.chained.model
        model = self._model
        _require_room(engine, slices)
        self._target, self._known, self._slices = target, known_states(findings), slices
        likelihood = findings.get(target, np.ones(model.size(target)))
        chances = state if isinstance(state, np.ndarray) else np.eye(len(likelihood))[state]
        # Apart, since a finding on the target can join chains that the others leave independent.
        first, second = (
            engine.log_derivatives(case, model.instances(slices), slices, _half(progress, i))
            for i, case in enumerate((findings, {**findings, target: likelihood * chances}))
        )
        alone, with_target = float(first.log_evidence[0]), float(second.log_evidence[0])
        if alone == -np.inf:
            engine.require_possible(findings, slices)
        self.baseline = min(1.0, float(np.exp(with_target - alone)))
        self._log_evidence = alone
        self._logs = {k: np.concatenate([v, second.values[k]]) for k, v in first.values.items()}

    def swings(self, intervene: bool) -> tuple[Swing, ...]:
        """Each node whose state is not known, by high − low, over the states that are possible."""
        swings, causes = [], self._model.ancestors([self._target], self._slices)
        for instance, logs in self._logs.items():
            node, rule = self._model.nodes[instance.node], self._model.rules.get(instance)
            is_forced = rule is not None and node.kind == "chance"
            is_link = instance.node not in self._engine.model.nodes
            if instance == self._target or instance in self._known or is_forced or is_link:
                continue
            if not intervene:
                with np.errstate(divide="ignore"):
                    logs = logs + np.log(self._model.table_of(instance))
            alone, with_target = np.logaddexp.reduce(logs.reshape(2, -1, len(node.states)), axis=1)
            values = {
                state: min(1.0, float(np.exp(with_target[i] - alone[i])))
                for i, state in enumerate(node.states)
                if np.isfinite(alone[i])
            }
            low, high = min(values, key=values.__getitem__), max(values, key=values.__getitem__)
            is_cause = instance in causes
            swings.append(Swing(str(instance), values[low], values[high], low, high, is_cause))
        return tuple(sorted(swings, key=lambda swing: swing.low - swing.high))

    def slopes(self) -> dict[TableKey, Array]:
        """∂P(target)/∂entry with all other entries held. A shared table sums over its slices.

        A wide table has them for its numbers.
        """
        shared: dict[TableKey, list[Array]] = {}
        for instance, logs in self._logs.items():
            node = self._model.nodes[instance.node]
            if node.kind == "chance" and instance not in self._model.rules:
                shared.setdefault((node.name, node.table_name(instance.slice)), []).append(logs)
        slopes = {}
        for key, group in shared.items():
            # Only an entry that is zero can have so steep a slope; it must stay a number.
            both = np.exp(np.minimum(np.array(group) - self._log_evidence, 600.0)).sum(axis=0)
            slopes[key] = both[1] - self.baseline * both[0]
        return self._engine.chained.slopes(slopes)

    def with_table(self, key: TableKey, tables: Array) -> Array | None:
        """The target with each of these in place of one table, and NaN if it cannot be.

        Both probabilities are linear in a table that is used once. For any other it gives None.
        """
        node, instance = self._engine.model.nodes[key[0]], Instance(key[0])
        if node.timing == "dynamic" or node.wide or instance in self._model.rules:
            return None
        logs = self._logs[instance].reshape(2, -1)
        # One scale cannot hold derivatives so far apart.
        if np.ptp(logs[np.isfinite(logs)]) > _WIDEST_LOGS:
            return None
        alone, with_target = np.exp(logs - logs.max()) @ tables.reshape(len(tables), -1).T
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray((with_target / alone).clip(max=1))

    def derivatives(self) -> dict[TableKey, Array]:
        return covaried(self._engine.model, self.slopes())

    def parameters(self) -> tuple[Parameter, ...]:
        return self.ranking().leading()

    def ranking(self) -> Ranking:
        return Ranking(self._engine.model, self.slopes(), self._engine.budget)


def parameters_of(model: Model, slopes: Mapping[TableKey, Array]) -> tuple[Parameter, ...]:
    """The table entries, by the size of their derivatives."""
    return Ranking(model, slopes, Budget()).leading()


def _require_room(engine: Engine, slices: int) -> None:
    model = engine.chained.model
    sizes = {
        name: max(n.table.size, n.values("transition").size) for name, n in model.nodes.items()
    }
    uses = {name: slices if n.timing == "dynamic" else 1 for name, n in model.nodes.items()}
    largest = model.nodes[max(sizes, key=sizes.__getitem__)]
    entries = _COPIES * sum(sizes[name] * uses[name] for name in sizes)
    family = [*(label for label, _ in largest.given("transition")), largest.name]
    remedy = "It holds a derivative for every entry of every table, at every slice."
    engine.budget.require(Cost(entries, sizes[largest.name], family), f"{remedy} {FEWER}")


def _half(progress: Progress | None, which: int) -> Progress | None:
    return (lambda done, total: progress(done + which * total, 2 * total)) if progress else None


def mutual_information(
    engine: Engine, findings: Findings, target: Instance, slices: int
) -> dict[Instance, float]:
    """In bits, between the target and each open node. The target's own is its entropy."""
    model = engine.model
    belief = engine.posteriors(findings, [target], slices).values[target][0]
    # One case for each state of the target that is still possible.
    cases, belief = np.eye(len(belief))[belief > 0], belief[belief > 0]
    known = known_states(findings) - {target}
    others = [node for node in model.instances(slices) if node not in known]
    bits = {}
    posteriors = engine.posteriors({**findings, target: cases}, others, slices).values
    for node, given in posteriors.items():
        joint = belief[:, None] * given
        ratios = np.divide(given, joint.sum(axis=0), out=np.ones_like(given), where=joint > 0)
        bits[node] = max(0.0, float((joint * np.log2(ratios)).sum()))
    return bits

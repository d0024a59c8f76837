"""What changing each of many factors would do to one probability, in a few runs for them all.

A factor that stands once in the network is changed through one table, and the result is linear in
that. So one backward pass tells the effect of any change, of every such factor.
"""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from networks.engine.budget import Budget, OverBudgetError
from networks.inference import Engine, Findings, without_collection
from networks.model import Array, Instance, Model, Node
from networks.noisy_max import noisy_max_table, noisy_max_wide

# A twin for each factor is as quick if they are few, or if one for all needs this much for each.
_FEW_FACTORS, _BYTES_A_FACTOR = 8, 2_000_000
_MOST_STATES = 40
_REACHED, _UNTOUCHED = [1.0, 0.0], [0.0, 1.0]


def aftermaths(
    engine: Engine,
    findings: Findings,
    target: Instance,
    state: int,
    slices: int,
    factors: Collection[str],
) -> dict[str, Array]:
    """P(the factor is in the row's state) × P(the target, once it is put into the column's).

    A factor that cannot be had in this way is left out.
    """
    model = engine.model
    informed = model.above(finding.node for finding in findings)
    single = [name for name in factors if model.nodes[name].timing != "dynamic"]
    plain = [name for name in single if name not in informed]
    found = {}
    if plain:
        # With no finding at or below a factor, what follows from it has yet to happen anyway.
        total = engine.require_possible(findings, slices)
        for name, logs in _derivatives(engine, findings, target, state, slices, plain).items():
            rows = engine.chained.model.table_of(Instance(name)).reshape(-1, logs.shape[-1])
            found[name] = rows.T @ np.exp(logs - total).reshape(rows.shape)
    observed = [name for name in single if name in informed]
    if len(observed) > _FEW_FACTORS and not model.is_dynamic:
        with suppress(OverBudgetError):
            found |= _with_one_twin(engine, findings, target, state, observed)
    return found


def _derivatives(
    engine: Engine,
    findings: Findings,
    target: Instance,
    state: int,
    slices: int,
    names: Collection[str],
) -> dict[str, Array]:
    """Of P(the target and the findings) for each node's table, as logarithms."""
    likelihood = np.eye(engine.model.size(target))[state] * findings.get(target, 1.0)
    wanted = [Instance(name) for name in names]
    answer = engine.log_derivatives({**findings, target: likelihood}, wanted, slices)
    return {instance.node: logs[0] for instance, logs in answer.values.items()}


@without_collection()
def _with_one_twin(
    engine: Engine, findings: Findings, target: Instance, state: int, factors: Collection[str]
) -> dict[str, Array]:
    """In a twin whose nodes happen afresh only where a change reaches them, and none is made."""
    model = engine.model
    twinned = model.below(factors) & model.above([target.node])
    if not twinned or max(len(model.nodes[name].states) for name in twinned) > _MOST_STATES:
        return {}
    nodes = [_ruled(model, node) for node in model.nodes.values()]
    twins = [twin for node in nodes if node.name in twinned for twin in _twin(node, model, twinned)]
    if any(twin.name in model.every for twin in twins):
        return {}
    budget = Budget(min(engine.budget.bytes, _BYTES_A_FACTOR * len(factors)))
    switches = {_change(name): name for name in factors if name in twinned}
    after = Instance(_after(target.node))
    both = Engine(Model([*nodes, *twins], as_they_are=True), budget)
    derivatives = _derivatives(both, findings, after, state, 1, switches)
    total = engine.require_possible(findings, 1)
    return {
        name: np.exp(derivatives[switch][..., :-1] - total).sum(axis=(1, 2))
        for switch, name in switches.items()
    }


def _ruled(model: Model, node: Node) -> Node:
    """With its intervention or its policy as its table."""
    if (rule := model.rules.get(Instance(node.name))) is None:
        return node
    parents = tuple(parent.node for parent in rule.parents)
    return replace(node, table=rule.table, parents=parents, wide={})


def _change(name: str) -> str:
    return f"{name} (changed to)"


def _after(name: str) -> str:
    return f"{name} (afterwards)"


def _twin(node: Node, model: Model, twinned: Collection[str]) -> list[Node]:
    """Whether a change reaches it, how it would happen afresh, its new state if any, and so its
    state afterwards."""
    name, count = node.name, len(node.states)
    parents = tuple(_after(p) if p in twinned else p for p in node.parents)
    afresh = replace(node, name=f"{name} (afresh)", parents=parents, kind="chance")
    reached = _any_changed(name, {p: model.nodes[p] for p in node.parents if p in twinned})
    new = np.zeros((count, 2, count, count + 1))
    new[:, 0, :, :-1], new[:, 1, :, -1] = np.eye(count), 1
    # Its own state plays no part here, but the derivative must tell the states apart.
    given = (name, reached.name, afresh.name)
    change = Node(_change(name), tuple(map(str, range(count + 1))), new, given)
    kept = np.concatenate([np.repeat(np.eye(count)[:, None], count, axis=1), np.eye(count)[None]])
    return [afresh, reached, change, Node(_after(name), node.states, kept, (change.name, name))]


def _any_changed(name: str, parents: Mapping[str, Node]) -> Node:
    effects = [np.array([*[_REACHED] * len(p.states), _UNTOUCHED]) for p in parents.values()]
    node = Node(f"{name} (reached)", ("yes", "no"), np.empty(0), tuple(map(_change, parents)))
    if len(effects) <= 2:
        return replace(node, table=noisy_max_table(effects, np.array(_UNTOUCHED)))
    wide = noisy_max_wide(effects, np.array(_UNTOUCHED))
    return replace(node, table=wide.numbers, wide={"initial": wide})

"""Questions about several nodes at once: their joint table, their likeliest states, samples."""

from collections.abc import Callable, Sequence
from math import prod

import numpy as np
from numpy.typing import NDArray

from networks.engine.budget import Cost
from networks.engine.execute import Progress
from networks.engine.plan import Output, Tensor
from networks.engine.tree import Tree
from networks.errors import NetworkError
from networks.inference import Engine, Findings
from networks.model import Array, Instance, too_wide
from networks.query import Factors, Query
from networks.unrolled import Variables

States = NDArray[np.intp]
_DRAWN_AT_ONCE = 1 << 21


def joint_posterior(
    engine: Engine,
    findings: Findings,
    targets: Sequence[Instance],
    slices: int,
    progress: Progress | None = None,
) -> Array:
    """With one axis for each target."""
    factors, number, tensors = _product(engine, findings, targets, slices)
    scope = tuple(map(number, targets))
    joint = factors.builder.contract(tensors, scope, number.stride)
    plan = factors.builder.finish([Output(joint, scope, normalise=True)])
    engine.budget.require(Cost.of(plan, number.name))
    engine.require_possible(findings, slices)
    return np.asarray(engine.execute(plan, findings, progress=progress)[0][0])


def most_probable(
    engine: Engine, findings: Findings, slices: int, progress: Progress | None = None
) -> tuple[dict[Instance, int], float]:
    """The likeliest state of all nodes together, and its log probability given the findings."""
    model = engine.model
    if wide := next((node for node in model.nodes.values() if node.wide), None):
        # The links of a chain would be maximised too, and they must be summed.
        raise NetworkError(too_wide(wide.name, len(wide.given("transition"))))
    instances = model.in_time_order(slices, model.order)
    best = _trace(engine, findings, instances, slices, 1, None, progress)
    states = {node: int(best[node][0]) for node in instances}
    factors = [
        model.table_of(node)[tuple(states[i] for i in (*model.parents_of(node, slices), node))]
        for node in instances
    ]
    factors += [likelihood[states[node]] for node, likelihood in findings.items()]
    log_joint = float(np.log(factors).sum())
    shown = {node: states[node] for node in model.instances(slices)}
    return shown, min(0.0, log_joint - engine.require_possible(findings, slices))


def sample(
    engine: Engine,
    findings: Findings,
    slices: int,
    count: int,
    seed: int,
    progress: Progress | None = None,
) -> dict[Instance, States]:
    """Independent draws from the exact posterior: none is rejected or weighted."""
    model, rng = engine.chained.model, np.random.default_rng(seed)
    waiting = model.in_time_order(slices, model.order)
    if count * len(waiting) > engine.budget.entries:
        raise NetworkError(
            f"{count:,} samples of {len(waiting):,} nodes pass the memory budget, "
            f"which holds {engine.budget.entries // len(waiting):,}. Ask for fewer."
        )
    drawn = _trace(engine, findings, [], slices, count, rng, progress) if findings else {}
    # A policy may look at a node that comes later in the model's order.
    while waiting := [node for node in waiting if node not in drawn]:
        for node in waiting:
            parents = model.parents_of(node, slices)
            if all(parent in drawn for parent in parents):
                rows = model.table_of(node)[tuple(drawn[parent] for parent in parents)]
                drawn[node] = _draw(np.broadcast_to(rows, (count, model.size(node))), rng)
            if progress:
                progress(len(drawn), len(drawn) + len(waiting))
    return {node: drawn[node] for node in engine.model.instances(slices)}


def _product(
    engine: Engine, findings: Findings, targets: Sequence[Instance], slices: int
) -> tuple[Factors, Variables, list[Tensor]]:
    factors = Factors(engine.chained.model, Query(slices, frozenset(findings), ()))
    number = Variables(engine.chained.model, slices)
    return factors, number, factors.tensors(number.ancestry([*targets, *findings]), number)


def _draw(weights: Array, rng: np.random.Generator) -> States:
    totals = weights.cumsum(axis=1)
    # A threshold in (0, total] never lands on a state of weight 0.
    threshold = (1 - rng.random((len(totals), 1))) * totals[:, -1:]
    drawn: States = (totals < threshold).sum(axis=1)
    return drawn


def _trace(
    engine: Engine,
    findings: Findings,
    targets: Sequence[Instance],
    slices: int,
    count: int,
    rng: np.random.Generator | None,
    progress: Progress | None,
) -> dict[Instance, States]:
    """Contracts, then walks back down the tree and settles the variables that each product lost.

    Without `rng` the contraction maximises, and the best states are taken.
    """
    factors, number, tensors = _product(engine, findings, targets, slices)
    pairs = list(Tree(factors.builder, tensors, stride=number.stride).pairs())
    outputs = [Output(tensor, tensor.scope, normalise=False) for pair in pairs for tensor in pair]
    plan = factors.builder.finish(outputs, maximise=rng is None)
    engine.budget.require(Cost.of(plan, number.name))
    engine.require_possible(findings, slices)
    logs = [output[0] for output in engine.execute(plan, findings, progress=progress)]

    def pick(scores: Array) -> States:
        if rng is None:
            return np.asarray(scores.argmax(axis=1))
        return _draw(np.exp(scores - scores.max(axis=1, keepdims=True)), rng)

    settled: dict[int, States] = {}
    for index, pair in enumerate(pairs):
        _settle(settled, pair, logs[2 * index : 2 * index + 2], count, pick)
    return {number.instance(v): states for v, states in settled.items()}


def _settle(
    settled: dict[int, States],
    pair: Sequence[Tensor],
    logs: Sequence[Array],
    count: int,
    pick: Callable[[Array], States],
) -> None:
    sizes = {v: n for _, (scope, shape, _) in pair for v, n in zip(scope, shape, strict=True)}
    free = {v: n for v, n in sizes.items() if v not in settled}
    if not free:
        return
    combinations = prod(free.values())
    grid = dict(zip(free, np.indices(list(free.values())).reshape(len(free), 1, -1), strict=True))
    chunk, picked = max(1, _DRAWN_AT_ONCE // combinations), []
    for start in range(0, count, chunk):
        rows = slice(start, min(count, start + chunk))
        scores = np.zeros((rows.stop - start, combinations))
        for tensor, table in zip(pair, logs, strict=True):
            scores += table[
                tuple(grid[v] if v in free else settled[v][rows, None] for v in tensor.scope)
            ]
        picked.append(pick(scores))
    settled.update(
        zip(free, np.unravel_index(np.concatenate(picked), list(free.values())), strict=True)
    )

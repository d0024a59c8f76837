"""A probability worked out again by pgmpy, on the unrolled network, as a check on the engine."""

from collections.abc import Mapping
from math import prod

import numpy as np

from hra.base.errors import HraError
from hra.model.findings import Evidence
from hra.model.query import Query
from hra.network.network import Network
from hra.network.pgmpy_process import ask_pgmpy
from hra.network.pgmpy_worker import question
from networks.model import Array, Instance
from networks.query import Mode

_MOST_NODES, _MOST_ENTRIES, _MOST_AXES = 600, 20_000_000, 30


def recheck(
    network: Network, node: str, evidence: Evidence, mode: Mode = "smooth"
) -> dict[str, float]:
    """The node's posterior. The tables, interventions and policies are taken as they are."""
    with network.query(evidence, None) as query:
        return recheck_query(query, query.names.instance(node), mode)


def recheck_query(query: Query, target: Instance, mode: Mode = "smooth") -> dict[str, float]:
    model, slices = query.engine.model, query.slices
    last = slices if mode == "smooth" or target.slice is None else target.slice
    observed = {
        node: values
        for node, values in query.observed.items()
        if last == slices
        or (model.nodes[node.node].timing != "terminal" and (node.slice or 0) <= last)
    }
    needed = sorted(model.ancestors([target, *observed], slices), key=str)
    if len(needed) > _MOST_NODES:
        raise HraError(f"unrolled, it has {len(needed):,} nodes: too many for pgmpy")
    tables = {e: (model.parents_of(e, slices), model.table_of(e)) for e in needed}
    posterior = _eliminate(tables, observed, target)
    return dict(zip(query.names.states(target), posterior.tolist(), strict=True))


def _order(families: list[set[int]], sizes: list[int], kept: int) -> list[int]:
    """The node whose neighbours make the smallest table goes first."""
    near = {
        i: set().union(*(family for family in families if i in family)) for i in range(len(sizes))
    }
    order = []
    while len(near) > 1:
        best = min(near.keys() - {kept}, key=lambda i: (prod(sizes[j] for j in near[i]), i))
        group = near.pop(best)
        if prod(sizes[j] for j in group) > _MOST_ENTRIES or len(group) > _MOST_AXES:
            raise HraError("its tables would be too large for pgmpy")
        for other in group - {best}:
            near[other] = (near[other] | group) - {best}
        order.append(best)
    return order


def _eliminate(
    tables: Mapping[Instance, tuple[list[Instance], Array]],
    observed: Mapping[Instance, Array],
    target: Instance,
) -> Array:
    number = {node: i for i, node in enumerate(tables)}
    families = [{number[one] for one in (node, *parents)} for node, (parents, _) in tables.items()]
    order = _order(families, [values.shape[-1] for _, values in tables.values()], number[target])
    cpds = {
        f"n{number[node]}": ([f"n{number[parent]}" for parent in parents], values)
        for node, (parents, values) in tables.items()
    }
    # Each finding is an observed child, as pgmpy does not combine two virtual findings.
    for node, likelihood in observed.items():
        seen = likelihood.ravel() / likelihood.max()
        cpds[f"e{number[node]}"] = [f"n{number[node]}"], np.column_stack([seen, 1 - seen])
    findings = {f"e{number[node]}": 0 for node in observed}
    posterior = ask_pgmpy(question(cpds, f"n{number[target]}", findings, [f"n{i}" for i in order]))
    if not np.isfinite(posterior).all():
        raise HraError("the evidence is too unlikely for pgmpy's arithmetic")
    return np.array(posterior)

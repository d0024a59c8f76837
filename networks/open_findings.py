"""Beliefs for many queries that differ only in their findings on a few nodes.

A posterior is a weighted mean of those for each combination of these nodes' states. Working all of
them out is dear, so it is done only once as much has been spent on single queries.
"""

from collections.abc import Collection, Hashable, Mapping, MutableMapping
from functools import reduce
from itertools import product
from math import inf, prod
from typing import Any

import numpy as np

from networks.errors import NetworkError
from networks.inference import Engine, Findings
from networks.model import Array, Instance, TableKey

_MOST_COMBINATIONS, _MOST_ENTRIES = 81, 1_000_000
# Beliefs at every slice cost about this many at one.
_EVERY_SLICE = 2


class OpenFindings:
    """One query, whose findings on the `open_nodes` may be other ones in the next."""

    def __init__(
        self,
        engine: Engine,
        findings: Findings,
        open_nodes: Collection[Instance],
        target: Instance,
        slices: int,
    ) -> None:
        self._engine, self._target, self._slices = engine, target, slices
        self._open = {node: findings[node] for node in sorted(open_nodes, key=str)}
        if prod(map(len, self._open.values())) > _MOST_COMBINATIONS:
            self._open = {}
        self._fixed = {node: given for node, given in findings.items() if node not in self._open}
        fixed = frozenset((node, given.tobytes()) for node, given in self._fixed.items())
        self._key = fixed, tuple(self._open), target.node, slices
        with np.errstate(divide="ignore"):
            logs = [np.log(likelihood) for likelihood in self._open.values()]
        self._log_likelihoods = reduce(np.add.outer, logs, np.zeros(1)).reshape(-1, 1)

    def beliefs(
        self, tables: Mapping[TableKey, Array], cases: int, known: MutableMapping[Hashable, Any]
    ) -> Array | None:
        """Cases × states of the target, or None if the caller does better to ask the engine.

        `known` belongs to these tables on this model. It holds how often a like query was asked,
        and then the answers for every combination.
        """
        found = known.get(self._key, 0)
        if not isinstance(found, np.ndarray):
            is_due = found >= _EVERY_SLICE * len(self._log_likelihoods)
            found = known[self._key] = self._every(tables, cases) if is_due else found + 1
        if not isinstance(found, np.ndarray):
            return None
        logs = found[0, :, :, 0] + self._log_likelihoods
        weights = np.exp(logs - logs.max(axis=0))
        summed = np.einsum("sc,sck->ck", weights, found[1 + (self._target.slice or 0)])
        return np.asarray(summed / weights.sum(axis=0)[:, None])

    def _every(self, tables: Mapping[TableKey, Array], cases: int) -> Array | float:
        """The log evidence and then each slice's beliefs, as combinations × cases × states.

        If they cannot be had, a count that never falls due again.
        """
        name, is_static = self._target.node, self._target.slice is None
        targets = [self._target] if is_static else [Instance(name, t) for t in range(self._slices)]
        states = len(self._engine.model.nodes[name].states)
        shape = 1 + len(targets), len(self._log_likelihoods), cases, states
        if prod(shape) > _MOST_ENTRIES:
            return -inf
        found = np.empty(shape)
        combinations = product(*(np.eye(len(given)) for given in self._open.values()))
        for index, certain in enumerate(combinations):
            findings = self._fixed | dict(zip(self._open, certain, strict=True))
            try:
                answer = self._engine.posteriors(findings, targets, self._slices, tables=tables)
            except NetworkError:
                # That combination is impossible, or every slice passes the memory budget.
                return -inf
            found[0, index] = answer.log_evidence[:, None]
            found[1:, index] = [*answer.values.values()]
        return found

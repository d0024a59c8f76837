"""Filtering one slice at a time, at constant cost and memory."""

from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache, partial

import numpy as np

from networks.engine.budget import Cost
from networks.engine.execute import Logs
from networks.engine.ordering import Operand
from networks.errors import ImpossibleEvidenceError
from networks.inference import Engine, Findings
from networks.model import Array, Instance
from networks.query import Query
from networks.sliced import plan_step


class Filter:
    """Holds only the message out of the latest slice and the static findings, as logarithms.

    A step changes neither in place, so a shallow copy can go on alone.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._plan = lru_cache(maxsize=64)(partial(plan_step, engine.chained.model))
        self._form: tuple[Operand, ...] = ()
        self._message: list[Array] = []
        self._static: dict[Instance, Array] = {}
        self._log_scale = 0.0
        self.slice = 0

    def step(
        self, findings: Findings, forced: Mapping[Instance, int], targets: Sequence[Instance]
    ) -> tuple[list[Array], float]:
        """The targets' posteriors, and the log probability of all findings so far.

        Dynamic instances are taken as of this slice. After an error, nothing has changed.
        """
        model, now = self._engine.chained.model, min(self.slice, 1)

        def here(instance: Instance) -> Instance:
            return instance if instance.slice is None else Instance(instance.node, now)

        static = dict(self._static)
        known = {here(node): findings[node] for node in findings if node.slice is not None}
        with np.errstate(divide="ignore"):
            for node in (finding for finding in findings if finding.slice is None):
                static[node] = np.log(findings[node]) + static.get(node, 0.0)
        peaks = {node: float(np.nan_to_num(logs.max())) for node, logs in static.items()}
        known |= {node: np.exp(logs - peaks[node]) for node, logs in static.items()}
        inputs: dict[Hashable, Array] = {Logs(i): logs for i, logs in enumerate(self._message)}
        inputs.update(known.items())
        for node, state in forced.items():
            table = np.broadcast_to(
                np.eye(model.size(node))[state], model.table_of(here(node)).shape
            )
            inputs[model.table_key(here(node))] = table
        query = Query(now + 1, frozenset(known), tuple(map(here, targets)), "filter")
        plan, name, form = self._plan(query, self._form)
        self._engine.budget.require(Cost.of(plan, name))
        total, *values = (output[0] for output in self._engine.execute(plan, inputs))
        if total == -np.inf:
            raise ImpossibleEvidenceError(
                f"The findings of slice {self.slice} are impossible, given those before. "
                "The slice was not taken: give it again with other findings."
            )
        message = values[len(targets) :]
        log_evidence = float(total) + self._log_scale + sum(peaks.values())
        self._message = [logs - logs.max() for logs in message]
        self._log_scale += sum(float(logs.max()) for logs in message)
        self._static, self._form, self.slice = static, form, self.slice + 1
        return values[: len(targets)], log_evidence

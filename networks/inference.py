"""Exact inference: chooses a plan, keeps it, and runs it on a batch of cases."""

import gc
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from networks.chaining import Chained
from networks.engine.budget import FEWER, Budget, Cost
from networks.engine.execute import Progress, Tables, execute
from networks.engine.plan import Plan
from networks.errors import ImpossibleEvidenceError, NetworkError
from networks.model import Array, Instance, Model, TableKey, check_slices, normalised_table
from networks.query import Mode, Query
from networks.sliced import plan_sliced
from networks.unrolled import plan_unrolled

Findings = Mapping[Instance, Array]

# Unrolling can beat a wide message between slices, but planning it takes longer.
_UNROLL_ABOVE_COST = 1_000_000
_UNROLL_UP_TO_INSTANCES = 4000
_ON_LOGS = "It runs on logarithms, which take more memory. Ask for fewer targets, slices or cases."


@dataclass(frozen=True)
class Answer:
    """Every array has the cases on its first axis."""

    log_evidence: Array
    values: dict[Instance, Array]


class CheckedTables(dict[TableKey, Array]):
    """From `Engine.checked`. They are not checked again, however many queries use them."""


def known_states(findings: Findings) -> set[Instance]:
    """The nodes that a finding leaves one state. Any other likelihood leaves its node open."""
    return {node for node, likelihood in findings.items() if np.count_nonzero(likelihood) == 1}


def _is_certain(likelihood: Array) -> bool:
    ones = likelihood == 1
    cases = likelihood.size // likelihood.shape[-1]
    if not np.count_nonzero(ones) == np.count_nonzero(likelihood != 0) == cases:
        return False
    return cases == 1 or bool((likelihood @ np.ones(likelihood.shape[-1])).all())


@contextmanager
def without_collection() -> Iterator[None]:
    """For making millions of objects without a cycle, which the collector would scan in vain."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Engine:
    """Answers queries on one model. A finding is a likelihood for each state, with or without
    a leading axis of cases."""

    def __init__(self, model: Model, budget: Budget | None = None) -> None:
        self.model, self.budget = model, budget or Budget()
        # Plans are made for this one, in which wide tables are chains of small ones.
        self.chained = Chained(model)
        model = self.chained.model
        arrays: dict[Hashable, Array] = {
            (node.name, name): node.values(name)
            for node in model.nodes.values()
            for name in ("initial", "transition")
        }
        arrays.update({(instance,): rule.table for instance, rule in model.rules.items()})
        self._arrays, self._tables = arrays, Tables(arrays)
        self._own_tables = True
        # Only these findings cut a table. The plan for slices has no use for that.
        nodes = () if model.is_dynamic else model.nodes.values()
        self._static_parents = {parent for node in nodes for parent in node.parents}
        self.plan = lru_cache(maxsize=16)(self._plan)

    def with_tables(self, tables: Mapping[TableKey, Array]) -> "Engine":
        """With other entries in some tables, and the plans that were made already."""
        engine, arrays = copy(self), dict(self._arrays)
        tables = self.chained.tables(tables)
        arrays.update({key: table.reshape(arrays[key].shape) for key, table in tables.items()})
        engine._arrays, engine._tables = arrays, Tables(arrays)
        engine._own_tables = False
        return engine

    def posteriors(
        self,
        findings: Findings,
        targets: Sequence[Instance],
        slices: int,
        mode: Mode = "smooth",
        tables: Mapping[TableKey, Array] | None = None,
        progress: Progress | None = None,
    ) -> Answer:
        """`tables` replaces some of the model's tables by one for each case."""
        trusted = tables if isinstance(tables, CheckedTables) else {}
        if mode not in ("smooth", "filter"):
            raise NetworkError(f"The mode {mode} is unknown. Choose smooth or filter.")
        query = self._query(findings, targets, check_slices(slices), mode)
        replaced = {
            key: table if table is trusted.get(key) else self._checked(key, table)
            for key, table in self.chained.tables(tables).items()
        }
        return self._possible(self._run(query, findings, replaced, progress), findings, slices)

    def checked(self, tables: Mapping[TableKey, Array]) -> CheckedTables:
        """Tables for each case, laid out in memory as a plan reads them."""
        result = CheckedTables(tables)
        for key, table in self.chained.tables(tables).items():
            if table is tables.get(key):
                cases_last = np.moveaxis(self._checked(key, table), 0, -1).copy()
                cases_last.flags.writeable = False
                result[key] = np.moveaxis(cases_last, -1, 0)
        return result

    def log_derivatives(
        self,
        findings: Findings,
        targets: Sequence[Instance],
        slices: int,
        progress: Progress | None = None,
    ) -> Answer:
        """log ∂P(findings)/∂entry, for the table that each target uses at its own slice."""
        query = Query(slices, frozenset(findings), tuple(targets), wanted="derivatives")
        return self._run(query, findings, {}, progress)

    def cost(
        self, findings: Findings, targets: Sequence[Instance], slices: int, mode: Mode
    ) -> Cost:
        """Of `posteriors` for one case, whether it fits the budget or not."""
        return Cost.of(*self.plan(self._query(findings, targets, slices, mode)))

    def require_possible(self, findings: Findings, slices: int) -> float:
        """The log probability of the findings."""
        return float(self.posteriors(findings, [], slices).log_evidence[0])

    def execute(
        self,
        plan: Plan,
        inputs: Mapping[Any, Array],
        cases: int = 1,
        progress: Progress | None = None,
    ) -> list[Array]:
        """Runs a plan on the model's tables and these further inputs."""
        spare = self.budget.entries - plan.shared_memory - cases * plan.answer_size

        def before_logs() -> None:
            cost = Cost.of(plan, str, cases)
            self.budget.require(Cost(cost.entries + plan.log_memory, cost.largest, []), _ON_LOGS)

        return execute(plan, self._tables, inputs, cases, spare, before_logs, progress)

    def _query(
        self, findings: Findings, targets: Sequence[Instance], slices: int, mode: Mode = "smooth"
    ) -> Query:
        certain = frozenset(
            instance
            for instance, likelihood in findings.items()
            if instance.node in self._static_parents and _is_certain(likelihood)
        )
        return Query(
            slices,
            frozenset(findings),
            tuple(targets),
            mode,
            own_tables=self._own_tables,
            certain=certain,
        )

    def _checked(self, key: TableKey, table: Array) -> Array:
        nodes = self.chained.model.nodes
        node = nodes[key[0]]
        given = {label: nodes[parent].states for label, parent in node.given(key[1])}
        return normalised_table(node.name, table, given, node.states)

    def _plan(self, query: Query) -> tuple[Plan, Callable[[int], str]]:
        model, slices = self.chained.model, query.slices
        query = replace(query, most_entries=self.budget.entries)
        # A policy that remembers looks further back than the slice before.
        remembers = any(
            not set(rule.parents) <= set(model.drawn_parents(instance, slices))
            for instance, rule in model.rules.items()
        )
        if remembers or not model.is_dynamic:
            return plan_unrolled(model, query)
        plans = [plan_sliced(model, query)]
        too_large = Cost.of(*plans[0]).bytes > self.budget.bytes
        if too_large or plans[0][0].cost > _UNROLL_ABOVE_COST * slices:
            contractions = slices if query.mode == "filter" else 1
            # A finding on a wide node joins all its parents in the message, but not once unrolled.
            is_needed = too_large and model is not self.model
            most = _UNROLL_UP_TO_INSTANCES * (25 if is_needed else 1)
            if len(model.nodes) * slices * contractions <= most:
                plans.append(plan_unrolled(model, query))
        return min(plans, key=lambda plan: (Cost.of(*plan).bytes > self.budget.bytes, plan[0].cost))

    def _run(
        self,
        query: Query,
        findings: Findings,
        tables: Mapping[TableKey, Array],
        progress: Progress | None,
    ) -> Answer:
        batched: dict[Instance | TableKey, Array] = {
            k: v for k, v in findings.items() if v.ndim > 1
        }
        batched.update(tables.items())
        lengths = {len(array) for array in batched.values()}
        if len(lengths) > 1:
            counts = ", ".join(f"{key} has {len(array)}" for key, array in batched.items())
            raise NetworkError(f"The inputs differ in their number of cases: {counts}.")
        with without_collection():
            plan, name = self.plan(replace(query, batched=frozenset(batched)))
        cases = lengths.pop() if lengths else 1
        remedy = f"That is for {cases:,} cases: give fewer at once. {FEWER}" if cases > 2 else FEWER
        self.budget.require(Cost.of(plan, name, cases), remedy)
        total, *values = self.execute(
            plan, dict([*findings.items(), *tables.items()]), cases, progress
        )
        if not findings:
            total[:] = 0.0
        return Answer(total, dict(zip(query.targets, values, strict=True)))

    def _possible(self, answer: Answer, findings: Findings, slices: int) -> Answer:
        impossible = np.flatnonzero(np.isneginf(answer.log_evidence))
        if not len(impossible):
            return answer
        row = int(impossible[0])
        case = {key: value[row] if value.ndim > 1 else value for key, value in findings.items()}
        many = any(value.ndim > 1 for value in findings.values())
        where = f" in row {row} (counted from 0)" if many else ""
        raise ImpossibleEvidenceError(
            f"The evidence{where} is impossible: {self._conflict(case, slices)}"
        )

    def _conflict(self, case: Findings, slices: int) -> str:
        """Bisects for the first finding that those before it rule out."""
        items = list(case.items())
        possible, impossible = 0, len(items)
        while impossible - possible > 1:
            middle = (possible + impossible) // 2
            some = dict(items[:middle])
            total = self._run(self._query(some, (), slices), some, {}, None).log_evidence
            possible, impossible = (
                (possible, middle) if np.isneginf(total[0]) else (middle, impossible)
            )

        def describe(instance: Instance, likelihood: Array) -> str:
            states = self.model.nodes[instance.node].states
            allowed = [state for state, value in zip(states, likelihood, strict=True) if value]
            return f"{instance}={' or '.join(allowed)}" if len(allowed) < len(states) else ""

        earlier = [text for item in items[:possible] if (text := describe(*item))]
        shown = ["…", *earlier[-6:]] if len(earlier) > 6 else earlier
        given = f" given {', '.join(shown)}" if shown else ""
        return (
            f"{describe(*items[possible])} has probability 0{given}. "
            "Change that finding, or the zeros in the tables that rule it out."
        )

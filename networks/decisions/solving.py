"""The best policy of an influence diagram.

Each decision is chosen in turn, from the last to the first, while the others stand. With perfect
recall one such sweep gives the optimum. With limited memory sweeps repeat until nothing changes,
which is a local optimum: Lauritzen and Nilsson's single policy updating.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod

import numpy as np
from numpy.typing import NDArray

from networks.chaining import Chained
from networks.decisions.memory import Graph, Parents, decision_order, open_decisions, recalled
from networks.decisions.worth import PROBABILITY, Worth, expected, policy_key
from networks.engine.budget import Cost
from networks.engine.execute import Progress
from networks.engine.plan import Plan
from networks.inference import Engine, Findings
from networks.model import Array, Instance, Model, Rule, TableKey

Rules = dict[Instance, Rule]

RECALL_REMEDY = (
    "With perfect recall a policy grows with all that was seen before. "
    "Use limited memory (--policy limited, or decide --limited-memory), or fewer slices."
)
_LIMITED_REMEDY = "Use fewer slices, or remove arcs among those nodes."


@dataclass(frozen=True)
class Outlook:
    """One decision's policy. The arrays have an axis for each parent, and `utilities` one more
    for the options. It is NaN in a situation that the policies never let arise, and None for a
    decision that was settled beforehand."""

    parents: tuple[Instance, ...]
    choices: NDArray[np.intp]
    probabilities: Array
    utilities: Array | None


class Problem:
    """The decisions that no rule of the engine's model has settled.

    No finding may depend on one of them. `also_sees` adds to what a decision observes.
    """

    def __init__(
        self,
        engine: Engine,
        findings: Findings,
        slices: int,
        limited: bool,
        also_sees: Mapping[Instance, Instance] | None = None,
    ) -> None:
        model = engine.model
        self._engine, self._findings, self._slices = engine, findings, slices
        self._limited = limited
        self._weights = {utility: w for utility, w in model.utility_weights(slices).items() if w}
        self._graph = Graph(model, slices, self._weights)
        order = decision_order(model, slices)
        sees = {decision: model.drawn_parents(decision, slices) for decision in order}
        for decision, seen in (also_sees or {}).items():
            sees[decision] = list(dict.fromkeys([*sees[decision], seen]))
        self._sees: Parents = {d: tuple(sees[d]) for d in order if d not in model.rules}
        self.parents = dict(self._sees)
        if limited:
            for decision, parents in self.parents.items():
                self._graph.link(decision, parents)
            return
        for decision, parents in recalled(self._graph, order, sees, self._sees, findings):
            self.parents[decision] = parents
            family = (*parents, decision)
            size = prod(map(model.size, family))
            engine.budget.require(Cost(size, size, [*map(str, family)]), RECALL_REMEDY)

    def _worth(self, parents: Parents, parts: int) -> Worth:
        model = self._engine.model
        return Worth(
            Chained(model).model, self._slices, self._findings, self._weights, parents, parts
        )

    def _checked(self, worth: Worth, plan: Plan) -> tuple[Worth, Plan]:
        remedy = _LIMITED_REMEDY if self._limited else RECALL_REMEDY
        self._engine.budget.require(Cost.of(plan, worth.number.name), remedy)
        return worth, plan

    def _run(
        self, planned: tuple[Worth, Plan], rules: Rules, progress: Progress | None
    ) -> list[Array]:
        worth, plan = planned
        inputs = worth.inputs | {policy_key(d): rule.table for d, rule in rules.items()}
        return [output[0] for output in self._engine.execute(plan, inputs, progress=progress)]

    def best(self, progress: Progress | None = None, start: Rules | None = None) -> Rules:
        """With limited memory the search begins at `start`, or else at random choices."""
        if not self.parents:
            return {}
        worth, model = self._worth(self.parents, 2), self._engine.model
        sweep = self._checked(worth, worth.improving(self._graph, afresh=not self._limited))
        rules: Rules = {}
        if self._limited:
            first = start or uniform_rules(model, self._slices)
            rules = {d: self._widened(first[d], seen) for d, seen in self.parents.items()}
        while True:
            tables = self._run(sweep, rules, progress)
            before = rules
            rules = {
                decision: Rule(parents, np.asarray(table > 0, float))
                for (decision, parents), table in zip(self.parents.items(), tables, strict=True)
            }
            if all(np.array_equal(rule.table, rules[d].table) for d, rule in before.items()):
                return rules

    def utility(self, rules: Rules, progress: Progress | None = None) -> float:
        worth = self._worth(self.parents, 3)
        (total,) = self._run(self._checked(worth, worth.describing(False)), rules, progress)
        return float(expected(total))

    def solve(self, progress: Progress | None = None) -> tuple[float, dict[Instance, Outlook]]:
        """The best expected utility. Policies show all that they observe, useful or not."""
        model = self._engine.model
        shown = {
            d: tuple(model.parents_of(d, self._slices)) for d in decision_order(model, self._slices)
        }
        for decision, parents in self.parents.items():
            seen = self._sees[decision]
            shown[decision] = (*(p for p in parents if p not in seen), *seen)
        worth = self._worth(shown, 3)
        description = self._checked(worth, worth.describing(True))
        every = {**model.rules, **self.best(progress)}
        rules = {d: self._widened(every[d], parents) for d, parents in shown.items()}
        total, *options = self._run(description, rules, progress)
        outlooks = {}
        for (decision, rule), parts in zip(rules.items(), options, strict=True):
            chances = (parts[..., PROBABILITY] * rule.table).sum(axis=-1)
            utilities = expected(parts) if decision in self.parents else None
            choices = np.asarray(rule.table.argmax(axis=-1))
            outlooks[decision] = Outlook(
                rule.parents, choices, np.asarray(chances / chances.sum()), utilities
            )
        return float(expected(total)), outlooks

    def _widened(self, rule: Rule, parents: Sequence[Instance]) -> Rule:
        """The same policy, over more parents."""
        size, options = self._engine.model.size, rule.table.shape[-1]
        axes = [rule.parents.index(parent) for parent in parents if parent in rule.parents]
        table = rule.table.transpose(*axes, -1).reshape(
            *(size(parent) if parent in rule.parents else 1 for parent in parents), options
        )
        return Rule(tuple(parents), np.broadcast_to(table, (*map(size, parents), options)))


def expected_utilities(
    engine: Engine, findings: Findings, slices: int, tables: Mapping[TableKey, Array]
) -> Array:
    """With every decision settled: for each case of `tables`, which replace the model's own."""
    model, tables = engine.chained.model, engine.chained.tables(tables)
    worth = Worth(model, slices, findings, model.utility_weights(slices), {}, 3, frozenset(tables))
    plan, cases = worth.describing(False), max(map(len, tables.values()), default=1)
    engine.budget.require(Cost.of(plan, worth.number.name, cases), _LIMITED_REMEDY)
    return expected(engine.execute(plan, dict([*worth.inputs.items(), *tables.items()]), cases)[0])


def saved_rules(model: Model, slices: int) -> Rules:
    """The policies that the model itself holds, for the decisions not yet settled."""
    return {
        decision: Rule(tuple(model.parents_of(decision, slices)), model.table_of(decision))
        for decision in open_decisions(model, slices)
        if model.table_of(decision).max() == 1 and model.size(decision) > 1
    }


def uniform_rules(model: Model, slices: int) -> Rules:
    return {
        decision: Rule((), np.full(model.size(decision), 1 / model.size(decision)))
        for decision in open_decisions(model, slices)
    }

"""What `decide` and `value_of_information` return."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from hra.analyses.policies import Policy
from hra.analyses.results import Result, asked_as_dict
from hra.base.names import choices
from hra.model.findings import Finding
from hra.model.query import Query
from networks.decisions.information import Information
from networks.decisions.memory import open_decisions, unordered_decisions
from networks.decisions.solving import Problem, saved_rules
from networks.engine.execute import Progress
from networks.inference import Engine

LOCAL_OPTIMUM = (
    "With limited memory each decision sees only its parents. This is a local optimum: no one "
    "decision can do better, but several together might."
)


class _Policies(dict[str, Policy]):
    def __missing__(self, name: str) -> Policy:
        raise KeyError(f"There is no decision {name}. {choices(name, self)}")


@dataclass(frozen=True, eq=False)
class Decision:
    """`policy` has each decision in order. `saved_utility` is that of the network's own policy."""

    findings: tuple[Finding, ...]
    slices: int
    limited_memory: bool
    expected_utility: float
    policy: dict[str, Policy]
    saved_utility: float | None
    notes: tuple[str, ...]

    @property
    def next(self) -> str | None:
        """The first decision still to be made."""
        return next((name for name, policy in self.policy.items() if policy.is_open), None)

    @property
    def options(self) -> dict[str, float]:
        """The expected utility of taking each option of `next`, whatever it observes."""
        return (self.next and self.policy[self.next].utilities()) or {}

    def to_dict(self, rows: bool = True) -> dict[str, Any]:
        """Without `rows` each policy is given as its rules."""
        policy = {
            name: [vars(each) for each in (policy if rows else policy.rules())]
            for name, policy in self.policy.items()
        }
        return asked_as_dict(self.findings, self.slices) | {
            "memory": "limited" if self.limited_memory else "perfect recall",
            "expected_utility": self.expected_utility,
            "saved_policy_utility": self.saved_utility,
            "next_decision": self.next,
            "options": self.options,
            "policy": policy,
            "notes": self.notes,
        }


@dataclass(frozen=True, eq=False)
class InformationValues(Result):
    """`values["test"]` is that node's value. Iterating gives all, the largest first."""

    limited_memory: bool
    nodes: tuple[Information, ...]

    def __iter__(self) -> Iterator[Information]:
        return iter(self.nodes)

    def __getitem__(self, node: str) -> float:
        return {each.node: each.value for each in self.nodes}[node]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"information": [vars(each) for each in self.nodes]}


def decide(query: Query, limited: bool, progress: Progress | None) -> Decision:
    engine, names, slices = query.engine, query.names, query.slices
    utility, outlooks = Problem(engine, query.observed, slices, limited).solve(progress)
    policy = _Policies(
        (str(each), Policy(names.states(each), {str(p): names.states(p) for p in o.parents}, o))
        for each, o in outlooks.items()
    )
    saved, saved_utility = saved_rules(engine.model, slices), None
    if saved and len(saved) == len(open_decisions(engine.model, slices)):
        following = Engine(engine.model.with_rules(saved), engine.budget)
        saved_utility = Problem(following, query.observed, slices, limited).utility({})
    notes = (
        [LOCAL_OPTIMUM]
        if limited
        else [
            f"No arc puts {first} before {second}. They are taken in that order, so {second} knows "
            f"what {first} did. Add an arc to settle it."
            for first, second in unordered_decisions(engine.model)
        ]
    )
    nodes = engine.model.every
    notes += [
        f"The terminal sum {name} takes {parent} at the last slice only. At earlier slices "
        f"{parent} counts once, unless another sum takes it."
        for name, node in nodes.items()
        if node.kind == "sum" and node.timing == "terminal"
        for parent in node.parents
        if nodes[parent].timing == "dynamic" and parent not in nodes[parent].previous
    ]
    if query.policy:
        notes.append(f"This assumes {query.policy}. Give a decision as evidence to depart from it.")
    return Decision(query.findings, slices, limited, utility, policy, saved_utility, tuple(notes))

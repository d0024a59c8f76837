"""The best policy, and the expected utility of each option."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

from hra.analyses.policies import Policy
from hra.analyses.protocol import AnalysisParameters, QueryAnalysis, Row
from hra.analyses.results import attributes, finding_dicts, states_text
from hra.base.errors import HraError
from hra.base.names import choices, listing
from hra.base.parameters import Ask
from hra.base.results import Cautioned
from hra.blocks.document import Block, Note, Paragraph, Table
from hra.blocks.wording import amount, counted, given, probability
from hra.model.findings import Evidence, Finding
from hra.model.network import StatedNetwork
from hra.model.query import Assumption, Query, under_policy
from networks.decisions.memory import open_decisions, unordered_decisions
from networks.decisions.solving import Problem, made_before, saved_rules
from networks.engine.execute import Progress
from networks.inference import Engine

LOCAL_OPTIMUM = (
    "With limited memory each decision sees only its parents. "
    "This is a local optimum: no one decision can do better, but several together might."
)
MOST_RULES = 30
_MOST_DECISIONS = 24
_LISTED_IN_FULL = 12
_OPTIONS_AS_COLUMNS = 4


class _Policies(dict[str, Policy]):
    def __missing__(self, name: str) -> Policy:
        raise KeyError(f"There is no decision {name}. {choices(name, self)}")


@dataclass(frozen=True, eq=False)
class Decision(Cautioned):
    """`policy` has each decision in order. `saved_utility` is that of the network's own policy.

    >>> decision = relief.decide()
    >>> sorted(decision.frame()["option"].dropna().unique())
    ['no', 'yes']
    """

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
            name: [vars(row) for row in (policy if rows else policy.rules())]
            for name, policy in self.policy.items()
        }
        return {
            "slices": self.slices,
            "evidence": finding_dicts(self.findings),
            "memory": "limited" if self.limited_memory else "perfect recall",
            "expected_utility": self.expected_utility,
            "saved_policy_utility": self.saved_utility,
            "next_decision": self.next,
            "options": self.options,
            "policy": policy,
            "notes": self.notes,
        }


def decision_query(
    network: StatedNetwork,
    evidence: Evidence | None,
    slices: int | None,
    limited: bool,
    progress: Progress | None,
) -> Query:
    """The decisions that the evidence comes after are made, and the others stay open."""
    if not network.model.utilities:
        raise HraError(
            "The network has no utility node, so there is nothing to decide by. Add one."
        )
    names = network.names(slices)
    findings = names.findings(evidence)
    observed, forced = names.separate(findings)
    engine = network.engine_forcing(forced)
    made = made_before(engine, observed, names.slices, limited, progress)
    engine = Engine(engine.model.with_rules(made), engine.budget)
    policy = None
    if made:
        policy = f"the best policy for {listing(map(str, made))}, decided before the evidence"
    with under_policy(policy):
        engine.require_possible(observed, names.slices)
    return Query(names, findings, observed, engine, policy)


def decide(
    network: StatedNetwork,
    evidence: Evidence | None = None,
    slices: int | None = None,
    limited_memory: bool = False,
    progress: Progress | None = None,
) -> Decision:
    """The best policy, its expected utility, and that of each option.

    With `limited_memory` a decision sees only its parents, and the result is a local optimum.
    """
    query = decision_query(network, evidence, slices, limited_memory, progress)
    engine, names, slices = query.engine, query.names, query.slices
    utility, outlooks = Problem(engine, query.observed, slices, limited_memory).solve(progress)
    policies = _Policies()
    for decision, outlook in outlooks.items():
        known = {str(parent): names.states(parent) for parent in outlook.parents}
        policies[str(decision)] = Policy(names.states(decision), known, outlook)
    saved, saved_utility = saved_rules(engine.model, slices), None
    if saved and len(saved) == len(open_decisions(engine.model, slices)):
        following = Engine(engine.model.with_rules(saved), engine.budget)
        saved_utility = Problem(following, query.observed, slices, limited_memory).utility({})
    notes = tuple(_notes(query, limited_memory))
    return Decision(query.findings, slices, limited_memory, utility, policies, saved_utility, notes)


def _notes(query: Query, limited_memory: bool) -> Iterator[str]:
    if limited_memory:
        yield LOCAL_OPTIMUM
    else:
        for first, second in unordered_decisions(query.engine.model):
            yield (
                f"No arc puts {first} before {second}. "
                f"They are taken in that order, so {second} knows what {first} did. "
                "Add an arc to settle it."
            )
    nodes = query.engine.model.every
    yield from (
        f"The terminal sum {name} takes {parent} at the last slice only. "
        f"At earlier slices {parent} counts once, unless another sum takes it."
        for name, node in nodes.items()
        if node.kind == "sum" and node.timing == "terminal"
        for parent in node.parents
        if nodes[parent].timing == "dynamic" and parent not in nodes[parent].previous
    )
    if query.policy:
        yield f"This assumes {query.policy}. Give a decision as evidence to depart from it."


class DecisionParameters(AnalysisParameters):
    """The policy is what is sought, so all that can be assumed of it is limited memory."""

    policy: Annotated[
        Assumption,
        Ask(
            "Limited memory",
            "Each decision sees only its parents.",
            flag="--limited-memory",
            typed=bool,
            read=lambda is_limited: "limited" if is_limited else "saved",
            write=lambda policy: policy == "limited",
        ),
    ] = "saved"

    def keywords(self, **renamed: str) -> dict[str, Any]:
        return super().keywords(**renamed) | {"limited_memory": self.policy == "limited"}


class DecideAnalysis(QueryAnalysis):
    name = "decide"
    title = "Best policy"
    query = decide
    top = MOST_RULES
    in_menu = False
    Parameters = DecisionParameters

    def blocks(self, result: Decision, top: int | None = None) -> Iterator[Block]:
        yield Paragraph(decision_headline(result))
        if result.saved_utility is not None:
            yield Paragraph(f"The saved policy has {amount(result.saved_utility)}.")
        yield from map(Note, result.notes)
        if options := result.options:
            best = max(options.values())
            yield Table(
                f"Each option of {result.next}, if taken whatever is observed",
                ("Option", "Expected utility", "Below the best"),
                [
                    (name, amount(value), amount(best - value, best))
                    for name, value in options.items()
                ],
            )
        yield Paragraph(
            "Each policy lists the situations that can arise, with their probability. "
            "The figure under an option is the expected total utility of taking it there, "
            "and following the policy afterwards.",
            method=True,
        )
        most = top or MOST_RULES
        shown = list(result.policy.items())[: max(most, _MOST_DECISIONS)]
        for name, policy in shown:
            yield _policy_table(name, policy, most)
        if (left := len(result.policy) - len(shown)) > 0:
            yield Paragraph(f"{counted(left, 'later decision')} are not shown. The JSON holds all.")

    def rows(self, result: Decision) -> Iterator[Row]:
        for name, policy in result.policy.items():
            for situation in policy:
                when = {"decision": name, "given": states_text(situation.given)}
                row = when | attributes(situation, "probability", "choice")
                for option, utility in (situation.utilities or {}).items() or [(None, None)]:
                    yield row | {"option": option, "utility": utility}


def decision_headline(decision: Decision) -> str:
    memory = "limited memory" if decision.limited_memory else "perfect recall"
    known = "given no evidence"
    if decision.findings:
        known = f"deciding in the knowledge of {given(decision.findings)}"
    return f"Expected utility {amount(decision.expected_utility)}, with {memory}, {known}."


def _policy_table(name: str, policy: Policy, most: int) -> Table:
    """A few situations are listed one by one, and more are gathered into rules."""
    caption = f"Policy of {name}" + (", with expected utilities" if policy.is_open else ", settled")
    if policy.possible <= _LISTED_IN_FULL and len(policy.given) < 4:
        rules = [situation.as_rule() for situation in policy if situation.probability]
    else:
        rules = policy.rules()
        caption += f": {counted(policy.possible, 'situation')} in {counted(len(rules), 'rule')}"
        if len(rules) > most:
            rules = sorted(rules, key=lambda rule: -rule.probability)[:most]
            share = sum(rule.probability for rule in rules)
            caption += f"; the likeliest {most} have a probability of {probability(share)}"
    wide = len(policy.options) > _OPTIONS_AS_COLUMNS
    columns = () if not policy.is_open else ("Utility",) if wide else policy.options
    rows = []
    for rule in rules:
        when = "\n".join(f"{node} = {' or '.join(states)}" for node, states in rule.when.items())
        utilities = (rule.utilities or {}).items()
        shown = (amount(value) for option, value in utilities if option == rule.choice or not wide)
        rows.append((when or "always", rule.choice, probability(rule.probability), *shown))
    return Table(caption, ("When", "Choose", "Probability", *columns), rows, labels=2)

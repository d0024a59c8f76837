"""The best policy, and the expected utility of each option."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from hra.analyses.policies import EARLIER, BeliefPolicy, BeliefRule, Policy, PolicyRule
from hra.analyses.protocol import AnalysisParameters, QueryAnalysis, Row
from hra.analyses.results import attributes, evenly_spaced, finding_dicts, states_text
from hra.base.errors import HraError
from hra.base.names import choices, listing
from hra.base.parameters import Ask
from hra.base.results import Cautioned
from hra.blocks.document import Block, Note, Paragraph, Table
from hra.blocks.wording import amount, counted, given, probability, rough_share
from hra.model.findings import Evidence, Finding, Names
from hra.model.network import StatedNetwork
from hra.model.query import Assumption, Query, bound_text, to_within, under_policy
from networks.decisions.best import best_policy, made_before
from networks.decisions.bounding import Solution
from networks.decisions.memory import open_decisions, unordered_decisions
from networks.decisions.reading import RecentOutlook, choices_after
from networks.decisions.solving import Outlook, Problem, saved_rules
from networks.engine.execute import Progress
from networks.inference import Engine
from networks.model import Model

LOCAL_OPTIMUM = (
    "With limited memory each decision sees only its parents. "
    "This is a local optimum: no one decision can do better, but several together might."
)
_BY_BELIEF = (
    "This policy is too long to list, and goes by the belief in what is not seen. "
    f'Its rules look a few decisions back, and "{EARLIER}" stands for the rest of the past. '
    "To learn what to do after a given past, enter all that was seen and done as evidence."
)
MOST_RULES = 30
_MOST_DECISIONS = 24
_LISTED_IN_FULL, _SLICES_LISTED = 12, 8
_OPTIONS_AS_COLUMNS = 4


class _Policies(dict[str, Policy]):
    def __missing__(self, name: str) -> Policy:
        raise KeyError(f"There is no decision {name}. {choices(name, self)}")


@dataclass(frozen=True, eq=False)
class Decision(Cautioned):
    """`policy` has each decision in order. `saved_utility` is that of the network's own policy.

    The policy is worth exactly `expected_utility`, and the best at most `bound` more. That is 0
    unless the policy goes `by_belief`, as one that is too long for tables does.

    >>> decision = relief.decide()
    >>> sorted(decision.frame()["option"].dropna().unique())
    ['no', 'yes']
    >>> decision.follow({"signs@0": "none", "signs@1": "seen"})["relieve@1"]
    'yes'
    """

    findings: tuple[Finding, ...]
    slices: int
    limited_memory: bool
    expected_utility: float
    policy: dict[str, Policy]
    saved_utility: float | None
    notes: tuple[str, ...]
    bound: float
    _names: Names = field(repr=False)
    _plans: tuple[Model, Solution] | None = field(repr=False)

    @property
    def by_belief(self) -> bool:
        return self._plans is not None

    def follow(self, seen: Mapping[str, str]) -> dict[str, str]:
        """Each decision's option when these states are seen, until one needs to know more."""
        names, states = self._names, {}
        for node, state in seen.items():
            instance = names.instance(node)
            states[instance] = names.state(instance, state)
            if instance.node in names.model.decisions:
                raise HraError(f"{node} is the policy's to choose. To fix it, give it as evidence.")
        if self._plans:
            return {
                str(d): names.states(d)[i] for d, i in choices_after(*self._plans, states).items()
            }
        known, made = {str(node): names.states(node)[i] for node, i in states.items()}, {}
        for name, policy in self.policy.items():
            if (choice := policy._choice(known)) is None:
                break
            known[name] = made[name] = choice
        return made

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
            "bound": self.bound,
            "by_belief": self.by_belief,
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
    engine, policy = Engine(made.model, engine.budget), None
    if decided := listing(map(str, made.decisions)):
        policy = (
            f"the best policy for {decided}{to_within(made.bound)}, decided before the evidence"
        )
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
    With perfect recall, a policy that is too long for tables goes by belief, within a `bound`.
    """
    query = decision_query(network, evidence, slices, limited_memory, progress)
    engine, names, slices = query.engine, query.names, query.slices
    best = best_policy(engine, query.observed, slices, limited_memory, progress)
    policies = _Policies(
        (str(decision), _policy(names, names.states(decision), outlook))
        for decision, outlook in best.outlooks.items()
    )
    saved, saved_utility = saved_rules(engine.model, slices), None
    if saved and len(saved) == len(open_decisions(engine.model, slices)):
        following = Engine(engine.model.with_rules(saved), engine.budget)
        saved_utility = Problem(following, query.observed, slices, limited_memory).utility({})
    notes = tuple(_notes(query, limited_memory))
    plans = (engine.model, best.solution) if best.solution else None
    stated = query.findings, slices, limited_memory
    return Decision(*stated, best.utility, policies, saved_utility, notes, best.bound, names, plans)


def _policy(names: Names, options: tuple[str, ...], outlook: Outlook) -> Policy:
    known = {str(parent): names.states(parent) for parent in outlook.parents}
    if not isinstance(outlook, RecentOutlook):
        return Policy(options, known, outlook)
    if not outlook.is_whole:
        label = EARLIER
        while label in known:
            label += "'"
        known[label] = tuple(f"favours {option}" for option in options)
    return BeliefPolicy(options, known, outlook, {str(n): names.states(n) for n in outlook.beliefs})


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
        if result.bound:
            yield Note(
                "The policy below is worth exactly that, and no policy is worth over "
                f"{bound_text(result.bound)} more. Each option's figure is as close to its best."
            )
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
        shown, which = list(result.policy)[: max(most, _MOST_DECISIONS)], "later"
        if result.by_belief:
            yield Paragraph(_BY_BELIEF)
            yield from _shares_by_slice(result)
            if most <= MOST_RULES:
                shown, which = _telling(result), "other"
        for name in shown:
            yield _policy_table(name, result.policy[name], most)
        if (left := len(result.policy) - len(shown)) > 0:
            count = counted(left, f"{which} decision is", f"{which} decisions are")
            yield Paragraph(f"{count} not shown. The JSON holds all.")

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
    close = f" (within {bound_text(decision.bound)} of the best)" if decision.bound else ""
    return f"Expected utility {amount(decision.expected_utility)}{close}, with {memory}, {known}."


def _telling(result: Decision) -> list[str]:
    """The decisions of the next slice and the one after, of one halfway and of the last."""
    at = {name: result._names.instance(name).slice for name in result.policy}
    now = next((at[name] or 0 for name, policy in result.policy.items() if policy.is_open), 0)
    slices = (None, now, now + 1, (now + result.slices) // 2, result.slices - 1)
    return [name for name in result.policy if at[name] in slices][:_MOST_DECISIONS]


def _shares_by_slice(result: Decision) -> Iterator[Table]:
    shares: dict[str, list[dict[str, float]]] = {}
    for name, policy in result.policy.items():
        if isinstance(policy, BeliefPolicy):
            shares.setdefault(result._names.instance(name).node, []).append(policy.shares())
    for node, by_slice in shares.items():
        if len(by_slice) > 1:
            rows = [
                (str(t), *map(probability, by_slice[t].values()))
                for t in evenly_spaced(len(by_slice), _SLICES_LISTED)
            ]
            yield Table(f"How likely each option of {node} is", ("Slice", *by_slice[0]), rows)


def _policy_table(name: str, policy: Policy, most: int) -> Table:
    """A few situations are listed one by one, and more are gathered into rules."""
    caption = f"Policy of {name}" + (", with expected utilities" if policy.is_open else ", settled")
    by_belief = isinstance(policy, BeliefPolicy)
    if policy.possible <= _LISTED_IN_FULL and len(policy.given) < 4 and not by_belief:
        rules = [situation.as_rule() for situation in policy if situation.probability]
    else:
        rules = policy.rules()
        gathered = "" if by_belief else f"{counted(policy.possible, 'situation')} in "
        caption += f": {gathered}{counted(len(rules), 'rule')}"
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
        when = "\n".join([when or "always", *_belief(name, rule)])
        rows.append((when, rule.choice, probability(rule.probability), *shown))
    first = "When, and the mean belief" if by_belief else "When"
    return Table(caption, (first, "Choose", "Probability", *columns), rows, labels=2)


def _belief(decision: str, rule: PolicyRule) -> Iterator[str]:
    """A node's last state has the rest, and the decision's own slice goes without saying."""
    _, at, slice_ = decision.rpartition("@")
    for node, shares in rule.belief.items() if isinstance(rule, BeliefRule) else ():
        for state, share in list(shares.items())[:-1]:
            yield f"– {node.removesuffix(at + slice_) if at else node}={state} {rough_share(share)}"

from collections.abc import Iterator, Mapping, Sequence

from hra.analyses.decisions import LOCAL_OPTIMUM, Decision, InformationValues
from hra.analyses.policies import Policy
from hra.blocks.document import Block, Note, Paragraph, Table
from hra.blocks.wording import amount, counted, given, probability

MOST_RULES = 30
_MOST_DECISIONS = 24
_LISTED_IN_FULL = 12
_OPTIONS_AS_COLUMNS = 4


def decision_headline(decision: Decision) -> str:
    memory = "limited memory" if decision.limited_memory else "perfect recall"
    return f"Expected utility {amount(decision.expected_utility)}, with {memory}, " + (
        f"deciding in the knowledge of {given(decision.findings)}."
        if decision.findings
        else "given no evidence."
    )


def decision_blocks(decision: Decision, most: int = MOST_RULES) -> Iterator[Block]:
    yield Paragraph(decision_headline(decision))
    if decision.saved_utility is not None:
        yield Paragraph(f"The saved policy has {amount(decision.saved_utility)}.")
    yield from map(Note, decision.notes)
    if options := decision.options:
        best = max(options.values())
        yield Table(
            f"Each option of {decision.next}, if taken whatever is observed",
            ("Option", "Expected utility", "Below the best"),
            [(name, amount(value), amount(best - value, best)) for name, value in options.items()],
        )
    yield Paragraph(
        "Each policy lists the situations that can arise, with their probability. The figure "
        "under an option is the expected total utility of taking it there, and following the "
        "policy afterwards.",
        method=True,
    )
    shown = list(decision.policy.items())[: max(most, _MOST_DECISIONS)]
    for name, policy in shown:
        yield _policy_table(name, policy, most)
    if (left := len(decision.policy) - len(shown)) > 0:
        yield Paragraph(f"{counted(left, 'later decision')} are not shown. The JSON holds all.")


def _policy_table(name: str, policy: Policy, most: int) -> Table:
    """A few situations are listed one by one, and more are gathered into rules."""
    rows: list[tuple[Mapping[str, Sequence[str]], str, float, dict[str, float] | None]]
    caption = f"Policy of {name}" + (", with expected utilities" if policy.is_open else ", settled")
    if policy.possible <= _LISTED_IN_FULL and len(policy.given) < 4:
        rows = [
            (
                {node: [state] for node, state in s.given.items()},
                s.choice,
                s.probability,
                s.utilities,
            )
            for s in policy
            if s.probability
        ]
    else:
        rules = policy.rules()
        caption += f": {counted(policy.possible, 'situation')} in {counted(len(rules), 'rule')}"
        if len(rules) > most:
            rules = sorted(rules, key=lambda rule: -rule.probability)[:most]
            share = sum(rule.probability for rule in rules)
            caption += f"; the likeliest {most} have a probability of {probability(share)}"
        rows = [(rule.when, rule.choice, rule.probability, rule.utilities) for rule in rules]
    wide = len(policy.options) > _OPTIONS_AS_COLUMNS
    columns = () if not policy.is_open else ("Utility",) if wide else policy.options
    cells = [
        (
            "\n".join(f"{node} = {' or '.join(states)}" for node, states in when.items())
            or "always",
            choice,
            probability(chance),
            *(amount(u) for option, u in (utilities or {}).items() if option == choice or not wide),
        )
        for when, choice, chance, utilities in rows
    ]
    return Table(caption, ("When", "Choose", "Probability", *columns), cells, labels=2)


def information_blocks(values: InformationValues, most: int = MOST_RULES) -> Iterator[Block]:
    if not values.nodes:
        yield Paragraph("No chance node can be known before a decision.")
        return
    shown = values.nodes[:most]
    yield Table(
        f"Value of perfect information, given {given(values.findings)} ({len(shown)} of "
        f"{len(values.nodes):,})",
        ("Knowing", "Before", "Adds", "Expected utility"),
        [
            (each.node, each.before, amount(each.value), amount(each.expected_utility))
            for each in shown
        ],
        labels=2,
    )
    if values.limited_memory:
        yield Note(LOCAL_OPTIMUM)

from collections.abc import Iterator

from hra.analyses.joint_blocks import assumed
from hra.analyses.results import Beliefs, Diagnosis, Sensitivity
from hra.blocks.document import Block, Note, Paragraph, Spans, Table
from hra.blocks.wording import fixed, formatted, given, percent, probability

MOST_RANKED = 12
MODES = {
    "smooth": "smoothed: every slice uses all findings",
    "filter": "filtered: each slice uses the findings up to it",
}


def belief_blocks(beliefs: Beliefs) -> Iterator[Block]:
    nodes = beliefs.by_node()
    dynamic = {node: rows for node, rows in nodes.items() if None not in rows}
    mode = f", {MODES[beliefs.mode]}" if dynamic else ""
    chance = beliefs.evidence_probability
    size = f"{chance:.6g}" if chance else "beyond the range of a float"
    yield Paragraph(
        f"Given {given(beliefs.findings)}{mode}. The probability of the evidence is {size} "
        f"(logarithm {beliefs.log_evidence:.6g})."
    )
    yield from assumed(beliefs)
    by_states: dict[tuple[str, ...], list[tuple[str, ...]]] = {}
    for node in (each for each in nodes if each not in dynamic):
        belief = nodes[node][None]
        by_states.setdefault(tuple(belief), []).append((node, *map(probability, belief.values())))
    if len(by_states) > 2 or any(len(states) > 6 for states in by_states):
        rows = [
            (node if i == 0 else "", state, probability(p))
            for node in nodes
            for i, (state, p) in enumerate(nodes[node].get(None, {}).items())
        ]
        yield Table("Beliefs", ("Node", "State", "Probability"), rows, labels=2)
    else:
        yield from (Table("Beliefs", ("Node", *states), rows) for states, rows in by_states.items())
    for node, slices in dynamic.items():
        header = ("Slice", *next(iter(slices.values())))
        yield Table(
            node, header, [(str(t), *map(probability, p.values())) for t, p in slices.items()]
        )


def diagnosis_blocks(diagnosis: Diagnosis, most: int = MOST_RANKED) -> Iterator[Block]:
    causes = diagnosis.causes[:most]
    yield from assumed(diagnosis)
    if not causes:
        yield Paragraph("The findings have no unobserved cause to rank.")
        return
    title = f"Causes of {given(diagnosis.findings)}"
    yield Spans(
        title,
        "Probability, from prior to posterior",
        [(f"{c.node} = {c.state}", c.prior, c.posterior) for c in causes],
    )
    yield Table(
        f"{title}, by their rise ({len(causes)} of {len(diagnosis.causes):,} states)",
        ("Node", "State", "Prior", "Posterior", "Points", "Ratio"),
        [
            (
                c.node,
                c.state,
                probability(c.prior),
                probability(c.posterior),
                fixed(c.points, 2, "+"),
                fixed(c.ratio, 2),
            )
            for c in causes
        ],
        labels=2,
    )


def tornado_blocks(
    result: Sensitivity, most: int = MOST_RANKED, causes_only: bool = False
) -> Iterator[Block]:
    ranked = result.causes if causes_only else result.nodes
    how = "forced into" if result.intervene else "observed in"
    title = f"P({result.target}) as each {'cause' if causes_only else 'node'} is {how} each state"
    yield Paragraph(
        f"Given {given(result.findings)}, P({result.target}) = {probability(result.baseline)}. "
        + (
            "Intervening: what changing a node would do."
            if result.intervene
            else "Observing: what learning a node's state would tell."
        )
    )
    yield from assumed(result)
    if result.intervene and not all(each.forced for each in result.findings):
        yield Note(
            "Each node is forced from the start, so the findings then point at other causes. A "
            "range can therefore miss the baseline, and is not the effect of a change made now."
        )
    if result.baseline in (0, 1):
        yield Note("The target is already certain, so choose another to see what moves it.")
    elif swings := ranked[:most]:
        yield Spans(
            title, f"P({result.target})", [(s.node, s.low, s.high) for s in swings], result.baseline
        )
        yield Table(
            f"{title} ({len(swings)} of {len(ranked):,})",
            ("Node", "Lowest at", "Highest at", "Low", "High", "Range"),
            [
                (
                    s.node,
                    s.low_state,
                    s.high_state,
                    probability(s.low),
                    probability(s.high),
                    probability(s.high - s.low),
                )
                for s in swings
            ],
            labels=3,
        )


def parameter_blocks(result: Sensitivity, most: int = MOST_RANKED) -> Iterator[Block]:
    rows = [
        (
            f"{p.node}={p.state}" + (" (transition)" if p.table == "transition" else ""),
            ", ".join(f"{parent}={state}" for parent, state in p.given.items()),
            probability(p.value),
            formatted(p.derivative, "+.4g"),
        )
        for p in result.parameters[:most]
    ]
    caption = f"Table entries that move it most ({len(rows)} of {len(result.parameters):,})"
    yield Table(caption, ("Entry", "Given", "Value", "Derivative"), rows, labels=2)


def information_table(result: Sensitivity, most: int = MOST_RANKED) -> Table:
    (node, entropy), *_ = (
        (n, b) for n, b in result.information.items() if result.target.startswith(f"{n}=")
    )
    others = [(name, bits) for name, bits in result.information.items() if name != node]
    rows = [
        (name, formatted(bits, ".4g"), percent(bits / (entropy or 1)))
        for name, bits in others[:most]
    ]
    shown = f"({len(rows)} of {len(others):,})"
    caption = f"Mutual information with {node}, whose entropy is {entropy:.4g} bits {shown}"
    return Table(caption, ("Node", "Bits", "Of the entropy"), rows)

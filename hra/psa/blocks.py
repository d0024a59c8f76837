"""Joint HEPs, and the register against the PSA's cut sets."""

from collections.abc import Iterator, Mapping, Sequence

from hra.blocks.document import Block, Note, Paragraph, Table
from hra.blocks.wording import counted, formatted, percent, rounded, scientific
from hra.failures.blocks import dependence_text
from hra.failures.dependence import Combination, Dependence, Joint, Term
from hra.failures.register import Pair
from hra.failures.variations import Varied
from hra.methods.dependence_levels import LEVELS, conditional
from hra.psa.cut_sets import APPROXIMATE, Risk
from hra.psa.psa import RECORDED, Candidate, Overview, Swap

METHOD = (
    "After an earlier error an HEP P becomes (1 + 19P)/20 with low dependence, (1 + 6P)/7 with "
    "moderate, (1 + P)/2 with high, and 1 with complete. The third error of a sequence is at least "
    "moderate, and the fourth at least high. An error takes the strongest level that applies "
    "to it, once: its own, the combination's, or that of a shorter combination inside it."
)
MOST_RANKED = 25


def _term_text(term: Term, link: Dependence) -> str:
    if term.assessed_in:
        return f"{term.level}, as assessed in {term.assessed_in}"
    return dependence_text(link) if term.level else "its own dependence"


def joint_blocks(combination: Combination, joint: Joint, floor: float) -> Iterator[Block]:
    rows = [
        (
            term.event,
            _term_text(term, combination.links[i - 1]) if i else "first",
            scientific(term.hep),
            scientific(term.conditional),
        )
        for i, term in enumerate(joint.terms)
    ]
    rows.append(("All fail", "", scientific(joint.independent), scientific(joint.hep)))
    yield Table(
        f"Joint HEP of {combination.name}",
        ("Event", "Dependence", "Alone", "In turn"),
        rows,
        labels=2,
    )
    if joint.floor_binds:
        yield Note(
            f"The joint floor of {floor:g} binds: the product is {scientific(joint.unfloored)}."
        )


def pair_blocks(pairs: Sequence[Pair]) -> Iterator[Block]:
    rows = [
        (
            " > ".join(p.events),
            scientific(p.joint),
            *(scientific(p.heps[0] * conditional(p.heps[1], e)) for e in LEVELS),
        )
        for p in pairs
    ]
    if rows:
        yield Table(
            "Events on one network: both failing by the network, and at each of THERP's levels",
            ("Events", "Network", *map(str.capitalize, LEVELS)),
            rows,
        )
        yield Paragraph(
            "These are at the stated inputs, without time or floors. The network's figure holds "
            "only "
            "the dependence that runs through its nodes.",
            method=True,
        )


def swap_blocks(swaps: Sequence[Swap]) -> Iterator[Block]:
    rows = [
        (
            f"{s.rule.deleted} after {s.rule.after}",
            s.rule.added,
            s.level or ("unknown" if None in s.heps else "none fits"),
            *map(scientific, s.heps),
        )
        for s in swaps
    ]
    if rows:
        header = ("Event", "Becomes", "Level implied", "Alone", "Dependent")
        yield Table("The PSA's substitutions", header, rows, labels=3)


def candidate_table(candidates: Sequence[Candidate]) -> Table:
    rows = [(each.name, each.description, scientific(each.probability)) for each in candidates]
    return Table(
        "Basic events that may be human actions",
        ("Event", "Description", "Probability"),
        rows,
        labels=2,
    )


def _first(count: int, most: int) -> str:
    return f" ({most} of {count:,})" * (count > most)


def _share(value: float) -> str:
    return percent(value, 2) if value >= 1e-4 or not value else rounded(value, "<0.01%")


def total_text(risk: Risk) -> str:
    change = f" ({risk.total / risk.before:,.3f} times that)" if risk.before else ""
    return (
        f"The {counted(risk.cut_sets, 'cut set')} of {risk.end_state} sum to approximately "
        f"{scientific(risk.before)} with the PSA's own figures, and "
        f"{scientific(risk.total)}{change} "
        "with the register's HEPs, the assessed dependence and the joint floor."
    )


def importance_blocks(risk: Risk, most: int = MOST_RANKED) -> Iterator[Block]:
    yield Paragraph(total_text(risk))
    rows = [
        (
            each.event + " (to confirm)" * (not each.confirmed),
            scientific(each.hep),
            f"{each.cut_sets:,}",
            scientific(each.fussell_vesely),
            formatted(each.risk_achievement_worth, ",.2f"),
        )
        for i, each in enumerate(risk.importances)
        if each.confirmed or i < most
    ]
    header = ("Event", "HEP", "Cut sets", "Fussell-Vesely", "RAW")
    yield Table(f"Importance, approximate{_first(len(risk.importances), len(rows))}", header, rows)
    yield Paragraph(
        "Fussell-Vesely is the share of the result from cut sets in which the action fails. The "
        "risk "
        "achievement worth (RAW) is the factor on the result if it always failed.",
        method=True,
    )
    yield from map(Note, (APPROXIMATE, *risk.notes))


def combination_blocks(risk: Risk, most: int = MOST_RANKED) -> Iterator[Block]:
    rows = [
        (
            (" >\n" if each.state == "assessed" else ",\n").join(each.events),
            each.state + ", at the floor" * each.floor_binds,
            f"{each.cut_sets:,}",
            scientific(each.joint),
            _share(each.share),
            rounded(each.ceiling, f"{each.ceiling:,.3f}" if each.ceiling >= 1e-3 else "<0.001"),
        )
        for each in risk.combinations[:most]
    ]
    if not rows:
        yield Paragraph("No cut set has two human actions that fail.")
        return
    caption = "Actions that fail together, by their approximate share"
    caption += _first(len(risk.combinations), most)
    yield Table(
        caption, ("Events", "State", "Cut sets", "Joint", "Share", "At most, ×"), rows, labels=2
    )
    yield Paragraph(
        "Until a combination is assessed its errors are taken as independent. The last column is "
        "what its cut sets would sum to under complete dependence, as a multiple of today's whole "
        "result; in the worst order, unless theirs is assessed."
    )


def variation_blocks(cases: Mapping[str, Varied]) -> Iterator[Block]:
    base = cases[RECORDED]
    rows = []
    for name, each in cases.items():
        ratio = [formatted(each.total / base.total, ".3f")] if each.total and base.total else ["–"]
        rows.append(
            (
                name,
                str(each.variation) * (name != RECORDED),
                *[scientific(each.total), *ratio] * (base.total is not None),
            )
        )
    totals = ("Result", "Ratio") * (base.total is not None)
    caption = "Variations" + ", and the approximate result of the PSA" * bool(totals)
    yield Table(caption, ("Variation", "What varies", *totals), rows, labels=2)
    figures = [each.heps | each.joints for each in cases.values()]
    moved = [
        (key, *(scientific(f[key]) for f in figures))
        for key in figures[0]
        if len({f[key] for f in figures}) > 1
    ]
    if moved:
        yield Table("The single and joint HEPs that vary", ("Event", *cases), moved, at_once=5)
    yield from (Note(f"{name}: {text}") for name, each in cases.items() for text in each.notes)


def overview_blocks(found: Overview, top: int = MOST_RANKED) -> Iterator[Block]:
    if found.risk:
        yield from combination_blocks(found.risk, top)
    for combination, joint in found.joints:
        yield from joint_blocks(combination, joint, found.joint_floor)
    yield from pair_blocks(found.pairs)
    yield from swap_blocks(found.swaps)

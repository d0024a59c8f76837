"""Joint HEPs, and the register against the PSA's cut sets."""

from collections.abc import Iterator, Mapping, Sequence

from hra.blocks.document import Block, Note, Paragraph, Table
from hra.blocks.wording import counted, formatted, percent, rounded, scientific
from hra.failures.assessed import Pair
from hra.failures.dependence import Combination, Dependence, Joint, Term
from hra.failures.variations import Varied
from hra.methods.dependence_levels import LEVELS, conditional
from hra.psa.psa import RECORDED, Candidate, Overview, Swap
from hra.psa.risk import APPROXIMATE, Risk

METHOD = (
    "After an earlier error an HEP P becomes (1 + 19P)/20 with low dependence, "
    "(1 + 6P)/7 with moderate, (1 + P)/2 with high, and 1 with complete. "
    "The third error of a sequence is at least moderate, and the fourth at least high. "
    "An error takes the strongest level that applies to it, once: "
    "its own, the combination's, or that of a shorter combination inside it."
)
MOST_RANKED = 25


def _term_text(term: Term, link: Dependence) -> str:
    if term.assessed_in:
        return f"{term.level}, as assessed in {term.assessed_in}"
    return str(link) if term.level else "its own dependence"


def joint_blocks(combination: Combination, joint: Joint, floor: float) -> Iterator[Block]:
    links = ["first", *map(_term_text, joint.terms[1:], combination.links)]
    rows = [
        (term.event, link, scientific(term.hep), scientific(term.conditional))
        for term, link in zip(joint.terms, links, strict=True)
    ]
    rows.append(("All fail", "", scientific(joint.independent), scientific(joint.hep)))
    header = ("Event", "Dependence", "Alone", "In turn")
    yield Table(f"Joint HEP of {combination.name}", header, rows, labels=2)
    if joint.floor_binds:
        yield Note(
            f"The joint floor of {floor:g} binds: the product is {scientific(joint.unfloored)}."
        )


def pair_blocks(pairs: Sequence[Pair]) -> Iterator[Block]:
    rows = []
    for pair in pairs:
        by_level = (pair.heps[0] * conditional(pair.heps[1], level) for level in LEVELS)
        rows.append((" > ".join(pair.events), *map(scientific, (pair.joint, *by_level))))
    if rows:
        yield Table(
            "Events on one network: both failing by the network, and at each of THERP's levels",
            ("Events", "Network", *map(str.capitalize, LEVELS)),
            rows,
        )
        yield Paragraph(
            "These are at the stated inputs, without time or floors. "
            "The network's figure holds only the dependence that runs through its nodes.",
            method=True,
        )


def swap_blocks(swaps: Sequence[Swap]) -> Iterator[Block]:
    rows = []
    for rule, heps, level in swaps:
        implied = level or ("unknown" if None in heps else "none fits")
        rows.append(
            (f"{rule.deleted} after {rule.after}", rule.added, implied, *map(scientific, heps))
        )
    if rows:
        header = ("Event", "Becomes", "Level implied", "Alone", "Dependent")
        yield Table("The PSA's substitutions", header, rows, labels=3)


def candidate_table(candidates: Sequence[Candidate]) -> Table:
    rows = [(event.name, event.description, scientific(event.probability)) for event in candidates]
    header = ("Event", "Description", "Probability")
    return Table("Basic events that may be human actions", header, rows, labels=2)


def _first(count: int, most: int) -> str:
    return f" ({most} of {count:,})" if count > most else ""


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
            action.event if action.confirmed else f"{action.event} (to confirm)",
            scientific(action.hep),
            f"{action.cut_sets:,}",
            scientific(action.fussell_vesely),
            formatted(action.risk_achievement_worth, ",.2f"),
        )
        for i, action in enumerate(risk.importances)
        if action.confirmed or i < most
    ]
    header = ("Event", "HEP", "Cut sets", "Fussell-Vesely", "RAW")
    yield Table(f"Importance, approximate{_first(len(risk.importances), len(rows))}", header, rows)
    yield Paragraph(
        "Fussell-Vesely is the share of the result from cut sets in which the action fails. "
        "The risk achievement worth (RAW) is the factor on the result if it always failed.",
        method=True,
    )
    yield from map(Note, (APPROXIMATE, *risk.notes))


def combination_blocks(risk: Risk, most: int = MOST_RANKED) -> Iterator[Block]:
    rows = []
    for together in risk.combinations[:most]:
        events = (" >\n" if together.state == "assessed" else ",\n").join(together.events)
        state = f"{together.state}, at the floor" if together.floor_binds else together.state
        ceiling = f"{together.ceiling:,.3f}" if together.ceiling >= 1e-3 else "<0.001"
        figures = (
            scientific(together.joint),
            _share(together.share),
            rounded(together.ceiling, ceiling),
        )
        rows.append((events, state, f"{together.cut_sets:,}", *figures))
    if not rows:
        yield Paragraph("No cut set has two human actions that fail.")
        return
    caption = "Actions that fail together, by their approximate share"
    caption += _first(len(risk.combinations), most)
    header = ("Events", "State", "Cut sets", "Joint", "Share", "At most, ×")
    yield Table(caption, header, rows, labels=2)
    yield Paragraph(
        "Until a combination is assessed its errors are taken as independent. "
        "The last column is what its cut sets would sum to under complete dependence, "
        "as a multiple of today's whole result; in the worst order, unless theirs is assessed."
    )


def variation_blocks(cases: Mapping[str, Varied]) -> Iterator[Block]:
    base = cases[RECORDED].total
    caption, header = "Variations", ["Variation", "What varies"]
    rows = [[name, "" if name == RECORDED else str(case.variation)] for name, case in cases.items()]
    if base is not None:
        caption += ", and the approximate result of the PSA"
        header += ["Result", "Ratio"]
        for row, case in zip(rows, cases.values(), strict=True):
            ratio = formatted(case.total / base, ".3f") if case.total and base else "–"
            row += [scientific(case.total), ratio]
    yield Table(caption, header, rows, labels=2)
    figures = [case.heps | case.joints for case in cases.values()]
    moved = [
        (key, *(scientific(f[key]) for f in figures))
        for key in figures[0]
        if len({f[key] for f in figures}) > 1
    ]
    if moved:
        yield Table("The single and joint HEPs that vary", ("Event", *cases), moved, at_once=5)
    yield from (Note(f"{name}: {text}") for name, case in cases.items() for text in case.notes)


def overview_blocks(overview: Overview, top: int = MOST_RANKED) -> Iterator[Block]:
    if overview.risk:
        yield from combination_blocks(overview.risk, top)
    for combination, joint in overview.joints:
        yield from joint_blocks(combination, joint, overview.joint_floor)
    yield from pair_blocks(overview.pairs)
    yield from swap_blocks(overview.swaps)

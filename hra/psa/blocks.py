"""The register against the PSA's cut sets: the totals, importance and variations."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from hra.base.names import listing
from hra.blocks.document import Block, Note, Paragraph, Table
from hra.blocks.wording import counted, formatted, scientific
from hra.failures.variations import Varied
from hra.psa.dependence_blocks import MOST_RANKED, first_of, share_text, stake_text
from hra.psa.psa import RECORDED
from hra.psa.quantified import Candidate
from hra.psa.risk import APPROXIMATE, Importance, Risk


def candidate_table(candidates: Sequence[Candidate]) -> Table:
    rows = [(event.name, event.description, scientific(event.probability)) for event in candidates]
    header = ("Event", "Description", "Probability")
    return Table("Basic events that may be human actions", header, rows, labels=2)


def dismissed_table(reasons: Mapping[str, str]) -> Table:
    """One reason often covers dozens of events."""
    names = defaultdict[str, list[str]](list)
    for name, reason in reasons.items():
        names[reason].append(name)
    rows = [(", ".join(own), reason) for reason, own in names.items()]
    return Table("Basic events that are no human actions", ("Events", "Why"), rows, labels=2)


def total_text(risk: Risk) -> str:
    change = f" ({risk.total / risk.before:,.3f} times that)" if risk.before else ""
    return (
        f"The {counted(risk.cut_sets, 'cut set')} of {risk.end_state} "
        f"{'comes' if risk.cut_sets == 1 else 'sum'} to approximately "
        f"{scientific(risk.before)} with the PSA's own figures, and "
        f"{scientific(risk.total)}{change} "
        "with the register's HEPs, the assessed dependence and the joint floor."
    )


def _bound_text(risk: Risk) -> str:
    text = f"Their min-cut upper bound is {scientific(risk.upper_bound)}."
    if risk.cut_off:
        text += (
            f" The PSA seems to have cut them off at {risk.cut_off:.0e}. A .BEI file with the HEPs "
            "raised lets it list the combinations that lie below."
        )
    return text


def _name(action: Importance) -> str:
    name = action.event if action.confirmed else f"{action.event} (to confirm)"
    return f"{name}\nwith {listing(action.copies, 3, 60)}" if action.copies else name


def importance_blocks(risk: Risk, most: int = MOST_RANKED) -> Iterator[Block]:
    yield Paragraph(f"{total_text(risk)} {_bound_text(risk)}")
    if len(risk.end_states) > 1:
        ends = sorted(risk.end_states.items(), key=lambda end: -end[1])
        sums = [(n, scientific(sum_), share_text(sum_ / (risk.total or 1))) for n, sum_ in ends]
        yield Table("By end state", ("End state", "Sum", "Share"), sums)
    rows = [
        (
            _name(action),
            scientific(action.hep),
            f"{action.cut_sets:,}",
            scientific(action.fussell_vesely),
            formatted(action.risk_achievement_worth, ",.2f"),
        )
        for i, action in enumerate(risk.errors)
        if action.confirmed or i < most
    ]
    header = ("Event", "HEP", "Cut sets", "Fussell-Vesely", "RAW")
    caption = f"Importance, approximate{first_of(len(risk.errors), len(rows))}"
    yield Table(caption, header, rows)
    yield Paragraph(
        "Fussell-Vesely is the share of the result from cut sets in which the action fails, "
        "itself or as a dependent copy. "
        "The risk achievement worth (RAW) is the factor on the result if it always failed.",
        method=True,
    )
    stake = [stake_text(risk)] if any(together.is_open for together in risk.combinations) else []
    yield from map(Note, (APPROXIMATE, *stake, *risk.notes))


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

"""Errors that occur together: the queue, joint HEPs, and the PSA's own rules."""

from collections.abc import Iterator, Mapping, Sequence

from hra.blocks.document import Block, Note, Paragraph, Table, Timelines
from hra.blocks.wording import counted, percent, rounded, scientific
from hra.failures.assessed import Pair
from hra.failures.corrections import Standing
from hra.failures.dependence import Combination, Screening
from hra.failures.joint_figures import Joint, Term
from hra.failures.order import Span
from hra.methods.dependence_levels import LEVELS, conditional
from hra.psa.psa import Overview, Swap
from hra.psa.queue import FailingTogether, Proposed
from hra.psa.risk import Risk

METHOD = (
    "After an earlier error an HEP P becomes (1 + 19P)/20 with low dependence, "
    "(1 + 6P)/7 with moderate, (1 + P)/2 with high, and 1 with complete. "
    "The third error of a sequence is at least moderate, and the fourth at least high. "
    "An error takes the strongest level that applies to it, once: "
    "its own, the combination's, or that of a shorter combination inside it. "
    "An assessment replaces the PSA's rule for the same errors, "
    "and a dependent copy is never below its level applied to its parent."
)
MOST_RANKED = 25


def share_text(value: float) -> str:
    if value >= 10:
        return f"× {value:,.0f}"
    return percent(value, 2) if value >= 1e-4 or not value else rounded(value, "<0.01%")


def first_of(count: int, most: int) -> str:
    return f" ({most} of {count:,})" if count > most else ""


def levels_text(combination: Combination) -> str:
    return ", ".join(link.level or "its own" for link in combination.links)


def _term_text(term: Term, position: int, combination: Combination) -> str:
    if term.copy:
        return f"as the PSA's dependent copy {term.copy}, which is higher"
    if position == 0:
        return "first"
    if term.assessed_in:
        return f"{term.level}, as assessed in {term.assessed_in}"
    # A copy may stand for two errors, which then have one link between them.
    link = combination.links[min(position, len(combination.links)) - 1]
    return str(link) if term.level else "its own dependence"


def joint_blocks(
    combination: Combination, joint: Joint, floor: float, caption: str = "Joint HEP of"
) -> Iterator[Block]:
    rows = [
        (t.event, _term_text(t, at, combination), scientific(t.hep), scientific(t.conditional))
        for at, t in enumerate(joint.terms)
    ]
    rows.append(("All fail", "", scientific(joint.independent), scientific(joint.hep)))
    header = ("Event", "Dependence", "Alone", "In turn")
    yield Table(f"{caption} {combination.name}", header, rows, labels=2)
    if joint.floor_binds:
        yield Note(
            f"The joint floor of {floor:g} binds: the product is {scientific(joint.unfloored)}."
        )


def timeline_blocks(events: Sequence[str], spans: Mapping[str, Span]) -> Iterator[Block]:
    if rows := [(event, *spans[event]) for event in events if event in spans]:
        lacking = ", ".join(event for event in events if event not in spans)
        yield Timelines(f"Timelines; none for {lacking}" if lacking else "Timelines", rows)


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


def swap_blocks(swaps: Sequence[Swap], unread: Sequence[str]) -> Iterator[Block]:
    rows = []
    for rule, heps, level, is_replaced in swaps:
        implied: str = level or ("unknown" if None in heps else "none fits")
        implied += "; replaced by the assessment" if is_replaced else ""
        event = f"{', '.join(rule.parents)} after {rule.after}"
        rows.append((event, rule.added, implied, *map(scientific, heps)))
    if rows:
        header = ("Event", "Becomes", "Level implied", "Alone", "Dependent")
        yield Table("The PSA's substitutions", header, rows, labels=3)
    if unread:
        yield Note(
            f"{counted(len(unread), 'rule')} of the PSA's cannot be read, and the cut sets are "
            f"taken to have been through them: {'; '.join(unread)}."
        )


def screening_blocks(screening: Screening | None) -> Iterator[Block]:
    if screening:
        yield Paragraph(
            "Every combination of confirmed actions that nobody has assessed is screened at "
            f"{screening.level} "
            f"dependence, in the worst order that its events allow: {screening.reason}"
        )


def stake_text(risk: Risk, proposed_total: float | None = None) -> str:
    """What is open, and how far it could take the total."""
    open_ = [together for together in risk.combinations if together.is_open]
    if not open_:
        return "No combination is left to assess."
    screened = sum(together.state == "screened" for together in open_)
    count = f"{counted(len(open_), 'combination is', 'combinations are')} left to assess"
    count += f", of which {screened:,} are screened." if screened else "."
    if not risk.total:
        return count

    def reaching(total: float) -> str:
        rise = total / risk.total - 1
        return f"{scientific(total)} ({f'{rise:+.1%}' if rise < 1 else f'× {rise + 1:,.1f}'})"

    text = (
        f"{count} Under complete dependence the total would go from {scientific(risk.total)} "
        f"to at most {reaching(risk.at_most)}."
    )
    unconfirmed = [together for together in open_ if together.state == "to confirm"]
    if len(unconfirmed) == len(open_):
        text += " Each has an event that is still to be confirmed as a human action."
    elif unconfirmed:
        rest = risk.at_most - risk.total * sum(together.stake for together in unconfirmed)
        text += (
            f" Without the {len(unconfirmed):,} whose events are still to be confirmed as human "
            f"actions, it is {reaching(max(rest, risk.total))}."
        )
    if proposed_total is not None:
        text += f" With the levels that are proposed it is {reaching(proposed_total)}."
    return text


def state_text(together: FailingTogether) -> str:
    return f"{together.state}, at the floor" if together.floor_binds else together.state


def queue_blocks(
    risk: Risk,
    most: int = MOST_RANKED,
    proposals: Mapping[tuple[str, ...], Proposed] | None = None,
) -> Iterator[Block]:
    if not risk.combinations:
        yield Paragraph("No cut set has two human actions that fail.")
        return
    rows = []
    for together in risk.combinations[:most]:
        events, state = together.events, state_text(together)
        is_ordered = together.state in ("assessed", "screened")
        if is_ordered:
            state += f"\n{', '.join(together.levels)}"
        elif proposed := (proposals or {}).get(events):
            state += f"\nproposed: {levels_text(proposed.combination)}"
            events, is_ordered = proposed.combination.events, True
        stake = share_text(together.stake) if together.is_open else "–"
        figures = (scientific(together.joint), share_text(together.share), stake)
        names = (" >\n" if is_ordered else ",\n").join(events)
        rows.append((names, state, f"{together.cut_sets:,}", *figures))
    caption = "Actions that fail together, by what is at stake"
    header = ("Events", "State", "Cut sets", "Joint", "Share", "Could add")
    yield Table(caption + first_of(len(risk.combinations), most), header, rows, labels=2)
    if rest := risk.combinations[most:]:
        share = share_text(sum(together.share for together in rest))
        stake = share_text(sum(together.stake for together in rest if together.is_open))
        yield Paragraph(
            f"The rest have a share of {share}, and could add {stake}. "
            f"hra failures combinations lists all, with --top {len(risk.combinations)}."
        )
    yield Paragraph(
        "Until a combination is assessed or screened its errors are taken as independent. "
        "The last column is what its cut sets would add to the result under complete dependence, "
        "in the worst order that the events allow. Both it and the share are approximate.",
        method=True,
    )


def assessed_table(
    joints: Sequence[tuple[Combination, Joint]], reviews: Sequence[Standing]
) -> Table:
    rows = [
        (combination.name, levels_text(combination), review.status, scientific(joint.hep))
        for (combination, joint), review in zip(joints, reviews, strict=True)
    ]
    return Table("The assessed combinations", ("Events", "Levels", "Review", "Joint"), rows, 3)


def overview_blocks(overview: Overview, top: int = MOST_RANKED) -> Iterator[Block]:
    if overview.risk:
        if overview.risk.combinations:
            yield Paragraph(stake_text(overview.risk, overview.proposed_total))
        yield from queue_blocks(overview.risk, top, overview.proposals)
    yield from screening_blocks(overview.screening)
    if overview.joints:
        yield assessed_table(overview.joints, overview.reviews)
    for combination, joint in overview.joints[:top]:
        yield from joint_blocks(combination, joint, overview.joint_floor)
    if len(overview.joints) > top:
        yield Paragraph(f"Only the first {top} are worked out above. The report has all.")
    yield from pair_blocks(overview.pairs)
    yield from swap_blocks(overview.swaps, overview.unread)

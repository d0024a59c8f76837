"""How often factors are adverse: by year, and beside a network's priors."""

from collections.abc import Iterator

from event_reports.shares import Share, Trends
from hra.blocks.document import Block, Lines, Note, Paragraph, Table
from hra.blocks.wording import counted, fixed, interval, p_value, percent, probability
from hra.ratings.priors import PriorCheck

_FACTORS_DRAWN, _YEARS_AT_ONCE, _FEWEST_TO_DRAW = 6, 10, 10
_USES = {
    "check": "The priors are not set from these shares.",
    "fit": "The root priors are fitted so that the model gives these shares among failures.",
    "direct": "The shares are used directly as the root priors, which overstates them.",
}


def trend_lines(found: Trends) -> Lines | None:
    """Of the factors that are most often adverse, and rated in every year."""
    whole = {f: t.years for f, t in found.factors.items() if all(s.total for s in t.years.values())}
    drawn = sorted(whole, key=lambda f: -sum(s.adverse for s in whole[f].values()))[:_FACTORS_DRAWN]
    series = {factor: [each.share or 0.0 for each in whole[factor].values()] for factor in drawn}
    if len(found.events) < 2 or not series or max(found.events.values()) < _FEWEST_TO_DRAW:
        return None
    caption = "The factors that are most often adverse, by year"
    years = list(found.events)
    return Lines(caption, "Year", "Share adverse", series, x=years, peers=True, linear=True)


def trend_blocks(found: Trends) -> Iterator[Block]:
    yield from map(Note, found.notes)
    yield from filter(None, [trend_lines(found)])
    rows = [("Events", *(f"{count:,}" for count in found.events.values()))]
    rows += [
        (f, *(percent(s.share, 0) for s in t.years.values())) for f, t in found.factors.items()
    ]
    caption = f"Share of events in which each factor is adverse, {found.source}"
    yield Table(caption, ("Year", *map(str, found.events)), rows, at_once=_YEARS_AT_ONCE)
    yield Table(
        "Linear trends (Cochran–Armitage)",
        ("Factor", "Points a year", "p", "Holm's p"),
        [
            (f, fixed(t.slope and 100 * t.slope, 2, "+"), p_value(t.p), p_value(t.p_adjusted))
            for f, t in found.factors.items()
        ],
    )
    yield Paragraph("A share among reports also moves with what is reported, and how it is coded.")


def _of(share: Share) -> str:
    return f"{share.adverse:,} of {share.total:,}"


def prior_blocks(found: PriorCheck) -> Iterator[Block]:
    level = f"of {found.failure}" if found.failure else "of awareness"
    yield Paragraph(
        f"{counted(found.events, 'event')} tagged by {found.rater} with a failure {level}. Their "
        f"shares estimate P(factor is poor, given the failure), and are no priors. "
        f"{_USES[found.use]}"
    )
    before = found.probability_before
    change = (
        f", and was {probability(before)} with the earlier priors" if before is not None else ""
    )
    yield Paragraph(f"P({found.target}) is {probability(found.probability)}{change}.")
    yield from map(Note, found.notes)
    yield Table(
        "Adverse among all those events, and among those that mention the factor",
        ("Factor", "Of all", "Share", "95%", "Of mentions", "Share"),
        [
            (
                name,
                _of(each.of_all),
                fixed(each.of_all.share),
                interval(each.of_all.low, each.of_all.high),
                _of(each.of_mentions),
                fixed(each.of_mentions.share),
            )
            for name, each in found.factors.items()
        ],
    )
    is_set = before is not None
    yield Table(
        f"P(poor) in the model: before, and given {found.target}",
        ("Factor", *["Earlier prior"] * is_set, "Prior", "Given it", "Share of all", "Misfit"),
        [
            (
                name,
                *["–" if each.before is None else probability(each.before)] * is_set,
                *map(probability, (each.prior, each.given_failure)),
                fixed(each.of_all.share),
                fixed(each.misfit, 3, "+"),
            )
            for name, each in found.factors.items()
        ],
    )

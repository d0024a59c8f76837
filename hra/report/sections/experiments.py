"""The analyses of an experiment. Unless they are `named`, people and files do not appear."""

from collections.abc import Iterator
from statistics import fmean, stdev
from typing import TYPE_CHECKING

import hra
from event_reports.grid import listing
from event_reports.records import Source
from hra.report.document import Block, Density, Lines, Note, Paragraph, Radar, Table, Web
from hra.report.sections.support import SIMULATED, crew_blocks, evaluation_blocks
from hra.report.wording import counted, fixed, interval, p_value, rounded

if TYPE_CHECKING:
    from hra.experiments.comparison import Measure

_MOST_SPOKES, _MOST_LINKS, _MOST_ROWS = 48, 80, 30


def experiment_blocks(result: object, named: bool = True) -> Iterator[Block]:
    # By name, so that one kind does not load the libraries of all.
    kind: str = type(result).__name__
    if kind in ("Evaluation", "CrewTrial"):
        return (evaluation_blocks if kind == "Evaluation" else crew_blocks)(result)  # type: ignore[arg-type]
    own = {
        "GroupComparison": _comparison,
        "Validity": _validity,
        "Scores": _scores,
        "RunTimes": _times,
        "Gaze": _gaze,
    }
    return own[kind](result, named)  # type: ignore[operator, no-any-return]


def _number(value: float | None) -> str:
    return (
        "–"
        if value is None
        else rounded(value, f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.3g}")
    )


def _file(source: Source, named: bool) -> str:
    return f"{source.file if named else 'a table'} (SHA-256 {source.sha256[:12]})"


def verdict(found: "hra.GroupComparison") -> str:
    def said(name: str) -> str:
        own = found.measures[name]
        means = {group: mean for group, mean in own.means.items() if own.counts[group] > 1}
        return f"{name} (highest in {max(means, key=means.__getitem__)})"

    tested = {name: each.p for name, each in found.measures.items() if each.p is not None}
    chance = [name for name, p in tested.items() if p < 0.05 and name not in found.supported]
    return (
        f"Of {counted(len(tested), 'measure')} tested, the data supports a difference in "
        f"{listing(map(said, found.supported), 20, 120) or 'none'} (Holm's p below 0.05)."
        + f" Below 0.05 only before that correction, and so not supported: {listing(chance)}."
        * bool(chance)
        + " A difference that is not supported may still exist: see its interval."
        * (len(found.groups) == 2)
    )


def _tests(found: "hra.GroupComparison", ranked: list[tuple[str, "Measure"]]) -> Table:
    is_pair, names = len(found.groups) == 2, list(found.groups)
    rows = [
        (
            name + " *" * each.is_supported,
            *[fixed(each.g, 2), interval(*each.g_interval) if each.g_interval else "–"] * is_pair,
            p_value(each.p),
            p_value(each.p_adjusted),
        )
        for name, each in ranked
        if each.p is not None
    ]
    caption = (
        f"Welch's t tests; Hedges' g is of {names[1]} less {names[0]}"
        if is_pair
        else "Welch's ANOVA"
    )
    return Table(
        f"{caption}; * is supported",
        ("Measure", *["g", "95% interval"] * is_pair, "p", "Holm's p"),
        rows,
    )


def _comparison(found: "hra.GroupComparison", named: bool) -> Iterator[Block]:
    sizes = ", ".join(f"{name} ({count})" for name, count in found.groups.items())
    yield Paragraph(f"{found.design.group} in {_file(found.source, named)}: {sizes}.")
    yield from map(
        Note,
        [SIMULATED] * found.simulated
        + [
            n
            for n in found.notes
            if named or (" stand in several" not in n and "several rows of" not in n)
        ],
    )
    yield Paragraph(verdict(found))
    ranked = sorted(found.measures.items(), key=lambda pair: 2 if pair[1].p is None else pair[1].p)
    whole = [name for name, each in ranked if len(each.shares) == len(found.groups)]
    if len(spokes := [name for name in found.measures if name in whole[:_MOST_SPOKES]]) > 2:
        yield Radar(
            "Group means, each between the measure's least and greatest value"
            + f"; the {len(spokes)} with the smallest p" * (len(whole) > len(spokes)),
            [name + " *" * found.measures[name].is_supported for name in spokes],
            {
                group: [found.measures[name].shares[group] for name in spokes]
                for group in found.groups
            },
        )
    yield _tests(found, ranked)
    means = [
        (
            name,
            *(
                cell
                for g in found.groups
                for cell in (_number(each.means.get(g)), str(each.counts[g]))
            ),
        )
        for name, each in ranked
    ]
    yield Table(
        "Means", ("Measure", *(c for g in found.groups for c in (g, "n"))), means, at_once=8
    )
    for why in sorted({each.untested for each in found.measures.values()} - {""}):
        yield Note(f"Not tested, as {why}: {listing(n for n, m in ranked if m.untested == why)}.")
    if links := found.correlations[:_MOST_LINKS]:
        of = f"the strongest {len(links)} of " * (len(links) < len(found.correlations))
        yield Web(
            f"Correlations beyond ±0.4 over all groups ({of}{len(found.correlations)}); they are "
            "not tested",
            [(each.first, each.second, each.r) for each in links],
        )
        rows = [(each.first, each.second, fixed(each.r, 2), str(each.count)) for each in links[:15]]
        yield Table("The strongest correlations", ("Measure", "With", "r", "n"), rows, 2)


def _validity(found: "hra.Validity", named: bool) -> Iterator[Block]:
    yield Paragraph(
        f"{found.predicted_by} against {found.measured_by}, in {_file(found.source, named)}."
    )
    yield from map(Note, [SIMULATED] * found.simulated + list(found.notes))
    yield Paragraph(
        f"They agree on average to within ±{found.margin:g}."
        if found.is_equivalent
        else f"The data does not show that they agree to within ±{found.margin:g}, whatever the "
        "ANOVA says."
    )
    rows = [
        ("Mean difference, predicted less measured", fixed(found.difference, 4)),
        ("Its 95% interval", interval(*found.interval, 4)),
        ("Mean absolute difference", fixed(found.mean_absolute, 4)),
        ("Correlation", fixed(found.r)),
        (f"One-way ANOVA, F({found.anova.df[0]}, {found.anova.df[1]})", fixed(found.anova.f)),
        ("Its p", p_value(found.anova.p)),
        ("Equivalence (two one-sided t tests), p", p_value(found.p_equivalence)),
    ]
    yield Table(f"Over {found.units} people or rows", ("Figure", "Value"), rows)
    cases = [(str(n), fixed(p), fixed(m), fixed(p - m, sign="+")) for n, p, m in found.cases]
    cut = f": the first {_MOST_ROWS} of {len(cases):,}" * (len(cases) > _MOST_ROWS)
    yield Table(
        f"Differences{cut}", ("Line", "Predicted", "Measured", "Difference"), cases[:_MOST_ROWS]
    )


def _scores(found: "hra.Scores", named: bool) -> Iterator[Block]:
    rows = []
    for name, values in found.scales.items():
        known = [each for each in values if each is not None]
        figures = (fmean(known) if known else None, stdev(known) if known[1:] else None)
        rows.append(
            (name, str(len(known)), str(len(values) - len(known)), *(fixed(f, 2) for f in figures))
        )
    yield Table(
        found.name + f" in {found.origin}" * named,
        ("Scale", "Scored", "Missing", "Mean", "Deviation"),
        rows,
    )
    yield from map(Note, found.notes)
    if found.agreeing is not None:
        yield Paragraph(
            f"The table's own index is the same in {counted(found.agreeing, 'row')}, and differs "
            f"in {len(found.differing)}."
        )
    if found.differing:
        differing = [
            (
                place if named else place.partition(":")[0],
                fixed(theirs, 2),
                "an item is missing" if ours is None else fixed(ours, 2),
            )
            for place, theirs, ours in found.differing[:_MOST_ROWS]
        ]
        yield Table("Rows that differ", ("Row", "The table's", "Scored"), differing)


def _times(found: "hra.RunTimes", named: bool) -> Iterator[Block]:
    yield from [Note(SIMULATED)] * found.simulated
    rows = [
        ("Reaction: the first control action", fixed(found.reaction, 0)),
        ("Response: the last on the expected control", fixed(found.response, 0)),
        ("Recovery: the alarms have cleared for good", fixed(found.recovery, 0)),
    ]
    caption = f"{found.run if named else 'The run'} ({found.status}), after {found.counted_from}"
    yield Table(caption, ("Time", "Seconds"), rows)
    if len((curves := found.curves).get("time", ())) > 1:
        yield Paragraph(f"The setting lay {_number(found.deviation)} from the advice, on average.")
        yield Lines(
            *(
                "The advice, and what the operator did",
                f"Seconds after {found.counted_from}",
                "Setting",
            ),
            {"the operator": curves["setting"], "the advice": curves["advised"]},
            x=curves["time"],
            band=("the interval", curves["low"], curves["high"]) if "low" in curves else None,
            linear=True,
        )


def _gaze(found: "hra.Gaze", named: bool) -> Iterator[Block]:
    yield Paragraph(
        f"{counted(found.samples, 'sample')} of {counted(found.recordings, 'recording')}; "
        f"{found.left_out:,} "
        "more were lost, off the screen, or no fixation."
    )
    yield from map(Note, found.notes)
    yield Density("Where the eyes rested", found.blurred(), found.size, found.unit)

"""The analyses of an experiment. Unless they are `named`, people and files do not appear."""

from collections.abc import Iterator
from statistics import fmean, stdev
from typing import TYPE_CHECKING

import hra
from hra.base.names import listing
from hra.base.records import Source
from hra.blocks.document import Block, Density, Lines, Note, Paragraph, Radar, Table, Web
from hra.blocks.wording import counted, fixed, interval, p_value, rounded
from hra.experiments.anonymity import anonymous
from hra.support.blocks import SIMULATED, crew_blocks, evaluation_blocks

if TYPE_CHECKING:
    from hra.experiments.comparison import Measure

_MOST_SPOKES, _MOST_LINKS, _MOST_ROWS = 48, 80, 30
_EXPLAINED = {
    "paired t test": "In a paired t test, g is in deviations of the people's own differences.",
    "sign test": "Where all change by the same amount there is no t, so the signs are tested.",
    "repeated-measures ANOVA": "The ANOVA's p has Greenhouse and Geisser's correction.",
    "partially overlapping t test": "The partially overlapping t test is Derrick's, for groups "
    "that share some people. Its interval of g is approximate.",
    "pairwise t tests": "Pairwise t tests give the least p of any two groups, times the number of "
    "pairs. Each is paired as far as the two share people.",
}
_VERDICTS = {
    "constant": "They do not predict the measurements: the prediction is the same for everyone.",
    "too few": "The data does not show that they predict the measurements: there are too few "
    "people to tell.",
    "untestable": "The data does not show that they predict the measurements: the people do not "
    "differ enough to tell.",
    "reversed": "They do not predict the measurements: the higher the prediction, the lower the "
    "score.",
    "unrelated": "They do not predict the measurements: they follow the scores no more than "
    "chance would, and the measured mean alone comes about as close or closer.",
    "no better than the mean": "They do not predict the measurements: they rise with the scores, "
    "but lie further from them than the measured mean does.",
    "not shown": "The data does not show that they predict the measurements: their correlation "
    "may be chance.",
    "offset": "They follow the measurements, but the data does not show that they agree to within "
    "±{margin:g}, whatever the ANOVA says.",
    "on average only": "They follow the measurements, and their mean is right to within "
    "±{margin:g}, but they do not predict one person's score that closely: a prediction is off by "
    "{off:.3f} on average.",
    "agree": "They predict the measurements, and agree on average to within ±{margin:g}.",
}


def experiment_blocks(result: object, named: bool = True) -> Iterator[Block]:
    # By name, so that one kind does not load the libraries of all.
    kind: str = type(result).__name__
    if kind in ("Evaluation", "CrewTrial"):
        return (evaluation_blocks if kind == "Evaluation" else crew_blocks)(result)  # type: ignore[arg-type]
    if withheld := getattr(result, "withheld", ""):
        advice = "Remove it, and run it again from its table."
        return iter([Note(f"This result is out of date, and is withheld: {withheld}. {advice}")])
    own = {
        "GroupComparison": _comparison,
        "Validity": _validity,
        "Scores": _scores,
        "RunTimes": _times,
        "Gaze": _gaze,
    }
    return own[kind](result if named else anonymous(result))  # type: ignore[operator, no-any-return]


def _number(value: float | None) -> str:
    return (
        "–"
        if value is None
        else rounded(value, f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.3g}")
    )


def _file(source: Source) -> str:
    return f"{source.file or 'a table'} (SHA-256 {source.sha256[:12]})"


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


def _tests(found: "hra.GroupComparison", ranked: list[tuple[str, "Measure"]]) -> Iterator[Block]:
    is_pair, names = len(found.groups) == 2, list(found.groups)
    # A record of release 0.1.0 does not name its test.
    usual = "Welch's t test" if is_pair else "Welch's ANOVA"
    tested = [(name, each, each.test or usual) for name, each in ranked if each.p is not None]
    tests = list(dict.fromkeys(test for _, _, test in tested))
    header, rows = ["Measure", "p", "Holm's p"], []
    if is_pair:
        header[1:1] = ["g", "95% interval"]
    for name, each, test in tested:
        row = [f"{name} *" if each.is_supported else name]
        if is_pair:
            row += [fixed(each.g, 2), interval(*each.g_interval) if each.g_interval else "–"]
        row += [p_value(each.p), p_value(each.p_adjusted)]
        rows.append((*row, test) if len(tests) > 1 else tuple(row))
    caption = tests[0][0].upper() + tests[0][1:] if len(tests) == 1 else "Tests"
    if is_pair:
        caption += f"; Hedges' g is of {names[1]} less {names[0]}"
    if len(tests) > 1:
        header.append("Test")
    yield Table(f"{caption}; * is supported", tuple(header), rows)
    yield from (Note(_EXPLAINED[test]) for test in tests if test in _EXPLAINED)


def _notes(found: "hra.GroupComparison | hra.Validity") -> Iterator[Block]:
    if found.simulated:
        yield Note(SIMULATED)
    yield from map(Note, found.notes)


def _comparison(found: "hra.GroupComparison") -> Iterator[Block]:
    sizes = ", ".join(f"{name} ({count})" for name, count in found.groups.items())
    unit = f", counted by {found.unit}" if found.unit else ""
    yield Paragraph(f"{found.design.group} in {_file(found.source)}{unit}: {sizes}.")
    yield from _notes(found)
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
    yield from _tests(found, ranked)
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


def _validity(found: "hra.Validity") -> Iterator[Block]:
    yield Paragraph(f"{found.predicted_by} against {found.measured_by}, in {_file(found.source)}.")
    yield from _notes(found)
    yield Paragraph(_VERDICTS[found.verdict].format(margin=found.margin, off=found.mean_absolute))
    rows = [
        ("Mean difference, predicted less measured", fixed(found.difference, 4)),
        ("Its 95% interval", interval(*found.interval, 4)),
        ("Mean absolute difference", fixed(found.mean_absolute, 4)),
        ("Correlation", fixed(found.r)),
        ("Its p", p_value(found.p_correlation)),
        ("Skill: 1 is perfect, 0 as good as the measured mean", fixed(found.skill)),
        (f"One-way ANOVA, F({found.anova.df[0]}, {found.anova.df[1]})", fixed(found.anova.f)),
        ("Its p", p_value(found.anova.p)),
        ("Equivalence of the means (two one-sided t tests), p", p_value(found.p_equivalence)),
    ]
    yield Table(f"Over {found.units} people or rows", ("Figure", "Value"), rows)
    cases = [(str(n), fixed(p), fixed(m), fixed(p - m, sign="+")) for n, p, m in found.cases]
    cut = f": the first {_MOST_ROWS} of {len(cases):,}" * (len(cases) > _MOST_ROWS)
    yield Table(
        f"Differences{cut}", ("Line", "Predicted", "Measured", "Difference"), cases[:_MOST_ROWS]
    )


def _scores(found: "hra.Scores") -> Iterator[Block]:
    rows = []
    for name, values in found.scales.items():
        known = [each for each in values if each is not None]
        figures = (fmean(known) if known else None, stdev(known) if known[1:] else None)
        rows.append(
            (name, str(len(known)), str(len(values) - len(known)), *(fixed(f, 2) for f in figures))
        )
    yield Table(
        f"{found.name} in {found.origin}" if found.origin else found.name,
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
                place,
                fixed(theirs, 2),
                "an item is missing" if ours is None else fixed(ours, 2),
            )
            for place, theirs, ours in found.differing[:_MOST_ROWS]
        ]
        yield Table("Rows that differ", ("Row", "The table's", "Scored"), differing)


def _times(found: "hra.RunTimes") -> Iterator[Block]:
    yield from [Note(SIMULATED)] * found.simulated
    rows = [
        ("Reaction: the first control action", fixed(found.reaction, 0)),
        ("Response: the last on the expected control", fixed(found.response, 0)),
        ("Recovery: the alarms have cleared for good", fixed(found.recovery, 0)),
    ]
    caption = f"{found.run or 'The run'} ({found.status}), after {found.counted_from}"
    yield Table(caption, ("Time", "Seconds"), rows)
    yield from map(Note, found.notes)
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


def _gaze(found: "hra.Gaze") -> Iterator[Block]:
    yield Paragraph(
        f"{counted(found.samples, 'sample')} of {counted(found.recordings, 'recording')}; "
        f"{found.left_out:,} "
        "more were lost, off the screen, or no fixation."
    )
    yield from map(Note, found.notes)
    yield Density("Where the eyes rested", found.blurred(), found.size, found.unit)

"""The analyses of an experiment. Unless they are `named`, people and files do not appear."""

from collections.abc import Callable, Iterator
from itertools import product
from statistics import fmean, stdev

from hra.base.names import fold, listing
from hra.base.records import Source
from hra.blocks.document import Block, Density, Lines, Note, Paragraph, Radar, Table, Web
from hra.blocks.wording import counted, fixed, interval, p_value, rounded
from hra.experiments.anonymity import anonymous
from hra.experiments.results import (
    ALPHA,
    Gaze,
    GroupComparison,
    Measure,
    Result,
    RunTimes,
    Scores,
    Validity,
)
from hra.support.blocks import SIMULATED, crew_blocks, evaluation_blocks
from hra.support.results import CrewTrial, Evaluation

_MOST_SPOKES, _MOST_LINKS, _MOST_ROWS, _MOST_CONDITIONS = 48, 80, 30, 12
_EXPLAINED = {
    "paired t test": "In a paired t test, g is in deviations of the people's own differences.",
    "sign test": "Where all change by the same amount there is no t, so the signs are tested.",
    "repeated-measures ANOVA": "The ANOVA's p has Greenhouse and Geisser's correction.",
    "partially overlapping t test": "The partially overlapping t test is Derrick's, for groups "
    "that share some people. Its interval of g is approximate.",
    "pairwise t tests": "Pairwise t tests give the least p of any two groups, times the number of "
    "pairs. Each is paired as far as the two share people.",
}
_DO_NOT = "They do not predict the measurements"
_NOT_SHOWN = "The data does not show that they predict the measurements"
_VERDICTS = {
    "constant": f"{_DO_NOT}: the prediction is the same for everyone.",
    "too few": f"{_NOT_SHOWN}: there are too few people to tell.",
    "untestable": f"{_NOT_SHOWN}: the people do not differ enough to tell.",
    "reversed": f"{_DO_NOT}: the higher the prediction, the lower the score.",
    "unrelated": f"{_DO_NOT}: they follow the scores no more than chance would, "
    "and the measured mean alone comes about as close or closer.",
    "no better than the mean": f"{_DO_NOT}: they rise with the scores, "
    "but lie further from them than the measured mean does.",
    "not shown": f"{_NOT_SHOWN}: their correlation may be chance.",
    "offset": "They follow the measurements, "
    "but the data does not show that they agree to within ±{margin:g}, whatever the ANOVA says.",
    "on average only": "They follow the measurements, "
    "and their mean is right to within ±{margin:g}, but they do not predict one person's score "
    "that closely: a prediction is off by {off:.3f} on average.",
    "agree": "They predict the measurements, and agree on average to within ±{margin:g}.",
}


def experiment_blocks(result: Result, named: bool = True) -> Iterator[Block]:
    if withheld := getattr(result, "withheld", ""):
        advice = "Remove it, and run it again from its table."
        return iter([Note(f"This result is out of date, and is withheld: {withheld}. {advice}")])
    blocks_of: dict[type, Callable[..., Iterator[Block]]] = {
        Evaluation: evaluation_blocks,
        CrewTrial: crew_blocks,
        GroupComparison: _comparison,
        Validity: _validity,
        Scores: _scores,
        RunTimes: _times,
        Gaze: _gaze,
    }
    return blocks_of[type(result)](result if named else anonymous(result))


def _number(value: float | None) -> str:
    if value is None:
        return "–"
    return rounded(value, f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.3g}")


def _file(source: Source) -> str:
    return f"{source.file or 'a table'} (SHA-256 {source.sha256[:12]})"


def verdict(comparison: GroupComparison) -> str:
    def with_highest(name: str) -> str:
        measure = comparison.measures[name]
        means = {group: mean for group, mean in measure.means.items() if measure.counts[group] > 1}
        return f"{name} (highest in {max(means, key=means.__getitem__)})"

    tested = {name: m.p for name, m in comparison.measures.items() if m.p is not None}
    supported = listing(map(with_highest, comparison.supported), 20, 120) or "none"
    text = (
        f"Of {counted(len(tested), 'measure')} tested, "
        f"the data supports a difference in {supported} (Holm's p below 0.05)."
    )
    if chance := [n for n, p in tested.items() if p < ALPHA and n not in comparison.supported]:
        text += f" Below 0.05 only before that correction, and so not supported: {listing(chance)}."
    if len(comparison.groups) == 2:
        text += " A difference that is not supported may still exist: see its interval."
    return text


def _tests(comparison: GroupComparison, ranked: list[tuple[str, Measure]]) -> Iterator[Block]:
    is_pair, names = len(comparison.groups) == 2, list(comparison.groups)
    # A record of release 0.1.0 does not name its test.
    usual = "Welch's t test" if is_pair else "Welch's ANOVA"
    tested = {name: measure for name, measure in ranked if measure.p is not None}
    tests = list(dict.fromkeys(measure.test or usual for measure in tested.values()))
    header, rows = ["Measure", "p", "Holm's p"], []
    if is_pair:
        header[1:1] = ["g", "95% interval"]
    for name, measure in tested.items():
        row = [f"{name} *" if measure.is_supported else name]
        if is_pair:
            row += [fixed(measure.g, 2), interval(*(measure.g_interval or (None, None)))]
        row += [p_value(measure.p), p_value(measure.p_adjusted)]
        rows.append((*row, measure.test or usual) if len(tests) > 1 else tuple(row))
    caption = tests[0][0].upper() + tests[0][1:] if len(tests) == 1 else "Tests"
    if is_pair:
        caption += f"; Hedges' g is of {names[1]} less {names[0]}"
    if len(tests) > 1:
        header.append("Test")
    yield Table(f"{caption}; * is supported", tuple(header), rows)
    yield from (Note(_EXPLAINED[test]) for test in tests if test in _EXPLAINED)


def _notes(result: GroupComparison | Validity) -> Iterator[Block]:
    return map(Note, (SIMULATED, *result.notes) if result.simulated else result.notes)


def _radar(comparison: GroupComparison, ranked: list[tuple[str, Measure]]) -> Iterator[Block]:
    measures, groups = comparison.measures, comparison.groups
    whole = [name for name, measure in ranked if len(measure.shares) == len(groups)]
    if len(spokes := [name for name in measures if name in whole[:_MOST_SPOKES]]) > 2:
        caption = "Group means, each between the measure's least and greatest value"
        if len(whole) > len(spokes):
            caption += f"; the {len(spokes)} with the smallest p"
        labels = [f"{name} *" if measures[name].is_supported else name for name in spokes]
        shares = {group: [measures[name].shares[group] for name in spokes] for group in groups}
        yield Radar(caption, labels, shares)


def _comparison(comparison: GroupComparison) -> Iterator[Block]:
    groups, correlations = comparison.groups, comparison.correlations
    sizes = ", ".join(f"{name} ({count})" for name, count in groups.items())
    unit = f", counted by {comparison.unit}" if comparison.unit else ""
    yield Paragraph(f"{comparison.design.group} in {_file(comparison.source)}{unit}: {sizes}.")
    yield from _notes(comparison)
    yield Paragraph(verdict(comparison))
    ranked = sorted(comparison.measures.items(), key=lambda m: 2 if m[1].p is None else m[1].p)
    yield from _radar(comparison, ranked)
    yield from _tests(comparison, ranked)
    means = [
        (name, *(cell for g in groups for cell in (_number(m.means.get(g)), str(m.counts[g]))))
        for name, m in ranked
    ]
    yield Table("Means", ("Measure", *(c for g in groups for c in (g, "n"))), means, at_once=8)
    for why in sorted({measure.untested for _, measure in ranked} - {""}):
        yield Note(f"Not tested, as {why}: {listing(n for n, m in ranked if m.untested == why)}.")
    if links := correlations[:_MOST_LINKS]:
        count = str(len(correlations))
        if len(links) < len(correlations):
            count = f"the strongest {len(links)} of {count}"
        caption = f"Correlations beyond ±0.4 over all groups ({count}); they are not tested"
        yield Web(caption, [(link.first, link.second, link.r) for link in links])
        rows = [(link.first, link.second, fixed(link.r, 2), str(link.count)) for link in links[:15]]
        yield Table("The strongest correlations", ("Measure", "With", "r", "n"), rows, 2)


def _validity(check: Validity) -> Iterator[Block]:
    yield Paragraph(f"{check.predicted_by} against {check.measured_by}, in {_file(check.source)}.")
    yield from _notes(check)
    yield Paragraph(_VERDICTS[check.verdict].format(margin=check.margin, off=check.mean_absolute))
    rows = [
        ("Mean difference, predicted less measured", fixed(check.difference, 4)),
        ("Its 95% interval", interval(*check.interval, 4)),
        ("Mean absolute difference", fixed(check.mean_absolute, 4)),
        ("Correlation", fixed(check.r)),
        ("Its p", p_value(check.p_correlation)),
        ("Skill: 1 is perfect, 0 as good as the measured mean", fixed(check.skill)),
        (f"One-way ANOVA, F({check.anova.df[0]}, {check.anova.df[1]})", fixed(check.anova.f)),
        ("Its p", p_value(check.anova.p)),
        ("Equivalence of the means (two one-sided t tests), p", p_value(check.p_equivalence)),
    ]
    yield Table(f"Over {check.units} people or rows", ("Figure", "Value"), rows)
    cases = [(str(n), fixed(p), fixed(m), fixed(p - m, sign="+")) for n, p, m in check.cases]
    cut = f": the first {_MOST_ROWS} of {len(cases):,}" if len(cases) > _MOST_ROWS else ""
    header = ("Line", "Predicted", "Measured", "Difference")
    yield Table(f"Differences{cut}", header, cases[:_MOST_ROWS])


def _summary(name: str, values: list[float | None]) -> tuple[str, ...]:
    known = [value for value in values if value is not None]
    figures = (fmean(known) if known else None, stdev(known) if known[1:] else None)
    counts = str(len(known)), str(len(values) - len(known))
    return (name, *counts, *(fixed(figure, 2) for figure in figures))


def _scores(scores: Scores) -> Iterator[Block]:
    rows = [_summary(name, values) for name, values in scores.scales.items()]
    conditions = next((cells for key, cells in scores.keys.items() if fold(key) == "condition"), [])
    if 1 < len({*conditions}) <= _MOST_CONDITIONS:
        for (name, values), label in product(scores.scales.items(), dict.fromkeys(conditions)):
            own = [v for v, condition in zip(values, conditions, strict=True) if condition == label]
            rows.append(_summary(f"{name}, {label}", own))
    caption = f"{scores.name} in {scores.origin}" if scores.origin else scores.name
    yield Table(caption, ("Scale", "Scored", "Missing", "Mean", "Deviation"), rows)
    yield from map(Note, scores.notes)
    if scores.agreeing is not None:
        yield Paragraph(
            f"The table's own index is the same in {counted(scores.agreeing, 'row')}, "
            f"and differs in {len(scores.differing)}."
        )
    if scores.differing:
        differing = [
            (place, fixed(theirs, 2), "an item is missing" if ours is None else fixed(ours, 2))
            for place, theirs, ours in scores.differing[:_MOST_ROWS]
        ]
        yield Table("Rows that differ", ("Row", "The table's", "Scored"), differing)


def _times(times: RunTimes) -> Iterator[Block]:
    if times.simulated:
        yield Note(SIMULATED)
    rows = [
        ("Reaction: the first control action", fixed(times.reaction, 0)),
        ("Response: the last on the expected control", fixed(times.response, 0)),
        ("Recovery: the alarms have cleared for good", fixed(times.recovery, 0)),
    ]
    caption = f"{times.run or 'The run'} ({times.status}), after {times.counted_from}"
    yield Table(caption, ("Time", "Seconds"), rows)
    yield from map(Note, times.notes)
    if len((curves := times.curves).get("time", ())) > 1:
        yield Paragraph(f"The setting lay {_number(times.deviation)} from the advice, on average.")
        yield Lines(
            "The advice, and what the operator did",
            f"Seconds after {times.counted_from}",
            "Setting",
            {"the operator": curves["setting"], "the advice": curves["advised"]},
            x=curves["time"],
            band=("the interval", curves["low"], curves["high"]) if "low" in curves else None,
            linear=True,
        )


def _gaze(gaze: Gaze) -> Iterator[Block]:
    yield Paragraph(
        f"{counted(gaze.samples, 'sample')} of {counted(gaze.recordings, 'recording')}; "
        f"{gaze.left_out:,} more were lost, off the screen, or no fixation."
    )
    yield from map(Note, gaze.notes)
    yield Density("Where the eyes rested", gaze.blurred(), gaze.size, gaze.unit)

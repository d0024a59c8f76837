"""Bands, sweeps, rankings and comparisons."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from hra.analyses.joint_blocks import assumed
from hra.analyses.result_blocks import MODES, MOST_RANKED
from hra.analyses.results import Improvements
from hra.analyses.variation.scenarios import ScenarioComparison
from hra.blocks.document import Block, Lines, Note, Paragraph, Spans, Table
from hra.blocks.wording import amount, counted, fixed, formatted, given, probability, rounded

if TYPE_CHECKING:
    from hra.analyses.variation.global_sensitivity import GlobalSensitivity
    from hra.analyses.variation.judgment_sensitivity import InputSensitivity
    from hra.analyses.variation.sweeps import Sweep
    from hra.analyses.variation.uncertainty import Uncertainty

_MOST_ROWS, _MOST_LINES, _MOST_SCENARIOS = 50, 6, 8
_STATISTICS = {"mean": "Mean", "p05": "5th", "p50": "Median", "p95": "95th"}


def _quantity(target: str) -> tuple[str, Callable[[float], str]]:
    return ("Expected utility", amount) if "=" not in target else (f"P({target})", probability)


def _some(count: int, most: int) -> list[int]:
    """Evenly spaced positions, with the first and the last."""
    return sorted({round(i * (count - 1) / (most - 1)) for i in range(most)})


def _apart(values: Sequence[float]) -> list[str]:
    """With the digits that it takes to tell them apart."""
    digits = next(n for n in range(4, 18) if len({f"{v:.{n}g}" for v in values}) == len({*values}))
    return [formatted(each, f".{digits}g") for each in values]


def _error(value: float) -> str:
    return rounded(value, f"±{value:.2g}")


def _over_time(target: str) -> str:
    node, _, state = target.partition("=")
    return f"P({node.rpartition('@')[0]} = {state})"


def band_of(result: "Uncertainty") -> tuple[str, Sequence[float], Sequence[float]]:
    return "5th to 95th percentile", [e.p05 for e in result.band], [e.p95 for e in result.band]


def uncertainty_blocks(result: "Uncertainty") -> Iterator[Block]:
    (label, text), summary = _quantity(result.target), result.summary
    yield from assumed(result)
    yield Table(
        f"{label}, given {given(result.findings)}: {result.samples:,} samples, seed {result.seed}",
        ("", "As stated", *_STATISTICS.values()),
        [
            ("Value", text(summary.point), *(text(getattr(summary, k)) for k in _STATISTICS)),
            ("Sampling error", "exact", *(_error(summary.errors[k]) for k in _STATISTICS)),
        ],
    )
    yield Paragraph(
        "Each sample draws the uncertain inputs independently, and answers the question exactly. "
        "The evidence does not reweigh the draws. A sampling error is one standard error.",
        method=True,
    )
    if len(result.band) > 1:
        title = f"{_over_time(result.target)} over time, {MODES[result.mode]}"
        series = {
            "mean": [e.mean for e in result.band],
            "as stated": [e.point for e in result.band],
        }
        yield Lines(title, "Slice", _over_time(result.target), series, band=band_of(result))
        rows = [
            (
                str(e.slice),
                *(text(getattr(e, k)) for k in _STATISTICS),
                _error(max(e.errors.values())),
            )
            for e in map(result.band.__getitem__, _some(len(result.band), _MOST_ROWS))
        ]
        yield Table(title, ("Slice", *_STATISTICS.values(), "Largest error"), rows)
    yield Table("The inputs that varied", ("Input", "Distribution"), list(result.varied.items()), 2)
    yield Paragraph(f"Held fixed: {', '.join(result.fixed) or 'no input'}.")
    yield from map(Note, result.notes)


def input_blocks(result: "InputSensitivity", most: int = MOST_RANKED) -> Iterator[Block]:
    label, swings = f"P({result.target})", result.inputs[:most]
    yield Paragraph(f"Given {given(result.findings)}, {label} = {probability(result.baseline)}.")
    yield from assumed(result)
    yield Paragraph(
        "Each input is halved and doubled in turn, within its limits. For a weight or a prior it "
        "is the odds that halve and double, and the other shares follow in proportion.",
        method=True,
    )
    title = f"{label} as each input is halved and doubled"
    ends = [(s.input, sorted([s.at_low, result.baseline, s.at_high])) for s in swings]
    if ends:
        yield Spans(title, label, [(name, e[0], e[-1]) for name, e in ends], result.baseline)
    yield Table(
        f"{title} ({len(swings)} of {len(result.inputs):,})",
        ("Input", "Value", "Range", "At low", "At high", "Derivative"),
        [
            (
                s.input,
                formatted(s.value, ".3g"),
                f"{s.low:.2g}–{s.high:.2g}",
                probability(s.at_low),
                probability(s.at_high),
                formatted(s.derivative, "+.3g")
                if abs(s.derivative) > 1e-12 * result.baseline
                else "0",
            )
            for s in swings
        ],
    )


def improvement_blocks(result: Improvements, most: int = MOST_RANKED) -> Iterator[Block]:
    if not (factors := result.factors[:most]):
        yield Paragraph(f"{result.target} has no cause to improve.")
        return
    title = f"P({result.target}) that each factor removes at its best"
    yield Paragraph(
        f"{result.target} counts as the failure, so the best state makes it least likely."
    )
    yield from assumed(result)
    yield Paragraph(
        "A factor is made one state better, or held at its best; a dynamic one in every slice. "
        "The effects of several improvements do not add up, and their cost is not counted.",
        method=True,
    )
    if result.findings:
        yield Paragraph(
            f"Given {given(result.findings)}. What follows from a factor happens afresh, with "
            "what the findings tell of the rest, so each factor has its own unchanged value."
        )
    yield Spans(
        title, "Probability removed", [(f.node, 0, max(f.removed, 0)) for f in factors], plain=True
    )
    yield Table(
        f"{title} ({len(factors)} of {len(result.factors):,})",
        ("Factor", "Best", "Unchanged", "One better", "At best", "Removed", "Share"),
        [
            (
                f.node,
                f.best_state,
                *map(probability, (f.unchanged, f.one_better, f.at_best)),
                formatted(f.removed, ".4g") if abs(f.removed) > 1e-12 * f.unchanged else "0",
                formatted(f.removed / (f.unchanged or 1), "z.0%"),
            )
            for f in factors
        ],
        labels=2,
    )


def sweep_blocks(result: "Sweep") -> Iterator[Block]:
    (label, text), ((first, x), *others) = _quantity(result.target), result.inputs.items()
    stated = " and ".join(f"{name} = {value:.4g}" for name, value in result.stated.items())
    yield Paragraph(
        f"Given {given(result.findings)}, {label} is {text(result.baseline)} at {stated}."
    )
    yield from assumed(result)
    series, title = {label: result.values.tolist()}, f"{label} as {first} varies"
    for second, values in others:
        title += f", for {counted(min(len(values), _MOST_LINES), 'value')} of {second}"
        names = _apart(values)
        series = {names[i]: result.values[:, i].tolist() for i in _some(len(values), _MOST_LINES)}
    yield Lines(title, first, label, series, level=result.baseline, x=x, peers=True)
    at = _apart(x)
    rows = [(at[i], *(text(own[i]) for own in series.values())) for i in _some(len(x), _MOST_ROWS)]
    yield Table(title, (first, *series), rows)


def global_blocks(result: "GlobalSensitivity", most: int = MOST_RANKED) -> Iterator[Block]:
    label, ranked = _quantity(result.target)[0], list(result.indices.items())[:most]
    yield Paragraph(
        f"{label}, given {given(result.findings)}: {result.samples:,} samples, "
        f"{result.evaluations:,} evaluations, seed {result.seed}."
    )
    yield from assumed(result)
    if result.method == "sobol":
        title, key, names = "Sobol indices", "total", ("Total", "±", "First order", "±")
        how = (
            "The first-order index is the share of the variance that an input causes alone, and "
            "the total adds its interactions."
        )
    else:
        title, key, names = "Morris screening", "mu_star", ("μ*", "±", "μ", "σ")
        how = (
            "μ* is the mean size of an input's effect from its 12.5th to its 87.5th percentile, μ "
            "the signed mean, and σ a sign of curvature or interaction."
        )
    yield Paragraph(f"{how} ± is half of a 95% interval of the sampling error.", method=True)
    yield Spans(title, names[0], [(n, 0, max(each[key] or 0, 0)) for n, each in ranked], plain=True)

    def cell(value: float | None) -> str:
        return (
            fixed(value) if result.method == "sobol" or value is None else formatted(value, ".3g")
        )

    rows = [(name, result.varied[name], *map(cell, each.values())) for name, each in ranked]
    yield Table(
        f"{title} ({len(rows)} of {len(result.indices)})",
        ("Input", "Distribution", *names),
        rows,
        2,
    )
    yield from map(Note, result.notes)


def comparison_blocks(result: ScenarioComparison) -> Iterator[Block]:
    label, scenarios = f"P({result.target})", result.scenarios
    if result.policy:
        yield Paragraph(f"This assumes {result.policy}.")
    if len(scenarios[0].curve) > 1:
        series = {each.name: each.curve for each in scenarios[:_MOST_SCENARIOS]}
        count = counted(len(series), "scenario")
        title = f"{_over_time(result.target)} in {count}, {MODES[result.mode]}"
        yield Lines(title, "Slice", _over_time(result.target), series, peers=True)
    else:
        bars = [(each.name, 0.0, each.probability) for each in scenarios[:_MOST_ROWS]]
        which = "each scenario" if len(bars) == len(scenarios) else f"the first {len(bars)}"
        yield Spans(f"{label} in {which}", label, bars, plain=True)
    yield Table(
        f"{label} in each scenario, against the first",
        ("Scenario", "Evidence", "Probability", "Points", "Ratio"),
        [
            (
                s.name,
                "; ".join(map(str, s.findings)) or "none",
                probability(s.probability),
                fixed(s.points, 2, "+"),
                fixed(s.ratio, 2),
            )
            for s in scenarios
        ],
        labels=2,
    )

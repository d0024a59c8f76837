"""A factor analysis, as tables and figures."""

from collections.abc import Callable, Iterator

from event_reports.correlation import Array, ChiSquare
from event_reports.extraction import PARALLEL_SAMPLES
from event_reports.factor_analysis import SALIENT_LOADING, FactorAnalysis
from event_reports.variables import CODINGS
from hra.blocks.document import Block, Heat, Lines, Note, Paragraph, Table
from hra.blocks.wording import counted, fixed, formatted, p_value, percent, rounded

_COLUMNS_AT_ONCE = 7
_EXTRACTIONS = {
    "components": "Principal components",
    "axis": "Principal axes",
    "likelihood": "Maximum likelihood",
}
_CORRELATIONS = {"pearson": "Pearson", "spearman": "Spearman", "polychoric": "Polychoric"}
_GAPS = {
    "pairwise": "Correlations are pairwise.",
    "listwise": "Correlations are of the cases that have every variable.",
    "mean": "Correlations and scores take a variable's mean for each of its missing values.",
}


def factor_blocks(result: FactorAnalysis) -> Iterator[Block]:
    drawn = figures(result)
    yield from _summary(result)
    yield from _loadings(result, drawn["loadings"])
    yield from _reliability(result)
    yield from (drawn["scree"], _eigenvalues(result), _descriptives(result))
    yield from _correlations(result, drawn["correlations"])


def _summary(result: FactorAnalysis) -> Iterator[Block]:
    kept, test, method = len(result.names), result.bartlett, result.method
    variables, cases = counted(len(result.variables), "variable"), counted(result.cases, "case")
    data = f"{variables} and {cases} from {result.source}."
    if result.coding:
        data += f" Coding: {CODINGS[result.coding]}, because {result.coding_reason}."
    # A command prints its notes apart, and the result must not be read without this.
    if result.cells_filled:
        data += f" Filled with their variable's mean: {counted(result.cells_filled, 'cell')}."
    if result.cases_dropped:
        data += f" Dropped for a missing value: {counted(result.cases_dropped, 'other case')}."
    yield Paragraph(data)
    yield from map(Note, result.notes)
    rule = "as asked" if result.factors_asked else "with an eigenvalue above 1"
    fit = f" Fit: {_chi_square(result.fit)}." if result.fit else ""
    tests = ""
    if test:
        smallest = result.pair_counts.min()
        tests = f"KMO {result.kmo:.3f}. Bartlett's {_chi_square(test)} (N {smallest:,}). "
    scored = "every case" if method.gaps == "mean" else "the cases that have every variable"
    yield Paragraph(
        f"{tests}{counted(kept, 'factor')} {rule}, "
        f"explaining {result.communalities.mean():.1%} of the variance; "
        f"parallel analysis suggests {result.parallel_factors}. {_EXTRACTIONS[method.extraction]}; "
        f"{_CORRELATIONS[method.correlation]} correlations; rotation: {method.rotation}.{fit}"
    )
    yield Paragraph(
        f"{_GAPS[method.gaps]} Rotation is with Kaiser normalisation; "
        "factors are sorted by variance and signed to sum positive. "
        f"Parallel analysis takes the 95th percentile of {PARALLEL_SAMPLES} samples "
        f"of uncorrelated data (seed {result.seed}). "
        f"Scores are by regression, for {scored}.",
        method=True,
    )


def _chi_square(test: ChiSquare) -> str:
    return f"χ² {test.chi2:.3f}, df {test.df}, p {p_value(test.p)}"


def figures(result: FactorAnalysis) -> dict[str, Lines | Heat]:
    names, kind = result.variables, _CORRELATIONS[result.method.correlation]
    sizes = abs(result.loadings)
    order = sorted(range(len(names)), key=lambda i: (sizes[i].argmax(), -sizes[i].max()))
    rows, loadings = [names[i] for i in order], result.loadings[order].tolist()
    series = {
        "this data": result.eigenvalues.tolist(),
        "random data, 95th percentile": result.parallel.tolist(),
    }
    return {
        "scree": Lines("Scree plot", "Component", "Eigenvalue", series, start=1, level=1),
        "loadings": Heat("Loadings", rows, result.names, loadings, "Loading"),
        "correlations": Heat(f"{kind} correlations", names, names, result.correlations.tolist()),
    }


def _starred(value: float) -> str:
    return rounded(value, fixed(value) + ("*" if abs(value) >= SALIENT_LOADING else "\u2007"))


def _by_factor(
    caption: str, result: FactorAnalysis, values: Array, cell: Callable[[float], str] = fixed
) -> Table:
    rows = [(name, *map(cell, row)) for name, row in zip(result.variables, values, strict=True)]
    return Table(caption, ("Variable", *result.names), rows, at_once=_COLUMNS_AT_ONCE)


def _loadings(result: FactorAnalysis, figure: Lines | Heat) -> Iterator[Block]:
    is_rotated = result.method.rotation != "none" and len(result.names) > 1
    kind = "Pattern" if result.is_oblique else "Rotated loadings" if is_rotated else "Loadings"
    variables = zip(result.variables, result.loadings, result.communalities, strict=True)
    rows = [(name, *map(_starred, row), fixed(h2)) for name, row, h2 in variables]
    sums = [rounded(total, fixed(total) + "\u2007") for total in result.explained]
    label = "Sum of squares (structure)" if result.is_oblique else "Sum of squares"
    rows.append((label, *sums, ""))
    caption = f"{kind} (* {SALIENT_LOADING} or more in size) and communality h²"
    yield Table(caption, ("Variable", *result.names, "h²"), rows, at_once=_COLUMNS_AT_ONCE)
    yield figure
    if result.is_oblique:
        caption = "Structure: correlations with the factors"
        yield _by_factor(caption, result, result.structure, _starred)
        related = zip(result.names, result.factor_correlations, strict=True)
        header = ("Factor", *result.names)
        rows = [(name, *map(fixed, row)) for name, row in related]
        yield Table("Correlations of the factors", header, rows, at_once=_COLUMNS_AT_ONCE)
    if is_rotated:
        yield _by_factor("Unrotated loadings", result, result.unrotated, _starred)
    yield _by_factor("Score coefficients", result, result.score_coefficients)


def _reliability(result: FactorAnalysis) -> Iterator[Table]:
    scales, items = [], []
    for name, scale in [*zip(result.names, result.scales, strict=True), ("All", result.overall)]:
        members = ", ".join(f"−{v}" if v in scale.reversed else v for v in scale.variables)
        members = "every variable, none reversed" if scale is result.overall else members
        alphas = (fixed(scale.alpha), fixed(scale.standardised))
        scales.append((name, members, *alphas, f"{scale.n:,}"))
        for variable, item in scale.items.items():
            statistics = (item.item_total, item.squared_multiple, item.alpha_without)
            items.append((name, variable, *map(fixed, statistics)))
    header = ("Scale", "Variables", "Alpha", "Standardised", "N")
    yield Table("Cronbach's alpha on complete cases (− reversed)", header, scales, labels=2)
    if items:
        header = ("Scale", "Item", "r with the rest", "R²", "Alpha without it")
        yield Table("The items of each scale", header, items, labels=2)


def _eigenvalues(result: FactorAnalysis) -> Table:
    shares, rows = result.eigenvalues / len(result.variables), []
    for k, (value, chance) in enumerate(zip(result.eigenvalues, result.parallel, strict=True)):
        variance = (percent(shares[k]), percent(shares[: k + 1].sum()))
        rows.append((str(k + 1), fixed(value), *variance, fixed(chance)))
    header = ("Component", "Eigenvalue", "Variance", "Cumulative", "Random data")
    return Table("Eigenvalues", header, rows)


def _descriptives(result: FactorAnalysis) -> Table:
    each = result.kmo_by_variable
    kmos = [fixed(None)] * len(result.variables) if each is None else [*map(fixed, each)]
    if not result.descriptives:
        adequacies = zip(result.variables, kmos, strict=True)
        return Table("Sampling adequacy", ("Variable", "KMO"), list(adequacies))
    rows = []
    for (name, d), kmo in zip(result.descriptives.items(), kmos, strict=True):
        counts = (f"{d.n:,}", f"{d.missing:,}")
        extremes = (formatted(d.minimum, "g"), formatted(d.maximum, "g"))
        rows.append((name, *counts, fixed(d.mean), fixed(d.sd), *extremes, kmo))
    header = ("Variable", "N", "Missing", "Mean", "SD", "Min", "Max", "KMO")
    return Table("Descriptives", header, rows)


def _correlations(result: FactorAnalysis, figure: Lines | Heat) -> Iterator[Block]:
    names, counts = result.variables, result.pair_counts

    def triangle(caption: str, cell: Callable[[int, int], str]) -> Table:
        columns = range(len(names) - 1)
        rows = [
            (f"{i + 1} {name}", *(cell(i, j) if j < i else "" for j in columns))
            for i, name in enumerate(names)
        ]
        rows[0] = (rows[0][0], "–", *rows[0][2:])
        header = ("Variable", *(str(j + 1) for j in columns))
        return Table(caption, header, rows, at_once=_COLUMNS_AT_ONCE + 1)

    is_even = counts.min() == counts.max()
    yield figure
    cases = f" (N {counts.min():,} for every pair)" if is_even else ""
    yield triangle(figure.caption + cases, lambda i, j: fixed(result.correlations[i, j]))
    yield triangle("Their two-sided p", lambda i, j: p_value(result.p_values[i, j]))
    if not is_even:
        yield triangle("N for each pair", lambda i, j: f"{counts[i, j]:,}")

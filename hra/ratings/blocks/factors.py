from collections.abc import Callable, Iterator

from event_reports.correlation import Array
from event_reports.extraction import PARALLEL_SAMPLES
from event_reports.factor_analysis import SALIENT_LOADING, FactorAnalysis
from event_reports.variables import CODINGS
from hra.blocks.document import Block, Heat, Lines, Note, Paragraph, Table
from hra.blocks.wording import counted, fixed, formatted, p_value, percent, rounded

_COLUMNS_AT_ONCE = 6
_EXTRACTIONS = {
    "components": "Principal components",
    "axis": "Principal axes",
    "likelihood": "Maximum likelihood",
}
_CORRELATIONS = {"pearson": "Pearson", "spearman": "Spearman", "polychoric": "Polychoric"}


def factor_blocks(result: FactorAnalysis) -> Iterator[Block]:
    yield from _summary(result)
    yield from _loadings(result)
    yield from _reliability(result)
    yield scree(result)
    yield _eigenvalues(result)
    yield _descriptives(result)
    yield from _correlations(result)


def _summary(result: FactorAnalysis) -> Iterator[Block]:
    kept, test, method = len(result.names), result.bartlett, result.method
    coding = (
        f" Coding: {CODINGS[result.coding]}, because {result.coding_reason}."
        if result.coding
        else ""
    )
    yield Paragraph(
        f"{counted(len(result.variables), 'variable')} and {counted(result.cases, 'case')} "
        f"from {result.source}.{coding}"
    )
    yield from map(Note, result.notes)
    rule = "as asked" if result.factors_asked else "with an eigenvalue above 1"
    fit = (
        result.fit
        and f" Fit: χ² {result.fit.chi2:.3f}, df {result.fit.df}, p {p_value(result.fit.p)}."
    )
    yield Paragraph(
        f"KMO {result.kmo:.3f}. Bartlett's χ² {test.chi2:.3f}, df {test.df}, p {p_value(test.p)} "
        f"(N {result.pair_counts.min():,}). {counted(kept, 'factor')} {rule}, explaining "
        f"{result.communalities.mean():.1%} of the variance; parallel analysis suggests "
        f"{result.parallel_factors}. {_EXTRACTIONS[method.extraction]}; "
        f"{_CORRELATIONS[method.correlation]} correlations; rotation: {method.rotation}.{fit or ''}"
    )
    yield Paragraph(
        "Correlations are pairwise. Rotation is with Kaiser normalisation; factors are sorted by "
        "variance and signed to sum positive. Parallel analysis takes the 95th percentile of "
        f"{PARALLEL_SAMPLES} samples of uncorrelated data (seed {result.seed}). Scores are by "
        "regression, for the cases that have every variable.",
        method=True,
    )


def scree(result: FactorAnalysis) -> Lines:
    series = {
        "this data": result.eigenvalues.tolist(),
        "random data, 95th percentile": result.parallel.tolist(),
    }
    return Lines("Scree plot", "Component", "Eigenvalue", series, start=1, level=1)


def figures(result: FactorAnalysis) -> dict[str, Lines | Heat]:
    names, kind = result.variables, _CORRELATIONS[result.method.correlation]
    sizes = abs(result.loadings)
    order = sorted(range(len(names)), key=lambda i: (sizes[i].argmax(), -sizes[i].max()))
    return {
        "scree": scree(result),
        "loadings": Heat(
            "Loadings",
            [names[i] for i in order],
            result.names,
            result.loadings[order].tolist(),
            "Loading",
        ),
        "correlations": Heat(f"{kind} correlations", names, names, result.correlations.tolist()),
    }


def _starred(value: float) -> str:
    return rounded(value, fixed(value) + ("*" if abs(value) >= SALIENT_LOADING else "\u2007"))


def _by_factor(
    caption: str, result: FactorAnalysis, values: Array, cell: Callable[[float], str] = fixed
) -> Table:
    rows = [(name, *map(cell, row)) for name, row in zip(result.variables, values, strict=True)]
    return Table(caption, ("Variable", *result.names), rows, at_once=_COLUMNS_AT_ONCE + 1)


def _loadings(result: FactorAnalysis) -> Iterator[Block]:
    is_rotated = result.method.rotation != "none" and len(result.names) > 1
    kind = "Pattern" if result.is_oblique else "Rotated loadings" if is_rotated else "Loadings"
    rows = [
        (name, *map(_starred, row), fixed(h2))
        for name, row, h2 in zip(
            result.variables, result.loadings, result.communalities, strict=True
        )
    ]
    sums = [rounded(each, fixed(each) + "\u2007") for each in result.explained]
    rows.append(("Sum of squares" + " (structure)" * result.is_oblique, *sums, ""))
    yield Table(
        f"{kind} (* {SALIENT_LOADING} or more in size) and communality h²",
        ("Variable", *result.names, "h²"),
        rows,
        at_once=_COLUMNS_AT_ONCE + 1,
    )
    yield figures(result)["loadings"]
    if result.is_oblique:
        yield _by_factor(
            "Structure: correlations with the factors", result, result.structure, _starred
        )
        related = zip(result.names, result.factor_correlations, strict=True)
        yield Table(
            "Correlations of the factors",
            ("Factor", *result.names),
            [(name, *map(fixed, row)) for name, row in related],
            at_once=_COLUMNS_AT_ONCE + 1,
        )
    if is_rotated:
        yield _by_factor("Unrotated loadings", result, result.unrotated, _starred)
    yield _by_factor("Score coefficients", result, result.score_coefficients)


def _reliability(result: FactorAnalysis) -> Iterator[Table]:
    scales = [*zip(result.names, result.scales, strict=True), ("All", result.overall)]
    rows = [
        (
            name,
            "every variable, none reversed"
            if each is result.overall
            else ", ".join("−" * (v in each.reversed) + v for v in each.variables),
            fixed(each.alpha),
            fixed(each.standardised),
            f"{each.n:,}",
        )
        for name, each in scales
    ]
    header = ("Scale", "Variables", "Alpha", "Standardised", "N")
    yield Table("Cronbach's alpha on complete cases (− reversed)", header, rows, labels=2)
    items = [
        (name, variable, *map(fixed, (item.item_total, item.squared_multiple, item.alpha_without)))
        for name, each in scales
        for variable, item in each.items.items()
    ]
    if items:
        header = ("Scale", "Item", "r with the rest", "R²", "Alpha without it")
        yield Table("The items of each scale", header, items, labels=2)


def _eigenvalues(result: FactorAnalysis) -> Table:
    shares = result.eigenvalues / len(result.variables)
    rows = [
        (
            str(k + 1),
            fixed(value),
            percent(shares[k]),
            percent(shares[: k + 1].sum()),
            fixed(chance),
        )
        for k, (value, chance) in enumerate(zip(result.eigenvalues, result.parallel, strict=True))
    ]
    return Table(
        "Eigenvalues", ("Component", "Eigenvalue", "Variance", "Cumulative", "Random data"), rows
    )


def _descriptives(result: FactorAnalysis) -> Table:
    rows = [
        (
            name,
            f"{d.n:,}",
            f"{d.missing:,}",
            *map(fixed, (d.mean, d.sd)),
            *(formatted(each, "g") for each in (d.minimum, d.maximum)),
            fixed(kmo),
        )
        for (name, d), kmo in zip(result.descriptives.items(), result.kmo_by_variable, strict=True)
    ]
    return Table(
        "Descriptives", ("Variable", "N", "Missing", "Mean", "SD", "Min", "Max", "KMO"), rows
    )


def _correlations(result: FactorAnalysis) -> Iterator[Block]:
    names, counts, figure = result.variables, result.pair_counts, figures(result)["correlations"]

    def triangle(caption: str, cell: Callable[[int, int], str]) -> Table:
        columns = range(len(names) - 1)
        rows = [
            (f"{i + 1} {name}", *(cell(i, j) if j < i else "" for j in columns))
            for i, name in enumerate(names)
        ]
        rows[0] = (rows[0][0], "–", *rows[0][2:])
        header = ("Variable", *(str(j + 1) for j in columns))
        return Table(caption, header, rows, at_once=_COLUMNS_AT_ONCE + 2)

    is_even = counts.min() == counts.max()
    yield figure
    yield triangle(
        figure.caption + f" (N {counts.min():,} for every pair)" * bool(is_even),
        lambda i, j: fixed(result.correlations[i, j]),
    )
    yield triangle("Their two-sided p", lambda i, j: p_value(result.p_values[i, j]))
    if not is_even:
        yield triangle("N for each pair", lambda i, j: f"{counts[i, j]:,}")

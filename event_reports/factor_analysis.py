"""A whole factor analysis, with SPSS's defaults."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import compress
from typing import Any, Literal

import numpy as np
from pydantic import Field

from event_reports import correlation, extraction
from event_reports.correlation import Array, ChiSquare, Counts
from event_reports.errors import ReportsError
from event_reports.extraction import Extraction
from event_reports.factorable import require_factorable
from event_reports.gaps import Gaps, Treated, filled_with_means, without_incomplete_cases
from event_reports.names import listing
from event_reports.records import Record
from event_reports.reliability import Scale, scale_of
from event_reports.rotation import Rotation, rotate
from event_reports.shown import Plotted
from event_reports.variables import Coding, Variables

Correlation = Literal["pearson", "spearman", "polychoric"]

SALIENT_LOADING = 0.4
WEAK_KMO = 0.6
CASES_NEEDED, CASES_PER_VARIABLE = 100, 5
MAX_VARIABLES = 200


@dataclass(frozen=True)
class Descriptive:
    n: int
    missing: int
    mean: float
    sd: float
    minimum: float
    maximum: float


class FactorMethod(Record):
    correlation: Correlation = "pearson"
    extraction: Extraction = "components"
    rotation: Rotation = "varimax"
    # Stored only where they are set, so that an analysis without them keeps its hash.
    gaps: Gaps = Field(default="pairwise", exclude_if=lambda value: value == "pairwise")
    singular: bool = Field(default=False, exclude_if=lambda value: not value)


@dataclass(frozen=True, eq=False)
class FactorAnalysis(Plotted):
    """Matrices follow `variables`. `loadings` are the rotated pattern, and `names`, `scales` and
    `scores` follow its columns. A case that lacks a variable has NaN for its scores, unless its
    gaps were filled. A singular matrix has no KMO and no Bartlett's test.

    >>> result = hra.factor_table(pd.read_csv("awareness/survey.csv"), factors=3)
    >>> result.frame().shape  # The loadings of 12 variables
    (12, 3)
    >>> scores = result.frame("scores")
    """

    source: str
    coding: Coding | None
    coding_reason: str
    method: FactorMethod
    case_ids: tuple[str, ...] = field(repr=False)
    variables: tuple[str, ...]
    descriptives: dict[str, Descriptive]
    correlations: Array
    pearson: Array = field(repr=False)
    p_values: Array
    pair_counts: Counts
    kmo: float | None
    kmo_by_variable: Array | None
    bartlett: ChiSquare | None
    eigenvalues: Array
    parallel: Array
    factors_asked: int | None
    unrotated: Array
    fit: ChiSquare | None
    loadings: Array
    factor_correlations: Array
    names: tuple[str, ...]
    score_coefficients: Array
    scores: Array = field(repr=False)
    scales: tuple[Scale, ...]
    overall: Scale
    seed: int
    notes: tuple[str, ...]
    cells_filled: int = 0
    cases_dropped: int = 0

    _headline = ("source", "cases", "variables", "names", "kmo")

    @property
    def cases(self) -> int:
        return len(self.case_ids)

    @property
    def weakness(self) -> str:
        """Why no arcs may rest on it, if that is so."""
        if self.kmo is None:
            return "matrix is singular and has no KMO"
        return f"KMO of {self.kmo:.3f} is below {WEAK_KMO}" if self.kmo < WEAK_KMO else ""

    @property
    def is_oblique(self) -> bool:
        return self.method.rotation in ("promax", "oblimin") and len(self.names) > 1

    @property
    def structure(self) -> Array:
        """The correlations of the variables with the factors."""
        return self.loadings @ self.factor_correlations

    @property
    def explained(self) -> Array:
        """Each rotated factor's sum of squared structure. Those of oblique factors overlap."""
        return np.asarray((self.structure**2).sum(axis=0))

    @property
    def communalities(self) -> Array:
        return np.asarray((self.unrotated**2).sum(axis=1))

    @property
    def parallel_factors(self) -> int:
        """How many leading eigenvalues exceed those of random data."""
        return int(np.cumprod(self.eigenvalues > self.parallel).sum())

    def score_rows(self) -> Iterator[Sequence[str | float | None]]:
        """A header, and then each case."""
        yield "id", *self.names
        cases = zip(self.case_ids, self.scores.tolist(), strict=True) if self.descriptives else ()
        for case, row in cases:
            yield case, *(None if np.isnan(score) else score for score in row)

    def markers(self, names: Sequence[str]) -> dict[str, str]:
        """Each name under its factor's leading variable, which it follows when the data changes."""
        if len(names) > len(self.names):
            raise ReportsError(f"There are {len(self.names)} factor(s), and {len(names)} names.")
        sizes, markers = np.abs(self.loadings), {}
        taken = {variable.casefold() for variable in self.variables}
        for k, name in enumerate(map(str.strip, names)):
            leading = np.where(sizes.argmax(axis=1) == k, sizes[:, k], 0)
            if not name or name == f"F{k + 1}":
                continue
            if not leading.any():
                raise ReportsError(
                    f"No variable loads most on F{k + 1}, so it has no meaning to name."
                )
            if name.casefold() in taken or {"=", "@"} & set(name) or re.fullmatch(r"F\d+", name):
                raise ReportsError(f"{name} is taken, or holds = or @. Choose another name.")
            taken.add(name.casefold())
            markers[self.variables[leading.argmax()]] = name
        return markers

    def to_dict(self) -> dict[str, Any]:
        """All but the scores."""

        def by_variable(array: Array | Counts | None) -> dict[str, Any] | None:
            return None if array is None else dict(zip(self.variables, array.tolist(), strict=True))

        treated = {"cells_filled": self.cells_filled, "cases_dropped": self.cases_dropped}

        matrices = ["correlations", "p_values", "pair_counts", "kmo_by_variable", "unrotated"]
        matrices += ["loadings", "structure", "communalities", "score_coefficients"]
        return {
            "source": self.source,
            "coding": self.coding,
            "coding_reason": self.coding_reason,
            **self.method.model_dump(),
            **({} if self.method.gaps == "pairwise" else treated),
            "cases": self.cases,
            "variables": list(self.variables),
            "descriptives": {name: asdict(d) for name, d in self.descriptives.items()},
            "kmo": self.kmo,
            "bartlett": self.bartlett and self.bartlett._asdict(),
            "eigenvalues": self.eigenvalues.tolist(),
            "parallel": {
                "eigenvalues": self.parallel.tolist(),
                "factors": self.parallel_factors,
                "seed": self.seed,
            },
            **{name: by_variable(getattr(self, name)) for name in matrices},
            "names": list(self.names),
            "explained": self.explained.tolist(),
            "factor_correlations": self.factor_correlations.tolist(),
            "fit": self.fit and self.fit._asdict(),
            "alpha": self.overall.alpha,
            "overall": asdict(self.overall),
            "scales": [asdict(scale) for scale in self.scales],
            "notes": list(self.notes),
        }


def analyse(
    data: Variables,
    source: str,
    factors: int | None = None,
    seed: int = 1,
    method: FactorMethod | None = None,
    markers: Mapping[str, str] | None = None,
) -> FactorAnalysis:
    if seed < 0:
        raise ReportsError(f"The seed {seed} is negative. Give 0 or more.")
    method = method or FactorMethod()
    data, values, cells_filled, cases_dropped = _treated(data, source, method)
    names, notes = data.names, list(data.notes)
    if data.stand_ins:
        if method.correlation != "pearson":
            raise ReportsError("A matrix has its correlations already. Leave `correlation` out.")
        notes.append(
            f"It is of a correlation matrix of {len(values):,} cases. So there are no descriptives "
            "and no scores, and alpha is the standardised one."
        )
    pearson, counts = correlation.correlate(values)
    analysed = replace(data, values=values)
    require_factorable(analysed, pearson, counts, method.singular, method.extraction)
    matrix, p_values, measured, noise = _correlated(analysed, pearson, counts, method, notes)
    smallest, rank = int(counts.min()), min(map(correlation.rank, (matrix, pearson)))
    eigenvalues = extraction.principal_components(matrix)[0].clip(0)
    if factors is not None and not 1 <= factors <= rank:
        raise ReportsError(f"{factors} factors were asked for. Ask for 1 to {rank}.")
    kept = factors or int((eigenvalues > 1 + 1e-12).sum())
    if not kept:
        raise ReportsError(
            "No eigenvalue is above 1: the variables are uncorrelated. Use --factors."
        )
    unrotated, fit = _extracted(data, matrix, kept, smallest, method, notes)
    rotated, related = rotate(unrotated, method.rotation)
    standard = (measured - np.nanmean(measured, axis=0)) / np.nanstd(measured, axis=0, ddof=1)
    kmo, by_variable, bartlett = None, None, None
    if rank == len(names):
        coefficients = np.asarray(np.linalg.solve(matrix, rotated @ related), float)
        kmo, by_variable = correlation.kaiser_meyer_olkin(matrix)
        tested = pearson if method.correlation == "polychoric" else matrix
        bartlett = correlation.bartlett(tested, smallest)
    else:
        # Components are exact sums of the variables, so their scores need no inverse.
        coefficients = np.linalg.pinv(rotated).T
        notes.append(
            f"The matrix is singular: its {len(names)} variables span {rank} dimensions. "
            "So it has no KMO and no Bartlett's test, and its components only describe "
            "these cases. Do not base arcs of a model on them."
        )
    if smallest < (needed := max(CASES_NEEDED, CASES_PER_VARIABLE * len(names))):
        notes.append(
            f"{smallest} cases are too few to rely on: "
            f"{len(names)} variables need at least {needed}. "
            "Another sample would give other factors."
        )
    if kmo is not None and kmo < WEAK_KMO:
        notes.append(
            f"KMO is below {WEAK_KMO}: the data has little common structure. "
            "Do not base arcs of a model on these factors."
        )
    return FactorAnalysis(
        source=source,
        coding=data.coding,
        coding_reason=data.reason,
        method=method,
        case_ids=data.case_ids,
        variables=names,
        descriptives={}
        if data.stand_ins
        else dict(zip(names, map(_describe, data.values.T), strict=True)),
        correlations=matrix,
        pearson=pearson,
        p_values=p_values,
        pair_counts=counts,
        kmo=kmo,
        kmo_by_variable=by_variable,
        bartlett=bartlett,
        eigenvalues=eigenvalues,
        parallel=extraction.parallel_eigenvalues(smallest, noise, seed),
        factors_asked=factors,
        unrotated=rotate(unrotated, "none")[0],
        fit=fit,
        loadings=rotated,
        factor_correlations=related,
        names=_named(names, rotated, markers or {}, notes),
        score_coefficients=coefficients,
        scores=standard @ coefficients * (np.nan if data.stand_ins else 1),
        scales=tuple(_scale(names, data.values, rotated, factor) for factor in range(kept)),
        overall=scale_of(names, data.values),
        seed=seed,
        notes=tuple(notes),
        cells_filled=cells_filled,
        cases_dropped=cases_dropped,
    )


def _treated(data: Variables, source: str, method: FactorMethod) -> Treated:
    if data.stand_ins and (method.gaps != "pairwise" or method.singular):
        raise ReportsError("A matrix has no cases to treat. Leave `gaps` and `singular` out.")
    if method.correlation == "polychoric" and (method.gaps == "mean" or method.singular):
        raise ReportsError(
            "Polychoric correlations take neither a mean, which is no category, "
            "nor a singular matrix. Give --correlation spearman."
        )
    cases = len(data.values)
    # A variable that is left out anyway costs no case.
    data = _varying(data, source)
    data = replace(data, case_ids=data.case_ids or tuple(map(str, range(1, cases + 1))))
    if method.gaps == "mean":
        return filled_with_means(data)
    if method.gaps == "listwise":
        data = _varying(without_incomplete_cases(data), source)
    return Treated(data, data.values, cases_dropped=cases - len(data.values))


def _correlated(
    data: Variables, pearson: Array, counts: Counts, method: FactorMethod, notes: list[str]
) -> tuple[Array, Array, Array, Array]:
    """The matrix, its p-values, the values that scores are made of, and each one's noise."""
    from event_reports import ordinal

    names, values, matrix, noise = data.names, data.values, pearson, np.ones(len(data.names))
    if method.correlation == "spearman":
        matrix, values = ordinal.spearman(values), np.apply_along_axis(ordinal.ranks, 0, values)
    p_values = correlation.two_sided_p(matrix, counts)
    if method.correlation == "polychoric":
        sizes = [len(np.unique(column[~np.isnan(column)])) for column in values.T]
        if max(sizes) > ordinal.MOST_CATEGORIES:
            raise ReportsError(
                f"{names[sizes.index(max(sizes))]} has {max(sizes):,} values, "
                f"and a polychoric correlation takes up to {ordinal.MOST_CATEGORIES} categories. "
                "Use --correlation spearman."
            )
        matrix, p_values, corrected = ordinal.polychoric(values)
        noise = np.array([ordinal.polychoric_noise(column) for column in values.T])
        notes.append(
            "Bartlett's test and alpha do not hold for polychoric correlations, and use Pearson's. "
            "The scores are approximate."
        )
        if corrected:
            notes[-1] += f" {corrected} table(s) of four cells had an empty one, counted as 0.5."
    is_taken = (
        method.singular and method.extraction == "components" and correlation.is_possible(matrix)
    )
    if not is_taken and (dropped := correlation.variables_to_drop(matrix)):
        raise ReportsError(
            f"The {method.correlation} correlations are not positive definite. "
            f"Leave out {listing(names[i] for i in dropped)} with --columns, "
            "or use --correlation pearson."
        )
    return matrix, p_values, values, noise


def _extracted(
    data: Variables, matrix: Array, count: int, cases: int, method: FactorMethod, notes: list[str]
) -> tuple[Array, ChiSquare | None]:
    if method.extraction == "components":
        return extraction.principal_components(matrix)[1][:, :count], None
    fit = None
    if method.extraction == "axis":
        loadings = extraction.principal_axes(matrix, count)
    else:
        loadings, fit = extraction.maximum_likelihood(matrix, count, cases)
    uniqueness = 1 - (loadings**2).sum(axis=1)
    if np.linalg.norm(loadings, axis=0).min() < 1e-4:
        raise ReportsError(f"The data holds fewer than {count} common factors. Ask for fewer.")
    if whole := list(compress(data.names, uniqueness < 1.1 * extraction.LEAST_UNIQUENESS)):
        notes.append(
            f"The communality of {listing(whole)} reached 1 (a Heywood case). "
            "Do not rely on this solution; try fewer factors."
        )
    return loadings, fit if method.correlation == "pearson" else None


def _named(
    variables: Sequence[str], loadings: Array, markers: Mapping[str, str], notes: list[str]
) -> tuple[str, ...]:
    leading = dict(zip(variables, np.abs(loadings).argmax(axis=1).tolist(), strict=True))
    places = [leading.get(marker) for marker in markers]
    names = {k: n for k, n in zip(places, markers.values(), strict=True) if places.count(k) == 1}
    names.pop(None, None)
    if lost := [name for name in markers.values() if name not in names.values()]:
        notes.append(f"The factors have changed, and none is {listing(lost)} now. Name them again.")
    return tuple(names.get(k, f"F{k + 1}") for k in range(loadings.shape[1]))


def _varying(data: Variables, source: str) -> Variables:
    used = correlation.varies(data.values)
    names = tuple(compress(data.names, used))
    if len(names) < 2:
        raise ReportsError(
            "A factor analysis needs two variables that vary, "
            f"and {source} has {len(names)} in {len(data.values):,} cases. "
            "Add cases, or choose other columns."
        )
    if len(names) > MAX_VARIABLES:
        raise ReportsError(
            f"{source} has {len(names)} variables, and the limit is {MAX_VARIABLES}. "
            "Choose some with --columns."
        )
    notes = data.notes
    if constant := [name for name in data.names if name not in names]:
        notes += (f"Left out, as they are never rated or never vary: {listing(constant, 50)}.",)
    return replace(data, names=names, values=data.values[:, used], notes=notes)


def _describe(column: Array) -> Descriptive:
    present = column[~np.isnan(column)]
    statistics = (present.mean(), present.std(ddof=1), present.min(), present.max())
    return Descriptive(len(present), len(column) - len(present), *map(float, statistics))


def _scale(names: tuple[str, ...], values: Array, loadings: Array, factor: int) -> Scale:
    """A variable belongs to the factor on which it loads most, if that loading is salient."""
    sizes = np.abs(loadings)
    is_salient = sizes[:, factor] >= SALIENT_LOADING
    members = np.flatnonzero((sizes.argmax(axis=1) == factor) & is_salient)
    reverse = [names[i] for i in members if loadings[i, factor] < 0]
    return scale_of([names[i] for i in members], values[:, members], reverse)

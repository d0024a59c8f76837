"""How well raters agree: weighted kappa and Krippendorff's alpha, with bootstrap intervals.

Data is units × raters of categories counted from 0, with −1 where a rater gave none. Statistics
take a count for each unit, with a leading axis of resamples.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any, Literal

import numpy as np

from event_reports.correlation import Array, Counts
from event_reports.errors import ReportsError
from event_reports.records import ADVERSE, Grade, Rating
from event_reports.shown import Shown

Weighting = Literal["quadratic", "linear"]
Metric = Literal["nominal", "ordinal", "interval"]

RESAMPLES = 2000
FEW_UNITS = 30
# Three questions to the same ratings, and the category of each grade in them.
VIEWS: dict[str, dict[Grade, int]] = {
    "grade": {1: 0, 2: 1, 3: 2, 4: 3, 5: 4},
    "adverse": {ADVERSE: 1, 1: 1, 2: 1, 0: 0, 3: 0, 4: 0, 5: 0},
    "mentioned": {ADVERSE: 1, 1: 1, 2: 1, 0: 0, 3: 1, 4: 1, 5: 1},
}


@dataclass(frozen=True)
class Estimate:
    """With its 95% interval. None where the ratings never vary."""

    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Concord:
    """Over the `n` events that two raters or more gave a category. `same` is a share of pairs."""

    n: int
    same: float | None
    kappa: Estimate
    alpha: Estimate


@dataclass(frozen=True)
class Agreement(Shown):
    """`factors[factor][view]`, where a view is `grade`, `adverse` or `mentioned`.

    `pairs` has each two raters' agreement on what is adverse, and on grades, over all factors.

    >>> agreement = study.team.agreement()
    >>> agreement.frame().columns[:5].tolist()
    ['factor', 'view', 'n', 'same', 'kappa']
    """

    raters: tuple[str, ...]
    events: int
    weighting: Weighting
    seed: int
    factors: dict[str, dict[str, Concord]]
    pairs: dict[tuple[str, str], dict[str, float | None]]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        pairs = [{"raters": list(pair), **kappas} for pair, kappas in self.pairs.items()]
        return asdict(self) | {"pairs": pairs, "resamples": RESAMPLES}


def _indicators(data: Counts, size: int) -> Array:
    return np.asarray(data[..., None] == np.arange(size), dtype=float)


def _ratio(observed: Array, expected: Array) -> Array:
    return 1 - np.divide(observed, expected, out=np.full_like(observed, np.nan), where=expected > 0)


def distances(size: int, weighting: Weighting) -> Array:
    steps = np.abs(np.subtract.outer(np.arange(size), np.arange(size))).astype(float)
    return steps**2 if weighting == "quadratic" else steps


def weighted_kappa(data: Counts, counts: Array, costs: Array) -> Array:
    """Cohen's for two raters. For more, all pairs' disagreements are pooled, as Conger does."""
    marks = _indicators(data, len(costs))
    observed, expected = np.zeros(len(counts)), np.zeros(len(counts))
    for a, b in combinations(range(data.shape[1]), 2):
        cells = marks[:, a, :, None] * marks[:, b, None, :]
        table = np.tensordot(counts, cells, 1)
        observed += (table * costs).sum(axis=(1, 2))
        chance = np.einsum("si,ij,sj->s", table.sum(axis=2), costs, table.sum(axis=1))
        expected += chance / np.maximum(table.sum(axis=(1, 2)), 1)
    return _ratio(observed, expected)


def krippendorff_alpha(data: Counts, counts: Array, size: int, metric: Metric) -> Array:
    tallies = _indicators(data, size).sum(axis=1)
    pairs = tallies[:, :, None] * (tallies[:, None, :] - np.eye(size))
    others = np.maximum(tallies.sum(axis=1) - 1, 1)
    coincidences = np.tensordot(counts, pairs / others[:, None, None], 1)
    totals = coincidences.sum(axis=2)
    places = totals.cumsum(axis=1) - totals / 2 if metric == "ordinal" else np.arange(size)[None]
    costs = (places[:, :, None] - places[:, None, :]) ** 2
    costs = costs > 0 if metric == "nominal" else costs
    expected = (totals[:, :, None] * totals[:, None, :] * costs).sum(axis=(1, 2))
    observed = (coincidences * costs).sum(axis=(1, 2)) * (totals.sum(axis=1) - 1)
    return _ratio(observed, expected)


def _estimate(values: Array) -> Estimate:
    """From the statistic of the data, followed by those of the resamples."""
    drawn = values[1:][np.isfinite(values[1:])]
    if not np.isfinite(values[0]):
        return Estimate(None, None, None)
    # Resamples of raters who never differed never differ, and would claim certainty.
    if len(drawn) < RESAMPLES / 2 or np.ptp(drawn) < 1e-12:
        return Estimate(float(values[0]), None, None)
    return Estimate(float(values[0]), *np.quantile(drawn, [0.025, 0.975]).tolist())


def _patterns(data: Counts) -> tuple[Counts, Counts]:
    """Its distinct rows in order, and how often each comes. `np.unique` is far slower on rows."""
    ordered = data[np.lexsort(data.T[::-1])]
    starts = np.flatnonzero(np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1)))
    return ordered[starts], np.diff(starts, append=len(data))


def concord(data: Counts, size: int, weighting: Weighting, seed: int) -> Concord:
    data = data[(data >= 0).sum(axis=1) > 1]
    if not len(data):
        return Concord(0, None, Estimate(None, None, None), Estimate(None, None, None))
    patterns, often = _patterns(data)
    drawn = np.random.default_rng(seed).multinomial(len(data), often / len(data), RESAMPLES)
    counts = np.vstack([often, drawn]).astype(float)
    tallies = _indicators(data, size).sum(axis=1)
    given = tallies.sum(axis=1)
    return Concord(
        len(data),
        float((tallies * (tallies - 1)).sum() / (given * (given - 1)).sum()),
        _estimate(weighted_kappa(patterns, counts, distances(size, weighting))),
        _estimate(krippendorff_alpha(patterns, counts, size, "ordinal")),
    )


def measure(
    ratings: Mapping[str, Mapping[str, Rating]],
    factors: Sequence[str],
    weighting: Weighting = "quadratic",
    seed: int = 1,
) -> Agreement:
    """`ratings` is by rater, and then by event."""
    if weighting not in ("quadratic", "linear") or seed < 0:
        raise ReportsError("Give the weighting quadratic or linear, and a seed of 0 or more.")
    raters, events = tuple(ratings), sorted(set[str]().union(*ratings.values()))
    # For each event, each rater's marks.
    rows = [[by[e].marks if e in by else {} for by in ratings.values()] for e in events]
    rows = [row for row in rows if sum(map(bool, row)) > 1]
    if not rows:
        raise ReportsError(
            f"No event is rated by two of {', '.join(raters)}. Let them rate the same reports."
        )
    by_factor: dict[str, dict[str, Concord]] = {factor: {} for factor in factors}
    pairs: dict[tuple[str, str], dict[str, float | None]] = {}
    # The marks are read once, as each grade's place in this list. No grade is the last place.
    grades = [*dict.fromkeys(grade for scale in VIEWS.values() for grade in scale)]
    place = {grade: index for index, grade in enumerate(grades)}
    given = [place.get(m[f].grade, -1) if f in m else -1 for f in factors for r in rows for m in r]
    places = np.array(given, int).reshape(len(factors), len(rows), len(raters))
    for view, scale in VIEWS.items():
        size = max(scale.values()) + 1
        data = np.array([*(scale.get(grade, -1) for grade in grades), -1])[places]
        for factor, categories in zip(factors, data, strict=True):
            by_factor[factor][view] = concord(categories, size, weighting, seed)
        for a, b in combinations(range(len(raters)), 2):
            both, often = _patterns(data[..., [a, b]].reshape(-1, 2))
            kappa = weighted_kappa(both, often[None].astype(float), distances(size, weighting))
            pairs.setdefault((raters[a], raters[b]), {})[view] = _estimate(kappa).value
    notes = []
    if len(rows) < FEW_UNITS:
        notes.append(f"Only {len(rows)} event(s) are rated twice, so the intervals are rough.")
    every_mark = (mark for row in rows for marks in row for mark in marks.values())
    if count := sum(mark.suggested is not None for mark in every_mark):
        notes.append(
            f"{count:,} of these ratings are accepted suggestions. "
            "Raters who see the same suggestions agree more than they would alone."
        )
    return Agreement(raters, len(rows), weighting, seed, by_factor, pairs, tuple(notes))

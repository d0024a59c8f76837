"""How often each factor is adverse: overall, among failures, and by year."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from math import erfc, sqrt
from typing import Any

from event_reports.errors import ReportsError
from event_reports.records import Rating
from event_reports.shown import Plotted

_Z = 1.959963984540054
_FEWEST_EXPECTED = 5


@dataclass(frozen=True)
class Share:
    """`adverse` of `total`, with Wilson's 95% interval. None where the total is 0."""

    adverse: int
    total: int
    share: float | None
    low: float | None
    high: float | None

    def __str__(self) -> str:
        return f"{self.adverse:,} of {self.total:,}"


def share_of(adverse: int, total: int) -> Share:
    if not total:
        return Share(0, 0, None, None, None)
    middle = (adverse + _Z**2 / 2) / (total + _Z**2)
    half = _Z * sqrt(adverse * (total - adverse) / total + _Z**2 / 4) / (total + _Z**2)
    return Share(adverse, total, adverse / total, max(0.0, middle - half), min(1.0, middle + half))


def adverse_share(ratings: Iterable[Rating], factor: str, mentioned: bool = False) -> Share:
    """Of the ratings that have the factor at all, or else of those that mention it."""
    marks = [m for r in ratings if (m := r.marks.get(factor)) and (m.grade or not mentioned)]
    return share_of(sum(mark.is_adverse for mark in marks), len(marks))


def holm(p_values: Mapping[Any, float]) -> dict[Any, float]:
    adjusted, largest = {}, 0.0
    for rank, key in enumerate(sorted(p_values, key=p_values.__getitem__)):
        adjusted[key] = largest = min(1.0, max(largest, p_values[key] * (len(p_values) - rank)))
    return adjusted


@dataclass(frozen=True)
class Trend:
    """`slope` is the change of the share in a year. `p` is Cochran and Armitage's, and
    `p_adjusted` Holm's. They are None with too few years or events."""

    years: dict[int, Share]
    slope: float | None
    p: float | None
    p_adjusted: float | None


@dataclass(frozen=True)
class Trends(Plotted):
    source: str
    events: dict[int, int]
    factors: dict[str, Trend]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def _line(years: Mapping[int, Share]) -> tuple[float, float] | None:
    total, adverse = sum(s.total for s in years.values()), sum(s.adverse for s in years.values())
    rated_years = sum(share.total > 0 for share in years.values())
    if rated_years < 2 or min(adverse, total - adverse) < _FEWEST_EXPECTED:
        return None
    middle = sum(year * s.total for year, s in years.items()) / total
    spread = sum((year - middle) ** 2 * s.total for year, s in years.items())
    slope = sum((year - middle) * s.adverse for year, s in years.items()) / spread
    z = slope * sqrt(spread / (adverse / total * (1 - adverse / total)))
    return slope, erfc(abs(z) / sqrt(2))


def trends(
    ratings: Mapping[str, Rating], dates: Mapping[str, str], factors: Sequence[str], source: str
) -> Trends:
    """`ratings` and `dates` are by event."""
    by_year: dict[int, list[Rating]] = {}
    for event in sorted(ratings, key=lambda event: dates.get(event, "")):
        if dates.get(event) and ratings[event].marks:
            by_year.setdefault(int(dates[event][:4]), []).append(ratings[event])
    if not by_year:
        raise ReportsError(f"None of the events in {source} has a date. Import them with --date.")
    shares = {f: {year: adverse_share(by_year[year], f) for year in by_year} for f in factors}
    lines = {factor: line for factor, years in shares.items() if (line := _line(years))}
    adjusted = holm({factor: p for factor, (_, p) in lines.items()})
    by_factor = {}
    for factor, years in shares.items():
        if any(share.total for share in years.values()):
            slope, p = lines.get(factor, (None, None))
            by_factor[factor] = Trend(years, slope, p, adjusted.get(factor))
    undated = sum(not dates.get(event) for event in ratings)
    notes = (f"{undated:,} event(s) have no date, and are left out.",) if undated else ()
    return Trends(source, {year: len(rated) for year, rated in by_year.items()}, by_factor, notes)

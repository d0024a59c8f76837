"""The documents that a study keeps of reports and ratings."""

from typing import Literal

from pydantic import Field

from event_reports.consensus import Decision
from event_reports.factor_analysis import FactorMethod
from event_reports.records import Exclusion, Failure, Rating, Report
from event_reports.taxonomy import Taxonomy
from event_reports.variables import Coding
from hra.base.records import Record, Source
from hra.store.results import Result
from hra.store.store import CATALOGUED, Kind
from hra.tables.grid import Grid, Row
from hra.tables.layout import Layout


class StoredTable(Record):
    source: Source
    origin: str
    delimiter: str
    rows: tuple[tuple[int, tuple[str, ...]], ...]
    layout: Layout = Field(default=Layout(), exclude_if=lambda value: not value)
    merged: tuple[tuple[tuple[int, int], tuple[int, int]], ...] = Field(
        default=(), exclude_if=lambda value: not value
    )

    @classmethod
    def of(cls, grid: Grid, source: Source) -> "StoredTable":
        """With the rows that are skipped, so that the study shows what was left out."""
        own = grid.layout
        return cls(
            source=source,
            origin=grid.origin,
            delimiter=grid.delimiter,
            rows=tuple((line, tuple(cells)) for line, cells in sorted([*grid.rows, *grid.skipped])),
            layout=Layout(sorted(own.skipped), sorted(own.kept), own.missing, own.real),
            merged=tuple(grid.merged.items()),
        )

    @property
    def grid(self) -> Grid:
        rows = [Row(*row) for row in self.rows]
        grid = Grid(self.origin, rows, self.delimiter, merged=dict(self.merged))
        return grid.laid_out(self.layout.of(self.origin))


class FactorSettings(Record):
    """The data is a rater's ratings or a stored table. None leaves a choice to its rule.

    `names` gives a factor's name under the variable that loaded most on it.
    """

    rater: str | None = None
    table: str | None = None
    columns: tuple[str, ...] | None = None
    factors: int | None = None
    coding: Coding | None = None
    seed: int = 1
    method: FactorMethod = FactorMethod()
    names: dict[str, str] = {}


class Panel(Record):
    """The raters whose consensus is formed. None stands for all but the sources' coders."""

    raters: tuple[str, ...] | None = None


class Verdict(Record):
    """On a proposed arc, with the evidence as it stood."""

    parent: str
    child: str
    accepted: bool
    evidence: str
    reason: str = ""


class PriorSettings(Record):
    """`tables` are the priors that were set from the reports, and `ratings` their hash then."""

    rater: str
    target: str
    failure: Failure | None = None
    use: Literal["check", "fit", "direct"] = "check"
    tables: dict[str, tuple[float, ...]] = {}
    before: dict[str, tuple[float, ...]] = {}
    ratings: str = ""


TAXONOMY = Kind("taxonomy", Taxonomy)
REPORT = Kind(CATALOGUED, Report)
EXCLUSION = Kind("exclusion", Exclusion)
RATING = Kind("rating", Rating)
PANEL = Kind("panel", Panel)
DECISION = Kind("decision", Decision)
TABLE = Kind("table", StoredTable)
FACTOR_SETTINGS = Kind("factor settings", FactorSettings)
FACTOR_RESULT = Kind("factor result", Result)
VERDICT = Kind("verdict", Verdict)
PRIORS = Kind("priors", PriorSettings)

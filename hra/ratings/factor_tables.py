"""Factor analysis of a table file."""

from collections.abc import Sequence

from event_reports.factor_analysis import FactorAnalysis as FactorAnalysis
from event_reports.factor_analysis import FactorMethod, analyse
from event_reports.variables import Coding
from hra.base.files import PathLike
from hra.base.numbers import to_number
from hra.base.validation import validated
from hra.ratings.importing.variable_table import read_variables
from hra.ratings.taxonomy_files import shipped
from hra.tables.grid import Grid
from hra.tables.layout import Layout
from hra.tables.reading import read_table


def holds_numbers(grid: Grid) -> bool:
    return sum(sum(to_number(c) is not None for c in row.cells) > 1 for row in grid.rows[:50]) > 2


def method_of(correlation: str, extraction: str, rotation: str) -> FactorMethod:
    return validated(
        FactorMethod, {"correlation": correlation, "extraction": extraction, "rotation": rotation}
    )


def factor_table(
    path: PathLike,
    columns: Sequence[str] | None = None,
    factors: int | None = None,
    coding: Coding | None = None,
    seed: int = 1,
    encoding: str | None = None,
    sheet: str | None = None,
    *,
    correlation: str = "pearson",
    extraction: str = "components",
    rotation: str = "varimax",
    layout: Layout | None = None,
) -> FactorAnalysis:
    """Descriptives, correlations, KMO, Bartlett, rotated factors and alpha of a table."""
    grid = read_table(path, holds_numbers, encoding, sheet, layout).grid
    data = read_variables(grid, shipped(), columns, coding)
    return analyse(data, grid.origin, factors, seed, method_of(correlation, extraction, rotation))

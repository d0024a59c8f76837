"""The options of a factor analysis, and the analysis of a table file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from event_reports.extraction import Extraction
from event_reports.factor_analysis import Correlation, FactorMethod, analyse
from event_reports.factor_analysis import FactorAnalysis as FactorAnalysis
from event_reports.gaps import Gaps
from event_reports.rotation import Rotation
from event_reports.taxonomy import Taxonomy
from event_reports.variables import Coding, Variables, with_correlations
from hra.base.errors import HraError
from hra.base.files import TableLike
from hra.base.numbers import to_number
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.validation import validated
from hra.ratings.importing.correlation_table import read_correlations
from hra.ratings.importing.variable_table import read_variables
from hra.ratings.taxonomy_files import shipped
from hra.tables.grid import Grid
from hra.tables.layout import Layout, word_key
from hra.tables.reading import read_table

_CODING = Ask(
    "Coding",
    "Not mentioned is missing (grades), not adverse (adverse) or 0 (zero). "
    "The rule takes grades only where they are dense.",
    empty="by rule",
)
_CORRELATION = Ask("Correlation", "Polychoric suits a few ordered grades.")
_EXTRACTION = Ask("Extraction", "Principal components, principal axes, or maximum likelihood.")
_ROTATION = Ask("Rotation", "Promax and oblimin let the factors correlate.")
_GAPS = Ask(
    "Gaps",
    "For missing values: correlate each pair on the cases that have both (pairwise), drop every "
    "case that lacks a value (listwise), or fill each gap with its variable's mean (mean).",
)
_SINGULAR = Ask(
    "Singular",
    "Take principal components even of a singular matrix, as with no more cases than variables. "
    "It has no KMO and no Bartlett's test.",
)
_FACTORS = Ask("Factors", "How many to keep.", empty="eigenvalues above 1")
_COLUMNS = Ask(
    "Columns",
    "Which variables: by their headings, as Q1_*, or as D:K.",
    metavar="COL,COL",
    commas=True,
    empty="all",
)


@dataclass(frozen=True)
class FactorOptions:
    """Its fields are keywords of `factor_table` and of `study.analyses.factor`."""

    coding: Annotated[Coding | None, _CODING] = None
    gaps: Annotated[Gaps, _GAPS] = "pairwise"
    singular: Annotated[bool, _SINGULAR] = False
    correlation: Annotated[Correlation, _CORRELATION] = "pearson"
    extraction: Annotated[Extraction, _EXTRACTION] = "components"
    rotation: Annotated[Rotation, _ROTATION] = "varimax"
    factors: Annotated[int | None, _FACTORS] = None
    columns: Annotated[Sequence[str] | None, _COLUMNS] = None
    seed: Annotated[int, Ask("Seed", "For the random data of parallel analysis.")] = 1
    matrix: Annotated[bool, Ask("Matrix", "The table is a correlation matrix.")] = False
    cases: Annotated[int | None, Ask("Cases", "How many that matrix is of.", least=3)] = None


def holds_numbers(grid: Grid) -> bool:
    words = grid.layout.words
    figures = (
        [c for c in row.cells if to_number(c) is not None or word_key(c) in words]
        for row in grid.rows[:50]
    )
    return sum(len(row) > 1 for row in figures) > 2


def method_of(
    correlation: str, extraction: str, rotation: str, gaps: str, singular: bool
) -> FactorMethod:
    choices = {"correlation": correlation, "extraction": extraction, "rotation": rotation}
    return validated(FactorMethod, choices | {"gaps": gaps, "singular": singular})


@public
def factor_table(
    path: TableLike,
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
    matrix: bool = False,
    cases: int | None = None,
    gaps: str = "pairwise",
    singular: bool = False,
) -> FactorAnalysis:
    """Descriptives, correlations, KMO, Bartlett, rotated factors and alpha of a table.

    >>> matrix = pd.read_csv("awareness/correlations.csv", index_col=0)
    >>> hra.factor_table(matrix, matrix=True, cases=250, factors=3).frame().index[0]
    'briefings'
    """
    grid = read_table(path, holds_numbers, encoding, sheet, layout).grid
    data = variables_of(grid, shipped(), columns, coding, cases_of_matrix(matrix, cases))
    method = method_of(correlation, extraction, rotation, gaps, singular)
    return analyse(data, grid.origin, factors, seed, method)


def cases_of_matrix(matrix: bool, cases: int | None) -> int | None:
    if matrix != (cases is not None):
        raise HraError("A correlation matrix needs both `matrix` and the number of its `cases`.")
    return cases


def variables_of(
    grid: Grid,
    taxonomy: Taxonomy,
    columns: Sequence[str] | None,
    coding: Coding | None,
    cases: int | None,
) -> Variables:
    """With `cases` it is a correlation matrix of so many."""
    if cases is None:
        return read_variables(grid, taxonomy, columns, coding)
    if coding:
        raise HraError("A correlation matrix has no grades to code. Leave `coding` out.")
    names, correlations, _ = read_correlations(grid, columns)
    return replace(with_correlations(names, correlations, cases), notes=grid.notes)

"""The columns of a table of cases that name no node: one may be the count, or a node misspelt."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from itertools import pairwise

from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.base.numbers import MISSING, to_number
from hra.model.spreadsheets import spelt
from hra.tables.grid import HeadedGrid, Row
from hra.tables.layout import as_option

_COUNT, _MAYBE_COUNT = ("count", "counts"), ("n", "frequency", "freq")


def count_column(
    table: HeadedGrid,
    rows: Sequence[Row],
    nodes: Sequence[int],
    spare: Sequence[int],
    has_runs: bool,
) -> int | None:
    """The one headed count. Any other needs both a heading such as n and a table that lists each
    combination once. Where only one of them speaks for it, the user is asked."""
    if headed := [i for i in spare if fold(table.header[i]) in _COUNT]:
        return headed[0]
    for column in spare:
        heading, numbers = table.header[column], [to_number(row.cells[column]) for row in rows]
        is_named = fold(heading) in _MAYBE_COUNT
        whole = [n for n in numbers if n is not None and n >= 0 and n.is_integer()]
        if len(whole) < len(rows) and not is_named:
            continue
        numbers_rows = len(whole) > 2 and all(b - a == 1 for a, b in pairwise(whole))
        # Under a heading such as n, another column may split the counts, as a crew does.
        keys = [*nodes, *(i for i in spare if i != column and is_named)]
        is_tabulated = len({tuple(row.cells[i] for i in keys) for row in rows}) == len(rows)
        if is_named and not numbers_rows and (is_tabulated or has_runs):
            return column
        if is_named:
            is_doubtful = is_tabulated or not numbers_rows
        else:
            is_id = numbers_rows or fold(heading) in ("", "id") or len(set(whole)) < 2
            is_doubtful = is_tabulated and not has_runs and not is_id
        if is_doubtful:
            raise HraError(
                f"{table.grid.origin}: {heading} may say how often each row occurs. "
                f"If it does, give {as_option('`count`', [heading])}. "
                f"If not, give {as_option('`ignore`', [heading])}."
            )
    return None


def refuse_misnamed(
    table: HeadedGrid,
    rows: Sequence[Row],
    unread: Sequence[int],
    absent: Mapping[str, Sequence[str]],
) -> None:
    """`absent` has the states of the nodes without a column, which would be taken as unobserved."""
    for column in unread:
        heading, cells = table.header[column], {row.cells[column] for row in rows}
        values = [cell for cell in cells if cell.casefold() not in MISSING]
        fitting = [name for name, states in absent.items() if all(spelt(v, states) for v in values)]
        alike = get_close_matches(heading.casefold(), fitting, cutoff=0.7)
        if values and (nodes := alike or (fitting if len(values) > 1 else [])):
            raise HraError(
                f"{table.grid.origin}: the column {heading or column + 1} names no node, "
                f"but holds states of {listing(nodes, 4)}. "
                f"Head it with its node, or give {as_option('`ignore`', [heading])}."
            )

"""Evidence tables, with the columns node, slice, state and likelihood."""

from hra.base.errors import HraError
from hra.base.files import TableLike
from hra.base.names import fold
from hra.base.numbers import doubtful_numbers, to_number
from hra.base.public import public
from hra.model.findings import Finding
from hra.tables.grid import Grid, HeadedGrid
from hra.tables.layout import Layout
from hra.tables.reading import read_table

_COLUMNS = ("node", "slice", "state", "likelihood")


def _find_header(grid: Grid) -> int | None:
    return grid.find(lambda cells: {"node", "state"} <= set(map(fold, cells)))


@public
def read_evidence(
    path: TableLike,
    encoding: str | None = None,
    sheet: str | None = None,
    layout: Layout | None = None,
) -> list[Finding]:
    """A row without a likelihood is a hard finding; otherwise a node's rows list every state.

    >>> rows = [("training", None, "poor"), ("sa", 2, "lost")]
    >>> table = pd.DataFrame(rows, columns=["node", "slice", "state"])
    >>> [finding.node for finding in hra.read_evidence(table)]
    ['training', 'sa@2']
    """
    grid = read_table(path, lambda g: _find_header(g) is not None, encoding, sheet, layout).grid
    table = HeadedGrid(grid, _find_header(grid) or 0)
    columns = [table.column(name) for name in _COLUMNS]
    # A misspelt likelihood column would turn soft findings into hard ones.
    has_others = len(table.header) > sum(i is not None for i in columns)
    for name in _COLUMNS if has_others else ("node", "state"):
        table.require(name, "Head the columns node, slice, state and likelihood.")
    rows = [
        (row, ["" if i is None else row.cells[i] for i in columns])
        for row in table.rows(allow_short=True)
    ]
    doubtful = doubtful_numbers(grid.delimiter, (cells[3] for _, cells in rows))
    hard: list[Finding] = []
    soft: dict[str, dict[str, float]] = {}
    for row, (node, slice_, state, likelihood) in rows:
        if not node or not state:
            raise HraError(f"{grid.place(row)} lacks a node or a state. Fill in both.")
        if slice_:
            number = to_number(slice_)
            if number is None or not number.is_integer():
                place = grid.place(row, "slice")
                raise HraError(f"{place}: {slice_} is not a whole number. Count from 0.")
            node = f"{node}@{int(number)}"
        if not likelihood:
            hard.append(Finding(node=node, state=state))
        elif (value := to_number(likelihood)) is None or likelihood in doubtful:
            place = grid.place(row, "likelihood")
            raise HraError(f"{place}: {likelihood} is not a plain number. Write it as 0.25.")
        elif state in soft.setdefault(node, {}):
            raise HraError(f"{grid.place(row)} gives {node}={state} a second likelihood. Keep one.")
        else:
            soft[node][state] = value
    if not rows:
        raise HraError(f"{grid.origin} has headings but no findings. Add a row for each.")
    return hard + [Finding(node=node, likelihood=values) for node, values in soft.items()]

"""The assessed combinations as a sheet of the register's workbook: a row for each error."""

from collections.abc import Sequence

from hra.base.errors import HraError, naming
from hra.base.validation import validated
from hra.failures.dependence import QUESTIONS, Combination, Dependence, Joint
from hra.failures.fields import DEPENDENCE, read_dependence
from hra.tables.grid import Grid, HeadedGrid
from hra.tables.workbook_writing import Cell, Worksheet

_HEADER = ("Combination", "Error", "Level", "Alone", "In turn", "All fail, with the floor")
_INNER = "Level taken from"
_LINK = (*QUESTIONS, "dependence", "dependence_reason")


def joint_sheet(joints: Sequence[tuple[Combination, Joint]]) -> Worksheet:
    rows: list[list[Cell]] = []
    for combination, joint in joints:
        for term, link in zip(joint.terms, (Dependence(), *combination.links), strict=True):
            figures, fields = (term.hep, term.conditional, joint.hep), DEPENDENCE.texts(link)
            grounds = (term.assessed_in, *(fields.get(key, "") for key in _LINK))
            rows.append([combination.name, term.event, term.level or "", *figures, *grounds])
    header = (*_HEADER, _INNER, *(key.replace("_", " ") for key in _LINK))
    return Worksheet("Combinations", header, rows)


def find_header(grid: Grid) -> int | None:
    return grid.find(lambda cells: {*_HEADER[:3]} <= {*cells})


def read_combinations(grid: Grid, origin: str) -> list[Combination]:
    """A row with a level and nothing else states that level."""
    if (index := find_header(grid)) is None:
        return []
    table, links = HeadedGrid(grid, index), dict[tuple[str, ...], dict[str, Dependence]]()
    for row in table.rows(allow_short=True):
        cells = dict(zip(table.header, row.cells, strict=False))
        events = tuple(name.strip() for name in cells["Combination"].split(">"))
        with naming(grid.place(row)):
            if (error := cells["Error"]) not in events or error in links.setdefault(events, {}):
                raise HraError("give each error of a combination one row.")
            fields = {key: cells.get(key.replace("_", " "), "") for key in _LINK}
            level = "" if cells.get(_INNER) else cells["Level"].lower()
            if level and not any(fields.values()):
                fields = {"dependence": level, "dependence_reason": origin}
            link = read_dependence(fields | {"position": max(2, events.index(error) + 1)})
            if level and level != link.level:
                raise HraError(
                    f"its Level is {level}, but the cells beside it give {link.level}. "
                    "Empty the one that is wrong."
                )
        links[events][error] = link
    for events, by_error in links.items():
        if missing := [error for error in events[1:] if error not in by_error]:
            raise HraError(f"{grid.origin} has no row for {missing[0]} in {' > '.join(events)}.")
    return [
        validated(Combination, {"events": events, "links": [by_error[e] for e in events[1:]]})
        for events, by_error in links.items()
    ]

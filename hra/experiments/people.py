"""Who is who in a table. Rows of one person, or of one crew, are not independent."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

from hra.base.errors import HraError
from hra.evidence.data import Data, is_blank, label_key, name_key
from hra.experiments.design import Design


def names_in(data: Data, column: str | None) -> list[str]:
    """Each as it is first spelt."""
    spelling: dict[str, str] = {"": ""}
    cells, key = data.text_or_blanks(column), cache(name_key)
    return [spelling.setdefault(key(cell), cell) for cell in cells]


def person_key(cell: str, design: Design) -> str:
    if is_blank(cell):
        # Na and Nan are people; NA and NaN are not.
        return label_key(cell) if cell.isalpha() and cell.istitle() else ""
    return label_key(cell) if design.ids == "exact" else name_key(cell)


def person_keys(data: Data, column: str, occasions: Iterable[object], design: Design) -> list[str]:
    """P4 and p04 are one id, unless both have a row for one occasion, as two people would."""
    cells = data.cells[column]
    keys = {cell: person_key(cell, design) for cell in set(cells)}
    if design.ids is None and len(set(keys.values())) < len(keys):
        first: dict[tuple[str, object], str] = {}
        for row, (cell, occasion) in enumerate(zip(cells, occasions, strict=True)):
            other = first.setdefault((keys[cell], occasion), cell)
            if keys[cell] and label_key(other) != label_key(cell):
                raise HraError(
                    f"{data.place(row)}: {cell} and {other} may be one person or two. "
                    "Give --ids loose if they are one, or --ids exact if they are two."
                )
    return [keys[cell] for cell in cells]


def people_in(
    data: Data, column: str | None, scenarios: Sequence[str], design: Design, notes: list[str]
) -> list[str]:
    """A name for each row. One without a name counts as a person of its own."""
    if not column:
        remedy = "If one does, name it with --person."
        notes.append(f"No column names the participants, so each row counts as a person. {remedy}")
        return [f"line {line}" for line in data.lines]
    keys, cells = person_keys(data, column, scenarios, design), data.cells[column]
    if blank := keys.count(""):
        repeats = len({*keys} - {""}) < len(keys) - blank
        if design.paired is not False and (repeats or 3 * blank > len(keys)):
            raise HraError(
                f"{data.place(keys.index(''))}: {column} is empty, so the row may be anybody's. "
                "Fill it in, or give --independent if each such row is another person."
            )
        notes.append(f"{blank:,} row(s) have no {column}, and each counts as another person.")
    notes += respelling_notes(zip(keys, cells, strict=True))
    spelling: dict[str, str] = {}
    return [
        spelling.setdefault(key, cell) if key else f"line {line}"
        for key, cell, line in zip(keys, cells, data.lines, strict=True)
    ]


def respelling_notes(keys_and_cells: Iterable[tuple[str, str]]) -> list[str]:
    spellings = {(key, label_key(cell)) for key, cell in set(keys_and_cells) if key}
    if respelt := sum(n > 1 for n in Counter(key for key, _ in spellings).values()):
        return [
            f"{respelt:,} id(s) are written in several ways, as P4 and P004 are, "
            "and each is one person. If they are not, give --ids exact."
        ]
    return []

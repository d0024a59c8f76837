"""Who is who in a table. Rows of one person, or of one crew, are not independent."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

import pandas as pd

from hra.base.errors import HraError
from hra.base.numbers import to_number
from hra.evidence.data import Data, is_blank, label_key, name_key
from hra.evidence.inputs import is_numeric
from hra.experiments.design import Design
from hra.experiments.labels import is_plain

NO_PEOPLE = "No column names the participants, so each row counts as a person."
_MANY = 5


def names_in(data: Data, column: str | None) -> list[str]:
    """Each as it is first spelt."""
    spelling: dict[str, str] = {"": ""}
    cells, key = data.cells[column] if column else [""] * len(data), cache(name_key)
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
        notes.append(f"{NO_PEOPLE} If one does, name it with --person.")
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


def refuse_restarted_ids(people: Iterable[str], groups: Iterable[str], column: str) -> None:
    """Ids that count from 1 in groups of different sizes may just number each group's people."""
    numbers: dict[str, set[float | None]] = defaultdict(set)
    for person, group in zip(people, groups, strict=True):
        numbers[group].add(to_number(person))
    count_from_one = all(ids == set(range(1, len(ids) + 1)) for ids in numbers.values())
    if count_from_one and len({len(ids) for ids in numbers.values()}) > 1:
        raise HraError(
            f"{column} counts from 1 in each group, and the groups differ in size. "
            "Give --independent if the groups hold different people, "
            "or --paired if a number is the same person in all."
        )


def hidden_people(data: Data, columns: Iterable[str], keys: pd.DataFrame) -> str | None:
    """A column whose values come back as the ids of people or crews would, whatever its heading.

    `keys` has each row's person, scenario and group, and the index of its row in `data`.
    """
    for column in columns:
        labels = _labels(data, column, keys)
        if labels is not None and (_is_nested(labels) or _is_crossed(labels)):
            return column
    return None


def hidden_crews(data: Data, columns: Iterable[str], keys: pd.DataFrame) -> str | None:
    """A column that puts the people of each group into smaller groups."""
    for column in columns:
        if (labels := _labels(data, column, keys)) is not None:
            people = labels.drop_duplicates(["person", "group", "label"])
            if not people.duplicated(["person", "group"]).any() and _is_nested(people):
                return column
    return None


def _labels(data: Data, column: str, keys: pd.DataFrame) -> pd.DataFrame | None:
    """The rows with their labels, which are whole numbers or text, if most rows have one."""
    cells = data.cells[column][keys.index]
    counts = Counter(cells)
    filled = [cell for cell in counts if not is_blank(cell)]
    filled_rows = sum(counts[cell] for cell in filled)
    if not 2 < len(filled) < len(cells) or 5 * filled_rows < 4 * len(cells):
        return None
    known: dict[str, str | int]
    if is_numeric(cells):
        if not all(map(str.isdecimal, filled)) or max(map(len, filled)) > 15:
            return None
        known = {cell: int(cell) for cell in filled}
    else:
        known = {cell: label_key(cell) for cell in filled}
    rows = keys[["person", "scenario", "group"]].assign(
        label=pd.Series(cells, keys.index).map(known)
    )
    return rows.dropna(subset="label")


def _are_numbers(rows: pd.DataFrame) -> bool:
    return pd.api.types.is_numeric_dtype(rows["label"])


def _is_nested(rows: pd.DataFrame) -> bool:
    """Each label stays in one group, each group has several, and most labels repeat."""
    sizes, labels = rows["label"].value_counts(), rows.drop_duplicates(["label", "group"])
    per_group = labels["group"].value_counts()
    if len(labels) > len(sizes) or len(per_group) < 2 or per_group.min() < 2:
        return False
    if not _are_numbers(rows):
        return bool(2 * (sizes > 1).sum() > len(sizes))
    # Measures repeat too, but hardly have two of these three marks.
    is_counted = sizes.index.max() - sizes.index.min() + 1 == len(sizes)
    is_in_blocks = (rows["label"].diff() != 0).sum() == len(sizes)
    is_even = sizes.min() == sizes.max()
    return bool(sizes.min() > 1 and sum([is_counted, is_in_blocks, is_even]) > 1)


def _is_crossed(rows: pd.DataFrame) -> bool:
    """Labels come back in other groups or scenarios, and are too many or too even for grades."""
    sizes = rows["label"].value_counts()
    per_occasion = rows.value_counts(["label", "group", "scenario"])
    is_once, is_even = per_occasion.max() == 1, per_occasion.min() == per_occasion.max()
    repeating = int((sizes > 1).sum())
    if _are_numbers(rows):
        is_whole = rows.groupby("group")["label"].nunique().max() == len(sizes)
        is_many = (
            len(sizes) >= _MANY - 1 if is_once else (sizes.index > 0).all() and len(sizes) >= _MANY
        )
        return bool(is_even and is_whole and is_many and 4 * repeating >= 3 * len(sizes))
    have_digits = all(any(map(str.isdigit, label)) for label in sizes.index)
    if not have_digits and all(map(is_plain, sizes.index)):
        return False
    if is_once:
        return repeating > 1
    return 2 * repeating > len(sizes) and (len(sizes) >= _MANY or have_digits or bool(is_even))

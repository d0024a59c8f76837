"""Refuses the rows of sums and means that people put under a table or under a group of its rows.

The numbers decide. A row is refused if they are a statistic of rows above it, as far as they are
printed, and a case would hardly fit so well by chance. An odd label only lowers that bar.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from statistics import median

import numpy as np

from event_reports.coincidence import Flags, Indices, PrintedNumbers, is_numeric
from event_reports.errors import ReportsError
from event_reports.grid import Row, Table, listing
from event_reports.numbers import MISSING

# The share of honest tables that may be refused for one kind of coincidence.
_CHANCE = 0.005
_LAST_ROWS, _MOST_COLUMNS, _MOST_GROUPS, _LONGEST_LABEL = 6, 12, 100, 40
_LONG_TABLE = 1000
_WORDS = re.compile(
    r"\b((sub|grand)?tota(l|ls|le|al)|sum(s|me|a|ma)?|somm[ae]|gesamt|means?|average|avg|overall"
    r"|mittel(wert)?|durchschnitt|moyenne|m[eé]di(a|ane?)|promedio|sd|std|stdev|min(imum)?"
    r"|max(imum)?|итого|всего|среднее)\b|合计|合計|总计|平均|합계|평균",
    re.IGNORECASE,
)


def refuse_totals(table: Table, cases: Collection[int] = (), odd: Collection[int] = ()) -> None:
    """Names every such line, with the options that skip and keep them.

    `cases` are the lines that are known to be none, and `odd` those that the reader doubts.
    """
    layout = table.grid.layout
    kept = {*cases, *layout.kept}
    lines = find_totals(list(table.rows(allow_short=True)), kept, odd)
    if layout.skipped or layout.missing:
        # A spreadsheet's totals take in what the user has left out.
        lines |= find_totals(table.rows_as_written(), kept, odd) - layout.skipped
    if lines:
        numbers = listing(map(str, sorted(lines)))
        raise ReportsError(
            f"{table.grid.origin}, {table.grid.unit}{'s' if len(lines) > 1 else ''} {numbers}: the "
            "numbers look like the sums, means or other statistics of rows above. Leave out totals "
            f"with {layout.skipping(lines)}, or count cases with {layout.keeping(lines)}."
        )


def find_totals(
    rows: Sequence[Row], kept: Collection[int] = (), odd: Collection[int] = ()
) -> set[int]:
    """The lines of such rows, among rows of one width."""
    columns = list(zip(*(row.cells for row in rows), strict=True))
    numeric = list(map(is_numeric, columns))
    if len(rows) < 2 or not any(numeric):
        return set()
    # The total of a long table shows in a few of its columns.
    most = _MOST_COLUMNS if len(rows) < _LONG_TABLE else 4
    numbers = PrintedNumbers([cells for i, cells in enumerate(columns) if numeric[i]][:most])
    labels = [(i, c) for i, c in enumerate(columns) if i < 2 or not numeric[i]][:_MOST_COLUMNS]
    coded = {i: _codes(cells) for i, cells in labels}
    # A column of numbers names groups only if they come in runs.
    groups = [
        codes
        for i, codes in coded.items()
        if not numeric[i] or 3 * np.count_nonzero(np.diff(codes)) < len(rows)
    ]
    marks = {
        index: label for i, cells in labels for index, label in _marks(cells, i == 0, numeric[i])
    }
    marks |= {index: str(index) for index, row in enumerate(rows) if row.line in odd}
    kept_rows = {index for index, row in enumerate(rows) if row.line in kept}
    found = _search(numbers, groups, marks, kept_rows)
    # A label whose other rows do not fit is a level, such as average experience.
    fitting = Counter(marks[index] for index in found | kept_rows if index in marks)
    levels = {label for label, n in Counter(marks.values()).items() if fitting[label] < 0.65 * n}
    if any(marks.get(index) in levels for index in found):
        marks = {index: label for index, label in marks.items() if label not in levels}
        found = _search(numbers, groups, marks, kept_rows)
    return {rows[index].line for index in found | (_unnumbered(columns[0]) - kept_rows)}


def _unnumbered(ids: Sequence[str]) -> set[int]:
    """Where every case has a number, a row headed Total is none, whatever was worked out in it."""
    words = {index: cell for index, cell in enumerate(ids) if cell and not re.search(r"\d", cell)}
    # Max and SD are names too, and a word that recurs is a level.
    are_totals = all(len(word) > 3 and _is_word(word) for word in words.values())
    are_totals &= len(set(words.values())) == len(words)
    return set(words) if are_totals and 2 * len(words) < len(ids) else set()


def _is_word(label: str) -> bool:
    return bool(_WORDS.fullmatch(label.casefold().removeprefix("grand ").rstrip(":")))


def _codes(cells: Sequence[str]) -> Indices:
    codes: dict[str, int] = {}
    return np.array([codes.setdefault(cell, len(codes)) for cell in cells])


def _marks(cells: Sequence[str], is_first: bool, are_numbers: bool) -> list[tuple[int, str]]:
    """Rows whose label stands out: by its word, by lacking the digits that the others have, or by
    being blank or repeated among names."""
    counts = Counter(cells)
    numbered = {cell for cell in counts if re.search(r"\d", cell)}
    are_numbered = 2 * sum(counts[cell] for cell in numbered) >= len(cells)
    are_names = is_first and 2 * sum(count == 1 for count in counts.values()) > len(cells)

    usual = median(counts.values())
    groups = {a for a, b in pairwise(cells) if a == b and 1 < usual <= 2 * counts[a]}

    def stands_out(cell: str) -> bool:
        if cell.casefold() in MISSING:
            return is_first and (are_names or (are_numbered and not are_numbers))
        if cell in groups and len(counts) <= _LAST_ROWS:
            return False
        is_odd = cell not in numbered and (are_numbered or (are_names and counts[cell] > 1))
        return len(cell) <= _LONGEST_LABEL and (
            is_odd or (cell not in groups and bool(_WORDS.search(cell)))
        )

    odd = set(list(filter(stands_out, counts))[-_MOST_GROUPS:])
    return [(index, cell) for index, cell in enumerate(cells) if cell in odd]


def _search(
    numbers: PrintedNumbers, groups: Sequence[Indices], marks: dict[int, str], kept: set[int]
) -> set[int]:
    count = len(numbers)
    # The more rows stand in a place like a row's, the likelier that one of them fits by chance.
    places = dict.fromkeys(numbers.running_fits()[:_MOST_GROUPS], count)
    for codes in groups:
        ends = np.flatnonzero(np.diff(codes)).tolist()
        if len(ends) <= min(count / 3, _MOST_GROUPS):
            places |= dict.fromkeys([*ends, *(end + 1 for end in ends)], 2 * len(ends) + 2)
    places |= dict.fromkeys(range(count)[-_LAST_ROWS:], _LAST_ROWS) | {count - 1: 1}
    is_case, start, end, misfits = np.ones(count, dtype=bool), 0, 0, Counter[str]()
    for index in range(1, count):
        is_stacked = not is_case[index - 1]
        if not is_stacked:
            start, end = (start if index < 2 or is_case[index - 2] else index - 1), index
        is_marked = index in marks and misfits[marks[index]] < _LAST_ROWS
        if index in kept or not (is_stacked or is_marked or index in places):
            continue
        # Below labelled totals, a row with an ordinary label begins the next group.
        is_alike = is_stacked and (is_marked or index - 1 not in marks)
        extremes = 1 if is_alike and is_marked else 9 if is_alike or is_marked else math.inf
        spreads = 1 if is_alike else 9 if is_marked or index == count - 1 else math.inf
        blocks = _blocks(index, start, end, is_case, groups, is_marked or is_stacked)
        chance = min((numbers.chance(index, b, spreads, extremes) for b in blocks), default=2)
        if not is_marked:
            tries = 1 if is_alike else places.get(index, count)
            is_case[index] = chance * tries > _CHANCE
        elif chance <= 1 or (
            _is_word(marks[index])
            and (
                numbers.towers(index, is_case)
                or (index == count - 1 and numbers.repeats(index, np.arange(start, end)))
            )
        ):
            is_case[index] = False
        else:
            misfits[marks[index]] += 1
    return set(np.flatnonzero(~is_case).tolist())


def _blocks(
    row: int, start: int, end: int, is_case: Flags, groups: Sequence[Indices], stands_out: bool
) -> Iterator[Indices]:
    """What a row may sum up: the rows since the last totals, or the group that ends above it; near
    the foot also all rows, the groups' own totals, or the rows of its group. That may be any group,
    if the row stands out or names none."""
    block = np.arange(start, end)
    blocks = [block]
    for codes in groups:
        if len(others := np.flatnonzero(codes[block] != codes[end - 1])):
            blocks.append(block[others[-1] + 1 :])
    if end >= len(is_case) - _LAST_ROWS * (5 if stands_out else 1):
        cases = np.flatnonzero(is_case[:end])
        blocks += [cases, np.flatnonzero(~is_case)]
        for codes in groups:
            sizes = np.bincount(codes[cases])
            if np.count_nonzero(sizes) <= _LAST_ROWS:
                names_one = codes[row] in codes[cases] and not stands_out
                meant = [codes[row]] if names_one else np.flatnonzero(sizes)
                blocks += [cases[codes[cases] == code] for code in meant]
    yield from {rows.tobytes(): rows for rows in blocks if len(rows) > 1}.values()

"""NASA-TLX's 15 choices between two items, and one row of tallies for all, as six columns."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.evidence.data import Data, is_blank, texts, value_key
from hra.evidence.questionnaire_items import (
    COMPARISONS,
    ITEMS,
    TALLY_WORDS,
    are_tallies,
    columns_by_item,
    items_named,
    values_of,
)

_ITEMS = tuple(ITEMS["TLX"])


def with_tallies(data: Data, codes: Sequence[str]) -> Data:
    """Columns of choices give way to tallies. `codes` stand for a heading's first and second."""
    winners = {name: won for name in data.columns if (won := _winners(data, name, codes))}
    if len(winners) < COMPARISONS / 2:
        _refuse_coded(data)
        return data
    if len(winners) % COMPARISONS:
        raise HraError(
            f"{data.origin} has {len(winners)} columns of choices between two items of TLX, and "
            f"there are {COMPARISONS} pairs: {listing(winners, 3)}. Check them, or to score the "
            f"ratings alone give {data.layout.dropping(data.letters(list(winners)))}."
        )
    cells = {name: column for name, column in data.cells.items() if name not in winners}
    names = list(winners)
    blocks = [names[start : start + COMPARISONS] for start in range(0, len(names), COMPARISONS)]
    for number, block in enumerate(blocks, 1):
        _refuse_repeated_pair(data, {name: winners[name] for name in block})
        chosen = np.array([[winners[n].get(cell, "") for cell in data.cells[n]] for n in block])
        is_whole = (chosen != "").all(0)
        for item in _ITEMS:
            tallies = np.where(is_whole, (chosen == item).sum(0).astype(str), "")
            cells[f"{item} tally {number}" if blocks[1:] else f"{item} tally"] = texts(
                [*tallies.tolist()]
            )
    note = f"TLX's tallies are counted from the choices in {listing(names, 2, 30)}."
    note += " A row that lacks a choice has no weighted index."
    return replace(data, cells=cells, notes=(*data.notes, note))


def with_tallies_of_all(data: Data) -> Data:
    """One person's trials may share a row of tallies, which is labelled so."""
    fitting = columns_by_item(data, "TLX", ())
    if any(len(columns) != 1 for columns in fitting.values()):
        return data
    items = [columns[0] for columns in fitting.values()]
    labels = [cells for name, cells in data.cells.items() if name not in items]
    words = {cell for cells in labels for cell in set(cells) if TALLY_WORDS.search(fold(cell))}
    rows = {int(row) for cells in labels for word in words for row in np.flatnonzero(cells == word)}
    if len(rows) != 1 or not are_tallies(values_of(data, items)[[row := rows.pop()]]):
        return data
    rest = data.take(np.delete(np.arange(len(data)), row))
    tallies = {
        f"{item} tally": texts([data.cells[name][row]] * len(rest))
        for item, name in zip(_ITEMS, items, strict=True)
    }
    note = f"{data.place(row)} is taken as the tallies of all the others."
    return replace(rest, cells={**rest.cells, **tallies}, notes=(*data.notes, note))


def _winners(data: Data, column: str, codes: Sequence[str]) -> dict[str, str]:
    """The item that each of its cells names, if they all name one."""
    cells = [cell for cell in dict.fromkeys(data.cells[column]) if not is_blank(cell)]
    if not 0 < len(cells) <= 6:
        return {}
    pair = items_named(column, "TLX")
    coded = dict(zip(map(value_key, codes), pair, strict=False)) if len(pair) == 2 else {}
    # The column map has taught the items' names in the file's own language.
    taught = {fold(old): fold(new) for new, old in data.former.items() if fold(new) in _ITEMS}
    winners = {
        cell: coded.get(value_key(cell))
        or taught.get(fold(cell))
        or next(iter(items_named(cell, "TLX")), "")
        for cell in cells
    }
    return winners if all(winners.values()) and len({*winners.values()}) <= 2 else {}


def _refuse_repeated_pair(data: Data, winners: Mapping[str, Mapping[str, str]]) -> None:
    pairs = Counter(frozenset(won.values()) for won in winners.values())
    for pair in map(frozenset, combinations(_ITEMS, 2)):
        if pairs[pair] > 1:
            raise HraError(
                f"{data.origin} compares {' with '.join(sorted(pair))} twice among 15 choices. "
                "Each pair of TLX's items is compared once."
            )


def _refuse_coded(data: Data) -> None:
    """Headings that name two items, over cells that name neither."""
    paired = [name for name in data.columns if len(items_named(name, "TLX")) == 2]
    coded = [name for name in paired if len({*data.cells[name]} - {""}) <= 2]
    codes = sorted(set[str]().union(*(data.cells[name] for name in coded)) - {""})
    if len(coded) >= COMPARISONS and len(codes) == 2:
        raise HraError(
            f"{data.origin} has TLX's choices as {listing(codes)}, in {listing(coded, 2)}. If "
            f"{codes[0]} is the first item of a heading, give --choices {','.join(codes)}. "
            f"If it is the second, give --choices {','.join(codes[::-1])}."
        )

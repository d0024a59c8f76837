"""Which columns hold a questionnaire's items, and NASA-TLX's tallies. Where two could, it asks."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.evidence.data import Data
from hra.evidence.inputs import is_numeric
from networks.model import Array

# Each item with the words that its heading may have.
SART_ITEMS = {
    "instability": ("instability",),
    "variability": ("variability",),
    "complexity": ("complexity",),
    "arousal": ("arousal",),
    "spare capacity": ("spare",),
    "concentration": ("concentration",),
    "division of attention": ("division", "divided"),
    "quantity": ("quantity",),
    "quality": ("quality",),
    "familiarity": ("familiarity",),
}
ITEMS: dict[str, Mapping[str, Sequence[str]]] = {
    "SART": SART_ITEMS,
    # The later words are from its questions, for a heading that has only the question.
    "TLX": {
        "mental": ("mental",),
        "physical": ("physical",),
        "temporal": ("temporal", "hurried", "rushed", "timepressure"),
        "performance": ("performance", "howsuccessful"),
        "effort": ("effort", "howhard"),
        "frustration": ("frustrat", "insecure"),
    },
    "SPAM": {name: (name,) for name in ("monitoring", "planning", "intervention")},
}
# Each of TLX's six items is compared with the five others.
COMPARISONS, _MOST_WINS = 15, 5
TALLY_WORDS = re.compile(r"weight|tall(y|ies)|wins|pair|^(w|wt)$")
_FILLERS = re.compile(r"nasa|tlx|sart|spam|demands?|level|mental|capacity|of|attention")


class Columns(NamedTuple):
    """Both in the questionnaire's order."""

    items: list[str]
    tallies: list[str]


def find_columns(
    data: Data, name: str, items: Sequence[str] = (), tallies: Sequence[str] = ()
) -> Columns:
    """Empty if most items are not there. `items` and `tallies` are what the analyst has named."""
    fitting = columns_by_item(data, name, [*items, *tallies])
    if not items and 2 * sum(map(bool, fitting.values())) <= len(fitting):
        return Columns([], [])
    if name == "TLX" and not tallies:
        tallies = _tallies(data, fitting, has_items=bool(items))
        fitting = columns_by_item(data, name, [*items, *tallies])
    items = items or _only_set(data, name, fitting)
    if name == "TLX" and not tallies:
        _refuse_unnamed_tallies(data, items)
    return Columns(list(items), list(tallies))


def items_named(text: str, name: str) -> list[str]:
    """Of that questionnaire, in the order in which the text names them."""
    folded = fold(text)
    places = {
        item: min(folded.find(word) for word in words if word in folded)
        for item, words in ITEMS[name].items()
        if any(word in folded for word in words)
    }
    return sorted(places, key=places.__getitem__)


def columns_by_item(data: Data, name: str, taken: Sequence[str]) -> dict[str, list[str]]:
    """The columns that name each item. A heading that names two is the first one's."""
    fitting: dict[str, list[str]] = {item: [] for item in ITEMS[name]}
    for column in data.columns:
        if (named := items_named(column, name)) and column not in taken:
            fitting[named[0]].append(column)
    return {
        item: [column for column in columns if is_numeric(data.cells[column])] or columns
        for item, columns in fitting.items()
    }


def sets_of(name: str, fitting: Mapping[str, list[str]]) -> dict[str, dict[str, list[str]]]:
    """The columns by what their headings have besides the item, such as score or weight."""
    sets: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for item, columns in fitting.items():
        for column in columns:
            rest = re.sub("|".join([fold(item), *ITEMS[name][item]]), "", fold(column), count=1)
            sets[_FILLERS.sub("", rest)][item].append(column)
    return sets


def values_of(data: Data, columns: Sequence[str]) -> Array:
    return np.array(list(map(data.loose_numbers, columns))).T


def are_tallies(values: Array) -> bool:
    """Whether most rows share out 15 wins, or are those shares of 1."""
    rows = values[~np.isnan(values).any(1)]
    are_wins = (rows.sum(1) == COMPARISONS) & (rows <= _MOST_WINS).all(1)
    are_shares = (abs(rows.sum(1) - 1) < 0.031) & (rows < 0.35).all(1)
    return bool(2 * (are_wins | are_shares).sum() > len(rows))


def _tallies(data: Data, fitting: Mapping[str, list[str]], has_items: bool) -> list[str]:
    """The set whose numbers are tallies, or whose headings say so."""
    is_alone = not has_items and max(map(len, fitting.values())) == 1
    sets = sets_of("TLX", fitting)
    if max(map(len, fitting.values())) == min(map(len, fitting.values())) == 1:
        sets = {next(iter(sets)) if len(sets) == 1 else "": dict(fitting)}
    candidates = []
    for rest, by_item in sets.items():
        columns = [column for item_columns in by_item.values() for column in item_columns]
        is_whole = len(by_item) == len(columns) == len(fitting)
        is_headed = bool(TALLY_WORDS.search(rest)) and "weighted" not in rest
        if is_headed and not is_whole and len(by_item) > 1:
            raise HraError(
                f"{data.origin} has TLX's tallies for only some items: {listing(columns)}. "
                "Add the others, or name all six with --tallies."
            )
        if is_whole and (is_headed or are_tallies(values_of(data, columns))):
            candidates.append((columns, is_headed))
    if not candidates:
        return []
    columns, is_headed = candidates[0]
    # Ratings in words are passed over while the tallies stand among them.
    if is_alone and not all(columns_by_item(data, "TLX", columns).values()):
        values = values_of(data, columns)
        # One or two rows of ratings from 1 to 5 may sum to 15 by chance.
        is_chance = len(values) < 3 and (values >= 1).all()
        if not is_headed and is_chance:
            return []
        raise HraError(
            f"{data.origin}: {listing(columns, 2)} look like TLX's tallies, "
            "and no others like its ratings. Put the ratings beside them, "
            "or name the six ratings with --items, even if they are these."
        )
    if len(candidates) > 1:
        raise HraError(
            f"{data.origin}: {columns[0]} and {candidates[1][0][0]} may both be TLX's tallies. "
            "Name the six ratings with --items, and their tallies with --tallies."
        )
    return columns


def _only_set(data: Data, name: str, fitting: Mapping[str, list[str]]) -> list[str]:
    if lacking := [item for item, columns in fitting.items() if not columns]:
        raise HraError(
            f"{data.origin}: no one column holds the {name} item {listing(lacking)}. "
            f"Name it with `column_map`, as {lacking[0].split()[0]}=COLUMN, "
            f"or name all {len(fitting)} with --items."
        )
    are_named = any(name.casefold() in fold(c) for columns in fitting.values() for c in columns)
    chosen = []
    for item, columns in fitting.items():
        # Another measure may share an item's word, as task complexity and overall performance do.
        named = [column for column in columns if name.casefold() in fold(column)]
        leading = [column for column in columns if fold(column).startswith(ITEMS[name][item][0])]
        is_lone_rival = 2 * sum(len(rivals) > 1 for rivals in fitting.values()) < len(fitting)
        if is_lone_rival and are_named and named:
            columns = named
        elif is_lone_rival and "" in sets_of(name, {item: leading}):
            columns = leading
        if len(columns) > 1:
            raise HraError(
                f"{data.origin}: {columns[0]} and {columns[1]} both fit the {name} item {item}. "
                f"Name the columns to score with --items, in this order: {listing(fitting)}."
            )
        chosen += columns
    return chosen


def _refuse_unnamed_tallies(data: Data, items: Sequence[str]) -> None:
    """Six neighbouring columns that sum as tallies do, whatever their headings."""
    others = [name for name in data.columns if name not in items and is_numeric(data.cells[name])]
    values, count = values_of(data, others), len(items)
    for start in range(len(others) - count + 1):
        columns = others[start : start + count]
        are_headed = all(TALLY_WORDS.search(fold(name).rstrip("123456")) for name in columns)
        if are_headed or are_tallies(values[:, start : start + count]):
            raise HraError(
                f"{data.origin}: {listing(columns)} look like TLX's tallies, "
                "but their headings do not say of which items. "
                f"Name them with --tallies, in this order: {listing(ITEMS['TLX'])}."
            )


def sart_scales(items: Array) -> dict[str, Array]:
    demand, supply, understanding = (part.sum(1) for part in np.split(items, [3, 7], axis=1))
    index = understanding - (demand - supply)
    return {"index": index, "demand": demand, "supply": supply, "understanding": understanding}

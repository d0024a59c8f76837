"""The options that may name a questionnaire's columns, where the headings do not settle them."""

from itertools import product

from hra.base.names import listing
from hra.evidence.data import Data
from hra.evidence.inputs import is_numeric
from hra.evidence.questionnaire_items import ITEMS, are_tallies, items_named, values_of
from hra.tables.item_blocks import numeric_blocks
from hra.tables.layout import as_option
from hra.tables.ranges import runs_in

_MOST_ROWS = 40


def item_offers(data: Data) -> str:
    """Neighbouring columns that are as many as its items, and in whose headings nothing speaks
    against their order."""
    header = list(data.cells)
    numeric = {i: cells for i, cells in enumerate(data.cells.values()) if is_numeric(cells)}
    stretches = [*numeric_blocks(header, numeric), *runs_in(list(numeric))]
    blocks = [[header[column] for column in block] for block in stretches]
    offers = []
    for name in ("TLX", "SART"):
        items = list(ITEMS[name])
        windows = [header[i : i + len(items)] for i in numeric if i + len(items) - 1 in numeric]
        sets = [columns for columns in windows if 2 * _in_place(columns, name) > len(items)]
        sets = sets or [b for b in blocks if len(b) == len(items) and _in_place(b, name) >= 0]
        tallies = [c for c in sets if name == "TLX" and are_tallies(values_of(data, c))]
        if ratings := [columns for columns in sets if columns not in tallies]:
            options = as_option("--items", data.letters(ratings[0]))
            if len(tallies) == 1:
                options += f" {as_option('--tallies', data.letters(tallies[0]))}"
            offers.append(
                f" If {listing(ratings[0], 2, 30)} are {name}'s items in the order "
                f"{listing(items)}, give {options}."
            )
    return "".join(offers)


def _in_place(columns: list[str], name: str) -> int:
    """How many name the item of their position. It is −1 if one names only others."""
    named = [(item, items_named(c, name)) for item, c in zip(ITEMS[name], columns, strict=True)]
    if any(own and item not in own for item, own in named):
        return -1
    return sum(bool(own) for _, own in named)


def turning_offer(tables: list[Data]) -> str:
    """Where the items' names run down a column."""
    for data, name in product(tables, ITEMS):
        for cells in data.cells.values():
            named = {items[0] for cell in cells[:_MOST_ROWS] if (items := items_named(cell, name))}
            if len(named) == len(ITEMS[name]):
                return " If each person has a column, give --transpose."
    return ""

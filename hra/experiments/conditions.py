"""A questionnaire that one row answers several times, as for conditions side by side."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.evidence.data import Data
from hra.evidence.questionnaire_items import (
    COMPARISONS,
    ITEMS,
    TALLY_WORDS,
    Columns,
    are_tallies,
    columns_by_item,
    items_named,
    sets_of,
    values_of,
)
from networks.model import Array

_PRODUCTS = re.compile(r"weighted|adjusted|product")
_ABBREVIATIONS = {
    "mental": ("md",),
    "physical": ("pd",),
    "temporal": ("td",),
    "performance": ("op", "pe", "per", "perf", "pf", "p"),
    "effort": ("ef", "eff", "e"),
    "frustration": ("fr", "fru", "fl", "f"),
}


def with_plain_headings(data: Data) -> Data:
    """A survey's question follows its code, and TLX's usual abbreviations are written out."""
    words = {name: re.split(r"([\W_]+)", name) for name in data.cells}
    every = {word.casefold() for heading in words.values() for word in heading}
    long = {short: item for item, shorts in _ABBREVIATIONS.items() for short in shorts}
    long = long if {"md", "pd", "td"} <= every else {}

    def plain(name: str) -> str:
        question = data.questions.get(name, "")
        if any(items_named(question, q) and not items_named(name, q) for q in ITEMS):
            return f"{name} {question}"
        spelt = "".join(long.get(word.casefold(), word) for word in words[name])
        return name if spelt in data.cells else spelt

    return replace(data, cells={plain(name): cells for name, cells in data.cells.items()})


def by_condition(data: Data, name: str) -> dict[str, Columns]:
    """Empty unless each item has several columns, and they fall into whole sets."""
    if len(sets := _whole_sets(data, name)) < 2:
        return {}
    if name != "TLX":
        return {label: Columns(columns, []) for label, columns in sets.items()}
    tallies = {
        label: columns for label, columns in sets.items() if _hold_tallies(data, label, columns)
    }
    ratings = {
        label: columns
        for label, columns in sets.items()
        if label not in tallies and not _are_products(data, label, columns, sets, tallies)
    }
    if any(_are_near_tallies(values_of(data, columns)) for columns in ratings.values()):
        return {}
    if len(tallies) <= 1:
        return {label: Columns(c, next(iter(tallies.values()), [])) for label, c in ratings.items()}
    by_label = {TALLY_WORDS.sub("", fold(label)): columns for label, columns in tallies.items()}
    own = [[c for rest, c in by_label.items() if rest and rest in fold(label)] for label in ratings]
    if len(tallies) != len(ratings):
        raise HraError(
            f"{data.origin} has TLX's ratings {len(ratings)} time(s), and tallies {len(tallies)} "
            f"times: {listing(columns[0] for columns in tallies.values())}. "
            "Name the six ratings with --items, and their tallies with --tallies."
        )
    paired = [c[0] for c in own] if all(len(c) == 1 for c in own) else list(tallies.values())
    return {label: Columns(c, t) for (label, c), t in zip(ratings.items(), paired, strict=True)}


def _whole_sets(data: Data, name: str) -> dict[str, list[str]]:
    """By what their headings share, or else by their order."""
    fitting = columns_by_item(data, name, ())
    if len({*map(len, fitting.values())}) > 1:
        whole = [s for s in sets_of(name, fitting).values() if len(s) == len(fitting)]
        sets = [[c for columns in s.values() for c in columns] for s in whole]
        sets = sets if all(len(columns) == len(fitting) for columns in sets) else []
    else:
        alike = [
            [c for columns in s.values() for c in columns] for s in sets_of(name, fitting).values()
        ]
        is_named = all(
            len({*(items_named(c, name)[0] for c in s)}) == len(s) == len(fitting) for s in alike
        )
        sets = (
            alike
            if is_named
            else [list(columns) for columns in zip(*fitting.values(), strict=True)]
        )
    labels = [_label(columns) for columns in sets]
    if len({*map(fold, labels)}) < len(labels):
        labels = [f"{label} set {number}".strip() for number, label in enumerate(labels, 1)]
    return {label or "unlabelled": columns for label, columns in zip(labels, sets, strict=True)}


def _label(headings: Sequence[str]) -> str:
    """The words with which they all begin and end."""
    words = [re.findall(r"[^\W_]+", re.sub(r"(?<=[^\W\d])(?=\d+$)", " ", h)) for h in headings]
    ends = _shared_start([heading[::-1] for heading in words])[::-1]
    return " ".join([*_shared_start(words), *ends])


def _shared_start(headings: Sequence[Sequence[str]]) -> list[str]:
    shared = takewhile(lambda words: len({*words}) == 1, zip(*headings, strict=False))
    return [words[0] for words in shared]


def _hold_tallies(data: Data, label: str, columns: Sequence[str]) -> bool:
    is_headed = TALLY_WORDS.search(fold(label)) and not _PRODUCTS.search(fold(label))
    return bool(is_headed) or are_tallies(values_of(data, columns))


def _are_near_tallies(values: Array) -> bool:
    """Tallies with a slip must not pass for the ratings of another condition."""
    rows = values[~np.isnan(values).any(1)]
    is_near = (rows <= 5).all(1) & (abs(rows.sum(1) - COMPARISONS) <= 1)
    return bool(len(rows) and is_near.mean() > 0.8)


def _are_products(
    data: Data,
    label: str,
    columns: list[str],
    sets: dict[str, list[str]],
    tallies: dict[str, list[str]],
) -> bool:
    """Of ratings and their tallies, as workings."""
    values = values_of(data, columns)
    others = (c for other, c in sets.items() if other != label and other not in tallies)
    products = [values_of(data, c) * values_of(data, t) for c in others for t in tallies.values()]
    shares = (
        np.isclose(values, p / by, atol=0.51).mean() for p in products for by in (1, COMPARISONS)
    )
    return bool(_PRODUCTS.search(fold(label))) or any(share > 0.9 for share in shares)

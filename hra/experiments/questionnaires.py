"""Scores from the raw items of SART, NASA-TLX, SPAM and SAGAT."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from event_reports.grid import fold, listing
from event_reports.numbers import to_number
from hra.errors import HraError
from hra.evidence.data import (
    SCENARIOS,
    Data,
    column_for,
    is_blank,
    label_key,
    name_key,
    same_spelling,
)
from hra.experiments.joining import PARTICIPANTS, read_sheets
from hra.files import PathLike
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
_ITEMS: dict[str, Mapping[str, Sequence[str]]] = {
    "SART": SART_ITEMS,
    "TLX": {
        n: (n,) for n in ("mental", "physical", "temporal", "performance", "effort", "frustration")
    },
    "SPAM": {name: (name,) for name in ("monitoring", "planning", "intervention")},
}
_SAME_WITHIN = 0.0051
_RIGHT = {"1": 1.0, "yes": 1.0, "true": 1.0, "correct": 1.0, "right": 1.0, "y": 1.0}
_WRONG = {"0": 0.0, "no": 0.0, "false": 0.0, "incorrect": 0.0, "wrong": 0.0, "n": 0.0}


@dataclass(frozen=True)
class Scores:
    """One questionnaire. Each row has its `keys`, and its index first among its `scales`.

    Where the table has an index of its own, `agreeing` counts the rows that match it, and
    `differing` has each other row's place, its index and ours.
    """

    name: str
    origin: str
    keys: dict[str, list[str]]
    scales: dict[str, list[float | None]]
    agreeing: int | None = None
    differing: tuple[tuple[str, float | None, float | None], ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def header(self) -> list[str]:
        return [*self.keys, *self.scales]

    @property
    def rows(self) -> list[tuple[Any, ...]]:
        return list(zip(*self.keys.values(), *self.scales.values(), strict=True))

    def to_dict(self) -> dict[str, Any]:
        rows = [dict(zip(self.header, row, strict=True)) for row in self.rows]
        differing = [
            dict(zip(("place", "stated", "scored"), d, strict=True)) for d in self.differing
        ]
        own = {"name": self.name, "origin": self.origin, "agreeing": self.agreeing}
        return own | {"differing": differing, "notes": self.notes, "rows": rows}


def score_questionnaires(
    table: PathLike,
    reverse_performance: float | None = None,
    sheets: str | None = None,
    encoding: str | None = None,
) -> list[Scores]:
    """Each that the table's headings show. `reverse_performance` is the sum of the two ends of
    TLX's scale, such as 8 for 1 to 7, and turns that item round."""
    if reverse_performance is not None and not 0 < reverse_performance < np.inf:
        raise HraError("To reverse performance, give the sum of the scale's ends: 8 for 1 to 7.")
    found = []
    for data in read_sheets(table, sheets, encoding).values():
        found += list(_sagat(data))
        for name in _ITEMS:
            if columns := item_columns(data, name):
                found.append(_scored(data, name, columns, reverse_performance))
    if not found:
        raise HraError(
            f"{Path(table).name} has no questionnaire. Head the columns with the items of SART "
            "(instability…), TLX (mental…) or SPAM (monitoring…), or for SAGAT answer and truth."
        )
    return found


def item_columns(data: Data, name: str) -> list[str]:
    """In the questionnaire's order, or none if most of its items are not there."""
    found = {}
    for item, words in _ITEMS[name].items():
        own = [c for c in data.columns if any(word in fold(c) for word in words)]
        # Another measure may share an item's word, as complexity and performance do.
        own = [c for c in own if name.casefold() in fold(c)] or own
        found[item] = [c for c in own if fold(c).removesuffix("demand") == fold(item)] or own
    if 2 * sum(map(bool, found.values())) <= len(found):
        return []
    if unclear := [item for item, own in found.items() if len(own) != 1]:
        raise HraError(
            f"{data.origin}: no one column holds the {name} item {listing(unclear)}. Head it as "
            f"{name} {unclear[0]}."
        )
    return [own[0] for own in found.values()]


def sart_scales(items: Array) -> dict[str, Array]:
    demand, supply, understanding = (part.sum(1) for part in np.split(items, [3, 7], axis=1))
    index = understanding - (demand - supply)
    return {"index": index, "demand": demand, "supply": supply, "understanding": understanding}


def _listed(values: Array) -> list[float | None]:
    return [None if np.isnan(each) else each for each in values.tolist()]


def _keys(data: Data) -> list[str]:
    usual = (PARTICIPANTS, ("group",), SCENARIOS)
    return list(filter(None, (column_for(data, None, each) for each in usual)))


def _scored(data: Data, name: str, columns: Sequence[str], reverse: float | None) -> Scores:
    items, notes = np.column_stack(list(map(data.measures, columns))), list(data.notes)
    top = {"SART": 7, "TLX": 100}.get(name, np.inf)
    # SART is also given on a scale to 100, and then most answers lie above 7.
    top = 100 if name == "SART" and (items > 7).sum() > (items <= 7).sum() else top
    top = 21 if name != "SART" and (items <= 7).sum() > 4 * (items > 7).sum() else top
    top = min(top, reverse) if name == "TLX" and reverse else top
    # Seven points run from 1 to 7 or from 0 to 6, so a 0 beside a 7 stands for no answer.
    bottom = int(top == 7 and (items == 7).any())
    if len(wrong := np.argwhere((items < bottom) | (items > top))):
        row, column = wrong[0]
        raise HraError(
            f"{data.place(row)}, column {columns[column]}: {items[row, column]:g} is off the scale "
            f"of {name}. Leave a missing answer empty."
        )
    answered = (~np.isnan(items)).sum(1)
    if name == "TLX" and reverse is not None:
        items[:, 3] = reverse - items[:, 3]
        notes.append(f"TLX's performance is reversed, as {reverse:g} less the answer.")
    if name == "SPAM":
        scales = {"index": np.nansum(items, 1) / np.where(answered, answered, np.nan)}
    else:
        scales = sart_scales(items) if name == "SART" else {"index": items.mean(1)}
    keys = {key: list(data.cells[key]) for key in _keys(data)}
    if not column_for(data, None, PARTICIPANTS):
        keys["line"] = list(map(str, data.lines))
    named = {f"{name} {scale}": _listed(values) for scale, values in scales.items()}
    own = next(filter(None, (data.find(f"{name} {end}") for end in ("index", "score", ""))), None)
    if own is None:
        return Scores(name, data.origin, keys, named, notes=tuple(notes))
    ours, theirs = scales["index"], data.numbers(own)
    same = np.abs(ours - theirs) <= _SAME_WITHIN
    differing = tuple(
        (
            f"line {data.lines[row]}: {' '.join(c[row] for c in keys.values())}",
            *_listed(np.array([theirs[row], ours[row]])),
        )
        for row in np.flatnonzero(~same & ~(np.isnan(ours) & np.isnan(theirs)))
    )
    return Scores(name, data.origin, keys, named, int(same.sum()), differing, tuple(notes))  # type: ignore[arg-type]


def _marks(data: Data) -> list[float] | None:
    """1 for each query that was answered rightly. No answer is a wrong one."""
    answer = column_for(data, None, ("answer", "response"))
    truth = column_for(data, None, ("truth", "correct answer", "actual", "true value"))
    if answer and not truth and (correct := data.find("correct")):
        answers, keys = ({*map(name_key, data.cells[each])} - {""} for each in (answer, correct))
        if keys <= (_RIGHT | _WRONG).keys() and answers <= keys | {"yes", "no"} and answers & keys:
            raise HraError(
                f"{data.origin}: {correct} may hold the right answers, or whether each was right. "
                f"Head it truth, or remove {answer}."
            )
        truth = None if keys <= (_RIGHT | _WRONG).keys() else correct
    if answer and truth:
        allowed = data.numbers("tolerance") if data.find("tolerance") else np.zeros(len(data))
        marks = []
        for row, pair in enumerate(zip(data.cells[answer], data.cells[truth], strict=True)):
            if is_blank(pair[1]):
                raise HraError(f"{data.place(row)}: {truth} is empty. Give the right answer.")
            given, right = map(to_number, pair)
            if unclear := data.doubtful.intersection(pair):
                raise HraError(f"{data.place(row)}: {min(unclear)} is unclear. Write it as 1234.5.")
            if given is None and right is not None and any(map(str.isdigit, pair[0])):
                raise HraError(
                    f"{data.place(row)}: {pair[0][:40]} is not a plain number, as the truth is."
                )
            if given is None or right is None:
                marks.append(float(label_key(pair[0]) == label_key(pair[1])))
            else:
                marks.append(float(abs(given - right) <= np.nan_to_num(allowed[row]) + 1e-9))
        return marks
    if not (correct := data.find("correct")):
        return None
    known = _RIGHT | _WRONG | {"": 0.0}
    for row, cell in enumerate(data.cells[correct]):
        if name_key(cell) not in known:
            raise HraError(
                f"{data.place(row)}: {cell[:40]} is neither right nor wrong. Write 1 or 0."
            )
    return [known[name_key(cell)] for cell in data.cells[correct]]


def _sagat(data: Data) -> Iterator[Scores]:
    """From a row for each query: the share that is right, in all and at each level."""
    if (marks := _marks(data)) is None:
        return
    columns, level = _keys(data), data.find("level")
    for column in columns:
        if 0 < sum(blank := list(map(is_blank, data.cells[column]))) < len(data):
            raise HraError(f"{data.place(blank.index(True))}: {column} is empty. Fill it in.")
    rows: dict[tuple[str, ...], list[int]] = {}
    for row in range(len(data)):
        rows.setdefault(tuple(name_key(data.cells[c][row]) for c in columns), []).append(row)
    levels = list(map(label_key, same_spelling(data.cells[level]))) if level else [""] * len(data)
    scales = {}
    for name in (None, *sorted(set(levels) - {""})):
        own = (
            [marks[row] for row in each if name in (None, levels[row])] for each in rows.values()
        )
        scales[f"SAGAT {f'level {name}' if name else 'index'}"] = [
            sum(m) / len(m) if m else None for m in own
        ]
    keys = {column: [data.cells[column][each[0]] for each in rows.values()] for column in columns}
    notes = (*data.notes, "A query without an answer counts as wrong.")
    yield Scores("SAGAT", data.origin, keys, scales, notes=notes)


def write_scores(path: PathLike, scores: Sequence[Scores], *inputs: PathLike) -> Path:
    """One row for each participant and scenario, unless that would hide a second score."""
    from hra.report.exports import write_rows

    merged: dict[object, dict[str, Any]] = {}
    for each in scores:
        for number, cells in enumerate(each.rows):
            key: object = (*map(fold, each.keys), *map(name_key, cells[: len(each.keys)]))
            # Line 2 of another sheet may be another person's.
            key = (key, each.origin) if "line" in each.keys else key
            if each.scales.keys() & merged.get(key, {}).keys():
                key = (key, each.origin, each.name, number)
            merged[key] = dict(zip(each.header, cells, strict=True)) | merged.get(key, {})
    header = list(
        dict.fromkeys(k for part in ("keys", "scales") for s in scores for k in getattr(s, part))
    )
    rows = [list(map(row.get, header)) for row in merged.values()]
    return write_rows(path, "Scores", header, rows, inputs)

"""Scores from the raw items of SART, NASA-TLX, SPAM and SAGAT."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from hra.base.errors import HraError
from hra.base.files import PathLike
from hra.base.names import fold, listing
from hra.base.parameters import Ask
from hra.base.validation import validated
from hra.evidence.data import Data, name_key
from hra.evidence.questionnaire_items import COMPARISONS, ITEMS, Columns, find_columns, sart_scales
from hra.experiments.arguments import Ids, Person, Sheets, TablePath
from hra.experiments.design import Design
from hra.experiments.results import Scores
from hra.experiments.sagat import score_sagat
from hra.experiments.sheets import key_columns, read_sheets
from hra.tables.layout import Layout
from hra.tables.writing import write_rows
from networks.model import Array

_REVERSE = Ask(
    "Reverse TLX", "Turn TLX's performance round: the sum of its scale's ends.", metavar="SUM"
)
_ITEMS = Ask(help="One questionnaire's columns, in its order.", commas=True, empty="by headings")
_TALLIES = Ask(help="TLX's six tallies, in the order of its items.", commas=True)
_SAME_WITHIN = 0.0051
_PERFORMANCE = list(ITEMS["TLX"]).index("performance")


def score_questionnaires(
    table: TablePath,
    reverse_performance: Annotated[float | None, _REVERSE] = None,
    sheets: Sheets = None,
    encoding: str | None = None,
    *,
    items: Annotated[Sequence[str], _ITEMS] = (),
    tallies: Annotated[Sequence[str], _TALLIES] = (),
    person: Person = None,
    ids: Ids = None,
    layout: Layout | None = None,
) -> list[Scores]:
    """Each that the table's headings show."""
    if reverse_performance is not None and not 0 < reverse_performance < np.inf:
        raise HraError("To reverse performance, give the sum of the scale's ends: 8 for 1 to 7.")
    stated = {"sheets": sheets, "encoding": encoding, "person": person, "ids": ids}
    design = validated(Design, stated | {"layout": layout})
    tables = list(read_sheets(table, design).values())
    _check_named(tables, items, tallies, person)
    scores = []
    for data in tables:
        scores += _sheet(data, design, items, tallies, reverse_performance)
    if not scores:
        raise HraError(
            f"{Path(table).name} has no questionnaire. "
            "Head the columns with the items of SART (instability…), "
            "TLX (mental…) or SPAM (monitoring…), or for SAGAT answer and truth. "
            "Or name the items with `items`."
        )
    if (tallies or reverse_performance) and not any(scored.name == "TLX" for scored in scores):
        raise HraError("There are no ratings of TLX to weigh or reverse. Name them with `items`.")
    return scores


def _check_named(
    tables: list[Data], items: Sequence[str], tallies: Sequence[str], person: str | None
) -> None:
    counts = {len(questionnaire) for questionnaire in ITEMS.values()}
    if items and (len(items) not in counts or len({*items}) < len(items)):
        raise HraError("`items` takes 10 different columns for SART, 6 for TLX or 3 for SPAM.")
    if tallies and (len({*tallies} - {*items}) != len(tallies) or len(tallies) != 6):
        raise HraError("`tallies` takes 6 different columns, none of which holds a rating.")
    for names in (items, tallies, [person] if person else []):
        if names and not any(_columns_in(data, names) for data in tables):
            closest = max(tables, key=lambda data: sum(bool(data.find(name)) for name in names))
            for name in names:
                closest.require(name)


def _columns_in(data: Data, names: Sequence[str]) -> list[str]:
    """All of them as this sheet heads them, or none."""
    columns = list(filter(None, map(data.find, names)))
    return columns if len(columns) == len(names) else []


def _sheet(
    data: Data, design: Design, items: Sequence[str], tallies: Sequence[str], reverse: float | None
) -> list[Scores]:
    scores, used = [], list[str | None](key_columns(data, design))
    if sagat := score_sagat(data, design):
        scores.append(sagat[0])
        used += sagat[1]
    for name, words in ITEMS.items():
        named = _columns_in(data, items) if len(items) == len(words) else []
        named_tallies = _columns_in(data, tallies) if name == "TLX" else []
        if (columns := find_columns(data, name, named, named_tallies)).items:
            scores.append(_scored(data, design, name, columns, reverse))
            used += [*columns.items, *columns.tallies, _own_index(data, name)]
    unused = [name for name in data.columns if name not in used and any(data.cells[name])]
    notes = [f"No part of any score: {listing(unused)}."] if unused else []
    return [replace(scored, notes=(*scored.notes, *notes)) for scored in scores]


def _listed(values: Array) -> list[float | None]:
    return [None if np.isnan(value) else value for value in values.tolist()]


def _answers(data: Data, name: str, columns: Sequence[str], reverse: float | None) -> Array:
    items = np.column_stack(list(map(data.measures, columns)))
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
            f"{data.place(row)}, column {columns[column]}: "
            f"{items[row, column]:g} is off the scale of {name}. "
            "Leave a missing answer empty, or name its code with `missing`."
        )
    return items


def _weights(data: Data, columns: Sequence[str]) -> Array:
    """Each item's share of the 15 comparisons, from its tally or from that share, rounded."""
    tallies = np.column_stack(list(map(data.numbers, columns)))
    are_shares = np.asarray(np.nansum(tallies, 1) < 1.5)
    tallies[are_shares] *= COMPARISONS
    wins = np.round(tallies)
    is_wrong = (abs(tallies - wins) > np.where(are_shares, 0.11, 0)[:, None]) | (wins < 0)
    is_wrong = (is_wrong | (wins >= len(columns))).any(1) | (np.nansum(wins, 1) != COMPARISONS)
    if len(wrong := np.flatnonzero(is_wrong & ~np.isnan(tallies).all(1))):
        cells = ", ".join(data.cells[name][wrong[0]] or "–" for name in columns)
        raise HraError(
            f"{data.place(wrong[0])}: TLX's tallies ({listing(columns, 2)}) are {cells}, "
            f"but they are whole numbers from 0 to 5 that sum to {COMPARISONS}. "
            "Correct them, or empty all six."
        )
    # An empty tally beside five that sum to 15 can only be 0.
    is_empty = np.isnan(tallies).all(1, keepdims=True)
    return np.where(is_empty, np.nan, np.nan_to_num(wins) / COMPARISONS)


def _refuse_rows_of_tallies(data: Data, items: Array) -> None:
    """Some sheets give each person a row of ratings, and under it one of tallies."""
    are_tallies = (items <= 5).all(1) & (items % 1 == 0).all(1) & (items.sum(1) == COMPARISONS)
    rows = np.flatnonzero(are_tallies)
    is_telling = len(rows) > 2 or (items[~are_tallies] > 10).any()
    if len(rows) and 0.4 <= are_tallies.mean() <= 0.6 and is_telling:
        lines = [data.lines[row] for row in rows]
        if not {*lines} <= {*data.layout.kept}:
            raise HraError(
                f"{data.place(rows[0])}: "
                f"this row and {len(rows) - 1} more sum to {COMPARISONS}, as TLX's tallies do. "
                "For the weighted index, put them in six columns beside the ratings. "
                f"For the raw one give {data.layout.skipping(lines)}, "
                f"or if they are ratings {data.layout.keeping(lines)}."
            )


def _scales(
    data: Data, name: str, columns: Columns, reverse: float | None, notes: list[str]
) -> dict[str, Array]:
    items = _answers(data, name, columns.items, reverse)
    if name == "SART":
        return sart_scales(items)
    if name == "SPAM":
        answered = (~np.isnan(items)).sum(1)
        return {"index": np.nansum(items, 1) / np.where(answered, answered, np.nan)}
    _refuse_rows_of_tallies(data, items)
    if reverse is not None:
        items[:, _PERFORMANCE] = reverse - items[:, _PERFORMANCE]
        notes.append(f"TLX's performance is reversed, as {reverse:g} less the answer.")
    if not columns.tallies:
        return {"index": items.mean(1)}
    notes.append(
        f"TLX's index is the raw mean of {listing(columns.items)}. "
        f"The weighted one takes its tallies from {listing(columns.tallies)}."
    )
    return {"index": items.mean(1), "weighted": (items * _weights(data, columns.tallies)).sum(1)}


def _own_index(data: Data, name: str) -> str | None:
    return next(filter(None, (data.find(f"{name} {end}") for end in ("index", "score", ""))), None)


def _scored(
    data: Data, design: Design, name: str, columns: Columns, reverse: float | None
) -> Scores:
    notes = list(data.notes)
    scales = _scales(data, name, columns, reverse, notes)
    person, scenario, group = key_columns(data, design)
    keys = {key: list(data.cells[key]) for key in (person, group, scenario) if key}
    if not person:
        keys["line"] = list(map(str, data.lines))
    named = {f"{name} {scale}": _listed(values) for scale, values in scales.items()}
    if (stated := _own_index(data, name)) is None:
        return Scores(name, data.origin, keys, named, notes=tuple(notes))
    theirs = data.numbers(stated)
    indexes = [scale for scale in ("index", "weighted") if scale in scales]
    closest = max(indexes, key=lambda scale: (abs(scales[scale] - theirs) <= _SAME_WITHIN).sum())
    if len(indexes) > 1:
        notes.append(f"The table's own {stated} is compared with TLX {closest}.")
    ours = scales[closest]
    same = np.abs(ours - theirs) <= _SAME_WITHIN
    differing = tuple(
        (f"line {data.lines[row]}: {' '.join(cells[row] for cells in keys.values())}", *pair)
        for row, pair in enumerate(zip(_listed(theirs), _listed(ours), strict=True))
        if not same[row] and pair != (None, None)
    )
    return Scores(name, data.origin, keys, named, int(same.sum()), differing, tuple(notes))


def write_scores(path: PathLike, scores: Sequence[Scores], *inputs: PathLike) -> Path:
    """One row for each participant and scenario, unless that would hide a second score."""
    merged: dict[object, dict[str, Any]] = {}
    for scored in scores:
        for number, cells in enumerate(scored.rows):
            key: object = (*map(fold, scored.keys), *map(name_key, cells[: len(scored.keys)]))
            # Line 2 of another sheet may be another person's.
            key = (key, scored.origin) if "line" in scored.keys else key
            if scored.scales.keys() & merged.get(key, {}).keys():
                key = (key, scored.origin, scored.name, number)
            merged[key] = dict(zip(scored.header, cells, strict=True)) | merged.get(key, {})
    keys = [name for scored in scores for name in scored.keys]
    header = list(dict.fromkeys(keys + [name for scored in scores for name in scored.scales]))
    rows = [list(map(row.get, header)) for row in merged.values()]
    return write_rows(path, "Scores", header, rows, inputs)

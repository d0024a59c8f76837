"""Scores from the raw items of SART, NASA-TLX, SPAM and SAGAT."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np

from hra.base.errors import HraError
from hra.base.files import PathLike
from hra.base.names import fold, free_name, listing
from hra.base.numbers import to_number
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.validation import validated
from hra.evidence.data import Data, is_blank, name_key
from hra.evidence.inputs import is_numeric
from hra.evidence.questionnaire_items import (
    COMPARISONS,
    ITEMS,
    Columns,
    find_columns,
    sart_scales,
)
from hra.experiments.arguments import Ids, Person, Sheets, TablePath
from hra.experiments.conditions import by_condition, with_plain_headings
from hra.experiments.design import Design
from hra.experiments.item_offers import item_offers, turning_offer
from hra.experiments.pair_choices import with_tallies, with_tallies_of_all
from hra.experiments.results import Scores
from hra.experiments.sagat import score_sagat
from hra.experiments.sheets import key_columns, read_sheets
from hra.tables.frames import as_path
from hra.tables.layout import Layout
from hra.tables.worded_columns import scale_remedy
from hra.tables.writing import write_rows
from networks.model import Array

_REVERSE = Ask(
    "Reverse TLX", "Turn TLX's performance round: the sum of its scale's ends.", metavar="SUM"
)
_ITEMS = Ask(
    help="One questionnaire's columns in its order, by their headings or as C:H.",
    metavar="COL,COL",
    commas=True,
    empty="by headings",
)
_TALLIES = Ask(help="TLX's six tallies, in the order of its items.", metavar="COL,COL", commas=True)
_CHOICES = Ask(help="The codes for the first and the second item of a pair of TLX's.", commas=True)
_HIGHEST = Ask(help="The top of the answers' scale.", empty="as the answers show")
Items = Annotated[Sequence[str], _ITEMS]
Tallies = Annotated[Sequence[str], _TALLIES]
ChoiceCodes = Annotated[Sequence[str], _CHOICES]
_SAME_WITHIN = 0.0051
# A table's own index may be on another scale: its answers' times the first, plus the second.
_RESCALINGS = (
    (1, 0), (5, 0), (10, 0), (100, 0), (6, 0), (5, -5), (100 / 7, 0), (100 / 6, -100 / 6),
    (100 / 21, 0), (20, 0), (25, -25), (100 / 9, -100 / 9), (0.01, 0), (COMPARISONS, 0),
)  # fmt: skip
_MOST_WORDS, _FEWEST_TO_CORRELATE = 25, 10
# SD or SE alone may be somebody's initials.
_SPREAD = re.compile(
    r"\w[\W_]+(SD|SE|SEM)\b|\b(SD|SE|SEM)[\W_]+[^\W\d]|(?i:\bst(an)?d(ard)?\W*(dev|err))"
)
_PERFORMANCE = list(ITEMS["TLX"]).index("performance")


class _Scale(NamedTuple):
    """What the analyst has said of the answers."""

    reverse: float | None
    highest: float | None


@public
def score_questionnaires(
    table: TablePath,
    reverse_performance: Annotated[float | None, _REVERSE] = None,
    sheets: Sheets = None,
    encoding: str | None = None,
    *,
    items: Items = (),
    tallies: Tallies = (),
    person: Person = None,
    ids: Ids = None,
    layout: Layout | None = None,
    choices: ChoiceCodes = (),
    highest: Annotated[float | None, _HIGHEST] = None,
) -> list[Scores]:
    """Each that the table's headings show.

    >>> items = ["mental", "physical", "temporal", "performance", "effort", "frustration"]
    >>> answers = pd.DataFrame([[30, 40, 50, 60, 70, 50]], columns=items)
    >>> (tlx,) = hra.score_questionnaires(answers)
    >>> next(iter(tlx.scales.values()))
    [50.0]
    """
    if reverse_performance is not None and not 0 < reverse_performance < np.inf:
        raise HraError("To reverse performance, give the sum of the scale's ends: 8 for 1 to 7.")
    stated = {"sheets": sheets, "encoding": encoding, "person": person, "ids": ids}
    design = validated(Design, stated | {"layout": layout})
    if choices and len({*choices}) != 2:
        raise HraError("`choices` takes two codes: that of a pair's first item, and of its second.")
    tables = list(read_sheets(table, design, may_repeat=True).values())
    items, tallies = tables[0].named(items), tables[0].named(tallies)
    _check_named(tables, items, tallies, person)
    scale, scores = _Scale(reverse_performance, highest), []
    for data in tables:
        data = data if tallies else with_tallies_of_all(with_tallies(data, choices))
        data = data if items or tallies else with_plain_headings(data)
        scores += _sheet(data, design, items, tallies, scale)
    if not scores:
        raise HraError(
            f"{as_path(table).name} has no questionnaire. "
            "Head the columns with the items of SART (instability…), "
            "TLX (mental…) or SPAM (monitoring…), or for SAGAT answer and truth. "
            "Or name the items with `items`, or one by one with `column_map`."
            + (turning_offer(tables) or "".join(map(item_offers, tables[:1])))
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
    data: Data, design: Design, items: Sequence[str], tallies: Sequence[str], scale: _Scale
) -> list[Scores]:
    scores, used = [], list[str | None](key_columns(data, design))
    if sagat := score_sagat(data, design):
        scores.append(sagat[0])
        used += sagat[1]
    for name, words in ITEMS.items():
        named = _columns_in(data, items) if len(items) == len(words) else []
        named_tallies = _columns_in(data, tallies) if name == "TLX" else []
        sets = {} if named or named_tallies else by_condition(data, name)
        if len(sets) > 1:
            scores.append(_side_by_side(data, design, name, sets, scale))
        elif (
            only := next(iter(sets.values()), None) or _found(data, name, named, named_tallies)
        ).items:
            sets, own = {"": only}, _own_index(data, name)
            scores.append(_scored(data, design, name, only, scale, own))
            used.append(own)
        used += (
            column for columns in sets.values() for column in (*columns.items, *columns.tallies)
        )
    unused = [name for name in data.columns if name not in used and any(data.cells[name])]
    notes = [f"No part of any score: {listing(unused)}."] if unused else []
    notes += [f"The items are, as asked: {listing(items, 10)}."] if _columns_in(data, items) else []
    return [replace(scored, notes=(*scored.notes, *notes), unused=(*unused,)) for scored in scores]


def _found(data: Data, name: str, items: Sequence[str], tallies: Sequence[str]) -> Columns:
    try:
        return find_columns(data, name, items, tallies)
    except HraError as error:
        raise HraError(f"{error}{'' if items else item_offers(data)}") from None


def _side_by_side(
    data: Data, design: Design, name: str, sets: Mapping[str, Columns], scale: _Scale
) -> Scores:
    """A row for each person and condition."""
    each = [_scored(data, design, name, columns, scale, None) for columns in sets.values()]
    keys = {key: cells * len(each) for key, cells in each[0].keys.items()}
    keys[free_name("condition", keys)] = [label for label in sets for _ in range(len(data))]
    scales = {key: [v for scored in each for v in scored.scales[key]] for key in each[0].scales}
    notes = [note for scored in each for note in scored.notes]
    notes += (f"{label} is scored from {listing(c.items, 6, 30)}." for label, c in sets.items())
    return Scores(name, data.origin, keys, scales, notes=tuple(dict.fromkeys(notes)))


def _listed(values: Array) -> list[float | None]:
    return [None if np.isnan(value) else value for value in values.tolist()]


def _answers(data: Data, name: str, columns: Sequence[str], scale: _Scale) -> Array:
    cells = dict.fromkeys(cell for column in columns for cell in data.cells[column])
    words = [cell for cell in cells if not is_blank(cell) and to_number(cell) is None]
    if words and len(words) <= _MOST_WORDS and not all(is_numeric(data.cells[c]) for c in columns):
        remedy = scale_remedy(words, data.layout)
        raise HraError(f"{data.origin} has {name}'s answers in words. {remedy}")
    reverse, items = scale.reverse, np.column_stack(list(map(data.measures, columns)))
    top = {"SART": 7, "TLX": 100}.get(name, np.inf)
    # SART is also given on a scale to 100, and then most answers lie above 7.
    top = 100 if name == "SART" and (items > 7).sum() > (items <= 7).sum() else top
    top = 21 if name != "SART" and (items <= 7).sum() > 4 * (items > 7).sum() else top
    top = min(top, reverse) if name == "TLX" and reverse else top
    top = scale.highest or top
    # Seven points run from 1 to 7 or from 0 to 6, so a 0 beside a 7 stands for no answer.
    bottom = int(top == 7 and (items == 7).any())
    if len(wrong := np.argwhere((items < bottom) | (items > top))):
        (row, column), most = wrong[0], np.nanmax(items)
        raise HraError(
            f"{data.place(row)}, column {columns[column]}: "
            f"{items[row, column]:g} is off the scale of {name}. "
            "Leave a missing answer empty, or name its code with `missing`."
            + (f" If the scale reaches it, give --highest {most:g}." if most > top else "")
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


def _refuse_rows_of_spread(data: Data) -> None:
    """A table of means may have their deviations or standard errors among them."""
    labels = next(iter(data.cells.values()))
    rows = (line for line, label in zip(data.lines, labels, strict=True) if _SPREAD.search(label))
    if lines := [int(line) for line in rows if line not in data.layout.kept]:
        raise HraError(
            f"{data.place(list(data.lines).index(lines[0]))} is labelled as a deviation or an "
            f"error, and not as answers. To leave such rows out, give {data.layout.skipping(lines)}"
            f". If they are answers, give {data.layout.keeping(lines)}."
        )


def _direction_of_performance(items: Array) -> list[str]:
    """TLX has high for poor, and many forms have it the other way round."""
    whole = items[~np.isnan(items).any(1)]
    own, others = whole[:, _PERFORMANCE], np.delete(whole, _PERFORMANCE, axis=1).sum(1)
    if len(whole) < _FEWEST_TO_CORRELATE or not (np.ptp(own) and np.ptp(others)):
        return []
    if (correlation := np.corrcoef(own, others)[0, 1]) > -0.3:
        return []
    return [
        f"Performance runs against the other five items (r = {correlation:.2f}), and is scored as "
        "entered. If a high answer means success, reverse it."
    ]


def _scales(
    data: Data, name: str, columns: Columns, scale: _Scale, notes: list[str]
) -> dict[str, Array]:
    _refuse_rows_of_spread(data)
    items, reverse = _answers(data, name, columns.items, scale), scale.reverse
    if name == "SART":
        return sart_scales(items)
    if name == "SPAM":
        answered = (~np.isnan(items)).sum(1)
        return {"index": np.nansum(items, 1) / np.where(answered, answered, np.nan)}
    _refuse_rows_of_tallies(data, items)
    if reverse is not None:
        items[:, _PERFORMANCE] = reverse - items[:, _PERFORMANCE]
        notes.append(f"TLX's performance is reversed, as {reverse:g} less the answer.")
    else:
        notes += _direction_of_performance(items)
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
    data: Data, design: Design, name: str, columns: Columns, scale: _Scale, stated: str | None
) -> Scores:
    """`stated` is the column of the table's own index."""
    notes = list(data.notes)
    scales = _scales(data, name, columns, scale, notes)
    person, scenario, group = key_columns(data, design)
    keys = {key: list(data.cells[key]) for key in (person, group, scenario) if key}
    if not person:
        keys["line"] = list(map(str, data.lines))
    named = {f"{name} {part}": _listed(values) for part, values in scales.items()}
    if stated is None:
        return Scores(name, data.origin, keys, named, notes=tuple(notes))
    theirs = data.numbers(stated)
    indexes: list[str] = [part for part in ("index", "weighted") if part in scales]

    def agreeing(part: str, times: float = 1, plus: float = 0) -> int:
        return int((abs(scales[part] * times + plus - theirs) <= _SAME_WITHIN).sum())

    closest, times, plus = max(indexes, key=agreeing), 1.0, 0.0
    options = [(part, float(by), float(more)) for by, more in _RESCALINGS for part in indexes]
    best = max(options if name == "TLX" else options[:1], key=lambda option: agreeing(*option))
    if agreeing(*best) > max(1, (~np.isnan(theirs)).sum() / 2, agreeing(closest)):
        closest, times, plus = best
    if len(indexes) > 1:
        notes.append(f"The table's own {stated} is compared with TLX {closest}.")
    if (times, plus) != (1, 0):
        offset = f" − {-plus:.4g}" if plus else ""
        notes.append(
            f"The table's own {stated} is the index × {times:.4g}{offset}, and is compared so."
        )
    ours = scales[closest] * times + plus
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

"""SAGAT, from a row for each query: the share that is right, in all and at each level."""

import shlex
from collections import Counter
from typing import NamedTuple

import numpy as np

from hra.base.errors import HraError
from hra.base.names import fold
from hra.base.numbers import to_number
from hra.evidence.data import Data, column_for, is_blank, label_key, name_key, same_spelling
from hra.experiments.design import Design
from hra.experiments.people import person_keys, respelling_notes
from hra.experiments.results import Scores
from hra.experiments.sheets import key_columns

_MARKS = dict.fromkeys(("1", "yes", "true", "correct", "right", "y"), 1.0)
_MARKS |= dict.fromkeys(("0", "no", "false", "incorrect", "wrong", "n", ""), 0.0)
_QUERIES = ("query", "question", "probe", "item")
_STOPS = ("freeze", "stop", "time")


class _Columns(NamedTuple):
    """Either `answer` and `truth` give the marks, or `correct` has them."""

    answer: str | None
    truth: str | None
    tolerance: str | None
    correct: str | None


def _only(data: Data, columns: list[str], what: str) -> str | None:
    if len(columns) > 1:
        raise HraError(
            f"{data.origin}: {columns[0]} and {columns[1]} may both hold SAGAT's {what}. "
            "Head the other one differently."
        )
    return columns[0] if columns else None


def _columns(data: Data) -> _Columns | None:
    answers = list(filter(None, map(data.find, ("answer", "response"))))
    truths = list(filter(None, map(data.find, ("truth", "correct answer", "actual", "true value"))))
    correct = data.find("correct")
    if not (answers and truths) and not correct:
        return None
    answer, truth = _only(data, answers, "answers"), _only(data, truths, "right answers")
    if answer and not truth and correct:
        given, keys = ({*map(name_key, data.cells[column])} - {""} for column in (answer, correct))
        if keys <= _MARKS.keys() and given <= keys | {"yes", "no"} and given & keys:
            raise HraError(
                f"{data.origin}: {correct} may hold the right answers, or whether each was right. "
                f"Head it truth, or remove {answer}."
            )
        if not keys <= _MARKS.keys():
            truth, correct = correct, None
    if not (answer and truth):
        return _Columns(answer, truth, None, correct)
    tolerances = [n for n in data.columns if "toleran" in fold(n) or fold(n) in ("tol", "margin")]
    tolerance = _only(data, tolerances, "tolerances")
    if tolerance and any(sign in tolerance.casefold() for sign in ("%", "percent", "pct", "rel")):
        raise HraError(
            f"{data.origin}: {tolerance} is a share of the truth. "
            "Give each tolerance in the answer's own unit, under the heading tolerance."
        )
    return _Columns(answer, truth, tolerance, correct)


def _compared(data: Data, answer: str, truth: str, tolerance: str | None) -> list[float]:
    allowed = np.nan_to_num(data.numbers(tolerance)) if tolerance else np.zeros(len(data))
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
            marks.append(float(abs(given - right) <= allowed[row] + 1e-9))
    return marks


def _stated(data: Data, correct: str) -> list[float]:
    for row, cell in enumerate(data.cells[correct]):
        if name_key(cell) not in _MARKS:
            raise HraError(
                f"{data.place(row)}: {cell[:40]} is neither right nor wrong. Write 1 or 0."
            )
    return [_MARKS[name_key(cell)] for cell in data.cells[correct]]


def _marks(data: Data, columns: _Columns) -> list[float]:
    """1 for each query that was answered rightly. No answer is a wrong one."""
    answer, truth, tolerance, correct = columns
    if not (answer and truth):
        return _stated(data, correct or "")
    marks = _compared(data, answer, truth, tolerance)
    for row, mark in enumerate(_stated(data, correct) if correct else ()):
        if mark != marks[row] and not is_blank(data.text(correct or "")[row]):
            raise HraError(
                f"{data.place(row)}: {correct} contradicts {answer} and {truth}. Correct the row, "
                f"or remove {truth} to score by {correct} alone."
            )
    return marks


def _refuse_pooling(data: Data, known: list[str | None]) -> None:
    """Without a column of people, all rows would make one score."""
    stops = [column_for(data, None, [name]) for name in _STOPS]
    for name in (name for name in data.columns if name not in (*known, *stops)):
        counts = Counter(data.cells[name])
        if len(counts) > 1 and min(counts.values()) > 1 and "" not in counts:
            raise HraError(
                f"{data.origin} has no column headed participant, "
                f"and {name} may tell people apart. Give --person {shlex.quote(name)} if it does. "
                "If all rows are one person's, add a column participant that says so."
            )


def score_sagat(data: Data, design: Design) -> tuple[Scores, list[str | None]] | None:
    """With the columns that it used."""
    if (columns := _columns(data)) is None:
        return None
    marks, level = _marks(data, columns), data.find("level")
    person, scenario, group = key_columns(data, design)
    query = column_for(data, None, _QUERIES)
    used = [*columns, level, query, person, scenario, group]
    if not person:
        _refuse_pooling(data, used)
    keys = {n: list(map(name_key, data.cells[n])) for n in (person, group, scenario) if n}
    notes = [*data.notes, "A query without an answer counts as wrong."]
    if person:
        asked = [data.cells[name] for name in (scenario, level, query, columns.truth) if name]
        occasions = (tuple(cells[row] for cells in asked) for row in range(len(data)))
        keys[person] = person_keys(data, person, occasions, design)
        notes += respelling_notes(zip(keys[person], data.cells[person], strict=True))
    for column, cells in keys.items():
        if 0 < cells.count("") < len(data):
            raise HraError(f"{data.place(cells.index(''))}: {column} is empty. Fill it in.")
    rows: dict[tuple[str, ...], list[int]] = {}
    for row in range(len(data)):
        rows.setdefault(tuple(cells[row] for cells in keys.values()), []).append(row)
    levels = list(map(label_key, same_spelling(data.text_or_blanks(level))))
    scales = {}
    for name in (None, *sorted(set(levels) - {""})):
        by_person = ([marks[r] for r in run if name in (None, levels[r])] for run in rows.values())
        scale = f"SAGAT level {name}" if name else "SAGAT index"
        scales[scale] = [sum(given) / len(given) if given else None for given in by_person]
    spelt = {column: [data.cells[column][run[0]] for run in rows.values()] for column in keys}
    return Scores("SAGAT", data.origin, spelt, scales, notes=tuple(notes)), used

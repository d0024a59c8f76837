"""Reaction, response and recovery times, from the log of a run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from event_reports.grid import fold
from hra.errors import HraError
from hra.evidence.data import PEOPLE, Data, column_for, is_blank, runs_of
from hra.evidence.inputs import is_numeric
from hra.evidence.reading import Reading, read_data
from hra.files import PathLike
from networks.model import Array

_NO_CONTROL = re.compile(r" (ack|acked|acknowledg\w*|silenc\w*|muted?|mimics?|procedures?) ")
_NOTHING = re.compile(r"|0|no(ne|thing|alarms?|actions?|faults?)?|false|normal|ok|clear|off")
_WORD = r"[^\W\d_]+|\d+"
_CURVES = ("setting", "advised value", "advised low", "advised high")


@dataclass(frozen=True)
class RunTimes:
    """In seconds after `start`, which is the fault's onset or else the first alarm.

    `deviation` is the mean distance of the operator's setting from the advice. `curves` has the
    time, the setting and the advice wherever there was advice and a setting.
    """

    run: str
    simulated: bool
    counted_from: str
    start: float
    reaction: float | None
    response: float | None
    recovery: float | None
    status: str
    deviation: float | None
    curves: dict[str, list[float]]

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


def run_times(
    log: PathLike, expected: str | None = None, reading: Reading | None = None
) -> list[RunTimes]:
    """Of each run in a log or a folder of them. `expected` is the control that should be used."""
    found = []
    for part in read_data(log, reading or Reading(), ["action"]):
        person = column_for(part, None, PEOPLE)
        runs = runs_of(part, person)
        for run in runs:
            who = f", {run.cells[person][0]}" if person else ""
            line = f", from line {run.lines[0]}" * (len(runs) > 1)
            found.append(_times(run, f"{run.text('file')[0]}{who}{line}", expected))
    return found


def _says_nothing(cell: str) -> bool:
    return is_blank(cell) or bool(_NOTHING.fullmatch(fold(cell)))


def _is_set(run: Data, column: str) -> np.typing.NDArray[np.bool_]:
    """Among counts, an empty cell is as the last one before it."""
    if not is_numeric(run.cells[column]):
        return np.array([not _says_nothing(cell) for cell in run.cells[column]])
    counts = run.numbers(column)
    latest = np.maximum.accumulate(np.where(np.isnan(counts), 0, np.arange(len(counts))))
    return np.asarray(counts[latest] > 0)


def _words(text: str) -> str:
    """So that V1 is in "set v1=20", and not in V12."""
    return f" {' '.join(re.findall(_WORD, text.casefold()))} "


def _actions(cell: str) -> Iterator[str]:
    for each in cell.split(";"):
        if not _says_nothing(each.strip()) and not _NO_CONTROL.search(_words(each)):
            yield each


def _times(run: Data, name: str, expected: str | None) -> RunTimes:
    time = run.seconds()
    alarms, action = (column_for(run, None, (word, f"{word}s")) for word in ("alarm", "action"))
    if not alarms or not action:
        raise HraError(
            f"{run.origin} needs a column alarms, with those that stand, and a column action, with "
            "what the operator did."
        )
    alarmed, fault = _is_set(run, alarms), run.find("fault")
    begun = _is_set(run, fault) if fault else alarmed
    if not begun.any():
        raise HraError(f"{name} has no {'fault' if fault else 'alarm'} to count from.")
    first = int(begun.argmax())
    if not expected and run.find("expected control"):
        expected = run.text("expected control")[first]
    acts = [
        (t, a)
        for t, cell in zip(time[first:], run.cells[action][first:], strict=True)
        for a in _actions(cell)
    ]
    aimed = [t for t, act in acts if not expected or _words(expected) in _words(act)]
    stood = np.flatnonzero(alarmed[first:]) + first
    has_failed = _is_set(run, column) if (column := run.find("failed")) else np.zeros(1, bool)
    failed = run.text("failed")[has_failed.argmax()] if has_failed.any() else ""
    is_recovered = bool(len(stood)) and not alarmed[-1] and not failed
    status = "recovered" if is_recovered else "not recovered" if len(stood) else "no alarm"
    curves = _curves(run, time - time[first])
    gaps = np.abs(np.subtract(curves["setting"], curves["advised"])) if curves else None
    return RunTimes(
        *(
            name,
            run.is_simulated,
            "the fault's onset" if fault else "the first alarm",
            float(time[first]),
        ),
        float(acts[0][0] - time[first]) if acts else None,
        float(aimed[-1] - time[first]) if aimed else None,
        float(time[stood[-1] + 1] - time[first]) if is_recovered else None,
        f"failed: {failed}" if failed else status,
        None if gaps is None else float(gaps.mean()),
        curves,
    )


def _curves(run: Data, time: Array) -> dict[str, list[float]]:
    setting, value, low, high = (
        run.numbers(name) if run.find(name) else np.full(len(run), np.nan) for name in _CURVES
    )
    advised = np.where(np.isnan(value), (low + high) / 2, value)
    both = ~np.isnan(setting + advised)
    own = {"time": time, "setting": setting, "advised": advised}
    own |= {} if np.isnan((low + high)[both]).any() else {"low": low, "high": high}
    return {name: each[both].tolist() for name, each in own.items()} if both.any() else {}

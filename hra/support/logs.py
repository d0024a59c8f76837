"""A run's log: a table with a row for each step, to replay, to analyse, or to use as evidence."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from hra.base.errors import HraError
from hra.base.files import PathLike
from hra.evidence.data import Data
from hra.evidence.reading import Reading, read_data
from hra.support.monitor import SAYINGS
from hra.support.process import Process
from hra.support.run import Advice, Moment
from hra.tables.csv_writing import csv_text, write_csv

_LISTS = {"standing": "alarms", "unheeded": "unacknowledged", "action": "actions"}
_ADVICE = {
    "named": "fault",
    "step": "step",
    "reason": "reason",
    "advised control": "control",
    "belief": "belief",
    "advised low": "low",
    "advised high": "high",
    "advised value": "value",
}
_NUMBERS = ("belief", "low", "high", "value")


def _row(process: Process, now: Moment) -> dict[str, object]:
    expected = process.faults[now.fault].control if now.fault in process.faults else ""
    return {
        "time": now.time,
        "simulated": "yes",
        **now.readings,
        **{f"set {name}": now.settings.get(name) for name in process.controls},
        "alarms": len(now.alarms),
        **{column: "; ".join(getattr(now, field)) for column, field in _LISTS.items()},
        **{column: getattr(now.advice, field, None) for column, field in _ADVICE.items()},
        **{
            name: getattr(now, name)
            for name in ("risk", "intervention", "fault", "failed", "error")
        },
        "expected control": expected,
        "setting": now.settings.get(now.advice.control if now.advice else expected),
    }


def log_text(process: Process, moments: Sequence[Moment]) -> str:
    if not moments:
        raise HraError("The run has not begun, so there is nothing to log.")
    rows = [_row(process, each) for each in moments]
    return csv_text([rows[0], *(row.values() for row in rows)])


def write_log(
    path: PathLike, process: Process, moments: Sequence[Moment], replace: bool = False
) -> Path:
    """A run by a person cannot be had again, so a log replaces, and is replaced, only if asked."""
    write_csv(path, log_text(process, moments), replace=replace, repeatable=False)
    return Path(path)


def read_log(path: PathLike, process: Process) -> list[Moment]:
    data, *others = read_data(path, Reading())
    if others or not data.find("intervention"):
        raise HraError(f"{Path(path).name} is no run's log. Make one with: hra support run")
    return list(_moments(data, process))


def _moments(data: Data, process: Process) -> Iterator[Moment]:
    def numbers(column: str, needed: bool = False) -> list[Any]:
        found = [None if each != each else each for each in data.numbers(column).tolist()]
        if needed and None in found:
            raise HraError(
                f"{data.place(found.index(None))}: {column} is empty. The log is damaged."
            )
        return found

    readings = {name: numbers(name, True) for name in process.variables}
    settings = {name: numbers(f"set {name}") for name in process.controls}
    advice = {f: numbers(c) if f in _NUMBERS else data.text(c) for c, f in _ADVICE.items()}
    risks, errors = numbers("risk"), numbers("error", True)
    for row, time in enumerate(data.seconds().tolist()):
        own = {field: cells[row] for field, cells in advice.items()}
        is_known = own["fault"] in process.faults and own["control"] in process.controls
        is_whole = not own["fault"] or (is_known and None not in (own["low"], own["high"]))
        if not is_whole or data.text("intervention")[row] not in SAYINGS:
            raise HraError(f"{data.place(row)} is not as {process.name} logs it.")
        lists = (tuple(filter(None, data.text(column)[row].split("; "))) for column in _LISTS)
        alarms, unacknowledged, actions = lists
        yield Moment(
            time,
            {name: cells[row] for name, cells in readings.items()},
            {name: cells[row] for name, cells in settings.items() if cells[row] is not None},
            *(alarms, unacknowledged, actions, Advice(**own) if own["fault"] else None, risks[row]),
            *(data.text("intervention")[row], data.text("fault")[row], data.text("failed")[row]),
            errors[row],
        )

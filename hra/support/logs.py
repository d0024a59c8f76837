"""A run's log: a table with a row for each step, to replay, to analyse, or to use as evidence."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from hra.base.errors import HraError
from hra.base.files import PathLike
from hra.base.public import public
from hra.evidence.data import Data
from hra.evidence.reading import Reading, read_data
from hra.support.diagram import Advice
from hra.support.monitor import SAYINGS
from hra.support.process import Process
from hra.support.run import Moment
from hra.tables.writing import csv_text, write_csv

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
_VERDICTS = ("risk", "intervention", "fault", "failed", "error")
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
        **{name: getattr(now, name) for name in _VERDICTS},
        "expected control": expected,
        "setting": now.settings.get(now.advice.control if now.advice else expected),
    }


def log_text(process: Process, moments: Sequence[Moment]) -> str:
    if not moments:
        raise HraError("The run has not begun, so there is nothing to log.")
    rows = [_row(process, moment) for moment in moments]
    return csv_text([rows[0], *(row.values() for row in rows)])


@public
def write_log(
    path: PathLike, process: Process, moments: Sequence[Moment], replace: bool = False
) -> Path:
    """A run by a person cannot be had again, so a log replaces, and is replaced, only if asked.

    >>> process = hra.Plant().process
    >>> moments = hra.read_log("decision-support/console.csv", process)
    >>> hra.write_log("start.csv", process, moments[:10]).name
    'start.csv'
    """
    write_csv(path, log_text(process, moments), replace=replace, repeatable=False)
    return Path(path)


@public
def read_log(path: PathLike, process: Process) -> list[Moment]:
    """The moments of a run, from a log that `write_log` wrote.

    >>> moments = hra.read_log("decision-support/console.csv", hra.Plant().process)
    >>> moments.frame()["time"].tolist()[:2]
    [10.0, 20.0]
    """
    data, *others = read_data(path, Reading())
    if others or not data.find("intervention"):
        raise HraError(f"{Path(path).name} is no run's log. Make one with: hra support run")
    return list(_moments(data, process))


def _moments(data: Data, process: Process) -> Iterator[Moment]:
    def numbers(column: str, needed: bool = False) -> list[Any]:
        values = [None if value != value else value for value in data.numbers(column).tolist()]
        if needed and None in values:
            place = data.place(values.index(None))
            raise HraError(f"{place}: {column} is empty. The log is damaged.")
        return values

    readings = {name: numbers(name, True) for name in process.variables}
    settings = {name: numbers(f"set {name}") for name in process.controls}
    advice = {f: numbers(c) if f in _NUMBERS else data.text(c) for c, f in _ADVICE.items()}
    risks, errors = numbers("risk"), numbers("error", True)
    for row, time in enumerate(data.seconds().tolist()):
        advised = {field: cells[row] for field, cells in advice.items()}
        is_known = advised["fault"] in process.faults and advised["control"] in process.controls
        is_whole = is_known and None not in (advised["low"], advised["high"])
        if (advised["fault"] and not is_whole) or data.text("intervention")[row] not in SAYINGS:
            raise HraError(f"{data.place(row)} is not as {process.name} logs it.")
        lists: dict[str, Any] = {
            field: tuple(filter(None, data.text(column)[row].split("; ")))
            for column, field in _LISTS.items()
        }
        yield Moment(
            time,
            {name: cells[row] for name, cells in readings.items()},
            {name: cells[row] for name, cells in settings.items() if cells[row] is not None},
            advice=Advice(**advised) if advised["fault"] else None,
            risk=risks[row],
            error=errors[row],
            **lists,
            **{name: data.text(name)[row] for name in ("intervention", "fault", "failed")},
        )

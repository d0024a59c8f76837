"""Reaction, response and recovery times, from the log of a run."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Annotated

import numpy as np

from hra.base.errors import HraError
from hra.base.files import TableLike
from hra.base.names import fold
from hra.base.parameters import Ask
from hra.base.public import public
from hra.evidence.data import PEOPLE, Data, Mask, column_for, is_blank, name_key, runs_of
from hra.evidence.inputs import is_numeric
from hra.evidence.reading import Reading, read_data
from hra.experiments.results import RunTimes
from networks.model import Array

_NO_CONTROL = re.compile(r" (ack|acked|acknowledg\w*|silenc\w*|muted?|mimics?|procedures?) ")
# In "open V1 per procedure E-0" the action is what comes before.
_HOW = re.compile(r"(?<=\S) (per|as per|according to|following|using|via|from|on|in|by|after) .*")
_BETWEEN_ACTIONS = re.compile(r"[;&]|,(?!\d)|\s(?:and|then|\+)\s", re.IGNORECASE)
_NOTHING = re.compile(r"|0|no(ne|thing|alarms?|actions?|faults?)?|false|normal|ok|clear|off")
_NO_ALARM = re.compile(r"(all|alarms?)?(clear(ed)?|inactive|resolved|reset)")
_WORD = r"[^\W\d_]+|\d+"
# A count of 9 alarms is a flood, and no code for a missing value.
_LEAST_CODE = 99
_EXPECTED = Ask(help="The control that should be used.", empty="the log's, or any")
_CONTROLS = Ask(help="Only actions that name one of these are control actions.", commas=True)
_CURVES = ("setting", "advised value", "advised low", "advised high")


@public
def run_times(
    log: Annotated[TableLike, Ask(help="With the columns time, alarms and action. Or a folder.")],
    expected: Annotated[str | None, _EXPECTED] = None,
    reading: Reading | None = None,
    controls: Annotated[Sequence[str], _CONTROLS] = (),
) -> list[RunTimes]:
    """Of each run in a log or a folder of them.

    >>> hra.run_times(pd.read_csv("decision-support/console.csv")).frame()["simulated"].tolist()
    [True]
    """
    times = []
    for part in read_data(log, reading or Reading(), ["action"]):
        person = column_for(part, None, PEOPLE)
        runs = [stretch for run in runs_of(part, person) for stretch in _by_scenario(run)]
        for run in runs:
            who = f", {run.cells[person][0]}" if person else ""
            line = f", from line {run.lines[0]}" if len(runs) > 1 else ""
            times.append(_times(run, f"{run.text('file')[0]}{who}{line}", expected, controls))
    return times


def _by_scenario(run: Data) -> list[Data]:
    """Another scenario is another run, though the clock goes on."""
    if not (column := column_for(run, None, ("scenario", "trial"))):
        return [run]
    named = [(row, name_key(cell)) for row, cell in enumerate(run.cells[column]) if cell]
    starts = [row for (_, before), (row, name) in pairwise(named) if name != before]
    return list(map(run.take, np.split(np.arange(len(run)), starts)))


def _says_nothing(cell: str) -> bool:
    return is_blank(cell) or bool(_NOTHING.fullmatch(fold(cell)))


def _measured(run: Data, column: str) -> Array:
    """The simulator writes no codes for missing values."""
    return run.numbers(column) if run.is_simulated else run.measures(column)


def _is_set(run: Data, column: str) -> Mask:
    """Among counts, an empty cell is as the last one before it."""
    if not is_numeric(run.cells[column]):
        cells = run.cells[column]
        return np.array([not (_says_nothing(c) or _NO_ALARM.fullmatch(fold(c))) for c in cells])
    counts = run.numbers(column)
    if (counts >= _LEAST_CODE).any():
        counts = _measured(run, column)
    if len(wrong := np.flatnonzero(counts < 0)):
        raise HraError(
            f"{run.place(wrong[0])}, column {column}: {counts[wrong[0]]:g} is no count. "
            f"If it stands for a missing value, give --missing {counts[wrong[0]]:g}."
        )
    latest = np.maximum.accumulate(np.where(np.isnan(counts), 0, np.arange(len(counts))))
    return np.asarray(counts[latest] > 0)


def _words(text: str) -> str:
    """So that V1 is in "set v1=20", and not in V12."""
    return f" {' '.join(re.findall(_WORD, text.casefold()))} "


def _actions(cell: str, controls: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """Each, with whether it is a control action."""
    for entry in cell.split(";"):
        if _says_nothing(entry.strip()):
            continue
        if controls:
            yield entry, any(_words(control) in _words(entry) for control in controls)
        elif not _NO_CONTROL.search(_words(entry)):
            yield entry, True
        else:
            for part in _BETWEEN_ACTIONS.split(entry):
                words = _words(_HOW.sub("", part.casefold()))
                # In "acknowledge alarms 3 and 4" the last part is no action of its own.
                has_verb = len(part.split()) > 1 or "=" in part
                yield part, has_verb and not _NO_CONTROL.search(words)


def _times(run: Data, name: str, expected: str | None, controls: Sequence[str]) -> RunTimes:
    time = run.seconds()
    alarms, action = (column_for(run, None, (word, f"{word}s")) for word in ("alarm", "action"))
    if not alarms or not action:
        raise HraError(
            f"{run.origin} needs a column alarms, with those that stand, and a column action, "
            "with what the operator did."
        )
    alarmed, fault = _is_set(run, alarms), run.find("fault")
    begun = _is_set(run, fault) if fault else alarmed
    if not begun.any():
        raise HraError(f"{name} has no {'fault' if fault else 'alarm'} to count from.")
    first = int(begun.argmax())
    if not expected and run.find("expected control"):
        expected = run.text("expected control")[first]
    steps = zip(time[first:], run.cells[action][first:], strict=True)
    entries = [(t, *entry) for t, cell in steps for entry in _actions(cell, controls)]
    acts = [(t, act) for t, act, is_control in entries if is_control]
    notes = [note.replace(run.origin, "the log") for note in run.notes]
    if len(acts) < len(entries) and not controls:
        notes.append(
            f"{len(entries) - len(acts):,} action(s) count as no control action, "
            "since they acknowledge, silence, or open a mimic or a procedure. "
            "--controls names those that do."
        )
    if not expected:
        notes.append("No control is expected, so the response is the last action on any.")
    aimed = [t for t, act in acts if not expected or _words(expected) in _words(act)]
    stood = np.flatnonzero(alarmed[first:]) + first
    has_failed = _is_set(run, column) if (column := run.find("failed")) else np.zeros(1, bool)
    failed = run.text("failed")[has_failed.argmax()] if has_failed.any() else ""
    is_recovered = bool(len(stood)) and not alarmed[-1] and not failed
    status = "recovered" if is_recovered else "not recovered" if len(stood) else "no alarm"
    curves = _curves(run, time - time[first])
    gaps = np.abs(np.subtract(curves["setting"], curves["advised"])) if curves else None
    return RunTimes(
        run=name,
        simulated=run.is_simulated,
        counted_from="the fault's onset" if fault else "the first alarm",
        start=float(time[first]),
        reaction=float(acts[0][0] - time[first]) if acts else None,
        response=float(aimed[-1] - time[first]) if aimed else None,
        recovery=float(time[stood[-1] + 1] - time[first]) if is_recovered else None,
        status=f"failed: {failed}" if failed else status,
        deviation=None if gaps is None else float(gaps.mean()),
        curves=curves,
        notes=tuple(notes),
    )


def _curves(run: Data, time: Array) -> dict[str, list[float]]:
    setting, value, low, high = (
        _measured(run, name) if run.find(name) else np.full(len(run), np.nan) for name in _CURVES
    )
    advised = np.where(np.isnan(value), (low + high) / 2, value)
    both = ~np.isnan(setting + advised)
    curves = {"time": time, "setting": setting, "advised": advised}
    if not np.isnan((low + high)[both]).any():
        curves |= {"low": low, "high": high}
    return {name: values[both].tolist() for name, values in curves.items()} if both.any() else {}

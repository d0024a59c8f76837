"""From runs to cases: their rows, or the windows that a generator cuts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hra.base.errors import HraError
from hra.evidence.data import Data, Indices, stacked
from hra.evidence.protocol import Cases, Generator, SettingValues

# A window belongs to the slice that holds its last moment.
JUST_BEFORE = 1e-4


@dataclass(frozen=True)
class RunCases:
    """`cases` may lack values, and has none yet if they are rows. `first` is the row at which each
    begins, and `columns` are those that the windows were computed from."""

    cases: Cases
    first: Data
    columns: tuple[str, ...]

    @property
    def is_windowed(self) -> bool:
        return bool(self.cases.names)


def cases_of(
    generator: Generator, runs: Sequence[Data], settings: SettingValues, origin: str
) -> RunCases:
    by_run = [generator.windows(run, settings) for run in runs]
    windows = [part for part in by_run if part is not None]
    if not windows:
        rows = stacked(runs, origin)
        times = [run.time - run.time[0] for run in runs if run.time is not None]
        time = np.concatenate(times) if len(times) == len(runs) else None
        return RunCases(Cases((), np.empty((len(rows), 0)), _numbered(runs), rows, time), rows, ())
    pairs = list(zip(runs, windows, strict=True))
    last = [run.take(part.last) for run, part in pairs]
    if not sum(map(len, last)):
        raise TooShortError(f"{origin} is shorter than one window of {generator.name}.")
    cases = Cases(
        windows[0].names,
        np.concatenate([part.values for part in windows]),
        _numbered(last),
        stacked(last, origin),
        np.concatenate([part.end - run.seconds()[0] - JUST_BEFORE for run, part in pairs]),
    )
    first = stacked([run.take(part.first) for run, part in pairs], origin)
    return RunCases(cases, first, tuple(dict.fromkeys(c for part in windows for c in part.columns)))


class TooShortError(HraError):
    """A recording that is still growing will get over this."""


def _numbered(runs: Sequence[Data]) -> Indices:
    return np.repeat(np.arange(len(runs)), list(map(len, runs)))

"""Where the eyes rested: a heat map from an eye tracker's export."""

import re
from functools import partial
from itertools import product
from typing import Annotated

import numpy as np

from hra.base.errors import HraError
from hra.base.files import TableLike
from hra.base.names import fold, listing
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.remedies import option_text
from hra.evidence.clock import within
from hra.evidence.data import PEOPLE, Data, column_for
from hra.evidence.inputs import is_numeric
from hra.evidence.reading import Reading, read_data
from hra.experiments.arguments import two_numbers
from hra.experiments.results import Gaze
from networks.model import Array

_COLUMNS, _FURTHEST_SHARE = 64, 2
_Moment = Annotated[str | None, Ask(help="A marker, or seconds from the first sample.")]
_SIZE = Ask(
    help="Of the screen, as 1920x1080.",
    metavar="WxH",
    empty="the export's",
    typed=str,
    read=partial(two_numbers, example="1920x1080"),
)
_POINTS = (
    "gazepoint{}", "gazepositiononsurface{}", "gaze{}", "fixationpoint{}", "fixation{}", "{}",
)  # fmt: skip
_POINT_UNITS = ("", "dacspx", "px", "mcspx", "mcsnorm", "norm", "normalized")
_RECORDERS = (("participant name", *PEOPLE), ("recording name", "recording"))
_ON_SURFACE = ("gaze detected on surface", "fixation detected on surface", "on_surf")
_MOVEMENTS = ("eye movement type", "gaze event type")


def point_columns(data: Data) -> tuple[str, str]:
    if {"x", "y"} <= data.former.keys():
        return "x", "y"
    for pattern, unit in product(_POINTS, _POINT_UNITS):
        x, y = (data.find(pattern.format(axis) + unit) for axis in "xy")
        if x and y and not np.isnan([data.numbers(x), data.numbers(y)]).all():
            return x, y
    if any(fold(name).startswith("pupildiameter") for name in data.columns):
        raise HraError(
            f"{data.origin} holds the pupils' sizes, and no gaze points. It is for a generator of "
            "evidence, such as pupil-attention. If it has them, name x and y with `column_map`."
        )
    # As FPOGX and FPOGY, or x_px and y_px.
    twins = (
        (name, other)
        for name in data.columns
        for other in data.columns
        if other != name
        and other == re.sub("x|X", lambda m: "y" if m[0] == "x" else "Y", name, count=1)
    )
    offers = [
        f"{option_text('--column-map', f'x={x}')} {option_text('--column-map', f'y={y}')}"
        for x, y in twins
    ]
    example = f", as in {' or '.join(offers[:3])}" if offers else ""
    raise HraError(
        f"{data.origin} has no gaze points, under gaze x and gaze y. "
        f"It has {listing(data.columns, 6)}. Name the two columns with `column_map`{example}."
    )


def _screen(data: Data, heading: str) -> tuple[float, float] | None:
    if "norm" in fold(heading):
        return 1, 1
    columns = [data.find(f"Recording resolution {side} px") for side in ("width", "height")]
    sides = [float(data.numbers(name)[0]) for name in columns if name]
    return (sides[0], sides[1]) if len(sides) == 2 and all(side > 0 for side in sides) else None


def _fixations(data: Data, columns: tuple[str, str]) -> Array:
    points = np.column_stack(list(map(data.numbers, columns)))
    if movement := column_for(data, None, _MOVEMENTS):
        points[[fold(cell) != "fixation" for cell in data.cells[movement]]] = np.nan
    if detected := column_for(data, None, _ON_SURFACE):
        points[[fold(cell) == "false" for cell in data.cells[detected]]] = np.nan
    # Gazepoint marks a sample of BPOGX as valid under BPOGV.
    heading = data.former.get(columns[0], "")
    if valid := heading.endswith("X") and data.find(f"{heading[:-1]}V"):
        points[data.numbers(valid) == 0] = np.nan
    # A tracker that has lost the eyes may write 0, 0.
    points[~points.any(1)] = np.nan
    return points


def _recordings(data: Data) -> list[Data]:
    """One export may hold several people's, each with its own clock and markers."""
    columns = [data.cells[c] for usual in _RECORDERS if (c := column_for(data, None, usual))]
    rows: dict[tuple[str, ...], list[int]] = {}
    key = ("",) * len(columns)
    for row, cells in enumerate(zip(*columns, strict=True)):
        key = tuple(cell or above for cell, above in zip(cells, key, strict=True))
        rows.setdefault(key, []).append(row)
    parts = [data.take(np.array(group)) for group in rows.values()] if len(rows) > 1 else [data]
    return [recording for part in parts for recording in _by_clock(part)]


def _by_clock(data: Data) -> list[Data]:
    if data.time is None:
        return [data]
    # A sample that is a little late starts no recording.
    starts = np.flatnonzero(np.diff(data.time) < -np.ptp(data.time) / 4) + 1
    if not len(starts) or 2 * len(starts) >= len(data) - 1:
        return [data]
    return list(map(data.take, np.split(np.arange(len(data)), starts)))


def _durations(data: Data) -> Array:
    """A list of fixations gives each one's. Samples weigh the same, though each may repeat that of
    its fixation."""
    columns = [name for name in data.columns if "duration" in fold(name)]
    columns = [n for n in columns if "fix" in fold(n) or fold(n).startswith(("dur", "gazeevent"))]
    if not columns or not is_numeric(data.cells[columns[0]]):
        return np.ones(len(data))
    durations = data.numbers(columns[0])
    known = durations[durations > 0]
    if 2 * (np.diff(known) == 0).sum() >= len(known):
        return np.ones(len(data))
    return np.where(durations > 0, durations, 0)


def _are_shares(points: Array) -> bool:
    """Of the screen's sides. A few may lie far off it."""
    known = points[~np.isnan(points).any(1)]
    return bool((known % 1 > 0).any() and (abs(known) > _FURTHEST_SHARE).any(1).mean() < 0.1)


@public
def gaze_map(
    export: Annotated[TableLike, Ask(help="An eye tracker's export, or a folder of them.")],
    start: _Moment = None,
    end: _Moment = None,
    size: Annotated[tuple[float, float] | None, _SIZE] = None,
    reading: Reading | None = None,
) -> Gaze:
    """Only fixations count, where the export names them.

    >>> points = pd.DataFrame({"time": range(40), "x": [200, 900] * 20, "y": [300, 500] * 20})
    >>> hra.gaze_map(points, size=(1920, 1080)).samples
    40
    """
    fixations, weights, screens, notes = [], [], set(), []
    for part in read_data(export, reading or Reading()):
        columns = point_columns(part)
        notes += [note.replace(part.origin, "the export") for note in part.notes]
        are_shares = _are_shares(np.column_stack(list(map(part.numbers, columns))))
        for data in _recordings(part):
            points, kept = _fixations(data, columns), within(data, start, end)
            fixations.append(points[kept])
            weights.append(_durations(data)[kept])
            screens.add((1, 1) if are_shares else size or _screen(data, columns[0]))
    if len(screens) > 1:
        raise HraError("The recordings have screens of different sizes. Draw them apart.")
    if (screen := screens.pop()) is None:
        top = np.nanmax([*np.concatenate(fixations), (1, 1)], axis=0)
        screen = float(top[0]), float(top[1])
        notes.append("The screen's size is not stated, so the map ends at the furthest points.")
    if not all(0 < side < np.inf for side in screen):
        raise HraError("A screen's width and height are above 0.")
    rows = int(np.clip(round(_COLUMNS * screen[1] / screen[0]), 8, 2 * _COLUMNS))
    bins, limits = (rows, _COLUMNS), [(0, screen[1]), (0, screen[0])]
    grids, samples, seen = [], 0, 0
    for points, durations in zip(fixations, weights, strict=True):
        is_on = ((points >= 0) & (points <= screen)).all(1) & (durations > 0)
        if is_on.any():
            grid, _ = np.histogramdd(points[is_on, ::-1], bins, limits, weights=durations[is_on])
            grids.append(grid / grid.sum())
        samples += int(is_on.sum())
        # Lost samples are often written as -1, -1.
        seen += int((abs(points[:, 0] - points[:, 1]) > 0).sum())
    if not grids:
        raise HraError("No gaze lies on the screen in that time. Check the start, end and size.")
    if 2 * samples < seen:
        raise HraError(
            f"Most of the gaze lies off a screen of {screen[0]:g} × {screen[1]:g}. "
            "Give its size with `size`, and points that count from its top left corner."
        )
    if empty := len(fixations) - len(grids):
        notes.append(f"{empty:,} recording(s) have no gaze on the screen then, and are left out.")
    if any(np.ptp(durations) for durations in weights if len(durations)):
        notes.append("Each fixation weighs as much as it lasted.")
    return Gaze(
        recordings=len(grids),
        samples=samples,
        left_out=sum(map(len, fixations)) - samples,
        size=screen,
        unit="share of the screen" if screen == (1, 1) else "px",
        shares=np.mean(grids, axis=0).tolist(),
        notes=tuple(dict.fromkeys(notes)),
    )

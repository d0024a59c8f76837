"""Where the eyes rested: a heat map from an eye tracker's export."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from event_reports.grid import fold, listing
from hra.errors import HraError
from hra.evidence.data import Data
from hra.evidence.reading import Reading, moment_in, read_data
from hra.files import PathLike
from networks.model import Array

_COLUMNS, _BLUR, _FURTHEST_SHARE = 64, 1.2, 2
_POINTS = ("gazepoint{}", "gaze{}", "fixationpoint{}", "fixation{}", "{}")


@dataclass(frozen=True)
class Gaze:
    """`shares` are of the gaze time, in rows from the top, over a screen of `size`.

    Each recording weighs the same. `samples` lay on the screen, and `left_out` did not, or were
    lost or no fixation.
    """

    recordings: int
    samples: int
    left_out: int
    size: tuple[float, float]
    unit: str
    shares: list[list[float]]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))

    def blurred(self) -> list[list[float]]:
        from scipy.ndimage import gaussian_filter

        return [row.tolist() for row in gaussian_filter(np.array(self.shares), _BLUR)]


def _points(data: Data) -> tuple[Array, str]:
    for pattern in _POINTS:
        ends = ("", "dacspx", "px", "mcspx", "mcsnorm", "norm")
        for x, y in (
            (data.find(pattern.format("x") + e), data.find(pattern.format("y") + e)) for e in ends
        ):
            if (
                x
                and y
                and not np.isnan(found := np.column_stack([data.numbers(x), data.numbers(y)])).all()
            ):
                return found, x
    raise HraError(
        f"{data.origin} has no gaze points. It needs values in two columns, headed gaze x and "
        "gaze y. It has "
        f"{listing(data.columns, 6)}."
    )


def _screen(data: Data, heading: str) -> tuple[float, float] | None:
    if "norm" in fold(heading):
        return 1, 1
    sides = [data.find(f"Recording resolution {side} px") for side in ("width", "height")]
    found = [float(data.numbers(name)[0]) for name in sides if name]
    return (found[0], found[1]) if len(found) == 2 and all(each > 0 for each in found) else None


def gaze_map(
    export: PathLike,
    start: str | None = None,
    end: str | None = None,
    size: tuple[float, float] | None = None,
    reading: Reading | None = None,
) -> Gaze:
    """`start` and `end` are markers or times. Only fixations count, where the export names them."""
    every, screens, notes = [], set(), []
    for data in read_data(export, reading or Reading()):
        (points, heading), kept = _points(data), np.ones(len(data), dtype=bool)
        for text, keeps in ((start, np.greater_equal), (end, np.less)):
            kept &= keeps(data.seconds(), moment_in(data, text)) if text else True
        if movement := data.find("Eye movement type"):
            points[[fold(cell) != "fixation" for cell in data.cells[movement]]] = np.nan
        # A tracker that has lost the eyes may write 0, 0.
        points[~points.any(1)] = np.nan
        every.append(points[kept])
        is_shares = not (np.abs(points) > _FURTHEST_SHARE).any() and (points % 1 > 0).any()
        screens.add((1, 1) if is_shares else size or _screen(data, heading))
    if len(screens) > 1:
        raise HraError("The recordings have screens of different sizes. Draw them apart.")
    if (screen := screens.pop()) is None:
        top = np.nanmax([*np.concatenate(every), (1, 1)], axis=0)
        screen = float(top[0]), float(top[1])
        notes.append("The screen's size is not stated, so the map ends at the furthest points.")
    if not all(0 < side < np.inf for side in screen):
        raise HraError("A screen's width and height are above 0.")
    rows = int(np.clip(round(_COLUMNS * screen[1] / screen[0]), 8, 2 * _COLUMNS))
    limits = [(0, screen[1]), (0, screen[0])]
    grids = [
        np.histogramdd(own[~np.isnan(own).any(1), ::-1], (rows, _COLUMNS), limits)[0]
        for own in every
    ]
    if not (filled := [each / each.sum() for each in grids if each.any()]):
        raise HraError("No gaze lies on the screen in that time. Check the start, end and size.")
    samples = int(np.sum(grids))
    return Gaze(
        *(len(filled), samples, sum(map(len, every)) - samples, screen),
        "share of the screen" if screen == (1, 1) else "px",
        np.mean(filled, axis=0).tolist(),
        tuple(notes),
    )

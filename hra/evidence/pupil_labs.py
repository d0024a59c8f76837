"""The exports of Pupil Labs: Core's gaze, fixations and pupils, and those of Pupil Cloud."""

from dataclasses import replace

import numpy as np

from hra.base.errors import HraError
from hra.base.names import fold
from hra.evidence.clock import seconds_of
from hra.evidence.data import Data, texts

FORMAT = "Pupil Labs"
# Pupil Labs' own programs leave out samples below it.
_LEAST_CONFIDENCE = 0.6
_STAMPS = ("gaze_timestamp", "pupil_timestamp", "start_timestamp", "timestamp")
_CORE_POINTS = (("norm_pos_x", "norm_pos_y"), ("x_norm", "y_norm"))
_EYES = {"0": "right", "1": "left"}


def pupil_labs(data: Data) -> Data | None:
    """None for any other table."""
    if stamp := data.find("start timestamp [ns]"):
        return _timed(data, stamp)
    points = next((pair for pair in _CORE_POINTS if all(map(data.find, pair))), None)
    stamp = next(filter(None, map(data.find, _STAMPS)), None)
    if (
        not ((points and stamp and data.find("confidence")) or (points and data.find("on_surf")))
        or not stamp
    ):
        return None
    data = _timed(data, stamp)
    data = data.take(np.argsort(data.seconds(), kind="stable"))
    return _pupils(data) if data.find("diameter") else _gaze(data, points)


def _timed(data: Data, stamp: str) -> Data:
    source = data.sources[0].model_copy(update={"format": FORMAT})
    data = replace(data, sources=(source,), doubtful=frozenset(), bookkeeping=frozenset([stamp]))
    return replace(data, time=seconds_of(data, stamp))


def _unsure(data: Data) -> tuple[np.ndarray, tuple[str, ...]]:
    if not data.find("confidence"):
        return np.zeros(len(data), dtype=bool), data.notes
    is_unsure = ~(data.numbers("confidence") >= _LEAST_CONFIDENCE)
    note = (
        f"{is_unsure.sum():,} sample(s) with a confidence below {_LEAST_CONFIDENCE} are lost ones."
    )
    return is_unsure, (*data.notes, note) if is_unsure.any() else data.notes


def _gaze(data: Data, points: tuple[str, str]) -> Data:
    """Core counts from the bottom of the picture, and every other tracker from its top."""
    (x, y), (is_unsure, notes) = map(data.numbers, points), _unsure(data)
    turned = {
        f"gaze {axis} norm": np.where(is_unsure | np.isnan(values), "", values.astype(str)).astype(
            object
        )
        for axis, values in (("x", x), ("y", 1 - y))
    }
    return replace(data, cells={**data.cells, **turned}, notes=notes)


def _pupils(data: Data) -> Data:
    """A row is one eye by one method. It becomes a row with both eyes, on the first one's clock."""
    size, unit = "diameter", "px"
    if data.find("method") and data.find("diameter_3d"):
        is_flat = np.array([fold(cell).startswith("2d") for cell in data.text("method")])
        in_space = data.numbers("diameter_3d")[~is_flat]
        # The model of the eye may never have settled, and then its sizes are no pupil's.
        is_settled = len(in_space) and ((in_space > 1) & (in_space < 10)).mean() > 0.5
        size, unit = ("diameter_3d", "mm") if is_settled else (size, unit)
        data = data.take(~is_flat if is_settled or not is_flat.any() else is_flat)
    is_unsure, notes = _unsure(data)
    sizes = np.where(is_unsure, "", data.text(size))
    ids = data.text_or_blanks(data.find("eye_id") or data.find("id"))
    eyes = {side: np.flatnonzero(ids == id_) for id_, side in _EYES.items() if (ids == id_).any()}
    if not eyes:
        raise HraError(
            f"{data.origin} does not say of which eye each row is. Export it with eye_id."
        )
    first = data.take(max(eyes.values(), key=len))
    cells = {name: first.cells[name] for name in first.bookkeeping}
    for side, rows in eyes.items():
        times = data.seconds()[rows]
        latest = np.maximum(np.searchsorted(times, first.seconds(), "right") - 1, 0)
        is_fresh = abs(first.seconds() - times[latest]) <= 2 * first.interval
        cells[f"pupil diameter {side} [{unit}]"] = texts(
            [*np.where(is_fresh, sizes[rows][latest], "")]
        )
    return replace(first, cells=cells, notes=(*notes, f"The pupils' sizes are those under {size}."))

"""A questionnaire's scores, a row for each participant and scenario."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hra.base.files import PathLike
from hra.base.names import fold, listing
from hra.evidence.data import Data, name_key
from hra.tables.writing import write_rows


@dataclass(frozen=True)
class Scores:
    """One questionnaire. Each row has its `keys`, and its index first among its `scales`.

    Where the table has an index of its own, `agreeing` counts the rows that match it, and
    `differing` has each other row's place, its index and ours. `withheld` says why recorded scores
    are not to be used.
    """

    name: str
    origin: str
    keys: dict[str, list[str]]
    scales: dict[str, list[float | None]]
    agreeing: int | None = None
    differing: tuple[tuple[str, float | None, float | None], ...] = ()
    notes: tuple[str, ...] = ()
    withheld: str = ""

    @property
    def header(self) -> list[str]:
        return [*self.keys, *self.scales]

    @property
    def rows(self) -> list[tuple[Any, ...]]:
        return list(zip(*self.keys.values(), *self.scales.values(), strict=True))

    def to_dict(self) -> dict[str, Any]:
        rows = [dict(zip(self.header, row, strict=True)) for row in self.rows]
        differing = [
            dict(zip(("place", "stated", "scored"), d, strict=True)) for d in self.differing
        ]
        about = {"name": self.name, "origin": self.origin, "agreeing": self.agreeing}
        return about | {"differing": differing, "notes": self.notes, "rows": rows}


def unused_notes(data: Data, used: Collection[str | None]) -> list[str]:
    unused = [name for name in data.columns if name not in used and any(data.cells[name])]
    return [f"No part of any score: {listing(unused)}."] if unused else []


def write_scores(
    path: PathLike, scores: Sequence[Scores], *inputs: PathLike, replace: bool = False
) -> Path:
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
    header = list(
        dict.fromkeys(k for part in ("keys", "scales") for s in scores for k in getattr(s, part))
    )
    rows = [list(map(row.get, header)) for row in merged.values()]
    return write_rows(path, "Scores", header, rows, inputs, replace)

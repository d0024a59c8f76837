"""A fitted generator and its model card. It is JSON, and holds nothing that runs."""

import hashlib
import json
from pathlib import Path
from typing import Any, Literal

from pydantic import JsonValue

from event_reports.records import Record, Source
from hra.errors import HraError
from hra.evidence.calibration import Calibration, Spread
from hra.evidence.inputs import Input
from hra.evidence.protocol import Exhibit
from hra.files import PathLike, read_file, write_file
from hra.validation import validated

FORMAT = "hra fitted generator"
Figures = dict[str, float]


class Card(Record):
    """All figures are of people whom the model had not seen."""

    validation: str
    cases: int
    people: int
    metrics: Figures
    intervals: dict[str, tuple[float, float]]
    baseline: dict[str, Figures]
    left_out: dict[str, str]
    importance: Figures
    exhibits: tuple[Exhibit, ...]
    notes: tuple[str, ...]

    @property
    def headline(self) -> str:
        return "auc" if "auc" in self.metrics else "r2"

    @property
    def beats_constant(self) -> bool:
        return self.intervals[self.headline][0] > (0.5 if self.headline == "auc" else 0) + 1e-9


class Fitted(Record):
    format: Literal["hra fitted generator"] = "hra fitted generator"
    version: Literal[1] = 1
    generator: str
    settings: dict[str, str | int | float]
    seed: int
    sources: tuple[Source, ...]
    target: str
    person: str
    classes: tuple[str, ...]
    inputs: tuple[Input, ...]
    calibration: Calibration | Spread
    card: Card
    software: dict[str, str]
    synthetic: bool = False
    parameters: dict[str, JsonValue]

    @property
    def sha256(self) -> str:
        return _digest(self.model_dump(mode="json"))

    def to_dict(self) -> dict[str, Any]:
        """The card, and what the model was trained on."""
        about = self.model_dump(mode="json", exclude={"parameters", "card", "format", "version"})
        return {
            **self.card.model_dump(mode="json"),
            "beats_constant": self.card.beats_constant,
            **about,
        }

    def write(self, path: PathLike, *inputs: PathLike) -> Path:
        stated = self.model_dump(mode="json")
        text = json.dumps(stated | {"sha256": _digest(stated)}, allow_nan=False)
        return write_file(path, text.encode(), inputs)


def _digest(stated: object) -> str:
    return hashlib.sha256(json.dumps(stated, sort_keys=True).encode()).hexdigest()


def read_fitted(path: PathLike) -> Fitted:
    file = read_file(path)
    try:
        stated = json.loads(file.content)
    except (ValueError, RecursionError):
        stated = None
    if not isinstance(stated, dict) or stated.get("format") != FORMAT:
        raise HraError(
            f"{file.path.name} is no fitted generator. Make one with: hra evidence train"
        )
    if stated.get("version") != 1:
        raise HraError(f"{file.path.name} was written by a later hra. Upgrade to read it.")
    if stated.pop("sha256", None) != _digest(stated):
        raise HraError(
            f"{file.path.name} has been changed since it was written, so its card no longer speaks "
            "for it. Train it again."
        )
    return validated(Fitted, stated, file.path.name)

"""A fitted generator and its model card. It is JSON, and holds nothing that runs."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, JsonValue, model_validator

from hra.base.errors import INPUT_ERRORS, HraError
from hra.base.files import PathLike, read_file, write_file
from hra.base.public import public
from hra.base.records import Record, Source, optional
from hra.base.results import Plotted
from hra.base.validation import validated
from hra.evidence.calibration import Calibration, Spread
from hra.evidence.exhibits import Exhibit
from hra.evidence.inputs import Input
from networks.model import Array

Figures = dict[str, float]


class Card(Record):
    """All figures are of people whom the model had not seen. Where models competed, `models` has
    the figures of each, and `winner` names the one that gives the evidence."""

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
    autocorrelation: tuple[Annotated[float, Field(ge=0, le=1)], ...] = optional(())
    models: dict[str, Figures] = optional({})
    winner: str = optional("")

    @property
    def headline(self) -> str:
        return "auc" if "auc" in self.metrics else "r2"

    @property
    def beats_constant(self) -> bool:
        return self.intervals[self.headline][0] > (0.5 if self.headline == "auc" else 0) + 1e-9


class Witness(Record):
    """Made-up cases, and what the model gave for them when it was trained."""

    values: tuple[tuple[float, ...], ...]
    outputs: tuple[tuple[float, ...], ...]

    def agrees(self, outputs: Array) -> bool:
        # Another processor or a later library moves the last digits.
        is_alike = outputs.shape == np.shape(self.outputs)
        return is_alike and np.allclose(outputs, self.outputs, rtol=1e-3, atol=1e-9)


@public
class Fitted(Plotted, Record):
    """A trained generator, with the card that says how well it did on people whom it had not seen.

    >>> fitted = hra.read_fitted("decision-support/fitted.json")
    >>> fitted.frame().columns[:2].tolist()
    ['metric', 'value']
    """

    format: Literal["hra fitted generator"] = "hra fitted generator"
    version: Literal[1] = 1
    generator: str
    settings: dict[str, JsonValue]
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
    witness: Witness | None = optional()

    _headline: ClassVar[tuple[str, ...]] = ("generator", "target", "classes")

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        calibration = self.calibration
        if isinstance(calibration, Spread):
            is_sound = min(calibration.error, calibration.deviation) > 0
        else:
            sizes = {len(calibration.offsets), len(calibration.shares), len(self.classes)}
            is_sound = len(sizes) == 1 and len(self.classes) > 1 and min(calibration.shares) > 0
        if not (is_sound and self.inputs and self.card.headline in self.card.intervals):
            raise ValueError("its classes, calibration and card do not agree. Train it again")
        return self

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Only its generator knows what the parameters must be, and finds out by using them."""
        try:
            yield
        except INPUT_ERRORS:
            raise
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise HraError(
                f"The fitted {self.generator} is damaged, or from another version ({error!r}). "
                "Train it again."
            ) from error

    @property
    def sha256(self) -> str:
        return _digest(self.model_dump(mode="json"))

    def to_dict(self) -> dict[str, Any]:
        """The card, and what the model was trained on."""
        inner = {"parameters", "witness", "card", "format", "version"}
        about = self.model_dump(mode="json", exclude=inner)
        card = self.card.model_dump(mode="json")
        return card | {"beats_constant": self.card.beats_constant} | about

    def write(self, path: PathLike, *inputs: PathLike, replace: bool = False) -> Path:
        stated = self.model_dump(mode="json")
        text = json.dumps(stated | {"sha256": _digest(stated)}, allow_nan=False)
        return write_file(path, text.encode(), inputs, replace)


def _digest(stated: object) -> str:
    return hashlib.sha256(json.dumps(stated, sort_keys=True).encode()).hexdigest()


def read_trained(path: PathLike, kind: str, command: str) -> dict[str, Any]:
    """The JSON that `command` wrote."""
    file = read_file(path)
    try:
        stated = json.loads(file.content)
    except (ValueError, RecursionError):
        stated = None
    if not isinstance(stated, dict) or stated.get("format") != f"hra {kind}":
        raise HraError(f"{file.path.name} is no {kind}. Make one with: {command}")
    if stated.get("version", 1) != 1:
        raise HraError(f"{file.path.name} was written by a later hra. Upgrade to read it.")
    return stated


@public
def read_fitted(path: PathLike) -> Fitted:
    """A trained generator, from the file that `Fitted.write` wrote.

    >>> hra.read_fitted("decision-support/fitted.json").generator
    'operator-failure'
    """
    stated, name = read_trained(path, "fitted generator", "hra evidence train"), Path(path).name
    if stated.pop("sha256", None) != _digest(stated):
        raise HraError(
            f"{name} has been changed since it was written, so its card no longer speaks for it. "
            "Train it again."
        )
    return validated(Fitted, stated, name)

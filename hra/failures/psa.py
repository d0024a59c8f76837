"""What a study holds of the plant's PSA."""

import math
import re
from typing import Annotated, Literal

from pydantic import Field

from event_reports.grid import listing
from event_reports.records import Record, Source
from hra.errors import HraError
from hra.failures.optional import optional

RANDOM = "RANDOM"

_LIKE_AN_ACTION = re.compile(r"(^|[-_])(XHE|HFE|HEP|HRA|OPA|OA)([-_]|\d|$)", re.IGNORECASE)
_LIKE_A_PERSON = re.compile(r"\b(operators?|crew|human)\b", re.IGNORECASE)
# What one field of a MAR-D line can hold.
_Field = Annotated[str, Field(pattern=r"^[^,\r\n]*$")]


def is_same_figure(first: float, second: float) -> bool:
    """To the four digits that a PSA keeps."""
    return math.isclose(first, second, rel_tol=6e-4)


class BasicEvent(Record):
    """A line of a .BEI file. `probability` is a frequency for an initiating event.

    `uncertainty` is SAPHIRE's letter for the distribution, with its `parameter` and perhaps a
    `second`. `house` is its letter for an event that is set true, false or ignored.
    """

    probability: Annotated[float, Field(ge=0)]
    uncertainty: _Field = ""
    parameter: float = 0
    second: float = optional(0.0)
    correlation: _Field = optional("")
    house: Literal["", "T", "F", "I"] = optional("")
    model_type: _Field = optional(RANDOM)
    phase: _Field = optional("CD")

    @property
    def error_factor(self) -> float | None:
        return self.parameter if self.uncertainty == "L" and self.parameter >= 1 else None


class BasicEvents(Record):
    """`events` are the lines that go with the study's cut sets. `by_model_type` has all lines of
    the events that have several; it is None where those were not kept."""

    source: Source
    events: dict[str, BasicEvent]
    by_model_type: dict[str, tuple[BasicEvent, ...]] | None = optional()

    def for_model_type(self, model_type: str) -> "BasicEvents":
        """An event without a line of that type takes the one for random failures."""
        if self.by_model_type is None and model_type != RANDOM:
            raise HraError(
                f"The cut sets are of the model type {model_type}, and the study has only the "
                f"usual lines of {self.source.file}. Import that file again, with the cut sets."
            )
        events = dict(self.events)
        for name, lines in (self.by_model_type or {}).items():
            by_type = {line.model_type: line for line in lines}
            chosen = by_type.get(model_type) or by_type.get(RANDOM)
            if chosen is None and len({line.probability for line in lines}) > 1:
                raise HraError(
                    f"{self.source.file}: {name} differs between {listing(by_type)}, and has no "
                    f"line for {model_type}. Import it with cut sets of one of those model types."
                )
            events[name] = chosen or lines[0]
        return self.model_copy(update={"events": events})


class Descriptions(Record):
    texts: dict[str, str]


class CutSets(Record):
    """Each is the numbers of its events in `names`, from 1. A negative one is a success.

    `model_type` picks the lines of the basic events. It is None where it was not kept.
    """

    source: Source
    end_state: str
    names: tuple[str, ...]
    sets: tuple[tuple[int, ...], ...]
    model_type: str | None = optional()


class Substitution(Record):
    """Where all of `events` fail, `added` takes the place of `deleted`. Of the substitutions of
    one `chain`, only the first that fits is made."""

    events: tuple[str, ...]
    deleted: str
    added: str
    chain: int = 0

    @property
    def after(self) -> str:
        return ", ".join(each for each in self.events if each != self.deleted)


class Substitutions(Record):
    source: Source
    rules: tuple[Substitution, ...]


class Dismissal(Record):
    """Why a basic event that looks like a human action is none."""

    reason: str


def looks_human(name: str, description: str) -> bool:
    return bool(_LIKE_AN_ACTION.search(name) or _LIKE_A_PERSON.search(description))

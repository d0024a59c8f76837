"""What a study holds of the plant's PSA."""

import math
import re
from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple, TypeVar

from pydantic import Field

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.records import Record, Source, optional

RANDOM, CORE_DAMAGE = "RANDOM", "CD"

Option = TypeVar("Option")

_LIKE_AN_ACTION = re.compile(r"(^|[-_])(XHE|HFE|HEP|HRA|OPA|OA)([-_]|\d|$)", re.IGNORECASE)
_LIKE_A_PERSON = re.compile(r"\b(operators?|crew|human)\b", re.IGNORECASE)
# What one field of a MAR-D line can hold.
_Field = Annotated[str, Field(pattern=r"^[^,\r\n]*$")]


def is_same_figure(first: float, second: float) -> bool:
    """To the four digits that a PSA keeps."""
    return math.isclose(first, second, rel_tol=6e-4)


class Conditions(NamedTuple):
    """A PSA may give an event another line, or another worksheet, for each of these."""

    model_type: str = RANDOM
    phase: str = CORE_DAMAGE

    def __str__(self) -> str:
        return f"{self.model_type}/{self.phase}"

    def nearest(self, options: Mapping["Conditions", Option]) -> dict["Conditions", Option]:
        """Those of its model type, or else for random failures; of those, that of its phase."""
        chosen = dict(options)
        for part, wanted in enumerate(zip(self, Conditions(), strict=True)):
            fitting = ({c: o for c, o in chosen.items() if c[part] == each} for each in wanted)
            chosen = next(filter(None, fitting), chosen)
        return chosen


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
    phase: _Field = optional(CORE_DAMAGE)

    @property
    def conditions(self) -> Conditions:
        return Conditions(self.model_type, self.phase)

    @property
    def error_factor(self) -> float | None:
        return self.parameter if self.uncertainty == "L" and self.parameter >= 1 else None


class BasicEvents(Record):
    """`events` are the lines that go with the study's cut sets. `by_model_type` has all lines of
    the events that have several; it is None where those were not kept. `renamed` has the PSA's own
    name of each event that was renamed here."""

    source: Source
    events: dict[str, BasicEvent]
    renamed: dict[str, str] = optional({})
    by_model_type: dict[str, tuple[BasicEvent, ...]] | None = optional()

    def under(self, conditions: Conditions) -> "BasicEvents":
        """With the lines for cut sets of those conditions."""
        if self.by_model_type is None and conditions != Conditions():
            raise HraError(
                f"The cut sets are for {conditions}, and the study has only the usual lines of "
                f"{self.source.file}. Import that file again, with the cut sets."
            )
        events = dict(self.events)
        for name, lines in (self.by_model_type or {}).items():
            nearest = conditions.nearest({line.conditions: line for line in lines})
            if len({line.probability for line in nearest.values()}) > 1:
                raise HraError(
                    f"{self.source.file}: {name} differs between {listing(map(str, nearest))}, and "
                    f"has no line for {conditions}. Import it with cut sets for one of those."
                )
            events[name] = next(iter(nearest.values()))
        return self.model_copy(update={"events": events})


class Descriptions(Record):
    texts: dict[str, str]


class CutSets(Record):
    """Each is the numbers of its events in `names`, from 1. A negative one is a success.

    `model_type` and `phase` pick the lines of the basic events. The first is None where it was not
    kept.
    """

    source: Source
    end_state: str
    names: tuple[str, ...]
    sets: tuple[tuple[int, ...], ...]
    model_type: str | None = optional()
    phase: str = optional(CORE_DAMAGE)

    @property
    def conditions(self) -> Conditions:
        return Conditions(self.model_type or RANDOM, self.phase)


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

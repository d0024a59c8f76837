"""What a study holds of the plant's PSA."""

import re
from typing import Annotated

from pydantic import Field

from event_reports.records import Record, Source

_LIKE_AN_ACTION = re.compile(r"(^|[-_])(XHE|HFE|HEP|HRA|OPA|OA)([-_]|\d|$)", re.IGNORECASE)
_LIKE_A_PERSON = re.compile(r"\b(operators?|crew|human)\b", re.IGNORECASE)


class BasicEvent(Record):
    """`probability` is a frequency for an initiating event. `uncertainty` is SAPHIRE's letter, and
    `parameter` its value."""

    probability: Annotated[float, Field(ge=0)]
    uncertainty: str = ""
    parameter: float = 0

    @property
    def error_factor(self) -> float | None:
        return self.parameter if self.uncertainty == "L" and self.parameter >= 1 else None


class BasicEvents(Record):
    source: Source
    events: dict[str, BasicEvent]


class Descriptions(Record):
    texts: dict[str, str]


class CutSets(Record):
    """Each is the numbers of its events in `names`, from 1. A negative one is a success."""

    source: Source
    end_state: str
    names: tuple[str, ...]
    sets: tuple[tuple[int, ...], ...]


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

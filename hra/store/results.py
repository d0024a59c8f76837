"""A result that is recorded in a study, with what it was computed from."""

from dataclasses import dataclass
from typing import Any, Literal

from hra.base.records import Record


class Result(Record):
    """What was computed, and the record of what that read."""

    inputs: dict[str, str | None]
    values: dict[str, Any]


@dataclass(frozen=True)
class Recorded:
    """A recorded result, and the inputs that have changed since."""

    kind: Literal["factors", "network"]
    name: str
    changed: tuple[str, ...]
    values: dict[str, Any]

    @property
    def out_of_date(self) -> bool:
        return bool(self.changed)

"""What the register needs of a PSA: an event's line there, and the rules that swap events."""

import math
from collections.abc import Callable, Mapping
from typing import Annotated, Literal, NamedTuple, TypeVar

from pydantic import Field

from hra.base.records import Record, optional

RANDOM, CORE_DAMAGE = "RANDOM", "CD"
Option = TypeVar("Option")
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
            fitting = ({c: o for c, o in chosen.items() if c[part] == name} for name in wanted)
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


class Substitution(Record):
    """Where all of `events` fail, `added` takes the place of `deleted`, and of any `also_deleted`.
    Of the substitutions of one `chain`, only the first that fits is made.

    One that `is_ours` came back from an export of hra's.
    """

    events: tuple[str, ...]
    deleted: str
    added: str
    chain: int = 0
    also_deleted: tuple[str, ...] = optional(())
    is_ours: bool = optional(False)

    @property
    def parents(self) -> tuple[str, ...]:
        return self.deleted, *self.also_deleted

    @property
    def after(self) -> str:
        return ", ".join(name for name in self.events if name not in self.parents)

    def respelt(self, spelt: Callable[[str], str]) -> "Substitution":
        names = {"deleted": spelt(self.deleted), "added": spelt(self.added)}
        lists = {key: tuple(map(spelt, getattr(self, key))) for key in ("events", "also_deleted")}
        return self.model_copy(update=names | lists)

"""A SPAR-H worksheet, as a study stores it."""

import math
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.records import Record
from hra.methods.factors import Factor
from hra.methods.spar_h.multipliers import FACTORS, NOMINAL, PartName, find_level, levels
from hra.methods.spelling import as_text

LOW_POWER = (
    "The multipliers for low power and shutdown have no source here, "
    "so such a worksheet can only be imported. Use a cited value."
)


class Chosen(Record):
    """`multiplier` is a file's own, in place of the table's. A file may split a factor between
    levels, each with its `share`."""

    level: str
    multiplier: Annotated[float, Field(gt=0)] | None = None
    share: Annotated[float, Field(gt=0, le=1)] = 1

    def value(self, part: PartName, factor: str) -> float:
        return self.multiplier or levels(part, factor)[self.level]

    def __str__(self) -> str:
        share = "" if self.share == 1 else f"{100 * self.share:.10g}% "
        multiplier = f" ×{as_text(self.multiplier)}" if self.multiplier else ""
        return share + self.level + multiplier


class Rated(Factor):
    LEVEL: ClassVar[str] = "chosen"

    chosen: tuple[Chosen, ...] = (Chosen(level=NOMINAL),)
    reason: str = ""

    @property
    def is_nominal(self) -> bool:
        return all(c.level == NOMINAL and c.multiplier in (None, 1) for c in self.possible)

    @property
    def possible(self) -> tuple[Chosen, ...]:
        return tuple(Chosen(level=level) for level in self.options) if self.levels else self.chosen

    def at(self, level: str) -> "Rated":
        return Rated(chosen=(Chosen(level=level),), reason=self.reason)

    @property
    def level_text(self) -> str:
        """As `high`, or with a file's own figures: `30% high ×2 + 70% nominal ×1`."""
        return self.varying_text if self.levels else " + ".join(map(str, self.chosen))


_LEFT_OUT = Rated()


class WorksheetPart(Record):
    """A factor that is left out is nominal."""

    nominal: Annotated[float, Field(gt=0, le=1)]
    factors: dict[str, Rated] = {}

    def of(self, factor: str) -> Rated:
        return self.factors.get(factor) or _LEFT_OUT


class SparHSheet(Record):
    """`rule` is whether three multipliers above 1 bring in the adjustment. An import has its
    file's policy, and names that file as its `origin`."""

    parts: dict[PartName, WorksheetPart]
    rule: bool = True
    power: Literal["full", "low"] = "full"
    origin: str = ""

    def checked(self) -> "SparHSheet":
        """With the table's own name for each level, and no factor that says nothing."""
        if self.power == "low" and not self.origin:
            raise HraError(LOW_POWER)
        parts = {}
        for name in sorted(self.parts, reverse=True):
            part = self.parts[name]
            rated = {f: self._checked(name, f, part.of(f)) for f in FACTORS if f in part.factors}
            factors = {factor: rating for factor, rating in rated.items() if rating != Rated()}
            parts[name] = part.model_copy(update={"factors": factors})
        return self.model_copy(update={"parts": parts})

    def _checked(self, part: PartName, factor: str, rated: Rated) -> Rated:
        if not math.isclose(sum(chosen.share for chosen in rated.chosen), 1, abs_tol=1e-6):
            raise HraError(f"the shares of {part}_{factor} do not come to 100%.")

        def named(text: str) -> str:
            if (level := find_level(part, factor, text)) is None:
                raise HraError(
                    f"{factor} has no level {text} for {part}. "
                    f"Choose from: {listing(levels(part, factor))}."
                )
            if self.power == "low" and level.name != NOMINAL:
                raise HraError(LOW_POWER)
            return level.name

        if rated.node:
            return rated.model_copy(
                update={"levels": {s: named(n) for s, n in rated.levels.items()}}
            )
        chances = {named(level): chance for level, chance in rated.levels.items()}
        if len(chances) < len(rated.levels):
            raise HraError(f"{part}_{factor} has one level in two spellings. Keep one.")
        chosen = (
            c if c.multiplier else c.model_copy(update={"level": named(c.level)})
            for c in rated.chosen
        )
        return rated.model_copy(update={"chosen": tuple(chosen), "levels": chances})

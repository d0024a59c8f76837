"""SPAR-H worksheets at full power (NUREG/CR-6883)."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.records import Record
from hra.methods.spar_h.multipliers import CERTAIN, FACTORS, NOMINAL, PartName, find_level, levels


class Chosen(Record):
    """`multiplier` is a file's own, in place of the table's. A file may split a factor between
    levels, each with its `share`."""

    level: str
    multiplier: Annotated[float, Field(gt=0)] | None = None
    share: Annotated[float, Field(gt=0, le=1)] = 1

    def value(self, part: PartName, factor: str) -> float:
        return self.multiplier or levels(part, factor)[self.level]


def choose(part: PartName, factor: str, text: str) -> Chosen:
    if (found := find_level(part, factor, text)) is None:
        raise HraError(
            f"{factor} has no level {text} for {part}. Choose from: "
            f"{listing(levels(part, factor))}."
        )
    return Chosen(level=found.name)


class Rated(Record):
    chosen: tuple[Chosen, ...] = (Chosen(level=NOMINAL),)
    reason: str = ""

    @property
    def is_nominal(self) -> bool:
        return all(each.level == NOMINAL and each.multiplier in (None, 1) for each in self.chosen)

    def multiplier(self, part: PartName, factor: str) -> float:
        return math.fsum(each.share * each.value(part, factor) for each in self.chosen)


class Part(Record):
    """A factor that is left out is nominal."""

    nominal: Annotated[float, Field(gt=0, le=1)]
    factors: dict[str, Rated] = {}

    def of(self, factor: str) -> Rated:
        return self.factors.get(factor, Rated())


@dataclass(frozen=True)
class PartResult:
    """`with_two_negatives` is the HEP if all negative factors but the two worst were nominal."""

    multipliers: dict[str, float]
    composite: float
    is_adjusted: bool
    hep: float
    with_two_negatives: float


class Worksheet(Record):
    """`rule` is whether three multipliers above 1 bring in the adjustment. An import has its
    file's policy, and names that file as its `origin`."""

    parts: dict[PartName, Part]
    rule: bool = True
    power: Literal["full", "low"] = "full"
    origin: str = ""

    def results(self, rule: bool | None = None) -> dict[PartName, PartResult]:
        found = {}
        for name, part in self.parts.items():
            multipliers = {f: part.of(f).multiplier(name, f) for f in FACTORS}
            composite, nominal = math.prod(multipliers.values()), part.nominal
            adjusts = (self.rule if rule is None else rule) and composite != CERTAIN
            negatives = sorted(each for each in multipliers.values() if each > 1)
            adjusts = adjusts and len(negatives) >= 3
            hep = nominal * composite / (nominal * (composite - 1) + 1 if adjusts else 1)
            milder = nominal * composite / math.prod(negatives[:-2]) if adjusts else hep
            found[name] = PartResult(multipliers, composite, adjusts, min(hep, 1.0), min(milder, 1))
        return found

    def hep(self, rule: bool | None = None) -> float:
        return min(math.fsum(each.hep for each in self.results(rule).values()), 1.0)

    def unexplained(self) -> list[tuple[PartName, str]]:
        """The levels that are not nominal, and have no reason."""
        return [
            (name, factor)
            for name, part in self.parts.items()
            for factor, rated in part.factors.items()
            if not rated.is_nominal and not rated.reason
        ]

    def with_level(self, name: PartName, factor: str, text: str) -> "Worksheet":
        if self.power == "low":
            raise HraError(LOW_POWER)
        part, rated = self.parts[name], Rated(chosen=(choose(name, factor, text),))
        changed = part.model_copy(update={"factors": part.factors | {factor: rated}})
        return self.model_copy(update={"parts": self.parts | {name: changed}})


LOW_POWER = (
    "The multipliers for low power and shutdown have no source here, so such a worksheet can only "
    "be imported. Use a cited value."
)

"""SPAR-H's factors, and the multipliers of their levels at full power."""

import math
from functools import cache
from typing import Literal, NamedTuple

from hra.base.names import fold

PartName = Literal["diagnosis", "action"]
PARTS: tuple[PartName, ...] = ("diagnosis", "action")
NOMINAL_HEP = {"diagnosis": 0.01, "action": 0.001}
NOMINAL, CERTAIN = "nominal", math.inf
# As SAPHIRE names them.
FACTORS = {
    "time": "Available Time",
    "stress": "Stress/Stressors",
    "complexity": "Complexity",
    "experience": "Experience/Training",
    "procedures": "Procedures",
    "ergonomics": "Ergonomics/HMI",
    "fitness": "Fitness for Duty",
    "work_processes": "Work Processes",
}


class FactorLevel(NamedTuple):
    """A multiplier of None means that the part has no such level."""

    name: str
    diagnosis: float | None
    action: float | None
    saphire: str
    aliases: tuple[str, ...] = ()


_NOMINAL = FactorLevel(NOMINAL, 1, 1, "Nominal")
_UNKNOWN = FactorLevel("insufficient information", 1, 1, "Insufficient information")
_LEVELS = {
    "time": (
        FactorLevel("inadequate", CERTAIN, CERTAIN, "Inadequate time"),
        FactorLevel(
            "barely adequate", 10, None, "Barely adequate time", ("just enough time", "just enough")
        ),
        FactorLevel(
            "just enough", None, 10, "Just enough time", ("barely adequate time", "barely adequate")
        ),
        _NOMINAL._replace(saphire="Nominal time"),
        FactorLevel("extra", 0.1, 0.1, "Extra time", ("5x", "≥5×", "5 times")),
        FactorLevel("expansive", 0.01, 0.01, "Expansive time", ("50x", "≥50×", "50 times")),
    ),
    "stress": (
        FactorLevel("extreme", 5, 5, "Extreme"),
        FactorLevel("high", 2, 2, "High"),
        _NOMINAL,
    ),
    "complexity": (
        FactorLevel("high", 5, 5, "Highly complex"),
        FactorLevel("moderate", 2, 2, "Moderately complex"),
        _NOMINAL,
        FactorLevel("obvious", 0.1, None, "Obvious diagnosis"),
    ),
    "experience": (
        FactorLevel("low", 10, 3, "Low"),
        _NOMINAL,
        FactorLevel("high", 0.5, 0.5, "High"),
    ),
    "procedures": (
        FactorLevel("none", 50, 50, "Not available"),
        FactorLevel("incomplete", 20, 20, "Incomplete"),
        FactorLevel("poor", 5, 5, "Available but poor"),
        _NOMINAL,
        FactorLevel("symptom-oriented", 0.5, None, "Diagnostic/Symptom oriented"),
    ),
    "ergonomics": (
        FactorLevel(
            "missing or misleading", 50, 50, "Missing/Misleading", ("missing", "misleading")
        ),
        FactorLevel("poor", 10, 10, "Poor"),
        _NOMINAL,
        FactorLevel("good", 0.5, 0.5, "Good"),
    ),
    "fitness": (
        FactorLevel("unfit", CERTAIN, CERTAIN, "Unfit"),
        FactorLevel("degraded", 5, 5, "Degraded fitness"),
        _NOMINAL,
    ),
    "work_processes": (
        FactorLevel("poor", 2, 5, "Poor"),
        _NOMINAL,
        FactorLevel("good", 0.8, 0.5, "Good"),
    ),
}


@cache
def levels(part: PartName, factor: str) -> dict[str, float]:
    """From the worst to the best, with their multipliers."""
    multipliers = ((level.name, getattr(level, part)) for level in (*_LEVELS[factor], _UNKNOWN))
    return {name: float(value) for name, value in multipliers if value is not None}


def find_level(part: PartName, factor: str, text: str) -> FactorLevel | None:
    for level in (*_LEVELS[factor], _UNKNOWN):
        spellings = (level.name, level.saphire, *level.aliases)
        if getattr(level, part) is not None and fold(text) in map(fold, spellings):
            return level
    return None


def multiplier_text(multiplier: float) -> str:
    return "HEP 1" if multiplier == CERTAIN else f"×{multiplier:g}"


def level_options(part: PartName, factor: str) -> dict[str, str]:
    """Each level's name, under that name with its multiplier."""
    return {
        f"{name} ({multiplier_text(multiplier)})": name
        for name, multiplier in levels(part, factor).items()
    }

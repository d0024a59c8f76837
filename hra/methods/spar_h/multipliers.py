"""SPAR-H's factors, and the multipliers of their levels at full power."""

import math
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


class Level(NamedTuple):
    """A multiplier of None means that the part has no such level."""

    name: str
    diagnosis: float | None
    action: float | None
    saphire: str
    aliases: tuple[str, ...] = ()


_NOMINAL = Level(NOMINAL, 1, 1, "Nominal")
_UNKNOWN = Level("insufficient information", 1, 1, "Insufficient information")
_LEVELS = {
    "time": (
        Level("inadequate", CERTAIN, CERTAIN, "Inadequate time"),
        Level(
            "barely adequate", 10, None, "Barely adequate time", ("just enough time", "just enough")
        ),
        Level(
            "just enough", None, 10, "Just enough time", ("barely adequate time", "barely adequate")
        ),
        _NOMINAL._replace(saphire="Nominal time"),
        Level("extra", 0.1, 0.1, "Extra time", ("5x", "≥5×", "5 times")),
        Level("expansive", 0.01, 0.01, "Expansive time", ("50x", "≥50×", "50 times")),
    ),
    "stress": (Level("extreme", 5, 5, "Extreme"), Level("high", 2, 2, "High"), _NOMINAL),
    "complexity": (
        Level("high", 5, 5, "Highly complex"),
        Level("moderate", 2, 2, "Moderately complex"),
        _NOMINAL,
        Level("obvious", 0.1, None, "Obvious diagnosis"),
    ),
    "experience": (Level("low", 10, 3, "Low"), _NOMINAL, Level("high", 0.5, 0.5, "High")),
    "procedures": (
        Level("none", 50, 50, "Not available"),
        Level("incomplete", 20, 20, "Incomplete"),
        Level("poor", 5, 5, "Available but poor"),
        _NOMINAL,
        Level("symptom-oriented", 0.5, None, "Diagnostic/Symptom oriented"),
    ),
    "ergonomics": (
        Level("missing or misleading", 50, 50, "Missing/Misleading", ("missing", "misleading")),
        Level("poor", 10, 10, "Poor"),
        _NOMINAL,
        Level("good", 0.5, 0.5, "Good"),
    ),
    "fitness": (
        Level("unfit", CERTAIN, CERTAIN, "Unfit"),
        Level("degraded", 5, 5, "Degraded fitness"),
        _NOMINAL,
    ),
    "work_processes": (Level("poor", 2, 5, "Poor"), _NOMINAL, Level("good", 0.8, 0.5, "Good")),
}


def levels(part: PartName, factor: str) -> dict[str, float]:
    """From the worst to the best, with their multipliers."""
    own = ((each.name, getattr(each, part)) for each in (*_LEVELS[factor], _UNKNOWN))
    return {name: float(value) for name, value in own if value is not None}


def find_level(part: PartName, factor: str, text: str) -> Level | None:
    fitting = (each for each in (*_LEVELS[factor], _UNKNOWN) if each.name in levels(part, factor))
    return next(
        (e for e in fitting if fold(text) in map(fold, (e.name, e.saphire, *e.aliases))), None
    )

"""THERP's levels of dependence."""

import math
from typing import Literal, get_args

Level = Literal["zero", "low", "moderate", "high", "complete"]
LEVELS: tuple[Level, ...] = get_args(Level)
_CERTAINTY = dict(zip(LEVELS, (0, 1 / 20, 1 / 7, 1 / 2, 1), strict=True))


def certainty_of(level: Level) -> float:
    """What an error that could not fail otherwise comes to."""
    return _CERTAINTY[level]


def conditional(hep: float, level: Level) -> float:
    """(1 + 19P)/20, (1 + 6P)/7 and (1 + P)/2, between P and 1."""
    return _CERTAINTY[level] + (1 - _CERTAINTY[level]) * hep


def level_between(hep: float, dependent: float) -> Level | None:
    """The one that turns the first into the second, to the four digits that a PSA keeps."""
    for level in LEVELS:
        if math.isclose(conditional(hep, level), dependent, rel_tol=1e-3):
            return level
    return None


def at_least(level: Level, position: int) -> Level:
    """The third error of a sequence is at least moderate, and the fourth at least high."""
    if position < 3:
        return level
    least: Level = "moderate" if position == 3 else "high"
    return max(level, least, key=LEVELS.index)

"""The tables of SPAR-H and THERP, typed apart from the product's. Levels run from worst to best."""

CERTAIN = float("inf")
NOMINAL_HEP = {"diagnosis": 0.01, "action": 0.001}

_BOTH = {
    "stress": {"extreme": 5, "high": 2, "nominal": 1},
    "ergonomics": {"missing or misleading": 50, "poor": 10, "nominal": 1, "good": 0.5},
    "fitness": {"unfit": CERTAIN, "degraded": 5, "nominal": 1},
}
_AMPLE_TIME = {"nominal": 1, "extra": 0.1, "expansive": 0.01}
_PROCEDURES = {"none": 50, "incomplete": 20, "poor": 5, "nominal": 1}
_PARTS = {
    "diagnosis": {
        **_BOTH,
        "time": {"inadequate": CERTAIN, "barely adequate": 10, **_AMPLE_TIME},
        "complexity": {"high": 5, "moderate": 2, "nominal": 1, "obvious": 0.1},
        "experience": {"low": 10, "nominal": 1, "high": 0.5},
        "procedures": {**_PROCEDURES, "symptom-oriented": 0.5},
        "work_processes": {"poor": 2, "nominal": 1, "good": 0.8},
    },
    "action": {
        **_BOTH,
        "time": {"inadequate": CERTAIN, "just enough": 10, **_AMPLE_TIME},
        "complexity": {"high": 5, "moderate": 2, "nominal": 1},
        "experience": {"low": 3, "nominal": 1, "high": 0.5},
        "procedures": _PROCEDURES,
        "work_processes": {"poor": 5, "nominal": 1, "good": 0.5},
    },
}
# By the name of the event's field, such as `action_stress`.
MULTIPLIERS = {
    f"{part}_{factor}": levels
    for part, factors in _PARTS.items()
    for factor, levels in factors.items()
}

DEPENDENCE = {
    "zero": lambda hep: hep,
    "low": lambda hep: (1 + 19 * hep) / 20,
    "moderate": lambda hep: (1 + 6 * hep) / 7,
    "high": lambda hep: (1 + hep) / 2,
    "complete": lambda hep: 1.0,
}
LEVELS = tuple(DEPENDENCE)
QUESTIONS = ("same_crew", "close_in_time", "same_place", "new_cues")


def answered_level(same_crew, close_in_time, same_place, new_cues):
    if not same_crew:
        return "moderate" if close_in_time else "low"
    if close_in_time:
        return "complete" if same_place else "high"
    if same_place:
        return "moderate" if new_cues else "high"
    return "low" if new_cues else "moderate"


def level_at(position, level):
    """The third error of a sequence is at least moderate, and the fourth at least high."""
    least = {2: "zero", 3: "moderate"}.get(position, "high")
    return max(level, least, key=LEVELS.index)

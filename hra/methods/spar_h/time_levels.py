"""Whether a worksheet's available time agrees with the event's timeline."""

from collections.abc import Iterator

from hra.methods.protocol import Contradiction
from hra.methods.spar_h.multipliers import NOMINAL, PartName
from hra.methods.spar_h.worksheet import SparHSheet
from hra.methods.timeline import Timeline

# Within a tenth of the time required there is just enough. That is our reading of "about equal".
_JUST_ENOUGH = 1.1
_TIGHT = ("just enough", "barely adequate")
_ACTION_RATIOS = {"extra": 5, "expansive": 50}
_DIAGNOSIS_RATIOS, _DIAGNOSIS_MINUTES = {"extra": 1, "expansive": 2}, 30


def time_contradictions(sheet: SparHSheet, timeline: Timeline) -> Iterator[Contradiction]:
    times = f"{timeline.available:g} minutes are available and {timeline.required:g} required"
    for name, part in sheet.parts.items():
        for chosen in part.of("time").chosen:
            if needs := _unmet(name, chosen.level, timeline):
                text = f"The time for the {name} is rated {chosen.level}, which {needs}; {times}."
                yield Contradiction(text, chosen.level in _ACTION_RATIOS)


def _unmet(part: PartName, level: str, timeline: Timeline) -> str:
    """What the level stands for, if the timeline does not give that."""
    available, required = timeline.available, timeline.required
    if level in (NOMINAL, "insufficient information", *_ACTION_RATIOS):
        if part == "action" and available < _ACTION_RATIOS.get(level, 0) * required:
            return f"needs {_ACTION_RATIOS[level]} times the time required"
        if part == "diagnosis" and (ratio := _DIAGNOSIS_RATIOS.get(level)):
            to_decide = available - timeline.act.minutes
            if to_decide <= (least := max(ratio * timeline.decide.minutes, _DIAGNOSIS_MINUTES)):
                return f"needs over {least:g} minutes to decide in, and there are {to_decide:g}"
        if available < _JUST_ENOUGH * required:
            return "needs some time to spare"
    elif level == "inadequate" and available >= _JUST_ENOUGH * required:
        return "means too little"
    elif level in _TIGHT and available >= _ACTION_RATIOS["extra"] * required:
        return "means none to spare"
    return ""

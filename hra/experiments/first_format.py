"""Results in the format of release 0.1.0. Their tables are not kept, so a result that its notes
show to be unsound cannot be computed again, and is withheld."""

import re
from dataclasses import replace
from typing import Any

from hra.base.names import fold
from hra.experiments.results import GroupComparison, Measure, Result, Validity
from hra.experiments.scores import Scores

_SHARED_PEOPLE = "its test took people who are in several groups for different people"
_GUESSES = {
    r" are summaries, and are left out\.$": "rows were taken for totals and left out, unasked",
    r": its people are the same\.$": "groups were relabelled, unasked",
    r" in another group than the other sheets do": "rows were left out by a vote of the sheets",
    r"Those cells are left empty\.$": "rows that repeat a key were emptied, unasked",
    r"and count as different people\.$": _SHARED_PEOPLE,
    r"^The same names stand in both groups": _SHARED_PEOPLE,
}
_TEXT_COLUMNS = ("No measures, as they do not hold plain numbers: ",)
_UNCHECKED = (
    "It was recorded by hra 0.1.0, which could count a row of totals, "
    "or each row of one person or crew, as another person. Run it again to have that checked."
)
_MEAN_TALLY = 15 / 6


def reviewed(result: Result) -> Result:
    """Its notes lose the names of people, files and sheets."""
    if not isinstance(result, GroupComparison | Validity | Scores):
        return result
    causes = [
        cause
        for pattern, cause in _GUESSES.items()
        if any(re.search(pattern, note) for note in result.notes)
    ]
    notes = [
        re.sub(r"^The sheet .* names no participants", "A sheet names no participants", note)
        for note in result.notes
        if not any(re.search(pattern, note) for pattern in _GUESSES)
    ]
    withheld = " and ".join(dict.fromkeys([*causes, *_other_causes(result)]))
    if isinstance(result, Scores):
        return replace(result, notes=tuple(notes), withheld=withheld)
    changes: dict[str, Any] = {"notes": (*notes, _UNCHECKED), "withheld": withheld}
    if withheld and isinstance(result, GroupComparison):
        changes["measures"] = {
            name: Measure(means=m.means, counts=m.counts, shares=m.shares, untested=withheld)
            for name, m in result.measures.items()
        }
    return result.model_copy(update=changes)


def _other_causes(result: Result) -> list[str]:
    if isinstance(result, Scores):
        indexes = [value for value in result.scales.get("TLX index", ()) if value is not None]
        if indexes and all(value == _MEAN_TALLY for value in indexes):
            return ["it took TLX's tallies for the ratings"]
    elif isinstance(result, GroupComparison):
        listed = (n.partition(": ")[2] for n in result.notes if n.startswith(_TEXT_COLUMNS))
        columns = [*result.measures, *(name for text in listed for name in text.split(", "))]
        if any(re.fullmatch(r"(crew|team)(id|no|number)?", fold(name)) for name in columns):
            return ["its test took the people of one crew for independent"]
    return []

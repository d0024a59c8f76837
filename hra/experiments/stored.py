"""A result as a study's document, and back."""

import re
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from hra.base.errors import HraError
from hra.base.names import fold
from hra.experiments.anonymity import anonymous
from hra.experiments.kinds import Experiment
from hra.experiments.results import TITLES, GroupComparison, Measure, Result, Scores, Validity
from hra.support.results import Trial

_CLASSES = {result_class.__name__: result_class for result_class in TITLES}
# A stored result without this key is of release 0.1.0, and may hold names.
_FORMAT = {"record_format": 2}
_HAD_NAMES = ("GroupComparison", "Validity", "Scores", "RunTimes")
_SHARED_PEOPLE = "its test took people who are in several groups for different people"
_GUESSES = {
    r" are summaries, and are left out\.$": "rows were taken for totals and left out, unasked",
    r": its people are the same\.$": "groups were relabelled, unasked",
    r" in another group than the other sheets do": "rows were left out by a vote of the sheets",
    r"Those cells are left empty\.$": "rows that repeat a key were emptied, unasked",
    r"and count as different people\.$": _SHARED_PEOPLE,
    r"^The same names stand in both groups": _SHARED_PEOPLE,
}
_TEXT_COLUMNS = "No measures, as they do not hold plain numbers: "
_UNCHECKED = (
    "It was recorded by hra 0.1.0, which could count a row of totals, "
    "or each row of one person or crew, as another person. Run it again to have that checked."
)
_MEAN_TALLY = 15 / 6


def stored_form(result: Result) -> dict[str, Any]:
    adapter = TypeAdapter(type(result))
    fields: dict[str, Any] = adapter.dump_python(result, mode="json", exclude={"unused"})
    return fields if isinstance(result, Trial) else fields | _FORMAT


def result_of(record: Experiment, name: str) -> Result:
    if record.kind not in _CLASSES:
        raise HraError(f"{name} was recorded by a later hra. Upgrade to read it.")
    fields = {key: value for key, value in record.result.items() if key not in _FORMAT}
    try:
        result: Result = TypeAdapter(_CLASSES[record.kind]).validate_python(fields)
        return result if _FORMAT.keys() <= record.result.keys() else _reviewed(result)
    except ValidationError:
        raise HraError(f"The record of {name} is damaged. Remove it, and run it again.") from None


def without_names(record: Experiment) -> Experiment:
    """Of a damaged record, nothing is known to be free of names."""
    if record.kind not in _HAD_NAMES or _FORMAT.keys() <= record.result.keys():
        return record
    try:
        result = result_of(record, record.kind)
    except HraError:
        return record.model_copy(update={"result": _FORMAT})
    return record.model_copy(update={"result": stored_form(anonymous(result))})


def _reviewed(result: Result) -> Result:
    """One of release 0.1.0. Its notes lose the names of people, files and sheets. Its table is not
    kept, so if they show it to be unsound it cannot be computed again, and is withheld."""
    if not isinstance(result, GroupComparison | Validity | Scores):
        return result
    causes = [why for sign, why in _GUESSES.items() for n in result.notes if re.search(sign, n)]
    notes = [
        re.sub(r"^The sheet .* names no participants", "A sheet names no participants", note)
        for note in result.notes
        if not any(re.search(sign, note) for sign in _GUESSES)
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

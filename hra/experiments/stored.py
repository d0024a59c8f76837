"""A result as a study's document, and back."""

from typing import Any

from pydantic import TypeAdapter, ValidationError

from hra.base.errors import HraError
from hra.experiments.anonymity import anonymous
from hra.experiments.first_format import reviewed
from hra.experiments.kinds import Experiment
from hra.experiments.results import TITLES, Result
from hra.support.results import Trial

_CLASSES = {result_class.__name__: result_class for result_class in TITLES}
# A stored result without this key is of release 0.1.0, and may hold names.
_FORMAT = {"record_format": 2}
_HAD_NAMES = ("GroupComparison", "Validity", "Scores", "RunTimes")


def stored_form(result: Result) -> dict[str, Any]:
    fields: dict[str, Any] = TypeAdapter(type(result)).dump_python(result, mode="json")
    return fields if isinstance(result, Trial) else fields | _FORMAT


def result_of(record: Experiment, name: str) -> Result:
    if record.kind not in _CLASSES:
        raise HraError(f"{name} was recorded by a later hra. Upgrade to read it.")
    fields = {key: value for key, value in record.result.items() if key not in _FORMAT}
    try:
        result: Result = TypeAdapter(_CLASSES[record.kind]).validate_python(fields)
        return result if _FORMAT.keys() <= record.result.keys() else reviewed(result)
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

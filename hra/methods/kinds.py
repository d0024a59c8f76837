"""What a study stores of the methods themselves."""

from hra.methods.definition import Definition
from hra.methods.second_hand import ValueCheck
from hra.store.kinds import Kind
from hra.store.reads import Part

DEFINITION = Kind("own method", Definition, title="method", synthetic="methods")
VALUE_CHECK = Kind("value check", ValueCheck, title="check of the value")


def _correction(check: ValueCheck | None) -> str | None:
    return None if check is None or check.corrected is None else repr(check.corrected)


# Only a correction moves an HEP, so a check alone clears no review.
CORRECTION = Part(
    "the correction of {}", lambda store, key: store.get(VALUE_CHECK, key), _correction
)

"""Turns pydantic's findings into one message that names the place."""

from collections.abc import Mapping
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from hra.base.errors import HraError

Document = TypeVar("Document", bound=BaseModel)

_WORDING = {
    "missing": "is missing. Add it",
    "extra_forbidden": "is not a known key. Check its spelling and its indentation",
    "tuple_type": "must be a list, such as [a, b]",
    "dict_type": "must be a mapping, such as {a: 1, b: 2}",
    "model_type": "must be a mapping of keys to values",
    "string_type": "must be text",
    "bool_parsing": "must be true or false",
    "int_parsing": "must be a whole number, such as 1000",
}


def problem_in(error: ValidationError, quote: str = "") -> str:
    """`quote` is put around the name of the outermost field."""
    # A misspelt key is also a missing one, and the spelling is the cause.
    first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    steps = [f"item {step + 1}" if isinstance(step, int) else step for step in first["loc"]]
    if steps:
        steps[0] = f"{quote}{steps[0]}{quote}"
    place = " > ".join(steps) or "the document"
    if wording := _WORDING.get(first["type"]):
        return f"{place} {wording}"
    problem = first["msg"].removeprefix("Value error, ").rstrip(".")
    return f"{place}: {problem}" if first["loc"] else problem


def validated(kind: type[Document], data: object, origin: str = "") -> Document:
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        problem = problem_in(error)
        raise HraError(f"{origin}: {problem}." if origin else f"{problem}.") from None


def validated_parameters(model: type[Document], values: Mapping[str, object]) -> Document:
    """An error names the parameter so that each front end can spell it."""
    try:
        return model.model_validate(values, by_name=True)
    except ValidationError as error:
        raise HraError(f"{problem_in(error, '`')}.") from None

"""Turns pydantic's findings into one message that names the place."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from hra.base.errors import HraError
from hra.base.numbers import to_number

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


def problem_in(error: ValidationError) -> str:
    # A misspelt key is also a missing one, and the spelling is the cause.
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    steps = (f"item {s + 1}" if isinstance(s, int) else s for s in first["loc"])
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


def number_in(text: str) -> float:
    if (number := to_number(text.strip())) is None:
        raise HraError(f"{text} is not a number. Type one, such as 0.5.")
    return number

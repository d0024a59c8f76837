"""Whether an argument is of the kind that its annotation states, and that kind in words."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from hra.base.errors import HraError
from hra.base.frames import DataFrame, is_frame

_MOST_CHECKED = 50
_WORDS = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "True or False",
    os.PathLike: "a path",
    Callable: "a function",
}
# Users know these bases by the classes that are made of them.
_PUBLIC_NAMES = {"StatedNetwork": "Network", "Features": "Study"}


class WrongTypeError(HraError, TypeError):
    """An argument of a kind that its parameter does not take."""


def check_argument(name: str, value: object, annotation: Any) -> None:
    if _fits(value, annotation):
        return
    given, members = _kind_of(value), _members(annotation)
    for member in members:
        if strays := _is_of(value, member) and [*islice(_strays(value, member), 1)]:
            given += f" that holds {_kind_of(strays[0])}"
            break
    kinds = dict.fromkeys(_words_for(member) for member in members if member is not NoneType)
    if "a path" in kinds:
        kinds.pop("text", None)
    raise WrongTypeError(f"`{name}` takes {' or '.join(kinds)}, not {given}.")


def _members(annotation: Any) -> list[Any]:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _members(arguments[0])
    if origin in (Union, UnionType):
        return [member for argument in arguments for member in _members(argument)]
    return [annotation]


def _fits(value: object, annotation: Any) -> bool:
    members = _members(annotation)
    return any(_is_of(value, m) and not [*islice(_strays(value, m), 1)] for m in members)


def _is_of(value: Any, member: Any) -> bool:
    """NumPy's numbers and arrays, and a Series, pass for Python's own."""
    kind = get_origin(member) or member
    if kind is Literal:
        return any(_is_of(value, type(choice)) for choice in get_args(member))
    if kind is Any or not isinstance(kind, type):
        return True
    if getattr(kind, "_is_protocol", False):
        names = (*vars(kind), *kind.__annotations__)
        return all(hasattr(value, name) for name in names if not name.startswith("_"))
    if kind is DataFrame or is_frame(value):
        return is_frame(value) and (
            kind is DataFrame or (isinstance(value, kind) and _is_own(kind))
        )
    if kind is bool:
        return isinstance(value, Integral) or type(value).__name__ in ("bool", "bool_")
    if kind in (int, float):
        return isinstance(value, Integral if kind is int else Real) and not isinstance(value, bool)
    if _is_own(kind):
        return isinstance(value, kind)
    if issubclass(kind, Mapping):
        return hasattr(value, "items")
    is_many = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    # Those that can be gone through, but are one thing.
    return is_many and not hasattr(type(value), "model_fields")


def _is_own(kind: type) -> bool:
    """Whether only its instances will do, as against any collection."""
    is_standard = kind.__module__ in ("builtins", "collections.abc")
    return kind in (str, bytes) or not (is_standard and issubclass(kind, Iterable))


def _strays(value: Any, member: Any) -> Iterator[object]:
    """Its first items that are of another kind. An iterator would be used up by a look."""
    kind, arguments = get_origin(member), get_args(member)
    if not isinstance(kind, type) or not arguments or _is_own(kind):
        return
    if issubclass(kind, Mapping):
        items, wanted = (item for _, item in value.items()), arguments[-1]
    elif isinstance(value, list | tuple | set) and (kind is not tuple or ... in arguments):
        items, wanted = (item for item in value), arguments[0]
    else:
        return
    # The name of a state or of a column may be a number.
    takes_names = [each for each in _members(wanted) if each is not NoneType] == [str]
    for item in islice(items, _MOST_CHECKED):
        if not (_fits(item, wanted) or (takes_names and isinstance(item, Real))):
            yield item


def _words_for(member: Any) -> str:
    kind, arguments = get_origin(member) or member, get_args(member)
    if kind is Literal:
        return " or ".join(map(repr, arguments))
    if kind in _WORDS:
        return _WORDS[kind]
    if _is_own(kind):
        return _with_article(_PUBLIC_NAMES.get(kind.__name__, kind.__name__))
    what = "a dict" if issubclass(kind, Mapping) else "a list"
    items = _members(arguments[-1 if what == "a dict" else 0]) if arguments else [Any]
    if all(isinstance(get_origin(item) or item, type) and item is not Any for item in items):
        kinds = dict.fromkeys(_words_for(item) for item in items if item is not NoneType)
        return f"{what} (each {' or '.join(kinds)})"
    return what


def _kind_of(value: object) -> str:
    if value is None or isinstance(value, Real):
        return str(value)
    if isinstance(value, str):
        return f"the text {value[:40]!r}"
    return _with_article(type(value).__name__)


def _with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'AEIOUaeiou' else 'a'} {noun}"

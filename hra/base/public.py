"""The edge between a user's Python and ours.

A call from outside has its arguments checked, its refusal worded for Python, and a list of results
given a frame. One from our own packages goes straight through.
"""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import is_dataclass
from functools import cached_property, partial, wraps
from types import FrameType, SimpleNamespace
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

from hra.base.arguments import WrongTypeError, check_argument
from hra.base.errors import INPUT_ERRORS, HraError
from hra.base.frames import is_frame
from hra.base.parameters import Parameter, declared_parameters
from hra.base.python_spelling import in_python
from hra.base.results import SEVERAL, Cautioned
from hra.base.signatures import PlainSignature

Public = TypeVar("Public", bound=Callable[..., Any])

_OURS = frozenset({"hra", "tui", "networks", "elicitation", "event_reports"})


def public(declared: Public) -> Public:
    """For a function, or for a class's constructor and all its methods, the inherited ones too."""
    if not isinstance(declared, type):
        return cast(Public, _guarded(declared))
    for name in ("__init__", *(name for name in dir(declared) if not name.startswith("_"))):
        method = inspect.getattr_static(declared, name, None)
        if inspect.isfunction(method) and name not in ("frame", "plot"):
            setattr(declared, name, _guarded(method))
    # A pydantic model states its own, by a descriptor.
    if hasattr(stated := vars(declared).get("__signature__"), "__get__"):
        model: Any = declared
        model.__signature__ = PlainSignature(partial(cast(Any, stated).__get__, None, declared))
    return cast(Public, declared)


def _guarded(function: Callable[..., Any]) -> Callable[..., Any]:
    signature = _Signature(function)

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        if _is_ours(caller := sys._getframe(1)):
            return function(*arguments, **keywords)
        signature.check(arguments, keywords)
        try:
            result = function(*arguments, **keywords)
        except ValueError as error:
            # A plug-in may be calling, on behalf of a command.
            if not any(map(_is_ours, _callers(caller))):
                _reword(error, signature)
            raise
        if isinstance(result, Cautioned):
            vars(result)["cautions"] = getattr(arguments[0], "cautions", ())
        if type(result) in SEVERAL and signature.several:
            result = SEVERAL[type(result)](result)
            result.annotation = signature.several
        return result

    vars(call)["__signature__"] = PlainSignature(partial(inspect.signature, function))
    return call


def _is_ours(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).partition(".")[0] in _OURS


def _callers(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def _reword(error: ValueError, signature: "_Signature") -> None:
    from pydantic import ValidationError

    from hra.base.validation import problem_in

    if isinstance(error, ValidationError):
        raise HraError(f"{problem_in(error, '`')}.") from None
    if isinstance(error, INPUT_ERRORS):
        message = in_python(str(error), signature.parameters())
        error.args = tuple(message if part == str(error) else part for part in error.args)


class _Signature:
    """It is read at the first call, so that importing stays quick."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = inspect.unwrap(function)

    @cached_property
    def _declared(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self._function).parameters.values())

    @cached_property
    def _hints(self) -> dict[str, Any]:
        hints: dict[str, Any] = {}
        for name, annotation in self._function.__annotations__.items():
            holder = SimpleNamespace(__annotations__={name: annotation})
            # It may name a type that is imported only for the type checker.
            with suppress(NameError):
                hints |= get_type_hints(holder, self._function.__globals__, include_extras=True)
        return hints

    def check(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        given = list(keywords.items())
        for position, parameter in enumerate(self._declared[: len(arguments)]):
            if parameter.kind is parameter.VAR_POSITIONAL:
                given += ((parameter.name, value) for value in arguments[position:])
            elif parameter.kind <= parameter.POSITIONAL_OR_KEYWORD:
                given.append((parameter.name, arguments[position]))
        for name, value in given:
            if name in self._hints:
                check_argument(name, value, self._hints[name])
            elif is_frame(value):
                # Further keywords are fields, and none of those is a table.
                raise WrongTypeError(f"`{name}` takes no DataFrame.")

    @cached_property
    def several(self) -> Any:
        """What it returns, if that is a collection of records."""
        returned = self._hints.get("return")
        items = [item for item in get_args(returned) if item is not ...]
        if get_origin(returned) is tuple and len(items) > 1:
            return None
        is_record = items and (is_dataclass(items[-1]) or hasattr(items[-1], "model_fields"))
        return returned if is_record else None

    def parameters(self) -> Iterator[Parameter]:
        """Further keywords, as in `**design`, are the fields of the model of that name."""
        for declared in self._declared:
            if declared.name not in self._hints:
                continue
            if declared.kind is not declared.VAR_KEYWORD:
                yield Parameter.of(declared.name, self._hints[declared.name], declared.default)
            elif model := self._function.__globals__.get(declared.name.capitalize()):
                yield from declared_parameters(model)

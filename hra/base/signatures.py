"""A signature that prints plain types in `help`, and keeps its annotations for the front ends."""

import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from types import SimpleNamespace
from typing import Any, get_type_hints

# A quoted choice may have a point in it too.
_MODULES = re.compile(r"('[^']*')|\b(?:[a-z_]\w*\.)+")


class PlainSignature(inspect.Signature):
    """It is read when it is first asked for, so that importing stays quick."""

    def __init__(self, read: Callable[[], inspect.Signature]) -> None:
        self._read = read

    @cached_property
    def _whole(self) -> inspect.Signature:
        stated = self._read()
        parameters = [
            _PlainParameter(p.name, p.kind, default=p.default, annotation=p.annotation)
            for p in stated.parameters.values()
        ]
        return stated.replace(parameters=parameters)

    @property
    def parameters(self) -> Any:
        return self._whole.parameters

    @property
    def return_annotation(self) -> Any:
        return self._whole.return_annotation

    def replace(self, **changes: Any) -> Any:
        return self._whole.replace(**changes)

    def __reduce__(self) -> Any:
        return self._whole.__reduce__()


class _PlainParameter(inspect.Parameter):
    def __str__(self) -> str:
        shown = self.empty if self.annotation is self.empty else _Bare(_plain(self.annotation))
        return str(inspect.Parameter(self.name, self.kind, default=self.default, annotation=shown))


class _Bare(str):
    __repr__ = str.__str__


def _plain(annotation: Any) -> str:
    # It may name a type that is imported only for the type checker.
    with suppress(NameError):
        annotation = get_type_hints(SimpleNamespace(__annotations__={"": annotation}), {})[""]
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    return _MODULES.sub(lambda found: found[1] or "", text)

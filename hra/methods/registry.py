"""Methods by name, from the entry points that the built-in ones use too."""

import re
import sys
from functools import cache
from typing import Any

from hra.base.errors import HraError
from hra.base.plugins import Registry
from hra.base.public import public
from hra.methods.definition import OWN
from hra.methods.own.method import own_method
from hra.methods.protocol import Method

_REGISTRY = Registry[Method[Any]]("hra.methods", "method", Method)
_OWN_NAME = re.compile(rf"{OWN}[a-z0-9_]+")


@cache
def _loaded(name: str, search_path: tuple[str, ...]) -> Method[Any] | str | None:
    """The method, or why it does not load, or None if there is no such method."""
    if name not in _REGISTRY.names():
        return None
    try:
        method = _REGISTRY.load(name)
        # One whose worksheet cannot be spelt must not take the other methods with it.
        _ = method.spelling.fields, method.title, method.reference
    except (HraError, AttributeError) as error:
        return str(error)
    return method


@cache
def _scanned(search_path: tuple[str, ...]) -> tuple[dict[str, Method[Any]], dict[str, str]]:
    methods, faults = {}, {}
    for name in _REGISTRY.names():
        if isinstance(method := _loaded(name, search_path), str):
            faults[name] = method
        elif method:
            methods[name] = method
    return methods, faults


def installed_methods() -> dict[str, Method[Any]]:
    """Those that load."""
    return _scanned(tuple(sys.path))[0]


def _installed(name: str) -> Method[Any] | None:
    """No other is loaded for it."""
    method = _loaded(name, tuple(sys.path))
    return None if isinstance(method, str) else method


def require_method(name: str) -> Method[Any]:
    """For the name in a stored event."""
    if is_own(name):
        return own_method(name)
    if isinstance(method := _loaded(name, tuple(sys.path)), str):
        raise HraError(method)
    return method or _REGISTRY.require(name, "It")


def is_own(name: str) -> bool:
    """Whether it names a method that a study holds as data."""
    return _OWN_NAME.fullmatch(name) is not None and _installed(name) is None


def is_plugin(name: str) -> bool:
    """Such a method may come, go or change while a study stays as it is."""
    return not (is_own(name) or type(_installed(name)).__module__.startswith("hra.methods."))


def method_title(name: str) -> str:
    method = own_method(name) if is_own(name) else _installed(name)
    return method.title if method else name


@public
def list_methods() -> list[dict[str, str]]:
    """A plug-in that does not load has the reason in place of its reference.

    >>> "spar_h" in [method["name"] for method in hra.list_methods()]
    True
    """
    methods, faults = _scanned(tuple(sys.path))
    references = {name: method.reference for name, method in methods.items()} | faults
    return [{"name": n, "title": method_title(n), "reference": references[n]} for n in references]

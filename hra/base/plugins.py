"""Methods, analyses and generators by name, from the entry points that built-in ones use too."""

import ast
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, EntryPoints, entry_points
from importlib.util import find_spec
from inspect import isclass
from typing import Any, Generic, TypeVar, cast

from hra.base.errors import HraError, MissingPluginError

Plugin = TypeVar("Plugin")


@cache
def _installed(group: str, search_path: tuple[str, ...]) -> EntryPoints:
    """Scanned once for each state of `sys.path`."""
    return entry_points(group=group)


@dataclass(frozen=True)
class Registry(Generic[Plugin]):
    """The plug-ins of one entry-point group.

    An entry point names an object, or a class that takes no arguments. The object must be an
    instance of `interface`, which may be a runtime protocol, and have the entry's name as `name`.
    """

    group: str
    noun: str
    interface: Callable[..., Plugin]

    def names(self) -> list[str]:
        """Nothing is loaded."""
        return plugin_names(self.group)

    def load(self, name: str) -> Plugin:
        """For a name that a user gave."""
        # Here, because it loads NumPy, and the list of commands needs this module.
        from hra.base.names import choices, listing

        entries = _entries(self.group, name)
        if not entries:
            raise HraError(f"There is no {self.noun} {name}. {choices(name, self.names())}")
        if len(entries) > 1:
            claimants = listing(entry.value for entry in entries)
            raise HraError(f"{claimants} all claim to be the {self.noun} {name}. Uninstall one.")
        target = _checked(entries[0], self.interface, tuple(sys.path))
        return cast(Plugin, target() if isclass(target) else target)

    def require(self, name: str, needed_by: str) -> Plugin:
        """For a name that a stored document holds, whose plug-in may have been removed."""
        if name not in self.names():
            raise MissingPluginError(name, needed_by)
        return self.load(name)


def plugin_names(group: str) -> list[str]:
    return sorted(_installed(group, tuple(sys.path)).names)


def plugin_summary(group: str, name: str) -> str:
    """The docstring of the plug-in's module, which is read but not run."""
    try:
        module = find_spec(_entries(group, name)[0].module)
        source = module.loader.get_source(module.name)  # type: ignore[union-attr]
        return ast.get_docstring(ast.parse(source)) or ""
    except Exception:
        # A broken plug-in must not take the list of commands with it. Using it says what is wrong.
        return ""


def _entries(group: str, name: str) -> list[EntryPoint]:
    """A package that lies on the path twice counts once."""
    claims = _installed(group, tuple(sys.path)).select(name=name)
    return list({entry.value: entry for entry in claims}.values())


@cache
def _checked(entry: EntryPoint, interface: Any, search_path: tuple[str, ...]) -> Any:
    try:
        target = entry.load()
        plugin = target() if isclass(target) else target
    except Exception as error:
        raise HraError(f"The plug-in {entry.name} does not load: {error!r}.") from None
    if not isinstance(plugin, interface) or getattr(plugin, "name", None) != entry.name:
        expected = f"a hra.{interface.__name__} whose name is {entry.name}"
        raise HraError(f"The plug-in {entry.value} must be {expected}.")
    return target

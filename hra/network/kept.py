"""Figures of a network that are dear to work out, kept in the state folder between commands.

A figure is filed under the whole content of its network, its question, and the program's own
source. So nothing is ever brought up to date: after any change the figure is simply not there.
"""

import hashlib
import json
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np
from pydantic import BaseModel

from hra.base.kept_work import kept_folder, make_room, program_fingerprint
from hra.network.network import Network

Shared = TypeVar("Shared")

_MOST_FILES, _MOST_BYTES = 2000, 200_000_000
_PLAIN = {str, int, float, bool, type(None)}

_FINGERPRINTS = WeakKeyDictionary[Network, str]()
_SHARED = WeakKeyDictionary[Network, dict[Hashable, object]]()
_TWINS = WeakValueDictionary[str, Network]()


def kept(network: Network, question: object, compute: Callable[[], Any]) -> Any:
    """What `compute` gives, as JSON holds it. The `repr` of `question` must say, in full
    precision, all that it takes from elsewhere than the network. A refusal is not kept."""
    shelf, key = _shelf(kept_folder("figures"), fingerprint(network)), _digest(repr(question))
    if (text := shelf.get(key)) is None:
        shelf.add(key, text := json.dumps(compute()))
    return json.loads(text)


class _Shelf:
    """One network's figures, a line each. Processes only add lines, and need no lock: a line that
    is torn or altered fails its checksum, and is worked out again. Without a folder they last as
    long as the program runs."""

    def __init__(self, folder: Path | None, name: str) -> None:
        self._name, self._file = name, folder and folder / name
        self._lines, self._is_tidy = dict[str, str](), False
        if self._file is None:
            return
        with suppress(OSError):
            for line in self._file.read_text("ascii", "replace").split("\n"):
                key, _, rest = line.partition(" ")
                self._lines[key] = rest
            self._file.touch()

    def get(self, key: str) -> str | None:
        checksum, _, text = self._lines.get(key, "").partition(" ")
        return text if checksum == self._checksum(key, text) else None

    def add(self, key: str, text: str) -> None:
        self._lines[key] = f"{self._checksum(key, text)} {text}"
        if self._file is None:
            return
        # Without a state folder the next command only has to work it out again.
        with suppress(OSError):
            if not self._is_tidy:
                self._is_tidy = True
                make_room(self._file.parent, _MOST_FILES, _MOST_BYTES)
            with self._file.open("a", encoding="ascii") as stream:
                stream.write(f"\n{key} {self._lines[key]}")

    def _checksum(self, key: str, text: str) -> str:
        return _digest(f"{self._name} {key} {text}")


_shelf = lru_cache(maxsize=512)(_Shelf)


def fingerprint(network: Network) -> str:
    """Unlike its content hash, it has every digit of what was learnt. Copies share one."""
    if network not in _FINGERPRINTS:
        spec = network.spec.model_copy(update={"name": "", "cases": {}})
        used = {table.recipe.judgment for table in spec.tables()}
        judgments = [network.judgments[name] for name in sorted(network.judgments) if name in used]
        text = program_fingerprint() + ascii(_plain((spec, judgments, network.settings)))
        _FINGERPRINTS[network] = hashlib.sha256(text.encode()).hexdigest()
    return _FINGERPRINTS[network]


def shared(network: Network, key: Hashable, compute: Callable[[], Shared]) -> Shared:
    """Worked out once for all the events on a network, which never changes."""
    known = _SHARED.setdefault(network, {})
    if key not in known:
        known[key] = compute()
    return cast(Shared, known[key])


def twin(network: Network) -> Network:
    """It, or another that gives the same figures, and may have planned its queries already."""
    return _TWINS.setdefault(fingerprint(network), network)


def _plain(value: object) -> object:
    """As texts and numbers in lists. It has every field, so a new one cannot be forgotten."""
    parts: Iterable[object]
    if isinstance(value, tuple | list):
        parts = value
    elif isinstance(value, Mapping):
        parts = value.items()
    elif isinstance(value, np.ndarray | np.generic):
        return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()
    elif isinstance(value, BaseModel):
        parts = (getattr(value, name) for name in type(value).model_fields)
    elif is_dataclass(value):
        parts = (getattr(value, field.name) for field in fields(value))
    elif isinstance(value, set | frozenset):
        parts = sorted(value)
    elif isinstance(value, str | int | float):
        return value
    else:
        raise TypeError(f"A {type(value).__name__} has no fingerprint.")
    return type(value).__name__, [part if type(part) in _PLAIN else _plain(part) for part in parts]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:32]

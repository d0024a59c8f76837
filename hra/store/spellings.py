"""The keys of a kind, whatever their letter case."""

from collections import defaultdict
from collections.abc import Iterable

from hra.store.known import KnownKind


class Spellings:
    """They hold for one `state` of the kind. A write takes them along to the next, so that a script
    which adds documents one by one does not list them all for each."""

    def __init__(self, state: KnownKind, keys: Iterable[str]) -> None:
        self.state, self._keys = state, defaultdict[str, set[str]](set)
        for key in keys:
            self._keys[key.casefold()].add(key)

    def of(self, key: str) -> list[str]:
        return sorted(self._keys.get(key.casefold(), ()))

    def follow(self, state: KnownKind, key: str, exists: bool) -> None:
        self.state, alike = state, self._keys[key.casefold()]
        if exists:
            alike.add(key)
        else:
            alike.discard(key)

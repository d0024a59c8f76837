"""Which changes between two revisions lie behind a result, by what the result read."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from hra.store.history import between
from hra.store.kinds import Address
from hra.store.reads import WHOLE_STUDY, Input, NamedPart, Place, Reads
from hra.store.store import Store

_MOST_OF_A_KIND, _MOST_OF_A_DOCUMENT = 3, 4


class Causes:
    def __init__(self, then: Store, now: Store) -> None:
        self._stores = then, now
        old, new = self._hashes = _hashes(then), _hashes(now)
        self._changed_in = defaultdict[Place, list[Address]](list)
        self.changed = [address for address in new | old if old.get(address) != new.get(address)]
        for address in self.changed:
            kind, scope, key = address
            for place in (WHOLE_STUDY, Place(kind), Place(kind, scope), Place(kind, scope, key)):
                self._changed_in[place].append(address)
        self._behind, self._told = cache(self._changed_behind), cache(self.tell)

    def of(self, before: Reads, after: Reads) -> list[str]:
        """A sentence for each change to what it read, then or now."""
        sources = before.inputs | after.inputs
        by_kind = defaultdict[str, list[Address]](list)
        for address in dict.fromkeys(a for source in sources for a in self._behind(source)):
            by_kind[address.kind].append(address)
        sentences: list[str] = []
        for kind, addresses in by_kind.items():
            sentences += map(self._told, addresses[:_MOST_OF_A_KIND])
            if more := len(addresses[_MOST_OF_A_KIND:]):
                name = self._stores[1].declared.name_of(kind, "", "")
                sentences.append(f"{more:,} more of the kind “{name}” changed.")
        return sentences

    def _changed_behind(self, source: Input) -> list[Address]:
        if not isinstance(source, NamedPart):
            return self._changed_in.get(source, [])
        fingerprints, places = set(), dict[Place, object]()
        for store in self._stores:
            with store.recording() as reads:
                fingerprints.add(store.fingerprint(source))
            places |= reads.places
        # A document may change in a way that the part does not take in.
        if len(fingerprints) == 1:
            return []
        return [address for place in places for address in self._changed_in.get(place, ())]

    def tell(self, address: Address, most: int = _MOST_OF_A_DOCUMENT) -> str:
        store = self._stores[1]
        name, kind = store.declared.name_of(*address), store.kind_of(address)
        versions = list(zip(self._stores, (at.get(address) for at in self._hashes), strict=True))
        old, new = (at.version(kind, address, hash_) if hash_ else None for at, hash_ in versions)
        details = list(kind.changes(old, new)) if kind.changes else []
        if not details and old and new:
            details = list(_by_field(old.model_dump_json(), new.model_dump_json()))
        if more := len(details[most:]):
            details[most:] = [f"and {more:,} more"]
        subject = kind.subject(address) if kind.subject else name
        if details and most:
            return f"The {subject}: {'; '.join(details)}."
        return f"The {subject}: {'changed' if old and new else 'added' if new else 'removed'}."


def _hashes(store: Store) -> dict[Address, str]:
    sql = "SELECT kind, scope, key, hash FROM current ORDER BY position"
    return {Address(*place): hash_ for *place, hash_ in store.execute(sql)}


def _by_field(old: str, new: str) -> Iterator[str]:
    for change in between("", old, new):
        if change.before or change.after:
            yield from_to(change.field, change.before, change.after)


def from_to(what: str, before: str | None, after: str | None) -> str:
    return f"{what} from {before or 'none'} to {after or 'none'}"

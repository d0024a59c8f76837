"""Which events have another id than at an earlier revision, so that their HEPs can be compared."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress

from hra.base.errors import INPUT_ERRORS
from hra.failures.kinds import FAILURE
from hra.store.kinds import Address
from hra.store.store import Store

_Versions = list[tuple[Address, str]]


def new_ids(store: Store, since: int, earlier_ids: Collection[str]) -> dict[str, str]:
    """Each renamed event's present id, by the id that it had at revision `since`.

    One that took a removed event's id is left out, or the removal would not show as a move.
    """
    # By each renamed event's latest id.
    first_ids: dict[str, str] = {}
    for gone, come in store.gone_and_come(FAILURE.name, since):
        renamed, before = dict(_renamed(store, gone, come)), {**first_ids}
        for address, _ in gone:
            first_ids.pop(address.key, None)
        for old, new in renamed.items():
            # A new event under an id that another has given up is not that other event.
            if old in before or old not in before.values():
                first_ids[new] = before.get(old, old)
    found = {old: new for new, old in first_ids.items() if old != new and old in earlier_ids}
    while taken := [old for old, new in found.items() if new in earlier_ids and new not in found]:
        found = {old: new for old, new in found.items() if old not in taken}
    return found


def under_new_ids(name: str, ids: Mapping[str, str]) -> str:
    """Of an event or a combination."""
    return " > ".join(ids.get(id_, id_) for id_ in name.split(" > "))


def with_earlier_name(name: str, earlier: str) -> str:
    return f"{name} (was {earlier})" if earlier and earlier != name else name


def _renamed(store: Store, gone: _Versions, come: _Versions) -> Iterator[tuple[str, str]]:
    """One action removed an event and added the very same under another id."""
    alike = defaultdict[str, tuple[list[str], list[str]]](lambda: ([], []))
    for side, versions in enumerate((gone, come)):
        for address, hash_ in versions:
            with suppress(*INPUT_ERRORS):
                content = store.version(FAILURE, address, hash_).model_dump_json(exclude={"id"})
                alike[content][side].append(address.key)
    return ((old[0], new[0]) for old, new in alike.values() if len(old) == len(new) == 1)

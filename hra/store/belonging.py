"""When a document is removed, copied or renamed, those that belong to it or name it follow."""

from typing import Any

from hra.store.kinds import Address, Kind
from hra.store.store import Change, Store


def _owned(store: Store, kind: Kind[Any], owner: str) -> list[Address]:
    if kind.owner and kind.owner.by == "scope":
        return [Address(kind.name, owner, key) for key in store.keys(kind, owner)]
    return [Address(kind.name, "", owner)] if store.hash(kind, owner) else []


def _every(store: Store, kind: Kind[Any]) -> list[tuple[str, str, Any]]:
    scopes = store.scopes(kind)
    return [(scope, *named) for scope in scopes for named in store.all(kind, scope).items()]


def remove_with_belongings(store: Store, change: Change, owner: Kind[Any], key: str) -> bool:
    """Whether the document was there."""
    was_there = change.delete(owner, key)
    for kind in store.declared.kinds.values():
        if kind.owner and kind.owner.kind is owner:
            for address in _owned(store, kind, key):
                change.point(address, None)
    return was_there


def copy_belongings(store: Store, change: Change, owner: Kind[Any], old: str, new: str) -> None:
    """They are not read, so those of a newer version are copied too."""
    for kind in store.declared.kinds.values():
        if kind.owner and kind.owner.kind is owner and kind.owner.is_copied:
            for address in _owned(store, kind, old):
                scope, key = (new, address.key) if kind.owner.by == "scope" else ("", new)
                change.point(Address(kind.name, scope, key), store.hash_at(address))


def follow_node(store: Store, change: Change, network: str, renaming: object) -> None:
    """Of a kind that belongs to a network, only that network's documents follow."""
    for kind in store.declared.kinds.values():
        if not kind.follows_node:
            continue
        if kind.owner:
            owned = _owned(store, kind, network)
            documents = [(scope, key, store.require(kind, key, scope)) for _, scope, key in owned]
        else:
            documents = _every(store, kind)
        for scope, key, document in documents:
            if (followed := kind.follows_node(document, renaming)) is not document:
                change.put(kind, key, followed, scope)


def follow_event(store: Store, change: Change, old: str, new: str) -> None:
    for kind in store.declared.kinds.values():
        if not kind.follows_event:
            continue
        for scope, key, document in _every(store, kind):
            moved = kind.follows_event(document, old, new)
            if moved != document:
                if kind.key_of:
                    remove_with_belongings(store, change, kind, key)
                change.put(kind, kind.key_of(moved) if kind.key_of else key, moved, scope)


def remove_with_mentions(store: Store, change: Change, address: Address) -> None:
    change.point(address, None)
    for kind in store.declared.kinds.values():
        if kind.follows_removal:
            for scope, key, document in _every(store, kind):
                if (left := kind.follows_removal(document, address)) != document:
                    change.put(kind, key, left, scope)

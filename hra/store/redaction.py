"""The one exception to an append-only log: people's names are erased from removed documents."""

from collections.abc import Callable
from contextlib import suppress

from hra.base.errors import HraError
from hra.base.validation import Document
from hra.store.history import Past
from hra.store.kinds import Address, Kind
from hra.store.store import FROZEN, Store, digest

_PAST = """
    SELECT DISTINCT scope, key, after FROM revisions WHERE kind = ? AND after IS NOT NULL
    AND after NOT IN (SELECT hash FROM current)"""


def redact(
    store: Store, kind: Kind[Document], rewrite: Callable[[Document], Document]
) -> tuple[set[str], set[str]]:
    """Rewrites each version that is not current, and overwrites its old bytes in the file.

    It returns the keys of those that it changed, and of those that it could not, because a
    sign-off has their hash.
    """
    changed, kept = set(), set()
    store.query("PRAGMA secure_delete = ON")
    with store.snapshot():
        freezes = {number for _, number in store.touching(FROZEN)}
        signed = {h for number in freezes for h in Past(store, number).hashes(kind).values()}
        rewritten = {}
        for scope, key, hash_ in store.query(_PAST, kind.name):
            document = store.version(kind, Address(kind.name, scope, key), hash_)
            if (cleared := rewrite(document)) == document:
                continue
            if hash_ in signed:
                kept.add(key)
            else:
                changed.add(key)
                rewritten[hash_] = cleared.model_dump_json()
        for hash_, body in rewritten.items():
            new = digest(body)
            store.query("INSERT OR IGNORE INTO documents (hash, body) VALUES (?, ?)", new, body)
            store.query("UPDATE revisions SET after = ? WHERE after = ?", new, hash_)
            store.query("UPDATE revisions SET before = ? WHERE before = ?", new, hash_)
            store.query("DELETE FROM documents WHERE hash = ?", hash_)
    if changed:
        # Pages that were split earlier may hold copies. Inside an action SQLite refuses this.
        with suppress(HraError):
            store.query("VACUUM")
    return changed, kept

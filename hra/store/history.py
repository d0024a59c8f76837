"""The log of a study's actions: what each changed, checking it, and undoing and redoing by it."""

import json
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from hra.base.errors import HraError
from hra.base.results import Shown
from hra.base.validation import Document
from hra.store.kinds import THE_ONE, Address, Kind
from hra.store.store import FROZEN, RANDOM_DIGITS, Store, digest, sealed

MOST_DOCUMENTS, _MOST_FIELDS, _LONGEST = 20, 12, 80
_STANDING = """
    SELECT number FROM actions WHERE number > 1 AND number < ? AND undoes IS NULL
    AND NOT EXISTS (SELECT 1 FROM actions AS later WHERE later.undoes = actions.id)
    ORDER BY number DESC LIMIT 1"""
# The latest action that is no undo and no redo. Nothing before it waits to be redone.
_LAST_OWN = """
    SELECT number FROM actions WHERE number < ? AND undoes IS NULL AND summary NOT GLOB 'Redo *'
    ORDER BY number DESC LIMIT 1"""
_SUPERSEDED = """
    SELECT DISTINCT scope, key, after FROM revisions WHERE kind = ? AND after IS NOT NULL
    AND after NOT IN (SELECT hash FROM current)"""


@dataclass(frozen=True)
class Action(Shown):
    number: int
    id: str
    time: str
    author: str
    summary: str
    reason: str
    undoes: str | None
    undone: bool
    changes: int


@dataclass(frozen=True)
class Difference(Shown):
    """An empty `before` or `after` was or is not there."""

    document: str
    field: str
    before: str
    after: str


def _action(store: Store, number: int) -> Action:
    return history(store, 1, number)[0]


def history(store: Store, last: int | None = None, until: int = sys.maxsize) -> list[Action]:
    """Oldest first."""
    sql = """
        SELECT *, EXISTS (SELECT 1 FROM actions AS later WHERE later.undoes = actions.id),
        (SELECT count(*) FROM revisions WHERE action = number)
        FROM actions WHERE number <= ? ORDER BY number DESC LIMIT ?"""
    actions: list[Action] = []
    rows = store.query(sql, until, -1 if last is None else last)
    for number, id_, *fields, undone, changes in rows:
        expected = actions[-1].number - 1 if actions else number
        time, author, summary, reason, undoes = fields
        is_text = all(isinstance(text, str) for text in (id_, *fields[:4], undoes or ""))
        is_whole = is_text and (not id_[RANDOM_DIGITS:] or id_ == sealed(id_, *fields))
        if not is_whole or number != expected:
            raise store.damaged(f"action {expected}")
        action = Action(number, id_, time, author, summary, reason, undoes, bool(undone), changes)
        actions.append(action)
    return actions[::-1]


def verify(store: Store) -> None:
    """Reads the whole file, and holds the current documents to the log."""
    sql = """
        SELECT kind, scope, key, after, max(id) FROM revisions
        GROUP BY 1, 2, 3 HAVING after IS NOT NULL"""
    with store.snapshot():
        store.check_integrity()
        logged = {row[:4] for row in store.query(sql)}
        current = set(store.query("SELECT kind, scope, key, hash FROM current"))
        if logged != current or len(history(store)) != store.revision:
            raise store.damaged("history")


def undo(store: Store, reason: str = "") -> Action:
    with store.action("", reason) as change:
        if change.is_nested:
            raise HraError("An undo cannot be part of another action. Call it on its own.")
        # The first action made the study, and the last is this one.
        if not (standing := store.query(_STANDING, change.number)):
            raise HraError("There is nothing to undo.")
        latest = _action(store, standing[0][0])
        change.summary, change.undoes = f"Undo {latest.number}: {latest.summary}", latest.id
        for address, before, _ in reversed(writes_of(store, latest.number)):
            change.point(address, before)
    return latest


def redo(store: Store, reason: str = "") -> Action:
    """It is an action like any other, and possible until something else is done."""
    with store.action("", reason) as change:
        ((last_own,),) = store.query(_LAST_OWN, change.number)
        waiting = list[Action]()
        for action in history(store, change.number - last_own)[:-1]:
            if action.undoes:
                sql = "SELECT number FROM actions WHERE id = ?"
                waiting.append(_action(store, store.query(sql, action.undoes)[0][0]))
            elif waiting and action.summary == _redoing(waiting[-1]):
                waiting.pop()
            else:
                waiting.clear()
        if not waiting or change.is_nested:
            raise HraError("There is nothing to redo.")
        change.summary = _redoing(latest := waiting[-1])
        for address, _, after in writes_of(store, latest.number):
            change.point(address, after)
    return latest


def _redoing(action: Action) -> str:
    return f"Redo {action.number}: {re.sub(r'^Redo [0-9]+: ', '', action.summary)}"


def writes_of(store: Store, number: int) -> list[tuple[Address, str | None, str | None]]:
    """What an action wrote, in order, with the hashes before and after."""
    sql = "SELECT kind, scope, key, before, after FROM revisions WHERE action = ? ORDER BY id"
    return [(Address(*place), before, after) for *place, before, after in store.query(sql, number)]


@dataclass(frozen=True)
class Past:
    """The documents as they were after the action of that number."""

    store: Store
    number: int

    def hashes(self, kind: Kind[Any]) -> dict[Address, str]:
        sql = """
            SELECT kind, scope, key, after, max(id) FROM revisions WHERE kind = ? AND action <= ?
            GROUP BY scope, key HAVING after IS NOT NULL ORDER BY scope, key"""
        return {Address(*row[:3]): row[3] for row in self.store.query(sql, kind.name, self.number)}

    def scopes(self, kind: Kind[Any]) -> dict[str, int]:
        return Counter(address.scope for address in self.hashes(kind))

    def keys(self, kind: Kind[Any], scope: str = "") -> list[str]:
        return [address.key for address in self.hashes(kind) if address.scope == scope]

    def get(self, kind: Kind[Document], key: str, scope: str = "") -> Document | None:
        hash_ = self.hashes(kind).get(address := Address(kind.name, scope, key))
        return self.store.version(kind, address, hash_) if hash_ else None


def redact(
    store: Store, kind: Kind[Document], rewrite: Callable[[Document], Document]
) -> tuple[set[str], set[str]]:
    """The one exception to an append-only log, by which people's names are erased.

    It rewrites each version that is not current, and overwrites its old bytes in the file.
    It returns the keys of those that it changed, and of those that it could not, because a
    sign-off has their hash.
    """
    changed, kept = set(), set()
    store.query("PRAGMA secure_delete = ON")
    with store.session.held():
        freezes = {number for _, number in store.touching(FROZEN)}
        signed = {h for number in freezes for h in Past(store, number).hashes(kind).values()}
        rewritten = {}
        for scope, key, hash_ in store.query(_SUPERSEDED, kind.name):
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


def differences(store: Store, number: int) -> list[Difference]:
    """Of the first documents that the action wrote."""
    store.require_action(number)
    sql = """
        SELECT kind, scope, key, (SELECT body FROM documents WHERE hash = before),
        (SELECT body FROM documents WHERE hash = after)
        FROM revisions WHERE action = ? ORDER BY id LIMIT ?"""
    changes: list[Difference] = []
    for kind, scope, key, before, after in store.query(sql, number, MOST_DOCUMENTS):
        name = " ".join(filter(None, (kind, "" if key == THE_ONE else key, scope and f"({scope})")))
        try:
            changes += between(name, before, after)
        except (ValueError, TypeError, RecursionError):
            raise HraError(
                f"{store.path} is damaged in its {name}. Restore it from a copy."
            ) from None
    return changes


def between(name: str, before: str | None, after: str | None) -> Iterator[Difference]:
    old, new = (dict(_leaves(json.loads(body or "{}"))) for body in (before, after))
    changed = [field for field in old | new if old.get(field) != new.get(field)]
    if len(changed) > _MOST_FIELDS and not (before and after):
        yield Difference(name, "all of it", "there" if before else "", "there" if after else "")
        return
    for field in changed[:_MOST_FIELDS]:
        was, now = old.get(field, ""), new.get(field, "")
        yield Difference(name, field, _excerpt(was, now), _excerpt(now, was))
    if more := len(changed[_MOST_FIELDS:]):
        yield Difference(name, f"and {more:,} more", "", "")


def _leaves(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and {"a", "b", "value"} <= value.keys():
        answer = f"{value['value']:.6g} {value.get('comment', '')}"
        yield f"{value['a']} over {value['b']}", answer.strip()
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from _leaves(inner, f"{path} {name}".strip())
    elif isinstance(value, list) and any(isinstance(inner, dict | list) for inner in value):
        for number, inner in enumerate(value, 1):
            yield from _leaves(inner, f"{path} {number}")
    elif value not in (None, "", []) and value is not False:
        yield path, ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _excerpt(text: str, other: str) -> str:
    """From just before the two part."""
    if len(text) <= _LONGEST:
        return text
    shared = takewhile(bool, map(str.__eq__, text, other))
    start = max(0, sum(shared) - 20)
    opening = "…" if start else ""
    closing = "…" if len(text) > start + _LONGEST else ""
    return opening + text[start : start + _LONGEST] + closing

"""What an action changed in the documents, field by field."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from hra.base.errors import HraError
from hra.store.kinds import THE_ONE
from hra.store.store import Store

MOST_DOCUMENTS, _MOST_FIELDS, _LONGEST = 20, 12, 80


@dataclass(frozen=True)
class Difference:
    """An empty `before` or `after` was or is not there."""

    document: str
    field: str
    before: str
    after: str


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
            changes += _between(name, before, after)
        except (ValueError, TypeError, RecursionError):
            raise HraError(
                f"{store.path} is damaged in its {name}. Restore it from a copy."
            ) from None
    return changes


def _between(name: str, before: str | None, after: str | None) -> Iterator[Difference]:
    old, new = (dict(_fields(json.loads(body or "{}"))) for body in (before, after))
    changed = [field for field in old | new if old.get(field) != new.get(field)]
    if len(changed) > _MOST_FIELDS and not (before and after):
        yield Difference(name, "all of it", "there" if before else "", "there" if after else "")
        return
    for field in changed[:_MOST_FIELDS]:
        was, now = old.get(field, ""), new.get(field, "")
        yield Difference(name, field, _excerpt(was, now), _excerpt(now, was))
    if more := len(changed[_MOST_FIELDS:]):
        yield Difference(name, f"and {more:,} more", "", "")


def _fields(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and {"a", "b", "value"} <= value.keys():
        answer = f"{value['value']:.6g} {value.get('comment', '')}"
        yield f"{value['a']} over {value['b']}", answer.strip()
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from _fields(inner, f"{path} {name}".strip())
    elif isinstance(value, list) and any(isinstance(inner, dict | list) for inner in value):
        for number, inner in enumerate(value, 1):
            yield from _fields(inner, f"{path} {number}")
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

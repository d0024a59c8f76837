"""The stored record of what a result was computed from, and what has changed since.

A record maps keys to fingerprints. Its `subject` gives the labels of what it is about, such as
"the event", and those are their keys. So is the label of a part. Any other key is a place.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from hra.base.records import Record
from hra.base.results import Shown
from hra.store.kinds import Kind
from hra.store.reads import WHOLE_STUDY, Input, NamedPart, Place, Reads
from hra.store.store import Store

Subject = Mapping[str, Input]


class Result(Record):
    """What was computed, and the record of what that read."""

    inputs: dict[str, str | None]
    values: dict[str, Any]


@dataclass(frozen=True)
class Recorded(Shown):
    """A recorded result, and the inputs that have changed since."""

    kind: Literal["factors", "network", "failures"]
    name: str
    changed: tuple[str, ...]
    values: dict[str, Any]

    @property
    def out_of_date(self) -> bool:
        return bool(self.changed)


def document(kind: Kind[Any], key: str, scope: str = "") -> Place:
    return Place(kind.name, scope, key)


def record_of(store: Store, reads: Reads, subject: Subject) -> dict[str, str | None]:
    labels = {source: label for label, source in subject.items()}
    unread = {source: store.fingerprint(source) for source in labels if source not in reads.inputs}
    record = {}
    for source, fingerprint in (reads.inputs | unread).items():
        key = labels.get(source) or _key_of(source)
        if _source_of(store, key, subject) != source:
            raise LookupError(f"{key} could not be found again. Declare it in a kinds.py.")
        record[key] = fingerprint
    return record


def changed(store: Store, record: Mapping[str, str | None], subject: Subject) -> tuple[str, ...]:
    """The labels of the inputs that are not as recorded. One that is unknown here is among them."""
    labels = []
    for key in {**record, **subject}:
        source = _source_of(store, key, subject)
        if source is not None and _holds(store, source, record.get(key)):
            continue
        if not isinstance(source, Place) or key in subject:
            labels.append(key)
        elif source == WHOLE_STUDY:
            labels.append("the study")
        else:
            name = store.declared.name_of(source.kind, source.scope or "", source.key or "")
            labels.append(f"the {name}")
    return tuple(dict.fromkeys(labels))


def _holds(store: Store, source: Input, recorded: str | None) -> bool:
    current = store.fingerprint(source)
    if current != recorded and isinstance(source, Place) and source.key is not None:
        return store.mean_the_same(source.kind, recorded, current)
    return current == recorded


def _key_of(source: Input) -> str:
    if isinstance(source, NamedPart):
        return source.part.label.format(source.name)
    return json.dumps(source, ensure_ascii=False)


def _source_of(store: Store, key: str, subject: Subject) -> Input | None:
    if key in subject:
        return subject[key]
    for part in store.declared.parts:
        start, has_name, _ = part.label.partition("{}")
        if key == part.label or (has_name and key.startswith(start)):
            return NamedPart(part, key.removeprefix(start))
    try:
        match json.loads(key):
            case [str(kind), str() | None as scope, str() | None as name]:
                return Place(kind, scope, name)
    except (ValueError, RecursionError):
        pass
    return None

"""What has been looked up in one state of a study, so that nothing is looked up twice."""

import sqlite3
import weakref
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from hra.store.earlier import connect_as_of


@dataclass
class KnownKind:
    """Every state in which the documents of its kind are the same shares it."""

    # For a whole scope, each key's hash, in the order in which they were first stored.
    scopes: dict[str, dict[str, str]] = field(default_factory=dict)
    singles: dict[tuple[str, str], str | None] = field(default_factory=dict)
    answers: dict[Hashable, Any] = field(default_factory=dict)


@dataclass(eq=False)
class Known:
    """The study after the action of that `number` and `id`, and any writes of an action under way.

    `data_version` is SQLite's count of what other programs have stored.
    """

    number: int
    id: str
    data_version: int
    kinds: dict[str, KnownKind] = field(default_factory=dict)
    generation: object = field(default_factory=object, init=False)
    earlier: sqlite3.Connection | None = field(default=None, init=False)

    def of(self, kind: str) -> KnownKind:
        return self.kinds.get(kind) or self.kinds.setdefault(kind, KnownKind())

    def after_writing(self, kind: str) -> "Known":
        return replace(self, kinds=self.kinds | {kind: KnownKind()})

    def afresh(self) -> "Known":
        return replace(self, kinds={})

    def go_back(self, file: Path) -> sqlite3.Connection:
        """Once the study has moved on, this reads it as it was."""
        if self.earlier is None:
            self.earlier = connect_as_of(file, self.number, self.id)
            weakref.finalize(self, self.earlier.close)
        return self.earlier

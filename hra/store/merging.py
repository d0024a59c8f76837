"""Merging the documents that a copy of a study has changed, so that neither side's work is lost.

Each is compared three ways: as it was before the copy's new actions, as it is in the copy, and as
it is here.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, Literal, NamedTuple

from pydantic import BaseModel

from hra.base.errors import HraError, NeedsSoftwareError
from hra.base.names import listing
from hra.base.validation import Document
from hra.store.kinds import Address, Kind
from hra.store.store import Change, Store

# What a merge does where the two sides differ: stop, take one side, or keep two raters.
Conflicts = Literal["stop", "copy", "here", "apart"]

_LONGEST_SHOWN = 300


class Edit(NamedTuple):
    """The hashes of a document in the copy: before its new actions, and after them."""

    base: str | None
    theirs: str | None


class DocumentMerge:
    """`taken` names what came in. A copy that `is_blind` was made for a rater."""

    def __init__(
        self, store: Store, change: Change, copy: Store, conflicts: Conflicts, is_blind: bool
    ) -> None:
        self.store, self.change, self.copy = store, change, copy
        self.conflicts, self.is_blind = conflicts, is_blind
        self.clashes: list[str] = []
        self.taken: list[str] = []
        self.notes: list[str] = []

    def apart(self, name: str) -> str:
        """The name under which the copy's version is kept beside this study's."""
        return f"{name} ({self.copy.path.stem})"

    def run(self, edits: Mapping[Address, Edit]) -> None:
        kinds = self.store.declared.kinds
        last = {name for name, kind in kinds.items() if kind.is_merged_last}
        for address in sorted(edits, key=lambda address: address.kind in last):
            edit = edits[address]
            if self.store.hash_at(address) == edit.theirs:
                continue
            if kind := kinds.get(address.kind):
                versions = Versions(self, kind, address, edit)
                (kind.merge or Versions.merge_whole)(versions)
            elif self.store.hash_at(address) == edit.base:
                self.take(address, edit.theirs)
            else:
                raise self.store.needs_software(address, "and was changed in both")
        for kind in kinds.values():
            if kind.after_merge:
                kind.after_merge(self)
        if self.clashes and self.conflicts == "stop":
            clashes = listing(self.clashes, 6, 90)
            raise HraError(
                f"{self.copy.path.name} and this study have both changed: {clashes}. "
                "Give --conflicts copy or here to say which stand."
            )

    def take(self, address: Address, hash_: str | None) -> bool:
        """The copy's very bytes, which its reviews name, and which need not be readable here."""
        if hash_:
            self.change.keep(self.copy.body_of(address, hash_))
        held = self.store.hash_at(address)
        if self.store.mean_the_same(address.kind, held, hash_):
            return False
        self.change.point(address, hash_)
        self.list_as_taken(address, is_removed=hash_ is None)
        try:
            if hash_:
                self.store.version(self.store.kind_of(address), address, hash_)
        except NeedsSoftwareError as error:
            self.notes.append(str(error))
        return True

    def list_as_taken(self, address: Address, is_removed: bool = False) -> None:
        declared = self.store.declared
        kind, name = declared.kinds.get(address.kind), declared.name_of(*address)
        if not (kind and kind.is_derived):
            self.taken.append(f"{name} (removed)" if is_removed else name)


@dataclass
class Versions(Generic[Document]):
    """Of one document. None is one that is not there."""

    merge: DocumentMerge
    kind: Kind[Document]
    address: Address
    edit: Edit

    def _read(self, store: Store, hash_: str | None) -> Document | None:
        return store.version(self.kind, self.address, hash_) if hash_ else None

    @cached_property
    def base(self) -> Document | None:
        return self._read(self.merge.copy, self.edit.base)

    @cached_property
    def ours(self) -> Document | None:
        return self._read(self.merge.store, self.merge.store.hash_at(self.address))

    @cached_property
    def theirs(self) -> Document | None:
        return self._read(self.merge.copy, self.edit.theirs)

    @cached_property
    def clashes(self) -> bool:
        """Whether this study has changed it too, and otherwise."""
        if self.merge.store.hash_at(self.address) == self.edit.base:
            return False
        ours, *others = (
            version and version.model_dump_json() for version in (self.ours, self.base, self.theirs)
        )
        return ours not in others

    @property
    def name(self) -> str:
        return self.merge.store.declared.name_of(*self.address)

    def note(self, text: str) -> None:
        self.merge.notes.append(text)

    def take(self) -> bool:
        """Whether the copy's version changed anything."""
        return self.merge.take(self.address, self.edit.theirs)

    def put(self, document: Document, key: str | None = None) -> None:
        address = self.address._replace(key=key or self.address.key)
        if self.merge.change.put(self.kind, address.key, document, address.scope):
            self.merge.list_as_taken(address)

    def merge_whole(self) -> bool:
        """Whether it changed anything."""
        if self.clashes and self.kind.is_derived:
            return False
        if self.clashes and not self.copy_stands(self.name, self.ours, self.theirs):
            return False
        return self.take()

    def keep_ours_if_both_made(self) -> None:
        """For two versions that differ only in who said so, and why."""
        if self.clashes and self.ours and self.theirs:
            self.note_left(self.name, "was made in both", self.theirs)
        else:
            self.merge_whole()

    def copy_stands(self, name: str, ours: object, theirs: object) -> bool:
        """Puts a clash to the user's choice, and notes the side that is given up."""
        self.merge.clashes.append(name)
        if self.merge.conflicts != "copy":
            self.note_left(name, "was changed in both", theirs, ours)
            return False
        self.note(
            f"The {name} was changed in both, and the copy's stands. "
            f"This study had: {_difference(ours, theirs)}."
        )
        return True

    def note_left(self, name: str, why: str, theirs: object, ours: object = None) -> None:
        if theirs or ours:
            self.note(
                f"The {name} {why}, and stays as it is here. "
                f"The copy has: {_difference(theirs, ours)}."
            )

    def merged_parts(self, three: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
        """Of the base's, ours and theirs: each part from the side that changed it."""
        base, ours, theirs = three
        merged = {}
        for part in {**ours, **theirs}:
            was, here, there = (side.get(part) for side in (base, ours, theirs))
            if here == was:
                merged[part] = there
            elif there in (was, here):
                merged[part] = here
            else:
                is_theirs = self.copy_stands(f"{self.name} ({part})", here, there)
                merged[part] = there if is_theirs else here
        return merged

    def put_apart(self, theirs: Document, name_field: str) -> str:
        """Under a free name, or in place of what an earlier merge of this copy put apart."""
        _, scope, name = self.address
        while held := self.merge.store.get(self.kind, name, scope):
            if self.base and held == self.base.model_copy(update={name_field: name}):
                break
            name = self.merge.apart(name)
        self.merge.change.put(self.kind, name, theirs.model_copy(update={name_field: name}), scope)
        return name


def _difference(version: Any, other: Any) -> str:
    """What it has that the other version has not."""
    if not isinstance(version, BaseModel | dict):
        return "nothing" if version in (None, "") else str(version)
    others = dict(other) if isinstance(other, BaseModel | dict) else {}
    differing = (
        f"{name} ({_difference(value, others.get(name))})"
        for name, value in dict(version).items()
        if value != others.get(name) and (value or others.get(name) or value == 0)
    )
    return listing(differing, 8, _LONGEST_SHOWN)

"""What a computation reads from a study, and the caches that hold while that is unchanged."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

Value = TypeVar("Value")


class Place(NamedTuple):
    """A document. Without a key it is a whole scope, and without a scope a whole kind."""

    kind: str
    scope: str | None = None
    key: str | None = None


# What plain SQL reads cannot be told, so it counts as all of the study.
WHOLE_STUDY = Place("")


@dataclass(frozen=True, eq=False)
class Part(Generic[Value]):
    """An input that is less than a document, or more: one setting, or a whole judgment.

    `read` takes the store and a name, which `{}` stands for in the label. Stored records hold
    the label and the fingerprint, so neither may change.
    """

    label: str
    read: Callable[[Any, str], Value]
    fingerprint: Callable[[Value], str | None] = repr


class NamedPart(NamedTuple):
    part: Part[Any]
    name: str = ""


Input = Place | NamedPart


@dataclass
class Reads:
    """`inputs` are what a result means to rest on. `places` are all that was touched, inside
    parts too. Each has its fingerprint at the first reading, and None if it was absent."""

    inputs: dict[Input, str | None] = field(default_factory=dict)
    places: dict[Place, str | None] = field(default_factory=dict)

    def add(self, later: "Reads") -> None:
        for source, fingerprint in later.inputs.items():
            self.inputs.setdefault(source, fingerprint)
        self.add_places(later)

    def add_places(self, later: "Reads") -> None:
        for place, fingerprint in later.places.items():
            self.places.setdefault(place, fingerprint)


class _Active(threading.local):
    reads: Reads | None = None


class _Recording:
    """Every kept value is made inside one, and a generator would take three times as long."""

    def __init__(self, active: _Active, reads: Reads | None) -> None:
        self._active, self._reads = active, reads

    def __enter__(self) -> None:
        self._outer, self._active.reads = self._active.reads, self._reads

    def __exit__(self, *_: object) -> None:
        self._active.reads = self._outer


class Recorder(ABC):
    """The side of a store that notes what each thread reads."""

    def __init__(self) -> None:
        self._active = _Active()
        self._parts = Cache[tuple[Any, str | None]](self)

    @property
    @abstractmethod
    def generation(self) -> Hashable:
        """It differs whenever anything in the store may have changed."""

    @abstractmethod
    def hash_of(self, place: Place) -> str | None:
        """Of what is there now. Asking is no reading."""

    def recording_in(self, reads: Reads | None) -> AbstractContextManager[None]:
        return _Recording(self._active, reads)

    @contextmanager
    def recording(self) -> Iterator[Reads]:
        """An outer recording gets the reads too, even those of a computation that fails."""
        reads = Reads()
        try:
            with self.recording_in(reads):
                yield reads
        finally:
            self.replay(reads)

    def unrecorded(self) -> AbstractContextManager[None]:
        """For reading what cannot move the result."""
        return self.recording_in(None)

    @contextmanager
    def covered_by(self, part: Part[Any], name: str = "") -> Iterator[None]:
        """What is read inside counts as that one part."""
        if self._active.reads is None:
            yield
            return
        self.read(part, name)
        with self.no_input():
            yield

    @contextmanager
    def no_input(self) -> Iterator[None]:
        """A change to what is read inside empties caches, but puts no result out of date."""
        inner = Reads()
        try:
            with self.recording_in(inner):
                yield
        finally:
            self.replay(Reads(places=inner.places))

    def read(self, part: Part[Value], name: str = "") -> Value:
        value: Value = self._read(NamedPart(part, name))[0]
        return value

    def _read(self, source: NamedPart) -> tuple[Any, str | None]:
        read, inner = self._parts.with_reads(source, partial(self._read_afresh, source))
        if (reads := self._active.reads) is not None:
            reads.inputs.setdefault(source, read[1])
            reads.add_places(inner)
        return read

    def _read_afresh(self, source: NamedPart) -> tuple[Any, str | None]:
        value = source.part.read(self, source.name)
        return value, source.part.fingerprint(value)

    def fingerprint(self, source: Input) -> str | None:
        """As it is now, which counts as reading it."""
        if isinstance(source, NamedPart):
            return self._read(source)[1]
        self.note(source)
        return self.hash_of(source)

    def note(self, place: Place) -> None:
        """Call it before the reading, so that a change between the two is never missed."""
        reads = self._active.reads
        if reads is not None and place not in reads.inputs:
            reads.inputs[place] = reads.places.setdefault(place, self.hash_of(place))

    def replay(self, reads: Reads) -> None:
        if self._active.reads is not None:
            self._active.reads.add(reads)


class Cache(Generic[Value]):
    """Each value is kept until a document that its computation read has changed."""

    def __init__(self, store: Recorder) -> None:
        self._store = store
        self._entries: dict[Hashable, tuple[Hashable, Reads, Value]] = {}

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """`key` must hold all that `compute` takes from elsewhere than the store."""
        value, reads = self.with_reads(key, compute)
        self._store.replay(reads)
        return value

    def with_reads(self, key: Hashable, compute: Callable[[], Value]) -> tuple[Value, Reads]:
        """An outer recording gets the reads only if `compute` fails."""
        store, generation = self._store, self._store.generation
        entry = self._entries.get(key)
        if entry and entry[0] == generation:
            return entry[2], entry[1]
        if entry and self._holds(entry[1]):
            _, reads, value = entry
        else:
            reads = Reads()
            try:
                with store.recording_in(reads):
                    value = compute()
            except Exception:
                store.replay(reads)
                raise
        self._entries[key] = generation, reads, value
        return value, reads

    def _holds(self, reads: Reads) -> bool:
        return all(self._store.hash_of(place) == hash_ for place, hash_ in reads.places.items())

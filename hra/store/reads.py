"""What a computation reads from a study, and the caches that hold while that is unchanged."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

Value = TypeVar("Value")


class Place(NamedTuple):
    """A document. Without a key it is a whole scope, and without a scope a whole kind."""

    kind: str
    scope: str | None = None
    key: str | None = None


# What plain SQL reads cannot be told, so it counts as all of the study.
WHOLE_STUDY = Place("")


@dataclass(frozen=True)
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
        for place, fingerprint in later.places.items():
            self.places.setdefault(place, fingerprint)


class _Active(threading.local):
    reads: Reads | None = None


class Recorder(ABC):
    """The side of a store that notes what each thread reads."""

    def __init__(self) -> None:
        self._active = _Active()
        self._fingerprints = Cache[str | None](self)

    @property
    @abstractmethod
    def generation(self) -> Hashable:
        """It differs whenever anything in the store may have changed."""

    @abstractmethod
    def hash_of(self, place: Place) -> str | None:
        """Of what is there now. Asking is no reading."""

    @contextmanager
    def _recording_in(self, reads: Reads | None) -> Iterator[None]:
        outer, self._active.reads = self._active.reads, reads
        try:
            yield
        finally:
            self._active.reads = outer

    @contextmanager
    def recording(self) -> Iterator[Reads]:
        """An outer recording gets the reads too, even those of a computation that fails."""
        reads = Reads()
        try:
            with self._recording_in(reads):
                yield reads
        finally:
            self.replay(reads)

    def unrecorded(self) -> AbstractContextManager[None]:
        """For reading what cannot move the result."""
        return self._recording_in(None)

    @contextmanager
    def covered_by(self, part: Part[Any], name: str = "") -> Iterator[None]:
        """What is read inside counts as that one part."""
        if self._active.reads is None:
            yield
            return
        self.fingerprint(NamedPart(part, name))
        inner = Reads()
        try:
            with self._recording_in(inner):
                yield
        finally:
            self.replay(Reads(places=inner.places))

    def read(self, part: Part[Value], name: str = "") -> Value:
        with self.covered_by(part, name):
            return part.read(self, name)

    def fingerprint(self, source: Input) -> str | None:
        """As it is now, which counts as reading it."""
        if isinstance(source, Place):
            self.note(source)
            return self.hash_of(source)
        part, name = source
        inner = Reads()
        with self._recording_in(inner):
            fingerprint = self._fingerprints.get(
                source, lambda: part.fingerprint(part.read(self, name))
            )
        self.replay(Reads({source: fingerprint}, inner.places))
        return fingerprint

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
        store, generation = self._store, self._store.generation
        if key in self._entries:
            checked, reads, value = self._entries[key]
            if checked == generation or self._holds(reads):
                self._entries[key] = generation, reads, value
                store.replay(reads)
                return value
        with store.recording() as reads:
            value = compute()
        self._entries[key] = generation, reads, value
        return value

    def _holds(self, reads: Reads) -> bool:
        return all(self._store.hash_of(place) == hash_ for place, hash_ in reads.places.items())

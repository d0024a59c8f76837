"""What a generator made of a recording, and that as findings on a node."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
from pydantic import JsonValue

from hra.base.errors import HraError
from hra.base.files import PathLike
from hra.base.names import choices, fold, listing
from hra.base.records import Record, Source, optional
from hra.evidence.data import name_key
from hra.evidence.exhibits import Exhibit
from hra.model.findings import Finding
from hra.tables.writing import csv_text, write_csv

# Pairs of a class and a state. Either may come in several.
Pairs = tuple[tuple[str, str], ...]
Map = Mapping[str, str] | Iterable[str | tuple[str, str]]


class Slice(Record):
    """The `likelihood` is by class, with 1 for the likeliest. Without one, `verdict` says why.

    It `is_doubtful` where most of its cases are missing, or one lies far beyond the training range.
    """

    cases: int
    verdict: str
    score: float | None = None
    likelihood: tuple[float, ...] | None = None
    is_doubtful: bool = optional(False)

    @property
    def is_sound(self) -> bool:
        return self.likelihood is not None and not self.is_doubtful


class Generated(Record):
    """`columns` are those that it read, and `shares` weigh classes that go to one state."""

    generator: str
    fitted: str | None
    settings: dict[str, JsonValue]
    standing: Literal["calibrated", "uncalibrated", "flat"]
    sources: tuple[Source, ...]
    where: dict[str, str]
    columns: tuple[str, ...]
    classes: tuple[str, ...]
    shares: tuple[float, ...]
    slicing: str
    slice_seconds: float | None
    is_static: bool
    slices: tuple[Slice, ...]
    exhibits: tuple[Exhibit, ...]
    notes: tuple[str, ...]
    synthetic: bool = False
    simulated: bool = False

    @property
    def is_superseded(self) -> bool:
        """Whether an earlier hra made it, and left out readings that count today."""
        return any("no evidence: far outside the training range" in note for note in self.notes)

    def without_names(self) -> Self:
        """For a study, which forgets nothing. A file, or the rows chosen, may name a person."""
        where = {column: coded(value) for column, value in self.where.items()}
        return self.model_copy(update={"sources": unnamed(self.sources), "where": where})

    def pairs(self, mapping: Map = (), states: Sequence[str] | None = None) -> Pairs:
        """A class that is not mapped goes to the state of its own name."""
        pairs = []
        for entry in mapping.items() if isinstance(mapping, Mapping) else mapping:
            name, state = entry.partition("=")[::2] if isinstance(entry, str) else entry
            if not state.strip():
                raise HraError(f"{name} names no state. Write CLASS=STATE.")
            pairs.append((_spelt(name, self.classes, "class"), state.strip()))
        named = {name for name, _ in pairs}
        pairs += [(name, name) for name in self.classes if name not in named]
        pairs.sort(key=lambda pair: self.classes.index(pair[0]))
        if states is None:
            return tuple(dict.fromkeys(pairs))
        classes = listing(self.classes)
        remedy = f"Map the classes {classes} to the states {listing(states)}, as CLASS=STATE."
        try:
            pairs = [(name, _spelt(state, states, "state")) for name, state in pairs]
        except HraError:
            raise HraError(f"The classes do not all go to states of the node. {remedy}") from None
        if bare := [state for state in states if state not in {s for _, s in pairs}]:
            raise HraError(f"No class goes to {listing(bare)}. {remedy} A class may go to two.")
        return tuple(dict.fromkeys(pairs))

    def likelihood(self, number: int, pairs: Pairs) -> dict[str, float]:
        """By state. A slice without evidence is flat."""
        by_class, by_state = self.slices[number].likelihood or [1.0] * len(self.classes), {}
        for state in dict.fromkeys(state for _, state in pairs):
            chosen = [self.classes.index(name) for name, to in pairs if to == state]
            weights = np.take(self.shares, chosen)
            by_state[state] = float(np.average(np.take(by_class, chosen), weights=weights))
        return by_state

    def findings(self, node: str, mapping: Map = ()) -> list[Finding]:
        pairs = self.pairs(mapping)
        return [
            Finding(
                node=node if self.is_static else f"{node}@{n}", likelihood=self.likelihood(n, pairs)
            )
            for n, slice_ in enumerate(self.slices)
            if slice_.likelihood
        ]

    def write(
        self,
        path: PathLike,
        node: str,
        mapping: Map = (),
        inputs: Iterable[PathLike] = (),
        replace: bool = False,
    ) -> None:
        """As an evidence file."""
        pairs = self.pairs(mapping)
        if not node.strip() or len({state for _, state in pairs}) < 2:
            raise HraError("Evidence needs a node's name, and two states or more.")
        rows = [
            (node, "" if self.is_static else number, state, value)
            for number in range(len(self.slices))
            for state, value in self.likelihood(number, pairs).items()
        ]
        text = csv_text([("node", "slice", "state", "likelihood"), *rows])
        write_csv(path, text, inputs, replace)

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


def coded(value: str) -> str:
    """The same for the same person, however it is spelt. A code stays as it is."""
    if re.fullmatch(r"#[0-9a-f]{8}", value):
        return value
    return "#" + hashlib.sha256(name_key(value).encode()).hexdigest()[:8]


def unnamed(sources: Iterable[Source]) -> tuple[Source, ...]:
    return tuple(source.model_copy(update={"file": ""}) for source in sources)


def _spelt(name: str, known: Sequence[str], noun: str) -> str:
    if name.strip() in known:
        return name.strip()
    alike = [other for other in known if fold(name) and fold(other) == fold(name)]
    if len(alike) != 1:
        raise HraError(f"There is no {noun} {name}. {choices(name, known)}")
    return alike[0]

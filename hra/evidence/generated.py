"""What a generator made of a recording, and that as findings on a node."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import JsonValue

from hra.base.errors import HraError
from hra.base.files import PathLike
from hra.base.names import choices, fold, listing
from hra.base.public import public
from hra.base.records import Record, Source, optional
from hra.base.results import Plotted
from hra.evidence.data import name_key
from hra.evidence.exhibits import Exhibit
from hra.evidence.memory import Memory, raised, static_among
from hra.evidence.persistence import ASSUMED, least_weights
from hra.evidence.readings import Readings
from hra.model.editing import require_node
from hra.model.findings import Finding
from hra.network.kept import kept
from hra.network.network import Network
from hra.tables.writing import csv_text, write_csv
from networks.model import Array

EDITION = 1
# Pairs of a class and a state. Either may come in several.
Pairs = tuple[tuple[str, str], ...]
Map = Mapping[str, str] | Iterable[str | tuple[str, str]]


class Slice(Record):
    """The `likelihood` is by class, with 1 for the likeliest. Without one, `verdict` says why.

    It `is_doubtful` where most of its cases are missing, or one lies far beyond the training range.
    As a finding it is raised to the power `weight`. That is below 1 where it repeats the last, and
    goes down to `least_weight` on a node that forgets nothing.
    """

    cases: int
    verdict: str
    score: float | None = None
    likelihood: tuple[float, ...] | None = None
    is_doubtful: bool = optional(False)
    weight: float = optional(1.0)
    least_weight: float = optional(1.0)

    @property
    def is_sound(self) -> bool:
        return self.likelihood is not None and not self.is_doubtful


class Entered(NamedTuple):
    """A slice as a finding: its likelihood by state, and the weight that it came to."""

    likelihood: dict[str, float]
    weight: float


@lru_cache(maxsize=16384)
def _average(weighed: tuple[tuple[float, float], ...]) -> float:
    """Every event on a network asks for the same ones."""
    values, weights = zip(*weighed, strict=True)
    return float(np.average(values, weights=weights))


@public
class Generated(Plotted, Record):
    """`columns` are those that it read, and `shares` weigh classes that go to one state.

    If it `accumulates`, a slice holds only what is new in it. `runs` counts the people or runs,
    and `edition` is that of the rules that made it.

    >>> files = "decision-support/fitted.json", "decision-support/upset.csv"
    >>> generated = hra.generate(*files, hra.Slicing(count=5))
    >>> generated.frame().columns[:3].tolist()
    ['slice', 'class', 'likelihood']
    """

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
    accumulates: bool = optional(False)
    runs: int = optional(1)
    readings: tuple[Readings, ...] = optional(())
    edition: int = optional(0)

    _headline: ClassVar[tuple[str, ...]] = ("generator", "standing", "classes", "slices")

    @property
    def witnesses(self) -> float:
        """How many independent slices the whole run is worth."""
        weights = [slice_.weight for slice_ in self.slices if slice_.likelihood]
        return min(1, len(weights)) if self.accumulates else sum(weights)

    @property
    def is_superseded(self) -> bool:
        return bool(self.superseded_by)

    @property
    def superseded_by(self) -> tuple[str, ...]:
        """What an earlier hra did with this data, where today's would do otherwise."""
        if self.edition or self.standing == "flat":
            return ()
        notes, likelihoods = " ".join(self.notes), [slice_.likelihood for slice_ in self.slices]
        is_filter = self.generator == "operator-failure"
        repeated = len(likelihoods) - sum(least_weights(likelihoods, ASSUMED, 1))
        faults = {
            "left out its readings far outside the training range": (
                "no evidence: far outside the training range" in notes
            ),
            "let its baseline drift": self.generator in ("eda-stress", "pupil-attention"),
            "let the node forget its earlier slices": is_filter and len(likelihoods) > 1,
            "counted its like slices as independent": not is_filter and repeated >= 1,
            "pooled several people into one verdict": "Each slice pools that part of" in notes,
        }
        return tuple(fault for fault, holds in faults.items() if holds)

    def without_names(self) -> Self:
        """For a study, which forgets nothing. A file, or the rows chosen, may name a person."""
        where = {column: coded(value) for column, value in self.where.items()}
        exhibits = tuple(exhibit.without_names() for exhibit in self.exhibits)
        nameless = {"sources": unnamed(self.sources), "where": where, "exhibits": exhibits}
        return self.model_copy(update=nameless)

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
        """By state, and of the slice alone. One without evidence is flat."""
        return self.by_state(self.slices[number].likelihood or [1.0] * len(self.classes), pairs)

    def by_state(self, by_class: Sequence[float], pairs: Pairs) -> dict[str, float]:
        by_state = {}
        for state in dict.fromkeys(state for _, state in pairs):
            chosen = [self.classes.index(name) for name, to in pairs if to == state]
            by_state[state] = _average(tuple((by_class[i], self.shares[i]) for i in chosen))
        return by_state

    def so_far(self) -> Array:
        """For each slice and class, the product of the weighed likelihoods up to that slice."""
        flat = [1.0] * len(self.classes)
        logs = np.cumsum([s.weight * np.log(s.likelihood or flat) for s in self.slices], axis=0)
        return np.asarray(np.exp(logs - logs.max(1, keepdims=True)))

    def entered(self, pairs: Pairs, memory: Memory | None, first: int = 0) -> Iterator[Entered]:
        """Each slice from the `first` on, for a node whose `memory` has had those before it."""
        so_far = self.so_far() if self.accumulates else None
        for number, slice_ in enumerate(self.slices[first:], first):
            if so_far is not None:
                whole = self.by_state(so_far[number].tolist(), pairs)
                yield Entered(memory.lacking(whole) if memory else whole, 1.0)
                continue
            own = self.likelihood(number, pairs)
            weight = memory.renewing(own, slice_.least_weight) if memory else slice_.weight
            yield Entered(raised(own, weight), weight)

    def entered_on(
        self, node: str, pairs: Pairs, network: Network | None, given: Sequence[Finding] = ()
    ) -> list[Entered]:
        """`given` are the network's other findings."""
        rests_on_memory = self.accumulates or any(slice_.least_weight < 1 for slice_ in self.slices)
        if network and rests_on_memory and not self.is_static:
            static = static_among(network, given)
            read = self.model_dump_json(include={"classes", "shares", "slices", "accumulates"})
            question = "entered", read, node, pairs, [(f.node, f.exact) for f in static]
            entered = kept(
                network, question, lambda: [*self.entered(pairs, Memory(network, node, static))]
            )
            return [Entered(*each) for each in entered]
        return list(self.entered(pairs, None))

    def weighed_on(
        self, node: str, mapping: Map, network: Network, given: Sequence[Finding] = ()
    ) -> Self:
        """With the weights that its slices have on this node."""
        pairs = self._pairs_on(node, mapping, network)
        entered = zip(self.slices, self.entered_on(node, pairs, network, given), strict=True)
        slices = tuple(s.model_copy(update={"weight": weight}) for s, (_, weight) in entered)
        return self.model_copy(update={"slices": slices})

    def findings(
        self,
        node: str,
        mapping: Map = (),
        network: Network | None = None,
        given: Sequence[Finding] = (),
    ) -> list[Finding]:
        """With the `network`, they allow for what the node remembers from slice to slice."""
        pairs = self._pairs_on(node, mapping, network)
        entered, findings = self.entered_on(node, pairs, network, given), list[Finding]()
        for number, (slice_, (likelihood, _)) in enumerate(zip(self.slices, entered, strict=True)):
            # A finding's numbers are shown, stored and compared in the order of the node's states.
            if network:
                likelihood = {state: likelihood[state] for state in network.nodes[node].states}
            if slice_.likelihood or (self.accumulates and findings):
                name = node if self.is_static else f"{node}@{number}"
                findings.append(Finding(node=name, likelihood=likelihood))
        return findings

    def _pairs_on(self, node: str, mapping: Map, network: Network | None) -> Pairs:
        return self.pairs(mapping, require_node(network.spec, node).states if network else None)

    def write(
        self,
        path: PathLike,
        node: str,
        mapping: Map = (),
        inputs: Iterable[PathLike] = (),
        replace: bool = False,
        network: Network | None = None,
    ) -> None:
        """As an evidence file."""
        pairs = self._pairs_on(node, mapping, network)
        if not node.strip() or len({state for _, state in pairs}) < 2:
            raise HraError("Evidence needs a node's name, and two states or more.")
        rows = [
            (node, "" if self.is_static else number, state, value)
            for number, entered in enumerate(self.entered_on(node, pairs, network))
            for state, value in entered.likelihood.items()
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

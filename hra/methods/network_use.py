"""How an event uses a network: its node, its scenario, and which recordings count."""

from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import Field, model_validator

from hra.base.errors import HraError
from hra.base.numbers import to_number
from hra.base.parameters import Ask
from hra.base.records import Record, optional
from hra.base.typed_lists import split_pairs
from hra.methods.spelling import Probability, as_text
from hra.model.scenarios import Recording, Scenario
from hra.model.spec import Value
from hra.network.kept import shared
from hra.network.network import Network

_EVIDENCE = "As training=poor; stress@1=0.6 0.3 0.1. The findings of the Analysis tab are not used."
_RECORDINGS = "Which of the attached ones it uses, and which it leaves out."
_SLICE = "When the action is due, from 0."
_FAILS = "That the action fails, in each state of the node."


def _read_evidence(text: str) -> dict[str, object]:
    evidence: dict[str, object] = {}
    for node, value in split_pairs(text, "training=poor; stress@1=0.6 0.3 0.1").items():
        numbers = value.split() if " " in value else value.split(",")
        is_likelihood = len(numbers) > 1 and None not in map(to_number, numbers)
        evidence[node] = numbers if is_likelihood else value
    return evidence


def _read_fails(text: str) -> dict[str, str]:
    return split_pairs(text, "lost=0.3; kept=0.001")


class RecordingChoice(Record):
    """Whether an event uses a recording, or leaves it out."""

    use: bool
    reason: str = ""


class NetworkUse(Record):
    """`fails` is P(the action fails) in each state of the node, at the slice when it is due.

    Without a node it only says which network and findings the event's worksheets follow.
    """

    network: Annotated[str, Ask("Network", "Of the study.")]
    node: Annotated[str, Ask("Node", "On which the action depends.")] = ""
    slice: Annotated[Annotated[int, Field(ge=0)] | None, Ask("Slice", _SLICE)] = None
    scenario: Annotated[str, Ask("Scenario", "A saved case of the network.")] = ""
    evidence: Annotated[
        dict[str, Value], Ask("and evidence", _EVIDENCE, read=_read_evidence, write=as_text)
    ] = {}
    fails: Annotated[
        dict[str, Probability], Ask("P(fail)", _FAILS, read=_read_fails, write=as_text)
    ] = {}
    source: Annotated[str, Ask("Source", "Of those probabilities.", flag="fails_source")] = ""
    recordings: Annotated[dict[str, RecordingChoice], Ask("Recordings", _RECORDINGS)] = optional({})

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        is_begun = self.node or self.fails or self.source or self.slice is not None
        if is_begun and (missing := [key for key in ("node", "fails") if not getattr(self, key)]):
            raise ValueError(f"it needs {', '.join(missing)} too")
        return self

    @property
    def conditions(self) -> "NetworkUse":
        """Without its node."""
        return self.model_copy(update={"node": "", "slice": None, "fails": {}, "source": ""})

    @property
    def instance(self) -> str:
        return self.node if self.slice is None else f"{self.node}@{self.slice}"


def alternatives(network: Network, use: NetworkUse) -> list[Scenario]:
    """The highest of these is of record, and each is a mean over its crews.

    There are two while it has not been said of a recording whether it is used: with, and without.
    """
    chosen = _under(network, use, [name for name, choice in use.recordings.items() if choice.use])
    if "simulated" in chosen.marks:
        raise HraError(
            "It uses a recording of simulated runs, and no HEP rests on those. Leave it out."
        )
    return [_not_left_out(network, use), chosen] if undecided(network, use) else [chosen]


def comparisons(network: Network, use: NetworkUse) -> list[Scenario]:
    """With all the recordings that bear on it, and with none."""
    return [_under(network, use, _bearing(network, use)), _under(network, use, [])]


def undecided(network: Network, use: NetworkUse) -> tuple[Recording, ...]:
    if not network.recordings:
        return ()
    return tuple(r for r in _not_left_out(network, use).counted if r.name not in use.recordings)


def unused_recordings(network: Network, use: NetworkUse) -> Iterator[tuple[str, str]]:
    """Each that cannot reach its figure, with the cause."""
    bearing = _bearing(network, use)
    held = {r.name: r for r in _not_left_out(network, use).recordings} if bearing else {}
    for name in network.recordings:
        if name in use.recordings and not use.recordings[name].use:
            yield name, f"it is left out. {use.recordings[name].reason}".strip()
        elif name not in bearing:
            yield name, "it belongs to another scenario"
        elif name not in held:
            yield name, "it is of simulated runs"
        elif not held[name].in_force:
            why = held[name].cross_check
            yield name, f"it is only a cross-check, as {why}" if why else "it gives no evidence"


def _bearing(network: Network, use: NetworkUse) -> list[str]:
    used = (name for name, choice in use.recordings.items() if choice.use)
    return list(dict.fromkeys([*network.recordings_for(use.scenario), *used]))


def _not_left_out(network: Network, use: NetworkUse) -> Scenario:
    choices = use.recordings
    names = [name for name in _bearing(network, use) if name not in choices or choices[name].use]
    whole = _under(network, use, names)
    if simulated := {r.name for r in whole.recordings if "simulated" in r.marks}:
        return _under(network, use, [name for name in names if name not in simulated])
    return whole


def _under(network: Network, use: NetworkUse, recordings: list[str]) -> Scenario:
    key = "scenario", use.scenario, tuple(use.evidence.items()), tuple(recordings)
    return shared(network, key, lambda: network.scenario(use.scenario, use.evidence, recordings))

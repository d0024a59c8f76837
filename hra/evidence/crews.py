"""Whose a recording is. Those of one crew are multiplied, and those of two never are."""

from collections.abc import Mapping
from itertools import count

from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.evidence.generated import Generated, coded
from hra.evidence.kinds import Attachment
from hra.model.findings import Evidence, Finding
from hra.model.scenarios import EVERY_CREW, Scenario
from hra.network.network import Network

_FIRST_CREW = "crew 1"


def crew_of(stated: Attachment) -> str:
    return stated.crew or _FIRST_CREW


def are_apart(first: Generated, second: Generated) -> bool:
    """Whether their rows were chosen by other values of one column, such as the person."""
    chosen = first.where.items()
    return any(coded(second.where.get(column, value)) != coded(value) for column, value in chosen)


def _measure_the_same(first: Attachment, second: Attachment) -> bool:
    columns = ({*map(fold, stated.generated.columns)} for stated in (first, second))
    return first.node == second.node and bool(set.intersection(*columns))


def _may_be_two_runs(first: Attachment, second: Attachment) -> bool:
    is_alike = (first.node, first.generated.generator) == (second.node, second.generated.generator)
    return (
        is_alike or _measure_the_same(first, second) or are_apart(first.generated, second.generated)
    )


def rivals_of(name: str, every: Mapping[str, Attachment]) -> frozenset[str]:
    """Those of another run, even if of the same crew. Without a stated crew, a doubt is enough."""
    own = every[name]
    return frozenset(
        key
        for key, other in every.items()
        if key != name
        and (_measure_the_same if own.crew or other.crew else _may_be_two_runs)(own, other)
    )


def proposed_crew(new: Attachment, others: Mapping[str, Attachment]) -> str:
    """The one crew that has no recording like it, or else a new crew."""
    crews: dict[str, list[Attachment]] = {}
    for other in others.values():
        crews.setdefault(crew_of(other), []).append(other)
    possible = [
        crew
        for crew, own in crews.items()
        if crew != EVERY_CREW
        and not any(_may_be_two_runs(new, other) for other in own if not other.cross_check)
    ]
    if len(possible) > 1:
        raise HraError(
            f"The recording may be of {listing(possible)}. Name its `crew`, "
            f"or give {EVERY_CREW} if it holds for each of them."
        )
    unused = (name for number in count(1) if (name := f"crew {number}") not in crews)
    return possible[0] if possible else next(unused)


def watched_scenario(
    network: Network, name: str | None, evidence: Evidence | None, crew: str | None
) -> tuple[list[Finding], str]:
    """What a watch takes of a scenario, and a sentence that says so. Its slices are its own."""
    whole = network.scenario(name, evidence, network.recordings_for(name))
    static = {name for name, node in network.nodes.items() if node.timing == "static"}
    whole = whole.of_crew(crew)
    if any(recording.node in static for recording in whole.counted):
        whole.require_one_crew()
    saved = len(whole.typed) - len(network.findings(evidence))
    kept = [f for f in whole.typed[:saved] if f.node in static]
    recordings = tuple(r for r in whole.counted if r.node in static)
    under = Scenario(whole.name, (*kept, *whole.typed[saved:]), recordings, whole.crew)
    sentence = f"It is under {under}."
    if len(kept) < saved or len(recordings) < len(whole.counted):
        sentence += " Findings and recordings on slices are of another run, and are not used."
    return list(under.findings), sentence

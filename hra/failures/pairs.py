"""Two events on one network: what the network says of both failing."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, islice

from hra.failures.assessment import Assessment
from hra.methods.inference import all_fail
from hra.network.networks import Networks

_MOST_PAIRS = 45


@dataclass(frozen=True)
class Pair:
    """Each HEP and the joint one, at the stated inputs."""

    events: tuple[str, str]
    heps: tuple[float, float]
    joint: float


def pairs(assessments: Sequence[Assessment], networks: Networks) -> list[Pair]:
    """Of the events that share a network and a scenario, the earlier one first."""
    estimates = ((a.id, a.estimates.get("network")) for a in assessments)
    answers = {id_: answer for id_, by in estimates if by and (answer := by.network)}
    in_turn = sorted(answers, key=lambda id_: answers[id_].use.slice or 0)
    sharing = (
        ids for ids in combinations(in_turn, 2) if len({answers[i].use.network for i in ids}) == 1
    )
    joined = []
    for ids in islice(sharing, _MOST_PAIRS):
        first, second = (answers[id_] for id_ in ids)
        joint = all_fail(networks.get(first.use.network), [first.use, second.use])
        if joint is not None:
            joined.append(Pair(ids, (first.point, second.point), joint))
    return joined

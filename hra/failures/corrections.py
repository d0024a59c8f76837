"""Whether a review or a signed HEP holds under today's edition of the rules, and why not.

A review and a frozen revision record the edition. A change of the code that moves any stored
study's HEP or distribution raises `EDITION`, and states its cause here.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal

from hra.base.names import listing
from hra.base.results import Shown
from hra.failures.assessment import Assessment, Estimate
from hra.failures.kinds import Review
from hra.methods.derivation import Derivation
from hra.methods.from_network import nodes_named_for_time

EDITION = 6
NESTED = (
    "A stronger dependence, assessed in a shorter combination of its errors, had been left out."
)
RULED = "The PSA's rule for some of its errors had been left out."
_COPY = "It is a dependent copy, and had not risen with its parent."
_RECORDINGS = "The evidence attached to its network had not been in it."
_DRAWS = "Its mean over the network's uncertain inputs had come from other draws."
UNNAMED = "This version of hra, or of its plug-in, works it out otherwise. See the changelog."


@dataclass(frozen=True)
class Standing(Shown):
    """`changed` are the inputs whose change has cleared the `last` review. If that is the
    calculation, `corrections` say how."""

    status: Literal["draft", "checked", "approved"]
    last: Review | None
    changed: tuple[str, ...]
    corrections: tuple[str, ...] = ()

    def __str__(self) -> str:
        if self.last is None:
            return self.status
        signed = f"{self.last.status} by {self.last.by} on {self.last.time[:10]}"
        if checked := self.last.checked:
            signed = f"checked by {checked.by} on {checked.time[:10]}, and {signed}"
        return f"draft (was {signed}, but {self.cause.rstrip('.')})" if self.changed else signed

    @property
    def cause(self) -> str:
        return " ".join([f"{listing(self.changed)} changed.", *self.corrections])


def corrections(assessment: Assessment, edition: int, floor: float) -> tuple[str, ...]:
    """Those since that edition which move this event's HEP."""
    event, estimate = assessment.event, assessment.of_record
    if estimate is None and assessment.plugin_problems:
        return tuple(assessment.plugin_problems)
    is_short = event.timeline and event.timeline.margin < 0
    if edition >= EDITION or estimate is None or is_short:
        return ()
    causes = [_COPY] if edition < 4 and estimate.has("copy") else []
    # A review from before corrections could be made has no record of reading them.
    if edition < 5 and any(used.value != used.tabled.value for used in assessment.values):
        causes.append("A value of its method's table has been corrected in this study.")
    if edition < 3 and _recordings_move(assessment):
        causes.append(_RECORDINGS)
    if edition >= 2:
        band = assessment.network and assessment.network.band
        return (*causes, _DRAWS) if band and band.mean_samples else tuple(causes)
    if event.level != "complete":
        causes += _of_network(assessment, estimate, floor)
    if estimate.has("switched off"):
        causes.append("It is switched off in the PSA, and had been raised to the floor.")
    cited = event.cited
    is_moved = cited and not math.isclose(estimate.hep, max(cited.mean, floor), rel_tol=1e-9)
    if cited and cited.final and is_moved and not causes:
        causes.append(
            "Its cited value had been taken as final, "
            "though it does not hold the stated dependence or time."
        )
    return tuple(causes)


def _recordings_move(assessment: Assessment) -> bool:
    if (answer := assessment.network) is None or not answer.scenario.counted:
        return False
    without = answer.every_figure[-1]
    return not math.isclose(assessment.hep_under(without), assessment.hep, rel_tol=1e-9)


def as_signed(assessment: Assessment, hep: float, edition: int, floor: float) -> Assessment:
    """With the signed HEP of record, and today's beside it where that is another."""
    method, today = assessment.event.method, assessment.of_record
    assessment = replace(assessment, propagates=edition >= 5)
    if method is None or (today and math.isclose(today.hep, hep, rel_tol=1e-9)):
        return assessment
    causes = " ".join(corrections(assessment, edition, floor) or (UNNAMED,))
    gives = f"{today.hep:.2e}" if today else "no HEP"
    note = f"It was signed as {hep:.2e}. The same inputs now give {gives}. {causes}"
    earlier = [today.derivation] if today else []
    signed = Estimate(Derivation("As it was signed", hep, parts=earlier, stage="signed"))
    return replace(
        assessment,
        estimates=assessment.estimates | {method: signed},
        notes=(note, *assessment.notes),
    )


def _of_network(assessment: Assessment, estimate: Estimate, floor: float) -> list[str]:
    network, timeline, causes = estimate.network, assessment.event.timeline, []
    if network is None:
        return []
    is_added = timeline and timeline.counts is None and not estimate.floor_binds
    is_moved = is_added and not math.isclose(*(s.figure for s in estimate.stages[:2]), rel_tol=1e-9)
    if is_moved and (nodes := nodes_named_for_time(network)):
        causes.append(
            "The chance of running out of time had been left out, "
            f"because of the name of the node {listing(nodes)}."
        )
    band = network.band
    is_deep_under_floor = estimate.floor_binds and band and band.p95 < floor
    if band and not is_deep_under_floor and not math.isclose(band.p05, band.p95, rel_tol=1e-9):
        causes.append(
            "Its mean over the network's uncertain inputs had come from draws "
            "that hung on the names of the nodes and the order of their states."
        )
    return causes


def reassessed(last: Review, assessment: Assessment, floor: float) -> Standing:
    """Of a review whose HEP may have moved although none of its inputs has."""
    causes = corrections(assessment, last.edition, floor)
    if assessment.of_record is None:
        causes = (UNNAMED,)
    elif last.hep is not None:
        is_same = math.isclose(last.hep, assessment.hep, rel_tol=1e-9)
        causes = () if is_same else causes or (UNNAMED,)
    if causes:
        return Standing("draft", last, ("the calculation",), causes)
    return Standing(last.status, last, ())

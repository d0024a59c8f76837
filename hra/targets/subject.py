"""The events that a target rests on, as the study has them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from hra.analyses.signed import HEP, TOTAL, Held
from hra.base.names import listing
from hra.failures.assessed import AssessedEvents
from hra.failures.assessment import Assessment
from hra.failures.events import FailureEvent
from hra.methods.registry import method_title
from hra.network.network import Network
from hra.network.networks import Networks as StudyNetworks
from hra.psa.psa import Psa
from hra.psa.quantifier import Quantifier
from hra.psa.risk import APPROXIMATE
from hra.targets.inputs import Networks
from hra.targets.total import Alone, Total
from networks.model import reachable

_NOT_LEARNT_AGAIN = (
    "Tables that are learnt from the reports keep what was learnt while another input varies. "
    "After a real change they are learnt again, and the figure may then differ."
)


@dataclass(frozen=True)
class Subject:
    """`heps` are of record. They include the PSA's own for actions that are not in the register.

    An HEP has no `quantifier`.
    """

    text: str
    label: str
    under: str
    register: AssessedEvents
    assessments: dict[str, Assessment]
    heps: dict[str, float]
    networks: Networks
    quantifier: Quantifier | None
    notes: tuple[str, ...]

    def total(self, heps: Mapping[str, float]) -> Total | Alone:
        if self.quantifier:
            return Total(self.quantifier.with_heps(heps))
        return Alone(*heps.values())

    def with_parents(self) -> dict[str, FailureEvent]:
        """Its events, and those that they are variants of."""
        events = {id_: assessment.event for id_, assessment in self.assessments.items()}
        waiting = list(events.values())
        while waiting:
            variant = waiting.pop().variant
            parent = variant and self.register.stored.get(variant.parent)
            if parent and parent.id not in events:
                events[parent.id] = parent
                waiting.append(parent)
        return events

    def following(self) -> set[str]:
        """The dependent copies whose parents are drawn."""
        rules = self.quantifier.dependences.rules if self.quantifier else None
        parents = self.assessments.keys() - (rules.copies if rules else ())
        return rules.following(parents) - parents if rules else set()

    def families(self) -> dict[str, str]:
        """For each event, the first of those that it shares a parent or a network with."""
        links = defaultdict[str, set[str]](set)
        for event in (events := self.with_parents()).values():
            shared = [event.variant.parent] if event.variant else []
            own = self.assessments.get(event.id)
            if event.network and (own.network if own else event.method == "network"):
                # No id has a >.
                shared.append(f">{event.network.network}")
            for other in shared:
                links[event.id].add(other)
                links[other].add(event.id)
        families = {id_: reachable([id_], links.__getitem__) for id_ in self.assessments}
        return {id_: min(events.keys() & family) for id_, family in families.items()}

    def held(self, heps: Mapping[str, float], total: Total | Alone) -> tuple[Held, ...]:
        # A dependent copy follows its parent, and counts with it.
        copies = self.quantifier.dependences.rules.copies if self.quantifier else {}
        held = []
        for id_, hep in heps.items():
            assessment = self.assessments.get(id_)
            if id_ in copies or (assessment and assessment.network):
                continue
            basis = "the PSA's own figure"
            if assessment:
                basis = method_title(assessment.event.method or "")
            held.append(Held(id_, hep, basis, total.share([id_])))
        return tuple(sorted(held, key=lambda event: (-event.share, event.event)))


def hep_subject(id_: str, register: AssessedEvents, networks: StudyNetworks) -> Subject:
    assessment = register.get(id_)
    under = f", under {assessment.network.scenario}" if assessment.network else ""
    own = _networks([assessment], networks)
    notes = (*_of_events([assessment]), *_of_networks(own))
    if assessment.as_copy:
        notes += ("It is a dependent copy. Its parent is held here, and moves in the total.",)
    named = f"{HEP}{id_}", f"The HEP of {id_}", under
    return Subject(*named, register, {id_: assessment}, {id_: assessment.hep}, own, None, notes)


def total_subject(psa: Psa, register: AssessedEvents, networks: StudyNetworks) -> Subject:
    quantifier = psa.quantifier()
    used = quantifier.used() & psa.human().keys()
    assessments = {id_: register.get(id_) for id_ in register.ids() if id_ in used}
    own = _networks([*assessments.values()], networks)
    notes = [*psa.doubts(), *_of_events([*assessments.values()]), *_of_networks(own)]
    if absent := [e.id for e in register.events() if e.id not in used and e.network]:
        notes.append(f"In no cut set, and so not in the total: {listing(absent)}.")
    return Subject(
        TOTAL,
        f"The total of {psa.end_state}",
        ", with each event under its own scenario" if own else "",
        register,
        assessments,
        {name: quantifier.own[name] for name in sorted(used)},
        own,
        quantifier,
        (*notes, APPROXIMATE),
    )


def _networks(assessments: list[Assessment], networks: StudyNetworks) -> Networks:
    names = sorted({a.network.use.network for a in assessments if a.network})
    return Networks({name: networks.get(name) for name in names})


def _of_events(assessments: list[Assessment]) -> Iterator[str]:
    if floored := [a.id for a in assessments if a.of_record and a.of_record.floor_binds]:
        yield f"The floor binds for {listing(floored)}, so no improvement lowers that HEP."
    if open_ := [a.id for a in assessments if a.network and a.network.undecided]:
        yield (
            f"It has not been said of each recording whether {listing(open_)} uses it, "
            "so every case takes the higher of with and without."
        )
    if marks := sorted({mark for assessment in assessments for mark in assessment.marks}):
        yield f"It rests on evidence that is {listing(marks)}."


def _of_networks(networks: Mapping[str, Network]) -> Iterator[str]:
    for name, network in networks.items():
        yield from (f"In {name}: {caution}" for caution in network.cautions)
    if any(network.inputs.learnt() for network in networks.values()):
        yield _NOT_LEARNT_AGAIN

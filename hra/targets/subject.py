"""The events that a target rests on, as the study has them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from hra.analyses.signed import HEP, TOTAL, Held
from hra.base.names import listing
from hra.failures.assessed import AssessedEvents
from hra.failures.assessment import Assessment
from hra.methods.registry import require_method
from hra.network.network import Network
from hra.network.networks import Networks as StudyNetworks
from hra.psa.cut_sets import Quantifier
from hra.psa.psa import Psa
from hra.psa.risk import APPROXIMATE
from hra.targets.inputs import Networks
from hra.targets.total import Alone, Total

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

    def held(self, heps: Mapping[str, float], total: Total | Alone) -> tuple[Held, ...]:
        rules = self.register.substitutions() if self.quantifier else ()
        copies = {rule.added: rule.deleted for rule in rules}
        held = []
        for id_, hep in heps.items():
            if (assessment := self.assessments.get(id_)) is None:
                basis = "the PSA's own figure"
            elif assessment.network:
                continue
            else:
                basis = require_method(assessment.event.method or "").title
            basis += f", as a dependent copy of {copies[id_]}" if id_ in copies else ""
            held.append(Held(id_, hep, basis, total.share([id_])))
        return tuple(sorted(held, key=lambda event: (-event.share, event.event)))


def hep_subject(id_: str, register: AssessedEvents, networks: StudyNetworks) -> Subject:
    assessment = register.get(id_)
    under = f", under {assessment.network.scenario}" if assessment.network else ""
    own = _networks([assessment], networks)
    notes = (*_of_events([assessment]), *_of_networks(own))
    named = f"{HEP}{id_}", f"The HEP of {id_}", under
    return Subject(*named, register, {id_: assessment}, {id_: assessment.hep}, own, None, notes)


def total_subject(psa: Psa, register: AssessedEvents, networks: StudyNetworks) -> Subject:
    quantifier = psa.quantifier()
    used = {name for actions in quantifier.gathered.weights for names in actions for name in names}
    assessments = {id_: register.get(id_) for id_ in register.ids() if id_ in used}
    own = _networks([*assessments.values()], networks)
    notes = [*psa.doubts(), *_of_events([*assessments.values()]), *_of_networks(own)]
    if absent := [e.id for e in register.events() if e.id not in used and e.method == "network"]:
        notes.append(f"In no cut set, and so not in the total: {listing(absent)}.")
    if copies := {rule.added for rule in register.substitutions()} & used:
        notes.append(f"The dependent copies {listing(sorted(copies))} do not follow their parents.")
    return Subject(
        TOTAL,
        f"The total of {psa.end_state}",
        ", with each event under its own scenario" if own else "",
        register,
        assessments,
        {name: quantifier.heps[name] for name in sorted(used)},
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

"""An HEP of record, or the PSA's total, as a function of all that it rests on."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from hra.analyses.requests import Stated
from hra.analyses.signed import Footing, differs
from hra.analyses.variation.experiment import impossible_values
from hra.analyses.variation.inputs import Inputs
from hra.analyses.variation.signed import Lever, SignedNumber
from hra.base.errors import HraError, naming
from hra.base.names import choices
from hra.failures.assessment import Assessment
from hra.failures.distribution import Distribution
from hra.failures.events import FailureEvent
from hra.failures.variations import inherited_levels, with_levels
from hra.methods.measures import failure_measure
from hra.methods.network_use import NetworkUse
from hra.methods.outcome import Outcome
from hra.model.findings import Finding
from hra.model.query import memory_budget
from hra.network.network import Network
from hra.targets.causes import causes_of
from hra.targets.changes import WhatIf, read_what_if, stated_changes
from hra.targets.events import Beliefs, NetworkEvent, NetworkPart
from hra.targets.inputs import JoinedInputs, hep_input
from hra.targets.nodes import node_levers
from hra.targets.runs import Run, Tables
from hra.targets.subject import Subject
from hra.targets.worksheets import worksheet_levers
from networks.diagnosis import Cause, Factor
from networks.engine.execute import Progress
from networks.errors import ImpossibleEvidenceError
from networks.model import Array, Instance, TableKey, reachable
from networks.sensitivity import Parameter, parameters_of

Runs = dict[str, dict[object, Run]]

_STEP = 1e-6
_HOW_DRAWN = (
    "An HEP from a network with uncertain inputs varies with those, and not by its error factor. "
    "Any other in the register is drawn from its distribution of record. Events that share a "
    "network or a parent are at the same percentile, and a dependent copy follows its parent. "
    "The floor is on an HEP's mean, so a drawn HEP or joint HEP may lie below its floor. "
    "The PSA's other events are held at their means, so the total's real spread is wider."
)


class Number(SignedNumber):
    """If it `is_undone`, what follows from the forced nodes happens afresh, but they stay."""

    mode = "smooth"

    def __init__(
        self, subject: Subject, what_if: WhatIf | None = None, is_undone: bool = False
    ) -> None:
        self.subject, self.what_if, self._is_undone = subject, what_if or WhatIf(), is_undone
        self.text, self.slices, self.budget = subject.text, [None], memory_budget()
        self.limits = (0, np.inf if subject.quantifier else 1)
        self._networks, self._notes = subject.networks, list[str]()
        self._runs: Runs = {name: {} for name in subject.networks}
        self._family = subject.with_parents()
        self._events: list[NetworkEvent] = []
        self._others: dict[str, Assessment] = {}
        for id_, assessment in subject.assessments.items():
            with naming(id_):
                self._take(assessment)
        self._beliefs = self._stated_beliefs()
        self._figures = {event.id: _stated_figures(event, self._beliefs) for event in self._events}
        # The total raises each dependent copy with its parent itself.
        self._heps = subject.heps | {
            id_: other.own_hep if subject.quantifier else other.hep
            for id_, other in self._others.items()
        }
        self._heps |= {event.id: event.hep(self._figures[event.id]) for event in self._events}
        self._total = subject.total(self._heps)
        policies = dict.fromkeys(filter(None, (run.query.policy for run in self._beliefs)))
        slices = max((network.slices for network in self._networks.values()), default=1)
        self.asked = tuple(self.what_if.findings), slices, "; ".join(policies) or None

    def _take(self, assessment: Assessment) -> None:
        event, levels = assessment.event, self.what_if.levels
        if event.id in levels and event.method == "network":
            raise HraError("its HEP is from a network, and has no levels. Set one of its nodes.")
        varied = with_levels(event, inherited_levels(event, levels, self._family), self._notes)
        if varied is not event:
            assessment = self.subject.register.assess(varied)
        if assessment.network:
            self._events.append(self._on_network(assessment, assessment.network.use, self._runs))
        else:
            self._others[event.id] = assessment

    def _on_network(self, assessment: Assessment, use: NetworkUse, runs: Runs) -> NetworkEvent:
        network = self._networks[use.network]

        def run_of(outcome: Outcome, findings: tuple[Finding, ...]) -> Run:
            """Events under the same findings share it."""
            joint = outcome if len(outcome.instances) > 1 else None
            key, known = (joint, *((f.node, f.exact) for f in findings)), runs[use.network]
            if key not in known:
                forced: Mapping[str, str | None] = self.what_if.forced.get(use.network, {})
                forced = dict.fromkeys(forced) if self._is_undone else forced
                known[key] = Run(network, findings, forced, joint)
            return known[key]

        return NetworkEvent(assessment, self._changed_use(use), network, run_of)

    def _hep_of(self, event: FailureEvent) -> float:
        """Of one of its events with other levels, under the same changes."""
        assessment = self.subject.register.assess(event, has_band=False)
        if assessment.network is None:
            return assessment.hep
        own = self._on_network(assessment, assessment.network.use, defaultdict(dict))
        return float(own.hep(_stated_figures(own, {run: run.beliefs({}) for run in own.runs})))

    def _changed_use(self, use: NetworkUse) -> NetworkUse:
        scenario, evidence = use.scenario, use.evidence
        if case := self._networks[use.network].spec.cases.get(self.what_if.scenario):
            scenario = self.what_if.scenario
            evidence = {node: v for node, v in evidence.items() if node not in case.evidence}
        evidence = evidence | self.what_if.observed.get(use.network, {})
        return use.model_copy(update={"scenario": scenario, "evidence": evidence})

    def _stated_beliefs(self) -> Beliefs:
        beliefs: dict[Run, Mapping[Instance, Array]] = {}
        for event in self._events:
            with naming(event.id):
                beliefs |= {run: run.beliefs({}) for run in event.runs}
        return beliefs

    def spelt(self, changes: Any) -> Stated:
        """As a request states them."""
        return read_what_if(stated_changes(changes), "", self._networks, self._own_events).stated

    @property
    def _own_events(self) -> list[FailureEvent]:
        return [assessment.event for assessment in self.subject.assessments.values()]

    def changed(self, changes: Any = None, scenario: str | None = None) -> Self:
        stated, scenario = stated_changes(changes), scenario or self.what_if.scenario
        if not stated and scenario == self.what_if.scenario:
            return self
        every = {**self.what_if.stated, **stated}
        what_if = read_what_if(every, scenario, self._networks, self._own_events)
        try:
            return type(self)(self.subject, what_if)
        except HraError as error:
            if not what_if.observed:
                raise
            raise HraError(
                f"{error} A finding adds to the event's scenario. To change a node whatever that "
                "says of it, force it: --do NODE=STATE, or NODE=do(STATE)."
            ) from None

    def scenarios(self) -> list[str]:
        return list(dict.fromkeys(name for n in self._networks.values() for name in n.spec.cases))

    @cached_property
    def _as_it_stands(self) -> "Number":
        return Number(self.subject) if self.what_if.texts else self

    @cached_property
    def _unchanged(self) -> "Number":
        if not self.what_if.forced:
            return self._as_it_stands
        return Number(self.subject, WhatIf(forced=self.what_if.forced), is_undone=True)

    def heps(self) -> dict[str, tuple[float, float]]:
        return {id_: (self._unchanged._heps[id_], hep) for id_, hep in self._heps.items()}

    @cached_property
    def footing(self) -> Footing:
        subject, moving = self.subject, tuple(event.id for event in self._events)
        return Footing(
            subject.label,
            subject.under,
            subject.total(subject.heps).value,
            self._as_it_stands._total.value,
            self.what_if.texts,
            self._unchanged._total.value,
            self._total.value,
            moving,
            self._total.share(moving),
            subject.held(self._heps, self._total),
            (*self._notes, *subject.notes),
        )

    @cached_property
    def inputs(self) -> Inputs:
        of_network = {event.id for event in self._events}
        figures = {hep_input(id_): hep for id_, hep in self._heps.items() if id_ not in of_network}
        for part in (part for event in self._events for part in event.parts.values()):
            figures |= zip(part.inputs, part.fails.tolist(), strict=False)
        unlisted = {hep_input(event.id): self._heps[event.id] for event in self._events}
        banded = {event.id for event in self._events if event.network.is_uncertain}
        following = self.subject.following()
        spreads = {
            hep_input(id_): spread
            for id_ in self.subject.assessments
            if id_ not in banded | following and (spread := self._distribution(id_)).kind != "point"
        }
        remarks = [_HOW_DRAWN] if self.subject.quantifier else []
        for id_ in () if remarks else banded:
            of_record = self.subject.assessments[id_].distribution
            remarks.append(
                "This spread holds the network's inputs alone, not P(fail) or the recordings. "
                f"The HEP's distribution of record is {of_record}."
            )
        inputs = JoinedInputs(self._networks, figures, spreads, unlisted, tuple(remarks))
        inputs.families = {hep_input(id_): name for id_, name in self.subject.families().items()}
        return inputs

    def _distribution(self, id_: str) -> Distribution:
        of_record, hep = self.subject.assessments[id_].distribution, self._heps[id_]
        return replace(of_record, mean=hep, psa=None) if differs(hep, of_record.mean) else of_record

    @cached_property
    def reach(self) -> set[str]:
        reach = {*map(hep_input, self._heps)}
        for event in self._events:
            seen = (instance.node for run in event.runs for instance in run.query.observed)
            above = _above(event.network, [*event.above, *seen])
            reach |= {self._networks.named(event.use.network, name) for name in above}
            reach |= {*event.inputs}
        return reach

    @cached_property
    def curved(self) -> set[str]:
        """An HEP is linear in its figure, unless a floor or a choice of recordings can bind."""
        if self.subject.quantifier or self.what_if.forced:
            return self.reach
        curved = set[str]()
        for event in self._events:
            (method, part), *others = event.parts.items()
            ends = min(part.outcome.fails), max(part.outcome.fails)
            low, middle, high = event.hep({method: np.linspace(*ends, 3)})
            if others or len(part.scenarios) > 1 or differs(middle, (low + high) / 2):
                return self.reach
            curved |= failure_measure(event.network, part.outcome, part.scenarios[0]).curved
        return curved

    def __call__(self, tables: Tables, cases: int = 1) -> Array:
        beliefs, varied = dict(self._beliefs), set[str]()
        for name, network in self._networks.items():
            nodes = {self._networks.named(name, node): node for node in network.nodes}
            if own := {(nodes[n], which): t for (n, which), t in tables.items() if n in nodes}:
                varied.add(name)
                try:
                    beliefs |= {run: run.beliefs(own) for run in self._runs[name].values()}
                except ImpossibleEvidenceError:
                    raise impossible_values() from None
        heps = {
            event.id: event.hep(event.figures(beliefs, tables))
            for event in self._events
            if event.use.network in varied or any((n, "initial") in tables for n in event.inputs)
        }
        for id_ in self._heps:
            if (table := tables.get((hep_input(id_), "initial"))) is not None:
                heps[id_] = table[:, 0]
        return np.broadcast_to(self._total(heps), cases)[:, None]

    def _slope(self, id_: str, value: float, hep: Callable[[Array], Array]) -> float:
        """Of the target, in something that gives this event's HEP."""
        step = _STEP * (value or _STEP)
        ends = np.clip([value - step, value + step], 0, 1)
        low, high = self._total.moving({id_: hep(ends)})
        return float((high - low) / (ends[1] - ends[0]))

    def slopes(self) -> dict[TableKey, Array]:
        slopes: dict[TableKey, Array] = {
            (hep_input(id_), "initial"): np.array([self._slope(id_, hep, np.asarray), 0])
            for id_, hep in self._heps.items()
        }
        for name, of_network in self._network_slopes.items():
            named = partial(self._networks.named, name)
            slopes |= {(named(node), which): s for (node, which), s in of_network.items()}
        for _, part, weight in self._weighed_parts:
            beliefs = [
                self._beliefs[run][part.instance][0] for run in part.of_record(self._beliefs)
            ]
            for name, belief in zip(part.inputs, np.mean(beliefs, axis=0), strict=False):
                slopes[name, "initial"] = np.array([weight * belief, 0])
        return slopes

    @cached_property
    def _weighed_parts(self) -> list[tuple[NetworkEvent, NetworkPart, float]]:
        """Each with the slope of the target in its figure."""

        def slope(event: NetworkEvent, method: str) -> float:
            stated = self._figures[event.id]
            return self._slope(
                event.id, stated[method], lambda at: event.hep(stated | {method: at})
            )

        return [
            (e, part, slope(e, method)) for e in self._events for method, part in e.parts.items()
        ]

    @cached_property
    def _network_slopes(self) -> dict[str, dict[TableKey, Array]]:
        slopes: dict[str, dict[TableKey, Array]] = {name: {} for name in self._networks}
        for event, part, weight in self._weighed_parts:
            crews, own = part.of_record(self._beliefs), slopes[event.use.network]
            for run in crews:
                for key, slope in run.slopes(part.instance, part.fails):
                    own[key] = own.get(key, 0.0) + weight / len(crews) * slope
        return slopes

    def entries(self) -> tuple[Parameter, ...]:
        entries = (
            replace(entry, node=self._networks.named(name, entry.node))
            for name, slopes in self._network_slopes.items()
            for entry in parameters_of(self._networks[name].model, slopes)
        )
        return tuple(sorted(entries, key=lambda entry: -abs(entry.derivative)))

    def causes(self) -> tuple[tuple[Cause, ...], tuple[Factor, ...]]:
        if self.subject.quantifier:
            raise HraError("A diagnosis explains one failure. Give an event, and not the total.")
        return causes_of(self._events[0], self._beliefs) if self._events else ((), ())

    def lever_makers(self, each: bool = True) -> dict[str, Callable[[], Lever | None]]:
        """By the name of the node or the factor. Nothing is worked out until one is called."""
        makers = node_levers(self._networks, self._events, self.what_if, self._total)
        assessments = [*self._others.values(), *(event.assessment for event in self._events)]
        return makers | worksheet_levers(self._hep_of, assessments, self._total, each)

    def levers(
        self, names: Collection[str] = (), progress: Progress | None = None, each: bool = True
    ) -> Iterator[Lever]:
        makers = self.lever_makers(each)
        for name in names:
            if name not in makers:
                known = choices(name, makers) if makers else "It has none."
                raise HraError(
                    f"{name} is no cause of this target, so it cannot improve it. {known}"
                )
        chosen = dict.fromkeys(names or makers)
        for done, name in enumerate(chosen):
            if progress:
                progress(done, len(chosen))
            if lever := makers[name]():
                yield lever


def _stated_figures(event: NetworkEvent, beliefs: Beliefs) -> dict[str, Any]:
    return {method: float(figure[0]) for method, figure in event.figures(beliefs, {}).items()}


def _above(network: Network, names: list[str]) -> set[str]:
    """A policy may rest on any node."""
    nodes = network.nodes
    starts = nodes if network.is_diagram else names
    return reachable(starts, lambda name: (*nodes[name].parents, *nodes[name].previous))

"""A study's fitted generators, and the evidence that they give its networks."""

import dataclasses
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from hra.analyses.requests import default_target
from hra.base.errors import HraError, NeedsInputError
from hra.base.files import PathLike, TableLike
from hra.base.names import choices, free_name, listing
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.results import Plotted
from hra.base.typed_lists import split_pairs
from hra.evidence.added_node import state_shares, with_added_node
from hra.evidence.arguments import (
    ClassStates,
    DataPath,
    GivenSettings,
    InputNodes,
    NamedMaker,
    NodeName,
    Synthetic,
)
from hra.evidence.attached import Attached, attachments_of, beside, findings_of, other_length
from hra.evidence.crews import crew_of, proposed_crew
from hra.evidence.data import NoTimesError
from hra.evidence.fitted import Fitted
from hra.evidence.generated import Generated
from hra.evidence.input_findings import input_nodes, with_readings_of
from hra.evidence.kinds import ATTACHMENT, FITTED, Attachment
from hra.evidence.reading import Reading
from hra.evidence.registry import GENERATORS, Maker, resolved
from hra.evidence.slicing import Slicing
from hra.model.editing import require_node
from hra.model.findings import Finding
from hra.model.scenarios import EVERY_CREW, Scenario
from hra.network.network import Network
from hra.network.networks import Networks
from hra.network.recorded import NetworkAnalyses
from hra.store.belonging import remove_with_mentions
from hra.store.kinds import Address
from hra.store.store import Store
from hra.tables.frames import as_path

if TYPE_CHECKING:
    from hra.evidence.watching import Watch
    from hra.learning.tables import Learning


_GIVEN = Ask(
    "Recorded with",
    'States of the other parents, as "training=poor, stress=good".',
    typed=str,
    read=partial(split_pairs, example="training=good"),
)
_CREW = Ask(
    "Crew",
    "Whose it is; all, if it holds for each. Two crews are averaged, and never multiplied.",
    empty="the crew without one like it, or a new one",
)
_SCENARIO = Ask("Scenario", "The saved scenario that is to hold it. A new name makes one.")
_PARTIAL = Ask("Other length", "Take it although it is longer or shorter than the network.")
_REPLACE = Ask("Replace", "Take the place of the evidence of that name, wherever it is used.")
_CROSS_CHECK = Ask("Cross-check", "Only show it beside the network.")
_SAMPLE_SIZE = Ask(help="How many slices an elicited row is worth.", empty="10", typed=float)


@dataclass(frozen=True)
class Effect(Plotted):
    """`target` is NODE=STATE, and each series has its probability at every slice.

    For a cross-check the target is the attached node, and `alone` is the generator's view.
    """

    attached: Attached
    target: str
    mode: str
    under: str
    without: tuple[float, ...]
    with_it: tuple[float, ...] | None
    alone: tuple[float | None, ...] | None

    def to_dict(self) -> dict[str, Any]:
        attached, stated = self.attached, self.attached.stated
        return {
            "name": attached.name,
            "node": stated.node,
            "crew": attached.crew,
            "marks": attached.marks,
            "cross_check": attached.cross_check or None,
            **{key: value for key, value in vars(self).items() if key != "attached"},
            "notes": attached.notes,
            "inputs": [input_.model_dump(mode="json") for input_ in stated.inputs],
            "findings": [
                f.model_dump(mode="json", exclude_defaults=True) for f in attached.in_force
            ],
            "generated": stated.generated.to_dict(),
        }


@public
class Generators:
    def __init__(self, store: Store, networks: Networks, analyses: NetworkAnalyses) -> None:
        self._store, self._networks, self._analyses = store, networks, analyses

    def names(self) -> list[str]:
        """Of the fitted generators."""
        return self._store.keys(FITTED)

    def fitted(self, name: str) -> Fitted:
        return self._store.named(FITTED, name)

    def add(self, fitted: Fitted, name: str | None = None, reason: str = "") -> str:
        """Under a new name; or under the one that it has here already."""
        with self._store.action("", reason) as change:
            if not name and (same := self.name_of(fitted.sha256)):
                return same
            taken = {*self.names(), *GENERATORS.names()}
            name = (name or "").strip() or free_name(f"{fitted.generator} model", taken)
            if name in taken:
                raise HraError(f"{name} is the name of a generator already. Choose another.")
            change.summary = f"Add the fitted generator {name}"
            change.put(FITTED, name, fitted)
        return name

    def watched(
        self,
        maker: Maker,
        network: str | None,
        target: str | None = None,
        evidence: Any = None,
        scenario: str | None = None,
    ) -> dict[str, Any]:
        """A watch's arguments. Without a `scenario` it is under the recorded evidence."""
        with self._store.snapshot():
            model, question = self._networks.get(network), self._analyses.question(network)
        names = {name for name, spec in model.nodes.items() if not spec.terminal}
        static = [f for f in question.findings if f.node in names and not scenario]
        return {
            "network": model.assuming(question.policy),
            "maker": self.maker(maker),
            "target": target or question.target,
            "evidence": [*static, *model.findings(evidence or ())],
            "scenario": scenario or question.scenario,
        }

    def name_of(self, sha256: str | None) -> str | None:
        every = self._store.all(FITTED)
        return next((name for name, fitted in every.items() if fitted.sha256 == sha256), None)

    def remove(self, name: str, reason: str = "") -> None:
        with self._store.action(f"Remove the fitted generator {name}", reason) as change:
            sha256 = self.fitted(name).sha256
            attached = (pair for n in self._networks.names() for pair in self.stated(n).items())
            if users := [key for key, stated in attached if stated.generated.fitted == sha256]:
                raise HraError(f"{listing(users)} came from {name}. Detach that first.")
            change.delete(FITTED, name)

    def maker(self, maker: Maker) -> Maker:
        """A name in the study stands for that fitted generator."""
        return self.fitted(maker) if isinstance(maker, str) and maker in self.names() else maker

    def stated(self, network: str | None = None) -> dict[str, Attachment]:
        return self._store.all(ATTACHMENT, self._networks.choose(network))

    def attached(self, network: str | None = None) -> list[Attached]:
        with self._store.snapshot():
            model = self._networks.get(network)
            stored = attachments_of(self._store, model.name)
            typed = self._typed(model) if stored else ()
        return stored.among(model, stored.names, typed) if stored else []

    def _typed(self, model: Network) -> tuple[Finding, ...]:
        """Those that are recorded, with those of the recorded scenario."""
        question = self._analyses.question(model.name)
        if question.scenario and not model.needs_input:
            return model.scenario(question.scenario, question.findings, ()).typed
        return question.findings

    def attach(
        self,
        maker: NamedMaker,
        data: DataPath,
        node: NodeName,
        slicing: Slicing | None = None,
        mapping: ClassStates = (),
        settings: GivenSettings = None,
        reading: Reading | None = None,
        *,
        network: str | None = None,
        name: Annotated[str | None, Ask("Name", "What the study calls this evidence.")] = None,
        add_node: Annotated[bool, Ask(help="Make the node, with a state for each class.")] = False,
        cross_check: Annotated[bool, _CROSS_CHECK] = False,
        synthetic: Synthetic = False,
        reason: str = "",
        crew: Annotated[str | None, _CREW] = None,
        scenario: Annotated[str | None, _SCENARIO] = None,
        any_length: Annotated[bool, _PARTIAL] = False,
        replace: Annotated[bool, _REPLACE] = False,
        inputs: InputNodes = None,
    ) -> str:
        """Keeps the likelihoods and the data's hash, and returns the name that they go by."""
        model = self._networks.get(network)
        mapping = list(mapping.items() if isinstance(mapping, Mapping) else mapping)
        is_dynamic = model.is_dynamic if add_node else require_node(model.spec, node).dynamic
        generator, fitted = resolved(self.maker(maker))
        minutes = model.spec.slice_minutes if is_dynamic else None
        generated = _generate(
            minutes, fitted or generator, data, slicing, settings, reading, synthetic
        ).without_names()
        with self._store.action("", reason) as change:
            taken = self.stated(model.name)
            usual = f"{generated.generator} on {node}"
            name = (name or "").strip() or (usual if replace else free_name(usual, taken))
            old = self._require(name, model.name) if replace else None
            if name in taken and not old:
                remedy = "Give `replace`, or choose another name."
                raise HraError(f"{model.name} has the evidence {name} already. {remedy}")
            change.summary = (
                f"{'Replace' if old else 'Attach'} {name} {'on' if old else 'to'} {model.name}"
            )
            if add_node:
                model = self._networks.save(with_added_node(model, node, generated, mapping))
            pairs = generated.pairs(mapping, model.nodes[node].states)
            read = input_nodes(model, node, generated, pairs, inputs or {}, not cross_check)
            generated = with_readings_of(generated, read)
            stated = Attachment(
                node=node, pairs=pairs, generated=generated, cross_check=cross_check, inputs=read
            )
            findings_of(model, stated)
            crew = (crew or "").strip() or (crew_of(old) if old else proposed_crew(stated, taken))
            is_held = scenario or any(name in case.recordings for case in model.spec.cases.values())
            is_timed = minutes and generated.slice_seconds and not cross_check
            is_far_off = is_timed and not 0.5 <= len(generated.slices) / model.slices <= 2
            lengths = other_length(model, generated)
            if lengths and (is_held or is_far_off) and not any_length:
                raise HraError(
                    f"{as_path(data).name} has another length than the network's scenario. "
                    f"{lengths} Change the network's slices, or give `any_length` to use the "
                    "slices that both have; `start` says where the first begins."
                )
            if fitted:
                self.add(fitted)
            change.put(ATTACHMENT, name, stated.model_copy(update={"crew": crew}), model.name)
            if scenario:
                self._networks.save(self._networks.get(model.name).with_recording(scenario, name))
            if stated.entered:
                self._refuse_clash(name, model.name)
            self._refresh(model.name)
        return name

    def _refuse_clash(self, name: str, network: str) -> None:
        every = self.attached(network)
        (own,) = (attached for attached in every if attached.name == name)
        states = {finding.node: finding.state for finding in own.in_force}
        for other in beside(own, every):
            for finding in other.in_force:
                if finding.state and states.get(finding.node, finding.state) != finding.state:
                    raise HraError(
                        f"It reads {finding.node}={states[finding.node]}, and {other.name} has "
                        f"{finding.state}. Correct one, or name another `crew`."
                    )

    def weighed(self, name: str, network: str | None = None) -> Generated:
        """What the generator gave, with the weights that its slices have in the network."""
        with self._store.snapshot():
            model = self._networks.get(network)
            stated = self._require(name, model.name)
            if stated.cross_check or stated.entered:
                return stated.generated
            with suppress(HraError):
                typed = self._typed(model)
                return stated.generated.weighed_on(stated.node, stated.pairs, model, typed)
        return stated.generated

    def _refresh(self, network: str) -> None:
        """A recorded result stays up to date. Impossible evidence takes the change back."""
        if ("network", network) in ((e.kind, e.name) for e in self._analyses.recorded_networks()):
            with suppress(NeedsInputError):
                self._analyses.record(network)

    def _require(self, name: str, network: str) -> Attachment:
        if name not in (known := self.stated(network)):
            others = choices(name, known) if known else "It has none."
            raise HraError(f"{network} has no evidence {name}. {others}")
        return known[name]

    def detach(self, name: str, network: str | None = None, reason: str = "") -> None:
        network = self._networks.choose(network)
        with self._store.action(f"Detach {name} from {network}", reason) as change:
            self._require(name, network)
            remove_with_mentions(self._store, change, Address(ATTACHMENT.name, network, name))
            with suppress(HraError):
                self._refresh(network)

    def use(
        self, name: str, as_evidence: bool, network: str | None = None, reason: str = ""
    ) -> None:
        """As evidence, unless it would count twice; or else as a cross-check alone."""
        network = self._networks.choose(network)
        summary = f"Use {name} as {'evidence' if as_evidence else 'a cross-check'}"
        with self._store.action(summary, reason) as change:
            update = {"cross_check": not as_evidence}
            stated = self._require(name, network).model_copy(update=update)
            change.put(ATTACHMENT, name, stated, network)
            self._refresh(network)

    def assign(self, name: str, crew: str, network: str | None = None, reason: str = "") -> None:
        """Says which crew it is of, or that it holds for `all`."""
        network, crew = self._networks.choose(network), crew.strip()
        with self._store.action(f"Assign {name} to {crew}", reason) as change:
            if not crew:
                raise HraError(f"Name the crew, or give {EVERY_CREW}.")
            stated = self._require(name, network).model_copy(update={"crew": crew})
            change.put(ATTACHMENT, name, stated, network)
            self._refresh(network)

    def effect(self, name: str, network: str | None = None) -> Effect:
        """On the recorded target, with the typed findings and its crew's other evidence held."""
        with self._store.snapshot():
            model, question = self._networks.get(network), self._analyses.question(network)
            self._require(name, model.name)
            every = self.attached(model.name)
        (chosen,) = (attached for attached in every if attached.name == name)
        holders = [key for key, case in model.spec.cases.items() if name in case.recordings]
        is_recorded = not holders or question.scenario in holders
        saved = question.scenario if is_recorded else holders[0]
        whole = model.scenario(
            saved, question.findings if is_recorded else (), model.recordings_for(saved)
        )
        runs = [*whole.crews.values()]
        own = (run for run in runs if any(r.name == name for r in run))
        alike = (run for run in runs if any(r.crew == chosen.crew for r in run))
        beside = [r for r in next(own, next(alike, ())) if r.name != name]
        under = Scenario(whole.name, whole.typed, tuple(beside))
        others = under.findings
        instance, index, _ = model.names().target(question.target or default_target(model))
        node, index = (chosen.stated.node, 0) if chosen.cross_check else (instance.node, index)
        state, model = model.nodes[node].states[index], model.assuming(question.policy)

        # Smoothing would give every slice what a filter knew only at the end.
        mode = "filter" if chosen.stated.generated.accumulates else question.mode

        def curve(*findings: Finding) -> tuple[float, ...]:
            marginals = model.infer(findings, node, mode=mode).marginals
            return tuple(marginal[state] for marginal in marginals.values())

        without = curve(*others, *(chosen.in_force if chosen.cross_check else ()))
        effect = partial(Effect, chosen, f"{node}={state}", mode, str(under), without)
        if chosen.cross_check:
            return effect(None, tuple(_alone(chosen.stated, state, len(without))))
        return effect(curve(*others, *chosen.findings), None)

    def estimate_transition(
        self,
        maker: NamedMaker,
        data: DataPath,
        node: NodeName,
        slicing: Slicing | None = None,
        mapping: ClassStates = (),
        settings: GivenSettings = None,
        reading: Reading | None = None,
        *,
        network: str | None = None,
        given: Annotated[Mapping[str, str] | None, _GIVEN] = None,
        sample_size: Annotated[float | str | None, _SAMPLE_SIZE] = None,
        synthetic: Synthetic = False,
        reason: str = "",
    ) -> "Learning":
        from hra.evidence.transitions import estimate_transition

        model = self._networks.get(network)
        minutes, maker = model.spec.slice_minutes, self.maker(maker)
        generated = _generate(minutes, maker, data, slicing, settings, reading, synthetic)
        learning = estimate_transition(model, node, generated, mapping, given, sample_size)
        self._networks.save(learning.network, reason)
        return learning

    def watch(
        self, maker: Maker, data: PathLike, node: str, *, network: str | None = None, **options: Any
    ) -> "Watch":
        """It takes the options of `hra.Watch`, and stores nothing."""
        from hra.evidence.watching import Watch

        stated = (options.pop(key, None) for key in ("target", "evidence", "scenario"))
        return Watch(data=data, node=node, **self.watched(maker, network, *stated), **options)


def _generate(
    minutes: float | None, maker: Maker, data: TableLike, slicing: Slicing | None, *rest: Any
) -> Generated:
    """Slices last the network's `minutes`, unless that is said or the data has no times."""
    from hra.evidence.applying import generate

    slicing = slicing or Slicing()
    if minutes and not slicing.is_set:
        with suppress(NoTimesError):
            return generate(maker, data, dataclasses.replace(slicing, seconds=60 * minutes), *rest)
    return generate(maker, data, slicing, *rest)


def _alone(stated: Attachment, state: str, count: int) -> Iterator[float | None]:
    """The state's probability in each slice, by the generator alone."""
    generated, so_far = stated.generated, stated.generated.so_far()
    shares = state_shares(generated, stated.pairs)
    for number in range(count):
        if number >= len(generated.slices) or not (own := generated.slices[number].likelihood):
            yield None
            continue
        by_class = so_far[number].tolist() if generated.accumulates else own
        likelihood = generated.by_state(by_class, stated.pairs)
        total = np.dot([likelihood[name] for name in shares], list(shares.values()))
        yield likelihood[state] * shares[state] / float(total)

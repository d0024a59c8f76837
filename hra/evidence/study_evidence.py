"""A study's fitted generators, and the evidence that they give its networks."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from hra.analyses.requests import default_target
from hra.base.errors import HraError, NeedsInputError
from hra.base.files import PathLike
from hra.base.names import choices, free_name, listing
from hra.base.parameters import Ask
from hra.base.typed_lists import split_pairs
from hra.evidence.added_node import state_shares, with_added_node
from hra.evidence.arguments import (
    ClassStates,
    DataPath,
    GivenSettings,
    NamedMaker,
    NodeName,
    Synthetic,
)
from hra.evidence.attached import Attached, attached_to, findings_of, with_attached
from hra.evidence.data import NoTimesError
from hra.evidence.fitted import Fitted
from hra.evidence.generated import Generated
from hra.evidence.kinds import ATTACHMENT, FITTED, Attachment
from hra.evidence.reading import Reading
from hra.evidence.registry import GENERATORS, Maker, resolved
from hra.evidence.slicing import Slicing
from hra.model.editing import require_node
from hra.model.findings import Finding
from hra.network.networks import Networks
from hra.network.recorded import NetworkAnalyses
from hra.store.store import Store

if TYPE_CHECKING:
    from hra.evidence.watching import Watch
    from hra.learning.tables import Learning


_GIVEN = Ask(
    "Recorded with",
    'States of the other parents, as "training=poor, stress=good".',
    typed=str,
    read=partial(split_pairs, example="training=good"),
)
_CROSS_CHECK = Ask("Cross-check", "Only show it beside the network.")
_SAMPLE_SIZE = Ask(help="How many slices an elicited row is worth.", empty="10", typed=float)


@dataclass(frozen=True)
class Effect:
    """`target` is NODE=STATE, and each series has its probability at every slice.

    For a cross-check the target is the attached node, and `alone` is the generator's view.
    """

    attached: Attached
    target: str
    mode: str
    without: tuple[float, ...]
    with_it: tuple[float, ...] | None
    alone: tuple[float | None, ...] | None

    def to_dict(self) -> dict[str, Any]:
        attached, stated = self.attached, self.attached.stated
        return {
            "name": attached.name,
            "node": stated.node,
            "cross_check": attached.cross_check or None,
            **{key: value for key, value in vars(self).items() if key != "attached"},
            "notes": attached.notes,
            "generated": stated.generated.to_dict(),
        }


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
        self, maker: Maker, network: str | None, target: str | None = None, evidence: Any = None
    ) -> dict[str, Any]:
        """A watch's arguments, with the recorded target and evidence on static nodes."""
        with self._store.snapshot():
            model = self._networks.get(network)
            question = with_attached(self._store, model)
        names = {name for name, spec in model.nodes.items() if not spec.terminal}
        static = [finding for finding in question.findings if finding.node in names]
        findings = [*static, *model.findings(evidence or ())]
        asked = {"target": target or question.target, "evidence": findings}
        return {"network": model.assuming(question.policy), "maker": self.maker(maker), **asked}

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
            typed = self._analyses.question(network).findings
            return attached_to(self._store, self._networks.get(network), typed)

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
            name = (name or "").strip() or free_name(f"{generated.generator} on {node}", taken)
            if name in taken:
                remedy = "Detach it, or choose another name."
                raise HraError(f"{model.name} has the evidence {name} already. {remedy}")
            change.summary = f"Attach {name} to {model.name}"
            if add_node:
                model = self._networks.save(with_added_node(model, node, generated, mapping))
            pairs = generated.pairs(mapping, model.nodes[node].states)
            stated = Attachment(
                node=node, pairs=pairs, generated=generated, cross_check=cross_check
            )
            findings_of(model, stated)
            if fitted:
                self.add(fitted)
            change.put(ATTACHMENT, name, stated, model.name)
            self._refresh(model.name)
        return name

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
            change.delete(ATTACHMENT, name, network)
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

    def effect(self, name: str, network: str | None = None) -> Effect:
        """On the recorded target, with all other evidence held."""
        with self._store.snapshot():
            model, question = self._networks.get(network), self._analyses.question(network)
            self._require(name, model.name)
            every = self.attached(model.name)
        (chosen,) = (attached for attached in every if attached.name == name)
        others = [*question.findings, *(f for e in every if e is not chosen for f in e.in_force)]
        instance, index, _ = model.names().target(question.target or default_target(model))
        node, index = (chosen.stated.node, 0) if chosen.cross_check else (instance.node, index)
        state, model = model.nodes[node].states[index], model.assuming(question.policy)

        def curve(*findings: Finding) -> tuple[float, ...]:
            marginals = model.infer(findings, node, mode=question.mode).marginals
            return tuple(marginal[state] for marginal in marginals.values())

        without = curve(*others)
        effect = partial(Effect, chosen, f"{node}={state}", question.mode, without)
        if chosen.cross_check:
            return effect(None, tuple(_alone(chosen.stated, state, n) for n in range(len(without))))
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

        stated = options.pop("target", None), options.pop("evidence", None)
        return Watch(data=data, node=node, **self.watched(maker, network, *stated), **options)


def _generate(
    minutes: float | None, maker: Maker, data: PathLike, slicing: Slicing | None, *rest: Any
) -> Generated:
    """Slices last the network's `minutes`, unless that is said or the data has no times."""
    from hra.evidence.applying import generate

    slicing = slicing or Slicing()
    if minutes and not slicing.is_set:
        with suppress(NoTimesError):
            return generate(maker, data, replace(slicing, seconds=60 * minutes), *rest)
    return generate(maker, data, slicing, *rest)


def _alone(stated: Attachment, state: str, number: int) -> float | None:
    """The state's probability in a slice, by the generator alone."""
    generated = stated.generated
    if number >= len(generated.slices) or not generated.slices[number].likelihood:
        return None
    shares = state_shares(generated, stated.pairs)
    likelihood = generated.likelihood(number, stated.pairs)
    total = np.dot([likelihood[name] for name in shares], list(shares.values()))
    return likelihood[state] * shares[state] / float(total)

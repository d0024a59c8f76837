"""Evidence: from names and labels to likelihood arrays."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from hra.base.errors import HraError
from hra.base.names import choices, listing
from hra.base.numbers import to_number
from hra.base.public import public
from hra.base.records import Record, optional
from networks.model import Array, Instance, Model


@public
class Finding(Record):
    """A node, such as stress@3, and either its state or a likelihood for each state.

    A `forced` state is an intervention: it is imposed, and says nothing of the node's causes.

    >>> finding = hra.Finding(node="training", state="poor", reason="No drill for two years")
    >>> float(network.infer([finding])["training"]["poor"])
    1.0
    """

    node: str
    state: str | None = None
    likelihood: dict[str, float] | None = None
    forced: bool = False
    reason: str = optional("")

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.state is None) == (self.likelihood is None):
            raise ValueError("a finding has a state or a likelihood")
        if self.forced and self.state is None:
            raise ValueError("an intervention needs a state")
        return self

    def because(self, reason: str) -> Self:
        return self.model_copy(update={"reason": reason.strip()}) if reason else self

    @property
    def value(self) -> str:
        return self.state or ", ".join(f"{number:g}" for number in (self.likelihood or {}).values())

    @property
    def exact(self) -> str | tuple[float, ...]:
        """Its value as a file states it, in full precision."""
        if self.state is None:
            return tuple((self.likelihood or {}).values())
        return f"do({self.state})" if self.forced else self.state

    def __str__(self) -> str:
        return f"do({self.node}={self.value})" if self.forced else f"{self.node}={self.value}"


@dataclass(frozen=True)
class Forced:
    state: object


@public
def do(state: object) -> Forced:
    """As evidence, forces a node into a state: `network.infer({"training": hra.do("good")})`.

    >>> cause = spar_h.infer({"stress": hra.do("poor")})["complexity"]
    >>> cause.round(9).equals(spar_h.infer()["complexity"].round(9))  # Its causes do not move
    True
    """
    return Forced(state)


_DO = re.compile(r"\s*do\((.*)\)\s*", re.DOTALL)

Evidence = Mapping[str, Any] | Iterable[Finding | str] | str
Targets = str | Iterable[str] | None


def _are_proper(numbers: Collection[object]) -> bool:
    """Of a likelihood."""
    return all(type(n) is float and 0 <= n < math.inf for n in numbers) and any(numbers)


def _match(name: str, known: Iterable[str]) -> str | None:
    """Exactly, or else without outer spaces."""
    if name in known:
        return name
    loose = [other for other in known if other.strip() == name.strip()]
    return loose[0] if len(loose) == 1 else None


class Names:
    """Looks up the nodes and states of a model with this many slices."""

    def __init__(self, model: Model, slices: int, labels: Mapping[str, str]) -> None:
        self.model, self.slices, self.labels = model, slices, labels

    def instances(self, name: str) -> list[Instance]:
        """A dynamic node's bare name means every slice."""
        nodes = self.model.nodes
        stem, _, suffix = name.rpartition("@")
        if stem not in nodes or name in nodes:
            if node := _match(name, nodes):
                return self.model.instances(self.slices, [node])
            if not stem or not (node := _match(stem, nodes)):
                if (stem or name) in self.model.utilities:
                    raise HraError(
                        f"{stem or name} is a utility, and has no states. Name another node."
                    )
                asked = stem or name
                titled = [
                    n for n, label in self.labels.items() if label.casefold() == asked.casefold()
                ]
                hint = f"It is the label of {titled[0]}." if titled else choices(asked, nodes)
                raise HraError(f"There is no node {asked}. {hint}")
            stem = node
        if nodes[stem].timing != "dynamic":
            raise HraError(f"{stem} is not dynamic, so {name} means nothing. Write {stem} alone.")
        if "=" in suffix:
            raise HraError(f"{name} names a state. Name the node alone: {name.partition('=')[0]}")
        if not (suffix.strip().isdecimal() and len(suffix) < 20 and int(suffix) < self.slices):
            raise HraError(
                f"There is no {name}: the slices run from 0 to {self.slices - 1}. "
                "Choose one of those, or ask for more slices."
            )
        return [Instance(stem, int(suffix))]

    def instance(self, name: str) -> Instance:
        node = _match(name, self.model.nodes) if "@" not in name else None
        if node and self.model.nodes[node].timing == "dynamic":
            raise HraError(f"{node} is dynamic. Say at which slice, as in {node}@0.")
        return self.instances(name)[0]

    def targets(self, names: Targets) -> list[Instance]:
        if names is None:
            return self.model.instances(self.slices)
        wanted = [names] if isinstance(names, str) else names
        return list(dict.fromkeys(node for name in wanted for node in self.instances(name)))

    def states(self, instance: Instance) -> tuple[str, ...]:
        return self.model.nodes[instance.node].states

    def state(self, instance: Instance, name: object) -> int:
        states = self.states(instance)
        state = _match(str(name), states)
        if state is None:
            raise HraError(f"{instance} has no state {name}. {choices(str(name), states)}")
        return states.index(state)

    def split(self, text: str) -> tuple[Instance, str]:
        node, equals, value = text.partition("=")
        if text == "utility":
            raise HraError(
                "Only sweep, uncertainty, sobol and morris take the target utility. "
                "Write NODE=STATE, or use decide for the expected utility under some evidence."
            )
        if not equals or not value.strip():
            raise HraError(f"{text} names no state. Write NODE=STATE, as in training=poor.")
        return self.instance(node), value

    def target(self, text: str) -> tuple[Instance, int, str]:
        """Of NODE=STATE: the node, the state's position, and the text as the model spells it."""
        instance, name = self.split(text)
        state = self.state(instance, name)
        return instance, state, f"{instance}={self.states(instance)[state]}"

    def findings(self, evidence: Evidence | None) -> tuple[Finding, ...]:
        """Checked, and spelt as the model spells them."""
        if hasattr(evidence, "items"):
            pairs = evidence.items()  # type: ignore[union-attr]
            return tuple(self._finding(self.instance(k), v) for k, v in pairs if v is not None)
        stated = [evidence] if isinstance(evidence, str) else evidence or ()
        return tuple(self._parsed(f) if isinstance(f, str) else self._respelt(f) for f in stated)

    def _respelt(self, finding: Finding) -> Finding:
        instance = self.instance(finding.node)
        if self._is_spelt(finding, instance):
            return finding
        value = do(finding.state) if finding.forced else finding.likelihood or finding.state
        return self._finding(instance, value).because(finding.reason)

    def _is_spelt(self, finding: Finding, instance: Instance) -> bool:
        """As a recording's many likelihoods are, which every query checks again."""
        return (
            finding.likelihood is not None
            and tuple(finding.likelihood) == self.states(instance)
            and _are_proper(finding.likelihood.values())
            and (finding.node, finding.reason) == (str(instance), finding.reason.strip())
            and instance.node not in self.model.decisions
        )

    def _parsed(self, text: str) -> Finding:
        """A reason may follow a colon, as in `training=poor: no drill since May`."""
        node, _, value = text.partition("=")
        stated, colon, reason = value.partition(":")
        if colon:
            with suppress(HraError):
                return self._without_reason(text)
            return self._without_reason(f"{node}={stated}").because(reason)
        return self._without_reason(text)

    def _without_reason(self, text: str) -> Finding:
        if forced := _DO.fullmatch(text):
            instance, value = self.split(forced[1])
            return self._finding(instance, do(value))
        instance, value = self.split(text)
        # With spaces or semicolons between the numbers, a comma inside one is its decimal mark.
        parts = re.split(
            r"[,;]?\s+|;" if re.search(r"[;\s]", value.strip("[] ")) else ",", value.strip("[] ")
        )
        numbers = [to_number(part) for part in parts]
        is_likelihood = len(numbers) > 1 and None not in numbers
        is_state = _match(value, self.states(instance))
        return self._finding(instance, numbers if is_likelihood and not is_state else value)

    def _finding(self, instance: Instance, value: Any) -> Finding:
        states = self.states(instance)
        if isinstance(value, str) and value not in states and (word := _DO.fullmatch(value)):
            value = do(word[1])
        if isinstance(value, Forced):
            state = states[self.state(instance, value.state)]
            return Finding(node=str(instance), state=state, forced=True)
        if np.isscalar(value):
            return Finding(node=str(instance), state=states[self.state(instance, value)])
        if instance.node in self.model.decisions:
            raise HraError(f"{instance} is a decision. Fix it to one of: {listing(states)}.")
        is_plain = isinstance(value, list | tuple) and len(value) == len(states)
        is_proper = is_plain and _are_proper(value)
        likelihood = value if is_proper else self.likelihood(instance, value).tolist()
        return Finding(node=str(instance), likelihood=dict(zip(states, likelihood, strict=True)))

    def likelihood(self, instance: Instance, value: Any) -> Array:
        """From numbers in state order, or a mapping or labelled Series of states."""
        labels = list(value.keys()) if hasattr(value, "keys") else None
        numbers = list(value.values()) if isinstance(value, Mapping) else value
        array = self.checked(instance, numbers, dimensions=1)
        return array[self.label_order(instance, labels)]

    def label_order(self, instance: Instance, labels: Sequence[object] | None) -> list[int]:
        """Where each state stands among the labels. The numbers 0, 1, 2 are only positions."""
        states = self.states(instance)
        positions = list(range(len(states)))
        # False and True equal 0 and 1, and yet are names.
        if labels is None or (list(labels) == positions and str(labels[0]) != "False"):
            digits = tuple(map(str, positions))
            if labels is not None and states != digits and set(states) == set(digits):
                raise HraError(
                    f"{instance}: the labels {listing(digits)} could be positions, "
                    f"or its states {listing(states)}. "
                    "Give the labels as text, or give numbers without labels."
                )
            return positions
        indices = [self.state(instance, label) for label in labels]
        if sorted(indices) != positions:
            raise HraError(f"{instance}: name each of {listing(states)} once.")
        return [indices.index(position) for position in positions]

    def checked(self, instance: Instance, numbers: Any, dimensions: int) -> Array:
        states = self.states(instance)
        try:
            array = np.asarray(numbers, dtype=float)
        except (TypeError, ValueError):
            array = np.empty(0)
        if array.ndim != dimensions or array.shape[-1] != len(states):
            raise HraError(
                f"{instance}: a likelihood needs {len(states)} numbers, "
                f"one for each of {listing(states)}."
            )
        proper = (np.isfinite(array) & (array >= 0)).all(axis=-1) & array.any(axis=-1)
        if not proper.all():
            row = f" in row {proper.argmin()} (counted from 0)" if dimensions > 1 else ""
            raise HraError(
                f"{instance}: the likelihood{row} is impossible. "
                "Give numbers of 0 or more, at least one above 0."
            )
        return array

    def stated(self, findings: Sequence[Finding]) -> dict[str, str | tuple[float, ...]]:
        """As a file states them, with one value for each node."""
        arrays, _ = self.separate(findings)
        stated = {str(node): tuple(values.tolist()) for node, values in arrays.items()}
        hard = sorted((f for f in findings if f.state), key=lambda finding: finding.forced)
        order: dict[str, str | tuple[float, ...]] = dict.fromkeys((f.node for f in findings), "")
        return order | stated | {finding.node: finding.exact for finding in hard}

    def imposed(self, findings: Iterable[Finding]) -> list[Finding]:
        """The interventions and the fixed decisions."""
        return [finding for finding in findings if self.separate([finding])[1]]

    def separate(
        self, findings: Iterable[Finding]
    ) -> tuple[dict[Instance, Array], dict[Instance, int]]:
        """The likelihoods of what is observed; and the states that are forced, or decided."""
        arrays: dict[Instance, Array] = {}
        forced: dict[Instance, int] = {}
        for finding in findings:
            instance = self.instance(finding.node)
            states = self.states(instance)
            if finding.forced or instance.node in self.model.decisions:
                state = self.state(instance, finding.state)
                if forced.setdefault(instance, state) != state:
                    raise HraError(f"{instance} is set to two states. Remove one.")
                continue
            weights = finding.likelihood or {str(finding.state): 1.0}
            combine(arrays, instance, np.array([weights.get(state, 0.0) for state in states]))
        return arrays, forced


def combine(arrays: dict[Instance, Array], instance: Instance, likelihood: Array) -> None:
    """Two findings on one node multiply."""
    if instance in arrays:
        try:
            with np.errstate(over="raise", under="raise"):
                likelihood = likelihood * arrays[instance]
        except FloatingPointError:
            raise HraError(
                f"The likelihoods on {instance} are too extreme to combine. Scale them."
            ) from None
        if not likelihood.any(axis=-1).all():
            raise HraError(
                f"The evidence is impossible: the findings on {instance} rule each other out. "
                "Remove one."
            )
    arrays[instance] = likelihood

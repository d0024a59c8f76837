"""A filter for a run that is still going on."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from typing import Any

from hra.base.errors import HraError
from hra.base.public import public
from hra.base.results import Shown
from hra.model.findings import Evidence, Names, Targets
from networks.inference import Engine
from networks.live import Filter
from networks.model import Instance


@dataclass(frozen=True)
class LiveBeliefs(Shown):
    """At one slice, given all findings so far. `beliefs["sa"]["lost"]` is a probability."""

    slice: int
    log_evidence: float
    marginals: dict[str, dict[str, float]]

    def __getitem__(self, node: str) -> dict[str, float]:
        return self.marginals[node]

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


class _Now(Names):
    """A dynamic node's bare name means the present slice."""

    def instance(self, name: str) -> Instance:
        nodes = self.model.nodes
        if name not in nodes and name.rpartition("@")[0] in nodes:
            raise HraError(f"A live filter takes the present slice. Write {name} without its @.")
        (instance,) = self.instances(name)
        if nodes[instance.node].timing == "terminal":
            raise HraError(f"{name} is terminal, and a live run has no last slice. Leave it out.")
        return instance


@public
class LiveFilter:
    """Each step costs the same, however many came before, and the run has no set length.

    >>> live = network.live(targets=["sa"])
    >>> now = live.step({"stress": "poor"})
    >>> now.slice, list(now["sa"])
    (0, ['lost', 'kept'])
    """

    def __init__(
        self, engine: Engine, names: Names, evidence: Evidence | None, targets: Targets
    ) -> None:
        model = engine.model
        if not model.is_dynamic:
            raise HraError("The network has no dynamic nodes, so it has no slices. Use infer.")
        self._names, self._now = names, _Now(model, 1, names.labels)
        self._waiting, forced = names.separate(self._now.findings(evidence))
        if dynamic := [node for node, slice_ in (*self._waiting, *forced) if slice_ is not None]:
            raise HraError(f"{dynamic[0]} is dynamic. Give its findings slice by slice.")
        self._model = model.forcing(forced)
        self._filter = Filter(Engine(self._model, engine.budget))
        if targets is None:
            targets = [name for name, node in model.nodes.items() if node.timing != "terminal"]
        wanted = [targets] if isinstance(targets, str) else targets
        self._targets = list(dict.fromkeys(map(self._now.instance, wanted)))

    @property
    def slice(self) -> int:
        """The slice that the next step takes."""
        return self._filter.slice

    def step(self, evidence: Evidence | None = None) -> LiveBeliefs:
        """Takes this slice's findings, by the nodes' bare names. After an error it is not."""
        observed, forced = self._names.separate(self._now.findings(evidence))
        self._check(forced)
        for instance, likelihood in self._waiting.items():
            observed[instance] = likelihood * observed.get(instance, 1.0)
        taken = self.slice
        values, log_evidence = self._filter.step(observed, forced, self._targets)
        self._waiting = {}
        marginals = {
            instance.node: dict(zip(self._names.states(instance), belief.tolist(), strict=True))
            for instance, belief in zip(self._targets, values, strict=True)
        }
        return LiveBeliefs(taken, log_evidence, marginals)

    def forecast(self, slices: int) -> list[LiveBeliefs]:
        """The slices to come, if nothing more is seen. The filter stays where it is."""
        ahead = copy(self)
        ahead._filter = copy(self._filter)
        return [ahead.step() for _ in range(slices)]

    def _check(self, forced: Mapping[Instance, int]) -> None:
        model = self._model
        if static := [instance for instance in forced if instance.slice is None]:
            raise HraError(f"{static[0]} is static. Set it when the filter is started.")
        for name in model.decisions:
            node = model.nodes[name]
            is_given = Instance(name, 0) in forced or Instance(name) in model.rules
            has_policy = node.values(node.table_name(self.slice)).max() == 1
            if node.timing != "terminal" and not is_given and not has_policy:
                when = "with each slice" if node.timing == "dynamic" else "at the start"
                raise HraError(f"The decision {name} has no saved policy. Give it {when}.")

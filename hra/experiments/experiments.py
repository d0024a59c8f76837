"""Trials of decision support and analyses of experiments, kept for the report."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from hra.base.errors import HraError
from hra.base.names import free_name, listing
from hra.base.public import public
from hra.experiments.kinds import EXPERIMENT, Experiment
from hra.model.spec import SIMULATED
from hra.network.networks import Networks
from hra.store.history import redact
from hra.store.store import Store

if TYPE_CHECKING:
    from hra.experiments.results import Result
    from hra.support.simulator import Simulator


@public
class Experiments:
    def __init__(self, store: Store, networks: Networks) -> None:
        self._store, self._networks = store, networks

    def names(self) -> list[str]:
        return self._store.keys(EXPERIMENT)

    def diagram(self, network: str | None = None) -> str | None:
        """The network that is named, or else the study's only support diagram, if it has one."""
        if network:
            return self._networks.choose(network)
        diagrams = []
        for name in self._networks.names():
            nodes = self._networks.spec(name).nodes
            diagnoses = "diagnosis" in nodes and nodes["diagnosis"].kind == "decision"
            if diagnoses or any(node.source == SIMULATED for node in nodes.values()):
                diagrams.append(name)
        if len(diagrams) > 1:
            raise HraError(f"Choose a support diagram with --network: {', '.join(diagrams)}.")
        return diagrams[0] if diagrams else None

    def simulator(self, network: str | None = None) -> "Simulator":
        from hra.support.simulator import Simulator

        name = self.diagram(network)
        return Simulator(self._networks.get(name) if name else None)

    def record(
        self, result: "Result", name: str | None = None, reason: str = "", keep_labels: bool = False
    ) -> str:
        """Under a new name, which it returns, and without the names of people or files. Groups that
        may be named after people are numbered in their order, unless `keep_labels`."""
        from hra.experiments.anonymity import anonymous
        from hra.experiments.results import TITLES
        from hra.experiments.stored import stored_form

        kind = type(result).__name__
        if type(result) not in TITLES:
            raise HraError(f"A {kind} is no result of an experiment or a trial.")
        stated = stored_form(anonymous(result, keep_labels))
        with self._store.action("", reason) as change:
            name = (name or "").strip() or free_name(TITLES[type(result)], self.names())
            if name in self.names():
                raise HraError(f"{name} is recorded already. Remove it, or choose another name.")
            change.summary = f"Record for the report: {name}"
            network = next((n for n in self._networks.names() if self._used(n, stated)), None)
            change.put(EXPERIMENT, name, Experiment(kind=kind, network=network, result=stated))
        return name

    def record_all(self, title: str, results: "Sequence[Result]", keep_labels: bool) -> list[str]:
        """In one action."""
        with self._store.action(f"Record for the report: {title}"):
            return [self.record(result, keep_labels=keep_labels) for result in results]

    def _stored(self, name: str) -> Experiment:
        return self._store.named(EXPERIMENT, name, "recorded experiment")

    def _used(self, network: str, result: dict[str, Any]) -> bool:
        """Whether the result came from the network as it is today."""
        digest = result.get("diagram") or result.get("network")
        return bool(digest) and self._networks.get(network).content_hash() == digest

    def get(self, name: str) -> Any:
        """A trial is run again if its diagram has changed."""
        from hra.experiments.stored import result_of
        from hra.support.results import CrewTrial, Evaluation

        record = self._stored(name)
        result = result_of(record, name)
        # A network that has been deleted leaves its result as a record of the past.
        network = record.network or ""
        if network not in self._networks.names() or self._used(network, record.result):
            return result
        from hra.support.trials import evaluate_support, simulate_crews

        if isinstance(result, Evaluation):
            return evaluate_support(self.simulator(network), result.runs, result.seed, result.agent)
        if isinstance(result, CrewTrial):
            return simulate_crews(self.simulator(network), result.runs, result.seed, result.crew)
        raise HraError(
            f"{network} has changed since it was checked. Remove {name}, and check it again."
        )

    def remove(self, name: str, reason: str = "") -> list[str]:
        """It also erases names from the removed records of release 0.1.0, even if this one was
        removed before, and returns what there is to say about that."""
        from hra.experiments.stored import without_names

        was_removed = name not in self.names() and any(
            address.key == name for address, _ in self._store.touching(EXPERIMENT.name)
        )
        if not was_removed:
            with self._store.action(f"Take out of the report: {name}", reason) as change:
                self._stored(name)
                change.delete(EXPERIMENT, name)
        erased, signed = redact(self._store, EXPERIMENT, without_names)
        if was_removed and name not in erased | signed:
            self._stored(name)
        notes = []
        if erased:
            notes.append(
                f"The names of people and files are erased from {listing(sorted(erased))}."
            )
        if name in signed:
            notes.append(
                f"A sign-off covers {name}, so any names in it stay in the study's file. "
                "No report prints them."
            )
        return notes

"""Trials of decision support and analyses of experiments, kept for the report."""

from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter, ValidationError

import hra
from hra.base.errors import HraError
from hra.base.names import free_name, listing
from hra.experiments.anonymity import anonymous
from hra.experiments.first_format import reviewed
from hra.experiments.kinds import EXPERIMENT, Experiment
from hra.model.spec import SIMULATED
from hra.network.networks import Networks
from hra.store.redaction import redact
from hra.store.store import Store

if TYPE_CHECKING:
    from hra.support.simulator import Simulator

# The public class of each kind of result, and what it is called unless it is given a name.
_TITLES = {
    "Evaluation": "Decision support on simulated faults",
    "CrewTrial": "Simulated crews with and without support",
    "GroupComparison": "Groups compared",
    "Validity": "Predictions against measurements",
    "Scores": "Questionnaire scores",
    "RunTimes": "Times of a run",
    "Gaze": "Gaze",
}
_TRIALS = ("Evaluation", "CrewTrial")
# A stored result without this key is of release 0.1.0, and may hold names.
_FORMAT = {"record_format": 2}


def _stated(result: object) -> dict[str, Any]:
    stated: dict[str, Any] = TypeAdapter(type(result)).dump_python(result, mode="json")
    return stated if type(result).__name__ in _TRIALS else stated | _FORMAT


def _result(record: Experiment) -> Any:
    stated = {key: value for key, value in record.result.items() if key not in _FORMAT}
    kind = getattr(hra, record.kind if record.kind in _TITLES else "Gaze")
    result = TypeAdapter(kind).validate_python(stated)
    return result if _FORMAT.keys() <= record.result.keys() else reviewed(result)


def _without_names(record: Experiment) -> Experiment:
    if record.kind in (*_TRIALS, "Gaze") or _FORMAT.keys() <= record.result.keys():
        return record
    try:
        return record.model_copy(update={"result": _stated(anonymous(_result(record)))})
    except ValidationError:
        return record.model_copy(update={"result": _FORMAT})


class Experiments:
    def __init__(self, store: Store, networks: Networks) -> None:
        self._store, self._networks = store, networks

    def names(self) -> list[str]:
        return self._store.keys(EXPERIMENT)

    def diagram(self, network: str | None = None) -> str | None:
        """The network that is named, or else the study's only support diagram, if it has one."""
        if network:
            return self._networks.choose(network)
        found = [
            name
            for name in self._networks.names()
            if any(
                node.source == SIMULATED or (key == "diagnosis" and node.kind == "decision")
                for key, node in self._networks.spec(name).nodes.items()
            )
        ]
        if len(found) > 1:
            raise HraError(f"Choose a support diagram with --network: {', '.join(found)}.")
        return found[0] if found else None

    def simulator(self, network: str | None = None) -> "Simulator":
        name = self.diagram(network)
        return hra.Simulator(self._networks.get(name) if name else None)

    def record(
        self, result: object, name: str | None = None, reason: str = "", keep_labels: bool = False
    ) -> str:
        """Under a new name, which it returns, and without the names of people or files. Groups that
        may be named after people are numbered in their order, unless `keep_labels`."""
        kind = type(result).__name__
        if kind not in _TITLES:
            raise HraError(f"A {kind} is no result of an experiment or a trial.")
        stated = _stated(anonymous(result, keep_labels))
        with self._store.action("", reason) as change:
            name = (name or "").strip() or free_name(_TITLES[kind], self.names())
            if name in self.names():
                raise HraError(f"{name} is recorded already. Remove it, or choose another name.")
            change.summary = f"Record for the report: {name}"
            used = stated.get("diagram") or stated.get("network")
            own = (
                n for n in self._networks.names() if self._networks.get(n).content_hash() == used
            )
            network = next(own, None) if used else None
            change.put(EXPERIMENT, name, Experiment(kind=kind, network=network, result=stated))
        return name

    def _stored(self, name: str) -> Experiment:
        return self._store.named(EXPERIMENT, name, "recorded experiment")

    def is_out_of_date(self, name: str) -> bool:
        """Whether its network has changed, or its figures are withheld as unsound."""
        if self._has_changed_network(self._stored(name)):
            return True
        return bool(getattr(self.get(name), "withheld", ""))

    def _has_changed_network(self, own: Experiment) -> bool:
        """A network that has been deleted leaves its result as a record of the past."""
        used = own.result.get("diagram") or own.result.get("network")
        return (
            own.network in self._networks.names()
            and self._networks.get(own.network).content_hash() != used
        )

    def get(self, name: str) -> Any:
        """A trial is run again if its diagram has changed."""
        own = self._stored(name)
        try:
            result = _result(own)
        except ValidationError:
            raise HraError(
                f"The record of {name} is damaged. Remove it, and run it again."
            ) from None
        if not self._has_changed_network(own):
            return result
        if isinstance(result, hra.Evaluation):
            return hra.evaluate_support(
                self.simulator(own.network), result.runs, result.seed, result.agent
            )
        if isinstance(result, hra.CrewTrial):
            return hra.simulate_crews(
                self.simulator(own.network), result.runs, result.seed, result.crew
            )
        raise HraError(
            f"{own.network} has changed since it was checked. Remove {name}, and check it again."
        )

    def remove(self, name: str, reason: str = "") -> list[str]:
        """It also erases names from the removed records of release 0.1.0, even if this one was
        removed before, and returns what there is to say about that."""
        was_removed = name not in self.names() and any(
            address.key == name for address, _ in self._store.touching([EXPERIMENT])
        )
        if not was_removed:
            with self._store.action(f"Take out of the report: {name}", reason) as change:
                self._stored(name)
                change.delete(EXPERIMENT, name)
        erased, signed = redact(self._store, EXPERIMENT, _without_names)
        if was_removed and name not in erased | signed:
            self._stored(name)
        notes = []
        if erased:
            notes.append(
                f"The names of people and files are erased from {listing(sorted(erased))}."
            )
        if name in signed:
            notes.append(
                f"A sign-off covers {name}, so any names in it stay in the study's file. No report "
                "prints them."
            )
        return notes

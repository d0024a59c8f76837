"""Trials of decision support and analyses of experiments, kept for the report."""

from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter, ValidationError

import hra
from event_reports.grid import fold
from hra.errors import HraError
from hra.evidence.data import PEOPLE
from hra.model.spec import SIMULATED
from hra.study.kinds import EXPERIMENT, Experiment
from hra.study.networks import Networks
from hra.study.store import Store, free_name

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

    def record(self, result: object, name: str | None = None, reason: str = "") -> str:
        """Under a new name, which it returns."""
        kind = type(result).__name__
        if kind not in _TITLES:
            raise HraError(f"A {kind} is no result of an experiment or a trial.")
        group = result.design.group if isinstance(result, hra.GroupComparison) else ""
        if fold(group).removesuffix("id") in (*PEOPLE, "name"):
            raise HraError(
                "Its groups are people, whose names a report never has. Write it to a file with -o."
            )
        stated = TypeAdapter(type(result)).dump_python(result, mode="json")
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
        """A network that has been deleted leaves its result as a record of the past."""
        own = self._stored(name)
        used = own.result.get("diagram") or own.result.get("network")
        return (
            own.network in self._networks.names()
            and self._networks.get(own.network).content_hash() != used
        )

    def get(self, name: str) -> Any:
        """A trial is run again if its diagram has changed."""
        own = self._stored(name)
        try:
            result = TypeAdapter(
                getattr(hra, own.kind if own.kind in _TITLES else "Gaze")
            ).validate_python(own.result)
        except ValidationError:
            raise HraError(
                f"The record of {name} is damaged. Remove it, and run it again."
            ) from None
        if not self.is_out_of_date(name):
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

    def remove(self, name: str, reason: str = "") -> None:
        with self._store.action(f"Take out of the report: {name}", reason) as change:
            self._stored(name)
            change.delete(EXPERIMENT, name)

"""A trained support system, as a file of JSON, and a process that is ready to run with it."""

import json
import random
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from hra.base.errors import HraError
from hra.base.files import PathLike, write_file
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.records import Record
from hra.base.results import Shown
from hra.base.validation import validated
from hra.evidence.fitted import Fitted, read_trained
from hra.model.spec import NetworkSpec
from hra.network.files import SUPPORT_SYSTEM
from hra.network.network import Network
from hra.support.agents import HISTORY, Layer, agent_of
from hra.support.diagram import Diagram
from hra.support.monitor import FEATURES, Monitor
from hra.support.operators import Operator
from hra.support.process import NO_FAULT, Environment, Process, load_environment
from hra.support.results import Crew
from hra.support.run import Run, Support

# Training takes its runs from here on, and trials only from below.
TRAINING_SEEDS = 10**9
_FAULT = Ask(help="Which fault, or none.", empty="a surprise, by the seed", choose=(NO_FAULT,))
_SUPPORTED = Ask("Support", "Whether advice is given.", flag="--support/--no-support")


class SupportSystem(Shown, Record):
    """A trained system: its process, its diagram, its agents and its monitor of the operator.

    >>> system = hra.read_support()
    >>> system.process == hra.Plant().process
    True
    """

    format: Literal["hra support system"] = "hra support system"
    version: Literal[1] = 1
    process: Process
    diagram: NetworkSpec
    agents: dict[str, tuple[Layer, ...]]
    monitor: Fitted
    settings: dict[str, int]

    _headline: ClassVar[tuple[str, ...]] = ("agents",)

    def write(self, path: PathLike, replace: bool = False) -> Path:
        stated = {"format": self.format} | self.model_dump(mode="json", exclude_defaults=True)
        return write_file(path, json.dumps(stated, separators=(",", ":")).encode(), replace=replace)


@public
def read_support(path: PathLike | None = None) -> SupportSystem:
    """Without a path, the one that comes with the built-in plant.

    >>> simulator = hra.Simulator(system=hra.read_support())
    """
    if path is None:
        return _built_in()
    stated = read_trained(path, "support system", "hra support train")
    return validated(SupportSystem, stated, Path(path).name)


@cache
def _built_in() -> SupportSystem:
    return SupportSystem.model_validate_json(SUPPORT_SYSTEM.read_bytes())


@public
class Simulator:
    """By default the built-in plant, with the system that was trained on it. `diagram` stands in
    for the system's own, as when it has been edited in a study.

    >>> run = hra.Simulator().simulate("nitrogen-supply", seed=1)
    >>> len(run.moments) > 0
    True
    """

    def __init__(
        self,
        diagram: Network | None = None,
        system: SupportSystem | None = None,
        environment: Environment | None = None,
    ) -> None:
        self.environment, self.system = environment or load_environment(), system or read_support()
        self.process = self.environment.process
        if self.process.model_dump_json() != self.system.process.model_dump_json():
            raise HraError(
                f"The support system was trained on another process than {self.process.name} as it "
                "is now. Give the environment and its system together, or train it again."
            )
        for name, fault in self.process.faults.items():
            sizes = [HISTORY * (len(fault.variables) + 1)]
            for layer in self.system.agents.get(name, ()):
                is_whole = [*map(len, layer.weights)] == [len(layer.bias)] * sizes[-1]
                sizes.append(len(layer.bias) if is_whole else 0)
            if not all(sizes) or sizes[-1] != 1:
                raise HraError(f"The agent for {name} is damaged. Train the system again.")
        with self.system.monitor.in_use():
            Monitor(self.system.monitor).step((0.0,) * len(FEATURES), True)
        self.support = Support(
            Diagram(diagram or Network(self.system.diagram), self.process),
            {name: agent_of(layers) for name, layers in self.system.agents.items()},
            self.system.monitor,
        )

    def fault_for(self, seed: int) -> str:
        """One that cannot be told from the seed at a glance."""
        return random.Random(seed).choice(list(self.process.faults))

    def start(self, fault: str, seed: int = 1, supported: bool = True) -> Run:
        if seed < 0:
            raise HraError("A seed is a whole number from 0.")
        return Run(self.environment, fault, seed, self.support if supported else None)

    def simulate(
        self, fault: str, seed: int = 1, supported: bool = True, crew: Crew | None = None
    ) -> Run:
        """A whole run, by a simulated operator."""
        run = self.start(fault, seed, supported)
        return Operator(crew or Crew(), seed).work(run)


@dataclass(frozen=True)
class Drill:
    """One run, as it is asked for."""

    fault: Annotated[str | None, _FAULT] = None
    seed: int = 1
    supported: Annotated[bool, _SUPPORTED] = True

    def on(self, simulator: Simulator) -> tuple[str, int, bool]:
        """The arguments of its `start` and `simulate`."""
        return self.fault or simulator.fault_for(self.seed), self.seed, self.supported

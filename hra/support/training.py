"""Training a support system on an environment: the diagram, then the agents, then the HMM."""

import tempfile
from collections.abc import Callable
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

import gymnasium
import numpy as np

from hra.base.errors import HraError
from hra.base.parameters import Ask
from hra.base.public import public
from hra.evidence.fitted import Fitted
from hra.evidence.neural import extra, seeded_torch
from hra.evidence.training import stage, train
from hra.support.agents import HISTORY, Layer, corrected
from hra.support.diagram import Diagram
from hra.support.estimation import estimate_diagram
from hra.support.monitor import FEATURES
from hra.support.operators import Operator
from hra.support.process import Environment, OwnEnvironment, load_environment
from hra.support.results import Crew
from hra.support.run import Run, Support
from hra.support.simulator import TRAINING_SEEDS, SupportSystem
from hra.tables.writing import csv_text, write_csv
from networks.engine.execute import Progress
from networks.model import Array

_HIDDEN = [32, 32]
_LATEST_START, _MOST_MISSES, _SHORTEST_EPISODE = 10, 50, 3
# For each share of the control's range by which a value lies outside the interval, or moves.
_OUTSIDE_COST, _MOVE_COST = 3.0, 0.3


class Specialised(gymnasium.Env[Array, Array]):
    """What one agent sees: only the steps after the diagram has named its fault."""

    def __init__(self, environment: Environment, diagram: Diagram, fault: str) -> None:
        self._environment, self._support, self._fault = environment, Support(diagram, {}), fault
        width = HISTORY * (len(environment.process.faults[fault].variables) + 1)
        self.observation_space = gymnasium.spaces.Box(-10, 10, (width,), np.float64)
        self.action_space = gymnasium.spaces.Box(-1, 1, (1,), np.float64)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        for _ in range(_MOST_MISSES):
            run_seed = TRAINING_SEEDS + int(self.np_random.integers(TRAINING_SEEDS))
            self._run = run = Run(self._environment, self._fault, run_seed, self._support)
            # People take a while to act.
            wait = self.np_random.integers(_LATEST_START) + 1
            while wait and not run.is_over:
                advice = run.step().advice
                wait -= bool(advice and advice.fault == self._fault)
            if not run.is_over:
                return run.history.seen_in(self._fault), {}
        raise HraError(f"The diagram does not name {self._fault} in time. Give it better cuts.")

    def step(self, action: Array) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        run, procedure = self._run, self._run.process.faults[self._fault]
        value, advice = corrected(run.process, self._fault, float(action[0])), run.advice
        outside = max(advice.low - value, value - advice.high, 0) if advice else 0
        move = abs(value - run.settings.get(procedure.control, value))
        span = run.process.controls[procedure.control].span
        cost = (_OUTSIDE_COST * outside + _MOVE_COST * move) / span
        run.follow(self._fault, value)
        reward = -run.step().error - cost
        return run.history.seen_in(self._fault), reward, False, run.is_over, {}


def _train_agent(
    task: Specialised, steps: int, seed: int, progress: Callable[[float], object]
) -> tuple[Layer, ...]:
    with seeded_torch(seed, "the agents"):
        library = extra("stable_baselines3", "Training the agents")
        noise = extra("stable_baselines3.common.noise", "Training the agents")
        model = library.TD3(
            "MlpPolicy",
            task,
            learning_starts=min(1000, steps // 2),
            buffer_size=steps,
            batch_size=128,
            gamma=0.95,
            action_noise=noise.NormalActionNoise(np.zeros(1), np.full(1, 0.15)),
            policy_kwargs={"net_arch": {"pi": _HIDDEN, "qf": [64, 64]}},
            seed=seed,
            device="cpu",
        )
        # Its own logger would leave a folder behind.
        model.set_logger(library.common.logger.Logger(None, []))
        model.learn(steps, lambda *_: progress(model.num_timesteps / steps) or True)
        return tuple(
            Layer(
                weights=layer.weight.detach().double().numpy().T.round(5).tolist(),
                bias=layer.bias.detach().double().numpy().round(5).tolist(),
            )
            for layer in model.actor.mu[::2]
        )


def _train_monitor(environment: Environment, crews: int, seed: int) -> Fitted:
    """On unsupported crews. An episode lasts from an alarm until all have cleared, or it fails."""
    rows: list[list[object]] = [["crew", "outcome", "time", *FEATURES]]
    faults = list(environment.process.faults)
    for number in range(crews):
        run_seed = TRAINING_SEEDS + seed * crews + number
        run = Run(environment, faults[number % len(faults)], run_seed)
        Operator(Crew(), run_seed).work(run)
        until = next((n for n, moment in enumerate(run.moments, 1) if moment.failed), None)
        steps = zip(run.moments[:until], run.features, strict=False)
        for is_alarmed, group in groupby(steps, lambda step: bool(step[0].alarms)):
            if is_alarmed and len(episode := list(group)) >= _SHORTEST_EPISODE:
                outcome = "failure" if episode[-1][0].failed else "success"
                start = episode[0][0].time
                rows += [[number, outcome, m.time - start, *seen] for m, seen in episode]
    if len({row[1] for row in rows[1:]}) < 2:
        raise HraError("The HMM needs simulated crews that fail, and some that do not.")
    with tempfile.TemporaryDirectory() as folder:
        write_csv(path := Path(folder, "simulated crews.csv"), csv_text(rows))
        return train("operator-failure", path, "outcome", "crew", seed=seed, synthetic=True)


@public
def train_support(
    environment: OwnEnvironment = None,
    steps: Annotated[int, Ask(help="Of each agent.")] = 20_000,
    runs: Annotated[int, Ask(help="Of each fault, for the diagram.")] = 1500,
    crews: Annotated[int, Ask(help="For the HMM.")] = 300,
    seed: int = 1,
    progress: Progress | None = None,
) -> SupportSystem:
    """Trains a support system on a plant, by default the built-in one. It needs the extra `ml`.

    >>> from heater import Bath  # In the folder examples
    >>> system = hra.train_support(Bath(), steps=300, runs=150, crews=24)
    >>> system.settings["steps"]
    300
    """
    extra("stable_baselines3", "Training the agents")
    if min(steps, runs, crews) < 20 or not 0 <= seed < 2**31:
        raise HraError("Training takes 20 or more steps, runs and crews, and a seed from 0.")
    environment = environment or load_environment()
    process = environment.process
    begin = partial(stage, progress, len(process.faults) + 2)
    network = estimate_diagram(environment, runs, TRAINING_SEEDS + seed * runs, begin(0))
    begin(1)
    monitor, diagram = _train_monitor(environment, crews, seed), Diagram(network, process)
    agents = {
        fault: _train_agent(Specialised(environment, diagram, fault), steps, seed, begin(number))
        for number, fault in enumerate(process.faults, 2)
    }
    settings = {"steps": steps, "runs": runs, "crews": crews, "seed": seed}
    return SupportSystem(
        process=process, diagram=network.spec, agents=agents, monitor=monitor, settings=settings
    )

"""Trials of a support system, on runs that its training never saw."""

from collections.abc import Callable
from itertools import count
from statistics import fmean, median
from typing import Annotated, Any, Literal

from hra.base.errors import HraError
from hra.base.parameters import Ask
from hra.base.public import public
from hra.support.agents import random_agent
from hra.support.process import NO_FAULT
from hra.support.results import Crew, CrewCounts, CrewTrial, Evaluation, FaultFigures
from hra.support.run import Moment, Run, Support
from hra.support.simulator import TRAINING_SEEDS, Simulator
from networks.engine.execute import Progress

MOST_RUNS = 10_000
_AGENT = Ask(help="A random one tests the guard.")
POLICIES = ("none", "procedure", "interval", "agent")


def _seeds(runs: int, seed: int, block: int) -> range:
    if not 1 <= runs <= MOST_RUNS or not 0 <= seed < 1000:
        raise HraError(f"A trial takes 1 to {MOST_RUNS:,} runs, and a seed from 0 to 999.")
    first = seed * (TRAINING_SEEDS // 1000) + block % 100 * MOST_RUNS
    return range(first, first + runs)


def _first_time(moments: list[Moment], holds: Callable[[Moment], object]) -> float | None:
    return next((moment.time for moment in moments if holds(moment)), None)


def _fault_figures(name: str, runs: list[dict[str, list[Moment]]]) -> FaultFigures:
    """Each run was played under every policy."""
    delays, warnings, early = [], [], 0
    for alone in (run["none"] for run in runs):
        onset = _faulty(name, alone)[0].time
        named = _first_time(alone, lambda m: m.advice and m.advice.fault == m.fault == name)
        alarm = _first_time(alone, lambda m: m.alarms and m.fault == name)
        if named:
            delays.append(named - onset)
            if alarm:
                warnings.append(alarm - named)
            early += not alarm or named < alarm

    def is_named_rightly(moments: list[Moment]) -> bool:
        return {m.advice.fault for m in moments if m.advice and m.fault == name} == {name}

    advised = [m.advice for run in runs for m in run["agent"] if m.advice]
    every = (m.advice for run in runs for moments in run.values() for m in moments if m.advice)
    return FaultFigures(
        name=name,
        detected=fmean(all(map(is_named_rightly, run.values())) for run in runs),
        false_alarms=sum(any(m.advice and m.fault != name for m in run["none"]) for run in runs),
        delay_seconds=median(delays) if delays else None,
        warning_seconds=median(warnings) if warnings else None,
        before_alarm=early / len(runs),
        error={p: fmean(_mean_error(name, run[p]) for run in runs) for p in POLICIES},
        failures={p: sum(bool(run[p][-1].failed) for run in runs) for p in POLICIES},
        value_shown=fmean([advice.value is not None for advice in advised] or [0]),
        outside_interval=sum(a.value is not None and not a.low <= a.value <= a.high for a in every),
    )


def _mean_error(name: str, moments: list[Moment]) -> float:
    return fmean(moment.error for moment in _faulty(name, moments))


def _tried(simulator: Simulator, runs: int, seed: int) -> dict[str, Any]:
    """The fields of every trial."""
    diagram = simulator.support.diagram
    about = {"process": simulator.process.name, "diagram": diagram.network.content_hash()}
    return about | {"unread": diagram.unread, "runs": runs, "seed": seed}


def _counter(progress: Progress | None, total: int) -> Callable[[], object]:
    done = count()
    return lambda: progress and progress(next(done), total)


def _followed(run: Run, policy: str) -> list[Moment]:
    """Advice is carried out at once and exactly."""
    while not run.is_over:
        if (advice := run.step().advice) and policy != "none":
            usual, midpoint = run.process.faults[advice.fault].value, (advice.low + advice.high) / 2
            values = {"procedure": usual, "interval": midpoint, "agent": advice.setting}
            run.follow(advice.fault, values[policy])
    return run.moments


def _faulty(name: str, moments: list[Moment]) -> list[Moment]:
    if not (since_onset := [moment for moment in moments if moment.fault == name]):
        raise HraError(f"The fault {name} never came. The environment's info must name it.")
    return since_onset


@public
def evaluate_support(
    simulator: Simulator | None = None,
    runs: Annotated[int, Ask(help="Of each fault.")] = 20,
    seed: int = 1,
    agent: Annotated[Literal["trained", "random"], _AGENT] = "trained",
    progress: Progress | None = None,
) -> Evaluation:
    """`runs` are of each fault, each under the four policies.

    >>> hra.evaluate_support(runs=1, agent="random").simulated
    True
    """
    simulator = simulator or Simulator()
    faults, agents = simulator.process.faults, simulator.support.agents
    if agent != "trained":
        agents = dict.fromkeys(faults, random_agent(seed))
    support = Support(simulator.support.diagram, agents)
    tick = _counter(progress, runs * (len(POLICIES) * len(faults) + 1))

    def play(fault: str, seed: int, policy: str) -> list[Moment]:
        tick()
        return _followed(Run(simulator.environment, fault, seed, support), policy)

    scenarios = []
    for block, name in enumerate(faults, 1):
        played = [{p: play(name, s, p) for p in POLICIES} for s in _seeds(runs, seed, block)]
        scenarios.append(_fault_figures(name, played))
    quiet = [play(NO_FAULT, run_seed, "none") for run_seed in _seeds(runs, seed, 0)]
    return Evaluation(
        **_tried(simulator, runs, seed),
        agent=agent,
        scenarios=tuple(scenarios),
        false_alarms=sum(any(m.advice for m in moments) for moments in quiet),
        fault_free_hours=sum(moments[-1].time for moments in quiet) / 3600,
    )


def _counts(name: str, pairs: list[dict[str, list[Moment]]]) -> CrewCounts:
    from scipy.stats import binomtest

    failed = [{group: bool(run[-1].failed) for group, run in pair.items()} for pair in pairs]
    failures = {group: sum(pair[group] for pair in failed) for group in failed[0]}
    saved = sum(pair["without"] and not pair["with"] for pair in failed)
    harmed = sum(pair["with"] and not pair["without"] for pair in failed)
    return CrewCounts(
        name=name,
        failures=failures,
        intervals={g: tuple(binomtest(n, len(pairs)).proportion_ci()) for g, n in failures.items()},
        saved=saved,
        harmed=harmed,
        p=binomtest(saved, saved + harmed).pvalue if saved + harmed else 1,
        interventions={
            kind: sum(any(m.intervention == kind for m in pair["with"]) for pair in pairs)
            for kind in ("advice", "check", "supervisor", "automation")
        },
    )


@public
def simulate_crews(
    simulator: Simulator | None = None,
    runs: Annotated[int, Ask("Crews", "How many crews meet each fault.")] = 50,
    seed: int = 1,
    crew: Crew | None = None,
    progress: Progress | None = None,
) -> CrewTrial:
    """`runs` crews meet each fault, once without support and once with it.

    >>> hra.simulate_crews(runs=1, crew=hra.Crew(trust=0.9)).simulated
    True
    """
    simulator, crew = simulator or Simulator(), crew or Crew()
    tick, scenarios, rows = _counter(progress, runs * len(simulator.process.faults)), [], []
    for block, name in enumerate(simulator.process.faults, 1):
        pairs: list[dict[str, list[Moment]]] = []
        for run_seed in _seeds(runs, seed, block):
            tick()
            pairs.append({})
            for group in ("without", "with"):
                moments = simulator.simulate(name, run_seed, group == "with", crew).moments
                pairs[-1][group] = moments
                failed, error = bool(moments[-1].failed), _mean_error(name, moments)
                alarms = len({alarm for moment in moments for alarm in moment.alarms})
                rows.append((f"crew {run_seed}", name, group, "yes", failed, error, alarms))
        scenarios.append(_counts(name, pairs))
    return CrewTrial(
        **_tried(simulator, runs, seed),
        crew=crew,
        scenarios=tuple(scenarios),
        header=("crew", "scenario", "support", "simulated", "failed", "error", "alarms"),
        rows=tuple(rows),
    )

"""Trials of a support system, on runs that its training never saw."""

from collections.abc import Callable, Iterator
from statistics import fmean, median
from typing import Any, Literal

from hra.base.errors import HraError
from hra.base.records import Record
from hra.support.agents import random_agent
from hra.support.operators import Crew, Operator
from hra.support.process import NO_FAULT
from hra.support.run import Advice, Moment, Run, Support
from hra.support.simulator import Simulator
from hra.support.system import TRAINING_SEEDS
from networks.engine.execute import Progress

MOST_RUNS = 10_000
POLICIES = ("none", "procedure", "interval", "agent")


class Scenario(Record):
    """`detected` is the share of runs in which it named this fault and never another, under every
    policy. `false_alarms` counts runs with advice before the onset. Times are under no action."""

    name: str
    detected: float
    false_alarms: int
    delay_seconds: float | None
    warning_seconds: float | None
    before_alarm: float
    error: dict[str, float]
    failures: dict[str, int]
    value_shown: float
    outside_interval: int


class Trial(Record):
    """`diagram` is the hash of the one that was tried, and `unread` the readings for which it has
    no node."""

    simulated: Literal[True] = True
    process: str
    diagram: str
    unread: tuple[str, ...]
    runs: int
    seed: int

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


class Evaluation(Trial):
    """`false_alarms` are among as many runs without a fault."""

    agent: Literal["trained", "random"]
    scenarios: tuple[Scenario, ...]
    false_alarms: int
    fault_free_hours: float


class CrewCounts(Record):
    """`p` is McNemar's exact test: each crew meets the same run with and without support."""

    name: str
    failures: dict[str, int]
    intervals: dict[str, tuple[float, float]]
    saved: int
    harmed: int
    p: float
    interventions: dict[str, int]


class CrewTrial(Trial):
    """`rows` has a line for each run, under `header`."""

    crew: Crew
    scenarios: tuple[CrewCounts, ...]
    header: tuple[str, ...]
    rows: tuple[tuple[str | float | None, ...], ...]


def _seeds(runs: int, seed: int, block: int) -> range:
    if not 1 <= runs <= MOST_RUNS or not 0 <= seed < 1000:
        raise HraError(f"A trial takes 1 to {MOST_RUNS:,} runs, and a seed from 0 to 999.")
    first = seed * (TRAINING_SEEDS // 1000) + block % 100 * MOST_RUNS
    return range(first, first + runs)


def _counter(progress: Progress | None, total: int) -> Callable[[], object]:
    done: Iterator[int] = iter(range(total))
    return lambda: progress and progress(next(done), total)


def _followed(run: Run, policy: str) -> list[Moment]:
    """Advice is carried out at once and exactly."""
    while not run.is_over:
        if (advice := run.step().advice) and policy != "none":
            run.follow(advice.fault, _value(run, advice, policy))
    return run.moments


def _value(run: Run, advice: Advice, policy: str) -> float:
    if policy == "procedure":
        return run.process.faults[advice.fault].value
    return advice.setting if policy == "agent" else (advice.low + advice.high) / 2


def _faulty(name: str, moments: list[Moment]) -> list[Moment]:
    if not (found := [each for each in moments if each.fault == name]):
        raise HraError(f"The fault {name} never came. The environment's info must name it.")
    return found


def first_time(moments: list[Moment], holds: Callable[[Moment], object]) -> float | None:
    return next((each.time for each in moments if holds(each)), None)


def _scenario(name: str, runs: list[dict[str, list[Moment]]]) -> Scenario:
    delays, warnings, early = [], [], 0
    for alone in (each["none"] for each in runs):
        onset = _faulty(name, alone)[0].time
        named = first_time(alone, lambda m: m.advice and m.advice.fault == m.fault == name)
        alarm = first_time(alone, lambda m: m.alarms and m.fault == name)
        if named:
            delays.append(named - onset)
            warnings += [alarm - named] if alarm else []
            early += not alarm or named < alarm
    names = (
        [{m.advice.fault for m in own if m.advice and m.fault == name} for own in each.values()]
        for each in runs
    )
    advised = [m.advice for each in runs for m in each["agent"] if m.advice]
    every = (m.advice for each in runs for own in each.values() for m in own if m.advice)
    return Scenario(
        name=name,
        detected=fmean(all(each == {name} for each in own) for own in names),
        false_alarms=sum(any(m.advice and m.fault != name for m in r["none"]) for r in runs),
        delay_seconds=median(delays) if delays else None,
        warning_seconds=median(warnings) if warnings else None,
        before_alarm=early / len(runs),
        error={
            p: fmean(fmean(m.error for m in _faulty(name, each[p])) for each in runs)
            for p in POLICIES
        },
        failures={p: sum(bool(each[p][-1].failed) for each in runs) for p in POLICIES},
        value_shown=fmean([each.value is not None for each in advised] or [0]),
        outside_interval=sum(a.value is not None and not a.low <= a.value <= a.high for a in every),
    )


def evaluate_support(
    simulator: Simulator | None = None,
    runs: int = 20,
    seed: int = 1,
    agent: Literal["trained", "random"] = "trained",
    progress: Progress | None = None,
) -> Evaluation:
    """`runs` are of each fault, each under the four policies."""
    own = simulator or Simulator()
    faults, diagram = own.process.faults, own.support.diagram
    agents = own.support.agents if agent == "trained" else dict.fromkeys(faults, random_agent(seed))
    tick, support = _counter(progress, runs * (4 * len(faults) + 1)), Support(diagram, agents)

    def play(fault: str, seed: int, policy: str) -> list[Moment]:
        tick()
        return _followed(Run(own.environment, fault, seed, support), policy)

    scenarios = [
        _scenario(name, [{p: play(name, s, p) for p in POLICIES} for s in _seeds(runs, seed, n)])
        for n, name in enumerate(faults, 1)
    ]
    quiet = [play(NO_FAULT, each, "none") for each in _seeds(runs, seed, 0)]
    return Evaluation(
        process=own.process.name,
        diagram=diagram.network.content_hash(),
        unread=diagram.unread,
        runs=runs,
        seed=seed,
        agent=agent,
        scenarios=tuple(scenarios),
        false_alarms=sum(any(m.advice for m in each) for each in quiet),
        fault_free_hours=sum(each[-1].time for each in quiet) / 3600,
    )


def _counts(name: str, pairs: list[dict[str, list[Moment]]]) -> CrewCounts:
    from scipy.stats import binomtest

    failed = [{group: bool(own[-1].failed) for group, own in each.items()} for each in pairs]
    failures = {group: sum(each[group] for each in failed) for group in failed[0]}
    saved = sum(each["without"] and not each["with"] for each in failed)
    harmed = sum(each["with"] and not each["without"] for each in failed)
    return CrewCounts(
        name=name,
        failures=failures,
        intervals={g: tuple(binomtest(n, len(pairs)).proportion_ci()) for g, n in failures.items()},
        saved=saved,
        harmed=harmed,
        p=binomtest(saved, saved + harmed).pvalue if saved + harmed else 1,
        interventions={
            kind: sum(any(m.intervention == kind for m in each["with"]) for each in pairs)
            for kind in ("advice", "check", "supervisor", "automation")
        },
    )


def simulate_crews(
    simulator: Simulator | None = None,
    runs: int = 50,
    seed: int = 1,
    crew: Crew | None = None,
    progress: Progress | None = None,
) -> CrewTrial:
    """`runs` crews meet each fault, once without support and once with it."""
    own, crew = simulator or Simulator(), crew or Crew()
    tick, scenarios, rows = _counter(progress, runs * len(own.process.faults)), [], []
    for block, name in enumerate(own.process.faults, 1):
        pairs: list[dict[str, list[Moment]]] = []
        for each in _seeds(runs, seed, block):
            tick()
            pairs.append({})
            for group in ("without", "with"):
                run = Operator(crew, each).work(own.start(name, each, group == "with"))
                pairs[-1][group] = run.moments
                error = fmean(m.error for m in _faulty(name, run.moments))
                alarms = len({alarm for m in run.moments for alarm in m.alarms})
                rows.append(
                    (
                        f"crew {each}",
                        name,
                        group,
                        "yes",
                        bool(run.moments[-1].failed),
                        error,
                        alarms,
                    )
                )
        scenarios.append(_counts(name, pairs))
    return CrewTrial(
        process=own.process.name,
        diagram=own.support.diagram.network.content_hash(),
        unread=own.support.diagram.unread,
        runs=runs,
        seed=seed,
        crew=crew,
        scenarios=tuple(scenarios),
        header=("crew", "scenario", "support", "simulated", "failed", "error", "alarms"),
        rows=tuple(rows),
    )

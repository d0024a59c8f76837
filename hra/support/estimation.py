"""The diagram's tables, from simulated runs in which the controls are set at random."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from hra.base.errors import HraError
from hra.evidence.data import Indices
from hra.model.spec import SIMULATED
from hra.network.network import Network
from hra.support.diagram import DIAGNOSIS, STEP, set_node, value_node
from hra.support.process import NO_FAULT, Environment, Process
from networks.model import Array

_ONSET = 0.01
# Naming a fault wrongly costs this much against 1 for naming it rightly, so it takes 0.99.
_WRONG = -99
_HELD_FOR, _DISCOUNT, _FEWEST = 4, 0.97, 50
_EXPLORED = 0.35
_WIDTH, _INTERVALS = 0.3, 8
_LOWS = np.linspace(0, 1 - _WIDTH, _INTERVALS)


@dataclass(frozen=True)
class _Explored:
    """`choices` has the interval of the fault's own control, or -1."""

    readings: Array
    faults: list[str]
    errors: Array
    choices: list[int]


def _explore(
    environment: Environment, fault: str, seed: int, usual: Array | None = None
) -> _Explored:
    """Some runs see no action, and some the procedure of another fault. Given the `usual`
    utilities, every run sees the right one, and mostly their best interval."""
    process, random = environment.process, np.random.default_rng(seed)
    readings, _ = environment.reset(seed=seed, options={"fault": fault})
    others = [fault, NO_FAULT, random.choice(list(process.faults))]
    taken = str(random.choice(others, p=[0.7, 0.2, 0.1])) if usual is None else fault
    rows, settings = [], dict[str, float]()
    wait, is_over = int(random.integers(2, 15)), False
    while not is_over:
        tried = -1
        if taken != NO_FAULT and wait <= 0 and not wait % _HELD_FOR:
            procedure, choice = process.faults[taken], int(random.integers(_INTERVALS))
            if usual is not None and random.random() > _EXPLORED:
                choice = int(usual[_state(process, readings, fault)].argmax())
            elif taken == fault:
                tried = choice
            control = process.controls[procedure.control]
            settings = procedure.settings(control.low + control.span * (_LOWS[choice] + _WIDTH / 2))
        readings, reward, ended, cut, info = environment.step(process.action(settings))
        rows.append((readings, info.get("fault", NO_FAULT), -reward, tried))
        wait, is_over = wait - (rows[-1][1] == fault), ended or cut
    seen, faults, errors, choices = zip(*rows, strict=True)
    return _Explored(np.array(seen), list(faults), np.array(errors), list(choices))


def _bins(process: Process, readings: Array, name: str) -> Indices:
    column = np.asarray(readings)[..., list(process.variables).index(name)]
    return np.searchsorted(process.variables[name].cuts, column, "right")


def _parents(process: Process, fault: str) -> dict[str, int]:
    """The readings on which its interval depends, with their numbers of states."""
    watched = [name for name in process.faults[fault].variables if process.variables[name].cuts]
    return {name: len(process.variables[name].cuts) + 1 for name in watched[:2]}


def _state(process: Process, readings: Array, fault: str) -> Indices:
    sizes = _parents(process, fault)
    bins = [_bins(process, readings, name) for name in sizes]
    return np.asarray(np.ravel_multi_index(bins, tuple(sizes.values())))


def _sensor(process: Process, runs: list[_Explored], name: str, states: list[str]) -> Array:
    counts = np.full((len(states), len(process.variables[name].cuts) + 1), 0.5)
    for run in runs:
        faults = np.array([states.index(fault) for fault in run.faults])
        np.add.at(counts, (faults, _bins(process, run.readings, name)), 1)
    return np.asarray(counts / counts.sum(1, keepdims=True))


def _utilities(process: Process, runs: list[_Explored], fault: str) -> Array:
    """Minus the discounted mean error after choosing an interval, as a parabola over them."""
    rows, column = [], list(process.variables).index(process.faults[fault].variables[0])
    for run in runs:
        bins = _state(process, run.readings, fault)
        weights = _DISCOUNT ** np.arange(len(run.errors))
        for t in np.flatnonzero(np.array(run.choices[1:-_HELD_FOR]) >= 0) + 1:
            error = np.average(run.errors[t:], weights=weights[:-t])
            before = run.readings[t - 1, column], run.errors[t - 1], t
            rows.append((bins[t - 1], run.choices[t], error, *before))
    state, choice, error, *rest = np.array(rows).reshape(-1, 6).T
    fits = {}
    for index in np.unique(state):
        if (in_state := state == index).sum() >= _FEWEST:
            # What went before a choice is chance, and would only blur the comparison.
            others = np.column_stack(rest)[in_state]
            terms = np.hstack([np.vander(choice[in_state], 3), others - others.mean(0)])
            fits[int(index)] = np.linalg.lstsq(terms, error[in_state])[0][:3]
    if not fits:
        raise HraError("Too few runs had the fault. The environment's info must name it.")
    # A state that was hardly seen takes the nearest one's numbers.
    states = np.array(list(np.ndindex(*_parents(process, fault).values())))
    nearest = (min(fits, key=lambda seen: np.abs(states[seen] - index).sum()) for index in states)
    return -np.array([np.polyval(fits[index], np.arange(_INTERVALS)) for index in nearest])


def _steps(process: Process, states: list[str]) -> dict[str, dict[str, Any]]:
    first = list(dict.fromkeys(c for fault in process.faults.values() for c in fault.first))
    texts = ["Keep watching"]
    for fault in process.faults.values():
        texts += [*(text for text, _ in fault.first.values()), fault.step]
    texts = list(dict.fromkeys(texts))
    table = np.zeros((len(states), *[2] * len(first), len(texts)))
    for index in np.ndindex(table.shape[:-1]):
        table[index][1:] = -1
        if procedure := process.faults.get(states[index[0]]):
            due = (t for c, (t, _) in procedure.first.items() if not index[1 + first.index(c)])
            table[index][texts.index(next(due, procedure.step))] = 1
    return {
        **{set_node(control): {"states": ["no", "yes"], "table": [0.5, 0.5]} for control in first},
        STEP: {"kind": "decision", "states": texts},
        "step_worth": _utility(["fault", *map(set_node, first), STEP], table),
    }


def _utility(parents: list[str], table: Array) -> dict[str, Any]:
    return {"kind": "utility", "parents": parents, "utilities": table.round(4).ravel().tolist()}


def _rounded(table: Array) -> list[list[float]]:
    rows = np.array([[float(f"{value:.3g}") for value in row] for row in table])
    for row in rows:
        row[row.argmax()] = round(row.max() + 1 - row.sum(), 10)
    return [row.tolist() for row in rows]


def estimate_diagram(
    environment: Environment, runs: int, seed: int, progress: Callable[[float], object]
) -> Network:
    process, explored = environment.process, {}
    states = [NO_FAULT, *process.faults]
    for number, fault in enumerate(states):
        progress(number / len(states))
        explored[fault] = [_explore(environment, fault, seed + n) for n in range(runs)]
    every = [run for of_fault in explored.values() for run in of_fault]
    onset = _ONSET / len(process.faults)
    start = np.array([1 - _ONSET, *[onset] * len(process.faults)])
    steps = np.vstack([start, np.eye(len(states))[1:]])
    nodes: dict[str, dict[str, Any]] = {
        "fault": {
            "states": states,
            "table": _rounded(start[None]),
            "transition": {"previous": ["fault"], "table": _rounded(steps), "source": SIMULATED},
        }
    }
    for name, variable in process.variables.items():
        if cuts := variable.cuts:
            table = _rounded(_sensor(process, every, name, states))
            inner = (f"{low:g} to {high:g}" for low, high in pairwise(cuts))
            ranges = [f"below {cuts[0]:g}", *inner, f"from {cuts[-1]:g}"]
            nodes[name] = {"states": ranges, "parents": ["fault"], "table": table}
    naming = np.where(np.eye(len(states)), 1.0, _WRONG) * (np.arange(len(states)) > 0)
    nodes[DIAGNOSIS] = {"kind": "decision", "states": states}
    nodes["diagnosis_worth"] = _utility(["fault", DIAGNOSIS], naming)
    nodes |= _steps(process, states)
    for name, procedure in process.faults.items():
        control, held = process.controls[procedure.control], list(_parents(process, name))
        lows, decision = control.low + control.span * _LOWS, value_node(procedure.control)
        options = [f"{low:g} to {low + control.span * _WIDTH:g}" for low in lows]
        nodes[decision] = {"kind": "decision", "states": options}
        # A second round asks what a choice is worth when good ones follow it.
        first = _utilities(process, explored[name], name)
        again = [_explore(environment, name, seed + n, first) for n in range(runs)]
        worth = np.zeros((len(states), *first.shape))
        worth[states.index(name)] = _utilities(process, again, name)
        nodes[f"{name.replace('-', '_')}_worth"] = _utility(["fault", *held, decision], worth)
    for node in nodes.values():
        node["dynamic"] = True
        if node.get("kind") != "decision":
            node["source"] = SIMULATED
    description = (
        f"Watches the simulated process: {process.name}. "
        f"Its tables come from {len(every) + runs * len(process.faults):,} simulated runs. "
        "The readings are entered as findings."
    )
    about = {"name": "Decision support", "description": description}
    return Network({**about, "slices": 2, "slice_minutes": process.seconds / 60, "nodes": nodes})

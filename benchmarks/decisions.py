"""Whole shifts with perfect recall, in CPU seconds, beside limited memory on the same diagram.

The diagrams are the relief template, the pigs, and synthetic ones of other shapes.

Run it with: python -m benchmarks.decisions
"""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import hra

SLICES, TARGET_SECONDS, TARGET_SHARE = 96, 10.0, 0.005


def wearing(states: int, sensors: int) -> hra.Network:
    """A crew wears down at an unknown rate. A test is ordered, and then a rest, in each slice."""
    draw, levels = np.random.default_rng(states), np.arange(states)
    wear = []
    for rate in (0.3, 0.1):
        for level in levels:
            worn = (1 - rate) * (levels == level) + rate * (levels == max(level - 1, 0))
            wear += [(levels == states - 1) * 1.0, worn]
    yes_no = {"states": ["yes", "no"], "dynamic": True}
    utility = {"kind": "utility", "dynamic": True}
    nodes: dict[str, Any] = {
        "rate": {"states": ["fast", "slow"], "table": [0.4, 0.6]},
        "fitness": {
            "states": [f"level {level}" for level in levels],
            "dynamic": True,
            "parents": ["rate"],
            "table": [[1 / states] * states] * 2,
            "transition": {"previous": ["fitness", "rest"], "table": np.array(wear).tolist()},
        },
    }
    signs = [f"sign {number}" for number in range(sensors)]
    for sign in signs:
        shown = np.linspace(draw.uniform(0.6, 0.8), draw.uniform(0.05, 0.2), states).tolist()
        nodes[sign] = yes_no | {"parents": ["fitness"], "table": [[p, 1 - p] for p in shown]}
    results = [[q, 1 - q] for p in np.linspace(0.95, 0.02, states).tolist() for q in (p, 0.0)]
    nodes |= {
        "test": yes_no | {"kind": "decision", "parents": signs},
        "result": yes_no | {"parents": ["fitness", "test"], "table": results},
        "rest": yes_no | {"kind": "decision", "parents": ["result"]},
        "cost": utility | {"parents": ["test", "rest"], "utilities": [-4.3, -0.3, -4, 0]},
        "errors": utility | {"parents": ["fitness"], "utilities": (-10 * 0.3**levels).tolist()},
    }
    return hra.Network({"name": "Wear (synthetic)", "slices": SLICES, "nodes": nodes})


def diagrams() -> Iterator[tuple[str, hra.Network, dict[str, str], int, bool]]:
    """Each with its evidence, its slices, and whether the targets hold for it."""
    relief = hra.template("operator-relief")
    past = {f"signs@{t}": "seen" if t % 4 == 3 else "none" for t in range(41)}
    past |= {f"relieve@{t}": "yes" if t % 4 == 3 else "no" for t in range(40)}
    yield "Relief", relief, {}, 24, True
    yield "Relief", relief, {}, SLICES, True
    yield "Relief, after 40 known slices", relief, past, SLICES, True
    pigs = hra.read_network(Path(__file__).parents[1] / "examples" / "pigs.yaml")
    yield "Pigs", pigs, {}, SLICES, True
    yield "Synthetic: 6 states, 2 decisions, 2 observations", wearing(3, 1), {}, SLICES, False
    yield "Synthetic: 16 states, 2 decisions, 4 observations", wearing(8, 3), {}, SLICES, False


def main() -> int:
    is_met = True
    for title, network, evidence, slices, has_target in diagrams():
        start = time.process_time()
        limited = network.decide(evidence, slices, limited_memory=True)
        baseline = time.process_time() - start
        decision = network.decide(evidence, slices)
        seconds = time.process_time() - start - baseline
        share = decision.bound / abs(decision.expected_utility)
        is_missed = has_target and (seconds > TARGET_SECONDS or share > TARGET_SHARE)
        is_met &= not is_missed
        print(
            f"{title}, {slices} slices: {seconds:.1f} s, {seconds / baseline:.1f}× limited memory. "
            f"Utility {decision.expected_utility:.6g}, within {decision.bound:.2g} ({share:.3%}); "
            f"with limited memory {limited.expected_utility:.6g}.{' MISSED' if is_missed else ''}"
        )
    print(f"The targets for relief and the pigs are {TARGET_SECONDS:g} s and {TARGET_SHARE:.1%}.")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())

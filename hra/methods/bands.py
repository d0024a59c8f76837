"""An event's figure over its network's uncertain inputs: the mean, and the band about it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from hra.methods.outcome import Outcome
from hra.model.scenarios import Scenario
from hra.network.kept import kept, twin
from hra.network.network import Network

# The number of samples, and their seed.
Draws = tuple[int, int]


@dataclass(frozen=True)
class Band:
    """Over the network's uncertain inputs. `error` is the standard error of the mean.

    The mean took `mean_samples`, or none if it is exact. The percentiles are of `samples` draws.
    No HEP rests on them, so they are drawn when they are first read.
    """

    mean: float
    error: float
    samples: int
    seed: int
    varied: tuple[str, ...]
    fixed: tuple[str, ...]
    notes: tuple[str, ...]
    mean_samples: int
    _draw_ends: Callable[[], list[float]] = field(repr=False, compare=False)

    @cached_property
    def _ends(self) -> list[float]:
        return self._draw_ends()

    @property
    def p05(self) -> float:
        return self._ends[0]

    @property
    def p95(self) -> float:
        return self._ends[1]

    @property
    def how(self) -> str:
        """How the mean was found."""
        if not self.mean_samples:
            return "the exact mean over the uncertain inputs"
        return f"the mean of {self.mean_samples:,} weighted draws, ±{self.error:.1e}"


def band_of(network: Network, outcome: Outcome, scenario: Scenario, draws: Draws) -> Band:
    question = outcome, [seen(run) for run in scenario.by_crew().values()], draws

    # Drawing loads SciPy, which a kept figure does without.
    def mean() -> dict[str, Any]:
        from hra.methods.drawing import drawn_mean

        return drawn_mean(twin(network), outcome, scenario, *draws)

    found = kept(network, ("mean", *question), mean)

    def ends() -> list[float]:
        from hra.methods.drawing import drawn_ends

        return drawn_ends(twin(network), outcome, scenario, *draws, found["is_common"])

    held = "P(fail) in each state", *(["the recordings"] if scenario.counted else [])
    return Band(
        found["mean"],
        found["error"],
        *draws,
        tuple(found["varied"]),
        (*found["fixed"], *held),
        tuple(found["notes"]),
        found["samples"],
        lambda: kept(network, ("ends", *question), ends),
    )


def seen(run: Scenario) -> list[object]:
    """All of one crew's findings that bears on a figure."""
    return [(finding.node, finding.exact) for finding in run.findings]

"""How much a node remembers of a run's earlier findings, and what the next must make up for."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from hra.base.errors import HraError
from hra.model.findings import Finding
from hra.network.network import Network
from networks.model import Array

# Of a node that is not at hand: the share of its evidence that it is taken to lose in a slice.
FORGOTTEN = 0.25
_LEAST = 1e-30
_HALVINGS = 24

ByState = dict[str, float]


class Memory:
    """It follows a node through the slices, with the run's findings and without them.

    `given` are the network's other findings, of which those on static nodes count. A node that
    cannot be followed, as in an unfinished network, is taken to remember nothing.
    """

    def __init__(self, network: Network, node: str, given: Sequence[Finding] = ()) -> None:
        self._node, self._filters = node, []
        static = static_among(network, given)
        with suppress(HraError):
            self._filters = [network.assuming("uniform").live(static, node) for _ in range(2)]

    def renewing(self, likelihood: ByState, least: float) -> float:
        """The next slice's weight: the `least`, or as much more as the node has forgotten.

        So a state that lasts is never less sure than one slice of it would make it.
        """
        prior, belief = self._expected(likelihood)
        weight = _weight_to_convince(belief, prior, np.array([*likelihood.values()]), least)
        self._take(raised(likelihood, weight))
        return weight

    def lacking(self, so_far: ByState) -> ByState:
        """The next slice's finding, such that the node then holds the whole run `so_far` once."""
        prior, belief = self._expected(so_far)
        ratios = np.array([*so_far.values()]) * prior.clip(_LEAST) / belief.clip(_LEAST)
        finding = dict(zip(so_far, (ratios / ratios.max()).tolist(), strict=True))
        self._take(finding)
        return finding

    def _expected(self, states: ByState) -> tuple[Array, Array]:
        """At the next slice: without the run, and with what came before."""
        with suppress(HraError):
            if self._filters:
                without, with_it = self._filters
                both = without.step()[self._node], with_it.forecast(1)[0][self._node]
                prior, belief = (np.array([each[state] for state in states]) for each in both)
                return prior, belief
        self._filters = []
        return np.ones(len(states)), np.ones(len(states))

    def _take(self, finding: ByState) -> None:
        if self._filters:
            self._filters[1].step({self._node: finding})


def static_among(network: Network, given: Sequence[Finding]) -> list[Finding]:
    names = {name for name, spec in network.nodes.items() if spec.timing == "static"}
    return [finding for finding in given if finding.node in names]


def raised(likelihood: ByState, weight: float) -> ByState:
    return {state: value**weight for state, value in likelihood.items()}


def _weight_to_convince(belief: Array, prior: Array, likelihood: Array, least: float) -> float:
    """The lowest weight, from `least` to 1, at which the likelihood makes `belief` as sure of its
    likeliest state as it would make the `prior` at full weight."""
    is_likeliest = likelihood == likelihood.max()

    def doubt(before: Array, weight: float) -> float:
        after = before * likelihood**weight
        return float(after[~is_likeliest].sum() / max(after[is_likeliest].sum(), _LEAST))

    aim, low, high = doubt(prior, 1) * (1 + 1e-9), least, 1.0
    if doubt(belief, low) <= aim:
        return low
    if doubt(belief, high) > aim:
        return high
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (low, middle) if doubt(belief, middle) <= aim else (middle, high)
    return round(high, 6)

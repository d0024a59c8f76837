"""The uncertainty of a figure, from that of its parts."""

import math
from statistics import NormalDist

from hra.methods.dependence_levels import LEVELS, certainty_of
from hra.methods.derivation import Derivation, Spread

_Z_95 = NormalDist().inv_cdf(0.95)


def propagated(node: Derivation) -> Spread | None:
    """The lognormal with the mean and the variance of a tree of independent figures.

    There is none unless every figure in it has a spread.
    """
    if (variance := _variance(node)) is None or not node.figure:
        return None
    sigma = math.sqrt(math.log1p(variance / node.figure**2))
    return Spread(error_factor=math.exp(_Z_95 * sigma))


def _variance(node: Derivation) -> float | None:
    mean = node.figure
    if spread := node.spread:
        if spread.alpha:
            return mean**2 * (1 - mean) / (spread.alpha + mean)
        return mean**2 * math.expm1((math.log(spread.error_factor or 1) / _Z_95) ** 2)
    variances = [v for part in node.operands if (v := _variance(part)) is not None]
    if not variances or len(variances) < len(node.operands):
        return None
    if node.rule == "sum":
        return math.fsum(variances)
    if node.rule == "product":
        squares = (v + part.figure**2 for v, part in zip(variances, node.operands, strict=True))
        return max(0.0, math.prod(squares) - mean**2)
    if node.rule == "dependence":
        return (1 - certainty_of(LEVELS[LEVELS.index(node.choice)])) ** 2 * variances[0]
    return None

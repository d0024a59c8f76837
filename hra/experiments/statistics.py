"""Tests and effect sizes for groups whose variances may differ."""

import math
import warnings
from collections.abc import Sequence

import numpy as np
from scipy import optimize, special, stats

from networks.model import Array


def welch_anova(groups: Sequence[Array]) -> float:
    """Welch (1951). For two groups its p is that of his t test."""
    count, sizes = len(groups), np.array(list(map(len, groups)))
    means = np.array([each.mean() for each in groups])
    weights = sizes / [each.var(ddof=1) for each in groups]
    between = weights @ (means - np.average(means, weights=weights)) ** 2 / (count - 1)
    spread = ((1 - weights / weights.sum()) ** 2 / (sizes - 1)).sum() / (count**2 - 1)
    return float(stats.f.sf(between / (1 + 2 * (count - 2) * spread), count - 1, 1 / (3 * spread)))


def welch_difference(first: Array, second: Array) -> tuple[float, tuple[float, float]]:
    """p, and the 95% interval of the second mean less the first."""
    with warnings.catch_warnings():
        # One of the two may be constant.
        warnings.filterwarnings("ignore", "Precision loss")
        test = stats.ttest_ind(second, first, equal_var=False)
    low, high = test.confidence_interval()
    return float(test.pvalue), (float(low), float(high))


def hedges_g(first: Array, second: Array) -> tuple[float, tuple[float, float]]:
    """With its 95% interval from the noncentral t."""
    freedom = len(first) + len(second) - 2
    pooled = math.sqrt(sum(each.var() * len(each) for each in (first, second)) / freedom)
    scale = math.sqrt(1 / len(first) + 1 / len(second))
    t = (second.mean() - first.mean()) / pooled / scale
    scale *= float(special.poch((freedom - 1) / 2, 0.5)) / math.sqrt(freedom / 2)
    # t is a normal over a chi, so its distribution is a mean of normals over the chi's quantiles.
    chis = stats.chi.ppf((np.arange(4000) + 0.5) / 4000, freedom) / math.sqrt(freedom)
    reach = 10 + 10 * abs(t)
    low, high = (
        optimize.brentq(lambda c, q=share: special.ndtr(t * chis - c).mean() - q, -reach, reach)
        for share in (0.975, 0.025)
    )
    return float(t * scale), (float(low * scale), float(high * scale))

"""Tests and effect sizes for one measure, as a matrix with a row for each person and a column for
each group. Who has a value in which group decides the test. None assumes equal variances."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np
from scipy import optimize, special, stats

from networks.model import Array

Interval = tuple[float, float]
_QUANTILES = 4000


@dataclass(frozen=True)
class Outcome:
    """Differences are of the second group less the first. Without a `p`, `untested` says why."""

    test: str = ""
    p: float | None = None
    difference: float | None = None
    difference_interval: Interval | None = None
    g: float | None = None
    g_interval: Interval | None = None
    untested: str = ""


def tested_rows(values: Array) -> Array:
    """Where at least half of the people are in every group, each is compared with themselves, and
    the others have nothing to be compared with."""
    is_known = ~np.isnan(values)
    is_complete = is_known[:, is_known.sum(0) > 1].all(1)
    is_repeated = (is_known.sum(0) > 1).sum() > 1 and is_complete.sum() > 2
    if is_repeated and 2 * is_complete.sum() >= is_known.any(1).sum():
        return np.asarray(values[is_complete])
    return np.asarray(values[is_known.any(1)])


def difference_test(values: Array) -> Outcome:
    """Of `tested_rows`. A group with fewer than two values is no part of the test."""
    values = values[:, (~np.isnan(values)).sum(0) > 1]
    values = values[~np.isnan(values).all(1)]
    if values.shape[1] < 2:
        return Outcome(untested="fewer than two groups have two values")
    if values.shape[1] == 2:
        return _two_groups(values)
    is_known = ~np.isnan(values)
    if is_known.sum(1).max() == 1:
        groups = [_known(column) for column in values.T]
        if not all(map(_varies, groups)):
            return Outcome(untested="it does not vary within a group")
        return Outcome("Welch's ANOVA", welch_anova(groups))
    if is_known.all() and _varies_within_people(values):
        return Outcome("repeated-measures ANOVA", repeated_anova(values))
    return _pairwise(values)


def _known(column: Array) -> Array:
    return np.asarray(column[~np.isnan(column)])


def _varies(values: Array, size: float = 0) -> bool:
    return bool(np.ptp(values) > 1e-12 * max(np.abs(values).max(), size))


def _varies_within_people(values: Array) -> bool:
    changes = values - values[:, :1]
    return any(_varies(column, np.abs(values).max()) for column in changes.T)


def _two_groups(values: Array) -> Outcome:
    is_pair = ~np.isnan(values).any(1)
    if is_pair.all():
        return _paired(values)
    first, second = map(_known, values.T)
    if not (_varies(first) or _varies(second)):
        return Outcome(untested="it does not vary within a group")
    return _unpaired_or_mixed(first, second, values[is_pair])


def _paired(values: Array) -> Outcome:
    changes, count = values[:, 1] - values[:, 0], len(values)
    change = float(changes.mean())
    if not _varies_within_people(values):
        if not _varies(values[0]):
            return Outcome(untested="it does not vary within a person")
        # With no spread there is no t, but that all changes have one sign is evidence still.
        return Outcome("sign test", 2.0 ** (1 - count), change)
    deviation = float(changes.std(ddof=1))
    g, g_interval = _effect_size(change / deviation, 1 / math.sqrt(count), count - 1)
    p, interval = _t_test(change, deviation / math.sqrt(count), count - 1)
    return Outcome("paired t test", p, change, interval, g, g_interval)


def _unpaired_or_mixed(first: Array, second: Array, pairs: Array) -> Outcome:
    """Derrick, Russ, Toher and White's (2017) test for unequal variances. With no pairs it is
    Welch's."""
    sizes, shared = np.array([len(first), len(second)]), len(pairs)
    variances = np.array([first.var(ddof=1), second.var(ddof=1)])
    errors = variances / sizes
    r = np.asarray(np.corrcoef(pairs.T))[0, 1] if shared > 1 and all(map(_varies, pairs.T)) else 0
    error = math.sqrt(errors.sum() - 2 * r * np.sqrt(variances.prod()) * shared / sizes.prod())
    welch_freedom = errors.sum() ** 2 / (errors**2 / (sizes - 1)).sum()
    share_alone = 1 - 2 * shared / sizes.sum()
    freedom = shared - 1 + (welch_freedom - shared + 1) * share_alone
    difference = float(second.mean() - first.mean())
    p, interval = _t_test(difference, error, freedom)
    pooled = math.sqrt(variances @ (sizes - 1) / (sizes.sum() - 2))
    if shared:
        effect = _effect_size(difference / pooled, error / pooled, freedom)
        return Outcome("partially overlapping t test", p, difference, interval, *effect)
    effect = _effect_size(difference / pooled, math.sqrt((1 / sizes).sum()), sizes.sum() - 2)
    return Outcome("Welch's t test", p, difference, interval, *effect)


def _pairwise(values: Array) -> Outcome:
    """The least p of any two groups, with Bonferroni's correction."""
    pairs = combinations(range(values.shape[1]), 2)
    outcomes = [difference_test(tested_rows(values[:, pair])) for pair in pairs]
    if not (p_values := [outcome.p for outcome in outcomes if outcome.p is not None]):
        return outcomes[0]
    return Outcome("pairwise t tests", min(1.0, min(p_values) * len(p_values)))


def _t_test(difference: float, error: float, freedom: float) -> tuple[float, Interval]:
    reach = float(special.stdtrit(freedom, 0.975)) * error
    p = 2 * float(special.stdtr(freedom, -abs(difference) / error))
    return p, (difference - reach, difference + reach)


def welch_anova(groups: Sequence[Array]) -> float:
    """Welch (1951). For two groups its p is that of his t test."""
    count, sizes = len(groups), np.array(list(map(len, groups)))
    means = np.array([group.mean() for group in groups])
    weights = sizes / [group.var(ddof=1) for group in groups]
    between = weights @ (means - np.average(means, weights=weights)) ** 2 / (count - 1)
    spread = ((1 - weights / weights.sum()) ** 2 / (sizes - 1)).sum() / (count**2 - 1)
    return float(stats.f.sf(between / (1 + 2 * (count - 2) * spread), count - 1, 1 / (3 * spread)))


def repeated_anova(values: Array) -> float:
    """With Greenhouse and Geisser's correction, so that the changes may differ in spread."""
    people, groups = values.shape
    within = values - values.mean(1, keepdims=True)
    covariance = np.cov(within.T)
    f = people * (within.mean(0) ** 2).sum() / np.trace(covariance)
    freedom = np.trace(covariance) ** 2 / (covariance**2).sum()
    return float(stats.f.sf(f, min(freedom, groups - 1), freedom * (people - 1)))


@lru_cache(maxsize=64)
def _chi_quantiles(freedom: float) -> Array:
    shares = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
    return np.asarray(stats.chi.ppf(shares, freedom) / math.sqrt(freedom))


def _effect_size(d: float, scale: float, freedom: float) -> tuple[float | None, Interval | None]:
    """Hedges' g with its 95% interval, from the noncentral t. `d` is t times `scale`."""
    if freedom < 2:
        return None, None
    t = d / scale
    scale *= float(special.poch((freedom - 1) / 2, 0.5)) / math.sqrt(freedom / 2)
    # t is a normal over a chi, so its distribution is a mean of normals over the chi's quantiles.
    chis, reach = _chi_quantiles(float(freedom)), 10 + 10 * abs(t)
    low, high = (
        optimize.brentq(lambda c, q=share: special.ndtr(t * chis - c).mean() - q, -reach, reach)
        for share in (0.975, 0.025)
    )
    return float(t * scale), (float(low * scale), float(high * scale))

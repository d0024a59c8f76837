"""What the event reports make of one table. It is derived whenever a network is read."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from networks.model import Array
from networks.truncated import Ties

_MOST_ROUNDS, _CLOSE, _LEAST = 200, 1e-10, 1e-60
# Standard deviations of a normal.
_KNOTS = np.linspace(-8, 8, 129)


def _length(loadings: Array) -> Array:
    return np.asarray(np.linalg.norm(loadings, axis=-1).clip(_LEAST))


@dataclass(frozen=True, eq=False)
class Reported:
    """`prior` and `rows` are the table before and after, as rows × states.

    - `usage` is how often each row holds in any run, and `counts` how often each entry does in the
      reports, with what a report leaves open shared out.
    - `loadings` turn standard normal numbers, which all learnt tables share, into errors of the
      log odds.
    - `prior_shares` say how much of each group's precision is the prior's, and `prior_worth` how
      many cases its prior counts for.
    - `elicited` names what the reports leave to the recipe.
    """

    source: str
    prior: Array
    rows: Array
    ties: Ties
    usage: Array
    counts: Array
    loadings: Array
    prior_shares: Array
    prior_worth: Array
    elicited: tuple[str, ...]

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(f"{self.source} {self.rows.round(7).tolist()}".encode()).hexdigest()

    @property
    def is_blurred(self) -> bool:
        """Whether it has states that the reports cannot tell apart."""
        return self.ties.shape[1] + 1 < len(self.ties.classes)

    def means(self, rows: Array) -> Array:
        """Each group's rows, averaged as often as they hold."""
        weights = np.maximum(self.usage, 1e-100)[:, None]
        return self.ties.summed(weights * rows) / self.ties.summed(weights)

    def shares(self, rows: Array) -> Array:
        """Groups × classes."""
        return self.means(rows @ self.ties.in_class)

    def fitted(self, values: Array) -> Array:
        """A table of the recipe, or a batch, with the shares that the reports gave.

        So other weights still move what the reports cannot see, and nothing that they can.
        """
        rows = self._as_rows(values)
        if np.allclose(rows, self.prior, rtol=1e-12, atol=0):
            return np.broadcast_to(self.rows, rows.shape).reshape(values.shape).copy()
        wanted = self.shares(self.rows)
        for _ in range(_MOST_ROUNDS):
            shares = self.shares(rows)
            factors = np.divide(wanted, shares, out=np.ones(shares.shape), where=shares > 0)
            if np.abs(factors - 1).max() < _CLOSE:
                break
            rows = self.ties.scaled(rows, factors)
        return rows.reshape(values.shape)

    def scaled(self, values: Array, factors: Array) -> Array:
        """A batch of tables, each with its own factors on the groups and classes."""
        return self.ties.scaled(self._as_rows(values), factors).reshape(values.shape)

    def nudged(self, normals: Array) -> Array:
        """The factors for small errors, as the log odds have them."""
        return self.ties.factors((normals @ self.loadings.T).reshape(-1, *self.ties.shape))

    def drawn(self, normals: Array) -> Array:
        """The factors for errors of any size.

        A normal error in the log odds would make a rare state with no reports common half the time.
        So each of `steps` is a beta of that certainty, and only their dependence is normal.
        """
        loadings, _, _ = self.steps
        scores = normals @ (loadings / _length(loadings)[..., None]).reshape(-1, normals.shape[1]).T
        place = (scores.clip(_KNOTS[0], _KNOTS[-1] - 1e-9) - _KNOTS[0]) / (_KNOTS[1] - _KNOTS[0])
        knot, step = place.astype(int), np.arange(scores.shape[1])
        below, above = self._log_odds[step, knot], self._log_odds[step, knot + 1]
        odds = np.exp(below + (above - below) * (place - knot)).reshape(-1, *self.ties.shape)
        drawn = np.ones((*odds.shape[:-1], odds.shape[-1] + 1))
        drawn[..., 1:] = np.cumprod(1 / (1 + odds), axis=-1)
        drawn[..., :-1] *= odds / (1 + odds)
        return np.asarray(drawn / self.shares(self.rows).clip(_LEAST))

    @cached_property
    def steps(self) -> tuple[Array, Array, Array]:
        """For each group, each class against those after it: the loadings of that log odds, and the
        two shapes of its beta."""
        shares = self.shares(self.rows).clip(_LEAST)
        errors = self.loadings.reshape(*self.ties.shape, -1)
        errors = np.concatenate([np.zeros_like(errors[:, :1]), errors], axis=1)
        later = np.triu(np.ones((self.ties.shape[1], shares.shape[1])), 1) * shares[:, None]
        own, rest = shares[:, :-1], later.sum(axis=-1)
        loadings = errors[:, :-1] - (later / rest[..., None]) @ errors
        precision = _length(loadings) ** -2
        return loadings, precision * (1 + own / rest), precision * (1 + rest / own)

    @cached_property
    def _log_odds(self) -> Array:
        """Steps × knots. A quantile for each draw would take seconds."""
        # It loads SciPy, which the first screen does without.
        from scipy import special

        a, b = (shape.reshape(-1, 1).clip(1e-9, 1e9) for shape in self.steps[1:])
        own = special.betaincinv(a, b, special.ndtr(_KNOTS))
        rest = special.betaincinv(b, a, special.ndtr(-_KNOTS))
        return np.asarray(np.log(own.clip(_LEAST)) - np.log(rest.clip(_LEAST)))

    @property
    def worth(self) -> Array:
        """For each group, the size of a plain sample that is as certain of the first class."""
        _, own, rest = self.steps
        return np.asarray(own[:, 0] + rest[:, 0])

    def _as_rows(self, values: Array) -> Array:
        rows = values.reshape(-1, *self.rows.shape)
        return rows[0] if values.size == self.rows.size else rows


@dataclass(frozen=True)
class Unlearnt:
    """The table is to be learnt from the reports, and cannot be."""

    why: str

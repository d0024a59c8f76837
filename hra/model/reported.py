"""What the event reports make of one table. It is derived whenever a network is read."""

import hashlib
from dataclasses import dataclass

import numpy as np

from networks.model import Array
from networks.truncated import Ties

_MOST_ROUNDS, _CLOSE = 200, 1e-10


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

    def drawn(self, values: Array, normals: Array) -> Array:
        """A batch of tables, each off by the errors that a row of `normals` stands for."""
        errors = (normals @ self.loadings.T).reshape(-1, *self.ties.shape)
        drawn = self.ties.tilted(self._as_rows(values), errors)
        return drawn.reshape(values.shape) if drawn.size == values.size else drawn

    @property
    def worth(self) -> Array:
        """For each group, the size of a plain sample that would be as certain."""
        shares = self.shares(self.rows)
        loadings = self.loadings.reshape(*self.ties.shape, -1)
        # The error of the first class's share, by the delta method.
        errors = np.einsum("gc,gcn->gn", shares[:, 1:] * shares[:, :1], loadings)
        variances = np.maximum((errors**2).sum(axis=1), 1e-300)
        return np.asarray(shares[:, 0] * (1 - shares[:, 0]) / variances)

    def _as_rows(self, values: Array) -> Array:
        rows = values.reshape(-1, *self.rows.shape)
        return rows[0] if values.size == self.rows.size else rows


@dataclass(frozen=True)
class Unlearnt:
    """The table is to be learnt from the reports, and cannot be."""

    why: str

"""Tables from cases that are seen only because something failed.

The sum of log P(case | the failure) and of each table's Dirichlet prior is maximised. That is the
point at which EM rests when it adds the runs that did not fail to the cases. EM crawls where
failures are rare, so quasi-Newton steps are taken on the gradient that its expected counts give.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from networks.errors import NetworkError
from networks.inference import Engine
from networks.model import Array, Instance, TableKey

FIXED = -1
MOST_UNKNOWNS = 3000
# The step that is left at the end, in standard errors.
CLOSE = 1e-5
_MOST_ROUNDS, _LONGEST_STEP, _ENTRIES_AT_ONCE = 400, 2.0, 2_000_000
# It keeps a direction in which no probability changes from being singular.
_RIDGE = 1e-8


@dataclass(frozen=True, eq=False)
class Ties:
    """How a table, as rows × states, may move from what it was.

    The rows of one group have their odds multiplied alike, and so have the states of one class.
    A row in the group `FIXED` stays. With a group for each row and a class for each state, the
    table is free.
    """

    groups: NDArray[np.int64]
    classes: NDArray[np.int64]

    @cached_property
    def shape(self) -> tuple[int, int]:
        """Of the log odds against the first class."""
        return int(self.groups.max()) + 1, int(self.classes.max())

    @cached_property
    def in_class(self) -> Array:
        return np.eye(self.shape[1] + 1)[self.classes]

    @cached_property
    def _by_group(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        order = np.argsort(self.groups, kind="stable")
        return order, np.searchsorted(self.groups[order], np.arange(self.shape[0]))

    def summed(self, rows: Array) -> Array:
        """Over the rows of each group, which are on the last axis but one."""
        order, starts = self._by_group
        return np.add.reduceat(rows[..., order, :], starts, axis=-2)

    def scaled(self, rows: Array, factors: Array) -> Array:
        """`factors` are groups × classes, and either may have a batch axis."""
        factors = factors[..., self.groups, :][..., self.classes]
        moved = rows * np.where(self.groups[:, None] == FIXED, 1, factors)
        return np.asarray(moved / moved.sum(axis=-1, keepdims=True))

    def factors(self, odds: Array) -> Array:
        logs = np.concatenate([np.zeros((*odds.shape[:-1], 1)), odds], axis=-1)
        return np.asarray(np.exp((logs - logs.max(axis=-1, keepdims=True)).clip(-300)))

    def tilted(self, rows: Array, odds: Array) -> Array:
        return self.scaled(rows, self.factors(odds))

    def score(self, counts: Array, rows: Array) -> Array:
        """The derivative of Σ counts × log rows for the log odds, with those flat."""
        by_class = counts @ self.in_class[:, 1:]
        totals = counts @ np.ones((len(self.classes), 1))
        excess = self.summed(by_class - totals * (rows @ self.in_class[:, 1:]))
        return excess.reshape(*counts.shape[:-2], -1)


@dataclass(frozen=True)
class Unknown:
    """A table to learn. Each row of its `prior` is `worth` that many cases."""

    prior: Array
    worth: Array
    ties: Ties


@dataclass(frozen=True)
class Failures:
    """For each instance that is seen, cases × states: 1 where the case allows that state."""

    slices: int
    failure: Instance
    state: int
    allowed: Mapping[Instance, Array]
    names: Sequence[str]


@dataclass(frozen=True)
class Fit:
    """`covariance` is that of all log odds, in the order of `odds`.

    `prior_shares` say how much of each group's precision is the prior's. `counts` are expected in
    the cases alone, and `usage` is how often each row holds in any run; both are at the last slice
    that uses the table.
    """

    odds: dict[TableKey, Array]
    covariance: Array
    places: dict[TableKey, slice]
    prior_shares: dict[TableKey, Array]
    counts: dict[TableKey, Array]
    usage: dict[TableKey, Array]
    rounds: int


def fit(
    engine: Engine,
    failures: Failures,
    unknowns: Mapping[TableKey, Unknown],
    start: Mapping[TableKey, Array] | None = None,
    close: float = CLOSE,
) -> Fit:
    """All other tables are held as the engine's model has them."""
    posterior = _Posterior(engine, failures, unknowns)
    odds = np.zeros(posterior.size)
    for key, known in (start or {}).items():
        if key in unknowns:
            odds[posterior.places[key]] = known.ravel()
    point, rounds = _climb(posterior, posterior.at(odds), close)
    prior = posterior.prior_information(point)
    covariance = np.asarray(np.linalg.inv(posterior.information(point)), float)
    shares = np.einsum("ij,ji->i", covariance, prior)
    return Fit(
        posterior.by_table(point.odds),
        covariance,
        posterior.places,
        {key: part.mean(axis=1) for key, part in posterior.by_table(shares).items()},
        point.counts,
        point.usage,
        rounds,
    )


@dataclass(frozen=True)
class _Point:
    """`scores` has the gradient of each distinct case's log probability given the failure."""

    odds: Array
    tables: dict[TableKey, Array]
    value: float
    gradient: Array
    scores: Array
    counts: dict[TableKey, Array]
    usage: dict[TableKey, Array]


def _climb(posterior: "_Posterior", point: _Point, close: float) -> tuple[_Point, int]:
    """BFGS, whose curvature starts afresh from the cases' scores until the top is near."""
    curvature: Array = np.empty(0)
    is_near = False
    for rounds in range(_MOST_ROUNDS):
        if not is_near:
            curvature = posterior.information(point)
        step = np.linalg.solve(curvature, point.gradient)
        gain = float(step @ point.gradient)
        if gain < close**2:
            return point, rounds
        is_near = is_near or gain < len(step) or rounds > 10
        # Damping holds back a direction that the cases say little of, and lets the others go on.
        damping = 1e-4 * np.abs(point.gradient).max()
        while np.abs(step).max() > _LONGEST_STEP:
            step = np.linalg.solve(curvature + damping * np.eye(len(step)), point.gradient)
            damping *= 4
        rounding = 1e-12 * abs(point.value)
        while (trial := posterior.at(point.odds + step)).value < point.value - rounding:
            step /= 3
        change, expected = point.gradient - trial.gradient, curvature @ step
        # Powell's blend keeps the curvature positive where the surface bends the other way.
        if step @ change < (least := 0.2 * (step @ expected)):
            share = (step @ expected - least) / (step @ (expected - change))
            change = share * change + (1 - share) * expected
        curvature = curvature + np.outer(change, change) / (step @ change)
        curvature -= np.outer(expected, expected) / (step @ expected)
        curvature += _RIDGE * np.eye(len(step))
        point = trial
    raise NetworkError(
        "The tables did not settle, as the cases say too little of some. "
        "Let the elicited tables count for more cases."
    )


class _Posterior:
    def __init__(
        self, engine: Engine, failures: Failures, unknowns: Mapping[TableKey, Unknown]
    ) -> None:
        self._engine, self._failures, self._unknowns = engine, failures, unknowns
        model, self.size = engine.model, 0
        self.places: dict[TableKey, slice] = {}
        for key, unknown in unknowns.items():
            start, self.size = self.size, self.size + int(np.prod(unknown.ties.shape))
            self.places[key] = slice(start, self.size)
        if self.size > MOST_UNKNOWNS:
            raise NetworkError(
                f"That is {self.size:,} numbers to learn, and the limit is {MOST_UNKNOWNS:,}. "
                "Learn fewer tables, or give them fewer parents."
            )
        self._instances = {
            key: [i for i in model.instances(failures.slices, key[:1]) if model.table_key(i) == key]
            for key in unknowns
        }
        patterns = np.packbits(np.hstack(list(failures.allowed.values())) > 0, axis=1)
        _, self._first, self._often = np.unique(
            patterns.view(f"V{patterns.shape[1]}").ravel(), return_index=True, return_counts=True
        )
        # Two more cases follow: a failure of which nothing else is known, and any run.
        self._findings = {
            instance: np.vstack([allowed[self._first], np.ones((2, allowed.shape[1]))])
            for instance, allowed in failures.allowed.items()
        }
        states = np.eye(model.size(failures.failure))
        failed = np.tile(states[failures.state], (len(self._first) + 2, 1))
        failed[-1] = 1
        self._findings[failures.failure] = failed

    def by_table(self, flat: Array) -> dict[TableKey, Array]:
        return {k: flat[self.places[k]].reshape(u.ties.shape) for k, u in self._unknowns.items()}

    def at(self, odds: Array) -> _Point:
        unknowns, often = self._unknowns, np.append(self._often, [0, 0])
        tables = {
            key: unknowns[key].ties.tilted(unknowns[key].prior, part)
            for key, part in self.by_table(odds).items()
        }
        logs, scores = np.empty(len(often)), np.empty((len(often), self.size))
        counts = {key: np.zeros(table.shape) for key, table in tables.items()}
        usage = {}
        for cases, key, evidence, total, last in self._expected(tables):
            logs[cases] = evidence
            scores[cases, self.places[key]] = unknowns[key].ties.score(total, tables[key])
            counts[key] += np.tensordot(often[cases], last, 1)
            usage[key] = last[-1].sum(axis=-1)
        scores = scores[:-2] - scores[-2]
        value, gradient = self._often @ (logs[:-2] - logs[-2]), self._often @ scores
        for key, unknown in unknowns.items():
            imagined = unknown.prior * unknown.worth[:, None]
            value += imagined[imagined > 0] @ np.log(tables[key][imagined > 0])
            gradient[self.places[key]] += unknown.ties.score(imagined, tables[key])
        return _Point(odds, tables, float(value), gradient, scores, counts, usage)

    def _expected(
        self, tables: Mapping[TableKey, Array]
    ) -> Iterator[tuple[slice, TableKey, Array, Array, Array]]:
        """For some cases and a table: their log probabilities, and the posterior of each entry,
        summed over the slices and at the last."""
        engine = self._engine.with_tables(tables)
        wanted = [instance for instances in self._instances.values() for instance in instances]
        entries = sum(tables[key].size * len(self._instances[key]) for key in tables)
        step = max(1, _ENTRIES_AT_ONCE // entries)
        for start in range(0, len(self._first) + 2, step):
            cases = slice(start, start + step)
            findings = {instance: allowed[cases] for instance, allowed in self._findings.items()}
            answer = engine.log_derivatives(findings, wanted, self._failures.slices)
            evidence = answer.log_evidence
            if (impossible := np.isneginf(evidence)).any():
                raise self._impossible(start + int(impossible.argmax()))
            for key, table in tables.items():
                total = np.zeros((len(evidence), *table.shape))
                for instance in self._instances[key]:
                    logs = answer.values[instance].reshape(total.shape)
                    last = np.exp(np.minimum(logs - evidence[:, None, None], 700))
                    total += last
                yield cases, key, evidence, total * table, last * table

    def _impossible(self, case: int) -> NetworkError:
        name = self._failures.names[self._first[min(case, len(self._first) - 1)]]
        return NetworkError(
            f"{name} is impossible as a failure under the tables' zeros. Correct it, or the zeros."
        )

    def prior_information(self, point: _Point) -> Array:
        information = np.eye(self.size) * _RIDGE
        for key, unknown in self._unknowns.items():
            ties, start = unknown.ties, self.places[key].start
            shares, width = point.tables[key] @ ties.in_class[:, 1:], ties.shape[1]
            spread = shares[:, :, None] * (np.eye(width) - shares[:, None, :])
            blocks = ties.summed(unknown.worth[:, None] * spread.reshape(len(shares), -1))
            for group, block in enumerate(blocks):
                place = slice(start + group * width, start + (group + 1) * width)
                information[place, place] += block.reshape(width, width)
        return information

    def information(self, point: _Point) -> Array:
        """The cases' own scores give it, so the runs that nobody saw add no certainty."""
        weighted = point.scores * np.sqrt(self._often)[:, None]
        return np.asarray(weighted.T @ weighted + self.prior_information(point))

"""What was learnt from the reports: each row's counts, the intervals, and what they lean on."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from hra.analyses.variation.inputs import Changes
from hra.base.results import Shown
from hra.model.reported import Reported
from hra.model.spec import FromReports, TableSpec
from hra.network.network import Network
from hra.ratings.findings import POOR, Tagged, allowed_states, grades_of
from hra.ratings.learning import Learner, with_tables
from networks.model import Array, Instance

_Z, _STEP = 1.959963984540054, 1e-4
STEEPNESS = {"half": 0.5, "twice": 2.0}


@dataclass(frozen=True)
class Estimate:
    """With its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class LearntRow:
    """Rows that the reports cannot tell apart, as one. `given` has the parents that mark them out.

    Of the `reports` with the parents so, the factor is poor in `adverse`. They are fractions where
    a state is not seen. `prior_share` is how much of the precision is the prior's, and `worth` the
    size of a plain sample that would be as certain.
    """

    given: dict[str, tuple[str, ...]]
    reports: float
    adverse: float
    before: float
    poor: Estimate
    prior_share: float
    worth: float


@dataclass(frozen=True)
class LearntTable:
    """`elicited` names what the reports leave to its recipe."""

    rows: tuple[LearntRow, ...]
    elicited: tuple[str, ...]
    illustrative: bool


@dataclass(frozen=True)
class Leaning:
    """A probability as learnt, and if the failure's table were `half` or `twice` as steep."""

    learnt: Estimate
    half: float
    twice: float


@dataclass(frozen=True)
class Learnt:
    """`poor` is P(poor) in all runs, for each node that is learnt. `probability` is the target's,
    always by the failure's table as it is stated."""

    reports: int
    sample_size: float
    tables: dict[str, LearntTable]
    poor: dict[str, Leaning]
    probability: Leaning


@dataclass(frozen=True)
class RowReports(Shown):
    """The events whose ratings fit a row's parents: those that rate `factor` adverse, and those
    that rate it otherwise. A latent node has no factor, and no event rates it."""

    row: LearntRow
    rater: str
    factor: str | None
    adverse: tuple[str, ...]
    others: tuple[str, ...]


def reports_behind(
    network: Network, table: TableSpec, settings: FromReports, tagged: Tagged
) -> Iterator[RowReports]:
    factor, events = settings.factors.get(table.node), np.array(tagged.events)
    own = tagged.of(factor or "")
    for row in rows_of(table, table.recipe.learnt) if table.recipe.learnt else ():
        fits = np.ones(len(events), bool)
        for parent in row.given.keys() & settings.factors.keys():
            node = network.nodes[parent]
            allowed = allowed_states(node, tagged.of(settings.factors[parent]))
            fits &= allowed[:, np.isin(node.states, row.given[parent])].any(axis=1)
        adverse, others = (
            tuple(events[fits & is_so].tolist()) for is_so in (own == POOR, own > POOR)
        )
        yield RowReports(row, settings.rater, factor, adverse, others)


def learnt_of(network: Network, elicited: Network, settings: FromReports, tagged: Tagged) -> Learnt:
    tables = {t.name: (t, t.recipe.learnt) for t in network.spec.tables() if t.recipe.learnt}
    failure, state, _ = network.names().target(settings.target)
    at = network.slices - 1 if failure.slice is None else failure.slice
    nodes = {table.node: network.nodes[table.node] for table, _ in tables.values()}
    asked = {
        Instance(name, at if node.dynamic else None): grades_of(node) == 0
        for name, node in nodes.items()
    }
    asked[failure] = np.arange(network.model.size(failure)) == state
    size = next(iter(tables.values()))[1].loadings.shape[1]
    # The first case is as learnt, and each other is off along one independent error.
    normals = np.eye(size + 1, size, -1) * _STEP
    changes = Changes(size + 1, reports={n: r.nudged(normals) for n, (_, r) in tables.items()})
    varied = _probabilities(network, asked, changes)
    half, twice = (
        _probabilities(
            with_tables(elicited, Learner(elicited, settings, tagged, k).tables()), asked
        )
        for k in STEEPNESS.values()
    )
    *poor, probability = (
        Leaning(_estimate(varied[i]), float(half[i][0]), float(twice[i][0])) for i in asked
    )
    return Learnt(
        len(tagged.events),
        settings.sample_size,
        {
            name: LearntTable(tuple(rows_of(table, r)), r.elicited, table.recipe.is_illustrative)
            for name, (table, r) in tables.items()
        },
        dict(zip(nodes, poor, strict=True)),
        probability,
    )


def _probabilities(
    network: Network, asked: Mapping[Instance, Array], changes: Changes | None = None
) -> dict[Instance, Array]:
    tables = network.inputs.build(changes) if changes else None
    beliefs = network.engine.posteriors({}, list(asked), network.slices, tables=tables).values
    return {instance: beliefs[instance] @ states for instance, states in asked.items()}


def _estimate(cases: Array) -> Estimate:
    """Normal in the log odds, so that it stays between 0 and 1."""
    value = float(cases[0])
    if not 0 < value < 1:
        return Estimate(value, value, value)
    error = np.linalg.norm(cases[1:] - value) / _STEP / (value * (1 - value))
    odds = value / (1 - value) * np.exp(np.array([-_Z, _Z]) * min(error, 100))
    return Estimate(value, *(odds / (1 + odds)).tolist())


def rows_of(table: TableSpec, learnt: Reported) -> Iterator[LearntRow]:
    # It loads SciPy, which the first screen does without.
    from scipy import special

    ties, (_, own, rest) = learnt.ties, learnt.steps
    poor, before = (learnt.shares(rows)[:, 0] for rows in (learnt.rows, learnt.prior))
    ends = special.betaincinv(own[:, :1], rest[:, :1], [0.025, 0.975])
    counts, combinations = ties.summed(learnt.counts @ ties.in_class), list(table.combinations())
    for group, worth in enumerate(learnt.worth.tolist()):
        members = [combinations[row] for row in np.flatnonzero(ties.groups == group)]
        states = (tuple(dict.fromkeys(column)) for column in zip(*members, strict=True))
        yield LearntRow(
            given={p: s for p, s in zip(table.given, states, strict=True) if s != table.given[p]},
            reports=float(counts[group].sum()),
            adverse=float(counts[group, 0]),
            before=float(before[group]),
            poor=Estimate(float(poor[group]), *ends[group].tolist()),
            prior_share=float(learnt.prior_shares[group]),
            worth=worth,
        )

"""A network's factor tables, learnt from the reports as the study has them."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from math import prod

import numpy as np
from numpy.typing import NDArray

from hra.base.errors import INPUT_ERRORS, HraError
from hra.base.names import listing
from hra.model.amendments import counts_of, overriding
from hra.model.reported import Reported, Unlearnt
from hra.model.spec import PREVIOUS, FromReports, NetworkSpec, NodeSpec, TableSpec
from hra.network.network import Network
from hra.ratings.findings import (
    Tagged,
    allowed_states,
    failures_for,
    grades_of,
    node_of,
    poor_state,
    rated_nodes,
)
from hra.ratings.ratings import Ratings
from hra.ratings.reports import Reports
from hra.ratings.root_priors import are_out_of_date, poor_beliefs
from hra.store.store import Store
from networks import truncated
from networks.inference import Engine
from networks.model import Array, Instance, Model, TableKey, reachable, too_wide

Classes = dict[str, NDArray[np.int64]]

# A table is the reports' own if the prior gives at most this share of its precision.
_PRIOR_SHARE = 0.2
# It takes three graded signs to tell a latent factor's nominal from its good.
_FEWEST_SIGNS = 3
# A latent factor must be poor, and not poor, in this share of the reports.
_LEAST_SHARE = 0.01
# A difference in probability that is more than noise.
_PLAIN = 0.1
_MOST_PASSES, _SETTLED, _ROUGHLY = 30, 1e-8, 0.01
_OUT_OF_DATE = "The ratings have changed since the priors were set. Set them again."
_RESULTS_KEPT = 16
_results: dict[tuple[str, str], dict[TableKey, Reported]] = {}


def with_reports(store: Store, network: Network) -> Network:
    """If the ratings no longer do, it needs input and says why."""
    settings = network.spec.from_reports
    if settings is None or not network.nodes:
        # Priors that were set once stay as they are, so their ratings are no input of a result.
        with store.no_input():
            if are_out_of_date(store, network.spec):
                network.from_study = (_OUT_OF_DATE,)
        return network
    try:
        return learnt_network(store, network, settings)
    except INPUT_ERRORS as error:
        node = next((n for n in settings.factors if n in network.nodes), next(iter(network.nodes)))
        why = (
            f"The tables of {network.name} cannot be learnt from the reports. "
            f"{str(error).rstrip('.')}. "
            "Or go back to the elicited tables: hra priors --set elicited"
        )
        return with_tables(network, {(node, "initial"): Unlearnt(why)})


def learnt_network(store: Store, network: Network, settings: FromReports) -> Network:
    failures = failures_for(store, settings)
    if network.needs_input:
        return network
    # A saved case is edited often, and moves no table. Nor does the name of a copy.
    bare = Network(network.spec.model_copy(update={"cases": {}, "name": ""}), network.judgments)
    key = bare.content_hash(), failures.fingerprint()
    if (tables := _results.get(key)) is None:
        if len(_results) >= _RESULTS_KEPT:
            _results.clear()
        tables = _results[key] = Learner(network, settings, failures).tables()
    learnt = with_tables(network, tables)
    learnt.from_study = tuple(_cautions(learnt.spec, settings, failures))
    with store.no_input():
        if others := listing(Ratings(store, Reports(store)).apart_from(settings.rater)):
            learnt.from_study += (
                f"The ratings by {others} are not in its tables, "
                f"which follow those by {settings.rater}.",
            )
    return learnt


def _cautions(spec: NetworkSpec, settings: FromReports, failures: Tagged) -> Iterator[str]:
    if failures.aviation:
        yield "Its factors' tables are learnt from aviation reports, and may not hold elsewhere."
    if failures.synthetic:
        yield "Its factors' tables are learnt from synthetic ratings."
    rated = rated_nodes(spec, failures, node_of(settings.target))
    if idle := listing(node for node in rated if not spec.nodes[node].learnt):
        yield f"These factors are rated, but their tables are not learnt from the ratings: {idle}."
    latent = latent_nodes(spec, settings) - rated.keys()
    if held := listing(sorted(node for node in latent if not spec.nodes[node].learnt)):
        yield f"The latent {held} stays as elicited, as the ratings below it do not bear it out."


def _flat(table: TableSpec, source: str = "") -> TableSpec:
    row = (1 / len(table.states),) * len(table.states)
    return table.amended(table=(row,) * prod(table.shape[:-1]), source=source, draft=None)


def with_flat_tables(spec: NetworkSpec) -> NetworkSpec:
    """Its nodes with states, for reading a target before the tables are there."""
    nodes = {
        name: NodeSpec(states=node.states, dynamic=node.dynamic, label=node.label)
        for name, node in spec.nodes.items()
        if node.kind == "chance"
    }
    outline = NetworkSpec(nodes=nodes, slices=spec.slices)
    for table in list(outline.tables()):
        outline = outline.with_table(_flat(table))
    return outline


def with_flat_priors(spec: NetworkSpec, settings: FromReports) -> NetworkSpec:
    """For each rated factor without a recipe. Only a recipe can say what an unseen parent does."""
    for node in settings.factors:
        table = next(spec.tables(node))
        if not table.recipe.intended and table.given.keys() <= settings.factors.keys():
            spec = spec.with_table(_flat(table, "a uniform prior"))
    return spec


def with_tables(network: Network, tables: Mapping[TableKey, Reported | Unlearnt]) -> Network:
    spec = network.spec
    for table in network.spec.tables():
        if reported := tables.get((table.node, table.which)):
            spec = spec.with_table(table.amended(reported=reported))
    return Network(spec, network.judgments, network.revision)


def above(spec: NetworkSpec, nodes: Collection[str]) -> set[str]:
    """Those nodes too."""
    return reachable(nodes, lambda name: (*spec.nodes[name].parents, *spec.nodes[name].previous))


def latent_nodes(spec: NetworkSpec, settings: FromReports) -> set[str]:
    """The unrated nodes above rated ones, which show only through those."""
    outcome = node_of(settings.target)
    unrated = above(spec, settings.factors) - {*settings.factors, *settings.held, outcome}
    return {
        name
        for name in unrated
        if poor_state(spec.nodes[name]) and is_learnable(next(spec.tables(name)))
    }


@dataclass(frozen=True)
class _Stage:
    """One fit, and the tables that are taken from it."""

    fit: truncated.Fit
    unknowns: dict[TableKey, truncated.Unknown]


class Learner:
    """`steepness` is a power on the failure's probabilities, for seeing how much rests on them."""

    def __init__(
        self, network: Network, settings: FromReports, failures: Tagged, steepness: float = 1
    ) -> None:
        self._network, self._settings, self._failures = network, settings, failures
        self._steepness, spec = steepness, network.spec
        self._close = truncated.CLOSE if steepness == 1 else _ROUGHLY
        if lost := [node for node in settings.factors if not poor_state(spec.nodes.get(node))]:
            raise HraError(
                f"There is no longer a node {listing(lost)} with a state poor. "
                "Learn them again: hra priors --set learn"
            )
        self._failure, self._state, _ = network.names().target(settings.target)
        self._nodes = above(spec, [*settings.factors, self._failure.node])
        if decisions := sorted(n for n in self._nodes if spec.nodes[n].kind != "chance"):
            raise HraError(
                f"The reports do not say how {listing(decisions)} was decided. "
                "Learn on a network without decisions above the failure and the factors."
            )
        self._latent = latent_nodes(spec, settings)
        self._require_failure()

    def _require_failure(self) -> None:
        """With the wrong state as the failure, the correction would run the wrong way."""
        network, nodes = self._network, self._settings.factors
        target = self._settings.target
        before, given = (poor_beliefs(network, nodes, target, failed) for failed in (False, True))
        if all(given[node] <= before[node] * (1 + 1e-9) for node in nodes):
            raise HraError(
                f"{target} makes none of {listing(nodes)} likelier to be poor, so it cannot be "
                "the failure that the reports tell of. Name that one as the target."
            )

    def tables(self) -> dict[TableKey, Reported]:
        """A latent factor is held as elicited where it would vanish, or its states would swap."""
        latent = set(self._latent)
        while True:
            classes = self._classes(latent)
            tables = self._learn(classes)
            lost = {
                node
                for node in latent
                if _has_vanished(tables[node, "initial"])
                or self._has_swapped(node, classes, tables)
            }
            if not lost:
                return tables
            latent -= lost

    def _classes(self, latent: Collection[str]) -> Classes:
        """For each node that is learnt, which of its states the reports can tell apart."""
        nodes, factors = self._network.nodes, self._settings.factors
        graded = {node for node, factor in factors.items() if self._failures.is_graded(factor)}
        graded |= {
            node
            for node in latent
            if sum(node in nodes[sign].parents for sign in graded) >= _FEWEST_SIGNS
        }
        return {
            n: grades_of(nodes[n]).clip(0, 2 if n in graded else 1) for n in {*factors, *latent}
        }

    def _unknown(self, table: TableSpec, classes: Classes) -> truncated.Unknown:
        """A report is of one moment, so rows that differ only in the slice before move together."""
        axes = [classes.get(p, np.zeros(len(states), int)) for p, states in table.given.items()]
        kinds = [tuple(row) for row in product(*(axis.tolist() for axis in axes))]
        is_free = (overriding(table) < 0).ravel().tolist()
        free = sorted({kind for kind, counts in zip(kinds, is_free, strict=True) if counts})
        numbers = {kind: number for number, kind in enumerate(free)}
        groups = np.where(is_free, [numbers.get(kind, 0) for kind in kinds], truncated.FIXED)
        prior = self._network.table(table.node, table.is_transition).reshape(len(kinds), -1)
        # Rows that move together are one row's worth, and data from elsewhere counts in full.
        worth = self._settings.sample_size / np.bincount(groups + 1)[groups + 1]
        worth += counts_of(table).sum(axis=-1).ravel()
        return truncated.Unknown(prior, worth, truncated.Ties(groups, classes[table.node]))

    def _learn(self, classes: Classes) -> dict[TableKey, Reported]:
        """A report does not say how long the situation had lasted. So a dynamic factor's first
        table makes the reports hold at the first slice, and its transition at a later one."""
        network, at = self._network, self._failure.slice
        unknowns = {
            (table.node, table.which): self._unknown(table, classes)
            for table in network.spec.tables()
            if table.node in classes and is_learnable(table)
        }
        if not unknowns:
            raise HraError("Every row of the rated factors is overridden, or fitted to a marginal.")
        later = at or network.slices - 1
        transitions = {key for key in unknowns if key[1] == "transition"}
        firsts = {k for k in unknowns if k[1] == "initial" and network.nodes[k[0]].transition}
        if at == 0 or not later:
            wanted = [(0, unknowns.keys() - transitions), (later, transitions if later else set())]
        else:
            wanted = [(0, unknowns.keys() - transitions if firsts else set())]
            wanted.append((later, unknowns.keys() - firsts))
        stages: dict[int, _Stage] = {}
        odds: dict[TableKey, Array] = {}
        tables: dict[TableKey, Reported] = {}
        for _ in range(_MOST_PASSES):
            before = dict(odds)
            for slice_, keys in wanted:
                if chosen := {key: unknown for key, unknown in unknowns.items() if key in keys}:
                    engine = self._engine(with_tables(network, tables) if tables else network)
                    fit = truncated.fit(engine, self._cases(slice_), chosen, odds, self._close)
                    stages[slice_] = _Stage(fit, chosen)
                    odds |= fit.odds
                    tables = dict(self._reported(stages.values(), classes))
            # A table that is fitted to a marginal moves with the learnt ones above it.
            if not network.fitting.above & classes.keys() or (
                before and all(np.allclose(before[k], odds[k], 0, _SETTLED) for k in odds)
            ):
                break
        return tables

    def _engine(self, network: Network) -> Engine:
        model = network.in_full().model
        nodes = {name: node for name, node in model.nodes.items() if name in self._nodes}
        if wide := next((node for node in nodes.values() if node.wide), None):
            raise HraError(too_wide(wide.name, len(wide.given("transition"))))
        if self._steepness != 1:
            node = nodes[self._failure.node]
            later = None if node.transition is None else self._steeper(node.transition)
            nodes[node.name] = replace(node, table=self._steeper(node.table), transition=later)
        return Engine(Model(list(nodes.values()), network.slices), network.engine.budget)

    def _steeper(self, table: Array) -> Array:
        """Only the ratios between the failure's probabilities bear on what is learnt."""
        from elicitation.distributions import with_share

        fails = table[..., self._state]
        largest = fails.max() or 1
        return with_share(table, self._state, largest * (fails / largest) ** self._steepness)

    def _cases(self, slice_: int) -> truncated.Failures:
        nodes, failures = self._network.nodes, self._failures

        def instance(node: str) -> Instance:
            return Instance(node, slice_ if nodes[node].dynamic else None)

        allowed = {
            instance(node): allowed_states(nodes[node], failures.of(factor))
            for node, factor in self._settings.factors.items()
        }
        failure = instance(self._failure.node)
        return truncated.Failures(slice_ + 1, failure, self._state, allowed, failures.events)

    def _reported(
        self, stages: Iterable[_Stage], classes: Classes
    ) -> Iterator[tuple[TableKey, Reported]]:
        last = {key: stage for stage in stages for key in stage.unknowns}
        sizes = {key: stage.fit.odds[key].size for key, stage in last.items()}
        ends = dict(zip(sizes, np.cumsum(list(sizes.values())).tolist(), strict=True))
        places = {key: slice(end - sizes[key], end) for key, end in ends.items()}
        covariance = np.zeros((sum(sizes.values()),) * 2)
        for one, other in product(last, repeat=2):
            if last[one] is last[other]:
                fit = last[one].fit
                part = fit.covariance[fit.places[one], fit.places[other]]
                covariance[places[one], places[other]] = part
        # Of all roots of a matrix, the symmetric one does not depend on the order of the nodes.
        variances, axes = np.linalg.eigh(covariance)
        root = (axes * np.sqrt(variances.clip(0))) @ axes.T
        source = f"{self._failures.text}, rated by {self._settings.rater}"
        for key, stage in last.items():
            fit, unknown = stage.fit, stage.unknowns[key]
            ties, usage = unknown.ties, fit.usage[key]
            prior_share = float(ties.summed(usage[:, None])[:, 0] @ fit.prior_shares[key])
            table = self._network.table_spec(key[0], key[1] == "transition")
            yield (
                key,
                Reported(
                    source=source,
                    prior=unknown.prior,
                    rows=ties.tilted(unknown.prior, fit.odds[key]),
                    ties=ties,
                    usage=usage,
                    counts=fit.counts[key],
                    loadings=root[places[key]],
                    prior_shares=fit.prior_shares[key],
                    prior_worth=ties.summed(unknown.worth[:, None]),
                    elicited=tuple(_left_to_recipe(table, classes, prior_share)),
                ),
            )

    def _has_swapped(
        self, node: str, classes: Classes, tables: Mapping[TableKey, Reported]
    ) -> bool:
        """Whether a worse state now does the opposite of what it did: over all its signs, or
        plainly to one."""
        agreement = np.zeros(classes[node].max())
        for table in self._network.spec.tables():
            if node in table.given and (learnt := tables.get((table.node, table.which))):
                axis = list(table.given).index(node)
                steps = []
                for rows in (learnt.prior, learnt.rows):
                    badness = (rows @ -classes[table.node]).reshape(table.sizes)
                    by_state = np.moveaxis(badness, axis, 0).reshape(table.sizes[axis], -1).mean(1)
                    means = np.bincount(classes[node], by_state) / np.bincount(classes[node])
                    steps.append(np.diff(means))
                if (np.sign(steps[0]) * steps[1] < -_PLAIN).any():
                    return True
                agreement += steps[0] * steps[1]
        return bool((agreement < 0).any())


def _has_vanished(learnt: Reported) -> bool:
    """Signs that do not go together are fitted best by a factor that is never poor, which would
    take its part out of the failure however often they are adverse."""
    poor = (learnt.counts @ learnt.ties.in_class[:, 0]).sum() / learnt.counts.sum()
    return bool(min(poor, 1 - poor) < _LEAST_SHARE)


def is_learnable(table: TableSpec) -> bool:
    """A stated marginal has the last word, and a persistent transition follows the first table."""
    return not (table.marginal or table.recipe.persistent) and bool((overriding(table) < 0).any())


def _left_to_recipe(table: TableSpec, classes: Classes, prior_share: float) -> Iterator[str]:
    def is_blurred(node: str) -> bool:
        return node not in classes or len({*classes[node].tolist()}) < len(classes[node])

    if is_blurred(table.node):
        own = classes[table.node]
        alike = [s for s, c in zip(table.states, own, strict=True) if (own == c).sum() > 1]
        yield f"the split between {listing(alike)}"
    parents = [parent for parent in table.given if not parent.endswith(PREVIOUS)]
    if blurred := list(filter(is_blurred, parents)):
        yield f"part of the effect of {listing(blurred)}"
    if len(parents) < len(table.given):
        yield "how long a state lasts"
    if prior_share > _PRIOR_SHARE:
        yield f"{prior_share:.0%} of its precision"

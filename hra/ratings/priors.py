"""Checking a network's priors against the reports, and setting them from those."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

import numpy as np

from event_reports.records import ASRS, Level, Rating
from event_reports.shares import Share, adverse_share
from hra.analyses.requests import default_target
from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.parameters import Ask
from hra.network.network import Network
from hra.network.networks import Networks
from hra.ratings.importing.rating_table import to_failure
from hra.ratings.kinds import PRIORS, PriorSettings
from hra.ratings.ratings import Rater, Ratings
from hra.ratings.reports import Reports
from hra.store.store import Store

PriorRows = dict[str, tuple[float, ...]]

_FEW_EVENTS, _MOST_ROUNDS, _CLOSE = 30, 500, 1e-10
_USE = Ask(
    "Set",
    "fit moves the root priors until the model gives the shares among failures. "
    "direct takes those shares themselves, which overstates the priors and needs a reason.",
    flag="--set",
    empty="only check",
)
_TARGET = Ask(
    "The failure",
    "The failure in the model.",
    metavar="NODE=STATE",
    empty="as recorded, or the last leaf's first state",
)
_FAILURE = Ask("Tagged as", "Count the events with this tag.", empty="as recorded, or any")
_FACTORS = Ask("Only", "Set only this factor.", flag="--factor", metavar="NAME", empty="all roots")


@dataclass(frozen=True)
class FactorPrior:
    """Shares are among the events tagged with the failure. `before` is the prior that was
    replaced, if this one was set from them."""

    of_all: Share
    of_mentions: Share
    prior: float
    given_failure: float
    before: float | None

    @property
    def misfit(self) -> float | None:
        return None if self.of_all.share is None else self.given_failure - self.of_all.share


@dataclass(frozen=True)
class PriorCheck:
    """`probability` is the target's, and `probability_before` that under the replaced priors."""

    network: str
    rater: str
    target: str
    failure: str | None
    use: str
    events: int
    factors: dict[str, FactorPrior]
    probability: float
    probability_before: float | None
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        factors = {name: asdict(f) | {"misfit": f.misfit} for name, f in self.factors.items()}
        return vars(self) | {"factors": factors}


class Priors:
    def __init__(
        self, store: Store, reports: Reports, ratings: Ratings, networks: Networks
    ) -> None:
        self._store, self._reports = store, reports
        self._ratings, self._networks = ratings, networks

    def recorded(self, network: str | None = None) -> PriorSettings | None:
        return self._store.get(PRIORS, self._networks.choose(network))

    def in_force(self, network: str | None = None) -> list[str]:
        """The nodes whose priors are still those that were set from the reports."""
        settings, nodes = self.recorded(network), self._networks.spec(network).nodes
        tables = settings.tables if settings else {}
        return [node for node in tables if node in nodes and nodes[node].table == (tables[node],)]

    def out_of_date(self, network: str | None = None) -> bool:
        settings = self.recorded(network)
        if settings is None or not self.in_force(network):
            return False
        return settings.ratings != self._ratings.fingerprint(settings.rater)

    def _settings(
        self, model: Network, rater: str | None, target: str | None, failure: str | None
    ) -> PriorSettings:
        """What is not given is as recorded."""
        if old := self.recorded(model.name):
            rater, target = rater or old.rater, target or old.target
            failure = failure or old.failure
        chosen = {
            "rater": self._ratings.choose_rater(rater),
            "target": model.names().target(target or default_target(model))[2],
            "failure": to_failure(failure) if failure and failure != "any" else None,
        }
        if chosen["failure"] == "none":
            raise HraError("Priors are compared with failures. Name a level, or any.")
        return PriorSettings.model_validate((vars(old) if old else {}) | chosen)

    def check(
        self,
        network: str | None = None,
        rater: str | None = None,
        target: str | None = None,
        failure: str | None = None,
        record: bool = False,
        reason: str = "",
    ) -> PriorCheck:
        """The model's P(poor | target), beside the shares among events tagged with `failure`."""
        with self._store.snapshot():
            model = self._networks.get(network)
            settings = self._settings(model, rater, target, failure)
            check = self._check(model, settings)
        if record:
            if self.in_force(model.name) and settings != self.recorded(model.name):
                raise HraError(
                    "The priors were set from other reports or settings. Set them again."
                )
            summary = f"Record the check of the priors of {model.name}"
            with self._store.action(summary, reason) as change:
                change.put(PRIORS, model.name, settings)
        return check

    def set(
        self,
        use: Literal["fit", "direct"],
        network: str | None = None,
        rater: str | None = None,
        target: str | None = None,
        failure: str | None = None,
        factors: Sequence[str] | None = None,
        reason: str = "",
    ) -> PriorCheck:
        """Sets the root factors' priors: fitted to give the shares, or the shares themselves."""
        if use not in ("fit", "direct"):
            raise HraError(f"Priors are set by fit or direct, and not by {use}.")
        if use == "direct" and not reason.strip():
            raise HraError(
                "Shares among failures overstate how often a factor is poor. "
                "To use them as priors all the same, give the reason."
            )
        with self._store.action("", reason) as change:
            model = self._networks.get(network)
            settings = self._settings(model, rater, target, failure)
            check = self._check(model, settings)
            shares = _usable(model, check, factors)
            if kept := [node for node in self.in_force(model.name) if node not in shares]:
                raise HraError(
                    f"The priors of {listing(kept)} are from the reports too. Name those as well."
                )
            if use == "fit":
                how, tables = "Fitted to", _fit(model, shares, settings.target)
            else:
                how = "Taken directly from"
                tables = {node: _with_poor(model, node, share) for node, share in shares.items()}
            source = f"{how} the shares among {check.events:,} failures, rated by {settings.rater}"
            before = {node: tuple(model.table(node).tolist()) for node in tables}
            before.update({node: settings.before[node] for node in self.in_force(model.name)})
            model = self._networks.save(_with_tables(model, tables, source))
            fingerprint = self._ratings.fingerprint(settings.rater)
            update = {"use": use, "tables": tables, "before": before, "ratings": fingerprint}
            change.put(PRIORS, model.name, settings := settings.model_copy(update=update))
            change.summary = f"{model.name}: the priors of {listing(tables)}. {source}"
            return self._check(model, settings)

    def check_or_set(
        self,
        use: Annotated[Literal["fit", "direct"] | None, _USE] = None,
        target: Annotated[str | None, _TARGET] = None,
        failure: Annotated[Literal["any", Level] | None, _FAILURE] = None,
        rater: Rater = None,
        factors: Annotated[Sequence[str], _FACTORS] = (),
        record: Annotated[bool, Ask("Record", "Put the check in the report.")] = False,
        network: str | None = None,
        reason: Annotated[str, Ask("Reason")] = "",
    ) -> PriorCheck:
        if use:
            return self.set(use, network, rater, target, failure, factors, reason)
        if factors:
            raise HraError("`factors` has no effect without `use`. Leave it out.")
        if reason and not record:
            raise HraError("`reason` has no effect without `use` or `record`. Leave it out.")
        return self.check(network, rater, target, failure, record, reason)

    def _failures(self, settings: PriorSettings) -> dict[str, Rating]:
        """The ratings of the events that are tagged with the failure."""
        failures = {
            event: rating
            for event, rating in self._ratings.by_event(settings.rater).items()
            if rating.is_failure and settings.failure in (None, rating.failure)
        }
        if not failures:
            raise HraError(
                f"{settings.rater} has tagged no event with a failure of "
                f"{settings.failure or 'awareness'}. Tag those that are, as only they count."
            )
        return failures

    def _check(self, model: Network, settings: PriorSettings) -> PriorCheck:
        failures, target = self._failures(settings), settings.target
        outcome, state = target.split("=", 1)
        poor = _poor_states(model, self._ratings.taxonomy.ids, outcome.partition("@")[0])
        guessed = [node for node in poor if poor[node].casefold() != "poor"]
        prior = _poor_beliefs(model, poor, target, failed=False)
        posterior = _poor_beliefs(model, poor, target, failed=True)
        # The worst state cannot be one that the failure makes less likely.
        if backwards := [node for node in guessed if posterior[node] < prior[node] * (1 - 1e-9)]:
            raise HraError(
                f"{listing(backwards)}: no state is called poor, and the first is not the worst, "
                f"since {target} makes it less likely. Call the worst state poor, or put it first."
            )
        replaced = {node: settings.before[node] for node in self.in_force(model.name)}
        earlier = _with_tables(model, replaced, "")
        before = _poor_beliefs(earlier, replaced, target, failed=False) if replaced else {}
        notes = [*model.cautions, *self._ratings.cautions(settings.rater)]
        if len(failures) < _FEW_EVENTS:
            notes.append(f"{len(failures)} event(s) are too few to set priors by.")
        has_asrs = ASRS in self._reports.sources()
        if has_asrs and failures.keys() & self._reports.search(source=ASRS):
            notes.append("These reports are from aviation. Their shares may not hold elsewhere.")
        if guessed:
            guesses = listing(f"{node} = {poor[node]}" for node in guessed)
            notes.append(f"The first state is taken to mean poor: {guesses}.")
        if self.out_of_date(model.name):
            notes.append("The ratings have changed since the priors were set. Set them again.")
        factors = {
            node: FactorPrior(
                adverse_share(failures.values(), node),
                adverse_share(failures.values(), node, mentioned=True),
                prior[node],
                posterior[node],
                before.get(node),
            )
            for node in poor
        }
        return PriorCheck(
            model.name,
            settings.rater,
            target,
            settings.failure,
            settings.use if replaced else "check",
            len(failures),
            factors,
            model.infer(targets=outcome).marginals[outcome][state],
            earlier.infer(targets=outcome).marginals[outcome][state] if replaced else None,
            tuple(notes),
        )


def _poor_states(model: Network, factors: Sequence[str], outcome: str) -> dict[str, str]:
    """For each node that is named as a factor, the state that means poor."""
    states = {f: state for f in factors if f != outcome and (state := _poor_state(model, f))}
    if not states:
        raise HraError(
            f"No node of {model.name} is named as a factor and has a state poor. "
            f"The factors are: {listing(factors)}."
        )
    return states


def _usable(model: Network, check: PriorCheck, factors: Sequence[str] | None) -> dict[str, float]:
    """The share for each root whose prior is to be set."""
    roots = {
        node: factor.of_all.share
        for node, factor in check.factors.items()
        if _is_root(model, node) and factor.of_all.share is not None
    }
    strays = [node for node in factors or () if node not in roots]
    if strays or not roots:
        stray = strays[0] if strays else "any factor"
        raise HraError(
            f"The prior of {stray} cannot be set: that takes a rated factor without parents. "
            f"{model.name} has {listing(roots) or 'none'}."
        )
    shares = {node: roots[node] for node in factors or roots}
    if extreme := [node for node, share in shares.items() if share in (0, 1)]:
        raise HraError(
            f"{listing(extreme)}: adverse in none or all of the events, "
            "which would rule a state out for ever. "
            "Rate more reports, or name the other factors with --factor."
        )
    return shares


def _poor_state(network: Network, node: str) -> str | None:
    """The state that grades 1 and 2 stand for: `poor`, or else the worst of two or three."""
    spec = network.nodes.get(node)
    if spec is None or spec.kind != "chance":
        return None
    named = [state for state in spec.states if state.casefold() == "poor"]
    return next(iter(named), spec.states[0] if len(spec.states) in (2, 3) else None)


def _is_root(network: Network, node: str) -> bool:
    spec = network.nodes[node]
    return not spec.parents and spec.transition is None and bool(spec.table) and not spec.is_amended


def _poor_beliefs(
    network: Network, nodes: Iterable[str], target: str, failed: bool
) -> dict[str, float]:
    """P(poor), before or given the failure. A dynamic node is taken at the failure's slice."""
    at = network.names().target(target)[0].slice
    at = network.slices - 1 if at is None else at
    names = {node: f"{node}@{at}" if network.nodes[node].dynamic else node for node in nodes}
    beliefs = network.infer([target] if failed else [], names.values()).marginals
    return {node: beliefs[name][_poor_state(network, node) or ""] for node, name in names.items()}


def _with_poor(network: Network, node: str, share: float) -> tuple[float, ...]:
    """The node's prior with this much on poor, and the other states in their proportions."""
    # It loads SciPy, which the first screen does without.
    from elicitation.distributions import with_share

    poor = network.nodes[node].states.index(_poor_state(network, node))
    return tuple(with_share(network.table(node), poor, np.asarray(share)).tolist())


def _with_tables(network: Network, tables: PriorRows, source: str) -> Network:
    for node, row in tables.items():
        network = network.set_recipe(node, {"table": row, "source": source})
    return network


def _fit(network: Network, shares: Mapping[str, float], target: str) -> PriorRows:
    """Priors under which each root is poor in that share of failures.

    Each in turn is scaled by the odds wanted over the odds that it has, until none moves.
    """
    tables: PriorRows = {}
    for _ in range(_MOST_ROUNDS):
        largest = 0.0
        for node, share in shares.items():
            prior = _poor_beliefs(network, [node], target, failed=False)[node]
            posterior = _poor_beliefs(network, [node], target, failed=True)[node]
            if not 0 < posterior < 1:
                raise HraError(
                    f"Given {target}, "
                    f"{node} is poor with probability {posterior:g} whatever its prior. "
                    "Change the zeros that make it so."
                )
            poor, other = prior * share / posterior, (1 - prior) * (1 - share) / (1 - posterior)
            tables[node] = _with_poor(network, node, poor / (poor + other))
            network = network.set_recipe(node, {"table": tables[node]})
            largest = max(largest, abs(posterior - share))
        if largest < _CLOSE:
            return tables
    raise HraError(f"No priors of {listing(shares)} give these shares together. Fit fewer factors.")

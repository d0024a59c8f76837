"""Checking a network's priors against the reports, and setting them from those."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from event_reports.shares import Share, adverse_share
from hra.analyses.requests import default_target
from hra.base.errors import HraError
from hra.base.names import listing
from hra.model.network import Network
from hra.network.networks import Networks
from hra.ratings import prior_fitting as priors
from hra.ratings.importing.rating_table import to_failure
from hra.ratings.kinds import PRIORS, PriorSettings
from hra.ratings.ratings import Ratings
from hra.ratings.reports import Reports
from hra.ratings.sources import asrs
from hra.store.store import Store

_FEW_EVENTS = 30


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
        return [
            node for node, row in tables.items() if node in nodes and nodes[node].table == (row,)
        ]

    def out_of_date(self, network: str | None = None) -> bool:
        settings = self.recorded(network)
        if settings is None or not self.in_force(network):
            return False
        return settings.ratings != self._ratings.fingerprint(settings.rater)

    def _settings(
        self, model: Network, rater: str | None, target: str | None, failure: str | None
    ) -> PriorSettings:
        """What is not given is as recorded."""
        old = self.recorded(model.name)
        if old:
            rater, target, failure = (
                rater or old.rater,
                target or old.target,
                failure or old.failure,
            )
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
            found = self._check(model, settings)
        if record:
            old = self.recorded(model.name)
            if old and self.in_force(model.name) and settings != old:
                raise HraError(
                    "The priors were set from other reports or settings. Set them again."
                )
            with self._store.action(
                f"Record the check of the priors of {model.name}", reason
            ) as change:
                change.put(PRIORS, model.name, settings)
        return found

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
                "Shares among failures overstate how often a factor is poor. To use them as "
                "priors all the same, give the reason."
            )
        with self._store.action("", reason) as change:
            model = self._networks.get(network)
            settings = self._settings(model, rater, target, failure)
            check = self._check(model, settings)
            shares = _usable(model, check, factors)
            kept = [node for node in self.in_force(model.name) if node not in shares]
            if kept:
                raise HraError(
                    f"The priors of {listing(kept)} are from the reports too. Name those as well."
                )
            tables = (
                priors.fit(model, shares, settings.target)
                if use == "fit"
                else {node: priors.with_poor(model, node, share) for node, share in shares.items()}
            )
            how = "Fitted to" if use == "fit" else "Taken directly from"
            source = f"{how} the shares among {check.events:,} failures, rated by {settings.rater}"
            before = {node: tuple(model.table(node).tolist()) for node in tables}
            before.update({node: settings.before[node] for node in self.in_force(model.name)})
            model = self._networks.save(priors.with_tables(model, tables, source))
            fingerprint = self._ratings.fingerprint(settings.rater)
            update = {"use": use, "tables": tables, "before": before, "ratings": fingerprint}
            change.put(PRIORS, model.name, settings := settings.model_copy(update=update))
            change.summary = f"{model.name}: the priors of {listing(tables)}. {source}"
            return self._check(model, settings)

    def _check(self, model: Network, settings: PriorSettings) -> PriorCheck:
        tagged = {
            event: each
            for event, each in self._ratings.by_event(settings.rater).items()
            if each.failure not in (None, "none") and settings.failure in (None, each.failure)
        }
        if not tagged:
            raise HraError(
                f"{settings.rater} has tagged no event with a failure of "
                f"{settings.failure or 'awareness'}. Tag those that are, as only they count."
            )
        target, ids = settings.target, self._ratings.taxonomy.ids
        outcome, state = target.split("=", 1)
        nodes = [f for f in ids if priors.poor_state(model, f) and f != outcome.partition("@")[0]]
        if not nodes:
            raise HraError(
                f"No node of {model.name} is named as a factor and has a state poor. The factors "
                f"are: {listing(ids)}."
            )
        prior, posterior = (priors.poor_beliefs(model, nodes, target, f) for f in (False, True))
        # The worst state cannot be one that the failure makes less likely.
        backwards = [
            node
            for node in nodes
            if (priors.poor_state(model, node) or "").casefold() != "poor"
            and posterior[node] < prior[node] * (1 - 1e-9)
        ]
        if backwards:
            raise HraError(
                f"{listing(backwards)}: no state is called poor, and the first is not the worst, "
                f"since {target} makes it less likely. Call the worst state poor, or put it first."
            )
        replaced = {node: settings.before[node] for node in self.in_force(model.name)}
        earlier = priors.with_tables(model, replaced, "")
        before = priors.poor_beliefs(earlier, replaced, target, False) if replaced else {}
        notes = [*model.cautions, *self._ratings.cautions(settings.rater)]
        if len(tagged) < _FEW_EVENTS:
            notes.append(f"{len(tagged)} event(s) are too few to set priors by.")
        if asrs.FORMAT in self._reports.sources() and tagged.keys() & self._reports.search(
            source=asrs.FORMAT
        ):
            notes.append("These reports are from aviation. Their shares may not hold elsewhere.")
        if guessed := [
            f"{n} = {s}"
            for n in nodes
            if (s := priors.poor_state(model, n) or "").casefold() != "poor"
        ]:
            notes.append(f"The first state is taken to mean poor: {listing(guessed)}.")
        if self.out_of_date(model.name):
            notes.append("The ratings have changed since the priors were set. Set them again.")
        shares = {n: [adverse_share(tagged.values(), n, m) for m in (False, True)] for n in nodes}
        return PriorCheck(
            model.name,
            settings.rater,
            target,
            settings.failure,
            settings.use if replaced else "check",
            len(tagged),
            {
                n: FactorPrior(shares[n][0], shares[n][1], prior[n], posterior[n], before.get(n))
                for n in nodes
            },
            model.infer(targets=outcome).marginals[outcome][state],
            earlier.infer(targets=outcome).marginals[outcome][state] if replaced else None,
            tuple(notes),
        )


def _usable(model: Network, check: PriorCheck, factors: Sequence[str] | None) -> dict[str, float]:
    roots = {
        node: each.of_all.share
        for node, each in check.factors.items()
        if priors.is_root(model, node) and each.of_all.share is not None
    }
    if strays := [node for node in factors or () if node not in roots] or ["any factor"] * (
        not roots
    ):
        raise HraError(
            f"The prior of {strays[0]} cannot be set: that takes a rated factor without parents. "
            f"{model.name} has {listing(roots) or 'none'}."
        )
    shares = {node: roots[node] for node in factors or roots}
    if extreme := [node for node, share in shares.items() if share in (0, 1)]:
        raise HraError(
            f"{listing(extreme)}: adverse in none or all of the events, which would rule a state "
            "out for ever. Rate more reports, or name the other factors with --factor."
        )
    return shares

"""Checking a network against the reports, and setting its tables from those."""

from collections.abc import Sequence
from typing import Annotated, Literal, get_args

from event_reports.records import Level
from hra.analyses.requests import default_target
from hra.base.errors import INPUT_ERRORS, HraError
from hra.base.names import listing
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.validation import validated
from hra.model.spec import USUAL_SAMPLE_SIZE, FromReports
from hra.network.kinds import NETWORK
from hra.network.network import Network
from hra.network.networks import Networks
from hra.ratings.findings import (
    TAGGED,
    failures_for,
    never_adverse,
    node_of,
    rated_nodes,
)
from hra.ratings.importing.rating_table import to_failure
from hra.ratings.kinds import PRIORS, PriorSettings
from hra.ratings.learning import learnt_network, with_flat_priors, with_flat_tables
from hra.ratings.learnt_tables import RowReports, reports_behind
from hra.ratings.prior_check import PriorCheck, check_priors
from hra.ratings.ratings import Rater, Ratings
from hra.ratings.root_priors import (
    are_out_of_date,
    fitted_priors,
    priors_in_force,
    with_poor,
    with_priors,
)
from hra.store.store import Change, Store

Use = Literal["fit", "direct", "learn", "elicited"]

_USE = Ask(
    "Set",
    "learn fits the tables of all rated factors, which then follow the ratings. "
    "fit moves the root priors until the model gives the shares among failures. "
    "direct takes those shares themselves, which overstates the priors and needs a reason. "
    "elicited goes back to the tables as they were.",
    flag="--set",
    empty="only check",
)
_SAMPLE_SIZE = Ask(
    "Prior worth",
    "With learn: how many cases an elicited row counts for.",
    empty="as before, or 10",
)
_TARGET = Ask(
    "The failure",
    "The failure in the model.",
    metavar="NODE=STATE",
    empty="as recorded, or the last leaf's first state",
)
_FAILURE = Ask("Tagged as", "Count the events with this tag.", empty="as recorded, or any")
_FACTORS = Ask("Only", "Set only this factor.", flag="--factor", metavar="NAME", empty="all")


@public
class Priors:
    def __init__(self, store: Store, ratings: Ratings, networks: Networks) -> None:
        self._store, self._ratings, self._networks = store, ratings, networks

    def recorded(self, network: str | None = None) -> PriorSettings | None:
        spec = self._networks.spec(network)
        if learning := spec.from_reports:
            shared = learning.model_dump(include={"rater", "target", "failure"})
            return PriorSettings(**shared, use="learn")
        return self._store.get(PRIORS, spec.name)

    def in_force(self, network: str | None = None) -> list[str]:
        """The nodes whose priors are still those that were set by fit or direct."""
        return priors_in_force(self._store, self._networks.spec(network))

    def out_of_date(self, network: str | None = None) -> bool:
        return are_out_of_date(self._store, self._networks.spec(network))

    def _settings(
        self, model: Network, rater: str | None, target: str | None, failure: str | None
    ) -> PriorSettings:
        """What is not given is as recorded."""
        if old := self.recorded(model.name):
            rater, target = rater or old.rater, target or old.target
            failure = failure or old.failure
        chosen = {
            "rater": self._ratings.choose_rater(rater),
            "target": _spelt(model, target),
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
            model.require_complete()
            settings = self._settings(model, rater, target, failure)
            check = self._check(model, settings)
        is_set = model.spec.from_reports or self.in_force(model.name)
        if record and is_set and settings != self.recorded(model.name):
            raise HraError("The priors were set from other reports or settings. Set them again.")
        if record and not is_set:
            summary = f"Record the check of the priors of {model.name}"
            with self._store.action(summary, reason) as change:
                change.put(PRIORS, model.name, settings)
        return check

    def set(
        self,
        use: Use,
        network: str | None = None,
        rater: str | None = None,
        target: str | None = None,
        failure: str | None = None,
        factors: Sequence[str] | None = None,
        reason: str = "",
        sample_size: float | None = None,
    ) -> PriorCheck:
        """`learn` makes the rated factors' tables follow the reports. `fit` and `direct` set the
        root priors once, and `elicited` takes any of the three back."""
        if use not in get_args(Use):
            raise HraError(f"Priors are set by learn, fit, direct or elicited, and not by {use}.")
        if sample_size is not None and use != "learn":
            raise HraError("`sample_size` has an effect only with learn. Leave it out.")
        if use == "learn":
            return self._learn(network, rater, target, failure, factors, reason, sample_size)
        if use == "elicited":
            if factors:
                raise HraError("elicited takes all the tables back. Leave `factors` out.")
            return self._withdraw(network, rater, target, failure, reason)
        if use == "direct" and not reason.strip():
            raise HraError(
                "Shares among failures overstate how often a factor is poor. "
                "To use them as priors all the same, give the reason."
            )
        with self._store.action("", reason) as change:
            model = self._networks.elicited(network)
            model.require_complete()
            settings = self._settings(model, rater, target, failure)
            if model.spec.from_reports:
                model = self._restore(change, model)
            check = self._check(model, settings)
            shares = _usable(model, check, factors)
            if kept := [node for node in self.in_force(model.name) if node not in shares]:
                raise HraError(
                    f"The priors of {listing(kept)} are from the reports too. Name those as well."
                )
            if use == "fit":
                how, tables = "Fitted to", fitted_priors(model, shares, settings.target)
            else:
                how = "Taken directly from"
                tables = {node: with_poor(model, node, share) for node, share in shares.items()}
            source = f"{how} the shares among {check.events:,} failures, rated by {settings.rater}"
            before = {node: tuple(model.table(node).tolist()) for node in tables}
            before.update({node: settings.before[node] for node in self.in_force(model.name)})
            bases = {n: (model.nodes[n].source, model.nodes[n].illustrative) for n in tables}
            bases |= {n: settings.bases.get(n, ("", False)) for n in self.in_force(model.name)}
            model = self._networks.save(with_priors(model, tables, source))
            fingerprint = self._ratings.fingerprint(settings.rater)
            update = {"use": use, "tables": tables, "before": before, "ratings": fingerprint}
            update["bases"] = bases
            change.put(PRIORS, model.name, settings := settings.model_copy(update=update))
            change.summary = f"{model.name}: the priors of {listing(tables)}. {source}"
            return self._check(model, settings)

    def follow(
        self,
        network: str | None = None,
        rater: str | None = None,
        target: str | None = None,
        failure: str | None = None,
        factors: Sequence[str] | None = None,
        reason: str = "",
        sample_size: float | None = None,
    ) -> list[str]:
        """From now on the factors' tables are learnt whenever the network is whole.

        It returns the rated factors that it leaves as elicited: those that are not among `factors`,
        or without any, those that are never or always adverse.
        """
        with self._store.action("", reason) as change:
            model = self._networks.elicited(network)
            settings, old = self._settings(model, rater, target, failure), model.spec.from_reports
            tagged = self._store.read(TAGGED, settings.rater).only(settings.failure)
            outcome = node_of(settings.target)
            rated = rated_nodes(model.spec, tagged, outcome)
            if tagged.events and not rated:
                raise HraError(
                    f"No node of {model.name} has a state poor and is named as a factor that "
                    f"{settings.rater} has rated: {listing(sorted(tagged.findings))}."
                )
            if strays := [node for node in factors or () if node not in rated]:
                raise HraError(
                    f"The table of {strays[0]} cannot be learnt: that takes a rated factor with a "
                    f"state poor. {model.name} has {listing(rated) or 'none'}."
                )
            varying = [node for node in rated if not tagged.unvarying([rated[node]])]
            chosen = {node: rated[node] for node in rated if node in (factors or varying or rated)}
            if sample_size is None:
                sample_size = old.sample_size if old else USUAL_SAMPLE_SIZE
            stated = settings.model_dump(include={"rater", "target", "failure"}) | {
                "factors": chosen,
                "held": [node for node in rated if node not in chosen],
                "sample_size": sample_size,
            }
            learning = validated(FromReports, stated)
            failures_for(self._store, learning)
            spec = with_flat_priors(self._restore(change, model).spec, learning)
            change.put(NETWORK, model.name, spec.model_copy(update={"from_reports": learning}))
            change.summary = f"{model.name}: learn the tables of {listing(chosen)} from the reports"
            return list(learning.held)

    def _learn(
        self,
        network: str | None,
        rater: str | None,
        target: str | None,
        failure: str | None,
        factors: Sequence[str] | None,
        reason: str,
        sample_size: float | None,
    ) -> PriorCheck:
        name = self._networks.choose(network)
        with self._store.action(f"{name}: learn the factors' tables from the reports", reason):
            held = self.follow(name, rater, target, failure, factors, sample_size=sample_size)
            elicited = self._networks.elicited(name)
            settings = elicited.spec.from_reports
            assert settings
            if held and not factors:
                raise never_adverse(held, settings.factors)
            elicited.require_complete()
            model = learnt_network(self._store, elicited, settings)
            return self._check(model, self._settings(model, None, None, None))

    def _withdraw(
        self,
        network: str | None,
        rater: str | None,
        target: str | None,
        failure: str | None,
        reason: str,
    ) -> PriorCheck:
        with self._store.action("", reason) as change:
            model, old = self._networks.elicited(network), self.recorded(network)
            if old is None or not (model.spec.from_reports or self.in_force(model.name)):
                raise HraError(f"No table of {model.name} is set from the reports.")
            if rater or target or failure:
                old = self._settings(model, rater, target, failure)
            self._restore(change, model)
            change.summary = f"{model.name}: go back to the elicited tables"
        # That is the way out when the ratings are gone, so it stands even if no check can follow.
        try:
            return self.check(model.name, old.rater, old.target, old.failure)
        except INPUT_ERRORS as error:
            raise HraError(f"{model.name} has its elicited tables again. {error}") from None

    def _restore(self, change: Change, model: Network) -> Network:
        """Without what the reports gave, which must not be a prior for the same reports."""
        if (old := self._store.get(PRIORS, model.name)) is not None:
            for node in self.in_force(model.name):
                source, illustrative = old.bases.get(node, ("", False))
                recipe = {"table": old.before[node], "source": source, "illustrative": illustrative}
                model = model.set_recipe(node, recipe)
            change.delete(PRIORS, model.name)
        change.put(NETWORK, model.name, model.spec.model_copy(update={"from_reports": None}))
        return self._networks.elicited(model.name)

    def check_or_set(
        self,
        use: Annotated[Use | None, _USE] = None,
        target: Annotated[str | None, _TARGET] = None,
        failure: Annotated[Literal["any", Level] | None, _FAILURE] = None,
        rater: Rater = None,
        factors: Annotated[Sequence[str], _FACTORS] = (),
        record: Annotated[bool, Ask("Record", "Put the check in the report.")] = False,
        network: str | None = None,
        reason: Annotated[str, Ask("Reason")] = "",
        sample_size: Annotated[float | None, _SAMPLE_SIZE] = None,
    ) -> PriorCheck:
        if use:
            return self.set(use, network, rater, target, failure, factors, reason, sample_size)
        if sample_size is not None:
            raise HraError("`sample_size` has no effect without `use`. Leave it out.")
        if factors:
            raise HraError("`factors` has no effect without `use`. Leave it out.")
        if reason and not record:
            raise HraError("`reason` has no effect without `use` or `record`. Leave it out.")
        return self.check(network, rater, target, failure, record, reason)

    def behind(
        self, node: str, network: str | None = None, transition: bool = False
    ) -> list[RowReports]:
        """The counts and the events behind each row of a table. None, unless it is learnt."""
        with self._store.snapshot():
            model = self._networks.get(network)
            table, settings = model.table_spec(node, transition), model.spec.from_reports
            if settings is None or not table.recipe.learnt:
                return []
            return list(reports_behind(model, table, settings, failures_for(self._store, settings)))

    def _check(self, model: Network, settings: PriorSettings) -> PriorCheck:
        return check_priors(self._store, self._networks, self._ratings, model, settings)


def _spelt(model: Network, target: str | None) -> str:
    """As the network spells it. Its tables may still need input."""
    if model.needs_input and not target:
        raise HraError(f"Say which is the failure in {model.name}, with `target`.")
    outline = Network(with_flat_tables(model.spec)) if model.needs_input else model
    return outline.names().target(target or default_target(outline))[2]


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


def _is_root(network: Network, node: str) -> bool:
    spec = network.nodes[node]
    return not spec.parents and spec.transition is None and bool(spec.table) and not spec.is_amended

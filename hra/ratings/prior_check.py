"""A network's factors given the failure, beside their shares in the reports."""

from dataclasses import asdict, dataclass
from typing import Any

from event_reports.records import Rating
from event_reports.shares import Share, adverse_share
from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.results import Shown
from hra.network.network import Network
from hra.network.networks import Networks
from hra.ratings.findings import (
    FEWEST_REPORTS,
    TAGGED,
    factor_nodes,
    failures_for,
    node_of,
    poor_state,
)
from hra.ratings.kinds import PriorSettings
from hra.ratings.learnt_tables import Learnt, learnt_of
from hra.ratings.ratings import Ratings
from hra.ratings.root_priors import (
    poor_beliefs,
    priors_in_force,
    with_priors,
)
from hra.store.store import Store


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
class PriorCheck(Shown):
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
    learnt: Learnt | None = None

    def to_dict(self) -> dict[str, Any]:
        factors = {name: asdict(f) | {"misfit": f.misfit} for name, f in self.factors.items()}
        return vars(self) | {"factors": factors, "learnt": self.learnt and asdict(self.learnt)}


def _failures(ratings: Ratings, settings: PriorSettings) -> dict[str, Rating]:
    """The ratings of the events that are tagged with the failure."""
    failures = {
        event: rating
        for event, rating in ratings.by_event(settings.rater).items()
        if rating.is_failure and settings.failure in (None, rating.failure)
    }
    if not failures:
        raise HraError(
            f"{settings.rater} has tagged no event with a failure of "
            f"{settings.failure or 'awareness'}. Tag those that are, as only they count."
        )
    return failures


def check_priors(
    store: Store, networks: Networks, ratings: Ratings, model: Network, settings: PriorSettings
) -> PriorCheck:
    failures, target = _failures(ratings, settings), settings.target
    outcome, state = target.split("=", 1)
    factor_of = factor_nodes(model.spec, ratings.taxonomy.ids, node_of(target))
    if not factor_of:
        raise HraError(
            f"No node of {model.name} is named as a factor and has a state poor. "
            f"The factors are: {listing(ratings.taxonomy.ids)}."
        )
    poor = {node: poor_state(model.nodes[node]) or "" for node in factor_of}
    guessed = [node for node in poor if poor[node].casefold() != "poor"]
    prior = poor_beliefs(model, poor, target, failed=False)
    posterior = poor_beliefs(model, poor, target, failed=True)
    # The worst state cannot be one that the failure makes less likely.
    if backwards := [node for node in guessed if posterior[node] < prior[node] * (1 - 1e-9)]:
        raise HraError(
            f"{listing(backwards)}: no state is called poor, and the first is not the worst, "
            f"since {target} makes it less likely. Call the worst state poor, or put it first."
        )
    replaced = {node: settings.before[node] for node in priors_in_force(store, model.spec)}
    earlier, learnt = with_priors(model, replaced, ""), None
    notes = [*model.cautions, *ratings.cautions(settings.rater)]
    moved = list(replaced)
    if learning := model.spec.from_reports:
        earlier, tagged = (
            networks.elicited(model.name),
            failures_for(store, learning),
        )
        learnt = learnt_of(model, earlier, learning, tagged)
        moved = [node for node in poor if node in learnt.poor]
    before = poor_beliefs(earlier, moved, target, failed=False) if moved else {}
    if len(failures) < FEWEST_REPORTS:
        notes.append(f"{len(failures)} event(s) are too few to set priors by.")
    if not learning and failures.keys() & store.read(TAGGED, settings.rater).aviation:
        notes.append("These reports are from aviation. Their shares may not hold elsewhere.")
    if guessed:
        guesses = listing(f"{node} = {poor[node]}" for node in guessed)
        notes.append(f"The first state is taken to mean poor: {guesses}.")
    factors = {
        node: FactorPrior(
            adverse_share(failures.values(), factor_of[node]),
            adverse_share(failures.values(), factor_of[node], mentioned=True),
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
        settings.use if moved else "check",
        len(failures),
        factors,
        model.infer(targets=outcome).marginals[outcome][state],
        earlier.infer(targets=outcome).marginals[outcome][state] if moved else None,
        tuple(notes),
        learnt,
    )

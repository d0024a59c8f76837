"""For each step of the work: what is done, what is out of date, and what to do next."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from hra.base.errors import HraError, NeedsInputError
from hra.base.names import listing
from hra.store.results import Recorded

if TYPE_CHECKING:
    from hra.study.study import Study

State = Literal["done", "to do", "optional", "needs input", "out of date"]


@dataclass(frozen=True)
class Step:
    name: str
    state: State
    summary: str
    next: str = ""


def steps_of(study: "Study") -> list[Step]:
    recorded = study.analyses.recorded()
    factors = [each for each in recorded if each.kind == "factors"]
    networks = [each for each in recorded if each.kind == "network"]
    can_factor, can_analyse = study.ratings.raters(), study.networks.names()
    return [
        _reports(study),
        _results(
            "Factors", factors, "Record the analysis." if can_factor else "Rate reports first."
        ),
        _judgments(study),
        _model(study),
        _evidence(study),
        _unanswerable(study, networks)
        or _results(
            "Analysis",
            networks,
            "Add a finding, or record the analysis." if can_analyse else "Add a network first.",
        ),
        _failures(study),
    ]


def next_step(steps: Sequence[Step]) -> Step | None:
    """What is wrong comes first. Steps before the latest that is done may not be wanted."""
    done = max((n for n, each in enumerate(steps) if each.state == "done"), default=0)
    wrong = [each for each in steps if each.state in ("needs input", "out of date")]
    names = {each.name: each for each in steps}
    ahead = [each for each in steps[done:] if each.state == "to do"]
    if ahead and ahead[0].name == "Judgments" and names["Model"].state == "to do":
        ahead[0] = names["Model"]
    return next(iter(wrong + ahead), None)


def _evidence(study: "Study") -> Step:
    own = study.evidence
    try:
        attached = [
            e for name in study.networks.names() if own.stated(name) for e in own.attached(name)
        ]
    except HraError as error:
        return Step("Evidence", "needs input", "Attached evidence does not fit", str(error))
    if not attached:
        return Step(
            "Evidence", "optional", "No data is attached", "Attach some, or train a generator."
        )
    checks = sum(bool(each.cross_check) for each in attached)
    return Step(
        "Evidence",
        "done",
        f"{len(attached) - checks} attached as evidence, {checks} as cross-checks",
    )


def _failures(study: "Study") -> Step:
    events = study.failures.ids()
    if not events:
        return Step("Failures", "to do", "No failure events", "Add one, or import some.")
    if open_ := study.failures.without_hep():
        return Step(
            "Failures", "needs input", f"No HEP for {listing(open_, 3)}", next(iter(open_.values()))
        )
    reviews = list(map(study.failures.review_of, events))
    if lapsed := [id_ for id_, review in zip(events, reviews, strict=True) if review.changed]:
        summary = f"A change has cleared the review of {listing(lapsed, 3)}"
        return Step("Failures", "out of date", summary, "Review again.")
    drafts = sum(each.status == "draft" for each in reviews)
    summary = f"{len(events):,} failure event(s)"
    return Step("Failures", "done", summary, f"{drafts:,} not yet reviewed." * bool(drafts))


def _reports(study: "Study") -> Step:
    count, raters = len(study.reports), study.ratings.raters()
    if not count:
        return Step("Reports", "to do", "No reports", "Import some.")
    if not raters:
        return Step(
            "Reports", "to do", f"{count:,} report(s), none rated", "Rate them, or import ratings."
        )
    rated = listing((f"{n:,} by {rater}" for rater, n in raters.items()), 5)
    summary = f"{count:,} report(s); rated: {rated}"
    if study.team.is_at_work and (waiting := sum(d.is_open for d in study.team.disagreements())):
        return Step("Reports", "needs input", summary, f"Settle {waiting:,} disagreement(s).")
    return Step("Reports", "done", summary)


def _results(name: str, recorded: Sequence[Recorded], first_step: str) -> Step:
    if not recorded:
        return Step(name, "to do", "No result is recorded", first_step)
    if stale := [each for each in recorded if each.out_of_date]:
        changed = ", ".join(dict.fromkeys(what for each in stale for what in each.changed))
        return Step(
            name,
            "out of date",
            f"Since the result was recorded, {changed} changed",
            "Record it again.",
        )
    return Step(name, "done", f"Recorded: {'; '.join(each.name for each in recorded)}")


def _unanswerable(study: "Study", recorded: Sequence[Recorded]) -> Step | None:
    for name in study.networks.names():
        if problems := study.analyses.question(name).plugin_problems:
            return Step("Analysis", "needs input", f"{name} lacks a result", " ".join(problems))
    for name in (each.name for each in recorded if each.out_of_date):
        try:
            study.analyses.asked(name)
        except NeedsInputError:
            continue
        except HraError as error:
            return Step("Analysis", "needs input", f"{name} gives no result", str(error))
    return None


def _judgments(study: "Study") -> Step:
    made = study.judgments.names()
    if not made:
        then = (
            "Compare the parents of a node." if study.networks.names() else "Add a network first."
        )
        return Step("Judgments", "to do", "No judgments", then)
    for name in made:
        for network, table in study.judgments.uses(name):
            try:
                study.judgments.get(name, network).usable_weights(list(table.given))
            except HraError as error:
                return Step("Judgments", "needs input", f"{name} gives no weights yet", str(error))
    if idle := [name for name in made if not study.judgments.uses(name)]:
        summary = f"No table uses the judgment {listing(idle)}"
        return Step("Judgments", "needs input", summary, "Give its node a recipe with weights.")
    return Step("Judgments", "done", f"Judged: {listing(made)}")


def _model(study: "Study") -> Step:
    networks = [study.networks.get(name) for name in study.networks.names()]
    if not networks:
        return Step("Model", "to do", "No network", "Start from the template, or import one.")
    for network in networks:
        try:
            network.require_complete()
        except HraError as error:
            return Step("Model", "needs input", f"{network.name} is unfinished", str(error))
    if stale := [each.name for each in networks if study.priors.out_of_date(each.name)]:
        changed = (
            f"The ratings have changed since the priors of {listing(stale)} were set from them"
        )
        return Step("Model", "out of date", changed, "Set them again.")
    summary = "; ".join(f"{each.name}: {len(each.nodes)} nodes" for each in networks)
    count = sum(table.recipe.illustrative for each in networks for table in each.spec.tables())
    then = (
        f"{count} table(s) hold illustrative numbers: replace them with your own." if count else ""
    )
    return Step("Model", "done", summary, then)

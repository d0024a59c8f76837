"""For each step of the work: what is done, what is out of date, and what to do next."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from hra.base.errors import HraError, NeedsInputError, NeedsSoftwareError
from hra.base.names import listing
from hra.base.results import Shown
from hra.evidence.kinds import ATTACHMENT
from hra.store.inputs import Recorded
from hra.study.features import Features
from hra.weights.kinds import COMPARISONS

State = Literal["done", "to do", "optional", "needs input", "out of date"]


# A step's state, its summary, and what to do next.
_Standing = tuple[State, str, str]


@dataclass(frozen=True)
class StepStatus(Shown):
    name: str
    state: State
    summary: str
    next: str = ""


def steps_of(study: Features) -> list[StepStatus]:
    steps = {
        "Reports": _reports,
        "Factors": _factors,
        "Judgments": _judgments,
        "Model": _model,
        "Evidence": _evidence,
        "Analysis": _analysis,
        "Failures": _failures,
    }
    statuses = []
    for name, standing_of in steps.items():
        try:
            study.require_known_kinds()
            statuses.append(StepStatus(name, *standing_of(study)))
        except NeedsSoftwareError as error:
            statuses.append(StepStatus(name, "needs input", "Needs a newer hra", str(error)))
    if statuses[-1].state == "to do":
        return statuses
    # Events need none of the steps before them. Of those to do, only Reports can have been begun.
    return [
        replace(step, state="optional")
        if step.state == "to do" and not (step.name == "Reports" and len(study.reports))
        else step
        for step in statuses
    ]


def next_step(steps: Sequence[StepStatus]) -> StepStatus | None:
    """What is wrong comes first. Steps before the latest that is done may not be wanted."""
    done = max((index for index, step in enumerate(steps) if step.state == "done"), default=0)
    wrong = [step for step in steps if step.state in ("needs input", "out of date")]
    ahead = [step for step in steps[done:] if step.state == "to do"]
    model = next(step for step in steps if step.name == "Model")
    if ahead and ahead[0].name == "Judgments" and model.state == "to do":
        ahead[0] = model
    return next(iter(wrong + ahead), None)


def _reports(study: Features) -> _Standing:
    count, raters = len(study.reports), study.ratings.raters()
    if not count:
        return "to do", "No reports", "Import some."
    if not raters:
        return "to do", f"{count:,} report(s), none rated", "Rate them, or import ratings."
    rated = listing((f"{number:,} by {rater}" for rater, number in raters.items()), 5)
    summary = f"{count:,} report(s); rated: {rated}"
    if study.team.is_at_work and (waiting := study.ratings.open_count()):
        return "needs input", summary, f"Settle {waiting:,} disagreement(s)."
    return "done", summary, ""


def _factors(study: Features) -> _Standing:
    first_step = "Record the analysis." if study.ratings.raters() else "Rate reports first."
    return _results(study.analyses.recorded_factors(), first_step)


def _judgments(study: Features) -> _Standing:
    # Here and below, a feature that the study has no use for is not loaded.
    made = study.judgments.names() if study._store.scopes(COMPARISONS) else []
    if not made and study.networks.names():
        return "to do", "No judgments", "Compare the parents of a node."
    if not made:
        return "to do", "No judgments", "Add a network first."
    for name in made:
        for network, table in study.judgments.uses(name):
            try:
                study.judgments.get(name, network).usable_weights(list(table.given))
            except HraError as error:
                return "needs input", f"{name} gives no weights yet", str(error)
    topics = study.judgments.topics()
    if idle := [name for name in made if not (study.judgments.uses(name) or name in topics)]:
        summary = f"No table uses the judgment {listing(idle)}"
        return "needs input", summary, "Give its node a recipe with weights."
    return "done", f"Judged: {listing(made)}", ""


def _model(study: Features) -> _Standing:
    from hra.ratings.root_priors import are_out_of_date

    networks = [study.networks.get(name) for name in study.networks.names()]
    if not networks:
        return "to do", "No network", "Start from the template, or import one."
    for network in networks:
        try:
            network.require_complete()
        except HraError as error:
            return "needs input", f"{network.name} is unfinished", str(error)
    specs = map(study.networks.spec, study.networks.names())
    if stale := listing(spec.name for spec in specs if are_out_of_date(study._store, spec)):
        summary = f"The ratings have changed since the priors of {stale} were set from them"
        return "out of date", summary, "Set them again."
    summary = "; ".join(f"{network.name}: {len(network.nodes)} nodes" for network in networks)
    if count := sum(
        t.recipe.is_illustrative for network in networks for t in network.spec.tables()
    ):
        advice = f"{count} table(s) hold illustrative numbers: replace them with your own."
        return "done", summary, advice
    return "done", summary, ""


def _evidence(study: Features) -> _Standing:
    names = study.networks.names() if study._store.scopes(ATTACHMENT) else []
    fed = [name for name in names if study.evidence.stated(name)]
    try:
        attached = [evidence for name in fed for evidence in study.evidence.attached(name)]
    except HraError as error:
        return "needs input", "Attached evidence does not fit", str(error)
    if not attached:
        return "optional", "No data is attached", "Attach some, or train a generator."
    checks = sum(bool(evidence.cross_check) for evidence in attached)
    return "done", f"{len(attached) - checks} attached as evidence, {checks} as cross-checks", ""


def _analysis(study: Features) -> _Standing:
    for name in study.networks.names():
        if problems := study.analyses.question(name).plugin_problems:
            return "needs input", f"{name} lacks a result", " ".join(problems)
    recorded = study.analyses.recorded_networks()
    for name in (result.name for result in recorded if result.out_of_date):
        try:
            study.analyses.asked(name)
        except NeedsInputError:
            continue
        except HraError as error:
            return "needs input", f"{name} gives no result", str(error)
    if not study.networks.names():
        return _results(recorded, "Add a network first.")
    return _results(recorded, "Add a finding, or record the analysis.")


def _results(recorded: Sequence[Recorded], first_step: str) -> _Standing:
    if not recorded:
        return "to do", "No result is recorded", first_step
    if changed := dict.fromkeys(label for result in recorded for label in result.changed):
        summary = f"Since the result was recorded, {', '.join(changed)} changed"
        return "out of date", summary, "Record it again."
    return "done", f"Recorded: {'; '.join(result.name for result in recorded)}", ""


def _failures(study: Features) -> _Standing:
    events = study.failures.events()
    if not events:
        return "to do", "No failure events", "Add one, or import some."
    if lacking := study.failures.without_hep(events):
        return "needs input", f"No HEP for {listing(lacking, 3)}", next(iter(lacking.values()))
    reviews = {event.id: study.failures.review_of(event.id, event) for event in events}
    joints = {c.name: study.failures.review_of_joint(c) for c in study.failures.combinations()}
    reviews |= joints
    if lapsed := [id_ for id_, review in reviews.items() if review.changed]:
        summary = f"A change has cleared the review of {listing(lapsed, 3)}"
        return "out of date", summary, "Review again."
    if (analyses := _results(study.targets.recorded(), ""))[0] == "out of date":
        return analyses[0], analyses[1], "Write the report, which records it again."
    drafts = sum(review.status == "draft" for review in reviews.values())
    advice = f"{drafts:,} not yet reviewed." if drafts else ""
    if ids := listing(dict.fromkeys(t.event for t in study.failures.threads() if t.is_open), 3):
        advice = f"Answer the comments on {ids}. {advice}".strip()
    if ids := listing(study.failures.undecided(), 3):
        advice = f"Say which recordings {ids} uses. {advice}".strip()
    combinations = f" and {len(joints):,} assessed combination(s)" if joints else ""
    return "done", f"{len(events):,} failure event(s){combinations}", advice

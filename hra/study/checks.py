"""What a reviewer would list, and the signed numbers worked out again.

Each inference is worked out by pgmpy, and each HEP from the leaves of its derivation.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from hra.analyses.requests import default_target
from hra.base.errors import INPUT_ERRORS, HraError
from hra.base.names import listing
from hra.base.progress import counted_off
from hra.base.public import public
from hra.base.results import Shown
from hra.evidence.attached import why_out_of_date
from hra.failures.assessment import Assessment
from hra.failures.events import Settings
from hra.failures.joint_figures import joint_derivation
from hra.failures.own_dependence import left_open
from hra.methods.derivation import Derivation
from hra.methods.inference import CrewFigure, NetworkResult
from hra.methods.reworking import is_given, reworked
from hra.network.network import Network
from hra.network.recheck import recheck, recheck_query
from hra.network.table_review import review_tables
from hra.psa.dependence_blocks import stake_text
from hra.study.notebook_checks import notebook_findings
from hra.study.study import Study

TOLERANCE = 1e-9
# The share of the total from which PSAs usually call an event significant.
_WEIGHTY = 0.005
# What is left of a difference of two probabilities is no more exact than this.
_ROUNDING = 1e-15


_all = ", ".join


@dataclass(frozen=True)
class Recomputed:
    """`peer` is the figure `by` that check, or None with `why_not`. `given` are the figures inside
    a derivation that state no rule, and so were taken as they stand."""

    what: str
    ours: float
    peer: float | None
    why_not: str = ""
    by: Literal["pgmpy", "its derivation"] = "pgmpy"
    given: tuple[str, ...] = ()

    @property
    def difference(self) -> float | None:
        return None if self.peer is None else abs(self.ours - self.peer)

    @property
    def agrees(self) -> bool:
        rounding = 1e-300 if self.by == "pgmpy" else _ROUNDING
        return self.peer is None or math.isclose(
            self.ours, self.peer, rel_tol=TOLERANCE, abs_tol=rounding
        )


@dataclass(frozen=True)
class Remark:
    kind: str
    where: str
    text: str


@dataclass(frozen=True)
class Check(Shown):
    """What `check_study` found, and the figures that it worked out a second way.

    >>> with hra.create_study("checked.hra") as empty:
    ...     check = hra.check_study(empty)
    >>> findings = check.frame()
    """

    findings: tuple[Remark, ...]
    recomputed: tuple[Recomputed, ...]

    @property
    def largest_difference(self) -> float | None:
        return max((d for e in self.recomputed if (d := e.difference) is not None), default=None)

    def to_dict(self) -> dict[str, Any]:
        return {
            "findings": list(map(vars, self.findings)),
            "recomputed": list(map(vars, self.recomputed)),
            "largest_difference": self.largest_difference,
        }


@public
def check_study(study: Study) -> Check:
    """Verifies the file, works its figures out a second way, and lists what is still open.

    >>> with hra.create_study("to-check.hra") as empty:
    ...     hra.check_study(empty).recomputed
    ()
    """
    with study.snapshot():
        study.verify()
        networks = [study.networks.get(name) for name in study.networks.names()]
        events = study.failures.all()
        figures = tuple(_recomputed(study, networks, events))
        findings = list(_results(study))
        if synthetic := study.synthetic_inputs():
            findings.append(Remark("synthetic", listing(synthetic), "These inputs are synthetic."))
        findings += [
            *_judgments(study),
            *(remark for network in networks for remark in _network(study, network)),
            *(remark for event in events for remark in _event(study, event)),
            *_register(study, events),
            *(Remark(*finding) for finding in notebook_findings(study, events)),
            *_sign_off(study),
            *_dependences(study),
        ]
    for figure in figures:
        if not figure.agrees:
            text = f"Worked out again by {figure.by}, it is {figure.peer}, not {figure.ours}."
            findings.append(Remark("disagreement", figure.what, text))
    return Check(tuple(findings), figures)


def _results(study: Study) -> Iterator[Remark]:
    for result in study.analyses.recorded():
        if result.out_of_date:
            text = f"Since it was recorded, {listing(result.changed)} changed."
            yield Remark("out of date", result.name, text)
            continue
        for extra in result.values.get("extras", ()):
            if "error" in extra:
                yield Remark("no result", f"{result.name}, {extra['kind']}", extra["error"])
    for step in study.status():
        if step.name in ("Reports", "Evidence", "Analysis") and step.state == "needs input":
            yield Remark("needs input", step.name, f"{step.summary}. {step.next}")


def _judgments(study: Study) -> Iterator[Remark]:
    for name in study.judgments.names():
        if not (study.judgments.uses(name) or study.methods.judged_by(name)):
            text = (
                "No worksheet uses it." if name in study.judgments.topics() else "No table uses it."
            )
            yield Remark("needs input", f"judgment {name}", text)
        with suppress(HraError):
            judgment = study.judgments.as_used(name)
            panel = judgment.weights()
            experts = panel.experts if len(panel.experts) > 1 else {}
            accepted = f" Accepted because: {judgment.reason}" if judgment.reason else ""
            for who, weights in {"The panel": panel, **experts}.items():
                if weights and not weights.consistent:
                    text = f"{who} has CR {weights.consistency_ratio:.3f}.{accepted}"
                    yield Remark("inconsistent", f"judgment {name}", text)


def _network(study: Study, network: Network) -> Iterator[Remark]:
    name = network.name
    recipes = {table.name: table.recipe for table in network.spec.tables() if table.recipe.method}
    yield from (Remark("needs input", name, text) for text in network.needs_input.values())
    for key, stated in study.evidence.stated(name).items():
        standing = stated.generated.standing
        if standing != "calibrated" and not (stated.cross_check or stated.entered):
            yield Remark("not validated", name, f"The evidence {key} is {standing}.")
        if why := why_out_of_date(network, stated):
            yield Remark("out of date", name, f"The evidence {key}: {why}")
    if study.priors.out_of_date(name):
        yield Remark("out of date", name, "The ratings have changed since its priors were set.")
    if network.spec.from_reports:
        yield from (Remark("from the reports", name, text) for text in network.from_study)
    if tables := [table for table, recipe in recipes.items() if recipe.is_illustrative]:
        yield Remark("illustrative", name, f"Nobody's estimate: {listing(tables)}.")
    if tables := [t for t, recipe in recipes.items() if not (recipe.source or recipe.illustrative)]:
        yield Remark("missing reason", name, f"No source for the numbers of {listing(tables)}.")
    if tables := list(dict.fromkeys(flag.table for flag in review_tables(network))):
        yield Remark("doubtful table", name, f"The checks of the tables flag {listing(tables)}.")


def _event(study: Study, assessment: Assessment) -> Iterator[Remark]:
    event, id_ = assessment.event, assessment.id
    for name, text in assessment.problems.items():
        yield Remark("no result", id_ if name == event.method else f"{id_}, by {name}", text)
    if missing := assessment.missing():
        yield Remark("missing reason", id_, f"It lacks: {_all(missing).replace('_', ' ')}.")
    yield from (Remark("departure", id_, text) for text in assessment.departures)
    if answer := assessment.network:
        yield from _evidence(assessment, answer)
    earlier = event.dependence.earlier if event.dependence else ()
    if unknown := [name for name in earlier if not study.psa.knows(name)]:
        yield Remark("needs input", id_, f"It comes after {_all(unknown)}, which the study lacks.")
    for report in study.failures.unknown_reports(event):
        yield Remark("needs input", id_, f"Its report {report} is not in the study.")
    if (standing := study.failures.review_of(id_)).changed:
        yield Remark("out of date", id_, f"Its review is cleared: {standing.cause}")


def _evidence(assessment: Assessment, answer: NetworkResult) -> Iterator[Remark]:
    if names := listing(recording.name for recording in answer.undecided):
        text = f"Use or leave out {names}, with hra failures recordings. The higher figure counts."
        yield Remark("needs input", assessment.id, text)
    if assessment.caveat:
        kind = "synthetic" if assessment.marks == ("synthetic",) else "not validated"
        yield Remark(kind, assessment.id, assessment.caveat)
    scenario = answer.scenario
    saved = scenario.typed[: len(scenario.typed) - len(answer.use.evidence)]
    if findings := listing(str(finding) for finding in saved if not finding.reason):
        text = f"Its scenario {scenario.name} gives no reason for {findings}."
        yield Remark("missing reason", assessment.id, text)


def _register(study: Study, events: list[Assessment]) -> Iterator[Remark]:
    for key in ("description", "type"):
        if ids := [event.id for event in events if not getattr(event.event, key)]:
            yield Remark("missing reason", "failure events", f"No {key}: {_all(ids)}.")
    if ids := [event.id for event in events if study.failures.review_of(event.id).last is None]:
        yield Remark("not reviewed", "failure events", f"{_all(ids)}.")
    for key in ("floor", "joint_floor"):
        if (floor := getattr(study.failures.settings, key)) < (usual := getattr(Settings(), key)):
            text = f"It is {floor:g}, below the usual {usual:g}."
            yield Remark("departure", key.replace("_", " "), text)


def _sign_off(study: Study) -> Iterator[Remark]:
    for name, signed in list(study.freezes.all().items())[-1:]:
        if signed.preparer.casefold() in (signed.checker.casefold(), signed.approver.casefold()):
            yield Remark("not reviewed", name, "Its preparer also checked or approved it.")
        if name != study.freezes.current():
            continue
        for move in study.freezes.moves(name):
            if move.before is not None:
                text = f"It was signed in {name} as {move.before:.2e}. {' '.join(move.corrections)}"
                yield Remark("out of date", move.event, text)
        if ids := study.freezes.respread(name):
            text = f"{name} was signed with another distribution than its PSA or steps now give."
            yield Remark("out of date", _all(ids), text)


def _dependences(study: Study) -> Iterator[Remark]:
    dependences = study.failures.own_dependences()
    for combination in study.failures.combinations():
        if later := _all(left_open(combination, dependences)):
            text = f"Nobody has assessed how {later} depends on the errors before it here."
            yield Remark("needs input", combination.name, text)
    yield from (Remark("departure", *fault) for fault in study.failures.against_timelines())
    reviews = {c.name: study.failures.review_of_joint(c) for c in study.failures.combinations()}
    for name, standing in reviews.items():
        if standing.changed:
            yield Remark("out of date", name, f"Its review is cleared: {standing.cause}")
    if names := [name for name, standing in reviews.items() if standing.last is None]:
        yield Remark("not reviewed", "combinations", f"{'; '.join(names)}.")
    for swap in study.psa.swaps():
        if None not in swap.heps and swap.level is None and not swap.is_replaced:
            text = f"No level of dependence turns the HEP of {swap.rule.deleted} into this one's."
            yield Remark("departure", swap.rule.added, text)
    try:
        if variations := study.psa.variations():
            study.psa.vary(variations)
        if study.psa.has_cut_sets:
            yield from _cut_sets(study)
    except INPUT_ERRORS as error:
        yield Remark("no result", "the PSA", str(error))


def _cut_sets(study: Study) -> Iterator[Remark]:
    risk = study.psa.risk()
    yield from (Remark("departure", "cut sets", text) for text in study.psa.doubts())
    if names := [action.event for action in risk.errors if not action.confirmed]:
        yield Remark("needs input", "cut sets", f"Confirm or dismiss {listing(names, 4)}.")
    if any(together.state.startswith("to ") for together in risk.combinations):
        yield Remark("needs input", "cut sets", stake_text(risk))
    screened = (t for t in risk.combinations if t.state == "screened")
    if names := [f"{' > '.join(t.events)} ({t.share:.1%})" for t in screened if t.share > _WEIGHTY]:
        text = f"Only screened, with over {_WEIGHTY:.1%} of the total each: {'; '.join(names)}."
        yield Remark("needs input", "combinations", f"{text} Assess them.")


def _recomputed(
    study: Study, networks: Sequence[Network], events: Sequence[Assessment]
) -> Iterator[Recomputed]:
    # Why a network or a combination gives no result is among the findings already.
    for network in networks:
        with suppress(*INPUT_ERRORS):
            yield _target(study, network)
    for event in counted_off(events):
        for method, answer in event.methods.answers.items():
            network = study.networks.get(answer.use.network)
            for figure in answer.figures:
                for name, crew in figure.crews.items():
                    by = [] if method == "network" else [f"by {method}"]
                    case = [name] if figure.scenario.counted else []
                    what = ", ".join([event.id, *by, *case, "at the stated inputs"])
                    yield _by_pgmpy(what, crew.point, partial(_failing, network, answer, crew))
    for event in counted_off(events):
        for name, estimate in event.estimates.items():
            role = "HEP" if name == event.event.method else f"HEP by {name}"
            yield from _from_leaves(f"{event.id}: {role}", estimate.derivation)
    register, priced = study.failures, {event.id for event in events if event.of_record}
    assessed = [c for c in register.combinations() if priced.issuperset(c.events)]
    with suppress(*INPUT_ERRORS):
        for combination, joint in zip(assessed, register.joints(assessed), strict=True):
            floor = register.settings.joint_floor
            tree = joint_derivation(joint, register.own_dependences(), floor)
            yield from _from_leaves(f"{combination.name}: joint HEP", tree)


def _target(study: Study, network: Network) -> Recomputed:
    question = study.networks.in_force(network)
    assumed, names = network.assuming(question.policy), network.names()
    instance, index, target = names.target(question.target or default_target(network))
    node, state = str(instance), names.states(instance)[index]
    ours = assumed.infer(question.findings, node, mode=question.mode).marginals[node][state]
    peer = partial(recheck, assumed, node, question.findings, question.mode)
    return _by_pgmpy(f"{network.name}: P({target})", ours, lambda: peer()[state])


def _failing(network: Network, answer: NetworkResult, crew: CrewFigure) -> float:
    with network.query(crew.findings, None) as plain:
        query, instance, fails = answer.outcome.posed(plain)
        return float(fails @ [*recheck_query(query, instance).values()])


def _by_pgmpy(what: str, ours: float, peer: Callable[[], float]) -> Recomputed:
    try:
        return Recomputed(what, ours, peer())
    except HraError as error:
        return Recomputed(what, ours, None, str(error))


def _from_leaves(what: str, tree: Derivation) -> Iterator[Recomputed]:
    """Its root; and where that agrees, any figure inside it that does not."""

    def again(name: str, node: Derivation, given: Sequence[str] = ()) -> Recomputed:
        return Recomputed(name, node.figure, float(reworked(node)), "", "its derivation", (*given,))

    inner = [node for _, node in tree.walk() if node.value is not None]
    root = again(what, tree, [node.label for node in inner if node.operands and is_given(node)])
    yield root
    if root.agrees:
        figures = (again(f"{what}, {node.label}", node) for node in inner[1:] if node.rule)
        yield from (figure for figure in figures if not figure.agrees)

"""What a reviewer would list, and the headline probabilities worked out again."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from hra.analyses.requests import default_target
from hra.base.errors import INPUT_ERRORS, HraError
from hra.base.names import listing
from hra.evidence.attached import SUPERSEDED
from hra.failures import time_levels
from hra.failures.assessment import Assessment
from hra.failures.events import Settings
from hra.failures.fields import unsupported
from hra.failures.own_dependence import left_open
from hra.methods.spar_h.multipliers import levels
from hra.network.network import Network
from hra.network.recheck import recheck
from hra.network.table_review import review_tables
from hra.study.study import Study

TOLERANCE = 1e-9


@dataclass(frozen=True)
class Remark:
    kind: str
    where: str
    text: str


@dataclass(frozen=True)
class Recomputed:
    """`peer` is pgmpy's figure, or None with `why_not`."""

    what: str
    ours: float
    peer: float | None
    why_not: str = ""

    @property
    def difference(self) -> float | None:
        return None if self.peer is None else abs(self.ours - self.peer)


@dataclass(frozen=True)
class Check:
    findings: tuple[Remark, ...]
    recomputed: tuple[Recomputed, ...]

    @property
    def largest_difference(self) -> float | None:
        return max((d for e in self.recomputed if (d := e.difference) is not None), default=None)

    def to_dict(self) -> dict[str, Any]:
        return {
            "findings": [vars(each) for each in self.findings],
            "recomputed": [vars(each) for each in self.recomputed],
            "largest_difference": self.largest_difference,
        }


def check_study(study: Study) -> Check:
    with study.snapshot():
        study.verify()
        networks = [study.networks.get(name) for name in study.networks.names()]
        events, synthetic = study.failures.all(), study.synthetic_inputs()
        recomputed = tuple(_recomputed(study, networks, events))
        findings = [
            *_results(study),
            *[Remark("synthetic", listing(synthetic), "These inputs are synthetic.")]
            * bool(synthetic),
            *_judgments(study),
            *(remark for each in networks for remark in _network(study, each)),
            *(remark for each in events for remark in _event(study, each)),
            *_register(study, events),
        ]
    for each in recomputed:
        if (each.difference or 0) > TOLERANCE * each.ours + 1e-300:
            findings.append(
                Remark("disagreement", each.what, f"pgmpy gives {each.peer}, not {each.ours}.")
            )
    return Check(tuple(findings), recomputed)


def _all(names: Iterable[str]) -> str:
    return ", ".join(names)


def _results(study: Study) -> Iterator[Remark]:
    for each in study.analyses.recorded():
        if each.out_of_date:
            yield Remark(
                "out of date", each.name, f"Since it was recorded, {listing(each.changed)} changed."
            )
        for extra in (
            e for e in each.values.get("extras", ()) if "error" in e and not each.out_of_date
        ):
            yield Remark("no result", f"{each.name}, {extra['kind']}", extra["error"])
    for step in study.status():
        if step.name in ("Reports", "Evidence", "Analysis") and step.state == "needs input":
            yield Remark("needs input", step.name, f"{step.summary}. {step.next}")


def _judgments(study: Study) -> Iterator[Remark]:
    for name in study.judgments.names():
        if not study.judgments.uses(name):
            yield Remark("needs input", f"judgment {name}", "No table uses it.")
        with suppress(HraError):
            judgment = study.judgments.as_used(name)
            weights = judgment.weights()
            ratios = {"The panel": weights, **(weights.experts if len(weights.experts) > 1 else {})}
            for who, each in ratios.items():
                if each and not each.consistent:
                    accepted = f" Accepted because: {judgment.reason}" * bool(judgment.reason)
                    text = f"{who} has CR {each.consistency_ratio:.3f}.{accepted}"
                    yield Remark("inconsistent", f"judgment {name}", text)


def _network(study: Study, network: Network) -> Iterator[Remark]:
    name, tables = network.name, [t for t in network.spec.tables() if t.recipe.method]
    yield from (Remark("needs input", name, text) for text in network.needs_input.values())
    for key, stated in study.evidence.stated(name).items():
        if stated.generated.standing != "calibrated" and not stated.cross_check:
            yield Remark(
                "not validated", name, f"The evidence {key} is {stated.generated.standing}."
            )
        if stated.generated.is_superseded:
            yield Remark("out of date", name, f"The evidence {key}: {SUPERSEDED}")
    if study.priors.out_of_date(name):
        yield Remark("out of date", name, "The ratings have changed since its priors were set.")
    if own := [table.name for table in tables if table.recipe.illustrative]:
        yield Remark("illustrative", name, f"Nobody's estimate: {listing(own)}.")
    if own := [t.name for t in tables if not (t.recipe.source or t.recipe.illustrative)]:
        yield Remark("missing reason", name, f"No source for the numbers of {listing(own)}.")
    if own := list(dict.fromkeys(flag.table for flag in review_tables(network))):
        yield Remark("doubtful table", name, f"The checks of the tables flag {listing(own)}.")


def _event(study: Study, found: Assessment) -> Iterator[Remark]:
    event, id_ = found.event, found.id
    yield from (Remark("no result", id_, text) for text in found.problems.values())
    if lacking := unsupported(event):
        yield Remark(
            "missing reason", id_, f"It lacks: {_all(each.replace('_', ' ') for each in lacking)}."
        )
    if (sheet := event.spar_h) and sheet.hep() != sheet.hep(rule=True):
        text = (
            f"Its worksheet gives {sheet.hep():.4g}, and SPAR-H's rule {sheet.hep(rule=True):.4g}."
        )
        yield Remark("departure", id_, text)
    own = [
        f"{name}_{factor}"
        for name, part in (sheet.parts.items() if sheet and sheet.power == "full" else ())
        for factor, rated in part.factors.items()
        for each in rated.chosen
        if each.multiplier not in (None, levels(name, factor).get(each.level, 1))
    ]
    if own:
        yield Remark("departure", id_, f"The multiplier of {listing(own)} is not SPAR-H's.")
    answer = estimate.network if (estimate := found.estimates.get("network")) else None
    if answer and answer.due and event.timeline and answer.due[0] > event.timeline.window.minutes:
        yield Remark("departure", id_, "Its slice begins after its system window has closed.")
    if event.timeline and found.of_record and event.timeline.running_out > found.hep:
        yield Remark("departure", id_, "Running out of time is likelier than its HEP.")
    for contradiction in time_levels.unanswered(event):
        text = f"{contradiction.text} Change the level, or say in time_reason why it stands."
        yield Remark("departure", id_, text)
    before = event.dependence.earlier if event.dependence else ()
    if unknown := [name for name in before if name and not study.psa.knows(name)]:
        yield Remark("needs input", id_, f"It comes after {_all(unknown)}, which the study lacks.")
    for report in event.reports:
        try:
            study.reports.get(report)
        except HraError:
            yield Remark("needs input", id_, f"Its report {report} is not in the study.")
    if (standing := study.failures.review_of(id_)).changed:
        yield Remark("out of date", id_, f"Its review is cleared: {standing.cause}")


def _register(study: Study, events: list[Assessment]) -> Iterator[Remark]:
    for key in ("description", "type"):
        if own := [each.id for each in events if not getattr(each.event, key)]:
            yield Remark("missing reason", "failure events", f"No {key}: {_all(own)}.")
    if own := [each.id for each in events if study.failures.review_of(each.id).last is None]:
        yield Remark("not reviewed", "failure events", f"{_all(own)}.")
    for key in ("floor", "joint_floor"):
        if (floor := getattr(study.failures.settings, key)) < (usual := getattr(Settings(), key)):
            yield Remark(
                "departure", key.replace("_", " "), f"It is {floor:g}, below the usual {usual:g}."
            )
    for name, signed in list(study.freezes.all().items())[-1:]:
        if signed.preparer.casefold() in (signed.checker.casefold(), signed.approver.casefold()):
            yield Remark("not reviewed", name, "Its preparer also checked or approved it.")
        moves = study.freezes.moves(name) if name == study.freezes.current() else []
        for move in (each for each in moves if each.before is not None):
            text = f"It was signed in {name} as {move.before:.2e}. {' '.join(move.corrections)}"
            yield Remark("out of date", move.event, text)
        if name == study.freezes.current() and (ids := study.freezes.respread(name)):
            text = f"{name} was signed with another distribution than the PSA's, which it now has."
            yield Remark("out of date", _all(ids), text)
    dependences = study.failures.own_dependences()
    for combination in study.failures.combinations():
        if unassessed := left_open(combination, dependences):
            text = (
                f"Nobody has assessed how {_all(unassessed)} depends on the errors before it here."
            )
            yield Remark("needs input", combination.name, text)
    for swap in study.psa.swaps():
        if None not in swap.heps and swap.level is None:
            text = f"No level of dependence turns the HEP of {swap.rule.deleted} into this one's."
            yield Remark("departure", swap.rule.added, text)
    try:
        if variations := study.psa.variations():
            study.psa.vary(variations)
        if study.psa.has_cut_sets:
            risk = study.psa.risk()
            yield from (Remark("departure", "cut sets", text) for text in study.psa.doubts())
            if own := [each.event for each in risk.importances if not each.confirmed]:
                yield Remark("needs input", "cut sets", f"Confirm or dismiss {listing(own, 4)}.")
            if open_ := [each for each in risk.combinations if each.state.startswith("to ")]:
                share = sum(each.share for each in open_)
                text = f"{len(open_):,} combination(s) to assess, with {share:.1%} of the result."
                yield Remark("needs input", "cut sets", text)
    except INPUT_ERRORS as error:
        yield Remark("no result", "the PSA", str(error))


def _recomputed(
    study: Study, networks: list[Network], events: list[Assessment]
) -> Iterator[Recomputed]:
    def beside(what: str, ours: float, weights: dict[str, float], *asked: Any) -> Recomputed:
        try:
            return Recomputed(
                what, ours, sum(p * weights.get(s, 0) for s, p in recheck(*asked).items())
            )
        except HraError as error:
            return Recomputed(what, ours, None, str(error))

    for network in networks:
        # Why a network gives no result is listed already.
        with suppress(*INPUT_ERRORS):
            question = study.analyses.in_force(network)
            assumed, names = network.assuming(question.policy), network.names()
            instance, index, target = names.target(question.target or default_target(network))
            node, state = str(instance), names.states(instance)[index]
            ours = assumed.infer(question.findings, node, mode=question.mode).marginals[node][state]
            asked = (assumed, node, question.findings, question.mode)
            yield beside(f"{network.name}: P({target})", ours, {state: 1.0}, *asked)
    for each in events:
        if (
            (use := each.event.network)
            and (found := each.estimates.get("network"))
            and found.network
        ):
            own = (study.networks.get(use.network), use.instance, found.network.findings)
            yield beside(f"{each.id}, at the stated inputs", found.network.point, use.fails, *own)

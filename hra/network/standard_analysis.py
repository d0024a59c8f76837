"""The standard analysis of a network: curve, diagnosis, tornado and the recipes' influence."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field, SkipValidation

from hra.analyses.decide import Decision
from hra.analyses.diagnose import Diagnosis
from hra.analyses.infer import Beliefs
from hra.analyses.protocol import ANALYSES, Answer
from hra.analyses.requests import Request, StoredRequest, answer, default_target
from hra.analyses.scenarios import BASELINE, ScenarioComparison, saved_scenarios
from hra.analyses.sensitivity import Sensitivity
from hra.analyses.uncertainty import Uncertainty
from hra.base.errors import INPUT_ERRORS
from hra.base.records import Record, optional
from hra.base.results import Plotted
from hra.model.findings import Evidence, Finding
from hra.model.query import Assumption
from hra.model.recipes import build_table
from hra.model.scenarios import Scenario
from hra.model.spec import RIndex
from hra.network.network import Network
from networks.engine.execute import Progress
from networks.errors import NetworkError
from networks.inference import known_states
from networks.query import Mode

_R_INDEX_VARIANTS: dict[str, tuple[str | None, float]] = {
    "As stated": (None, 1),
    "Relative form throughout": ("relative", 1),
    "Absolute form throughout": ("absolute", 1),
    "Every R halved": (None, 0.5),
    "Every R doubled": (None, 2),
}
# Of the methods. The first drew by name, and left a node with a likelihood out of its rankings.
_EDITION = 2
_CORRECTED_EXTRAS = ("uncertainty", "sobol", "morris", "inputs", "improve")


class Question(Record):
    """`target` is NODE=STATE. Without one: the last childless node's first state, at the end.

    The band takes `samples` draws, and 0 leaves it out. `extras` are further analyses.
    Its `findings` add to those of the saved `scenario`, and to the recordings that bear on that.
    """

    findings: tuple[Finding, ...] = ()
    target: str | None = None
    mode: Mode = "smooth"
    intervene: bool | None = None
    policy: Assumption = "saved"
    samples: Annotated[int, Field(ge=0)] = 1000
    seed: Annotated[int, Field(ge=0)] = 1
    extras: tuple[StoredRequest, ...] = ()
    scenario: str = optional("")
    crew: str = optional("")
    # Of a question in force: what its findings came from, with every crew.
    whole: SkipValidation[Any] = Field(Scenario(), exclude=True)

    def in_force(self, network: Network) -> "Question":
        """With all its findings, its own first. Of several crews it takes one: the named one, or
        else that with the target likeliest."""
        if not (self.scenario or network.recordings):
            return self
        whole = network.scenario(
            self.scenario, self.findings, network.recordings_for(self.scenario)
        )
        saved = whole.typed[: len(whole.typed) - len(self.findings)]
        whole = replace(whole, typed=(*self.findings, *saved))

        def of(crew: str) -> Question:
            findings = whole.of_crew(crew).findings
            return self.model_copy(update={"findings": findings, "crew": crew, "whole": whole})

        if len(whole.crews) == 1 or self.crew in whole.crews:
            return of(self.crew if len(whole.crews) > 1 else "")
        assumed = network.assuming(self.policy)
        return max(map(of, whole.crews), key=lambda asked: glance(assumed, asked).probability)

    @property
    def under(self) -> Scenario:
        """Of a question in force."""
        scenario: Scenario = self.whole.of_crew(self.crew) if self.whole.counted else self.whole
        return scenario

    @property
    def typed(self) -> tuple[Finding, ...]:
        """Those of its findings that come from no recording."""
        recorded = {id(f) for recording in self.under.counted for f in recording.in_force}
        return tuple(finding for finding in self.findings if id(finding) not in recorded)

    def request(self, network: Network, request: Request) -> Request:
        """With this question's evidence and settings, wherever it has none of its own."""
        names = network.names()
        return request.with_defaults(
            evidence={} if request.scenario else names.stated(names.findings(self.findings)),
            target=self.target or default_target(network),
            mode=self.mode,
            policy=self.policy,
            seed=self.seed,
        )

    @property
    def plugin_problems(self) -> list[str]:
        """Why the analysis of any extra cannot be loaded."""
        return list(dict.fromkeys(filter(None, (extra.plugin_problem for extra in self.extras))))

    @property
    def intervenes(self) -> bool:
        """By default only without findings, since forcing a cause changes what explains them."""
        return not self.findings if self.intervene is None else self.intervene


@dataclass(frozen=True)
class Glance:
    """The target alone, which is quick. `beliefs` holds its node at every slice."""

    question: Question
    target: str
    node: str
    state: str
    probability: float
    beliefs: Beliefs


def glance(network: Network, question: Question, progress: Progress | None = None) -> Glance:
    """`network` assumes the question's policy already."""
    names = network.names()
    instance, index, target = names.target(question.target or default_target(network))
    state = names.states(instance)[index]
    beliefs = network.infer(question.findings, instance.node, mode=question.mode, progress=progress)
    probability = beliefs.marginals[str(instance)][state]
    return Glance(question, target, instance.node, state, probability, beliefs)


@dataclass(frozen=True)
class NetworkAnalysis(Plotted, Glance):
    """`prior` is as `beliefs`, without the findings.

    `diagnosis` explains the target's state wherever it was observed, and else supposes the target.
    `diagnosis`, `sensitivity` and `variants` use every finding, whatever the mode. `decision` knows
    the findings, and `beforehand` is the best policy without them, where that differs. An extra
    that cannot be computed has the reason in place of its answer.

    >>> with hra.create_study("analysed.hra") as new:
    ...     added = new.networks.import_template("spar-h")
    ...     analysis = new.analyses.record(target="action=fails")
    >>> causes = analysis.frame("diagnosis")
    """

    network: str
    prior: Beliefs
    diagnosis: Diagnosis
    sensitivity: Sensitivity
    variants: dict[str, float]
    notes: tuple[str, ...]
    decision: Decision | None
    beforehand: Decision | None
    comparison: ScenarioComparison | None
    uncertainty: Uncertainty | None = None
    extras: tuple[tuple[Request, Answer | str], ...] = ()

    _headline = ("target", "probability")

    def requests(self, network: Network) -> list[Request]:
        """Those that repeat it, part by part."""
        question = self.question
        parts = [Request(kind="infer", nodes=(self.node,))]
        if explained := self.diagnosis.findings:
            failure = [str(finding) for finding in self.diagnosis.failure if finding.state]
            parts.append(
                Request.of("diagnose", {"evidence": explained, "failure": failure}, network)
            )
        parts.append(Request(kind="sensitivity", intervene=question.intervenes))
        if question.samples and network.is_uncertain:
            parts.append(Request(kind="uncertainty", samples=question.samples))
        if self.comparison:
            runs = (scenario for scenario in self.comparison.scenarios if not scenario.crews)
            stated = {run.name: network.names().stated(run.findings) for run in runs}
            parts.append(Request(kind="scenarios", scenarios=stated))
        if self.decision:
            parts.append(Request(kind="decide"))
        parts += [extra for extra in question.extras if not extra.plugin_problem]
        return [question.request(network, part) for part in parts]

    def curve(self, prior: bool = False) -> list[float]:
        beliefs = self.prior if prior else self.beliefs
        return [belief[self.state] for belief in beliefs.marginals.values()]

    def to_dict(self) -> dict[str, Any]:
        return {
            "network": self.network,
            "edition": _EDITION,
            "target": self.target,
            "probability": self.probability,
            "scenario": self.question.under.to_dict(),
            **self.beliefs.to_dict(),
            "prior": self.prior.marginals,
            "diagnosis": self.diagnosis.to_dict(),
            "sensitivity": self.sensitivity.to_dict(parameters=False),
            "r_index_variants": self.variants,
            "notes": self.notes,
            "decision": self.decision and self.decision.to_dict(rows=False),
            "scenarios": self.comparison and self.comparison.to_dict(),
            "uncertainty": self.uncertainty and self.uncertainty.to_dict(),
            "extras": [_extra_dict(*extra) for extra in self.extras],
        }


def _extra_dict(request: Request, result: Answer | str) -> dict[str, Any]:
    if not isinstance(result, str):
        return {"kind": request.kind} | result.to_dict()
    absence = {} if request.kind in ANALYSES.names() else {"needs_plugin": True}
    return {"kind": request.kind, "error": result, **absence}


def installed_since(values: Mapping[str, Any]) -> tuple[str, ...]:
    """The plug-ins that a recorded `to_dict` had to do without, and that are there by now."""
    lacked = {extra["kind"] for extra in values.get("extras", ()) if extra.get("needs_plugin")}
    return tuple(f"the plug-in {kind}" for kind in sorted(lacked) if kind in ANALYSES.names())


def is_superseded(values: Mapping[str, Any]) -> bool:
    """Whether a recorded `to_dict` holds a part that today's methods work out differently."""
    if values.get("edition", 1) >= _EDITION:
        return False
    parts = [values, *values.get("extras", ())]
    return bool(
        values.get("uncertainty")
        or any(part.get("kind") in _CORRECTED_EXTRAS for part in parts)
        or any("likelihood" in finding for part in parts for finding in part.get("evidence", ()))
    )


def analyse_network(
    network: Network, question: Question | None = None, progress: Progress | None = None
) -> NetworkAnalysis:
    quick = quick_analysis(network, question or Question(), progress)
    analysis = with_band(network, quick, progress)
    extras: list[tuple[Request, Answer | str]] = []
    for request in analysis.question.extras:
        try:
            request = analysis.question.request(network, request)
            extras.append((request, answer(network, request, progress)))
        except INPUT_ERRORS as error:
            extras.append((request, str(error)))
    return replace(analysis, extras=tuple(extras))


def with_band(
    network: Network, analysis: NetworkAnalysis, progress: Progress | None = None
) -> NetworkAnalysis:
    """If any input is uncertain."""
    question = analysis.question
    if not question.samples or not network.is_uncertain:
        return analysis
    try:
        band = network.assuming(question.policy).uncertainty(
            analysis.target,
            question.findings,
            question.samples,
            question.seed,
            None,
            question.mode,
            progress,
        )
    except INPUT_ERRORS as error:
        return replace(analysis, notes=(*analysis.notes, f"There is no band. {error}"))
    return replace(analysis, uncertainty=band)


def quick_analysis(
    network: Network, question: Question, progress: Progress | None = None
) -> NetworkAnalysis:
    """Without the band and the extras."""
    network, names = network.assuming(question.policy), network.names()
    findings, limited = names.findings(question.findings), question.policy == "limited"
    aim = glance(network, question, progress)
    target, (observed, _), variants = aim.target, names.separate(findings), {}
    if tables := _r_index_variants(network):
        values = network.measure(target, findings, None, "smooth")(tables, len(_R_INDEX_VARIANTS))
        variants = dict(zip(_R_INDEX_VARIANTS, values[:, 0].tolist(), strict=True))
    notes = (*network.cautions, *question.plugin_problems)
    if (crews := len(question.whole.crews)) > 1:
        notes += (
            f"This is for one of {crews} crews. The scenarios compare them, with their mean.",
        )
    decision, beforehand, comparison = None, None, None
    try:
        if network.model.utilities:
            decision = network.decide(findings, limited_memory=limited, progress=progress)
            if observed:
                beforehand = _if_different(network, decision, findings, limited)
    except NetworkError as error:
        notes = (*notes, f"There is no best policy. {error}")
    try:
        if network.spec.cases or len(question.whole.crews) > 1:
            scenarios: dict[str, Evidence | Scenario] = {BASELINE: {}}
            if findings:
                scenarios["this evidence"] = replace(question.whole, typed=question.typed)
            scenarios |= saved_scenarios(network)
            comparison = network.compare(target, scenarios, mode=question.mode)
    except INPUT_ERRORS as error:
        notes = (*notes, f"The scenarios are not compared. {error}")
    return NetworkAnalysis(
        **vars(aim),
        network=network.name,
        prior=network.infer(targets=aim.node, progress=progress),
        diagnosis=_diagnosis(network, aim, findings, progress),
        sensitivity=network.sensitivity(target, findings, question.intervenes, progress=progress),
        variants=variants,
        notes=notes,
        decision=decision,
        beforehand=beforehand,
        comparison=comparison,
    )


def _diagnosis(
    network: Network, aim: Glance, findings: tuple[Finding, ...], progress: Progress | None
) -> Diagnosis:
    names = network.names()
    observed, forced = names.separate(findings)
    of_node = [f for f in findings if names.instance(f.node).node == aim.node and f.state]
    failure = [str(f) for f in of_node if f.state == aim.state and not f.forced]
    is_chosen = aim.node in network.model.decisions or names.target(aim.target)[0] in forced
    if is_chosen or not (failure or aim.probability):
        failure = []
    elif not failure:
        failure = [aim.target]
    if not (failure or observed):
        return Diagnosis((), names.slices, None, ())
    evidence = findings if known_states(observed) else (*findings, *names.findings(failure))
    return network.diagnose(evidence, progress=progress, failure=failure)


def _if_different(
    network: Network, informed: Decision, findings: tuple[Finding, ...], limited: bool
) -> Decision | None:
    """The policy that is best before the findings are known, unless it does as well given them."""
    unaware = network.assuming("limited" if limited else "best")
    if math.isclose(unaware.expected_utility(findings), informed.expected_utility, abs_tol=1e-12):
        return None
    return network.decide(network.names().imposed(findings), limited_memory=limited)


def _r_index_variants(network: Network) -> dict[Any, Any]:
    """Each R-index table, with the variants as its batch axis."""
    tables = {}
    for table in network.spec.tables():
        if isinstance(stated := table.recipe.weighted, RIndex):
            recipes = (
                table.recipe.with_weighted(form=form or stated.form, r=stated.numbers["r"] * factor)
                for form, factor in _R_INDEX_VARIANTS.values()
            )
            built = [build_table(table._replace(recipe=r), network.judgments) for r in recipes]
            tables[table.node, table.which] = np.stack(built)
    return network.fitting.tables(tables)

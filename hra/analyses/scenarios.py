"""Compare named sets of evidence side by side."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np

from hra.analyses.protocol import (
    Analysis,
    AnyTarget,
    NetworkParameters,
    Row,
    Smoothing,
    finding_texts,
)
from hra.analyses.results import (
    MODES,
    MOST_ROWS,
    assumed,
    at_any_slice,
    attributes,
    finding_dicts,
    on_footing,
)
from hra.analyses.signed import AFRESH, Footing, differs, effect_text, figure_text
from hra.analyses.variation.signed import SignedNumber
from hra.base.errors import HraError, naming
from hra.base.names import free_name
from hra.base.parameters import Ask
from hra.base.results import Cautioned, Plotted
from hra.blocks.document import Block, Lines, Note, Paragraph, Spans, Table
from hra.blocks.wording import counted, fixed, formatted, probability, scientific
from hra.model.findings import Evidence, Finding
from hra.model.network import StatedNetwork
from hra.model.scenarios import ATTACHED, Scenario
from networks.engine.budget import OverBudgetError
from networks.engine.execute import Progress
from networks.errors import ImpossibleEvidenceError
from networks.model import Array, Instance
from networks.query import Mode

BASELINE, AS_IT_STANDS = "no evidence", "as it stands"
_HOW_STATED = 'As "tired: stress@0=poor; training=poor", or as "night: SAVED" for a saved one.'
_MOST_LINES = 8
# With more kinds of scenario than this, one plan for all is cheaper than one for each.
_MOST_PLANS = 16


@dataclass(frozen=True)
class ScenarioResult:
    """`points` and `ratio` are against the first scenario. `curve` is over the slices.

    The mean over a scenario's `crews` has only the findings that they share. For an HEP or
    the total, it is set against its own `unchanged` figure, and `moved` has the HEPs that differ.
    """

    name: str
    findings: tuple[Finding, ...]
    probability: float
    points: float
    ratio: float | None
    curve: list[float]
    typed: tuple[Finding, ...] = ()
    recordings: tuple[str, ...] = ()
    crews: tuple[str, ...] = ()
    unchanged: float | None = None
    moved: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    changes: tuple[str, ...] = ()


@dataclass(frozen=True)
class ScenarioComparison(Cautioned, Plotted):
    """The target under each scenario, beside the first.

    >>> scenarios = {"base": {}, "tired": {"fitness": "poor"}}
    >>> comparison = spar_h.compare("action=fails", scenarios)
    >>> comparison.frame()["scenario"].tolist()
    ['base', 'tired']
    """

    target: str
    mode: Mode
    slices: int
    policy: str | None
    scenarios: tuple[ScenarioResult, ...]
    footing: Footing | None = None

    def __getitem__(self, name: str) -> ScenarioResult:
        return {scenario.name: scenario for scenario in self.scenarios}[name]

    def to_dict(self) -> dict[str, Any]:
        scenarios = [
            attributes(scenario, "name", "probability", "points", "ratio", "curve")
            | attributes(scenario, "recordings", "crews")
            | (attributes(scenario, "unchanged", "moved", "changes") if self.footing else {})
            | {"evidence": finding_dicts(scenario.findings)}
            for scenario in self.scenarios
        ]
        asked = attributes(self, "target", "mode", "slices")
        asked |= self.footing.to_dict() if self.footing else {}
        return asked | {"assumed_policy": self.policy, "scenarios": scenarios}


def answer_scenarios(
    network: StatedNetwork,
    scenarios: Mapping[str, Sequence[Finding]],
    targets: Sequence[Instance],
    slices: int,
    mode: Mode,
) -> tuple[dict[Instance, Array], Array]:
    """Each target's beliefs, scenarios × states, and the log probability of each one's evidence."""
    names, labels = network.names(slices), list(scenarios)
    observed: list[dict[Instance, Array]] = []
    groups: dict[tuple[Finding, ...], list[int]] = {}
    # Scenarios of a grid share their findings, and each is worked out once.
    distinct = {id(finding): finding for findings in scenarios.values() for finding in findings}
    parts = {key: names.separate([finding])[0] for key, finding in distinct.items()}
    for row, findings in enumerate(scenarios.values()):
        arrays = {k: v for finding in findings for k, v in parts[id(finding)].items()}
        imposed = tuple(finding for finding in findings if not parts[id(finding)])
        if len(arrays) + len(imposed) < len(findings):
            with naming(f"Scenario {labels[row]}"):
                arrays = names.separate(findings)[0]
        observed.append(arrays)
        groups.setdefault(imposed, []).append(row)
    beliefs = {node: np.empty((len(labels), names.model.size(node))) for node in targets}
    log_evidence = np.empty(len(labels))

    def answer(imposed: tuple[Finding, ...], rows: list[int]) -> None:
        batch = {
            node: np.array([observed[row].get(node, flat) for row in rows])
            for node in dict.fromkeys(node for row in rows for node in observed[row])
            for flat in [np.ones(names.model.size(node))]
        }
        if len(rows) == 1:
            # The plan for a batch is searched for far longer than one case takes.
            batch = {node: likelihoods[0] for node, likelihoods in batch.items()}
        try:
            with network.query(imposed, slices) as query:
                posteriors = query.engine.posteriors(batch, targets, slices, mode)
        except ImpossibleEvidenceError:
            _name_the_impossible(
                network, {labels[row]: scenarios[labels[row]] for row in rows}, slices
            )
            raise
        log_evidence[rows] = posteriors.log_evidence
        for node, values in posteriors.values.items():
            beliefs[node][rows] = values

    for imposed, rows in groups.items():
        alike: dict[frozenset[Instance], list[int]] = {}
        for row in rows:
            alike.setdefault(frozenset(observed[row]), []).append(row)
        if len(alike) > _MOST_PLANS:
            with suppress(OverBudgetError):
                answer(imposed, rows)
                continue
        for subset in alike.values():
            answer(imposed, subset)
    return beliefs, log_evidence


def _name_the_impossible(
    network: StatedNetwork, scenarios: Mapping[str, Sequence[Finding]], slices: int
) -> None:
    for name, findings in scenarios.items():
        with naming(f"Scenario {name}"), network.query(findings, slices) as query:
            query.engine.posteriors(query.observed, [], slices, "smooth")


def compare(
    network: StatedNetwork,
    target: str,
    scenarios: Mapping[str, Evidence | Scenario] | None = None,
    slices: int | None = None,
    mode: Mode = "smooth",
) -> ScenarioComparison:
    """The target in each scenario, which is evidence or the name of a saved one.

    Without any: no evidence, the saved ones, and the recordings that those do not hold.
    One with several crews gives a row for each, and then their mean.
    """
    if not scenarios and not (network.spec.cases or network.recordings):
        raise HraError("There are no scenarios. Name some, or save cases in the network.")
    if not scenarios:
        scenarios = {BASELINE: {}} | saved_scenarios(network)
        placed = {name for case in network.spec.cases.values() for name in case.recordings}
        if {*network.recordings} - placed:
            scenarios = {**scenarios, ATTACHED: ATTACHED}
    names, whole, runs = network.names(slices), {}, {}
    instance, state, target = names.target(target)
    for name, stated in scenarios.items():
        with naming(f"Scenario {name}"):
            whole[name] = scenario_of(network, stated, slices)
            for label, run in runs_of(name, whole[name]).items():
                if label in runs:
                    raise HraError(f"{label} names two scenarios. Rename one.")
                names.separate(run.findings)
                runs[label] = run
    instances = names.instances(instance.node)
    findings = {label: run.findings for label, run in runs.items()}
    beliefs, _ = answer_scenarios(network, findings, instances, names.slices, mode)
    table = np.column_stack([beliefs[at_slice][:, state] for at_slice in instances])
    curves, position = dict(zip(runs, table, strict=True)), instances.index(instance)
    first = float(table[0, position])

    def result(name: str, scenario: Scenario, curve: Array) -> ScenarioResult:
        value, is_mean = float(curve[position]), len(scenario.crews) > 1
        return ScenarioResult(
            name,
            scenario.typed if is_mean else scenario.findings,
            value,
            100 * (value - first),
            value / first if first else None,
            curve.tolist(),
            scenario.typed,
            tuple(map(str, scenario.counted)),
            tuple(scenario.crews) if is_mean else (),
        )

    results = []
    for name, scenario in whole.items():
        own = runs_of(name, scenario)
        results += [result(label, run, curves[label]) for label, run in own.items()]
        if len(own) > 1:
            mean = np.mean([curves[label] for label in own], axis=0)
            results.append(result(f"{name}, mean of {len(own)} crews", scenario, mean))
    with network.query(None, slices) as query:
        policy = query.policy and f"{query.policy}, for the decisions that a scenario leaves open"
    return ScenarioComparison(target, mode, names.slices, policy, tuple(results))


def signed_comparison(
    number: SignedNumber, scenarios: Mapping[str, Any] | None = None
) -> ScenarioComparison:
    """As it stands, and with each set of changes. A name alone is a saved scenario, which stands in
    for each event's own. Without any, those are compared."""
    scenarios = scenarios or {name: name for name in number.scenarios()}
    if not scenarios:
        raise HraError(
            'There is nothing to compare. Name a change, as "better: training=do(good)".'
        )
    if all(scenarios.values()):
        scenarios = {free_name(AS_IT_STANDS, scenarios): {}, **scenarios}
    results = []
    for name, stated in scenarios.items():
        with naming(f"Scenario {name}"):
            is_saved = isinstance(stated, str) and "=" not in stated
            case = number.changed(scenario=stated) if is_saved else number.changed(stated)
            before, after = case.footing.unchanged, case.footing.baseline
            result = ScenarioResult(
                name,
                case.asked[0],
                after,
                100 * (after - before),
                after / before if before else None,
                [after],
                unchanged=before,
                moved={id_: heps for id_, heps in case.heps().items() if differs(*heps)},
                changes=case.footing.changes,
            )
        results.append(result)
    slices, policy = number.asked[1:]
    return ScenarioComparison(number.text, "smooth", slices, policy, (*results,), number.footing)


def _change_blocks(result: ScenarioComparison, footing: Footing) -> Iterator[Block]:
    cases = [(s, s.unchanged or 0.0) for s in result.scenarios]
    if len(changed := [(s, before) for s, before in cases if s.changes]) == 1:
        ((only, before),) = changed
        yield Paragraph(effect_text("; ".join(only.changes), before, only.probability))
    elif changed:
        bars = [(s.name, 0.0, s.probability) for s in result.scenarios[:MOST_ROWS]]
        yield Spans(f"{footing.label} in each scenario", footing.label, bars, plain=True)
    if any(differs(before, footing.stated) for _, before in cases):
        yield Note(AFRESH)
    yield Table(
        f"{footing.label} in each scenario",
        ("Scenario", "Changes", "Unchanged", "Changed", "Ratio"),
        [
            (
                s.name,
                "; ".join(s.changes) or "none",
                *map(figure_text, (before, s.probability)),
                "–" if s.ratio is None else formatted(s.ratio, ".4g"),
            )
            for s, before in cases
        ],
        labels=2,
    )
    moved = [(s.name, e, *map(scientific, heps)) for s, _ in cases for e, heps in s.moved.items()]
    if moved and len(footing.moving) + len(footing.held) > 1:
        caption = f"The HEPs that move ({min(len(moved), MOST_ROWS)} of {len(moved):,})"
        yield Table(caption, ("Scenario", "Event", "Unchanged", "Changed"), moved[:MOST_ROWS], 2)


def scenario_of(
    network: StatedNetwork, stated: Evidence | Scenario, slices: int | None = None
) -> Scenario:
    if isinstance(stated, Scenario):
        return stated
    if isinstance(stated, str) and (stated in network.spec.cases or "=" not in stated):
        return network.scenario(stated, slices=slices)
    return network.scenario(evidence=stated, slices=slices)


def runs_of(name: str, scenario: Scenario) -> dict[str, Scenario]:
    """It alone, or else each of its crews."""
    crews = scenario.by_crew()
    return (
        {f"{name}, {crew}": run for crew, run in crews.items()}
        if len(crews) > 1
        else {name: scenario}
    )


def saved_scenarios(network: StatedNetwork) -> dict[str, Evidence | Scenario]:
    return {name: name for name in network.spec.cases}


def _evidence_text(scenario: ScenarioResult) -> str:
    return "; ".join([*map(str, scenario.typed), *scenario.recordings]) or "none"


def _read_scenarios(texts: Iterable[str]) -> dict[str, list[str] | str]:
    """Each is `NAME: NODE=STATE; NODE=STATE`, or `NAME: SAVED` for a saved one."""
    scenarios: dict[str, list[str] | str] = {}
    for text in texts:
        name, _, findings = (part.strip() for part in text.partition(":"))
        if not name or "=" in name or name in scenarios:
            example = "tired: stress@0=poor; training=poor"
            raise HraError(f'{text} needs a name of its own, as "{example}".')
        scenarios[name] = [finding.strip() for finding in findings.split(";") if finding.strip()]
        if findings and "=" not in findings:
            scenarios[name] = findings
    return scenarios


def _scenario_texts(scenarios: Mapping[str, Any]) -> Iterator[str]:
    for name, evidence in scenarios.items():
        text = evidence if isinstance(evidence, str) else "; ".join(finding_texts(evidence))
        yield f"{name}: {text}"


class ScenariosAnalysis(Analysis):
    name = "scenarios"
    title = "Comparison of scenarios"
    example = 'plant.hra --target sa@9=lost -s base: -s "untrained: training=poor"'

    class Parameters(NetworkParameters):
        target: AnyTarget = ""
        scenarios: Annotated[
            dict[str, Any],
            Ask("Scenarios", _HOW_STATED, empty="the saved ones"),
            Ask(flag="--scenario -s", separator="|"),
            Ask(typed=list[str], read=_read_scenarios, write=_scenario_texts),
        ] = {}
        mode: Smoothing = "smooth"

    def run(
        self, network: StatedNetwork, parameters: Parameters, progress: Progress | None
    ) -> ScenarioComparison:
        return compare(network, **parameters.keywords())

    def run_signed(
        self, number: SignedNumber, parameters: Parameters, progress: Progress | None
    ) -> ScenarioComparison:
        return signed_comparison(number, parameters.scenarios)

    def blocks(self, result: ScenarioComparison, top: int | None = None) -> Iterator[Block]:
        return on_footing(result.footing, self._blocks(result, top))

    def _blocks(self, result: ScenarioComparison, top: int | None) -> Iterator[Block]:
        if result.footing:
            yield from _change_blocks(result, result.footing)
            return
        label, scenarios = f"P({result.target})", result.scenarios
        yield from assumed(result.policy)
        if len(scenarios[0].curve) > 1:
            series = {s.name: s.curve for s in scenarios[:_MOST_LINES]}
            count = counted(len(series), "scenario")
            title = f"{at_any_slice(result.target)} in {count}, {MODES[result.mode]}"
            yield Lines(title, "Slice", at_any_slice(result.target), series, peers=True)
        else:
            bars = [(s.name, 0.0, s.probability) for s in scenarios[:MOST_ROWS]]
            which = "each scenario" if len(bars) == len(scenarios) else f"the first {len(bars)}"
            yield Spans(f"{label} in {which}", label, bars, plain=True)
        yield Table(
            f"{label} in each scenario, against the first",
            ("Scenario", "Evidence", "Probability", "Points", "Ratio"),
            [
                (
                    s.name,
                    _evidence_text(s),
                    probability(s.probability),
                    fixed(s.points, 2, "+"),
                    fixed(s.ratio, 2),
                )
                for s in scenarios
            ],
            labels=2,
        )

    def rows(self, result: ScenarioComparison) -> Iterator[Row]:
        for scenario in result.scenarios:
            names = ("probability", "points", "ratio", *(["unchanged"] if result.footing else []))
            yield {"scenario": scenario.name} | attributes(scenario, *names)

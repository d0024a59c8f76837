"""An event's HEP by each of its methods, with all that a reader should know of it."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from hra.base.errors import INPUT_ERRORS, HraError, NeedsInputError
from hra.base.names import listing
from hra.base.results import Plotted
from hra.blocks.wording import scientific
from hra.failures import final_figures, imported, task_analysis, time_levels
from hra.failures.distribution import Distribution
from hra.failures.events import FailureEvent
from hra.failures.psa_lines import is_same_figure
from hra.failures.quantifying import Quantified
from hra.failures.stages import staged
from hra.failures.unused import unused_of
from hra.methods.derivation import Derivation, Stage
from hra.methods.inference import NetworkResult, ScenarioFigure
from hra.methods.protocol import Context, Lookup, Scale, Unused
from hra.methods.registry import is_plugin, require_method
from hra.methods.second_hand import UsedValue

_ANY_FIGURE = Derivation("The figure", 0.0)


@dataclass(frozen=True)
class Estimate:
    """By one method, with time, the floor and dependence. The HEP is the derivation's root."""

    derivation: Derivation

    @property
    def hep(self) -> float:
        return self.derivation.figure

    @property
    def stages(self) -> list[Derivation]:
        """From the method's figure to the HEP."""
        stages = [self.derivation]
        while stages[0].stage != "method" and stages[0].parts:
            stages.insert(0, stages[0].parts[0])
        return stages

    @property
    def floor_binds(self) -> bool:
        return self.has("floor")

    def has(self, stage: Stage) -> bool:
        return any(node.stage == stage for node in self.stages)

    @property
    def network(self) -> NetworkResult | None:
        """The answer of a network that it rests on."""
        return next(filter(None, (n.basis.inference for _, n in self.derivation.walk())), None)


@dataclass(frozen=True)
class Assessment(Plotted):
    """`estimates` lead from the methods' own `figures` to an HEP. `problems` say why a method
    gives none.

    `as_copy` is the least that its parent leaves it, if it is one of the PSA's dependent copies.
    Unless it `propagates`, the error factors of steps do not give its distribution.

    >>> assessed = study.failures.get("SGI-XHE-ISOLATE")
    >>> assessed.frame()["hep"].item() == assessed.hep
    True
    >>> steps = assessed.frame("derivation")
    """

    event: FailureEvent
    methods: Quantified
    estimates: dict[str, Estimate]
    problems: Mapping[str | None, str]
    notes: tuple[str, ...]
    floor: float
    as_copy: Derivation | None = None
    propagates: bool = True

    @property
    def figures(self) -> Mapping[str, Derivation]:
        return self.methods.figures

    @property
    def contexts(self) -> Mapping[str, Context]:
        """What each method said beside its figure."""
        return self.methods.contexts

    @property
    def _in_use(self) -> list[Context]:
        return [self.contexts[name] for name in self.methods.in_use] if self._has_figure else []

    @property
    def _has_figure(self) -> bool:
        return self.event.method in self.figures

    @property
    def id(self) -> str:
        return self.event.id

    @property
    def of_record(self) -> Estimate | None:
        return self.estimates.get(self.event.method) if self.event.method else None

    @property
    def plugin_problems(self) -> list[str]:
        """Of the outside methods that give no figure, as when they are not installed."""
        return [text for name, text in self.methods.problems.items() if is_plugin(name)]

    @property
    def derivation(self) -> Derivation:
        """Of the HEP of record."""
        if self.of_record is None:
            raise NeedsInputError(f"{self.id} has no HEP. {self.problems[self.event.method]}")
        return self.of_record.derivation

    @property
    def hep(self) -> float:
        return self.derivation.figure

    @property
    def own_hep(self) -> float:
        """Before a dependent copy is raised with its parent."""
        tree = self.derivation
        return tree.parts[0].figure if tree.stage == "copy" else tree.figure

    def figure_from(self, figures: Mapping[str, Any]) -> Any:
        """That of the method of record, if its `answers` gave these numbers or arrays."""
        given = {id(self.figures[name]): figure for name, figure in figures.items()}
        return self.figures[self.event.method or ""].replayed(given)

    def hep_from(self, figures: Mapping[str, float]) -> float:
        """Likewise, with time, the floor and dependence."""
        method, tree = self.event.method or "", Derivation("The figure", self.figure_from(figures))
        is_factor = self.contexts[method].time_is_factor
        return staged(
            tree, self.event, self.event.cited, is_factor, self.floor, self.as_copy
        ).figure

    def hep_under(self, figure: ScenarioFigure, crew: str | None = None) -> float:
        """With those recordings in all its parts: a mean, or one crew's at the stated inputs."""
        alike = {name: answer.like(figure) for name, answer in self.answers.items()}
        return self.hep_from({n: f.crews[crew].point if crew else f.mean for n, f in alike.items()})

    def hep_by_slice(self, figures: Sequence[float]) -> tuple[float, ...]:
        """From those of the network's own part of it."""
        return tuple(self.hep_from({"network": figure}) for figure in figures)

    @property
    def answers(self) -> dict[str, NetworkResult]:
        """Of the network, for each method that the HEP of record rests on and that asks it."""
        if not ((answers := self.methods.answers) and self._has_figure and self.of_record):
            return {}
        names = sorted((n for n in self.methods.in_use if n in answers), key="network".__ne__)
        return {name: answers[name] for name in names}

    @property
    def network(self) -> NetworkResult | None:
        """The first of its `answers`, which all have one network and one scenario."""
        return next(iter(self.answers.values()), None)

    @property
    def values(self) -> list[UsedValue]:
        """Those from second-hand tables that its HEP of record uses."""
        return list({k: v for context in self._in_use for k, v in context.values.items()}.values())

    @cached_property
    def scales(self) -> dict[str, Scale]:
        """Of the factors that its HEP of record rests on."""
        scales: dict[str, Scale] = {}
        for name, context in zip(self.methods.in_use, self._in_use, strict=False):
            stated = require_method(name).scales(self.event.part(name))
            scales |= {key: Scale(*scale) for key, scale in stated.items()} | context.scales
        return scales

    @property
    def marks(self) -> tuple[str, ...]:
        """Such as uncalibrated or synthetic, of the recordings that its HEP of record rests on."""
        return tuple(sorted({m for answer in self.answers.values() for m in answer.scenario.marks}))

    @property
    def _headline(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("id", "hep") if self.of_record else ("id",)

    @property
    def caveat(self) -> str:
        """It follows the HEP into every export."""
        return f"It rests on evidence that is {listing(self.marks)}." if self.marks else ""

    @property
    def by_slice(self) -> tuple[float, ...]:
        """The HEP if the action were due at each slice, at the network's stated inputs."""
        answer = self.answers.get("network")
        return self.hep_by_slice(answer.of_record.by_slice) if answer else ()

    @property
    def distribution(self) -> Distribution:
        event, hep, psa = self.event, self.hep, self.event.psa
        factor = event.error_factor
        if event.method and self._has_figure:
            spread = self.figures[event.method].spread
            if spread and spread.alpha:
                return Distribution(hep, None, alpha=spread.alpha)
            if factor is None and spread and (self.propagates or event.method != "steps"):
                factor = spread.error_factor
            if factor is None and is_plugin(event.method):
                factor = require_method(event.method).error_factor(event.part(event.method))
        is_unchanged = psa and is_same_figure(hep, psa.probability) and factor == psa.error_factor
        return Distribution(hep, factor, psa if is_unchanged else None)

    @property
    def unused(self) -> tuple[Unused, ...]:
        """The fields that do not reach the HEP of record or its distribution, and why."""
        if self.of_record is None or not self._has_figure:
            return ()
        return unused_of(self.event, self.methods, bool(self.answers), self.distribution)

    @property
    def departures(self) -> list[str]:
        """From its methods' own rules, or from its timeline."""
        departures = [text for context in self.contexts.values() for text in context.departures]
        timeline = self.event.timeline
        if timeline and self.of_record and timeline.running_out > self.hep:
            departures.append("Running out of time is likelier than its HEP.")
        departures += task_analysis.clashes(self.event.task_analysis)
        return departures + [
            f"{contradiction.text} Change the level, or say in time_reason why it stands."
            for contradiction in time_levels.unanswered(self.event)
        ]

    def missing(self, without: Collection[str | None] = ()) -> list[str]:
        """The reasons and the sources that it lacks, but for those of these methods."""
        trees = [tree for name, tree in self.figures.items() if name not in without]
        if self.event.timeline:
            trees.append(self.event.timeline.derivation())
        if self.event.dependence:
            trees.append(self.event.dependence.grounds())
        missing = [field for tree in trees for field in tree.missing()]
        if self.event.variant and not self.event.variant.reason:
            missing.append("variant_reason")
        if self.event.feasible is False and not self.event.feasibility:
            missing.append("feasibility")
        missing += task_analysis.unsourced(self.event.task_analysis)
        return list(dict.fromkeys(missing))

    def to_dict(self) -> dict[str, Any]:
        estimate = self.of_record
        return {
            "id": self.id,
            "method": self.event.method,
            "hep": estimate and estimate.hep,
            "distribution": estimate and self.distribution.to_dict(),
            "floor_binds": estimate and estimate.floor_binds,
            "stages": {
                name: [{"what": s.label, "hep": s.value, "kind": s.stage} for s in by.stages]
                for name, by in self.estimates.items()
            },
            "scenario": self.network and self.network.scenario.to_dict(),
            "marks": self.marks,
            "by_slice": self.by_slice,
            "by_recordings": self.network and [*map(self._figure_dict, self.network.every_figure)],
            "notes": [*self.problems.values(), *self.notes],
            "screening_value": self.event.screening_value,
            "table_values": [used.to_dict() for used in self.values],
            "unused": [asdict(fields) for fields in self.unused],
            "event": self.event.model_dump(exclude_defaults=True),
        }

    def _figure_dict(self, figure: ScenarioFigure) -> dict[str, Any]:
        return {
            "recordings": [recording.name for recording in figure.scenario.counted],
            "hep": self.hep_under(figure),
            "crews": {name: self.hep_under(figure, name) for name in figure.crews},
        }


def assess(
    event: FailureEvent, floor: float, study: Lookup, following: Callable[[], Derivation | None]
) -> Assessment:
    """`following` gives the least that its parent leaves a dependent copy."""
    methods, estimates, as_copy = Quantified(event, study), {}, None
    problems: dict[str | None, str] = {} if event.method else {None: "Give it a method."}
    for name in methods.names:
        try:
            if name in methods.problems:
                raise HraError(methods.problems[name])
            as_copy, is_factor = following(), methods.contexts[name].time_is_factor
            sheet = event.value if name == "value" else None
            hep = staged(methods.figures[name], event, sheet, is_factor, floor, as_copy)
            estimates[name] = Estimate(hep)
        except INPUT_ERRORS as error:
            problems[name] = str(error)
    notes = list(_notes(event, estimates[event.method], floor)) if event.method in estimates else []
    notes += dict.fromkeys(note for context in methods.contexts.values() for note in context.notes)
    notes += _of_time_in_parts(event, methods)
    notes += [contradiction.text for contradiction in time_levels.unanswered(event)]
    if changes := imported.changes(event):
        notes.append(f"Changed since its import: {'; '.join(changes)}.")
    assessment = Assessment(event, methods, estimates, problems, tuple(notes), floor, as_copy)
    if not methods.answers:
        return assessment
    return replace(assessment, notes=(*_of_recordings(assessment), *notes))


def surely_has_hep(event: FailureEvent) -> bool:
    """Where its method can tell without working the figure out. Otherwise assess it."""
    if event.method is None or event.has_plugins:
        return False
    try:
        if not require_method(event.method).surely_quantifies(
            event.part(event.method), event.timeline
        ):
            return False
        # Whether a stage refuses does not depend on the figure.
        staged(_ANY_FIGURE, event, None, time_is_factor=True, floor=0)
    except INPUT_ERRORS:
        return False
    return True


def _of_recordings(assessment: Assessment) -> Iterator[str]:
    if (answer := assessment.network) and answer.undecided:
        with_them, without = (scientific(assessment.hep_under(f)) for f in answer.figures)
        names = listing(recording.name for recording in answer.undecided)
        yield (
            f"With {names} the HEP is {with_them}, and without {without}. "
            "The higher is of record until the analyst says which, with a reason."
        )
    if assessment.caveat:
        yield assessment.caveat


def _of_time_in_parts(event: FailureEvent, methods: Quantified) -> Iterator[str]:
    holds = [c.time_is_factor for name, c in methods.contexts.items() if name in methods.in_use]
    if event.running_out and any(holds) and not all(holds):
        yield (
            "Only some of its parts have a factor for time, so the chance of running out is added. "
            "If those hold all of it, set time_counts to factor."
        )


def _notes(event: FailureEvent, estimate: Estimate, floor: float) -> Iterator[str]:
    passed = {node.stage for node in estimate.stages}
    if event.screening_value:
        yield "Its HEP is a screening value, and no detailed estimate."
    if "infeasible" in passed:
        yield "It is not feasible, so its HEP is 1."
    if "floor" in passed:
        yield f"The floor of {floor:g} binds."
    if "copy" in passed:
        *_, own, raised = estimate.stages
        yield f"Its own figure is {scientific(own.value)}. It is raised to {raised.parts[1].label}."
    if "switched off" in passed:
        yield "The PSA has it switched off, so no floor applies."
    if event.cited and event.cited.final:
        yield from final_figures.notes(event, event.cited)
    if event.timeline and (late := event.timeline.running_out) > estimate.hep:
        yield (
            f"Its timeline runs out with probability {late:.3g}, which is above its HEP. "
            "Check its available time, or let time count as a probability."
        )

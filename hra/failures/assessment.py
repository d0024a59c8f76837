"""An event's HEP by each of its methods, with all that a reader should know of it."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from hra.base.errors import INPUT_ERRORS, NeedsInputError
from hra.base.names import listing
from hra.blocks.wording import scientific
from hra.failures import final_figures, imported, time_levels
from hra.failures.dependence import CIRCUMSTANCES, QUESTIONS
from hra.failures.distribution import Distribution
from hra.failures.events import FailureEvent
from hra.failures.fields import spellings, to_fields
from hra.failures.psa_lines import is_same_figure
from hra.failures.stages import staged
from hra.methods.derivation import Derivation, Stage
from hra.methods.inference import NetworkResult, ScenarioFigure
from hra.methods.network_use import NetworkUse
from hra.methods.protocol import Context, Unused
from hra.methods.registry import require_method
from hra.methods.timeline import TIMES
from hra.network.network import Network

_SIGMAS = ("required_sigma", "available_sigma")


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
class Assessment:
    """`figures` are the methods' own, and `estimates` lead from those to an HEP. `problems` say
    why a method gives none. `contexts` have what each method said beside its figure.

    `as_copy` is the least that its parent leaves it, if it is one of the PSA's dependent copies.
    """

    event: FailureEvent
    figures: Mapping[str, Derivation]
    estimates: dict[str, Estimate]
    problems: Mapping[str | None, str]
    contexts: Mapping[str, Context]
    notes: tuple[str, ...]
    floor: float
    as_copy: Derivation | None = None

    @property
    def id(self) -> str:
        return self.event.id

    @property
    def of_record(self) -> Estimate | None:
        return self.estimates.get(self.event.method) if self.event.method else None

    @property
    def plugin_problems(self) -> list[str]:
        """Of the outside methods that give no figure, as when they are not installed."""
        return [self.problems[name] for name in self.event.worksheets if name not in self.figures]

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

    def hep_with(self, figure: float, method: str = "network") -> float:
        """The HEP from this figure of the method, with time, the floor and dependence."""
        tree, is_factor = Derivation("The figure", figure), self.contexts[method].time_is_factor
        sheet = self.event.part(method)
        return staged(tree, self.event, sheet, is_factor, self.floor, self.as_copy).figure

    @property
    def network(self) -> NetworkResult | None:
        """The answer of the network that its HEP of record comes from."""
        return self.of_record.network if self.of_record and self.event.method == "network" else None

    @property
    def marks(self) -> tuple[str, ...]:
        """Such as uncalibrated or synthetic, of the recordings that its HEP of record rests on."""
        return self.network.scenario.marks if self.network else ()

    @property
    def caveat(self) -> str:
        """It follows the HEP into every export."""
        return f"It rests on evidence that is {listing(self.marks)}." if self.marks else ""

    @property
    def by_slice(self) -> tuple[float, ...]:
        """The HEP if the action were due at each slice, at the network's stated inputs."""
        return tuple(map(self.hep_with, self.network.of_record.by_slice)) if self.network else ()

    @property
    def distribution(self) -> Distribution:
        event, hep, psa = self.event, self.hep, self.event.psa
        factor = event.error_factor
        if factor is None and event.method and event.method in self.figures:
            factor = require_method(event.method).error_factor(event.part(event.method))
        is_unchanged = psa and is_same_figure(hep, psa.probability) and factor == psa.error_factor
        return Distribution(hep, factor, psa if is_unchanged else None)

    @property
    def unused(self) -> tuple[Unused, ...]:
        """The fields that do not reach the HEP of record or its distribution, and why."""
        context = self.contexts.get(self.event.method or "")
        if self.of_record is None or context is None:
            return ()
        event, filled = self.event, to_fields(self.event)
        candidates = (
            *_unused_methods(event),
            *context.unused,
            *_unused_time(event, context.time_is_factor),
            *_unused_dependence(event),
            *_unused_spread(event, self.distribution),
        )
        narrowed = (replace(c, fields=tuple(filter(filled.get, c.fields))) for c in candidates)
        return tuple(candidate for candidate in narrowed if candidate.fields)

    @property
    def departures(self) -> list[str]:
        """From its methods' own rules, or from its timeline."""
        departures = [text for context in self.contexts.values() for text in context.departures]
        timeline = self.event.timeline
        if timeline and self.of_record and timeline.running_out > self.hep:
            departures.append("Running out of time is likelier than its HEP.")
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
            "unused": [asdict(fields) for fields in self.unused],
            "event": self.event.model_dump(exclude_defaults=True),
        }

    def _figure_dict(self, figure: ScenarioFigure) -> dict[str, Any]:
        return {
            "recordings": [recording.name for recording in figure.scenario.counted],
            "hep": self.hep_with(figure.mean),
            "crews": {name: self.hep_with(crew.point) for name, crew in figure.crews.items()},
        }


def assess(
    event: FailureEvent,
    floor: float,
    network: Callable[[str | None], Network],
    answer: Callable[[NetworkUse], NetworkResult],
    following: Callable[[], Derivation | None],
) -> Assessment:
    """`following` gives the least that its parent leaves a dependent copy."""
    figures, estimates, contexts, as_copy = {}, {}, {}, None
    problems: dict[str | None, str] = {} if event.method else {None: "Give it a method."}
    counts = event.timeline.counts if event.timeline else None
    for name in event.methods:
        try:
            method, sheet = require_method(name), event.part(name)
            is_factor = counts == "factor" if counts else method.has_time_factor
            context = Context(
                network, answer, event.timeline, is_factor, name == event.method, event.as_imported
            )
            figures[name], contexts[name] = method.quantify(sheet, context), context
            as_copy = following()
            estimates[name] = Estimate(
                staged(figures[name], event, sheet, is_factor, floor, as_copy)
            )
        except INPUT_ERRORS as error:
            problems[name] = str(error)
        except Exception as error:
            # A plug-in's bug must not take the other events with it.
            if name not in event.worksheets:
                raise
            problems[name] = f"The plug-in {name} cannot work the worksheet out: {error!r}."
    notes = list(_notes(event, estimates[event.method], floor)) if event.method in estimates else []
    notes += [note for context in contexts.values() for note in context.notes]
    notes += [contradiction.text for contradiction in time_levels.unanswered(event)]
    if changes := imported.changes(event):
        notes.append(f"Changed since its import: {'; '.join(changes)}.")
    assessment = Assessment(event, figures, estimates, problems, contexts, (), floor, as_copy)
    return replace(assessment, notes=(*_of_recordings(assessment), *notes))


def _of_recordings(assessment: Assessment) -> Iterator[str]:
    if (answer := assessment.network) and answer.undecided:
        with_them, without = (scientific(assessment.hep_with(f.mean)) for f in answer.figures)
        names = listing(recording.name for recording in answer.undecided)
        yield (
            f"With {names} the HEP is {with_them}, and without {without}. "
            "The higher is of record until the analyst says which, with a reason."
        )
    if assessment.caveat:
        yield assessment.caveat


def _notes(event: FailureEvent, estimate: Estimate, floor: float) -> Iterator[str]:
    if estimate.floor_binds:
        yield f"The floor of {floor:g} binds."
    if estimate.has("copy"):
        *_, own, raised = estimate.stages
        yield f"Its own figure is {scientific(own.value)}. It is raised to {raised.parts[1].label}."
    if estimate.has("switched off"):
        yield "The PSA has it switched off, so no floor applies."
    if event.cited and event.cited.final:
        yield from final_figures.notes(event, event.cited)
    if event.timeline and (late := event.timeline.running_out) > estimate.hep:
        yield (
            f"Its timeline runs out with probability {late:.3g}, which is above its HEP. "
            "Check its available time, or let time count as a probability."
        )


def _unused_methods(event: FailureEvent) -> Iterator[Unused]:
    for name in event.methods:
        if name != event.method and (spelling := spellings().get(name)):
            reason = "it is not of record, and stands for comparison"
            yield Unused(f"The {spelling.title}", tuple(spelling.fields), reason)


def _unused_time(event: FailureEvent, is_factor: bool) -> Iterator[Unused]:
    if (timeline := event.timeline) is None or timeline.margin < 0:
        return
    if is_factor:
        reason = "time counts as a factor of the method, so the chance of running out is not added"
        yield Unused("The timeline", (*TIMES, *_SIGMAS), reason)
    elif not timeline.has_spread:
        reason = "its times have no sigma, so they cannot run out while the margin is not negative"
        yield Unused("The timeline", tuple(TIMES), reason)


def _unused_dependence(event: FailureEvent) -> Iterator[Unused]:
    link, value = event.dependence, event.cited
    if link and link.stated and link.answered and link.stated != link.answered:
        reason = f"they give {link.answered}, and the stated level {link.stated} takes their place"
        yield Unused("The four answers", QUESTIONS, reason)
    if link:
        reason = "they are a record for the reviewer, and set no level"
        yield Unused("The circumstances", tuple(CIRCUMSTANCES), reason)
    if value and value.final:
        inside, now = final_figures.held(event, value), final_figures.stated(event)
        reason = "what the cited value holds in its place cannot be taken out of it"
        if final_figures.is_stuck(event, value) and inside.level != now.level:
            yield Unused("The dependence", ("dependence", *QUESTIONS, "position"), reason)
        if final_figures.is_stuck(event, value) and inside.late != now.late:
            yield Unused("The timeline", (*TIMES, *_SIGMAS, "time_counts"), reason)
        if event.level is None:
            reason = "the cited value holds a dependence whose level is not known"
            yield Unused("The position", ("position",), reason)


def _unused_spread(event: FailureEvent, spread: Distribution) -> Iterator[Unused]:
    if event.error_factor not in (None, 1) and spread.kind != "lognormal":
        reason = "the beta stands in, as over 1% of that lognormal would lie above 1"
        if spread.kind == "point":
            reason = f"an HEP of {spread.mean:g} has no spread"
        yield Unused("The error factor", ("error_factor",), reason)
    # A lognormal goes on as the error factor, and the others are what we would take anyway.
    if (psa := event.psa) and psa.uncertainty not in ("", "L", "O") and not spread.is_the_psas:
        reason = "the HEP or the error factor is no longer the PSA's"
        if spread.psa:
            reason = "it cannot be worked out here, though a .BEI file gives it back unchanged"
        what = f"The PSA's distribution of type {psa.uncertainty}"
        yield Unused(what, ("psa_line",), reason)

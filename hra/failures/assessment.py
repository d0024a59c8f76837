"""An event's HEP by each of its methods, with all that a reader should know of it."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from hra.base.errors import INPUT_ERRORS, NeedsInputError
from hra.failures import final_figures, imported, time_levels
from hra.failures.distribution import Distribution
from hra.failures.events import FailureEvent
from hra.failures.psa_lines import is_same_figure
from hra.failures.stages import staged
from hra.failures.unused import unused
from hra.methods.derivation import Derivation, Stage
from hra.methods.inference import NetworkResult, NetworkUse
from hra.methods.protocol import Context, Unused
from hra.methods.registry import require_method
from hra.network.network import Network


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
    why a method gives none. `contexts` have what each method said beside its figure."""

    event: FailureEvent
    figures: Mapping[str, Derivation]
    estimates: dict[str, Estimate]
    problems: Mapping[str | None, str]
    contexts: Mapping[str, Context]
    notes: tuple[str, ...]

    @property
    def id(self) -> str:
        return self.event.id

    @property
    def of_record(self) -> Estimate | None:
        return self.estimates.get(self.event.method) if self.event.method else None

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
        return unused(self.event, self.distribution, context.time_is_factor, context.unused)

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
        return list(dict.fromkeys(field for tree in trees for field in tree.missing()))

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
            "notes": [*self.problems.values(), *self.notes],
            "unused": [asdict(fields) for fields in self.unused],
            "event": self.event.model_dump(exclude_defaults=True),
        }


def assess(
    event: FailureEvent,
    floor: float,
    network: Callable[[str | None], Network],
    answer: Callable[[NetworkUse], NetworkResult],
) -> Assessment:
    figures, estimates, contexts = {}, {}, {}
    problems: dict[str | None, str] = {} if event.method else {None: "Give it a method."}
    counts = event.timeline.counts if event.timeline else None
    for name in event.methods:
        try:
            method, sheet = require_method(name), event.part(name)
            is_factor = counts == "factor" if counts else method.has_time_factor
            is_of_record = name == event.method
            context = Context(
                network, answer, event.timeline, is_factor, is_of_record, event.as_imported
            )
            figures[name], contexts[name] = method.quantify(sheet, context), context
            estimates[name] = Estimate(staged(figures[name], event, sheet, is_factor, floor))
        except INPUT_ERRORS as error:
            problems[name] = str(error)
        except ArithmeticError as error:
            problems[name] = f"Its method cannot work the worksheet out: {error}."
    notes = list(_notes(event, estimates[event.method], floor)) if event.method in estimates else []
    notes += [note for context in contexts.values() for note in context.notes]
    notes += [contradiction.text for contradiction in time_levels.unanswered(event)]
    if changes := imported.changes(event):
        notes.append(f"Changed since its import: {'; '.join(changes)}.")
    return Assessment(event, figures, estimates, problems, contexts, tuple(notes))


def _notes(event: FailureEvent, estimate: Estimate, floor: float) -> Iterator[str]:
    if estimate.floor_binds:
        yield f"The floor of {floor:g} binds."
    if estimate.has("switched off"):
        yield "The PSA has it switched off, so no floor applies."
    if event.cited and event.cited.final:
        yield from final_figures.notes(event, event.cited)
    if event.timeline and (late := event.timeline.running_out) > estimate.hep:
        yield (
            f"Its timeline runs out with probability {late:.3g}, which is above its HEP. "
            "Check its available time, or let time count as a probability."
        )

"""A human failure event, as the register holds it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal, Self

from pydantic import Field, create_model, model_validator

from hra.base.errors import HraError
from hra.base.names import fold
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.records import Record, optional
from hra.base.results import Shown
from hra.base.typed_lists import split_pairs
from hra.base.validation import validated
from hra.failures.dependence import Dependence
from hra.failures.psa_lines import BasicEvent
from hra.failures.quotations import Quotations
from hra.failures.task_analysis import TaskSteps, with_step_times
from hra.methods.cited import CitedValue
from hra.methods.definition import OWN
from hra.methods.dependence_levels import Level
from hra.methods.factors import Factor, Path, factors_in
from hra.methods.network_use import NetworkUse
from hra.methods.registry import installed_methods, is_plugin, require_method
from hra.methods.spar_h.worksheet import SparHSheet
from hra.methods.spelling import ErrorFactor, Probability, as_text
from hra.methods.steps import Step
from hra.methods.timeline import Timeline
from hra.model.spec import Number

EventType = Literal["after", "before", "causing"]

# Format 1 gives these methods' worksheets a field each. Any other is among `worksheets`.
FIRST_METHODS = ("value", "spar_h", "steps", "network")
# The parts that an event may have whatever its method.
SHARED_PARTS = ("timeline", "dependence", "variant", "task_analysis", "quotations")
_TEXTS = ("description", "type", "cues", "procedures", "assumptions")
QUALITATIVE = (
    "accident_scenario", "success_criteria", "staffing", "training", "place", "feasibility",
)  # fmt: skip
_TYPES = {"pre": "before", "a": "before", "b": "causing", "post": "after", "c": "after"}


def _read_type(text: str) -> str | None:
    """Also as `Type C` or `pre-initiator`. A dash is none."""
    if not fold(text):
        return None
    word = re.sub("type|initiat(or|ingevent)|the", "", fold(text))
    return _TYPES.get(word, word or "causing")


def method_named(text: str) -> str:
    """By its name or its title."""
    for name, method in installed_methods().items():
        if fold(text) in (fold(name), fold(method.title)):
            return name
    return text


def _read_ids(text: str) -> list[str]:
    return [id_.strip() for id_ in text.split(";") if id_.strip()]


class StoredWorksheet(Record):
    """It is kept as it was written, so that it outlasts its plug-in."""

    version: int
    entries: dict[str, Any]


_PAIRS = Ask(read=partial(split_pairs, example="probability=0.01; uncertainty=B"), write=as_text)
_TYPE = Ask("Type", "Beside the initiating event.", read=_read_type)
_METHOD = Ask("Of record", "The method whose HEP counts.", read=method_named)
_REPORTS = Ask(
    "Reports",
    "The ids of event reports, with ; between.",
    separator=";",
    read=_read_ids,
    write=as_text,
)
_SPREAD = "The 95th percentile over the median. Empty takes the non-informative beta."


_FEASIBLE = Ask("Is feasible", "An action that is not has an HEP of 1.", empty="not said")
_FEASIBILITY = Ask("Feasibility", "Whether the time, people, cues, tools and access suffice.")
_SCREENING = Ask("Screening value", "Its HEP is set high on purpose, and is no detailed estimate.")
_SCENARIO = Ask("Scenario", "The accident up to the action, and the state of the plant.")
_SUCCESS = Ask("Success criteria", "What must be done, and by when.")
_PARENT = Ask("Variant of", "The event that it follows.", flag="variant_of")
_OWN = Ask("Its own fields", "With ; between. All others are its parent's.", flag="variant_fields")
_MULTIPLIER = Ask("Multiplier", "On the method's figure.", flag="variant_multiplier")


class Variant(Record):
    """It has its parent's present fields, but for its `own`."""

    parent: Annotated[str, Field(min_length=1), _PARENT]
    own: Annotated[tuple[str, ...], replace(_OWN, read=_read_ids, write=as_text)] = ()
    multiplier: Annotated[Number, Field(gt=0, le=1e6), _MULTIPLIER] = 1.0
    reason: Annotated[str, Ask("Reason", "Why it differs so.", flag="variant_reason")] = ""


@public
class FailureEvent(Shown, Record):
    """`psa` is the PSA's line for a figure that came from there. `as_imported` has the file's text
    for each imported field that was changed. The order of the fields is in the stored hash.

    >>> event = study.failures.event("SGI-XHE-ISOLATE")
    >>> event.synthetic
    True
    """

    id: Annotated[str, Field(min_length=1, max_length=200)]
    description: Annotated[str, Ask("Description", "What the crew fails to do.")] = ""
    type: Annotated[EventType | None, _TYPE] = None
    cues: Annotated[str, Ask("Cues", "What tells the crew to act.")] = ""
    procedures: Annotated[str, Ask("Procedures", "Those that the crew follows.")] = ""
    assumptions: Annotated[str, Ask("Assumptions", "What the analysis takes as given.")] = ""
    reports: Annotated[tuple[str, ...], _REPORTS] = ()
    timeline: Timeline | None = None
    network: NetworkUse | None = None
    spar_h: SparHSheet | None = None
    steps: tuple[Step, ...] = ()
    value: CitedValue | None = None
    worksheets: dict[str, StoredWorksheet] = optional({})
    method: Annotated[str | None, _METHOD] = None
    error_factor: Annotated[ErrorFactor | None, Ask("Error factor", _SPREAD)] = None
    dependence: Dependence | None = None
    synthetic: Annotated[bool, Ask("Synthetic", "Whether it is no real estimate.")] = False
    psa: Annotated[BasicEvent | None, replace(_PAIRS, flag="psa_line")] = optional()
    as_imported: Annotated[dict[str, str], _PAIRS] = optional({})
    variant: Variant | None = optional()
    accident_scenario: Annotated[str, _SCENARIO] = optional("")
    success_criteria: Annotated[str, _SUCCESS] = optional("")
    staffing: Annotated[str, Ask("Staffing", "Who is there, and who is needed.")] = optional("")
    training: Annotated[str, Ask("Training", "How, and how often, it is taught.")] = optional("")
    place: Annotated[str, Ask("Place", "Where it is done, and the way there.")] = optional("")
    feasibility: Annotated[str, _FEASIBILITY] = optional("")
    feasible: Annotated[bool | None, _FEASIBLE] = optional()
    task_analysis: TaskSteps = optional(())
    quotations: Quotations = optional(())
    screening_value: Annotated[bool, _SCREENING] = optional(False)

    @model_validator(mode="after")
    def _has_its_method(self) -> Self:
        if self.method not in self.methods and (self.method or self.methods):
            options = " or ".join(self.methods) or "it none, or fill that method in"
            raise ValueError(f"say which method is of record: give {options}")
        return self

    @property
    def methods(self) -> list[str]:
        """Those that it has a worksheet for."""
        return sorted([*_first_methods(vars(self)), *self.worksheets])

    @property
    def has_plugins(self) -> bool:
        return any(map(is_plugin, self.worksheets))

    def followers(self) -> Iterator[tuple[str, Path, Factor]]:
        """The factors that follow a node, each with its method and its place there."""
        for name in (*(["spar_h"] if self.spar_h else []), *self.worksheets):
            # The assessment says why a worksheet cannot be read.
            with suppress(HraError):
                yield from ((name, p, f) for p, f in factors_in(self.part(name)) if f.node)

    def on_its_network(self, networks: Sequence[str]) -> "FailureEvent":
        """It names the study's only network, so that it stays with that when another comes."""
        if self.network or len(networks) != 1 or not any(self.followers()):
            return self
        return self.with_parts({"network": NetworkUse(network=networks[0])})

    def record_first(self, methods: Iterable[str]) -> list[str]:
        return sorted(methods, key=lambda name: name != self.method)

    def part(self, name: str) -> Any:
        """A method's worksheet, a shared part or an own part, or None."""
        if model := OWN_PARTS.get(name):
            return model.model_construct(**{key: getattr(self, key) for key in model.model_fields})
        if name in (*FIRST_METHODS, *SHARED_PARTS):
            return getattr(self, name) or None
        if (stored := self.worksheets.get(name)) is None:
            return None
        method = require_method(name)
        if stored.version > method.version:
            raise HraError(f"It needs version {stored.version} of the plug-in {name}. Upgrade it.")
        return method.spelling.from_stored(stored.entries)

    def with_parts(self, parts: Mapping[str, object], **fields: object) -> "FailureEvent":
        """None takes a part away. Where one method is left, it is that of record."""
        values: dict[str, Any] = vars(self) | fields
        worksheets = dict(self.worksheets)
        for name, part in parts.items():
            if name in OWN_PARTS:
                values |= vars(part or OWN_PARTS[name]())
            elif name in (*FIRST_METHODS, *SHARED_PARTS):
                values[name] = part or FailureEvent.model_fields[name].default
            elif part is None:
                worksheets.pop(name, None)
            elif not self._holds(name, part):
                method = require_method(name)
                entries = method.spelling.document(part)
                worksheets[name] = StoredWorksheet(version=method.version, entries=entries)
        if values["timeline"] and values["timeline"].from_steps:
            values["timeline"] = with_step_times(values["timeline"], values["task_analysis"])
        filled = [*_first_methods(values), *worksheets]
        if OWN + str(values["method"]) in filled:
            values["method"] = OWN + values["method"]
        if values["method"] == self.method and self.method not in filled:
            values["method"] = None
        if values["method"] is None and len(filled) == 1:
            values["method"] = filled[0]
        return validated(FailureEvent, values | {"worksheets": worksheets})

    def _holds(self, name: str, worksheet: object) -> bool:
        """One that means the same stays as it was written, and so keeps the event's review."""
        try:
            return bool(self.part(name) == worksheet)
        except HraError:
            return False

    @property
    def cited(self) -> CitedValue | None:
        """Its cited value, if that is of record."""
        return self.value if self.method == "value" else None

    @property
    def level(self) -> Level | None:
        """Of its own dependence. None is one that a PSA's figure holds, and is not known."""
        return self.dependence.level if self.dependence else "zero"

    @property
    def running_out(self) -> float:
        """The probability of running out of time, unless the analyst counts time as a factor."""
        timeline = self.timeline
        return timeline.running_out if timeline and timeline.counts != "factor" else 0.0


def _first_methods(values: Mapping[str, Any]) -> list[str]:
    """Without a node, its network only says what its worksheets follow."""
    filled = (name for name in FIRST_METHODS if values[name])
    return [name for name in filled if name != "network" or values[name].node]


def blank_event(id_: str) -> FailureEvent:
    return validated(FailureEvent, {"id": id_}, id_)


def _own_part(*names: str) -> type[Record]:
    declared = FailureEvent.model_fields
    fields: dict[str, Any] = {name: (declared[name].annotation, declared[name]) for name in names}
    return create_model("OwnPart", __base__=Record, **fields)


# The parts whose fields lie in the event itself.
OWN_PARTS = {
    "general": _own_part(
        *_TEXTS, "method", "error_factor", "reports", "synthetic", "screening_value"
    ),
    "qualitative": _own_part(*QUALITATIVE, "feasible"),
    "import": _own_part("psa", "as_imported"),
}


class Settings(Record):
    """The floors on a single and a joint HEP, and the draws for a network's mean."""

    floor: Annotated[Probability, Ask("Floor", "The lowest single HEP.")] = 1e-5
    joint_floor: Annotated[Probability, Ask("Joint floor", "The lowest joint HEP.")] = 1e-5
    samples: Annotated[
        int, Field(ge=100, le=1_000_000), Ask("Draws", "For the mean of a network's HEP.")
    ] = 2000
    seed: Annotated[int, Field(ge=0), Ask("Seed", "Of those draws.")] = 1

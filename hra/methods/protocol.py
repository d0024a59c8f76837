"""What an HRA method is. Its fields, form, YAML, "why", sheet and checks follow from this."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Generic, NamedTuple

from hra.blocks.document import Block, Table
from hra.methods.derivation import Derivation
from hra.methods.inference import NetworkResult
from hra.methods.network_use import NetworkUse
from hra.methods.spelling import Sheet, Spelling
from hra.methods.timeline import Timeline
from hra.network.network import Network


@dataclass(frozen=True)
class Unused:
    """Fields that are kept, and do not reach the HEP. `what` names them in words."""

    what: str
    fields: tuple[str, ...]
    reason: str

    def __str__(self) -> str:
        return f"{self.what}: {self.reason}."


class Contradiction(NamedTuple):
    """Of a level of time by the timeline. It `takes_credit` if the level lowers the HEP."""

    text: str
    takes_credit: bool


class Scale(NamedTuple):
    """How bad each of a factor's `levels` is, and the `present` rating. Higher is worse."""

    levels: Mapping[str, float]
    present: float


@dataclass(frozen=True)
class Context:
    """A method's only way to the study. What it reads there is recorded, so that a review lapses
    when that changes. `network` gives one by its name, and `answer` a probability from one.
    `as_imported` has the file's text for each imported field that has been changed.

    The method adds to the lists: `notes` for the event's sheet, `departures` for `hra check`, and
    what it leaves `unused`.
    """

    network: Callable[[str | None], Network]
    answer: Callable[[NetworkUse], NetworkResult]
    timeline: Timeline | None
    time_is_factor: bool
    is_of_record: bool
    as_imported: Mapping[str, str]
    notes: list[str] = field(default_factory=list)
    departures: list[str] = field(default_factory=list)
    unused: list[Unused] = field(default_factory=list)


class Method(ABC, Generic[Sheet]):
    """`Worksheet` is a pydantic model of what the analyst fills in. A higher `version` clears the
    reviews of the events that use the method. The class's docstring describes it in the report.

    With `has_time_factor`, the chance of running out of time is by default not added to its figure.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    reference: ClassVar[str]
    version: ClassVar[int] = 1
    has_time_factor: ClassVar[bool] = False
    Worksheet: type[Sheet]

    @abstractmethod
    def quantify(self, sheet: Sheet, context: Context) -> Derivation:
        """The method's own figure, a mean. Time, the floor and dependence are applied to it."""

    @property
    def description(self) -> str:
        """For the report."""
        return " ".join((type(self).__doc__ or "").split())

    @cached_property
    def spelling(self) -> Spelling[Sheet]:
        return Spelling(self.Worksheet, f"{self.title} worksheet", prefix=self.name)

    def blocks(self, id_: str, sheet: Sheet, derivation: Derivation) -> Iterable[Block]:
        """Its part of the event's sheet."""
        rows = [
            (
                "– " * depth + node.label,
                node.choice or (node.rule or ""),
                " ".join(filter(None, [node.basis.reason, node.basis.source])),
                node.value_text,
            )
            for depth, node in derivation.walk()
        ]
        yield Table(f"{id_}: {self.title}", ("Item", "Is", "Basis", "Value"), rows, labels=3)

    def error_factor(self, sheet: Sheet) -> float | None:
        """Of the HEP, where the method gives one and the event states none."""
        return None

    def contradictions(self, sheet: Sheet, timeline: Timeline) -> Iterable[Contradiction]:
        return ()

    def varied(self, sheet: Sheet, changes: Mapping[str, str], notes: list[str]) -> Sheet | None:
        """For a what-if case. `changes` go by the `variable` fields, and a note follows an id."""
        return self.spelling.edited(sheet, changes)

    def variable(self, sheet: Sheet | None = None) -> Iterable[str]:
        """What a what-if case can change: of this worksheet, or else of any."""
        return self.spelling.fields

    def scales(self, sheet: Sheet) -> Mapping[str, Scale]:
        """Of the `variable` fields that a tornado, and what to fix first, put at each level."""
        return {}

"""What an HRA method is. Its fields, form, YAML, "why", sheet and checks follow from this."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Generic, NamedTuple

from hra.blocks.document import Block, Table
from hra.methods.definition import Definition
from hra.methods.derivation import Basis, Derivation
from hra.methods.factors import Path, factors_in, with_factor
from hra.methods.inference import NetworkResult
from hra.methods.network_use import NetworkUse
from hra.methods.outcome import Outcome
from hra.methods.second_hand import TableValue, UsedValue, ValueCheck
from hra.methods.spelling import Sheet, Spelling
from hra.methods.timeline import Timeline
from hra.network.network import Network
from hra.weights.judgment import Judgment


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
    """How bad each of a factor's `levels` is, and the `present` rating. Higher is worse, and 1 is
    neither good nor bad. A factor that varies is as bad as its worst level, and `one_better` is
    that factor with each of its levels one better."""

    levels: Mapping[str, float]
    present: float
    one_better: str = ""


@dataclass(frozen=True)
class Lookup:
    """What a method may read of the study. It is recorded, so that a review lapses when that
    changes. `answer` gives a probability from a network."""

    network: Callable[[str | None], Network]
    answer: Callable[[NetworkUse, Outcome | None], NetworkResult]
    judgment: Callable[[str], Judgment]
    judgments: Callable[[], list[str]]
    definition: Callable[[str], Definition]
    definitions: Callable[[], list[Definition]]
    value_check: Callable[[str], ValueCheck | None]


@dataclass(frozen=True)
class Context:
    """A method's only way to the study. `other` gives the figure of a method that it `rests_on`.
    `as_imported` has the file's text for each imported field that has been changed.

    The method adds to the rest: `notes` for the event's sheet, `departures` for `hra check`, what
    it leaves `unused`, and the `scales` of its factors, by their `variable` names.

    >>> def quantify(self, sheet, context: hra.Context):
    ...     context.notes.append("The table is for trained crews.")
    ...     return hra.Derivation("From the table", 0.01)
    """

    study: Lookup
    other: Callable[[str], Derivation]
    timeline: Timeline | None
    time_is_factor: bool
    is_of_record: bool
    as_imported: Mapping[str, str]
    error_factor: float | None
    notes: list[str] = field(default_factory=list)
    departures: list[str] = field(default_factory=list)
    unused: list[Unused] = field(default_factory=list)
    scales: dict[str, Scale] = field(default_factory=dict)
    values: dict[str, UsedValue] = field(default_factory=dict)

    def network(self, name: str | None = None) -> Network:
        return self.study.network(name)

    def value(self, tabled: TableValue) -> UsedValue:
        """With any correction of this study's. `hra check` lists it until it has been checked."""
        if tabled.key not in self.values:
            self.values[tabled.key] = UsedValue(tabled, self.study.value_check(tabled.key))
        return self.values[tabled.key]

    def cited(self, label: str, tabled: TableValue) -> Derivation:
        used = self.value(tabled)
        basis = Basis(source=used.source)
        return Derivation(label, used.value, basis=basis, shown=f"{used.value:g}")


class Method(ABC, Generic[Sheet]):
    """`Worksheet` is a pydantic model of what the analyst fills in. A higher `version` clears the
    reviews of the events that use the method. The class's docstring describes it in the report.

    With `has_time_factor`, the chance of running out of time is by default not added to its figure.

    >>> from pydantic import BaseModel
    >>> class Sheet(BaseModel):
    ...     steps: int
    >>> class PerStep(hra.Method[Sheet]):
    ...     name, title, reference = "per_step", "By steps", "A synthetic rule"
    ...     Worksheet = Sheet
    ...     def quantify(self, sheet, context):
    ...         parts = [hra.Derivation("Steps", sheet.steps), hra.Derivation("Each", 0.001)]
    ...         return hra.Derivation("HEP", rule="product", parts=parts)
    >>> PerStep().quantify(Sheet(steps=4), None).value
    0.004
    """

    name: str
    title: str
    reference: str
    version: ClassVar[int] = 1
    has_time_factor: ClassVar[bool] = False
    Worksheet: type[Sheet]

    @abstractmethod
    def quantify(self, sheet: Sheet, context: Context) -> Derivation:
        """The method's own figure, a mean. Time, the floor and dependence are applied to it.

        Each `Factor` has one level here. One that varies is put at each of its levels in turn.
        """

    @property
    def description(self) -> str:
        """For the report."""
        return " ".join((type(self).__doc__ or "").split())

    @cached_property
    def spelling(self) -> Spelling[Sheet]:
        return Spelling(self.Worksheet, f"{self.title} worksheet", prefix=self.name)

    @property
    def table_values(self) -> Mapping[str, TableValue]:
        """Those that it ships at second hand, by their keys."""
        return {}

    def rests_on(self, sheet: Sheet) -> Iterable[str]:
        """The event's other methods whose figures it takes."""
        return ()

    def holds_time(self, sheet: Sheet, study: Lookup) -> bool:
        return self.has_time_factor

    def surely_quantifies(self, sheet: Sheet, timeline: Timeline | None) -> bool:
        """True spares the status from working the figure out. A plug-in is not asked."""
        return False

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

    def offers(self, path: Path, document: Any, study: Lookup) -> Mapping[str, str]:
        """For an editor: the values of the field, or the keys of the mapping, at that place of a
        worksheet that may be unfinished. Each has its meaning."""
        return {}

    def factor_name(self, sheet: Sheet, path: Path) -> str:
        """As a reader knows the factor at that place."""
        return str(path[-1])

    def factor_key(self, path: Path) -> str:
        """Among the `variable` fields."""
        return f"{self.name}_{path[-1]}"

    def varied(self, sheet: Sheet, changes: Mapping[str, str], notes: list[str]) -> Sheet | None:
        """For a what-if case. `changes` go by the `variable` fields, and a note follows an id."""
        texts = dict(changes)
        for path, factor in list(factors_in(sheet)):
            if (key := self.factor_key(path)) in changes and key not in self.spelling.fields:
                sheet = with_factor(sheet, path, factor.as_(changes[key]))
                texts.pop(key, None)
        return self.spelling.edited(sheet, texts)

    def variable(self, sheet: Sheet | None = None) -> Iterable[str]:
        """What a what-if case can change: of this worksheet, or else of any."""
        return [*self.spelling.fields, *(self.factor_key(path) for path, _ in factors_in(sheet))]

    def scales(self, sheet: Sheet) -> Mapping[str, Scale]:
        """Of the `variable` fields that a tornado, and what to fix first, put at each level."""
        return {}

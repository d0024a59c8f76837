"""What a type of recipe declares. Its command, form, trace and blocks follow from that."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from hra.base.parameters import Ask
from hra.blocks.document import Block
from hra.model.spec import Recipe, TableSpec
from hra.model.table_change import TableChange
from hra.model.telling_cases import Values
from hra.weights.judgment import Judgment
from networks.formats.document import FileTable, Form
from networks.model import Array, NodeKind
from networks.wide import WideTable

Judged = Mapping[str, Judgment]


class TableEntry(NamedTuple):
    """`value` is what the recipe gives, in that column and with the parents in those states."""

    table: TableSpec
    given: dict[str, str]
    column: int
    value: float

    @property
    def places(self) -> dict[str, int]:
        return {p: self.table.given[p].index(state) for p, state in self.given.items()}


@dataclass(frozen=True)
class Term:
    """One parent's part: its weight, and what its state stands for in the recipe."""

    parent: str
    state: str
    weight: float
    value: float


class Working(NamedTuple):
    """`steps` lead from an entry back to the `terms`, whose values are `meaning`."""

    steps: list[str]
    meaning: str = ""
    terms: tuple[Term, ...] = ()


class RecipeType(ABC):
    """`key` is its field in a `Recipe`. `title` offers it, and `name` stands in a list of tables.

    The help of its `fields` may hold {states} and {given}, for the node's states and its parents.
    """

    key: str
    title: str
    name: str
    fields: Mapping[str, Ask]
    kind: NodeKind = "chance"
    # How other tools' formats hold its numbers.
    file_form: Form = "table"
    explanation = ""
    needs_two_states = False
    # Its zeros are meant, and no slip.
    is_logical = False
    # It can do without a table, as `wide`.
    can_be_wide = False

    def fits(self, table: TableSpec) -> bool:
        """Whether it is worth offering."""
        has_states = len(table.states) == 2 or not self.needs_two_states
        return table.kind == self.kind and has_states and bool(table.given or self.kind != "chance")

    @abstractmethod
    def build(self, table: TableSpec, judgments: Judged) -> Array:
        """With the axes (parents, node)."""

    def wide(self, table: TableSpec, judgments: Judged) -> WideTable | None:
        """The same table as each parent's own effect, if the recipe has such a form."""
        return None

    @abstractmethod
    def read(self, table: TableSpec, typed: dict[str, str]) -> object:
        """Its part of the YAML form, from the fields that are filled in."""

    @abstractmethod
    def write(self, table: TableSpec, values: Array | None) -> dict[str, str]:
        """Its fields, with all that the table's present recipe and `values` have for them."""

    def takes_over(self, recipe: Recipe) -> bool:
        """Whether a field that is not given keeps the value that it has in that recipe."""
        return False

    @abstractmethod
    def refit(self, change: TableChange) -> dict[str, Any]:
        """The fields of the `Recipe` that hold it after the change. Without any it is dropped."""

    def summary(self, table: TableSpec) -> str:
        return self.name

    def working(self, entry: TableEntry, judgments: Judged) -> Working:
        return Working([f"It is stated as {entry.value:.6g}."])

    def blocks(self, table: TableSpec, values: Values) -> Iterable[Block]:
        """What each parent does by itself."""
        return ()

    def exported(self, table: TableSpec, values: Callable[[], Array]) -> FileTable:
        """`values` builds the whole table."""
        return FileTable(self.file_form, values())

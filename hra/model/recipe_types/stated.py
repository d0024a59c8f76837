"""Recipes that state every row: probabilities, states, options, utilities, or a sum's weights."""

import re
from abc import abstractmethod
from collections.abc import Callable
from itertools import product
from math import prod
from typing import Any

import numpy as np

from hra.base.errors import HraError
from hra.base.names import choices, listing
from hra.base.parameters import Ask
from hra.base.typed_lists import split_pairs
from hra.model.recipe_types import rows
from hra.model.recipe_types.protocol import Judged, RecipeType
from hra.model.spec import UNKNOWN, Draft, TableSpec
from hra.model.spreadsheets import grid_of, whole_table
from hra.model.table_change import TableChange
from networks.formats.document import FileTable
from networks.model import Array, normalised_table

_LARGEST_UTILITY = 1e50
_LARGEST_DRAFT = 100_000


class _Stated(RecipeType):
    """Its rows are typed as lines, and wait as a draft where a change leaves some in doubt."""

    def _lines(self, table: TableSpec, typed: dict[str, str]) -> list[str]:
        return rows.read_lines(table, _labels(table), typed.get("rows", ""))

    def write(self, table: TableSpec, values: Array | None) -> dict[str, str]:
        texts = []
        if (draft := table.recipe.draft) and draft.method == self.key:
            texts = list(draft.rows)
        elif values is not None:
            matrix = values.reshape(-1, len(table.states) or 1).tolist()
            texts = [self._shown(table, row) for row in matrix]
        return {"rows": rows.write_lines(_labels(table), texts)}

    def _shown(self, table: TableSpec, row: list[float]) -> str:
        return rows.row_text(row, 12 if self.key == table.recipe.method else 6)

    def refit(self, change: TableChange) -> dict[str, Any]:
        if prod(change.new.sizes) > _LARGEST_DRAFT and change.has_new_parent:
            name = change.new.name
            change.notes.append(f"{name} is too large now for its stated rows, which are dropped.")
            return {}
        stated, draft = getattr(change.old.recipe, self.key), change.old.recipe.draft
        before = draft.rows if draft and stated is None else self._exact(stated)
        agreed = (same[0] if len(set(same)) == 1 else "" for same in change.sources(before))
        texts = tuple(text and self._moved(change, text) for text in agreed)
        is_whole = all(texts) and stated is not None and not change.has_new_parent
        if is_whole and (restated := self._restated(change, texts)):
            return {self.key: restated}
        return self._doubtful(change, texts)

    @abstractmethod
    def _exact(self, stated: Any) -> list[str]:
        """Each row as text, with every digit."""

    def _moved(self, change: TableChange, text: str) -> str:
        """A row under the node's new states."""
        return text

    def _restated(self, change: TableChange, texts: tuple[str, ...]) -> object:
        return texts

    def _doubtful(self, change: TableChange, texts: tuple[str, ...]) -> dict[str, Any]:
        return {"draft": Draft(method=self.key, rows=texts)}


class Probabilities(_Stated):
    key, name = "table", "stated table"
    title = "Table: type the probabilities, or paste them from a spreadsheet"
    fields = {
        "rows": Ask(
            "Probabilities",
            "The probabilities of {states}, with spaces between{given}. "
            "Or paste a spreadsheet's cells.",
        )
    }

    def fits(self, table: TableSpec) -> bool:
        return table.kind == self.kind

    def build(self, table: TableSpec, judgments: Judged) -> Array:
        stated = table.recipe.table or ()
        _require_count(table, len(stated), "row(s)")
        values = rows.checked_rows(table, stated, table.name).reshape(table.shape)
        return normalised_table(table.name, values, table.given, table.states)

    def read(self, table: TableSpec, typed: dict[str, str]) -> object:
        text = typed.get("rows", "")
        if "\t" in text.strip() and not re.match(r"[^\t]*:", text):
            return whole_table(table, grid_of(text))
        return list(map(rows.split_row, self._lines(table, typed)))

    def _exact(self, stated: Any) -> list[str]:
        return [" ".join(map(repr, row)) for row in stated]

    def _moved(self, change: TableChange, text: str) -> str:
        cells = text.split()
        return " ".join(UNKNOWN if i is None else cells[i] for i in change.columns)

    def _restated(self, change: TableChange, texts: tuple[str, ...]) -> object:
        return change.has_same_states and [tuple(map(float, text.split())) for text in texts]


class Deterministic(_Stated):
    key = name = "deterministic"
    title = "Deterministic: one state for each combination of the parents"
    fields = {
        "rows": Ask("States", "One of {states}{given}. Or only worst, or best: that parent's.")
    }
    is_logical = True

    def build(self, table: TableSpec, judgments: Judged) -> Array:
        states = getattr(table.recipe, self.key)
        _require_count(table, len(states), "state(s)")
        index = {state: i for i, state in enumerate(table.states)}
        if unknown := [state for state in states if state not in index]:
            raise HraError(f"{table.name} has no state {unknown[0]}. {choices(unknown[0], index)}")
        return np.eye(len(index))[[index[state] for state in states]].reshape(table.shape)

    def read(self, table: TableSpec, typed: dict[str, str]) -> object:
        word = typed.get("rows", "").strip()
        if self.kind == "chance" and word in ("worst", "best") and word not in table.states:
            if set(table.sizes) != {len(table.states)}:
                raise HraError(f"{table.name}: {word} needs parents with as many states as it has.")
            table.require_within_limit()
            extreme = min if word == "worst" else max
            return [table.states[extreme(ranks)] for ranks in product(*map(range, table.sizes))]
        spelt = {state.strip(): state for state in table.states}
        return [spelt.get(line, line) for line in self._lines(table, typed)]

    def _shown(self, table: TableSpec, row: list[float]) -> str:
        return table.states[row.index(1)] if 1 in row else ""

    def _exact(self, stated: Any) -> list[str]:
        return list(stated)

    def _moved(self, change: TableChange, text: str) -> str:
        state = change.renaming.state(change.old.node, text)
        return state if state in change.new.states else ""

    def exported(self, table: TableSpec, values: Callable[[], Array]) -> FileTable:
        chosen = np.asarray(values().argmax(axis=-1), float)
        return FileTable("deterministic" if self.kind == "chance" else "policy", chosen)


class Policy(Deterministic):
    key, name, kind = "policy", "saved policy", "decision"
    title = "Saved policy: an option for each combination of the parents"
    fields = {"rows": Ask("Options", "One of {states}{given}.")}

    def _doubtful(self, change: TableChange, texts: tuple[str, ...]) -> dict[str, Any]:
        change.note("its saved policy no longer fits, and it is open again.")
        return {}


class Utilities(_Stated):
    key, name, kind = "utilities", "stated utilities", "utility"
    file_form = "utilities"
    title = "Utilities: a number for each combination of the parents"
    fields = {"rows": Ask("Utilities", "One number{given}. More is better.")}

    def build(self, table: TableSpec, judgments: Judged) -> Array:
        stated, sizes = table.recipe.utilities or (), table.sizes
        _require_count(table, sum(map(len, stated)), "utilities")
        # Rows of another length would mean that the parents were taken in another order.
        lengths = {prod(sizes[start:]) for start in range(len(sizes) + 1)}
        if len({*map(len, stated)}) > 1 or len(stated[0]) not in lengths:
            raise HraError(
                f"{table.name}: give the utilities as one list, or as rows of {prod(sizes[-1:])}: "
                "one for each state of the last parent."
            )
        return _summable(table, np.array(stated).reshape(sizes))

    def read(self, table: TableSpec, typed: dict[str, str]) -> object:
        lines = self._lines(table, typed)
        return [rows.split_row(line) if len(line.split()) > 1 else [line] for line in lines]

    def _exact(self, stated: Any) -> list[str]:
        return [repr(value) for row in stated for value in row]

    def _restated(self, change: TableChange, texts: tuple[str, ...]) -> object:
        return [tuple(map(float, texts))]


class UtilitySum(RecipeType):
    key, name, kind = "weights", "weighted sum", "sum"
    file_form = "weights"
    title = "Weighted sum of utilities"
    fields = {"weights": Ask("Weights", "As cost=1, dose=0.5. They are not normalised.")}

    def build(self, table: TableSpec, judgments: Judged) -> Array:
        weights = table.recipe.weights or {}
        rows.require_parents(table, weights, "weight")
        return _summable(table, np.array([weights[parent] for parent in table.given]))

    def read(self, table: TableSpec, typed: dict[str, str]) -> object:
        return split_pairs(typed.get("weights", ""), "cost=1, dose=0.5")

    def write(self, table: TableSpec, values: Array | None) -> dict[str, str]:
        weights = dict.fromkeys(table.given, 1.0) | (table.recipe.weights or {})
        return {"weights": ", ".join(f"{name}={weight:.12g}" for name, weight in weights.items())}

    def refit(self, change: TableChange) -> dict[str, Any]:
        return change.keeping(change.of_kept(change.old.recipe.weights or {}))


def _labels(table: TableSpec) -> list[str]:
    return list(map(", ".join, table.combinations()))


def _require_count(table: TableSpec, count: int, what: str) -> None:
    if count != prod(table.sizes):
        need = "one, as it has no parents"
        if table.given:
            order = f"one for each combination of {listing(table.given)}, the last changing fastest"
            need = f"{prod(table.sizes)}: {order}"
        raise HraError(f"{table.name}: the table has {count} {what}, and needs {need}.")


def _summable(table: TableSpec, values: Array) -> Array:
    if (np.abs(values) > _LARGEST_UTILITY).any():
        limit = f"±{_LARGEST_UTILITY:g}"
        raise HraError(f"{table.name} has a number beyond {limit}. Use a larger unit.")
    return values

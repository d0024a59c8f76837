"""Recipes that make a table from weights on its parents."""

import math
from collections.abc import Iterable
from typing import Any, get_args

from numpy.typing import ArrayLike

from elicitation import recipes
from hra.base.errors import HraError, NeedsInputError
from hra.base.names import listing
from hra.base.numbers import to_number
from hra.base.parameters import Ask
from hra.base.typed_lists import split_pairs
from hra.blocks.document import Block, Table
from hra.blocks.wording import fixed
from hra.model.amendments import given_text, rows_where
from hra.model.recipe_types import rows
from hra.model.recipe_types.anchored_chains import bent, straight
from hra.model.recipe_types.protocol import Judged, TableEntry, Working
from hra.model.recipe_types.weighing import SCALE_FIELDS, WEIGHT_FIELDS, WeightedType, terms_of
from hra.model.spec import Anchored, Ranked, RIndex, TableSpec, Weighted, WeightedSum
from hra.model.table_change import TableChange
from hra.model.telling_cases import Values, is_best_first, multipliers
from networks.model import MAX_TABLE_ENTRIES, Array
from networks.wide import WideTable


class RIndexRecipe(WeightedType):
    key, name, numbers = "r_index", "R-index", "R"
    title = "R-index: the node follows its weighted parents"
    explanation = (
        "An R-index table gives state j a probability proportional to exp(−R·Z). "
        "States are numbered from the worst, "
        "and Z is |Σ w (j − s)| in the relative form and Σ w |j − s| in the absolute one, "
        "over parents with weight w in state s, rescaled to the child's range."
    )
    fields = SCALE_FIELDS | {
        "r": Ask(
            "R",
            "With all parents in one state, how many times likelier is it than its neighbour? "
            "Type 5x, or R itself (ln 5).",
        ),
        "form": Ask(
            "Form",
            "In the relative form a good parent can cancel a poor one.",
            choose=get_args(recipes.Form),
        ),
    }

    def compute(self, table: TableSpec, weights: ArrayLike, stated: Any) -> Array:
        size, reverse = len(table.states), _reversed_axes(table, stated)
        return recipes.r_index(weights, table.sizes, size, stated.r, stated.form, reverse)

    def read(self, table: TableSpec, typed: dict[str, str]) -> dict[str, object]:
        stated = super().read(table, typed)
        if typed.get("r", "").endswith(("x", "×")):
            times = to_number(typed["r"][:-1].strip())
            if times is None or times < 1:
                raise HraError(f"{typed['r']} cannot be read. Give 1x or more, or R itself.")
            stated["r"] = math.log(times)
        return stated

    def summary(self, table: TableSpec) -> str:
        stated: RIndex = self.stated(table)
        r = "open" if stated.r is None else f"{stated.r:.4g}"
        return f"{self.name}, {stated.form}, R {r}"

    def working(self, entry: TableEntry, judgments: Judged) -> Working:
        stated: RIndex = self.stated(entry.table)
        states = range(len(entry.table.states))
        places = {p: level * states[-1] for p, level in self.goodness(entry).items()}
        terms = terms_of(entry, judgments, places)
        if stated.form == "relative":
            formula, mean = "|Σ w (j − s)|", sum(term.weight * term.value for term in terms)
            distances = [abs(j - mean) for j in states]
        else:
            formula = "Σ w |j − s|"
            distances = [sum(t.weight * abs(j - t.value) for t in terms) for j in states]
        odds = [f"exp(−{stated.r:.6g} × {z:.6g})" for z in distances]
        steps = [
            f"The R-index gives {odds[entry.column]} / ({' + '.join(odds)}) = {entry.value:.6g}.",
            f"Those distances are {formula}, for the states j from 0.",
        ]
        return Working(steps, "Place s", terms)


class AnchoredRecipe(WeightedType):
    key, name, numbers = "anchored", "anchored", "anchors"
    title = "Anchored: a two-state failure node, between a best and a worst case"
    explanation = (
        "In an anchored table the logarithm of the first state's probability is linear in the "
        "parents' weighted badness: from best to worst, through the nominal anchor if there is one."
    )
    fields = SCALE_FIELDS | {
        "best": Ask(
            "Best case", "The probability of the first state with every parent at its best."
        ),
        "nominal": Ask("Nominal case", "The same with every parent at mid-scale. Optional."),
        "worst": Ask("Worst case", "The same with every parent at its worst."),
        "enough": Ask(
            "Enough to fail", "Parents' states that make the first state certain, as training=poor."
        ),
    }
    needs_two_states = can_be_wide = True

    def compute(self, table: TableSpec, weights: ArrayLike, stated: Any) -> Array:
        anchors, reverse = (
            (stated.best, stated.worst, stated.nominal),
            _reversed_axes(table, stated),
        )
        return recipes.anchored(weights, table.sizes, *anchors, reverse, _enough(table, stated))

    def wide(self, table: TableSpec, judgments: Judged) -> WideTable | None:
        # Only the whole table lets the weights vary about a nominal anchor, so it stays if it fits.
        if self.stated(table).nominal is not None and table.entries <= MAX_TABLE_ENTRIES:
            return None
        return self._made(table, judgments, self.weighted_wide)

    def weighted_wide(
        self, table: TableSpec, weights: ArrayLike, **numbers: ArrayLike
    ) -> WideTable:
        stated = self.stated(table).model_copy(update=numbers)
        levels = recipes.goodness(table.sizes, _reversed_axes(table, stated))
        shares = recipes.shares_of(weights, len(levels))
        if stated.nominal is None:
            return straight(shares, levels, stated.best, stated.worst, _enough(table, stated))
        anchors = stated.best, stated.worst, stated.nominal
        if wide := bent(shares, levels, *anchors, _enough(table, stated)):
            return wide
        # The weights may be a judgment's, and the network must then stay open to an edit.
        raise NeedsInputError(
            f"{table.name}: a table over {len(levels)} parents would pass the limit of "
            f"{MAX_TABLE_ENTRIES:,} entries. With a nominal anchor it can do without one only if "
            "the weights are small whole numbers or short decimals. Type them to two decimals, "
            "leave the nominal anchor out, or gather some parents under a node of their own."
        )

    def check(self, table: TableSpec, stated: Anchored) -> None:
        super().check(table, stated)
        rows.refuse_strangers(table, stated.enough)
        rows_where(table, stated.enough)
        if len(table.states) != 2:
            raise HraError(
                f"{table.name} has {len(table.states)} states, "
                "and an anchored table needs two, failure first. Use r_index or a table."
            )

    def read(self, table: TableSpec, typed: dict[str, str]) -> dict[str, object]:
        enough = split_pairs(typed.get("enough", ""), "training=poor")
        return super().read(table, typed) | {"enough": enough}

    def refitted(self, change: TableChange, stated: Anchored) -> dict[str, Any] | None:
        if not change.keeps_its_scale:
            return None
        enough = change.states(stated.enough)
        if lost := {p: s for p, s in stated.enough.items() if change.kept.get(p) not in enough}:
            change.note(f"{given_text(lost)} was enough to fail, and is gone.")
        return {"enough": enough}

    def summary(self, table: TableSpec) -> str:
        stated: Anchored = self.stated(table)
        anchors = ", ".join(f"{key} {value:g}" for key, value in stated.numbers.items())
        enough = "".join(f"; certain if {p}={state}" for p, state in stated.enough.items())
        return f"{self.name}, {anchors or 'anchors open'}{enough}"

    def caution(self, table: TableSpec) -> str | None:
        if not is_best_first(table.states):
            return super().caution(table)
        return (
            f"{table.name}: the anchors are probabilities of {table.states[0]}, its first state. "
            "List the failure first."
        )

    def working(self, entry: TableEntry, judgments: Judged) -> Working:
        stated: Anchored = self.stated(entry.table)
        terms = terms_of(entry, judgments, {p: 1 - g for p, g in self.goodness(entry).items()})
        if enough := listing(f"{p}={s}" for p, s in stated.enough.items() if entry.given[p] == s):
            step = f"{enough} is enough to make {entry.table.states[0]} certain."
            return Working([step], "Badness b", terms)
        badness = sum(term.weight * term.value for term in terms)
        if (middle := stated.nominal) is None:
            formula = f"{stated.best:g} × ({stated.worst:g} / {stated.best:g})^{badness:.6g}"
        else:
            end = stated.best if badness < 0.5 else stated.worst
            formula = f"{middle:.6g} × ({end:g} / {middle:.6g})^|2 × {badness:.6g} − 1|"
        steps = [
            f"The anchors give {'1 − ' if entry.column else ''}{formula} = {entry.value:.6g}.",
            f"The weighted badness Σ w b is {badness:.6g}.",
        ]
        return Working(steps, "Badness b", terms)

    def blocks(self, table: TableSpec, values: Values) -> Iterable[Block]:
        if factors := multipliers(table, values):
            yield Table(
                f"Factor on P({table.node} = {table.states[0]}) "
                "when one parent turns from the nominal case to its worst",
                ("Parent", "Factor"),
                [(parent, fixed(factor, 2)) for parent, factor in factors.items()],
            )


class RankedRecipe(WeightedType):
    key, name, numbers = "ranked", "ranked", "variance"
    title = "Ranked: a bell curve about the parents' weighted mean, minimum or maximum"
    explanation = (
        "In a ranked node the states are equal parts of 0 to 1, "
        "and each parent stands at the middle of its part. "
        "The node is a normal, cut to 0 to 1, about their weighted mean, minimum or maximum. "
        "In the last two the heaviest parent counts in full, and the others in proportion."
    )
    fields = SCALE_FIELDS | {
        "variance": Ask("Variance", "On a scale from 0 to 1: 0.01 is narrow, and 0.1 is wide."),
        "function": Ask(
            "About",
            "In a minimum the worst parent decides, and in a maximum the best.",
            choose=get_args(recipes.Function),
        ),
    }

    def compute(self, table: TableSpec, weights: ArrayLike, stated: Ranked) -> Array:
        size, reverse = len(table.states), _reversed_axes(table, stated)
        return recipes.ranked(weights, table.sizes, size, stated.variance, stated.function, reverse)

    def summary(self, table: TableSpec) -> str:
        stated: Ranked = self.stated(table)
        return f"{self.name}, weighted {stated.function}, variance {stated.variance:g}"

    def working(self, entry: TableEntry, judgments: Judged) -> Working:
        stated: Ranked = self.stated(entry.table)
        levels = zip(self.goodness(entry).items(), entry.table.sizes, strict=True)
        places = {p: (level * (size - 1) + 0.5) / size for (p, level), size in levels}
        low, high = (f"{entry.column + i}/{len(entry.table.states)}" for i in (0, 1))
        step = (
            f"A normal with variance {stated.variance:g} "
            f"about the weighted {stated.function} of the parents' places, cut to 0–1, "
            f"puts {entry.value:.6g} between {low} and {high}."
        )
        return Working([step], "Place", terms_of(entry, judgments, places))


class WeightedSumRecipe(WeightedType):
    key, name, numbers = "weighted_sum", "weighted sum of compatible cases", "rows"
    title = "Weighted sum: one row for each state of each parent, and weights"
    explanation = (
        "In a weighted sum a row is stated for each state of each parent, "
        "with the other parents as they then most likely are. "
        "A row of the table is the weighted mean of those."
    )
    fields = WEIGHT_FIELDS | {
        "rows": Ask(
            "Probabilities",
            "Of {states}, when that parent is so and the others are as they then most likely are.",
        )
    }
    is_ordinal = False

    def compute(self, table: TableSpec, weights: ArrayLike, stated: WeightedSum) -> Array:
        compatible = rows.checked_by_parent(table, stated.compatible, "rows")
        return recipes.weighted_sum(weights, compatible)

    def check(self, table: TableSpec, stated: WeightedSum) -> None:
        super().check(table, stated)
        if stated.reverse:
            raise HraError(
                f"{table.name}: a weighted sum has rows, and no reverse. Leave that out."
            )

    def read(self, table: TableSpec, typed: dict[str, str]) -> dict[str, object]:
        stated, labels = super().read(table, typed), rows.parent_states(table)
        lines = rows.read_lines(table, labels, str(stated.pop("rows", "")))
        cells = list(map(rows.split_row, lines))
        if set(table.sizes) == {len(cells)}:
            return stated | {"compatible": dict.fromkeys(table.given, cells)}
        return stated | {"compatible": rows.by_parent(table, labels, cells)}

    def write(self, table: TableSpec, values: Array | None) -> dict[str, str]:
        texts = (rows.row_text(row, 12) for row in self._rows(table))
        lines = rows.write_lines(rows.parent_states(table), texts)
        return super().write(table, values) | {"rows": lines}

    def _rows(self, table: TableSpec) -> list[tuple[float, ...]]:
        stated = table.recipe.weighted_sum.compatible if table.recipe.weighted_sum else {}
        return [r for p, states in table.given.items() for r in stated.get(p, [()] * len(states))]

    def refitted(self, change: TableChange, stated: WeightedSum) -> dict[str, Any]:
        return {"compatible": change.by_parent(stated.compatible)}

    def working(self, entry: TableEntry, judgments: Judged) -> Working:
        compatible = self.stated(entry.table).compatible
        values = {p: compatible[p][i][entry.column] for p, i in entry.places.items()}
        step = f"The weighted sum of the stated probabilities is {entry.value:.6g}."
        return Working([step], "Stated", terms_of(entry, judgments, values))

    def blocks(self, table: TableSpec, values: Values) -> Iterable[Block]:
        caption = f"{table.node} given one parent, and the others as they then are"
        labels = ["Parent", *rows.parent_states(table)]
        yield rows.rows_block(table, caption, labels, self._rows(table))


def _enough(table: TableSpec, stated: Anchored) -> list[tuple[int, int]]:
    parents = list(table.given)
    return [(parents.index(p), table.given[p].index(s)) for p, s in stated.enough.items()]


def _reversed_axes(table: TableSpec, stated: Weighted) -> list[int]:
    return [list(table.given).index(parent) for parent in stated.reverse]

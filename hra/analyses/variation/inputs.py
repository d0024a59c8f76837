"""The numbers behind a network's tables, by name, and the tables when they take other values."""

import re
from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations, product
from typing import Literal, Protocol
from weakref import WeakKeyDictionary

import numpy as np

from elicitation import ahp, panels
from elicitation.errors import ElicitationError
from hra.base.errors import HraError
from hra.base.names import choices
from hra.model.amendments import amended, counts_of, overridden, rows_where
from hra.model.network import StatedNetwork
from hra.model.recipe_types.weighing import panel_of, weights_of
from hra.model.recipes import weighted_numbers, weighted_table
from hra.model.spec import ANCHORS, Spread, StatedPanel, TableSpec
from hra.weights.hierarchy import numbered
from hra.weights.panel import comparison_matrix
from networks.model import MAX_TABLE_ENTRIES, Array, TableKey
from networks.wide import WideTable

InputKind = Literal["comparison", "weight", "r", "variance", "anchor", "entry", "figure"]
# Two numbers are the ends of a range, and more are the values themselves. None is the usual range.
Values = Sequence[float] | None

_SCALE = (1 / 9, 9.0)
# An anchor and a variance must be above 0, and may be as near to it as a number can.
SMALLEST = float(np.finfo(float).smallest_subnormal)


@dataclass(frozen=True)
class Input:
    """`owner` is its table, or for a comparison its judgment. It can lie within `limits`."""

    name: str
    kind: InputKind
    value: float
    limits: tuple[float, float]
    owner: str
    key: tuple[str, ...]

    @property
    def halved_and_doubled(self) -> tuple[float, float]:
        """For a share of a whole, it is the odds that halve and double."""
        v, (lowest, highest) = self.value, self.limits
        is_share = self.kind in ("weight", "entry")
        low, high = (v / (2 - v), 2 * v / (1 + v)) if is_share else (v / 2, 2 * v)
        return max(low, lowest), min(high, highest)

    def checked(self, values: Values) -> list[float]:
        """An anchor's neighbours may move too, so its order among them is checked in each case."""
        stated = self.halved_and_doubled if values is None else values
        given: list[float] = np.ravel(stated).astype(float).tolist()
        low, high = (SMALLEST, 1) if self.kind == "anchor" else self.limits
        if self.kind == "comparison":
            given = [low if 0.11 <= value < low else value for value in given]
        if len(set(given)) < 2:
            raise HraError(f"{self.name} needs two different values or more, as LOW:HIGH.")
        if not all(low <= value <= high and value < np.inf for value in given):
            span = (
                "above 0, and up to 1" if self.kind == "anchor" else f"from {low:.3g} to {high:g}"
            )
            raise HraError(f"{self.name} can take values {span}. Keep within those.")
        return given


@dataclass
class Changes:
    """Other values, with the cases on the first axis of each array. Keys are tables' names."""

    cases: int
    matrices: dict[str, Array] = field(default_factory=dict)
    weights: dict[str, Array] = field(default_factory=dict)
    numbers: dict[str, dict[str, Array]] = field(default_factory=dict)
    tables: dict[str, Array] = field(default_factory=dict)
    # Uniform numbers that draw a learnt table from its posterior.
    posteriors: dict[str, Array] = field(default_factory=dict)
    # Factors on the groups and classes of a table that is learnt from the reports.
    reports: dict[str, Array] = field(default_factory=dict)
    # Factors on such a table's entries, which move only what the reports cannot see.
    splits: dict[str, Array] = field(default_factory=dict)
    # Shares are set last, on what the other changes leave.
    shares: list[tuple[Input, Array]] = field(default_factory=list)


class Panel:
    """Each expert's matrix over a table's parents, and then their groups."""

    def __init__(self, stated: StatedPanel, parents: list[str]) -> None:
        self.names, self.levels = numbered(parents, stated.groups)
        siblings = np.zeros((len(self.names), len(self.names)), bool)
        for level in self.levels:
            siblings[np.ix_(level.members, level.members)] = True
        matrices = [comparison_matrix(expert.comparisons, self.names) for expert in stated.experts]
        self.matrices, self.aggregate = np.where(siblings, matrices, np.nan), stated.aggregate
        self.trust = np.array([expert.weight for expert in stated.experts])
        self.combined = ahp.combine(self.matrices, self.trust)

    def weights(self, combined: Array) -> Array:
        """For other combined matrices. Every expert's answer to a pair moves by the same factor."""
        if self.aggregate == "judgments":
            return panels.global_weights(combined[:, None], self.levels, np.ones(1), "judgments")
        moved = self.matrices * (combined / self.combined)[:, None]
        return panels.global_weights(moved, self.levels, self.trust, "weights")


class Spreading(Protocol):
    """A probability's own distribution. Its text describes it."""

    def quantiles(self, at: Array) -> Array: ...


class Inputs:
    # Of the figures that stand beside the networks' tables, each as a table of two entries.
    distributions: Mapping[str, Spreading] = {}
    # Those of one family are drawn at the same percentile.
    families: Mapping[str, str] = {}
    # What a reader of their draws should know.
    remarks: tuple[str, ...] = ()

    def __init__(self, network: StatedNetwork) -> None:
        self.tables = {
            table.name: table for table in network.spec.tables() if table.kind == "chance"
        }
        self.judgments, self._model = network.judgments, network.model
        self.fitting = network.fitting
        self._panels: dict[str, Panel] = {}
        self.by_name = {e.name: e for table in self.tables.values() for e in self._of(table)}

    def stated(self, table: TableSpec) -> Array:
        """Its entries, or if it is wide the numbers that stand for them."""
        return self._model.nodes[table.node].values(table.which)

    def wide(self, table: TableSpec) -> WideTable | None:
        return self._model.nodes[table.node].wide.get(table.which)

    def has_rigid_weights(self, table: TableSpec) -> bool:
        """Whether it is wide only as long as its weights are the stated ones."""
        wide = self.wide(table)
        return bool(table.recipe.weighted and wide and not wide.by_effects)

    @property
    def above_fits(self) -> set[str]:
        """The nodes that bear on a stated marginal."""
        return self.fitting.above

    def learnt(self) -> dict[str, list[TableSpec]]:
        """The tables that were learnt together from the reports, under a name for that."""
        tables = [table for table in self.tables.values() if table.recipe.learnt]
        return {"the reports": tables} if tables else {}

    def names(self) -> list[str]:
        return [*self.by_name, *(prior.name for prior in self.priors())]

    def spreads(self, table: TableSpec) -> dict[str, Spread | None]:
        """For each part of the table's recipe, its spread, or None if it is held fixed."""
        recipe, spreads = table.recipe, {}
        parts = list(recipe.spreads_allowed)
        if not parts and recipe.method.startswith(("noisy", "persistent")):
            parts = ["table"]
        for part in parts:
            if len(table.states) < 2 or (part == "weights" and len(table.given) < 2):
                continue
            spread = recipe.uncertainty.get(part)
            if part == "weights" and "experts" in recipe.spreads_allowed[part]:
                spread = spread or Spread(experts=True)
                spread = None if spread.experts and len(self.panel(table).trust) < 2 else spread
            spreads[part] = None if spread is None or spread.fixed else spread
        return spreads

    def panel(self, table: TableSpec) -> Panel:
        if table.name not in self._panels:
            self._panels[table.name] = Panel(panel_of(table, self.judgments), list(table.given))
        return self._panels[table.name]

    def _of(self, table: TableSpec) -> Iterator[Input]:
        recipe, name, parents = table.recipe.weighted, table.name, list(table.given)
        if recipe is None:
            return
        if recipe.judgment:
            panel = self.panel(table)
            matrix = panel.combined
            for (i, a), (j, b) in combinations(enumerate(panel.names), 2):
                if np.isfinite(value := float(matrix[i, j])):
                    label = f"{recipe.judgment}.compare.{a}.{b}"
                    yield Input(label, "comparison", value, _SCALE, recipe.judgment, (a, b))
        for parent, weight in weights_of(table, self.judgments).items() if len(parents) > 1 else ():
            yield Input(f"{name}.weight.{parent}", "weight", weight, (0, 1), name, (parent,))
        for key in recipe.numbers.keys() - set(ANCHORS):
            lowest = 0 if key == "r" else SMALLEST
            kind: InputKind = "r" if key == "r" else "variance"
            yield Input(f"{name}.{key}", kind, recipe.numbers[key], (lowest, np.inf), name, (key,))
        anchors = {key: value for key, value in recipe.numbers.items() if key in ANCHORS}
        ends = [SMALLEST, *anchors.values(), 1.0]
        for index, (key, value) in enumerate(anchors.items()):
            yield Input(
                f"{name}.{key}", "anchor", value, (ends[index], ends[index + 2]), name, (key,)
            )

    def _entries(self, table: TableSpec) -> Iterator[Input]:
        combinations_ = product(*table.given.values(), table.states)
        for (*given, state), value in zip(combinations_, self.stated(table).flat, strict=True):
            condition = ["given", *given] if given else []
            name = ".".join([table.name, "p", state, *condition])
            yield Input(name, "entry", float(value), (0, 1), table.name, (*given, state))

    def priors(self) -> list[Input]:
        """Each state's probability, for each node without parents.

        Of two states, one says it all: the rarer.
        """
        priors: list[Input] = []
        for table in self.tables.values():
            if not table.given and len(table.states) > 1:
                entries = list(self._entries(table))
                priors += entries if len(entries) > 2 else [min(entries, key=lambda e: e.value)]
        return priors

    def __getitem__(self, name: str) -> Input:
        # It may be the name of an entry of any table whose own name it starts with.
        owners = (name[: match.start()] for match in re.finditer(r"(?=\.p\.)", name))
        known = ChainMap(self.by_name)
        for table in (self.tables[owner] for owner in owners if owner in self.tables):
            if self.wide(table) and name not in known:
                raise HraError(
                    f"The table of {table.name} is too large to build, so no single entry of it "
                    "can vary. Vary its recipe's inputs, or its parents'."
                )
            if len(table.states) > 1:
                known.maps.append({entry.name: entry for entry in self._entries(table)})
        if name in known:
            return known[name]
        for other in known.values():
            if name == ".".join([other.owner, "compare", *other.key[::-1]]):
                raise HraError(
                    f"{name} is named the other way round. Vary {other.name}, as 1 over it."
                )
        names = dict.fromkeys([*known, *(prior.name for prior in self.priors())])
        raise HraError(f"There is no input {name}. {choices(name, names)} See: hra inputs")

    def setting(self, values: Mapping[str, Array], changes: Changes | None = None) -> Changes:
        """The changes that give each named input these values, one for each case."""
        changes = changes or Changes(max(map(len, values.values())))
        for name, cases in values.items():
            input_ = self[name]
            if input_.kind == "comparison":
                self._compare(changes, input_, cases)
            elif input_.kind in ("r", "variance", "anchor"):
                changes.numbers.setdefault(input_.owner, {})[input_.key[0]] = cases
            else:
                changes.shares.append((input_, cases))
        return changes

    def _compare(self, changes: Changes, input_: Input, values: Array) -> None:
        for name, table in self.tables.items():
            if table.recipe.judgment != input_.owner:
                continue
            if set(input_.key) <= set((panel := self.panel(table)).names):
                if name not in changes.matrices:
                    changes.matrices[name] = np.tile(panel.combined, (changes.cases, 1, 1))
                i, j = map(panel.names.index, input_.key)
                changes.matrices[name][:, i, j] = values
                changes.matrices[name][:, j, i] = 1 / values

    def build(self, changes: Changes) -> dict[TableKey, Array]:
        """The tables that change, with the cases on their first axis. Those with a stated marginal
        are fitted to it again in each case."""
        names = [*changes.matrices, *changes.weights, *changes.numbers, *changes.tables]
        names += [*changes.splits, *changes.reports]
        made = {}
        for name in dict.fromkeys(
            [*names, *changes.posteriors, *(input_.owner for input_, _ in changes.shares)]
        ):
            table = self.tables[name]
            try:
                made[table.node, table.which] = self._table(table, changes)
            except ElicitationError as error:
                raise HraError(f"{name}: {error} Narrow the values that its inputs take.") from None
        return self.fitting.tables(made, partial(self._drawn, changes))

    def _drawn(self, changes: Changes, table: TableSpec, values: Array) -> Array:
        """With what varies the table's own entries, which comes after its fit."""
        # It loads SciPy, which the first screen does without.
        from elicitation.distributions import dirichlet

        name = table.name
        if table.marginal and name in changes.tables:
            # They were drawn about the stated fit, and move with this case's.
            values = changes.tables[name] * values / self.stated(table).clip(SMALLEST)
            values = values / values.sum(axis=-1, keepdims=True)
        if table.recipe.learned and name in changes.posteriors:
            sizes = table.recipe.learned.sample_size + counts_of(table).sum(-1, keepdims=True)
            drawn = dirichlet(values, np.where(sizes > 0, sizes, 1), changes.posteriors[name])
            values = np.where(sizes > 0, drawn, values)
        if learnt := table.recipe.learnt:
            if name in changes.splits:
                values = values * changes.splits[name]
                values /= values.sum(axis=-1, keepdims=True)
            values = learnt.fitted(values)
            if name in changes.reports:
                values = learnt.scaled(values, changes.reports[name])
        values = overridden(table, values)
        entries = [(i, v) for i, v in changes.shares if i.owner == name and i.kind == "entry"]
        for given in dict.fromkeys(entry.key[:-1] for entry, _ in entries):
            row = (slice(None), *rows_where(table, dict(zip(table.given, given, strict=True))))
            shares = {table.states.index(e.key[-1]): v for e, v in entries if e.key[:-1] == given}
            values[row] = _with_shares(name, values[row], shares)
        return values

    def _table(self, table: TableSpec, changes: Changes) -> Array:
        name, parents = table.name, list(table.given)
        if table.recipe.weighted is None:
            values = self.fitting.unfitted(table)
            if not table.marginal:
                values = changes.tables.get(name, values)
            return np.broadcast_to(values, (changes.cases, *self.stated(table).shape)).copy()
        numbers = changes.numbers.get(name, {})
        if self.has_rigid_weights(table):
            if name in {*changes.weights, *changes.matrices, *(i.owner for i, _ in changes.shares)}:
                raise HraError(rigid_weights(table))
            return weighted_numbers(
                table, list(weights_of(table, self.judgments).values()), **numbers
            )
        weights = changes.weights.get(name)
        if name in changes.matrices:
            panel = self.panel(table)
            weights = panel.weights(changes.matrices[name])[:, : len(parents)]
            if table.recipe.weighted.panel:
                # Typed weights may have been edited since, and then move by the same factors.
                usual = panel.weights(panel.combined[None])[0, : len(parents)]
                weights = weights / usual * list(weights_of(table, {}).values())
        elif weights is None:
            weights = np.tile(list(weights_of(table, self.judgments).values()), (changes.cases, 1))
        shares = {
            parents.index(input_.key[0]): values
            for input_, values in changes.shares
            if input_.owner == name and input_.kind == "weight"
        }
        weights = _with_shares(name, weights, shares)
        if self.wide(table):
            return weighted_numbers(table, weights, **numbers)
        return amended(table, weighted_table(table, weights, **numbers))


def rigid_weights(table: TableSpec) -> str:
    return (
        f"The weights of {table.name} cannot vary. With a nominal anchor that needs its whole "
        f"table, and one over {len(table.given)} parents passes the limit of "
        f"{MAX_TABLE_ENTRIES:,} entries. Hold them fixed, or leave the nominal anchor out."
    )


_INPUTS: WeakKeyDictionary[StatedNetwork, Inputs] = WeakKeyDictionary()


def inputs_of(network: StatedNetwork) -> Inputs:
    """The comparisons, weights, R, anchors and table entries, by name."""
    if network not in _INPUTS:
        _INPUTS[network] = Inputs(network)
    return _INPUTS[network]


def _with_shares(name: str, rows: Array, shares: Mapping[int, Array]) -> Array:
    """Sets some shares of each row. The others take what is left, in proportion."""
    from elicitation.distributions import with_share

    if not shares:
        return rows
    fixed = np.column_stack(list(shares.values()))
    free = [index for index in range(rows.shape[1]) if index not in shares]
    if not free or (fixed.sum(axis=1) > 1 + 1e-12).any():
        raise HraError(
            f"{name}: the shares that vary must leave room for another, and sum to 1 at most."
        )
    pooled = np.column_stack([rows[:, free], rows[:, list(shares)].sum(axis=1)])
    result = np.empty_like(rows)
    result[:, free] = with_share(pooled, len(free), np.minimum(fixed.sum(axis=1), 1))[:, :-1]
    result[:, list(shares)] = fixed
    return result

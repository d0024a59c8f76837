"""What in a table is likely to be a slip."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from hra.base.names import listing
from hra.base.public import public
from hra.base.results import Shown
from hra.blocks.document import Block, Paragraph, Table
from hra.model.amendments import given_text
from hra.model.recipes import RECIPE_TYPES
from hra.model.spec import PREVIOUS, TableSpec
from hra.model.telling_cases import (
    Values,
    badness_of,
    each_alone,
    given_at,
    is_best_first,
    rows_at,
    telling_rows,
    worst_first,
)
from hra.network.network import Network
from networks.model import Array
from networks.wide import WideTable

_NO_EFFECT, _ROUNDING = 1.01, 1e-9
_MOST_FLAGS = 100
# Stands for all other parents. No node is without a name.
_OTHERS = ""


@dataclass(frozen=True)
class Flag(Shown):
    table: str
    kind: Literal["worse when better", "no effect", "zero"]
    text: str


@public
def review_tables(network: Network, *nodes: str) -> list[Flag]:
    """Of the finished tables of these nodes, or of all.

    >>> flags = hra.review_tables(network, "sa", "stress").frame()
    """
    tables = (t for t in network.spec.tables(*nodes) if t.name not in network.needs_input)
    return [
        flag
        for table in tables
        if table.kind == "chance" and len(table.states) > 1
        for flag in _flags(network, table, network.values_of(table))
    ]


def _flags(network: Network, table: TableSpec, values: Values) -> Iterator[Flag]:
    if not isinstance(values, WideTable):
        yield from _parents(network, table, values, table.given)
        yield from _zeros(network, table, values)
        return
    # A parent of a wide table acts the same way in all rows, and most strongly in one of these.
    rows = telling_rows(table, values)
    cases = tuple(f"in the {name} case" for name in rows)
    alone = [
        *map(np.stack, zip(*(each_alone(table, values, r) for r in rows.values()), strict=True))
    ]
    for parent, own in zip(table.given, alone, strict=True):
        part = table._replace(given={_OTHERS: cases, parent: table.given[parent]})
        yield from _parents(network, part, own, [parent])
    yield from _never(network, table, np.concatenate(alone, axis=1).max(axis=(0, 1)) == 0)
    for name, row in () if RECIPE_TYPES[table.recipe.method].is_logical else rows.items():
        for state in np.array(table.states)[rows_at(values, [row])[0] == 0]:
            text = f"{state} is ruled out in the {name} case. No evidence can bring it back."
            yield Flag(table.name, "zero", text)


def _parents(
    network: Network, table: TableSpec, values: Array, checked: Collection[str]
) -> Iterator[Flag]:
    badness, weighted = badness_of(table, values), table.recipe.weighted
    for axis, (parent, states) in enumerate(table.given.items()):
        if parent not in checked:
            continue
        if (values.max(axis=axis) <= _NO_EFFECT * values.min(axis=axis)).all():
            text = f"{parent} has no effect: it moves no probability by as much as 1% of itself."
            yield Flag(table.name, "no effect", text)
            continue
        if network.nodes[parent.removesuffix(PREVIOUS)].kind != "chance":
            continue
        backwards = is_best_first(states) != (weighted is not None and parent in weighted.reverse)
        before, after = np.delete(badness, -1, axis), np.delete(badness, 0, axis)
        if backwards:
            before, after = after, before
        rise = after - before * (1 + _ROUNDING)
        if rise.max() > 1e-15:
            *index, level = map(int, steepest := np.unravel_index(rise.argmax(), rise.shape))
            worse, better = states[index[axis] : index[axis] + 2][:: -1 if backwards else 1]
            outcome = worst_first(table.states)[level] + (" or worse" if level else "")
            text = (
                f"As {parent} goes from {worse} to {better}, "
                f"P({outcome}) rises from {before[steepest]:.3g} to {after[steepest]:.3g}"
            )
            if others := {p: s for p, s in given_at(table, index).items() if p != parent}:
                is_case = _OTHERS in others
                text += f", {others[_OTHERS]}" if is_case else f", given {given_text(others)}"
            advice = "Check that, or the order of the states."
            yield Flag(table.name, "worse when better", f"{text}. {advice}")


def _never(network: Network, table: TableSpec, never: NDArray[np.bool_]) -> Iterator[Flag]:
    when = ""
    if network.nodes[table.node].transition:
        when = " after slice 0" if table.is_transition else " at slice 0"
    for state in np.array(table.states)[never]:
        yield Flag(table.name, "zero", f"{state} is ruled out{when}, whatever the evidence.")


def _zeros(network: Network, table: TableSpec, values: Array) -> Iterator[Flag]:
    zero = values == 0
    never = np.asarray(zero.reshape(-1, len(table.states)).all(axis=0))
    yield from _never(network, table, never)
    zero &= ~never
    if (earlier := table.node + PREVIOUS) in table.given:
        steps = np.moveaxis(zero, list(table.given).index(earlier), 0)
        for i, state in enumerate(table.states):
            if (np.delete(steps[i] | never, i, axis=-1)).all():
                yield Flag(table.name, "zero", f"Once it is {state}, it stays so for ever.")
                steps[i] = False
    if zero.any() and not RECIPE_TYPES[table.recipe.method].is_logical:
        *index, first = map(int, np.argwhere(zero)[0])
        text = f"{table.states[first]} is ruled out given {given_text(given_at(table, index))}"
        if more := zero.sum() - 1:
            text += f", as are {more:,} more entries"
        yield Flag(table.name, "zero", f"{text}. No evidence can bring it back.")


def flag_blocks(network: Network) -> Iterator[Block]:
    if network.needs_input:
        yield Paragraph(f"Unfinished, and so not checked: {listing(network.needs_input)}.")
    if not (flags := review_tables(network)):
        yield Paragraph(
            "The checks find no better parent that makes things worse, no parent without effect, "
            "and no zero that rules something out."
        )
        return
    cut = f": the first {_MOST_FLAGS} of {len(flags):,}" if len(flags) > _MOST_FLAGS else ""
    rows = [(flag.table, flag.text) for flag in flags[:_MOST_FLAGS]]
    yield Table(f"To look at again{cut}", ("Table", "What it says"), rows, labels=2)

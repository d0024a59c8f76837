"""One table entry, followed back to what people said."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from hra.base.errors import HraError
from hra.base.names import choices, listing
from hra.base.public import public
from hra.base.results import Cautioned
from hra.blocks.document import Block, Paragraph, Table
from hra.blocks.wording import fixed
from hra.model.amendments import counts_of, given_text, overriding, rows_where
from hra.model.recipe_types.protocol import TableEntry, Term
from hra.model.recipes import RECIPE_TYPES, elicited_values
from hra.model.spec import PREVIOUS
from hra.model.telling_cases import rows_at, telling_cases
from hra.network.network import Network
from hra.network.table_blocks import fit_sentences
from hra.weights.blocks import judgment_blocks
from hra.weights.judgment import Judgment


@dataclass(frozen=True)
class Trace(Cautioned):
    """`steps` lead from the entry back to the `terms`, whose values are `meaning`.

    >>> trace = hra.trace_entry(spar_h, "action")
    >>> terms = trace.frame("terms")
    """

    table: str
    state: str
    given: dict[str, str]
    probability: float
    steps: tuple[str, ...]
    meaning: str
    terms: tuple[Term, ...]
    judgment: Judgment | None

    def to_dict(self) -> dict[str, Any]:
        judgment = self.judgment and {"name": self.judgment.name, **self.judgment.to_dict()}
        return vars(self) | {"terms": list(map(vars, self.terms)), "judgment": judgment}


@public
def trace_entry(
    network: Network,
    node: str,
    state: str | None = None,
    given: Mapping[str, str] | None = None,
    transition: bool = False,
) -> Trace:
    """By default of the first state, with the first parent at its worst and the rest nominal.

    >>> hra.trace_entry(network, "stress", transition=True).state
    'poor'
    """
    table = network.table_spec(node, transition or any(p.endswith(PREVIOUS) for p in given or ()))
    values = network.values_of(table)
    if table.kind != "chance":
        raise HraError(f"{node} is no chance node, and its numbers stand as they were typed.")
    if (state := state or table.states[0]) not in table.states:
        raise HraError(f"{node} has no state {state}. {choices(state, table.states)}")
    if not given and (cases := telling_cases(table, values)):
        first = next(iter(table.given))
        given = cases.get("nominal", cases["best"]).given | {first: cases["worst"].given[first]}
    given = given or {}
    rows_where(table, given)
    if missing := [parent for parent in table.given if parent not in given]:
        raise HraError(f"Give a state for {listing(missing)} too.")
    given = {parent: given[parent] for parent in table.given}
    row, column = [table.given[p].index(s) for p, s in given.items()], table.states.index(state)
    elicited = float(rows_at(elicited_values(table, network.judgments), [row])[0, column])
    entry, recipe = TableEntry(table, given, column, elicited), table.recipe
    formula, meaning, terms = RECIPE_TYPES[recipe.method].working(entry, network.judgments)
    steps = [*fit_sentences(network, table), *_amendments(entry), *formula]
    if recipe.source:
        steps.append(f"The source of the recipe's numbers: {recipe.source}.")
    if recipe.illustrative:
        steps.append("The recipe's own numbers are illustrations.")
    judgment = network.judgment_of(table) if recipe.judgment else None
    value = float(rows_at(values, [row])[0, column])
    return Trace(table.name, state, given, value, tuple(steps), meaning, terms, judgment)


def _amendments(entry: TableEntry) -> Iterator[str]:
    table, row = entry.table, rows_where(entry.table, entry.given)
    if not table.recipe.is_amended:
        return
    if (holder := int(overriding(table)[row])) >= 0:
        reason = table.recipe.overrides[holder].reason.rstrip(".")
        yield f"It is overridden, for this reason: {reason}. What follows is without the override."
    if (learned := table.recipe.learned) and (counts := counts_of(table)[row]).any():
        size, sources = learned.sample_size, listing(part.source for part in learned.counts)
        numerator = f"{size:g} × {entry.value:.6g} + {counts[entry.column]:.6g}"
        formula = f"({numerator}) / ({size:g} + {counts.sum():.6g})"
        yield f"Data updates it: {formula}, with the counts from {sources}."
    if (learnt := table.recipe.learnt) and holder < 0:
        place = int(np.arange(len(learnt.rows)).reshape(table.sizes)[row])
        counts = learnt.ties.summed(learnt.counts @ learnt.ties.in_class)[learnt.ties.groups[place]]
        yield (
            f"It is learnt from {learnt.source}, and moves from "
            f"{learnt.prior[place, entry.column]:.6g} to {learnt.rows[place, entry.column]:.6g}. "
            f"Of the {counts.sum():,.0f} reports that bear on its row, {table.node} is poor in "
            f"{counts[0]:,.0f}, before the correction for seeing failures only. "
            "What follows is its prior."
        )


def trace_blocks(trace: Trace) -> Iterator[Block]:
    condition = f" | {given_text(trace.given)}" if trace.given else ""
    yield Paragraph(
        f"In the table {trace.table}, P({trace.state}{condition}) = {trace.probability:.6g}."
    )
    yield from map(Paragraph, trace.steps)
    if trace.terms:
        yield Table(
            "Each parent's part",
            ("Parent", "State", "Weight w", trace.meaning),
            [(t.parent, t.state, fixed(t.weight, 6), fixed(t.value, 6)) for t in trace.terms],
            labels=2,
        )
    if trace.judgment:
        yield Paragraph(f"Those weights come from the judgment {trace.judgment.name}.")
        yield from judgment_blocks(trace.judgment, brief=True)
    elif len(trace.terms) > 1:
        yield Paragraph("Those weights were typed in, and rest on no comparisons.")

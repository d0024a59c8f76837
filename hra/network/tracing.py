"""One table entry, followed back to what people said."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from hra.blocks.document import Block, Paragraph, Table
from hra.blocks.wording import fixed
from hra.model.amendments import given_text
from hra.weights.blocks import judgment_blocks

if TYPE_CHECKING:
    pass

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from hra.base.errors import HraError
from hra.base.names import choices, listing
from hra.model import stated_tables
from hra.model.amendments import counts_of, overriding, rows_where
from hra.model.recipes import elicited_table, weights_of
from hra.model.spec import PREVIOUS, Anchored, Ranked, RIndex, TableSpec, WeightedSum
from hra.network.network import Network
from hra.network.table_review import telling_cases
from hra.weights.judgment import Judgment


@dataclass(frozen=True)
class Term:
    """One parent's part: its weight, and what its state stands for in the recipe."""

    parent: str
    state: str
    weight: float
    value: float


@dataclass(frozen=True)
class Trace:
    """`steps` lead from the entry back to the `terms`, whose values are `meaning`."""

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
        return vars(self) | {"terms": [vars(each) for each in self.terms], "judgment": judgment}


def trace_entry(
    network: Network,
    node: str,
    state: str | None = None,
    given: Mapping[str, str] | None = None,
    transition: bool = False,
) -> Trace:
    """By default of the first state, with the first parent at its worst and the rest nominal."""
    table = network.table_spec(node, transition or any(p.endswith(PREVIOUS) for p in given or ()))
    values, state = (
        network.table(node, table.which == "transition"),
        state or "".join(table.states[:1]),
    )
    if table.kind != "chance":
        raise HraError(f"{node} is no chance node, and its numbers stand as they were typed.")
    if state not in table.states:
        raise HraError(f"{node} has no state {state}. {choices(state, table.states)}")
    if not given:
        cases = {each.name: each.given for each in telling_cases(table, values)}
        given = cases.get("nominal", cases.get("best", {})) | dict(
            list(cases.get("worst", {}).items())[:1]
        )
    row, column = rows_where(table, given), table.states.index(state)
    if missing := [parent for parent in table.given if parent not in given]:
        raise HraError(f"Give a state for {listing(missing)} too.")
    given = {parent: given[parent] for parent in table.given}
    elicited = float(elicited_table(table, network.judgments)[row][column])
    meaning, terms, formula = _derivation(network, table, given, column, elicited)
    source = (
        f"The source of the recipe's numbers: {table.recipe.source}." if table.recipe.source else ""
    )
    standing = "The recipe's own numbers are illustrations." * table.recipe.illustrative
    steps = (
        *_amendments(table, row, column, elicited),
        *formula,
        *filter(None, [source, standing]),
    )
    is_judged = table.recipe.weighted and table.recipe.weighted.judgment
    judgment = network.judgment_of(table) if is_judged else None
    return Trace(
        table.name, state, given, float(values[row][column]), steps, meaning, terms, judgment
    )


def _amendments(
    table: TableSpec, row: tuple[int | slice, ...], column: int, prior: float
) -> Iterator[str]:
    if (holder := int(overriding(table)[row])) >= 0:
        reason = table.recipe.overrides[holder].reason.rstrip(".")
        yield f"It is overridden, for this reason: {reason}. What follows is without the override."
    if (learned := table.recipe.learned) and (counts := counts_of(table)[row]).any():
        size = learned.sample_size
        yield (
            f"Data updates it: ({size:g} × {prior:.6g} + {counts[column]:.6g}) / ({size:g} + "
            f"{counts.sum():.6g}), with the counts from "
            f"{listing(each.source for each in learned.counts)}."
        )


def _derivation(
    network: Network, table: TableSpec, given: dict[str, str], column: int, value: float
) -> tuple[str, tuple[Term, ...], list[str]]:
    recipe, method = table.recipe.weighted, table.recipe.method
    at = {parent: table.given[parent].index(state) for parent, state in given.items()}
    if method.startswith("noisy"):
        *links, leak = stated_tables.noisy_max_rows(table)
        rows = {
            f"{p}={given[p]}": link[i] for (p, i), link in zip(at.items(), links, strict=True)
        } | {"the leak": leak[0]}
        tails = (
            " × ".join(f"{row[start:].sum():.6g}" for row in rows.values())
            for start in (column, column + 1)
        )
        return (
            "",
            (),
            [
                f"Each of {listing(rows, 30)} alone gives this state or a weaker one, less a "
                f"weaker one: {' − '.join(tails)} = {value:.6g}."
            ],
        )
    if recipe is None:
        return "", (), [f"It is stated as {value:.6g}."]
    weights, count = weights_of(table, network.judgments), len(table.states)

    def terms(values: Mapping[str, float]) -> tuple[tuple[Term, ...], float]:
        own = tuple(Term(p, given[p], weights[p], values[p]) for p in given)
        return own, sum(each.weight * each.value for each in own)

    if isinstance(recipe, WeightedSum):
        own, _ = terms({p: recipe.compatible[p][i][column] for p, i in at.items()})
        return "Stated", own, [f"The weighted sum of the stated probabilities is {value:.6g}."]
    good = {p: abs((p in recipe.reverse) - i / (len(table.given[p]) - 1)) for p, i in at.items()}
    if isinstance(recipe, RIndex):
        own, mean = terms({p: level * (count - 1) for p, level in good.items()})
        distances = [
            abs(j - mean)
            if recipe.form == "relative"
            else sum(t.weight * abs(j - t.value) for t in own)
            for j in range(count)
        ]
        odds = [f"exp(−{recipe.r:.6g} × {z:.6g})" for z in distances]
        formula = "|Σ w (j − s)|" if recipe.form == "relative" else "Σ w |j − s|"
        return (
            "Place s",
            own,
            [
                f"The R-index gives {odds[column]} / ({' + '.join(odds)}) = {value:.6g}.",
                f"Those distances are {formula}, for the states j from 0.",
            ],
        )
    if isinstance(recipe, Anchored):
        own, badness = terms({p: 1 - level for p, level in good.items()})
        middle = math.sqrt(recipe.best * recipe.worst) if recipe.nominal is None else recipe.nominal
        end = recipe.best if badness < 0.5 else recipe.worst
        formula = f"{middle:.6g} × ({end:g} / {middle:.6g})^|2 × {badness:.6g} − 1|"
        if recipe.nominal is None:
            formula = f"{recipe.best:g} × ({recipe.worst:g} / {recipe.best:g})^{badness:.6g}"
        if enough := [f"{p}={s}" for p, s in recipe.enough.items() if given[p] == s]:
            return (
                "Badness b",
                own,
                [f"{listing(enough)} is enough to make {table.states[0]} certain."],
            )
        return (
            "Badness b",
            own,
            [
                f"The anchors give {'1 − ' * column}{formula} = {value:.6g}.",
                f"The weighted badness Σ w b is {badness:.6g}.",
            ],
        )
    assert isinstance(recipe, Ranked)
    sizes = {p: len(states) for p, states in table.given.items()}
    own, _ = terms({p: (level * (sizes[p] - 1) + 0.5) / sizes[p] for p, level in good.items()})
    step = (
        f"A normal with variance {recipe.variance:g} about the weighted {recipe.function} of the "
        f"parents' places, cut to 0–1, puts {value:.6g} between {column}/{count} and "
        f"{column + 1}/{count}."
    )
    return "Place", own, [step]


def trace_blocks(trace: Trace) -> Iterator[Block]:
    condition = f" | {given_text(trace.given)}" * bool(trace.given)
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

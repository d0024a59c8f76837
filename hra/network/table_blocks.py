"""What one node's tables say: in words, as a heat map, beside their data, and under each R."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product
from math import prod

from elicitation.recipes import r_index
from hra.base.errors import HraError, NeedsInputError
from hra.blocks.document import Block, Note, Paragraph, Table
from hra.blocks.wording import amount, fixed, formatted, frequency, probability
from hra.model.amendments import counts_of, given_text, overriding
from hra.model.recipe_types.stated import Deterministic
from hra.model.recipes import RECIPE_TYPES, elicited_table, order_caution, weighted_table
from hra.model.spec import TableSpec
from hra.model.telling_cases import Values, rows_at, telling_cases, worst_first
from hra.network.blocks import basis_text, override_table, recipe_text, weights_text
from hra.network.network import Network
from hra.network.table_review import review_tables
from networks.model import MAX_TABLE_ENTRIES
from networks.wide import WideTable

_MOST_ROWS, _MOST_COLUMNS, _LARGEST_PREVIEW = 243, 11, 200_000


def node_blocks(network: Network, name: str, checked: bool = True) -> Iterator[Block]:
    """One node's recipes, and the numbers that they give."""
    network.table_spec(name)
    flags = review_tables(network, name) if checked else []
    if network.needs_input and (learning := network.spec.from_reports) and name in learning.factors:
        yield Note("This is its prior. It is learnt from the reports once no table needs input.")
    for table in network.spec.tables(name):
        yield Paragraph(_outline(network, table))
        if caution := order_caution(table):
            yield Note(caution)
        yield from (Note(flag.text) for flag in flags if flag.table == table.name)
        try:
            values = network.values_of(table)
            if not table.is_transition:
                yield from map(Paragraph, fit_sentences(network, table))
            if sentences := _case_sentences(table, values):
                yield Paragraph("\n".join(sentences))
            if table.recipe.method and table.kind != "sum":
                yield from RECIPE_TYPES[table.recipe.method].blocks(table, values)
                yield from _numbers(table, values)
            yield from learning_blocks(network, table)
        except HraError as error:
            yield Note(str(error))
        if table.recipe.overrides:
            yield override_table([table])


def _outline(network: Network, table: TableSpec) -> str:
    text = f"{table.name}: {recipe_text(table)}. "
    if weights := weights_text(network, table):
        text += f"Weights: {weights}. "
    if spreads := [f"{key}, {spread}" for key, spread in table.recipe.uncertainty.items()]:
        text += f"Uncertainty: {'; '.join(spreads)}. "
    if table.recipe.method:
        text += f"Basis: {basis_text(table.recipe).rstrip('.')}."
    return text


def fit_sentences(network: Network, table: TableSpec) -> Iterator[str]:
    """What its node's marginal has done to it."""
    if (marginal := table.marginal) is None:
        return
    if network.needs_input:
        yield f"It is fitted to {marginal} once no table needs input. These numbers are unfitted."
    elif table.recipe.persistent:
        yield f"It follows the table {table.node}, fitted to {marginal}. The rest is unfitted."
    elif marginal.slice or not table.is_transition:
        factors = network.fitting.factors(table.node).items()
        yield (
            f"Last, {table.node} is fitted to {marginal}, from {marginal.source.rstrip('.')}. "
            "Each row that is not overridden is multiplied by "
            f"{', '.join(f'{factor:.6g} for {state}' for state, factor in factors)}, "
            "and normalised."
        )


def _case_sentences(table: TableSpec, values: Values, brief: bool = False) -> list[str]:
    sentences = []
    for name, (given, chance) in telling_cases(table, values).items():
        states = set(given.values())
        which = f"all parents {min(states)}" if len(states) == 1 < len(given) else given_text(given)
        case = f"{name.capitalize()} case" if brief else f"{name.capitalize()} case ({which})"
        worst = worst_first(table.states)[0]
        sentences.append(f"{case}: {worst} for {frequency(chance)} ({probability(chance)}).")
    return sentences


def preview_sentences(network: Network, table: TableSpec) -> list[str]:
    """Of a recipe that is being typed. Weights still to be judged are taken as equal."""
    if table.entries > _LARGEST_PREVIEW:
        return []
    try:
        return _case_sentences(table, elicited_table(table, network.judgments), brief=True)
    except NeedsInputError:
        if not table.recipe.weighted:
            raise
    values = weighted_table(table, [1.0] * len(table.given))
    return ["With equal weights, until there are others:", *_case_sentences(table, values, True)]


def _numbers(table: TableSpec, values: Values) -> Iterator[Block]:
    title, header, shaded = table.node, table.states, False
    if table.entries > MAX_TABLE_ENTRIES:
        yield Paragraph(
            f"With {len(table.given)} parents its table has too many rows to list. "
            "The results are exact without it, and hra network trace works out any one entry."
        )
        return
    if isinstance(values, WideTable):
        shown = rows_at(values, list(islice(product(*map(range, table.sizes)), _MOST_ROWS)))
    else:
        shown = values.reshape(-1, len(table.states) or 1)[:_MOST_ROWS]
    is_choice = isinstance(RECIPE_TYPES[table.recipe.method], Deterministic)
    if table.kind == "utility":
        header, cells = ("Utility",), [[amount(row[0])] for row in shown]
    elif is_choice and not table.recipe.is_amended:
        header, cells = (table.node,), [[table.states[row.argmax()]] for row in shown]
    else:
        title, cells, shaded = f"P({title})", [[*map(probability, row)] for row in shown], True
    caption = title + table.when
    if (total := prod(table.sizes)) > _MOST_ROWS:
        caption += f", the first {_MOST_ROWS} of {total:,} rows"
    labels, given = list(table.given), list(islice(table.combinations(), _MOST_ROWS))
    if len(labels) > 1 and len(labels) + min(len(header), 6) > _MOST_COLUMNS:
        labels, given = [", ".join(labels)], [(", ".join(states),) for states in given]
    if table.recipe.overrides:
        marks = ("overridden" if i >= 0 else "" for i in overriding(table).flat)
        labels, given = [*labels, ""], [(*g, mark) for g, mark in zip(given, marks, strict=False)]
    room = _MOST_COLUMNS - len(labels)
    texts = len(labels) if shaded or table.kind == "utility" else len(labels) + 1
    for start in range(0, len(header), room):
        part = slice(start, start + room)
        rows = [(*states, *row[part]) for states, row in zip(given, cells, strict=True)]
        yield Table(caption, (*labels, *header[part]), rows, texts, shaded=shaded)


def learning_blocks(network: Network, table: TableSpec) -> Iterator[Block]:
    """Prior, data and posterior of each row that has data."""
    if (learned := table.recipe.learned) is None:
        return
    posterior = network.table(table.node, table.is_transition)
    matrices = (elicited_table(table, network.judgments), counts_of(table), posterior)
    prior, counts, after = (m.reshape(-1, len(table.states)).tolist() for m in matrices)
    labels = [
        ", ".join(given) + (" (overridden)" if holder >= 0 else "")
        for given, holder in zip(table.combinations(), overriding(table).flat, strict=True)
    ]
    seen = [i for i, row in enumerate(counts) if any(row)]
    shown = seen[: _MOST_ROWS // len(table.states) or 1]
    digits = ",.1f" if any(part.expected for part in learned.counts) else ",.0f"
    rows = [
        (
            "" if j else labels[i].strip(),
            state,
            probability(prior[i][j]),
            formatted(counts[i][j], digits),
            probability(counts[i][j] / sum(counts[i])),
            probability(after[i][j]),
        )
        for i in shown
        for j, state in enumerate(table.states)
    ]
    which = f"the {len(seen):,} row(s) with data, of {len(counts):,}"
    if shown != seen:
        which = f"the first {len(shown)} of {which}"
    header = (", ".join(table.given), "State", "Prior", "Cases", "Data", "Posterior")
    yield Table(f"{table.name}: prior, data and posterior of {which}", header, rows, labels=2)


@dataclass(frozen=True)
class RChoice:
    """The probability of the node's worst state with all parents at their best, and their worst."""

    times: int
    r: float
    best: float
    worst: float


def r_choices(table: TableSpec) -> Iterator[RChoice]:
    """Those two cases depend on neither the weights nor the form."""
    if table.kind != "chance":
        raise HraError(f"{table.node} is no chance node, and has no R.")
    for times in (2, 3, 5, 10, 20, 50, 100):
        worst, best = r_index([1], [2], len(table.states), math.log(times))[:, 0].tolist()
        yield RChoice(times, math.log(times), best, worst)


def r_question(table: TableSpec) -> str:
    *_, second, best = table.states
    return f"With all parents at their best, how much likelier is {best} than {second}?"


def r_blocks(table: TableSpec) -> Iterator[Block]:
    rows = [
        (f"{choice.times}x", frequency(choice.best), frequency(choice.worst), fixed(choice.r))
        for choice in r_choices(table)
    ]
    header = ("Times", *(f"{table.states[0]}, at their {end}" for end in ("best", "worst")), "R")
    yield Table(r_question(table), header, rows, labels=3)

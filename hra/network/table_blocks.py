"""What one node's tables say: in words, as a heat map, and beside their data."""

from collections.abc import Iterable, Iterator
from itertools import islice, product
from math import prod

from hra.base.errors import HraError, NeedsInputError
from hra.base.names import listing
from hra.blocks.document import Block, Note, Paragraph, Table
from hra.blocks.wording import amount, fixed, formatted, frequency, probability
from hra.model.amendments import counts_of, given_text, overriding, shape_of
from hra.model.recipes import elicited_table, order_caution, weighted_table
from hra.model.spec import TableSpec
from hra.model.stated_tables import noisy_max_rows
from hra.network.blocks import basis_text, override_table, recipe_text, weights_text
from hra.network.network import Network
from hra.network.table_review import multipliers, r_choices, review_tables, telling_cases
from networks.model import Array

MOST_ROWS = 243
_MOST_COLUMNS, _MOST_FLAGS, _LARGEST_PREVIEW = 11, 100, 200_000


def node_blocks(network: Network, name: str, checked: bool = True) -> Iterator[Block]:
    """One node's recipes, and the numbers that they give."""
    network.table_spec(name)
    flags = review_tables(network, name) if checked else []
    for table in network.spec.tables(name):
        weights = weights_text(network, table)
        spreads = "; ".join(f"{key}, {each}" for key, each in table.recipe.uncertainty.items())
        yield Paragraph(
            f"{table.name}: {recipe_text(table)}. "
            + (f"Weights: {weights}. " if weights else "")
            + (f"Uncertainty: {spreads}. " if spreads else "")
            + f"Basis: {basis_text(table.recipe).rstrip('.')}." * bool(table.recipe.method)
        )
        if caution := order_caution(table):
            yield Note(caution)
        yield from (Note(flag.text) for flag in flags if flag.table == table.name)
        try:
            values = network.table(name, table.which == "transition")
            yield from map(Paragraph, filter(None, ["\n".join(case_sentences(table, values))]))
            yield from _parts(table, values)
            yield from _numbers(network, table)
            yield from learning_blocks(network, table)
        except HraError as error:
            yield Note(str(error))
        if table.recipe.overrides:
            yield override_table([table])


def case_sentences(table: TableSpec, values: Array, brief: bool = False) -> list[str]:
    sentences = []
    for case in telling_cases(table, values):
        states = set(case.given.values())
        is_alike = len(states) == 1 < len(case.given)
        given = f"all parents {min(states)}" if is_alike else given_text(case.given)
        sentences.append(
            f"{case.name.capitalize()} case{f' ({given})' * (not brief)}: {case.state} for "
            f"{frequency(case.probability)} ({probability(case.probability)})."
        )
    return sentences


def preview_sentences(network: Network, table: TableSpec) -> list[str]:
    """Of a recipe that is being typed. Weights still to be judged are taken as equal."""
    if prod(shape_of(table)) > _LARGEST_PREVIEW:
        return []
    try:
        return case_sentences(table, elicited_table(table, network.judgments), brief=True)
    except NeedsInputError:
        if not table.recipe.weighted:
            raise
    values = weighted_table(table, [1.0] * len(table.given))
    return ["With equal weights, until there are others:", *case_sentences(table, values, True)]


def r_question(table: TableSpec) -> str:
    *_, second, best = table.states
    return f"With all parents at their best, how much likelier is {best} than {second}?"


def r_blocks(table: TableSpec) -> Iterator[Block]:
    rows = [
        (f"{each.times}x", frequency(each.best), frequency(each.worst), fixed(each.r))
        for each in r_choices(table)
    ]
    header = ("Times", *(f"{table.states[0]}, at their {end}" for end in ("best", "worst")), "R")
    yield Table(r_question(table), header, rows, labels=3)


def flag_blocks(network: Network) -> Iterator[Block]:
    if network.needs_input:
        yield Paragraph(f"Unfinished, and so not checked: {listing(network.needs_input)}.")
    if not (flags := review_tables(network)):
        yield Paragraph(
            "The checks find no better parent that makes things worse, no parent without effect, "
            "and no zero that rules something out."
        )
        return
    cut = f": the first {_MOST_FLAGS} of {len(flags):,}" * (len(flags) > _MOST_FLAGS)
    rows = [(flag.table, flag.text) for flag in flags[:_MOST_FLAGS]]
    yield Table(f"To look at again{cut}", ("Table", "What it says"), rows, labels=2)


def _when(table: TableSpec) -> str:
    return ", from slice 1 on" * (table.which == "transition")


def _combinations(table: TableSpec) -> Iterable[tuple[str, ...]]:
    return product(*table.given.values())


def _parts(table: TableSpec, values: Array) -> Iterator[Block]:
    """What each parent does by itself."""
    causes = [f"{p}={s}" for p, states in table.given.items() for s in states]
    if table.recipe.method in ("noisy_or", "noisy_max"):
        effects = (row for part in noisy_max_rows(table) for row in part)
        named = zip([*causes, "leak"], effects, strict=True)
        rows = [(cause, *map(probability, row)) for cause, row in named]
        caption = f"{table.node} if one cause acted alone{_when(table)}"
        yield Table(caption, ("Cause", *table.states), rows, shaded=True)
    if summed := table.recipe.weighted_sum:
        stated = (row for parent in table.given for row in summed.compatible[parent])
        rows = [(c, *map(probability, row)) for c, row in zip(causes, stated, strict=True)]
        caption = f"{table.node} given one parent, and the others as they then are{_when(table)}"
        yield Table(caption, ("Parent", *table.states), rows, shaded=True)
    if table.recipe.anchored and (factors := multipliers(table, values)):
        yield Table(
            f"Factor on P({table.node} = {table.states[0]}) when one parent turns from the nominal "
            "case to its worst",
            ("Parent", "Factor"),
            [(parent, fixed(factor, 2)) for parent, factor in factors.items()],
        )


def _numbers(network: Network, table: TableSpec) -> Iterator[Block]:
    values, method = network.table(table.node, table.which == "transition"), table.recipe.method
    if method in ("", "weights"):
        return
    title, header, shaded = table.node, table.states, False
    shown = values.reshape(-1, len(table.states) or 1)[:MOST_ROWS]
    if method == "utilities":
        header, cells = ("Utility",), [[amount(row[0])] for row in shown]
    elif method in ("deterministic", "policy") and not table.recipe.is_amended:
        header, cells = (table.node,), [[table.states[row.argmax()]] for row in shown]
    else:
        title, cells, shaded = f"P({title})", [[*map(probability, row)] for row in shown], True
    total = prod(map(len, table.given.values()))
    cut = f", the first {MOST_ROWS} of {total:,} rows" if total > MOST_ROWS else ""
    labels, given = list(table.given), list(islice(_combinations(table), MOST_ROWS))
    if len(labels) > 1 and len(labels) + min(len(header), 6) > _MOST_COLUMNS:
        labels, given = [", ".join(labels)], [(", ".join(states),) for states in given]
    if table.recipe.overrides:
        marks = ("overridden" * (i >= 0) for i in overriding(table).ravel().tolist())
        labels, given = [*labels, ""], [(*g, mark) for g, mark in zip(given, marks, strict=False)]
    room = _MOST_COLUMNS - len(labels)
    for start in range(0, len(header), room):
        part = slice(start, start + room)
        rows = [(*states, *row[part]) for states, row in zip(given, cells, strict=True)]
        caption = f"{title}{_when(table)}{cut}"
        texts = len(labels) + (not shaded and method != "utilities")
        yield Table(caption, (*labels, *header[part]), rows, texts, shaded=shaded)


def learning_blocks(network: Network, table: TableSpec) -> Iterator[Block]:
    """Prior, data and posterior of each row that has data."""
    if (learned := table.recipe.learned) is None:
        return
    posterior = network.table(table.node, table.which == "transition")
    matrices = (elicited_table(table, network.judgments), counts_of(table), posterior)
    flat = (each.reshape(-1, len(table.states)).tolist() for each in matrices)
    held = overriding(table).ravel().tolist()
    seen = [each for each in zip(_combinations(table), *flat, held, strict=True) if any(each[2])]
    digits = int(any(each.expected for each in learned.counts))
    rows = [
        (
            (", ".join(given) + " (overridden)" * (holder >= 0)).strip() * (j == 0),
            state,
            probability(prior[j]),
            formatted(counts[j], f",.{digits}f"),
            probability(counts[j] / sum(counts)),
            probability(after[j]),
        )
        for given, prior, counts, after, holder in seen[: MOST_ROWS // len(table.states) or 1]
        for j, state in enumerate(table.states)
    ]
    shown = len(rows) // len(table.states)
    yield Table(
        f"{table.name}: prior, data and posterior of "
        + f"the first {shown} of " * (shown < len(seen))
        + f"the {len(seen):,} row(s) with data, of {len(held):,}",
        (", ".join(table.given), "State", "Prior", "Cases", "Data", "Posterior"),
        rows,
        labels=2,
    )

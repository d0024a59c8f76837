"""The uncertain inputs of a network. Each turns uniform numbers into changes."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from elicitation import distributions
from elicitation.recipes import LARGEST_VARIANCE
from hra.analyses.variation.inputs import SMALLEST, Changes, Inputs, Spreading
from hra.base.errors import NeedsInputError
from hra.model.amendments import counts_of
from hra.model.recipe_types.weighing import weights_of
from hra.model.spec import ANCHORS, Spread, TableSpec, Weighted, ranged_state, table_name
from networks.model import Array

Draw = Callable[[Changes, Array], None]

_EDGE = 1e-15
NOTHING_UNCERTAIN = (
    "No input is uncertain. Give some a spread, "
    "under uncertainty in the YAML form or with hra network uncertainty, "
    "or let two experts or more judge a table."
)
STAND_IN = "constrained non-informative beta"
OUTSIDE = "which leaves out the stated"


@dataclass(frozen=True)
class Source:
    """It takes `dimensions` uniform numbers for each case, and changes `tables`.

    With `keeps_mean`, a table is on average what it would be without this source. With `is_range`
    the input is uniform between two ends. Much of its mean lies in a `tail` of that probability.
    """

    name: str
    distribution: str
    dimensions: int
    draw: Draw = field(repr=False)
    tables: tuple[str, ...] = ()
    keeps_mean: bool = False
    is_range: bool = False
    tail: float = distributions.USUAL_TAIL


def changes_from(
    inputs: Inputs, sources: Sequence[Source], uniforms: Array
) -> tuple[Changes, Array]:
    """Also, for each case, whether anchors crossed.

    The worse anchor then rises to the better one. Lowering that one would lower its stated mean.
    """
    changes, start = Changes(len(uniforms)), 0
    for source in sources:
        source.draw(changes, uniforms[:, start : start + source.dimensions].clip(_EDGE, 1 - _EDGE))
        start += source.dimensions
    crossed = np.zeros(len(uniforms))
    for name, numbers in changes.numbers.items():
        if recipe := inputs.tables[name].recipe.anchored:
            stated = {key: value for key in ANCHORS if (value := getattr(recipe, key)) is not None}
            drawn = np.array(np.broadcast_arrays(*(stated | numbers).values()))
            crossed[(np.diff(drawn, axis=0) < 0).any(axis=0)] = 1
            numbers.update(zip(stated, np.maximum.accumulate(drawn, axis=0), strict=True))
    return changes, crossed


def stated_sources(inputs: Inputs) -> tuple[list[Source], list[str]]:
    """The uncertain inputs, and the names of those that are held fixed."""
    sources: dict[object, Source] = {}
    fixed = []
    columns = defaultdict[object, dict[object, int]](dict)
    for name, learnt in inputs.learnt().items():
        sources[name, "reports"] = _reports(name, learnt)
    for name, distribution in inputs.distributions.items():
        family, own = (inputs.families.get(name, name), "own"), _own(name, distribution)
        sources[family] = _together(sources[family], own) if family in sources else own
    for table in inputs.tables.values():
        if table.recipe.learned:
            sources[table.name, "data"] = _posterior(inputs, table)
        is_split = table.recipe.learnt and table.recipe.learnt.is_blurred
        if is_split and not (table.recipe.learned or "table" in table.recipe.uncertainty):
            sources[table.name, "split"] = _split(table)
        for key, spread in inputs.spreads(table).items():
            name = f"{table.name}.{key}"
            if spread is None:
                is_reported = table.recipe.learnt and not (
                    table.given and table.recipe.learnt.elicited
                )
                if not is_reported and (key != "table" or not table.recipe.learned):
                    fixed.append(name)
                continue
            # Tables that share a judgment share its draws.
            judgment = key == "weights" and _judgment_key(table)
            origin = (judgment, spread) if judgment else name
            if key == "weights":
                parts = _weights(inputs, table, spread, columns[origin])
            elif key == "table":
                parts = _table(inputs, table, spread)
            else:
                parts = _number(table, key, spread)
            is_range = spread.range is not None
            source = Source(name, *parts, (table.name,), key == "table" and not is_range, is_range)
            if key != "weights":
                stated = (
                    inputs.stated(table) if key == "table" else getattr(table.recipe.weighted, key)
                )
                source = replace(source, tail=_tail(stated, spread))
            sources[origin] = _together(sources[origin], source) if origin in sources else source
    return list(sources.values()), fixed


def _judgment_key(table: TableSpec) -> str | None:
    recipe = table.recipe.weighted or Weighted()
    return recipe.panel.model_dump_json() if recipe.panel else recipe.judgment


def _posterior(inputs: Inputs, table: TableSpec) -> Source:
    stated = inputs.stated(table)

    def draw(changes: Changes, uniforms: Array) -> None:
        changes.posteriors[table.name] = uniforms.reshape(-1, *stated.shape)

    text = "each row's Dirichlet posterior"
    learned = table.recipe.learned
    sizes = counts_of(table).sum(-1, keepdims=True) + (learned.sample_size if learned else 0)
    tail = distributions.dirichlet_tail(stated * sizes)
    return Source(f"{table.name}.data", text, stated.size, draw, (table.name,), True, tail=tail)


def _own(name: str, distribution: Spreading) -> Source:
    def draw(changes: Changes, uniforms: Array) -> None:
        # A design repeats its numbers, and a beta's quantile is dear.
        distinct, places = np.unique(uniforms[:, 0], return_inverse=True)
        drawn = distribution.quantiles(distinct)[places]
        changes.tables[name] = np.column_stack([drawn, 1 - drawn])

    return Source(name, str(distribution), 1, draw, (name,), keeps_mean=True)


def _reports(title: str, tables: Sequence[TableSpec]) -> Source:
    """One sample of reports gave all these tables, so their errors go together."""
    learnt = {table.name: table.recipe.learnt for table in tables if table.recipe.learnt}
    first = next(iter(learnt.values()))

    def draw(changes: Changes, uniforms: Array) -> None:
        normals = special.ndtri(uniforms)
        changes.reports |= {name: table.drawn(normals) for name, table in learnt.items()}

    text = f"the posterior of {len(tables)} table(s) from {first.source}"
    return Source(title, text, first.loadings.shape[1], draw, tuple(learnt))


def _split(table: TableSpec) -> Source:
    """States that the reports cannot tell apart are no more certain than their prior."""
    learnt = table.recipe.learnt
    assert learnt
    means, worth = learnt.means(learnt.prior), learnt.prior_worth

    def draw(changes: Changes, uniforms: Array) -> None:
        drawn = distributions.dirichlet(means, worth, uniforms.reshape(-1, *means.shape))
        factors = drawn.clip(_EDGE) / np.where(means > 0, means, 1)
        changes.splits[table.name] = factors[:, learnt.ties.groups].reshape(-1, *table.shape)

    text = "the Dirichlet prior, between states that the reports cannot tell apart"
    tail, is_exact = distributions.dirichlet_tail(means * worth), len(means) == len(learnt.rows)
    return Source(f"{table.name}.split", text, means.size, draw, (table.name,), is_exact, tail=tail)


def _tail(stated: ArrayLike, spread: Spread) -> float:
    if spread.sample_size:
        return distributions.dirichlet_tail(np.multiply(stated, spread.sample_size))
    return distributions.lognormal_tail(spread.error_factor or 1)


def _together(first: Source, second: Source) -> Source:
    def draw(changes: Changes, uniforms: Array) -> None:
        first.draw(changes, uniforms)
        second.draw(changes, uniforms)

    name = f"{first.name}, {second.name}"
    return replace(second, name=name, draw=draw, tables=first.tables + second.tables)


def ranged_sources(inputs: Inputs, ranges: Mapping[str, tuple[float, float]]) -> list[Source]:
    def source(name: str, low: float, high: float) -> Source:
        def draw(changes: Changes, uniforms: Array) -> None:
            inputs.setting({name: low + (high - low) * uniforms[:, 0]}, changes)

        moved = inputs.build(inputs.setting({name: np.array([inputs[name].value])}))
        tables = tuple(table_name(*key) for key in moved)
        return Source(name, f"uniform from {low:g} to {high:g}", 1, draw, tables, is_range=True)

    return [source(name, *ends) for name, ends in ranges.items()]


def _scalar(
    value: float, spread: Spread, is_probability: bool
) -> tuple[str, Callable[[Array], Array]]:
    if spread.range:
        low, high = spread.range
        outside = "" if low <= value <= high else f", {OUTSIDE} {value:g}"
        return f"uniform from {low:g} to {high:g}{outside}", lambda u: low + (high - low) * u
    if size := spread.sample_size:
        return f"beta, mean {value:g}, {spread}", lambda u: distributions.beta(value, size, u)
    factor, spread = spread.error_factor or 1, spread.model_copy(update={"state": ""})
    draw = distributions.probability if is_probability else distributions.lognormal
    text = f"lognormal, mean {value:g}, {spread}"
    if is_probability and distributions.needs_beta(value, factor):
        text = f"{STAND_IN}, mean {value:g}, as the {spread} passes 1"
    return text, lambda u: draw(value, factor, u)


def _number(table: TableSpec, key: str, spread: Spread) -> tuple[str, int, Draw]:
    text, quantile = _scalar(getattr(table.recipe.weighted, key), spread, key in ANCHORS)
    largest = LARGEST_VARIANCE if key == "variance" else None

    def draw(changes: Changes, uniforms: Array) -> None:
        drawn = quantile(uniforms[:, 0]).clip(SMALLEST, largest)
        changes.numbers.setdefault(table.name, {})[key] = drawn

    return text, 1, draw


def _table(inputs: Inputs, table: TableSpec, spread: Spread) -> tuple[str, int, Draw]:
    stated = inputs.stated(table)
    if size := spread.sample_size:

        def draw_rows(changes: Changes, uniforms: Array) -> None:
            shaped = uniforms.reshape(-1, *stated.shape)
            changes.tables[table.name] = distributions.dirichlet(stated, size, shaped)

        return f"Dirichlet for each row, {spread}", stated.size, draw_rows
    rows = stated.reshape(-1, len(table.states))
    chosen = _uncertain_states(table, rows, spread)
    shares = np.where(chosen, rows, 0).sum(axis=1)
    # An even row has no rarer state. Of two, each takes the factor in turn, and they are averaged.
    is_even = (chosen == (rows > 0)).all(axis=1) & (chosen.sum(axis=1) > 1)
    is_halved = is_even & (len(table.states) == 2)
    is_held = is_even & ~is_halved
    if is_held.all():
        raise _which_state(table, spread)
    shares[is_halved], shares[is_held] = 0.5, 1
    scalars = [_scalar(share, spread, True) for share in shares.tolist()]
    # Of two states, the same one rises in every row, whichever is the rarer there.
    falls = chosen[:, 1] & (len(table.states) == 2)
    within, without = (distributions.proportions(rows, among) for among in (chosen, ~chosen))

    def draw(changes: Changes, uniforms: Array) -> None:
        rising, falling = uniforms, 1 - uniforms
        drawn = np.empty((len(uniforms), *rows.shape))
        for i, (_, quantile) in enumerate(scalars):
            if is_halved[i]:
                lead = (quantile(rising) - quantile(falling)) / 2
                drawn[:, i] = 0.5 + lead * [1, -1]
            else:
                share = quantile(falling if falls[i] else rising)
                drawn[:, i] = share * within[i] + (1 - share) * without[i]
        changes.tables[table.name] = drawn.reshape(-1, *stated.shape)

    text = scalars[0][0]
    if len(scalars) > 1:
        text = f"{spread.model_copy(update={'state': ''})}, all rows moving together"
        if count := sum(STAND_IN in text for text, _ in scalars):
            text += f"; {count} as a {STAND_IN}"
        if is_held.any():
            text += f"; {is_held.sum()} with no rarest state held fixed"
    varies = chosen[(shares < 1) | (len(rows) == 1)].any(axis=0)
    named = [state for state, is_varied in zip(table.states, varies, strict=True) if is_varied]
    what = named[0] if len(named) == 1 else "the rarest state of each row"
    return f"P({what}): {text}", 1, draw


def _uncertain_states(table: TableSpec, rows: Array, spread: Spread) -> NDArray[np.bool_]:
    """For each row, the state that the spread is on. Equally rare ones count as one."""
    if spread.state:
        position: int | None = table.states.index(spread.state)
    elif spread.range:
        position = ranged_state((table.recipe.table or ())[0], spread.range)
    else:
        rarest = np.where(rows > 0, rows, 1).min(axis=1, keepdims=True)
        return np.asarray(np.isclose(rows, rarest, rtol=1e-9, atol=0))
    if position is None:
        raise _which_state(table, spread)
    return np.broadcast_to(np.arange(len(table.states)) == position, rows.shape)


def _which_state(table: TableSpec, spread: Spread) -> NeedsInputError:
    return NeedsInputError(
        f"{table.name}: the {spread} could be on more than one of its states. Say which, as in: "
        f'hra network uncertainty MODEL {table.node} --table "{spread} on {table.states[0]}"'
    )


def _weights(
    inputs: Inputs, table: TableSpec, spread: Spread, places: dict[object, int]
) -> tuple[str, int, Draw]:
    """`places` gives each parent or pair its uniform number, in all tables that share them."""
    name, stated = table.name, np.array(list(weights_of(table, inputs.judgments).values()))
    factor, size = spread.error_factor or 1, spread.sample_size
    if size or "experts" not in table.recipe.spreads_allowed["weights"]:
        columns_used = [places.setdefault(parent, len(places)) for parent in table.given]

        def draw_weights(changes: Changes, uniforms: Array) -> None:
            changes.weights[name] = (
                distributions.dirichlet(stated, size, uniforms[:, columns_used])
                if size
                else stated * distributions.multipliers(factor, uniforms[:, columns_used])
            )

        return f"{'Dirichlet' if size else 'each lognormal'}, {spread}", len(places), draw_weights
    panel = inputs.panel(table)
    combined, count = panel.combined, len(panel.trust)
    names, pairs = panel.names, np.argwhere(np.triu(np.isfinite(combined), 1)).tolist()
    pairs = [[j, i] if (names[j], names[i]) in places else [i, j] for i, j in pairs]
    columns_used = [places.setdefault((names[i], names[j]), len(places)) for i, j in pairs]
    rows, columns = np.transpose(pairs)

    def draw(changes: Changes, uniforms: Array) -> None:
        if spread.experts:
            matrices = distributions.between_experts(panel.matrices, panel.trust, uniforms)
        else:
            matrices = np.tile(combined, (len(uniforms), 1, 1))
            matrices[:, rows, columns] *= distributions.multipliers(
                factor, uniforms[:, columns_used]
            )
            matrices[:, columns, rows] = 1 / matrices[:, rows, columns]
        changes.matrices[name] = matrices.clip(1 / 9, 9)

    if spread.experts:
        return f"the spread between {count} experts", count, draw
    return f"each comparison lognormal, {spread}", len(places), draw

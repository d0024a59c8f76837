"""The uncertain inputs of a network. Each turns uniform numbers into changes."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from elicitation import distributions
from hra.model.recipes import weights_of
from hra.model.spec import ANCHORS, Spread, TableSpec
from hra.variation.inputs import Changes, Inputs
from networks.model import Array

Draw = Callable[[Changes, Array], None]

_EDGE = 1e-12
STAND_IN = "constrained non-informative beta"
OUTSIDE = "which leaves out the stated"


@dataclass(frozen=True)
class Source:
    """It takes `dimensions` uniform numbers for each case."""

    name: str
    distribution: str
    dimensions: int
    draw: Draw = field(repr=False)


def changes_from(
    inputs: Inputs, sources: Sequence[Source], uniforms: Array
) -> tuple[Changes, Array]:
    """Also, for each case, whether anchors crossed and were put back in order."""
    changes, start = Changes(len(uniforms)), 0
    for source in sources:
        source.draw(changes, uniforms[:, start : start + source.dimensions].clip(_EDGE, 1 - _EDGE))
        start += source.dimensions
    crossed = np.zeros(len(uniforms))
    for name, numbers in changes.numbers.items():
        if recipe := inputs.tables[name].recipe.anchored:
            own = {key: value for key in ANCHORS if (value := getattr(recipe, key)) is not None}
            drawn = np.array(np.broadcast_arrays(*(own | numbers).values()))
            crossed[(np.diff(drawn, axis=0) < 0).any(axis=0)] = 1
            numbers.update(zip(own, np.sort(drawn, axis=0), strict=True))
    return changes, crossed


def stated_sources(inputs: Inputs) -> tuple[list[Source], list[str]]:
    """The uncertain inputs, and the names of those that are held fixed."""
    sources: dict[object, Source] = {}
    fixed = []
    columns = defaultdict[object, dict[object, int]](dict)
    for table in inputs.tables.values():
        if table.recipe.learned:
            sources[table.name, "data"] = _posterior(inputs, table)
        for key in _parts(table):
            spread = table.recipe.uncertainty.get(key)
            if key == "weights" and "experts" in table.recipe.spreads_allowed[key]:
                spread = spread or Spread(experts=True)
                spread = None if spread.experts and len(inputs.panel(table).trust) < 2 else spread
            name = f"{table.name}.{key}"
            if spread is None or spread.fixed:
                fixed += [name] * (key != "table" or not table.recipe.learned)
            else:
                # Tables that share a judgment share its draws.
                judgment = key == "weights" and getattr(table.recipe.weighted, "judgment", None)
                origin = (judgment, spread) if judgment else name
                if key == "weights":
                    source = Source(name, *_weights(inputs, table, spread, columns[origin]))
                elif key == "table":
                    source = Source(name, *_table(inputs, table, spread))
                else:
                    source = Source(name, *_number(table, key, spread))
                sources[origin] = (
                    _together(sources[origin], source) if origin in sources else source
                )
    return list(sources.values()), fixed


def _posterior(inputs: Inputs, table: TableSpec) -> Source:
    stated = inputs.stated(table)

    def draw(changes: Changes, uniforms: Array) -> None:
        changes.posteriors[table.name] = uniforms.reshape(-1, *stated.shape)

    return Source(f"{table.name}.data", "each row's Dirichlet posterior", stated.size, draw)


def _together(first: Source, second: Source) -> Source:
    def draw(changes: Changes, uniforms: Array) -> None:
        first.draw(changes, uniforms)
        second.draw(changes, uniforms)

    return replace(second, name=f"{first.name}, {second.name}", draw=draw)


def _parts(table: TableSpec) -> Iterator[str]:
    for key in table.recipe.spreads_allowed or ["table"] * table.recipe.method.startswith("noisy"):
        if len(table.states) > 1 and (key != "weights" or len(table.given) > 1):
            yield key


def ranged_sources(inputs: Inputs, ranges: Mapping[str, tuple[float, float]]) -> list[Source]:
    def source(name: str, low: float, high: float) -> Source:
        def draw(changes: Changes, uniforms: Array) -> None:
            inputs.setting({name: low + (high - low) * uniforms[:, 0]}, changes)

        return Source(name, f"uniform from {low:g} to {high:g}", 1, draw)

    return [source(name, *ends) for name, ends in ranges.items()]


def _scalar(
    value: float, spread: Spread, is_probability: bool
) -> tuple[str, Callable[[Array], Array]]:
    if spread.range:
        low, high = spread.range
        outside = f", {OUTSIDE} {value:g}" * (not low <= value <= high)
        return f"uniform from {low:g} to {high:g}{outside}", lambda u: low + (high - low) * u
    if size := spread.sample_size:
        return f"beta, mean {value:g}, {spread}", lambda u: distributions.beta(value, size, u)
    factor = spread.error_factor or 1
    draw = distributions.probability if is_probability else distributions.lognormal
    text = f"lognormal, mean {value:g}, {spread}"
    if is_probability and distributions.needs_beta(value, factor):
        text = f"{STAND_IN}, mean {value:g}, as the {spread} passes 1"
    return text, lambda u: draw(value, factor, u)


def _number(table: TableSpec, key: str, spread: Spread) -> tuple[str, int, Draw]:
    text, quantile = _scalar(getattr(table.recipe.weighted, key), spread, key in ANCHORS)

    def draw(changes: Changes, uniforms: Array) -> None:
        changes.numbers.setdefault(table.name, {})[key] = quantile(uniforms[:, 0]).clip(1e-100)

    return text, 1, draw


def _table(inputs: Inputs, table: TableSpec, spread: Spread) -> tuple[str, int, Draw]:
    stated = inputs.stated(table)
    if size := spread.sample_size:

        def draw_rows(changes: Changes, uniforms: Array) -> None:
            shaped = uniforms.reshape(-1, *stated.shape)
            changes.tables[table.name] = distributions.dirichlet(stated, size, shaped)

        return f"Dirichlet for each row, {spread}", stated.size, draw_rows
    # An error factor belongs to a failure, which some models list after the success.
    is_reversed = spread.error_factor and len(table.states) == 2 and (stated[..., 0] > 0.5).all()
    state = int(bool(is_reversed))
    scalars = [_scalar(float(value), spread, True) for value in stated[..., state].flat]

    def draw(changes: Changes, uniforms: Array) -> None:
        shares = np.column_stack([quantile(uniforms[:, 0]) for _, quantile in scalars])
        shaped = shares.reshape(-1, *stated.shape[:-1])
        changes.tables[table.name] = distributions.with_share(stated, state, shaped)

    text = scalars[0][0]
    if len(scalars) > 1:
        count = sum(STAND_IN in each for each, _ in scalars)
        text = f"{spread}, all rows moving together" + f"; {count} as a {STAND_IN}" * bool(count)
    return f"P({table.states[state]}): {text}", 1, draw


def _weights(
    inputs: Inputs, table: TableSpec, spread: Spread, places: dict[object, int]
) -> tuple[str, int, Draw]:
    """`places` gives each parent or pair its uniform number, in all tables that share them."""
    name, stated = table.name, np.array(list(weights_of(table, inputs.judgments).values()))
    factor, size = spread.error_factor or 1, spread.sample_size
    if size or "experts" not in table.recipe.spreads_allowed["weights"]:
        own = [places.setdefault(parent, len(places)) for parent in table.given]

        def draw_weights(changes: Changes, uniforms: Array) -> None:
            changes.weights[name] = (
                distributions.dirichlet(stated, size, uniforms[:, own])
                if size
                else stated * distributions.multipliers(factor, uniforms[:, own])
            )

        return f"{'Dirichlet' if size else 'each lognormal'}, {spread}", len(places), draw_weights
    panel = inputs.panel(table)
    combined, count = panel.combined, len(panel.trust)
    names, pairs = panel.names, np.argwhere(np.triu(np.isfinite(combined), 1)).tolist()
    pairs = [[j, i] if (names[j], names[i]) in places else [i, j] for i, j in pairs]
    own = [places.setdefault((names[i], names[j]), len(places)) for i, j in pairs]
    rows, columns = np.transpose(pairs)

    def draw(changes: Changes, uniforms: Array) -> None:
        if spread.experts:
            matrices = distributions.between_experts(panel.matrices, panel.trust, uniforms)
        else:
            matrices = np.tile(combined, (len(uniforms), 1, 1))
            matrices[:, rows, columns] *= distributions.multipliers(factor, uniforms[:, own])
            matrices[:, columns, rows] = 1 / matrices[:, rows, columns]
        changes.matrices[name] = matrices.clip(1 / 9, 9)

    if spread.experts:
        return f"the spread between {count} experts", count, draw
    return f"each comparison lognormal, {spread}", len(places), draw

"""A worksheet whose factors vary: Σ P(levels) · HEP(levels), with the method's rules in each term.

The levels that follow nodes go by those nodes' joint posterior. A distribution is independent.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from hra.base.errors import HraError, naming
from hra.base.names import listing
from hra.blocks.document import Block, Paragraph, Table
from hra.blocks.wording import probability, scientific
from hra.methods.derivation import Basis, Derivation, capped
from hra.methods.factors import Factor, Path, factors_in, with_factor
from hra.methods.from_network import over_inputs, recording_choices
from hra.methods.inference import NetworkResult
from hra.methods.network_use import NetworkUse
from hra.methods.outcome import Outcome
from hra.methods.protocol import Context, Method, Scale
from hra.model.findings import Names
from networks.model import Array

MOST_COMBINATIONS = 20_000
_MOST_IN_FULL, _MOST_REMARKS = 18, 3


@dataclass(frozen=True)
class Varying:
    """A factor of the worksheet, and what it is at each of its options."""

    name: str
    path: Path
    factor: Factor
    fixed: tuple[Factor, ...]


@dataclass(frozen=True)
class Term:
    """The worksheet at one combination of levels."""

    levels: tuple[str, ...]
    probability: float
    sheet: Any
    derivation: Derivation


@dataclass(frozen=True)
class Mixture:
    """`terms` are the weightiest. There is no `answer` unless a factor follows a node."""

    varying: tuple[Varying, ...]
    terms: tuple[Term, ...]
    derivation: Derivation
    answer: NetworkResult | None


def varying_in(method: Method[Any], sheet: Any) -> tuple[Varying, ...]:
    return tuple(
        Varying(method.factor_name(sheet, path), path, factor, (*map(factor.at, factor.options),))
        for path, factor in factors_in(sheet)
        if factor.levels
    )


def mixed(
    method: Method[Any],
    sheet: Any,
    varying: Sequence[Varying],
    context: Context,
    conditions: Callable[[], NetworkUse],
) -> Mixture:
    """`conditions` gives the event's network, with its scenario."""
    shape = tuple(len(each.fixed) for each in varying)
    _refuse_many(math.prod(shape), "levels")
    figures, remarks = np.empty(shape), _Remarks(context)

    def worked(index: Sequence[int], own: Context) -> tuple[Any, Derivation]:
        fixed = sheet
        for each, position in zip(varying, index, strict=True):
            fixed = with_factor(fixed, each.path, each.fixed[position])
        return fixed, capped(method.quantify(fixed, own))

    for index in np.ndindex(shape):
        figures[index] = worked(index, own := remarks.fresh())[1].figure
        remarks.take(own)
    remarks.pass_on()
    weights, answer = _weights(varying, figures, context, conditions)
    order = np.argsort(-(weights * figures), axis=None, kind="stable")
    order = order[weights.ravel()[order] > 0]
    terms = []
    for flat in order[:_MOST_IN_FULL]:
        index = tuple(map(int, np.unravel_index(flat, shape)))
        levels = tuple(each.factor.options[i] for each, i in zip(varying, index, strict=True))
        terms.append(Term(levels, float(weights[index]), *worked(index, remarks.fresh())))
    rest = (weights * figures).ravel()[order[_MOST_IN_FULL:]]
    context.scales.update(_scales(method, terms[0].sheet, varying, remarks.fresh))
    tree = _tree(method.title, varying, terms, rest, answer)
    return Mixture(tuple(varying), tuple(terms), tree, answer)


def _scales(
    method: Method[Any], sheet: Any, varying: Sequence[Varying], fresh: Callable[[], Context]
) -> dict[str, Scale]:
    """`sheet` has one level of each factor."""

    def scales_at(fixed: Any) -> dict[str, Scale]:
        method.quantify(fixed, context := fresh())
        return {key: Scale(*own) for key, own in method.scales(fixed).items()} | context.scales

    scales = scales_at(sheet)
    for each in varying:
        if (key := method.factor_key(each.path)) not in scales:
            continue
        levels, better, severities = scales[key].levels, {}, []
        for option, fixed in zip(each.factor.options, each.fixed, strict=True):
            severities.append(scales_at(with_factor(sheet, each.path, fixed))[key].present)
            milder = (level for level in levels if levels[level] < severities[-1])
            better[option] = max(milder, key=levels.__getitem__, default=option)
        scales[key] = Scale(levels, max(severities), each.factor.shifted(better))
    return scales


def _refuse_many(count: int, what: str) -> None:
    if count > MOST_COMBINATIONS:
        raise HraError(
            f"Its factors vary over {count:,} combinations of {what}, and the limit is "
            f"{MOST_COMBINATIONS:,}. Give some of them one level."
        )


def _weights(
    varying: Sequence[Varying],
    figures: Array,
    context: Context,
    conditions: Callable[[], NetworkUse],
) -> tuple[Array, NetworkResult | None]:
    """The probability of each combination of levels."""
    chances = np.ones(())
    for each in varying:
        stated = np.array([*each.factor.chances.values()])
        own = np.ones(len(each.fixed)) if each.factor.node else stated / stated.sum()
        chances = np.multiply.outer(chances, own)
    if not (following := [each for each in varying if each.factor.node]):
        return chances, None
    use = conditions()
    instances, positions = _positions(following, context.network(use.network).names())
    apart = tuple(axis for axis, each in enumerate(varying) if not each.factor.node)
    by_levels = (chances * figures).sum(axis=apart)
    fails = np.minimum(by_levels[positions], 1.0)
    answer = context.study.answer(use, Outcome(instances, tuple(fails.tolist())))
    reached = np.zeros_like(by_levels)
    np.add.at(reached, positions, answer.of_record.joint)
    return chances * np.expand_dims(reached, apart), answer


def _positions(
    following: Sequence[Varying], names: Names
) -> tuple[tuple[str, ...], tuple[list[int], ...]]:
    """The nodes; and for each factor its option, in each combination of their states."""
    states, followed = {}, []
    for each in following:
        with naming(each.name):
            instance = names.instance(each.factor.node)
            if each.factor.levels.keys() != {*names.states(instance)}:
                known = listing(names.states(instance))
                raise HraError(f"give a level for exactly these states of {instance}: {known}.")
        states[str(instance)] = names.states(instance)
        followed.append(list(states).index(str(instance)))
    _refuse_many(math.prod(map(len, states.values())), "states")
    combinations, positions = list(product(*states.values())), []
    for each, node in zip(following, followed, strict=True):
        options = {s: each.factor.options.index(level) for s, level in each.factor.levels.items()}
        positions.append([options[combination[node]] for combination in combinations])
    return tuple(states), tuple(positions)


class _Remarks:
    """What the method says at any combination, but only what it leaves unused at all of them."""

    def __init__(self, context: Context) -> None:
        self._context, self._terms = context, list[Context]()

    def fresh(self) -> Context:
        return replace(self._context, notes=[], departures=[], unused=[], scales={})

    def take(self, term: Context) -> None:
        self._terms.append(term)

    def pass_on(self) -> None:
        context, terms = self._context, self._terms
        for kind in ("notes", "departures"):
            texts = dict.fromkeys(text for term in terms for text in getattr(term, kind))
            for text in list(texts)[:_MOST_REMARKS]:
                is_always = all(text in getattr(term, kind) for term in terms)
                getattr(context, kind).append(text if is_always else f"At some levels: {text}")
        context.unused.extend(u for u in terms[0].unused if all(u in t.unused for t in terms))


def _tree(
    title: str,
    varying: Sequence[Varying],
    terms: Sequence[Term],
    rest: Array,
    answer: NetworkResult | None,
) -> Derivation:
    products = []
    for term in terms:
        named = (f"{each.name} {level}" for each, level in zip(varying, term.levels, strict=True))
        parts = Derivation("Probability", term.probability), term.derivation
        shown = f"{probability(term.probability)} × {scientific(term.derivation.value)}"
        products.append(Derivation("; ".join(named), rule="product", parts=parts, shown=shown))
    if len(rest):
        products.append(Derivation(f"{len(rest):,} lighter combinations", math.fsum(rest)))
    point = Derivation(
        "Summed over the levels", rule="sum", basis=Basis(inference=answer), parts=products
    )
    root = over_inputs(f"By {title}", point, answer.of_record if answer else None)
    stated = [
        Derivation(
            each.name,
            choice=each.factor.varying_text,
            basis=Basis(getattr(each.factor, "reason", None), field=f"the reason for {each.name}"),
        )
        for each in varying
    ]
    choices = recording_choices(answer.use) if answer else ()
    return replace(root, parts=[*stated, *root.parts, *choices])


def mixture_blocks(id_: str, method: Method[Any], mixture: Mixture) -> Iterator[Block]:
    varying, terms, answer = mixture.varying, mixture.terms, mixture.answer
    rows = [(v.name, v.factor.varying_text, getattr(v.factor, "reason", "")) for v in varying]
    caption = f"{id_}: {method.title}, the factors that vary"
    yield Table(caption, ("Factor", "Its level", "Reason"), rows, labels=3)
    if answer:
        yield Paragraph(f"The nodes are of {answer.use.network}, under {answer.scenario}.")
    (point,) = (part for part in mixture.derivation.parts if part.rule == "sum")
    rows = [
        (part.label, probability(term.probability), scientific(term.derivation.value))
        for part, term in zip(point.parts, terms, strict=False)
    ]
    rows += ((part.label, "", "") for part in point.parts[len(terms) :])
    table = [(*row, scientific(part.value)) for row, part in zip(rows, point.parts, strict=True)]
    table.append(("Sum", "", "", scientific(point.value)))
    header = ("Levels", "Probability", "Figure", "Product")
    yield Table(f"{id_}: {method.title}, by those levels", header, table)
    if answer and (band := answer.band):
        yield Paragraph(
            "That is at the network's stated inputs. "
            f"The method's figure, {scientific(band.mean)}, is {band.how}."
        )
    yield Paragraph(f"The worksheet follows, at the levels that give most: {point.parts[0].label}.")
    own = terms[0].derivation
    yield from method.blocks(id_, terms[0].sheet, own.parts[0] if own.is_capped else own)

"""An event's worksheet for one of the study's own methods."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Annotated, Any, Self

from pydantic import model_validator

from hra.base.errors import HraError
from hra.base.names import choices, listing
from hra.base.parameters import Ask
from hra.base.records import Record, optional
from hra.blocks.document import Block, Table
from hra.blocks.wording import scientific
from hra.methods.cited import cited_figure
from hra.methods.definition import CERTAIN, OWN, Branch, Definition, named, path_text
from hra.methods.derivation import CERTAINTY, Basis, Derivation
from hra.methods.factors import Factor, Path, Word
from hra.methods.protocol import Context, Lookup, Method, Scale, Unused
from hra.methods.spelling import EventField, Spelling, Unstated

_NEEDED = "What shows that it is so. A multiplier of 1 needs none."


class Choice(Factor):
    level: Annotated[Word, Ask("Level")] = optional("")
    reason: Annotated[str, Ask("Reason", _NEEDED)] = ""

    @model_validator(mode="after")
    def _has_a_level(self) -> Self:
        if not (self.level or self.levels):
            raise ValueError("give its level")
        return self


class OwnSheet(Record):
    choices: Annotated[
        dict[str, Choice], Unstated, Ask("Choice", "A level for each factor, or each answer.")
    ]


class _OwnSpelling(Spelling[OwnSheet]):
    """In YAML the choices stand directly under the method's name."""

    @cached_property
    def fields(self) -> dict[str, EventField]:
        (field,) = super().fields.values()
        return {self._prefix: replace(field, parameter=replace(field.parameter, name=self._prefix))}

    def document(self, sheet: OwnSheet) -> Any:
        return super().document(sheet)["choices"]

    def from_document(self, document: Any) -> OwnSheet:
        return self.validated({"choices": document})

    from_stored = from_document


class OwnMethod(Method[OwnSheet]):
    Worksheet = OwnSheet
    reference = ""

    def __init__(self, name: str) -> None:
        self.name, self.title = name, name.removeprefix(OWN)
        self.spelling = _OwnSpelling(OwnSheet, f"{self.title} worksheet", prefix=name)

    def holds_time(self, sheet: OwnSheet, study: Lookup) -> bool:
        return study.definition(self.name).holds_time

    def quantify(self, sheet: OwnSheet, context: Context) -> Derivation:
        definition = context.study.definition(self.name)
        if definition.synthetic:
            context.notes.append(f"The method {self.title} is synthetic, and no published one.")
        chosen, label = _chosen(definition, sheet), f"By {definition.title or self.title}"
        if definition.trees:
            return Derivation(label, rule="sum", parts=self._trees(definition, chosen, context))
        if missing := [name for name in definition.options if name not in chosen]:
            raise HraError(f"Its {self.title} worksheet needs a level for {listing(missing)}.")
        if definition.factors:
            for written, (name, choice) in zip(sheet.choices, chosen.items(), strict=True):
                levels = {n: _figure(e.multiplier) for n, e in definition.factors[name].items()}
                context.scales[self.factor_key((written,))] = Scale(levels, levels[choice.level])
            return self._multiplied(label, definition, chosen)
        value = library_value(definition, chosen["value"].level)
        why = self._basis("value", chosen["value"])
        return Derivation(label, None, "sum", why, [value], spread=value.spread)

    def _basis(self, name: str, choice: Choice, source: str | None = None) -> Basis:
        field = f"the reason for {name} in {self.title}"
        return Basis(choice.reason, source, field, rated=(name,))

    def _multiplied(
        self, label: str, definition: Definition, chosen: Mapping[str, Choice]
    ) -> Derivation:
        factors = []
        for name, choice in chosen.items():
            entry = definition.factors[name][choice.level]
            source = definition.citation(entry, f"{name} {choice.level}")
            basis = self._basis(name, choice, source)
            if entry.multiplier == 1 and not choice.reason:
                basis = Basis(source=source)
            value = None if entry.multiplier == CERTAIN else float(entry.multiplier)
            shown = "HEP 1" if value is None else f"×{value:g}"
            factors.append(Derivation(name, value, basis=basis, choice=choice.level, shown=shown))
        if any(factor.value is None for factor in factors):
            stated = [
                Derivation(f.label, None, None, f.basis, (), f.choice, f.shown) for f in factors
            ]
            return Derivation(label, rule="greatest", parts=[*stated, CERTAINTY])
        basis = Basis(source=definition.reference)
        nominal = Derivation("Nominal HEP", definition.nominal, basis=basis)
        is_adjusted = definition.three_negatives and sum(f.figure > 1 for f in factors) >= 3
        return Derivation(
            label, rule="odds" if is_adjusted else "product", parts=[nominal, *factors]
        )

    def _trees(
        self, definition: Definition, chosen: Mapping[str, Choice], context: Context
    ) -> list[Derivation]:
        ends, asked = [], set[str]()
        for name, branches in definition.trees.items():
            branch = _end_of(name, branches, chosen)
            asked |= branch.when.keys()
            answers = [
                Derivation(question, basis=self._basis(question, chosen[question]), choice=answer)
                for question, answer in branch.when.items()
            ]
            basis = Basis(source=definition.citation(branch, path_text(branch.when)))
            ends.append(Derivation(name, branch.hep, basis=basis, parts=answers))
        if idle := [question for question in chosen if question not in asked]:
            reason = "no tree asks that on the path that the other answers take"
            context.unused.append(Unused(f"The answer to {listing(idle)}", (self.name,), reason))
        return ends

    def blocks(self, id_: str, sheet: OwnSheet, derivation: Derivation) -> Iterator[Block]:
        rows = [
            (
                "– " * (depth - 1) + node.label,
                node.choice,
                node.basis.reason or "",
                node.basis.source or "",
                node.value_text,
            )
            for depth, node in derivation.walk()
            if depth and node.basis != Basis()
        ]
        how = {"odds": "With the rule for three negative factors", "product": "Product"}
        reason, figure = derivation.basis.reason or "", scientific(derivation.value)
        rows.append((how.get(derivation.rule or "", "In all"), "", reason, "", figure))
        header = ("Item", "Is", "Reason", "Source", "Gives")
        yield Table(f"{id_}: {derivation.label.removeprefix('By ')}", header, rows, labels=4)

    def offers(self, path: Path, document: Any, study: Lookup) -> Mapping[str, str]:
        definition = study.definition(self.name)
        match path:
            case ("choices",):
                return dict.fromkeys(definition.options, "")
            case ("choices", str(written), "level") if name := named(
                written, [*definition.options]
            ):
                if levels := definition.factors.get(name):
                    return {level: _multiplier_text(e.multiplier) for level, e in levels.items()}
                if definition.values:
                    return {c: f"{v.description} ({v.hep:g})" for c, v in definition.values.items()}
                return dict.fromkeys(definition.options[name], "")
        return {}


@cache
def own_method(name: str) -> OwnMethod:
    return OwnMethod(name)


def library_value(definition: Definition, code: str, label: str = "") -> Derivation:
    if (known := named(code, list(definition.values))) is None:
        raise HraError(f"{definition.name} has no value {code}. {choices(code, definition.values)}")
    value = definition.values[known]
    basis = Basis(source=definition.citation(value, known))
    label = label or value.description or known
    return cited_figure(label, value.hep, value.error_factor, value.median, basis)


def _figure(multiplier: float | str) -> float:
    return math.inf if multiplier == CERTAIN else float(multiplier)


def _multiplier_text(multiplier: float | str) -> str:
    return "HEP 1" if multiplier == CERTAIN else f"×{multiplier:g}"


def _chosen(definition: Definition, sheet: OwnSheet) -> dict[str, Choice]:
    """In the method's own spelling."""
    options, chosen = definition.options, dict[str, Choice]()
    for written, choice in sheet.choices.items():
        if (name := named(written, list(options))) is None:
            raise HraError(f"{definition.name} has no {written}. {choices(written, options)}")
        if name in chosen:
            raise HraError(f"Its {definition.name} worksheet has {name} twice. Keep one.")
        if (level := named(choice.level, options[name])) is None:
            known = choices(choice.level, options[name])
            raise HraError(f"In {definition.name}, {name} has no level {choice.level}. {known}")
        chosen[name] = choice.model_copy(update={"level": level})
    return chosen


def _end_of(tree: str, branches: Sequence[Branch], chosen: Mapping[str, Choice]) -> Branch:
    def fits(branch: Branch) -> bool:
        return all(q not in chosen or chosen[q].level == a for q, a in branch.when.items())

    if not (fitting := list(filter(fits, branches))):
        given = path_text({q: choice.level for q, choice in chosen.items()})
        raise HraError(f"The tree {tree} has no branch where {given}.")
    if open_ := [q for branch in fitting for q in branch.when if q not in chosen]:
        raise HraError(f"The tree {tree} needs an answer to {open_[0]}.")
    return fitting[0]

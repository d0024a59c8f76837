"""A method as data: a worksheet of multipliers, decision trees, or a library of cited values."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from hra.base.names import fold, listing
from hra.base.records import Record, Source, optional
from hra.base.results import Shown
from hra.methods.factors import Word
from hra.methods.spelling import ErrorFactor, Probability, Unstated
from hra.model.spec import Number

# Before the name of such a method in an event, so that no installed method can ever take it.
OWN = "own_"
CERTAIN: Literal["fails"] = "fails"
_MOST_ENTRIES, _MOST_QUESTIONS, _MOST_STEPS = 5000, 50, 2_000_000
Filled = Annotated[str, AfterValidator(str.strip), Field(min_length=1)]


def own_name(text: str) -> str:
    """As the study keeps it."""
    return re.sub(r"[\s-]+", "_", text.strip().lower()).removeprefix(OWN)


def _name(text: str) -> str:
    if not re.fullmatch(r"[a-z0-9_]{1,40}", name := own_name(text)):
        raise ValueError("use up to 40 plain letters, digits and _")
    return name


class Cites(Record):
    """Where the documents have a value. Without a `table` it is in the method's own."""

    table: str = optional("")
    code: Word = optional("")


class Multiplier(Cites):
    multiplier: Literal["fails"] | Annotated[Number, Field(gt=0, le=1e6)]

    @field_validator("multiplier", mode="wrap")
    @classmethod
    def _is_a_figure(cls, stated: object, validate: ValidatorFunctionWrapHandler) -> object:
        try:
            return validate(stated)
        except ValidationError:
            raise ValueError(
                f"{stated} is no multiplier. Give a number above 0, or {CERTAIN} for an HEP of 1"
            ) from None


class Branch(Cites):
    """The end of a path. A question that it does not name may have any answer."""

    when: Annotated[dict[Word, Word], Unstated] = {}
    hep: Probability


class LibraryValue(Cites):
    """A mean; or with `median`, the median of a lognormal with that error factor."""

    description: str = ""
    hep: Probability
    error_factor: ErrorFactor | None = optional()
    median: bool = optional(False)

    @model_validator(mode="after")
    def _gives_a_mean(self) -> Self:
        if self.median and not self.error_factor:
            raise ValueError("a median needs its error_factor, to give a mean")
        return self


_Level = Annotated[
    Multiplier,
    BeforeValidator(lambda v: {"multiplier": v} if isinstance(v, str | int | float) else v),
]


class Definition(Shown, Record):
    """It has either `factors`, or `trees`, or `values`.

    With `three_negatives`, SPAR-H's rule applies where three multipliers are above 1. With
    `holds_time`, the chance of running out of time is not added to its figure.
    """

    name: Annotated[str, AfterValidator(_name)]
    title: str = ""
    reference: Filled
    table: str = optional("")
    synthetic: bool = False
    holds_time: bool = optional(False)
    nominal: Annotated[Number, Field(gt=0, le=1)] | None = optional()
    three_negatives: bool = optional(False)
    factors: dict[Filled, dict[Word, _Level]] = optional({})
    trees: dict[Filled, tuple[Branch, ...]] = optional({})
    values: dict[Word, LibraryValue] = optional({})
    source: Source | None = optional()

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if sum(map(bool, (self.factors, self.trees, self.values))) != 1:
            raise ValueError("give it one of factors, trees and values")
        if (self.nominal is None) == bool(self.factors):
            raise ValueError(
                "a worksheet of multipliers needs its nominal HEP, and no other has one"
            )
        if self.three_negatives and not self.factors:
            raise ValueError("three_negatives is for a worksheet of multipliers")
        groups = (*self.factors.values(), *self.trees.values(), self.values)
        if sum(map(len, groups)) > _MOST_ENTRIES:
            raise ValueError(f"it has over {_MOST_ENTRIES:,} values. Split it")
        for name, branches in self.trees.items():
            _check_tree(name, branches)
        for name, levels in self.options.items():
            if len(levels) < (1 if self.values else 2) or "" in levels:
                raise ValueError(f"{name} needs two levels or more, each with a name")
            _refuse_twins(f"{name} has", levels)
        _refuse_twins("it has", list(self.options))
        for place, entry in self.entries():
            if not (entry.table or self.table):
                raise ValueError(f"{place} cites no table. Give it one, or give the method a table")
        return self

    @property
    def key(self) -> str:
        """In an event."""
        return OWN + self.name

    @property
    def kind(self) -> str:
        return "multipliers" if self.factors else "decision trees" if self.trees else "cited values"

    @property
    def options(self) -> dict[str, list[str]]:
        """What an event chooses, and among which."""
        if self.values:
            return {"value": list(self.values)}
        options = {name: list(levels) for name, levels in self.factors.items()}
        for branches in self.trees.values():
            for question, answers in answers_in(branches).items():
                options[question] = list(dict.fromkeys([*options.get(question, ()), *answers]))
        return options

    def entries(self) -> Iterator[tuple[str, Multiplier | Branch | LibraryValue]]:
        """Each value, with its place in words."""
        for name, levels in self.factors.items():
            yield from ((f"{name}: {level}", entry) for level, entry in levels.items())
        for name, branches in self.trees.items():
            yield from ((f"{name}: {path_text(branch.when)}", branch) for branch in branches)
        yield from self.values.items()

    def citation(self, entry: Cites, code: str = "") -> str:
        parts = (self.title or self.name, entry.table or self.table, entry.code or code)
        return ", ".join(filter(None, parts)) + (" (synthetic)" if self.synthetic else "")


def _refuse_twins(whose: str, names: Sequence[str]) -> None:
    spelt: dict[str, str] = {}
    for name in names:
        if spelt.setdefault(name.casefold(), name) != name:
            raise ValueError(f"{whose} both {spelt[name.casefold()]} and {name}. Spell it one way")


def named(text: str, names: Sequence[str]) -> str | None:
    """The one that is meant, whatever its case; or its punctuation, where that leaves one."""
    for same in (str.casefold, fold):
        if len(fitting := [name for name in names if same(name) == same(text)]) == 1:
            return fitting[0] if same is str.casefold or not any(map(str.isdigit, text)) else None
    return None


def answers_in(branches: Sequence[Branch]) -> dict[str, list[str]]:
    answers: dict[str, dict[str, None]] = {}
    for branch in branches:
        for question, answer in branch.when.items():
            answers.setdefault(question, {})[answer] = None
    return {question: list(given) for question, given in answers.items()}


def path_text(answers: Mapping[str, str]) -> str:
    return ", ".join(f"{question} is {answer}" for question, answer in answers.items()) or "always"


def _check_tree(name: str, branches: Sequence[Branch]) -> None:
    """Each set of answers ends in just one branch."""
    answers = answers_in(branches)
    if len(answers) > _MOST_QUESTIONS:
        raise ValueError(f"the tree {name} has over {_MOST_QUESTIONS} questions. Split it")
    for question, given in answers.items():
        if len(given) < 2:
            raise ValueError(
                f"the tree {name} has a gap: {question} has only the answer {given[0]}. "
                "Add the branches for its other answer"
            )
    waiting, steps = [(dict[str, str](), list(branches))], 0
    while waiting:
        path, left = waiting.pop()
        if not left:
            raise ValueError(f"the tree {name} has a gap where {path_text(path)}. Add that branch")
        if len(left) > 1 and any(branch.when.keys() <= path.keys() for branch in left):
            twice = listing((path_text(branch.when) for branch in left[:2]), width=120)
            raise ValueError(f"in the tree {name}, two branches overlap: {twice}. Keep one")
        if (steps := steps + len(left)) > _MOST_STEPS:
            raise ValueError(f"the tree {name} is too tangled to check. Split it")
        asked = [question for branch in left for question in branch.when if question not in path]
        if question := max(dict.fromkeys(asked), key=asked.count, default=""):
            for answer in answers[question]:
                fitting = [b for b in left if b.when.get(question, answer) == answer]
                waiting.append((path | {question: answer}, fitting))

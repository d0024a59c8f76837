"""THERP's levels of dependence, SPAR-H's questions that lead to them, and joint HEPs."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Self

from pydantic import Field, model_validator

from hra.base.parameters import Ask
from hra.base.records import Record
from hra.methods.dependence_levels import LEVELS, Level, at_least, conditional, independent
from hra.methods.derivation import Basis, Derivation, with_level
from hra.methods.elementwise import greatest, least

QUESTIONS = ("same_crew", "close_in_time", "same_place", "new_cues")
# What says how one error of a combination follows the one before.
LINK_FIELDS = (*QUESTIONS, "dependence", "dependence_reason")
_AFTER = "The error before. This event's HEP then always holds the dependence."
_STATED = "In place of the level that the answers give. It needs a reason."
_POSITION = "Of this error in its sequence: 2, 3 or more. Empty means 2."

Answer = Annotated[bool | None, Ask(help="As the error before.")]


class Dependence(Record):
    """On the error before. A `stated` level stands in place of that which the answers give.

    With neither, it says only that a PSA's figure is a dependent one.
    """

    after: Annotated[str, Ask("After", _AFTER)] = ""
    stated: Annotated[Level | None, Ask("or level", _STATED, flag="dependence")] = None
    same_crew: Answer = None
    close_in_time: Answer = None
    same_place: Answer = None
    new_cues: Answer = None
    position: Annotated[int, Field(ge=2), Ask("Position", _POSITION)] = 2
    reason: Annotated[str, Ask("Reason", "For that level.", flag="dependence_reason")] = ""

    @model_validator(mode="after")
    def _all_answers(self) -> Self:
        if 0 < len(missing := [q for q in QUESTIONS if getattr(self, q) is None]) < len(QUESTIONS):
            raise ValueError(f"answer {', '.join(missing)} too, with yes or no")
        return self

    @property
    def answered(self) -> Level | None:
        if self.same_crew is None:
            return None
        if not self.same_crew:
            return "moderate" if self.close_in_time else "low"
        if self.close_in_time:
            return "complete" if self.same_place else "high"
        if self.same_place:
            return "moderate" if self.new_cues else "high"
        return "low" if self.new_cues else "moderate"

    @property
    def level(self) -> Level | None:
        level = self.stated or self.answered
        return level and at_least(level, self.position)

    @property
    def earlier(self) -> tuple[str, ...]:
        """The errors that `after` names."""
        return tuple(filter(None, map(str.strip, re.split("[,;]", self.after))))

    @property
    def lacks_reason(self) -> bool:
        return self.stated not in (None, self.answered) and not self.reason

    def grounds(self) -> Derivation:
        basis = Basis(reason="", field="dependence_reason") if self.lacks_reason else Basis()
        return Derivation(str(self), basis=basis)

    def __str__(self) -> str:
        level = self.level or "already held in its figure"
        clauses = [f"{level}, after {self.after}" if self.after else level]
        if self.answered:
            answers = [
                "same crew" if self.same_crew else "another crew",
                "close in time" if self.close_in_time else "not close in time",
                "same place" if self.same_place else "another place",
                "new cues" if self.new_cues else "no new cues",
            ]
            if self.answered != self.level:
                answers.append(f"which give {self.answered}")
            clauses.append(", ".join(answers))
        if self.level != (self.stated or self.answered):
            clauses.append(f"raised, as it is error {self.position} of its sequence")
        return "; ".join(filter(None, [*clauses, self.reason]))


class Combination(Record):
    """Errors in their order in time. `links` are those of the second and later ones."""

    events: Annotated[tuple[str, ...], Field(min_length=2)]
    links: tuple[Dependence, ...]

    @model_validator(mode="after")
    def _one_link_each(self) -> Self:
        if len(self.links) != len(self.events) - 1 or len({*self.events}) < len(self.events):
            raise ValueError("name each event once, with a dependence for all but the first")
        return self

    @property
    def name(self) -> str:
        return " > ".join(self.events)

    @property
    def key(self) -> str:
        return key_of(self.events)


def key_of(events: Sequence[str]) -> str:
    """The same errors are one combination, in whichever order."""
    return " > ".join(sorted(events))


@dataclass(frozen=True)
class OwnDependence:
    """What an event's HEP holds wherever it occurs. `level` is None where it is not known."""

    level: Level | None
    after: frozenset[str]


OwnDependences = Mapping[str, OwnDependence]


@dataclass(frozen=True)
class Term:
    """`level` is None for the first error, and for one whose own dependence is all that counts.

    `assessed_in` names the shorter combination that the level comes from, if it does.
    """

    event: str
    hep: float
    level: Level | None
    conditional: float
    assessed_in: str = ""


@dataclass(frozen=True)
class Joint:
    terms: tuple[Term, ...]
    independent: float
    unfloored: float
    hep: float

    @property
    def floor_binds(self) -> bool:
        return self.hep > self.unfloored


def floored(joint: float, heps: Sequence[float], floor: float) -> float:
    """A floor never makes all the errors likelier than the least likely of them."""
    return greatest(joint, least(floor, *heps))


def _inner_levels(
    combination: Combination, assessed: Iterable[Combination]
) -> dict[str, tuple[Level, str]]:
    """For its later errors: the strongest level in a shorter combination of them, and its name.

    Where that has two errors in the other order, the level goes to the one that is later here.
    """
    events, levels = combination.events, dict[str, tuple[Level, str]]()
    if len(events) == 2:
        return levels
    inside = [other for other in assessed if {*other.events} < {*events}]
    for inner in sorted(inside, key=lambda other: other.name):
        for pair, link in zip(pairwise(inner.events), inner.links, strict=True):
            later = max(pair, key=events.index)
            if link.level and _is_stronger(link.level, levels.get(later, ("zero",))[0]):
                levels[later] = link.level, inner.name
    return levels


def _is_stronger(level: Level, other: Level) -> bool:
    return LEVELS.index(level) > LEVELS.index(other)


def _held_level(event: str, own: OwnDependences) -> Level:
    return (own[event].level if event in own else None) or "zero"


def joint_hep(
    combination: Combination,
    heps: Mapping[str, float],
    own: OwnDependences,
    floor: float,
    assessed: Iterable[Combination] = (),
) -> Joint:
    """A later error takes the strongest level that applies to it, once, on its independent HEP:
    its own, the one given here, or that of a shorter combination among the `assessed`."""
    first, *later = combination.events
    terms = [Term(first, heps[first], None, heps[first])]
    inner = _inner_levels(combination, assessed)
    for position, (event, link) in enumerate(zip(later, combination.links, strict=True), 2):
        hep, level, assessed_in = heps[event], at_least(link.level or "zero", position), ""
        held = _held_level(event, own)
        if event in own and (link.level is None or _is_stronger(held, level)):
            level = held
        if event in inner and _is_stronger(inner[event][0], level):
            level, assessed_in = inner[event]
        if event in own and level == held and link.level != level:
            terms.append(Term(event, hep, None, hep))
        else:
            in_turn = greatest(hep, conditional(independent(hep, held), level))
            terms.append(Term(event, hep, level, in_turn, assessed_in))
    alone, product = [term.hep for term in terms], math.prod(term.conditional for term in terms)
    return Joint(tuple(terms), math.prod(alone), product, floored(product, alone, floor))


def joint_derivation(joint: Joint, own: OwnDependences, floor: float) -> Derivation:
    """With the joint's own figures, for the check. Cut sets have too many for a tree each."""
    alone, in_turn = [Derivation(term.event, term.hep) for term in joint.terms], []
    for term, hep in zip(joint.terms, alone, strict=True):
        if term.level is None:
            in_turn.append(hep)
            continue
        held = with_level(
            "Its own dependence", Derivation("No error", 0), _held_level(term.event, own)
        )
        unheld = Derivation("Independent", rule="without", parts=[hep, held])
        parts = [hep, with_level("Dependent", unheld, term.level)]
        in_turn.append(
            Derivation(f"{term.event} in turn", term.conditional, "greatest", parts=parts)
        )
    product = Derivation("All fail", joint.unfloored, "product", parts=in_turn)
    lowest = Derivation("The floor", rule="least", parts=[Derivation("As set", floor), *alone])
    return Derivation("The joint HEP", joint.hep, "greatest", parts=[product, lowest])

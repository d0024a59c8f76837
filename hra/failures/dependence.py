"""THERP's levels of dependence, SPAR-H's questions that lead to them, and combinations."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import Field, model_validator

from hra.base.parameters import Ask
from hra.base.records import Record, optional
from hra.base.results import Shown
from hra.methods.dependence_levels import Level, at_least
from hra.methods.derivation import Basis, Derivation

QUESTIONS = ("same_crew", "close_in_time", "same_place", "new_cues")
# What else is recorded of a link, with the words for yes and for no. It sets no level.
CIRCUMSTANCES = {
    "common_cue": ("a common cue", "no common cue"),
    "common_diagnosis": ("a common diagnosis", "no common diagnosis"),
    "enough_staff": ("enough staff", "too few staff"),
    "success_between": ("a success between", "no success between"),
}
# What says how one error of a combination follows the one before.
LINK_FIELDS = (*QUESTIONS, *CIRCUMSTANCES, "dependence", "dependence_reason")
_AFTER = "The error before. This event's HEP then always holds the dependence."
_STATED = "In place of the level that the answers give. It needs a reason."
_POSITION = "Of this error in its sequence: 2, 3 or more. Empty means 2."
_DIAGNOSIS = "Whether both rest on one diagnosis. If so, a level below complete needs a reason."
_STAFF = "Whether there are people for both. If not, a level below complete needs a reason."
_SUCCESS = "Whether another action succeeds between them. It lowers no level by itself."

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
    common_cue: Annotated[bool | None, Ask(help="Whether one cue calls for both.")] = optional()
    common_diagnosis: Annotated[bool | None, Ask(help=_DIAGNOSIS)] = optional()
    enough_staff: Annotated[bool | None, Ask(help=_STAFF)] = optional()
    success_between: Annotated[bool | None, Ask(help=_SUCCESS)] = optional()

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
        is_bound = self.common_diagnosis or self.enough_staff is False
        is_lenient = is_bound and self.level not in (None, "complete")
        return bool(self.stated not in (None, self.answered) or is_lenient) and not self.reason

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
        told = ((getattr(self, key), words) for key, words in CIRCUMSTANCES.items())
        if recorded := [words[not answer] for answer, words in told if answer is not None]:
            clauses.append(f"recorded, without setting the level: {', '.join(recorded)}")
        if self.level != (self.stated or self.answered):
            clauses.append(f"raised, as it is error {self.position} of its sequence")
        return "; ".join(filter(None, [*clauses, self.reason]))


class Combination(Shown, Record):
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


class Screening(Record):
    """The level of every combination that nobody has assessed."""

    level: Level
    reason: str

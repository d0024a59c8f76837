"""What a study holds of the plant's PSA."""

import re

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.records import Record, Source, optional
from hra.failures.psa_lines import CORE_DAMAGE, RANDOM, BasicEvent, Conditions, Substitution

_LIKE_AN_ACTION = re.compile(r"(^|[-_])(XHE|HFE|HEP|HRA|OPA|OA)([-_]|\d|$)", re.IGNORECASE)
_LIKE_A_PERSON = re.compile(r"\b(operators?|crew|human)\b", re.IGNORECASE)


class BasicEvents(Record):
    """`events` are the lines that go with the study's cut sets. `by_model_type` has all lines of
    the events that have several; it is None where those were not kept. `renamed` has the PSA's own
    name of each event that was renamed here."""

    source: Source
    events: dict[str, BasicEvent]
    renamed: dict[str, str] = optional({})
    by_model_type: dict[str, tuple[BasicEvent, ...]] | None = optional()

    def under(self, conditions: Conditions) -> "BasicEvents":
        """With the lines for cut sets of those conditions."""
        if self.by_model_type is None and conditions != Conditions():
            raise HraError(
                f"The cut sets are for {conditions}, and the study has only the usual lines of "
                f"{self.source.file}. Import that file again, with the cut sets."
            )
        events = dict(self.events)
        for name, lines in (self.by_model_type or {}).items():
            nearest = conditions.nearest({line.conditions: line for line in lines})
            if len({line.probability for line in nearest.values()}) > 1:
                raise HraError(
                    f"{self.source.file}: {name} differs between {listing(map(str, nearest))}, and "
                    f"has no line for {conditions}. Import it with cut sets for one of those."
                )
            events[name] = next(iter(nearest.values()))
        return self.model_copy(update={"events": events})


class Descriptions(Record):
    texts: dict[str, str]


class CutSets(Record):
    """Each is the numbers of its events in `names`, from 1. A negative one is a success.

    `model_type` and `phase` pick the lines of the basic events. The first is None where it was not
    kept.
    """

    source: Source
    end_state: str
    names: tuple[str, ...]
    sets: tuple[tuple[int, ...], ...]
    model_type: str | None = optional()
    phase: str = optional(CORE_DAMAGE)

    @property
    def conditions(self) -> Conditions:
        return Conditions(self.model_type or RANDOM, self.phase)


class Substitutions(Record):
    source: Source
    rules: tuple[Substitution, ...]


class Dismissal(Record):
    """Why a basic event that looks like a human action is none."""

    reason: str


def looks_human(name: str, description: str) -> bool:
    return bool(_LIKE_AN_ACTION.search(name) or _LIKE_A_PERSON.search(description))

"""The documents that a study keeps of the plant's PSA."""

import re

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.records import Record, Source, optional
from hra.failures.psa_lines import CORE_DAMAGE, RANDOM, BasicEvent, Conditions, Substitution
from hra.store.kinds import THE_ONE, Kind
from hra.store.merging import Versions
from hra.store.reads import Part
from hra.store.store import Store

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


BASIC_EVENTS = Kind("basic events", BasicEvents)
DESCRIPTIONS = Kind("descriptions", Descriptions)
CUT_SETS = Kind("cut sets", CutSets)
SUBSTITUTIONS = Kind("substitutions", Substitutions)
DISMISSAL = Kind("dismissal", Dismissal, merge=Versions.keep_ours_if_both_made)
# Every imported event asks for its line, so the last file is kept, under its content's hash.
_last_read: dict[str | None, dict[str, BasicEvent]] = {}


def stored_lines(store: Store) -> dict[str, BasicEvent]:
    with store.snapshot():
        content = store.hash(BASIC_EVENTS, THE_ONE)
        if (lines := _last_read.get(content)) is None:
            basic = store.get(BASIC_EVENTS, THE_ONE)
            _last_read.clear()
            lines = _last_read[content] = basic.events if basic else {}
    return lines


def stored_descriptions(store: Store) -> dict[str, str]:
    described = store.get(DESCRIPTIONS, THE_ONE)
    return described.texts if described else {}


def stored_substitutions(store: Store) -> tuple[Substitution, ...]:
    substitutions = store.get(SUBSTITUTIONS, THE_ONE)
    return substitutions.rules if substitutions else ()


def _line_text(line: BasicEvent | None) -> str | None:
    return line.model_dump_json(exclude_defaults=True) if line else None


PSA_LINE = Part(
    "the PSA's line for {}", lambda store, id_: stored_lines(store).get(id_), _line_text
)

"""The documents that a study keeps of the PSA."""

from hra.failures.psa_lines import BasicEvent, Substitution
from hra.psa.documents import BasicEvents, CutSets, Descriptions, Dismissal, Substitutions
from hra.store.kinds import THE_ONE, Kind
from hra.store.merging import Versions
from hra.store.reads import Part
from hra.store.store import Store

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


def stored_substitutions(store: Store) -> tuple[Substitution, ...]:
    substitutions = store.get(SUBSTITUTIONS, THE_ONE)
    return substitutions.rules if substitutions else ()


def _line_text(line: BasicEvent | None) -> str | None:
    return line.model_dump_json(exclude_defaults=True) if line else None


PSA_LINE = Part(
    "the PSA's line for {}", lambda store, id_: stored_lines(store).get(id_), _line_text
)

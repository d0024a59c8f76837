"""What an event remembers of a figure from elsewhere: what that holds, and what was changed."""

from collections.abc import Collection

from hra.base.records import Source
from hra.failures.dependence import QUESTIONS
from hra.failures.events import FailureEvent
from hra.failures.fields import to_fields
from hra.failures.psa_lines import Conditions
from hra.methods.spar_h.multipliers import NOMINAL, PARTS
from hra.methods.spar_h.spelling import LEVEL_KEYS

HELD = ("final_dependence", "final_time")
_HASHED = "(SHA-256 "
_RATED = [key for part in PARTS for key in (part, *LEVEL_KEYS) if key.startswith(part)]
_OF_WORKSHEET = (*_RATED, "rule", "dependence", *QUESTIONS)
_OF_VALUE = ("value", "median_factor")
_WHEN_EMPTY = dict.fromkeys(LEVEL_KEYS, NOMINAL) | dict.fromkeys(PARTS, "no") | {"rule": "yes"}


def origin_of(source: Source) -> str:
    return f"{source.file} {_HASHED}{source.sha256[:16]}…{source.read_with})"


def origin_of_line(source: Source, conditions: Conditions) -> str:
    return origin_of(source) + ("" if conditions == Conditions() else f", {conditions}")


def is_origin(source: str) -> bool:
    """Whether a cited value's source is a file that was imported."""
    return _HASHED in source


def is_imported(event: FailureEvent) -> bool:
    """Whether its method of record came from a file."""
    if event.method == "spar_h":
        return bool(event.spar_h and event.spar_h.origin)
    return event.cited is not None and is_origin(event.cited.source)


def remembering(
    old: FailureEvent | None, new: FailureEvent, stated: Collection[str] = ()
) -> FailureEvent:
    """Every change of an event passes through here. The `stated` fields were given with this
    change, and are not just carried over from `old`."""
    return _with_changes(old, _with_held(old, new, stated))


def changes(event: FailureEvent) -> list[str]:
    """Each imported field that has been changed, in words."""
    if not event.as_imported:
        return []
    fields = to_fields(event)
    return [
        f"{key.replace('_', ' ')} from {was} to {_text(fields, key)}"
        for key, was in event.as_imported.items()
    ]


def _text(fields: dict[str, str], key: str) -> str:
    return fields.get(key) or _WHEN_EMPTY.get(key, "none")


def _with_held(
    old: FailureEvent | None, new: FailureEvent, stated: Collection[str]
) -> FailureEvent:
    """A final figure holds the time and dependence that it came with, whatever is stated later."""
    if (value := new.value) is None:
        return new
    level, late = value.held_dependence, value.held_time
    if old and (was := old.value) and was.final:
        if was.mean == value.mean:
            level = level or was.held_dependence
            late = was.held_time if late is None else late
        else:
            # What the old figure held does not pass to a new one.
            if level == was.held_dependence and "final_dependence" not in stated:
                level = None
            if late == was.held_time and "final_time" not in stated:
                late = None
    level, late = level or new.level, new.running_out if late is None else late
    held = {"held_dependence": level, "held_time": late}
    if not value.final:
        held = dict.fromkeys(held)
    return new.model_copy(update={"value": value.model_copy(update=held)})


def _with_changes(old: FailureEvent | None, new: FailureEvent) -> FailureEvent:
    if old is None or not (old.as_imported or new.as_imported or origins(new)):
        return new
    before, after, imported = to_fields(old), to_fields(new), {}
    for keys, origin in origins(new).items():
        is_same_import = origin == origins(old).get(keys)
        for key in keys:
            was = new.as_imported.get(key)
            if is_same_import:
                was = old.as_imported.get(key, _text(before, key))
            elif was == old.as_imported.get(key):
                was = None
            if was and was != _text(after, key):
                imported[key] = was
    return new.model_copy(update={"as_imported": imported})


def origins(event: FailureEvent) -> dict[tuple[str, ...], str]:
    """The file that each group of fields came from."""
    files: dict[tuple[str, ...], str] = {}
    if event.spar_h and event.spar_h.origin:
        files[_OF_WORKSHEET] = event.spar_h.origin
    if event.value and is_origin(event.value.source):
        files[_OF_VALUE] = event.value.source
    return files

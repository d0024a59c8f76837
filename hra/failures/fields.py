"""An event as named texts: a form's fields, a command's arguments, or a spreadsheet's row."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from hra.base.errors import HraError
from hra.base.names import choices
from hra.failures.dependence import LINK_FIELDS, QUESTIONS, Dependence
from hra.failures.events import FIRST_METHODS, OWN_PARTS, SHARED_PARTS, FailureEvent, Variant
from hra.failures.quotations import Quotations
from hra.failures.task_analysis import TaskSteps, TimelineSpelling
from hra.methods.protocol import Method
from hra.methods.registry import installed_methods, is_own, require_method
from hra.methods.spelling import ListSpelling, Spelling
from hra.methods.timeline import Timeline

DEPENDENCE = Spelling(Dependence, "dependence")
_STEPS = "Each step has what, who, where, minutes, source, error, recovery and its own steps."
_QUOTATIONS = "Each has its source, its words, and what it is about."


def spellings() -> dict[str, Spelling[Any]]:
    """Of each part of an event, by its name."""
    return _arranged(*installed_methods().values())[0]


def parts_by_field() -> dict[str, str]:
    return _arranged(*installed_methods().values())[1]


def spelling_of(part: str) -> Spelling[Any]:
    """Also of a method that a study holds as data."""
    return require_method(part).spelling if is_own(part) else spellings()[part]


def part_of(key: str) -> str | None:
    """That has this field. One of a study's own methods has one field, of its own name."""
    return parts_by_field().get(key) or (key if is_own(key) else None)


@cache
def _arranged(*methods: Method[Any]) -> tuple[dict[str, Spelling[Any]], dict[str, str]]:
    by_name = {method.name: method.spelling for method in methods}
    for name in by_name.keys() & {*OWN_PARTS, *SHARED_PARTS}:
        raise HraError(f"A method cannot be named {name}, as a part of an event is. Uninstall it.")
    parts: dict[str, Spelling[Any]] = {
        "general": Spelling(OWN_PARTS["general"], "event"),
        "qualitative": Spelling(OWN_PARTS["qualitative"], "qualitative analysis"),
        "task_analysis": ListSpelling(TaskSteps, "task analysis", "task_analysis", _STEPS),
        "quotations": ListSpelling(Quotations, "quotations", "quotations", _QUOTATIONS),
        **{name: by_name[name] for name in (*FIRST_METHODS, *by_name) if name in by_name},
        "timeline": TimelineSpelling(Timeline, "timeline"),
        "dependence": DEPENDENCE,
        "variant": Spelling(Variant, "variant"),
        "import": Spelling(OWN_PARTS["import"], "import"),
    }
    owners = {"id": "general"}
    for name, spelling in parts.items():
        for key in spelling.fields:
            if key in owners:
                raise HraError(f"{owners[key]} and {name} both have a field {key}. Uninstall one.")
            owners[key] = name
    del owners["id"]
    return parts, owners


def fields_of(part: str) -> tuple[str, ...]:
    return tuple(spelling_of(part).fields)


def to_fields(event: FailureEvent) -> dict[str, str]:
    """Those that are filled in. A worksheet that its plug-in cannot read has none."""
    texts: dict[str, str] = {}
    for name in (*spellings(), *filter(is_own, event.worksheets)):
        with suppress(HraError):
            if part := event.part(name):
                texts |= spelling_of(name).texts(part)
    return texts


def as_texts(fields: Mapping[str, object]) -> dict[str, str]:
    """A level may bring its reason, as in `high: two alarms a second`."""
    texts, split = {}, {}
    for key, value in fields.items():
        if (part := part_of(key)) is None:
            raise HraError(f"An event has no field {key}. {choices(key, parts_by_field())}")
        spelling = spelling_of(part)
        field = spelling.fields[key]
        texts[key] = (value if isinstance(value, str) else field.text(value)).strip()
        if ":" in texts[key] and spelling.is_level(key) and (reason := spelling.reason_of(key)):
            split[key], _, split[reason] = map(str.strip, texts[key].partition(":"))
    return texts | split


def with_texts(
    event: FailureEvent, texts: Mapping[str, str], afresh: Collection[str] = ()
) -> FailureEvent:
    """An empty text clears its field. The parts in `afresh` keep nothing that they had."""
    by_part: dict[str, dict[str, str]] = {}
    for key, text in texts.items():
        by_part.setdefault(part_of(key) or key, {})[key] = text
    parts = {
        name: spelling_of(name).edited(None if name in afresh else event.part(name), given)
        for name, given in by_part.items()
    }
    return event.with_parts(parts)


def read_dependence(fields: Mapping[str, object] | str) -> Dependence:
    """As text it is a level, or the four answers with commas between. Any other field may follow,
    as in `high,common_cue=yes`."""
    if isinstance(fields, str):
        bare = [item for item in fields.split(",") if "=" not in item]
        named = dict(item.strip().split("=", 1) for item in fields.split(",") if "=" in item)
        if len(bare) > len(QUESTIONS):
            raise HraError(f"{fields} has too many answers. Give those to: {', '.join(QUESTIONS)}.")
        if unknown := sorted(named.keys() - {*LINK_FIELDS}):
            raise HraError(f"A link has no {unknown[0]}. {choices(unknown[0], LINK_FIELDS)}")
        fields = (
            dict(zip(QUESTIONS if len(bare) > 1 else ["dependence"], bare, strict=False)) | named
        )
    texts = {key: text for key, text in as_texts(fields).items() if key in DEPENDENCE.fields}
    return DEPENDENCE.edited(None, texts) or Dependence()

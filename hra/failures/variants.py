"""A variant of an event, as for a fire or an earthquake: its parent, but for some fields."""

from collections.abc import Iterable

from hra.base.errors import HraError
from hra.failures.events import FailureEvent
from hra.failures.fields import fields_of, part_of, spelling_of, to_fields


def _inherited(event: FailureEvent) -> dict[str, str]:
    apart = {*fields_of("variant"), *fields_of("import")}
    return {key: text for key, text in to_fields(event).items() if key not in apart}


def following(stored: FailureEvent, parent: FailureEvent) -> FailureEvent:
    """It is stored whole, so that its own fields follow a renamed node as any event's do."""
    assert stored.variant
    apart = {name: getattr(stored, name) for name in ("id", "variant", "psa", "as_imported")}
    event, texts = parent.model_copy(update=apart), to_fields(stored)
    by_part: dict[str, dict[str, str]] = {}
    for key in stored.variant.own:
        if part := part_of(key):
            by_part.setdefault(part, {})[key] = texts.get(key, "")
    parts: dict[str, object] = {}
    if "method" in stored.variant.own and stored.method and stored.method not in event.methods:
        parts[stored.method] = stored.part(stored.method)
    for name, own in by_part.items():
        try:
            parts[name] = spelling_of(name).edited(parts.get(name) or event.part(name), own)
        except HraError:
            # The parent has given that part up, and the variant's fields need the rest of it.
            parts[name] = stored.part(name)
    return event.with_parts(parts)


def with_own_fields(
    old: FailureEvent | None, new: FailureEvent, parent: FailureEvent
) -> FailureEvent:
    """Its own are those that it had, and those that differ from the parent's.

    One that is set back to the parent's follows it again.
    """
    assert new.variant
    before, after, theirs = _inherited(old or new), _inherited(new), _inherited(parent)
    differing = [key for key in after | theirs if after.get(key) != theirs.get(key)]
    if old and old.variant and old.variant.parent == new.variant.parent:
        released = {*old.variant.own} - {*new.variant.own}
        differing = [k for k in differing if k not in released or before.get(k) != after.get(k)]
    kept = (key for key in new.variant.own if before.get(key) == after.get(key))
    own = tuple(dict.fromkeys((*kept, *differing)))
    return new.model_copy(update={"variant": new.variant.model_copy(update={"own": own})})


def differences(event: FailureEvent) -> Iterable[str]:
    """In words."""
    texts, variant = to_fields(event), event.variant
    for key in variant.own if variant else ():
        if not key.endswith("_reason"):
            text = texts.get(key, "none")
            # A list or a tree has its own table on the sheet.
            yield key.replace("_", " ") + ("" if text.startswith(("[{", '{"')) else f": {text}")
    if variant and variant.multiplier != 1:
        yield f"its figure × {variant.multiplier:g}"

"""A reason or a source speaks for the values that it was given for, and for no others."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from textwrap import shorten

from tui.screens.fields import Field

_GROUND = re.compile(r"(?:(.+)_)?(reason|source)")
# No reason or source speaks for these.
_WORDS = ("name", "description", "method")
_QUOTED = 40


def grounded(fields: Sequence[Field], **stated: Sequence[str]) -> list[Field]:
    """Each reason and source learns which fields it speaks for, unless that is `stated`.

    `x_reason` is for `x`, a bare `reason` for the whole form, and any other for the fields between
    it and the one before.
    """
    keys = [f.key for f in fields if not (_GROUND.fullmatch(f.key) or f.key.endswith(_WORDS))]
    linked, since = [], list[str]()
    for field in fields:
        if match := _GROUND.fullmatch(field.key):
            usual = [match[1]] if match[1] in keys else keys if field.key == "reason" else since
            subjects, since = stated.get(field.key, usual), []
            linked.append(replace(field, speaks_for=[key for key in subjects if key in keys]))
        else:
            since += [field.key] if field.key in keys else []
            linked.append(field)
    return linked


def left_behind(fields: Sequence[Field], typed: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each reason that is as it was though its values are not: its key, and a sentence."""
    for ground in fields:
        if not ground.value.strip() or typed.get(ground.key) != ground.value:
            continue
        changes = [
            f"{field.label.strip()} is now {typed[field.key] or 'empty'}"
            for field in fields
            if field.key in ground.speaks_for and typed[field.key] != field.first
        ]
        if changes:
            word = "source" if ground.key.endswith("source") else "reason"
            text = shorten(ground.value, _QUOTED, placeholder="…")
            yield ground.key, f"{', '.join(changes)}, but the {word} is still “{text}”."

"""Reads a long YAML text with libyaml, which is many times quicker, where that gives the same."""

import re
from typing import Any

import yaml  # type: ignore[import-untyped]

# The two readers differ on directives, on some characters, and on how a block of text may start.
_DOUBTFUL = re.compile(
    r"^%|[\t\x85\u2028\u2029\ufeff]|[|>][-+\d]*(#| *(#.*)?[\r\n]\s* [\r\n])", re.MULTILINE
)
_NO_KEY = object()


class NotPlainError(Exception):
    """The text is left to the full reader, which also words any fault in it."""


def plain_document(text: str, deepest: int) -> Any:
    """One document of mappings, lists and texts, with no alias, tag or repeated key."""
    if not yaml.__with_libyaml__ or _DOUBTFUL.search(text):
        raise NotPlainError
    try:
        documents = _documents(yaml.CBaseLoader(text), deepest)
    except (yaml.YAMLError, ValueError):
        raise NotPlainError from None
    if len(documents) != 1:
        raise NotPlainError
    return documents[0]


def _documents(parser: Any, deepest: int) -> list[Any]:
    """Without recursion, which in libyaml's own composer has no limit."""
    documents: list[Any] = []
    holder: Any = documents
    outer: list[Any] = []
    key = _NO_KEY
    while event := parser.get_event():
        kind = type(event)
        if kind in (yaml.MappingEndEvent, yaml.SequenceEndEvent):
            holder = outer.pop()
            continue
        if kind is yaml.ScalarEvent:
            value = event.value
            # In brackets, the two versions end a bare text at different signs.
            if not event.style and (not value or value[0] in ":?" or value[-1] in ":?"):
                raise NotPlainError
        elif kind in (yaml.MappingStartEvent, yaml.SequenceStartEvent):
            value = {} if kind is yaml.MappingStartEvent else []
        elif kind is yaml.AliasEvent:
            raise NotPlainError
        else:
            continue
        if event.anchor or event.tag or len(outer) >= deepest:
            raise NotPlainError
        if type(holder) is list:
            holder.append(value)
        elif key is not _NO_KEY:
            holder[key], key = value, _NO_KEY
        elif kind is not yaml.ScalarEvent or value in holder:
            raise NotPlainError
        else:
            key = value
        if kind is not yaml.ScalarEvent:
            outer.append(holder)
            holder = value
    return documents

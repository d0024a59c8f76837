"""Lists and pairs, as they are typed into a field or an option."""

import re

from hra.base.errors import HraError


def split_names(text: str | None) -> list[str]:
    return [name.strip() for name in (text or "").split(",") if name.strip()]


def split_pairs(text: str, example: str) -> dict[str, str]:
    """`a=0.4, b=0.6`. A comma between digits is a decimal mark."""
    pairs: dict[str, str] = {}
    for part in filter(str.strip, re.split(r";|(?<!\d),|,(?!\d)", text)):
        name, equals, value = map(str.strip, part.partition("="))
        if not equals or name in pairs:
            raise HraError(f"{part.strip()} cannot be read. Name each once, as in {example}.")
        pairs[name] = value
    return pairs

"""A list in a form takes commas or semicolons alike. Where a comma is unclear, it is refused."""

import re
from collections.abc import Collection, Iterator

from hra.base import HraError, to_number

# A comma inside brackets or quotes belongs to its item.
_PIECE = re.compile(r'(?:\([^()]*\)|\[[^\[\]]*\]|"[^"]*"|[^,])+')
_WITH_SEMICOLONS = "Put ; between the items, and also after one that is alone."


def relisted(text: str, separator: str, known: Collection[str] = ()) -> str:
    """With the `separator` that its reader takes. The `known` names may hold either mark.

    With | the items are lists themselves.
    """
    if separator == "|":
        return "|".join(relisted(part, ";") if "=" in part else part for part in text.split("|"))
    if separator == ",":
        return text if text in known else _with_commas(text)
    if "," not in text:
        return text
    parts = [part.strip() for part in text.split(";")]
    is_alone = len(parts) == 1
    return "; ".join(item for part in parts for item in _items(part, known, is_alone))


def _with_commas(text: str) -> str:
    if ";" not in text:
        return text
    items = [item.strip() for item in text.split(";") if item.strip()]
    if unclear := [item for item in items if "," in item and to_number(item) is None]:
        raise HraError(
            f"{unclear[0]} may be one name or several, since the list has semicolons too. "
            "Use only one of the two marks; a name here cannot hold a comma."
        )
    return ", ".join(item.replace(",", ".") for item in items)


def _items(part: str, known: Collection[str], is_alone: bool) -> list[str]:
    """Of what stands between two semicolons, or of a text that has none and so `is_alone`."""
    pieces = _PIECE.findall(part)
    names = [piece.strip() for piece in pieces]
    if len(pieces) < 2:
        return [part]
    if part in known:
        if is_alone and all(name in known for name in names):
            raise HraError(f"{part} is one name, and also a list of others. {_WITH_SEMICOLONS}")
        return [part]
    if "=" in part:
        return [pair.strip() for pair in _pairs(pieces, known)]
    if not is_alone:
        return [part]
    if to_number(part) is not None:
        raise HraError(
            f"{part} may be one number or two. Write {part.replace(',', '.')}, "
            f"or {part.replace(',', '; ')}."
        )
    spaced = re.split(r",\s+", part)
    if len(spaced) > 1 and all(to_number(item) is not None for item in spaced):
        return spaced
    if held := [name for name in known if "," in name and name in part]:
        raise HraError(f"{held[0]} has a comma in its name. {_WITH_SEMICOLONS}")
    return names


def _pairs(pieces: list[str], known: Collection[str]) -> Iterator[str]:
    """A piece without = goes on the value before it, as after a decimal comma."""
    pair = pieces[0]
    for place, piece in enumerate(pieces[1:], 1):
        is_whole = "=" in pair or pair.strip() in known
        if is_whole and ("=" in piece or piece.strip() in known):
            yield pair
            pair = piece
            continue
        is_number = re.match(r"\s*[\d.]", piece)
        if is_whole and not is_number and any("=" in later for later in pieces[place:]):
            raise HraError(
                f"{piece.strip()} may belong to the value before it or to the name after it. "
                "Put ; between the items."
            )
        pair += f",{piece}"
    yield pair

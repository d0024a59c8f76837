"""The numbers of a document's headings, tables and figures, the same in every format."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from hra.blocks.document import Block, Document, Figure, Heading, Links, Note, Table, paged
from hra.figures.fonts import font_notes
from networks.engine.execute import Progress

_WIDEST = 12


class Numbered(NamedTuple):
    """`number` is as 2.1, or Table 3. A heading has a `place` that links lead to."""

    block: Block
    number: str = ""
    place: str = ""


def missing_fonts(document: Document) -> list[str]:
    return font_notes([document.title, repr(document.facts), *map(repr, document.blocks)])


def numbered(document: Document) -> list[Numbered]:
    """Each link then has a heading's number in its label, and its place in that of its anchor."""
    blocks = list(paged(document.blocks, _WIDEST))
    blocks[1:1] = map(Note, missing_fonts(document))
    levels: list[int] = []
    counts, parts, anchors = Counter[str](), [], dict[str, Numbered]()
    for block in blocks:
        if isinstance(block, Heading):
            levels = [*levels, 0, 0][: block.level]
            levels[-1] += 1
            number = ".".join(map(str, levels))
            parts.append(Numbered(block, number, f"s{number.replace('.', '_')}"))
            if block.anchor or block.level == 1:
                anchors[block.anchor or block.text] = parts[-1]
        elif isinstance(block, Table | Figure):
            kind = "Table" if isinstance(block, Table) else "Figure"
            counts[kind] += 1
            parts.append(Numbered(block, f"{kind} {counts[kind]}"))
        else:
            parts.append(Numbered(block))
    return [
        _linked(part.block, anchors) if isinstance(part.block, Links) else part for part in parts
    ]


def _linked(links: Links, anchors: dict[str, Numbered]) -> Numbered:
    targets = [
        (f"{label} ({anchors[key].number})", anchors[key].place) if key in anchors else (label, "")
        for label, key in links.targets
    ]
    return Numbered(replace(links, targets=targets))


def in_turn(parts: list[Numbered], progress: Progress | None) -> Iterator[Numbered]:
    for done, part in enumerate(parts):
        if progress:
            progress(done, len(parts))
        yield part

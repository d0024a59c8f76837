"""The numbers of a document's headings, tables and figures, the same in every format."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from hra.blocks.document import Block, Document, Figure, Heading, Links, Note, Places, Table, paged
from hra.figures.fonts import font_notes
from networks.engine.execute import Progress
from networks.stopping import stop_if_asked

_WIDEST = 12


class Numbered(NamedTuple):
    """`number` is as 2.1, or Table 3. A heading has a `place` that links lead to."""

    block: Block
    number: str = ""
    place: str = ""


def before_contents(parts: list[Numbered]) -> int | None:
    """How many parts the first chapter has. A document of one chapter has no contents."""
    chapters = [n for n, part in enumerate(parts) if part.place and "." not in part.number]
    return chapters[1] if len(chapters) > 1 else None


def letters(number: int) -> str:
    """A for 0, and AA after Z."""
    return (letters(number // 26 - 1) if number >= 26 else "") + chr(ord("A") + number % 26)


def missing_fonts(document: Document) -> list[str]:
    return font_notes([document.title, repr(document.facts), *map(repr, document.blocks)])


def numbered(document: Document) -> list[Numbered]:
    """Each link then has a heading's number in its label, and its place in that of its anchor."""
    stacked = (b.stacked() if isinstance(b, Table) and b.beneath else b for b in document.blocks)
    blocks = list(paged(stacked, _WIDEST))
    blocks[1:1] = map(Note, missing_fonts(document))
    blocks = list(_notes_together(blocks))
    chapter, levels = "", list[int]()
    counts, parts, anchors = Counter[str](), [], dict[str, Numbered]()
    for block in blocks:
        if isinstance(block, Heading):
            if block.level == 1:
                kind = "Appendix" if block.is_appendix else "Chapter"
                counts[kind] += 1
                chapter = letters(counts[kind] - 1) if block.is_appendix else str(counts[kind])
            levels = [*levels, 0, 0][: block.level]
            levels[-1] += 1
            number = ".".join([chapter, *map(str, levels[1:])])
            parts.append(Numbered(block, number, f"s{number.replace('.', '_')}"))
            if block.anchor or block.level == 1:
                anchors[block.anchor or block.text] = parts[-1]
        elif isinstance(block, Table | Figure):
            kind = "Table" if isinstance(block, Table) else "Figure"
            counts[kind] += 1
            parts.append(Numbered(block, f"{kind} {counts[kind]}"))
        else:
            parts.append(Numbered(block))
    return [_placed(part, anchors) for part in parts]


def _notes_together(blocks: list[Block]) -> Iterator[Block]:
    for are_notes, run in groupby(blocks, lambda block: isinstance(block, Note)):
        if are_notes:
            yield Note("\n".join(note.text for note in run if isinstance(note, Note)))
        else:
            yield from run


def _placed(part: Numbered, anchors: dict[str, Numbered]) -> Numbered:
    def cell(text: str) -> str:
        if not isinstance(text, Places):
            return text
        return ", ".join(anchors[key].number for key in text.anchors if key in anchors) or "–"

    if isinstance(table := part.block, Table) and table.rows and Places in map(type, table.rows[0]):
        return part._replace(block=replace(table, rows=[[*map(cell, row)] for row in table.rows]))
    return _linked(part.block, anchors) if isinstance(part.block, Links) else part


def _linked(links: Links, anchors: dict[str, Numbered]) -> Numbered:
    targets = [
        (f"{label} ({anchors[key].number})", anchors[key].place) if key in anchors else (label, "")
        for label, key in links.targets
    ]
    return Numbered(replace(links, targets=targets))


def in_turn(parts: list[Numbered], progress: Progress | None) -> Iterator[Numbered]:
    for done, part in enumerate(parts):
        stop_if_asked()
        if progress:
            progress(done, len(parts))
        yield part

"""A look at a file, to be read."""

from collections.abc import Iterator

from hra.base.names import listing
from hra.blocks import Block, Note, Paragraph, Table
from hra.looking.looks import HEADINGS, Look
from hra.looking.readers import READERS
from hra.looking.trials import LEFT_OUT

_WIDEST = 32


def look_blocks(look: Look) -> Iterator[Block]:
    others = listing(name for name in look.fitting if name != look.reader)
    yield Paragraph(
        f"{look.file} is taken as: {READERS[look.reader].title}. {look.summary}".strip()
        + (f" It may also be read as: {others}." if others else "")
    )
    if look.sheets[1:]:
        yield Paragraph(f"This is the sheet {look.sheet}, of: {listing(look.sheets)}.")
    if look.areas:
        yield Paragraph(f"Only these cells are read: {listing(map(str, look.areas))}.")
    elif look.columns:
        rows = [
            (c.letter, _short(c.own), _short(c.sample), c.role)
            for c in look.columns
            if c.own or c.sample
        ]
        yield Table("Columns", ("Letter", "Heading", "First value", "Taken as"), rows, labels=4)
        for role, what in ((HEADINGS, "The headings are in line"), (LEFT_OUT, "Lines left out:")):
            if lines := listing(str(row.line) for row in look.rows if look.role_of(row) == role):
                yield Paragraph(f"{what} {lines}.")
    yield from map(Note, look.notes)


def _short(text: str) -> str:
    return listing([" ".join(text.split())], width=_WIDEST)

"""A chapter: its finding and what supports that for the body, and the rest for an appendix."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from types import UnionType

from hra.base.errors import INPUT_ERRORS
from hra.blocks.document import Block, Diagram, Figure, Note, Paragraph, Picture, Table

_SHOWN_OF = re.compile(r"(\d[\d,]*) of (?:the study's )?(\d[\d,]*)")
_ALL_SHOWN = re.compile(r" \((\d+) of \1\)")
_MORE = re.compile(r"\b[Aa]nd \d[\d,]* more\b|: the highest \d")


@dataclass(frozen=True)
class Chapter:
    """A figure or a table of the `body` is not printed again among the `details`."""

    body: Sequence[Block] = ()
    details: Sequence[Block] = ()

    @property
    def appendix(self) -> list[Block]:
        shown = [block for block in self.body if isinstance(block, Table | Figure)]
        return [block for block in self.details if block not in shown]

    def changed(self, change: Callable[[Iterable[Block]], Iterable[Block]]) -> "Chapter":
        return Chapter([*change(self.body)], [*change(self.details)])

    def with_the_rest_in(self, where: str) -> "Chapter":
        return self.changed(lambda blocks: pointing_on(blocks, where))


def joined(chapters: Iterable[Chapter]) -> Chapter:
    parts = list(chapters)
    return Chapter(
        [block for part in parts for block in part.body],
        [block for part in parts for block in part.details],
    )


def or_why_not(section: Callable[..., Iterable[Block]]) -> list[Block]:
    try:
        return list(section())
    except INPUT_ERRORS as error:
        return [Note(f"This gives no result. {error}")]


def first(blocks: Iterable[Block], kind: type | UnionType) -> list[Block]:
    """It, or nothing."""
    return [block for block in blocks if isinstance(block, kind)][:1]


def first_figure(blocks: Iterable[Block]) -> list[Block]:
    return first(blocks, Figure)


def notes_in(blocks: Iterable[Block]) -> list[Block]:
    return [*dict.fromkeys(block for block in blocks if isinstance(block, Note))]


def pointing_on(blocks: Iterable[Block], where: str) -> Iterator[Block]:
    """After each list that is cut, a sentence says where the rest is. A plug-in's has it too."""
    for block in blocks:
        if isinstance(block, Table):
            block = replace(block, caption=_ALL_SHOWN.sub("", block.caption))
        yield block
        if _is_cut(block):
            yield Paragraph(f"The rest is in {where}.", method=True)


def _is_cut(block: Block) -> bool:
    if isinstance(block, Paragraph | Note):
        return bool(_MORE.search(block.text))
    if isinstance(block, Diagram | Picture) or not isinstance(block, Table | Figure):
        return False
    if "all of which" in block.caption:
        return False
    cells = (cell for row in block.rows for cell in row) if isinstance(block, Table) else ()
    return any(map(_MORE.search, (block.caption, *cells))) or any(
        int(shown.replace(",", "")) < int(whole.replace(",", ""))
        for shown, whole in _SHOWN_OF.findall(block.caption)
    )

"""Cuts a document into batches that are set one by one, each from the top of a page.

Typst keeps some 15 kB for each cell of a table until it is done, and cannot be interrupted.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil

from hra.blocks.document import Block, Figure, Heading, Table
from hra.report.numbering import Numbered

# In cells. A batch of the first size ends where a page starts anyway, one of the second before an
# appendix, and one of the third before any heading or within a table.
_ENOUGH, _LARGE, _LARGEST = 2000, 4000, 9000
_FIGURE, _TEXT = 40, 5


def batches(parts: Sequence[Numbered]) -> Iterator[list[Numbered]]:
    batch, size = list[Numbered](), 0
    for whole in parts:
        for index, part in enumerate(_pieces(whole)):
            if index or size >= _ends_a_batch_of(part.block):
                yield batch
                batch, size = [], 0
            batch.append(part)
            size += _size(part.block)
    yield batch


def size_of(batch: Sequence[Numbered]) -> int:
    return sum(_size(part.block) for part in batch)


def _ends_a_batch_of(block: Block) -> int:
    if not isinstance(block, Heading):
        return 2 * _LARGEST
    return _ENOUGH if block.starts_page else _LARGE if block.is_appendix else _LARGEST


def _size(block: Block) -> int:
    if isinstance(block, Table):
        return _TEXT + (len(block.rows) + 1) * len(block.header)
    return _FIGURE if isinstance(block, Figure) else _TEXT


def _pieces(part: Numbered) -> Iterator[Numbered]:
    if not isinstance(table := part.block, Table) or _size(table) <= _LARGEST or not table.rows:
        yield part
        return
    length = ceil(len(table.rows) / ceil(_size(table) / _LARGEST))
    for start in range(0, len(table.rows), length):
        caption = f"{table.caption}, continued" if start else table.caption
        rows = table.rows[start : start + length]
        yield part._replace(block=replace(table, caption=caption, rows=rows))

"""What an import of comparisons gave."""

from collections.abc import Iterator, Sequence

from hra.blocks.document import Block, Heading, Note
from hra.judgments.judgments import JudgmentsImported
from hra.weights.blocks import weight_blocks


def imported_blocks(results: Sequence[JudgmentsImported]) -> Iterator[Block]:
    for each in results:
        yield Heading(f"Judgment {each.name}")
        blocks = [*(weight_blocks(each.weights) if each.weights else ()), *map(Note, each.notes)]
        prefix = f"{each.name}: " * (len(results) > 1)
        yield from (Note(prefix + b.text) if isinstance(b, Note) else b for b in blocks)

"""What an import of comparisons gave."""

from collections.abc import Iterator, Sequence

from hra.blocks.document import Block, Heading, Note
from hra.judgments.judgments import JudgmentsImported
from hra.weights.blocks import weight_blocks


def imported_blocks(results: Sequence[JudgmentsImported]) -> Iterator[Block]:
    for imported in results:
        yield Heading(f"Judgment {imported.name}")
        # Notes are printed apart from their heading.
        prefix = f"{imported.name}: " if len(results) > 1 else ""
        for block in weight_blocks(imported.weights) if imported.weights else ():
            yield Note(prefix + block.text) if isinstance(block, Note) else block
        yield from (Note(prefix + note) for note in imported.notes)

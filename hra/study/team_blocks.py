"""The copies that were merged into a study."""

from collections.abc import Iterator, Sequence

from hra.base.names import listing
from hra.blocks.document import Block, Note, Table
from hra.blocks.wording import counted
from hra.study.kinds import Merge


def merge_blocks(merges: Sequence[Merge]) -> Iterator[Block]:
    rows = [
        (
            each.source.file,
            each.source.sha256[:16],
            listing(dict.fromkeys(action.author for action in each.actions)),
            "; ".join(
                [
                    *(f"{count:,} rated by {rater}" for rater, count in each.ratings.items()),
                    *[counted(each.reports, "report")] * bool(each.reports),
                    *[listing(each.others, 6)] * bool(each.others),
                ]
            )
            or "nothing new",
            f"{len(each.actions):,}",
        )
        for each in merges
    ]
    header = ("Copy", "SHA-256 begins", "Authors", "Brought in", "Actions")
    yield Table("Copies that were merged", header, rows, labels=4)
    yield from (Note(f"{each.source.file}: {note}") for each in merges for note in each.notes)

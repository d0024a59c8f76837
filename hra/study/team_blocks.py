"""The copies that were merged into a study."""

from collections.abc import Iterator, Sequence

from hra.base.names import listing
from hra.blocks.document import Block, Note, Table
from hra.blocks.wording import counted
from hra.study.kinds import Merge


def _brought_in(merge: Merge) -> str:
    parts = [f"{count:,} rated by {rater}" for rater, count in merge.ratings.items()]
    if merge.reports:
        parts.append(counted(merge.reports, "report"))
    if merge.others:
        parts.append(listing(merge.others, 6))
    return "; ".join(parts) or "nothing new"


def merge_blocks(merges: Sequence[Merge]) -> Iterator[Block]:
    rows = []
    for merge in merges:
        authors = listing(dict.fromkeys(action.author for action in merge.actions))
        file, sha256 = merge.source.file, merge.source.sha256
        rows.append((file, sha256[:16], authors, _brought_in(merge), f"{len(merge.actions):,}"))
    header = ("Copy", "SHA-256 begins", "Authors", "Brought in", "Actions")
    yield Table("Copies that were merged", header, rows, labels=4)
    yield from (Note(f"{merge.source.file}: {note}") for merge in merges for note in merge.notes)

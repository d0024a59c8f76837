"""Who has worked on each failure event, as the study's history tells."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

from hra.base.names import fold
from hra.failures.kinds import FAILURE
from hra.store.kinds import Address
from hra.store.store import Store
from hra.study.kinds import MERGE

_WRITES = """
    SELECT number, author, kind, scope, key, before, after
    FROM revisions JOIN actions ON number = action
    WHERE kind IN (?, ?) AND undoes IS NULL
    AND actions.id NOT IN (SELECT undoes FROM actions WHERE undoes IS NOT NULL)
    ORDER BY revisions.id"""


def is_own_work(name: str, authors: Iterable[str]) -> bool:
    return fold(name) in map(fold, authors)


def authors_of_events(store: Store) -> dict[str, set[str]]:
    """Work that came by a merge is that of whoever did it in the copy."""
    authors = defaultdict[str, set[str]](set)
    rows = store.query(_WRITES, FAILURE.name, MERGE.name)
    for (_, author), group in groupby(rows, key=lambda row: row[:2]):
        writes = [(Address(*row[2:5]), row[5], row[6]) for row in group]
        events = [(a.key, before, after) for a, before, after in writes if a.kind == FAILURE.name]
        merges = (
            store.version(MERGE, a, new) for a, _, new in writes if a.kind == MERGE.name and new
        )
        merged = [action for merge in merges for action in merge.actions]
        gone = [authors.pop(id_, set()) for id_, _, after in events if after is None]
        for id_, before, after in events:
            if after is None:
                continue
            # A renaming removes one event and adds one.
            if before is None and len(gone) == 1:
                authors[id_] |= gone[0]
            naming = re.compile(rf"failure event (\S+ to )?{re.escape(id_)}(?![\w-])")
            named = {action.author for action in merged if naming.search(action.summary)}
            imported = {a.author for a in merged if a.summary.startswith(("Import", "Make"))}
            authors[id_] |= named or imported or {author}
    return authors

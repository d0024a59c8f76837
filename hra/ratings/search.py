"""Finding reports by their words, date and source."""

import json
import re

from event_reports.dates import read_dates
from hra.base.errors import INPUT_ERRORS, HraError
from hra.base.names import choices
from hra.store.store import Store

# Scripts written without spaces have no words for the index to find.
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_IN_TEXT = (
    "(SELECT instr(json_extract(body, '$.title') || ' ' || json_extract(body, '$.text'), ?)"
    " FROM documents WHERE documents.id = document)"
)


def sources(store: Store) -> list[str]:
    """The formats, and then the files."""
    rows = store.query("SELECT DISTINCT format, file FROM catalogue WHERE file IS NOT NULL")
    return list(dict.fromkeys(name for column in zip(*rows, strict=True) for name in column))


def find(store: Store, words: str, since: str = "", until: str = "", source: str = "") -> list[str]:
    conditions, values, indexed = ["1"], [], []
    for phrase, word in re.findall(r'"([^"]+)"|([^\s"]+)', words.replace("\0", " ")):
        term = phrase or word
        if _UNSPACED.search(term) or not any(map(str.isalnum, term)):
            conditions.append(_IN_TEXT)
            values.append(term)
        else:
            indexed.append(f'"{term}"*' if len(word) > 2 else f'"{term}"')
    # Dates are compared as far as both go, so that a report of 2020-01 is since 2020-01-15.
    for text, sign in ((since.strip(), ">="), (until.strip(), "<=")):
        if text:
            try:
                (bound,) = read_dates([text], str)
            except INPUT_ERRORS:
                raise HraError(
                    f"{text} is no clear date. Write it as 2020, 2020-02 or 2020-02-01."
                ) from None
            conditions.append(
                f"date != '' AND substr(date, 1, {len(bound)}) {sign} substr(?, 1, length(date))"
            )
            values.append(bound)
    if wanted := source.strip().casefold():
        known = sources(store)
        exact = [name for name in known if name.casefold() == wanted]
        if not (named := exact or [name for name in known if wanted in name.casefold()]):
            raise HraError(f"No report comes from {source}. {choices(source, known)}")
        listed = "IN (SELECT value FROM json_each(?))"
        conditions.append(f"(format {listed} OR file {listed})")
        values += [json.dumps(named)] * 2
    tables, order = "catalogue", "document"
    if indexed:
        tables, order = "search CROSS JOIN catalogue ON document = search.rowid", "search.rowid"
        conditions.append("search MATCH ?")
        values.append(" ".join(indexed))
    # One text is much quicker to fetch than a hundred thousand rows.
    ids = f"SELECT id FROM {tables} WHERE {' AND '.join(conditions)} ORDER BY {order}"
    ((text,),) = store.query(f"SELECT json_group_array(id) FROM ({ids})", *values)
    return list(json.loads(text))

"""The reports of a study: importing, finding and reading them, and their scope."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from operator import itemgetter
from typing import Annotated

from event_reports.dates import DateOrder, read_dates
from event_reports.records import Exclusion
from event_reports.records import Report as Report
from hra.base.errors import INPUT_ERRORS, HraError
from hra.base.files import TableLike
from hra.base.names import choices, listing
from hra.base.parameters import Ask
from hra.base.public import public
from hra.ratings.importing.reports import Placing, ReportsImported
from hra.ratings.kinds import EXCLUSION, REPORT
from hra.ratings.sources.reading import ReportReading, read_files
from hra.store.reads import Cache, Place
from hra.store.store import Store
from hra.tables.layout import Layout
from networks.engine.execute import Progress
from networks.inference import without_collection

_WHY = Ask("Reason", "Why no statistic is to count it.")
# Scripts written without spaces have no words for the index to find.
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_IN_TEXT = (
    "(SELECT instr(json_extract(body, '$.title') || ' ' || json_extract(body, '$.text'), ?)"
    " FROM documents WHERE documents.id = document)"
)

# It is public here, and declared in a package that knows nothing of that.
public(Report)


@public
class Reports:
    """An event is known by the id of its first report."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._revisions = Cache[dict[str, list[str]]](store)

    def __len__(self) -> int:
        return int(self._store.query("SELECT count(*) FROM catalogue")[0][0])

    def get(self, id_: str) -> Report:
        report = self._store.get(REPORT, id_)
        if report is None:
            raise HraError(f"There is no report {id_}. List the ids with: hra reports list")
        return report

    def some(self, ids: Sequence[str]) -> list[Report]:
        """It is quicker than getting each."""
        with self._store.snapshot():
            reports = self._store.some(REPORT, ids)
            return [reports.get(id_) or self.get(id_) for id_ in ids]

    def all(self) -> list[Report]:
        return list(self._store.all(REPORT).values())

    def search(
        self, words: str = "", since: str = "", until: str = "", source: str = ""
    ) -> list[str]:
        """Ids of the reports that hold every word and every "quoted phrase".

        Three letters or more also find the words that they begin. `source` is a format or a file,
        or part of its name.
        """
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
                bound = _date(text)
                comparison = f"substr(date, 1, {len(bound)}) {sign} substr(?, 1, length(date))"
                conditions.append(f"date != '' AND {comparison}")
                values.append(bound)
        if wanted := source.strip().casefold():
            known = self.sources()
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
        ((text,),) = self._store.query(f"SELECT json_group_array(id) FROM ({ids})", *values)
        return list(json.loads(text))

    def named(self, start: str, most: int = 10) -> list[str]:
        """The ids that begin so."""
        sql = "SELECT key FROM current WHERE kind = ? AND scope = '' AND key >= ? AND key < ?"
        rows = []
        for spelling in (start, start.upper()):
            end = spelling + "\U0010ffff"
            rows += self._store.query(f"{sql} LIMIT ?", REPORT.name, spelling, end, most)
        return list(dict.fromkeys(id_ for (id_,) in rows))

    def sources(self) -> list[str]:
        """The formats, and then the files."""
        sql = "SELECT DISTINCT format, file FROM catalogue WHERE file IS NOT NULL"
        return list(dict.fromkeys(chain.from_iterable(zip(*self._store.query(sql), strict=True))))

    def event_of(self, id_: str) -> str:
        return self.get(id_).revises or id_

    def revisions(self) -> dict[str, list[str]]:
        """Each event that has several reports, and those, from the earliest issued."""
        self._store.note(Place(REPORT.name, ""))
        # Most studies have none, and the cache would first hash the list of all reports.
        if not self._store.execute("SELECT 1 FROM catalogue WHERE revises IS NOT NULL LIMIT 1"):
            return {}
        return dict(self._revisions.get(None, self._read_revisions))

    def _read_revisions(self) -> dict[str, list[str]]:
        self._store.note(Place(REPORT.name, ""))
        rows = self._store.execute(
            "SELECT revises, id, issued, position FROM catalogue CROSS JOIN current"
            " ON (kind, scope, key) = (?, '', id) WHERE revises IS NOT NULL",
            REPORT.name,
        )
        events: dict[str, list[tuple[str, int, str]]] = {}
        for event, id_, issued, position in rows:
            if event not in events:
                events[event] = [(self.get(event).issued, 0, event)]
            events[event].append((issued, position, id_))
        for reports in events.values():
            is_dated = all(issued for issued, _, _ in reports)
            # Without a date for each, the order of import stands.
            reports.sort(key=None if is_dated else itemgetter(1))
        return {event: [id_ for _, _, id_ in reports] for event, reports in events.items()}

    def latest(self, event: str) -> Report:
        return self.get(self.revisions().get(event, [event])[-1])

    def event_dates(self) -> dict[str, str]:
        """As the latest report that has one gives it."""
        dates = dict(self._store.query("SELECT id, date FROM catalogue"))
        for event, ids in self.revisions().items():
            dates[event] = next(filter(None, (dates[id_] for id_ in reversed(ids))), "")
        return dates

    def excluded(self) -> dict[str, Exclusion]:
        """The events that are out of scope."""
        return self._store.all(EXCLUSION)

    def out_of_scope(self) -> set[str]:
        """All reports of those events."""
        revisions, events = self.revisions(), self._store.keys(EXCLUSION)
        return {id_ for event in events for id_ in revisions.get(event, [event])}

    def exclusion(self, id_: str) -> Exclusion | None:
        return self._store.get(EXCLUSION, self.event_of(id_))

    def exclude(self, ids: str | Sequence[str], reason: Annotated[str, _WHY]) -> None:
        """Marks their events as out of scope. Their ratings stay, and no longer count."""
        if not reason.strip():
            raise HraError("Say why it is out of scope. On the command line, give --reason.")
        ids = [ids] if isinstance(ids, str) else ids
        with self._store.action(f"Put {listing(ids, 4)} out of scope", reason) as change:
            for id_ in ids:
                exclusion = Exclusion(reason=reason.strip(), by=self._store.author)
                change.put(EXCLUSION, self.event_of(id_), exclusion)

    def include(self, ids: str | Sequence[str], reason: str = "") -> None:
        ids = [ids] if isinstance(ids, str) else ids
        with self._store.action(f"Put {listing(ids, 4)} back in scope", reason) as change:
            for id_ in ids:
                change.delete(EXCLUSION, self.event_of(id_))

    def import_files(
        self,
        *paths: TableLike,
        id_column: str | None = None,
        text_column: str | None = None,
        title_column: str | None = None,
        date_column: str | None = None,
        date_order: DateOrder | None = None,
        prefix: str = "",
        codes: bool = True,
        encoding: str | None = None,
        sheet: str | None = None,
        skip_unreadable: bool = False,
        reason: str = "",
        progress: Progress | None = None,
        layout: Layout | None = None,
        century_from: int | None = None,
    ) -> ReportsImported:
        """Exports, tables with a text column, documents, and folders of those, in one action."""
        how = ReportReading(
            id=id_column,
            title=title_column,
            date=date_column,
            text=text_column,
            prefix=prefix,
            codes=codes,
            skip_unreadable=skip_unreadable,
            date_order=date_order,
            sheet=sheet,
            encoding=encoding,
            layout=layout or Layout(),
            century_from=century_from,
        )
        return self.import_as(paths, how, reason, progress)

    def import_as(
        self,
        paths: Sequence[TableLike],
        how: ReportReading,
        reason: str = "",
        progress: Progress | None = None,
    ) -> ReportsImported:
        with without_collection():
            reports, notes = read_files(paths, how, progress)
            return replace(self.add(reports, how.codes, reason, progress), notes=tuple(notes))

    def add(
        self,
        reports: Sequence[Report],
        codes: bool = True,
        reason: str = "",
        progress: Progress | None = None,
    ) -> ReportsImported:
        """`codes` enters a source's own codes as a rater."""
        with self._store.action("", reason) as change:
            placing = Placing(self._store, change)
            placing.add(reports, codes, progress)
            added = placing.tally["added"]
            files = dict.fromkeys(report.source.file for report in reports if report.source)
            what = f"{added:,} report(s)" if added else "the sources' codes"
            change.summary = f"Import {what}" + (f" from {listing(files, 4)}" if files else "")
        return ReportsImported(notes=(), **placing.tally)


def _date(text: str) -> str:
    try:
        return read_dates([text], str)[0]
    except INPUT_ERRORS:
        advice = "Write it as 2020, 2020-02 or 2020-02-01."
        raise HraError(f"{text} is no clear date. {advice}") from None

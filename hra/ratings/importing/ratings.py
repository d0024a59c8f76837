"""Reading a table of ratings into a study."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from event_reports.consensus import FAILURE
from event_reports.records import Exclusion, Rating, Report
from event_reports.taxonomy import Taxonomy
from hra.base.errors import HraError, naming
from hra.base.files import TableLike
from hra.base.names import fold, listing
from hra.base.progress import counted_off
from hra.base.records import Source
from hra.base.remedies import option_text
from hra.base.results import Shown
from hra.ratings.importing.rater_columns import (
    RATER_WORDS,
    by_rater,
    holds_grades,
    named_raters,
    proposal,
    raters_in,
)
from hra.ratings.importing.rating_table import RatedRow, RatingTable, find_header, read_ratings
from hra.ratings.kinds import EXCLUSION, RATING, REPORT, TAXONOMY
from hra.ratings.marks import (
    conflict_text,
    marked,
    put_rating,
    refuse_conflicts,
    regraded,
    sent_values,
    writer,
)
from hra.store.kinds import THE_ONE
from hra.store.merging import Conflicts
from hra.store.store import Store
from hra.tables.frames import as_path, is_unnamed
from hra.tables.grid import Grid, HeadedGrid
from hra.tables.layout import Layout
from hra.tables.reading import read_table, with_folder

Rows = dict[tuple[str, str], RatedRow]


@dataclass(frozen=True)
class RatingsImported(Shown):
    """`directions` says for each factor what a 1 in its column was taken to mean."""

    raters: tuple[str, ...]
    reports: int
    changed: int
    replaced: int
    excluded: int
    directions: dict[str, str]
    notes: tuple[str, ...]

    def __str__(self) -> str:
        replaced = f", replacing {self.replaced:,} earlier grade(s)" if self.replaced else ""
        excluded = f"; {self.excluded:,} put out of scope" if self.excluded else ""
        return (
            f"{self.reports:,} report(s) rated by {listing(self.raters)}; "
            f"{self.changed:,} changed{replaced}{excluded}."
        )


def import_ratings(
    store: Store,
    path: TableLike,
    rater: str | None = None,
    reverse: Collection[str] = (),
    encoding: str | None = None,
    sheet: str | None = None,
    reason: str = "",
    id_column: str | None = None,
    conflicts: Conflicts | None = None,
    layout: Layout | None = None,
    factor: str | None = None,
    rater_columns: Sequence[str] = (),
) -> RatingsImported:
    """With `conflicts` it is a merge, which replaces no grade unasked."""
    path = as_path(path)
    taxonomy, known = store.require(TAXONOMY, THE_ONE), set(store.keys(REPORT))
    wanted = partial(holds_ratings, taxonomy=taxonomy)
    grid, source = read_table(path, wanted, encoding, sheet, layout)
    source = source if conflicts else with_folder(source, path, store.path)
    table = read_any_ratings(grid, taxonomy, reverse, id_column, known, factor, rater_columns, path)
    said = {"--id": id_column, "--factor": factor, "--raters": ",".join(rater_columns)}
    source = source.with_options(option_text(flag, text) for flag, text in said.items() if text)
    raters = _raters(store, table, rater, path)
    rows = {key: _changes(row, bool(conflicts)) for key, row in table.rows.items()}
    if not (conflicts or rater or any(named for named, _ in rows)):
        _refuse_namesake(store, source, raters[""], rows)
    if conflicts:
        _settle_conflicts(store, path, raters, rows, conflicts)
    summary = f"Import ratings by {listing(raters.values())} from {source.file}"
    if backwards := [taxonomy.require(name).id for name in reverse]:
        summary += f", reversing {', '.join(backwards)}"
    changed = replaced = excluded = 0
    unknown = list(dict.fromkeys(id_ for _, id_ in table.rows if id_ not in known))
    with store.action(summary, reason) as change:
        for id_ in unknown:
            change.put(REPORT, id_, Report(id=id_))
        for (named, id_), row in counted_off(rows.items()):
            name = raters[named]
            old = store.get(RATING, id_, name) or Rating(rater=name, report=id_)
            if (new := _updated(store, old, row)) != old:
                before, after = sent_values(old), sent_values(new)
                replaced += sum(before[factor] != after.get(factor) for factor in old.marks)
                changed += put_rating(change, new.model_copy(update={"source": source}), taxonomy)
            event = row.excluded and (store.require(REPORT, id_).revises or id_)
            if event and not store.hash(EXCLUSION, event):
                exclusion = Exclusion(reason=row.excluded, by=name)
                if not _was_put_back(store, event, exclusion):
                    excluded += change.put(EXCLUSION, event, exclusion)
    reasons = dict.fromkeys(row.excluded for row in table.rows.values() if row.excluded)
    listed: dict[str, Collection[str]] = {
        f"{len(unknown):,} id(s) were not in the study, and are now reports without text": unknown,
        "Reasons for being out of scope": reasons,
        "No column, so not rated": [f for f in taxonomy.ids if f not in table.factors],
        "Columns that name no factor, and were not read": table.ignored,
    }
    notes = [f"{text}: {listing(names, 6)}." for text, names in listed.items() if names]
    return RatingsImported(
        tuple(dict.fromkeys(raters.values())),
        len({id_ for (_, id_), row in table.rows.items() if row.grades}),
        changed,
        replaced,
        excluded,
        {f: taxonomy.require(f).levels[4 if f in backwards else 0] for f in table.factors},
        (*table.notes, *notes),
    )


def read_any_ratings(
    grid: Grid,
    taxonomy: Taxonomy,
    reverse: Collection[str],
    id_column: str | None,
    known: Collection[str],
    factor: str | None,
    rater_columns: Sequence[str],
    path: Path,
) -> RatingTable:
    """With a column for each factor, or for each rater."""
    if rater_columns and not factor:
        raise HraError(f"Name the `factor` that they rate: {listing(taxonomy.ids, 20)}.")
    if not factor and find_header(grid, taxonomy) is not None:
        return read_ratings(grid, taxonomy, reverse, id_column, known)
    wide, notes = HeadedGrid(grid, grid.find_widest() or 0), list[str]()
    if factor:
        raters = named_raters(wide, taxonomy.require(factor).id, rater_columns)
    elif not (raters := raters_in(wide, taxonomy)):
        raise HraError(
            f"{grid.origin} has no column for any factor. After an id column, head the columns "
            f"with these, or name them with `column_map`: {listing(taxonomy.ids)}.{proposal(wide)}"
            + grid.sheet_offers
        )
    long, roles = by_rater(wide, raters, id_column, path, notes)
    table = read_ratings(long, taxonomy, reverse, None, known)
    return replace(table, notes=tuple(notes), roles=roles)


def seems_rated(grid: Grid, taxonomy: Taxonomy) -> bool:
    """It has grades under a factor, or under headings that speak of raters."""
    index = find_header(grid, taxonomy)
    table = HeadedGrid(grid, (grid.find_widest() or 0) if index is None else index)
    rows = list(table.rows(allow_short=True))
    factors = [i for i, name in enumerate(table.header) if taxonomy.find(name)]
    raters = [name for name in table.header if RATER_WORDS.search(fold(name))]
    is_graded = any(holds_grades(rows, column) for column in factors)
    return is_graded or len(raters) > 1 or bool(raters_in(table, taxonomy))


def holds_ratings(grid: Grid, taxonomy: Taxonomy) -> bool:
    """A sheet that explains the scale names the factors too, but one to a row."""
    index = find_header(grid, taxonomy)
    if index is None:
        return False
    named = {f.id for cell in grid.rows[index].cells if (f := taxonomy.find(cell))}
    return len(named) > 1 or not any(taxonomy.find(row.cells[0]) for row in grid.rows[index:][:30])


def _raters(store: Store, table: RatingTable, rater: str | None, path: Path) -> dict[str, str]:
    """For each name in the rater column, the name in the study."""
    used = (key for key, row in table.rows.items() if row.grades or row.failure or row.excluded)
    named = list(dict.fromkeys(name for name, _ in used if name))
    has_nameless = any(row.grades and not name for (name, _), row in table.rows.items())
    if len(named) > 1 and (rater or has_nameless):
        raise HraError(
            f"{path.name} holds the ratings of {listing(named)}. "
            "Name one in every row, and leave out --rater."
        )
    if not (rater or named) and is_unnamed(path):
        raise HraError("The DataFrame names no rater. Give `rater`, or add a column rater.")
    usual = rater or next(iter(named), path.stem)
    names = dict.fromkeys(name for name, _ in table.rows)
    return {name: writer(store, rater or name or usual) for name in names}


def _refuse_namesake(store: Store, source: Source, rater: str, rows: Rows) -> None:
    """Two raters may both send a ratings.csv. Only one in the same folder is a correction."""
    for (_, id_), row in rows.items():
        old = store.get(RATING, id_, rater)
        if not (old and old.source) or old.source.folder == source.folder:
            continue
        here = sent_values(old)
        if any(here.get(item, value) != value for item, value in row.values.items()):
            raise HraError(
                f"{source.file} would replace grades that {rater} has from another file. "
                f'Say whose these are with --rater: "{rater}" for a correction, or another name.'
            )


def _changes(row: RatedRow, is_merge: bool) -> RatedRow:
    """A cell that comes back as it went out must not undo a correction made since."""
    same = [item for item, value in row.values.items() if row.sent.get(item) == value]
    return row.without(same if is_merge else [*same, *row.erased])


def _settle_conflicts(
    store: Store, path: Path, raters: dict[str, str], rows: Rows, conflicts: Conflicts
) -> None:
    """`apart` renames the `raters`, and `here` takes the clashing cells out of `rows`."""
    differences, clashing = [], dict[tuple[str, str], list[str]]()
    for (named, id_), row in rows.items():
        report, here = store.get(REPORT, id_), sent_values(store.get(RATING, id_, raters[named]))
        if report and report.text and row.text and _opening(row.text) != _opening(report.text):
            raise HraError(
                f"{row.place}: {id_} has another text in this study. Merge it into its own."
            )
        for item, value in {**row.values, **dict.fromkeys(row.erased)}.items():
            if here.get(item) not in (row.sent.get(item), value):
                differences.append(conflict_text(raters[named], id_, item, here.get(item), value))
                clashing.setdefault((named, id_), []).append(item)
    if conflicts == "stop":
        refuse_conflicts(path.name, differences)
    if conflicts == "apart" and differences:
        raters.update({named: f"{name} ({path.stem})" for named, name in raters.items()})
    if conflicts == "here":
        for key, lost in clashing.items():
            quotes = {f: quote for f, quote in rows[key].quotes.items() if f not in lost}
            rows[key] = rows[key].without(lost)._replace(quotes=quotes)


def _opening(text: str) -> str:
    return fold(text[:400])[:100]


def _was_put_back(store: Store, event: str, exclusion: Exclusion) -> bool:
    """Whether someone has overruled this very exclusion, other than by an undo."""
    sql = (
        "SELECT 1 FROM revisions JOIN documents ON hash = before JOIN actions ON number = action"
        " WHERE kind = ? AND key = ? AND body = ? AND after IS NULL AND undoes IS NULL"
    )
    return bool(store.query(sql, EXCLUSION.name, event, exclusion.model_dump_json()))


def _updated(store: Store, old: Rating, row: RatedRow) -> Rating:
    marks = old.marks | {f: regraded(old.marks.get(f), grade) for f, grade in row.grades.items()}
    marks = {factor: mark for factor, mark in marks.items() if factor not in row.erased}
    for factor, quote in row.quotes.items():
        # A quotation for a grade that came back as it went out, and has been corrected here since.
        is_stale = row.sent.get(factor) not in (None, sent_values(old).get(factor))
        if factor in row.erased or (is_stale and factor not in row.grades):
            continue
        with naming(f"{row.place}, the quotation for {factor}"):
            report, mark = store.require(REPORT, old.report), marks.get(factor)
            marks[factor] = marked(report, mark.grade if mark else 0, quote, mark)
    failure = None if FAILURE in row.erased else row.failure or old.failure
    return old.model_copy(update={"marks": marks, "failure": failure})

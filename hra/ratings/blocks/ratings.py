"""Reports, their ratings, and what an import made of them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from event_reports.records import ADVERSE, FAILURES, Exclusion, Grade, Rating, Report
from event_reports.taxonomy import Taxonomy
from hra.base.names import fold, listing
from hra.blocks.document import Block, Heading, Note, Paragraph, Table
from hra.blocks.wording import counted
from hra.ratings.importing.ratings import RatingsImported
from hra.ratings.importing.reports import ReportsImported
from hra.ratings.sources.reading import Preview

_QUOTATIONS_A_FACTOR = 3
_MOST_ROWS = 200
_NO_GRADE: dict[object, str] = {0: "not mentioned", ADVERSE: "adverse, ungraded"}


def source_blocks(reports: Sequence[Report]) -> Iterator[Block]:
    dates = sorted(report.date for report in reports if report.date)
    parts = {
        "are later revisions, and their event counts once": sum(bool(r.revises) for r in reports),
        "have no text": sum(not r.text for r in reports),
        "are synthetic": sum(r.synthetic for r in reports),
    }
    yield Paragraph(
        f"The study holds {counted(len(reports), 'event report')}"
        + (f", dated {dates[0]} to {dates[-1]}." if dates else ".")
        + "".join(f" {count:,} {text}." for text, count in parts.items() if count)
    )
    if sources := Counter(report.source for report in reports if report.source):
        rows = [
            (s.file, s.format + s.read_with, s.sha256[:16], f"{count:,}")
            for s, count in sources.items()
        ]
        header = ("File", "Format", "SHA-256 begins", "Reports")
        yield shortened(Table("Where the reports came from", header, rows, labels=3))


def excluded_table(excluded: Mapping[str, Exclusion]) -> Table:
    rows = [(event, why.by, why.reason) for event, why in excluded.items()]
    return shortened(Table("Events out of scope", ("Event", "By", "Reason"), rows, labels=3))


def shortened(table: Table) -> Table:
    if len(table.rows) <= _MOST_ROWS:
        return table
    caption = f"{table.caption}: {_MOST_ROWS} of {len(table.rows):,}, all of which the workbook has"
    return replace(table, caption=caption, rows=table.rows[:_MOST_ROWS])


def grade_text(value: object) -> str:
    return _NO_GRADE.get(value, str(value))


def preview_blocks(preview: Preview) -> Iterator[Block]:
    outcome = preview.problem or counted(preview.count, "report")
    yield Paragraph(f"{preview.file}: {preview.format}; {outcome}")
    if preview.samples:
        parts = {fold(name): part for part, name in preview.columns._asdict().items() if name}
        columns = [
            (name, parts.get(fold(name), "a detail"), listing([value]))
            for name, value in preview.samples.items()
        ]
        yield Table("Columns", ("Column", "Read as", "First value"), columns, labels=3)
    if preview.reports:
        reports = [
            (r.id, r.date, listing([r.title]), listing([" ".join(r.text.split())], width=120))
            for r in preview.reports
        ]
        yield Table("The first reports", ("Id", "Date", "Title", "Text"), reports, labels=4)


def imported_report_blocks(result: ReportsImported) -> Iterator[Block]:
    yield Paragraph(str(result))
    yield from map(Note, result.notes)


def rater_blocks(
    rater: str, ratings: Sequence[Rating], taxonomy: Taxonomy, quotations: bool = True
) -> Iterator[Block]:
    yield Heading(f"Ratings by {rater}", 2)
    events = counted(len(ratings), "event")
    text = f"{events} rated. Grades run from 1 (very poor) to 5 (excellent)."
    if any(rating.synthetic for rating in ratings):
        text += " These ratings are synthetic and model-labelled."
    if files := dict.fromkeys(
        f"{s.file} ({s.sha256[:16]}{s.read_with})" for r in ratings if (s := r.source)
    ):
        text += f" Imported from {listing(files, width=2000)}."
    yield Paragraph(text)
    yield _grade_table(rater, ratings, taxonomy)
    tags = Counter(rating.failure for rating in ratings)
    if tagged := ", ".join(f"{tag} {tags[tag]:,}" for tag in FAILURES if tags[tag]):
        yield Paragraph(f"Events by the level at which awareness failed: {tagged}.")
    marks = [mark for rating in ratings for mark in rating.marks.values()]
    if count := sum(mark.suggested is not None for mark in marks):
        yield Paragraph(f"{count:,} of the {len(marks):,} marks began as accepted suggestions.")
    rows, total = [], 0
    for factor in taxonomy.ids:
        quoted = [(r.report, m) for r in ratings if (m := r.marks.get(factor)) and m.quote]
        quoted.sort(key=lambda pair: str(pair[1].grade))
        rows += [(factor, id_, str(m.grade), m.quote) for id_, m in quoted[:_QUOTATIONS_A_FACTOR]]
        total += len(quoted)
    if rows and quotations:
        shown = f"{len(rows)} of the study's {total:,}"
        caption = f"Quotations behind each factor's lowest grades ({shown})"
        yield Table(caption, ("Factor", "Report", "Grade", "Quotation"), rows, labels=4)


def _grade_table(rater: str, ratings: Sequence[Rating], taxonomy: Taxonomy) -> Table:
    counts = {f: Counter(r.marks[f].grade for r in ratings if f in r.marks) for f in taxonomy.ids}
    used = set[Grade]().union(*counts.values())
    grades: list[Grade] = [1, 2, 3, 4, 5] if used - {0, ADVERSE} else []
    grades += [ADVERSE, 0] if ADVERSE in used else [0]
    rows = [
        (factor, *(f"{count[grade]:,}" for grade in grades), f"{len(ratings) - count.total():,}")
        for factor, count in counts.items()
    ]
    header = ("Factor", *(grade_text(grade).capitalize() for grade in grades), "Not yet rated")
    return Table(f"Events by rating, {rater}", header, rows)


def report_blocks(
    report: Report, ratings: Sequence[Rating], exclusion: Exclusion | None
) -> Iterator[Block]:
    """One report with every rating of it."""
    yield Heading(" · ".join(filter(None, [report.id, report.date, report.title])))
    facts = [f"{name}: {value}" for name, value in report.details.items()]
    facts += [f"A later revision of {report.revises}"] if report.revises else []
    facts += [*report.codes, "Synthetic"] if report.synthetic else report.codes
    facts += [f"Out of scope: {exclusion.reason}"] if exclusion else []
    if facts:
        yield Paragraph(" · ".join(facts))
    yield Paragraph(report.text or "(no text)")
    for rating in ratings:
        rows = []
        for factor, mark in rating.marks.items():
            origin = "" if mark.suggested is None else " (suggested)"
            rows.append((factor, grade_text(mark.grade) + origin, mark.quote))
        rows += [("failure", rating.failure, "")] if rating.failure else []
        yield Table(f"Ratings by {rating.rater}", ("Factor", "Grade", "Quotation"), rows, labels=3)


def imported_rating_blocks(result: RatingsImported) -> Iterator[Block]:
    yield Paragraph(str(result))
    rows = list(result.directions.items())
    yield Table("How the columns were read", ("Factor", "A 1 in the file means"), rows, labels=2)
    yield from map(Note, result.notes)


def scale_table(taxonomy: Taxonomy) -> Table:
    rows = [
        (factor.id, "\n".join(f"{grade} {level}" for grade, level in enumerate(factor.levels, 1)))
        for factor in taxonomy.factors
    ]
    return Table(f"What the grades mean: {taxonomy.name}", ("Factor", "Grades"), rows, labels=2)


def code_table(codes: Mapping[str, str]) -> Table:
    header = ("Code", "Adverse factor")
    return Table("How codes enter as ratings", header, list(codes.items()), labels=2)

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
        rows = [(s.file, s.format, s.sha256[:16], f"{count:,}") for s, count in sources.items()]
        header = ("File", "Format", "SHA-256 begins", "Reports")
        yield shortened(Table("Where the reports came from", header, rows, labels=3))


def excluded_table(excluded: Mapping[str, Exclusion]) -> Table:
    rows = [(event, each.by, each.reason) for event, each in excluded.items()]
    return shortened(Table("Events out of scope", ("Event", "By", "Reason"), rows, labels=3))


def shortened(table: Table) -> Table:
    if len(table.rows) <= _MOST_ROWS:
        return table
    caption = f"{table.caption}: {_MOST_ROWS} of {len(table.rows):,}, all of which the workbook has"
    return replace(table, caption=caption, rows=table.rows[:_MOST_ROWS])


def grade_text(value: object) -> str:
    return _NO_GRADE.get(value, str(value))


def preview_blocks(found: Preview) -> Iterator[Block]:
    yield Paragraph(
        f"{found.file}: {found.format}; {found.problem or counted(found.count, 'report')}"
    )
    if found.samples:
        parts = {
            fold(heading): part for part, heading in found.columns._asdict().items() if heading
        }
        rows = [
            (name, parts.get(fold(name), "a detail"), listing([value]))
            for name, value in found.samples.items()
        ]
        yield Table("Columns", ("Column", "Read as", "First value"), rows, labels=3)
    if found.reports:
        rows4 = [
            (r.id, r.date, listing([r.title]), listing([" ".join(r.text.split())], width=120))
            for r in found.reports
        ]
        yield Table("The first reports", ("Id", "Date", "Title", "Text"), rows4, labels=4)


def imported_report_blocks(result: ReportsImported) -> Iterator[Block]:
    yield Paragraph(str(result))
    yield from map(Note, result.notes)


def rater_blocks(
    rater: str, ratings: Sequence[Rating], taxonomy: Taxonomy, quotations: bool = True
) -> Iterator[Block]:
    yield Heading(f"Ratings by {rater}", 2)
    files = dict.fromkeys(f"{s.file} ({s.sha256[:16]})" for r in ratings if (s := r.source))
    yield Paragraph(
        f"{counted(len(ratings), 'event')} rated. Grades run from 1 (very poor) to 5 (excellent)."
        + (
            " These ratings are synthetic and model-labelled."
            if any(r.synthetic for r in ratings)
            else ""
        )
        + (f" Imported from {listing(files, width=120)}." if files else "")
    )
    counts = {f: Counter(r.marks[f].grade for r in ratings if f in r.marks) for f in taxonomy.ids}
    ungraded = any(ADVERSE in each for each in counts.values())
    graded = any(grade in each for each in counts.values() for grade in range(1, 6))
    grades: list[Grade] = [1, 2, 3, 4, 5] if graded else []
    grades += [ADVERSE, 0] if ungraded else [0]
    yield Table(
        f"Events by rating, {rater}",
        ("Factor", *(_NO_GRADE.get(g, str(g)).capitalize() for g in grades), "Not yet rated"),
        [
            (
                factor,
                *(f"{each[g]:,}" for g in grades),
                f"{len(ratings) - each.total():,}",
            )
            for factor, each in counts.items()
        ],
    )
    tags = Counter(each.failure for each in ratings)
    if said := [f"{tag} {tags[tag]:,}" for tag in FAILURES if tags[tag]]:
        yield Paragraph(f"Events by the level at which awareness failed: {', '.join(said)}.")
    marks = [mark for each in ratings for mark in each.marks.values()]
    if count := sum(mark.suggested is not None for mark in marks):
        yield Paragraph(f"{count:,} of the {len(marks):,} marks began as accepted suggestions.")
    rows, total = [], 0
    for factor in taxonomy.ids:
        quoted = [(r.report, m) for r in ratings if (m := r.marks.get(factor)) and m.quote]
        quoted.sort(key=lambda each: str(each[1].grade))
        rows += [(factor, id_, str(m.grade), m.quote) for id_, m in quoted[:_QUOTATIONS_A_FACTOR]]
        total += len(quoted)
    if rows and quotations:
        caption = (
            f"Quotations behind each factor's lowest grades ({len(rows)} of the study's {total:,})"
        )
        yield Table(caption, ("Factor", "Report", "Grade", "Quotation"), rows, labels=4)


def report_blocks(
    report: Report, ratings: Sequence[Rating], exclusion: Exclusion | None
) -> Iterator[Block]:
    """One report with every rating of it."""
    yield Heading(" · ".join(filter(None, [report.id, report.date, report.title])))
    facts = [f"{name}: {value}" for name, value in report.details.items()]
    facts += [f"A later revision of {report.revises}"] if report.revises else []
    facts += [*report.codes, *["Synthetic"] * report.synthetic]
    facts += [f"Out of scope: {exclusion.reason}"] if exclusion else []
    if facts:
        yield Paragraph(" · ".join(facts))
    yield Paragraph(report.text or "(no text)")
    for rating in ratings:
        rows = [
            (factor, grade_text(m.grade) + " (suggested)" * (m.suggested is not None), m.quote)
            for factor, m in rating.marks.items()
        ]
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
    return Table(
        "How codes enter as ratings", ("Code", "Adverse factor"), list(codes.items()), labels=2
    )

"""From files and folders to reports."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from event_reports.dates import DateOrder
from event_reports.records import Report
from event_reports.sources import document, ler_form
from event_reports.sources.pages import paragraphs, without_margins
from hra.base.errors import INPUT_ERRORS, HraError
from hra.base.files import InputFile, PathLike, TableLike, files_under, read_file
from hra.base.names import fold, listing
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.records import Source
from hra.base.remedies import option_text
from hra.base.results import Shown
from hra.ratings.sources import asrs, findings, ler, pdf, plain, word
from hra.tables.csv_reading import DELIMITERS
from hra.tables.frames import as_path, as_paths
from hra.tables.grid import HEADER_SEARCH_ROWS, Grid, Row
from hra.tables.layout import Layout, TableLayout
from hra.tables.reading import WORKBOOKS, Sheet, layouts_of, read_table
from networks.engine.execute import Progress

DOCUMENTS = (".txt", ".md", ".markdown", ".docx", ".pdf")
_TABLES = (".csv", ".tsv", *WORKBOOKS)
_OTHER_DOCUMENTS = (".doc", ".rtf", ".odt", ".pages", ".htm", ".html")
# A scanned page may carry a stamp or a number as text.
_FEWEST_WORDS = 4
_SAMPLES = 3
_CENTURY = Ask(
    "Century from",
    "In a table, the earliest year that two digits stand for.",
    least=1900,
    most=2100,
)
# Each recognises its own header in a grid.
_EXPORTS = (asrs, ler, findings)

ReportPaths = Annotated[
    Sequence[PathLike],
    Ask(
        "Files or folders",
        "ASRS or NRC exports, tables, PDF, Word and text files, or folders of them.",
        metavar="FILE...",
    ),
]


@dataclass(frozen=True)
class ReportReading:
    """How files of reports are read."""

    id: Annotated[str | None, Ask("Id", "The id column.", metavar="COL")] = None
    title: Annotated[str | None, Ask("Title", "The title column.", metavar="COL")] = None
    date: Annotated[str | None, Ask("Date", "The date column.", metavar="COL")] = None
    text: Annotated[str | None, Ask("Text", "The text column.", metavar="COL")] = None
    prefix: Annotated[str, Ask("Id prefix", "Put before every id, to keep tables apart.")] = ""
    codes: Annotated[bool, Ask("Codes", "Whether an export's own codes enter as a rater.")] = True
    skip_unreadable: Annotated[
        bool, Ask("Skip unreadable", "Import the other files, and name those that cannot be read.")
    ] = False
    date_order: Annotated[
        DateOrder | None, Ask("Date order", "For dates such as 01/02/2020.", empty="detect")
    ] = None
    sheet: str | None = None
    encoding: str | None = None
    layout: Layout = field(default_factory=Layout)
    century_from: Annotated[int | None, _CENTURY] = None

    @property
    def columns(self) -> plain.Columns:
        return plain.Columns(self.id, self.title, self.date, self.text)


@dataclass(frozen=True)
class Preview(Shown):
    """`samples` has each column of a plain table, and `columns` what each part is read from.

    `problem` says why the file gives no reports as it is.
    """

    file: str
    format: str
    count: int
    reports: tuple[Report, ...]
    samples: dict[str, str]
    columns: plain.Columns
    problem: str = ""

    def to_dict(self) -> dict[str, object]:
        reports = [report.model_dump() for report in self.reports]
        return vars(self) | {"reports": reports, "columns": self.columns._asdict()}


def read_files(
    paths: Sequence[TableLike], how: ReportReading, progress: Progress | None = None
) -> tuple[list[Report], list[str]]:
    """The reports, and notes on all that was left out."""
    notes: list[str] = []
    files = [file for path in as_paths(paths) for file in _files(path, notes)]
    reports: list[Report] = []
    problems = []
    # A document has no rows to skip.
    tables = [path for path, _ in files if path.suffix.lower() not in DOCUMENTS[1:]]
    layouts = dict(zip(tables, layouts_of(tables, how.layout), strict=True)) if how.layout else {}
    for done, (path, stem) in enumerate(files):
        if progress:
            progress(done, len(files))
        try:
            reports += _read(path, stem, how, notes, layouts.get(path))
        except INPUT_ERRORS as error:
            problems.append(str(error))
    if problems and not (how.skip_unreadable and reports):
        sentences = problems[:3]
        if len(problems) > 3:
            sentences.append(f"{len(problems) - 3} more file(s) cannot be read.")
        if reports:
            sentences.append("To import the others, give --skip-unreadable.")
        raise HraError(" ".join(sentences))
    return reports, [*notes, *(f"Skipped: {problem}" for problem in problems)]


@public
def preview_reports(path: TableLike, how: ReportReading | None = None) -> Preview:
    """How a file, or the first in a folder, would be read.

    >>> preview = hra.preview_reports(pd.DataFrame({"id": ["EV-1"], "text": ["A valve was shut."]}))
    >>> preview.count
    1
    """
    how = how or ReportReading()
    file, stem = next(_files(as_path(path), []))
    samples, columns, format_ = {}, how.columns, ""
    if _document(file, how) is None:
        grid = _table(file, how).grid
        if (format_ := _format_of(grid, columns.text)) == plain.FORMAT:
            table = plain.table_of(grid, columns.text)
            rows = list(table.rows())
            samples = {
                name: next((" ".join(row.cells[i].split()) for row in rows if row.cells[i]), "")
                for i, name in enumerate(table.header)
                if name
            }
            named = {part: name for part, name in columns._asdict().items() if name is not None}
            columns = plain.usual_columns(table)._replace(**named)
    try:
        reports = _read(file, stem, how, [])
    except INPUT_ERRORS as error:
        if not samples:
            raise
        return Preview(file.name, format_, 0, (), samples, columns, str(error))
    first = tuple(reports[:_SAMPLES])
    return Preview(file.name, first[0].format, len(reports), first, samples, columns)


def _files(path: Path, notes: list[str]) -> Iterator[tuple[Path, str]]:
    """Each file, and the id that it has if it is one report."""
    if not path.is_dir():
        yield path, path.stem
        return
    shown = [file.relative_to(path) for file in files_under(path)]
    kinds = (*DOCUMENTS, *_TABLES)
    if not (read := [name for name in shown if name.suffix.lower() in kinds]):
        raise HraError(f"The folder {path} holds no file of these kinds: {', '.join(kinds)}.")
    if others := [name.as_posix() for name in shown if name.suffix.lower() not in kinds]:
        notes.append(f"{len(others):,} file(s) of other kinds were not read: {listing(others, 6)}.")
    stems = Counter(name.stem for name in read)
    for name in read:
        yield path / name, name.with_suffix("").as_posix() if stems[name.stem] > 1 else name.stem


def _table(path: Path, how: ReportReading, layout: TableLayout | None = None) -> Sheet:
    def holds_reports(grid: Grid) -> bool:
        has_text = plain.find_header(grid, how.text) is not None
        return len(grid.rows) > 1 and (has_text or _format_of(grid, how.text) != plain.FORMAT)

    return read_table(path, holds_reports, how.encoding, how.sheet, layout or how.layout)


def _format_of(grid: Grid, text_column: str | None = None) -> str:
    """Naming a text column makes any table a plain one."""
    fitting = (export.FORMAT for export in _EXPORTS if export.find_header(grid) is not None)
    return next(fitting, plain.FORMAT) if text_column is None else plain.FORMAT


def _read(
    path: Path, stem: str, how: ReportReading, notes: list[str], layout: TableLayout | None = None
) -> list[Report]:
    if file := _document(path, how):
        source = Source(file=path.name, sha256=file.sha256)
        format_, reports = _read_document(file, stem, how, notes)
    else:
        grid, source = _table(path, how, layout)
        if source.layout:
            notes.append(f"{grid.origin} was read with {source.layout}.")
        format_, reports = _read_rows(grid, how)
        named = ((part, heading) for part, heading in how.columns._asdict().items() if heading)
        source = source.with_options(option_text(f"--{part}", heading) for part, heading in named)
        if not reports:
            raise HraError(f"{grid.origin} has headings but no reports. Check the export.")
    source = source.model_copy(update={"format": format_})
    return [r.model_copy(update={"id": how.prefix + r.id, "source": source}) for r in reports]


def _document(path: Path, how: ReportReading) -> InputFile | None:
    """None for a table. A spreadsheet saves tables as .txt too."""
    suffix = path.suffix.lower()
    if suffix in _OTHER_DOCUMENTS:
        raise HraError(f"{path.name} is of a kind that is not read. Save it as .docx or .txt.")
    if suffix not in DOCUMENTS:
        return None
    file = read_file(path)
    if suffix == ".txt" and (how.layout.separator or how.layout.column_map or how.layout.headings):
        return None
    if suffix == ".txt":
        lines = [
            line
            for line in file.text(how.encoding or how.layout.encoding)[:100_000].splitlines()
            if line.strip()
        ]
        for delimiter in DELIMITERS:
            rows = [Row(0, line.split(delimiter)) for line in lines[:HEADER_SEARCH_ROWS]]
            if _is_table(Grid("", rows), how.columns.text):
                return None
    return file


def is_export(grid: Grid) -> bool:
    return _format_of(grid) != plain.FORMAT


def is_plain_table(file: InputFile) -> bool:
    """Whether the lines of a text file fall into the same few cells, as a table's do."""
    lines = [
        line for line in file.content[:100_000].splitlines()[:HEADER_SEARCH_ROWS] if line.strip()
    ]
    counts = ({line.count(mark.encode()) for line in lines[:-1] or lines} for mark in DELIMITERS)
    is_regular = len(lines) > 2 and any(len(own) == 1 and min(own) for own in counts)
    return file.path.suffix.lower() == ".txt" and is_regular


def _is_table(grid: Grid, text_column: str | None) -> bool:
    if _format_of(grid) != plain.FORMAT:
        return True
    index = plain.find_header(grid, text_column)
    if index is None:
        return False
    # Prose can have the word "text" between commas, but hardly "id" or "date" too.
    others = {"id", "eventid", "reportid", "title", "date"} & set(map(fold, grid.rows[index].cells))
    is_header = index == 0 and not re.search(r"[.!?]\s*$", grid.rows[0].cells[-1])
    return bool(is_header or others or text_column)


def _read_rows(grid: Grid, how: ReportReading) -> tuple[str, list[Report]]:
    for export in _EXPORTS if how.text is None else ():
        if (index := export.find_header(grid)) is not None:
            return export.FORMAT, export.read(grid, index, how.date_order)
    return plain.FORMAT, plain.read(grid, how.columns, how.date_order, how.century_from)


def document_text(file: InputFile, encoding: str | None) -> str:
    """Of a document that is no report."""
    name, suffix = file.path.name, file.path.suffix.lower()
    if suffix not in (*DOCUMENTS, ".md"):
        raise HraError(f"{name} is of a kind that is not read. Save it as .docx, .pdf or .txt.")
    if suffix == ".pdf":
        text = paragraphs(without_margins(pdf.read_pages(file)))
    else:
        text = word.read_text(file) if suffix == ".docx" else file.text(encoding)
    if not text.strip():
        raise HraError(f"{name} holds no text. A scan needs OCR.")
    return "\n".join(text.splitlines())


def _read_document(
    file: InputFile, stem: str, how: ReportReading, notes: list[str]
) -> tuple[str, list[Report]]:
    name, suffix = file.path.name, file.path.suffix.lower()
    if suffix == ".pdf":
        pages = pdf.read_pages(file)
        counts = [sum(len(re.findall(r"\w{1,8}", x.text)) for x in page.lines) for page in pages]
        blank = [str(number) for number, count in enumerate(counts, 1) if count < _FEWEST_WORDS]
        if len(blank) == len(pages):
            raise HraError(f"{name} has no text layer. Run OCR on it, and import the result.")
        if blank:
            notes.append(f"{name} has no text on page(s) {listing(blank)}. A scan needs OCR.")
        if reports := ler_form.read(pages, file.path.stem):
            return ler_form.FORMAT, reports
        text = paragraphs(without_margins(pages))
    else:
        text = word.read_text(file) if suffix == ".docx" else file.text(how.encoding)
    if not text.strip():
        raise HraError(f"{name} holds no text. Leave it out.")
    report = document.read(stem, "\n".join(text.splitlines()), how.date_order, notes)
    return document.FORMAT, [report]

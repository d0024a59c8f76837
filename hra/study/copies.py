"""What a rater takes away to work on blind: a study of their own, or a workbook."""

from pathlib import Path

from event_reports.consensus import FAILURE
from event_reports.records import FAILURES, Rating, Report
from event_reports.taxonomy import Taxonomy
from hra.base.errors import HraError
from hra.ratings.blind import blind_report
from hra.ratings.importing.rating_table import AS_SENT, OUT_OF_SCOPE, QUOTATION, RATER, SCALE
from hra.ratings.kinds import RATING, REPORT, TAXONOMY
from hra.ratings.marks import sent_values
from hra.store.kinds import THE_ONE, Assignment
from hra.store.opening import created_store
from hra.store.store import Store
from hra.tables.workbook_writing import Cell, Worksheet, write_workbook
from networks.engine.execute import Progress

# The coordinator may be another rater, so the copy's first action names nobody.
_AUTHOR = "hra"
_SHOWN = ("id", "date", "title", "text")
# So many characters fit a cell in any script. A rater has to see the rest too.
_CELL, _LONG_TEXTS = 16_000, "Long texts"
_CONTINUED = f" […] (continued on the sheet {_LONG_TEXTS})"


def write_copy(
    store: Store, path: Path, assignment: Assignment, progress: Progress | None, replace: bool
) -> None:
    if path.suffix.lower() == ".xlsx":
        write_workbook(path, _sheets(store, assignment), replace=replace)
        return
    if path.suffix.lower() != ".hra":
        raise HraError(f"{path.name}: end the name with .hra for a study, or .xlsx for a workbook.")
    if path.exists():
        raise HraError(
            f"{path} already exists, and may hold a rater's work. "
            "A study is never replaced, so choose another name."
        )
    # A revision is not whole without the event's first report.
    rater, reports = assignment
    firsts = {report.revises for report in reports} - {None, "", *(report.id for report in reports)}
    assignment = Assignment(rater, [*reports, *(store.require(REPORT, i) for i in sorted(firsts))])
    documents = [
        (kind, *placed)
        for kind in store.declared.kinds.values()
        if kind.blind
        for placed in kind.blind(store, assignment)
    ]
    summary = f"Make a blind copy for {rater}"
    with created_store(path, store.declared, _AUTHOR, summary) as (copy, change):
        for done, (kind, scope, key, document) in enumerate(documents):
            if progress and done % 200 == 0:
                progress(done, len(documents))
            change.put(kind, key, document, scope)
    copy.close()


def rating_header(taxonomy: Taxonomy) -> list[str]:
    return [*taxonomy.ids, FAILURE, *(f"{factor} {QUOTATION}" for factor in taxonomy.ids)]


def rating_cells(rating: Rating | None, taxonomy: Taxonomy) -> list[Cell]:
    marks = [rating.marks.get(factor) if rating else None for factor in taxonomy.ids]
    return [
        *(mark.grade if mark else None for mark in marks),
        rating.failure if rating else None,
        *(mark.quote if mark else None for mark in marks),
    ]


def _sheets(store: Store, assignment: Assignment) -> list[Worksheet]:
    taxonomy, ratings = store.require(TAXONOMY, THE_ONE), store.all(RATING, assignment.rater)
    reports = list(map(blind_report, assignment.reports))
    rows = [_row(report, ratings.get(report.id), taxonomy, assignment.rater) for report in reports]
    prompts = {
        column: "\n".join(f"{grade} {level[:46]}" for grade, level in enumerate(factor.levels, 1))
        for column, factor in enumerate(taxonomy.factors, len(_SHOWN))
    }
    choices = dict.fromkeys(prompts, tuple(range(6))) | {len(_SHOWN) + len(prompts): FAILURES}
    note = f"{SCALE} A quotation is copied from the text. Under {OUT_OF_SCOPE}, give the reason."
    if any(report.synthetic for report in reports):
        note += " The reports are synthetic."
    header = [*_SHOWN, *rating_header(taxonomy), OUT_OF_SCOPE, RATER, AS_SENT]
    scale = [[factor.id, factor.question, *factor.levels] for factor in taxonomy.factors]
    sheets = [
        Worksheet("Ratings", header, rows, note, choices, prompts),
        Worksheet("Scale", ["factor", "question", *"12345"], scale),
    ]
    continued = [
        (report.id, report.text[start : start + _CELL])
        for report in reports
        for start in range(_CELL, len(report.text), _CELL)
    ]
    if continued:
        sheets.append(Worksheet(_LONG_TEXTS, ["report", "continued"], continued))
    return sheets


def _row(report: Report, rating: Rating | None, taxonomy: Taxonomy, rater: str) -> list[Cell]:
    text = report.text if len(report.text) <= _CELL else report.text[:_CELL] + _CONTINUED
    sent = " ".join(f"{item}={value}" for item, value in sent_values(rating).items())
    cells = rating_cells(rating, taxonomy)
    return [report.id, report.date, report.title, text, *cells, None, rater, sent]

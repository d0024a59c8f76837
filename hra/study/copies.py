"""What a rater takes away to work on blind: a study of their own, or a workbook."""

from collections.abc import Sequence
from pathlib import Path

from event_reports.consensus import FAILURE
from event_reports.records import FAILURES, Rating, Report
from event_reports.taxonomy import Factor, Taxonomy
from hra.base.errors import HraError
from hra.base.records import Source
from hra.ratings.importing.rating_table import AS_SENT, OUT_OF_SCOPE, QUOTATION, RATER, SCALE
from hra.ratings.importing.reports import put_report
from hra.ratings.kinds import RATING, REPORT, TAXONOMY
from hra.ratings.marks import sent_values
from hra.ratings.sources import asrs, plain
from hra.store.kinds import ABOUT, About
from hra.store.opening import created_store
from hra.store.store import THE_ONE, Store
from hra.tables.workbook_writing import Cell, Worksheet, write_workbook
from networks.engine.execute import Progress

# What the NRC's forms say of a report itself. Any other column may be someone's view of the event.
_DETAILS = ("Plant Name", "Site", "Report Date", "Accession #", "Revision")
# The coordinator may be another rater, so the copy's first action names nobody.
_AUTHOR = "hra"
# So many characters fit a cell in any script. A rater has to see the rest too.
_CELL, _LONG_TEXTS = 16_000, "Long texts"
_CONTINUED = f" […] (continued on the sheet {_LONG_TEXTS})"


def blind(report: Report) -> Report:
    """Each field is named, here and below, so that one added later stays out of a blind copy."""
    details = {name: value for name, value in report.details.items() if name in _DETAILS}
    return Report(
        id=report.id,
        # ASRS's coders wrote the synopsis.
        title="" if report.format == asrs.FORMAT else report.title,
        date=report.date,
        issued=report.issued,
        text=report.text,
        details={} if report.format == plain.FORMAT else details,
        revises=report.revises,
        source=report.source and Source(file=report.format, sha256="", format=report.format),
        synthetic=report.synthetic,
    )


def blind_rating(rating: Rating) -> Rating:
    return Rating(
        rater=rating.rater,
        report=rating.report,
        marks=rating.marks,
        failure=rating.failure,
        synthetic=rating.synthetic,
    )


def _blind_taxonomy(taxonomy: Taxonomy) -> Taxonomy:
    shown = {"id", "label", "aliases", "question", "levels", "cues"}
    factors = tuple(Factor(**each.model_dump(include=shown)) for each in taxonomy.factors)
    return Taxonomy(name=taxonomy.name, factors=factors)


def write_copy(
    store: Store,
    path: Path,
    rater: str,
    reports: Sequence[Report],
    progress: Progress | None,
    replace: bool,
) -> None:
    taxonomy, own = store.require(TAXONOMY, THE_ONE), store.all(RATING, rater)
    if path.suffix.lower() == ".xlsx":
        write_workbook(
            path, _sheets(taxonomy, rater, list(map(blind, reports)), own), replace=replace
        )
        return
    if path.suffix.lower() != ".hra":
        raise HraError(f"{path.name}: end the name with .hra for a study, or .xlsx for a workbook.")
    if path.exists():
        raise HraError(
            f"{path} already exists, and may hold a rater's work. A study is never replaced, so "
            "choose another name."
        )
    ids = {each.id for each in reports}
    firsts = {each.revises for each in reports if each.revises} - ids
    with created_store(path, store.declared, _AUTHOR, f"Make a blind copy for {rater}") as (
        copy,
        change,
    ):
        change.put(ABOUT, THE_ONE, About(title=f"Blind copy for {rater}", rater=rater))
        change.put(TAXONOMY, THE_ONE, _blind_taxonomy(taxonomy))
        for done, report in enumerate(
            [*reports, *(store.require(REPORT, i) for i in sorted(firsts))]
        ):
            if progress and done % 200 == 0:
                progress(done, len(reports) + len(firsts))
            put_report(change, blind(report))
            if report.id in own:
                change.put(RATING, report.id, blind_rating(own[report.id]), rater)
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


def _sheets(
    taxonomy: Taxonomy, rater: str, reports: Sequence[Report], own: dict[str, Rating]
) -> list[Worksheet]:
    shown, count = ["id", "date", "title", "text"], len(taxonomy.ids)
    prompts = {
        len(shown) + i: "\n".join(f"{n} {level[:46]}" for n, level in enumerate(factor.levels, 1))
        for i, factor in enumerate(taxonomy.factors)
    }
    long = {each.id: each.text for each in reports if len(each.text) > _CELL}
    rows = [
        [
            r.id,
            r.date,
            r.title,
            r.text if r.id not in long else r.text[:_CELL] + _CONTINUED,
            *rating_cells(own.get(r.id), taxonomy),
            None,
            rater,
            " ".join(f"{k}={v}" for k, v in sent_values(own.get(r.id)).items()),
        ]
        for r in reports
    ]
    scale = [[each.id, each.question, *each.levels] for each in taxonomy.factors]
    synthetic = " The reports are synthetic." * any(each.synthetic for each in reports)
    sheets = [
        Worksheet(
            "Ratings",
            [*shown, *rating_header(taxonomy), OUT_OF_SCOPE, RATER, AS_SENT],
            rows,
            f"{SCALE} A quotation is copied from the text. Under {OUT_OF_SCOPE}, give the reason."
            + synthetic,
            dict.fromkeys(prompts, tuple(range(6))) | {len(shown) + count: FAILURES},
            prompts,
        ),
        Worksheet("Scale", ["factor", "question", *"12345"], scale),
    ]
    if long:
        rest = [
            (id_, text[start : start + _CELL])
            for id_, text in long.items()
            for start in range(_CELL, len(text), _CELL)
        ]
        sheets.append(Worksheet(_LONG_TEXTS, ["report", "continued"], rest))
    return sheets

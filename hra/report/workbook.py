"""A study's ratings, quotations and every table of its report, as one workbook."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from event_reports.factor_analysis import FactorAnalysis
from hra.base.errors import INPUT_ERRORS, HraError
from hra.base.files import PathLike, check_output, write_file
from hra.base.parameters import Ask
from hra.base.public import public
from hra.blocks.document import Block, Heading, Note, Table
from hra.ratings.blocks import factors, team
from hra.ratings.importing.rating_table import RATER
from hra.report.safety_case import build_report
from hra.study import history_blocks as record
from hra.study.copies import rating_cells, rating_header
from hra.study.study import Study
from hra.tables.workbook_writing import CONTENTS, Cell, Worksheet, write_workbook
from networks.engine.execute import Progress


@public
def export_study(
    study: Study,
    path: Annotated[
        PathLike, Ask("Workbook", "The .xlsx to write.", flag="--output -o", output=True)
    ],
    progress: Progress | None = None,
    replace: bool = False,
) -> Path:
    """Numbers are numbers, and statistics and probabilities have their full precision.

    >>> with hra.create_study("exported.hra") as empty:
    ...     hra.export_study(empty, "exported.xlsx").name
    'exported.xlsx'
    """
    if Path(path).suffix.lower() != ".xlsx":
        raise HraError(f"{Path(path).name}: the export is a workbook. End the name with .xlsx.")
    check_output(path, replace=replace)
    with study.snapshot(), study.ratings.parsed_once():
        document, sheets = build_report(study, progress), list(_input_sheets(study))
        for number, settings in enumerate(study.analyses.reported_factors().values(), 1):
            with suppress(*INPUT_ERRORS):
                sheets.append(_scores(study.analyses.run_factors(settings), f"Scores {number}"))
    facts = {"Status": document.marking, **document.facts}
    sheets = _with_contents(document.title, facts, sheets, document.blocks)
    return write_workbook(path, sheets, replace=replace)


def export_factors(result: FactorAnalysis, path: PathLike, inputs: Iterable[PathLike] = ()) -> Path:
    facts = {key.capitalize(): str(value) for key, value in result.method.model_dump().items()}
    tests = {"KMO": result.kmo}
    if result.bartlett:
        tests |= {f"Bartlett's {k}": v for k, v in result.bartlett._asdict().items()}
    tests |= {f"Fit: {k}": v for k, v in result.fit._asdict().items()} if result.fit else {}
    sheets = [Worksheet("Tests", ("Of", "Value"), list(tests.items())), _scores(result, "Scores")]
    title, blocks = f"Factors of {result.source}", factors.factor_blocks(result)
    return write_workbook(path, _with_contents(title, facts, sheets, blocks), inputs)


def figure_files(folder: PathLike) -> list[Path]:
    return [Path(folder, f"{name}.svg") for name in ("scree", "loadings", "correlations")]


def export_figures(result: FactorAnalysis, folder: PathLike) -> list[Path]:
    from hra.figures.drawing import to_svg

    figures = factors.figures(result)
    for file in (files := figure_files(folder)):
        check_output(file)
    with suppress(OSError):
        Path(folder).mkdir(parents=True, exist_ok=True)
    return [write_file(file, to_svg(figures[file.stem]).encode()) for file in files]


def _scores(result: FactorAnalysis, name: str) -> Worksheet:
    header, *rows = result.score_rows()
    return Worksheet(name, [*map(str, header)], rows, f"Factor scores of {result.source}")


def _sheet(name: str, table: Table) -> Worksheet:
    return Worksheet(name, table.header, table.in_full(), table.caption)


def _with_contents(
    title: str, facts: dict[str, str], sheets: list[Worksheet], blocks: Iterable[Block]
) -> list[Worksheet]:
    contents: list[Sequence[Cell]] = [(name, "", value) for name, value in facts.items()]
    contents += [(sheet.name, "", sheet.title) for sheet in sheets]
    tables: list[Worksheet] = []
    headings: list[str] = []
    for block in blocks:
        if isinstance(block, Heading):
            headings[block.level - 1 :] = [block.text]
        elif isinstance(block, Note):
            contents.append(("Note", " › ".join(headings), block.text))
        elif isinstance(block, Table):
            tables.append(_sheet(f"T{len(tables) + 1} {block.caption}", block))
            contents.append((f"T{len(tables)}", " › ".join(headings), block.caption))
    return [Worksheet(CONTENTS, ("Sheet", "Section", "Holds"), contents, title), *sheets, *tables]


def _input_sheets(study: Study) -> Iterator[Worksheet]:
    taxonomy = study.ratings.taxonomy
    ratings = [r for rater in study.ratings.raters() for r in study.ratings.by(rater).values()]
    is_synthetic = any(rating.synthetic for rating in ratings)
    yield Worksheet(
        "Ratings",
        ["id", RATER, *rating_header(taxonomy)],
        [[rating.report, rating.rater, *rating_cells(rating, taxonomy)] for rating in ratings],
        "Ratings (synthetic, model-labelled)" if is_synthetic else "Ratings",
    )
    yield Worksheet(
        "Quotations",
        ("id", RATER, "factor", "grade", "quotation", "probability, if suggested"),
        [
            (rating.report, rating.rater, factor, mark.grade, mark.quote, mark.suggested)
            for rating in ratings
            for factor, mark in rating.marks.items()
            if mark.quote or mark.suggested is not None
        ],
        "Quotations, and the suggestions that were accepted",
    )
    reports = study.reports.all()
    reasons = {id_: exclusion.reason for id_, exclusion in study.reports.excluded().items()}
    yield Worksheet(
        "Reports",
        ("id", "date", "title", "text", "revises", "file", "SHA-256", "codes", "why out of scope"),
        [
            (
                *(report.id, report.date, report.title, report.text, report.revises),
                *((report.source.file, report.source.sha256) if report.source else ("", "")),
                "; ".join(report.codes),
                reasons.get(report.revises or report.id, ""),
            )
            for report in reports
        ],
        "Reports (synthetic)" if any(report.synthetic for report in reports) else "Reports",
    )
    if study.team.is_at_work:
        disagreements = study.team.disagreements()
        yield _sheet("Decisions", team.decision_table([d for d in disagreements if not d.is_open]))
        yield _sheet("Disagreements", team.queue_table([d for d in disagreements if d.is_open]))
    yield _sheet("History", record.history_table(study.history()))
    if merged := [
        (m.source.file, *vars(a).values()) for m in study.team.merges() for a in m.actions
    ]:
        header = ("Copy", "Id", "Time", "Author", "Action", "Reason")
        yield Worksheet("Merged actions", header, merged, "What was done in the merged copies")

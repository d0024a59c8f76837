"""One result as a file of its own: a document, a picture, or its tables."""

import math
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from hra.base.errors import HraError
from hra.base.files import PathLike, write_file
from hra.blocks import document
from hra.blocks.document import Block, Document, Figure, Heading, Paragraph, Table
from hra.blocks.wording import rounded
from hra.evidence import blocks as evidence
from hra.evidence.fitted import Fitted
from hra.study.study import Study
from hra.tables.workbook_writing import Worksheet
from hra.tables.writing import write_sheets
from networks.engine.execute import Progress

DOCUMENTS, PICTURES, TABLES = (".pdf", ".docx", ".html"), (".png", ".svg"), (".csv", ".xlsx")


def renderer(path: Path) -> Callable[[Document, Progress | None], bytes]:
    """Each format's libraries are loaded only when it is written."""
    match path.suffix.lower():
        case ".pdf":
            from hra.report.pdf import render_pdf

            return render_pdf
        case ".docx":
            from hra.report.word import render_word

            return render_word
        case ".html" | ".htm":
            from hra.report.html import render_html

            return render_html
    raise HraError(f"{path.name}: a report is written as {', '.join(DOCUMENTS)}. End its name so.")


def marking_of(study: Study, state: str) -> str:
    """What stands on every page of anything that is printed from the study."""
    return f"{state} · synthetic, model-labelled inputs" if study.synthetic_inputs() else state


def write_blocks(
    path: PathLike,
    title: str,
    blocks: Iterable[Block],
    inputs: Iterable[PathLike] = (),
    marking: str = "Draft",
) -> Path:
    """A picture holds the first figure, CSV the first table, and a workbook every table."""
    file, listed = Path(path), list(blocks)
    suffix = file.suffix.lower()
    if suffix in DOCUMENTS:
        facts = {"Printed": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"}
        whole = Document(title, marking, facts, [Heading(title), *listed])
        return write_file(file, renderer(file)(whole, None), inputs)
    figures = [block for block in listed if isinstance(block, Figure)]
    tables = [block for block in listed if isinstance(block, Table)]
    tables = tables or [*filter(None, map(_numbers_of, figures))]
    if suffix in PICTURES and figures:
        from hra.figures.pictures import picture

        return write_file(file, picture(figures[0], suffix), inputs)
    if suffix in TABLES and tables:
        sheets = [
            Worksheet(f"Table {number}", table.header, table.in_full(), table.caption)
            for number, table in enumerate(tables, 1)
        ]
        return write_sheets(file, sheets, inputs)
    known = DOCUMENTS + (PICTURES if figures else ()) + (TABLES if tables else ())
    raise HraError(f"{file.name}: this is written as {', '.join(known)}. End its name so.")


def write_card(fitted: Fitted, path: PathLike) -> Path:
    """A model card on its own, with its plots."""
    blocks = [
        Paragraph(evidence.METHOD),
        *evidence.card_blocks(fitted, named=False),
        Paragraph(f"The model's hash is {fitted.sha256}."),
    ]
    marking = "Draft · synthetic data" if fitted.synthetic else "Draft"
    return write_blocks(path, f"Model card of {fitted.generator}", blocks, marking=marking)


def _numbers_of(figure: Figure) -> Table | None:
    """The numbers that it draws. A diagram has none."""
    rows: Iterable[Sequence[str | float]]
    match figure:
        case document.Lines():
            series = dict(figure.series)
            if figure.band:
                _, series["band, low"], series["band, high"] = figure.band
            header = [figure.x_label, *series]
            rows = zip(figure.x or count(figure.start), *series.values(), strict=False)
        case document.Spans():
            header, rows = [figure.x_label, "from", "to"], figure.spans
        case document.Intervals():
            header, rows = [figure.x_label, "5%", "mean", "95%"], figure.rows
        case document.Timelines():
            header, rows = ["Minutes", "cue", "decided", "done", "window closes"], figure.rows
        case document.Heat():
            header = [figure.quantity, *figure.columns]
            rows = [(name, *row) for name, row in zip(figure.rows, figure.values, strict=True)]
        case document.Radar():
            header = ["Measure", *figure.series]
            rows = zip(figure.spokes, *figure.series.values(), strict=True)
        case document.Web():
            header, rows = ["Measure", "With", "r"], figure.links
        case document.Density():
            header, rows = [str(n + 1) for n in range(len(figure.shares[0]))], figure.shares
        case _:
            return None
    return Table(figure.caption, header, [[*map(_cell, row)] for row in rows])


def _cell(value: str | float) -> str:
    if isinstance(value, str):
        return value
    return rounded(value, "") if math.isfinite(value) else ""

"""One result as a file of its own: a document, a picture, or its tables."""

from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from hra.base.errors import HraError
from hra.base.files import PathLike, write_file
from hra.blocks.document import (
    Block,
    Document,
    Figure,
    Heading,
    Paragraph,
    Table,
)
from hra.blocks.figure_numbers import numbers_of
from hra.evidence.fitted import Fitted
from hra.report.formats import DOCUMENTS, renderer
from hra.study.study import Study
from hra.tables.workbook_writing import Worksheet
from hra.tables.writing import write_sheets

PICTURES, TABLES = (".png", ".svg"), (".csv", ".xlsx")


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
        document = Document(title, marking, facts, [Heading(title), *listed])
        return write_file(file, renderer(file)(document, None), inputs)
    figures = [block for block in listed if isinstance(block, Figure)]
    tables = [block for block in listed if isinstance(block, Table)]
    tables = tables or [*filter(None, map(numbers_of, figures))]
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
    from hra.evidence import blocks as evidence

    blocks = [
        Paragraph(evidence.METHOD),
        *evidence.card_blocks(fitted, named=False),
        Paragraph(f"The model's hash is {fitted.sha256}."),
    ]
    marking = "Draft · synthetic data" if fitted.synthetic else "Draft"
    return write_blocks(path, f"Model card of {fitted.generator}", blocks, marking=marking)

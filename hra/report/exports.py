"""One result as a file of its own: a document, a picture, or its tables."""

import math
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from hra.base.errors import HraError
from hra.base.files import PathLike, write_file
from hra.blocks.document import (
    Block,
    Density,
    Document,
    Figure,
    Heading,
    Heat,
    Intervals,
    Lines,
    Paragraph,
    Radar,
    Spans,
    Table,
    Web,
)
from hra.blocks.wording import rounded
from hra.evidence.fitted import Fitted
from hra.tables.workbook_writing import Worksheet
from hra.tables.writing import write_sheets

DOCUMENTS, PICTURES, TABLES = (".pdf", ".docx", ".html"), (".png", ".svg"), (".csv", ".xlsx")


def _numbers(figure: Figure) -> Table | None:
    """What a figure draws."""
    rows: Sequence[Sequence[str | float]]
    match figure:
        case Lines():
            own = dict(figure.series)
            own |= (
                dict(zip(("band, low", "band, high"), figure.band[1:], strict=True))
                if figure.band
                else {}
            )
            header, rows = (
                [figure.x_label, *own],
                list(zip(figure.x or count(figure.start), *own.values(), strict=False)),
            )
        case Spans():
            header, rows = [figure.x_label, "from", "to"], figure.spans
        case Intervals():
            header, rows = [figure.x_label, "5%", "mean", "95%"], figure.rows
        case Heat():
            header = [figure.quantity, *figure.columns]
            rows = [(name, *own) for name, own in zip(figure.rows, figure.values, strict=True)]
        case Radar():
            header, rows = (
                ["Measure", *figure.series],
                list(zip(figure.spokes, *figure.series.values(), strict=True)),
            )
        case Web():
            header, rows = ["Measure", "With", "r"], figure.links
        case Density():
            header, rows = [str(n + 1) for n in range(len(figure.shares[0]))], figure.shares
        case _:
            return None
    cells = [
        [c if isinstance(c, str) else rounded(c, "") if math.isfinite(c) else "" for c in row]
        for row in rows
    ]
    return Table(figure.caption, header, cells)


def write_blocks(
    path: PathLike,
    title: str,
    blocks: Iterable[Block],
    inputs: Iterable[PathLike] = (),
    marking: str = "Draft",
    replace: bool = False,
) -> Path:
    """A picture holds the first figure, CSV the first table, and a workbook every table."""
    file, listed = Path(path), list(blocks)
    suffix = file.suffix.lower()
    if suffix in DOCUMENTS:
        from hra.report.safety_case import renderer

        facts = {"Printed": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"}
        document = Document(title, marking, facts, [Heading(title), *listed])
        return write_file(file, renderer(file)(document, None), inputs, replace)
    figures = [each for each in listed if isinstance(each, Figure)]
    tables = [each for each in listed if isinstance(each, Table)]
    tables = tables or [own for each in figures if (own := _numbers(each))]
    if suffix in PICTURES and figures:
        from hra.figures.pictures import picture

        return write_file(file, picture(figures[0], suffix), inputs, replace)
    if suffix in TABLES and tables:
        sheets = [
            Worksheet(f"Table {number}", each.header, each.in_full(), each.caption)
            for number, each in enumerate(tables, 1)
        ]
        return write_sheets(file, sheets, inputs, replace)
    known = (*DOCUMENTS, *PICTURES * bool(figures), *TABLES * bool(tables))
    raise HraError(f"{file.name}: this is written as {', '.join(known)}. End its name so.")


def write_card(fitted: Fitted, path: PathLike, replace: bool = False) -> Path:
    """A model card on its own, with its plots."""
    from hra.evidence import blocks as evidence

    blocks = [
        Paragraph(evidence.METHOD),
        *evidence.card_blocks(fitted, named=False),
        Paragraph(f"The model's hash is {fitted.sha256}."),
    ]
    marking = "Draft" + " · synthetic data" * fitted.synthetic
    return write_blocks(
        path, f"Model card of {fitted.generator}", blocks, marking=marking, replace=replace
    )

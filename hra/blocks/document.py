"""The blocks that a report, a command and a screen all show. Text in them is never markup."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import ceil, sqrt
from typing import Literal

from hra.blocks.wording import Rounded

Paper = Literal["a4", "letter"]

_COUNT = re.compile(r"0|[1-9]\d*|[1-9]\d{0,2}(,\d{3})+")


@dataclass(frozen=True)
class Heading:
    """Links find it by its `anchor`, or else by its text. An appendix goes by a letter."""

    text: str
    level: int = 1
    anchor: str = ""
    is_appendix: bool = False
    starts_page: bool = False


@dataclass(frozen=True)
class Links:
    """A sentence that ends in labels, each with the anchor of a heading. Only a report has it."""

    text: str
    targets: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Paragraph:
    """`method` marks an explanation that a report needs, and a terminal leaves to its help.

    A report sets the `lead` in bold before the text.

    >>> paragraph = hra.Paragraph("Training matters most.")
    """

    text: str
    method: bool = False
    lead: str = ""


@dataclass(frozen=True)
class Item:
    """One entry of a list, behind its bullet or its number. Only a report has it."""

    text: str
    marker: str = "•"
    depth: int = 0


class Places(str):
    """A table's cell that names headings by their `anchors`. A report prints their numbers."""

    anchors: Sequence[str]


def places(*anchors: str) -> str:
    cell = Places("; ".join(anchors))
    cell.anchors = anchors
    return cell


@dataclass(frozen=True)
class Note:
    """Something that the reader must not miss.

    >>> note = hra.Note("These numbers are synthetic.")
    """

    text: str


@dataclass(frozen=True)
class Table:
    """The first `labels` columns are text, and the rest numbers.

    A page or a screen shows `at_once` of those numbers side by side, if that is set. In a
    `shaded` table they are probabilities, and each is as dark as it is large.

    >>> table = hra.Table("Worths", ("Factor", "Worth"), [("training", "2.4"), ("stress", "1.7")])
    """

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1
    at_once: int | None = None
    shaded: bool = False
    beneath: Sequence[tuple[str, str]] = ()

    def stacked(self) -> "Table":
        """For a page. Each pair in `beneath` names a column, and that which it stands under."""
        header, rows, labels = [*self.header], [[*row] for row in self.rows], self.labels
        for lower, upper in (pair for pair in self.beneath if pair[0] in self.header):
            at, under = header.index(lower), header.index(upper)
            for row in rows:
                row[under] = f"{row[under]}\n{row[at]}".strip()
                del row[at]
            del header[at]
            labels -= at < labels
        return replace(self, header=header, rows=rows, labels=labels, beneath=())

    def shades(self) -> list[list[float]]:
        """For each cell from 0 to 1, on a square-root scale so that small values show."""
        return [
            [sqrt(cell.value) if self.shaded and isinstance(cell, Rounded) else 0.0 for cell in row]
            for row in self.rows
        ]

    def in_full(self) -> list[list[str | float]]:
        """The rows for a spreadsheet, with each number as it was before it was rounded."""

        def cell(text: str, column: int) -> str | float:
            if isinstance(text, Rounded):
                return text.value
            is_count = column >= self.labels and _COUNT.fullmatch(text)
            return int(text.replace(",", "")) if is_count else text

        return [[cell(text, column) for column, text in enumerate(row)] for row in self.rows]

    def parts(self, widest: int | None = None) -> "Iterator[Table]":
        """Side by side they make the table. Each has the labels, and an even share of the rest."""
        labels, count = self.labels, len(self.header) - self.labels
        if not (most := self.at_once or (widest if widest and count > widest else None)):
            yield self
            return
        width = ceil(count / ceil(count / most))
        for start in range(labels, len(self.header), width):
            header, *rows = (
                [*row[:labels], *row[start : start + width]] for row in (self.header, *self.rows)
            )
            caption = f"{self.caption}, continued" if start > labels else self.caption
            filled = [row for row in rows if any(row[labels:])]
            yield Table(caption, header, filled, labels, shaded=self.shaded)


@dataclass(frozen=True)
class Lines:
    """Series over `x`, or else over whole numbers from `start`.

    The first is the result and the others are references, unless they are all `peers`. `band`
    is a label with a lower and an upper series. Unless it is `linear`, an axis over a wide range is
    logarithmic.

    >>> figure = hra.Lines("The HEP over time", "Slice", "HEP", {"base": [0.01, 0.02, 0.04]})
    """

    caption: str
    x_label: str
    y_label: str
    series: Mapping[str, Sequence[float]]
    start: int = 0
    level: float | None = None
    x: Sequence[float] | None = None
    peers: bool = False
    band: tuple[str, Sequence[float], Sequence[float]] | None = None
    linear: bool = False


@dataclass(frozen=True)
class Spans:
    """For each label a bar from one value to another: as arrows, about a baseline, or plain.

    >>> bars = hra.Spans("Shares", "Share", [("training", 0, 0.4), ("stress", 0, 0.6)], plain=True)
    """

    caption: str
    x_label: str
    spans: Sequence[tuple[str, float, float]]
    baseline: float | None = None
    plain: bool = False


@dataclass(frozen=True)
class Intervals:
    """For each label a low, a mean and a high value, on a logarithmic scale."""

    caption: str
    x_label: str
    rows: Sequence[tuple[str, float, float, float]]


@dataclass(frozen=True)
class Timelines:
    """For each label, the minutes at which it is cued, decided and done, and its window closes."""

    caption: str
    rows: Sequence[tuple[str, float, float, float, float]]


@dataclass(frozen=True)
class Heat:
    """A matrix of values from −1 to 1, as colours."""

    caption: str
    rows: Sequence[str]
    columns: Sequence[str]
    values: Sequence[Sequence[float]]
    quantity: str = "Correlation"


@dataclass(frozen=True)
class Radar:
    """For each series a value from 0 to 1 on each of the `spokes`."""

    caption: str
    spokes: Sequence[str]
    series: Mapping[str, Sequence[float]]


@dataclass(frozen=True)
class Web:
    """Pairs of names, each with a correlation."""

    caption: str
    links: Sequence[tuple[str, str, float]]


@dataclass(frozen=True)
class Density:
    """Shares of a plane of that `size`, in rows from the top."""

    caption: str
    shares: Sequence[Sequence[float]]
    size: tuple[float, float]
    unit: str


@dataclass(frozen=True)
class DiagramNode:
    """`previous` are its parents in the slice before. `position` is in pixels."""

    label: str
    kind: str
    parents: Sequence[str]
    previous: Sequence[str]
    repeats: bool
    position: tuple[float, float] | None


@dataclass(frozen=True)
class Diagram:
    """A network's nodes, by their names."""

    caption: str
    nodes: Mapping[str, DiagramNode]


@dataclass(frozen=True)
class Tree:
    """Each row has its depth, its label, how the rows under it are joined, and its figure."""

    caption: str
    rows: Sequence[tuple[int, str, str, str]]


@dataclass(frozen=True)
class Picture:
    """The analyst's own, with its `size` in pixels."""

    caption: str
    png: bytes = field(repr=False)
    size: tuple[int, int]


Chart = Lines | Spans | Intervals | Timelines | Heat | Radar | Web | Density | Diagram
Figure = Chart | Tree | Picture
Block = Heading | Links | Paragraph | Item | Note | Table | Figure


def paged(blocks: Iterable[Block], widest: int | None = None) -> Iterator[Block]:
    """With each wide table in its parts, which have at most the `widest` number of figures."""
    for block in blocks:
        yield from block.parts(widest) if isinstance(block, Table) else [block]


@dataclass(frozen=True)
class Document:
    """`marking` stands on every page. `template` is a Word file whose styles and page it takes."""

    title: str
    marking: str
    facts: Mapping[str, str]
    blocks: Sequence[Block]
    paper: Paper | None = None
    template: bytes | None = None

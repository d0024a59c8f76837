"""The options that name a recording, and say how it becomes evidence."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import hra
from tui.cli.options import Encoding, LayoutOptions

Maker = Annotated[
    str, Argument(metavar="GENERATOR|FITTED", help="A name, or a fitted generator's file.")
]
Data = Annotated[Path, Argument(metavar="DATA", help="A table, a recording, or a folder of them.")]
Name = Annotated[str, Argument(help="As in: hra evidence show STUDY")]
Node = Annotated[str, Option(help="The node that it speaks of.")]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="A setting. Repeatable.")
]
Where = Annotated[
    list[str] | None, Option(metavar="COLUMN=VALUE", help="Only these rows. Repeatable.")
]
Sheets = Annotated[
    str | None, Option("--sheet", help="Of a workbook. Several, as A,B, are joined.")
]
Time = Annotated[
    str | None, Option(metavar="COLUMN", help="The times, or none.", show_default="by its heading")
]
Seconds = Annotated[
    float | None, Option("--slice-seconds", help="How long a slice is. It uses only the past.")
]
Count = Annotated[int | None, Option("--slices", help="Cut a finished recording into equal parts.")]
Rows = Annotated[int | None, Option("--slice-rows", help="How many rows or windows make a slice.")]
Markers = Annotated[bool, Option("--markers", help="A slice runs from one marker to the next.")]
Start = Annotated[str | None, Option(help="Where slice 0 begins: a marker, seconds, or a time.")]
Mapped = Annotated[list[str] | None, Option("--map", metavar="CLASS=STATE", help="Repeatable.")]
Synthetic = Annotated[bool, Option("--synthetic", help="The data is made up, and is marked so.")]


def named(pairs: list[str] | None) -> dict[str, str]:
    from hra.study import read_named

    return read_named(pairs or ())


@dataclass
class Recording(LayoutOptions):
    """Its fields are the options that say how data becomes evidence."""

    maker: Maker
    data: Data
    node: Node
    seconds: Seconds = None
    count: Count = None
    rows: Rows = None
    markers: Markers = False
    start: Start = None
    mapping: Mapped = None
    settings: Settings = None
    where: Where = None
    sheet: Sheets = None
    time: Time = None
    encoding: Encoding = None

    def arguments(self) -> dict[str, Any]:
        return {
            "maker": self.maker,
            "data": self.data,
            "node": self.node,
            "slicing": hra.Slicing(self.seconds, self.count, self.rows, self.markers, self.start),
            "mapping": self.mapping or (),
            "settings": named(self.settings),
            "reading": hra.Reading(
                self.sheet, self.encoding, self.time, named(self.where), self.layout
            ),
        }

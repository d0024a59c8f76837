"""Rows that are written as XML, against XlsxWriter's own. All cells are made up."""

import random
import re
from zipfile import ZipFile

import pytest
import xlsxwriter

from hra.tables.workbook_writing import Worksheet, write_workbook

CELLS = [
    None,
    "",
    " a ",
    "=1+1",
    "<&>",
    "\x01",
    "_x0041_",
    "压力\n😀",
    0,
    -7,
    1 / 3,
    1e-300,
    10**20,
]


def parts(path):
    """Without the spans of rows, which are only a hint, and the time of writing."""
    with ZipFile(path) as file:
        names = [name for name in file.namelist() if name != "docProps/core.xml"]
        return {name: re.sub(rb' spans="[^"]*"', b"", file.read(name)) for name in names}


def test_a_workbook_is_what_xlsxwriter_writes_cell_by_cell(tmp_path):
    rng, header = random.Random(1), [f"c{column}" for column in range(30)]
    rows = [rng.choices(CELLS, k=len(header)) for _ in range(40)]
    rows[5] = rows[-1] = [None] * len(header)
    ours = write_workbook(tmp_path / "ours.xlsx", [Worksheet("S", header, rows)])
    with xlsxwriter.Workbook(tmp_path / "peer.xlsx") as book:
        page = book.add_worksheet("S")
        page.freeze_panes(1, 1)
        page.set_column(0, len(header) - 1, 11)
        page.write_row(0, 0, header, book.add_format({"bold": 1, "text_wrap": 1, "valign": "top"}))
        texts = book.add_format({"text_wrap": True, "valign": "top", "num_format": "@"})
        numbers = book.add_format({"valign": "top"})
        # Formats are numbered as they are first used, and ours use these two before the header's.
        for style in (texts, numbers):
            style._get_xf_index()
        for line, row in enumerate(rows, 1):
            for column, cell in enumerate(row):
                if isinstance(cell, int | float):
                    page.write_number(line, column, cell, numbers)
                elif cell:
                    page.write_string(line, column, cell, texts)
    assert parts(ours) == parts(tmp_path / "peer.xlsx")


@pytest.mark.parametrize("number", [float("nan"), float("inf")])
def test_what_is_no_number_writes_no_file(tmp_path, number):
    with pytest.raises(ValueError, match="cannot hold"):
        write_workbook(tmp_path / "n.xlsx", [Worksheet("S", ["x"], [[number]])])
    assert not (tmp_path / "n.xlsx").exists()

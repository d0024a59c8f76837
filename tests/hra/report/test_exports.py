import math
import re

import docx
import pytest
from python_calamine import CalamineWorkbook

import hra
from hra.analyses.sensitivity import SensitivityAnalysis
from hra.blocks.document import Lines, Table
from hra.network.table_blocks import node_blocks
from hra.report.exports import write_blocks


def test_a_table_of_few_but_tall_rows_breaks_over_pages(tmp_path, pdf_text):
    rows = [("\n".join(f"r{y}l{n}" for n in range(8)), "1") for y in range(12)]
    path = write_blocks(tmp_path / "t.pdf", "t", [Table("t", ("When", "P"), rows)])
    assert re.findall(r"r\d+l\d", pdf_text(path)) == [e for row, _ in rows for e in row.split()]


def test_a_wide_table_comes_in_parts_that_fit_a_page(tmp_path):
    # Word opens no file with a table of over 63 columns.
    states = [f"s{n}" for n in range(70)]
    table = Table("t", ("Slice", *states), [("0", *["0.0143"] * 70)])
    parts = docx.Document(write_blocks(tmp_path / "t.docx", "t", [table])).tables
    assert max(len(each.columns) for each in parts) <= 13
    assert [cell.text for each in parts for cell in each.rows[0].cells[1:]] == states


def sheet(path, name):
    with CalamineWorkbook.from_path(path) as book:
        return book.get_sheet_by_name(name, load_merged_cells=False).to_python()


def test_a_workbook_has_figures_in_full_and_states_as_text(tmp_path):
    nodes = {
        "a": {"states": ["x", "y"], "table": [0.3, 0.7]},
        "b": {
            "states": ["x", "y"],
            "parents": ["a"],
            "table": [[0.987654321, 0.012345679], [0, 1]],
        },
        "c": {"states": ["1,5", "007"], "parents": ["a"], "deterministic": ["1,5", "007"]},
    }
    network = hra.Network({"nodes": nodes})
    path = write_blocks(
        tmp_path / "a.xlsx", "t", SensitivityAnalysis().blocks(network.sensitivity("b=x"))
    )
    derivatives = {row[0]: row[-1] for row in sheet(path, "Table 3")}
    assert derivatives["a=x"] == pytest.approx(0.987654321, abs=1e-12)
    path = write_blocks(tmp_path / "c.xlsx", "t", node_blocks(network, "c"))
    assert sheet(path, "Table 1")[-2:] == [["x", "1,5"], ["y", "007"]]


def test_a_figure_alone_is_exported_as_its_numbers(tmp_path):
    figure = Lines("", "Slice", "P", {"p": [0.5, math.inf]}, 1, band=("", [0.1, 0.2], [0.8, 0.9]))
    rows = write_blocks(tmp_path / "f.csv", "t", [figure]).read_text().splitlines()
    assert rows == ['Slice,p,"band, low","band, high"', "1.0,0.5,0.1,0.8", "2.0,,0.2,0.9"]

import pytest

import hra
from hra.looking import READERS
from tests.tui.analyst import workbench
from tui.screens.importing import FORMS

LOG = "Event log\n\nRef;What happened\nE1;{}\nE2;{}\nTotal;\n".format(
    *["A valve was left shut. " * 5] * 2
)


def test_every_reader_has_a_form():
    assert {*FORMS} == {*READERS} - {"table"}


async def test_ratings_are_not_offered_as_reports(study, write):
    path = write("ann.csv", "id,stress,remark\nE1,2,late\nE2,4,calm\n")
    async with workbench(study) as analyst:
        await analyst.press("i")
        await analyst.type(str(path))
        await analyst.sees("Ratings of reports: ann.csv", "left out", "2 reports rated on stress")
        await analyst.press("enter")
        await analyst.sees("Import ratings")
        await analyst.press("enter")
    assert study.ratings.get("E2", "ann").marks["stress"].grade == 4


async def test_a_table_is_put_right_by_picking_and_its_layout_is_saved(study, write):
    path = write("log.csv", LOG)
    async with workbench(study, tab="Overview") as analyst:
        await analyst.press("i")
        await analyst.type(str(path))
        await analyst.sees("Event reports", "has no column text")
        await analyst.press("a", "enter", "s", "enter", "end", "space")
        await analyst.sees("2 reports, of which the first is E1", "Skip rows: 6")
        await analyst.press("u")
        await analyst.sees("3 reports")
        await analyst.press("space", "c")
        await analyst.type("Save")
        await analyst.press("enter", "enter", "enter")
    assert [report.id for report in study.reports.all()] == ["E1", "E2"]
    saved = hra.read_layout(study.path.with_name("log-layout.yaml"))
    assert saved == {"layout": hra.Layout(), "id": "Ref", "text": "What happened"}


async def test_words_are_put_on_a_scale_one_by_one(study, write):
    path = write("ann.csv", "Nr,Druck\nE1,mittel\nE2,hoch\nE3,gering\n")
    async with workbench(study, size=(140, 40)) as analyst:
        await analyst.more("table of ratings")
        await analyst.type(str(path), then="ctrl+t")
        await analyst.press("right", "s")
        await analyst.type("stress")
        await analyst.press("c")
        await analyst.type("scale")
        for word in ("hoch", "No word", "mittel", "gering"):
            await analyst.type(word)
        await analyst.sees("3 reports rated on stress")
        await analyst.press("enter")
        await analyst.sees("stress=Druck", "hoch=1; mittel=3; gering=4")
        await analyst.press("enter")
    grades = [study.ratings.get(id_, "ann").marks["stress"].grade for id_ in ("E1", "E2", "E3")]
    assert grades == [3, 1, 4]


async def test_a_column_is_picked_and_not_typed_blind(study, write):
    path = write("runs.csv", "Schicht,x\nA,1\nA,2\nA,4\nB,11\nB,12\nB,15\n")
    async with workbench(study, tab="Lab") as analyst:
        await analyst.more("compare groups")
        await analyst.type(str(path), then="tab")
        await analyst.press("ctrl+o")
        await analyst.sees("A Schicht: A", "B x: 1")
        await analyst.press("enter", "enter")
    (name,) = study.experiments.names()
    assert study.experiments.get(name).design.group == "Schicht"


@pytest.mark.parametrize(
    ("name", "text", "title"),
    [
        (
            "n.net",
            'net { } node A { states = ("a" "b"); } potential (A) { data = (1 1); }',
            "Import a network",
        ),
        ("e.yaml", "events:\n  OP-1: {value: 0.01}\n", "Import failure events"),
        ("m.yaml", "name: lib\nvalues: {}\n", "Add a method"),
        ("note.txt", "The operator opened the wrong valve.", "Import reports"),
    ],
)
async def test_another_kind_of_file_goes_to_its_own_form(study, write, name, text, title):
    async with workbench(study, tab="Factors") as analyst:
        await analyst.press("i")
        await analyst.type(str(write(name, text)))
        await analyst.sees(title)


async def test_one_of_several_matrices_reaches_its_node(study, workbook):
    study.networks.import_template("situation-awareness")
    first = [["", "organization", "automation"], ["organization", 1, 4], ["automation", 0.25, 1]]
    book = workbook("ann.xlsx", A=[["", "x", "y"], ["x", 1, 3], ["y", 1 / 3, 1]], B=first)
    async with workbench(study, tab="Judgments") as analyst:
        await analyst.press("i")
        await analyst.type(str(book))
        await analyst.sees("has 2 matrices")
        await analyst.press("a", "down", "enter")
        await analyst.sees("comparing organization, automation")
        await analyst.press("enter")
        await analyst.sees("name its node")
        await analyst.type("interface")
    weights = study.judgments.get("interface").weights().weights
    assert weights == pytest.approx({"organization": 0.8, "automation": 0.2})

import pytest

import hra
from tests.tui.analyst import workbench

REPORTS = """id,title,text
A,Valve,The valve stuck. Step 4 was unclear.
B,Pump,The pump tripped.
C,Diesel,The diesel [/b] failed.
D,Breaker,A breaker opened.
"""


def notices(analyst):
    return " ".join(each.message for each in analyst.app._notifications)


async def test_from_nothing_to_a_pdf_by_keys_alone(write, tmp_path, monkeypatch, pdf_text):
    write("r.csv", REPORTS)
    monkeypatch.chdir(tmp_path)
    async with workbench() as analyst:
        await analyst.press("n")
        await analyst.type("plant")
        await analyst.sees("Next: Reports")
        await analyst.press("enter", "i")
        await analyst.type("r.csv")
        await analyst.press("enter")
        await analyst.sees("4 reports", "The valve stuck.")

        await analyst.press("enter")
        await analyst.sees("1 vital facts not passed on")
        await analyst.press("1", "2", "q")
        await analyst.type("unclear")
        await analyst.press("n", "2", "1", "n", "4", "0", "n", "0", "1", "escape", "2", "r")
        await analyst.sees("2Factors✓", "2 variables and 4 cases")

        await analyst.press("4", "B", "enter", "3", "end", "enter")
        await analyst.sees(
            "Which matters more for Situation awareness", "Training and Teamwork matter equally"
        )
        await analyst.press("2", "enter", "enter", "enter", "2")
        await analyst.sees("CR 0.000")
        await analyst.press("enter", "2", "enter", "enter", "6", "n")
        await analyst.type("sa")
        await analyst.type("2")
        await analyst.sees("sa@2 = lost", "training poor")

        await analyst.press("8", "p", "enter")
        await analyst.sees("Last written to plant.pdf")

    with hra.open_study("plant.hra") as study:
        assert study.ratings.get("A", "tester").marks["training"] == hra.Mark(
            grade=2, quote="Step 4 was unclear."
        )
    recipe = {
        "weights": {"training": 2, "teamwork": 1, "stress": 1, "attention": 1},
        "best": 0.02,
        "worst": 0.9,
    }
    by_script = hra.template("situation-awareness").set_recipe("sa", {"anchored": recipe})
    text = pdf_text("plant.pdf")
    assert f"is lost at slice 9) = {by_script.infer({'sa@2': 'lost'})['sa@9']['lost']:.4f}" in text
    assert "Step 4 was unclear." in text
    assert "Step State Detail Failures to do" in text


async def test_a_change_shows_as_out_of_date_until_it_is_undone(demo):
    async with workbench(demo) as analyst:
        await analyst.press("3", "end", "w")
        await analyst.type("synthetic A")
        await analyst.press("enter")
        await analyst.type("why")
        await analyst.press("5", "enter", "escape", "6")
        await analyst.sees("6Analysis!", "OUT OF DATE", "the judgment sa")
        await analyst.press("u")
        await analyst.sees("6Analysis✓")
        await analyst.press("h")
        await analyst.sees("(undone)")


async def test_search_rating_slips_and_markup(study, write):
    study.reports.import_files(write("r.csv", REPORTS))
    async with workbench(study, size=(140, 40)) as analyst:
        await analyst.press("slash")
        await analyst.type("dies")
        await analyst.sees("1 of 4 reports", "The diesel [/b] failed.")
        await analyst.press("enter", "7")
        assert "7 is not a rating" in notices(analyst)
        assert study.ratings.raters() == {}
        await analyst.press("3", "full_stop")
        await analyst.sees("✓ C Diesel")
        assert [mark.grade for mark in study.ratings.get("C", "tester").marks.values()] == [
            3,
            *[0] * 10,
        ]


async def test_the_list_follows_reports_that_come_and_go_while_one_is_rated(study, write):
    study.reports.import_files(write("r.csv", REPORTS))
    study.reports.import_files(write("more.csv", "id,title,text\nE,Fan,A fan stopped.\n"))
    async with workbench(study, size=(140, 40)) as analyst:
        await analyst.press("end", "enter")
        await analyst.sees("A fan stopped.")
        await analyst.press("u")
        await analyst.sees("━ 4 reports")
        # The cursor is now on another report, which must not get the next grade.
        assert not analyst.app.screen.tab.pane.has_focus
        await analyst.press("enter", "U")
        await analyst.sees(" 5 reports", "E Fan")
        assert analyst.app.screen.tab.list.current == "D"


async def test_nobody_rates_in_another_s_name_unasked(demo):
    revision, raters = demo.revision, demo.ratings.raters()
    async with workbench(demo) as analyst:
        await analyst.sees("synthetic")
        await analyst.press("enter", "down", "5")
        await analyst.sees("Rate as whom?")
        assert demo.revision == revision
        await analyst.press("enter")
        assert "press it again" in notices(analyst)
        await analyst.press("5")
    assert demo.ratings.raters() == raters | {"tester": 1}
    (rating,) = demo.ratings.by("tester").values()
    assert list(rating.marks) == [demo.taxonomy.get().ids[1]]


async def test_a_network_from_nothing_with_its_mistakes(study, tmp_path):
    async with workbench(study) as analyst:
        await analyst.press("4", "n")
        await analyst.type("cause")
        await analyst.sees("?○ cause", "NEEDS INPUT")
        await analyst.press("enter")
        await analyst.type("0.1 0.2 0.6")
        await analyst.sees("sums to 0.9", "0.1 0.2 0.6")
        await analyst.press("backspace", "7", "enter", "n")
        await analyst.type("crew", then="tab")
        await analyst.type("fails,copes")
        await analyst.press("plus", "enter", "up", "plus", "enter")
        assert "cycle" in notices(analyst)
        await analyst.press("down", "enter", "enter", "tab", "tab", "tab")
        await analyst.type("0.001", then="tab")
        await analyst.press("tab")
        await analyst.type("0.1")
        await analyst.press("x", "enter", "enter", "6")
        await analyst.sees("P(crew=fails) = 0.0127")
    exported = hra.read_network(tmp_path / "plant.yaml")
    assert exported.infer()["crew"]["fails"] == pytest.approx(0.1 * 0.1 + 0.2 * 0.01 + 0.7 * 0.001)


async def test_filtering_and_likelihoods(demo):
    async with workbench(demo) as analyst:
        await analyst.press("6", "s", "right", "tab", "right", "enter", "d", "n")
        await analyst.type("teamwork")
        await analyst.press("tab")
        await analyst.type("3 2 1")
        await analyst.sees("filtered", "intervening")
    question = demo.analyses.question()
    assert (question.mode, question.intervene) == ("filter", True)
    assert [str(question.findings[i]) for i in (0, -1)] == [
        "sa@4=lost",
        "teamwork=3, 2, 1",
    ]


async def test_factors_of_a_table_and_imported_ratings(study, write, tmp_path, monkeypatch):
    write("t.csv", "x,y\n1,1\n2,3\n3,2\n4,4\n")
    write("crew.csv", "id,training\nA,2\n")
    monkeypatch.chdir(tmp_path)
    async with workbench(study, size=(140, 40)) as analyst:
        await analyst.press("2", "i")
        await analyst.type("t.csv")
        await analyst.press("enter")
        await analyst.sees("Factors of t.csv", "90.0% of the variance")
        await analyst.press("1")
        await analyst.more("table of ratings")
        await analyst.type("crew.csv")
        await analyst.sees("A 1 in the file means", "never trained")
        await analyst.press("escape")
        await analyst.sees("1 rated by crew")

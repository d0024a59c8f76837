"""Coding as a team, with suggestions, by keyboard."""

import hra
from tests.hra.ratings.test_from_reports_to_model import modelled, rated  # noqa: F401
from tests.tui.analyst import workbench

TEXT = "The unit was at power. The operator was distracted by a [bold]call[/bold]."


async def test_columns_are_mapped_and_a_suggestion_is_accepted(study, write):
    table = write("log.csv", f"No,Story\n7,{TEXT}\n8,A pump was restored to service.\n")
    async with workbench(study) as analyst:
        await analyst.press("i")
        await analyst.type(str(table))
        await analyst.sees("Event reports: log.csv", "The unit was at")
        await analyst.press("a", "enter", "s", "enter", "enter")
        await analyst.sees("2 reports")
        await analyst.press("l", "enter", *["down"] * 9)
        await analyst.sees("Suggestion: adverse with probability", "[bold]call")
        assert not study.ratings.raters()
        await analyst.press("a", "enter", "c", "enter", "escape", "down", "d")
        await analyst.type("a drill")
        await analyst.press("F", "left", "left", "enter")
        await analyst.sees("1 of 2 reports", "✗ 8")
    rating = study.ratings.get("7", "tester")
    mark = rating.marks["attention"]
    assert (mark.grade, mark.quote, mark.suggested > 0, rating.failure) == (
        2,
        TEXT[23:],
        True,
        "perception",
    )


async def test_the_next_report_s_suggestion_has_learnt_from_the_last_grade(study):
    study.reports.add([hra.Report(id=each, text=TEXT) for each in "AB"])

    def shown():
        suggestion = study.suggestions.learn().suggest(study.reports.get("B"))["teamwork"]
        return f"adverse with probability {suggestion.probability:.2f}"

    before = shown()
    async with workbench(study) as analyst:
        await analyst.press("l", "enter")
        await analyst.sees(before)
        await analyst.press("1", "escape", "down", "enter")
        await analyst.sees(after := shown())
    assert after != before


async def test_a_filtered_report_stays_while_it_is_rated_on_a_new_factor(study):
    study.reports.add([hra.Report(id=each, text=TEXT) for each in "AB"])
    async with workbench(study) as analyst:
        await analyst.press("s")
        await analyst.type("another")
        await analyst.press("down", "enter", "F", "right", "enter", "enter", "1", "2")
        await analyst.sees("Work processes")
    assert list(study.ratings.get("A", "tester").marks) == ["available_time", "stress"]


async def test_copies_go_out_come_back_and_are_settled(study, tmp_path):
    study.reports.add([hra.Report(id=each, text=TEXT) for each in "AB"])
    study.ratings.rate("A", "teamwork", 1)
    async with workbench(study) as analyst:
        await analyst.more("blind")
        await analyst.type("ann")
    with hra.open_study(tmp_path / "plant-ann.hra") as copy:
        async with workbench(copy) as analyst:
            await analyst.press("enter", "4")
    async with workbench(study) as analyst:
        await analyst.press("m")
        await analyst.type("Merge")
        await analyst.type(str(tmp_path / "plant-*.hra"))
        await analyst.sees("1 rated by ann")
        await analyst.press("escape")
        await analyst.more("meeting")
        await analyst.sees("1 open of 1", "ann: 4", "tester: 1")
        await analyst.press("2")
        await analyst.type("a call was missed")
        await analyst.sees("0 open of 1", "Decided: 2")
    assert study.ratings.get("A", "consensus").marks["teamwork"].grade == 2


async def test_factors_are_named_arcs_judged_and_priors_fitted(study, modelled):  # noqa: F811
    async with workbench(study) as analyst:
        await analyst.press("4")
        await analyst.more("priors")
        await analyst.press("right", "enter")
        await analyst.sees("fitted so that the model")
        await analyst.press("escape", "2")
        await analyst.sees("KMO")
        await analyst.press("s", "down", "down", "down", "right", "down", "right", "enter")
        await analyst.sees("Principal axes")
        await analyst.press("c")
        await analyst.type("load", then="down")
        await analyst.type("support")
        await analyst.sees("KMO")
        await analyst.press("n", "r", "enter", "A", "b", "enter")
    assert study.networks.get("From the factors").nodes["sa"].parents[:2] == ("load", "support")
    assert study.priors.in_force("net") == ["training", "complexity"]


async def test_tables_are_learnt_from_the_model_tab(study, modelled):  # noqa: F811
    async with workbench(study) as analyst:
        await analyst.press("4")
        await analyst.more("priors")
        await analyst.press("right", "right", "right", "enter")
        await analyst.sees("learnt from these events")
    assert study.networks.get().nodes["training"].learnt

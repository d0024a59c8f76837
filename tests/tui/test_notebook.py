"""An event's analysis and its review in the workbench, by keys alone. All figures are made up."""

import pytest

import hra
from tests.tui.analyst import workbench


@pytest.fixture
def event(study):
    return study.failures.set("H", value=0.01, source="made up")


async def part(analyst, words):
    await analyst.press("enter")
    await analyst.type(words)


async def fill(analyst, *texts, then="enter"):
    for text in texts[:-1]:
        await analyst.type(text, "tab")
    await analyst.type(texts[-1], then)


async def test_a_task_analysis_is_built_as_a_tree_and_gives_the_timeline(study, event):
    async with workbench(study, tab="Failures") as analyst:
        await part(analyst, "task analysis")
        await fill(analyst, "Bleed", "RO", "", "", "a drill")
        for what, minutes in (("Open", "3"), ("Start", "2")):
            await analyst.press("n", "enter")
            await fill(analyst, what, "", "", minutes)
            await analyst.press("shift+right" if what == "Open" else "shift+up")
        await analyst.sees("1.1 Start", "1.2 Open", "0 minutes to decide and 5 to act")
        await analyst.press("d", "u", "escape")
        await analyst.sees("esc again")
        assert study.failures.event("H").task_analysis == ()
        await analyst.press("ctrl+s")
        await part(analyst, "timeline")
        await fill(analyst, "20", "a run", "5", "a run")
    assert study.failures.event("H").timeline.margin == 10


async def test_heart_shows_its_hep_and_a_condition_follows_a_node(study, event):
    nodes = {"rush": {"states": ["yes", "no"], "table": [0.25, 0.75]}}
    study.networks.add(hra.Network({"nodes": nodes}), "n")
    async with workbench(study, tab="Failures") as analyst:
        await part(analyst, "heart")
        await analyst.press(*["right"] * 6, "tab")
        await analyst.type("A procedure")
        await analyst.press("n")
        await analyst.type("time is short")
        await analyst.type("1.5")
        await analyst.sees("less than or equal to 1")
        await analyst.press("ctrl+u")
        await analyst.type("0.4", "tab")
        await analyst.sees("HEP 1.50e-02 (HEART)")
        await analyst.type("Little time")
        await analyst.press("plus")
        await analyst.type("rush")
        await fill(analyst, "1", "0")
        await analyst.sees("but the reason")
        await analyst.press("enter", "ctrl+s")
        await analyst.type("HEART is of")
    assert study.failures.get("H").hep == pytest.approx(0.003 * (0.25 * 11 + 0.75))


async def test_idheas_is_updated_by_counts(study, event):
    async with workbench(study, tab="Failures") as analyst:
        await part(analyst, "idheas")
        await analyst.type("Recognise it")
        await analyst.press("n", "enter")
        await analyst.type("understanding")
        await analyst.press("enter", "n", "enter")
        await analyst.type("SF3")
        await analyst.press("right", "tab")
        await analyst.type("Seldom met")
        await analyst.sees("HEP 1.00e-02 (IDHEAS-ECA)")
        await analyst.press("ctrl+s", "enter")
        await part(analyst, "counts")
        await analyst.press("left", "left", "tab")
        await fill(analyst, "1", "20", "Drills")
    assessed = study.failures.get("H")
    assert assessed.event.methods == ["counts", "idheas_eca", "value"]
    assert assessed.hep == pytest.approx(0.0316, abs=5e-5)


async def test_slim_rates_its_anchors_on_the_judgments_factors(study, event):
    study.judgments.start("panel", ["time", "stress"])
    study.judgments.compare("panel", "time", "stress", 3)
    async with workbench(study, tab="Failures") as analyst:
        await part(analyst, "slim")
        await analyst.press("right", "enter")
        for rating in ("9", "1"):
            await analyst.press("n", "enter", "enter")
            await fill(analyst, rating, "made up")
        for name, hep, rating in (("Best", "1e-4", "9"), ("Worst", "1", "1")):
            await analyst.press("n")
            await analyst.type("anchor")
            await fill(analyst, name, hep, "made up", "", rating, rating)
        await analyst.sees("HEP 1.00e-03 (SLIM)")


async def test_a_spar_h_factor_becomes_a_distribution(study):
    study.failures.set("H", action_complexity="moderate: Two trains")
    async with workbench(study, tab="Failures") as analyst:
        await part(analyst, "let a")
        await analyst.type("action: stress")
        await analyst.press("enter")
        await fill(analyst, "0.2", "0.5", "0.3", "", "As seen")
    assert study.failures.get("H").hep == pytest.approx(0.0046)


async def test_an_own_method_is_added_and_filled_in(study, event, write):
    file = write(
        "m.yaml", "reference: Ours\ntable: T1\nnominal: 0.01\nfactors: {heat: {mild: 1, hot: 5}}"
    )
    async with workbench(study, tab="Failures") as analyst:
        await analyst.press("N")
        await analyst.type("own methods")
        await analyst.press("i")
        await analyst.type(str(file))
        await analyst.sees("heat: hot")
        await analyst.press("escape")
        await part(analyst, "(own)")
        await analyst.press("enter", "right", "right", "tab")
        await analyst.type("Steam")
        await analyst.press("ctrl+s", "down", "enter")
    assert study.failures.get("H").hep == pytest.approx(0.05)


async def test_activities_are_screened_and_made_into_events(study, write):
    file = write("a.csv", "id,kind,trains,alarmed\nT-1,test,A,yes\nT-2,test,B,no")
    async with workbench(study, tab="Failures") as analyst:
        await analyst.press("N")
        await analyst.type("activities")
        await analyst.press("i")
        await analyst.type(str(file))
        await analyst.press("s", "tab")
        await analyst.type("yes", "tab")
        await analyst.sees("It screens out 1: T-1")
        await fill(analyst, "", "", "", "It is alarmed")
        await analyst.press("n")
        await fill(analyst, "0.03", "made up")
        await analyst.sees("1 screened out, 1 modelled")
    assert {event.id: event.hep for event in study.failures.all()} == {"T-2": 0.03}


async def test_a_source_an_assumption_and_a_value_are_recorded(study):
    study.failures.set("H", action_stress="high: Alarms")
    async with workbench(study, size=(140, 40), tab="Failures") as analyst:
        await analyst.press("N", "enter", "n")
        await fill(analyst, "INT-1", "", "", "It gets loud.", then="ctrl+s")
        await analyst.press("q", "tab")
        await analyst.type("gets loud")
        await analyst.press("escape", "N", "down", "enter", "n", "tab")
        await fill(analyst, "One crew", "", "", "", "H=0.1")
        await analyst.sees("H 2.00e-03 → 1.00e-01")
        await analyst.press("escape", "N")
        await analyst.type("second-hand")
        await analyst.press("down", "c")
        await fill(analyst, "3", "Our copy", "A misprint")
        await analyst.press("escape")
        await analyst.sees("“gets loud”", "One crew", "HEP 3.00e-03")


async def test_a_comment_is_answered_and_a_change_after_approval_asks_why(study, event):
    async with workbench(study, tab="Failures") as analyst:
        await analyst.press("r")
        await analyst.type("comment")
        await analyst.type("Why so low?")
        await analyst.press("r")
        await analyst.type("answer")
        await analyst.sees("Why so low?")
        await analyst.type("It is drilled.")
        await analyst.press("r", "down", "enter")
        await part(analyst, "scenario")
        await analyst.type("A trip")
        await analyst.sees("Why the change")
        assert study.failures.review_of("H").status == "approved"
        await analyst.type("It was missing")
        assert study.history(1)[-1].reason == "It was missing"

        await analyst.press("r", "down", "enter", "d")
        await analyst.type("Obsolete")
    assert (study.failures.ids(), study.history(1)[-1].reason) == ([], "Obsolete")


async def test_the_consistency_view_flags_another_methods_far_higher_figure(study, event):
    study.failures.set("H", heart_task="A: New")
    async with workbench(study, tab="Failures") as analyst:
        await analyst.press("k")
        await analyst.sees("1 of 1 flagged", "By HEART it is 55 times as high")

"""The tables of the Failures tab."""

import threading

import pytest
from pytest import approx
from textual.events import Key

from tests.hra.psa import peers
from tests.tui.analyst import workbench

A, B, C, D = (f"OP-XHE-{letter}" for letter in "ABCD")
FIGURES = {"IE": 0.5, "PUMP": 0.001, A: 0.04, B: 0.02, C: 0.003, D: 0.002}


@pytest.fixture
def plant(study, write):
    cut_sets = [["IE", C, D], ["IE", "PUMP", A, B], ["IE", "PUMP", B, C]]
    study.failures.import_files(
        write("P.BEI", peers.basic_text(FIGURES)), write("P.ESC", peers.cut_set_text(cut_sets))
    )
    study.psa.confirm(A, B, C)
    study.failures.configure(joint_floor=0)
    return study


def levels(study):
    return {c.name: c.links[0].level for c in study.failures.combinations()}


async def test_the_queue_is_accepted_ruled_screened_and_reviewed(plant):
    async with workbench(plant, tab="Failures") as analyst:
        await analyst.press("v")
        await analyst.sees("3 to assess", "to confirm")
        await analyst.press("a", "enter", "a")
        assert levels(plant) == {f"{C} > {D}": "complete"}
        await analyst.press("e")
        await analyst.type("This one")
        await analyst.type("low", then="tab")
        await analyst.type("hours apart")
        await analyst.press("s", "tab")
        await analyst.type("one crew")
        total = 0.5 * (0.003 + 0.001 * (0.04 * 0.069 + 0.02 * 0.5015))
        await analyst.sees(f"Total {total:.2e}", "screened")
        await analyst.press("r")
        await analyst.type("approved: all 2")
    assert plant.psa.total() == approx(total)
    assert levels(plant) == {f"{C} > {D}": "complete", f"{A} > {B}": "low"}
    assert {review.status for review in plant.psa.overview().reviews} == {"approved"}


async def test_events_are_sorted_filtered_selected_and_reviewed(plant):
    async with workbench(plant, (140, 40), "Failures") as analyst:
        await analyst.press("S")
        await analyst.type("FV")
        await analyst.press("F")
        await analyst.type("hep<3%")
        await analyst.press("home", "space", "r")
        await analyst.type("approved")
        await analyst.press("r")
        await analyst.type("checked: all 2")
        await analyst.press("u")
    statuses = [plant.failures.review_of(id_).status for id_ in (A, B, C)]
    assert statuses == ["draft", "draft", "approved"]


async def test_no_old_total_stands_while_the_new_one_is_worked_out(plant, monkeypatch):
    plant.failures.combine([A, B], [{"dependence": "complete", "dependence_reason": "Synthetic"}])
    rest = 0.003 * 0.002 + 0.001 * 0.02 * 0.003
    old, new = (f"{0.5 * (rest + 0.001 * joint):.2e}" for joint in (0.04, 0.04 * 0.02))
    total, may_go_on = type(plant.psa).total, threading.Event()
    async with workbench(plant, (140, 40), "Failures") as analyst:
        await analyst.press("v", "end")
        await analyst.sees(f"Total {old}")
        monkeypatch.setattr(type(plant.psa), "total", lambda psa: may_go_on.wait(9) and total(psa))
        analyst.app.post_message(Key("d", "d"))
        await analyst.sees("Total: working…")
        assert f"Total {old}" not in analyst.screen
        may_go_on.set()
        await analyst.settle()
        await analyst.sees(f"Total {new} ·")
        stored, news = (notice.message for notice in analyst.app._notifications)
        assert "is taken away" in stored
        assert news.startswith(f"Total {old} → {new}")

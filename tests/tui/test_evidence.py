import json

import pytest

from benchmarks import recordings
from tests.tui.analyst import workbench

ALARMS = ("--set", "cuts=5,10", "--set", "classes=good,nominal,poor")
BY_HAND = {"stress@0": [0.1, 0.1, 1], "stress@1": [0.1, 1, 0.1], "stress@2": [1, 0.1, 0.1]}


@pytest.fixture
def plant(study, write):
    study.networks.import_template("situation-awareness")
    study.networks.save(study.networks.get().set_slices(3, 1))
    write("a.csv", "time,alarms\n0,1\n60,7\n120,12\n")
    return study


def lost(study, evidence, mode="smooth"):
    return study.networks.get().infer(evidence, mode=mode)["sa@2"]["lost"]


async def go_to(analyst, label):
    (row,) = (r for r in analyst.app.screen.query(".field") if str(r.children[0].content) == label)
    row.children[1].focus()
    await analyst.settle()


async def fill(analyst, path):
    await analyst.type("logged-value:")
    await analyst.type(str(path), "tab")
    await analyst.type("stress", "tab")
    await go_to(analyst, "Cuts")
    await analyst.type("5,10", "tab")
    await analyst.type("good,nominal,poor", "tab")


async def test_data_is_attached_switched_off_and_watched(plant, tmp_path):
    async with workbench(plant) as analyst:
        await analyst.press("5")
        await analyst.sees("Press n to attach")
        await analyst.press("n")
        await fill(analyst, tmp_path / "a.csv")
        await analyst.press("ctrl+s")
        await analyst.sees("● logged-value")
        assert plant.analyses.run().probability == pytest.approx(lost(plant, BY_HAND))
        await analyst.press("space")
        await analyst.sees("○ logged-value")
        assert plant.analyses.run().probability == pytest.approx(lost(plant, {}))
        await analyst.more("Watch")
        await fill(analyst, tmp_path / "a.csv")
        await go_to(analyst, "Replay at")
        await analyst.type("6000")
        await analyst.sees(f"Slice 2: {lost(plant, BY_HAND):.4f}", "Ended")


async def test_a_generator_is_trained_and_shows_its_card(study, tmp_path):
    path = recordings.survey(tmp_path / "s.csv", 60)
    async with workbench(study, (140, 40)) as analyst:
        await analyst.press("5", "l")
        await analyst.type("logged-value:")
        await analyst.type(str(path), "tab")
        await analyst.type("risk", "tab")
        await analyst.type("worker")
        await analyst.sees("◆ logged-value model", "AUC")
        await analyst.press("f", "pagedown")
        await analyst.sees("Calibration")
        await analyst.press("escape", "d")
    assert study.evidence.names() == []


def test_the_commands(run, plant, tmp_path):
    data = (plant.path, "logged-value", tmp_path / "a.csv", "--node", "stress", *ALARMS)
    effect = run("evidence", "attach", *data, "--name", "load", "--json").json
    assert effect["with_it"][-1] == pytest.approx(lost(plant, BY_HAND))
    assert run("evidence", "use", plant.path, "load", "--cross-check").code == 0
    assert run("evidence", "show", plant.path, "--json").json == [
        {"name": "load", "kind": "cross-check", "of": "stress"}
    ]
    assert run("evidence", "remove", plant.path, "load").code == 0
    ticks = run("evidence", "watch", *data, "--replay", "--json").out.splitlines()
    assert json.loads(ticks[2])["probability"] == pytest.approx(lost(plant, BY_HAND, "filter"))
    assert run("evidence", "transitions", *data, "--sample-size", 0).code == 0
    assert plant.networks.get().table("stress", True)[0, 0, 0, 2] == pytest.approx([0, 1, 0])

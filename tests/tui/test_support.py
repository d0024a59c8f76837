import pytest

import hra
from tests.tui.analyst import workbench
from tui.screens.workspace import TABS


async def test_a_run_is_operated_logged_and_replayed(study, tmp_path):
    async with workbench(study) as analyst:
        await analyst.press("9", "enter")
        await analyst.press("right", "ctrl+s")
        await analyst.sees("SIMULATED run", "PAUSED", "No fault is named")
        await analyst.pilot.press(*"." * 30)
        await analyst.sees("Fault: pressure-control", "Advice: NEW", "nitrogen_valve: auto")
        await analyst.press("s")
        await analyst.type("500")
        await analyst.sees("runs from 0 to 100")
        await analyst.press("backspace", "enter", "full_stop")
        await analyst.sees("nitrogen_valve: 50")
        await analyst.press("f", "full_stop", "escape")
        await analyst.sees("Logged in", "Reaction")
        await analyst.press("escape")
        await analyst.press("down", "enter")
        await analyst.type(str(tmp_path / "simulated-run-1.csv"))
        await analyst.sees("SIMULATED replay")
    moments = hra.read_log(tmp_path / "simulated-run-1.csv", hra.Plant.process)
    assert (len(moments), moments[31].actions) == (33, ("nitrogen_valve=50",))


@pytest.fixture
def groups(write):
    rows = "".join(f"{'AB'[n % 2]},{n % 2 * 9 + n % 3},{n % 5},{n % 7}\n" for n in range(12))
    return write("t.csv", "Group,speed,load,[b]odd\n" + rows)


async def test_groups_are_compared_for_the_report(study, groups):
    async with workbench(study, (140, 40)) as analyst:
        await analyst.press("9", "C")
        await analyst.type(str(groups))
        await analyst.sees("A Group: A", "B speed")
        await analyst.press("enter", "enter")
        await analyst.sees("▣ Groups compared", "difference in speed", "[b]odd", "● A  ○ B")
    assert study.experiments.get("Groups compared").supported == ["speed"]


async def test_every_tab_and_every_job_is_in_view_at_eighty_columns(demo):
    async with workbench(demo, tab="Overview") as analyst:
        await analyst.sees("9   Lab       Decision support and experiments", "7Failures✓")
        top = analyst.screen.splitlines()[0]
        assert all(f"{number}{tab.STEP}" in top for number, tab in enumerate(TABS) if number)
        await analyst.press("9")
        await analyst.sees(*("Console", "Replay", "Evaluate", "Crews", "Diagram", "Compare"))
        await analyst.sees(*("Score", "Join", "Times", "Gaze", "Validate", "C compare", "i import"))
        assert "…" not in analyst.screen.partition("Recorded results")[0]


async def test_a_table_is_imported_and_its_result_is_found_and_removed(study, groups):
    async with workbench(study, tab="Lab") as analyst:
        await analyst.press("i")
        await analyst.type(str(groups))
        await analyst.sees("Measures of groups, to compare")
        await analyst.press("enter", "enter", "enter", "enter")
        await analyst.sees("▣ Groups compared", "difference in speed")
        await analyst.press("5")
        assert "Groups compared" not in analyst.screen
        await analyst.press("ctrl+p")
        await analyst.type("Result Groups")
        await analyst.sees("difference in speed")
        await analyst.press("d")
        await analyst.sees("Recorded results: none yet", "Operate the process yourself")
    assert study.experiments.names() == []

import hra
from tests.tui.analyst import workbench


async def test_a_run_is_operated_logged_and_replayed(study, tmp_path):
    async with workbench(study) as analyst:
        await analyst.press("5")
        await analyst.more("operate")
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
        await analyst.more("replay a logged")
        await analyst.type(str(tmp_path / "simulated-run-1.csv"))
        await analyst.sees("SIMULATED replay")
    moments = hra.read_log(tmp_path / "simulated-run-1.csv", hra.Plant.process)
    assert (len(moments), moments[31].actions) == (33, ("nitrogen_valve=50",))


async def test_groups_are_compared_for_the_report(study, write):
    rows = "".join(f"{'AB'[n % 2]},{n % 2 * 9 + n % 3},{n % 5},{n % 7}\n" for n in range(12))
    path = write("t.csv", "Group,speed,load,[b]odd\n" + rows)
    async with workbench(study, (140, 40)) as analyst:
        await analyst.press("5")
        await analyst.more("compare")
        await analyst.type(str(path))
        await analyst.sees("▣ Groups compared", "difference in speed", "[b]odd", "● A  ○ B")
    assert study.experiments.get("Groups compared").supported == ["speed"]

import pytest

from tests.tui.analyst import workbench

RESTORE = "AFW-XHE-RESTORE"


def test_a_dismissal_takes_a_pattern_and_needs_a_reason(run, demo):
    demo.failures.remove(RESTORE)
    listed = run("failures", "candidates", demo.path, "--json").json
    assert [event["name"] for event in listed] == [RESTORE]
    assert run("failures", "dismiss", demo.path, "AFW-*").code == 2
    assert RESTORE in run("failures", "dismiss", demo.path, "AFW-*", "--reason", "a valve").out
    assert demo.psa.dismissed() == {RESTORE: "a valve"}


async def test_a_named_what_if_enters_the_report(demo):
    async with workbench(demo) as analyst:
        await analyst.press("7")
        await analyst.more("What if")
        await analyst.type(f"{RESTORE}=0.25; floor=0", then="tab")
        await analyst.type("worse")
        await analyst.sees("What varies")
    assert demo.psa.vary(demo.psa.variations())["worse"].heps[RESTORE] == pytest.approx(0.25)

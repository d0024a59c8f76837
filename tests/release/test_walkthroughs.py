"""The examples of the released manual still run, and give what the release gave."""

import math
from fnmatch import fnmatchcase

import pytest

from tests.release import manual, walkthrough

# By "page: command /JSON path", the figures that may depart from the release's, and how far.
# Their keys must stay. All other figures are held to six digits.
ANY = math.inf
MAY_MOVE = {
    # The release's draws hung on the names of the nodes, so a seed gives other draws.
    "*: sample *": ANY,
    "*: uncertainty *": ANY,
    "*: sobol *": ANY,
    "*: analyse /uncertainty/*": ANY,
    "tutorial: failures *": 0.02,
    # The release's demo had 24 reports, which were too few for its factor analysis.
    "tutorial: factor *": ANY,
    # The release's effects were a quarter too small.
    "*: morris *": ANY,
    # The release's baseline trailed the signal, and its like slices were each a full witness.
    "evidence: evidence * */settings/baseline": ANY,
    "evidence: evidence attach /generated/slices/score": ANY,
    "evidence: evidence attach /with_it": ANY,
    "evidence: evidence watch /probability": ANY,
    # The release's eda-stress was an uncalibrated rule.
    "evidence: evidence attach /generated/shares": ANY,
    "evidence: evidence attach /generated/slices/likelihood": ANY,
    "evidence: evidence watch /forecast": ANY,
    # The regression is now solved by iteration, in single precision.
    "suggestions: reports suggest *": 1e-3,
    # The release gave no ceiling above the share where a pair held a dependent copy.
    "psa: failures * /combinations/ceiling": ANY,
}


def tolerance(place):
    return next((far for pattern, far in MAY_MOVE.items() if fnmatchcase(place, pattern)), 1e-6)


def departures(page, step, released, today):
    for part in ("files", "types"):
        yield from (
            f"no {name}" for name in released.get(part, []) if name not in today.get(part, [])
        )
    if "value" in released and today.get("value") != pytest.approx(released["value"], rel=1e-6):
        yield f"{today.get('value')} in place of {released['value']}"
    for path, figures in released.get("json", {}).items():
        if path not in today["json"]:
            yield f"no key {path}"
        elif (allowed := tolerance(f"{page}: {step.name} {path}")) != ANY:
            for figure in figures:
                if pytest.approx(figure, rel=allowed) not in today["json"][path]:
                    yield f"{path} lacks {figure}"


@pytest.mark.parametrize("page", walkthrough.PAGES)
def test_the_examples_of_a_page(page, tmp_path):
    released = manual.recorded("results")[page]
    assert [step for step, _ in released] == list(map(str, walkthrough.steps(page))), (
        "The walkthrough has changed. Record it again, with build_manual.py."
    )
    walked = list(walkthrough.walk(page, tmp_path))
    changes = [
        f"{step}: {departure}"
        for (step, today), (_, was) in zip(walked, released, strict=True)
        for departure in departures(page, step, was, today)
    ]
    assert not changes, "\n".join(changes)

"""Why goes from the total to an answer, a report and a minute. Expected values are by hand."""

import math

import pytest
from pytest import approx

import hra
import hra.study
from tests.hra.ratings.test_whole_model import answer_all, rate
from tests.tui.analyst import workbench

STAYS = [[0.9, 0.1], [0.2, 0.8]]
LOSES = [[0.5, 0.5], [0.1, 0.9]]
NODES = {
    "stress": {
        "states": ["poor", "good"],
        "dynamic": True,
        "table": [0.3, 0.7],
        "transition": {"previous": ["stress"], "table": STAYS},
    },
    "sa": {"states": ["lost", "kept"], "dynamic": True, "parents": ["stress"], "table": LOSES},
}
EVENT = {"node": "sa", "fails": "lost=0.2; kept=0.01", "fails_source": "Synthetic"}


def figure(likelihoods=(), poor=0.3, lost=0.5):
    """Over the four courses of stress, with the action due in the second slice."""
    weights = [(1, 1), (1, 1)]
    for finding in likelihoods:
        weights[int(finding.node[-1])] = tuple(finding.likelihood.values())
    courses = {
        (a, b): (poor, 1 - poor)[a] * STAYS[a][b] * weights[0][a] * weights[1][b]
        for a in (0, 1)
        for b in (0, 1)
    }
    losing = sum(p * (lost, 0.1)[b] for (_, b), p in courses.items()) / sum(courses.values())
    return 0.2 * losing + 0.01 * (1 - losing)


def starting(why, text):
    return next(ground for ground in why.walk() if ground.text.startswith(text))


@pytest.fixture
def drilled(study, write):
    study.networks.add(hra.Network({"name": "n", "slices": 2, "slice_minutes": 5, "nodes": NODES}))
    study.failures.set("H", slice="1", **EVENT)
    rule = {"column": "alarms", "cuts": "10", "classes": "good,poor"}
    for crew, (first, second) in {"A": (2, 30), "B": (30, 3)}.items():
        lines = (f"{60 * minute},{first if minute < 5 else second}\n" for minute in range(10))
        log = write(f"{crew}.csv", f"time,alarms\n{''.join(lines)}")
        study.evidence.attach("logged-value", log, "stress", settings=rule, name=crew, crew=crew)
    study.failures.choose_recordings("H", True, "Synthetic drills")
    return {each.name: each.in_force for each in study.evidence.attached("n")}


def test_each_minute_of_a_recording_has_the_figure_without_it(study, drilled):
    why, other = hra.why(study, "H"), figure(drilled["B"])
    assert why.value == approx((figure(drilled["A"]) + other) / 2)
    recording = starting(why, "The recording A (uncalibrated), of A")
    assert recording.value == approx((figure() + other) / 2)
    assert starting(recording, "If the event left it out").value == approx(other)
    early, late = (starting(recording, f"Minutes {span}") for span in ("0 to 5", "5 to 10"))
    assert early.value == approx((figure(drilled["A"][1:]) + other) / 2)
    assert late.value == approx((figure(drilled["A"][:1]) + other) / 2)
    assert ("it reads poor" in late.text, late.recording) == (True, "A")


@pytest.mark.parametrize(
    ("entry", "name", "value"),
    [("P(stress=poor) ", "poor", 0.3), ("P(sa=lost | stress=poor) ", "lost", 0.5)],
)
def test_an_entry_has_its_value_and_what_one_per_cent_more_does(study, drilled, entry, name, value):
    def mean(factor):
        return sum(figure(findings, **{name: value * factor}) for findings in drilled.values())

    ground = starting(hra.why(study, "H"), entry)
    assert ground.value == value
    assert ground.text.endswith(f"by {(mean(1 + 1e-7) / mean(1) - 1) / 1e-7:+.2g}%")


def test_the_report_names_the_leading_entries_and_minutes(study, drilled, tmp_path):
    hra.write_report(study, tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text()
    assert "P(sa is lost | stress is poor)" in page
    assert f"{(figure(drilled['A'][:1]) + figure(drilled['B'])) / 2:.2e}" in page


async def test_a_minute_leads_to_its_recording_in_the_workbench(study, drilled):
    async with workbench(study, tab="Failures") as analyst:
        await analyst.sees(" H")
        await analyst.press("t")
        await analyst.sees("The recording B")
        tree = analyst.app.screen.query_one("Tree")
        (node,) = (
            n for n in tree._tree_nodes.values() if n.data.text.startswith("The recording B (")
        )
        tree.select_node(node.children[-1].children[0])
        await analyst.sees("It is of B")
        assert analyst.app.screen.tab.STEP == "Evidence"


def test_a_learnt_entry_has_the_counts_and_the_quotations_of_its_reports(study, write, run):
    shares = rate(study, write)
    study.structure.build()
    answer_all(study, run)
    study.failures.set("H", slice="4", **EVENT)
    why = hra.why(study, "H")
    counts = starting(starting(why, "P(training=poor)"), "ann: training is adverse in")
    assert f" {round(300 * shares['training'])} of 300 " in counts.text
    assert counts.value == approx(shares["training"])
    reports = [ground.report for ground in counts.because if ground.report]
    assert len(reports) == 5
    assert all(study.ratings.get(id_, "ann").marks["training"].grade < 3 for id_ in reports)
    (answer,) = {g.text for g in starting(why, "P(sa=lost |").walk() if g.judgment == "sa"}
    assert answer.endswith(" is 1")
    links = {(link.source, link.target) for link in hra.study.chain_of(study) if link.in_use}
    assert {("ratings", "factors"), ("factors", "tables"), ("ratings", "tables")} <= links


def test_the_total_is_the_sum_of_its_parts_and_leads_to_each_hep(study, corpus, run):
    study.failures.import_files(*(corpus / "psa").iterdir())
    study.psa.confirm("RHR-XHE-XM-OPERATE")
    why, risk = hra.why(study), study.psa.risk()
    parts, events = why.because[:2]
    assert why.value == risk.total == approx(sum(part.value for part in parts.because))
    for part in parts.because[:-1]:
        assert part.value == approx(math.prod(factor.value for factor in part.because))
    feed = starting(events, "MFW-XHE-XM-ERROR fails in")
    assert feed.because == (hra.why(study, "MFW-XHE-XM-ERROR"),)
    printed = run("failures", "why", study.path, "total", "--depth", "1").out.splitlines()
    assert printed == [why.text, *(f"  {ground.text}" for ground in why.because)]


def test_a_total_without_cut_sets_says_what_to_import(study):
    with pytest.raises(hra.HraError, match="cut sets"):
        hra.why(study)

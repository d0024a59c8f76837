"""Recordings, their slices, and what they do in a study."""

import os
from itertools import pairwise

import numpy as np
import pytest

import hra
from benchmarks import recordings
from benchmarks.recordings import table
from hra.evidence.reading import read_data

E4 = "signals/empatica-e4/S02/EDA.csv"
SHIMMER = "signals/shimmer/default_exp_Session1_Shimmer_92E8_Calibrated_PC.csv"
TOBII = "signals/tobii/ivt_right_eye_export_short.tsv"
ALARMS = {"cuts": "5,10", "classes": "good,nominal,poor"}
FIRST = hra.Reading(where={"subject": "P1"})


def skin(seconds=300, rising_at=200):
    time = np.arange(4 * seconds) / 4
    aroused = time >= rising_at
    return time, 2 + aroused + np.random.default_rng(0).normal(0, 0.01 + 0.05 * aroused)


def test_each_device_is_read_on_its_own_clock(corpus):
    e4, shimmer, tobii = (read_data(corpus / n, hra.Reading())[0] for n in (E4, SHIMMER, TOBII))
    assert (e4.time[1], e4.numbers("EDA")[1], e4.markers[0]) == (
        1644227574.25,
        0.622764,
        ("tag 1", 1644228196),
    )
    assert (shimmer.time[0], 1 / shimmer.interval) == pytest.approx((1679145337.558, 256), rel=1e-3)
    assert (tobii.time[0], tobii.numbers("Pupil diameter right [mm]")[0]) == (
        pytest.approx(0.203),
        3.087,
    )
    with pytest.raises(hra.HraError, match="no column of skin conductance"):
        hra.generate("eda-stress", (corpus / E4).with_name("TEMP.csv"))


@pytest.mark.parametrize(
    ("generator", "name", "node", "seconds"),
    [
        ("eda-stress", E4, "stress", 330),
        ("eda-stress", SHIMMER, "stress", 9),
        ("pupil-attention", TOBII, "attention", 2),
    ],
)
def test_a_filtered_result_never_changes_when_data_is_appended(
    corpus, write, generator, name, node, seconds
):
    lines, network = (
        (corpus / name).read_bytes().splitlines(True),
        hra.template("situation-awareness"),
    )

    def filtered(share):
        path = write("part" + name[-4:], b"".join(lines[: int(share * len(lines))]))
        found = hra.generate(generator, path, hra.Slicing(seconds))
        beliefs = network.infer(found.findings(node), "sa", mode="filter").marginals
        return found.slices, [each["lost"] for each in beliefs.values()][: len(found.slices)]

    slices, whole = filtered(1)
    assert (
        whole
        != [each["lost"] for each in network.infer(targets="sa").marginals.values()][: len(whole)]
    )
    for share in (0.33, 0.71):
        own, part = filtered(share)
        assert (own, part) == (slices[: len(own)], pytest.approx(whole[: len(part)], rel=1e-12))
        assert 0 < len(part) < len(whole)


@pytest.mark.parametrize(
    ("heading", "written"),
    [
        ("time (ms)", lambda t: 1000 * t),
        ("Timestamp", lambda t: 1.7e12 + 1000 * t),
        ("time", lambda t: f"2024-01-31 09:{t // 60:02.0f}:{t % 60:05.2f}"),
        (
            "Time",
            lambda t: (
                f"{(23 + (t + 3500) // 3600) % 24:02.0f}:{(t + 3500) // 60 % 60:02.0f}:"
                f"{(t + 20) % 60:05.2f}"
            ),
        ),
    ],
)
def test_times_as_people_write_them(tmp_path, heading, written):
    time, level = skin()
    plain = table(tmp_path / "a.csv", "time,eda", zip(time, level, strict=True))
    other = table(tmp_path / "b.csv", f"{heading},GSR", zip(map(written, time), level, strict=True))
    first, second = (hra.generate("eda-stress", p, hra.Slicing(50)) for p in (plain, other))
    assert first.slices == second.slices
    assert [each.verdict for each in first.slices] == ["nominal"] * 4 + ["poor"] * 2
    assert max(each.likelihood[0] / each.likelihood[2] for each in first.slices) <= 3


@pytest.mark.parametrize("gap", ["", 0, "NaN", None])
def test_a_gap_is_missing_and_not_zero(tmp_path, gap):
    rows = [(t, gap if 100 <= t < 150 else v) for t, v in zip(*skin(), strict=True)]
    path = table(tmp_path / "a.csv", "time,eda", [row for row in rows if row[1] is not None])
    found = hra.generate("eda-stress", path, hra.Slicing(50))
    assert [each.verdict for each in found.slices[1:4]] == [
        "nominal",
        "values are missing",
        "nominal",
    ]


def test_blinks_and_a_lost_eye_change_nothing(tmp_path):
    time = np.arange(4000) / 100
    size = 4 - 0.8 * (time >= 30)
    lid = (
        np.where(time % 3 < 1.55, 1, 0)
        + np.where(time % 3 > 1.7, 1, 0)
        - 0.5 * ((time % 3 > 1.5) & (time % 3 < 1.55))
    )
    rows = zip(time, size * lid, np.where(time < 10, 1.2 * size * lid, -1), strict=True)
    found = hra.generate(
        "pupil-attention",
        table(tmp_path / "a.csv", "time,pupil left,pupil right", rows),
        hra.Slicing(10),
    )
    assert [each.score for each in found.slices[:3]] == pytest.approx([0] * 3, abs=1e-6)
    assert found.slices[3].verdict == "poor"


def test_slices_by_markers_and_from_a_start(write):
    path = write(
        "a.csv", "time;alarms;event\n0;1;\n10;2;trip\n20;9,5;\n30;12;isolate\n40;14;\n50;0;end\n"
    )
    settings = ALARMS | {"column": "alarms"}
    marked = hra.generate("logged-value", path, hra.Slicing(markers=True), settings)
    assert [(each.score, each.verdict) for each in marked.slices] == [
        (5.75, "nominal"),
        (13, "poor"),
    ]
    later = hra.generate(
        "logged-value", path, hra.Slicing(20, start="trip"), settings | {"statistic": "max"}
    )
    assert [each.score for each in later.slices] == [9.5, 14]


def test_a_list_labels_the_phases_of_recordings(corpus, tmp_path):
    fitted = hra.train(
        "eda-stress", recordings.stress_phases(tmp_path / "a.csv", corpus), "phase", "person"
    )
    assert (fitted.card.people, fitted.classes) == (6, ("relaxed", "stressed"))
    assert fitted.card.beats_constant


@pytest.fixture
def plant(study, write):
    study.networks.import_template("situation-awareness")
    study.networks.save(study.networks.get().set_slices(4, 1))
    study.analyses.record(target="sa@3=lost", samples=0)
    return study


@pytest.fixture
def alarms(write):
    return write(
        "Ada Example.csv",
        "time,who,alarms\n"
        + "".join(f"{30 * n},Ada,{[1, 12, 7, 12, 12][n // 2]}\n" for n in range(10)),
    )


def attach(study, path, node="stress", **options):
    reading = hra.Reading(where={"who": "Ada"})
    return study.evidence.attach(
        "logged-value", path, node, None, (), ALARMS | {"column": "alarms"}, reading, **options
    )


BY_HAND = {
    "stress@0": [0.1, 0.1, 1],
    "stress@1": [1, 0.1, 0.1],
    "stress@2": [0.1, 1, 0.1],
    "stress@3": [1, 0.1, 0.1],
}


def test_attached_evidence_counts_once_everywhere(plant, alarms, tmp_path):
    network = plant.networks.get()
    prior, expected = (network.infer(each)["sa@3"]["lost"] for each in ({}, BY_HAND))
    name = attach(plant, alarms)
    effect = plant.evidence.effect(name)
    assert (effect.without[-1], effect.with_it[-1]) == pytest.approx((prior, expected))
    assert "beyond the network's end" in effect.attached.notes[0]
    attach(plant, alarms, "attention")
    assert "same data is evidence already" in plant.evidence.attached()[1].cross_check
    plant.networks.save(
        network.rename_node("stress", "strain").set_states("strain", ["a", "b", "c"])
    )
    assert plant.analyses.record(mode="smooth").probability == pytest.approx(expected)
    assert [each.ours for each in hra.check_study(plant).recomputed] == [pytest.approx(expected)]
    report = hra.write_report(plant, tmp_path / "r.html").read_text("utf-8")
    assert ("for who A" in report, "Ada" in report) == (True, False)
    plant.evidence.use(name, False)
    plant.evidence.detach("logged-value on attention")
    assert plant.analyses.recorded()[0].values["probability"] == pytest.approx(prior)


def test_evidence_that_no_longer_fits_gives_no_result(plant, alarms):
    attach(plant, alarms)
    plant.networks.save(plant.networks.get().set_slices(4, 5))
    with pytest.raises(hra.HraError, match=r"no longer fits.*lasts 300 s"):
        plant.analyses.run()
    assert {step.name: step.state for step in plant.status()}["Evidence"] == "needs input"


def test_an_input_that_is_evidence_makes_a_cross_check(plant, write):
    path = write("t.csv", "time,training\n0,1\n60,1\n")
    plant.evidence.attach("logged-value", path, "stress", settings=ALARMS)
    assert not plant.evidence.attached()[0].cross_check
    found = plant.analyses.record(evidence={"training": "poor"})
    assert [each.node for each in found.question.findings] == ["training"]
    assert plant.evidence.effect("logged-value on stress").alone == (
        pytest.approx(1 / 12),
        pytest.approx(1 / 12),
        None,
        None,
    )


def test_a_recording_estimates_a_transition_and_is_then_no_evidence(plant, corpus):
    with pytest.raises(hra.HraError, match=r"covers 59 slice.*the network 4"):
        plant.evidence.attach("eda-stress", corpus / E4, "stress")
    attached = plant.evidence.attach("eda-stress", corpus / E4, "stress", any_length=True)
    verdicts = [each.verdict for each in plant.evidence.stated()[attached].generated.slices]
    plant.evidence.estimate_transition("eda-stress", corpus / E4, "stress", sample_size=0)
    following = [b for a, b in pairwise(verdicts) if a == "poor"]
    expected = [following.count(state) / len(following) for state in ("poor", "nominal", "good")]
    assert plant.networks.get().table("stress", True)[1, 2, 0, 0] == pytest.approx(expected)
    assert "estimated the table" in plant.evidence.attached()[0].cross_check


def test_attaching_can_add_the_node_and_refuses_a_state_without_a_class(plant, alarms):
    with pytest.raises(hra.HraError, match="No class goes to nominal"):
        plant.evidence.attach(
            "logged-value",
            alarms,
            "stress",
            None,
            {"low": "good", "high": "poor"},
            {"column": "alarms", "cuts": 5},
        )
    attach(plant, alarms, "load", add_node=True)
    assert plant.networks.get().nodes["load"].states == ("good", "nominal", "poor")
    plant.undo()
    assert ("load" in plant.networks.get().nodes, plant.evidence.stated()) == (False, {})


def test_a_watch_follows_a_growing_file(plant, alarms, write):
    text, network = alarms.read_text(), plant.networks.get()
    options = {"settings": ALARMS | {"column": "alarms"}, "threshold": 0.15, "ahead": 2}
    watch = plant.evidence.watch("logged-value", write("live.csv", ""), "stress", **options)
    for end in range(0, len(text) + 7, 7):
        write("live.csv", text[:end])
        watch.poll()
    expected = [
        each["lost"] for each in network.infer(BY_HAND, "sa", 6, "filter").marginals.values()
    ]
    assert [
        *(each.probability for each in watch.ticks),
        *watch.ticks[-1].forecast,
    ] == pytest.approx(expected)
    assert [each.alert for each in watch.ticks] == [value >= 0.15 for value in expected[:4]]
    assert {each.alert for each in watch.ticks} == {False, True}
    assert (
        list(plant.evidence.watch("logged-value", alarms, "stress", **options).replay())[:4]
        == watch.ticks
    )
    write("live.csv", "time,alarms\n")
    with pytest.raises(hra.HraError, match="was rewritten"):
        watch.poll()


def test_an_empty_line_in_an_e4_file_does_not_change_its_rate(write):
    for text in ("1644227574\n\n4\n1\n2\n3\n", "1644227574\n\n4\n\n1\n\n2\n\n3\n"):
        (data,) = read_data(write("EDA.csv", text), hra.Reading())
        assert list(data.time - 1644227574) == [0, 0.25, 0.5]


def test_each_person_has_their_own_markers(write):
    rows = [
        (who, time, 10 * number + time // 10, "trip" * (time == trip))
        for number, (who, trip) in enumerate([("P1", 10), ("P2", 30)])
        for time in range(0, 50, 10)
    ]
    path = table(write("a.csv", ""), "subject,time,alarms,event", rows)
    asked = (hra.Slicing(10, start="trip"), ALARMS | {"column": "alarms"})
    found = hra.generate("logged-value", path, *asked, hra.Reading(where={"subject": "P2"}))
    assert [each.score for each in found.slices] == [13, 14]
    with pytest.raises(hra.HraError, match="A start needs slices by time"):
        hra.generate("logged-value", path, hra.Slicing(rows=1, start="20"), asked[1], FIRST)
    export = write(
        "t.csv",
        "Recording timestamp [ms],Participant name,Sensor,Event\n"
        + "".join(
            f"0,{w},Eye Tracker,\n{t},{w},,go\n9000,{w},Eye Tracker,\n" for w, t in ("A1", "B2")
        ),
    )
    (data,) = read_data(export, hra.Reading(where={"Participant name": "B"}))
    assert data.markers == [("go", 0.002)]


def test_a_start_after_midnight_and_unclear_cuts(write):
    path = write("a.csv", "time,alarms\n23:59:00,1\n00:00:00,7\n00:01:00,12\n")
    found = hra.generate("logged-value", path, hra.Slicing(60, start="00:00:00"), ALARMS)
    assert [each.score for each in found.slices] == [7, 12]
    with pytest.raises(hra.HraError, match="are unclear"):
        hra.generate("logged-value", path, settings={"cuts": "5,10, 15"})


@pytest.mark.parametrize(
    ("heading", "power"), [("GSR", 1), ("rawEDA", 1), ("GSR (kOhm)", -1), ("gsr [kΩ]", -1)]
)
def test_skin_conductance_is_found_and_a_resistance_turned_round(write, heading, power):
    rows = "".join(f"{t},5,{level**power}\n" for t, level in zip(*skin(), strict=True))
    found = hra.generate(
        "eda-stress", write("a.csv", f"time,speed avg,{heading}\n{rows}"), hra.Slicing(100)
    )
    assert [each.verdict for each in found.slices] == ["nominal", "nominal", "poor"]


def test_a_shimmer_column_in_ohms_is_a_resistance(write):
    rows = "".join(f"{1000 * t},{1000 / level}\n" for t, level in zip(*skin(), strict=True))
    path = write("a.csv", f"S_Timestamp_CAL,S_GSR_CAL\nms,kOhms\n{rows}")
    assert hra.generate("eda-stress", path, hra.Slicing(100)).slices[2].verdict == "poor"


def test_folders_and_lists_are_read_alike_on_every_system(write, tmp_path):
    for name in ("logs/a/x.csv", "logs/B/x.csv", "logs/.ipynb_checkpoints/x.csv"):
        (tmp_path / name).parent.mkdir(parents=True)
        write(name, "time,x\n0,1\n")
    found = read_data(tmp_path / "logs", hra.Reading())
    assert [each.text("file")[0] for each in found] == ["B/x.csv", "a/x.csv"]
    (data,) = read_data(write("list.csv", "recording,who\nlogs\\a\\x.csv,P1\n"), hra.Reading())
    assert data.text("file")[0] == "logs/a/x.csv"


@pytest.mark.skipif(os.name == "nt", reason="Links need a privilege there")
def test_no_recording_in_a_folder_is_passed_over_unsaid(write, tmp_path):
    for name in ("logs/a.csv", "elsewhere/b.csv"):
        (tmp_path / name).parent.mkdir()
        write(name, "time,x\n0,1\n")
    (tmp_path / "logs/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "logs/loop").symlink_to(tmp_path / "logs")
    found = read_data(tmp_path / "logs", hra.Reading())
    assert [each.text("file")[0] for each in found] == ["a.csv", "linked/b.csv"]
    (tmp_path / "logs/lost.csv").symlink_to(tmp_path / "absent.csv")
    with pytest.raises(hra.HraError, match=r"lost\.csv cannot be read"):
        read_data(tmp_path / "logs", hra.Reading())


def test_joined_sheets_never_lend_one_scenario_the_values_of_another(workbook):
    keys = [[who, scenario] for who in ("P1", "P2") for scenario in ("S1", "S2")]
    path = workbook(
        "a.xlsx",
        a=[["participant", "scenario"], *keys],
        b=[["participant", "scenario", "x"], ["P1", "S1", 5], ["P2", "S2", 6]],
    )
    (data,) = read_data(path, hra.Reading("a, b"))
    np.testing.assert_array_equal(data.numbers("x"), [5, np.nan, np.nan, 6])


def test_a_watch_follows_utf_16(plant, alarms, write):
    options = {"settings": ALARMS | {"column": "alarms"}, "reading": hra.Reading(encoding="utf-16")}
    content = alarms.read_text().replace("\n", "\r\n").encode("utf-16")
    watch = plant.evidence.watch("logged-value", write("live.csv", ""), "stress", **options)
    for end in range(0, len(content) + 7, 7):
        write("live.csv", content[:end])
        watch.poll()
    assert [each.verdict for each in watch.ticks] == ["good", "poor", "nominal", "poor"]


def test_a_watch_takes_its_findings_as_a_mapping(plant, alarms):
    options = {"settings": ALARMS | {"column": "alarms"}, "evidence": {"training": "poor"}}
    tick, *_ = plant.evidence.watch("logged-value", alarms, "stress", **options).replay()
    filtered = plant.networks.get().infer({**BY_HAND, "training": "poor"}, "sa", mode="filter")
    assert tick.probability == pytest.approx(filtered.marginals["sa@0"]["lost"])

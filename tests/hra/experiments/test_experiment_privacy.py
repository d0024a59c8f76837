"""People's names reach neither a study nor a report, and unsound old results are not reprinted."""

import zipfile

import pytest

import hra
from benchmarks.recordings import table
from tests.release.stored import unpack

NAMES = ("Zzaphod", "Qquill", "Xxeno")


def leaks(*files, names=NAMES):
    contents = []
    for file in files:
        contents.append(file.read_bytes())
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:
                contents += map(archive.read, archive.namelist())
    return [name for name in names if any(name.lower().encode() in c.lower() for c in contents)]


def groups_table(folder, heading, labels):
    rows = [(label, n * n + turn * 7 % 5) for n, label in enumerate(labels) for turn in range(5)]
    return table(folder / "Zzaphod's.csv", f"{heading},errors", rows)


@pytest.mark.parametrize(
    ("heading", "pattern"),
    [
        ("operator name", "{}"),
        ("Bediener", "{}"),
        ("group", "{}"),
        ("condition", "{} Madeup"),
        ("training officer", "{}"),
    ],
)
def test_groups_that_may_be_people_are_numbered(study, run, tmp_path, heading, pattern):
    labels = sorted(pattern.format(name) for name in NAMES)
    path, output = groups_table(tmp_path, heading, labels), tmp_path / "out.html"
    ran = run("compare", path, "--group", heading, "--record", study.path, "-o", output)
    assert f"Group 1 is {labels[0]}" in " ".join(ran.err.split())
    recorded = study.experiments.get("Groups compared")
    assert recorded.measures["errors"].means == {"Group 1": 2, "Group 2": 3, "Group 3": 6}
    assert leaks(study.path, output) == []


@pytest.mark.parametrize(
    ("heading", "labels", "keep"),
    [
        ("group", ["G3", "G4"], False),
        ("Gruppe", ["paper", "screen"], False),
        ("operator experience", ["Expert", "Novice"], False),
        ("interface", ["Stacked", "Tiled"], False),
        ("Gruppe", ["Bildschirm", "Papier"], True),
    ],
)
def test_ordinary_labels_stay_readable(study, tmp_path, heading, labels, keep):
    result = hra.compare_groups(groups_table(tmp_path, heading, labels), heading)
    name = study.experiments.record(result, keep_labels=keep)
    assert list(study.experiments.get(name).groups) == labels


def test_no_result_brings_a_name_into_the_study(study, tmp_path, workbook, write):
    header = ["participant", "group", "monitoring", "planning", "intervention", "SPAM index"]
    people = [f"{name}{n}" for n in range(3) for name in NAMES]
    rows = [[who, "AB"[n % 2], n * n % 5, n % 4, n % 3, 5.5] for n, who in enumerate(people)]
    scores = [[who, n / 10, n / 10 + n % 2 / 50] for n, who in enumerate(people)]
    scores = [["participant", "sagat", "model"], *scores, [people[0], 0.3, 0.4]]
    rated = [["participant", "planning"], *([who, n % 3] for n, who in enumerate(people))]
    path = workbook("Xxeno.xlsx", Qquill=[header, *rows], Zzaphod=scores, Xxeno=rated)
    design = {"repeats": "mean", "groups_from": "Qquill", "layout": hra.Layout("Qquill:3")}
    log = "time,operator,alarms,action,failed\n0,Xxeno,1,,\n9,Xxeno,1,V1,Qquill fell\n"
    for result in (
        hra.compare_groups(path, "group", **design),
        hra.check_predictions(path, "sagat", "model", **design),
        *hra.score_questionnaires(path),
        *hra.run_times(write("Zzaphod.csv", log)),
        hra.gaze_map(write("Qquill.csv", "participant,gaze x,gaze y\nXxeno,5,6\nQquill,7,9\n")),
    ):
        study.experiments.record(result)
    assert leaks(study.path, hra.write_report(study, tmp_path / "r.html")) == []


def test_names_that_the_release_stored_are_not_printed_and_remove_erases_them(tmp_path):
    path, names = unpack("faulty/names.hra", tmp_path), ("Madeup", "Invented", "Fictional")
    with hra.open_study(path) as study:
        assert leaks(hra.write_report(study, tmp_path / "r.html"), names=names) == []
        assert "erased" in study.experiments.remove("Removed scores")[0]
        assert leaks(path, names=names) == ["Madeup", "Invented"]
        assert "A sign-off covers Kept scores" in study.experiments.remove("Kept scores")[0]
        study.verify()
        (signed,) = study.freezes.all()
        assert leaks(hra.write_report(study, tmp_path / "s.html", frozen=signed), names=names) == []


def test_a_stored_test_or_verdict_that_was_wrong_is_not_reprinted(tmp_path):
    with hra.open_study(unpack("faulty/paired.hra", tmp_path)) as study:
        assert study.experiments.get("Groups compared").withheld
        assert study.experiments.get("Groups compared").measures["workload"].p is None
        report = hra.write_report(study, tmp_path / "r.html").read_text("utf-8")
        assert ("is withheld" in report, "supports a difference" in report) == (True, False)
    with hra.open_study(unpack("faulty/reversed-predictions.hra", tmp_path)) as study:
        report = hra.write_report(study, tmp_path / "s.html").read_text("utf-8")
        assert ("do not predict" in report, "agree on average" in report) == (True, False)

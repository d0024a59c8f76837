"""What was stored with release 0.1.0 opens whole. Nothing under `steady/` may ever move."""

import re
import zipfile

import pytest

import hra
from tests.release import figures
from tests.release.stored import ARCHIVE, FIGURES, differences, unpack

STUDIES = [name for name in FIGURES if name.endswith(".hra")]
STEADY = [name for name in STUDIES if name.startswith("steady/")]
FROZEN_FAULTY = [name for name in STUDIES if name not in STEADY and FIGURES[name]["signed"]]


def report_text(study, folder, frozen=None):
    html = hra.write_report(study, folder / "report.html", frozen=frozen).read_text("utf-8")
    return " ".join(re.sub(r"<(style|svg)\b.*?</\1>|<[^>]+>", " ", html, flags=re.S).split())


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_opens_whole_and_reading_leaves_its_bytes(name, tmp_path):
    path = unpack(name, tmp_path)
    stored = path.read_bytes()
    with hra.open_study(path) as study:
        study.verify()
        assert study.status()
        for part in ("content hash", "actions", "signed"):
            assert figures.PARTS[part](study) == FIGURES[name][part]
        assert set(study.failures.ids()) == set(FIGURES[name]["events"])
    assert path.read_bytes() == stored


@pytest.mark.parametrize("name", STEADY)
def test_a_steady_study_keeps_every_figure_and_review(name, tmp_path):
    with hra.open_study(unpack(name, tmp_path)) as study:
        today = {part: read(study) for part, read in figures.PARTS.items()}
        stale = [entry.name for entry in study.analyses.recorded() if entry.out_of_date]
    assert stale == [name for name in today["analyses"] if name == "Watch"]
    if stale:
        # The release wrongly left nodes with attached evidence out of the diagnosis: here, all.
        today["analyses"]["Watch"]["causes"] = {}
    if name == "steady/plant.hra":
        # The release named a dependent copy where its parent is now named too, or in its place.
        ranked, together = today["psa"]["importances"], today["psa"]["combinations"]
        assert ranked.pop("CCW-XHE-XM-ALIGN") == ranked["CCW-XHE-XM-ALIGN-HD"]
        pair = "CCW-XHE-XM-ALIGN{} * SWS-XHE-XM-START".format
        together[pair("-HD")] = together.pop(pair(""))
    assert differences(FIGURES[name], today) == []


@pytest.mark.parametrize("name", FROZEN_FAULTY)
def test_a_fault_leaves_the_other_event_approved(name, tmp_path):
    with hra.open_study(unpack(name, tmp_path)) as study:
        assert study.failures.get("UNAFFECTED").hep == 0.002
        assert study.failures.review_of("UNAFFECTED").status == "approved"


def test_the_frozen_report_prints_as_it_was_signed(tmp_path):
    path = unpack("steady/plant.hra", tmp_path)
    stored = path.read_bytes()
    with hra.open_study(path) as study:
        assert (study.freezes.current(), study.freezes.moves("Issue 1")) == ("Issue 1", [])
        text = report_text(study, tmp_path)
    assert "Frozen as Issue 1" in text
    assert "Draft" not in text
    assert "Approved by synthetic approver" in text
    for hep in FIGURES["steady/plant.hra"]["signed"]["Issue 1"].values():
        assert f"{hep:.2e}" in text
    assert path.read_bytes() == stored


def test_a_change_after_the_sign_off_is_still_traced_and_undone(tmp_path):
    with hra.open_study(unpack("steady/revised.hra", tmp_path)) as study:
        (move,) = study.freezes.moves("Issue 1")
        assert (move.event, move.before, move.after) == ("REVISED", 0.002, 0.006)
        assert [action.reason for action in move.actions] == ["A synthetic drill"]
        signed = report_text(study, tmp_path, "Issue 1")
        assert "Frozen as Issue 1" in signed
        assert "6.00e-03" not in signed
        study.undo()
        assert study.failures.review_of("REVISED").status == "approved"
        assert study.freezes.current() == "Issue 1"


def test_writing_an_event_again_unchanged_keeps_its_approval(tmp_path):
    with hra.open_study(unpack("steady/plant.hra", tmp_path)) as study:
        for event in study.failures.events():
            study.failures.set(event.id, description=event.description)
        assert study.content_hash() == FIGURES["steady/plant.hra"]["content hash"]


def test_a_blind_copy_made_by_the_release_merges_back(tmp_path):
    with hra.open_study(unpack("faulty/blind-copy.hra", tmp_path)) as study:
        about = study.about
        study.team.merge(unpack("faulty/blind-copy-of-b.hra", tmp_path))
        merged = [study.ratings.get(report, "synthetic B") for report in ("EV-001", "EV-002")]
        assert [rating.marks["procedures"].grade for rating in merged] == [1, 4]
        assert study.about == about


@pytest.mark.parametrize("name", ["fatigue", "logistic", "tree"])
def test_a_fitted_generator_gives_the_same_evidence(name, tmp_path):
    fitted = hra.read_fitted(unpack(f"steady/{name}.json", tmp_path))
    today = figures.generator_figures(fitted, unpack("steady/shift.csv", tmp_path))
    assert differences(FIGURES[f"steady/{name}.json"], today) == []


def test_the_generator_in_the_study_gives_the_same_evidence(tmp_path):
    with hra.open_study(unpack("steady/plant.hra", tmp_path)) as study:
        fitted = study.evidence.fitted("fatigue")
    today = figures.generator_figures(fitted, unpack("steady/shift.csv", tmp_path))
    assert differences(FIGURES["steady/fatigue.json"], today) == []


@pytest.mark.parametrize("extension", ["yaml", "xdsl", "net", "bif", "xmlbif"])
def test_a_model_file_gives_the_same_beliefs(extension, tmp_path):
    name = f"steady/crew.{extension}"
    today = figures.belief_figures(hra.read_network(unpack(name, tmp_path)))
    assert differences(FIGURES[name], today) == []


def test_a_plan_gives_the_same_results(tmp_path):
    unpack("steady/watch.yaml", tmp_path)
    hra.run_plan(unpack("steady/watch.plan.yaml", tmp_path), tmp_path / "results", workers=1)
    today = figures.plan_figures(tmp_path / "results")
    assert differences(FIGURES["steady/watch.plan.yaml"], today) == []


def test_a_support_system_gives_the_same_advice(tmp_path):
    system = hra.read_support(unpack("steady/support.json", tmp_path))
    assert differences(FIGURES["steady/support.json"], figures.support_figures(system)) == []


def test_every_stored_file_has_figures_or_is_an_input():
    with zipfile.ZipFile(ARCHIVE) as archive:
        others = set(archive.namelist()) - set(FIGURES)
    assert others == {"figures.json", "steady/shift.csv", "steady/watch.yaml"}

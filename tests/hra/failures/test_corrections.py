"""Studies that were signed with HEPs which today's rules give otherwise."""

import html
import re

import pytest

import hra
from hra.failures.corrections import EDITION
from tests.hra.analyses.test_network_means import anchored, gate
from tests.release.stored import FIGURES, unpack

# For each study: the events that move, and a word of the cause.
MOVING = {
    "time-by-name": ({"TIME-OF-DAY", "AVAILABLE-TIME"}, "name of the node"),
    "mean-by-name": ({"SA", "OMISSION", "CUE"}, "draws"),
    "error-factor-state": ({"ACT"}, "draws"),
    "distribution-replaced": ({"OP-XHE-OFF"}, "switched off"),
    "final": ({"OP-XHE-B"}, "taken as final"),
    "attached": ({"ALARMED"}, "evidence attached"),
}
STAYING = ("time-level", "model-type", "edited-import", "zero", "other-parent")


@pytest.fixture
def stored(tmp_path):
    def stored(name):
        return hra.open_study(unpack(f"faulty/{name}.hra", tmp_path)), FIGURES[f"faulty/{name}.hra"]

    return stored


def page(study, path, **options):
    source = hra.write_report(study, path, **options).read_text(encoding="utf-8")
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", source)).split())


@pytest.mark.parametrize("name", [*MOVING, *STAYING])
def test_an_approval_lapses_just_where_the_hep_has_moved(stored, name):
    study, figures = stored(name)
    moving, cause = MOVING.get(name, (set(), ""))
    with study:
        for id_, then in figures["events"].items():
            has_moved = study.failures.get(id_).hep != pytest.approx(then["hep"], rel=1e-9)
            review = study.failures.review_of(id_)
            assert (has_moved, review.status == "draft") == (id_ in moving, id_ in moving)
            assert id_ not in moving or cause in str(review)
        moves = {move.event: move for move in study.freezes.moves("Issue 1")}
        assert {id_ for id_ in moves if " > " not in id_} == moving
        assert all(cause in " ".join(move.corrections) for move in moves.values())
        with study.frozen("Issue 1") as signed:
            heps = {each.id: each.hep for each in signed.failures.all()}
            heps |= {e.name: signed.failures.joint(e).hep for e in signed.failures.combinations()}
            assert heps == pytest.approx(figures["signed"]["Issue 1"], rel=1e-9)
            assert {signed.failures.review_of(id_).status for id_ in moving} <= {"approved"}


def test_the_frozen_report_has_the_signed_figure_and_the_next_is_a_draft(stored, tmp_path, run):
    study, _ = stored("final")
    with study:
        frozen = page(study, tmp_path / "frozen.html", frozen="Issue 1")
        assert "Frozen as Issue 1, with signed HEPs that have since been corrected" in frozen
        assert re.search(r"OP-XHE-B [^|]*? as signed and since corrected approved 2.00e-02", frozen)
        assert "It was signed as 2.00e-02. The same inputs now give 1.00e+00" in frozen
        draft = page(study, tmp_path / "draft.html")
        assert ("Draft" in draft, "Approved by synthetic" in draft) == (True, False)
        assert re.search(r"OP-XHE-B [^|]*? cited value draft 1 ", draft)
        for command in (["failures", "moved", study.path, "Issue 1"], ["moved", study.path]):
            assert "taken as final" in " ".join(run(*command).out.split())
        assert run("check", study.path).code == 1
        study.failures.review("OP-XHE-B", "approved")
        study.freezes.freeze("Issue 2", checker="synthetic C", approver="synthetic D")
        assert study.failures.review_of("OP-XHE-B").status == "approved"
        assert "corrected" not in page(study, tmp_path / "again.html").split("Summary")[0]


def test_moved_gives_the_cause_without_a_sign_off(stored):
    study, _ = stored("never-frozen")
    with study:
        (lapsed,) = (each for each in study.moved(study.revision) if each.cause)
        assert (lapsed.name, lapsed.before, lapsed.after) == ("TIME-OF-DAY", "approved", "draft")
        assert "time_of_day" in lapsed.cause
        assert study.status()[-1].state == "out of date"


def test_a_review_lapses_when_a_later_edition_gives_another_hep(study, monkeypatch):
    study.failures.set("A", action_stress="high: so")
    study.failures.set("B", value=0.1, source="x")
    study.failures.review(["A", "B"], "approved")
    monkeypatch.setattr("hra.failures.reviews.EDITION", EDITION + 1)
    monkeypatch.setattr(
        "hra.methods.spar_h.method._worksheet", lambda *_: hra.Derivation("", 0.003)
    )
    assert [study.failures.review_of(each).status for each in "AB"] == ["draft", "approved"]


@pytest.mark.parametrize(
    ("name", "finding"),
    [
        ("time-level", "rated expansive"),
        ("zero", "to assess"),
        ("other-parent", "to assess"),
        ("model-type", "of which model type"),
        ("distribution-replaced", "another distribution"),
    ],
)
def test_check_finds_what_was_passed(stored, name, finding):
    study, _ = stored(name)
    with study:
        assert any(finding in each.text for each in hra.check_study(study).findings)


def test_the_history_and_the_psas_files_supply_what_was_not_stored(stored):
    study, _ = stored("edited-import")
    with study:
        assert "action experience from nominal to low" in study.failures.get("EDITED").notes[-1]
        assert study.failures.get("UNEDITED").notes == ()
        study.failures.set("EDITED")
        assert study.failures.review_of("EDITED").status == "approved"
    study, _ = stored("distribution-replaced")
    with study:
        assert study.failures.get("OP-XHE-BETA").distribution.shapes[1] == 4000
    study, _ = stored("model-type")
    with study:
        assert any("import the .ESC and .BEI files again" in n for n in study.psa.risk().notes)


def test_a_review_of_a_mean_from_other_draws_lapses_with_that_cause(study, monkeypatch):
    study.networks.add(gate({"x": anchored(1e-3, 3)}, all), "n")
    with monkeypatch.context() as earlier:
        earlier.setattr("hra.failures.reviews.EDITION", 5)
        earlier.setattr("hra.methods.drawing._common_design", lambda *_: None)
        earlier.setenv("HRA_CACHE", "off")
        use = {"node": "top", "evidence": "x=0.9 0.3", "fails": "bad=0.5; good=0.002"}
        study.failures.set("A", network="n", fails_source="x", **use)
        study.failures.review("A", "approved")
    with hra.open_study(study.path) as later:
        review = later.failures.review_of("A")
    assert (review.status, "other draws" in review.cause) == ("draft", True)

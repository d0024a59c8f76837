"""A command that stops early says what it has done, and everything knows its author."""

import warnings

import pytest

import hra
from hra.store.session import Session


def raising(error):
    def stop(*_, **__):
        raise error

    return stop


def test_an_interrupted_freeze_signs_nothing(study, run, monkeypatch):
    monkeypatch.setattr("hra.check_study", raising(KeyboardInterrupt))
    ran = run("freeze", study.path, "Issue 1")
    assert (ran.code, ran.err) == (130, "Interrupted. Nothing was changed.\n")
    assert not study.freezes.all()


@pytest.mark.parametrize(("error", "code"), [(KeyboardInterrupt, 130), (MemoryError, 2)])
def test_a_stop_after_the_commit_says_what_was_stored(study, run, monkeypatch, error, code):
    monkeypatch.setattr("tui.cli.study.say", raising(error))
    ran = run("freeze", study.path, "Issue 1", "--reason", "for the review")
    assert ran.code == code
    assert "plant.hra has stored: Freeze the study as Issue 1." in ran.err
    assert "Nothing was changed" not in ran.err
    assert (study.history()[-1].reason, list(study.freezes.all())) == (
        "for the review",
        ["Issue 1"],
    )


def test_an_interrupt_during_the_commit_is_not_taken_for_none(study, run, monkeypatch):
    execute = Session._run

    def interrupted(self, sql, *values):
        rows = execute(self, sql, *values)
        if sql == "COMMIT":
            raise KeyboardInterrupt
        return rows

    monkeypatch.setattr(Session, "_run", interrupted)
    ran = run("describe", study.path, "--title", "New")
    assert (ran.code, "has stored" in ran.err, study.about.title) == (130, True, "New")


def test_the_author_comes_from_the_variable_on_every_way_in(tmp_path, monkeypatch, write):
    monkeypatch.setenv("HRA_AUTHOR", " Made Up ")
    model = write("m.yaml", "nodes: {a: {states: [x, y], table: [0.5, 0.5]}}")
    with hra.study_of_model(model, tmp_path) as study:
        assert {each.author for each in study.history()} == {"Made Up"}
    for given, author in ((None, "Made Up"), ("Other", "Other")):
        with hra.open_study(study.path, given) as again:
            assert again.author == author


@pytest.mark.filterwarnings("always")
def test_a_warning_is_one_plain_line(study, run, monkeypatch):
    monkeypatch.setattr("tui.cli.study.show", lambda *_: warnings.warn("Look.", stacklevel=1))
    assert run("history", study.path) == (0, "", "Warning: Look.\n")

"""Suggestions that are kept between runs are never old, and give no word away."""

import random

import pytest

import hra
from event_reports import suggestions
from hra.base import state_folder

WORDS = ["valve", "pump", "unclear", "training", "drill", "alarm", "tired", "rushed", "zirconium"]


@pytest.fixture(autouse=True)
def everything_is_kept(monkeypatch):
    monkeypatch.setattr("hra.ratings.shelf.LEAST_SECONDS", 0)


@pytest.fixture
def rated(study):
    draw = random.Random(1)
    texts = {f"REPORT-{n}": " ".join(draw.choices(WORDS, k=12)) for n in range(30)}
    study.reports.add([hra.Report(id=id_, text=text) for id_, text in texts.items()])
    with study.action("Rate"):
        for id_, text in [*texts.items()][:24]:
            study.ratings.rate(id_, "procedures", 1 if "unclear" in text else 4, rater="ann")
    return study


def suggested(path):
    with hra.open_study(path) as study:
        suggester = study.suggestions.learn()
        of_each = [suggester.suggest(report) for report in study.reports.all()]
        return (
            of_each,
            suggester.quality,
            study.suggestions.queue(suggester, study.reports.search()),
        )


def forget():
    for entry in state_folder().glob("cache/ratings/*"):
        entry.unlink()


@pytest.fixture
def work(monkeypatch):
    """Each time that texts are learnt, or that many factors fitted."""
    done, learn, solve = [], suggestions.learn_texts, suggestions.solve
    monkeypatch.setattr(suggestions, "learn_texts", lambda *a: done.append("texts") or learn(*a))
    monkeypatch.setattr(suggestions, "solve", lambda *a: done.append(len(a[1])) or solve(*a))
    return done


def test_only_what_read_a_change_is_learnt_again(rated, work):
    first = suggested(rated.path)
    assert (suggested(rated.path), work) == (first, ["texts", 11])
    rated.ratings.rate("REPORT-1", "stress", 1, rater="ann")
    suggested(rated.path)
    assert work[2:] == [1]


def test_a_sample_stays_when_a_report_outside_it_is_rated_or_imported(rated, work, monkeypatch):
    monkeypatch.setattr("hra.ratings.suggestions.MOST_RATED", 10)
    sample = rated.suggestions.learn().learnt_from
    outside = next(f"REPORT-{n}" for n in range(24) if f"REPORT-{n}" not in sample)
    rated.ratings.rate(outside, "procedures", None, rater="ann")
    rated.reports.add([hra.Report(id="NEW", text="pump pump alarm drill")])
    assert (rated.suggestions.learn().learnt_from, len(sample)) == (sample, 10)
    assert work == ["texts", 11]


def test_each_change_to_what_was_learnt_from_is_learnt(rated):
    edits = [
        lambda: rated.ratings.rate("REPORT-1", "procedures", 2, rater="ann"),
        lambda: rated.ratings.rate("REPORT-2", "procedures", 3, rater="bob"),
        lambda: rated.team.settle("REPORT-2", "procedures", 2, "Read again"),
        lambda: rated.reports.exclude("REPORT-3", "No human action"),
        lambda: rated.reports.add([hra.Report(id="NEW", text="pump pump alarm drill")]),
        rated.undo,
        lambda: rated.ratings.rate("REPORT-27", "stress", 1, rater="ann"),
    ]
    rated.ratings.rate("REPORT-1", "procedures", 5, rater="ann")
    before = suggested(rated.path)
    for edit in edits:
        edit()
        after = suggested(rated.path)
        assert rated.suggestions.learn().quality == after[1]
        forget()
        assert before != after == suggested(rated.path)
        before = after


def test_a_damaged_entry_is_worked_out_again_and_none_holds_a_word(rated):
    first = suggested(rated.path)
    entries = list(state_folder().glob("cache/ratings/*"))
    assert len(entries) == 2
    for entry in entries:
        content = entry.read_bytes()
        held = content.replace(b"\0", b"")
        assert not any(word in held for word in (b"zircon", b"REPORT", b"unclea", b"NUMPY"))
        for damaged in (content[:500], b"", content[:2000] + bytes(300) + content[2300:]):
            entry.write_bytes(damaged)
            assert suggested(rated.path) == first

"""Suggestions that are kept between runs are never old, and give no word away."""

import random
import zipfile

import numpy as np
import pytest

import hra
from event_reports.suggestions import _inverse, _inverse_among
from event_reports.text_space import TextSpace, _plain, _terms
from hra.base import state_folder
from hra.ratings.suggestions import Suggestions

WORDS = ["valve", "pump", "unclear", "training", "drill", "alarm", "tired", "rushed", "zirconium"]


@pytest.fixture(autouse=True)
def everything_is_kept(monkeypatch):
    monkeypatch.setattr("hra.store.saved.LEAST_SECONDS", 0)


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


def test_a_second_run_does_not_learn_again_and_suggests_the_same(rated, monkeypatch):
    first = suggested(rated.path)
    monkeypatch.setattr(Suggestions, "_learn", lambda *_: pytest.fail("It learnt again."))
    assert suggested(rated.path) == first


def test_each_change_to_what_was_learnt_from_is_learnt(rated, tmp_path):
    edits = [
        lambda: rated.ratings.rate("REPORT-1", "procedures", 2, rater="ann"),
        lambda: rated.ratings.rate("REPORT-2", "procedures", 3, rater="bob"),
        lambda: rated.team.settle("REPORT-2", "procedures", 2, "Read again"),
        lambda: rated.reports.exclude("REPORT-3", "No human action"),
        lambda: rated.reports.add([hra.Report(id="NEW", text="pump pump alarm drill")]),
        rated.undo,
    ]
    rated.ratings.rate("REPORT-1", "procedures", 5, rater="ann")
    before = suggested(rated.path)
    for edit in edits:
        edit()
        after = suggested(rated.path)
        forget()
        assert before != after == suggested(rated.path)
        before = after


def test_a_damaged_entry_is_worked_out_again_and_none_holds_a_word(rated):
    first = suggested(rated.path)
    (entry,) = state_folder().glob("cache/ratings/*")
    with zipfile.ZipFile(entry) as archive:
        held = b"".join(map(archive.read, archive.namelist())).replace(b"\0", b"")
    assert not any(word in held for word in (b"zircon", b"REPORT", b"unclea"))
    content = bytearray(entry.read_bytes())
    for damaged in (content[:500], b"", content[:2000] + bytes(300) + content[2300:]):
        entry.write_bytes(damaged)
        assert suggested(rated.path) == first


def test_words_are_weighed_as_scikit_learn_does():
    from sklearn.feature_extraction.text import TfidfVectorizer

    draw = random.Random(2)
    texts = [" ".join(draw.choices(WORDS, k=draw.randint(1, 9))) for _ in range(20)]
    space, placed = TextSpace.learnt(texts[:15], hra.read_taxonomy("eleven"), 1)
    theirs = TfidfVectorizer(analyzer=_terms, sublinear_tf=True, min_df=2)
    theirs.fit(map(_plain, texts[:15]))
    expected = theirs.transform(map(_plain, texts)).toarray()
    assert space.place(texts).words.toarray() == pytest.approx(expected)
    assert placed.words.toarray() == pytest.approx(expected[:15])


@pytest.mark.parametrize("count", [0, 3, 10, 12])
def test_the_inverse_of_a_part_follows_from_that_of_the_whole(count):
    draw = np.random.default_rng(3)
    root, rows = draw.normal(size=(12, 12)), np.sort(draw.permutation(12)[:count])
    kernel = root @ root.T + np.eye(12)
    expected = np.linalg.inv(kernel[np.ix_(rows, rows)])
    assert _inverse_among(kernel, _inverse(kernel), rows) == pytest.approx(expected)

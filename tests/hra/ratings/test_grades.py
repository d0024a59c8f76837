"""The table of grades holds what the ratings do when each is read in full."""

import random
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

import hra
from event_reports.consensus import Decision, value_of_record
from event_reports.grades import VALUES
from hra.ratings.grade_reader import _as_written
from hra.store.kinds import Address
from tests.hra.store.test_stored_meaning import store_as_newer

# It looks like the end of a mark, and the next one.
QUOTE = 'so","suggested":null},"stress":{"grade":1,"quote":"é \\'


def assert_as_in_full(study):
    ratings = study.ratings
    for rater in ratings.raters():
        grades, expected = ratings.grades(rater), ratings.by_event(rater)
        assert list(grades.events) == list(expected)
        for row, rating in zip(grades.rows.tolist(), expected.values(), strict=True):
            marks = [rating.marks.get(factor) for factor in ratings.taxonomy.ids]
            values = [*(mark and mark.grade for mark in marks), rating.failure]
            assert ([VALUES[code] for code in row[:-1]], row[-1]) == (values, rating.synthetic)
    listed = Counter(each.report for each in study.team.disagreements() if each.is_open)
    assert (ratings.open_disputes(), ratings.open_count()) == (listed, listed.total())
    return listed.total()


def test_the_grades_and_the_open_disagreements_follow_any_edit(study):
    draw, ids = random.Random(4), [f"R{n}" for n in range(6)]
    revised = {"R4": "R0", "R5": "R0"}
    study.reports.add([hra.Report(id=id_, text=QUOTE, revises=revised.get(id_)) for id_ in ids])
    raters, factors = ["ann", "bob", "cy"], ["stress", "training"]
    for id_ in ("R2", "R5"):
        given = {"stress": hra.Mark(grade=0)}
        study.ratings.add(hra.Rating(rater="consensus", report=id_, marks=given, synthetic=True))

    def rate(id_):
        grade, quote = draw.choice([0, 1, 2, 3, "adverse", None]), draw.choice([None, None, QUOTE])
        study.ratings.rate(id_, draw.choice(factors), grade, quote, rater=draw.choice(raters))

    def tag(id_):
        level = draw.choice(["perception", "unspecified", "none"])
        study.ratings.tag(id_, level, rater=draw.choice(raters))

    def make_up(id_):
        rating = study.ratings.get(id_, draw.choice(raters))
        study.ratings.add(rating.model_copy(update={"synthetic": not rating.synthetic}))

    edits = [
        *[rate] * 10,
        *[tag] * 2,
        make_up,
        *[lambda id_: study.team.settle(id_, draw.choice(factors), 2, "Talked over")] * 3,
        lambda id_: study.team.settle(id_, "failure", "projection", "Talked over"),
        lambda id_: study.reports.exclude(id_, "Not ours"),
        *[study.reports.include] * 2,
        lambda _: study.team.convene(draw.sample(raters, draw.choice([2, 3]))),
    ]
    counts = set()
    study.ratings.rate("R1", "stress", 1, rater="ann")
    study.ratings.rate("R1", "stress", 2, rater="bob")
    for _ in range(120):
        try:
            draw.choice(edits)(draw.choice(ids))
        except hra.HraError:
            continue
        counts.add(assert_as_in_full(study))
    assert len(counts) > 4


@pytest.mark.parametrize(
    ("values", "decided_on", "given", "expected"),
    [
        ({"a": 1, "b": "adverse"}, None, None, 1),
        ({"a": 1, "b": 2}, None, None, None),
        ({"a": 1, "b": 2}, None, 0, 0),
        ({"a": 1, "b": 2}, {"a": 1, "b": 2}, 0, 5),
        ({"a": 1, "b": 3}, {"a": 1, "b": 2}, 0, None),
        ({"a": 2, "b": 2}, {"a": 1, "b": 2}, None, 2),
        ({}, {"a": 1, "b": 2}, 4, 4),
    ],
)
def test_the_value_of_record(values, decided_on, given, expected):
    decision = decided_on and Decision(value=5, reason="", originals=decided_on, by="lead")
    assert value_of_record(values, decision, given) == expected


def test_a_rating_with_every_field_is_known_without_parsing_it():
    source = {"file": 'a "b".csv', "sha256": "0", "layout": "--skip 1", "folder": "f"}
    marks = {"a-b": {"grade": "adverse", "quote": QUOTE, "suggested": 1e-7}, "é": {"grade": 0}}
    rating = hra.Rating(rater="x", report="y", marks=marks, failure="none", source=source)
    match = _as_written(("a-b", "stress", "é")).fullmatch(rating.model_dump_json().encode())
    assert match.groups() == (b'"adverse"', None, b"0", b'"none"', b"false")


def test_one_in_another_layout_is_read_and_a_newer_or_damaged_one_refused(study):
    study.reports.add([hra.Report(id="R", text="A valve was shut.")])
    study.ratings.rate("R", "stress", 2, rater="ann")
    study.ratings.rate("R", "stress", 3, rater="bob")
    store_as_newer(study, address := Address("rating", "ann", "R"))
    assert assert_as_in_full(study) == 1
    store_as_newer(study, address, withdrawn=True)
    with pytest.raises(hra.HraError, match="needs a newer version"):
        study.ratings.grades("ann")
    with closing(sqlite3.connect(study.path)) as file, file:
        file.execute("""UPDATE documents SET body = replace(body, '"grade":3', '"grade":4')""")
    with hra.open_study(study.path) as again, pytest.raises(hra.HraError, match="damaged"):
        again.ratings.grades("bob")

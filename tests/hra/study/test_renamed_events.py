"""A renamed event is compared with itself. All numbers are made up."""

import pytest
from pytest import approx


@pytest.fixture
def signed(study):
    study.failures.set("A", value=0.01, source="made up")
    study.failures.set("B", value=0.02, source="made up")
    study.failures.combine(["B", "A"], ["complete"], reason="made up")
    study.freezes.freeze("Issue 1")
    return study


def moves(study):
    return {(m.was, m.event): (m.before, m.after) for m in study.freezes.moves("Issue 1")}


def test_a_new_id_hides_no_move(signed, run):
    since = signed.revision
    signed.failures.rename("B", "Y")
    assert moves(signed) == {}
    with signed.action("Rename it again, and raise it"):
        signed.failures.rename("Y", "Z")
        signed.failures.set("Z", value=0.03)
    rise = approx((0.02, 0.03))
    assert moves(signed) == {("B", "Z"): rise, ("B > A", "Z > A"): rise}
    heps = {m.name: (m.before, m.after) for m in signed.moved(since) if "HEP" in m.kind}
    assert heps == {"Z (was B)": rise, "Z > A (was B > A)": rise}
    assert "Z (was B)" in run("failures", "moved", signed.path, "Issue 1").out
    signed.undo()
    signed.undo()
    assert moves(signed) == {}


def test_ids_that_are_exchanged_or_used_again(signed):
    for old, new in ("AX", "BA", "XB"):
        signed.failures.rename(old, new)
    assert moves(signed) == {}
    signed.failures.rename("A", "Z")
    signed.failures.set("A", value=0.5, source="made up")
    signed.failures.rename("A", "Y")
    assert moves(signed) == {("", "Y"): (None, 0.5)}


def test_taking_a_removed_events_id_does_not_hide_the_removal(signed):
    signed.failures.remove("B")
    signed.failures.rename("A", "B")
    assert moves(signed) == {
        ("", "A"): (0.01, None),
        ("", "B"): (0.02, 0.01),
        ("", "B > A"): (approx(0.02), None),
    }


def test_it_says_which_reviews_lapse(signed):
    assert signed.failures.rename("A", "X") == []
    signed.failures.review(["B", "B > X"])
    since = signed.revision
    (note,) = signed.failures.rename("B", "Z")
    assert note.startswith("B was checked, B > X was checked.")
    reviews = {m.name: (m.before, m.after) for m in signed.moved(since) if m.kind == "Review"}
    assert reviews == dict.fromkeys(["Z (was B)", "Z > X (was B > X)"], ("checked", "draft"))


def test_an_edit_names_a_combination_without_a_false_order(signed):
    signed.failures.combine(["B", "A"], ["low"], reason="made up")
    (edit,) = signed.edits_since("Issue 1")
    assert edit.text.startswith("The combination of A, B: ")

"""Consistency, comments, signatures, and changes to what is approved."""

import shutil

import pytest

import hra


def spar_h(study, id_, window, **levels):
    times = {"window": window, "delay": 0, "decide": 4, "act": 6}
    sources = {f"{key}_source": "a run" for key in times}
    factors = {f"action_{name}": f"{level}: made up" for name, level in levels.items()}
    return study.failures.set(id_, action="yes", **times, **sources, **factors)


def signed(study, author, status):
    with hra.open_study(study.path, author) as theirs:
        theirs.failures.review("H", status)


@pytest.fixture
def event(study):
    return study.failures.set("H", value=0.01, source="made up")


def test_a_harder_task_with_a_lower_hep_is_flagged(study, run):
    spar_h(study, "EASY", 40, stress="high")
    spar_h(study, "HARDER", 30, stress="high", complexity="moderate")
    assert [row.flags for row in study.notebook.consistency()] == [(), ()]

    spar_h(study, "ODD", 20, stress="high", complexity="moderate", ergonomics="poor")
    study.failures.set("ODD", value=1e-4, source="made up", method="value")
    rows = run("failures", "consistency", study.path, "--json").json
    assert [(row["event"], row["margin"]) for row in rows] == [
        ("HARDER", 20),
        ("EASY", 30),
        ("ODD", 10),
    ]
    assert rows[2]["easier"] == "HARDER"
    assert "less time to spare" in rows[2]["flags"][0]
    assert rows[2]["others"] == {"spar_h": pytest.approx(0.04 / 1.039)}


def test_a_comment_is_open_until_it_is_answered(study, event, run):
    run("failures", "comment", study.path, "H", "Why so low?", "--author", "checker")
    assert [p.where for p in hra.check_study(study).findings if p.kind == "open comment"] == ["H"]
    with pytest.raises(hra.HraError, match="cannot be approved until"):
        study.failures.review("H", "approved")

    run("failures", "answer", study.path, "H", "1", "It is drilled.")
    study.failures.rename("H", "K")
    (thread,) = run("failures", "comments", study.path, "--json").json
    assert (thread["event"], thread["open"]) == ("K", False)
    assert thread["remarks"][0]["by"] == "checker"
    assert study.failures.comment("K", "How often?", thread=1).is_open


def test_comments_from_two_copies_are_all_kept(study, event, tmp_path):
    with hra.open_study(shutil.copy(study.path, tmp_path / "copy.hra"), "checker") as copy:
        copy.failures.comment("H", "Theirs")
    study.failures.comment("H", "Ours")
    study.team.merge(tmp_path / "copy.hra")
    assert {thread.remarks[0].text for thread in study.failures.threads()} == {"Ours", "Theirs"}


def test_the_checker_and_the_approver_are_both_kept(study, event):
    signed(study, "checker", "checked")
    signed(study, "approver", "approved")
    text = str(study.failures.review_of("H"))
    assert "checker" in text
    assert "approver" in text
    assert not [p for p in hra.check_study(study).findings if "own work" in p.text]


def test_approving_ones_own_work_is_flagged(study, event):
    study.failures.review("H", "approved")
    assert [p.text for p in hra.check_study(study).findings if "own work" in p.text] == [
        f"{study.author} approved their own work."
    ]


@pytest.mark.parametrize(
    "change",
    [
        lambda failures, reason: failures.set("H", reason, value=0.02),
        lambda failures, reason: failures.rename("H", "K", reason),
        lambda failures, reason: failures.remove("H", reason),
        lambda failures, reason: failures.clear("H", "value", reason),
    ],
)
def test_a_change_to_an_approved_event_needs_its_reason(study, event, change):
    signed(study, "approver", "approved")
    with pytest.raises(hra.HraError, match="approved by approver"):
        change(study.failures, "")
    assert study.failures.review_of("H").status == "approved"
    change(study.failures, "New data")
    assert study.history(1)[-1].reason == "New data"

"""From real reports and a real recording to a signed HEP, and what moves it then."""

from tests.hra.ratings.test_whole_model import answer_all, rate

EVENT = {"node": "sa", "slice": "6", "fails": "lost=0.2; kept=0.001", "fails_source": "Synthetic"}


def moved_by(study, change):
    """The causes of the HEP's move, which are those of its approval's lapse too."""
    study.failures.review("H", "approved")
    since, before = study.revision, study.failures.get("H").hep
    change()
    moves = {move.kind: move for move in study.moved(since) if move.name == "H"}
    assert (moves["HEP"].before, moves["HEP"].after) == (before, study.failures.get("H").hep)
    assert (moves["Review"].before, moves["Review"].after) == ("approved", "draft")
    assert moves["Review"].causes == moves["HEP"].causes
    return moves["HEP"].causes


def test_a_rating_a_comparison_and_a_recording_are_each_named(study, corpus, run):
    study.reports.import_files(*sorted((corpus / "reports" / "asrs").glob("approach*")))
    study.structure.build()
    answer_all(study, run)
    study.failures.set("H", **EVENT)

    def attach(person, replace=True):
        file = corpus / "signals" / "empatica-e4" / person / "EDA.csv"
        study.evidence.attach(
            "eda-stress", file, "stress", name="eda", any_length=True, replace=replace
        )

    attach("S02", replace=False)
    study.failures.choose_recordings("H", True, "The drill")
    assert not any(table.recipe.is_illustrative for table in study.networks.get().spec.tables())
    assert moved_by(
        study, lambda: study.ratings.rate("1716071", "teamwork", 0, rater="ASRS analysts")
    ) == ("The rating of report 1716071 by ASRS analysts: teamwork from adverse to not mentioned.",)
    compare, (expert,) = study.judgments.compare, study.judgments.experts()
    (cause,) = moved_by(study, lambda: compare("team", "teamwork", "organization", 3, expert))
    assert cause.endswith("in the judgment team: teamwork over organization from 1 to 3.")
    (cause,) = moved_by(study, lambda: attach("S03"))
    assert cause.startswith("The recording eda (network From the factors): replaced by other data")
    first, *_, behind = run("moved", study.path).out.split("\n\n")[:2]
    assert ("approved" in first, behind) == (True, f"Behind H: {cause}")


def test_what_the_hep_did_not_read_is_no_cause_and_the_hep_says_so(study, write, run):
    rate(study, write)
    study.structure.build()
    answer_all(study, run)
    study.failures.set("H", **EVENT)

    def change():
        study.ratings.rate("E1", "training", 1, rater="bob")
        study.failures.set("other", action="yes")
        study.failures.set("H", "Revised", fails="lost=0.3; kept=0.001")

    assert moved_by(study, change) == (
        "The failure event H: fails from lost=0.2; kept=0.001 to lost=0.3; kept=0.001.",
    )
    notes = " ".join(study.failures.get("H").notes)
    assert "The ratings by bob are not in its tables, which follow those by ann." in notes


def test_many_changes_of_one_kind_are_counted(study, write, run):
    rate(study, write)
    study.structure.build()
    answer_all(study, run)
    study.failures.set("H", **EVENT)
    good = [id_ for id_, r in study.ratings.by("ann").items() if r.marks["training"].grade > 2]
    causes = moved_by(
        study, lambda: [study.ratings.rate(i, "training", 1, rater="ann") for i in good[:8]]
    )
    assert (len(causes), causes[-1]) == (4, "5 more of the kind “rating” changed.")

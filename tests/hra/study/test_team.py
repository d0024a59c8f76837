"""Blind copies, merging, consensus and the workbook."""

import shutil
import zipfile

import pytest
from python_calamine import CalamineWorkbook

import hra

TEXT = "The step did not name the train. The crew was rushed."


@pytest.fixture
def lead(study):
    study.reports.add(
        [hra.Report(id=f"0{n}", text=f"{TEXT} Case {n}.", date="2020") for n in range(4)]
    )
    return study


def grades(study, rater, factor="training"):
    return {
        e: r.marks[factor].grade
        for e, r in study.ratings.by_event(rater).items()
        if factor in r.marks
    }


def sheets(path):
    book = CalamineWorkbook.from_path(path)
    return {
        n: book.get_sheet_by_name(n, load_merged_cells=False).to_python() for n in book.sheet_names
    }


def plain_copy(study, name):
    return hra.open_study(shutil.copy(study.path, study.path.with_name(f"{name}.hra")), name)


def test_two_raters_copies_merge_disagree_and_reach_consensus(lead, run, tmp_path, pdf_text):
    for rater, given in (("ann", "1234"), ("bob", "1244")):
        copy = tmp_path / f"{rater}.hra"
        assert run("team", "copy", lead.path, "--rater", rater, "-o", copy).code == 0
        for n, grade in enumerate(given):
            run(
                "ratings", "set", copy, f"0{n}", "training", grade, "--quote", "the crew was rushed"
            )
    merged = run(
        "team", "merge", lead.path, tmp_path / "ann.hra", tmp_path / "bob.hra", "--json"
    ).json
    assert [each["ratings"] for each in merged] == [{"ann": 4}, {"bob": 4}]
    assert "Name one with --rater" in run("factor", lead.path).err
    kappa = run("team", "agreement", lead.path, "--json").json["factors"]["training"]["grade"][
        "kappa"
    ]
    # One squared step observed in four, against 3 expected for each.
    assert kappa["value"] == pytest.approx(1 - 0.25 / 3)
    (open_,) = run("team", "queue", lead.path, "--json").json
    assert (open_["report"], open_["values"], open_["open"]) == ("02", {"ann": 3, "bob": 4}, True)
    assert lead.status()[0].state == "needs input"
    assert "needs its reason" in run("team", "settle", lead.path, "02", "training", 3).err
    run("team", "settle", lead.path, "02", "training", 3, "--reason", "no drill is cited")
    assert grades(lead, "consensus") == {"00": 1, "01": 2, "02": 3, "03": 4}
    assert grades(lead, "bob")["02"] == 4
    assert lead.ratings.get("02", "consensus").marks["training"].quote == "The crew was rushed"
    assert (lead.ratings.choose_rater(), lead.status()[0].state) == ("consensus", "done")
    text = pdf_text(hra.write_report(lead, tmp_path / "r.pdf"))
    for words in ("bob.hra", "4 rated by ann", "0.917", "ann: 3; bob: 4 3 no drill is cited"):
        assert words in text


def test_a_decision_lapses_when_a_rating_changes_and_an_open_one_is_unrated(lead):
    for rater, grade in (("ann", 1), ("bob", 4)):
        lead.ratings.rate("00", "training", grade, rater=rater)
    lead.ratings.rate("01", "training", "adverse", rater="ann")
    lead.ratings.rate("01", "training", 2, rater="bob")
    lead.ratings.rate("02", "training", 0, rater="bob")
    lead.team.convene()
    assert grades(lead, "consensus") == {"01": 2, "02": 0}
    before = lead.ratings.fingerprint("consensus")
    lead.team.settle("00", "training", 2, "between")
    assert (grades(lead, "consensus")["00"], lead.ratings.fingerprint("consensus") != before) == (
        2,
        True,
    )
    lead.ratings.rate("00", "training", 5, rater="cy")
    assert "00" not in grades(lead, "consensus")
    assert "1 disagreement(s) are open" in lead.ratings.cautions("consensus")[0]
    with pytest.raises(hra.HraError, match="follows from the raters"):
        lead.ratings.rate("00", "training", 3, rater="Consensus")


def test_tags_are_settled_as_grades_are(lead):
    for report, tags in (
        ("00", ("perception", "projection")),
        ("01", ("unspecified", "projection")),
    ):
        for rater, tag in zip(("ann", "bob"), tags, strict=True):
            lead.ratings.tag(report, tag, rater)
    assert [(each.report, each.item) for each in lead.team.disagreements()] == [("00", "failure")]
    lead.team.settle("00", "failure", "comprehension", "it was seen")
    assert [r.failure for r in lead.ratings.by_event("consensus").values()] == [
        "comprehension",
        "projection",
    ]


def test_a_blind_copy_holds_nothing_of_the_others(lead, tmp_path):
    source = {"file": "a.csv", "sha256": "", "format": "NASA ASRS"}
    coded = hra.Report(
        id="9", title="Sleepy crew", text=TEXT, codes=("Human Factors: Fatigue",), source=source
    )
    lead.reports.add([coded, hra.Report(id="8", text=TEXT, details={"cause": "secretive"})])
    lead.ratings.rate("00", "training", 1, rater="secretive")
    lead.ratings.rate("01", "training", 5, rater="ann")
    lead.reports.exclude("03", "a drill")
    assert lead.team.copy_for("ann", tmp_path / "ann.hra") == 5
    content = (tmp_path / "ann.hra").read_bytes()
    assert not any(
        word in content
        for word in (b"secretive", b"Sleepy", b'Factors: Fatigue"],"rev', b"ASRS analysts")
    )
    with hra.open_study(tmp_path / "ann.hra") as copy:
        assert (copy.ratings.raters(), copy.reports.get("9").codes) == ({"ann": 1}, ())
        copy.ratings.rate("9", "attention", 2)
    lead.ratings.rate("01", "training", 4, rater="ann")
    lead.team.merge(tmp_path / "ann.hra")
    assert (grades(lead, "ann"), grades(lead, "ann", "attention")) == ({"01": 4}, {"9": 2})
    assert lead.reports.get("9") == coded
    with pytest.raises(hra.HraError, match="may hold a rater's work"):
        lead.team.copy_for("ann", tmp_path / "ann.hra")


def test_merging_again_back_and_after_undo_loses_nothing(lead):
    with plain_copy(lead, "ann") as ann:
        ann.ratings.rate("00", "training", 1)
        ann.reports.add([hra.Report(id="new", text="A pump.")])
        ann.reports.exclude("03", "a drill")
        ann.networks.import_template("situation-awareness")
        lead.ratings.rate("00", "stress", 2, rater="ann")
        before = lead.content_hash()
        lead.team.merge(ann.path)
        lead.undo()
        assert lead.content_hash() == before
        lead.team.merge(ann.path)
        revision = lead.revision
        assert (lead.team.merge(ann.path)[0].actions, lead.revision) == ((), revision)
        assert set(lead.ratings.get("00", "ann").marks) == {"training", "stress"}
        assert (lead.reports.search("pump"), list(lead.reports.excluded())) == (["new"], ["03"])
        assert len(lead.networks.names()) == 1
        ann.ratings.rate("00", "training", 2)
        ann.ratings.rate("01", "training", 5)
        lead.team.merge(ann.path)
        ann.ratings.rate("01", "training", None)
        ann.team.merge(lead.path)
        lead.team.merge(ann.path)
        for each in (lead, ann):
            assert each.ratings.raters() == {"ann": 1}
            assert {f: m.grade for f, m in each.ratings.get("00", "ann").marks.items()} == {
                "training": 2,
                "stress": 2,
            }


def test_what_a_copy_undoes_of_this_study_s_work_stays(lead):
    lead.ratings.rate("00", "training", 1)
    with plain_copy(lead, "ann") as ann:
        ann.undo()
        ann.ratings.rate("01", "training", 2)
        ann.ratings.rate("02", "training", 3)
        ann.undo()
        assert "stays here" in lead.team.merge(ann.path)[0].notes[0]
    assert (grades(lead, "tester"), grades(lead, "ann")) == ({"00": 1}, {"01": 2})


def test_two_people_under_one_name_are_kept_apart(lead):
    with plain_copy(lead, "laptop") as other:
        for study, given in ((lead, "12"), (other, "145")):
            for n, grade in enumerate(given):
                study.ratings.rate(f"0{n}", "training", grade, rater="root")
        with pytest.raises(hra.HraError, match=r"root, 01, training \(2 here, 4 there\)"):
            lead.team.merge(other.path)
        for side, grade in (("here", 2), ("copy", 4)):
            lead.team.merge(other.path, conflicts=side)
            assert grades(lead, "root") == {"00": 1, "01": grade, "02": 5}
            lead.undo()
        (merge,) = lead.team.merge(other.path, conflicts="apart")
    assert "kept whole" in merge.notes[0]
    assert grades(lead, "root") == {"00": 1, "01": 2}
    assert grades(lead, "root (laptop)") == {"00": 1, "01": 4, "02": 5}


def test_a_study_with_other_reports_under_the_same_ids_is_refused(lead, tmp_path):
    with hra.create_study(tmp_path / "other.hra", "ann") as other:
        other.reports.add([hra.Report(id="00", text="Another event.")])
        other.ratings.rate("00", "training", 1)
    with pytest.raises(hra.HraError, match="00 is one report here and another"):
        lead.team.merge(other.path)
    assert not lead.ratings.raters()


def test_a_workbook_goes_out_and_comes_back_with_quotations_tags_and_scope(
    lead, tmp_path, workbook
):
    lead.team.copy_for("ann", tmp_path / "out.xlsx")
    out = sheets(tmp_path / "out.xlsx")
    header, rows = out["Ratings"][2], out["Ratings"][3:]

    def filled(quote):
        typed = {
            "procedures": 2,
            "procedures quotation": quote,
            "failure": "Perception",
            "stress": 0,
        }
        for name, value in typed.items():
            rows[0][header.index(name)] = value
        rows[1][header.index("out of scope")] = "a drill"
        return workbook("final v2.xlsx", **out)

    with pytest.raises(hra.HraError, match="row 4, the quotation for procedures: 00 does not hold"):
        lead.team.merge(filled("never said"))
    lead.team.merge(filled("did not  name the train"))
    rating = lead.ratings.get("00", "ann")
    assert (rating.marks["procedures"].quote, rating.failure) == (
        "did not name the train",
        "perception",
    )
    assert (lead.ratings.raters(), lead.reports.excluded()["01"].reason) == ({"ann": 1}, "a drill")


def test_a_returned_workbook_undoes_no_correction_and_is_never_overwritten(
    lead, tmp_path, workbook
):
    lead.ratings.rate("00", "training", 2, "the train", "bob")
    lead.team.copy_for("bob", tmp_path / "bob.xlsx")
    lead.ratings.rate("00", "training", 4, "The crew", "Bob")
    lead.ratings.rate("01", "stress", 3, rater="bob")
    out = sheets(tmp_path / "bob.xlsx")
    header, second = out["Ratings"][2], out["Ratings"][4]
    second[header.index("stress")], second[header.index("out of scope")] = 1, "a drill"
    back = workbook("back.xlsx", **out)
    with pytest.raises(hra.HraError, match="01, stress"):
        lead.team.merge(back)
    lead.team.merge(back, conflicts="copy")
    lead.reports.include("01")
    lead.team.merge(back)
    assert lead.ratings.get("00", "bob").marks["training"] == hra.Mark(grade=4, quote="The crew")
    assert grades(lead, "bob", "stress") == {"01": 1}
    with pytest.raises(hra.HraError, match="someone's work"):
        hra.export_study(lead, back)
    assert hra.export_study(lead, hra.export_study(lead, tmp_path / "all.xlsx")).exists()
    second[header.index("text")] = "Another event."
    with pytest.raises(hra.HraError, match="01 has another text"):
        lead.team.merge(workbook("other.xlsx", **out))


def test_ratings_of_an_undone_merge_can_come_through_another_copy(lead):
    with plain_copy(lead, "ann") as ann:
        ann.ratings.rate("00", "training", 2)
    lead.team.merge(ann.path)
    lead.undo()
    with plain_copy(lead, "go-between") as other:
        other.team.merge(ann.path)
    lead.team.merge(other.path)
    assert grades(lead, "ann") == {"00": 2}


def test_the_export_has_every_rating_and_table_with_numbers_in_full(demo, tmp_path, run):
    demo.reports.add(
        [hra.Report(id="=1+1", text='=HYPERLINK("x") http://example.org ' + "long " * 9000)]
    )
    demo.ratings.rate("=1+1", "training", 1, "=HYPERLINK", rater="@ann")
    assert run("export", demo.path, "-o", tmp_path / "all.xlsx").code == 0
    book = sheets(tmp_path / "all.xlsx")
    assert ["=1+1", "@ann", "training", 1, "=HYPERLINK", ""] in book["Quotations"]
    assert book["Reports"][-1][3].endswith("(cut to fit the cell)")
    with zipfile.ZipFile(tmp_path / "all.xlsx") as archive:
        assert not any(
            b"<f>" in archive.read(n) or b"<hyperlink" in archive.read(n)
            for n in archive.namelist()
        )
    found = demo.analyses.run_factors(next(iter(demo.analyses.reported_factors().values())))
    (eigenvalues,) = (rows for name, rows in book.items() if "Eigenvalues" in name)
    assert [row[1] for row in eigenvalues[3:]] == pytest.approx(
        found.eigenvalues.tolist(), rel=1e-14
    )
    assert "synthetic" in str(book["Contents of the export"])
    with hra.create_study(tmp_path / "again.hra") as again:
        again.reports.add(demo.reports.all())
        again.ratings.import_table(tmp_path / "all.xlsx", sheet="Ratings")
        for rater in demo.ratings.raters():
            assert [r.marks for r in again.ratings.by_event(rater).values()] == [
                r.marks for r in demo.ratings.by_event(rater).values()
            ]


def test_an_expert_who_is_merged_again_gets_no_further_vote(lead):
    lead.networks.import_template("situation-awareness")
    with plain_copy(lead, "copy") as copy:
        lead.judgments.compare("sa", "training", "stress", 2, "ann")
        for value in (3, 5):
            copy.judgments.compare("sa", "training", "stress", value, "ann")
            lead.team.merge(copy.path)
    panel = lead.judgments.get("sa").panel
    assert {c.expert: c.value("training", "stress") for c in panel} == {"ann": 2, "ann (copy)": 5}


def test_a_result_does_not_outlive_the_settings_that_a_copy_changed(demo):
    with plain_copy(demo, "copy") as copy:
        demo.ratings.rate("SYN-001", "stress", 5, rater="synthetic A")
        demo.analyses.refresh()
        copy.analyses.factor(factors=1, record=True)
        demo.team.merge(copy.path)
        demo.analyses.refresh()
        assert demo.analyses.recorded()[0].values["names"] == ["F1"]
        copy.analyses.forget_factors("ratings by consensus")
        demo.team.merge(copy.path)
    assert [each.kind for each in demo.analyses.recorded()] == ["network"]


def test_a_rater_is_one_person_in_any_letter_case(lead, write):
    lead.ratings.import_table(write("r.csv", "id,rater,training\n00,Ann,1\n01,ann,2\n"))
    assert lead.ratings.raters() == {"Ann": 2}
    assert lead.select(hra.Filter(status="unrated", rater="ANN")) == ["02", "03"]
    with pytest.raises(hra.INPUT_ERRORS, match="line 3 rates 02 again"):
        lead.ratings.import_table(write("r.csv", "id,rater,training\n02,Ann,1\n02,ann,5\n"))


def test_a_missing_value_is_no_reason_to_be_out_of_scope(lead, write):
    text = "id,training,out of scope\n00,1,NA\n01,2,-\n02,3,a drill\n"
    lead.ratings.import_table(write("r.csv", text))
    assert list(lead.reports.excluded()) == ["02"]

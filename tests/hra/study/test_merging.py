"""A blind copy holds only what is listed for it, and a merge loses nobody's work."""

import re
import shutil
import zipfile

import pytest

import hra

SECRET = "Zanzibar"


@pytest.fixture
def copied(study):
    """Makes a plain copy of the study as it is then."""
    opened = []

    def copied(name="copy"):
        path = shutil.copy(study.path, study.path.with_name(f"{name}.hra"))
        opened.append(hra.open_study(path, name))
        return opened[-1]

    yield copied
    for each in opened:
        each.close()


@pytest.fixture
def register(study):
    for id_ in "ABX":
        add_event(study, id_)
    return study


def add_event(study, id_):
    study.failures.set(id_, description="d", type="after", value=0.01, source="x")


@pytest.fixture
def secretive(tmp_path, write):
    """The word is in every place that is not listed for a blind copy."""
    with hra.create_study(tmp_path / f"{SECRET}.hra", SECRET, SECRET) as study:
        table = f"id,text,cause\n1,A pump.,{SECRET}\n2,A valve.,\n3,{SECRET},\n"
        study.reports.import_files(write(f"{SECRET} reports.csv", table), reason=SECRET)
        source = {"file": SECRET, "sha256": SECRET, "format": "NRC inspection findings"}
        coded = {"codes": (f"Human Factors: {SECRET}",), "source": source}
        details = {"Site": "Made Up", "Our view": SECRET}
        study.reports.add([hra.Report(id="4", text="A fan.", details=details, **coded)])
        study.taxonomy.map_codes({SECRET: "stress"})
        study.reports.exclude("3", SECRET)
        study.ratings.rate("1", "stress", 1, rater=SECRET)
        study.ratings.import_table(write(f"{SECRET} ann.csv", "id,training\n1,2\n"), rater="ann")
        study.describe(summary=SECRET, block={SECRET: SECRET}, texts={"Data": SECRET, SECRET: "x"})
        study.describe(sections=["Data", SECRET])
        yield study


@pytest.mark.parametrize("name", ["ann.hra", "ann.xlsx"])
def test_no_byte_of_a_blind_copy_tells_what_is_not_listed(secretive, tmp_path, name):
    assert secretive.team.copy_for("ann", tmp_path / name) == 3
    content = (tmp_path / name).read_bytes()
    if name.endswith(".xlsx"):
        with zipfile.ZipFile(tmp_path / name) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
    assert b"A valve." in content
    assert SECRET.lower().encode() not in content.lower()


def test_a_blind_copy_comes_back_and_wipes_nothing(secretive, tmp_path):
    secretive.team.copy_for("ann", tmp_path / "ann.hra")
    about, codes = secretive.about, secretive.taxonomy.get().code_map
    secretive.ratings.rate("1", "training", 4, rater="ann")
    with hra.open_study(tmp_path / "ann.hra") as copy:
        assert copy.reports.get("4").details == {"Site": "Made Up"}
        copy.ratings.rate("2", "training", 1)
        copy.taxonomy.set_factor("stress", question="Were they tense?")
        copy.describe("Mine", texts={"Data": "Two are unclear.", "Limits": "I know no fans."})
    (merge,) = secretive.team.merge(copy.path, conflicts="copy")
    grades = {e: r.marks["training"].grade for e, r in secretive.ratings.by_event("ann").items()}
    assert grades == {"1": 4, "2": 1}
    texts = about.texts | {"Limits": "I know no fans."}
    assert secretive.about == about.model_copy(update={"texts": texts})
    assert "Two are unclear." in " ".join(merge.notes)
    taxonomy = secretive.taxonomy.get()
    assert (taxonomy.code_map, taxonomy.require("stress").question) == (codes, "Were they tense?")


def test_a_workbook_shows_all_of_a_long_text_and_still_merges(study, tmp_path):
    words = [f"word{number}" for number in range(6000)]
    study.reports.add([hra.Report(id="1", text=" ".join(words))])
    study.ratings.rate("1", "training", 2, rater="ann")
    study.team.copy_for("ann", tmp_path / "ann.xlsx")
    with zipfile.ZipFile(tmp_path / "ann.xlsx") as archive:
        shown = archive.read("xl/sharedStrings.xml").decode()
    # A word may be split between two cells.
    assert len(set(words) - set(re.findall(r"word\d+", shown))) <= 3
    assert study.team.merge(tmp_path / "ann.xlsx")[0].ratings == {}


def test_the_report_s_text_is_taken_field_by_field(study, copied):
    study.describe(texts={"Data": "old", "Limits": "old"})
    copy = copied()
    copy.describe(summary="theirs", block={"Unit": "2"}, texts={"Scope": "theirs", "Limits": ""})
    copy.describe(texts={"Own heading": "theirs"})
    study.describe("Ours", texts={"Data": "ours"}, sections=["Data"])
    study.team.merge(copy.path)
    about = study.about
    assert (about.title, about.summary, about.block) == ("Ours", "theirs", {"Unit": "2"})
    assert about.texts == {
        "Data": "ours",
        "Scope and assumptions": "theirs",
        "Own heading": "theirs",
    }
    assert "Own heading" in about.sections


@pytest.mark.parametrize(("side", "hep", "other"), [("here", 0.02, "0.5"), ("copy", 0.5, "0.02")])
def test_an_hep_changed_in_both_stops_the_merge_until_one_is_chosen(
    register, copied, side, hep, other
):
    copy = copied()
    copy.failures.set("A", value=0.5, cues="an alarm")
    register.failures.set("A", value=0.02, description="ours")
    before = register.content_hash()
    with pytest.raises(hra.HraError, match=r"failure event A .*conflicts="):
        register.team.merge(copy.path)
    assert register.content_hash() == before
    (merge,) = register.team.merge(copy.path, conflicts=side)
    merged = register.failures.get("A")
    assert (merged.hep, merged.event.cues, merged.event.description) == (hep, "an alarm", "ours")
    assert f"hep ({other})" in merge.notes[0]


def combine(study):
    study.failures.combine(["A", "B"], ["yes,yes,yes,no"])


def after(first, second):
    stated = {"after": first, "dependence": "low", "dependence_reason": "r"}
    return lambda study: study.failures.set(second, **stated)


@pytest.mark.parametrize("is_swapped", [False, True])
@pytest.mark.parametrize(
    ("one", "other", "words"),
    [
        (combine, lambda s: s.failures.remove("B"), "names B, which is not in the register"),
        (after("A", "B"), lambda s: s.failures.rename("A", "Z"), "names A"),
        (after("A", "B"), after("B", "A"), "after the other"),
        (lambda s: add_event(s, "new"), lambda s: add_event(s, "NEW"), "several spellings"),
    ],
)
def test_changes_that_do_not_fit_together_are_refused(
    register, copied, one, other, words, is_swapped
):
    copy = copied()
    for change, side in zip(
        (one, other), (copy, register) if is_swapped else (register, copy), strict=True
    ):
        change(side)
    before = register.content_hash()
    with pytest.raises(hra.HraError, match=words):
        register.team.merge(copy.path, conflicts="copy")
    assert register.content_hash() == before


@pytest.mark.parametrize("work", ["answers", "event", "network"])
def test_a_node_renamed_in_the_copy_cuts_off_no_work_here(study, copied, write, work):
    nodes = """nodes:
      a: {states: [poor, good], table: [0.1, 0.9]}
      b: {states: [poor, good], table: [0.2, 0.8]}
      sa: {states: [lost, kept], parents: [a, b], anchored: {judgment: sa, best: 0.01, worst: 0.5}}
    """
    study.networks.import_file(write("m.yaml", nodes))
    study.judgments.compare("sa", "a", "b", 2, "ann")
    copy = copied()
    copy.networks.save(copy.networks.get().rename_node("sa", "aware"))
    if work == "answers":
        study.judgments.compare("sa", "a", "b", 3, "bob")
    elif work == "event":
        use = {"node": "sa", "fails": "lost=1; kept=0", "fails_source": "x"}
        study.failures.set("A", description="d", type="after", **use)
    else:
        study.networks.save(study.networks.get().annotate("a", comment="ours"))
    with pytest.raises(hra.HraError, match=r"do not fit together.* sa\b"):
        study.team.merge(copy.path)


def test_of_two_reviews_the_one_that_holds_stands(register, copied):
    copy = copied()
    register.failures.review(["A", "X"], "approved")
    copy.failures.set("A", value=0.5)
    copy.failures.review("A", "checked")
    copy.failures.remove("X")
    (merge,) = register.team.merge(copy.path)
    standing = register.failures.review_of("A")
    assert (standing.status, standing.last.by) == ("checked", "copy")
    assert "X was approved by tester" in " ".join(merge.notes)


def test_no_merge_replaces_a_sign_off(register, copied):
    copy = copied()
    ours = register.freezes.freeze("Issue 1")
    copy.failures.set("A", value=0.5)
    theirs = copy.freezes.freeze("issue 1")
    register.team.merge(copy.path, conflicts="copy")
    assert register.freezes.all() == {"Issue 1": ours, "issue 1 (copy)": theirs}


def test_an_expert_who_answers_other_pairs_in_a_copy_has_one_vote(study, copied):
    study.networks.import_template("situation-awareness")
    study.judgments.compare("sa", "training", "attention", 4, "ann")
    copy = copied()
    study.judgments.compare("sa", "training", "stress", 2, "ann")
    copy.judgments.compare("sa", "stress", "attention", 3, "ann")
    study.team.merge(copy.path)
    (ann,) = study.judgments.get("sa").panel
    assert (ann.value("training", "stress"), ann.value("stress", "attention")) == (2, 3)

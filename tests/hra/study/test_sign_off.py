import html
import io
import re
import zipfile

import docx
import matplotlib.image
import numpy as np
import pytest
from python_calamine import CalamineWorkbook

import hra
from hra.analyses.answers import answer_blocks
from hra.blocks.document import Lines, Spans, Table
from hra.figures.fonts import font_notes
from hra.figures.pictures import picture
from hra.network.recheck import recheck
from hra.network.table_blocks import node_blocks
from hra.report.exports import write_blocks

ISOLATE, COOLDOWN = "SGI-XHE-ISOLATE", "RCS-XHE-COOLDOWN"
TITLE = "#1 <b>x</b> =1+1 {{ 2 }} & 人因可靠性"


def page(study, path, **options):
    source = hra.write_report(study, path, **options).read_text(encoding="utf-8")
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", source)).split())


def test_a_change_clears_only_the_reviews_that_depend_on_it(demo):
    register = demo.failures
    register.review([ISOLATE, COOLDOWN], "approved")
    demo.judgments.compare("sa", "training", "teamwork", 4, "synthetic A")
    assert register.review_of(ISOLATE).changed == ("the judgment sa",)
    assert [register.review_of(each).status for each in (ISOLATE, COOLDOWN)] == [
        "draft",
        "approved",
    ]
    demo.undo()
    assert register.review_of(ISOLATE).status == "approved"


def test_a_frozen_report_is_printed_again_and_a_later_one_says_what_moved(study, tmp_path):
    study.reports.add([hra.Report(id="EV-1", text="The step was unclear.")])
    study.failures.set("A", action_stress="high: alarms")
    study.failures.set("B", value=0.3, source="x")
    assert "Draft" in page(study, tmp_path / "r.html")
    study.freezes.freeze("Issue 1", "preparer P", "checker C", "approver A")
    first = page(study, tmp_path / "r.html")
    assert "Frozen as Issue 1" in first
    assert "Checked by checker C" in first
    assert "Draft" not in first

    study.failures.set("A", "after the drill", action_stress="extreme: a fire")
    study.reports.add([hra.Report(id="EV-2", text="Another.")])
    study.failures.set("B", description="only words")
    later = page(study, tmp_path / "r.html")
    assert "Draft" in later
    assert "Frozen as" not in later
    assert re.search(r"A Change the failure event A: .*after the drill 2.00e-03 5.00e-03", later)
    assert [move.event for move in study.freezes.moves("Issue 1")] == ["A"]
    again = page(study, tmp_path / "r.html", frozen="Issue 1")
    assert re.sub("Printed .*? UTC", "", again) == re.sub("Printed .*? UTC", "", first)
    with study.frozen("Issue 1") as then, pytest.raises(hra.HraError, match="read-only"):
        then.failures.remove("A")
    with pytest.raises(hra.HraError, match="new name"):
        study.freezes.freeze("issue 1")


def test_a_moved_hep_names_the_judgment(demo):
    demo.freezes.freeze("one")
    demo.judgments.compare("sa", "training", "teamwork", 4, "synthetic A")
    moves = {move.event: move for move in demo.freezes.moves("one")}
    moved = {ISOLATE, "HPI-XHE-STOP"}
    assert moves.keys() == moved | {f"{each} > RWS-XHE-REFILL" for each in moved}
    assert "training over teamwork is 4" in moves[ISOLATE].actions[0].summary


def test_check_lists_what_a_reviewer_would(run, study, demo):
    assert run("check", study.path).code == 0
    demo.judgments.compare("stress", "available_time", "training", "1/9", "synthetic A", reason="x")
    demo.judgments.accept("stress", "it stands")
    kinds = {each.kind for each in hra.check_study(demo).findings}
    assert kinds >= {"out of date", "inconsistent", "synthetic", "illustrative", "not reviewed"}
    assert run("check", demo.path).code == 1


def test_check_notices_an_engine_that_is_wrong(study, monkeypatch):
    study.networks.import_template("spar-h")
    assert hra.check_study(study).largest_difference < 1e-15
    monkeypatch.setattr("hra.study.checks.recheck", lambda *_: {"fails": 0.0016})
    assert "disagreement" in {each.kind for each in hra.check_study(study).findings}


@pytest.mark.parametrize("mode", ["smooth", "filter"])
def test_pgmpy_agrees_under_policies_interventions_and_likelihoods(mode):
    network = hra.template("operator-relief")
    evidence = [
        "signs@1=seen",
        "task@3=error",
        "fatigue@2=0.2,0.5,0.3",
        "fatigue@2=1,2,3",
        "do(workload=heavy)",
    ]
    ours = network.infer(evidence, mode=mode)["fatigue@2"].to_numpy()
    assert np.array([*recheck(network, "fatigue@2", evidence, mode).values()]) == pytest.approx(
        ours, rel=1e-12
    )


def test_the_analyst_sets_the_title_block_and_sections(study, tmp_path):
    texts = {"scope": "Full power only.", "Walk-down": "Done in May."}
    study.describe(
        block={"Plant": "Unit 2"}, texts=texts, sections=["walk-down", "Scope and assumptions"]
    )
    text = page(study, tmp_path / "r.html")
    assert "Plant Unit 2" in text
    assert (
        "2 Walk-down Done in May. 3 Scope and assumptions Full power only. 4 Verification" in text
    )
    assert "left these sections out: Data" in text
    with pytest.raises(hra.HraError, match="cannot be set"):
        study.describe(block={"Approved by": "me"})


def test_text_comes_out_as_typed_in_every_format(study, tmp_path, pdf_text):
    study.describe(TITLE, "a\x07b", block={"<i>": TITLE})
    study.failures.set("#$人", description=TITLE, value=0.1, source=TITLE)
    source = hra.write_report(study, tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<b>" not in source
    assert page(study, tmp_path / "r.html").count(TITLE) >= 5
    word = docx.Document(hra.write_report(study, tmp_path / "r.docx"))
    assert [p.text for p in word.paragraphs if p.style.name == "Title"] == [TITLE]
    assert TITLE in [cell.text for cell in word.tables[1].rows[1].cells]
    text = pdf_text(hra.write_report(study, tmp_path / "r.pdf"))
    assert TITLE.partition("人")[0] in text
    assert ("Noto Sans CJK" if font_notes([TITLE]) else "人因可靠性") in text


def test_the_formats_share_their_numbers_and_links_lead_somewhere(demo, tmp_path, pdf_text):
    source = hra.write_report(demo, tmp_path / "r.html").read_text(encoding="utf-8")
    assert set(re.findall('href="#(.*?)"', source)) <= set(re.findall(' id="(.*?)"', source))
    assert not re.search(r'(src|href)="(?!#|data:)|<script', source)
    captions = [
        html.unescape(each) for each in re.findall("<figcaption>(.*?)</figcaption>", source)
    ]
    word = hra.write_report(demo, tmp_path / "r.docx")
    assert [p.text for p in docx.Document(word).paragraphs if p.style.name == "Caption"] == captions
    with zipfile.ZipFile(word) as archive:
        assert [name for name in archive.namelist() if "styles" in name] == ["word/styles.xml"]
        xml = archive.read("word/document.xml").decode()
    assert set(re.findall('w:anchor="(.*?)"', xml)) <= set(re.findall('w:name="(.*?)"', xml))
    text = pdf_text(hra.write_report(demo, tmp_path / "r.pdf"))
    assert captions[-1] in text
    assert "The largest difference is" in text


@pytest.mark.parametrize("label", ["节流组件密封环损坏1_3_1_1_b = true", "压力" * 30])
def test_long_chinese_labels_stay_inside_a_figure(label):
    for figure in (
        Spans("", label, [(label, 0.1, 0.4), ("b", 0.2, 0.3)], 0.25),
        Lines("", label, label, {f"{n}{label}": [1, n] for n in range(3)}, peers=True),
    ):
        ink = matplotlib.image.imread(io.BytesIO(picture(figure, ".png")))[..., :3].min(2) < 0.9
        assert not ink[1:-1, [1, -2]].any()
        assert not ink[[1, -2], 1:-1].any()


def test_a_figure_ignores_the_users_matplotlib_settings():
    figure = Spans("", "x", [("50% of $a_b", 0.1, 0.4)], 0.25)
    plain = picture(figure, ".svg")
    with matplotlib.rc_context({"text.usetex": True, "text.color": "white"}):
        assert picture(figure, ".svg") == plain


def test_a_table_of_few_but_tall_rows_breaks_over_pages(tmp_path, pdf_text):
    rows = [("\n".join(f"r{y}l{n}" for n in range(8)), "1") for y in range(12)]
    path = write_blocks(tmp_path / "t.pdf", "t", [Table("t", ("When", "P"), rows)])
    assert re.findall(r"r\d+l\d", pdf_text(path)) == [e for row, _ in rows for e in row.split()]


def test_a_wide_table_comes_in_parts_that_fit_a_page(tmp_path):
    # Word opens no file with a table of over 63 columns.
    states = [f"s{n}" for n in range(70)]
    table = Table("t", ("Slice", *states), [("0", *["0.0143"] * 70)])
    parts = docx.Document(write_blocks(tmp_path / "t.docx", "t", [table])).tables[1:]
    assert max(len(each.columns) for each in parts) <= 13
    assert [cell.text for each in parts for cell in each.rows[0].cells[1:]] == states


def sheet(path, name):
    with CalamineWorkbook.from_path(path) as book:
        return book.get_sheet_by_name(name, load_merged_cells=False).to_python()


def test_a_workbook_has_figures_in_full_and_states_as_text(tmp_path):
    nodes = {
        "a": {"states": ["x", "y"], "table": [0.3, 0.7]},
        "b": {
            "states": ["x", "y"],
            "parents": ["a"],
            "table": [[0.987654321, 0.012345679], [0, 1]],
        },
        "c": {"states": ["1,5", "007"], "parents": ["a"], "deterministic": ["1,5", "007"]},
    }
    network = hra.Network({"nodes": nodes})
    path = write_blocks(tmp_path / "a.xlsx", "t", answer_blocks(network.sensitivity("b=x")))
    derivatives = {row[0]: row[-1] for row in sheet(path, "Table 3")}
    assert derivatives["a=x"] == pytest.approx(0.987654321, abs=1e-12)
    path = write_blocks(tmp_path / "c.xlsx", "t", node_blocks(network, "c"))
    assert sheet(path, "Table 1")[-2:] == [["x", "1,5"], ["y", "007"]]


def test_the_report_has_a_long_seed_whole(study, tmp_path):
    study.failures.set("A", value=0.1, source="x")
    study.failures.configure(seed=20240131)
    assert "seed 20240131" in page(study, tmp_path / "r.html")

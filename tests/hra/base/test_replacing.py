"""A file that hra did not write, or that was edited since, is replaced only when asked."""

import ast
import shutil
import zipfile
from pathlib import Path

import pytest

import hra
from tests.tui.command_tree import commands_of

MODEL = "nodes: {a: {states: [x, y], table: [%s, %s]}}"
SURVEY = "a,b,c\n1,2,1\n2,1,3\n3,4,2\n4,3,5\n5,5,4\n2,3,3\n4,5,4\n"
GROUPS = "participant,group,score\n1,A,1\n2,A,2\n3,A,4\n4,B,4\n5,B,6\n6,B,7\n"
THEIRS = b"A week of someone's work"


@pytest.fixture
def folder(study, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study.networks.import_file(write("m.yaml", MODEL % (0.5, 0.5)))
    study.reports.add([hra.Report(id="1", text="A pump.")])
    study.failures.set("A", description="a slip", type="after", value=0.01, source="made up")
    write("other.yaml", MODEL % (0.25, 0.75))
    write("survey.csv", SURVEY)
    write("groups.csv", GROUPS)
    write("p.yaml", "model: m.yaml\nanalyses: {beliefs: {kind: infer}}")
    return tmp_path


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("network export plant.hra -o", "out.xdsl"),
        ("network export plant.hra -o", "out.yaml"),
        ("convert m.yaml", "out.net"),
        ("convert m.yaml", "out.svg"),
        ("sample m.yaml --count 5 -o", "out.csv"),
        ("report plant.hra -o", "out.html"),
        ("export plant.hra -o", "out.xlsx"),
        ("taxonomy export plant.hra -o", "out.yaml"),
        ("team copy plant.hra --rater ann -o", "out.xlsx"),
        ("failures export plant.hra -o", "out.xml"),
        ("failures export plant.hra -o", "out.csv"),
        ("factor survey.csv -o", "out.xlsx"),
        ("compare groups.csv --group group -o", "out.csv"),
    ],
)
def test_every_command_asks_first_and_repeats_freely(folder, run, command, name):
    file, words = folder / name, [*command.split(), name]
    file.write_bytes(THEIRS)
    refused = run(*words)
    assert (refused.code, "--replace" in refused.err, file.read_bytes()) == (2, True, THEIRS)
    assert run(*words, "--replace").code == 0
    assert run(*words).code == 0
    file.write_bytes(edited := file.read_bytes().replace(b"a", b"b", 1) + b" ")
    assert (run(*words).code, file.read_bytes()) == (2, edited)


def test_a_changed_result_replaces_our_own_but_not_a_copy_that_was_kept(folder, run):
    run("convert", "m.yaml", "out.bif")
    shutil.copy("out.bif", "kept.bif")
    assert run("convert", "other.yaml", "out.bif").code == 0
    assert "0.75" in Path("out.bif").read_text()
    assert run("convert", "other.yaml", "kept.bif").code == 2


@pytest.mark.parametrize("name", ["r.pdf", "r.docx", "r.html", "r.xlsx"])
def test_a_document_is_known_on_another_machine(study, tmp_path, monkeypatch, name):
    write = hra.export_study if name.endswith(".xlsx") else hra.write_report
    first = write(study, tmp_path / name).read_bytes()
    monkeypatch.setenv("HRA_STATE", str(tmp_path / "elsewhere"))
    study.describe("Another title")
    assert write(study, tmp_path / name).read_bytes() != first


def test_an_edited_word_file_is_kept_though_its_comment_survives(study, tmp_path):
    file = hra.write_report(study, tmp_path / "r.docx")
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("word/comments.xml", "<comments/>")
    with pytest.raises(hra.HraError, match="replace=True"):
        hra.write_report(study, file)


def test_the_same_content_is_no_loss_wherever_it_was_written(folder, run, monkeypatch):
    run("convert", "m.yaml", "out.bif")
    monkeypatch.setenv("HRA_STATE", str(folder / "m.yaml" / "no folder"))
    assert run("convert", "m.yaml", "out.bif").code == 0
    assert run("convert", "other.yaml", "out.bif").code == 2


def test_python_asks_too_and_nothing_replaces_a_study_or_an_input(folder, run):
    network = hra.read_network("m.yaml")
    with pytest.raises(hra.HraError, match="replace=True"):
        hra.write_network(network, "other.yaml")
    hra.write_network(network, "other.yaml", replace=True)
    assert "0.75" not in Path("other.yaml").read_text()
    assert "never overwritten" in run("convert", "m.yaml", "m.yaml", "--replace").err
    shutil.copy("plant.hra", "study.yaml")
    assert "never overwritten" in run("convert", "m.yaml", "study.yaml", "--replace").err


def test_one_taken_name_stops_all_outputs_and_the_record(folder, study, run):
    Path("figures").mkdir()
    Path("figures/loadings.svg").write_bytes(THEIRS)
    before, revision = sorted(folder.rglob("*")), study.revision
    words = "factor plant.hra --table survey.csv --record -o f.xlsx --figures figures"
    assert "loadings.svg is there already" in run(*words.split()).err
    assert (sorted(folder.rglob("*")), study.revision) == (before, revision)


def test_a_plan_and_the_demo_keep_what_is_in_their_folder(folder, run):
    Path("out").mkdir()
    for name in ("beliefs.csv", "report.pdf"):
        Path("out", name).write_bytes(THEIRS)
    assert "--replace" in run("demo", "out").err
    assert "--replace" in run("run", "p.yaml", "-o", "out", "--workers", 1).err
    assert [each.read_bytes() for each in Path("out").iterdir()] == [THEIRS, THEIRS]
    assert run("run", "p.yaml", "-o", "out", "--workers", 1, "--replace").code == 0
    assert Path("out/beliefs.csv").read_text().startswith("node,")


def test_every_command_with_an_output_has_the_option():
    for path, command in commands_of():
        options = {name for each in command.params for name in each.opts}
        assert "--replace" in options or "--output" not in options, path


def test_no_module_writes_past_the_rule():
    root, writers = Path(hra.__file__).parents[1], set()
    for file in (*root.glob("hra/**/*.py"), *root.glob("tui/**/*.py")):
        text = file.read_text(encoding="utf-8")
        if any(word in text for word in ("write_", "open(")) and any(
            map(_writes, ast.walk(ast.parse(text)))
        ):
            writers.add(file.relative_to(root).as_posix())
    bookkeeping = {"hra/base/own_files.py", "hra/plans/folder.py", "tui/preferences.py"}
    bookkeeping |= {"hra/ratings/shelf.py", "hra/network/kept.py"}
    # The last writes into an archive in memory.
    assert writers == {"hra/base/files.py", *bookkeeping, "hra/report/word_package.py"}


def _writes(node):
    if not isinstance(node, ast.Call):
        return False
    name = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
    modes = [each.value for each in node.args if isinstance(each, ast.Constant)]
    is_opened = name == "open" and any(str(mode).strip("bt+") in ("w", "a", "x") for mode in modes)
    return is_opened or name in ("write_text", "write_bytes", "write_whole")

"""The worked examples find the truth that their data was drawn from, and harm no file."""

import ast
import hashlib
import json
import runpy
import shutil
import sys

import pytest
from pytest import approx

import hra
from hra.examples.catalogue import NAMES, module_of, package_of
from tests.tui.analyst import workbench

SMALL = "physical-fatigue"


def truth_in(folder):
    return json.loads((folder / "truth.json").read_bytes())


def repeated(name, folder):
    """Without the report, which the run from the wheel prints for each."""
    module_of(name, "inputs").write_inputs(folder)
    module_of(name, "repeat").main(folder)
    return hra.open_study(folder / f"{name}.hra")


def test_the_list_has_each_description(run):
    listed = {each["name"]: each["description"] for each in run("example", "list", "--json").json}
    assert set(NAMES) <= set(listed)
    assert listed == {name: module_of(name, "inputs").DESCRIPTION for name in listed}


@pytest.mark.parametrize("name", ["operator-fatigue", "unsafe-behaviour", "decision-support"])
def test_a_papers_system_finds_the_true_hep(name, tmp_path):
    with repeated(name, tmp_path) as study:
        heps = {event.id: event.hep for event in study.failures.all()}
        # Without the evidence, each is out by a factor of 1.5 or more.
        assert heps == approx(truth_in(tmp_path)["heps"], rel=0.33)
        assert "recordings" in study.synthetic_inputs()


def test_the_plants_total_is_near_the_truth_and_all_is_assessed(tmp_path):
    with repeated("plant", tmp_path) as study:
        truth, risk = truth_in(tmp_path), study.psa.risk()
        assert study.failures.get("HFE-1").hep == approx(truth["heps"]["HFE-1"], rel=0.2)
        assert 2 * risk.before < truth["total"]
        assert 0.5 < risk.total / truth["total"] < 2
        assert risk.at_most == approx(risk.total)
        assert len(study.failures.get("FEED-AND-BLEED").estimates) == 6


@pytest.mark.parametrize("name", ["operator-fatigue", "decision-support"])
def test_a_shipped_generator_was_trained_on_the_examples_data(name, tmp_path):
    inputs = module_of(name, "inputs")
    inputs.write_inputs(tmp_path)
    (source,) = hra.read_fitted(tmp_path / "fitted.json").sources
    digest = hashlib.sha256((tmp_path / inputs.TRAINING["data"]).read_bytes()).hexdigest()
    assert source.sha256 == digest, "Run: python -m hra.examples.refit"


def test_a_script_imports_nothing_of_ours_but_hra():
    for example in hra.list_examples():
        nodes = list(ast.walk(ast.parse((package_of(example.name) / "repeat.py").read_bytes())))
        modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
        modules |= {a.name for node in nodes if isinstance(node, ast.Import) for a in node.names}
        assert {name for name in modules if name.split(".")[0] not in sys.stdlib_module_names} == {
            "hra"
        }


async def test_an_example_is_built_repeated_and_opened_and_work_in_it_is_kept(
    run, tmp_path, monkeypatch, pdf_text, run_example, capsys
):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / f"hra-{SMALL}"
    path, report = folder / f"{SMALL}.hra", folder / "report.pdf"
    heps = run("example", SMALL, folder, "--json").json["heps"]
    assert heps == approx(truth_in(folder)["heps"], rel=0.33)
    (hep,) = heps.values()
    assert f"came to {hep:.2e}, where the truth is 2.00e-02" in pdf_text(report)
    assert run_example(hra.build_example.__doc__)["example"].path.samefile(path)

    with hra.open_study(path) as study:
        study.describe("My own title")
    report.write_text("My own report")
    again = run("example", SMALL, folder)
    assert "My own title" in again.out
    assert "kept as it is" in again.err
    assert report.read_text() == "My own report"

    runpy.run_path(str(folder / "repeat.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert f"'FLANGE-XHE-TORQUE', hep={hep:.4g}" in printed
    (other,) = set(folder.glob("*.hra")) - {path}
    with hra.open_study(other) as study:
        assert {event.id: event.hep for event in study.failures.all()} == approx(heps)

    names = [example.name for example in hra.list_examples()]
    async with workbench() as analyst:
        await analyst.sees(*(f"Example {name}:" for name in names))
        await analyst.press(*["down"] * (3 + names.index(SMALL)), "enter")
        await analyst.sees("FLANGE-XHE-TORQUE")
    with hra.open_study(path) as study:
        assert study.about.title == "My own title"


@pytest.mark.parametrize("name", ["shift.csv", "repeat.py", "report.pdf"])
def test_a_file_of_the_users_stops_it_before_anything_is_written(name, run, tmp_path, write):
    own = write(name, "mine")
    ran = run("example", SMALL, tmp_path)
    assert (ran.code, name in ran.err) == (2, True)
    assert list(tmp_path.iterdir()) == [own]
    assert own.read_text() == "mine"


def test_a_build_that_fails_leaves_no_study_to_be_taken_for_whole(run, tmp_path, monkeypatch):
    def fail(folder):
        shutil.copyfile(folder / "shift.csv", folder / f"{SMALL}.hra")
        raise hra.HraError("It went wrong.")

    monkeypatch.setattr(module_of(SMALL, "repeat"), "main", fail)
    assert run("example", SMALL, tmp_path).code == 2
    assert not list(tmp_path.glob("*.hra"))


def test_a_wrong_name_or_folder_is_explained(run, tmp_path, write):
    assert "Did you mean plant" in run("example", "plan", tmp_path).err
    assert "Name a folder" in run("example", "plant").err
    assert "Choose another" in run("example", SMALL, write("file", "x")).err

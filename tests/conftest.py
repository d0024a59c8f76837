import doctest
import gc
import html
import json
import os
import re
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

import hra
from tui.cli.main import main

# The first forks, which is slow in a process that has grown. The second would end the run alone.
RUN_FIRST = ("test_two_hundred_kills", "test_random_keys")


def pytest_collection_modifyitems(items):
    def turn(item):
        return next((n for n, name in enumerate(RUN_FIRST) if item.name.startswith(name)), 9)

    items.sort(key=turn)


def pytest_collection_finish():
    # One process loads every library, and looking through all that for garbage slows each test.
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session")
def corpus():
    folder = os.environ.get("HRA_CORPUS")
    if folder and Path(folder).is_dir():
        return Path(folder).resolve()
    if os.environ.get("CI"):
        pytest.fail("CI must set HRA_CORPUS to the corpus folder.")
    pytest.skip("Set HRA_CORPUS to the corpus folder to run this.")


@pytest.fixture(autouse=True)
def own_preferences(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("HRA_STATE", str(tmp_path_factory.mktemp("state")))


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


@pytest.fixture
def workbook(tmp_path):
    def workbook(name, **sheets):
        import xlsxwriter

        options = {"default_date_format": "yyyy-mm-dd", "strings_to_formulas": False}
        with xlsxwriter.Workbook(tmp_path / name, options) as book:
            for title, rows in sheets.items():
                sheet = book.add_worksheet(title)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
        return tmp_path / name

    return workbook


@pytest.fixture
def study(tmp_path):
    with hra.create_study(tmp_path / "plant.hra", author="tester") as study:
        yield study


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    with hra.build_demo(tmp_path_factory.mktemp("demo")) as study:
        return study.path.parent


@pytest.fixture
def demo(tmp_path, demo_folder):
    shutil.copytree(demo_folder, tmp_path / "demo")
    with hra.build_demo(tmp_path / "demo", author="tester") as study:
        yield study


@pytest.fixture
def install(tmp_path_factory, monkeypatch):
    """Installs a plug-in from its source, and returns a function that removes it."""
    modules = []

    def install(group, name, target, source):
        site, module = tmp_path_factory.mktemp("site"), target.partition(":")[0]
        (site / f"{module}.py").write_text(source, encoding="utf-8")
        (about := site / f"{module}-1.0.dist-info").mkdir()
        (about / "METADATA").write_text(f"Name: {module}\nVersion: 1.0\n")
        (about / "entry_points.txt").write_text(f"[{group}]\n{name} = {target}\n")
        monkeypatch.syspath_prepend(site)
        modules.append(module)
        return lambda: sys.path.remove(str(site))

    yield install
    for module in modules:
        sys.modules.pop(module, None)


@pytest.fixture
def run_example():
    """Runs the example in a docstring, among these names, and gives the names that it leaves."""

    def run_example(docstring, **names):
        example = doctest.DocTestParser().get_doctest(docstring, {"hra": hra, **names}, "", "", 0)
        assert example.examples, f"There is no example in: {docstring}"
        report = []
        doctest.DocTestRunner(verbose=False).run(example, out=report.append, clear_globs=False)
        assert not report, "".join(report)
        return example.globs

    return run_example


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def run(capsys):
    """Runs the `hra` command."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(each) for each in arguments])
        return Ran(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def pdf_text():
    def pdf_text(path):
        import pypdfium2

        with pypdfium2.PdfDocument(path) as pdf:
            return " ".join(" ".join(p.get_textpage().get_text_bounded() for p in pdf).split())

    return pdf_text


@pytest.fixture
def page():
    """The words of a study's HTML report."""

    def words(study, path, **options):
        source = hra.write_report(study, path, **options).read_text(encoding="utf-8")
        return " ".join(html.unescape(re.sub("<[^>]*>", " ", source)).split())

    return words


@pytest.fixture
def enter(study, write):
    """Imports events that are written as YAML, and gives the first."""

    def enter(**events):
        study.failures.import_files(
            write("events.yaml", json.dumps({"events": events})), replace=True
        )
        return study.failures.get(next(iter(events)))

    return enter

"""The manual says what the product does."""

import re
import shlex
from pathlib import Path

import pytest

import hra
from tests.tui.command_tree import commands_of

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def test_the_tutorial_runs_and_prints_its_figures(run, tmp_path, monkeypatch, pdf_text):
    monkeypatch.chdir(tmp_path)
    for step in text_of("tutorial.md").split("\n## "):
        for name, content in re.findall(r"Save this as `(.+?)`:\s+```\w+\n(.*?)```", step, re.S):
            Path(name).write_text(content, encoding="utf-8")
        printed = ""
        for command in re.findall(r"^hra (.*)", step, re.M):
            ran = run(*shlex.split(command))
            assert ran.code == command.startswith("check"), (command, ran.err)
            printed += ran.out
        for figure in re.findall(r"\*\*(.+?)\*\*", step):
            assert figure in printed, printed
    assert "7.32e-03" in pdf_text("issue-1.pdf")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links_in_the_project = r"\]\((?!https://)([^)#]*)#?([^)]*)\)"
    for file, anchor in re.findall(links_in_the_project, page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_references_miss_no_command_and_no_name():
    commands = [" ".join(path) for path, each in commands_of() if not hasattr(each, "commands")]
    listed = []
    for group, own in re.findall(
        r"^\| (?:`(\w+)` )?\| (.*?) \|", text_of("commands.md").split("\n## ")[0], re.M
    ):
        listed += [f"{group} {name}".strip() for name in re.findall(r"`([\w-]+)`", own)]
    assert sorted(listed) == sorted(commands)
    assert set(hra.__all__) <= set(re.findall(r"`(\w+)", text_of("python.md")))


def test_each_known_answer_names_a_test_that_exists():
    named = re.findall(r"`([\w/]+\.py)::(\w+)`", text_of("verification.md"))
    assert len(named) > 30
    for file, name in named:
        assert f"def {name}(" in (ROOT / "tests" / file).read_text(encoding="utf-8"), name


@pytest.mark.parametrize("name", ["worksheets.md", "own-tables.md", "notebook.md"])
def test_the_examples_of_events_give_their_figures(name, study, write):
    study.networks.import_template("situation-awareness")
    study.judgments.start("panel", ["time", "training"])
    study.judgments.compare("panel", "time", "training", 3)
    for kind, text in re.findall(r"```(yaml|csv)\n(.*?)```", text_of(name), re.S):
        add = study.failures.import_files if text.startswith("events:") else study.methods.add
        add(write(f"example.{kind}", text))
    stated = dict(re.findall(r"^# ([A-Z-]+): (.+)", text_of(name), re.M))
    heps = {event.id: f"{event.hep:.4g}" for event in study.failures.all()}
    assert stated
    assert stated.items() <= heps.items()

"""The manual says what the product does."""

import re
import shlex
from pathlib import Path

import pytest

import hra
from docs import references
from hra.examples.catalogue import module_of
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
    text = re.sub(r"`!\[.*?`", "", page.read_text(encoding="utf-8"))  # Quoted markup is no link.
    for file, anchor in re.findall(links_in_the_project, text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_index_lists_each_page():
    listed = set(re.findall(r"\]\(([\w-]+\.md)", text_of("README.md")))
    assert listed == {page.name for page in PAGES} - {"README.md"}


def test_the_readme_leads_from_a_psas_files_to_a_signed_hep(run, tmp_path, monkeypatch, pdf_text):
    module_of("plant", "inputs").write_inputs(tmp_path)
    monkeypatch.chdir(tmp_path)
    for block in re.findall(r"```sh\n(.*?)```", PAGES[0].read_text(encoding="utf-8"), re.S):
        for command in re.findall(r"^hra (.*)", block, re.M):
            ran = run(*shlex.split(command))
            assert ran.code == 0, (command, ran.err)
    with hra.open_study("mine.hra") as study:
        # SPAR-H's nominal diagnosis, doubled by high stress.
        assert study.failures.get("HFE-1").hep == pytest.approx(0.01 * 2)
    assert "An approver" in pdf_text("issue-1.pdf")


def test_the_generated_references_are_fresh():
    stale = [name for name, text in references.pages().items() if text_of(name) != text]
    assert not stale, f"Renew {' and '.join(stale)} with: {references.RENEW}"


def test_the_references_miss_no_command_and_no_name():
    commands = [" ".join(path) for path, each in commands_of() if not hasattr(each, "commands")]
    listed = re.findall(r"^\*\*`hra ([a-z -]+)[ `]", text_of("commands.md"), re.M)
    assert sorted(listed) == sorted(commands)
    assert set(hra.__all__) <= set(re.findall(r"`(\w+)", text_of("python.md")))


def test_each_known_answer_names_a_test_that_exists():
    named = re.findall(r"`([\w/]+\.py)::(\w+)`", text_of("verification.md"))
    assert len(named) > 30
    for file, name in named:
        assert f"def {name}(" in (ROOT / "tests" / file).read_text(encoding="utf-8"), name


@pytest.mark.parametrize("name", ["extending.md", "failures.md"])
def test_the_examples_of_events_give_their_figures(name, study, write):
    for kind, text in re.findall(r"```(yaml|csv)\n(.*?)```", text_of(name), re.S):
        if text.startswith("id,"):
            study.activities.import_file(write("activities.csv", text))
            continue
        add = study.failures.import_files if text.startswith("events:") else study.methods.add
        add(write(f"example.{kind}", text))
    stated = dict(re.findall(r"^# ([A-Z-]+): (.+)", text_of(name), re.M))
    heps = {event.id: f"{event.hep:.4g}" for event in study.failures.all()}
    assert stated
    assert stated.items() <= heps.items()

"""What holds on every tab."""

import shlex
from collections import defaultdict

import pytest
from rich.console import Console

import hra
from hra.blocks.document import Lines, Spans
from hra.study.history_blocks import move_blocks
from hra.study.moved import Moved
from tests.tui.analyst import workbench
from tests.tui.command_tree import commands_of
from tui.drawings import Drawing
from tui.guard import FAULTS
from tui.keys import KEYS
from tui.screens.workspace import TABS


async def test_a_model_file_is_opened_and_its_drivers_sent_as_word(corpus, tmp_path, monkeypatch):
    import docx

    monkeypatch.chdir(tmp_path)
    model = corpus / "models/xdsl/AppleTree.xdsl"
    async with workbench() as analyst:
        await analyst.sees("New study", "The demo")
        await analyst.press("o")
        await analyst.type(str(model))
        await analyst.sees("Tornado")
        await analyst.press("x", "enter")
        await analyst.type("answer.docx")
    assert "Sensitivity" in " ".join(each.text for each in docx.Document("answer.docx").paragraphs)
    async with workbench() as analyst:
        await analyst.sees("AppleTree.hra")
        await analyst.press("enter")
        await analyst.sees("Next: Analysis", "in AppleTree is 0.")


async def test_from_an_hep_to_a_judgment_and_all_that_moved(demo):
    before = demo.failures.get("SGI-XHE-ISOLATE").hep
    async with workbench(demo, tab="Overview") as analyst:
        await analyst.press("f")
        await analyst.sees("HEP", f"{before:.2e}")
        await analyst.press("escape")
        await analyst.press("ctrl+p")
        await analyst.type("judgment sa")
        await analyst.press("enter")
        await analyst.sees("Who answers?")
        await analyst.press("enter", "enter")
        await analyst.sees("A reviewer will ask why")
        await analyst.type("second thoughts")
        await analyst.press("9", "enter", "escape", "equals_sign")
        after = demo.failures.get("SGI-XHE-ISOLATE").hep
        await analyst.sees("SGI-XHE-ISOLATE", f"{before:.2e}", f"{after:.2e}")
        await analyst.press("escape", "h")
        await analyst.sees("Reason: second", "training over teamwork  3")
        await analyst.press("escape", "u")
        assert demo.failures.get("SGI-XHE-ISOLATE").hep == before != after
        await analyst.press("U")
    assert demo.failures.get("SGI-XHE-ISOLATE").hep == after


async def test_the_palette_finds_things_and_acts_on_any_tab(demo):
    async with workbench(demo, (140, 40), "Overview") as analyst:
        for words, seen in (
            ("syn-014", "SYN-014 ·"),
            ("node teamwork", "─ Teamwork ─"),
            ("event refill", "RWS-XHE-REFILL: the event"),
            ("name the factors", "F1"),
        ):
            await analyst.press("ctrl+p")
            await analyst.type(words)
            await analyst.sees(seen)
        await analyst.press("escape", "6", "tab", "question_mark")
        await analyst.sees("Help: The target", "percentiles")


async def test_a_finding_is_switched_off_on_the_screen_alone(demo):
    network, question = demo.analyses.asked()
    expected, revision = network.infer(question.findings[1:])["sa@9"]["lost"], demo.revision
    async with workbench(demo, tab="Analysis") as analyst:
        await analyst.press("space", "down", "space", "space")
        await analyst.sees("WHAT IF, with 1 finding off", f"{expected:.4f}", "○ procedures")
    assert demo.revision == revision


async def test_a_fault_is_a_notice_and_typing_outlives_it(study, monkeypatch):
    async with workbench(study, tab="Report") as analyst:
        monkeypatch.setattr(study, "describe", lambda *_, **__: 1 / 0)
        monkeypatch.setattr(study, "undo", lambda: 1 / 0)
        await analyst.press("u", "s", "tab", *"kept", "ctrl+s")
        await analyst.sees("ZeroDivisionError", "kept")
        await analyst.pilot.resize_terminal(50, 12)
        await analyst.pilot.resize_terminal(200, 50)
        await analyst.press("escape")
        await analyst.sees("esc again", "kept")
        assert len(FAULTS) == 2
        FAULTS.clear()


def test_each_key_has_one_meaning():
    verbs = defaultdict(set)
    for verb, key in KEYS.items():
        verbs[key].add(verb)
    assert all(len(each) == 1 for each in verbs.values())
    own = (k for tab in TABS for k in tab.__mro__ if k.__module__.startswith("tui.screens"))
    bound = {each.key for kind in own for each in vars(kind).get("BINDINGS", ())}
    assert bound - verbs.keys() == {"escape", "pageup", "pagedown"}


def drawn(figure):
    console = Console(width=60)
    with console.capture() as captured:
        console.print(Drawing(figure))
    return captured.get().splitlines()


def test_small_probabilities_get_a_logarithmic_axis():
    *rows, _, _ = drawn(Lines("", "Slice", "", {"a": [2e-6, 1e-4, 1e-2]}))
    assert (rows[0].split("┤")[0].strip(), rows[-1].split("┤")[0]) == ("0.01", "1e-6")
    assert rows[5].startswith("1e-4┤") and rows[5][32].strip()
    *bars, ruler = drawn(
        Spans("", "", [("宽", 0, 2e-5), ("b", 0, 2e-3), ("c", 0, 0.2)], plain=True)
    )
    first, second, third = (each.count("█") for each in bars)
    assert second - first == pytest.approx(third - second, abs=1)
    assert "1e-" in ruler


def test_every_command_has_an_example_that_parses(run):
    for path, command in commands_of():
        examples = [shlex.split(line) for line in (command.epilog or "").splitlines()[2:]]
        assert examples, path
        for words in () if hasattr(command, "commands") else examples:
            assert words[: len(path) + 1] == ["hra", *path]
            command.make_context("hra", words[len(path) + 1 :])
    assert "  hra judgments set plant.hra" in run("judgments", "set", "--help").out


def test_every_argument_and_option_has_help_beyond_its_name():
    unexplained = [
        (*path, parameter.name)
        for path, command in commands_of()
        for parameter in command.params
        if parameter.help.lower().rstrip(".") in ("", parameter.name.replace("_", " "))
    ]
    assert unexplained == []


def test_names_are_suggested_and_piped_output_is_clean(run, demo):
    assert "Did you mean lost?" in run("infer", demo.path, "-e", "sa@2=lots").err
    assert "diagnose" in run("diagnos").err
    out = run("status", demo.path).out
    assert "\x1b" not in out and " \n" not in out


def test_redo_differences_and_what_moved(run, study):
    study.networks.import_template("situation-awareness")
    first = study.networks.get()
    study.networks.save(first.set_recipe("organization", {"table": [0.5, 0.3, 0.2]}))
    expected = [each.infer()["sa@9"]["lost"] for each in (first, study.networks.get())]
    changed = {
        each["field"]: each["after"]
        for each in run("history", study.path, "--action", 3, "--json").json
    }
    assert changed["nodes organization table 1"] == "0.5, 0.3, 0.2"
    result, table = run("moved", study.path, "--json").json
    assert [result["before"], result["after"]] == pytest.approx(expected)
    assert (table["kind"], table["name"].split()[0]) == ("Table", "organization")
    whole = study.content_hash()
    for command in ("undo", "undo", "redo", "redo", "undo", "redo"):
        assert run(command, study.path).code == 0
    assert (study.content_hash(), run("redo", study.path).code) == (whole, 2)
    study.undo()
    study.describe("Another")
    with pytest.raises(hra.HraError, match="nothing to redo"):
        study.redo()


async def test_keys_typed_ahead_act_in_their_order(study):
    study.reports.add([hra.Report(id=f"E{n}", text="A synthetic event.") for n in range(4)])
    rows = ["11043313430", "44554533032", "23451234512"]
    async with workbench(study, tab="Overview") as analyst:
        await analyst.type("1\r" + "n".join(rows), then="escape")
    factors = study.ratings.taxonomy.ids
    stored = (study.ratings.get(f"E{n}", "tester").marks for n in range(3))
    assert ["".join(str(marks[f].grade) for f in factors) for marks in stored] == rows


async def test_why_leads_to_the_judgment(demo):
    def leaves(node):
        return [node] if node.data.judgment else [x for c in node.children for x in leaves(c)]

    async with workbench(demo, tab="Failures") as analyst:
        analyst.app.screen.tab.select("SGI-XHE-ISOLATE")
        await analyst.press("t")
        tree = analyst.app.screen.query_one("Tree")
        tree.select_node(leaves(tree.root)[0])
        await analyst.sees("CR")
        assert analyst.app.screen.tab.STEP == "Judgments"


def test_a_small_move_shows_in_its_digits():
    table = next(move_blocks([Moved("HEP", "A", 0.021401, 0.021404)], []))
    assert table.rows[0][2:4] == ("2.1401e-02", "2.1404e-02")

"""What holds on every tab and in every form, so that a new one is held to it too."""

import re

import pytest

import hra
from hra.analyses import ANALYSES
from tests.hra.psa import peers
from tests.tui.analyst import workbench
from tests.tui.every_form import Walk
from tui.keys import CONFIRM
from tui.lists import relisted
from tui.screens.fields import Values
from tui.screens.outline import OutlineScreen
from tui.screens.workspace import TABS
from tui.widgets.key_line import KeyLine

A, B = (f"RCS-XHE-XM-COOLDOWN-TRAIN-{letter}" for letter in "AB")
# The jobs that are only under m. A new job gets a key on the footer, or a place here.
SELDOM = (
    "Import a table of ratings",  # i takes one too.
    "Put first the reports that would teach most",
    "Show the quality of the suggestions",
    "Show the trends by year",
    "Work on another network",
    "Fit the node to a published marginal",
    "Fit several nodes",
    "Give this recipe to the like nodes",
    "Show all nodes and recipes",
    "Copy the network",
    "Compare with another network",
    "Delete the whole network",
    "Estimate a transition table",
    "Show the whole register",
)
# The forms that store nothing that a number reads. Any other, unless it writes a file, is live.
WITHOUT_NUMBERS = re.compile(
    "Filter|A blind copy|Name the factors|Factors of|Analyse a table|Compare with|Trace which"
    "|Suggest arcs|Watch by|Train |What if|What would|Which errors|Freeze the study|Import a file"
)
# A hint that speaks of several things, or shows some.
LIKE_A_LIST = re.compile(r"Several need|between\b|\b[\w.]+,[\w.]+\b|=[^;,]+[;,] \w+=")
# Their readers take both marks; or each mark has a meaning of its own, as in groups and tiers.
READ_AS_TYPED = {"cuts", "cues", "row", "rows", "likelihood", "shares", "weights", "given"}
READ_AS_TYPED |= {"causes", "enough", "levels", "groups", "tiers"}


@pytest.fixture
def plant(study, write):
    study.networks.import_template("situation-awareness")
    first, *others = study.networks.get().nodes["sa"].parents
    for other in others:
        study.judgments.compare("sa", first, other, 2, "one")
    reports = "".join(f"R{n},Text {n}\n" for n in range(6))
    study.reports.import_files(write("r.csv", f"id,text\n{reports}"))
    grades = "".join(f"R{n},{1 + n % 5},{1 + n * n % 4}\n" for n in range(6))
    study.ratings.import_table(write("g.csv", f"id,training,stress\n{grades}"), rater="tester")
    figures = peers.basic_text({"IE": 0.5, A: 0.04, B: 0.02})
    cut_sets = peers.cut_set_text([["IE", A, B]])
    study.failures.import_files(write("P.BEI", figures), write("P.ESC", cut_sets))
    study.psa.confirm(A, B)
    return study


async def test_each_tab_shows_its_main_jobs_and_each_form_keeps_the_rules(plant, monkeypatch):
    async with workbench(plant, tab="Overview") as analyst:
        walk = Walk(analyst.app)
        for number in range(len(TABS)):
            await analyst.press(str(number))
            tab, screen = analyst.app.screen.tab, analyst.screen
            assert analyst.app.screen.query_one(KeyLine).size.height <= 2
            assert "? help" in screen
            keys = [binding for node, binding in tab.own_keys() if _is_offered(node, binding)]
            for binding in (binding for binding in keys if binding.show):
                assert f"{analyst.app.get_key_display(binding)} {binding.description}" in screen
            in_view = [b.tooltip for b in keys if b.show or f"{b.key} {b.action} ·" in screen]
            jobs = tab.more()
            await walk.tab(tab, monkeypatch)
            menus = (walk.pickers.get((tab.STEP, key)) for key in in_view)
            offered = {option for menu in menus if menu for option in menu._options}
            hidden = [job for job in jobs if job not in offered and not job.startswith(SELDOM)]
            assert tab.STEP == "Lab" or not hidden, hidden
            assert tab.STEP != "Lab" or all(job.split(": ")[-1] in screen for job in jobs)
        await analyst.press("1", "enter")
        await analyst.sees("1-5 rate", "? help")
        await analyst.press("escape", "7", "v")
        await walk.tab(analyst.app.screen.tab, monkeypatch)

    assert len({way[-1] for way in walk.forms}) > 100
    analyses = {ANALYSES.load(name).title for name in ANALYSES.names()}
    for (step, *_, title), form in walk.forms.items():
        fields = list(form._fields.values())
        assert form._bindings.key_to_bindings[CONFIRM][0].action == "submit", title
        only_reads = step == "Lab" or title in analyses or WITHOUT_NUMBERS.match(title)
        assert form.is_live or only_reads or any(f.kind == "output" for f in fields), title
        for field in (field for field in fields if field.kind == "text"):
            if field.separator in (",", ";") and not field.reads_both:
                items = ["a=0.5", "b=0.25"] if "=" in field.hint else ["x", "y"]
                read = (field.as_read(mark.join(items)) for mark in (",", ", ", ";", "; "))
                split = ([*map(str.strip, text.split(field.separator))] for text in read)
                assert list(split) == [items] * 4, (title, field.key)
            elif not field.separator and field.key.split()[-1] not in READ_AS_TYPED:
                assert not LIKE_A_LIST.search(field.hint), (title, field.key, field.hint)
    assert OutlineScreen._merged_bindings.key_to_bindings[CONFIRM][0].action == "save"


def _is_offered(node, binding):
    """While reports are browsed, the keys for rating one are not."""
    return node.check_action(binding.action, ()) and not binding.tooltip.startswith("While rating")


async def test_a_form_shows_its_numbers_before_its_reason_is_typed(plant):
    revision = plant.revision
    async with workbench(plant, tab="Failures") as analyst:
        await analyst.sees(A, B)
        await analyst.press("v", "enter")
        await analyst.sees(f"{A} > {B}", f"{B} > {A}")
        await analyst.press("enter", *["down"] * 8, "left")
        await analyst.sees(f"Total {0.5 * 0.04 * 0.02:.2e} → {0.5 * 0.04:.2e}", "none → 4.00e-02")
        await analyst.press("escape", "s")
        # The form begins at high dependence, (1 + p) / 2, which is worst with A first.
        await analyst.sees(f"Total {0.5 * 0.04 * 0.02:.2e} → {0.5 * 0.04 * 0.51:.2e}")
        await analyst.press("escape", "4", "home", "o", "ctrl+u")
        await analyst.type("0,5; 0,25; 0,25", then="tab")
        await analyst.sees(
            "Table of organization, most moved entry 0.1000 → 0.5000", "P(sa@9=lost) 0."
        )
        assert plant.revision == revision
        await analyst.type("Seen", then=CONFIRM)
    assert plant.networks.get().table("organization") == pytest.approx([0.5, 0.25, 0.25])


async def test_the_overview_draws_the_chain_and_a_sweep_of_the_total_is_drawn(plant):
    async with workbench(plant, tab="Overview") as analyst:
        await analyst.sees("judgments ·····", "network ·· HEP ━━━━━━━━━━━━━━━━▶ total", "└━━▶┐")
        await analyst.press("7", "V", "ctrl+o")
        await analyst.type("TRAIN-A")
        await analyst.type(f"=0.01:0.1, {B}.hep=0.01:0.02:0.03")
        await analyst.sees("● 0.01  ○ 0.02  ▲ 0.03", f"→ {A}.hep", "0.0015┤")


@pytest.mark.parametrize(
    ("typed", "separator", "read"),
    [
        ("a=0,5, b=0,25", ";", "a=0,5; b=0,25"),
        ("a=0,5,b=0,25", ";", "a=0,5; b=0,25"),
        ("s@1=0.6,0.3,0.1, t=poor", ";", "s@1=0.6,0.3,0.1; t=poor"),
        ("0,5, 0,25", ";", "0,5; 0,25"),
        ("0.5,0.25", ";", "0.5; 0.25"),
        ("Scope, limits; Data", ";", "Scope, limits; Data"),
        ("Valve, stuck", ";", "Valve, stuck"),
        ("-1,5; 46", ",", "-1.5, 46"),
        ("tired: a=poor, b=poor | night: SAVED", "|", "tired: a=poor; b=poor| night: SAVED"),
    ],
)
def test_a_comma_is_kept_where_it_belongs_to_an_item(typed, separator, read):
    assert relisted(typed, separator, ["Valve, stuck"]) == read


@pytest.mark.parametrize(
    ("typed", "separator", "cause"),
    [
        ("1,5", ";", "one number or two"),
        ("A, B", ";", "one name, and also a list"),
        ("A, B, C", ";", "has a comma in its name"),
        ("a=x, y, b=z", ";", "the value before it or to the name after it"),
        ("low, mid; high", ",", "one name or several"),
    ],
)
def test_an_unclear_comma_is_refused_with_its_cause(typed, separator, cause):
    with pytest.raises(hra.HraError, match=cause):
        relisted(typed, separator, ["A", "B", "A, B"])


def test_files_are_listed_with_either_mark_unless_a_name_holds_it(write):
    a, b, both = (write(name, "x") for name in ("a.csv", "b.csv", "c, d.csv"))
    for typed, files in {f"{a}, {b}": [a, b], f"{a};{both}": [a, both], f"{both}": [both]}.items():
        assert Values(files=typed).paths("files") == files

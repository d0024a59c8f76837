"""What the report says first, and what it leaves for later. Figures are worked by hand."""

from dataclasses import replace

import pytest

import hra
from hra.base.records import Source
from hra.blocks.document import Diagram, DiagramNode, Heading, Paragraph, Table, Tree
from hra.figures.diagram_parts import fits, readable_parts
from hra.psa.kinds import BasicEvents, CutSets
from hra.report.chapter import pointing_on
from hra.report.plain_words import PlainWords
from hra.report.safety_case import build_report


@pytest.fixture
def plant(study):
    """The total is 0.01 × (A + B), with A 0.001 × 10 × 2 and B 0.004."""
    study.failures.set(
        "A", description="Opens late", action_time="just_enough: so", action_stress="high: so"
    )
    study.failures.set("B", value=0.004, source="x", error_factor=3)
    add_cut_sets(study, (1, 2), (1, 3))
    return study


def add_cut_sets(study, *sets):
    source, names = Source(file="synthetic", sha256="0" * 64), ("IE", "A", "B")
    events = {name: {"probability": 0.01} for name in names}
    study.psa.add(
        BasicEvents.model_validate({"source": source, "events": events}),
        CutSets(source=source, end_state="CD", names=names, sets=sets),
    )


def chapter(document, title):
    starts = [n for n, b in enumerate(document.blocks) if isinstance(b, Heading) and b.level == 1]
    start = next(n for n in starts if document.blocks[n].text == title)
    return document.blocks[start + 1 : next((n for n in starts if n > start), None)]


def text_of(blocks):
    return " ".join(getattr(block, "text", "") for block in blocks)


def table(blocks, caption):
    return next(b for b in blocks if isinstance(b, Table) and b.caption.startswith(caption))


def test_the_first_page_makes_the_case(plant):
    summary = chapter(build_report(plant), "Summary")
    text = text_of(summary)
    assert "is about 2.4e-04, in the PSA's unit. That is 1.2 times the 2.0e-04" in text
    assert table(summary, "The events that matter").rows == [
        ("A", "Opens late", "action time just enough; action stress high", "2.0e-02", "83%"),
        ("B", "", "its cited value alone", "4.0e-03", "17%"),
    ]
    # Nominal time takes A to 0.002, and nominal stress to 0.01.
    assert "action time of A: one level better lowers the total by 75%" in text
    assert "action stress of A (42%)" in text
    low, high = (
        0.01 * sum(plant.failures.get(id_).distribution.percentile(p) for id_ in "AB")
        for p in (5, 95)
    )
    assert f"the total is {low:.1e} or {high:.1e}" in text
    assert "independent review is lacking" in text


def test_a_total_that_open_dependence_could_multiply_is_called_provisional(plant):
    add_cut_sets(plant, (1, 2, 3))
    text = text_of(chapter(build_report(plant), "Summary"))
    # Independent, it is 0.01 × 0.02 × 0.004. At the worst, B follows A for certain.
    assert "is about 8.0e-07" in text
    assert "provisional: dependence that is not yet assessed could raise it to 2.0e-04" in text
    assert "settle the 1 open combination" in text


def test_a_real_psas_drivers_and_fixes_reach_beyond_the_worksheets_at_the_top(study, corpus):
    study.failures.import_files(*(corpus / "psa").iterdir())
    summary = chapter(build_report(study), "Summary")
    drivers = {row[0]: row[2] for row in table(summary, "The events that matter").rows}
    assert drivers["EPS-XHE-XM-SBODG"] == "Available Time ×10; Stress/Stressors ×2; Complexity ×2"
    assert drivers["HPI-XHE-XM-FAB"].startswith("high dependence: after an earlier error")
    every = study.targets.get("total").improvements().factors
    own = (fix for fix in every if not fix.node.startswith("all."))
    for fix in sorted(own, key=lambda fix: fix.one_better)[:3]:
        event, factor = fix.node.split(".")
        assert f"{factor.replace('_', ' ')} of {event}" in text_of(summary)
    assert "HPR-XHE-XM-RC" not in drivers and "of HPR-XHE-XM-RC" in text_of(summary)
    assert "EPS-XHE-XM-SBODG (13%)" in text_of(summary)


def test_a_range_or_a_ranking_that_cannot_be_had_is_said_to_be_missing(plant, monkeypatch):
    def refuse(*_):
        raise hra.HraError("It needs more memory.")

    plant.failures.set("OPEN", description="In no cut set, and not yet quantified")
    monkeypatch.setattr(hra.SignedTarget, "lever_makers", refuse)
    text = text_of(chapter(build_report(plant), "Summary"))
    assert "The total's range could not be worked out. OPEN" in text
    assert "The factors could not be ranked. It needs more memory." in text
    assert "No factor would lower" not in text


def test_an_event_without_an_hep_is_on_the_first_page(study):
    study.failures.set("A", value=0.1, source="x")
    study.failures.set("OPEN", description="Not yet quantified")
    text = text_of(chapter(build_report(study), "Summary"))
    assert "There is no HEP yet for OPEN" in text
    assert "cannot say which adds most to the risk" in text


def test_the_elements_say_what_is_not_met(plant):
    def standings():
        rows = table(chapter(build_report(plant), "Verification"), "The elements").rows
        return {element: standing for element, standing, *_ in rows}

    assert standings() == {
        "Identify": "met",
        "Screen": "not met",
        "Define": "partly met",
        "Quantify": "met",
        "Dependence": "met",
        "Recovery": "not met",
        "Uncertainty": "partly met",
        "Documentation": "partly met",
    }
    plant.failures.set("A", error_factor=5)
    plant.failures.set("C", description="No method")
    assert (standings()["Quantify"], standings()["Uncertainty"]) == ("partly met",) * 2


def test_changes_give_the_total_and_each_edit_in_the_analysts_terms(plant):
    plant.freezes.freeze("Issue 1")
    plant.failures.set("A", action_stress="extreme: a fire", reason="The drill in May")
    document = build_report(plant)
    changes = chapter(document, "Changes since sign-off")
    # A becomes 0.001 × 10 × 5.
    for blocks in (changes, chapter(document, "Summary")):
        assert "The total has gone from 2.40e-04 to 5.40e-04 (+125%)" in text_of(blocks)
    ((edit, _, reason),) = table(changes, "What was edited").rows
    assert "action stress from high to extreme" in edit
    assert reason == "The drill in May"


def test_a_sheet_begins_a_page_and_draws_its_derivation(plant):
    blocks = build_report(plant).blocks
    start = next(n for n, b in enumerate(blocks) if getattr(b, "anchor", "") == "event A")
    assert blocks[start].starts_page
    tree = next(block for block in blocks[start:] if isinstance(block, Tree))
    assert [row[3] for row in tree.rows] == ["2.00e-02", "2.00e-02", "0.00100", "×10", "×2"]
    assert "make 83% of the total" in text_of(blocks[start : start + 4])


def test_what_nobody_asked_for_or_fails_its_guard_is_not_printed(plant, write):
    plant.networks.import_template("situation-awareness")
    assert "Results" not in [b.text for b in build_report(plant).blocks if isinstance(b, Heading)]
    # Of a full factorial design no two columns correlate, but for one changed row.
    rows = [
        f"{n % 2},{n // 2 % 2},{n // 4 % 2 + (n == 0)},{n // 8 % 2 + (n == 1)}" for n in range(64)
    ]
    weak = plant.analyses.factor(table=write("t.csv", "\n".join(["a,b,c,d", *rows])), record=True)
    assert weak.kmo < 0.6
    (note,) = chapter(build_report(plant), "Factor analysis")
    assert "is not printed, as its KMO" in note.text


def test_notation_becomes_words_and_nothing_else_does():
    spec = hra.template("situation-awareness").set_slices(10, 5).spec
    words = PlainWords([spec], {"H": {"action_stress"}})
    assert words("P(sa@9=lost)") == "P(situation awareness is lost between minutes 45 and 50)"
    assert words("stress:transition.weights") == "the weights of stress in later slices"
    assert (
        words("do(training=good), H.action_stress") == "training is made good, action stress of H"
    )
    for text in ("stress.csv", "usa@9=lost", "sa@9=lostish", "stress=lost", "a@sa.org", "H.xlsx"):
        assert words(text) == text
    own = "We wrote sa@9=lost here"
    assert list(words.blocks([Paragraph(own)], [own])) == [Paragraph(own)]
    other = hra.template("situation-awareness").set_slices(10, 15).spec
    assert PlainWords([spec, other])("sa@9=lost") == "sa@9=lost"


def test_a_cut_list_says_where_the_rest_is():
    cut, whole = (Table(f"Causes ({n} of 28)", ["a"], []) for n in (12, 28))
    _, pointer, last = pointing_on([cut, whole], "the workbook")
    assert (pointer.text, last.caption) == ("The rest is in the workbook.", "Causes")


def test_a_wide_diagram_comes_in_readable_parts_with_every_arc():
    root = DiagramNode("", "chance", (), (), False, None)
    nodes = {f"factor_number_{n}": root for n in range(30)}
    nodes["error"] = replace(root, parents=tuple(nodes), previous=("error",))
    nodes["alone"] = root
    parts = readable_parts(Diagram("Wide", nodes))
    assert len(parts) > 1 and all(fits(part.nodes) for part in parts)
    errors = [part.nodes["error"] for part in parts if "error" in part.nodes]
    assert sorted(p for node in errors for p in node.parents) == sorted(nodes["error"].parents)
    assert [p for node in errors for p in node.previous] == ["error"]
    assert any("alone" in part.nodes for part in parts)

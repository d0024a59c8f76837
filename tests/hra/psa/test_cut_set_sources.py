"""The files in which PSAs give their cut sets."""

import math

import pytest
from pytest import approx

from hra import HraError
from tests.hra.psa import peers

A, B = "OP-XHE-A", "OP-XHE-B"
FIGURES = {"IE-T": 0.5, A: 0.04, B: 0.09, "PUMP": 0.075, "VALVE": 0.2}
VALUES = [0.5 * 0.04 * 0.09, 0.5 * 0.04 * 0.075 * 0.8]
TABLES = {
    "whole": f"No,Frequency,Cut set\n1,1.8e-3,IE-T * {A} * {B}\n2,1.2e-3,IE-T {A} PUMP /VALVE\n",
    "wide": "No;Prob.;Event 1;Event 2;Event 3;Event 4\n"
    f"1;1,8E-03;IE-T;{A};{B};\n2;1,2E-03;IE-T;{A};PUMP;-VALVE\n",
    "initiator": f'Initiator,Cut set\nIE-T,"{A}, {B}"\nIE-T,"{A}, PUMP, -VALVE"\n',
    "long": "#,Cutset Prob,Event\n"
    f"1,1.8e-3,IE-T\n,,{A}\n,,{B}\n2,1.2e-3,IE-T\n,,{A}\n,,PUMP\n,,-VALVE\n",
}


@pytest.fixture
def basic(write):
    return write("P.BEI", peers.basic_text(FIGURES))


@pytest.mark.parametrize("layout", TABLES)
def test_a_table_of_cut_sets(study, write, basic, layout):
    study.failures.import_files(write("cut sets.csv", TABLES[layout]), basic)
    risk = study.psa.risk()
    assert (risk.cut_sets, risk.total) == (2, approx(sum(VALUES)))
    assert [together.events for together in risk.combinations] == [(B, A)]


def test_a_workbook_with_the_probabilities_beside_the_events(study, workbook):
    rows = [["Cutset report"], ["#", "Cutset Prob", "Event Prob", "Event", "Description"]]
    rows += [
        [1, 1.8e-3, 0.5, "%T", "A trip"],
        ["", "", 0.04, A, "Feed"],
        ["", "", 0.09, B, "Bleed"],
    ]
    study.failures.import_files(workbook("cafta.xlsx", Report=rows))
    found = study.psa.cut_sets(A)
    assert (found.initiators, found.descriptions[B]) == ({"%T": approx(1.8e-3)}, "Bleed")


def test_a_table_whose_values_are_not_its_products_is_refused(study, write):
    listed = "".join(f"{name},{figure}\n" for name, figure in FIGURES.items())
    events = write("events.csv", f"Event,Probability\n{listed}")
    wrong = write("wrong.csv", TABLES["whole"].replace("1.2e-3", "1.2e-2"))
    with pytest.raises(HraError, match=r"states 0\.012, and its events multiply to 0\.0012"):
        study.failures.import_files(wrong, basic_events=events)
    assert not study.psa.has_cut_sets
    study.failures.import_files(write("right.csv", TABLES["whole"]), basic_events=events)
    assert study.psa.total() == approx(sum(VALUES))


def test_a_fault_trees_cut_sets_have_their_sum_and_their_upper_bound(study, write, basic):
    text = peers.cut_set_text([[A, B], [A, "PUMP", "VALVE"]], "COOLING")
    study.failures.import_files(basic, write("P.FTC", text))
    risk, values = study.psa.risk(), [0.04 * 0.09, 0.04 * 0.075 * 0.2]
    assert (risk.end_state, risk.total) == ("COOLING", approx(sum(values)))
    assert risk.upper_bound == approx(1 - math.prod(1 - value for value in values))


def test_end_states_are_added_unless_some_are_named(study, write, basic):
    parts = {"CD": ["IE-T", A], "CD-FIRE": ["IE-T", B], "LERF": ["IE-T", "PUMP"]}
    file = write("P.ESC", "".join(peers.cut_set_text([c], end) for end, c in parts.items()))
    study.failures.import_files(basic, file)
    assert study.psa.risk().end_states == approx({"CD": 0.02, "CD-FIRE": 0.045, "LERF": 0.0375})
    study.failures.import_files(file, end_state="CD*")
    assert study.psa.total() == approx(0.065)


def test_an_unknown_event_and_an_unread_rule_are_named(study, write, basic, run):
    rules = write("P.FAY", f"P=\nif {A} * ~PUMP then\n DeleteRoot;\nendif\n")
    cut_sets = write("P.ESC", peers.cut_set_text([["IE-T", A], ["IE-T", "STRANGER"]]))
    imported = study.failures.import_files(basic, cut_sets, rules)
    assert "line 2" in " ".join(imported.notes)
    with pytest.raises(HraError, match="STRANGER"):
        study.psa.total()
    assert "STRANGER" in run("check", study.path).out


def test_an_open_psa_event_goes_by_its_name_or_its_label(study, write):
    events = (
        f'<define-basic-event name="{A}"><float value="0.04"/></define-basic-event>'
        f'<define-basic-event name="BE17"><label>{B}</label>'
        '<float value="0.09"/></define-basic-event>'
    )
    model = write("m.xml", f"<opsa-mef><model-data>{events}</model-data></opsa-mef>")
    study.failures.import_files(model)
    assert {c.name: c.probability for c in study.psa.candidates()} == {A: 0.04, B: 0.09}


def test_next_years_model_keeps_the_work_and_lists_what_differs(study, import_psa):
    gone, new = "OP-XHE-GONE", "OP-XHE-NEW"
    import_psa({**FIGURES, gone: 0.01}, [f"IE-T {A} {B}", f"IE-T {A} {gone}"])
    study.failures.set(A, value=0.05, source="made up")
    study.failures.combine([A, B], ["high"], "one crew")
    study.failures.review([A, f"{A} > {B}"], "approved")
    figures = {**FIGURES, "IE-T": 0.25, A: 0.03, new: 0.02}
    model = import_psa(figures, [f"IE-T {A} {B}", f"IE-T {B} {new}"]).model
    assert (model.new, model.gone, model.changed) == ((new,), (gone,), {A: (0.04, 0.03)})
    assert [t.events for t in (*model.new_combinations, *model.gone_combinations)] == [
        (B, new),
        (A, gone),
    ]
    assert study.psa.total() == approx(0.25 * (0.05 * (1 + 0.09) / 2 + 0.09 * 0.02))
    assert study.failures.review_of_joint(study.failures.combination([A, B])).status == "approved"


def test_each_sequence_of_the_generic_pwr_has_saphires_own_result(study, corpus):
    whole, reported, tree = corpus / "psa-whole", {}, None
    for line in (whole / "G-PWR.SQA").read_text().splitlines():
        cells = [cell.strip() for cell in line.split(",")]
        if cells[0] == "G-PWR":
            tree = cells[1]
        elif len(cells) > 9 and cells[0][0] != "*" and "--" not in cells[2] and float(cells[2]):
            reported[tree, cells[0]] = float(cells[2])
    study.failures.import_files(corpus / "psa/G-PWR.BEI", whole / "G-PWR.SQC", whole / "G-PWR.SQA")
    results = {(each.tree, each.sequence): each for each in study.psa.sequences()}
    assert len(reported) == 823
    assert {key: each.bound_before for key, each in results.items()} == approx(reported, rel=6e-4)
    assert all(each.before >= each.bound_before * (1 - 1e-9) for each in results.values())


def test_a_table_with_headings_alone_is_refused(study, write, basic):
    with pytest.raises(HraError, match="has no cut sets"):
        study.failures.import_files(write("empty.csv", "No,Event 1,Event 2\n"), basic)


def test_the_bound_leaves_out_an_initiator_among_the_events(study, write):
    events = write("events.csv", "Event,Probability\nIE-EQ,1e-4\nWALL,0.6\nTANK,0.7\n")
    sets = write("sets.csv", "Cut set,Sequence\nIE-EQ * WALL,S1\nIE-EQ * TANK,S1\n")
    study.failures.import_files(sets, basic_events=events)
    assert study.psa.risk().upper_bound == approx(1e-4 * (1 - 0.4 * 0.3))
    assert [*study.psa.cut_sets("WALL").sequences] == ["S1"]

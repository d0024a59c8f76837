import csv
import math
import os
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

import hra

BY_THE_RULE = {
    "EPS-XHE-XM-SBODG": "0.0385",
    "ISL-XHE-XE-RECRHR": "0.09099",
    "RPS-XHE-XM-NSGNL": "0.1072",
}


@pytest.fixture
def plant(study, corpus):
    study.failures.import_files(*(corpus / "psa").iterdir())
    return study


@pytest.fixture
def other(tmp_path):
    with hra.create_study(tmp_path / "other.hra", author="tester") as study:
        yield study


def heps(study):
    return {each.id: each.hep for each in study.failures.all()}


def cells(path):
    return [[cell.strip() for cell in line.split(",")] for line in path.read_text().splitlines()]


def test_the_worksheets_give_the_files_heps(study, corpus):
    study.failures.import_files(corpus / "psa/G-PWR.BEH")
    stated = {row[0]: float(row[6]) for row in cells(corpus / "psa/G-PWR.BEH") if row[4:5] == ["Y"]}
    events = study.failures.all()
    assert len(events) == 16
    assert all(each.event.methods == ["spar_h"] for each in events)
    assert heps(study) == pytest.approx(stated, rel=1e-12)
    assert {e.id: e.notes[0].split()[-1].rstrip(".") for e in events if e.notes} == BY_THE_RULE


def test_mard_survives_a_round_trip(plant, other, tmp_path):
    plant.psa.confirm("LPR-XHE-XM-RC-H-LD")
    plant.failures.set("NEW", description="Fails, twice", action_time="inadequate: no time, at all")
    levels = {f"diagnosis_{f}": "poor: so" for f in ("procedures", "ergonomics", "work_processes")}
    plant.failures.set("RULED", **levels, error_factor=2)
    files = [tmp_path / f"out.{suffix}" for suffix in ("BEH", "BEI", "BED", "FAY")]
    for file in files:
        plant.failures.export(file)
    other.failures.import_files(*files)
    assert heps(other) == pytest.approx(heps(plant), rel=1e-11)
    assert other.psa.swaps()[1].rule.added == plant.psa.swaps()[1].rule.added
    for ours, back in ((each, other.failures.event(each.id)) for each in plant.failures.events()):
        assert (back.description, back.error_factor) == (ours.description, ours.error_factor)
        if ours.spar_h:
            assert (back.spar_h.parts, back.dependence) == (ours.spar_h.parts, ours.dependence)
    assert b"\r\n" in files[0].read_bytes()


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
def test_a_table_holds_the_whole_register(demo, tmp_path, suffix):
    before = demo.failures.set("=1+1", description="=2+2", value=0.1, source="-x").event
    events, file = demo.failures.events(), tmp_path / f"register.{suffix}"
    demo.failures.export(file)
    assert not demo.failures.import_files(file).changed
    for each in events:
        demo.failures.remove(each.id)
    demo.failures.import_files(file)
    assert demo.failures.events() == events
    assert demo.failures.event("=1+1") == before


def test_a_spreadsheet_as_people_keep_one(study, write):
    text = (
        "HRA results;;;;\nBasic Event;Description;Mean HEP;EF;Dependency;Owner\n"
        "A;first;2,5E-03;5;;x\nB;second;55%;;High;y\n"
    )
    found = study.failures.import_files(write("list.csv", text))
    assert heps(study) == {"A": 0.0025, "B": 0.55}
    assert (study.failures.event("A").error_factor, study.failures.dependent()) == (5, {"B"})
    assert "Owner" in found.notes[0]
    with pytest.raises(hra.HraError, match=r"A \(its HEP, value\).*replace=True"):
        study.failures.import_files(write("new.csv", "id,hep\nA,0.5"))
    study.failures.import_files(write("new.csv", "id,hep\nA,0.5"), replace=True)
    assert (heps(study)["A"], study.failures.event("A").description) == (0.5, "first")


def test_a_worksheet_that_misses_its_files_figure_keeps_that_figure(study, corpus, write):
    text = (corpus / "psa/G-PWR.BEH").read_text().replace("Full, 5.110E-001", "Full, 6.000E-001")
    study.failures.import_files(write("odd.BEH", text))
    found = study.failures.get("HPI-XHE-XM-FAB-H-HD")
    assert (found.hep, found.estimates["spar_h"].hep) == (0.6, pytest.approx(0.511))


@pytest.mark.parametrize(
    ("suffix", "message"), [("BEH", "cut short"), ("ESC", "cut short"), ("BEI", "fields")]
)
def test_a_file_cut_short_is_refused(study, corpus, write, suffix, message):
    text = (corpus / f"psa/G-PWR.{suffix}").read_text()
    ends = {
        "BEH": "Obvious diagnosis, 100%, 1.00 ,",
        "ESC": "* ISL-XHE-XD",
        "BEI": "000, 1.214E-00",
    }
    end = text.index(ends[suffix]) + len(ends[suffix])
    with pytest.raises(hra.HraError, match=message):
        study.failures.import_files(write(f"cut.{suffix}", text[:end]))
    assert study.revision == 1


def test_importance_and_totals_by_plain_sums(plant, corpus):
    chance = {r[0]: float(r[12]) for r in cells(corpus / "psa/G-PWR.BEI")[3:] if len(r) > 12}
    body = (corpus / "psa/G-PWR.ESC").read_text().split("=\n")[-1].split(" .")[0]
    sets = [[name.strip() for name in each.split("*")] for each in body.split("+")]

    def total(among=sets, **changed):
        own = chance | changed
        return sum(math.prod(1 - own[n[1:]] if n[0] == "/" else own[n] for n in s) for s in among)

    plant.failures.configure(joint_floor=0)
    risk, name = plant.psa.risk(), "HPR-XHE-XM-RC"
    assert (risk.cut_sets, risk.before, risk.total) == (
        20_972,
        pytest.approx(total()),
        pytest.approx(total()),
    )
    ranked = {each.event: each for each in risk.importances}
    assert ranked[name].fussell_vesely == pytest.approx(1 - total(**{name: 0}) / total())
    for each in (name, "FLX-XHE-XE-ELAP"):
        assert ranked[each].risk_achievement_worth == pytest.approx(total(**{each: 1}) / total())
    assert plant.psa.vary({"x": {"heps": {name: 0.01}}})["x"].total == pytest.approx(
        total(**{name: 0.01})
    )

    plant.psa.dismiss("*-XL-*", "*-XX-*", reason="recovery of power")
    pair = ("PWR-XHE-XM-DEPRCS", name)
    both = [each for each in sets if {*pair} <= {*each}]
    (found,) = (each for each in plant.psa.risk().combinations if {*each.events} == {*pair})
    assert (found.state, found.share) == ("to assess", pytest.approx(total(both) / total()))
    assert found.ceiling == pytest.approx(total(both, **{name: 1}) / total())
    plant.failures.combine(pair, ["yes,yes,no,no"])
    assert plant.psa.risk().total == pytest.approx(
        total() - total(both) + total(both, **{name: 0.5005})
    )


def test_substitutions_are_made_once(study, write):
    line = "{}, 1, , , 0, 0, 0, 0, 0, , , 0, {}, Y, RANDOM, CD, P"
    events = {"IE": 2, "A-XHE": 0.1, "B-XHE": 0.2, "B2-XHE": 0.6, "PUMP": 0.01}
    files = [
        write("p.BEI", "\n".join(line.format(*each) for each in events.items())),
        write(
            "p.ESC",
            "P, CD, RANDOM/CD\n=\nIE * A-XHE * B-XHE +\nIE * PUMP * A-XHE *\n B2-XHE .\n^EOS",
        ),
        write(
            "p.FAY",
            "P=\nif A-XHE * B-XHE then | why\n DeleteEvent = B-XHE;\n AddEvent = B2-XHE;\nendif",
        ),
    ]
    study.failures.import_files(*files)
    study.psa.confirm("*XHE")
    risk = study.psa.risk()
    assert risk.total == pytest.approx(2 * 0.1 * 0.6 * 1.01)
    assert [each.state for each in risk.combinations] == ["dependent already"]
    assert study.failures.event("B2-XHE").dependence.level == "high"
    assert heps(study)["B2-XHE"] == 0.6


def test_scram_validates_and_quantifies_the_export(plant, tmp_path):
    if not shutil.which("scram") and not os.environ.get("CI"):
        pytest.skip("Install scram to run this.")
    plant.failures.set("1.odd--name", description="<b>&", value=0.06, source="x", error_factor=5)
    plant.failures.set("SURE", value=1, source="x")
    assert "HFE_1_odd_-name" in " ".join(plant.failures.export(tmp_path / "hra.xml"))
    refer = '<basic-event name="{}"/>'.format
    first = "".join(map(refer, ("MFW-XHE-XM-ERROR", "HPI-XHE-XM-FAB-H-HD", "SURE")))
    second = "".join(map(refer, ("HPR-XHE-XM-RC", "HFE_1_odd_-name")))
    (tmp_path / "tree.xml").write_text(
        '<opsa-mef><define-fault-tree name="t"><define-gate name="top"><or><gate name="a"/>'
        f'<gate name="b"/></or></define-gate><define-gate name="a"><and>{first}</and></define-gate>'
        f'<define-gate name="b"><and>{second}</and></define-gate></define-fault-tree></opsa-mef>'
    )
    subprocess.run(["scram", "--validate", "hra.xml"], cwd=tmp_path, check=True)
    command = "scram hra.xml tree.xml --probability true --uncertainty true --num-trials 20000"
    report = ElementTree.fromstring(subprocess.check_output(command.split(), cwd=tmp_path))
    expected = 1 - (1 - 0.04 * 0.511) * (1 - 0.001 * 0.06)
    assert float(report.find(".//sum-of-products").get("probability")) == pytest.approx(
        expected, rel=1e-5
    )
    assert float(report.find(".//measure/mean").get("value")) == pytest.approx(expected, rel=0.05)


def test_a_plan_varies_the_register_and_enters_the_report(study, write, tmp_path):
    study.failures.set("A", action_stress="high: alarms", error_factor=3)
    study.failures.set("B", value=1e-6, source="x")
    study.failures.combine([*"AB"], ["no,no,no,no"])
    plan = """
    model: plant.hra
    failures:
      stress: {levels: {all: {stress: extreme}}}
      tight: {dependence: {A>B: complete}}
      floors: {floor: 0, joint_floor: 0}
      high: {percentile: 95}
    """
    hra.run_plan(write("p.yaml", plan), tmp_path / "out", record=True)
    with (tmp_path / "out/failures.csv").open() as file:
        found = {(r["variation"], r["event"]): float(r["value"]) for r in csv.DictReader(file)}
    sigma = math.log(3) / 1.6448536
    assert found["stress", "A"] == pytest.approx(0.005)
    assert found["tight", "A > B"] == pytest.approx(0.002)
    assert found["floors", "A > B"] == pytest.approx(0.002 * (1 + 19e-6) / 20)
    assert found["high", "A"] == pytest.approx(3 * 0.002 / math.exp(sigma**2 / 2))
    assert "5.00e-03" in hra.write_report(study, tmp_path / "r.html").read_text(encoding="utf-8")
    assert study.failures.get("A").hep == 0.002


def four_actions(study, write):
    lines = (f"{n},1,,,0,0,0,0,0,,,0,{0.01 if n != 'IE' else 1},,RANDOM" for n in ("IE", *"ABCDE"))
    cut_sets = write("p.esc", "P, CD,RANDOM/CD\n=\nIE * A * B * C * D .\n")
    study.failures.import_files(write("p.bei", "\n".join(lines)), cut_sets)
    study.psa.confirm(*"ABCD")
    study.failures.configure(joint_floor=0)


@pytest.mark.parametrize(
    ("pairs", "total"), [("AB CD", 1e-4), ("AB BC", 1e-4), ("AB BC CD DA", 1e-2)]
)
def test_every_assessed_combination_holds_inside_a_longer_one(study, write, pairs, total):
    four_actions(study, write)
    for pair in pairs.split():
        study.failures.combine(list(pair), ["complete"], "one step")
    assert study.psa.risk().total == pytest.approx(total)


def test_an_assessed_dependence_is_not_put_out_of_force_and_its_change_is_listed(study, write):
    four_actions(study, write)
    study.failures.combine(["A", "B"], ["low"], "apart")
    with pytest.raises(hra.HraError, match="cannot come first in A > B"):
        study.failures.set("A", after="B", dependence="low", dependence_reason="x")
    study.freezes.freeze("one")
    study.failures.combine(["A", "B"], ["complete"], "one step")
    (move,) = study.freezes.moves("one")
    assert (move.event, move.before, move.after) == ("A > B", pytest.approx(5.95e-4), 0.01)
    assert [each.summary for each in move.actions] == ["Assess the dependence in A > B"]


@pytest.mark.parametrize(
    ("rules", "count"),
    [
        ("if a * b then DeleteEvent = b; AddEvent = e; endif", 1),
        ("M = A + C;\nif M * B then DeleteEvent = B; AddEvent = E; endif", 0),
        ("if V then if A * B then DeleteEvent = B; AddEvent = E; endif endif", 0),
        ("if V then DeleteRoot; elsif A * B then DeleteEvent = B; AddEvent = E; endif", 0),
    ],
)
def test_only_rules_that_are_understood_whole_are_read(study, write, rules, count):
    four_actions(study, write)
    path = write("p.fay", f"P=\n{rules}\nif C * D then DeleteEvent = D; AddEvent = F; endif")
    study.failures.import_files(path)
    assert [each.rule.added for each in study.psa.swaps()] == ["E"] * count + ["F"]


def test_records_of_several_model_types_are_not_taken_for_one(study, write):
    path = write("p.esc", "P, CD,RANDOM/CD\n=\nA .\n^EOS\nP, CD,FIRE/CD\n=\nB .\n")
    with pytest.raises(hra.HraError, match="CD RANDOM/CD, CD FIRE/CD"):
        study.failures.import_files(path)


def test_edits_to_an_exported_table_count(study, write, tmp_path):
    study.failures.set("V", value=0.003, source="THERP")
    study.failures.export(path := tmp_path / "out.csv")
    head, _, tail = path.read_text().rpartition("0.003")
    study.failures.import_files(write("out.csv", f"{head}0.03{tail}"), replace=True)
    assert heps(study) == {"V": 0.03}
    study.failures.import_files(write("new.csv", "id,HEP\nV,0.05"), replace=True)
    assert study.failures.event("V").value.source.startswith("new.csv")
    for name in ("new.csv", write("model.xml", "<opsa-mef/>").name):
        with pytest.raises(hra.HraError, match="is there already"):
            study.failures.export(tmp_path / name)


def test_columns_as_people_head_them(study, write):
    text = "ID,Basic event,HEP (%),Method,Dependency\n1,X,0.5,THERP,None\n2,Y,51,SPAR-H,HD"
    text += "\n,Total,51.5,,"
    with pytest.raises(ValueError, match="skip_rows='4'"):
        study.failures.import_files(write("a.csv", text))
    study.failures.import_files(write("a.csv", text), layout=hra.Layout(skip_rows="4"))
    assert heps(study) == {"X": 0.005, "Y": 0.51}
    with pytest.raises(hra.HraError, match="any could be the HEP"):
        study.failures.import_files(write("b.csv", "id,Probability,Final HEP\nZ,0.1,0.2"))


def test_the_order_of_imports_does_not_matter_and_none_undoes_a_choice(study, corpus, tmp_path):
    study.failures.import_files(corpus / "psa/G-PWR.BEI")
    study.psa.confirm("ISL-XHE-XE-RECRHR", "HPI-XHE-XM-RWSTR1")
    study.failures.import_files(corpus / "psa/G-PWR.BEH")
    assert study.failures.event("ISL-XHE-XE-RECRHR").method == "spar_h"
    study.failures.set("ISL-XHE-XE-RECRHR", rule="yes")
    with pytest.raises(hra.HraError, match="its HEP"):
        study.failures.import_files(corpus / "psa/G-PWR.BEH")
    assert study.failures.get("HPI-XHE-XM-RWSTR1").hep == 1
    assert "a point" in hra.write_report(study, tmp_path / "r.html").read_text()


def test_a_new_name_for_the_time_node_does_not_count_time_twice(demo):
    demo.networks.save(demo.networks.get().rename_node("available_time", "deadline"))
    stages = demo.failures.get("SGI-XHE-ISOLATE").of_record.stages
    assert not any("out of time" in each.label for each in stages)


def test_commas_in_mard_texts_stay_as_they_were(study, other, tmp_path):
    text = "Fails to add 1,000 gal,then 2,5 m, at once"
    study.failures.set("A", description=text, action_stress=f"high: {text}")
    files = [tmp_path / f"out.{suffix}" for suffix in ("BEH", "BED")]
    for file in files:
        study.failures.export(file)
    other.failures.import_files(*files)
    back = other.failures.event("A")
    assert (back.description, back.spar_h.parts["action"].of("stress").reason) == (text, text)


def test_a_workbook_s_percentages_are_not_divided_twice(study, workbook):
    # A cell that shows 0.5% holds 0.005.
    with pytest.raises(hra.HraError, match="formatted as percentages"):
        study.failures.import_files(workbook("a.xlsx", S=[["id", "HEP (%)"], ["A", 0.005]]))
    study.failures.import_files(workbook("b.xlsx", S=[["id", "HEP (%)"], ["A", 0.5], ["B", 20]]))
    assert heps(study) == {"A": 0.005, "B": 0.2}

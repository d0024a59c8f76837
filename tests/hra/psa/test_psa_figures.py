"""What the PSA states comes back as it was, and the register's HEPs reach its cut sets."""

import os
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from scipy import stats

import hra
from hra.methods.spar_h.multipliers import FACTORS


def line(name, figure, model="RANDOM", kind="1", spread=", 0", correlation=""):
    return (
        f"{name}, {kind}, {correlation}, {spread}, {figure}, 0, 0, 0, , , 0, {figure}, Y, {model}, "
        "CD, P"
    )


def worksheet(name, model, stress, multiplier):
    levels = dict.fromkeys(FACTORS.values(), "Nominal, 100%, 1")
    levels["Stress/Stressors"] = f"{stress}, 100%, {multiplier}"
    rows = [
        f"Y, Full, {multiplier / 1000}",
        "Diagnosis is not modeled.,",
        "Action is modeled., 0.001",
        *(f"{title}, {level}, seen" for title, level in levels.items()),
        "Dependency is not modeled.,",
    ]
    return "".join(f"{name}, {model}, CD, P, {row}\n" for row in rows) + "^EOS\n"


@pytest.fixture
def psa(study, write):
    """Imports lines of a .BEI file and cut sets."""

    def psa(lines=(), cut_sets="", model="RANDOM", *others):
        files = [write("p.BEI", "\n".join(lines))] if lines else []
        files += [write("p.ESC", f"P, CD,{model}/CD\n=\n{cut_sets} .\n")] if cut_sets else []
        return study.failures.import_files(*files, *others)

    return psa


def exported(study, path):
    study.failures.export(path)
    rows = (each.split(",") for each in path.read_text().splitlines() if each.count(",") == 16)
    return {row[0].strip(): [cell.strip() for cell in row] for row in rows}


def findings(study):
    return " ".join(each.text for each in hra.check_study(study).findings)


FIRE = [
    line("IE", 0.01),
    *(line("PUMP", 0.001), line("PUMP", 0.5, "FIRE")),
    *(line("OP-XHE", 0.1, "FIRE"), line("OP-XHE", 0.002)),
]


@pytest.mark.parametrize("order", ["together", "cut sets first", "confirmed first"])
def test_cut_sets_take_the_figures_of_their_model_type(study, psa, order, tmp_path):
    if order == "together":
        psa(FIRE, "IE * PUMP * OP-XHE", "FIRE")
    if order == "cut sets first":
        psa((), "IE * PUMP * OP-XHE", "FIRE")
    if order != "together":
        psa(FIRE)
    study.psa.confirm("OP-XHE")
    psa((), "IE * PUMP * OP-XHE", "FIRE")
    assert (study.psa.risk().before, study.psa.risk().total) == pytest.approx((5e-4, 5e-4))
    assert study.failures.get("OP-XHE").notes == ()
    study.failures.set("OP-XHE", value=0.05, source="a drill")
    assert exported(study, tmp_path / "out.BEI")["OP-XHE"][14] == "FIRE"
    assert "The PSA has 1.00e-01 for OP-XHE under FIRE/CD" in findings(study)
    psa((), "IE * PUMP * OP-XHE")
    assert study.psa.risk().before == pytest.approx(0.01 * 0.001 * 0.002)


def test_a_worksheet_is_that_of_the_cut_sets_model_type(study, psa, write):
    text = worksheet("OP-XHE", "RANDOM", "High", 2) + worksheet("OP-XHE", "FIRE", "Extreme", 5)
    psa([line("IE", 1)], "IE * OP-XHE", "FIRE", write("p.BEH", text))
    assert study.psa.risk().total == pytest.approx(0.005)


def test_a_worksheet_for_random_failures_gives_way_to_the_fire_figure(study, psa, write):
    psa(FIRE, "IE * OP-XHE", "FIRE", write("p.BEH", worksheet("OP-XHE", "RANDOM", "High", 2)))
    assert study.psa.risk().total == pytest.approx(1e-3)


STATED = {
    "BETA-XHE": line("BETA-XHE", 0.01, spread="B, 5000", correlation="CREW"),
    "GAMMA-XHE": line("GAMMA-XHE", 0.02, spread="G, 3"),
    "WIDE-XHE": line("WIDE-XHE", 0.3, spread="L, 3"),
    "NORMAL-XHE": line("NORMAL-XHE", 0.1, spread="N, 0.02"),
    "PLAIN-XHE": line("PLAIN-XHE", 0.1),
    "OFF-XHE": line("OFF-XHE", 0, kind="F"),
    "ON-XHE": line("ON-XHE", 1, kind="T"),
}


def same_line(cells):
    return [*cells[:4], *(float(cells[i]) for i in (4, 5, 11, 12)), *cells[14:16]]


def test_what_the_psa_states_comes_back_unchanged(study, psa, tmp_path):
    psa(STATED.values())
    study.psa.confirm("*-XHE")
    stated = {n: same_line([c.strip() for c in text.split(",")]) for n, text in STATED.items()}
    for suffix in ("BEI", "csv"):
        study.failures.export(tmp_path / f"first.{suffix}")
        with hra.create_study(tmp_path / f"{suffix}.hra") as other:
            other.failures.import_files(tmp_path / f"first.{suffix}")
            back = exported(other, tmp_path / f"after-{suffix}.BEI")
        assert {name: same_line(back[name]) for name in STATED} == stated
    spreads = {each.id: each.distribution for each in study.failures.all()}
    assert spreads["BETA-XHE"].percentile(5) == pytest.approx(stats.beta(50 / 0.99, 5000).ppf(0.05))
    assert spreads["GAMMA-XHE"].percentile(95) == pytest.approx(
        stats.gamma(3, scale=0.02 / 3).ppf(0.95)
    )
    assert (spreads["WIDE-XHE"].kind, spreads["OFF-XHE"].mean) == ("lognormal", 0)
    assert "type N" in str(study.failures.get("NORMAL-XHE").unused[0])


def test_a_new_figure_leaves_the_psas_distribution_and_says_so(study, psa, tmp_path):
    psa(STATED.values())
    study.psa.confirm("BETA-XHE", "OFF-XHE")
    changed = study.failures.set("BETA-XHE", value=0.1)
    study.failures.set("OFF-XHE", value=1e-7)
    assert changed.distribution.shapes[0] == pytest.approx(0.3424, abs=1e-4)
    assert "value from 0.01 to 0.1" in changed.notes[0]
    assert "type B" in str(changed.unused[0])
    back = exported(study, tmp_path / "out.BEI")
    assert (back["BETA-XHE"][1:4], back["OFF-XHE"][1], float(back["OFF-XHE"][12])) == (
        ["1", "", "O"],
        "1",
        1e-5,
    )


def test_importing_the_same_files_again_clears_no_review(study, psa, write, tmp_path):
    sheets = write("p.BEH", worksheet("OP-XHE", "RANDOM", "High", 2))
    files = [*STATED.values(), line("OP-XHE", 0.002, spread="B, 900"), line("OWN", 0.004)]
    psa(files, "OP-XHE * OWN", "RANDOM", sheets)
    study.psa.confirm("BETA-XHE", "OFF-XHE")
    study.psa.dismiss("*-XHE", reason="no actions")
    study.failures.set("OWN", value=0.004, source="x")
    study.failures.review(study.failures.ids(), "approved")
    again = psa(files, "OP-XHE * OWN", "RANDOM", sheets)
    assert (again.changed, again.notes) == ((), ())
    study.failures.export(tmp_path / "ours.BEI")
    study.failures.import_files(tmp_path / "ours.BEI")
    assert {study.failures.review_of(each).status for each in study.failures.ids()} == {"approved"}


def test_an_edited_worksheet_says_what_was_changed(study, write, run):
    study.failures.import_files(write("p.BEH", worksheet("A", "RANDOM", "High", 2)))
    study.failures.set("A", action_complexity="high: so", action_stress="extreme: so")
    study.failures.set("A", action_complexity="moderate: so", action_stress="high: as it was")
    study.failures.rename("A", "B")
    assert study.failures.get("B").notes == (
        "Changed since its import: action complexity from nominal to moderate.",
    )
    assert "and changed since" in run("failures", "why", study.path, "B").out
    assert study.failures.set("B", action_complexity="nominal").notes == ()


def test_scram_samples_the_mean_that_was_exported(study, psa, tmp_path):
    if not shutil.which("scram") and not os.environ.get("CI"):
        pytest.skip("Install scram to run this.")
    psa(STATED.values())
    study.psa.confirm("*-XHE")
    for number, (hep, factor) in enumerate([(0.04, 30), (0.01, 100), (0.5, 1.8), (0.1, 5)]):
        study.failures.set(f"E{number}", value=hep, source="x", error_factor=factor)
    study.failures.export(tmp_path / "hra.xml")
    heps = {each.id: each.hep for each in study.failures.all() if 0 < each.hep < 1}
    tree = '<define-fault-tree name="t{0}"><define-gate name="g{0}"><basic-event name="{0}"/>'
    trees = "".join(f"{tree.format(id_)}</define-gate></define-fault-tree>" for id_ in heps)
    (tmp_path / "trees.xml").write_text(f"<opsa-mef>{trees}</opsa-mef>")
    command = "scram hra.xml trees.xml --probability true --uncertainty true --num-trials 100000"
    report = ElementTree.fromstring(subprocess.check_output(command.split(), cwd=tmp_path))
    for id_, hep in heps.items():
        point = report.find(f".//sum-of-products[@name='g{id_}']").get("probability")
        sampled = report.find(f".//measure[@name='g{id_}']/mean").get("value")
        assert float(point) == pytest.approx(hep, rel=1e-5)
        assert float(sampled) == pytest.approx(hep, rel=0.02)


@pytest.fixture
def actions(study, psa):
    def actions(cut_set):
        psa([line("IE", 0.1), *(line(name, 0.01) for name in "ABC")], f"IE * {cut_set}")
        study.psa.confirm(*"ABC")
        study.failures.configure(joint_floor=0)

    return actions


def state(study):
    (combination,) = study.psa.risk().combinations
    return combination.state


@pytest.mark.parametrize(
    ("cut_set", "links", "expected"),
    [
        ("A * B", {"A": ("zero", ""), "B": ("zero", "")}, "to assess"),
        ("A * B", {"B": ("high", "")}, "to assess"),
        ("C * B", {"B": ("low", "A")}, "to assess"),
        ("A * B", {"B": ("low", "A")}, "dependent already"),
        ("A * B * C", {"B": ("high", "A"), "C": ("high", "A")}, "to assess"),
        ("A * B * C", {"B": ("low", "A"), "C": ("low", "B")}, "to assess"),
        ("A * B * C", {"B": ("low", "A"), "C": ("moderate", "B")}, "dependent already"),
    ],
)
def test_errors_are_assessed_only_together(study, actions, cut_set, links, expected):
    actions(cut_set)
    for id_, (level, after) in links.items():
        study.failures.set(id_, dependence=level, after=after, dependence_reason="so")
    assert state(study) == expected
    assert ("to assess" in findings(study)) == (expected == "to assess")


def test_a_bare_zero_can_rise_a_hundredfold(study, actions):
    actions("A * B")
    for id_ in "AB":
        study.failures.set(id_, dependence="zero", dependence_reason="so")
    assert study.psa.risk().combinations[0].ceiling == pytest.approx(100)
    with pytest.raises(hra.HraError, match="one dependence for each of: B"):
        study.failures.combine([*"AB"], [])
    study.failures.combine([*"AB"], ["yes,yes,yes,no"])
    assert (state(study), study.psa.risk().total) == ("assessed", pytest.approx(1e-3))


@pytest.mark.parametrize(
    ("order", "level", "joint"),
    [("CB", "high", 0.01 * 0.505), ("CB", "zero", 0.01 * 0.0595), ("BC", "high", 0.0595 * 0.505)],
)
def test_a_later_error_takes_its_strongest_level_once(study, actions, order, level, joint):
    actions("C * B")
    study.failures.set("B", after="A", dependence="low", dependence_reason="so")
    assert study.failures.combine([*order], [level], "so").hep == pytest.approx(joint)
    assert (state(study), study.psa.risk().total) == ("assessed", pytest.approx(0.1 * joint))


def test_a_third_error_with_its_own_low_dependence_is_raised(study, actions):
    actions("A * B * C")
    study.failures.set("C", after="B", dependence="low", dependence_reason="so")
    assert study.failures.combine([*"ABC"], ["low"], "so").hep == pytest.approx(9.01e-5, abs=1e-7)


def test_the_total_and_the_variations_follow_a_new_id(study, actions):
    actions("A * B")
    study.failures.set("A", value=0.3)
    study.psa.vary({"worse": {"heps": {"A": 0.5}}}, record=True)
    assert "still says A" in study.failures.rename("A", "FIRST")[0]
    cases = study.psa.vary(study.psa.variations())
    assert [each.total for each in cases.values()] == pytest.approx([3e-4, 5e-4])


@pytest.mark.parametrize("is_first", [True, False])
def test_an_id_in_another_case_reaches_the_cut_sets(study, psa, is_first):
    if is_first:
        study.failures.set("op-xhe", value=0.3, source="x")
    psa([line("IE", 0.1), line("OP-XHE", 0.001)], "IE * OP-XHE")
    study.failures.set("op-xhe", value=0.3, source="x")
    assert study.psa.risk().total == pytest.approx(0.03)


def test_a_workbook_gives_its_combinations_back(study, actions, tmp_path):
    actions("A * B * C")
    study.failures.set("C", after="B", dependence="high", dependence_reason="so")
    study.failures.combine([*"BA"], ["yes,yes,no,no"])
    study.failures.combine([*"ABC"], ["low"], "an hour apart")
    study.failures.combine([*"BC"], [])
    study.failures.export(path := tmp_path / "register.xlsx")
    with hra.create_study(tmp_path / "other.hra") as other:
        other.failures.import_files(path)
        assert other.failures.combinations() == study.failures.combinations()
        other.failures.combine([*"AB"], ["complete"], "one step")
        with pytest.raises(hra.HraError, match=r"A > B.*replace=True"):
            other.failures.import_files(path)


@pytest.mark.parametrize("pair", ["AB", "BA"])
def test_a_longer_combination_keeps_a_stronger_level_inside_it(study, actions, pair):
    actions("A * B * C")
    study.failures.combine([*pair], ["complete"], "one step")
    joint = study.failures.combine([*"ABC"], ["zero", "moderate"], "so")
    assert (joint.hep, study.psa.risk().total) == pytest.approx((0.0106 / 7, 0.00106 / 7))
    assert joint.terms[1].assessed_in == " > ".join(pair)


def test_check_lists_an_hep_that_a_new_export_of_the_psa_leaves_behind(study, actions, psa):
    actions("A * B")
    study.failures.rename("A", "RENAMED")
    assert "The PSA has" not in findings(study)
    psa([line("IE", 0.1), line("A", 0.01), line("B", 0.5), line("C", 0.001)], "IE * A * B")
    assert "The PSA has no event" not in findings(study)
    assert study.psa.cut_sets("RENAMED").count == 1
    assert "The PSA has 5.00e-01 for B" in findings(study)
    assert "for C" not in findings(study)


def test_cut_sets_take_the_lines_of_their_phase(study, write):
    lines = [line("P", 0.001), line("P", 0.2).replace("CD,", "LERF,"), line("P", 0.5, "FIRE")]
    study.failures.import_files(write("p.BEI", "\n".join(lines)))
    for heading, total in (("RANDOM/LERF", 0.2), ("FIRE/LERF", 0.5), ("SEISMIC/CD", 0.001)):
        study.failures.import_files(write("p.ESC", f"P, X,{heading}\n=\nP .\n"))
        assert study.psa.risk().total == total


def test_a_revised_line_reaches_an_event_that_has_the_psas_figure(study, psa, write):
    psa([line("A-XHE", 0.01, spread="L, 3")])
    study.psa.confirm("A-XHE")
    for spread, shown in (("L, 10", "error factor 10"), ("B, 5000", "β 5000")):
        psa([line("A-XHE", 0.01, spread=spread)])
        assert shown in str(study.failures.get("A-XHE").distribution)
    revised = write("next.BEI", line("A-XHE", 0.1, spread="L, 2"))
    study.failures.import_files(revised)
    assert study.failures.get("A-XHE").hep == 0.01
    study.failures.import_files(revised, replace=True)
    taken = study.failures.get("A-XHE")
    assert (taken.hep, taken.event.error_factor, taken.notes) == (0.1, 2, ())


def test_a_renamed_event_that_is_removed_is_a_candidate_again(study, psa):
    psa([line("A-XHE", 0.01)], "A-XHE")
    study.psa.confirm("A-XHE")
    study.failures.rename("A-XHE", "Q")
    study.failures.rename("Q", "R")
    study.failures.remove("R")
    assert [each.event for each in study.psa.risk().importances] == ["A-XHE"]

"""What we compute is what the PSA computes from our export, and what a new study makes of it."""

import random
from itertools import permutations
from xml.etree import ElementTree

import pytest
from pytest import approx

import hra
from tests.hra.psa import peers
from tests.hra.psa.peers import assess_at_random, scram
from tests.properties.published import DEPENDENCE

ACTIONS = [f"OP-XHE-{letter}" for letter in "ABCDEF"]
PARTS = [f"PART-{number}" for number in range(6)]
TOTAL = "HRA-TOTAL"


def random_figures(draw):
    return {name: draw.choice([0.1, 0.03, 0.01, 0.002]) for name in (*ACTIONS, *PARTS)}


def random_model(draw):
    """A fault tree of three levels, as Open-PSA."""
    gates = []

    def gate(depth):
        name, formula = f"G{len(gates)}", ["or", "and"][depth % 2]
        gates.append(None)
        place = len(gates) - 1
        inputs = [f'<gate name="{gate(depth + 1)}"/>' for _ in range([3, 1, 0][depth])]
        events = draw.sample([*ACTIONS, *ACTIONS[:3], *PARTS], [0, draw.randint(1, 3), 3][depth])
        inputs += [f'<basic-event name="{event}"/>' for event in dict.fromkeys(events)]
        body = f"<{formula}>{''.join(inputs)}</{formula}>"
        gates[place] = f'<define-gate name="{name}">{body}</define-gate>'
        return name

    gate(0)
    events = "".join(
        f'<define-basic-event name="{name}"><float value="{figure}"/></define-basic-event>'
        for name, figure in random_figures(draw).items()
    )
    return (
        f'<opsa-mef><define-fault-tree name="plant">{"".join(gates)}</define-fault-tree>'
        f"<model-data>{events}</model-data></opsa-mef>"
    )


def work_at_random(study, draw):
    """All that an analyst can say of dependence."""
    study.psa.confirm(*(name for name in ACTIONS if draw.random() < 0.9), ACTIONS[0])
    ids = study.failures.ids()
    study.failures.configure(joint_floor=draw.choice([0, 1e-5, 1e-3]))
    for id_ in draw.sample(ids, 2):
        study.failures.set(id_, value=draw.choice([0.2, 0.005]), source="made up")
    if draw.random() < 0.3 and not study.failures.rules().theirs:
        earlier, later = draw.sample(ids, 2)
        study.failures.set(later, after=earlier, dependence="low: made up")
    assess_at_random(study, draw, draw.choice([1, 1, 2, 5]))
    if draw.random() < 0.25:
        study.failures.screen("moderate", "made up")


def test_scram_agrees_on_random_fault_trees(tmp_path):
    by_substitutions = by_tree = 0
    for seed in range(40):
        draw, folder = random.Random(seed), tmp_path / str(seed)
        folder.mkdir()
        (model := folder / "model.xml").write_text(random_model(draw))
        before = scram(model, report=folder / "report.xml")["G0"]
        with hra.create_study(folder / "plant.hra") as study:
            study.failures.import_files(model, folder / "report.xml")
            assert study.psa.risk().before == approx(before, rel=1e-5), seed
            work_at_random(study, draw)
            study.failures.export(whole := folder / "whole.xml", model=model)
            study.failures.export(alone := folder / "alone.xml", fault_tree=True)
            total = study.psa.total()
        results = scram(whole)
        assert results.get(TOTAL, results["G0"]) == approx(total, rel=1e-5), seed
        assert scram(alone)[TOTAL] == approx(total, rel=1e-5), seed
        by_tree += TOTAL in results
        by_substitutions += "define-substitution" in whole.read_text()
        with hra.create_study(folder / "again.hra") as again:
            again.failures.import_files(model, folder / "report.xml")
            again.failures.import_files(alone, replace=True)
            assert again.psa.total() == approx(total, rel=1e-9), seed
    assert min(by_substitutions, by_tree) >= 8


def test_scram_takes_the_substitution_beside_a_tree_of_its_own(study, write, tmp_path):
    figures = {"IE": 0.1, "OP-XHE-A": 0.01, "OP-XHE-B": 0.01}
    files = write("t.BEI", peers.basic_text(figures)), write("t.ESC", peers.cut_set_text([figures]))
    study.failures.import_files(*files)
    study.psa.confirm("OP-*")
    study.failures.combine(["OP-XHE-A", "OP-XHE-B"], ["yes,yes,no,no"])
    study.failures.export(tmp_path / "hra.xml")
    inputs = "".join(f'<basic-event name="{name}"/>' for name in figures)
    tree = write(
        "tree.xml",
        f'<opsa-mef><define-fault-tree name="f"><define-gate name="top"><and>{inputs}</and>'
        '</define-gate></define-fault-tree><model-data><define-basic-event name="IE">'
        '<float value="0.1"/></define-basic-event></model-data></opsa-mef>',
    )
    assert scram(tree, tmp_path / "hra.xml") == {"top": approx(0.1 * 0.01 * 0.505)}


@pytest.mark.parametrize("count", [1, 6])
@pytest.mark.parametrize(
    ("name", "top", "order"), [("ISL-RHR-HL", None, 9), ("LLOCA", "FT44.G31", 2)]
)
def test_scram_agrees_on_the_open_models(study, corpus, tmp_path, name, top, order, count):
    """They have few actions that fail together, so some of their hardware plays that part."""
    model, report = corpus / "open-psa" / f"{name}.xml", tmp_path / "report.xml"
    before = scram(model, "--limit-order", order, report=report)
    study.failures.import_files(model, report, end_state=top)
    tops = [result.end_state for result in study.psa.sequences()]
    assert study.psa.risk().before == approx(sum(before[each] for each in tops), rel=1e-5)
    pairs = [c.events for c in study.psa.cut_sets().largest if len(c.events) == 2][:8]
    study.psa.confirm(*(event for pair in pairs for event in pair))
    for id_ in study.failures.ids():
        study.failures.set(id_, value=0.03, source="made up")
    independent = study.psa.total()
    assert assess_at_random(study, random.Random(count), count)
    assert study.psa.total() > 1.001 * independent
    study.failures.export(whole := tmp_path / "whole.xml", model=model)
    after = scram(whole, "--limit-order", order)
    assert after.get(TOTAL, sum(after[each] for each in tops)) == approx(study.psa.total(), 1e-5)


def random_psa(draw):
    """Its figures, its cut sets as the logic gives them, and its rules."""
    figures, rules = random_figures(draw), []
    for earlier, later in draw.sample([*permutations(ACTIONS[:4], 2)], draw.randint(0, 2)):
        if all(later not in rule and earlier != rule[1] for rule in rules):
            rules.append((earlier, later, f"{later}-HD"))
            figures[f"{later}-HD"] = DEPENDENCE[draw.choice(["low", "high"])](figures[later])
    cut_sets = []
    for _ in range(14):
        failing = draw.sample(ACTIONS, draw.choice([1, 2, 2, 3, 4]))
        succeeding = [f"/{n}" for n in ACTIONS if n not in failing and draw.random() < 0.1]
        cut_sets.append({*failing, *succeeding, *draw.sample(PARTS, 2)})
    return figures, cut_sets, rules


@pytest.mark.parametrize("seed", range(40))
def test_the_rules_give_our_total_in_the_psa_and_in_a_new_study(study, write, tmp_path, seed):
    draw = random.Random(seed)
    figures, modelled, rules = random_psa(draw)
    ruled = peers.after_rules(modelled, peers.rule_text(rules)) if rules else modelled
    theirs = [write("p.BEI", peers.basic_text(figures))]
    theirs.append(write("p.ESC", peers.cut_set_text(draw.choice([modelled, ruled]))))
    study.failures.import_files(*theirs, *([write("p.FAY", peers.rule_text(rules))] * bool(rules)))
    assert study.psa.risk().before == approx(peers.sum_of(ruled, figures), rel=1e-9)
    work_at_random(study, draw)
    ours = [tmp_path / f"hra.{suffix}" for suffix in ("BEI", "FAY", "BED")]
    for path in ours:
        study.failures.export(path)
    total, loaded = study.psa.total(), figures | peers.read_figures(ours[0])
    # The rules serve a model that is solved afresh, and cut sets that had the PSA's old rules.
    for cut_sets in (modelled, ruled):
        solved = peers.after_rules(cut_sets, ours[1].read_text())
        assert peers.sum_of(solved, loaded) == approx(total, rel=1e-6)
    assert all(name in ours[2].read_text() for name in loaded.keys() - figures.keys())
    with hra.create_study(tmp_path / "again.hra") as again:
        again.failures.import_files(*theirs, *ours)
        assert again.psa.total() == approx(total, rel=1e-6)
        assert again.failures.combinations() == study.failures.combinations()
    # Next year's cut sets have been through our rules, and an assessment still decides.
    solved = peers.after_rules(modelled, ours[1].read_text())
    files = write("n.BEI", peers.basic_text(loaded)), write("n.ESC", peers.cut_set_text(solved))
    study.failures.import_files(*files, ours[1])
    assert study.psa.total() == approx(total, rel=1e-6)


def test_the_generic_pwr_with_twenty_assessments_comes_back(study, corpus, tmp_path):
    folder = corpus / "psa"
    study.failures.import_files(*folder.iterdir())
    study.psa.dismiss("*-XL-*", "*-XX-*", reason="recoveries of power")
    study.psa.confirm(*(candidate.name for candidate in study.psa.candidates()))
    assert assess_at_random(study, random.Random(1), 20) == 20
    total = study.psa.total()
    assert total > 1.05 * study.psa.risk().before
    ours = [tmp_path / f"hra.{suffix}" for suffix in ("BEI", "FAY", "BED")]
    for path in (*ours, tmp_path / "hra.xml"):
        study.failures.export(path)
    figures = peers.read_figures(folder / "G-PWR.BEI") | peers.read_figures(ours[0])
    solved = peers.after_rules(peers.read_cut_sets(folder / "G-PWR.ESC"), ours[1].read_text())
    assert peers.sum_of(solved, figures) == approx(total, rel=1e-6)
    assert scram(tmp_path / "hra.xml")[TOTAL] == approx(total, rel=1e-5)
    assert ElementTree.parse(tmp_path / "hra.xml").find("define-substitution") is None
    for number, files in enumerate([ours, [folder / "G-PWR.FAY", tmp_path / "hra.xml"]]):
        with hra.create_study(tmp_path / f"again{number}.hra") as again:
            again.failures.import_files(folder / "G-PWR.BEI", folder / "G-PWR.ESC", *files)
            assert again.psa.total() == approx(total, rel=1e-6)
            assert len(again.failures.combinations()) == 20


def test_a_models_substitution_stays_where_nothing_takes_its_place(study, write, tmp_path):
    def refer(*names):
        return "".join(f'<basic-event name="{name}"/>' for name in names)

    figures = {"OP-XHE-A": 0.01, "PUMP": 0.1, "TRAIN": 0.1, "BOTH": 0.5}
    events = "".join(
        f'<define-basic-event name="{name}"><float value="{figure}"/></define-basic-event>'
        for name, figure in figures.items()
    )
    model = write(
        "model.xml",
        '<opsa-mef><define-fault-tree name="f"><define-gate name="top">'
        f"<and>{refer('OP-XHE-A', 'PUMP', 'TRAIN')}</and></define-gate></define-fault-tree>"
        '<define-substitution name="s">'
        f"<hypothesis><and>{refer('PUMP', 'TRAIN')}</and></hypothesis>"
        f"<source>{refer('TRAIN')}</source><target>{refer('BOTH')}</target>"
        f"</define-substitution><model-data>{events}</model-data></opsa-mef>",
    )
    study.failures.import_files(model)
    study.failures.set("OP-XHE-A", value=0.02, source="made up")
    study.failures.export(tmp_path / "hra.xml", model=model)
    assert scram(tmp_path / "hra.xml")["top"] == approx(0.02 * 0.1 * 0.5)

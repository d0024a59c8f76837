"""Methods as data. All their figures are made up."""

import pytest

import hra

WORKSHEET = """
name: low power
reference: Our manual
table: Table 1
nominal: 0.01
three_negatives: yes
factors:
  stress: {nominal: 1, high: 5}
  time: {ample: 0.1, short: 10, none: fails}
  tools: {good: 1, poor: {multiplier: 4, table: Table 2, code: T2}}
"""
TREES = """
name: cues
reference: Our manual
table: Figure 3
trees:
  attention:
    - {when: {alarmed: "yes"}, hep: 0.0001}
    - {when: {alarmed: "no", workload: low}, hep: 0.003}
    - {when: {alarmed: "no", workload: high}, hep: 0.03}
  misreading:
    - {when: {workload: low}, hep: 0.001}
    - {when: {workload: high}, hep: 0.002}
"""
FACTS = [["name", "lib"], ["reference", "Our manual"], ["table", "Table 9"], []]
LIBRARY = [*FACTS, ["Code", "Description", "Median", "EF"], ["9(1)", "Omits a step", 0.003, 3]]


def chosen(**levels):
    return {name: {"level": level, "reason": "made up"} for name, level in levels.items()}


@pytest.mark.parametrize(
    ("levels", "hep"),
    [
        (("high", "ample", "good"), 0.005),
        (("high", "short", "poor"), 0.01 * 200 / (0.01 * 199 + 1)),
        (("nominal", "none", "good"), 1),
    ],
)
def test_a_worksheet_multiplies_and_cites_its_table(study, write, enter, levels, hep):
    study.methods.add(write("m.yaml", WORKSHEET))
    event = enter(
        H={"own_low_power": chosen(**dict(zip(("stress", "time", "tools"), levels, strict=True)))}
    )
    assert event.hep == pytest.approx(hep)
    assert "Table 1, stress" in repr(study.notebook.sheet(event, study.failures.review_of("H")))


def test_trees_are_walked_and_added(study, write, enter):
    study.methods.add(write("t.yaml", TREES))
    assert enter(H={"own_cues": chosen(alarmed="no", workload="high")}).hep == pytest.approx(0.032)
    with pytest.raises(hra.HraError, match="needs an answer to workload"):
        enter(K={"own_cues": chosen(alarmed="no")})


def test_a_step_cites_a_library_from_a_workbook(study, workbook, enter):
    study.methods.add(workbook("lib.xlsx", Values=LIBRARY))
    event = enter(H={"steps": [{"description": "Omits it", "cites": "lib: 9(1)"}]})
    assert event.distribution.percentile(50) == pytest.approx(0.003)
    assert event.distribution.percentile(95) == pytest.approx(0.009, rel=1e-3)
    with pytest.raises(hra.HraError, match="H would lose lib"):
        study.methods.remove("lib")


def test_a_table_gives_the_same_method_as_yaml(study, write):
    table = "name,cues\nreference,Our manual\ntable,Figure 3\ntree,alarmed,workload,HEP\n"
    table += "attention,yes,,1e-4\nattention,no,low,0.003\nattention,no,high,0.03\n"
    table += "misreading,,low,0.001\nmisreading,,high,0.002\n"
    first = study.methods.add(write("t.yaml", TREES)).definition
    assert study.methods.add(write("t.csv", table)).definition == first


def test_it_is_stored_in_the_study_and_a_new_version_moves_its_events(study, write, enter, run):
    study.methods.add(file := write("t.yaml", TREES))
    enter(H={"own_cues": chosen(alarmed="no", workload="high")})
    study.failures.review("H", "approved")
    file.unlink()
    assert run("failures", "show", study.path, "H", "--json").json["hep"] == pytest.approx(0.032)
    assert "own_cues" in [
        each["name"] for each in run("methods", "list", study.path, "--json").json
    ]

    revised = write("t.yaml", TREES.replace("0.03}", "0.05}"))
    assert "--replace" in run("methods", "add", study.path, revised).err
    assert "--reason" in run("methods", "add", study.path, revised, "--replace").err
    assert run("methods", "add", study.path, revised, "--replace", "--reason", "New").code == 0
    assert study.failures.get("H").hep == pytest.approx(0.052)
    assert study.failures.review_of("H").status == "draft"


def test_an_export_is_the_same_method(study, write, tmp_path, run):
    stored = study.methods.add(write("m.yaml", WORKSHEET)).definition
    assert run("methods", "export", study.path, "low_power", "-o", tmp_path / "o.yaml").code == 0
    assert study.methods.add(tmp_path / "o.yaml").definition == stored
    assert "Table 2 T2" in run("methods", "show", study.path, "low_power").out


def test_its_factor_can_follow_a_node(study, write, enter):
    study.networks.add(
        hra.Network({"nodes": {"w": {"states": ["a", "b"], "table": [0.25, 0.75]}}}), "n"
    )
    study.methods.add(write("t.yaml", TREES))
    workload = {"node": "w", "levels": {"a": "high", "b": "low"}, "reason": "made up"}
    event = enter(H={"own_cues": chosen(alarmed="no") | {"workload": workload}})
    assert event.hep == pytest.approx(0.25 * 0.032 + 0.75 * 0.004)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('    - {when: {alarmed: "no", workload: low}, hep: 0.003}\n', "", "attention has a gap"),
        ('{alarmed: "yes"}', '{alarmed: "yes", workload: low}', "gap where .*workload is high"),
        ('{alarmed: "no", workload: low}', "{workload: low}", "overlap"),
        ("0.03}", "3}", "trees > attention > item 3 > hep"),
        ("table: Figure 3\n", "", "cites no table"),
        ("reference: Our manual\n", "", "reference"),
    ],
)
def test_a_faulty_tree_is_refused_by_its_place(study, write, old, new, message):
    with pytest.raises(hra.HraError, match=message):
        study.methods.add(write("t.yaml", TREES.replace(old, new)))
    assert study.methods.own() == []


@pytest.mark.parametrize(
    "figure", ["!!python/object/apply:os.mkdir [{}]", "__import__('os').mkdir('{}')"]
)
def test_a_method_file_runs_nothing(study, write, tmp_path, figure):
    made = tmp_path / "made"
    with pytest.raises(hra.HraError):
        study.methods.add(write("m.yaml", WORKSHEET.replace("0.01", figure.format(made))))
    assert not made.exists()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("tree,alarmed,HEP\nT,yes,0.1\nT,no,0.2\nTotal,,0.3", "line 6: .*skip_rows='6'"),
        ("nominal,0.1\nfactor,level,multiplier\nheat.,hot,2\nheat,mild,1", "two levels"),
    ],
)
def test_a_row_that_would_quietly_count_is_refused(study, write, rows, message):
    with pytest.raises(hra.HraError, match=message):
        study.methods.add(write("t.csv", f"reference,Ours\ntable,T1\n{rows}"))

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hra
from hra.model.recipe_text import read_recipe
from hra.model.recipes import RECIPE_TYPES
from hra.model.telling_cases import multipliers
from hra.network.standard_analysis import Question, analyse_network

EXAMPLE = Path(__file__).parents[3] / "examples" / "awareness.yaml"
SWITCH = """
nodes:
  on: {states: [yes, no], table: [1/4, 0.75]}
  "1": {states: [true, 1, 01], parents: [on], table: [[0.5, 0.5, 0], [0.1, 0.2, 0.7]]}
"""


@pytest.fixture(scope="module")
def template():
    return hra.template("situation-awareness")


def test_the_template_gives_the_benchmark_s_known_answers(template):
    kept = template.infer(targets=["sa"]).curve("sa")["kept"]
    assert [kept[0], kept[9]] == pytest.approx([0.8893959016, 0.8860913455], abs=1e-10)
    causes = {
        (c.node, c.state): (c.prior, c.posterior)
        for c in template.diagnose({"sa@2": "lost"}).causes
    }
    assert causes["training", "poor"] == pytest.approx((0.12815917, 0.46461807), abs=1e-8)
    assert causes["stress@2", "poor"] == pytest.approx((0.13537563, 0.33083778), abs=1e-8)
    assert causes["available_time", "poor"] == pytest.approx((0.14, 0.17477125), abs=1e-8)
    assert next(iter(causes)) == ("training", "poor")
    assert ("stress@3", "poor") not in causes


def test_yaml_scalars_stay_text(write):
    beliefs = hra.read_network(write("m.yaml", SWITCH)).infer({"1": "1"})
    assert beliefs["on"].to_dict() == pytest.approx({"yes": 5 / 11, "no": 6 / 11})
    assert list(beliefs["1"].index) == ["true", "1", "01"]
    assert beliefs.log_evidence == pytest.approx(np.log(0.275))


def test_the_yaml_form_survives_a_round_trip(template, write, tmp_path):
    for network in (template, hra.read_network(write("m.yaml", SWITCH))):
        hra.write_network(network, tmp_path / "out.yaml")
        again = hra.read_network(tmp_path / "out.yaml")
        assert again.spec == network.spec
        assert list(again.nodes) == list(network.nodes)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.66, 0.30", "0.56, 0.30", r"m.yaml: training: the table sums to 0\.9\. Make"),
        ("0.66, 0.30", "0.96", "training: row 1 has 2 numbers"),
        ("0.66, 0.30", "1.06, -0.1", "from 0 to 1"),
        ("0.66", "nan", "training > table.*nan is not a number"),
        ("[training, complexity]", "[training, sa]", "cycle: .*stress → sa"),
        ("[training, complexity]", "[training, complexty]", "complexty, which is not a node"),
        ("training: 0.5, complexity: 0.5", "training: 1", "no weight for complexity"),
        (
            "training: 0.4,",
            "training: 0.4, complexity: 1,",
            "names complexity, which is not a parent",
        ),
        ("best: 0.001", "best: 0.9", "sa: The anchors"),
        (", r: 2}", "}", "stress > r_index > r is missing"),
        ("r_index", "rindex", "stress > rindex is not a known key"),
        ("slices: 10", "", "no length"),
        ("  complexity:", "  training:", "line 10.*duplicate key"),
        ("    states: [lost", "\tstates: [lost", "line 27.*not tabs"),
        (
            "  sa:\n    dynamic: true",
            "  sa:",
            "sa is static, so it cannot have the dynamic parent stress",
        ),
        ("[lost, kept]", "[lost, lost]", "state lost twice"),
    ],
)
def test_a_faulty_network_is_refused_with_its_place(write, old, new, message):
    with pytest.raises(hra.HraError, match=message):
        hra.read_network(write("m.yaml", EXAMPLE.read_text().replace(old, new, 1)))


def test_a_faulty_row_is_named_by_its_parents(write):
    with pytest.raises(hra.HraError, match=r"the row for on=no sums to 0\.9"):
        hra.read_network(write("m.yaml", SWITCH.replace("0.7]", "0.6]")))


@pytest.mark.parametrize(
    ("evidence", "message"),
    [
        ({"sa@2": "gone"}, "sa@2 has no state gone. Choose from: lost, kept"),
        ({"sa": "lost"}, "at which slice"),
        ({"sa@10": "lost"}, "from 0 to 9"),
        ({"sa@-1": "lost"}, "from 0 to 9"),
        ({"training@1": "poor"}, "not dynamic"),
        ({"trainig": "poor"}, "no node trainig.*training"),
        ({"training": [1, 2]}, "needs 3 numbers"),
        ({"training": [0, 0, 0]}, "impossible"),
        ({"training": [1, np.nan, 0]}, "impossible"),
        (["training=poor", "training=good"], "impossible.*training"),
        (["training"], "NODE=STATE"),
    ],
)
def test_faulty_evidence_is_refused(template, evidence, message):
    with pytest.raises(hra.INPUT_ERRORS, match=message):
        template.infer(evidence)


@pytest.mark.parametrize(
    "evidence",
    [
        {"automation": [0.6, 0.3, 0.1]},
        {"automation": {"good": 1, "poor": 6, "nominal": 3}},
        {"automation": pd.Series({"good": 1, "poor": 6, "nominal": 3})},
        ["automation=0.6,0.3,0.1"],
        ["automation=0,6; 0,3; 0,1"],
        ["automation=2, 3, 1", " automation =3 1 1"],
    ],
)
def test_a_likelihood_multiplies_however_it_is_given(template, evidence):
    expected = np.array([0.05 * 6, 0.35 * 3, 0.6])
    assert template.infer(evidence)["automation"].to_numpy() == pytest.approx(
        expected / expected.sum()
    )


def test_an_evidence_file(template, write):
    text = "Node;Slice;State;Likelihood\nsa;2;lost\ntraining;;poor;\n"
    text += "stress;1;good;0,1\nstress;1;poor;0,6\nstress;1;nominal;0,3\n"
    expected = template.findings({"sa@2": "lost", "training": "poor", "stress@1": [0.6, 0.3, 0.1]})
    assert template.findings(hra.read_evidence(write("e.csv", text))) == expected
    with pytest.raises(hra.HraError, match="stress@1: a likelihood needs 3"):
        template.infer(hra.read_evidence(write("e.csv", text.rpartition("stress")[0])))
    with pytest.raises(hra.INPUT_ERRORS, match="no column likelihood"):
        hra.read_evidence(write("e.csv", text.replace("Likelihood", "Likelyhood")))


@pytest.mark.parametrize("mode", ["smooth", "filter"])
def test_many_cases_equal_one_at_a_time(template, mode):
    likelihoods = pd.DataFrame(
        [[1, 2, 3], [3, 1, 0], [1, 1, 1]], list("abc"), ["good", "poor", "nominal"]
    )
    states = ["poor", None, "good"]
    many = template.infer_many(
        {"stress@5": likelihoods, "training": states, "sa@0": "lost"}, ["sa"], mode=mode
    )
    for case, state in zip("abc", states, strict=True):
        one = template.infer(
            {"stress@5": likelihoods.loc[case], "training": state, "sa@0": "lost"}, mode=mode
        )
        assert many.log_evidence[case] == pytest.approx(one.log_evidence)
        for name in ("sa@3", "sa@9"):
            assert many[name].loc[case].to_dict() == pytest.approx(one[name].to_dict())


def test_a_faulty_case_is_refused_by_its_row(template, write):
    with pytest.raises(hra.INPUT_ERRORS, match=r"row 1.*impossible"):
        hra.read_network(write("m.yaml", SWITCH)).infer_many(
            {"on": ["no", "yes"], "1": ["01", "01"]}
        )
    with pytest.raises(hra.HraError, match=r"Row 1.*no state bad"):
        template.infer_many({"training": ["poor", "bad"]})
    with pytest.raises(hra.HraError, match="same number of cases"):
        template.infer_many({"training": ["poor"], "teamwork": ["poor", "good"]})


def test_a_new_arc_leaves_its_child_needing_input(template):
    edited = template.add_node("fatigue", ["tired", "rested"]).add_arc("fatigue", "stress")
    assert list(edited.needs_input) == ["stress", "stress:transition", "fatigue"]
    with pytest.raises(hra.HraError, match="stress has no weight for fatigue"):
        edited.infer()
    assert edited.remove_node("fatigue").spec == template.spec


def test_a_removed_arc_leaves_the_other_weights_in_proportion(template):
    weights = template.remove_arc("training", "stress").weights("stress")
    assert weights == pytest.approx({"available_time": 0.45 / 0.8, "complexity": 0.35 / 0.8})
    assert template.remove_arc("stress@-1", "stress").nodes["stress"].transition is None
    assert list(template.remove_node("organization").needs_input) == [
        "environment",
        "training",
        "procedures",
    ]


@pytest.mark.parametrize(
    ("parent", "child", "message"),
    [
        ("teamwork", "organization", "cycle"),
        ("sa@-1", "training", "not dynamic"),
        ("training@-1", "sa", "not dynamic"),
    ],
)
def test_an_impossible_arc_is_refused(template, parent, child, message):
    with pytest.raises(hra.INPUT_ERRORS, match=message):
        template.add_arc(parent, child)


def test_recipes_survive_being_typed(template):
    for table in template.spec.tables():
        typed = RECIPE_TYPES[table.recipe.method].write(
            table, template.table(table.node, table.is_transition)
        )
        recipe = read_recipe(table, table.recipe.method, typed, illustrative=True)
        edited = template.set_recipe(table.node, recipe, table.which == "transition")
        assert edited.describe(table.node)["tables"] == template.describe(table.node)["tables"]
    table = template.table_spec("training")
    row = template.set_recipe("training", read_recipe(table, "r_index", {"r": "5x"})).table(
        "training"
    )[1]
    assert row == pytest.approx(np.array([1, 5, 1]) / 7)


def test_one_of_nine_parents_multiplies_failure_by_1_4():
    parents = {
        f"p{i}": {"states": ["poor", "nominal", "good"], "table": [0.2, 0.5, 0.3]} for i in range(9)
    }
    recipe = {"weights": dict.fromkeys(parents, 1), "best": 0.001, "worst": 0.5}
    child = {"states": ["fail", "ok"], "parents": list(parents), "anchored": recipe}
    network = hra.Network({"nodes": parents | {"crew": child}})
    factor = multipliers(network.table_spec("crew"), network.table("crew"))["p0"]
    assert factor == pytest.approx(1.4, abs=0.05)


@pytest.mark.parametrize(
    ("variant", "new"),
    [
        ("Every R halved", "r: 1}"),
        ("Every R doubled", "r: 4}"),
        ("Absolute form throughout", "r: 2, form: absolute}"),
    ],
)
def test_the_r_index_variants_equal_editing_the_model(write, variant, new):
    finding = hra.Finding(node="stress@3", state="poor")
    analysis = analyse_network(hra.read_network(EXAMPLE), Question(findings=(finding,)))
    edited = hra.read_network(write("m.yaml", EXAMPLE.read_text().replace("r: 2}", new)))
    assert analysis.variants[variant] == pytest.approx(edited.infer([finding])["sa@9"]["lost"])


def test_labels_that_look_like_positions_are_never_swapped():
    nodes = {"x": ["True", "False"], "y": ["1", "0"], "z": ["0", "1"]}
    network = hra.Network(
        {"nodes": {n: {"states": s, "table": [0.5, 0.5]} for n, s in nodes.items()}}
    )
    assert network.infer({"x": {False: 0.1, True: 0.9}})["x"]["True"] == pytest.approx(0.9)
    seen = pd.get_dummies(pd.Series([True, False]))
    assert network.infer_many({"x": seen})["x"]["True"].tolist() == [1, 0]
    assert network.infer({"z": {0: 0.1, 1: 0.9}})["z"]["1"] == pytest.approx(0.9)
    with pytest.raises(hra.HraError, match="could be positions"):
        network.infer({"y": {0: 0.1, 1: 0.9}})


def test_a_likelihood_s_states_are_not_taken_for_cases(template):
    with pytest.raises(hra.HraError, match="for each case"):
        template.infer_many({"training": {"poor": 0.6, "nominal": 0.3, "good": 0.1}})


def test_a_length_or_a_timing_that_cannot_be_is_refused(template):
    with pytest.raises(hra.INPUT_ERRORS, match="whole number"):
        template.set_slices(2.5)
    with pytest.raises(hra.HraError, match="Did you mean dynamic"):
        template.set_timing("training", "Dynamic")


def test_a_live_filter_keeps_a_static_state_that_has_grown_very_unlikely():
    network = hra.read_network(EXAMPLE)
    live = network.live(targets="training")
    for likelihood in [[1e-100, 1.0, 1.0]] * 5 + [[1.0, 1e-100, 1e-100]] * 5:
        found = live.step({"training": likelihood})
    assert list(found["training"].values()) == pytest.approx([0.04, 0.66, 0.30])
    assert found.log_evidence == pytest.approx(5 * np.log(1e-100))
    with pytest.raises(hra.INPUT_ERRORS, match="impossible"):
        network.live({"training": "poor"}).step({"training": "good"})


@pytest.mark.parametrize("text", ["See\n" + r"C:\plant\new_data" * 20, ": a", "? a", "a\x85b"])
def test_any_text_survives_the_yaml_form(text, tmp_path):
    node = {"states": [text, "b"], "table": [0.5, 0.5], "source": text}
    network = hra.Network({"name": "m", "nodes": {"x": node}})
    hra.write_network(network, tmp_path / "m.yaml")
    assert hra.read_network(tmp_path / "m.yaml").spec == network.spec


@pytest.mark.parametrize(
    ("text", "message"), [(r"C:\Users\me", "single quotes"), (r"\UFFFFFFFF", "read as YAML")]
)
def test_a_faulty_escape_in_yaml_is_refused(write, text, message):
    with pytest.raises(hra.HraError, match=message):
        hra.read_network(write("m.yaml", f'name: "{text}"{SWITCH}'))


def test_a_no_break_space_in_yaml_is_named(write):
    with pytest.raises(hra.HraError, match="no-break spaces"):
        hra.read_network(write("m.yaml", "name:\xa0m\nnodes: {}"))

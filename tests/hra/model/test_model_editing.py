import re
from itertools import product

import numpy as np
import pytest

import hra
from hra.blocks.wording import frequency
from hra.model.recipe_text import read_recipe
from hra.model.telling_cases import multipliers
from hra.network.text_diagram import draw

TWO, THREE = ["poor", "good"], ["poor", "nominal", "good"]
ROWS = [[p, 1 - p] for p in (0.6, 0.5, 0.4, 0.3, 0.2, 0.1)]
LABELLED = list(zip(product(TWO, THREE), ROWS, strict=True))
WEIGHTS = {"a": 3, "b": 1}
RECIPES = [
    {"table": ROWS},
    {"r_index": {"weights": WEIGHTS, "r": 2, "form": "absolute"}},
    {"anchored": {"weights": WEIGHTS, "best": 0.001, "nominal": 0.1, "worst": 0.5}},
    {"ranked": {"weights": WEIGHTS, "variance": 0.05}},
    {"weighted_sum": {"weights": WEIGHTS, "compatible": {"a": ROWS[:2], "b": ROWS[3:]}}},
    {"noisy_or": {"causes": {"a": 0.3, "b": {"poor": 0.4, "nominal": 0.1}}, "leak": 0.01}},
    {"deterministic": ["fails"] * 4 + ["copes"] * 2},
]


def crew(recipe=RECIPES[0]):
    nodes = {
        "a": {"states": TWO, "table": [0.2, 0.8]},
        "b": {"states": THREE, "table": [0.1, 0.3, 0.6]},
        "c": {"states": ["fails", "copes"], "parents": ["a", "b"], **recipe},
    }
    return hra.Network({"name": "crew", "nodes": nodes})


def test_noisy_or_by_its_formula():
    failing = [[1 - 0.99 * (1 - a) * (1 - b) for b in (0.4, 0.1, 0)] for a in (0.3, 0)]
    assert crew(RECIPES[5]).table("c")[..., 0] == pytest.approx(np.array(failing))


@pytest.mark.parametrize("recipe", RECIPES)
def test_every_recipe_outlives_new_names_and_a_file(recipe, tmp_path):
    before = crew(recipe).override("c", {"a": "poor", "b": "good"}, [0.7, 0.3], "seen")
    after = before.rename_node("a", "skill").set_states("b", ["low", "nominal", "high"])
    hra.write_network(after.set_states("c", ["errs", "copes"]), tmp_path / "m.yaml")
    read = hra.read_network(tmp_path / "m.yaml")
    assert read.table("c") == pytest.approx(before.table("c"))
    assert read.nodes["c"].overrides[0].given == {"skill": "poor", "b": "high"}


@pytest.mark.parametrize("recipe", RECIPES[:6])
def test_every_recipe_serves_for_a_transition(recipe):
    nodes = {
        "a": crew().nodes["a"],
        "b": {"states": THREE, "table": [0.1, 0.3, 0.6], "dynamic": True},
        "c": {"states": ["fails", "copes"], "parents": ["a"], "table": ROWS[:2], "dynamic": True},
    }
    network = hra.Network({"slices": 2, "nodes": nodes}).add_arc("b@-1", "c")
    later = eval(repr(recipe).replace("'b'", "'b@-1'"))
    beliefs = network.set_recipe("c", later, transition=True).infer()
    assert beliefs["c@1"]["fails"] == pytest.approx(crew(recipe).infer()["c"]["fails"])


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(f"{p}\t{q}" for p, q in ROWS),
        "b\ta\tCopes\tFails\tSum\n"
        + "\n".join(f"{b}\t{a}\t{q:.0%}\t{p:.0%}\t1" for (a, b), (p, q) in LABELLED[::-1]),
        "\tfails\tcopes\n" + "\n".join(f"{a}, {b}\t{p}\t{q}" for (a, b), (p, q) in LABELLED[::-1]),
        "fails\tcopes\tb\ta\tWhy\n"
        + "\n".join(f"{p}\t{q}\t{b}\t{a}\tso" for (a, b), (p, q) in LABELLED),
        "Table 3\na\tpoor\t\t\tgood\t\t\nb\tpoor\tnominal\tgood\tpoor\tnominal\tgood\n"
        "fails\t0,6\t0,5\t0,4\t0,3\t0,2\t0,1\ncopes\t0,4\t0,5\t0,6\t0,7\t0,8\t0,9",
    ],
)
def test_pasted_tables(text):
    recipe = read_recipe(crew().table_spec("c"), "table", {"rows": text})
    assert np.array(recipe.table) == pytest.approx(np.array(ROWS))


def test_genies_layout_is_told_by_its_sums():
    table = crew().add_node("d", TWO, parents=["a"]).table_spec("d")
    recipe = read_recipe(table, "table", {"rows": "a\tpoor\tgood\npoor\t.9\t.3\ngood\t.1\t.7"})
    assert recipe.table == ((0.9, 0.1), (0.3, 0.7))


def test_an_edit_names_what_it_drops():
    enough = {"anchored": RECIPES[2]["anchored"] | {"enough": {"b": "poor"}}}
    assert "b=poor was enough" in " ".join(crew(enough).set_states("b", THREE[1:]).notes)
    moved = (
        crew()
        .set_uncertainty("a", {"table": "0.1 to 0.3"})
        .set_states("a", ["fair", "good", "fine"], {})
    )
    assert "the uncertainty of its table is dropped" in " ".join(moved.notes)
    links = {"noisy_max": {"links": {"a": ROWS[:2], "b": ROWS[3:]}}}
    assert "c" in crew(links).set_states("c", ["copes", "fails"]).needs_input


def test_recorded_analyses_follow_names_and_orders(study):
    study.networks.add(crew(RECIPES[0]))
    request = {"kind": "sweep", "vary": {"c.p.fails.given.poor.good": [0, 1]}, "target": "c=fails"}
    before = study.analyses.add(hra.Request(**request, evidence={"b": [1, 2, 5]})).to_dict()
    edited = study.networks.get().set_states("b", THREE[::-1]).set_states("a", ["low", "high"])
    study.networks.save(edited.rename_node("c", "crew"))
    ((_, after),) = study.analyses.run().extras
    assert after.to_dict()["values"] == pytest.approx(before["values"])


def test_an_override_outlives_weights_and_the_narrower_wins():
    network = crew(RECIPES[1]).override("c", {"a": "poor", "b": "poor"}, [0.99, 0.01], "narrow")
    network = network.override("c", {"a": "poor"}, [0.9, 0.1], "wide")
    other = {"r_index": {"weights": {"a": 1, "b": 9}, "r": 1}}
    table = network.set_recipe("c", other).table("c")
    assert table[0, :, 0] == pytest.approx([0.99, 0.9, 0.9])
    assert table[1] == pytest.approx(crew(other).table("c")[1])
    with pytest.raises(hra.HraError, match="needs its reason"):
        network.override("c", {"a": "good"}, [0.5, 0.5])


def test_reordered_states_keep_their_numbers():
    moved = crew().set_states("b", ["good", "poor", "nominal"]).set_states("c", ["copes", "fails"])
    assert moved.infer({"b": "nominal"})["c"]["fails"] == pytest.approx(0.2 * 0.5 + 0.8 * 0.2)


def test_a_change_of_shape_keeps_a_draft_and_answers_nothing():
    grown = crew().set_states("a", THREE)
    assert set(grown.needs_input) == {"a", "c"}
    assert grown.nodes["c"].draft.rows[2:7] == ("0.4 0.6", "", "", "", "0.3 0.7")
    with pytest.raises(hra.HraError, match="changed its shape"):
        grown.infer()
    overridden = crew(RECIPES[1]).override("c", {"b": "poor"}, [0.5, 0.5], "seen")
    assert "override for b=poor no longer fits" in overridden.remove_node("b").notes[0]


def test_a_study_follows_a_new_name(demo):
    name, before = demo.networks.names()[0], demo.analyses.run()
    demo.networks.save(
        demo.networks.get().rename_node("stress", "strain").rename_node("sa", "aware")
    )
    after = demo.analyses.run(name)
    assert "aware" in demo.judgments.names()
    assert after.beliefs["aware@3"].tolist() == pytest.approx(before.beliefs["sa@3"].tolist())
    assert not [step for step in demo.status() if step.state == "needs input"]


@pytest.mark.parametrize(
    ("failing", "kinds", "text"),
    [
        ((0.6, 0.5, 0.4, 0.3, 0.2, 0.1), [], ""),
        ((0.6, 0.5, 0.4, 0.3, 0.35, 0.1), ["worse when better"], "b goes from poor to nominal"),
        ((0.6, 0.5, 0.4, 0.6, 0.5, 0.4), ["no effect"], "a has no effect"),
        ((0.6, 0.5, 0.4, 0.3, 0.2, 0), ["zero"], "fails is ruled out given a=good, b=good"),
        ((6e-6, 5e-6, 4e-6, 3e-6, 2e-6, 1e-6), [], ""),
    ],
)
def test_the_checks(failing, kinds, text):
    flags = hra.review_tables(crew({"table": [[p, 1 - p] for p in failing]}))
    assert [flag.kind for flag in flags] == kinds
    assert all(text in flag.text for flag in flags)


def test_a_parent_without_a_middle_state_turns_from_its_best():
    network = crew({"anchored": {"weights": WEIGHTS, "best": 0.0001, "worst": 1}})
    found = multipliers(network.table_spec("c"), network.table("c"))
    assert found == pytest.approx({"a": 10_000**0.75, "b": 10_000**0.125})


def test_a_state_that_is_never_left_is_flagged():
    later = {"previous": ["x"], "table": [[1, 0], [0.1, 0.9]]}
    node = {"states": TWO, "dynamic": True, "table": [0.1, 0.9], "transition": later}
    (flag,) = hra.review_tables(hra.Network({"slices": 2, "nodes": {"x": node}}))
    assert flag.text == "Once it is poor, it stays so for ever."


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (0.03, "about 3 crews in 100"),
        (0.0014, "about 14 crews in 10,000"),
        (1e-6, "about 1 crew in 1,000,000"),
        (0.998, "all but about 2 crews in 1,000"),
        (0, "no crew"),
    ],
)
def test_frequencies(value, words):
    assert frequency(value) == words


@pytest.mark.parametrize("recipe", [RECIPES[1], RECIPES[2], RECIPES[5]])
def test_a_traces_formula_gives_its_entry(recipe):
    for a, b, state in product(TWO, THREE, ("fails", "copes")):
        found = hra.trace_entry(crew(recipe), "c", state, {"b": b, "a": a})
        formula = re.search(r"(?:gives?|one:) ([\de][^:]*) = ", found.steps[0])[1]
        formula = re.sub(r"\|(.*)\|", r"abs(\1)", formula).replace("^", "**")
        python = formula.replace("×", "*").replace("−", "-")
        assert eval(python, {"exp": np.exp}) == pytest.approx(found.probability, rel=1e-4)


def test_variants_and_revisions_are_compared_with_their_effect(study):
    study.networks.add(crew())
    first = study.revision
    study.networks.copy("variant")
    study.networks.save(study.networks.get("variant").set_recipe("a", {"table": [0.5, 0.5]}))
    study.networks.save(study.networks.get("crew").add_node("d", TWO))
    found = study.networks.compare("variant", "crew", first, "c=fails")
    given_a = np.array([[0.6, 0.5, 0.4], [0.3, 0.2, 0.1]]) @ [0.1, 0.3, 0.6]
    assert found.probabilities == pytest.approx([given_a @ [0.2, 0.8], given_a.mean()])
    (difference,) = found.differences
    assert (difference.largest, difference.effect) == pytest.approx((0.3, 0.09))
    own = study.networks.compare("crew", revision=first)
    assert [(d.where, d.what) for d in own.differences] == [("d", "added")]
    assert own.probabilities[1] is None


def arcs_read_off(lines):
    """Follows the characters as a reader would."""
    grid, arcs = ["".join(sign.text for sign in line.signs) for line in lines], set()
    for y, row in enumerate(grid):
        for x in (x for x, sign in enumerate(row) if sign in "├┤┼╰╯┴"):
            above = next(k for k in range(y - 1, -1, -1) if grid[k][x] not in "│├┤┼")
            assert grid[above][x] == "○"
            assert ("▶" if x < row.index("○") else "◀") in row
            arcs.add((lines[above].node, lines[y].node))
    return arcs


@pytest.mark.parametrize("seed", range(10))
def test_the_diagram_shows_exactly_the_arcs(seed):
    rng = np.random.default_rng(seed)
    arcs = {(f"n{i}", f"n{j}") for j in range(30) for i in range(j) if rng.random() < 0.1}
    nodes = {
        f"n{j}": {"states": TWO, "parents": sorted(p for p, c in arcs if c == f"n{j}")}
        for j in rng.permutation(30)
    }
    spec = hra.Network({"nodes": nodes}).spec
    assert len(draw(spec)) == 30
    assert arcs_read_off(draw(spec)) == arcs
    assert arcs_read_off(draw(spec, "n15")) == {arc for arc in arcs if "n15" in arc}


@pytest.mark.parametrize("name", ["situation-awareness", "spar-h", "operator-relief"])
def test_templates_are_sound_and_marked(name):
    network = hra.template(name)
    assert all(t.recipe.illustrative for t in network.spec.tables() if t.recipe.method)
    assert hra.review_tables(network) == []
    assert "illustrative" in network.cautions[0]


def test_parents_in_another_order_are_compared_by_name():
    def turned(rows):
        return crew({"parents": ["b", "a"], "table": rows})

    same = [ROWS[3 * a + b] for b in range(3) for a in range(2)]
    assert hra.compare_networks(crew(), turned(same)).differences == ()
    (difference,) = hra.compare_networks(crew(), turned(ROWS)).differences
    a, b, failing = [0.2, 0.8], [0.1, 0.3, 0.6], np.array(ROWS)[:, 0]
    effect = b @ failing.reshape(3, 2) @ a - a @ failing.reshape(2, 3) @ b
    assert (difference.where, difference.effect) == ("c", pytest.approx(effect))


def test_a_slice_s_length_is_compared_and_its_loss_is_noted(tmp_path):
    timed = crew().set_slices(3, 5)
    assert hra.compare_networks(crew(), timed).differences[0].what == "none → 5"
    assert "5 minutes" in " ".join(hra.write_network(timed, tmp_path / "m.xdsl"))


def test_dropping_a_parent_s_best_state_is_noted():
    after = crew(RECIPES[2]).set_states("b", THREE[:2])
    assert after.table("c")[1, 1, 0] == pytest.approx(0.001)
    assert "gives other numbers" in " ".join(after.notes)


def test_a_weighted_sum_is_traced_through_a_parent_with_one_state():
    network = hra.Network({"nodes": {"a": {"states": ["only"], "table": [1]}}})
    network = network.add_node("c", TWO, parents=["a"])
    network = network.set_recipe("c", {"weighted_sum": {"compatible": {"a": ROWS[:1]}}})
    assert hra.trace_entry(network, "c").probability == pytest.approx(0.6)


def test_a_comparison_filters_if_the_analysis_does(study):
    chain = {"dynamic": True, "states": ["lost", "kept"], "table": [0.2, 0.8]}
    chain["transition"] = {"previous": ["sa"], "table": [[0.9, 0.1], [0.1, 0.9]]}
    study.networks.add(hra.Network({"slices": 2, "nodes": {"sa": chain}}), "chain")
    study.analyses.record(evidence={"sa@1": "lost"}, target="sa@0=lost", mode="filter")
    found = study.networks.compare("chain", revision=study.revision)
    assert found.probabilities == pytest.approx([0.2, 0.2])


def test_an_edit_says_that_it_drops_a_source():
    node = {"states": ["poor", "good"], "table": [0.3, 0.7], "source": "Drills"}
    before = hra.Network({"nodes": {"training": node}})
    (note,) = before.set_recipe("training", {"table": [0.5, 0.5]}).consequences(before)
    assert "no longer names its source, “Drills”" in note
    cited = before.set_recipe("training", {"table": [0.5, 0.5], "source": "Runs"})
    assert cited.consequences(before) == []

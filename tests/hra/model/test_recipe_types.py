"""What every type of recipe must do, whichever it is."""

import numpy as np
import pytest

import hra
from hra.model.recipe_text import amend_recipe, read_recipe
from hra.model.recipes import RECIPE_TYPES, WEIGHTED_TYPES, fitting_types
from hra.model.spec import RECIPE_KEYS
from hra.network.table_blocks import node_blocks

WEIGHTS = {"weights": "a=3, b=1"}
TYPED = {
    "table": {"rows": "0.9 0.1; 0.6 0.4; 0.3 0.7; 0.2 0.8"},
    "r_index": WEIGHTS | {"r": "5x", "reverse": "b", "form": "absolute"},
    "anchored": WEIGHTS | {"best": "0.01", "worst": "0.5", "enough": "b=poor"},
    "ranked": WEIGHTS | {"variance": "0.05", "function": "minimum"},
    "weighted_sum": WEIGHTS | {"rows": "0.9 0.1; 0.2 0.8; 0.7 0.3; 0.4 0.6"},
    "noisy_or": {"causes": "a:poor=0.3, b:good=0.2", "leak": "0.01"},
    "noisy_max": {"rows": "0.3 0.7; 0 1; 0.5 0.5; 0 1; 0.01 0.99"},
    "deterministic": {"rows": "worst"},
    "policy": {"rows": "poor; good; good; poor"},
    "utilities": {"rows": "-5; 1; 2; 7"},
    "weights": WEIGHTS,
}
# Only a transition can be persistent, which test_marginals.py covers.
every_type = pytest.mark.parametrize("key", [key for key in RECIPE_TYPES if key != "persistent"])


def network_with(key):
    kind, states = RECIPE_TYPES[key].kind, ["poor", "good"]
    parent = {"states": states, "table": [0.4, 0.6]}
    if kind == "sum":
        parent = {"kind": "utility", "utilities": [1]}
    child = {"kind": kind, "parents": ["a", "b"]}
    if kind in ("chance", "decision"):
        child["states"] = states
    network = hra.Network({"nodes": {"a": parent, "b": parent, "c": child}})
    return network.set_recipe("c", read_recipe(network.table_spec("c"), key, TYPED[key]))


def test_every_stored_recipe_has_its_type():
    assert set(RECIPE_TYPES) == set(RECIPE_KEYS)


@every_type
def test_it_is_offered_first_and_survives_its_form(key):
    network = network_with(key)
    table, type_ = network.table_spec("c"), RECIPE_TYPES[key]
    assert fitting_types(table)[0] is type_
    assert bool(table.recipe.weighted) == (key in WEIGHTED_TYPES)
    typed = type_.write(table, network.table("c"))
    assert typed.keys() == type_.fields.keys()
    assert network.set_recipe("c", read_recipe(table, key, typed)).spec == network.spec
    assert type_.name in next(node_blocks(network, "c")).text


@every_type
def test_it_keeps_its_numbers_under_new_names_and_in_a_file(key, tmp_path):
    network = network_with(key)
    renamed = network.rename_node("b", "z")
    if renamed.nodes["z"].states:
        renamed = renamed.set_states("z", ["low", "high"])
    assert not renamed.notes
    assert np.array_equal(renamed.table("c"), network.table("c"))
    if network.nodes["c"].kind == "chance":
        hra.write_network(network, tmp_path / "model.xdsl")
        assert np.allclose(hra.read_network(tmp_path / "model.xdsl").table("c"), network.table("c"))


@pytest.mark.parametrize("key", WEIGHTED_TYPES)
def test_weights_on_a_node_without_parents_are_refused(key):
    network = network_with(key)
    typed = {k: v for k, v in TYPED[key].items() if k in ("r", "best", "worst", "variance")}
    with pytest.raises(hra.HraError, match="no parents to weigh"):
        network.set_recipe("a", amend_recipe(network.table_spec("a"), key, typed))

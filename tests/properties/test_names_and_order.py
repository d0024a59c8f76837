"""Renaming or reordering anything changes no number."""

from hypothesis import given

import hra
from tests.properties import building
from tests.properties.building import STAGES, build, empty_study
from tests.properties.disguises import namings, renamed, shuffled, shuffles
from tests.properties.figures import exactly, figures, figures_of
from tests.properties.plants import certain_plants, plants
from tests.properties.seeding import seeded


@seeded(10)
@given(plants(), namings())
def test_a_study_built_under_other_names_has_the_same_figures(plant, names):
    assert figures_of(renamed(plant, names)) == exactly(renamed(figures_of(plant), names))


@seeded(10)
@given(plants(), shuffles)
def test_a_study_built_in_another_order_has_the_same_figures(plant, shuffle):
    assert figures_of(shuffled(plant, shuffle)) == exactly(figures_of(plant))


@seeded(10)
@given(certain_plants, shuffles)
def test_the_psas_files_may_come_one_by_one_and_before_or_after_the_events(plant, shuffle):
    with empty_study() as study:
        building.run_stages(study, plant, STAGES[: STAGES.index(building.import_psa)])
        building.set_floors(study, plant)
        basic_events, *others = building.psa_files(study, plant)
        # An event is confirmed from the basic events, so those come before the register.
        arrivals = {path: shuffle.choice(["first", "second", "last"]) for path in others}
        for turn in ("first", "basic events", "second", "register", "last"):
            if turn == "register":
                building.add_events(study, plant)
            for path, arrival in (arrivals | {basic_events: "basic events"}).items():
                if arrival == turn:
                    study.failures.import_files(path, replace=True)
        building.combine(study, plant)
        assert figures(study, plant) == exactly(figures_of(plant))


@seeded(10)
@given(plants(), namings())
def test_renaming_nodes_and_states_changes_no_figure(plant, names):
    names = {old: names[old] for old in (*plant["nodes"], "bad", "fair", "fine")}
    with build(plant) as study:
        before = figures(study, plant)
        for name, node in plant["nodes"].items():
            states = {state: names[state] for state in node["states"]}
            network = study.networks.get().set_states(name, list(states.values()), states)
            study.networks.save(network.rename_node(name, names[name]))
        after = figures(study, renamed(plant, names) | {"factor": plant["factor"]})
    assert after == exactly(renamed(before, names))


@seeded(10)
@given(certain_plants)
def test_two_nodes_may_trade_names(plant):
    names = {"node0": "node1", "node1": "node0"}
    with build(plant) as study:
        before = figures(study, plant)
        network = study.networks.get().rename_node("node0", "spare").rename_node("node1", "node0")
        study.networks.save(network.rename_node("spare", "node1"))
        after = figures(study, renamed(plant, names) | {"factor": plant["factor"]})
    assert after == exactly(renamed(before, names))


def with_a_likelihood(plant):
    """On the node of the event that rests on the network, where it is sure to count."""
    event = plant["events"]["event3"]
    instance = f"{event['node']}@{event['slice']}" if "slice" in event else event["node"]
    likelihood = {state: 0.9 if state == "bad" else 0.2 for state in event["fails"]}
    event = event | {"evidence": {instance: likelihood}}
    return plant | {"events": plant["events"] | {"event3": event}}


typed_plants = plants(all_typed=True).map(with_a_likelihood)


@seeded(10)
@given(typed_plants, shuffles)
def test_reordering_the_states_of_typed_tables_changes_no_figure(plant, shuffle):
    with build(plant) as study:
        before = figures(study, plant)
        for name, node in shuffled(plant["nodes"], shuffle).items():
            study.networks.save(study.networks.get().set_states(name, node["states"]))
        assert figures(study, plant) == exactly(before)


@seeded(10)
@given(typed_plants, shuffles)
def test_replacing_a_network_by_the_same_in_another_order_changes_no_figure(plant, shuffle):
    plant = plant | {"priors_from": None}
    with build(plant) as study:
        before = figures(study, plant)
        document = building.network_document(shuffled(plant, shuffle))
        study.networks.add(hra.Network(document), replace=True)
        assert figures(study, plant) == exactly(before)


@seeded(10)
@given(plants(), namings())
def test_renaming_events_changes_no_figure(plant, names):
    names = {old: names[old] for old in plant["events"]}
    with build(plant) as study:
        before = figures(study, plant)
        for old, new in names.items():
            study.failures.rename(old, new)
        assert figures(study, plant) == exactly(renamed(before, names))

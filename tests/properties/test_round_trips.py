"""Undo, merge, and export then import give back the same results."""

import shutil
from contextlib import contextmanager
from copy import deepcopy

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import hra
from tests.properties import building
from tests.properties.building import STAGES, beside, build, empty_study, run_stages
from tests.properties.disguises import disguised_plants, namings, renamed
from tests.properties.figures import (
    exactly,
    figures,
    figures_of,
    hep_figures,
    model_figures,
    psa_figures,
    rating_figures,
)
from tests.properties.plants import certain_plants, one_of, plants
from tests.properties.published import LEVELS
from tests.properties.seeding import seeded


def before(stage):
    return STAGES[: STAGES.index(stage)]


def from_on(stage):
    return STAGES[STAGES.index(stage) :]


def edit_one_by_one(study, plant):
    """Makes changes of every kind, and pauses after each action."""
    networks, failures = study.networks, study.failures
    yield study.ratings.rate("report0", plant["factor"], 1, rater="rater0")
    yield building.set_priors(study, plant | {"priors_from": "rater1"})
    yield networks.save(networks.get().with_case("case0", {"node0": "fine"}, "Another case"))
    for node, which, panel in building.panels(plant):
        for expert in list(panel)[1:]:
            yield study.judgments.remove(building.judgment_name(node, which), expert)
    yield networks.save(networks.get().rename_node("node1", "time"))
    yield failures.configure(floor=0.005, joint_floor=0.002)
    yield failures.separate(plant["combinations"][0]["events"])
    yield failures.set("event4", value=0.123, source="another")
    yield failures.remove("event5")


@seeded(10)
@given(certain_plants)
def test_undo_and_redo_pass_through_the_same_results(plant):
    def results():
        return hep_figures(study) | psa_figures(study)

    with build(plant) as study:
        at_first = figures(study, plant)
        history = [results(), *(results() for _ in edit_one_by_one(study, plant))]
        for expected in reversed(history[:-1]):
            study.undo()
            assert results() == expected
        assert figures(study, plant) == at_first
        for expected in history[1:]:
            study.redo()
            assert results() == expected


@contextmanager
def merged_copy(study, name):
    """A copy of the study's file. What is done in it is merged at the end."""
    path = shutil.copy(study.path, beside(study, f"{name}.hra"))
    with hra.open_study(path, author="colleague") as copy:
        yield copy
    study.team.merge(path)


@seeded(10)
@given(plants(), st.integers(0, len(STAGES) - 1))
def test_work_done_in_a_copy_and_merged_gives_the_same_results(plant, fork):
    with empty_study() as study:
        run_stages(study, plant, STAGES[:fork])
        with merged_copy(study, "copy") as copy:
            run_stages(copy, plant, STAGES[fork:])
            expected = figures(copy, plant)
        assert figures(study, plant) == exactly(expected)


def share_of(plant, turn):
    """The first or the second half of the raters, of each panel of experts, and of the events."""

    def dealt(work):
        return dict(list(work.items())[turn::2])

    share = deepcopy(plant) | {"ratings": dealt(plant["ratings"]), "events": dealt(plant["events"])}
    for node, which, panel in building.panels(plant):
        share["nodes"][node]["tables"][which]["panel"] = dealt(panel)
    return share


@seeded(10)
@given(certain_plants)
def test_work_shared_out_and_merged_gives_the_same_results(plant):
    shared_out = (building.add_ratings, building.add_judgments, building.add_events)
    with empty_study() as study:
        for stage in STAGES:
            if stage in shared_out:
                with merged_copy(study, stage.__name__) as copy:
                    stage(study, share_of(plant, 0))
                    stage(copy, share_of(plant, 1))
            else:
                stage(study, plant)
        assert figures(study, plant) == exactly(figures_of(plant))


@seeded(10)
@given(certain_plants, one_of(*LEVELS))
def test_a_dependence_from_a_merged_copy_lowers_no_joint_hep(plant, level):
    combination = plant["combinations"][0]
    plant, last = plant | {"combinations": [combination]}, combination["events"][-1]
    assume("after" not in plant["events"][last])
    with build(plant | {"combinations": []}) as study:
        with merged_copy(study, "copy") as copy:
            link = {"after": "another error", "dependence": level}
            copy.failures.set(last, **building.fields_of(plant, link))
            building.combine(study, plant)
            assessed = study.failures.joint(*study.failures.combinations()).hep
        assert study.failures.joint(*study.failures.combinations()).hep >= assessed * (1 - 1e-9)


@pytest.mark.parametrize("name", ["register.csv", "register.xlsx"])
@seeded(10)
@given(plant=disguised_plants())
def test_a_register_comes_back_from_its_table(name, plant):
    """Only a workbook has room for the combinations."""
    with build(plant) as study, empty_study() as other:
        study.failures.export(path := beside(study, name))
        run_stages(other, plant, before(building.add_events))
        other.failures.import_files(path)
        if path.suffix == ".csv":
            building.combine(other, plant)
        assert figures(other, plant) == exactly(figures(study, plant))


@seeded(10)
@given(disguised_plants())
def test_heps_and_distributions_come_back_from_the_files_for_saphire(plant):
    with build(plant) as study, empty_study() as other:
        paths = [beside(study, f"HRA.{suffix}") for suffix in ("BEH", "BEI", "BED")]
        for path in paths:
            study.failures.export(path)
        building.set_floors(other, plant)
        other.failures.import_files(*paths)
        assert hep_figures(other) == exactly(hep_figures(study))


def rests_on_a_panel(plant):
    """The spread between its experts is part of an HEP, so it has to travel with the network."""
    node = plant["events"]["event3"]["node"]
    return any(name == node and len(panel) > 1 for name, _, panel in building.panels(plant))


@seeded(10)
@given(st.builds(renamed, plants(uncertain=st.just(True)).filter(rests_on_a_panel), namings()))
def test_a_network_comes_back_from_yaml_with_the_same_heps(plant):
    with build(plant) as study, empty_study() as other:
        hra.write_network(study.networks.get(), path := beside(study, "exported.yaml"))
        other.networks.import_file(path)
        run_stages(other, plant, from_on(building.attach_evidence))
        assert hep_figures(other) == exactly(hep_figures(study))


@seeded(10)
@given(plants())
def test_a_network_comes_back_from_xdsl_with_the_same_beliefs(plant):
    with build(plant) as study:
        network = study.networks.get()
        notes = hra.write_network(network, path := beside(study, "exported.xdsl"))
        back = hra.read_network(path)
    case = network.case("case0")
    if not any("case0 is left out" in note for note in notes):
        assert set(map(str, back.case("case0"))) == set(map(str, case))
    read_back = back.infer(case).marginals
    for instance, beliefs in network.infer(case).marginals.items():
        assert read_back[instance] == exactly(beliefs)


@seeded(10)
@given(disguised_plants())
def test_judgments_come_back_from_their_questionnaires(plant):
    with build(plant) as study, empty_study() as other:
        run_stages(other, plant, before(building.add_judgments))
        for number, expert in enumerate(study.judgments.experts()):
            path = beside(study, f"answers {number}.xlsx")
            study.judgments.write_questionnaire(path, expert)
            other.judgments.import_questionnaires(path)
        building.weigh_experts(other, plant)
        building.set_priors(other, plant)
        assert model_figures(other, plant) == exactly(model_figures(study, plant))


@seeded(10)
@given(disguised_plants())
def test_ratings_come_back_from_the_studys_workbook(plant):
    with empty_study() as study, empty_study() as other:
        run_stages(study, plant, [building.add_reports, building.add_ratings])
        building.add_reports(other, plant)
        other.ratings.import_table(
            hra.export_study(study, beside(study, "all.xlsx")), sheet="Ratings"
        )
        assert rating_figures(other, plant) == exactly(rating_figures(study, plant))

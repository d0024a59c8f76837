"""An analysis of an HEP or the total gives what editing the study, and reading it again, gives."""

from copy import deepcopy

from hypothesis import given
from pytest import approx

import hra
from tests.properties.building import build, trial
from tests.properties.plants import certain_plants
from tests.properties.seeding import seeded

BY_NETWORK, BY_SHEET = "event3", "event1"


def signed(study):
    return [study.failures.get(BY_NETWORK).hep, study.psa.risk().total]


def near(figures):
    return approx(figures, rel=1e-9, abs=0)


def targets_of(study):
    return [study.targets.get(name) for name in (BY_NETWORK, "total")]


def has(target, event):
    return event in target.heps()


@seeded(10)
@given(certain_plants)
def test_an_input_and_a_level_move_it_as_an_edit_does(plant):
    with build(plant) as study:
        hep, total = targets_of(study)
        assert [t.footing.baseline for t in (hep, total)] == near(signed(study))
        swings = [target.input_sensitivity() for target in targets_of(study)]
        if not has(total, BY_NETWORK):
            del swings[1]
        prior = next(s for s in swings[0].inputs if s.input.startswith("node0.p."))
        network, state = study.networks.get(), prior.input.rpartition(".")[2]
        rest = (1 - prior.high) / (1 - prior.value)
        stated = zip(network.states["node0"], network.table("node0"), strict=True)
        row = [prior.high if name == state else rest * p for name, p in stated]
        with trial(study):
            study.networks.save(network.set_recipe("node0", {"table": [row]}))
            assert [s[prior.input].at_high for s in swings] == near(signed(study)[: len(swings)])
        name = f"{BY_NETWORK}.fails.bad"
        with trial(study):
            fails = plant["events"][BY_NETWORK]["fails"] | {"bad": swings[0][name].low}
            study.failures.set(BY_NETWORK, fails=fails)
            assert [s[name].at_low for s in swings] == near(signed(study)[: len(swings)])
        factors = [f for f in total.improvements().factors if f.node.startswith(f"{BY_SHEET}.")]
        for factor in (f for f in factors[:2] if f.removed > 0):
            varied = {"levels": {BY_SHEET: {factor.node.partition(".")[2]: factor.best_state}}}
            assert factor.at_best == near(study.psa.vary({"best": varied})["best"].total)


@seeded(10)
@given(certain_plants)
def test_forcing_a_node_gives_what_forcing_it_in_the_event_gives(plant):
    """Without the findings on it and on its effects, which here are all the findings."""
    plant = deepcopy(plant) | {"attached": {}}
    event = plant["events"][BY_NETWORK]
    event.pop("scenario", None)
    event["evidence"] = {"node0": "bad"}
    with build(plant) as study:
        targets = targets_of(study)[: 1 + has(study.targets.get("total"), BY_NETWORK)]
        swings = [{s.node: s for s in target.sensitivity().nodes} for target in targets]
        for node in ("node0", "node1"):
            figures = []
            for state in plant["nodes"][node]["states"]:
                instances = map(str, study.networks.get().names().instances(node))
                with trial(study):
                    forced = dict.fromkeys(instances, f"do({state})")
                    study.failures.set(BY_NETWORK, evidence=event["evidence"] | forced)
                    figures.append(signed(study)[: len(targets)])
                changed = [target.changed({node: hra.do(state)}).footing for target in targets]
                assert [footing.baseline for footing in changed] == near(figures[-1])
            for swing, values in zip(swings, zip(*figures, strict=True), strict=True):
                ends = (swing[node].low, swing[node].high) if node in swing else values[:1] * 2
                assert ends == near((min(values), max(values)))

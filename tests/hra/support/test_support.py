from pathlib import Path

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from scipy.optimize import brentq

import hra
from hra.evidence.generators.operator_failure import OperatorFailure
from hra.evidence.protocol import Cases
from hra.support import plant, training
from hra.support.agents import random_agent
from hra.support.monitor import FEATURES
from hra.support.run import Run, Support


@pytest.fixture(scope="module")
def simulator():
    return hra.Simulator()


def untouched(run):
    while not run.is_over:
        run.step()
    return run.moments


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")
def test_the_plant_is_a_gymnasium_environment():
    check_env(hra.Plant(), skip_render_check=True)
    with pytest.raises(hra.HraError, match="no fault leak"):
        hra.Plant().reset(options={"fault": "leak"})


def test_the_balances_hold():
    own = hra.Plant()
    own.reset(seed=3)
    own.leak = 0
    shut = own.process.action({"nitrogen_valve": 0, "coolant_valve": 60})
    for _ in range(4):
        own.step(shut)
    gas, headspace = (own.pressure - plant.VAPOUR) * own.headspace, own.headspace
    for _ in range(12):
        own.step(shut)
    # Boyle's law, with the methanol that was pumped out in two minutes.
    assert own.pressure - plant.VAPOUR == pytest.approx(gas / (headspace + 4.5 / 30), rel=1e-5)

    def surplus(temperature):
        rate = 0.45 * np.exp(6000 * (1 / 573.15 - 1 / (temperature + 273.15)))
        cooling = 72 * (1 - np.exp(-own.transfer / 72)) * (temperature - own.coolant_inlet)
        return 1080 * 4.5 * 20 * rate / (1 + 20 * rate) - 6 * (temperature - 150) - cooling

    for _ in range(900):
        own.step(shut)
    assert own.temperature == pytest.approx(brentq(surplus, 260, 330), abs=1e-3)


def test_the_temperature_fault_floods_the_alarms_and_no_fault_raises_none(simulator):
    flood, calm = (untouched(simulator.start(f, 2, False)) for f in ("temperature-control", "none"))
    assert (len(flood[-1].alarms) >= 10, flood[-1].failed) == (True, "the reactor overheats")
    assert not any(each.alarms for each in calm)


def test_the_shipped_system_on_unseen_seeds(run):
    found = run("support", "evaluate", "--json").json
    assert len(found["scenarios"]) == 3
    for each in found["scenarios"]:
        assert each["detected"] >= 0.95
        assert each["error"]["agent"] < each["error"]["procedure"] < each["error"]["none"]
        assert (each["outside_interval"], each["warning_seconds"] > 0) == (0, True)


@pytest.mark.parametrize("agent", [random_agent(0), lambda _: np.nan])
def test_no_value_outside_its_interval_is_shown(simulator, agent):
    support = Support(simulator.support.diagram, dict.fromkeys(simulator.process.faults, agent))
    for fault in simulator.process.faults:
        advised = [m.advice for m in untouched(Run(hra.Plant(), fault, 1, support)) if m.advice]
        assert all(each.value is None or each.low <= each.value <= each.high for each in advised)
        assert any(each.value is None for each in advised)


def test_the_advice_is_the_diagrams_own_best_decision(simulator):
    network = hra.template("decision-support")
    moments = untouched(simulator.start("nitrogen-supply", 4))
    count = next(n for n, each in enumerate(moments, 1) if each.advice)
    findings = {f"backup_set@{t}": "no" for t in range(count)}
    for name, variable in simulator.process.variables.items():
        for t, each in enumerate(moments[:count] if variable.cuts else ()):
            findings[f"{name}@{t}"] = network.nodes[name].states[
                np.searchsorted(variable.cuts, each.readings[name], "right")
            ]
    last, advice = count - 1, moments[count - 1].advice
    belief = network.assuming("uniform").infer(findings, f"fault@{last}", count)[f"fault@{last}"]
    assert advice.belief == pytest.approx(belief["nitrogen-supply"])
    seen = [
        network.nodes[n].states.index(findings[f"{n}@{last}"])
        for n in ("pressure", "nitrogen_flow")
    ]
    worth = belief.to_numpy() @ network.table("nitrogen_supply_worth")[:, seen[0], seen[1]]
    assert (
        f"{advice.low:g} to {advice.high:g}" == network.nodes["pump_value"].states[worth.argmax()]
    )
    assert advice.step == "Switch to the backup nitrogen"


def test_editing_the_diagram_changes_the_advice_and_the_report(study, tmp_path):
    study.networks.import_template("decision-support")
    name = study.experiments.record(hra.evaluate_support(study.experiments.simulator(), 1))
    assert study.experiments.get(name).scenarios[0].detected == 1
    network = study.networks.get()
    study.networks.save(network.set_recipe("diagnosis_worth", {"utilities": [1, 0, 0, 0] * 4}))
    assert study.experiments.get(name).scenarios[0].detected == 0
    assert "enter no HEP" in hra.write_report(study, tmp_path / "r.html").read_text("utf-8")
    states = [
        state.replace("below 2", "below 1") for state in network.nodes["nitrogen_flow"].states
    ]
    with pytest.raises(hra.HraError, match="must cover all values once"):
        hra.Simulator(network.set_states("nitrogen_flow", states))
    with pytest.raises(hra.HraError, match="lacks the decision diagnosis"):
        hra.Simulator(hra.template("spar-h"))


def test_interventions_escalate_and_the_person_decides(simulator):
    run = simulator.start("temperature-control", 2)
    with pytest.raises(hra.HraError, match="not on offer"):
        run.automate()
    while not run.step().advice:
        pass
    run.act("pump", 75)
    while run.step().intervention != "automation":
        assert "coolant_valve" not in run.settings
    seen = list(dict.fromkeys(each.intervention for each in run.moments))
    assert seen == ["nothing", "advice", "check", "supervisor", "automation"]
    alarmed = [n for n, each in enumerate(run.moments) if each.alarms]
    alarmed = [n for n in alarmed if set(range(n, alarmed[-1])) <= set(alarmed)]
    fitted = simulator.system.monitor
    values = np.array(run.features)[alarmed][:, [FEATURES.index(e.column) for e in fitted.inputs]]
    scores = OperatorFailure().predict(
        fitted.parameters, Cases((), values, np.zeros(len(values)), None)
    )
    whole = np.exp(fitted.calibration.log_posteriors(scores))[:, fitted.classes.index("failure")]
    assert [run.moments[n].risk for n in alarmed] == pytest.approx(whole)
    run.automate()
    assert not untouched(run)[-1].alarms


def test_crews_differ_and_repeat(simulator):
    def failures(**crew):
        found = hra.simulate_crews(simulator, 5, crew=hra.Crew(**crew))
        return [
            sum(each.failures[group] for each in found.scenarios) for group in ("without", "with")
        ]

    slow = failures(delay=400)
    assert failures(delay=10, workload=0)[0] < slow[0] > slow[1]
    assert failures(delay=400) == slow


def test_a_log_replays_is_evidence_and_enters_no_hep(simulator, study, tmp_path):
    moments = simulator.simulate("temperature-control", 3).moments
    log = hra.write_log(tmp_path / "run.csv", simulator.process, moments)
    assert hra.read_log(log, simulator.process) == moments
    with pytest.raises(hra.HraError, match="there already"):
        hra.write_log(log, simulator.process, moments)
    onset = next(each.time for each in moments if each.fault != "none")
    acted = next(each.time for each in moments if each.settings)
    assert hra.run_times(log)[0].reaction == acted - onset
    study.networks.import_template("situation-awareness")
    study.networks.save(study.networks.get().set_slices(10, 1))
    settings = {"column": "alarms", "cuts": "1,5", "classes": "good,nominal,poor"}
    study.evidence.attach("logged-value", log, "stress", settings=settings)
    assert study.synthetic_inputs() == ["recordings"]
    study.failures.set("A", node="sa", slice=3, fails={"lost": 0.5, "kept": 0}, fails_source="x")
    assert study.failures.get("A").of_record
    study.evidence.estimate_transition("logged-value", log, "stress", settings=settings)
    assert "no HEP rests" in study.failures.without_hep()["A"]


def test_an_environment_of_ones_own_trains_and_is_evaluated(
    run, tmp_path, monkeypatch, run_example
):
    def once(slow):
        """The docstring's example asks for the same training as the command."""
        results = []

        def first_result(*arguments):
            results[:] = results or [slow(*arguments)]
            return results[0]

        return first_result

    for name in ("estimate_diagram", "_train_monitor", "_train_agent"):
        monkeypatch.setattr(training, name, once(getattr(training, name)))
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "examples")
    own, system = ("--environment", "heater:Bath"), tmp_path / "bath.json"
    ran = run("support", "train", *own, "-o", system, "--steps", 300, "--runs", 150, "--crews", 24)
    assert ran.code == 0, ran.err
    assert run_example(hra.train_support.__doc__)["system"] == hra.read_support(system)
    (found,) = run("support", "evaluate", *own, "--system", system, "--runs", 3, "--json").json[
        "scenarios"
    ]
    assert (found["detected"], found["outside_interval"]) == (1, 0)
    assert found["error"]["agent"] < found["error"]["none"] / 5
    assert "trained on another process" in run("support", "evaluate", "--system", system).err


@pytest.mark.parametrize("suffix", [".xdsl", ".net", ".bif", ".xmlbif"])
def test_the_mark_of_simulation_survives_other_formats(tmp_path, suffix):
    nodes = {"failed": {"states": ["yes", "no"], "table": [0.2, 0.8], "source": "simulated runs"}}
    hra.write_network(hra.Network({"nodes": nodes}), tmp_path / f"a{suffix}")
    assert "simulated runs" in hra.read_network(tmp_path / f"a{suffix}").cautions[0]


@pytest.mark.parametrize(
    "words",
    [
        "support train --steps 1 -o nowhere/system.json",
        "support train --steps 1 -o system.json --diagram nowhere/diagram.yaml",
        "evidence train sart absent.csv --target a --person b -o nowhere/fitted.json",
    ],
)
def test_a_missing_folder_is_refused_before_training(run, tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    assert "its folder is not there" in run(*words.split()).err


def test_a_run_never_steps_the_plant_of_a_later_one(simulator):
    first, _ = (simulator.start(fault) for fault in ("temperature-control", "none"))
    with pytest.raises(hra.HraError, match="later run has reset"):
        first.step()


def test_a_damaged_monitor_gives_a_message(simulator, tmp_path):
    monitor = simulator.system.monitor.model_copy(update={"parameters": {"start": [1]}})
    path = simulator.system.model_copy(update={"monitor": monitor}).write(tmp_path / "s.json")
    with pytest.raises(hra.HraError, match="is damaged"):
        hra.Simulator(system=hra.read_support(path))

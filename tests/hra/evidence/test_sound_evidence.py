"""Baselines at rest, like slices, nodes that forget, and tables of several people."""

from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import hra
from benchmarks.recordings import table
from hra.evidence.generated import Generated
from hra.evidence.generators.logged_value import LoggedValue
from hra.evidence.generators.sart import Sart
from hra.evidence.persistence import added_witnesses

AWARENESS = Path(__file__).parents[3] / "examples" / "awareness.yaml"
BOTH = ("--map", "good=good", "--map", "good=nominal")
CUT = {"cuts": "10", "classes": "good,poor"}


def node_with(stays, slices=10):
    """Stress that keeps its state with this chance, and is otherwise drawn afresh."""
    prior = np.array([0.2, 0.8])
    transition = {"previous": ["stress"], "table": stays * np.eye(2) + (1 - stays) * prior}
    stress = {"states": ["poor", "good"], "dynamic": True, "table": prior, "transition": transition}
    return hra.Network({"name": "crew", "slices": slices, "nodes": {"stress": stress}})


def odds(network, findings):
    """Filtered, and as a ratio to the prior's."""
    beliefs = network.infer(findings, "stress", mode="filter").marginals.values()
    return [4 * belief["poor"] / belief["good"] for belief in beliefs]


def alarms(path, readings):
    return table(path, "slice,alarms", enumerate(readings))


@pytest.mark.parametrize("untrained", ["no", "yes"])
@pytest.mark.parametrize("rest", [100, 600])
def test_lasting_stress_never_reads_better_than_rest(tmp_path, rest, untrained):
    levels = [2] * rest + [6] * (2400 - rest) + [4] * 600
    path = table(tmp_path / "eda.csv", "time,eda", enumerate(levels))
    generated = hra.generate("eda-stress", path, hra.Slicing(seconds=100), {"untrained": untrained})
    assert {each.verdict for each in generated.slices[rest // 100 :]} == {"poor"}
    # Half of the score is the level's, in steps of a quarter.
    assert untrained == "no" or generated.slices[-1].score == approx(np.log(2) / np.log(1.25) / 2)
    at_rest, *later = (f.likelihood["good"] / f.likelihood["poor"] for f in generated.findings("s"))
    assert max(later) <= at_rest


def test_a_lasting_lapse_of_attention_stays_one(tmp_path):
    time = np.arange(3000) / 10
    path = table(tmp_path / "a.csv", "time,pupil", zip(time, 4 - (time >= 30), strict=True))
    generated = hra.generate("pupil-attention", path, hra.Slicing(30))
    assert [each.verdict for each in generated.slices] == ["nominal"] + ["poor"] * 9


def test_witnesses_are_the_effective_size_of_a_mean():
    lags = np.abs(np.subtract.outer(np.arange(3), np.arange(3)))
    for cases, by_lag in ((1, [1, 0.8, 0.6]), (2, [1, 0.6, 0.3]), (64, [1, 0.3, 0.3])):
        variance_of_mean = np.take(by_lag, lags).mean()
        assert added_witnesses((0.8, 0.6, 0.3), 3, cases).sum() == approx(1 / variance_of_mean)


@pytest.fixture(scope="module")
def with_offsets(tmp_path_factory):
    """By the share of the error's variance that is a person's own. States last for ten rows."""

    def trained(share):
        random, is_poor = np.random.default_rng(1), np.arange(3000) // 10 % 2
        offsets = random.normal(size=150).repeat(20)
        errors = share**0.5 * offsets + (1 - share) ** 0.5 * random.normal(size=3000)
        labels = np.where(is_poor, "poor", "good")
        rows = zip(np.arange(3000) // 20, labels, 10 + 2 * is_poor + errors, strict=True)
        path = table(tmp_path_factory.mktemp("data") / "a.csv", "person,state,alarms", rows)
        return hra.train("logged-value", path, "state", "person")

    return {share: trained(share) for share in (0, 0.7)}


@pytest.mark.parametrize("share", [0, 0.7])
def test_like_slices_weigh_as_the_held_out_errors_warrant(with_offsets, tmp_path, share):
    fitted, network = with_offsets[share], node_with(stays=1)
    assert fitted.card.autocorrelation == approx([share] * 5, abs=0.08)
    generated = hra.generate(fitted, alarms(tmp_path / "a.csv", [11.5] * 10))
    first, *_, last = np.log(odds(network, generated.findings("stress", network=network)))
    assert last / first == approx(10 / (1 + 9 * share), rel=0.15)


@pytest.mark.parametrize("stays", [0, 0.5, 0.9, 1])
def test_a_lasting_state_stays_as_sure_as_one_slice_makes_it(tmp_path, stays):
    network = node_with(stays)
    generated = hra.generate("logged-value", alarms(tmp_path / "a.csv", [30] * 10), None, CUT)
    ratios = odds(network, generated.findings("stress", network=network))
    assert min(ratios) == approx(10, rel=1e-5)
    assert ratios[-1] == approx(10 ** (10 / 5.5) if stays == 1 else 10, rel=1e-4)


def test_a_change_counts_in_full_and_later_data_moves_no_weight(tmp_path):
    readings = [1, 1, 1, 30, 30, "", 30, 1]
    whole, part = (
        hra.generate("logged-value", alarms(tmp_path / "a.csv", readings[:end]), None, CUT)
        for end in (8, 5)
    )
    # With a correlation of 0.5, two slices are worth 4/3 and three 3/2.
    expected = [1, 1 / 3, 1 / 6, 1, 1 / 3, 1, 1 / 6, 1]
    assert [each.least_weight for each in whole.slices] == approx(expected, abs=1e-6)
    assert part.slices == whole.slices[:5]


def test_a_file_and_its_table_have_the_same_weights(run, tmp_path):
    data, out = alarms(tmp_path / "a.csv", [30] * 10), tmp_path / "e.csv"
    rule = ("logged-value", data, "--set", "cuts=10", "--set", "classes=good,poor")
    shown = run("evidence", "apply", *rule, "--node", "stress", "-o", out).out
    assert "10 slices weigh as 3.3" in " ".join(shown.split())
    assert odds(node_with(1), hra.read_evidence(out))[-1] == approx(10 ** (4 / 3 + 8 / 4), rel=1e-5)


def test_a_file_for_a_model_has_that_models_weights(run, tmp_path):
    data, out = alarms(tmp_path / "a.csv", [30] * 10), tmp_path / "e.csv"
    rule = ("logged-value", data, "--set", "cuts=10", "--set", "classes=good,poor")
    run("evidence", "apply", *rule, "--node", "stress", "-o", out, "--model", AWARENESS, *BOTH)
    network = hra.read_network(AWARENESS)
    lasting = network.infer(hra.read_evidence(out), mode="filter")["stress@9"]["poor"]
    assert lasting == approx(network.infer({"stress@9": [10, 1, 1]})["stress@9"]["poor"], rel=1e-4)


def test_weighing_clears_no_alert(with_offsets, tmp_path):
    path = alarms(tmp_path / "a.csv", [13] * 8 + [90] * 4 + [8] * 2)
    network = node_with(0.5).set_recipe("stress", {"table": [0.6, 0.4]})
    watch = hra.Watch(network, with_offsets[0.7], path, "stress", None, (), "stress=poor", 0.97)
    ticks = list(watch.replay())
    assert [tick.alert for tick in ticks] == [True] * 12 + [False] * 2
    assert ticks[7].held


def by_the_highest(self, parameters, cases):
    """Like a filter, it knows the whole run: by the highest reading so far."""
    highest = [np.maximum.accumulate(cases.values[run, 0]) for run in cases.by_run()]
    risk = np.where(np.concatenate(highest) > 10, 0.9, 0.2)
    return np.column_stack([1 - risk, risk])


@pytest.fixture
def failing(tmp_path, monkeypatch):
    """A fitted filter, a run that fails at slice 3, and the filter's own odds at each slice."""
    monkeypatch.setattr(LoggedValue, "accumulates", True)
    monkeypatch.setattr(LoggedValue, "predict", by_the_highest)
    rows = [
        (person, ("good", "poor")[person % 2], time, time % 3 + 20 * (person % 2) * (time == 2))
        for person in range(12)
        for time in range(10)
    ]
    training = table(tmp_path / "t.csv", "person,state,time,alarms", rows)
    fitted = hra.train("logged-value", training, "state", "person")
    logs = fitted.calibration.log_likelihoods(np.array([[0.8, 0.2], [0.1, 0.9]]))
    calm, failed = np.exp(logs[:, 1] - logs[:, 0])
    assert failed > 5 > 1 > calm
    path = alarms(tmp_path / "a.csv", [1, 1, 1, 20, 1, 1, "", 1, 1, 1])
    return fitted, path, [calm] * 3 + [failed] * 7


@pytest.mark.parametrize("stays", [0, 0.6, 1])
def test_no_node_forgets_what_a_filter_knows(study, failing, stays):
    fitted, path, own = failing
    network = node_with(stays)
    study.networks.add(network)
    study.evidence.attach(fitted, path, "stress")
    assert odds(network, study.evidence.attached()[0].in_force) == approx(own)
    ticks = hra.Watch(network, fitted, path, "stress", target="stress=poor").replay()
    assert [4 * tick.probability / (1 - tick.probability) for tick in ticks] == approx(own)


def test_an_added_node_and_an_evidence_file_remember(study, failing, tmp_path):
    fitted, path, own = failing
    study.networks.import_file(AWARENESS)
    study.evidence.attach(fitted, path, "failing", add_node=True)
    findings = study.evidence.attached()[0].in_force
    beliefs = study.networks.get().infer(findings, "failing", 12, "filter").marginals.values()
    assert [each["poor"] / each["good"] for each in beliefs] == approx([*own, *own[-2:]])
    hra.generate(fitted, path).write(out := tmp_path / "e.csv", "stress")
    assert odds(node_with(0), hra.read_evidence(out)) == approx(own)


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    """One row a worker. The middle level is the rarest, and the only one that nobody rules out."""
    levels = np.repeat([0, 1, 2], [30, 12, 18])
    rows = zip(range(60), levels, np.random.default_rng(1).normal(4 * levels), strict=True)
    path = table(tmp_path_factory.mktemp("survey") / "a.csv", "worker,risk,x", rows)
    return hra.train("logged-value", path, "risk", "worker")


@pytest.mark.parametrize("heading", ["worker", "employee"])
def test_each_worker_has_a_verdict_and_the_group_has_shares(survey, tmp_path, heading):
    rows = [("Ada", 0), ("Bo", 8), ("Cy", -0.5), ("Di", 0.5), ("Ed", "")]
    path = table(tmp_path / "a.csv", f"{heading},x", rows)
    generated = hra.generate(survey, path)
    shares, each = generated.exhibits
    assert [row[:3] for row in shares.rows] == [("0", 3, 0.75), ("1", 0, 0), ("2", 1, 0.25)]
    verdicts = {"Ada": "0", "Bo": "2", "Cy": "0", "Di": "0", "Ed": "none: values are missing"}
    assert {row[0]: row[2] for row in each.rows} == verdicts
    network = hra.Network(
        {"nodes": {"risk": {"states": ["0", "1", "2"], "table": [0.5, 0.2, 0.3]}}}
    )

    def belief(generated):
        return list(network.infer(generated.findings("risk")).marginals["risk"].values())

    alone = (hra.Reading(where={heading: who}) for who, _ in rows[:4])
    mean = np.mean([belief(hra.generate(survey, path, reading=one)) for one in alone], axis=0)
    assert belief(generated) == approx(mean)
    assert "Ada" not in generated.without_names().model_dump_json()


def test_slices_follow_one_person(survey, tmp_path):
    path = table(tmp_path / "a.csv", "worker,slice,x", [(w, n, 0) for w in "AB" for n in (0, 1)])
    with pytest.raises(hra.HraError, match=r"2 runs or people.*where={'worker': 'NAME'}"):
        hra.generate(survey, path)


def test_what_the_release_stored_is_marked_where_it_would_differ(tmp_path):
    def stored(readings, **changes):
        today = hra.generate("logged-value", alarms(tmp_path / "a.csv", readings), None, CUT)
        assert not today.is_superseded
        slices = [each.model_dump(exclude={"weight", "least_weight"}) for each in today.slices]
        return Generated(**today.model_dump(exclude={"edition"}) | {"slices": slices} | changes)

    assert not stored([1, 30, 1]).is_superseded
    assert stored([1, 30, 1], generator="eda-stress").is_superseded
    alike, network = stored([30] * 4), node_with(1, 4)
    assert alike.is_superseded
    assert odds(network, alike.findings("stress", network=network))[-1] == approx(1e4)


def test_the_lstm_forecasts_within_the_scale():
    layer = {"input": np.zeros((2, 4)), "memory": np.zeros((1, 4)), "bias": np.zeros(4)}
    head = [{"weights": np.zeros((1, 2)), "bias": [-0.2, 0.2]}]
    lstm = {"moving": [0, 1], "layers": [layer], "head": head}
    parameters = {"centre": [1, 1], "spread": [4, 4], "lstm": lstm}
    expected = Sart().following(parameters, np.array([[3.0, 3], [1, 5]]))
    assert expected == approx(np.array([[2.2, 3.8], [1, 5]]))

"""What a network takes along when it leaves its study, and what evidence brings into one."""

import numpy as np
import pytest

import hra
from hra.model.spec_yaml import write_spec
from hra.network.files import standing_alone

TWO = ["poor", "good"]
EVIDENCE = {"a": "poor", "b": "good"}


@pytest.fixture
def judged(study):
    root = {"states": TWO, "table": [0.1, 0.9]}
    child = {"states": TWO, "anchored": {"judgment": "f", "best": 0.001, "worst": 0.5}}
    nodes = dict.fromkeys("abc", root)
    nodes |= {"f": child | {"parents": [*"abc"]}, "g": child | {"parents": [*"cab"]}}
    nodes["both"] = {"states": TWO, "parents": [*"fg"], "deterministic": ["poor", *["good"] * 3]}
    study.networks.add(hra.Network({"nodes": nodes}), "n")
    for expert, ratio in {"Zebedee": 4, "Quentina": 1 / 4}.items():
        for a, b, value in (("a", "b", ratio), ("b", "c", 1), ("a", "c", ratio)):
            study.judgments.compare("f", a, b, value, expert)
    return study.networks.get()


def draws(network, evidence=EVIDENCE):
    return network.uncertainty("both=poor", evidence, 100).draws


@pytest.mark.parametrize("spread", ["experts", "error factor 3", "sample size 5"])
def test_a_yaml_export_keeps_the_spread_of_a_judgment(judged, tmp_path, spread):
    for node in "fg":
        judged = judged.set_uncertainty(node, {"weights": spread})
    (path := tmp_path / "model.yaml").write_text(write_spec(standing_alone(judged)[0]))
    assert "Zebedee" not in path.read_text()
    assert np.ptp(draws(judged)) > 1e-4
    assert draws(hra.read_network(path)) == pytest.approx(draws(judged))


def test_a_written_panel_follows_edits_or_is_dropped_by_name(judged, tmp_path):
    (path := tmp_path / "model.yaml").write_text(write_spec(standing_alone(judged)[0]))
    alone = hra.read_network(path)
    renamed = draws(alone.rename_node("a", "z"), {"z": "poor", "b": "good"})
    assert renamed == pytest.approx(draws(judged))
    recipe = {"weights": alone.weights("f"), "best": 0.001, "worst": 0.5}
    assert draws(alone.set_recipe("f", {"anchored": recipe})) == pytest.approx(draws(judged))
    assert "dropped with its spread" in alone.remove_arc("c", "f").notes[0]


def test_a_likelihood_stays_with_its_states_when_a_network_is_replaced(study):
    def network(states, shares, rows):
        act = {"states": ["fails", "ok"], "parents": ["a"], "deterministic": rows}
        nodes = {"a": {"states": states, "table": shares}, "act": act}
        return hra.Network({"name": "n", "nodes": nodes})

    study.networks.add(network(TWO, [0.1, 0.9], ["fails", "ok"]))
    study.failures.set("H", node="act", fails="fails=1; ok=0", fails_source="x", evidence="a=9 1")
    study.networks.add(network(TWO[::-1], [0.9, 0.1], ["ok", "fails"]), replace=True)
    assert study.failures.get("H").hep == pytest.approx(0.5)
    study.networks.add(network(["high", "low"], [0.1, 0.9], ["fails", "ok"]), replace=True)
    with pytest.raises(hra.HraError, match="a has no state"):
        _ = study.failures.get("H").hep


def test_attached_evidence_brings_no_name_into_the_study(study, write):
    node = {"states": ["high", "low"], "table": [0.5, 0.5]}
    study.networks.add(hra.Network({"nodes": {"load": node}}), "n")
    log = write("Yorick.csv", "operator,alarms\nZebedee,12\nQuentina,14\n")
    for person in ("Zebedee", "Quentina", "zebedee"):
        reading = hra.Reading(where={"operator": person})
        settings = {"column": "alarms", "cuts": "10"}
        study.evidence.attach("logged-value", log, "load", settings=settings, reading=reading)
    counted_twice = [bool(each.cross_check) for each in study.evidence.attached()]
    assert counted_twice == [False, False, True]
    stored = b"".join(path.read_bytes() for path in study.path.parent.glob(f"{study.path.name}*"))
    assert b"logged-value" in stored
    assert not any(name in stored for name in (b"ebedee", b"Quentina", b"Yorick"))


@pytest.mark.parametrize(
    ("heading", "verdict"),
    [
        ("EDA Bohm", "poor"),
        ("GSR (kOhms)", "nominal"),
        ("gsr_ohm", "nominal"),
        ("GSRkOhm", "nominal"),
    ],
)
def test_only_a_unit_makes_a_signal_a_resistance(write, heading, verdict):
    rows = "".join(f"{t},{2 if t < 200 else 8}\n" for t in range(260))
    found = hra.generate("eda-stress", write("a.csv", f"time,{heading}\n{rows}"), hra.Slicing(20))
    assert found.slices[-1].verdict == verdict

"""A generator's inputs that are nodes are findings, and its output is a cross-check."""

import numpy as np
import pytest
from pytest import approx

import hra
from benchmarks.recordings import table

COLUMNS = "training,stress,attention,pulse"
# The findings of the crew's three slices.
READ = {"training": "good", "stress@0": "nominal", "stress@1": "poor", "stress@2": "poor"}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Awareness is lost with low grades of training and stress, and high ones of attention."""
    random = np.random.default_rng(1)
    grades, pulse = random.integers(1, 6, (240, 3)), random.normal(80, 10, 240)
    is_lost = random.normal((grades - 3) @ [-1, -1, 1] + (pulse - 80) / 4, 0.5) > 0
    labels = np.where(is_lost, "lost", "kept")
    rows = zip(np.arange(240) // 10, labels, *grades.T, pulse, strict=True)
    path = table(tmp_path_factory.mktemp("data") / "a.csv", f"person,state,{COLUMNS}", rows)

    def on(*columns):
        ignored = [name for name in COLUMNS.split(",") if name not in columns]
        return hra.train("logged-value", path, "state", "person", ignored)

    return on


@pytest.fixture(scope="module")
def on_factors(trained):
    return trained("training", "stress")


@pytest.fixture
def crew(study, tmp_path):
    study.networks.add(hra.template("situation-awareness").set_slices(3, 5))
    rows = [(0, 5, 3, 5, 120), (1, 4, 2, 5, 120), (2, 5, 4, 5, 120), (2, 5, 1, 5, 120)]
    return table(tmp_path / "crew.csv", f"slice,{COLUMNS}", rows)


def in_force(study):
    return {f.node: f.state for attached in study.evidence.attached() for f in attached.in_force}


def test_ratings_reach_the_analysis_and_the_hep_once(study, crew, on_factors):
    lost = study.networks.get().infer(READ)["sa@2"]["lost"]
    study.failures.set("H", node="sa", slice=2, fails="lost=0.1; kept=0", fails_source="Synthetic")
    name = study.evidence.attach(on_factors, crew, "sa")
    study.failures.choose_recordings("H", True, "Synthetic")
    effect = study.evidence.effect(name)
    assert (in_force(study), effect.with_it, effect.without[2]) == (READ, None, approx(lost))
    assert study.analyses.record(target="sa@2=lost", samples=0).probability == approx(lost)
    assert study.failures.get("H").hep == approx(0.1 * lost)
    assert "the worst reading counts" in " ".join(effect.attached.notes)
    study.evidence.use(name, False)
    assert in_force(study) == {}


def test_a_typed_finding_takes_precedence(study, crew, on_factors):
    study.evidence.attach(on_factors, crew, "sa")
    recorded = study.analyses.record(evidence={"training": "poor"}, target="sa@2=lost", samples=0)
    expected = study.networks.get().infer(READ | {"training": "poor"})["sa@2"]["lost"]
    assert recorded.probability == approx(expected)
    assert "in place of its readings on training" in " ".join(study.evidence.attached()[0].notes)


def test_one_crew_has_one_grade_of_training(study, crew, on_factors, tmp_path):
    study.evidence.attach(on_factors, crew, "sa")
    other = table(tmp_path / "b.csv", "slice,training,stress", [(0, 1, 3)])
    mapping = ["lost=poor", "kept=nominal", "kept=good"]
    with pytest.raises(hra.HraError, match=r"reads training=poor, and .* has good"):
        study.evidence.attach(on_factors, other, "attention", mapping=mapping, crew="crew 1")
    assert in_force(study) == READ


def test_the_mapping_follows_a_renaming(study, crew, on_factors):
    study.evidence.attach(on_factors, crew, "sa")
    renamed = study.networks.get().rename_node("training", "skill")
    study.networks.save(renamed.set_states("skill", ["green", "usual", "expert"]))
    assert in_force(study)["skill"] == "expert"
    assert study.evidence.attached()[0].marks == ()


def test_a_states_own_name_stands_for_it(study, crew, tmp_path):
    rows = [(n // 4, ("kept", "lost")[n % 2], ("Good", "Poor")[n % 2 ^ (n < 3)]) for n in range(40)]
    path = table(tmp_path / "a.csv", "person,state,Training", rows)
    fitted = hra.train("logged-value", path, "state", "person")
    study.evidence.attach(fitted, table(path, "slice,training", [(0, "Poor")]), "sa")
    assert in_force(study) == {"training": "poor"}


@pytest.mark.parametrize(("reading", "cuts"), [(40, "10"), (5, "3")])
def test_a_coincidence_of_names_turns_no_alarm_into_calm(study, crew, tmp_path, reading, cuts):
    path = table(tmp_path / "a.csv", "slice,stress", [(0, reading)])
    rule = {"cuts": cuts, "classes": "kept,lost"}
    study.evidence.attach("logged-value", path, "sa", settings=rule)
    (attached,) = study.evidence.attached()
    assert [f.likelihood for f in attached.in_force] == [{"kept": 0.1, "lost": 1}]
    assert "stress is no finding on stress" in attached.notes[0]


def test_it_asks_before_it_loses_a_reversed_scale(study, crew, trained):
    fitted = trained("training", "stress", "attention")
    with pytest.raises(hra.HraError, match="would lose attention"):
        study.evidence.attach(fitted, crew, "sa")
    assert not study.evidence.stated()
    study.evidence.attach(fitted, crew, "sa", inputs={"attention": "attention reversed"})
    assert in_force(study) == READ | {f"attention@{n}": "poor" for n in range(3)}


def test_it_asks_before_one_input_displaces_a_generator(study, crew, trained):
    fitted = trained("training", "pulse")
    with pytest.raises(hra.HraError, match="rests mostly on pulse"):
        study.evidence.attach(fitted, crew, "sa")
    name = study.evidence.attach(fitted, crew, "sa", inputs={"training": "none"})
    study.analyses.record(evidence={"training": "good"}, target="sa@2=lost", samples=0)
    effect = study.evidence.effect(name)
    assert effect.with_it[2] > 5 * effect.without[2]


def test_an_arc_that_joins_an_input_later_puts_it_out_of_date(study, crew, on_factors):
    study.evidence.attach(on_factors, crew, "verdict", add_node=True)
    assert study.evidence.attached()[0].marks == ()
    study.networks.save(study.networks.get().add_arc("training", "verdict"))
    assert study.evidence.attached()[0].marks == ("out of date",)


def test_a_watch_enters_them_as_they_come(study, crew, on_factors, tmp_path):
    path = table(tmp_path / "a.csv", "slice,training,stress", [(0, 5, 3), (1, 2, 1)])
    first, second = study.evidence.watch(on_factors, path, "sa").replay()
    infer = study.networks.get().infer
    assert first.probability == approx(
        infer({"training": "good", "stress@0": "nominal"})["sa@0"]["lost"]
    )
    both = {"training": "poor", "stress@0": "nominal", "stress@1": "poor"}
    assert second.probability == approx(infer(both)["sa@1"]["lost"])

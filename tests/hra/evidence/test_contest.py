"""The paper's model gives way to the linear one where that does better."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import hra
from benchmarks.recordings import table
from hra.base.records import Record
from hra.evidence.settings import Choose


class Corners(hra.Generator):
    """It knows only that a and b act together, and notes whose cases it learns from."""

    name, description, competes = "corners", "Their product", True

    class Settings(Record):
        choose: Choose = "best"

    def __init__(self):
        self.learnt_from = []

    def fit(self, training):
        self.learnt_from.append(frozenset(training.people.tolist()))
        return {"slope": 3}

    def predict(self, parameters, cases):
        high = 1 / (1 + np.exp(-parameters["slope"] * cases.values.prod(1)))
        return np.column_stack([1 - high, high])


def cases(path, truth):
    values = np.random.default_rng(0).normal(size=(200, 2))
    labels = np.where(truth(*values.T) + np.random.default_rng(1).normal(0, 0.3, 200) > 0, "y", "n")
    rows = (
        [f"p{n // 4}", label, *row]
        for n, (label, row) in enumerate(zip(labels, values, strict=True))
    )
    return table(path, "person,label,a,b", rows), values, labels


def test_the_linear_model_gives_the_evidence_where_it_wins(tmp_path):
    path, values, labels = cases(tmp_path / "a.csv", lambda a, b: a - b)
    fitted = hra.train(Corners(), path, "label", "person")
    card = fitted.card
    assert card.winner == "the linear model" and card.metrics == card.baseline["linear"]
    assert card.models["the paper's model"]["auc"] < 0.6 < 0.9 < card.metrics["auc"]
    theirs = make_pipeline(StandardScaler(), LogisticRegression()).fit(values, labels)
    witness = fitted.witness
    assert np.array(witness.outputs) == pytest.approx(
        theirs.predict_proba(witness.values), abs=1e-4
    )


def test_the_papers_model_stays_where_it_wins_or_is_asked_for(tmp_path):
    path, *_ = cases(tmp_path / "a.csv", lambda a, b: a * b)
    assert hra.train(Corners(), path, "label", "person").card.winner == "the paper's model"
    path, *_ = cases(tmp_path / "b.csv", lambda a, b: a - b)
    card = hra.train(Corners(), path, "label", "person", settings={"choose": "paper"}).card
    assert card.winner == "the paper's model" and card.metrics["auc"] < 0.6


def test_a_folds_choice_rests_on_models_that_never_saw_it(tmp_path):
    path, *_ = cases(tmp_path / "a.csv", lambda a, b: a - b)
    hra.train(generator := Corners(), path, "label", "person")
    everyone = max(generator.learnt_from, key=len)
    folds = [everyone - people for people in generator.learnt_from[:5]]
    for first in folds:
        for second in folds:
            assert everyone - first - second in generator.learnt_from


def fatigue(path, people, seed, tired_from=5):
    """People differ far more than fatigue moves any of them."""
    random, rows = np.random.default_rng(seed), []
    for person in range(people):
        own = random.normal(0, 5, 3)
        for step in range(10):
            is_tired = step >= tired_from
            values = own + random.normal(0, 0.3, 3) + [is_tired, 0, 0]
            rows.append([f"p{person}", "fatigued" if is_tired else "rested", *values])
    return table(path, "person,state,a,b,c", rows)


def test_fatigue_is_set_against_a_start_only_where_people_begin_rested(tmp_path):
    fitted = hra.train("physical-fatigue", fatigue(tmp_path / "a.csv", 20, 0), "state", "person")
    assert fitted.card.metrics["auc"] > 0.85 > 0.65 > fitted.card.baseline["linear"]["auc"]
    slices = hra.generate(fitted, fatigue(tmp_path / "b.csv", 1, 9), hra.Slicing(rows=1)).slices
    assert [each.verdict for each in slices[3:5] + slices[7:]] == ["rested"] * 2 + ["fatigued"] * 3
    early = hra.train("physical-fatigue", fatigue(tmp_path / "c.csv", 20, 0, 1), "state", "person")
    assert "later" not in early.parameters


def test_somebody_tired_from_the_start_is_not_set_against_that_start(tmp_path):
    def rows(person, tired_from, own):
        for step in range(10):
            is_tired = step >= tired_from
            state = "fatigued" if is_tired else "rested"
            yield [person, state, *(own + random.normal(0, 0.2, 2) + [2 * is_tired, 0])]

    random = np.random.default_rng(0)
    taught = [row for n in range(20) for row in rows(f"p{n}", 5, random.normal(0, 0.8, 2))]
    path = table(tmp_path / "a.csv", "person,state,a,b", taught)
    fitted = hra.train("physical-fatigue", path, "state", "person", settings={"reference": "start"})
    tired = table(tmp_path / "b.csv", "person,state,a,b", rows("q", 0, 0))
    slices = hra.generate(fitted, tired, hra.Slicing(rows=1)).slices
    assert {each.verdict for each in slices} == {"fatigued"}

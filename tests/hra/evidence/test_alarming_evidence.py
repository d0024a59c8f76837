"""Readings beyond the training range, gaps under an alert, and damaged fitted models."""

import base64
import copy
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from skops import io

import hra
from hra.evidence.generators.scikit import is_sound

AWARENESS = Path(__file__).parents[3] / "examples" / "awareness.yaml"
STATES = ("good", "nominal", "poor")


def table(path, header, rows):
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
    return path


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    """Alarms rise with stress, and the time left falls."""
    random = np.random.default_rng(1)
    rows = [
        (
            f"P{n // 18}",
            STATES[n % 3],
            round(abs(random.normal(3 + 5 * (n % 3), 2)), 1),
            round(random.normal(120 - 10 * (n % 3), 4), 1),
            random.choice(["day", "night"]),
        )
        for n in range(144)
    ]
    return table(tmp_path_factory.mktemp("data") / "a.csv", "who,state,alarms,left,shift", rows)


def trained(training, generator, *columns, **settings):
    ignore = [name for name in ("alarms", "left", "shift") if name not in columns]
    return hra.train(generator, training, "state", "who", ignore, settings)


@pytest.fixture(scope="module")
def on_alarms(training):
    return trained(training, "logged-value", "alarms", "shift")


@pytest.fixture(scope="module")
def classifier(training):
    return trained(training, "scikit-learn", "alarms", "left", model="GaussianNB")


def odds_of_poor(fitted, path, column, readings):
    rows = [(n, value, "day") for n, value in enumerate(readings)]
    slices = hra.generate(fitted, table(path, f"slice,{column},shift", rows)).slices
    return [each.likelihood and each.likelihood[2] / each.likelihood[0] for each in slices]


def test_more_alarms_never_speak_less_for_poor(training, on_alarms, tmp_path):
    curved = trained(training, "scikit-learn", "alarms", model="QuadraticDiscriminantAnalysis")
    for fitted in (on_alarms, curved):
        edge = fitted.inputs[0].high
        odds = odds_of_poor(fitted, tmp_path / "b.csv", "alarms", [8, edge, 25, 60, 90, 400])
        assert odds[1] > 20
        assert all(later >= earlier for earlier, later in pairwise(odds))


def test_a_dead_sensor_is_missing_and_no_time_left_is_not(training, on_alarms, tmp_path):
    assert odds_of_poor(on_alarms, tmp_path / "b.csv", "alarms", [3, -4])[1] is None
    on_time = trained(training, "logged-value", "left")
    edge, *beyond = odds_of_poor(on_time, tmp_path / "c.csv", "left", [95, 30, 0, -5])
    assert min(beyond) >= edge > 100


def test_the_wider_normal_does_not_win_again_far_out(tmp_path):
    path = table(tmp_path / "a.csv", "slice,score", enumerate([-30, -8, -1, 1, 30]))
    found = hra.generate("physical-fatigue", path, settings={"column": "score"})
    assert [each.verdict for each in found.slices] == ["rested"] * 3 + ["fatigued"] * 2


def watched(fitted, path, minutes, **options):
    rows = [
        (60 * minute + second, *cells)
        for minute, cells in enumerate(minutes)
        for second in range(0, 60, 10)
        if cells
    ]
    network, slicing = hra.read_network(AWARENESS), hra.Slicing(seconds=60)
    log = table(path, "time,alarms,shift", rows)
    options = {"target": "stress=poor", "threshold": 0.9} | options
    return list(hra.Watch(network, fitted, log, "stress", slicing, **options).replay())


@pytest.mark.parametrize("gap", [None, ("", "day"), (-1, "day"), (3, "evening"), (99, "day")])
def test_an_alert_outlasts_a_gap_and_clears_on_evidence(on_alarms, tmp_path, gap):
    calm, flood = (3, "day"), (17, "day")
    ticks = watched(
        on_alarms, tmp_path / "b.csv", [calm, flood, flood, gap, gap, gap, calm, gap, calm]
    )
    assert [each.alert for each in ticks[2:7]] == [True] * 4 + [False]
    assert not ticks[0].alert
    if gap != (99, "day"):
        assert (ticks[5].message, ticks[7].alert) == ("ALERT, held", False)


def test_adverse_evidence_after_a_gap_does_not_clear_an_alert(on_alarms, tmp_path):
    minutes = [(17, "day"), (17, "day"), None, None, (11.5, "day")]
    *_, last = watched(on_alarms, tmp_path / "b.csv", minutes)
    assert (last.verdict, last.alert, last.held) == ("poor", True, True)


def test_a_sum_with_gaps_is_evidence_only_of_the_highest_class(tmp_path):
    rows = [(0, 2), (0, 1), (1, 2), (1, ""), (2, 6), (2, "")]
    settings = {"cuts": "5", "statistic": "sum"}
    found = hra.generate("logged-value", table(tmp_path / "a.csv", "slice,n", rows), None, settings)
    assert [each.verdict for each in found.slices] == ["low", "values are missing", "high"]


def refused(fitted, parameters, path, witness):
    damaged = fitted.model_copy(update={"parameters": parameters, "witness": witness})
    with pytest.raises(hra.HraError, match=r"damaged.*Train it again"):
        hra.generate(damaged, path)


@pytest.mark.parametrize("key", ["centre", "spread", "offsets", "weights"])
def test_a_truncated_array_is_refused_even_without_a_witness(on_alarms, training, key):
    assert hra.generate(on_alarms.model_copy(update={"witness": None}), training).slices
    refused(on_alarms, on_alarms.parameters | {key: on_alarms.parameters[key][:1]}, training, None)


def test_damage_that_keeps_every_shape_is_refused(classifier, training):
    def stored(model):
        return {"skops": base64.b64encode(io.dumps(model)).decode()}

    model = io.loads(base64.b64decode(classifier.parameters["skops"]))
    saved_again = classifier.model_copy(update={"parameters": stored(model)})
    assert hra.generate(saved_again, training).slices == hra.generate(classifier, training).slices
    model.theta_ = model.theta_[::-1].copy()
    refused(classifier, stored(model), training, classifier.witness)
    model.theta_ = model.theta_[:, :1].copy()
    refused(classifier, stored(model), training, None)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize(
    ("name", "settings", "arrays"),
    [
        ("SVC", {"probability": True}, "_dual_coef_ support_vectors_ support_ _n_support _probA"),
        ("LogisticRegression", {}, "coef_ intercept_"),
        ("LinearDiscriminantAnalysis", {}, "coef_ intercept_"),
        ("GaussianNB", {}, "theta_ var_ class_prior_"),
        ("KNeighborsClassifier", {"algorithm": "brute"}, "_fit_X _y"),
        ("MLPClassifier", {"max_iter": 2}, "coefs_ intercepts_"),
        ("RandomForestClassifier", {"n_estimators": 3}, "estimators_"),
        ("GradientBoostingClassifier", {"n_estimators": 3}, "estimators_"),
    ],
)
def test_each_kind_of_classifier_is_unsound_once_an_array_is_cut(name, settings, arrays, count):
    from sklearn.utils import all_estimators

    labels = np.arange(30) % count
    values = np.random.default_rng(1).normal(size=(30, 4)) + labels[:, None]
    model = dict(all_estimators("classifier"))[name](**settings).fit(values, labels)
    assert is_sound(model, 4)
    for array in arrays.split():
        damaged = copy.copy(model)
        setattr(damaged, array, getattr(model, array)[:-1])
        assert not is_sound(damaged, 4), array

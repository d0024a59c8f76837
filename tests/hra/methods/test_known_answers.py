"""The methods against published examples, the tables' source, and sums by hand."""

import csv
import math

import numpy as np
import pytest
from scipy import integrate, optimize, stats

import hra
from hra.methods.counts import SACADA
from hra.methods.registry import installed_methods

WHY = {"reason": "made up"}


def idheas(mode, recovery=None, **attributes):
    stated = {code: WHY | ({"level": level} if level else {}) for code, level in attributes.items()}
    credit = {"recovery": recovery, "recovery_reason": "made up"} if recovery else {}
    return {mode: {"attributes": stated, **credit}}


def by_idheas(*tasks):
    return {"idheas_eca": {"tasks": [{"name": f"T{n}", "modes": m} for n, m in enumerate(tasks)]}}


def by_heart(task, shares):
    conditions = {number: {"share": share, **WHY} for number, share in shares.items()}
    return {"heart": {"task": task, "conditions": conditions, **WHY}}


def counted(prior, failures, opportunities):
    counts = {"prior": prior, "failures": failures, "opportunities": opportunities}
    return {"counts": counts | {"source": "made up"}, "method": "counts"}


def step(name, median, factor, **more):
    return {"description": name, "hep": median, "median_factor": factor, "source": "made up"} | more


def test_idheas_gives_the_worked_example(enter):
    event = enter(H=by_idheas(idheas("understanding", SF3=1, Inf1=1, MF2="", PG2="")))
    assert event.hep == pytest.approx(0.01495 * 2.6)


@pytest.mark.parametrize(
    ("mode", "lowest"),
    {"detection": 1e-4, "understanding": 1e-3, "decision": 1e-3, "action": 1e-4}.items(),
)
def test_idheas_without_a_base_factor_starts_from_the_lowest_hep(enter, mode, lowest):
    assert enter(H=by_idheas(idheas(mode))).hep == pytest.approx(lowest)


def test_idheas_joins_modes_tasks_and_time_as_unions_after_recovery(enter):
    first = idheas("understanding", 2, SF3=1) | idheas("action")
    times = {"window": 10, "delay": 0, "decide": 4, "act": 6}
    timeline = {key: {"minutes": minutes, "source": "a run"} for key, minutes in times.items()}
    event = enter(
        H=by_idheas(first, idheas("decision")) | {"timeline": timeline | {"required_sigma": 0.3}}
    )
    assert event.hep == pytest.approx(1 - (1 - 0.005) * (1 - 1e-4) * (1 - 1e-3) * 0.5)


@pytest.mark.parametrize(
    ("effects", "published"),
    [
        ([(3, 0.4), (6, 1), (4, 0.8), (2.5, 0.8), (1.2, 0.6)], 0.27),
        ([(4, 0.4), (3, 0.3), (4, 0.2), (3, 0.5)], 0.034),
    ],
)
def test_heart_gives_the_published_examples(enter, effects, published):
    values, shares = installed_methods()["heart"].table_values, {}
    for effect, share in effects:
        fitting = (n for n in range(1, 39) if values[f"heart/condition/{n}"].value == effect)
        shares[next(number for number in fitting if number not in shares)] = share
    assert float(f"{enter(H=by_heart('F', shares)).hep:.2g}") == published


def test_heart_stops_at_one(enter):
    assert enter(H=by_heart("A", {1: 1})).hep == 1


@pytest.mark.parametrize(
    ("steps", "median", "factor"),
    [
        ([step("A", 0.3, 5, recoveries=[step("B", 0.05, 5)])], 0.015, 9.74),
        ([step("A", 0.3, 5, recoveries=[step("B", 0.05, 5)]), step("C", 0.0021, 3)], 0.0169, 9.12),
        ([step("A", 0.001, 3), step("B", 0.005, 3)], 0.00632, 2.61),
        (
            [
                {
                    "description": "G",
                    "fails_if": "all",
                    "steps": [step("A", 0.3, 5), step("B", 0.05, 5)],
                }
            ],
            0.015,
            9.74,
        ),
    ],
)
def test_steps_carry_their_error_factors_through_the_tree(enter, steps, median, factor):
    spread = enter(H={"steps": steps}).distribution
    assert spread.percentile(50) == pytest.approx(median, rel=3e-3)
    assert spread.percentile(95) / spread.percentile(50) == pytest.approx(factor, rel=3e-3)


def test_one_failure_in_twenty_on_sacadas_action_prior(enter):
    event = enter(H=counted("sacada action", 1, 20))
    assert event.hep == pytest.approx(0.0316, abs=5e-5)
    assert event.distribution.percentile(95) == pytest.approx(
        stats.beta.ppf(0.95, 1.325, 40.56), 1e-3
    )
    assert any("single training objectives" in note for note in event.notes)


@pytest.mark.parametrize(
    ("prior", "file"),
    {
        "alarm": "detect_alarm",
        "indicator": "read_indicator",
        "understanding": "understanding",
        "decision": "deciding",
        "action": "action",
    }.items(),
)
def test_sacadas_priors_are_the_fits_to_its_data(corpus, prior, file):
    with (corpus / f"operators/sacada/{file}.csv").open(encoding="utf-8") as lines:
        counts = [(int(r["failures"]), int(r["opportunities"])) for r in csv.DictReader(lines)]
    failures, tried = np.array(counts).T
    fit = optimize.minimize(
        lambda logs: -stats.betabinom.logpmf(failures, tried, *np.exp(logs)).sum(),
        [0, 3],
        method="Nelder-Mead",
    )
    expected = (failures.sum(), tried.sum(), *np.exp(fit.x))
    assert SACADA[f"sacada {prior}"] == pytest.approx(expected, rel=2e-3)


def test_counts_update_another_method_by_its_own_distribution(enter):
    event = enter(H=by_heart("F", {}) | counted("heart", 1, 20))
    # The non-informative prior of a small mean has α close to a half.
    assert event.hep == pytest.approx(1.5 / (0.5 / 0.003 + 20), rel=0.01)

    sigma = math.log(5) / stats.norm.ppf(0.95)
    prior = stats.lognorm(sigma, scale=0.003 * math.exp(-(sigma**2) / 2))
    moments = [
        integrate.quad(lambda p, k=k: p**k * (1 - p) ** 19 * prior.pdf(p), 0, 1, points=[0.01])[0]
        for k in (1, 2)
    ]
    stated = enter(L=by_heart("F", {}) | counted("heart", 1, 20) | {"error_factor": 5})
    assert stated.hep == pytest.approx(moments[1] / moments[0], rel=1e-4)


def test_slim_is_log_linear_through_its_anchors_with_a_judgments_weights(study, enter):
    study.judgments.start("panel", ["time", "training"])
    study.judgments.compare("panel", "time", "training", 3)
    anchors = [
        {"name": "Easy", "hep": 1e-4, "source": "made up", "ratings": {"time": 9, "training": 9}},
        {"name": "Hard", "hep": 0.1, "source": "made up", "ratings": {"time": 2, "training": 6}},
    ]
    ratings = {"time": {"level": 4, **WHY}, "training": {"level": 8, **WHY}}
    sheet = {"judgment": "panel", "ratings": ratings, "anchors": anchors}
    assert enter(H={"slim": sheet}).hep == pytest.approx(1e-2)

    study.failures.review("H", "approved")
    study.judgments.compare("panel", "time", "training", 1)
    assert study.failures.get("H").hep == pytest.approx(10 ** (-1 - 3 * (6 - 4) / (9 - 4)))
    assert study.failures.review_of("H").status == "draft"


def test_a_factor_that_is_a_distribution_gives_the_worked_example(enter):
    stress = {"levels": {"extreme": 0.2, "high": 0.5, "nominal": 0.3}, **WHY}
    action = {"complexity": {"level": "moderate", **WHY}, "stress": stress}
    assert enter(H={"spar_h": {"action": action}}).hep == pytest.approx(0.0046)


def test_a_latent_error_counts_its_check_its_test_and_its_trains(enter):
    def figure(hep):
        return {"description": "It", "hep": hep, "source": "made up"}

    sheet = {"error": figure(0.03), "checks": [figure(0.1)], "test": figure(0.02)}
    sheet |= {"every": 540, "tested_every": 90, "trains": 3}
    event = enter(H={"latent": sheet | {"dependence": "high", "dependence_reason": "made up"}})
    assert event.hep == pytest.approx(0.03 * 0.1 * 0.515**2 * (1 / 6 + 5 / 6 * 0.02))


def test_the_shipped_tables_hold_the_figures_of_their_source(corpus):
    def rows(name):
        with (corpus.parent / "methods" / name).open(encoding="utf-8") as lines:
            return list(csv.DictReader(lines))

    expected = {f"heart/task/{r['task']}": r["nominal"] for r in rows("heart_tasks.csv")}
    for row in rows("heart_conditions.csv"):
        expected[f"heart/condition/{row['condition']}"] = row["max_effect"]
    for row in (*rows("idheas_eca_base.csv"), *rows("idheas_eca_weights.csv")):
        for level in "123" if row["level"] == "any" else [row["level"]]:
            code = ".".join(filter(None, [row["code"], level]))
            for mode in ("detection", "understanding", "decision", "action", "interteam"):
                expected |= {f"idheas_eca/{code}/{mode}": row[mode]} if row[mode] else {}
    shipped = {
        key: tabled.value
        for name in ("heart", "idheas_eca")
        for key, tabled in installed_methods()[name].table_values.items()
        if "/lowest/" not in key
    }
    assert shipped == {key: float(text) for key, text in expected.items()}


@pytest.mark.parametrize(
    ("event", "message"),
    [
        (by_idheas(idheas("detection", Inf1=1)), r"H: .*Inf1 does not apply to detection"),
        (by_idheas(idheas("understanding", SF3="")), "SF3 needs its level"),
        (by_idheas(idheas("action", 0.5)), "action > recovery"),
        (by_heart("F", {2: 1.2}), "H: .*conditions > 2 > share"),
        (by_heart("F", {"2": 0.4, "02": 0.9}), "two spellings"),
        (by_heart("A", {1: 1}) | counted("heart", 0, 20), "is 1, and no counts"),
        (by_heart("F", {39: 1}), "conditions"),
        (counted("sacada action", 21, 20), "H: .*21 failures in 20 opportunities"),
        (counted("heart", 1, 20), "no worksheet for heart"),
        (counted("counts", 1, 20), "rest on itself"),
        ({"spar_h": {"action": {"stress": {"levels": {"high": 0.6}, **WHY}}}}, "come to 0.6"),
    ],
)
def test_what_cannot_be_is_refused_by_its_place(study, enter, event, message):
    with pytest.raises(hra.HraError, match=message):
        enter(H=event)
    assert study.failures.ids() == []

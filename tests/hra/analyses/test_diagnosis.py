"""A diagnosis leads with each factor's adverse state."""

import pytest

import hra
from hra.analyses.diagnose import DiagnoseAnalysis
from hra.network.standard_analysis import Question, analyse_network

# Poor is rare, so the failure raises nominal by more points than it raises poor.
SHARES = {"poor": 0.01, "nominal": 0.39, "good": 0.6}
FAILS = {"poor": 0.5, "nominal": 0.1, "good": 0.01}
P_FAILS = 0.01 * 0.5 + 0.39 * 0.1 + 0.6 * 0.01


def network(order=tuple(SHARES), fails=FAILS):
    rows = [[fails[state], 1 - fails[state]] for state in order]
    return hra.Network(
        {
            "nodes": {
                "org": {"states": list(order), "table": [SHARES[state] for state in order]},
                "crew": {"states": ["fails", "copes"], "parents": ["org"], "table": rows},
            }
        }
    )


@pytest.mark.parametrize("order", [("poor", "nominal", "good"), ("good", "poor", "nominal")])
def test_the_adverse_state_leads_though_another_rises_more(order):
    diagnosis = network(order).diagnose({"crew": "fails"})
    (org,) = diagnosis.factors
    assert org.states == ("poor",)
    assert (org.without, org.with_failure) == pytest.approx((0.01, 0.005 / P_FAILS))
    assert diagnosis.to_dict()["causes"][0]["state"] == "nominal"
    *_, table = DiagnoseAnalysis().blocks(diagnosis)
    assert [row[:2] for row in table.rows] == [("org", "poor")]


def test_states_that_are_equally_bad_share_a_row_and_a_factor_without_effect_has_none():
    (org,) = network(fails=FAILS | {"nominal": 0.5}).diagnose({"crew": "fails"}).factors
    assert (org.adverse, org.without) == ("poor or nominal", pytest.approx(0.4))
    assert not network(fails=dict.fromkeys(FAILS, 0.1)).diagnose({"crew": "fails"}).factors


@pytest.fixture
def benchmark(corpus):
    return hra.read_network(corpus.parent / "bench" / "situation_awareness.xdsl")


def test_the_benchmark_models_known_answers_with_slices_grouped(benchmark):
    factors = {factor.node: factor for factor in benchmark.diagnose({"sa@2": "lost"}).factors}
    known = {
        "training": (0.12815917, 0.46461807),
        "stress": (0.13537563, 0.33083778),
        "available_time": (0.14, 0.17477125),
    }
    for node, figures in known.items():
        factor = factors[node]
        assert (factor.without, factor.with_failure) == pytest.approx(figures, abs=1e-8)
    assert {factor.states for factor in factors.values()} == {("poor",)}
    assert (factors["stress"].slice, list(factors["stress"].by_slice)) == (2, [0, 1, 2])


def test_the_other_findings_are_on_both_sides(benchmark):
    others = {"training": "poor", "stress@5": "poor", "attention@1": [0.6, 0.3, 0.1]}
    diagnosis = benchmark.diagnose({**others, "sa@2": "lost"})
    assert list(map(str, diagnosis.failure)) == ["sa@2=lost"]
    teamwork = next(factor for factor in diagnosis.factors if factor.node == "teamwork")
    assert (teamwork.without, teamwork.with_failure) == pytest.approx(
        [
            benchmark.infer(evidence).marginals["teamwork"]["poor"]
            for evidence in (others, {**others, "sa@2": "lost"})
        ]
    )
    supposed = benchmark.diagnose(others, failure="sa@2=lost")
    assert supposed.factors == diagnosis.factors


def test_a_recorded_analysis_explains_its_target_and_not_a_typed_cause(benchmark):
    typed = benchmark.findings({"training": "poor"})
    question = Question(findings=typed, target="sa@9=lost", samples=0)
    diagnosis = analyse_network(benchmark, question).diagnosis
    assert (list(map(str, diagnosis.failure)), diagnosis.others) == (["sa@9=lost"], typed)
    assert {cause.node for cause in diagnosis.causes} == {"organization"}


def test_a_forced_failure_is_refused():
    with pytest.raises(hra.HraError, match="crew is decided or forced"):
        network().diagnose({"crew": hra.do("fails")}, failure="crew=fails")

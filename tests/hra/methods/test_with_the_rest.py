"""The worksheets where they join the PSA's files and the analyses. All figures are made up."""

import pytest

import hra

WHY, FROM = {"reason": "made up"}, {"source": "made up"}
HEART = {"task": "F", "conditions": {}, **WHY}
STEPS = [{"description": "Omits", "hep": 0.003, "median_factor": 3, **FROM}]
TIMED = {
    "task_analysis": [{"what": "Act", "minutes": 4, **FROM}],
    "timeline": {
        "window": {"minutes": 20, **FROM},
        "delay": {"minutes": 5, **FROM},
        "required_sigma": 0.5,
    },
}


def test_a_psas_error_factor_does_not_reach_an_analysts_own_method(study, enter, corpus):
    study.failures.import_files(*(corpus / "psa").glob("G-PWR.BE[HI]"))
    counts = {"prior": "heart", "failures": 1, "opportunities": 20, **FROM}
    own = enter(**{"HPI-XHE-XM-FAB": {"heart": HEART, "counts": counts, "method": "counts"}})
    study.failures.import_files(corpus / "psa" / "G-PWR.BEI")
    assert study.failures.event(own.id) == own.event


@pytest.mark.parametrize("suffix", [".xml", ".BEI"])
def test_an_export_that_comes_back_leaves_the_steps_their_spread(study, enter, tmp_path, suffix):
    before = enter(H={"steps": STEPS})
    study.failures.export(file := tmp_path / f"out{suffix}")
    study.failures.import_files(file)
    assert study.failures.event("H") == before.event


@pytest.mark.parametrize("suffixes", [[".xml"], [".BEI", ".BED", ".FAY"]])
def test_another_study_takes_an_export_whose_times_came_from_steps(
    study, enter, tmp_path, suffixes
):
    before = enter(H={"heart": HEART} | TIMED, K={"heart": HEART})
    study.failures.combine(["H", "K"], ["high"], "made up")
    files = [tmp_path / f"out{suffix}" for suffix in suffixes]
    for file in files:
        study.failures.export(file)
    with hra.create_study(tmp_path / "other.hra") as other:
        other.failures.import_files(*files)
        assert other.failures.get("H").hep == pytest.approx(before.hep, rel=1e-3)


def test_a_row_may_move_with_an_edit_of_another(study, enter, tmp_path):
    enter(H={"value": {"hep": 0.0125, **FROM}})
    study.failures.derive("H", "V", "a fire", 2)
    study.failures.export(file := tmp_path / "out.csv")
    header, parent, variant = file.read_text(encoding="utf-8").splitlines()
    file.write_text(
        "\n".join([header, parent.replace("0.0125", "0.02"), variant]), encoding="utf-8"
    )
    study.failures.import_files(file, replace=True)
    assert study.failures.get("V").hep == pytest.approx(0.04)


@pytest.mark.parametrize(
    ("event", "factor", "one_better", "at_best"),
    [
        (
            {"spar_h": {"action": {"stress": {"levels": {"extreme": 0.5, "high": 0.5}, **WHY}}}},
            "H.action_stress",
            0.0015,
            0.001,
        ),
        (
            {"heart": HEART | {"conditions": {2: {"levels": {0.3: 0.5, 1: 0.5}, **WHY}}}},
            "H.heart_2",
            0.003 * (3 + 9) / 2,
            0.003,
        ),
        (
            {
                "heart": HEART
                | {"conditions": {2: {"node": "w", "levels": {"a": 1, "b": 0}, **WHY}}}
            },
            "H.heart_2",
            0.003 * (0.25 * 9 + 0.75),
            0.003,
        ),
    ],
)
def test_a_factor_that_varies_is_improved_level_by_level(
    study, enter, event, factor, one_better, at_best
):
    nodes = {"w": {"states": ["a", "b"], "table": [0.25, 0.75]}}
    study.networks.add(hra.Network({"nodes": nodes}), "n")
    enter(H=event)
    improved = study.targets.get("H").improvements()[factor]
    assert (improved.one_better, improved.at_best) == pytest.approx((one_better, at_best))


def test_a_change_for_all_says_that_it_spares_an_own_methods_factor(study, enter, write, run):
    text = "reference: Ours\ntable: T\nnominal: 0.01\nfactors: {stress: {low: 1, high: 5}}"
    study.methods.add(write("m.yaml", text))
    enter(H={"own_m": {"stress": "low"}})
    ran = run("failures", "vary", study.path, "all.stress=high")
    assert "H keeps its own_m_stress" in ran.out + ran.err


def test_longer_steps_cannot_leave_a_variant_without_its_hep(study, enter):
    enter(H={"heart": HEART} | TIMED)
    study.failures.derive("H", "V", "a fire", act=6, act_source="made up")
    with pytest.raises(hra.HraError, match="In its variant V"):
        study.failures.set_part("H", "task_analysis", [{"what": "Act", "minutes": 8, **FROM}])

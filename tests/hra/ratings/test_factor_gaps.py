"""Expected values come from pandas, NumPy, factor_analyzer, and Table II of Abbas et al."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest

import hra
from event_reports.errors import ReportsError
from event_reports.extraction import parallel_eigenvalues
from hra.plans import factor_command
from hra.report.safety_case import build_report

TABLE_II = [
    "Recovery_time Reaction_time Response_time Accuracy No_of_alarms SPAM_index "
    "Pupil_diameter_overflow Velocity_critical Pulse_rate",
    "Recovery_status No_of_alarms Consequence Overall_performance TLX_index",
    "Accuracy AI_vs_human_error AI_ack AI_support Trust_increase_due_to_DRL",
    "Velocity_overflow Fixation_duration_overflow Saccade_duration_overflow "
    "Saccade_amplitude_overflow",
    "EDA AI_trust AI_additional_load DRL_importance Trust_increase_due_to_DRL",
]


@pytest.fixture
def simulated(tmp_path):
    """Two factors, with a tenth of the cells missing."""

    def simulated(cases, variables):
        rng = np.random.default_rng(3)
        values = rng.normal(size=(cases, 2))[:, np.arange(variables) % 2]
        values += rng.normal(size=values.shape)
        values[rng.random(values.shape) < 0.1] = np.nan
        frame = pd.DataFrame(values).add_prefix("v")
        frame.to_csv(tmp_path / "t.csv", index=False)
        return tmp_path / "t.csv", frame

    return simulated


def rotated_components(frame, count):
    from factor_analyzer import Rotator

    values, vectors = np.linalg.eigh(frame.corr())
    components = vectors[:, -count:] * np.sqrt(values[-count:])
    loadings = Rotator("varimax", max_iter=5000, tol=1e-14).fit_transform(components)
    loadings = loadings[:, np.argsort(-(loadings**2).sum(axis=0))]
    return values[::-1], loadings * np.sign(loadings.sum(axis=0))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("gaps", ["listwise", "mean"])
def test_each_treatment_gives_the_analysis_of_the_table_that_pandas_makes(simulated, gaps):
    from factor_analyzer import calculate_bartlett_sphericity, calculate_kmo

    path, frame = simulated(150, 6)
    treated = frame.dropna() if gaps == "listwise" else frame.fillna(frame.mean())
    result = hra.factor_table(path, factors=2, gaps=gaps)
    assert result.correlations == pytest.approx(treated.corr().to_numpy())
    assert result.loadings == pytest.approx(rotated_components(treated, 2)[1], abs=1e-4)
    assert result.kmo == pytest.approx(calculate_kmo(treated)[1])
    assert result.bartlett.chi2 == pytest.approx(calculate_bartlett_sphericity(treated)[0])
    assert result.case_ids == tuple(f"row {index + 2}" for index in treated.index)
    assert result.cases_dropped == len(frame) - len(treated)
    assert result.cells_filled == (frame.isna().sum().sum() if gaps == "mean" else 0)
    observed = frame if gaps == "mean" else treated
    assert [d.sd for d in result.descriptives.values()] == pytest.approx(list(observed.std()))
    assert result.overall.n == len(frame.dropna())


@pytest.mark.parametrize("rotation", ["varimax", "promax"])
def test_the_scores_of_a_singular_matrix_correlate_as_its_structure_says(simulated, rotation):
    path, frame = simulated(12, 16)
    result = hra.factor_table(path, factors=3, gaps="mean", singular=True, rotation=rotation)
    together = np.corrcoef(frame.fillna(frame.mean()).to_numpy().T, result.scores.T)
    assert together[:16, 16:] == pytest.approx(result.structure)
    assert result.scores.std(axis=0, ddof=1) == pytest.approx(1)
    assert (result.kmo, result.bartlett) == (None, None)


def test_parallel_analysis_of_few_cases_agrees_with_drawn_tables():
    tables = np.random.default_rng(0).normal(size=(2000, 10, 6))
    drawn = np.quantile([np.linalg.eigvalsh(np.corrcoef(t))[::-1] for t in tables], 0.95, axis=0)
    assert parallel_eigenvalues(6, np.ones(10), 1) == pytest.approx(drawn, rel=0.05, abs=1e-9)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"singular": True}, "give gaps='mean', singular=True"),
        ({"gaps": "mean"}, "give singular=True"),
        ({"gaps": "mean", "singular": True, "extraction": "axis"}, "extraction='components'"),
        ({"gaps": "mean", "singular": True, "factors": 12}, "Ask for 1 to 11"),
        ({"gaps": "mean", "correlation": "polychoric"}, "no category"),
    ],
)
def test_what_the_cases_cannot_give_is_refused(simulated, options, words):
    with pytest.raises(ReportsError, match=words):
        hra.factor_table(simulated(12, 16)[0], **options)


def test_a_refusal_proposes_a_command_that_runs(simulated, run, tmp_path):
    path, frame = simulated(12, 16)
    refused = run("factor", path, "--json", "-o", tmp_path / "out.xlsx")
    (line,) = (line for line in refused.err.splitlines() if line.startswith("Try: hra "))
    result = json.loads(run(*shlex.split(line)[2:]).out)
    assert (result["gaps"], result["singular"], result["kmo"]) == ("mean", True, None)
    assert result["cells_filled"] == frame.isna().sum().sum()


def test_a_recorded_analysis_keeps_its_treatment_and_gives_no_arcs(simulated, study):
    path, frame = simulated(12, 16)
    study.analyses.factor(table=path, record=True, gaps="mean", singular=True)
    settings = study.analyses.factor_settings()["t.csv"]
    assert {"--gaps", "mean", "--singular"} <= set(factor_command(settings, "s.hra").split())
    assert f"{frame.isna().sum().sum()} of 192 cells" in str(build_report(study).blocks)
    with pytest.raises(ReportsError, match="singular, so no arcs"):
        study.structure.propose("t.csv")


def test_the_default_treatment_adds_nothing_to_what_is_stored(simulated, study):
    result = study.analyses.factor(table=simulated(150, 6)[0], record=True)
    stored = study.analyses.factor_settings()["t.csv"].model_dump()
    assert list(stored["method"]) == ["correlation", "extraction", "rotation"]
    assert not {"gaps", "singular", "cells_filled", "cases_dropped"} & result.to_dict().keys()


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
@pytest.mark.parametrize(("name", "filled"), [("mean", 630), ("mean_s3", 747)])
def test_the_decision_support_paper_s_tables_are_analysed(corpus, name, filled):
    path = corpus / f"operators/decision-support/merged_filtered_norm_{name}_data.xlsx"
    frame = pd.read_excel(path, engine="calamine").select_dtypes("number")
    eigenvalues, loadings = rotated_components(frame.fillna(frame.mean()), 5)
    result = hra.factor_table(path, factors=5, gaps="mean", singular=True)
    assert result.cells_filled == filled == frame.isna().sum().sum()
    assert result.eigenvalues == pytest.approx(eigenvalues, abs=1e-9)
    assert result.loadings == pytest.approx(loadings, abs=1e-3)
    if name == "mean":
        # The paper keeps five factors, as that is where the variance explained reaches 50%.
        assert result.eigenvalues[:4].sum() < len(frame.columns) / 2 < result.eigenvalues[:5].sum()
        ours = [set(frame.columns[np.abs(column) >= 0.4]) for column in loadings.T]
        found = [max(len(set(theirs.split()) & each) for each in ours) for theirs in TABLE_II]
        assert found == [7, 5, 4, 2, 2]

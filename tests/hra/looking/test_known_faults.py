"""The small files of each kind that come beside the corpus, with the results that they state."""

import pytest

import hra


@pytest.fixture
def files(corpus):
    return corpus.parent / "faults" / "files"


@pytest.mark.parametrize(
    ("name", "picks", "kmo", "factors"),
    [
        ("survey_code_minus99", ["--missing"], 0.716, 2),
        ("survey_id", ["--columns"], 0.712, 2),
        ("survey_qualtrics", [], 0.712, 2),
        ("survey_words", ["--scale"], 0.712, 2),
    ],
)
def test_surveys(files, follow, name, picks, kmo, factors):
    result = follow("factor", files / f"{name}.csv", "--json", picks=picks).json
    assert (round(result["kmo"], 3), len(result["names"])) == (kmo, factors)


def test_the_correlation_matrix(files, follow):
    path = files / "correlation_matrix.csv"
    result = follow("factor", path, "--json", picks=["--matrix"], NUMBER="120").json
    assert result["eigenvalues"][:2] == pytest.approx([2.724, 1.825], abs=5e-4)


@pytest.mark.parametrize("name", ["header_only", "sum_row", "weight_column", "workings_below"])
def test_comparisons(files, name):
    weights = hra.ahp(files / f"ahp_{name}.csv").weights
    assert list(weights.values()) == pytest.approx([0.648, 0.230, 0.122], abs=5e-4)


@pytest.mark.parametrize(
    ("name", "scale", "values"),
    [
        ("tallies_taken", "TLX weighted", [53.33]),
        ("weighted", "TLX weighted", [53.33]),
        ("question_headings", "TLX index", [40, 30]),
        ("two_conditions", "TLX index", [40, 60]),
    ],
)
def test_tlx(files, name, scale, values):
    (scores,) = hra.score_questionnaires(files / f"tlx_{name}.csv")
    assert scores.scales[scale][: len(values)] == pytest.approx(values, abs=0.005)


def test_an_own_index_on_another_scale(files):
    (scores,) = hra.score_questionnaires(files / "tlx_own_index_0_100.csv")
    assert [place.split()[-1] for place, _, _ in scores.differing] == ["P3"]


def test_raters(files, study, follow):
    path = files / "raters_wide.csv"
    follow("ratings", "import", study.path, path, picks=["--raters"], FACTOR="stress")
    assert "0.928" in follow("team", "agreement", study.path).out


@pytest.mark.parametrize(
    ("words", "picks", "count"),
    [
        (["reports_pasted_log.csv"], [], 2),
        (["reports_old_year.csv"], ["--century-from"], None),
        (["maude_layout.txt", "--id", "MDR_TEXT_KEY", "--text", "FOI_TEXT"], ["--quotes"], 3),
    ],
)
def test_reports(files, study, follow, words, picks, count):
    follow("reports", "import", study.path, files / words[0], *words[1:], picks=picks)
    reports = study.reports.all()
    assert len(reports) == count if count else "1941-01-17" in [r.date for r in reports]


@pytest.mark.parametrize(("name", "samples"), [("core", 3), ("cloud", 2)])
def test_gaze(files, name, samples):
    assert hra.gaze_map(files / f"gaze_pupil_{name}.csv").samples == samples


def test_a_binary_file_is_called_that(files):
    assert "binary file" in hra.look(files / "recording.avro").problem


@pytest.mark.parametrize(
    ("name", "figure", "says"),
    [
        ("netica_no_table.dne", "0.2000", "equally likely"),
        ("netica_imposs.dne", "0.1000", "impossible"),
        ("hugin_counts.net", "0.0500", "counts"),
        ("hugin_brackets.net", "0.2000", ""),
        ("thirds.bif", "0.3333", "rounding"),
    ],
)
def test_networks(files, run, name, figure, says):
    ran = run("infer", files / name)
    assert figure in ran.out and says in ran.err


def test_a_psa(files, study):
    study.failures.import_files(files / "S.BEI", files / "S.FTC")
    assert study.psa.total() == pytest.approx(3.69e-3, abs=5e-6)


def test_events_of_an_open_psa_file(files, study, run):
    study.failures.import_files(files / "events.xml")
    assert run("failures", "confirm", study.path, "OP-XHE-A").code == 0
    assert study.failures.get("OP-XHE-A").hep == pytest.approx(0.04)

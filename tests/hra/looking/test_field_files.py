"""The kinds of file that belong to this field, opened as they are or as the refusal says."""

from itertools import combinations

import numpy as np
import pytest
import xlsxwriter

import hra

ITEMS = ["mental", "physical", "temporal", "performance", "effort", "frustration"]
RATINGS = np.array([[60, 20, 50, 30, 70, 10], [80, 20, 70, 50, 90, 50], [15, 5, 25, 35, 45, 55]])
TALLIES = np.array([5, 0, 3, 2, 4, 1])
AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
NAMES = ["time", "noise", "glare"]
MATRIX = np.array([[1, 3, 5], [1 / 3, 1, 2], [1 / 5, 1 / 2, 1]])


def principal(matrix):
    values, vectors = np.linalg.eig(matrix)
    vector = vectors[:, values.real.argmax()].real
    return vector / vector.sum()


def square(matrix, names=NAMES):
    return [["", *names], *([name, *row] for name, row in zip(names, matrix.tolist(), strict=True))]


@pytest.fixture(scope="module")
def answers():
    rng = np.random.default_rng(4)
    latent = rng.normal(size=(80, 2)).repeat(3, axis=1)
    return np.clip(np.round(3 + latent + 0.6 * rng.normal(size=(80, 6))), 1, 5).astype(int)


def eigenvalues_of(cases):
    return pytest.approx(np.linalg.eigvalsh(np.corrcoef(cases.T))[::-1])


def weights_in(ran):
    return list(ran.json["weights"].values())


def test_a_matrix_among_its_workings(workbook):
    rows = [["Criteria"], [], *square(MATRIX), ["Sum", *MATRIX.sum(0)], []]
    rows += square(MATRIX / MATRIX.sum(0))
    for row, weight in zip(rows[2:6], ["Weight", *principal(MATRIX)], strict=True):
        row.append(weight)
    weights = hra.ahp(workbook("a.xlsx", Sheet1=[["", *row] for row in rows])).weights
    assert weights == pytest.approx(dict(zip(NAMES, principal(MATRIX), strict=True)))


def test_several_matrices_are_listed_and_each_command_gives_its_own(workbook, follow):
    other = np.array([[1, 1 / 4], [4, 1]])
    book = workbook("a.xlsx", First=square(MATRIX), Second=[[], *square(other, ["hot", "cold"])])
    assert weights_in(follow("ahp", book, "--json", picks=["Second"])) == pytest.approx([0.2, 0.8])
    first = follow("ahp", book, "--json", picks=["First"])
    assert weights_in(first) == pytest.approx(principal(MATRIX))


def test_one_expert_to_a_sheet(workbook, follow):
    second = np.array([[1, 1 / 2, 4], [2, 1, 6], [1 / 4, 1 / 6, 1]])
    book = workbook("a.xlsx", Ann=square(MATRIX), Bob=square(second))
    panel = follow("ahp", book, "--json", picks=["--panel"])
    assert weights_in(panel) == pytest.approx(principal(np.sqrt(MATRIX * second)))


def test_the_panels_mean_is_no_expert(workbook, follow):
    second = np.array([[1, 1 / 2, 4], [2, 1, 6], [1 / 4, 1 / 6, 1]])
    mean = np.sqrt(MATRIX * second)
    book = workbook("a.xlsx", Ann=square(MATRIX), Bob=square(second), All=square(mean))
    assert "is the mean of the other matrices" in follow("ahp", book, picks=["--panel"]).err


def test_a_ratio_off_the_scale_can_be_left_unanswered(sheet, follow):
    weights = np.array([10, 5, 1])
    path = sheet("a.csv", square(weights[:, None] / weights))
    ran = follow("ahp", path, "--json", picks=["--missing"])
    assert weights_in(ran) == pytest.approx(weights / 16, abs=1e-3)


def test_ones_among_cases_are_no_matrix(sheet):
    path = sheet("log.csv", [["t", "a1", "a2", "a3"], *([n / 7, 1, 1, 1] for n in range(30))])
    with pytest.raises(hra.HraError, match="not a table of comparisons"):
        hra.ahp(path)


def qualtrics(sheet, header, cases):
    own = ["StartDate", "Progress", "Duration (in seconds)", "ResponseId"]
    questions = ["Start Date", "Progress", "Duration (in seconds)", "Response ID", *header]
    marks = [f'{{"ImportId":"{name}"}}' for name in (*own, *header)]
    rows = [
        [f"2024-05-01 10:{n % 60:02}:00", 100, 60 + n * n % 97, f"R_{n:012}", *row]
        for n, row in enumerate(cases)
    ]
    return sheet("export.csv", [[*own, *header], questions, marks, *rows])


def test_a_qualtrics_export_opens_without_its_own_records(sheet, answers):
    result = hra.factor_table(qualtrics(sheet, [f"Q1_{n}" for n in range(1, 7)], answers.tolist()))
    assert result.eigenvalues == eigenvalues_of(answers)


def test_each_block_of_a_survey_has_its_command(sheet, answers, follow):
    header = [*(f"Q1_{n}" for n in range(1, 7)), "Age", *(f"Q2_{n}" for n in range(1, 4))]
    cases = [
        [*(AGREEMENT[v - 1] for v in row), 30 + n % 23, *row[[0, 3, 5]]]
        for n, row in enumerate(answers)
    ]
    path = qualtrics(sheet, header, cases)
    worded = follow("factor", path, "--json", picks=["--columns Q1_1"])
    assert worded.json["eigenvalues"] == eigenvalues_of(answers)
    numeric = follow("factor", path, "--json", picks=["--columns Q2_1"])
    assert numeric.json["eigenvalues"] == eigenvalues_of(answers[:, [0, 3, 5]])


@pytest.mark.parametrize(
    "words",
    [
        AGREEMENT,
        ["Never", "Rarely", "Sometimes", "Often", "Always"],
        ["Very low", "Low", "Moderate", "High", "Very high"],
        ["Not important", "Less important", "Neutral", "Important", "Crucial"],
        ["Never", "Every few months", "Monthly", "Weekly", "Several times a day"],
        ["1 - nie", "2 - selten", "3 - manchmal", "4 - oft", "5 - immer"],
    ],
)
def test_words_are_never_ordered_unasked_but_their_order_is_proposed(sheet, answers, follow, words):
    rows = [[f"5/1/2024 10:{n % 60:02}", *(words[v - 1] for v in a)] for n, a in enumerate(answers)]
    path = sheet("forms.csv", [["Timestamp", *(f"How so? [{n}]" for n in "abcdef")], *rows])
    ran = follow("factor", path, "--json", picks=["--scale"])
    assert ran.json["eigenvalues"] == eigenvalues_of(answers)


def test_words_without_a_known_order_get_no_command(sheet, answers, run):
    words = ["nie", "selten", "manchmal", "oft", "immer"]
    path = sheet("a.csv", [list("uvwxyz"), *([words[v - 1] for v in row] for row in answers)])
    refused = run("factor", path)
    assert "--scale" in refused.err and "Try:" not in refused.err
    ran = run("factor", path, "--scale", ",".join(words), "--json")
    assert ran.json["eigenvalues"] == eigenvalues_of(answers)


@pytest.mark.parametrize("part", [np.array, np.tril, np.triu])
def test_a_correlation_matrix_gives_what_its_cases_give(sheet, answers, follow, part):
    cells = np.where(part(np.ones((6, 6))), np.corrcoef(answers.T).astype(str), "")
    path = sheet("r.csv", square(cells, list("uvwxyz")))
    ran = follow("factor", path, "--json", picks=["--matrix"], NUMBER="80").json
    whole = hra.factor_table(sheet("cases.csv", [list("uvwxyz"), *answers.tolist()])).to_dict()
    assert ran["eigenvalues"] == eigenvalues_of(answers)
    assert ran["bartlett"] == pytest.approx(whole["bartlett"])


def test_a_column_for_each_rater(sheet, study, follow):
    path = sheet("r.csv", [["event", "Ann", "Bob"], ["E1", 1, 2], ["E2", 4, 4], ["E3", 5, 3]])
    assert (
        follow("ratings", "import", study.path, path, picks=["--raters"], FACTOR="stress").code == 0
    )
    grades = {
        rater: [study.ratings.get(id_, rater).marks["stress"].grade for id_ in ("E1", "E2", "E3")]
        for rater in ("Ann", "Bob")
    }
    assert grades == {"Ann": [1, 4, 5], "Bob": [2, 4, 3]}


def test_ratings_in_words_are_not_offered_to_be_skipped(sheet, study, run):
    rows = [[f"E{n}", word] for n, word in enumerate(["mau", "gut", "mau", "gut"])]
    refused = run("ratings", "import", study.path, sheet("r.csv", [["id", "stress"], *rows]))
    assert "--scale" in refused.err and "--skip-rows" not in refused.err


def indexes(ran, part="index"):
    (scores,) = ran.json
    return [row[f"TLX {part}"] for row in scores["rows"]]


def test_tlx_in_another_language(sheet, follow, run):
    questions = ["Geistig", "Körperlich", "Zeitlich", "Leistung", "Anstrengung", "Ärger"]
    rows = [[f"P{n}", *row] for n, row in enumerate(RATINGS.tolist())]
    path = sheet("tlx.csv", [["Wer", *questions], *rows])
    proposed = follow("experiment", "score", path, "--json", picks=["--items B:G"])
    pairs = [
        word for i, q in zip(ITEMS, questions, strict=True) for word in ("--column-map", f"{i}={q}")
    ]
    mapped = run("experiment", "score", path, *pairs, "--json")
    assert indexes(proposed) == indexes(mapped) == pytest.approx(RATINGS.mean(1))


def test_tlx_in_words_with_its_fifteen_choices(sheet, follow):
    words, steps = ["Very low", "Low", "Moderate", "High", "Very high"], RATINGS // 20 + 1
    winners = [
        a if TALLIES[i] > TALLIES[j] else b for (i, a), (j, b) in combinations(enumerate(ITEMS), 2)
    ]
    header = [*ITEMS, *(f"Which mattered more? {n}" for n in range(15))]
    path = sheet("tlx.csv", [header, *([*(words[v - 1] for v in row), *winners] for row in steps)])
    ran = follow("experiment", "score", path, "--json", picks=["--scale"])
    assert indexes(ran, "weighted") == pytest.approx(steps @ TALLIES / 15)


def test_tlx_with_repeated_and_misspelt_headings(sheet, follow):
    header = ["id", *ITEMS, "", *ITEMS[:5], "fustration"]
    rows = [[f"P{n}", *row, "", *TALLIES] for n, row in enumerate(RATINGS.tolist())]
    ran = follow(
        "experiment", "score", sheet("tlx.csv", [header, *rows]), "--json", picks=["--tallies"]
    )
    assert indexes(ran, "weighted") == pytest.approx(RATINGS @ TALLIES / 15)


def test_one_persons_trials_in_columns_beside_their_tallies(sheet, follow):
    rows = [[item, *RATINGS[:, i], TALLIES[i]] for i, item in enumerate(ITEMS)]
    path = sheet("tlx.csv", [["Scale", "T1", "T2", "T3", "Weight"], *rows, ["", 1, 2, 3, ""]])
    ran = follow("experiment", "score", path, "--json", picks=["--transpose", "--drop-columns"])
    assert indexes(ran, "weighted") == pytest.approx(RATINGS @ TALLIES / 15)


def test_conditions_side_by_side_have_a_mean_each(sheet, run):
    header = ["person", *(f"{shift}_{item}" for shift in ("day", "night") for item in ITEMS)]
    out = run("experiment", "score", sheet("t.csv", [header, ["P1", *RATINGS[:2].ravel()]])).out
    means = {line.split()[2]: line.split()[-2] for line in out.splitlines() if "index," in line}
    assert means == {"day": "40.00", "night": "60.00"}


def test_gaze_under_any_headings_without_the_samples_marked_invalid(sheet, follow):
    rows = [[n / 60, 0.2, 0.3, int(n % 4 > 0)] for n in range(40)]
    path = sheet("g.csv", [["TIME", "BPOGX", "BPOGY", "BPOGV"], *rows])
    ran = follow("experiment", "gaze", path, "--json", picks=["x=BPOGX"]).json
    assert (ran["samples"], ran["left_out"]) == (30, 10)


def test_pupil_cores_points_count_from_the_bottom_and_need_confidence(sheet):
    header = ["gaze_timestamp", "world_index", "confidence", "norm_pos_x", "norm_pos_y"]
    rows = [[100 + n / 200, 0, 0.3 if n < 5 else 0.99, 0.5, 0.9] for n in range(20)]
    gaze = hra.gaze_map(sheet("gaze_positions.csv", [header, *rows]))
    by_row = np.sum(gaze.shares, axis=1)
    assert gaze.samples == 15 and by_row.argmax() / len(by_row) == pytest.approx(0.1, abs=0.03)


def hugin(write, row):
    text = f'net {{ }} node A {{ states = ("a" "b"); }} potential (A) {{ data = ( {row} ); }}'
    return write("n.net", text)


@pytest.mark.parametrize(("row", "first"), [("5 95", 0.05), ("1 1", 0.5), ("2.5 0.5", 2.5 / 3)])
def test_hugins_counts_are_scaled_and_it_says_so(write, run, row, first):
    ran = run("infer", hugin(write, row), "--json")
    assert "counts or weights" in ran.err
    assert hra.read_network(hugin(write, row)).infer()["A"]["a"] == pytest.approx(first)


def test_a_slip_in_hugins_probabilities_is_no_weight(write):
    with pytest.raises(hra.INPUT_ERRORS, match=r"sums to 0\.9"):
        hra.read_network(hugin(write, "0.5 0.4"))


def test_a_part_of_a_faulty_matrix_is_not_proposed(workbook, run):
    faulty = [[0.5, 1 / 3, 0.25, 0.25], [2, 1, 1 / 3, 0.25], [3, 3, 1, 0.5], [4, 4, 2, 1]]
    refused = run("ahp", workbook("a.xlsx", Good=square(MATRIX), Faulty=faulty)).err
    assert "holds comparisons too" in refused and "--range 'Faulty" not in refused


def test_formulas_without_results_do_not_matter_in_the_half_that_is_not_read(tmp_path, follow):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        cells = book.add_worksheet()
        for number, row in enumerate(square(np.triu(MATRIX))):
            cells.write_row(number, 0, row)
        for cell, mirror in {"B3": "C2", "B4": "D2", "C4": "D3"}.items():
            cells.write_formula(cell, f"=1/{mirror}")
    ran = follow("ahp", tmp_path / "a.xlsx", "--json", picks=["upper"])
    assert weights_in(ran) == pytest.approx(principal(MATRIX))


def test_end_points_that_state_their_numbers_are_not_proposed_as_missing(sheet, answers, follow):
    ends = {1: "1\n(Disagree)", 5: "5\n(Agree)"}
    path = sheet("a.csv", [list("uvwxyz"), *([ends.get(v, v) for v in row] for row in answers)])
    assert "--missing '" not in follow("factor", path).err
    ran = follow("factor", path, "--json", picks=["--scale"])
    assert ran.json["eigenvalues"] == eigenvalues_of(answers)


def test_a_column_of_addresses_is_left_out_in_one_step(sheet, answers, follow):
    rows = [[f"174.167.{n}.7", *row] for n, row in enumerate(answers.tolist())]
    ran = follow("factor", sheet("a.csv", [["IP", *"uvwxyz"], *rows]), "--json", picks=["--drop"])
    assert ran.json["eigenvalues"] == eigenvalues_of(answers)


def test_raters_on_a_scale_from_zero_beside_columns_of_no_rater(sheet, study, follow):
    rows = [["E1", 1, 0, 1], ["E2", 0, 2, 2], ["E3", 1, 1, 0]]
    path = sheet("r.csv", [["id", "label", "coder1", "coder2"], *rows])
    picks = ["--raters coder1,coder2", "--scale"]
    follow("ratings", "import", study.path, path, picks=picks, FACTOR="stress")
    grades = [study.ratings.get(id_, "coder1").marks["stress"].grade for id_ in ("E1", "E2", "E3")]
    assert grades == [1, 3, 2]


def test_standard_errors_are_no_answers(sheet, follow):
    rows = [[item, *RATINGS[:2, i], 1.5 + i / 10, 2.5 - i / 7] for i, item in enumerate(ITEMS)]
    path = sheet("tlx.csv", [["", "Old", "New", "Old SE", "New SE"], *rows])
    ran = follow("experiment", "score", path, "--json", picks=["--transpose", "--skip-rows"])
    assert indexes(ran) == pytest.approx(RATINGS[:2].mean(1))


def test_a_performance_that_runs_against_the_rest_is_pointed_out(sheet):
    rows = [[n, n + 1, n + 2, 20 - n, n + n % 3, n] for n in range(1, 15)]
    (scores,) = hra.score_questionnaires(sheet("tlx.csv", [ITEMS, *rows]))
    assert any("runs against" in note for note in scores.notes)


def test_matrices_under_several_criteria_are_not_pooled(workbook, follow):
    def pair(ratio):
        return square(np.array([[1, ratio], [1 / ratio, 1]]), ["hot", "cold"])

    def band(first, second):
        return [[*a, "", *b] for a, b in zip(pair(first), pair(second), strict=True)]

    book = workbook("a.xlsx", S=[*band(2, 8), [], *band(1 / 3, 1 / 5)])
    ran = follow("ahp", book, "--json", picks=["--panel", "A1:C3,S!E1:G3"])
    assert weights_in(ran) == pytest.approx([0.8, 0.2])


def test_a_matrix_in_another_language_reaches_its_node(study, sheet):
    study.networks.import_template("situation-awareness")
    path = sheet("ann.csv", square(np.array([[1, 4], [0.25, 1]]), ["Betrieb", "Technik"]))
    layout = hra.Layout(column_map={"automation": "Technik", "organization": "Betrieb"})
    study.judgments.import_files(path, node="interface", layout=layout)
    weights = study.judgments.get("interface").weights().weights
    assert weights == pytest.approx({"organization": 0.8, "automation": 0.2})


@pytest.mark.parametrize("fault", ["first cell", "last column"])
def test_a_damaged_correlation_matrix_loses_no_variable(sheet, answers, fault):
    rows = square(np.corrcoef(answers.T), list("uvwxyz"))
    if fault == "first cell":
        rows[1][1] = "#DIV/0!"
    else:
        rows = [row[:-1] for row in rows]
    with pytest.raises(hra.HraError, match=r"no correlation matrix|no column of its own"):
        hra.factor_table(sheet("r.csv", rows), matrix=True, cases=80)


def test_a_title_above_a_qualtrics_export(sheet, answers):
    path = qualtrics(sheet, [f"Q1_{n}" for n in range(1, 7)], answers.tolist())
    path.write_text(f"Wave 1\n\n{path.read_text()}")
    assert hra.factor_table(path).eigenvalues == eigenvalues_of(answers)

import csv

import numpy as np
import pytest
from python_calamine import CalamineWorkbook
from scipy.stats import friedmanchisquare

import hra

SA = ("training", "teamwork", "stress", "attention")


@pytest.fixture
def panel(study):
    study.networks.import_template("situation-awareness")
    return study


def answer(study, expert, **weights):
    for a, b in study.judgments.get("sa").pairs:
        study.judgments.compare("sa", a, b, weights[a] / weights[b], expert)


def eigenvector(matrix):
    values, vectors = np.linalg.eig(matrix)
    vector = vectors[:, values.real.argmax()].real
    return vector / vector.sum()


def square(name, matrix):
    rows = [
        ",a,b,c,d",
        *(f"{n},{','.join(map(repr, r))}" for n, r in zip("abcd", matrix.tolist(), strict=True)),
    ]
    return name, "\n".join(rows)


def test_both_aggregations_with_expert_weights(write):
    logs = np.triu(np.log(np.random.default_rng(3).integers(1, 6, (3, 4, 4))), 1)
    matrices = np.exp(logs - logs.transpose(0, 2, 1))
    files = [write(*square(f"e{i}.csv", each)) for i, each in enumerate(matrices)]
    shares, own = np.array([0.5, 0.25, 0.25]), np.array([*map(eigenvector, matrices)])
    of_judgments = eigenvector(np.prod(matrices ** shares[:, None, None], axis=0))
    of_weights = np.prod(own ** shares[:, None], axis=0)

    found = hra.ahp(*files, expert_weights=[2, 1, 1])
    other = hra.ahp(*files, expert_weights=[2, 1, 1], aggregate="weights")
    assert [*found.weights.values()] == pytest.approx(of_judgments)
    assert [*other.weights.values()] == pytest.approx(of_weights / of_weights.sum())
    assert (found.otherwise, other.otherwise) == (other.weights, found.weights)
    assert found.consensus == pytest.approx(shares @ np.minimum(own, of_judgments).sum(axis=1))
    assert found.kendall_w == pytest.approx(friedmanchisquare(*own.T).statistic / (3 * 3))


def test_an_experts_weight_needs_a_reason_and_dates_the_result(panel):
    answer(panel, "A", training=8, teamwork=1, stress=1, attention=1)
    answer(panel, "B", training=1, teamwork=1, stress=1, attention=1)
    panel.analyses.record(samples=0)
    with pytest.raises(hra.HraError, match="needs its reason"):
        panel.judgments.weigh_expert("A", 2, "")
    panel.judgments.weigh_expert("A", 2, "has run the scenario")
    assert panel.networks.get().weights("sa")["training"] == pytest.approx(4 / 7)
    assert [each.out_of_date for each in panel.analyses.recorded()] == [True]


def test_the_expert_who_differs_is_named(panel):
    for expert, training in (("A", 1), ("B", 1), ("C", 5)):
        answer(panel, expert, training=training, teamwork=1, stress=1, attention=1)
    found = panel.judgments.get("sa").weights().differences
    assert {(d.expert, d.a, d.own, d.others) for d in found} == {("C", "training", 5, 1)}


def test_a_hierarchy_multiplies_and_keeps_idle_answers(panel):
    judgments = panel.judgments
    judgments.compare("sa", "training", "stress", 7, "A")
    grouped = judgments.arrange("sa", {"crew": SA[:2], "state": SA[2:]})
    assert len(grouped.pairs) == 3
    for a, b, value in (("crew", "state", 3), ("training", "teamwork", 4), (*SA[2:], "1/2")):
        judgments.compare("sa", a, b, value, "A")
    assert [*panel.networks.get().weights("sa").values()] == pytest.approx(
        [0.75 * 0.8, 0.75 * 0.2, 0.25 / 3, 0.25 * 2 / 3]
    )
    with pytest.raises(hra.HraError, match="two different ones of"):
        judgments.compare("sa", "teamwork", "stress", 2, "A")
    assert judgments.arrange("sa", {}).of("A").value("training", "stress") == 7


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ({"x": ["training", "y"], "y": ["stress", "x"]}, "inside itself"),
        ({"x": SA[:2], "y": SA[1:3]}, "in two groups"),
        ({"stress": SA[:2]}, "cannot be called"),
        ({"x": ["training", "luck"]}, "no item or group luck"),
    ],
)
def test_meaningless_groups_are_refused(panel, groups, message):
    with pytest.raises(hra.HraError, match=message):
        panel.judgments.arrange("sa", groups)


def sheet_of(study, path, **options):
    study.judgments.write_questionnaire(path, names=["sa"], **options)
    return (
        CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )


def filled(rows, answers):
    rows = [list(row) for row in rows]
    for row, cells in zip(rows[-6:], answers, strict=False):
        row[3 : 3 + len(cells)] = cells
    return rows


def test_questionnaires_come_back_as_people_fill_them(panel, tmp_path, workbook):
    rows = sheet_of(panel, tmp_path / "q.xlsx")
    neat = filled(rows, [("A", 3), ("B", 5), ("equal", 1, "=hard to say"), ("A", 2)])
    neat[1][1] = "Expert A"
    loose = filled(
        rows,
        [
            ("training", "Moderately"),
            (" b ", "5 - strong"),
            ("=",),
            ("a", "2x"),
            ("n/a", "", "cannot say"),
        ],
    )
    with (tmp_path / "second.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([*loose[:-6], *loose[:-7:-1]])
    panel.judgments.import_questionnaires(
        workbook("a.xlsx", Questions=neat), tmp_path / "second.csv", tmp_path / "q.xlsx"
    )

    first, second = panel.judgments.get("sa").panel
    assert (first.expert, second.expert) == ("Expert A", "second")
    pairs = panel.judgments.get("sa").pairs
    assert second.remarks == ((*pairs[4], "cannot say"),)
    for each in (first, second):
        assert [each.value(*pair) for pair in pairs] == [3, 1 / 5, 1, 2, None, None]
    assert "=hard to say" in [pair.comment for pair in first.pairs]
    assert panel.networks.get().table_spec("sa").recipe.anchored.judgment == "sa"
    again = sheet_of(panel, tmp_path / "again.xlsx", expert="Expert A")
    assert [row[3:5] for row in again[-6:-4]] == [["A", 3], ["B", 5]]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (("", 5), "does not say which"),
        (("A", ""), "Say how much"),
        (("equal", 7), "they are equal"),
        (("C", 3), "neither A, B nor equal"),
        (("A", "3 - strongly"), "no one strength"),
        (("B", "1/3"), "no one strength"),
        (("A", 10), "no one strength"),
    ],
)
def test_a_doubtful_answer_is_refused_with_its_row(panel, tmp_path, workbook, cells, message):
    rows = sheet_of(panel, tmp_path / "q.xlsx")
    files = [workbook(f"{i}.xlsx", Q=filled(rows, [c])) for i, c in enumerate([("A", 2), cells])]
    with pytest.raises(hra.HraError, match=f"1.xlsx.*5.*{message}"):
        panel.judgments.import_questionnaires(*files)
    assert panel.judgments.names() == []


def test_a_questionnaire_never_replaces_answers(panel, tmp_path, workbook):
    workbook("q.xlsx", Answers=sheet_of(panel, tmp_path / "q.xlsx"))
    with pytest.raises(hra.HraError, match="replace"):
        sheet_of(panel, tmp_path / "q.xlsx")


def test_a_row_that_shows_another_pair_is_refused(panel, tmp_path, workbook):
    rows = filled(sheet_of(panel, tmp_path / "q.xlsx"), [("A", 5)])
    rows[-6][1:3] = rows[-6][2:0:-1]
    with pytest.raises(hra.HraError, match="shows Teamwork, but"):
        panel.judgments.import_questionnaires(workbook("swapped.xlsx", Q=rows))


def test_a_variants_answers_leave_the_originals(panel, write):
    original = panel.networks.names()[0]
    answer(panel, "Expert A", training=2, teamwork=1, stress=1, attention=1)
    panel.networks.copy("variant")
    panel.networks.save(panel.networks.get("variant").remove_arc("attention", "sa"))
    table = write(
        "expert_a.csv", "a,b,value\ntraining,teamwork,2\ntraining,stress,2\nteamwork,stress,1"
    )
    panel.judgments.import_tables(table, node="sa", network="variant")
    assert panel.judgments.experts() == ["Expert A"]
    assert panel.networks.get(original).weights("sa")["attention"] == pytest.approx(0.2)


def test_a_node_cannot_pose_as_a_group(panel):
    panel.judgments.arrange("sa", {"crew": SA[:2]})
    answer(panel, "A", crew=1, training=2, teamwork=1, stress=1, attention=1)
    with pytest.raises(hra.HraError, match="name of a group"):
        panel.networks.get().rename_node("teamwork", "crew")
    grown = panel.networks.get().add_node("crew", ["poor", "good"]).add_arc("crew", "sa")
    assert "both an item and a group" in grown.needs_input["sa"]


def test_an_item_called_b_is_never_asked_as_a(study, tmp_path):
    nodes = {name: {"states": ["poor", "good"], "table": [0.5, 0.5]} for name in "BC"}
    nodes["sa"] = {"states": ["lost", "kept"], "parents": ["B", "C"]}
    study.networks.add(hra.Network({"nodes": nodes}), "letters")
    with pytest.raises(hra.HraError, match="the item or the column"):
        sheet_of(study, tmp_path / "q.xlsx")

"""A DataFrame gives what its file gives, in every reader."""

import hashlib
import inspect
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hra
from hra.base.frames import DataFrame
from hra.study import features_of
from hra.tables.frames import as_path
from hra.tables.reading import read_table

WRITTEN = {
    "evidence.csv": "node,slice,state,likelihood\ntraining,,poor,\nsa,2,lost,0.8\nsa,2,kept,0.1\n",
    "taxonomy.csv": "id,label,1,2,3,4,5\nnoise,Noise,a,b,c,d,e\nlight,Light,a,b,c,d,e\n",
    "values.csv": "reference,Synthetic,,\ntable,1,,\ncode,description,HEP,error factor\n"
    "V1,A synthetic slip,0.003,3\n",
    "events.csv": "id,description,hep,source\nA,Synthetic,0.00123456789012345,A note\n",
    "cuts.csv": "cut set,event,probability\n1,IE,0.1\n1,A,0.01\n2,IE,0.1\n2,B,0.002\n",
    "basic.csv": "basic event,probability\nIE,0.1\nA,0.01\nB,0.002\n",
    "sets.csv": "cut set,event 1,event 2\n1,IE,A\n2,IE,B\n",
    "tlx.csv": "participant,mental,physical,temporal,performance,effort,frustration\n"
    "1,30,40,50,60,70,50\n2,35,,50,60,70,55\n",
    "groups.csv": "participant,shift,seconds\n1,day,9\n2,day,11.5\n3,day,13\n4,night,12\n"
    "5,night,15\n6,night,\n7,night,18.125\n",
    "gaze.csv": "time,x,y\n" + "".join(f"{n},{n * 37},{n * 20}\n" for n in range(40)),
    "alarms.csv": "time,alarms\n" + "".join(f"2026-01-05T08:0{n}:00,{n}\n" for n in range(8)),
    "cases.csv": "training,procedures\n" + "poor,poor\ngood,nominal\nnominal,\n" * 12,
    "table.csv": "poor,nominal,good\n0.1234567890123,0.5,0.3765432109877\n",
    "few.csv": 'id,date,text\nEV-001,2019-03-13,One.\nEV-002,,"Two, and\nthree."\n',
    "ana.csv": "id,training,stress\nEV-001,1,\nEV-002,4,2\n",
}
CUTS = {"cuts": "2,5", "classes": "good,nominal,poor"}


def model():
    return hra.read_network("plant/model.yaml")


def with_model(study):
    study.networks.add(hra.template("situation-awareness"))
    return study


def with_reports(study):
    study.reports.import_files("few.csv")
    return study


def imported_reports(study, table):
    study.reports.import_files(table)
    return study.reports.all()


def imported_ratings(study, table):
    with_reports(study).ratings.import_table(table)
    return study.ratings.by("ana")


def merged_ratings(study, table):
    with_reports(study).team.merge(table)
    return study.ratings.by("ana")


def imported_events(study, table):
    study.failures.import_files(table)
    return [each.hep for each in study.failures.all()]


def total(study, *tables, **options):
    study.failures.import_files(*tables, **options)
    return study.psa.total()


def activities(study, table):
    study.activities.import_file(table)
    return study.activities.screened().frame().filter(regex="^(?!.*source)")


def marginals(study, table):
    study.networks.add(model())
    study.elicitation.marginals(table)
    return study.networks.get().infer().frame()


def own_taxonomy(study, table):
    study.taxonomy.use(table)
    return study.taxonomy.get()


def attached(study, table):
    slicing = hra.Slicing(count=10)
    with_model(study).evidence.attach(
        "logged-value", table, "stress", slicing=slicing, settings=CUTS, name="log", any_length=True
    )
    return study.evidence.attached()[0].findings


READERS = {
    "factor_table": ("awareness/survey.csv", lambda _, t: hra.factor_table(t, factors=3).frame()),
    "matrix": (
        "awareness/correlations.csv",
        lambda _, t: hra.factor_table(t, matrix=True, cases=250, factors=3).frame(),
    ),
    "factor": (
        "awareness/survey.csv",
        lambda s, t: s.analyses.factor(table=t, factors=3, record=True).frame("scores"),
    ),
    "ahp": ("awareness/expert-a.csv", lambda _, t: hra.ahp(t).frame("experts")),
    "import_tables": (
        "awareness/expert-b.csv",
        lambda s, t: with_model(s).judgments.import_files(t, node="sa")[0].weights.frame("pairs"),
    ),
    "reports": ("few.csv", imported_reports),
    "preview_reports": ("few.csv", lambda _, t: hra.preview_reports(t).reports),
    "import_table": ("ana.csv", imported_ratings),
    "merge": ("ana.csv", merged_ratings),
    "read_taxonomy": ("taxonomy.csv", lambda _, t: hra.read_taxonomy(t)),
    "use": ("taxonomy.csv", own_taxonomy),
    "read_evidence": ("evidence.csv", lambda _, t: hra.read_evidence(t)),
    "set_cpt": ("table.csv", lambda _, t: model().set_cpt("training", t).cpt("training")),
    "marginals": ("plant/table-4.csv", marginals),
    "learn": ("cases.csv", lambda _, t: hra.learn(model(), t, ["training"]).frame()),
    "learn_counts": ("plant/counts.csv", lambda _, t: hra.learn_counts(model(), t, "sa").frame()),
    "suggest_arcs": ("cases.csv", lambda _, t: hra.suggest_arcs(pair(), t).arcs),
    "generate": (
        "alarms.csv",
        lambda _, t: hra.generate("logged-value", t, hra.Slicing(120), CUTS).slices,
    ),
    "attach": ("alarms.csv", attached),
    "train": (
        "unsafe-behaviour/survey.csv",
        lambda _, t: hra.train(
            "logged-value", t, "risk", "worker", settings={"column": "risk taking"}
        ).frame(),
    ),
    "read_measures": ("groups.csv", lambda _, t: hra.read_measures(t).frame()),
    "compare_groups": ("groups.csv", lambda _, t: hra.compare_groups(t, "shift").measures),
    "score_questionnaires": ("tlx.csv", lambda _, t: hra.score_questionnaires(t).frame()),
    "check_predictions": (
        "plant/scores.csv",
        lambda _, t: hra.check_predictions(t, "sagat", model(), "sa=kept").cases,
    ),
    "gaze_map": ("gaze.csv", lambda _, t: hra.gaze_map(t, size=(1920, 1080)).shares),
    "run_times": (
        "decision-support/console.csv",
        lambda _, t: hra.run_times(t).frame("curves").round(9),
    ),
    "events": ("events.csv", imported_events),
    "cut sets": ("cuts.csv", total),
    "basic events": ("basic.csv", lambda s, t: total(s, "sets.csv", basic_events=t)),
    "activities": ("plant/activities.csv", activities),
    "add": ("values.csv", lambda s, t: s.methods.add(t).definition.values),
    "look": ("plant/activities.csv", lambda _, t: hra.look(t).columns),
}


def pair():
    states = {"states": ["poor", "nominal", "good"]}
    return hra.Network({"nodes": {"training": states, "procedures": states}})


def plain(result):
    """Without the source, which is meant to differ."""
    if isinstance(result, pd.DataFrame):
        return result.to_json(orient="split", double_precision=15)
    if isinstance(result, list | tuple):
        return list(map(plain, result))
    if isinstance(result, dict):
        return {key: plain(value) for key, value in result.items()}
    return (
        result.model_dump(exclude={"source", "reason"}) if hasattr(result, "model_dump") else result
    )


@pytest.fixture
def files(among_inputs):
    for name, text in WRITTEN.items():
        Path(name).write_text(text, encoding="utf-8", newline="")


@pytest.mark.parametrize("reader", READERS)
def test_a_frame_gives_what_its_file_gives(reader, files):
    path, read = READERS[reader]
    frame = pd.read_csv(path)
    frame.attrs["name"] = Path(path).stem
    with hra.create_study("a.hra", "Ana") as first, hra.create_study("b.hra", "Ana") as second:
        assert plain(read(second, frame)) == plain(expected := read(first, path))
    assert np.size(plain(expected))


def test_a_questionnaire_comes_back_as_a_frame(study, tmp_path):
    with_model(study).judgments.write_questionnaire(tmp_path / "sent.xlsx", "Ana", ["sa"])
    frame = pd.DataFrame(cells(tmp_path / "sent.xlsx", "Questions"), dtype=object)
    top = frame.index[frame[0] == "For"][0]
    frame.loc[top + 1 :, 3], frame.loc[top + 1 :, 4] = "equal", 1
    (imported,) = study.judgments.import_questionnaires(frame)
    assert imported.weights.weights == pytest.approx(dict.fromkeys(imported.weights.weights, 0.25))
    assert study.judgments.experts() == ["Ana"]


def test_every_function_with_a_layout_takes_a_frame(study):
    parts = dict(features_of(study)).values()
    methods = (
        getattr(p, n) for p in parts for n in dir(p) if inspect.isfunction(vars(type(p)).get(n))
    )
    functions = filter(inspect.isfunction, (getattr(hra, name) for name in hra.__all__))
    stated = {call: str(inspect.signature(call)) for call in (*methods, *functions)}
    readers = {
        call: text for call, text in stated.items() if re.search(r": (Layout|Reading)\b", text)
    }
    assert len(readers) > 20
    assert [call for call, text in readers.items() if DataFrame.__name__ not in text] == []


def cells(table, sheet=None):
    return [list(row.cells) for row in read_table(table, bool, sheet=sheet).grid.rows]


@pytest.mark.parametrize(
    ("column", "texts"),
    [
        ([0.1 + 0.2, 1e-300, 2.0, np.nan], ["0.30000000000000004", "1e-300", "2", ""]),
        (np.array([0.1, 3], "float32"), ["0.1", "3"]),
        (pd.array([0.1, None], "Float32"), ["0.1", ""]),
        (pd.array([2**60 + 1, None], "Int64"), [str(2**60 + 1), ""]),
        ([True, None, False], ["True", "", "False"]),
        (["1.0", None, pd.NA, pd.NaT, 'a,"b"\nc'], ["1.0", "", "", "", 'a,"b"\nc']),
        (pd.Categorical([3.0, None, 1.0], [3.0, 1.0], ordered=True), ["3", "", "1"]),
        (pd.to_datetime(["2026-03-04", None]), ["2026-03-04", ""]),
        (pd.to_datetime(["2026-03-04 08:00:00.25"]), ["2026-03-04T08:00:00.250000"]),
        (pd.to_datetime(["2026-03-04 00:00+02:00"]), ["2026-03-04T00:00:00+02:00"]),
        (pd.to_timedelta(["90.5s", "26h", None]), ["0:01:30.500000", "26:00:00", ""]),
    ],
)
def test_each_kind_of_column_is_read_in_full(column, texts):
    assert cells(pd.DataFrame({"id": "r", "x": column})) == [
        ["id", "x"],
        *(["r", t] for t in texts),
    ]


def test_an_index_is_a_column_unless_it_only_counts_the_rows():
    frame = pd.DataFrame({"who": ["a", "b", "c"], "run": [7, 8, 9], 5: [1.5, 2.5, 3.5]})
    whole = [["who", "run", "5"], ["a", "7", "1.5"], ["b", "8", "2.5"], ["c", "9", "3.5"]]
    assert cells(frame) == cells(frame.set_index("who")) == whole
    assert (
        cells(frame.set_index(["who", "run"])) == cells(frame.set_index("run", drop=False)) == whole
    )
    assert cells(frame.iloc[[2, 0, 1]]) == [whole[0], whole[3], whole[1], whole[2]]
    assert cells(frame.set_index("who").rename_axis(None))[:2] == [["", "run", "5"], whole[1]]
    assert cells(pd.DataFrame([[1, 3], [0.5, 1]], [4, 2], [4, 2]))[1] == ["4", "1", "3"]
    timed = pd.DataFrame({"x": [1]}, pd.to_timedelta(["5s"]))
    assert cells(timed) == [["time", "x"], ["0:00:05", "1"]]


def test_the_source_says_that_it_was_a_frame_and_has_the_hash_of_its_content(study):
    frame = pd.DataFrame({"id": ["A"], "text": ["It leaked."]})
    study.reports.import_files(frame)
    digest = hashlib.sha256(b'"id","text"\r\n"A","It leaked."\r\n').hexdigest()
    source = study.reports.get("A").source
    assert (source.file, source.sha256) == (f"DataFrame {digest[:8]}", digest)
    frame.attrs["name"] = "unit 2/spring"
    assert as_path(frame).name == "unit 2 spring.DataFrame"


NUMBERS = np.random.default_rng(1).normal(size=(40, 4))


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame(), "is empty"),
        (pd.DataFrame(NUMBERS), "headings"),
        (pd.DataFrame(NUMBERS, columns=[*"abca"]), "headed a"),
        (pd.DataFrame(NUMBERS, columns=[[*"xxyy"], [*"abab"]]), "several rows of headings"),
        (pd.DataFrame({"a": [[1, 2]]}), "a list in a cell under a"),
        (pd.DataFrame(NUMBERS, columns=[*"abcd"]).replace(NUMBERS[3, 1], np.inf), "row 5 .*inf"),
    ],
)
def test_a_frame_that_cannot_be_read_for_certain_is_refused(frame, message):
    with pytest.raises(hra.HraError, match=message):
        hra.factor_table(frame)


@pytest.mark.parametrize(
    ("index", "label"),
    [(range(40), "3"), (range(139, 99, -1), "136"), (map(hex, range(40)), "'0x3'")],
)
def test_a_refusal_names_a_row_by_its_index(index, label):
    frame = pd.DataFrame(NUMBERS, [*index], [*"abcd"]).replace(NUMBERS[3, 1], np.inf)
    with pytest.raises(hra.HraError, match=rf"row 5 \(at index {label}\)"):
        hra.factor_table(frame)
    frame["shift"] = ["day", "night"] * 20
    with pytest.raises(hra.HraError, match=rf" 5 \(at index {label}\)"):
        hra.compare_groups(frame, "shift", columns=["b"])


def test_a_frame_is_nobodys_until_it_is_named(study, files):
    matrix = pd.read_csv("awareness/expert-a.csv")
    with pytest.raises(hra.HraError, match="names no expert"):
        with_model(study).judgments.import_tables(matrix, node="sa")
    with pytest.raises(hra.HraError, match="names no rater"):
        with_reports(study).ratings.import_table(pd.read_csv("ana.csv"))
    matrix.attrs["name"] = "Ana"
    with pytest.raises(hra.HraError, match="Two DataFrames are named Ana"):
        hra.ahp(matrix, matrix.iloc[::-1])


def test_a_changed_frame_is_neither_counted_twice_nor_put_in_the_firsts_place_unasked():
    coin = hra.Network({"nodes": {"a": {"states": ["fails", "works"]}}})
    first, second = (pd.DataFrame({"fails": [n], "works": [10 - n]}) for n in (1, 3))
    learnt = hra.learn_counts(coin, first, "a", sample_size=0).network
    assert hra.learn_counts(learnt, first, "a").network.table("a")[0] == pytest.approx(0.1)
    with pytest.raises(hra.HraError, match="`earlier`"):
        hra.learn_counts(learnt, second, "a")
    for earlier, share in (("keep", 0.2), ("replace", 0.3)):
        network = hra.learn_counts(learnt, second, "a", earlier=earlier).network
        assert network.table("a")[0] == pytest.approx(share)

"""Training, validation and the generators that learn."""

import base64
import json
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk
from sklearn.ensemble import RandomForestClassifier

import hra
from benchmarks import recordings
from benchmarks.recordings import table
from hra.evidence import neural, validation
from hra.evidence.adverse import adverse_class
from hra.evidence.generators import (
    behaviour_risk,
    operation_fatigue,
    operator_failure,
    physical_fatigue,
)

ROOT = Path(__file__).parents[3]
QUICK = {"passes": 40, "improvisations": 30, "memory": 10, "trees": 20, "seeds": 2}


def posterior(generated, node="state"):
    """In a network that starts flat and forgets, a slice's posterior is its likelihood."""
    count = len(generated.classes)
    own = {"states": generated.classes, "dynamic": True, "table": [1 / count] * count}
    network = hra.Network({"slices": len(generated.slices), "nodes": {node: own}})
    return list(network.infer(generated.findings(node), mode="filter").marginals.values())


def shown(exhibits, caption):
    (found,) = (each for each in exhibits if each.caption.startswith(caption))
    return found.rows


def shifted(path, people=40, share=0.5, seed=0):
    """x is N(0, 1) in the class no, and N(1, 1) in yes."""
    random = np.random.default_rng(seed)
    labels = random.random(50 * people) < share
    rows = zip(
        np.arange(len(labels)) // 50,
        np.where(labels, "yes", "no"),
        random.normal(labels),
        strict=True,
    )
    return table(path, "person,label,x", rows)


def test_the_figures_are_scikit_learns():
    random = np.random.default_rng(1)
    labels, weights = random.integers(3, size=200), random.integers(4, size=200) * 1.0
    scores = random.multinomial(6, [0.3, 0.3, 0.4], 200) + np.eye(3)[labels]
    scores, own = scores / 7, {"sample_weight": weights}
    precision, recall, f1, _ = sk.precision_recall_fscore_support(
        labels, scores.argmax(1), average="macro", **own
    )
    assert validation.classification(labels, scores)(weights) == pytest.approx(
        {
            "auc": sk.roc_auc_score(labels, scores, multi_class="ovr", **own),
            "accuracy": sk.accuracy_score(labels, scores.argmax(1), **own),
            "precision": precision,
            "recall": recall,
            "f1": f1,
        }
    )
    pair = scores[:, 0], scores[:, 1]
    assert validation.regression(*pair)(weights) == pytest.approx(
        {"r2": sk.r2_score(*pair, **own), "mae": sk.mean_absolute_error(*pair, **own)}
    )


@pytest.mark.parametrize("share", [0.5, 0.15])
def test_a_likelihood_is_the_true_ratio_whatever_the_class_shares(tmp_path, share):
    fitted = hra.train("logged-value", shifted(tmp_path / "a.csv", 150, share), "label", "person")
    assert fitted.card.metrics["auc"] == pytest.approx(stats.norm.cdf(0.5**0.5), abs=0.02)
    new = table(
        tmp_path / "b.csv", "slice,x", [(0, 1.5), (1, -0.5), *[(2, 1.5)] * 9, (3, 60), (4, "")]
    )
    found = hra.generate(fitted, new)
    ratios = [np.log(yes / no) for no, yes in (each.likelihood for each in found.slices[:3])]
    assert ratios == pytest.approx([1, -1, 1], abs=0.12)
    far, empty = found.slices[3:]
    assert np.log(far.likelihood[1] / far.likelihood[0]) > ratios[0]
    assert (empty.likelihood, empty.verdict) == (None, "values are missing")
    assert any("far outside the training range, in x" in note for note in found.notes)


@pytest.mark.parametrize("generator", ["physical-fatigue", "scikit-learn"])
def test_features_that_only_identify_the_person_show_no_skill(tmp_path, generator):
    cards = []
    for seed in range(20):
        random = np.random.default_rng(seed)
        own, labels = random.normal(size=(60, 4)), random.integers(2, size=60)
        rows = (
            [f"p{n}", labels[n], *random.normal(own[n], 0.01)] for n in range(60) for _ in range(4)
        )
        path = table(tmp_path / "a.csv", "person,label,a,b,c,d", rows)
        settings = (
            {"model": "DecisionTreeClassifier"}
            if generator == "scikit-learn"
            else {"projection": "supervised"}
        )
        cards.append(hra.train(generator, path, "label", "person", settings=settings, seed=seed))
    assert 0.4 < np.mean([each.card.metrics["auc"] for each in cards]) < 0.6
    flat = [each for each in cards if not each.card.beats_constant]
    assert len(flat) >= 17
    found = hra.generate(flat[0], path)
    assert (found.standing, found.findings("x")) == ("flat", [])


def test_columns_that_give_the_label_away_are_left_out_by_name(tmp_path):
    random = np.random.default_rng(0)
    rows = []
    for n in range(120):
        yes = n % 10 > 4
        rows.append(
            [
                n * 3,
                n % 10,
                f"p{n // 10}",
                f"name {n // 10}",
                yes,
                7 - 2 * yes,
                "AB"[yes],
                random.normal() if yes else "",
                random.normal(yes),
            ]
        )
    path = table(tmp_path / "a.csv", "id,window,person,name,label,coded,lettered,only if,x", rows)
    fitted = hra.train("logged-value", path, "label", "person")
    assert [each.name for each in fitted.inputs] == ["x"]
    assert fitted.card.left_out == {
        "id": "is a row counter",
        "window": "is a row counter",
        "name": "names the person or the row",
        **dict.fromkeys(["coded", "lettered"], "copies the label"),
        "only if": "is empty in 50% of the rows",
    }


def test_physical_fatigue_on_the_wearables(run, corpus, tmp_path):
    data, model = corpus / "operators/wearable-fatigue/MMH_15p.csv", tmp_path / "m.json"
    card = run(
        "evidence",
        "train",
        "physical-fatigue",
        data,
        "--target",
        "fatiguestate",
        "--person",
        "subject",
        "-o",
        model,
        "--json",
    ).json
    assert card["metrics"]["auc"] >= 0.72
    assert (card["baseline"]["constant"]["auc"], card["baseline"]["linear"]["auc"]) == (
        0.5,
        pytest.approx(0.76, abs=0.03),
    )
    assert {"column 1", "fatiguestate1"} <= card["left_out"].keys()
    out = tmp_path / "e.csv"
    mapping = ("--map", "fatigue=exhausted", "--map", "fatigue=tired", "--map", "notfatigue=rested")
    assert (
        run(
            "evidence",
            "apply",
            model,
            data,
            "--node",
            "fatigue",
            "--slices",
            5,
            "--where",
            "subject=P2",
            *mapping,
            "-o",
            out,
        ).code
        == 0
    )
    network = hra.template("operator-relief").assuming("uniform")
    assert (
        network.infer(hra.read_evidence(out))["fatigue@4"]["rested"]
        < network.infer()["fatigue@4"]["rested"]
    )
    assert run("evidence", "card", model, "-o", tmp_path / "card.html").code == 0
    model.write_text(model.read_text().replace('"seed": 1', '"seed": 2'))
    assert "has been changed" in run("evidence", "card", model).err


def test_the_published_normals_give_memberships_zones_and_likelihoods(tmp_path):
    rested, tired = stats.norm(-0.7079, 0.7201), stats.norm(0.5491, 0.7805)
    scores = np.array([tired.ppf(0.009), tired.ppf(0.011), 0, rested.ppf(0.989), rested.ppf(0.991)])
    assert physical_fatigue.memberships(scores, physical_fatigue.PUBLISHED) == pytest.approx(
        np.column_stack([rested.sf(scores), tired.cdf(scores)])
    )
    path = table(tmp_path / "a.csv", "slice,pc", enumerate(scores))
    found = hra.generate("physical-fatigue", path, settings={"column": "pc"})
    assert [row[1] for row in found.exhibits[0].rows] == ["A1", "A2", "A3", "A3", "A4"]
    assert found.slices[2].likelihood == pytest.approx((rested.pdf(0) / tired.pdf(0), 1))
    assert found.slices[0].likelihood == (1, 1 / 3)


def test_a_stored_forest_and_stored_nets_predict_as_their_libraries_do():
    values = np.random.default_rng(0).normal(size=(200, 3))
    grown = RandomForestClassifier(10, max_depth=5, random_state=1)
    grown.fit(values[:100], values[:100, 0] > values[:100, 1])
    assert operation_fatigue.forest_votes(
        operation_fatigue.forest_arrays(grown), values
    ) == pytest.approx(grown.predict_proba(values))
    with neural.seeded_torch(1, "") as torch, torch.no_grad():
        net, lstm = neural.dense(torch, (3, 5, 2), torch.nn.Tanh), torch.nn.LSTM(3, 4, 2).double()
        assert neural.run_dense(neural.dense_arrays(net), values, np.tanh) == pytest.approx(
            net(torch.tensor(values)).numpy()
        )
        assert neural.run_lstm(neural.lstm_arrays(lstm), values) == pytest.approx(
            lstm(torch.tensor(values))[0].numpy()
        )


def test_back_propagation_has_the_gradient_and_harmony_search_descends():
    random, shape = np.random.default_rng(0), behaviour_risk.Shape(3, 4, 2)
    net, values, labels = (
        random.normal(size=(1, shape.size)),
        random.normal(size=(9, 3)),
        random.integers(2, size=9),
    )
    steps = 1e-6 * np.eye(shape.size)
    slopes = (
        shape.loss(net + steps, values, labels) - shape.loss(net - steps, values, labels)
    ) / 2e-6
    assert shape.gradient(net, values, labels)[0] == pytest.approx(9 * slopes, abs=1e-6)
    mask = shape.narrowed(np.array([2]))
    assert not (shape.gradient(net * mask, values, labels) * (1 - mask)).any()
    settings = {
        "memory": 20,
        "memory_rate": 0.9,
        "pitch_rate": 0.3,
        "step": 0.2,
        "improvisations": 2000,
    }
    best, _ = behaviour_risk.harmony_search(
        lambda each: ((each - 0.4) ** 2).sum(1), 5, settings, random
    )
    assert best == pytest.approx([0.4] * 5, abs=0.03)


def test_behaviour_risk_finds_the_factors_and_ranks_the_cases(tmp_path):
    path = recordings.survey(tmp_path / "a.csv")
    fitted = hra.train("behaviour-risk", path, "risk", "worker", settings=QUICK | {"passes": 200})
    assert set(list(fitted.card.importance)[:3]) == {"a", "b", "c"}
    assert fitted.card.metrics["auc"] > fitted.card.baseline["linear"]["auc"]
    assert [row[0] for row in shown(fitted.card.exhibits, "Held out, over 2 seeds")] == [
        "harmony search",
        "plain back-propagation",
    ]
    new = table(tmp_path / "b.csv", "a,b,c,d,e,f,g,h", [(a, *[3] * 7) for a in (1, 5, 3)])
    found = hra.generate(fitted, new, hra.Slicing(rows=1))
    assert [row[1] for row in found.exhibits[0].rows] == [3, 4, 2]
    riskiest = posterior(found)[1]
    assert max(riskiest, key=riskiest.get) == "IV"


def test_operation_fatigue_needs_a_net_for_each_scenario(tmp_path):
    path = recordings.operating_logs(tmp_path / "a.csv")
    fitted = hra.train(
        "operation-fatigue",
        path,
        "state",
        "operator",
        settings={"trees": 10, "epochs": 40, "verdict": 240},
    )
    assert fitted.card.metrics["auc"] > 0.8 > 0.7 > fitted.card.baseline["linear"]["auc"]
    new = recordings.operating_logs(tmp_path / "b.csv", 1, seed=5)
    found = hra.generate(
        fitted, new, hra.Slicing(240), reading=hra.Reading(where={"scenario": "accident"})
    )
    assert [row[2:4] for row in found.exhibits[0].rows] == [
        ("accident", "normal"),
        ("accident", "fatigued"),
    ]
    assert posterior(found)[0]["fatigued"] < 0.5 < posterior(found)[1]["fatigued"]


def test_the_scenario_forest_on_the_plant_logs(corpus):
    logs, settings = corpus / "signals/plant-logs", recordings.PLANT_COLUMNS | {"trees": 20}
    with pytest.raises(hra.HraError, match=r"settings={'rod': 'COLUMN'}"):
        hra.train("operation-fatigue", logs, "folder", "file")
    fitted = hra.train("operation-fatigue", logs, "folder", "file", settings=settings)
    assert len(fitted.inputs) == 16
    assert "Only one person has the class Normal" in fitted.card.notes[0]
    last = posterior(hra.generate(fitted, logs / "LOCA/35.csv", hra.Slicing(900)))[-1]
    assert max(last, key=last.get) == "LOCA"


@pytest.fixture(scope="module")
def hmm(tmp_path_factory):
    path = recordings.process_logs(tmp_path_factory.mktemp("hmm") / "a.csv", 12)
    return hra.train("operator-failure", path, "outcome", "operator", settings={"rounds": 8})


def test_the_hmm_filter_is_hmmlearns(hmm):
    from hmmlearn.hmm import GMMHMM

    own, peer = hmm.parameters, GMMHMM(3, 3, covariance_type="diag")
    names = {
        "startprob_": "start",
        "transmat_": "transitions",
        "weights_": "mixtures",
        "means_": "means",
        "covars_": "variances",
    }
    for theirs, ours in names.items():
        setattr(peer, theirs, np.array(own[ours]))
    runs = [np.random.default_rng(n).normal(size=(n, 4)) for n in (40, 25)]
    for run, found in zip(runs, operator_failure.filtered(own, runs), strict=True):
        expected = [peer.predict_proba(run[: n + 1])[-1] for n in range(len(run))]
        assert found == pytest.approx(np.array(expected), abs=1e-10)


def test_the_hmm_learns_the_truth_warns_early_and_counts_nothing_twice(hmm, tmp_path):
    steps = np.array(hmm.parameters["transitions"])
    assert (steps[0, 1], hmm.parameters["failure_state"]) == (pytest.approx(1 / 15, rel=0.1), 2)
    assert not np.tril(steps, -1).any()
    warned = dict(shown(hmm.card.exhibits, "How early"))
    assert (warned["Median warning time, s"], warned["Of those, warned of falsely"]) == (
        pytest.approx(240, abs=10),
        0,
    )
    new, reading = (
        recordings.process_logs(tmp_path / "b.csv", 2, seed=9),
        hra.Reading(where={"operator": "p1"}),
    )
    sliced, whole = (
        hra.generate(hmm, new, each, reading=reading) for each in (hra.Slicing(100), None)
    )
    product = np.prod([each.likelihood for each in sliced.slices], axis=0)
    assert product / product.max() == pytest.approx(whole.slices[0].likelihood)
    assert posterior(sliced)[3]["failure"] > 0.9
    lines = new.read_text().splitlines(keepends=True)
    (cut := tmp_path / "c.csv").write_text("".join(lines[:-17]))
    assert hra.generate(hmm, cut, hra.Slicing(100), reading=reading).slices == sliced.slices[:4]


def test_sart_predicts_the_items_and_the_lstm_the_factors(tmp_path):
    path = recordings.sart_runs(tmp_path / "a.csv")
    fitted = hra.train(
        "sart", path, "SART index", "person", settings={"iterations": 600, "lstm_iterations": 80}
    )
    assert ([each.name for each in fitted.inputs], len(fitted.classes)) == (
        ["training", "stress"],
        10,
    )
    assert fitted.card.metrics["r2"] > 0.7
    ((factor, lstm, unchanged),) = shown(fitted.card.exhibits, "Mean absolute error one step")
    assert (factor, lstm < unchanged / 1.5) == ("stress", True)
    new = table(
        tmp_path / "b.csv", "slice,training,stress", [(n, 0.5, 0.5 + 2 * 0.6**n) for n in range(4)]
    )
    found = hra.generate(fitted, new, settings={"cuts": "15", "classes": "lost, kept"})
    assert posterior(found)[0]["lost"] > 0.5 > posterior(found)[3]["lost"]
    assert shown(found.exhibits, "The LSTM's")[0][1] == pytest.approx(0.5 + 2 * 0.6**4, abs=0.1)


def test_sart_on_the_control_room_workbook(corpus):
    path, reading = (
        corpus / "operators/control-room/concatenated_data_zenodo.xlsx",
        hra.Reading("sart, nasa_tlx"),
    )
    fitted = hra.train(
        "sart", path, "SART_index", "Participant", ["Group"], {"iterations": 300}, reading=reading
    )
    assert fitted.card.left_out["SART_demand"] == "copies the label"
    ridge = {row[0]: row[3] for row in shown(fitted.card.exhibits, "By scale")}
    assert (ridge["SART index"], ridge["demand"]) == pytest.approx((0.18, 0.77), abs=0.07)
    found = hra.generate(
        fitted,
        path,
        hra.Slicing(rows=1),
        reading=hra.Reading("nasa_tlx", where={"Participant": "P04"}),
    )
    assert [each.cases for each in found.slices] == [1, 1, 0]
    assert len(posterior(found)) == 3


def test_outside_predictions_are_divided_by_their_shares(write):
    path = write("p.csv", "slice,poor,good\n0,0.2,0.8\n1,0.5,0.5\n2,1,0\n")
    found = hra.generate("predictions", path, settings={"shares": "poor=0.2, good=0.8"})
    assert [each.likelihood for each in found.slices] == [
        (1, 1),
        pytest.approx((1, 0.25)),
        (1, 0.1),
    ]
    with pytest.raises(hra.HraError, match="is a posterior"):
        hra.generate("predictions", path)


def test_a_users_classifier_is_stored_without_a_pickle(tmp_path):
    from skops import io

    path, own = shifted(tmp_path / "a.csv", 10), RandomForestClassifier(5, max_depth=2)
    hra.train(hra.Scikit(own), path, "label", "person").write(tmp_path / "m.json")
    found = hra.generate(tmp_path / "m.json", table(tmp_path / "b.csv", "x", [[2]]))
    assert found.slices[0].verdict == "yes"
    io.dump({"run": subprocess.run}, tmp_path / "bad.skops")
    with pytest.raises(hra.HraError, match="does not load"):
        hra.train(
            "scikit-learn", path, "label", "person", settings={"model": tmp_path / "bad.skops"}
        )


def test_the_manuals_plug_in_installs_and_runs(run, tmp_path, monkeypatch):
    source = shutil.copytree(ROOT / "examples/plugin", tmp_path / "plugin")
    manual = (ROOT / "docs/extending.md").read_text("utf-8")
    assert all(
        (source / name).read_text() in manual for name in ("nearest_mean.py", "pyproject.toml")
    )
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "-q",
        "--no-build-isolation",
        "--no-index",
        "--target",
    ]
    subprocess.run([*install, tmp_path / "site", source], check=True, capture_output=True)
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert {"nearest-mean", "sart"} <= {
        each["name"] for each in run("evidence", "list", "--json").json
    }
    fitted = hra.train("nearest-mean", shifted(tmp_path / "a.csv", 10), "label", "person")
    assert hra.generate(fitted, table(tmp_path / "b.csv", "x", [[-1]])).slices[0].verdict == "no"


def test_without_torch_training_names_the_extra_and_applying_works(hmm, tmp_path):
    hmm.write(tmp_path / "m.json")
    recordings.process_logs(tmp_path / "a.csv", 6)
    code = """if True:
        import sys
        class Missing:
            def find_spec(self, name, *_):
                if name in ("torch", "pomegranate"):
                    raise ModuleNotFoundError(name)
        sys.meta_path.insert(0, Missing())
        import hra, json
        hra.generate("m.json", "a.csv", reading=hra.Reading(where={"operator": "p0"}))
        try:
            hra.train("operator-failure", "a.csv", "outcome", "operator")
        except hra.HraError as error:
            print(json.dumps(str(error)))
    """
    ran = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert '".[ml]"' in json.loads(ran.stdout)


def test_labels_and_numbers_as_people_type_them(tmp_path):
    def card(tired, number):
        rows = (
            [n // 6, "rested" if n % 2 else tired(n), number(1000.5 + n * 37 % 100 * 9.25)]
            for n in range(36)
        )
        path = table(tmp_path / "a.csv", "person,label,x", rows)
        return hra.train("logged-value", path, "label", "person").card

    clean = card(lambda n: "tired", str)
    assert card(lambda n: {2: "Tired.", 4: "ｔired"}.get(n, "tired"), "{:,}".format) == clean
    with pytest.raises(hra.HraError, match="line 4 alone has the label tried"):
        card(lambda n: "tried" if n == 2 else "tired", str)
    with pytest.raises(hra.HraError, match=r"1 000\.5 is not a plain number"):
        card(lambda n: "tired", lambda x: f"{x:,}".replace(",", " "))


def test_a_named_column_is_the_only_input_and_p1_is_p01(tmp_path):
    rows = (
        [f"P{'0' * (n % 3 > 0)}{n // 6}", n % 2, n * 7 % 11, n % 2 + n % 5 / 3] for n in range(36)
    )
    path = table(tmp_path / "a.csv", "person,label,pulse,rating", rows)
    fitted = hra.train("logged-value", path, "label", "person", settings={"column": "pulse"})
    assert ([each.name for each in fitted.inputs], fitted.card.people) == (["pulse"], 6)


@pytest.mark.parametrize(
    ("heading", "bad", "good", "is_plain"),
    [
        ("outcome", "not recovered", "recovered", True),
        ("outcome", "not passed", "completed", True),
        ("state", "fatigue", "notfatigue", True),
        ("state", "tense", "stress-free", True),
        ("fatiguestate", "1", "0", True),
        ("success", "0", "1", False),
        ("isRested", "no", "yes", False),
        ("alertness", "low", "high", False),
    ],
)
def test_the_bad_class_is_never_taken_for_the_good_one(heading, bad, good, is_plain):
    training = SimpleNamespace(classes=(bad, good), target=heading, settings={"bad": ""})
    assert adverse_class(training, "bad", "") == (0 if is_plain else None)


def test_people_categories_and_codes_in_training(tmp_path):
    people, kinds = ["1_12", "11_2", "1_01", "10_1"], ["none", "none", "none", "1", "1.0"]
    rows = [[people[n // 10], n % 2, kinds[n % 5], n * 7 % 11 + n % 2] for n in range(40)]
    path = table(tmp_path / "a.csv", "person,label,kind,x", rows)
    fitted = hra.train("logged-value", path, "label", "person")
    assert (fitted.card.people, fitted.card.cases, len(fitted.inputs)) == (4, 40, 3)
    timed = table(tmp_path / "b.csv", "time,person,label,kind,x", ([5, *row] for row in rows))
    assert hra.train("logged-value", timed, "label", "person").card.left_out == {
        "time": "is a clock"
    }
    with pytest.raises(hra.HraError, match="cannot predict these cases"):
        hra.train(
            "scikit-learn",
            table(path, "person,label,kind,x", [*rows, ["9", 0, 1, 30]]),
            "label",
            "person",
            settings={"model": "CategoricalNB"},
        )
    rows[3][3] = -999
    with pytest.raises(hra.HraError, match="line 5, column x: -999 looks like a code"):
        hra.train("sart", table(path, "person,label,kind,x", rows), "x", "person")


def test_a_fitted_model_ignores_no_setting_and_mixes_no_people(tmp_path):
    fitted = hra.train("logged-value", shifted(tmp_path / "a.csv", 10), "label", "person")
    new = table(tmp_path / "b.csv", "subject,x,y", [("A", 1, 0), ("B", 0, 0)])
    for name, value in {"column": "y", "cuts": "1"}.items():
        with pytest.raises(hra.HraError, match=f"{name} was fixed"):
            hra.generate(fitted, new, settings={name: value})
    assert "of 2 runs or people" in hra.generate(fitted, new).notes[-1]


def test_a_damaged_model_with_a_right_checksum_gives_a_message(tmp_path):
    path = shifted(tmp_path / "a.csv", 10)
    fitted = hra.train("logged-value", path, "label", "person")
    for change in ({"parameters": {}}, {"classes": ("a",)}, {"inputs": ()}, {"generator": "sart"}):
        fitted.model_copy(update={"settings": {}} | change).write(tmp_path / "m.json")
        with pytest.raises(hra.HraError, match="Train it again"):
            hra.generate(tmp_path / "m.json", path)


def test_a_classifier_that_would_open_other_files_is_not_loaded(tmp_path):
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from skops import io

    path, cache = shifted(tmp_path / "a.csv", 10), tmp_path / "cache"
    cached = make_pipeline(StandardScaler(), LogisticRegression(), memory=str(cache))
    fitted = hra.train(hra.Scikit(cached), path, "label", "person")
    io.dump(cached, own := tmp_path / "a.skops")
    with pytest.raises(hra.HraError, match="holds a cache on disk"):
        hra.train("scikit-learn", path, "label", "person", settings={"model": own})
    assert not cache.exists()
    reader = io.dumps(make_pipeline(CountVectorizer(input="filename"), LogisticRegression()))
    stored = {"parameters": {"skops": base64.b64encode(reader).decode()}}
    with pytest.raises(hra.HraError, match="holds CountVectorizer"):
        hra.generate(fitted.model_copy(update=stored), path)

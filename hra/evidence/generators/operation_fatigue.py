"""Fatigue from how a plant is operated: a forest picks the scenario, and its own net judges."""

from typing import Any

import numpy as np
from pydantic import Field
from scipy.special import softmax

from hra.base.errors import HraError
from hra.base.records import Record
from hra.evidence import neural
from hra.evidence.data import Data, Indices, same_spelling
from hra.evidence.exhibits import Exhibit, exhibit
from hra.evidence.linear import logistic, outputs_of, require_shape, scaled, scaling
from hra.evidence.protocol import (
    Cases,
    Generator,
    HeldOut,
    Learnt,
    SettingValues,
    Training,
    Windows,
)
from hra.evidence.settings import Choose, ColumnName, Count, Rate, Seconds
from hra.evidence.validation import classification
from hra.evidence.windows import windows_of
from networks.model import Array

ROLES = {
    "rod": "the control rods' position",
    "level": "the pressuriser's level",
    "pump": "the coolant pumps' flow",
    "injection": "the safety injection flow",
    "power": "the nuclear power",
}
NAMES = (
    *(f"rod {name}" for name in ("mean", "median", "fixed share", "largest move")),
    *(f"{role} {name}" for role in list(ROLES)[1:] for name in ("mean", "median", "deviation")),
)
_BATCH, _FENCE = 16, 3


def _column(role: str) -> Any:
    return Field(role, description=f"The column of {ROLES[role]}.")


class OperationFatigue(Generator):
    name = "operation-fatigue"
    description = "Fatigue from plant logs: window features, a scenario forest, a net for each"
    competes = True

    class Settings(Record):
        choose: Choose = "best"
        rod: ColumnName = _column("rod")
        level: ColumnName = _column("level")
        pump: ColumnName = _column("pump")
        injection: ColumnName = _column("injection")
        power: ColumnName = _column("power")
        scenario: ColumnName = Field(
            "scenario", description="Its column. Without one, each log's folder."
        )
        window: Seconds = Field(60.0, description="The seconds that features are taken over.")
        verdict: Seconds = Field(900.0, description="The seconds from one verdict to the next.")
        trees: Count = Field(200, description="In the forest that picks the scenario.")
        depth: Count = Field(12, description="The most levels that a tree may have.")
        hidden: Count = Field(8, title="Hidden units", description="Units in each scenario's net.")
        epochs: Count = Field(100, description="How often a net sees each case.")
        rate: Rate = 0.01

    def windows(self, run: Data, settings: SettingValues) -> Windows:
        columns = [
            run.require(settings[role], f"Name the column of {what} with --set {role}=COLUMN.")
            for role, what in ROLES.items()
        ]
        signals = np.column_stack(list(map(run.numbers, columns)))
        due = settings["window"] / (run.interval or np.inf)

        def features(rows: slice, _: float) -> list[float] | None:
            window = signals[rows]
            if (~np.isnan(window)).sum(0).min() < max(2, due / 2):
                return None
            rod, *others = (column[~np.isnan(column)] for column in window.T)
            moves = np.abs(np.diff(rod))
            rest = (figure for v in others for figure in (v.mean(), np.median(v), v.std(ddof=1)))
            return [rod.mean(), np.median(rod), (moves == 0).mean(), moves.max(), *rest]

        return windows_of(run, settings["window"], settings["window"], NAMES, columns, features)

    def _scenarios(self, training: Training) -> tuple[list[str], Indices, bool]:
        """Also whether the scenario is itself the target. A log's folder may name it."""
        rows, stated = training.cases.rows, training.settings["scenario"]
        column = rows.find(stated) or rows.require("folder" if stated == "scenario" else stated)
        if column == training.target:
            return list(training.classes), training.labels, True
        cells = same_spelling(rows.cells[column])
        if (cells == "").any():
            place = rows.place(int((cells == "").argmax()))
            raise HraError(f"{place} has no {column}. Fill it in.")
        names, codes = np.unique(cells, return_inverse=True)
        # A folder may be named after its person, and then says nothing of the scenario.
        if column == "folder" and len(set(zip(codes, training.people, strict=True))) == len(names):
            return ["all"], 0 * codes, False
        return list(names) if len(names) > 1 else ["all"], codes, False

    def fit(self, training: Training) -> Learnt:
        from sklearn.ensemble import RandomForestClassifier

        trees, depth = training.settings["trees"], training.settings["depth"]
        names, scenarios, is_target = self._scenarios(training)
        low, high = np.quantile(training.values, [0.25, 0.75], axis=0)
        # Outliers share the end bins. A feature that is mostly one value has no fences.
        fences = np.where(
            high > low,
            [low - _FENCE * (high - low), high + _FENCE * (high - low)],
            [training.values.min(0), training.values.max(0)],
        )
        forest = RandomForestClassifier(trees, max_depth=depth, random_state=training.seed)
        forest.fit(training.values.clip(*fences), scenarios)
        nets = []
        for number in () if is_target else range(len(names)):
            training.progress(number / len(names))
            nets.append(self._net(training.take(scenarios == number)))
        about = {"scenarios": names, "classes": training.classes, "fences": fences}
        return about | {"forest": forest_arrays(forest), "nets": nets}

    def _net(self, training: Training) -> Learnt:
        """Each class weighs the same in its loss."""
        settings, scale, count = training.settings, scaling(training.values), len(training.classes)
        sizes = np.bincount(training.labels, minlength=count)
        if (sizes > 0).sum() < 2:
            return {"layers": [], "losses": []}
        with neural.seeded_torch(training.seed, self.name) as torch:
            values = torch.tensor(scaled(scale, training.values))
            labels = torch.tensor(training.labels)
            net = neural.dense(torch, (values.shape[1], settings["hidden"], count), torch.nn.Tanh)
            loss = torch.nn.CrossEntropyLoss(torch.tensor(1 / np.maximum(sizes, 1)))
            orders = (torch.randperm(len(labels)) for _ in range(settings["epochs"]))
            batches = [batch for order in orders for batch in order.split(_BATCH)]
            waiting = iter(batches)

            def step() -> object:
                batch = next(waiting)
                return loss(net(values[batch]), labels[batch])

            optimiser = torch.optim.RMSprop(net.parameters(), settings["rate"], alpha=0.9)
            losses = neural.descend(optimiser, step, len(batches), bool)
        return scale | {"layers": neural.dense_arrays(net), "losses": losses}

    def _judged(self, net: Learnt, values: Array, count: int) -> Array:
        """A scenario that was seen with one class alone says nothing."""
        if not net["layers"]:
            return np.full((len(values), count), 1 / count)
        logits = neural.run_dense(net["layers"], scaled(net, values), np.tanh)
        return np.asarray(softmax(logits, axis=1))

    def _votes(self, parameters: Learnt, cases: Cases) -> Array:
        require_shape(parameters["fences"], 2, cases.values.shape[1])
        votes = forest_votes(parameters["forest"], cases.values.clip(*parameters["fences"]))
        require_shape(votes, len(cases), len(parameters["nets"] or parameters["classes"]))
        return votes

    def predict(self, parameters: Learnt, cases: Cases) -> Array:
        votes = self._votes(parameters, cases)
        if not parameters["nets"]:
            return votes
        count = len(parameters["classes"])
        judged = np.array([self._judged(net, cases.values, count) for net in parameters["nets"]])
        return np.asarray(judged[votes.argmax(1), np.arange(len(cases))])

    def explain(self, training: Training, parameters: Learnt, held: HeldOut) -> list[Exhibit]:
        if not parameters["nets"]:
            alone = "this is the forest alone, and says nothing of fatigue"
            return [Exhibit(caption=f"The target is the scenario, so {alone}.")]
        names, scenarios, _ = self._scenarios(training)
        right, sizes = np.zeros(len(scenarios)), np.bincount(scenarios)
        for rows, fitted in held.folds:
            picked = self._votes(fitted, training.cases.take(rows)).argmax(1)
            right[rows] = np.array(fitted["scenarios"])[picked] == np.array(names)[scenarios[rows]]
        recognised = np.bincount(scenarios, right) / sizes
        forest = {"Scenario": names, "Windows": sizes, "Recognised": recognised}
        exhibits = [exhibit("The scenario forest, held out", forest), self._rivals(training, held)]
        curves = {
            name: net["losses"]
            for name, net in zip(names, parameters["nets"], strict=True)
            if len(net["losses"]) == neural.LEARNING_POINTS
        }
        if curves:
            epochs = np.linspace(0, training.settings["epochs"], neural.LEARNING_POINTS + 1)[1:]
            exhibits.append(exhibit("Training loss", {"Epoch": epochs, **curves}, True, "Loss"))
        return exhibits

    def _rivals(self, training: Training, held: HeldOut) -> Exhibit:
        def single(rest: Training, cases: Cases) -> Array:
            training.progress(0.5)
            return self._judged(self._net(rest), cases.values, len(rest.classes))

        rivals = {
            "a net for each scenario": held.predictions,
            "one net": held.again(single),
            "logistic regression": held.again(logistic),
            "SVM": held.again(_svm),
        }
        ones = np.ones(len(training.labels))
        figures = [classification(training.labels, scores)(ones) for scores in rivals.values()]
        columns = {name: [f[name.lower()] for f in figures] for name in ("AUC", "Accuracy", "F1")}
        return exhibit("Other models on the same folds", {"Model": list(rivals), **columns})

    def remarks(self, parameters: Learnt, cases: Cases, settings: SettingValues) -> list[Exhibit]:
        assert cases.time is not None
        keys = np.column_stack([cases.runs, cases.time // settings["verdict"]])
        periods, period_of = np.unique(keys, axis=0, return_inverse=True)
        votes, outputs = (
            np.array([by_case[period_of == i].mean(0) for i in range(len(periods))])
            for by_case in (self._votes(parameters, cases), outputs_of(self, parameters, cases))
        )
        columns = {
            "Run": periods[:, 0].astype(int) + 1,
            "From minute": [f"{start:g}" for start in periods[:, 1] * settings["verdict"] / 60],
            "Scenario": np.array(parameters["scenarios"])[votes.argmax(1)],
            "Verdict": np.array(parameters["classes"])[outputs.argmax(1)],
            "Windows": np.bincount(period_of),
            "Mean output": outputs.max(1),
        }
        return [exhibit(f"A verdict every {settings['verdict'] / 60:g} minutes", columns)]


def _svm(training: Training, cases: Cases) -> Array:
    from sklearn.svm import SVC

    scale = scaling(training.values)
    model = SVC(class_weight="balanced").fit(scaled(scale, training.values), training.labels)
    margins = model.decision_function(scaled(scale, cases.values))
    return np.asarray(softmax(margins if margins.ndim > 1 else np.outer(margins, [-1, 1]), axis=1))


def forest_arrays(forest: Any) -> list[Learnt]:
    return [
        {
            "left": tree.children_left,
            "right": tree.children_right,
            "feature": tree.feature,
            "threshold": tree.threshold,
            "shares": tree.value[:, 0],
        }
        for tree in (estimator.tree_ for estimator in forest.estimators_)
    ]


def forest_votes(trees: list[Learnt], values: Array) -> Array:
    # The thresholds were found among numbers of single precision.
    rounded, rows, votes = values.astype(np.float32), np.arange(len(values)), []
    for tree in trees:
        parts = [np.array(tree[part]) for part in ("left", "right", "feature", "threshold")]
        left, right, feature, threshold = parts
        require_shape(parts, 4, len(tree["shares"]))
        node = np.zeros(len(values), dtype=int)
        for _ in left:
            if not (inner := left[node] > 0).any():
                break
            below = rounded[rows, np.maximum(feature[node], 0)] <= threshold[node]
            node = np.where(inner, np.where(below, left[node], right[node]), node)
        votes.append(np.array(tree["shares"])[node])
    return np.asarray(np.mean(votes, axis=0))

"""Fatigue from how a plant is operated: a forest picks the scenario, and its own net judges."""

import numpy as np
from scipy.special import softmax

from hra.base.errors import HraError
from hra.evidence import neural
from hra.evidence.data import Data, Indices, same_spelling
from hra.evidence.forest import forest_arrays, forest_votes, grow_forest
from hra.evidence.linear import logistic, scaled, scaling
from hra.evidence.metrics import classification
from hra.evidence.protocol import (
    Cases,
    Exhibit,
    Generator,
    HeldOut,
    Parameters,
    Settings,
    Training,
    Windows,
    exhibit,
)
from hra.evidence.soundness import require_shape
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
    *(f"rod {each}" for each in ("mean", "median", "fixed share", "largest move")),
    *(f"{role} {each}" for role in list(ROLES)[1:] for each in ("mean", "median", "deviation")),
)
_BATCH, _FENCE = 16, 3


class OperationFatigue(Generator):
    name = "operation-fatigue"
    description = "Fatigue from plant logs: window features, a scenario forest, a net for each"
    defaults = {
        **{role: role for role in ROLES},
        "scenario": "scenario",
        "window": 60.0,
        "verdict": 900.0,
        "trees": 200,
        "depth": 12,
        "hidden": 8,
        "epochs": 100,
        "rate": 0.01,
    }

    def windows(self, run: Data, settings: Settings) -> Windows:
        columns = [
            run.require(settings[role], f"Name the column of {what} with --set {role}=COLUMN.")
            for role, what in ROLES.items()
        ]
        signals, due = (
            np.column_stack(list(map(run.numbers, columns))),
            settings["window"] / (run.interval or np.inf),
        )

        def features(rows: slice, _: float) -> list[float] | None:
            own = signals[rows]
            if (~np.isnan(own)).sum(0).min() < max(2, due / 2):
                return None
            rod, *others = (column[~np.isnan(column)] for column in own.T)
            moves = np.abs(np.diff(rod))
            rest = (each for v in others for each in (v.mean(), np.median(v), v.std(ddof=1)))
            return [rod.mean(), np.median(rod), (moves == 0).mean(), moves.max(), *rest]

        return windows_of(run, settings["window"], settings["window"], NAMES, columns, features)

    def _scenarios(self, training: Training) -> tuple[list[str], Indices, bool]:
        """Also whether the scenario is itself the target. Logs in folders take the folders'
        names."""
        rows, stated = training.cases.rows, training.settings["scenario"]
        column = rows.find(stated) or rows.require("folder" if stated == "scenario" else stated)
        if column == training.target:
            return list(training.classes), training.labels, True
        cells = same_spelling(rows.cells[column])
        if (cells == "").any():
            raise HraError(
                f"{rows.place(int((cells == '').argmax()))} has no {column}. Fill it in."
            )
        names, codes = np.unique(cells, return_inverse=True)
        # A folder may be named after its person, and then says nothing of the scenario.
        if column == "folder" and len(set(zip(codes, training.people, strict=True))) == len(names):
            return ["all"], 0 * codes, False
        return list(names) if len(names) > 1 else ["all"], codes, False

    def fit(self, training: Training) -> Parameters:
        settings = training.settings
        names, scenarios, is_target = self._scenarios(training)
        low, high = np.quantile(training.values, [0.25, 0.75], axis=0)
        # Outliers share the end bins. A feature that is mostly one value has no fences.
        fences = np.where(
            high > low,
            [low - _FENCE * (high - low), high + _FENCE * (high - low)],
            [training.values.min(0), training.values.max(0)],
        )
        forest = grow_forest(
            training.values.clip(*fences),
            scenarios,
            settings["trees"],
            settings["depth"],
            training.seed,
        )
        own = {
            "scenarios": names,
            "classes": training.classes,
            "fences": fences,
            "forest": forest_arrays(forest),
        }
        if is_target:
            return own | {"nets": []}
        nets = []
        for number in range(len(names)):
            training.progress(number / len(names))
            nets.append(self._net(training.take(scenarios == number)))
        return own | {"nets": nets}

    def _net(self, training: Training) -> Parameters:
        """Each class weighs the same in its loss."""
        settings, scale, count = training.settings, scaling(training.values), len(training.classes)
        sizes = np.bincount(training.labels, minlength=count)
        if (sizes > 0).sum() < 2:
            return {"layers": [], "losses": []}
        with neural.seeded_torch(training.seed, self.name) as torch:
            values, labels = (
                torch.tensor(scaled(scale, training.values)),
                torch.tensor(training.labels),
            )
            net = neural.dense(torch, (values.shape[1], settings["hidden"], count), torch.nn.Tanh)
            loss = torch.nn.CrossEntropyLoss(torch.tensor(1 / np.maximum(sizes, 1)))
            batches = [
                b
                for _ in range(settings["epochs"])
                for b in torch.randperm(len(labels)).split(_BATCH)
            ]
            waiting = iter(batches)

            def step() -> object:
                batch = next(waiting)
                return loss(net(values[batch]), labels[batch])

            optimiser = torch.optim.RMSprop(net.parameters(), settings["rate"], alpha=0.9)
            losses = neural.descend(optimiser, step, len(batches), bool)
        return scale | {"layers": neural.dense_arrays(net), "losses": losses}

    def _judged(self, net: Parameters, values: Array, count: int) -> Array:
        """A scenario that was seen with one class alone says nothing."""
        if not net["layers"]:
            return np.full((len(values), count), 1 / count)
        return np.asarray(
            softmax(neural.run_dense(net["layers"], scaled(net, values), np.tanh), axis=1)
        )

    def _votes(self, parameters: Parameters, cases: Cases) -> Array:
        require_shape(parameters["fences"], 2, cases.values.shape[1])
        votes = forest_votes(parameters["forest"], cases.values.clip(*parameters["fences"]))
        require_shape(votes, len(cases), len(parameters["nets"] or parameters["classes"]))
        return votes

    def predict(self, parameters: Parameters, cases: Cases) -> Array:
        votes = self._votes(parameters, cases)
        if not parameters["nets"]:
            return votes
        judged = np.array(
            [
                self._judged(net, cases.values, len(parameters["classes"]))
                for net in parameters["nets"]
            ]
        )
        return np.asarray(judged[votes.argmax(1), np.arange(len(cases))])

    def explain(self, training: Training, parameters: Parameters, held: HeldOut) -> list[Exhibit]:
        if not parameters["nets"]:
            return [
                Exhibit(
                    caption=(
                        "The target is the scenario, so this is the forest alone, and says nothing "
                        "of "
                        "fatigue."
                    )
                )
            ]
        names, scenarios, _ = self._scenarios(training)
        right = np.zeros(len(scenarios))
        for own, fitted in held.folds:
            picked = np.array(fitted["scenarios"])[
                self._votes(fitted, training.cases.take(own)).argmax(1)
            ]
            right[own] = picked == np.array(names)[scenarios[own]]

        def single(rest: Training, cases: Cases) -> Array:
            training.progress(0.5)
            return self._judged(self._net(rest), cases.values, len(rest.classes))

        rivals = {"a net for each scenario": held.predictions} | {
            name: held.again(learn)
            for name, learn in (
                ("one net", single),
                ("logistic regression", logistic),
                ("SVM", _svm),
            )
        }
        figures = [
            classification(training.labels, each)(np.ones(len(each))) for each in rivals.values()
        ]
        sizes = np.bincount(scenarios)
        curves = {
            n: net["losses"]
            for n, net in zip(names, parameters["nets"], strict=True)
            if len(net["losses"]) == neural.LEARNING_POINTS
        }
        epochs = np.linspace(0, training.settings["epochs"], neural.LEARNING_POINTS + 1)[1:]
        return [
            exhibit(
                "The scenario forest, held out",
                {
                    "Scenario": names,
                    "Windows": sizes,
                    "Recognised": np.bincount(scenarios, right) / sizes,
                },
            ),
            exhibit(
                "Other models on the same folds",
                {
                    "Model": list(rivals),
                    "AUC": [f["auc"] for f in figures],
                    "Accuracy": [f["accuracy"] for f in figures],
                    "F1": [f["f1"] for f in figures],
                },
            ),
            *[exhibit("Training loss", {"Epoch": epochs, **curves}, True, "Loss")] * bool(curves),
        ]

    def remarks(self, parameters: Parameters, cases: Cases, settings: Settings) -> list[Exhibit]:
        assert cases.time is not None
        periods, own = np.unique(
            np.column_stack([cases.runs, cases.time // settings["verdict"]]),
            axis=0,
            return_inverse=True,
        )
        votes, found = (
            np.array([each[own == i].mean(0) for i in range(len(periods))])
            for each in (self._votes(parameters, cases), self.predict(parameters, cases))
        )
        columns = {
            "Run": periods[:, 0].astype(int) + 1,
            "From minute": [f"{each:g}" for each in periods[:, 1] * settings["verdict"] / 60],
            "Scenario": np.array(parameters["scenarios"])[votes.argmax(1)],
            "Verdict": np.array(parameters["classes"])[found.argmax(1)],
            "Windows": np.bincount(own),
            "Mean output": found.max(1),
        }
        return [exhibit(f"A verdict every {settings['verdict'] / 60:g} minutes", columns)]


def _svm(training: Training, cases: Cases) -> Array:
    from sklearn.svm import SVC

    scale = scaling(training.values)
    model = SVC(class_weight="balanced").fit(scaled(scale, training.values), training.labels)
    margins = model.decision_function(scaled(scale, cases.values))
    return np.asarray(softmax(margins if margins.ndim > 1 else np.outer(margins, [-1, 1]), axis=1))

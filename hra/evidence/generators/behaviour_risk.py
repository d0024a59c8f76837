"""The risk of unsafe behaviour: forest screening, then a net that harmony search starts."""

from collections.abc import Sequence
from itertools import count

import numpy as np

from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.base.numbers import to_number
from hra.base.typed_lists import split_names
from hra.evidence.data import Indices
from hra.evidence.folds import folds_of
from hra.evidence.forest import grow_forest
from hra.evidence.harmony import Shape, back_propagate, harmony_search
from hra.evidence.linear import scaled, scaling
from hra.evidence.metrics import auc
from hra.evidence.protocol import (
    Cases,
    Exhibit,
    Generator,
    HeldOut,
    Parameters,
    Settings,
    Training,
    exhibit,
)
from hra.evidence.soundness import require_shape
from networks.model import Array

_SCALES = (
    ("i", "ii", "iii", "iv", "v", "vi", "vii"),
    (
        "none",
        "negligible",
        "verylow",
        "low",
        "lower",
        "moderate",
        "medium",
        "higher",
        "high",
        "veryhigh",
        "severe",
        "critical",
        "extreme",
    ),
    ("no", "false", "safe", "yes", "true", "unsafe"),
)
_SIZES_TRIED = 10


def _risk_order(classes: Sequence[str], stated: str) -> list[int] | None:
    """The rank of each class, from the least risk up, if that is stated or plain."""
    names = [fold(each).removesuffix("risk") for each in classes]
    if stated:
        scale = [fold(each).removesuffix("risk") for each in split_names(stated)]
        if not set(names) <= set(scale):
            raise HraError(
                f"The levels must name all of {listing(classes)}, from the least risk up."
            )
        return [sorted(names, key=scale.index).index(name) for name in names]
    if all(to_number(each) is not None for each in classes):
        return list(range(len(classes)))
    return next((_risk_order(classes, ",".join(s)) for s in _SCALES if set(names) <= set(s)), None)


class BehaviourRisk(Generator):
    name = "behaviour-risk"
    description = "Risk levels from survey factors: forest screening, harmony search and a net"
    defaults = {
        "levels": "",
        "trees": 100,
        "importance": 0.9,
        "memory": 100,
        "memory_rate": 0.9,
        "pitch_rate": 0.3,
        "step": 0.2,
        "improvisations": 500,
        "rate": 0.01,
        "passes": 500,
        "seeds": 5,
    }

    def fit(self, training: Training) -> Parameters:
        settings, labels = training.settings, training.labels
        order = _risk_order(training.classes, settings["levels"])
        weights = grow_forest(
            training.values, labels, settings["trees"], None, training.seed
        ).feature_importances_
        ranked = np.argsort(-weights, kind="stable")
        kept = ranked[: np.searchsorted(weights[ranked].cumsum(), settings["importance"]) + 1]
        scale = scaling(training.values[:, kept], to_range=True)
        values, random = (
            scaled(scale, training.values[:, kept]),
            np.random.default_rng(training.seed),
        )
        sizes, losses = self._sizes(training, values, random)
        shape = Shape(len(kept), int(sizes[losses.argmin()]), len(training.classes))
        start, search = harmony_search(
            lambda nets: shape.loss(nets, values, labels), shape.size, settings, random
        )
        net = self._trained(
            training, shape, start[None], values, labels, settings["passes"], random, 0.5
        )
        return scale | {
            "kept": kept,
            "gini": weights[kept],
            "sizes": sizes,
            "losses": losses,
            "hidden": shape.hidden,
            "search": search,
            "net": net[0],
            "classes": training.classes,
            "order": order,
        }

    def _trained(
        self,
        training: Training,
        shape: Shape,
        nets: Array,
        values: Array,
        labels: Indices,
        passes: int,
        random: np.random.Generator,
        done: float,
        share: float = 0.5,
    ) -> Array:
        ticks, rate = count(), training.settings["rate"]
        return back_propagate(
            shape,
            nets,
            values,
            labels,
            passes,
            rate,
            random,
            lambda: training.progress(done + share * next(ticks) / passes),
        )

    def _sizes(
        self, training: Training, values: Array, random: np.random.Generator
    ) -> tuple[Indices, Array]:
        """√(inputs + outputs) + 1 to 10, each with its loss on some of the people, held out."""
        labels, classes = training.labels, len(training.classes)
        sizes = int(np.sqrt(values.shape[1] + classes)) + np.arange(1, _SIZES_TRIED + 1)
        folds = folds_of(training)
        if len(folds) < 2:
            return sizes[:1], np.zeros(1)
        rest, widest = np.concatenate(folds[1:]), Shape(values.shape[1], int(sizes[-1]), classes)
        nets = random.uniform(-1, 1, (len(sizes), widest.size)) * widest.narrowed(sizes)
        nets = self._trained(
            training,
            widest,
            nets,
            values[rest],
            labels[rest],
            training.settings["passes"],
            random,
            0,
        )
        return sizes, widest.loss(nets, values[folds[0]], labels[folds[0]])

    def _posed(self, parameters: Parameters, cases: Cases) -> tuple[Shape, Array]:
        shape = Shape(len(parameters["kept"]), parameters["hidden"], len(parameters["classes"]))
        return shape, scaled(parameters, cases.values[:, parameters["kept"]])

    def predict(self, parameters: Parameters, cases: Cases) -> Array:
        shape, values = self._posed(parameters, cases)
        require_shape(parameters["net"], shape.size)
        return np.asarray(shape.forward(np.array([parameters["net"]]), values)[1][0])

    def explain(self, training: Training, parameters: Parameters, held: HeldOut) -> list[Exhibit]:
        names, search = [training.cases.names[i] for i in parameters["kept"]], parameters["search"]
        stride = -(-len(search) // 50)
        return [
            exhibit(
                "Inputs that the forest kept",
                {"Input": names, "Gini importance": parameters["gini"]},
            ),
            exhibit(
                f"Hidden sizes tried; {parameters['hidden']} was chosen",
                {"Hidden units": parameters["sizes"], "Held-out loss": parameters["losses"]},
                True,
            ),
            exhibit(
                "Harmony search",
                {"Improvisation": range(1, len(search) + 1, stride), "Best loss": search[::stride]},
                True,
            ),
            *self._compared(training, held),
            *[
                Exhibit(
                    caption=(
                        "Cases cannot be ranked until the levels' order is given: --set "
                        "levels=A,B,C."
                    )
                )
            ]
            * (parameters["order"] is None),
        ]

    def _compared(self, training: Training, held: HeldOut) -> list[Exhibit]:
        """Each loss that the search works out buys plain back-propagation one more pass."""
        settings, seeds = training.settings, training.settings["seeds"]
        budget = settings["memory"] + settings["improvisations"] + settings["passes"]
        predictions = np.zeros((2, seeds, *held.predictions.shape))
        for number, (own, parameters) in enumerate(held.folds):
            present = [training.classes.index(name) for name in parameters["classes"]]
            rest = np.setdiff1d(np.arange(len(training.labels)), own)
            shape, values = self._posed(parameters, training.cases)
            known, labels = values[rest], np.searchsorted(present, training.labels[rest])
            random = np.random.default_rng([training.seed, number])

            def loss(nets: Array, s: Shape = shape, x: Array = known, y: Indices = labels) -> Array:
                return s.loss(nets, x, y)

            searched = np.array(
                [harmony_search(loss, shape.size, settings, random)[0] for _ in range(seeds)]
            )
            starts = (
                (searched, settings["passes"]),
                (random.uniform(-1, 1, searched.shape), budget),
            )
            for way, (nets, passes) in enumerate(starts):
                share = 0.5 / len(held.folds)
                nets = self._trained(
                    training,
                    shape,
                    nets,
                    known,
                    labels,
                    passes,
                    random,
                    (2 * number + way) * share,
                    share,
                )
                predictions[way][np.ix_(np.arange(seeds), own, np.array(present))] = shape.forward(
                    nets, values[own]
                )[1]
        areas = np.array([[auc(training.labels, each) for each in way] for way in predictions])
        columns = {
            "Start": ["harmony search", "plain back-propagation"],
            "Mean AUC": areas.mean(1),
            "Lowest": areas.min(1),
            "Highest": areas.max(1),
            "Mean accuracy": (predictions.argmax(-1) == training.labels).mean((1, 2)),
        }
        return [
            exhibit(
                f"Held out, over {seeds} seeds, with {budget:,} passes over the data each", columns
            )
        ]

    def remarks(self, parameters: Parameters, cases: Cases, settings: Settings) -> list[Exhibit]:
        if parameters["order"] is None:
            return []
        found = self.predict(parameters, cases)
        risk = found @ parameters["order"] + 1
        ranked = np.argsort(-risk, kind="stable")
        columns = {
            "Rank": range(1, len(ranked) + 1),
            "Line": cases.rows.lines[ranked],
            "Likeliest level": np.array(parameters["classes"])[found.argmax(1)[ranked]],
            "Expected level, from 1": risk[ranked],
        }
        return [exhibit("Cases that need attention, the most first", columns)]

"""The risk of unsafe behaviour: forest screening, then a net that harmony search starts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.special import softmax

from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.base.numbers import to_number
from hra.base.parameters import Ask
from hra.base.records import Record
from hra.base.typed_lists import split_names
from hra.evidence.data import Indices
from hra.evidence.exhibits import Exhibit, exhibit
from hra.evidence.linear import outputs_of, require_shape, scaled, scaling
from hra.evidence.protocol import Cases, Generator, HeldOut, Learnt, SettingValues, Training
from hra.evidence.settings import Choose, Count, Rate, Share
from hra.evidence.validation import auc, folds_of
from networks.model import Array

_BATCH = 32
_SCALES = (
    "i, ii, iii, iv, v, vi, vii",
    "none, negligible, very low, low, lower, moderate, medium, higher, high, very high, severe, "
    "critical, extreme",
    "no, false, safe, yes, true, unsafe",
)
_UNRANKED = "Cases cannot be ranked until the levels' order is given: --set levels=A,B,C."
_SIZES_TRIED, _LOOKS = 10, 16
_PATIENCE, _FEWEST_PASSES = 3, 50


@dataclass(frozen=True)
class Shape:
    """Every method takes a vector of weights for each of several nets."""

    inputs: int
    hidden: int
    outputs: int

    @property
    def size(self) -> int:
        return (self.inputs + 1) * self.hidden + (self.hidden + 1) * self.outputs

    def layers(self, nets: Array) -> tuple[Array, Array]:
        """Views, with the biases as their last rows."""
        cut = (self.inputs + 1) * self.hidden
        return (
            nets[:, :cut].reshape(len(nets), -1, self.hidden),
            nets[:, cut:].reshape(len(nets), -1, self.outputs),
        )

    def forward(self, nets: Array, values: Array) -> tuple[Array, Array]:
        first, second = self.layers(nets)
        hidden = np.tanh(values @ first[:, :-1] + first[:, -1:])
        return hidden, softmax(hidden @ second[:, :-1] + second[:, -1:], axis=-1)

    def loss(self, nets: Array, values: Array, labels: Indices) -> Array:
        """Mean cross-entropy."""
        right = self.forward(nets, values)[1][:, np.arange(len(labels)), labels]
        return np.asarray(-np.log(np.maximum(right, 1e-300)).mean(1))

    def gradient(self, nets: Array, values: Array, labels: Indices) -> Array:
        """Of the cross-entropy summed over the cases."""
        hidden, errors = self.forward(nets, values)
        errors[:, np.arange(len(labels)), labels] -= 1
        inner = errors @ self.layers(nets)[1][:, :-1].mT * (1 - hidden**2)
        parts = (values.T @ inner, inner.sum(1), hidden.mT @ errors, errors.sum(1))
        return np.hstack([part.reshape(len(nets), -1) for part in parts])

    def narrowed(self, sizes: Indices) -> Array:
        """For each size a mask that keeps the weights of so many hidden units."""
        masks = np.ones((len(sizes), self.size))
        for size, first, second in zip(sizes, *self.layers(masks), strict=True):
            first[:, size:] = second[size:-1] = 0
        return masks


@dataclass(frozen=True)
class NetTrainer:
    """For nets of one shape, on one set of cases."""

    shape: Shape
    values: Array
    labels: Indices
    settings: SettingValues
    random: np.random.Generator

    def search(self) -> tuple[Array, list[float]]:
        loss = partial(self.shape.loss, values=self.values, labels=self.labels)
        return harmony_search(loss, self.shape.size, self.settings, self.random)

    def descend(self, nets: Array, passes: int, progress: Callable[[float], object]) -> Array:
        """Back-propagation, at a rate for each case. A unit whose weights are all 0 stays idle."""
        nets, count, rate = nets.copy(), len(self.labels), self.settings["rate"]
        for number in range(passes):
            progress(number / passes)
            for batch in np.array_split(self.random.permutation(count), -(-count // _BATCH)):
                nets -= rate * self.shape.gradient(nets, self.values[batch], self.labels[batch])
        return nets


def harmony_search(
    loss: Callable[[Array], Array], size: int, settings: SettingValues, random: np.random.Generator
) -> tuple[Array, list[float]]:
    """The best vector within ±1, and the best loss after each improvisation."""
    memory = random.uniform(-1, 1, (settings["memory"], size))
    losses, best = np.concatenate([loss(net[None]) for net in memory]), []
    for _ in range(settings["improvisations"]):
        recalled = memory[random.integers(len(memory), size=size), np.arange(size)]
        recall, tune, step, fresh = random.random((4, size))
        recalled += (tune < settings["pitch_rate"]) * settings["step"] * (2 * step - 1)
        new = np.where(recall < settings["memory_rate"], recalled.clip(-1, 1), 2 * fresh - 1)
        if (new_loss := loss(new[None])[0]) < losses[worst := losses.argmax()]:
            memory[worst], losses[worst] = new, new_loss
        best.append(float(losses.min()))
    return memory[losses.argmin()], best


def _risk_order(classes: Sequence[str], stated: str) -> list[int] | None:
    """The rank of each class, from the least risk up, if that is stated or plain."""
    if not stated and all(to_number(name) is not None for name in classes):
        return list(range(len(classes)))
    names = [fold(name).removesuffix("risk") for name in classes]
    for text in [stated] if stated else _SCALES:
        scale = [fold(level).removesuffix("risk") for level in split_names(text)]
        if set(names) <= set(scale):
            return [sorted(names, key=scale.index).index(name) for name in names]
    if stated:
        raise HraError(f"The levels must name all of {listing(classes)}, from the least risk up.")
    return None


def _part(training: Training, number: int, count: int) -> Callable[[float], object]:
    """The progress of one of so many equal parts of the work."""
    return lambda share: training.progress((number + share) / count)


class BehaviourRisk(Generator):
    name = "behaviour-risk"
    description = "Risk levels from survey factors: forest screening, harmony search and a net"
    competes = True

    class Settings(Record):
        choose: Choose = "best"
        levels: Annotated[str, Ask(separator=",")] = Field(
            "", description="The classes from the least risk up, as A,B,C."
        )
        trees: Count = Field(100, description="In the forest that screens the factors.")
        importance: Share = Field(0.9, description="The share that the kept factors must hold.")
        memory: Count = Field(100, description="How many nets harmony search remembers.")
        memory_rate: Share = Field(0.9, description="How often a weight comes from the memory.")
        pitch_rate: Share = Field(0.3, description="How often such a weight is adjusted.")
        step: float = Field(0.2, ge=0, le=2, description="The largest adjustment. Weights are ±1.")
        improvisations: Count = Field(500, description="How many new nets the search tries.")
        rate: Rate = 0.01
        passes: Count = Field(500, description="The most of back-propagation over the data.")
        seeds: Count = Field(5, description="How often the card repeats its comparison.")

    def fit(self, training: Training) -> Learnt:
        from sklearn.ensemble import RandomForestClassifier

        settings, labels = training.settings, training.labels
        order = _risk_order(training.classes, settings["levels"])
        forest = RandomForestClassifier(settings["trees"], random_state=training.seed)
        weights = forest.fit(training.values, labels).feature_importances_
        ranked = np.argsort(-weights, kind="stable")
        kept = ranked[: np.searchsorted(weights[ranked].cumsum(), settings["importance"]) + 1]
        scale = scaling(training.values[:, kept], to_range=True)
        values = scaled(scale, training.values[:, kept])
        random = np.random.default_rng(training.seed)
        sizes, losses, passes = self._sizes(training, values, random)
        shape = Shape(len(kept), int(sizes[losses.argmin()]), len(training.classes))
        trainer = NetTrainer(shape, values, labels, settings, random)
        start, search = trainer.search()
        (net,) = trainer.descend(start[None], passes, _part(training, 1, 2))
        return scale | {
            "kept": kept,
            "gini": weights[kept],
            "sizes": sizes,
            "losses": losses,
            "hidden": shape.hidden,
            "passes": passes,
            "search": search,
            "net": net,
            "classes": training.classes,
            "order": order,
        }

    def _sizes(
        self, training: Training, values: Array, random: np.random.Generator
    ) -> tuple[Indices, Array, int]:
        """√(inputs + outputs) + 1 to 10, each with its loss on some of the people, held out. That
        is after the number of passes at which they do best, since more only learn the noise."""
        labels, classes, most = training.labels, len(training.classes), training.settings["passes"]
        sizes = int(np.sqrt(values.shape[1] + classes)) + np.arange(1, _SIZES_TRIED + 1)
        folds = folds_of(training)
        if len(folds) < 2:
            return sizes[:1], np.zeros(1), most
        rest, widest = np.concatenate(folds[1:]), Shape(values.shape[1], int(sizes[-1]), classes)
        nets = random.uniform(-1, 1, (len(sizes), widest.size)) * widest.narrowed(sizes)
        trainer = NetTrainer(widest, values[rest], labels[rest], training.settings, random)
        losses: dict[int, Array] = {}
        for before, passes in pairwise(
            np.unique([0, *np.geomspace(1, most, _LOOKS).round()]).astype(int)
        ):
            training.progress(before / most / 2)
            nets = trainer.descend(nets, passes - before, bool)
            losses[int(passes)] = widest.loss(nets, values[folds[0]], labels[folds[0]])
            best = min(losses, key=lambda count: losses[count].mean())
            if passes > _PATIENCE * best + _FEWEST_PASSES:
                break
        return sizes, losses[best], best

    def _posed(self, parameters: Learnt, cases: Cases) -> tuple[Shape, Array]:
        shape = Shape(len(parameters["kept"]), parameters["hidden"], len(parameters["classes"]))
        return shape, scaled(parameters, cases.values[:, parameters["kept"]])

    def predict(self, parameters: Learnt, cases: Cases) -> Array:
        shape, values = self._posed(parameters, cases)
        require_shape(parameters["net"], shape.size)
        return np.asarray(shape.forward(np.array([parameters["net"]]), values)[1][0])

    def explain(self, training: Training, parameters: Learnt, held: HeldOut) -> list[Exhibit]:
        names, search = [training.cases.names[i] for i in parameters["kept"]], parameters["search"]
        stride = -(-len(search) // 50)
        kept = {"Input": names, "Gini importance": parameters["gini"]}
        sizes = {"Hidden units": parameters["sizes"], "Held-out loss": parameters["losses"]}
        best = {"Improvisation": range(1, len(search) + 1, stride), "Best loss": search[::stride]}
        exhibits = [
            exhibit("Inputs that the forest kept", kept),
            exhibit(f"Hidden sizes tried; {parameters['hidden']} was chosen", sizes, plot=True),
            exhibit("Harmony search", best, plot=True),
            self._compared(training, held),
        ]
        return exhibits if parameters["order"] else [*exhibits, Exhibit(caption=_UNRANKED)]

    def _compared(self, training: Training, held: HeldOut) -> Exhibit:
        """Each loss that the search works out buys plain back-propagation one more pass."""
        settings, seeds = training.settings, training.settings["seeds"]
        usual = int(np.median([parameters["passes"] for _, parameters in held.folds]))
        budget = settings["memory"] + settings["improvisations"] + usual
        predictions = np.zeros((2, seeds, *held.predictions.shape))
        for number, (rows, parameters) in enumerate(held.folds):
            present = np.array([training.classes.index(name) for name in parameters["classes"]])
            rest = np.setdiff1d(np.arange(len(training.labels)), rows)
            shape, values = self._posed(parameters, training.cases)
            labels = np.searchsorted(present, training.labels[rest])
            random = np.random.default_rng([training.seed, number])
            trainer = NetTrainer(shape, values[rest], labels, settings, random)
            searched = np.array([trainer.search()[0] for _ in range(seeds)])
            plain = random.uniform(-1, 1, searched.shape)
            cells = np.ix_(np.arange(seeds), rows, present)
            for way, (starts, passes) in enumerate([(searched, usual), (plain, budget)]):
                progress = _part(training, 2 * number + way, 2 * len(held.folds))
                nets = trainer.descend(starts, passes, progress)
                predictions[way][cells] = shape.forward(nets, values[rows])[1]
        areas = np.array([[auc(training.labels, run) for run in way] for way in predictions])
        columns = {
            "Start": ["harmony search", "plain back-propagation"],
            "Mean AUC": areas.mean(1),
            "Lowest": areas.min(1),
            "Highest": areas.max(1),
            "Mean accuracy": (predictions.argmax(-1) == training.labels).mean((1, 2)),
        }
        caption = f"Held out, over {seeds} seeds, with {budget:,} passes over the data each"
        return exhibit(caption, columns)

    def remarks(self, parameters: Learnt, cases: Cases, settings: SettingValues) -> list[Exhibit]:
        if parameters["order"] is None:
            return []
        outputs = outputs_of(self, parameters, cases)
        risk = outputs @ parameters["order"] + 1
        ranked = np.argsort(-risk, kind="stable")
        columns = {
            "Rank": range(1, len(ranked) + 1),
            "Line": cases.rows.lines[ranked],
            "Likeliest level": np.array(parameters["classes"])[outputs.argmax(1)[ranked]],
            "Expected level, from 1": risk[ranked],
        }
        return [exhibit("Cases that need attention, the most first", columns)]

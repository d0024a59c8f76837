"""What a generator is. Reading, validation, calibration and slicing are done for it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel

from hra.base.records import Record
from hra.evidence.data import Data, Indices
from hra.evidence.exhibits import Exhibit
from networks.model import Array

SettingValues = Mapping[str, Any]
Learnt = dict[str, Any]


@dataclass(frozen=True)
class Windows:
    """Features of stretches of one run: the rows `first` to `last`, up to the time `end`."""

    names: tuple[str, ...]
    values: Array
    first: Indices
    last: Indices
    end: Array
    columns: tuple[str, ...]


@dataclass(frozen=True)
class Cases:
    """A row of `values` for each case, with none missing. The cases of a run stand together, in
    order. `rows` has the data's row at which each ends. `time` counts from its run's start."""

    names: tuple[str, ...]
    values: Array
    runs: Indices
    rows: Data
    time: Array | None = None

    def __len__(self) -> int:
        return len(self.values)

    def take(self, chosen: NDArray[Any]) -> "Cases":
        time = None if self.time is None else self.time[chosen]
        rows = self.rows.take(chosen)
        return Cases(self.names, self.values[chosen], self.runs[chosen], rows, time)

    def as_one_run(self, values: ArrayLike, row: int = 0) -> "Cases":
        """Cases with other values, all on one of these rows."""
        numbers = np.array(values, dtype=float)
        copies = self.take(np.full(len(numbers), row))
        return replace(copies, values=numbers, runs=np.zeros(len(numbers), int))

    def by_run(self) -> list[Indices]:
        return np.split(np.arange(len(self)), np.flatnonzero(np.diff(self.runs)) + 1)


@dataclass(frozen=True)
class Training:
    """`labels` are positions in `classes`; for a regressor, a column of numbers for each.

    `progress` takes the share of this fit that is done. Of one that `is_brief`, only the
    predictions will be used.
    """

    cases: Cases
    labels: NDArray[Any]
    classes: tuple[str, ...]
    people: Indices
    target: str
    settings: SettingValues
    seed: int
    progress: Callable[[float], object]
    is_brief: bool = False

    @property
    def values(self) -> Array:
        return self.cases.values

    def take(self, chosen: NDArray[Any]) -> "Training":
        cases = self.cases.take(chosen)
        return replace(self, cases=cases, labels=self.labels[chosen], people=self.people[chosen])


Learner = Callable[[Training, Cases], Array]


@dataclass(frozen=True)
class HeldOut:
    """Each fold's held-out cases with the parameters that were fitted without them, and the pooled
    `predictions`. `again` gives those of another learner, on the same folds."""

    folds: Sequence[tuple[Indices, Learnt]]
    predictions: Array
    again: Callable[[Learner], Array]


class Generator:
    """Subclass it, give it a name and a description, and write `fit` and `predict`.

    `Settings` is a pydantic model, with a default for each field. `defaults` is short for one: each
    of its entries is a field of that value's type. The methods get the values as a mapping.

    >>> class Shares(hra.Generator):
    ...     name, description = "shares", "How common each class is"
    ...     def fit(self, training):
    ...         shares = pd.Series(training.labels).value_counts(normalize=True)
    ...         return {"shares": shares.sort_index().tolist()}
    ...     def predict(self, parameters, cases):
    ...         return [parameters["shares"]] * len(cases.values)
    >>> survey = pd.read_csv("unsafe-behaviour/survey.csv")
    >>> hra.train(Shares(), survey, "risk", "worker").card.beats_constant
    False
    """

    name: ClassVar[str]
    description: ClassVar[str]
    Settings: ClassVar[type[BaseModel]] = Record
    defaults: SettingValues = {}
    # Its prediction for a case already holds all the earlier cases of the run.
    accumulates: ClassVar[bool] = False
    # Its verdict cannot turn back as an input goes on beyond the training range.
    is_monotone: ClassVar[bool] = False
    # It gives way to the linear model where that does better, unless its setting `choose` is paper.
    competes: ClassVar[bool] = False
    # The file beside its module in which it comes fitted, for two classes of which one is adverse.
    shipped: ClassVar[str] = ""

    def fit(self, training: Training) -> Learnt:
        """Numbers, text, arrays, and lists and dicts of them. They are stored as JSON."""
        raise NotImplementedError

    def predict(self, parameters: Learnt, cases: Cases) -> Array:
        """A probability for each case and class, from that case and earlier ones alone."""
        raise NotImplementedError

    def windows(self, run: Data, settings: SettingValues) -> Windows | None:
        """None makes each row a case, and each usable column an input."""
        return None

    def guarded(self, parameters: Learnt, cases: Cases, logs: Array) -> Array:
        """The calibrated log-likelihoods, after any rule for what training cannot teach."""
        return logs

    def explain(self, training: Training, parameters: Learnt, held: HeldOut) -> list[Exhibit]:
        """For the model card."""
        return []

    def remarks(self, parameters: Learnt, cases: Cases, settings: SettingValues) -> list[Exhibit]:
        """On the cases that it was applied to."""
        return []

    def rule(self, settings: SettingValues, data: Data) -> "Rule | None":
        """How it judges without training, if it can."""
        return None


class Regressor(Generator):
    """Predicts numbers. Cut-points on its first scale make the classes.

    >>> class Mean(hra.Regressor):
    ...     name, description = "mean", "The mean score"
    ...     def fit(self, training):
    ...         return {"mean": training.labels.mean(0)}
    ...     def predict(self, parameters, cases):
    ...         return [parameters["mean"]] * len(cases.values)
    """

    def with_target(self, data: Data, target: str) -> Data:
        """With that column, where the data lacks it and the generator can work it out."""
        return data

    def outputs(self, data: Data, target: str, settings: SettingValues) -> list[str]:
        """The columns that it predicts."""
        return [target]

    def scales(self, outputs: Sequence[str], values: Array) -> dict[str, Array]:
        return dict(zip(outputs, values.T, strict=True))

    def first_scale(self, outputs: Sequence[str], values: Array) -> Array:
        return next(iter(self.scales(outputs, values).values()))

    def repeats_outputs(self, column: str) -> bool:
        return False


@dataclass(frozen=True)
class Rule:
    """`scores` has a row for each case. `pool` makes those of a slice one, and `judge` turns that
    into a class and a likelihood for each class; by default it takes them for log-likelihoods. If
    it `adds_up`, a missing case could only have raised the class."""

    classes: tuple[str, ...]
    scores: Callable[[Cases], Array]
    judge: Callable[[Array], tuple[int, Array]] = lambda logs: (int(logs.argmax()), np.exp(logs))
    pool: Callable[[Array], Array] = lambda scores: scores.mean(axis=0)
    columns: tuple[str, ...] = ()
    remarks: Callable[[Cases], list[Exhibit]] = lambda _: []
    adds_up: bool = False

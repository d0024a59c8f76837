"""Training a generator: validation on people held out, calibration, and the final fit."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from typing import Annotated, Any

import numpy as np
from threadpoolctl import threadpool_limits

from hra.base.errors import HraError
from hra.base.parameters import Ask
from hra.base.public import public
from hra.evidence import validation
from hra.evidence.arguments import DataPath, GivenSettings, Synthetic
from hra.evidence.calibration import Calibration, Spread, calibrate, calibration_curve, spread_of
from hra.evidence.contest import LINEAR, PAPER, Contest, by_linear, with_linear_winner
from hra.evidence.data import Indices, Mask
from hra.evidence.exhibits import Exhibit, exhibit
from hra.evidence.fitted import Card, Figures, Fitted, Witness
from hra.evidence.generated import unnamed
from hra.evidence.labelled import Labelled, labelled
from hra.evidence.persistence import Autocorrelation, autocorrelation
from hra.evidence.protocol import Cases, Generator, HeldOut, Learnt, Regressor
from hra.evidence.reading import Reading, read_data
from hra.evidence.registry import GENERATORS
from hra.evidence.settings import settled
from hra.evidence.validation import fit_as_stored, folds_of, pooled, predicted, without
from hra.tables.frames import as_path
from networks.engine.execute import Progress
from networks.model import Array

_WITNESSES = 24
_NUMBERS_AT_ONCE = 4_000_000
_LARGEST_SEED = 2**31
_PERSON_HELP = "The column that says whose a row is. Or: file, folder, line."


@public
def train(
    generator: Annotated[str | Generator, Ask(help="See: hra evidence list")],
    data: DataPath,
    target: Annotated[str, Ask("Target", "The column of labels.", flag="--target", metavar="COL")],
    person: Annotated[str, Ask("Person", _PERSON_HELP, flag="--person", metavar="COL")],
    ignore: Annotated[
        Sequence[str], Ask("Leave out", "Columns to leave out.", metavar="COL,COL", commas=True)
    ] = (),
    settings: GivenSettings = None,
    seed: int = 1,
    reading: Reading | None = None,
    synthetic: Synthetic = False,
    progress: Progress | None = None,
) -> Fitted:
    """`person` names the column by which cases are held out together.

    >>> survey = pd.read_csv("unsafe-behaviour/survey.csv")[["worker", "risk taking", "risk"]]
    >>> fitted = hra.train("logged-value", survey, target="risk", person="worker", synthetic=True)
    >>> fitted.classes
    ('I', 'II', 'III', 'IV')
    """
    learner = GENERATORS.load(generator) if isinstance(generator, str) else generator
    if not 0 <= seed < _LARGEST_SEED:
        raise HraError(f"The seed runs from 0 to {_LARGEST_SEED - 1:,}.")
    chosen = settled(learner, settings or {})
    parts = read_data(data, reading or Reading(), [target])
    examples = labelled(learner, parts, target, person, ignore, chosen, as_path(data).name)
    # Sums in several threads differ from run to run in their last digits.
    with threadpool_limits(1):
        trainer = _Trainer(learner, examples, seed, progress)
        parameters, calibration, card = trainer.run()
        witness = trainer.witness(parameters)
    sources = tuple(dict.fromkeys(source for part in parts for source in part.sources))
    return Fitted(
        generator=learner.name,
        settings=dict(chosen),
        seed=seed,
        # Of several recordings, each is likely to be named after its person.
        sources=unnamed(sources) if len(sources) > 1 else sources,
        target=examples.training.target,
        person=examples.person,
        classes=examples.training.classes,
        inputs=examples.inputs,
        calibration=calibration,
        card=card,
        software={name: version(name) for name in ("hra", "numpy", "scikit-learn")},
        synthetic=synthetic or any(part.is_simulated for part in parts),
        parameters=parameters,
        witness=witness,
    )


def stage(progress: Progress | None, count: int, number: int) -> Callable[[float], None]:
    """Begins one of so many equal stages. What it returns takes the share of it that is done."""

    def report(share: float) -> None:
        if progress:
            progress(int(100 * (number + share)), 100 * count)

    report(0)
    return report


def _models_exhibit(models: dict[str, Figures], choices: list[str], winner: str) -> Exhibit:
    key, label = ("auc", "AUC") if "auc" in models[winner] else ("r2", "R²")
    columns = {"Model": list(models), label: [figures[key] for figures in models.values()]}
    if not choices:
        return exhibit(
            f"Each model on the same folds; {winner} gives the evidence, as asked", columns
        )
    won = {"Folds in which it was chosen": list(map(choices.count, models))}
    return exhibit(f"Each model on the same folds; {winner} gives the evidence", columns | won)


class _Trainer:
    def __init__(
        self, generator: Generator, examples: Labelled, seed: int, progress: Progress | None
    ) -> None:
        self.generator, self.examples = generator, examples
        self.training = replace(examples.training, seed=seed)
        self.is_regressor = isinstance(generator, Regressor)
        self.folds = folds_of(self.training)
        if len(self.folds) < 2:
            raise HraError("There are too few cases of any one class to hold some out.")
        self._stage = partial(stage, progress, len(self.folds) + 4)
        self.models: list[tuple[Indices, Learnt, Indices]] = []

    def _predict(self, parameters: Learnt, cases: Cases, present: Indices) -> Array:
        output = np.zeros((len(cases), len(self.training.classes)))
        output[:, present] = (
            predicted(self.generator, parameters, cases, len(present)) if parameters else 1
        )
        return output

    def _scores(self, predictions: Array) -> tuple[Array, Array]:
        """A regressor's first scale: as it truly was, and as predicted."""
        assert isinstance(self.generator, Regressor)
        first = partial(self.generator.first_scale, self.training.classes)
        return first(self.training.labels), first(predictions)

    def _measures(self, predictions: Array) -> validation.Measures:
        if self.is_regressor:
            return validation.regression(*self._scores(predictions))
        return validation.classification(self.training.labels, predictions)

    def _figures(self, predictions: Array) -> Figures:
        return dict(self._measures(predictions)(np.ones(len(predictions))))

    def run(self) -> tuple[Learnt, Calibration | Spread, Card]:
        training, count, seed = self.training, len(self.folds), self.training.seed
        predictions = np.zeros((len(training.labels), len(training.classes)))
        for number, held in enumerate(self.folds):
            rest, present = without(replace(training, progress=self._stage(number)), held)
            can_learn = self.is_regressor or len(present) > 1
            model = fit_as_stored(self.generator, rest) if can_learn else {}
            self.models.append((held, model, present))
            predictions[held] = self._predict(model, training.cases.take(held), present)
        parameters = fit_as_stored(self.generator, replace(training, progress=self._stage(count)))
        labels, people = training.labels, len(set(training.people))
        paper, linear = predictions, pooled(training, self.folds, by_linear)
        fitted_folds = [(held, model) for held, model, _ in self.models if model]
        own, winner, models, exhibits = paper, "", {}, list[Exhibit]()
        if self.generator.competes:
            models = {PAPER: self._figures(paper), LINEAR: self._figures(linear)}
            winner, predictions, choices = self._compete(paper, linear, self._stage(count + 1))
            exhibits.append(_models_exhibit(models, choices, winner))
        if winner == LINEAR:
            own, parameters = linear, with_linear_winner(parameters, training)
        # The outputs of two models are not on one scale, so the winner's own are calibrated.
        calibration: Calibration | Spread
        if self.is_regressor:
            calibration, constant = spread_of(*self._scores(own)), labels.mean(0)
            exhibits += self._by_scale(predictions, linear)
        else:
            calibration = calibrate(labels, own, people)
            constant = np.array(calibration.shares)
            exhibits += self._by_class(predictions)
        importance = self._importance(predictions, self._stage(count + 2))
        last_stage = replace(training, progress=self._stage(count + 3))
        held_out = HeldOut(fitted_folds, paper, partial(pooled, last_stage, self.folds))
        exhibits += self.generator.explain(last_stage, parameters, held_out)
        card = Card(
            validation=f"{count} stratified folds of whole people, by {self.examples.person}",
            cases=len(labels),
            people=people,
            metrics=self._figures(predictions),
            intervals=validation.intervals(self._measures(predictions), training.people, seed),
            baseline={
                "constant": self._figures(np.tile(constant, (len(labels), 1))),
                "linear": self._figures(linear),
            },
            left_out=self.examples.left_out,
            importance=importance,
            exhibits=tuple(exhibits),
            notes=tuple(self.examples.notes),
            autocorrelation=self._autocorrelation(own, calibration),
            models=models,
            winner=winner,
        )
        return parameters, calibration, card

    def _compete(
        self, paper: Array, linear: Array, progress: Callable[[float], None]
    ) -> tuple[str, Array, list[str]]:
        """The winner on all people; and the predictions of each fold's own winner, with those."""
        if self.training.settings["choose"] == "paper":
            return PAPER, paper, []
        key = "r2" if self.is_regressor else "auc"

        def figure(predictions: Array, weights: Array) -> float:
            # Most steps of a run come before any trouble, and how they are ranked says little.
            if self.generator.accumulates:
                return self._log_score(predictions, weights > 0)
            return self._measures(predictions)(weights)[key]

        training = replace(self.training, progress=progress)
        contest = Contest(self.generator, training, self.folds, paper, linear, figure)
        predictions, choices = paper.copy(), []
        for number, is_linear in enumerate(contest.linear_wins_without()):
            held, model, present = self.models[number]
            choices.append(LINEAR if is_linear else PAPER)
            if is_linear and model:
                predictions[held] = linear[held]
                model = with_linear_winner(model, without(training, held)[0])
                self.models[number] = held, model, present
        return LINEAR if contest.linear_wins else PAPER, predictions, choices

    def _log_score(self, predictions: Array, counted: Mask) -> float:
        """The mean logarithm of the calibrated probability of the true class."""
        labels, people = self.training.labels[counted], len(set(self.training.people[counted]))
        logs = calibrate(labels, predictions[counted], people).log_posteriors(predictions[counted])
        return float(logs[np.arange(len(labels)), labels].mean())

    def _autocorrelation(
        self, predictions: Array, calibration: Calibration | Spread
    ) -> Autocorrelation:
        if isinstance(calibration, Spread):
            truth, scores = self._scores(predictions)
            return autocorrelation(scores[:, None], truth, self.training.cases.runs)
        logs = calibration.log_likelihoods(predictions)
        truth = np.eye(logs.shape[1])[self.training.labels]
        return autocorrelation(logs - logs.mean(1)[:, None], truth, self.training.cases.runs)

    def witness(self, parameters: Learnt) -> Witness | None:
        """None for a plug-in whose output rests on more than the inputs' values."""
        cases, every = self.training.cases, np.arange(len(self.training.classes))
        # Each input is that of another case, so that no row is a person's.
        size = _WITNESSES, len(cases.names)
        rows = np.random.default_rng(self.training.seed).integers(len(cases), size=size)
        values = np.take_along_axis(cases.values, rows, axis=0)
        first, *others = (
            self._predict(parameters, cases.as_one_run(values, row), every)
            for row in (0, len(cases) // 2, -1)
        )
        witness = Witness(values=values.tolist(), outputs=first.tolist())
        return witness if all(map(witness.agrees, others)) else None

    def _by_class(self, predictions: Array) -> list[Exhibit]:
        training = self.training
        table = validation.confusion(training.labels, predictions)
        counts = dict(zip((f"→ {c}" for c in training.classes), table.T.astype(int), strict=True))
        figures = {name.capitalize(): column for name, column in validation.by_class(table).items()}
        classes: dict[str, Any] = {"Class": training.classes}
        return [
            exhibit("Confusion matrix: true class → predicted", classes | counts),
            exhibit("By class", classes | figures),
            calibration_curve(training.labels, predictions, training.people, self.folds),
        ]

    def _by_scale(self, predictions: Array, linear: Array) -> list[Exhibit]:
        assert isinstance(self.generator, Regressor)
        scales = partial(self.generator.scales, self.training.classes)
        truth, model, plain = map(scales, (self.training.labels, predictions, linear))
        ones = np.ones(len(predictions))
        ours = [validation.regression(truth[name], model[name])(ones) for name in truth]
        theirs = [validation.regression(truth[name], plain[name])(ones) for name in truth]
        first = next(iter(truth))
        fifths = np.array_split(np.argsort(model[first]), min(5, len(ones)))
        stated, came = ([scale[first][rows].mean() for rows in fifths] for scale in (model, truth))
        columns = {
            "Scale": list(truth),
            "Mean absolute error": [figures["mae"] for figures in ours],
            "R²": [figures["r2"] for figures in ours],
            "R² of ridge": [figures["r2"] for figures in theirs],
        }
        curve = {"Predicted": stated, "True": came, "Ideal": stated}
        caption = f"Calibration: mean {first} by fifths"
        return [exhibit("By scale", columns), exhibit(caption, curve, plot=True)]

    def _importance(self, predictions: Array, progress: Callable[[float], None]) -> Figures:
        """How much the headline figure falls when a column is shuffled among the held-out cases."""
        inputs = self.examples.inputs
        columns = list(dict.fromkeys(input_.column for input_ in inputs))
        random = np.random.default_rng(self.training.seed)
        shuffled = np.zeros((len(columns), *predictions.shape))
        for number, (held, parameters, present) in enumerate(self.models):
            cases, order = self.training.cases.take(held), random.permutation(len(held))
            size = cases.values.size + len(held) * len(cases.rows.cells)
            at_once = max(1, _NUMBERS_AT_ONCE // size)
            for start in range(0, len(columns), at_once):
                progress((number + start / len(columns)) / len(self.models))
                batch = columns[start : start + at_once]
                masks = np.array([[input_.column == name for input_ in inputs] for name in batch])
                values = np.where(masks[:, None], cases.values[order], cases.values)
                runs = cases.runs + (cases.runs.max() + 1) * np.arange(len(batch))[:, None]
                copies = cases.take(np.tile(np.arange(len(held)), len(batch)))
                copies = replace(copies, values=np.concatenate(values), runs=runs.ravel())
                output = self._predict(parameters, copies, present)
                shuffled[start : start + at_once, held] = output.reshape(len(batch), len(held), -1)
        key = "r2" if self.is_regressor else "auc"
        whole = self._figures(predictions)[key]
        falls = {c: whole - self._figures(s)[key] for c, s in zip(columns, shuffled, strict=True)}
        return dict(sorted(falls.items(), key=lambda pair: -pair[1]))

"""Physical fatigue from wearables: one score, a normal for each class, memberships and zones."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product, starmap
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field
from scipy.special import ndtr, softmax

from hra.base.records import Record
from hra.evidence.adverse import adverse_class
from hra.evidence.data import Data, Indices, Mask
from hra.evidence.exhibits import Exhibit, exhibit
from hra.evidence.linear import require_shape, scaled, scaling
from hra.evidence.protocol import Cases, Generator, HeldOut, Learnt, Rule, SettingValues, Training
from hra.evidence.settings import Bound, Choose, ColumnName, Share
from hra.evidence.validation import auc, folds_of, pooled
from hra.ratings.statistics import factorability
from networks.model import Array

# The mean and deviation of the rested and of the fatigued, in Shi et al. (2024).
PUBLISHED = np.array([[-0.7079, 0.7201], [0.5491, 0.7805]])
ADVICE = {
    "A1": "no rest needed",
    "A2": "intermittent rest",
    "A3": "a longer rest",
    "A4": "stop work",
}
_SPLITS, START_ROWS, _PENALTIES = 3, 3, (0.1, 1.0, 10.0)
# The log-likelihood ratio of those rows together, from which they are no reference.
_LOOKS_TIRED = np.log(2)
_FROM_THE_START = (
    f"The first {START_ROWS} rows of each run are taken as that person at rest. "
    "Where they look tired, the run is judged without that reference."
)
_NO_ZONES = "There are no zones. Name the fatigued class with --set fatigued=CLASS."


def memberships(scores: Array, normals: Array) -> Array:
    """Of the rested and of the fatigued, whose normals stand in that order."""
    (rested, fatigued), spreads = normals.T
    side = np.sign(fatigued - rested) or 1
    return np.column_stack(
        [ndtr(side * (rested - scores) / spreads[0]), ndtr(side * (scores - fatigued) / spreads[1])]
    )


def _zone(rested: float, fatigued: float, pure: float) -> str:
    if fatigued < rested:
        return "A1" if fatigued < pure else "A2"
    return "A4" if rested < pure else "A3"


def _log_densities(scores: Array, normals: Array) -> Array:
    means, spreads = normals.T
    return np.asarray(-(((scores[:, None] - means) / spreads) ** 2) / 2 - np.log(spreads))


def _log_likelihoods(scores: Array, normals: Array) -> Array:
    """Far beyond the narrower normal the wider one is the likelier again, so scores stop there."""
    require_shape(normals, 2, 2)
    narrow, wide = normals[np.argsort(normals[:, 1])]
    if narrow[1] < wide[1] and narrow[0] != wide[0]:
        turn = narrow[0] + (narrow[0] - wide[0]) * narrow[1] ** 2 / (wide[1] ** 2 - narrow[1] ** 2)
        scores = np.minimum(scores, turn) if narrow[0] > wide[0] else np.maximum(scores, turn)
    return _log_densities(scores, normals)


def _components(standard: Array) -> tuple[Array, Array]:
    """Those with an eigenvalue above 1, as rows that give scores of variance 1."""
    _, singular, directions = np.linalg.svd(standard, full_matrices=False)
    eigenvalues = singular**2 / len(standard)
    kept = max(1, int((eigenvalues > 1).sum()))
    deviations = np.sqrt(np.maximum(eigenvalues[:kept, None], 1e-12))
    return eigenvalues[:kept], directions[:kept] / deviations


def _separation(scores: Array, labels: Indices) -> float:
    area = auc(labels, np.column_stack([-scores, scores]))
    return max(area, 1 - area)


class _Idea(NamedTuple):
    """Without a `penalty` it is the paper's component."""

    penalty: float | None
    has_reference: bool

    def __str__(self) -> str:
        kind = "component" if self.penalty is None else f"supervised, penalty {self.penalty:g}"
        return f"{kind}, from each one's start" if self.has_reference else kind


def _ideas(training: Training, adverse: int | None) -> Iterator[_Idea]:
    settings, is_paper = training.settings, training.settings["choose"] == "paper"
    projection = "component" if is_paper else settings["projection"]
    penalties: list[float | None] = [] if projection == "supervised" else [None]
    penalties += () if projection == "component" else _PENALTIES
    starts = np.concatenate([run[:START_ROWS] for run in training.cases.by_run()])
    begin_rested = adverse is not None and (training.labels[starts] != adverse).mean() > 0.9
    may_refer = (
        begin_rested and 2 * len(starts) <= len(training.labels) and projection != "component"
    )
    references = {"none": [False], "start": [True]}.get(
        settings["reference"], [False, True][: 1 + may_refer]
    )
    return starmap(_Idea, product(penalties, references))


def changes_from_start(cases: Cases) -> tuple[Cases, Mask]:
    """Beside each feature, how far it lies from its mean in the first rows of the run, as an
    average over the latest rows. Also which cases come after those first rows."""
    from scipy.signal import lfilter

    changes, is_later = np.zeros_like(cases.values), np.zeros(len(cases), dtype=bool)
    for run in cases.by_run():
        start, later = run[:START_ROWS], run[START_ROWS:]
        # Each row weighs twice as much as the one before it.
        gaps = np.column_stack([cases.values[later] - cases.values[start].mean(0), 0 * later + 1])
        sums = lfilter([1], [1, -0.5], gaps, axis=0)
        changes[later], is_later[later] = sums[:, :-1] / sums[:, -1:], True
    return replace(cases, values=np.hstack([cases.values, changes])), is_later


def _for_fatigue(parameters: Learnt, cases: Cases) -> Array:
    """The log-likelihood ratio of each case by its features alone. It is 0 without a bad class."""
    if (fatigued := parameters["fatigued"]) is None:
        return np.zeros(len(cases))
    scores = scaled(parameters, cases.values) @ parameters["direction"]
    logs = _log_likelihoods(scores, np.array(parameters["normals"]))
    return np.asarray(logs[:, fatigued] - logs[:, 1 - fatigued])


def _began_tired(parameters: Learnt, cases: Cases) -> Mask:
    """For each case, by its run's start so far. Against such a start, fatigue reads as rest."""
    ratios, is_tired = _for_fatigue(parameters, cases), np.zeros(len(cases), dtype=bool)
    for run in cases.by_run():
        is_start = np.arange(len(run)) < START_ROWS
        is_tired[run] = np.cumsum(ratios[run] * is_start) > _LOOKS_TIRED
    return is_tired


class PhysicalFatigue(Generator):
    name = "physical-fatigue"
    description = "Fatigue from wearable features: a separating component, fuzzy zones, rest advice"
    is_monotone = True

    class Settings(Record):
        choose: Choose = "best"
        fatigued: str = Field("", description="Which class it is, if no name shows that.")
        projection: Literal["best", "component", "supervised"] = Field(
            "best", description="How the features make one score. The best validates better."
        )
        reference: Literal["best", "none", "start"] = Field(
            "best", description="Whether features are also set against each person's rested start."
        )
        pure: Share = Field(0.01, description="The other membership below which a zone is pure.")
        column: ColumnName = Field("", description="Untrained: a score, for the published normals.")
        bound: Bound = 3.0

    def fit(self, training: Training) -> Learnt:
        adverse = adverse_class(training, "fatigued", self.name)
        ideas, areas = list(_ideas(training, adverse)), {}
        # With few people, one split would choose mostly by its luck.
        splits = [folds_of(replace(training, seed=training.seed + n)) for n in range(_SPLITS)]
        for idea in ideas if ideas[1:] and min(map(len, splits)) > 1 else ():
            held = (pooled(training, folds, partial(self._learnt, idea)) for folds in splits)
            areas[idea] = float(np.mean([auc(training.labels, scores) for scores in held]))
        chosen = max(areas, key=areas.__getitem__, default=ideas[0])
        named = {str(idea): area for idea, area in areas.items()}
        return self._fit(training, chosen) | {"areas": named, "fatigued": adverse}

    def _learnt(self, idea: _Idea, training: Training, cases: Cases) -> Array:
        return self.predict(self._fit(training, idea), cases)

    def _fit(self, training: Training, idea: _Idea) -> Learnt:
        """The rows of a start are judged as they are, since they have nothing to be set against."""
        own = self._projected(training, idea)
        if not idea.has_reference:
            return own
        changes, is_later = changes_from_start(training.cases)
        later = replace(training, cases=changes).take(is_later)
        if len({*later.labels}) < 2:
            return own
        adverse = adverse_class(training, "fatigued", self.name)
        return own | {"later": self._projected(later, idea), "fatigued": adverse}

    def _projected(self, training: Training, idea: _Idea) -> Learnt:
        scale, labels, kind = scaling(training.values), training.labels, str(idea)
        standard = scaled(scale, training.values)
        if idea.penalty is None:
            directions = _components(standard)[1]
            number = int(np.argmax([_separation(standard @ row, labels) for row in directions]))
            direction, kind = (
                directions[number],
                kind.replace("component", f"component {number + 1}"),
            )
        else:
            # Fisher's discriminant, with the correlations drawn towards none.
            steadied = standard.T @ standard / len(labels) + idea.penalty * np.eye(
                standard.shape[1]
            )
            direction = np.linalg.solve(steadied, standard.T @ (labels - labels.mean()))
            direction = direction / ((standard @ direction).std() or 1)
        scores = standard @ direction
        lower_class = int(scores[labels == 0].mean() > scores[labels == 1].mean())
        if adverse_class(training, "fatigued", self.name) == lower_class:
            direction, scores = -direction, -scores
        by_class = scores[labels == 0], scores[labels == 1]
        normals = [(part.mean(), max(part.std(), 0.01)) for part in by_class]
        classes = {"normals": normals, "shares": np.bincount(labels) / len(labels)}
        return scale | {"projection": kind, "direction": direction} | classes

    def _parts(self, parameters: Learnt, cases: Cases) -> Iterator[tuple[Learnt, Array, Mask]]:
        """Each projection, its score for every case, and the cases that it judges."""
        is_later = np.zeros(len(cases), dtype=bool)
        if later := parameters.get("later"):
            changes, is_later = changes_from_start(cases)
            is_later &= ~_began_tired(parameters, cases)
            yield later, scaled(later, changes.values) @ later["direction"], is_later
        yield parameters, scaled(parameters, cases.values) @ parameters["direction"], ~is_later

    def predict(self, parameters: Learnt, cases: Cases) -> Array:
        outputs = np.zeros((len(cases), 2))
        require_shape(parameters["shares"], 2)
        for part, scores, judged in self._parts(parameters, cases):
            logs = _log_likelihoods(scores[judged], np.array(part["normals"]))
            outputs[judged] = softmax(logs + np.log(parameters["shares"]), axis=1)
        return outputs

    def guarded(self, parameters: Learnt, cases: Cases, logs: Array) -> Array:
        """Calibration has learnt that people begin rested, which must not hide one who did not."""
        if "later" in parameters and (is_tired := _began_tired(parameters, cases)).any():
            fatigued = parameters["fatigued"]
            own = np.minimum(_for_fatigue(parameters, cases), _LOOKS_TIRED) + logs[:, 1 - fatigued]
            logs[is_tired, fatigued] = np.maximum(logs[:, fatigued], own)[is_tired]
        return logs

    def explain(self, training: Training, parameters: Learnt, held: HeldOut) -> list[Exhibit]:
        standard = scaled(parameters, training.values)
        eigenvalues, directions = _components(standard)
        main = parameters.get("later", parameters)
        matrix, normals = standard.T @ standard / len(standard), np.array(main["normals"])
        suitability = "The correlations are singular, so there is no KMO and no Bartlett's test."
        if tests := factorability(matrix, len(standard)):
            kmo, test = tests
            suitability = f"KMO {kmo:.3f}; Bartlett's χ² {test.chi2:,.1f} on {test.df} df."
        areas = {"Model": list(parameters["areas"]), "AUC": list(parameters["areas"].values())}
        projection = f"Projection used: {main['projection']}."
        components = {
            "Component": list(range(1, len(directions) + 1)),
            "Eigenvalue": eigenvalues,
            "Share of variance": eigenvalues / len(matrix),
            "AUC in training": [_separation(standard @ row, training.labels) for row in directions],
        }
        by_class = {"Class": training.classes, "Mean": normals[:, 0], "Deviation": normals[:, 1]}
        grid = np.linspace(-4, 4, 81)
        densities = np.exp(_log_densities(grid, normals)).T / np.sqrt(2 * np.pi)
        curves = dict(zip(training.classes, densities, strict=True))
        exhibits = [
            Exhibit(caption=suitability),
            exhibit("Components with an eigenvalue above 1", components),
            Exhibit(caption=projection),
            *(
                [exhibit("Each model that was tried, with people held out", areas)]
                if areas["AUC"]
                else []
            ),
            exhibit("The normal of each class", by_class),
            exhibit("Fitted densities", {"Score": grid, **curves}, True, "Density"),
        ]
        if (ordered := _ordered(main, parameters["fatigued"])) is None:
            return [*exhibits, Exhibit(caption=_NO_ZONES)]
        curves = dict(zip(("rested", "fatigued"), memberships(grid, ordered).T, strict=True))
        return [*exhibits, exhibit("Memberships", {"Score": grid, **curves}, True, "Membership")]

    def remarks(self, parameters: Learnt, cases: Cases, settings: SettingValues) -> list[Exhibit]:
        scores, degrees = np.zeros(len(cases)), np.zeros((len(cases), 2))
        for part, own, judged in self._parts(parameters, cases):
            if (ordered := _ordered(part, parameters["fatigued"])) is None:
                return []
            scores[judged], degrees[judged] = own[judged], memberships(own[judged], ordered)
        start = [Exhibit(caption=_FROM_THE_START)] if "later" in parameters else []
        return [_advice(cases, scores, degrees, settings), *start]

    def rule(self, settings: SettingValues, data: Data) -> Rule | None:
        """With the published normals, on a column that holds such a score."""
        if not settings["column"]:
            return None
        return Rule(
            ("rested", "fatigued"),
            lambda cases: _log_likelihoods(cases.values[:, 0], PUBLISHED),
            lambda logs: (int(logs.argmax()), np.exp(logs - logs.max())),
            columns=(data.require(settings["column"]),),
            remarks=lambda cases: [
                _advice(
                    cases, cases.values[:, 0], memberships(cases.values[:, 0], PUBLISHED), settings
                )
            ],
        )


def _ordered(part: Learnt, fatigued: int | None) -> Array | None:
    return None if fatigued is None else np.array(part["normals"])[[1 - fatigued, fatigued]]


def _advice(cases: Cases, scores: Array, degrees: Array, settings: SettingValues) -> Exhibit:
    rested, fatigued = degrees.T
    names = [_zone(*pair, settings["pure"]) for pair in zip(rested, fatigued, strict=True)]
    advice = {"Line": cases.rows.lines, "Zone": names, "Advice": [ADVICE[zone] for zone in names]}
    figures = {"Score": scores, "Rested": rested, "Fatigued": fatigued}
    return exhibit("Zones and rest advice", {**advice, **figures})

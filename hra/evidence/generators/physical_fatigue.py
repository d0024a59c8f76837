"""Physical fatigue from wearables: one score, a normal for each class, memberships and zones."""

from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field
from scipy.special import ndtr, softmax

from hra.base.records import Record
from hra.evidence.adverse import adverse_class
from hra.evidence.data import Data, Indices
from hra.evidence.exhibits import Exhibit, exhibit
from hra.evidence.linear import Logistic, require_shape, scaled, scaling
from hra.evidence.protocol import Cases, Generator, HeldOut, Learnt, Rule, SettingValues, Training
from hra.evidence.settings import Bound, ColumnName, Share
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
_SPLITS = 5
_PROJECTIONS = ("component", "supervised")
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


class PhysicalFatigue(Generator):
    name = "physical-fatigue"
    description = "Fatigue from wearable features: a separating component, fuzzy zones, rest advice"
    is_monotone = True

    class Settings(Record):
        fatigued: str = Field("", description="Which class it is, if no name shows that.")
        projection: Literal["best", "component", "supervised"] = Field(
            "best", description="How the features make one score. The best validates better."
        )
        pure: Share = Field(0.01, description="The other membership below which a zone is pure.")
        column: ColumnName = Field("", description="Untrained: a score, for the published normals.")
        bound: Bound = 3.0

    def fit(self, training: Training) -> Learnt:
        adverse = adverse_class(training, "fatigued", self.name)
        chosen, areas = training.settings["projection"], {}

        if chosen == "best":
            # With few people, one split would choose mostly by its luck.
            splits = [folds_of(replace(training, seed=training.seed + n)) for n in range(_SPLITS)]
            for kind in _PROJECTIONS if min(map(len, splits)) > 1 else ():
                held = (pooled(training, folds, partial(self._learnt, kind)) for folds in splits)
                areas[kind] = float(np.mean([auc(training.labels, scores) for scores in held]))
            chosen = max(areas, key=areas.__getitem__, default="component")
        return self._fit(training, chosen) | {"areas": areas, "fatigued": adverse}

    def _learnt(self, kind: str, training: Training, cases: Cases) -> Array:
        return self.predict(self._fit(training, kind), cases)

    def _fit(self, training: Training, kind: str) -> Learnt:
        scale, labels = scaling(training.values), training.labels
        standard = scaled(scale, training.values)
        if kind == "component":
            directions = _components(standard)[1]
            number = int(np.argmax([_separation(standard @ row, labels) for row in directions]))
            direction, kind = directions[number], f"component {number + 1}"
        else:
            direction = Logistic().fit(training)["weights"][:, 1]
            direction = direction / ((standard @ direction).std() or 1)
        scores = standard @ direction
        lower_class = int(scores[labels == 0].mean() > scores[labels == 1].mean())
        if adverse_class(training, "fatigued", self.name) == lower_class:
            direction, scores = -direction, -scores
        by_class = scores[labels == 0], scores[labels == 1]
        normals = [(part.mean(), max(part.std(), 0.01)) for part in by_class]
        classes = {"normals": normals, "shares": np.bincount(labels) / len(labels)}
        return scale | {"projection": kind, "direction": direction} | classes

    def _scores(self, parameters: Learnt, cases: Cases) -> Array:
        return np.asarray(scaled(parameters, cases.values) @ parameters["direction"])

    def predict(self, parameters: Learnt, cases: Cases) -> Array:
        require_shape(parameters["shares"], 2)
        logs = _log_likelihoods(self._scores(parameters, cases), np.array(parameters["normals"]))
        return np.asarray(softmax(logs + np.log(parameters["shares"]), axis=1))

    def explain(self, training: Training, parameters: Learnt, held: HeldOut) -> list[Exhibit]:
        standard = scaled(parameters, training.values)
        eigenvalues, directions = _components(standard)
        matrix, normals = standard.T @ standard / len(standard), np.array(parameters["normals"])
        suitability = "The correlations are singular, so there is no KMO and no Bartlett's test."
        if tests := factorability(matrix, len(standard)):
            kmo, test = tests
            suitability = f"KMO {kmo:.3f}; Bartlett's χ² {test.chi2:,.1f} on {test.df} df."
        projection = f"Projection used: {parameters['projection']}."
        if compared := [f"{kind} {area:.3f}" for kind, area in parameters["areas"].items()]:
            projection += f" AUC with people held out: {', '.join(compared)}."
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
            exhibit("The normal of each class", by_class),
            exhibit("Fitted densities", {"Score": grid, **curves}, True, "Density"),
        ]
        if (ordered := _ordered(parameters)) is None:
            return [*exhibits, Exhibit(caption=_NO_ZONES)]
        curves = dict(zip(("rested", "fatigued"), memberships(grid, ordered).T, strict=True))
        return [*exhibits, exhibit("Memberships", {"Score": grid, **curves}, True, "Membership")]

    def remarks(self, parameters: Learnt, cases: Cases, settings: SettingValues) -> list[Exhibit]:
        if (ordered := _ordered(parameters)) is None:
            return []
        return _advice(cases, self._scores(parameters, cases), ordered, settings)

    def rule(self, settings: SettingValues, data: Data) -> Rule | None:
        """With the published normals, on a column that holds such a score."""
        if not settings["column"]:
            return None
        return Rule(
            ("rested", "fatigued"),
            lambda cases: _log_likelihoods(cases.values[:, 0], PUBLISHED),
            lambda logs: (int(logs.argmax()), np.exp(logs - logs.max())),
            columns=(data.require(settings["column"]),),
            remarks=lambda cases: _advice(cases, cases.values[:, 0], PUBLISHED, settings),
        )


def _ordered(parameters: Learnt) -> Array | None:
    index: int | None = parameters["fatigued"]
    return None if index is None else np.array(parameters["normals"])[[1 - index, index]]


def _advice(cases: Cases, scores: Array, normals: Array, settings: SettingValues) -> list[Exhibit]:
    rested, fatigued = memberships(scores, normals).T
    names = [_zone(*pair, settings["pure"]) for pair in zip(rested, fatigued, strict=True)]
    advice = {"Line": cases.rows.lines, "Zone": names, "Advice": [ADVICE[zone] for zone in names]}
    figures = {"Score": scores, "Rested": rested, "Fatigued": fatigued}
    return [exhibit("Zones and rest advice", {**advice, **figures})]

"""Physical fatigue from wearables: one score, a normal for each class, memberships and zones."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import ndtr, softmax

from hra.base.errors import HraError
from hra.base.names import listing
from hra.evidence.adverse import adverse_class
from hra.evidence.data import Data, Indices
from hra.evidence.folds import folds_of, pooled
from hra.evidence.linear import Logistic, scaled, scaling
from hra.evidence.metrics import auc
from hra.evidence.protocol import (
    Cases,
    Exhibit,
    Generator,
    HeldOut,
    Parameters,
    Rule,
    Settings,
    Training,
    exhibit,
)
from hra.evidence.soundness import require_shape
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


def memberships(scores: Array, normals: Array) -> Array:
    """Of the rested and of the fatigued, whose normals stand in that order."""
    (rested, fatigued), spreads = normals.T
    side = np.sign(fatigued - rested) or 1
    return np.column_stack(
        [ndtr(side * (rested - scores) / spreads[0]), ndtr(side * (scores - fatigued) / spreads[1])]
    )


def zones(scores: Array, normals: Array, pure: float) -> list[str]:
    return [
        ("A1" if fatigued < pure else "A2")
        if fatigued < rested
        else "A4"
        if rested < pure
        else "A3"
        for rested, fatigued in memberships(scores, normals)
    ]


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
    return eigenvalues[:kept], directions[:kept] / np.sqrt(
        np.maximum(eigenvalues[:kept, None], 1e-12)
    )


def _separation(scores: Array, labels: Indices) -> float:
    area = auc(labels, np.column_stack([-scores, scores]))
    return max(area, 1 - area)


class PhysicalFatigue(Generator):
    name = "physical-fatigue"
    description = "Fatigue from wearable features: a separating component, fuzzy zones, rest advice"
    defaults = {"fatigued": "", "projection": "best", "pure": 0.01, "column": "", "bound": 3.0}
    is_monotone = True

    def fit(self, training: Training) -> Parameters:
        adverse = adverse_class(training, "fatigued", self.name)
        chosen, areas = training.settings["projection"], {}
        if chosen not in ("best", *_PROJECTIONS):
            raise HraError(f"The projection is one of best, {listing(_PROJECTIONS)}.")
        if chosen == "best":
            # With few people, one split would choose mostly by its luck.
            splits = [folds_of(replace(training, seed=training.seed + n)) for n in range(_SPLITS)]
            for kind in _PROJECTIONS if min(map(len, splits)) > 1 else ():
                held = (pooled(training, own, partial(self._learnt, kind)) for own in splits)
                areas[kind] = float(np.mean([auc(training.labels, each) for each in held]))
            chosen = max(areas, key=areas.__getitem__, default="component")
        return self._fit(training, chosen) | {"areas": areas, "fatigued": adverse}

    def _learnt(self, kind: str, training: Training, cases: Cases) -> Array:
        return self.predict(self._fit(training, kind), cases)

    def _fit(self, training: Training, kind: str) -> Parameters:
        scale, labels = scaling(training.values), training.labels
        standard = scaled(scale, training.values)
        if kind == "component":
            directions = _components(standard)[1]
            number = int(np.argmax([_separation(standard @ each, labels) for each in directions]))
            direction, kind = directions[number], f"component {number + 1}"
        else:
            direction = Logistic().fit(training)["weights"][:, 1]
            direction = direction / ((standard @ direction).std() or 1)
        scores = standard @ direction
        if adverse_class(training, "fatigued", self.name) == int(
            scores[labels == 0].mean() > scores[labels == 1].mean()
        ):
            direction, scores = -direction, -scores
        normals = [
            (own.mean(), max(own.std(), 0.01)) for own in (scores[labels == i] for i in (0, 1))
        ]
        shares = np.bincount(labels) / len(labels)
        return scale | {
            "projection": kind,
            "direction": direction,
            "normals": normals,
            "shares": shares,
        }

    def _scores(self, parameters: Parameters, cases: Cases) -> Array:
        return np.asarray(scaled(parameters, cases.values) @ parameters["direction"])

    def predict(self, parameters: Parameters, cases: Cases) -> Array:
        require_shape(parameters["shares"], 2)
        logs = _log_likelihoods(self._scores(parameters, cases), np.array(parameters["normals"]))
        return np.asarray(softmax(logs + np.log(parameters["shares"]), axis=1))

    def explain(self, training: Training, parameters: Parameters, held: HeldOut) -> list[Exhibit]:
        standard = scaled(parameters, training.values)
        eigenvalues, directions = _components(standard)
        matrix, normals = standard.T @ standard / len(standard), np.array(parameters["normals"])
        suitability = "The correlations are singular, so there is no KMO and no Bartlett's test."
        if tests := factorability(matrix, len(standard)):
            kmo, test = tests
            suitability = f"KMO {kmo:.3f}; Bartlett's χ² {test.chi2:,.1f} on {test.df} df."
        compared = ", ".join(f"{kind} {area:.3f}" for kind, area in parameters["areas"].items())
        components = {
            "Component": list(range(1, len(directions) + 1)),
            "Eigenvalue": eigenvalues,
            "Share of variance": eigenvalues / len(matrix),
            "AUC in training": [
                _separation(standard @ each, training.labels) for each in directions
            ],
        }
        grid = np.linspace(-4, 4, 81)
        densities = np.exp(_log_densities(grid, normals)).T / np.sqrt(2 * np.pi)
        found = [
            Exhibit(caption=suitability),
            exhibit("Components with an eigenvalue above 1", components),
            Exhibit(
                caption=f"Projection used: {parameters['projection']}."
                + f" AUC with people held out: {compared}." * bool(compared)
            ),
            exhibit(
                "The normal of each class",
                {"Class": training.classes, "Mean": normals[:, 0], "Deviation": normals[:, 1]},
            ),
            exhibit(
                "Fitted densities",
                {"Score": grid, **dict(zip(training.classes, densities, strict=True))},
                True,
                "Density",
            ),
        ]
        if (ordered := _ordered(parameters)) is None:
            return [
                *found,
                Exhibit(
                    caption="There are no zones. Name the fatigued class with --set fatigued=CLASS."
                ),
            ]
        rested, fatigued = memberships(grid, ordered).T
        return [
            *found,
            exhibit(
                "Memberships",
                {"Score": grid, "rested": rested, "fatigued": fatigued},
                True,
                "Membership",
            ),
        ]

    def remarks(self, parameters: Parameters, cases: Cases, settings: Settings) -> list[Exhibit]:
        ordered = _ordered(parameters)
        return (
            []
            if ordered is None
            else _advice(cases, self._scores(parameters, cases), ordered, settings)
        )

    def rule(self, settings: Settings, data: Data) -> Rule | None:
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


def _ordered(parameters: Parameters) -> Array | None:
    index: int | None = parameters["fatigued"]
    return None if index is None else np.array(parameters["normals"])[[1 - index, index]]


def _advice(cases: Cases, scores: Array, normals: Array, settings: Settings) -> list[Exhibit]:
    own: Sequence[str] = zones(scores, normals, settings["pure"])
    rested, fatigued = memberships(scores, normals).T
    columns = {"Line": cases.rows.lines, "Zone": own, "Advice": [ADVICE[each] for each in own]}
    return [
        exhibit(
            "Zones and rest advice",
            columns | {"Score": scores, "Rested": rested, "Fatigued": fatigued},
        )
    ]

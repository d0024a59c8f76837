"""Weights and consistency, of each expert and of the panel."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from itertools import combinations
from typing import Any

import numpy as np

from elicitation import ahp as core
from elicitation import panels
from elicitation.ahp import CONSISTENCY_LIMIT, Array, WeightRule
from elicitation.panels import Aggregate
from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.results import Plotted
from hra.weights.comparisons import Comparisons, Triple
from hra.weights.hierarchy import TOP, Setup, levels_of
from hra.weights.scale import SCALE, ratio_text

# An answer this many times from the others' is shown as a dissent.
_FAR = 3


@dataclass(frozen=True)
class Misfit:
    """A judgment of `a` over `b`, and the value that would agree with the others."""

    a: str
    b: str
    judged: float
    fitting: float

    def __str__(self) -> str:
        nearest = min(SCALE, key=lambda value: abs(np.log(value / self.fitting)))
        fit = "would fit" if 1 / 9.5 < self.fitting < 9.5 else "comes nearest to fitting"
        judged = ratio_text(self.judged)
        return f"{self.a} over {self.b} is {judged}, where {ratio_text(nearest)} {fit}"


@dataclass(frozen=True)
class Priorities:
    weights: dict[str, float]
    lambda_max: float
    consistency_ratio: float
    judged_pairs: int
    misfits: tuple[Misfit, ...]

    @property
    def consistent(self) -> bool:
        return self.consistency_ratio <= CONSISTENCY_LIMIT

    def to_dict(self) -> dict[str, Any]:
        numbers = {field.name: getattr(self, field.name) for field in fields(Priorities)}
        return numbers | {"misfits": list(map(vars, self.misfits))}


@dataclass(frozen=True)
class Dissent:
    """Where one expert's `a` over `b` is far from what the others say together."""

    expert: str
    a: str
    b: str
    own: float
    others: float


@dataclass(frozen=True)
class Weights(Plotted, Priorities):
    """λ and CR are those of the combined matrix; in a hierarchy, of its least consistent level.

    An expert whose answers do not connect the items has None. `otherwise` are the weights under
    the other way to aggregate. `consensus` is the share of weight that an expert puts where the
    panel does, on average.

    >>> weights = hra.ahp("awareness/expert-a.csv", "awareness/expert-b.csv")
    >>> by_expert = weights.frame("experts")
    """

    method: WeightRule
    aggregate: Aggregate
    panel: tuple[Comparisons, ...]
    trust: dict[str, float]
    experts: dict[str, Priorities | None]
    levels: "dict[str, Weights]"
    all_pairs: int
    otherwise: dict[str, float] | None
    consensus: float | None
    kendall_w: float | None
    differences: tuple[Dissent, ...]

    _headline = ("weights", "consistency_ratio")

    @property
    def doubtful(self) -> dict[str, Priorities]:
        """The inconsistent matrices that these weights are computed from, by their expert."""
        used = {"": self} if self.aggregate == "judgments" else self.experts
        return _inconsistent(used)

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [
            f"The table of {answers.expert} was read with {answers.source.layout}."
            for answers in self.panel
            if answers.source and answers.source.layout
        ]
        if self.judged_pairs < self.all_pairs:
            notes.append(
                f"{self.judged_pairs} of {self.all_pairs} pairs are judged. "
                "The others take the most consistent values, "
                "so the consistency ratio is a lower bound."
            )
        matrices: dict[str, Priorities | None] = {"": self}
        if len(self.experts) > 1:
            matrices |= {f"{name}: ": alone for name, alone in self.experts.items()}
        for who, priorities in _inconsistent(matrices).items():
            notes.append(
                f"{who}CR is {priorities.consistency_ratio:.3f}, above {CONSISTENCY_LIMIT:.2f}. "
                f"Look again at: {'; '.join(map(str, priorities.misfits))}."
            )
        unfinished = listing(name for name, alone in self.experts.items() if alone is None)
        if unfinished and self.aggregate == "weights":
            notes.append(f"{unfinished}: counted only where their answers connect the items.")
        return tuple(notes)

    def to_dict(self) -> dict[str, Any]:
        plain = ("method", "aggregate", "trust", "otherwise", "consensus", "kendall_w", "notes")
        return {
            **super().to_dict(),
            **{name: getattr(self, name) for name in plain},
            "experts": {name: alone and alone.to_dict() for name, alone in self.experts.items()},
            "levels": {name: level.to_dict() for name, level in self.levels.items()},
            "differences": list(map(vars, self.differences)),
        }


def _inconsistent(matrices: Mapping[str, Priorities | None]) -> dict[str, Priorities]:
    return {who: matrix for who, matrix in matrices.items() if matrix and not matrix.consistent}


def weigh(
    panel: Sequence[Comparisons],
    items: Sequence[str] | None = None,
    method: WeightRule = "eigenvector",
    setup: Setup | None = None,
    trust: Mapping[str, float] | None = None,
) -> Weights:
    """Combines the experts by a geometric mean: of their judgments, or of their weights."""
    if method not in ("eigenvector", "geometric"):
        raise HraError(f"There is no method {method}. Choose eigenvector or geometric.")
    names = list(items or dict.fromkeys(item for answers in panel for item in answers.items))
    setup = setup or Setup()
    if clash := setup.groups.keys() & set(names):
        raise HraError(f"{min(clash)} is both an item and a group. Rename one of them.")
    counted = {answers.expert: (trust or {}).get(answers.expert, 1.0) for answers in panel}
    levels = {
        group: _level(tuple(panel), list(members), method, setup.aggregate, counted)
        for group, members in levels_of(names, setup.groups).items()
    }
    if len(levels) == 1:
        return levels[TOP]
    together = _joined(names, levels) or levels[TOP]
    experts = {
        name: _joined(names, {group: level.experts[name] for group, level in levels.items()})
        for name in counted
    }
    otherwise = {group: level.otherwise for group, level in levels.items() if level.otherwise}
    return replace(
        levels[TOP],
        **vars(together),
        **_concord(together, experts, counted),
        experts=experts,
        levels=levels,
        all_pairs=sum(level.all_pairs for level in levels.values()),
        otherwise=_global_weights(names, otherwise) if len(otherwise) == len(levels) else None,
        differences=tuple(dissent for level in levels.values() for dissent in level.differences),
    )


def _joined(names: Sequence[str], levels: Mapping[str, Priorities | None]) -> Priorities | None:
    """Of the whole hierarchy, if every level has weights."""
    weighed = {group: level for group, level in levels.items() if level}
    if len(weighed) < len(levels):
        return None
    worst = max(weighed.values(), key=lambda level: level.consistency_ratio)
    return Priorities(
        _global_weights(names, {group: level.weights for group, level in weighed.items()}),
        worst.lambda_max,
        worst.consistency_ratio,
        sum(level.judged_pairs for level in weighed.values()),
        tuple(misfit for level in weighed.values() for misfit in level.misfits),
    )


def _global_weights(names: Sequence[str], local: dict[str, dict[str, float]]) -> dict[str, float]:
    shares = {TOP: 1.0}
    for group, weights in local.items():
        shares.update({member: shares[group] * weight for member, weight in weights.items()})
    return {name: shares[name] for name in names}


def _level(
    panel: tuple[Comparisons, ...],
    names: list[str],
    method: WeightRule,
    aggregate: Aggregate,
    counted: dict[str, float],
) -> Weights:
    if len(names) > core.MAX_ITEMS:
        raise HraError(
            f"{len(names)} items are compared, and the limit is {core.MAX_ITEMS}. Group them."
        )
    stated = [answers.triples for answers in panel] or [()]
    matrices = np.array([comparison_matrix(triples, names) for triples in stated])
    trust = np.array(list(counted.values()) or [1.0])
    combined = core.combine(matrices, trust)
    together = _priorities(combined, names, method)
    if together is None:
        apart = [n for n, ok in zip(names, core.linked_to_first(combined), strict=True) if not ok]
        raise HraError(f"No judgment links {listing(apart)} to {names[0]}. Compare such a pair.")
    experts = {e: _priorities(m, names, method) for e, m in zip(counted, matrices, strict=False)}
    otherwise = None
    if any(experts.values()):
        means = panels.local_weights(matrices, trust, "weights", method).tolist()
        otherwise = dict(zip(names, means, strict=True))
    if aggregate == "weights":
        if otherwise is None:
            raise HraError(
                f"No one expert's answers connect {listing(names)}, "
                "so there are no weights to aggregate. Ask more pairs, or aggregate the judgments."
            )
        together, otherwise = replace(together, weights=otherwise), together.weights
    return Weights(
        **vars(together),
        **_concord(together, experts, counted),
        method=method,
        aggregate=aggregate,
        panel=panel,
        trust=counted,
        experts=experts,
        levels={},
        all_pairs=len(names) * (len(names) - 1) // 2,
        otherwise=otherwise,
        differences=tuple(_dissents(list(counted), names, matrices, trust)),
    )


def _concord(
    together: Priorities, experts: Mapping[str, Priorities | None], trust: Mapping[str, float]
) -> dict[str, Any]:
    weights = {name: np.array([*p.weights.values()]) for name, p in experts.items() if p}
    if len(weights) < 2:
        return {"consensus": None, "kendall_w": None}
    combined = np.array([*together.weights.values()])
    overlaps = [panels.overlap(row, combined) for row in weights.values()]
    return {
        "consensus": float(np.average(overlaps, weights=[trust[name] for name in weights])),
        "kendall_w": panels.kendall_w(np.array([*weights.values()])),
    }


def _dissents(
    experts: list[str], names: list[str], matrices: Array, trust: Array
) -> Iterator[Dissent]:
    """For each pair, the expert furthest from the others, if that is far."""
    if len(experts) < 2:
        return
    others = np.array([core.combine(matrices, trust * kept) for kept in 1 - np.eye(len(trust))])
    gaps = np.nan_to_num(np.abs(np.log(matrices / others))).round(9)
    widest = gaps.max(axis=0)
    for i, j in sorted(combinations(range(len(names)), 2), key=lambda pair: -widest[pair]):
        if widest[i, j] >= np.log(_FAR) - 1e-9:
            expert = int(gaps[:, i, j].argmax())
            answers = float(matrices[expert, i, j]), float(others[expert, i, j])
            yield Dissent(experts[expert], names[i], names[j], *answers)


def comparison_matrix(answers: Iterable[Triple], names: Sequence[str]) -> Array:
    matrix = np.where(np.eye(len(names)), 1.0, np.nan)
    for a, b, value in answers:
        if a in names and b in names:
            i, j = names.index(a), names.index(b)
            matrix[i, j], matrix[j, i] = value, 1 / value
    return matrix


def _priorities(matrix: Array, names: list[str], method: WeightRule) -> Priorities | None:
    if not core.linked_to_first(matrix).all():
        return None
    weights, value, ratio = core.priorities(core.complete(matrix), method)
    misfits = core.misfits(matrix) if ratio > CONSISTENCY_LIMIT else []
    return Priorities(
        dict(zip(names, weights.tolist(), strict=True)),
        float(value),
        float(ratio),
        int(np.triu(np.isfinite(matrix), 1).sum()),
        tuple(Misfit(names[m.row], names[m.column], m.judged, m.fitting) for m in misfits),
    )

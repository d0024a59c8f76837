"""Weights and consistency, of each expert and of the panel."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from elicitation import ahp as core
from elicitation import panels
from elicitation.ahp import CONSISTENCY_LIMIT, Array, Method
from elicitation.panels import Aggregate
from hra.base.errors import HraError
from hra.base.names import listing
from hra.weights.comparisons import Comparisons
from hra.weights.hierarchy import TOP, Setup, levels_of
from hra.weights.scale import SCALE, ratio_text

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
        return {
            "weights": self.weights,
            "lambda_max": self.lambda_max,
            "consistency_ratio": self.consistency_ratio,
            "judged_pairs": self.judged_pairs,
            "misfits": [vars(misfit) for misfit in self.misfits],
        }


@dataclass(frozen=True)
class Difference:
    """Where one expert's `a` over `b` is far from what the others say together."""

    expert: str
    a: str
    b: str
    own: float
    others: float


@dataclass(frozen=True)
class Weights(Priorities):
    """λ and CR are those of the combined matrix; in a hierarchy, of its least consistent level.

    An expert whose answers do not connect the items has None. `otherwise` are the weights under
    the other way to aggregate. `consensus` is the share of weight that an expert puts where the
    panel does, on average.
    """

    method: Method
    aggregate: Aggregate
    panel: tuple[Comparisons, ...]
    trust: dict[str, float]
    experts: dict[str, Priorities | None]
    levels: "dict[str, Weights]"
    all_pairs: int
    otherwise: dict[str, float] | None
    consensus: float | None
    kendall_w: float | None
    differences: tuple[Difference, ...]

    @property
    def doubtful(self) -> dict[str, Priorities]:
        """The inconsistent matrices that these weights are computed from, by their expert."""
        used = {"": self} if self.aggregate == "judgments" else self.experts
        return {who: each for who, each in used.items() if each and not each.consistent}

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [
            f"The table of {each.expert} was read with {each.source.layout}."
            for each in self.panel
            if each.source and each.source.layout
        ]
        if self.judged_pairs < self.all_pairs:
            notes.append(
                f"{self.judged_pairs} of {self.all_pairs} pairs are judged. The others take the "
                "most consistent values, so the consistency ratio is a lower bound."
            )
        alone = {f"{name}: ": each for name, each in self.experts.items() if len(self.experts) > 1}
        for who, each in {"": self, **alone}.items():
            if each and not each.consistent:
                notes.append(
                    f"{who}CR is {each.consistency_ratio:.3f}, above {CONSISTENCY_LIMIT:.2f}. "
                    f"Look again at: {'; '.join(map(str, each.misfits))}."
                )
        unfinished = [name for name, each in self.experts.items() if each is None]
        if unfinished and self.aggregate == "weights":
            notes.append(
                f"{listing(unfinished)}: counted only where their answers connect the items."
            )
        return tuple(notes)

    def to_dict(self) -> dict[str, Any]:
        plain = ("method", "aggregate", "trust", "otherwise", "consensus", "kendall_w", "notes")
        return (
            super().to_dict()
            | {name: getattr(self, name) for name in plain}
            | {
                "experts": {name: each and each.to_dict() for name, each in self.experts.items()},
                "levels": {name: each.to_dict() for name, each in self.levels.items()},
                "differences": [vars(each) for each in self.differences],
            }
        )


def weigh(
    panel: Sequence[Comparisons],
    items: Sequence[str] | None = None,
    method: Method = "eigenvector",
    setup: Setup | None = None,
    trust: Mapping[str, float] | None = None,
) -> Weights:
    """Combines the experts by a geometric mean: of their judgments, or of their weights."""
    if method not in ("eigenvector", "geometric"):
        raise HraError(f"There is no method {method}. Choose eigenvector or geometric.")
    names = list(items or dict.fromkeys(item for each in panel for item in each.items))
    setup = setup or Setup()
    if clash := setup.groups.keys() & set(names):
        raise HraError(f"{min(clash)} is both an item and a group. Rename one of them.")
    counted = {each.expert: (trust or {}).get(each.expert, 1.0) for each in panel}
    levels = {
        group: _level(tuple(panel), list(members), method, setup.aggregate, counted)
        for group, members in levels_of(names, setup.groups).items()
    }
    if len(levels) == 1:
        return levels[TOP]

    def joined(parts: Mapping[str, Priorities | None]) -> Priorities | None:
        whole = {group: each for group, each in parts.items() if each}
        if len(whole) < len(parts):
            return None
        worst = max(whole.values(), key=lambda each: each.consistency_ratio)
        return Priorities(
            _through(names, {group: each.weights for group, each in whole.items()}),
            worst.lambda_max,
            worst.consistency_ratio,
            sum(each.judged_pairs for each in whole.values()),
            tuple(misfit for each in whole.values() for misfit in each.misfits),
        )

    together = joined(levels) or levels[TOP]
    experts = {
        name: joined({g: each.experts[name] for g, each in levels.items()}) for name in counted
    }
    others = {group: each.otherwise for group, each in levels.items() if each.otherwise}
    return replace(
        levels[TOP],
        **vars(together),
        **_concord(together, experts, counted),
        experts=experts,
        levels=levels,
        all_pairs=sum(each.all_pairs for each in levels.values()),
        otherwise=_through(names, others) if len(others) == len(levels) else None,
        differences=tuple(d for each in levels.values() for d in each.differences),
    )


def _through(names: Sequence[str], local: Mapping[str, Mapping[str, float]]) -> dict[str, float]:
    shares = {TOP: 1.0}
    for group, own in local.items():
        shares.update({member: shares[group] * weight for member, weight in own.items()})
    return {name: shares[name] for name in names}


def _level(
    panel: tuple[Comparisons, ...],
    names: list[str],
    method: Method,
    aggregate: Aggregate,
    counted: dict[str, float],
) -> Weights:
    if len(names) > core.MAX_ITEMS:
        raise HraError(
            f"{len(names)} items are compared, and the limit is {core.MAX_ITEMS}. Group them."
        )
    matrices = np.array([comparison_matrix(each, names) for each in panel or (None,)])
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
                f"No one expert's answers connect {listing(names)}, so there are no weights to "
                "aggregate. Ask more pairs, or aggregate the judgments."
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
        differences=tuple(_differences(list(counted), names, matrices, trust)),
    )


def _concord(
    together: Priorities, experts: Mapping[str, Priorities | None], trust: Mapping[str, float]
) -> dict[str, Any]:
    own = {name: np.array([*each.weights.values()]) for name, each in experts.items() if each}
    if len(own) < 2:
        return {"consensus": None, "kendall_w": None}
    overlaps = [
        panels.overlap(each, np.array([*together.weights.values()])) for each in own.values()
    ]
    return {
        "consensus": float(np.average(overlaps, weights=[trust[name] for name in own])),
        "kendall_w": panels.kendall_w(np.array([*own.values()])),
    }


def _differences(
    experts: list[str], names: list[str], matrices: Array, trust: Array
) -> Iterator[Difference]:
    """For each pair, the expert furthest from the others, if that is far."""
    if len(experts) < 2:
        return
    others = np.array(
        [core.combine(matrices, trust * (np.arange(len(trust)) != e)) for e in range(len(trust))]
    )
    gaps = np.nan_to_num(np.abs(np.log(matrices / others))).round(9)
    for i, j in sorted(
        combinations(range(len(names)), 2), key=lambda p: -gaps[:, p[0], p[1]].max()
    ):
        if gaps[e := int(gaps[:, i, j].argmax()), i, j] >= np.log(_FAR) - 1e-9:
            yield Difference(
                experts[e], names[i], names[j], float(matrices[e, i, j]), float(others[e, i, j])
            )


def comparison_matrix(comparisons: Comparisons | None, names: Sequence[str]) -> Array:
    matrix = np.where(np.eye(len(names)), 1.0, np.nan)
    for pair in comparisons.pairs if comparisons else ():
        if pair.a in names and pair.b in names:
            i, j = names.index(pair.a), names.index(pair.b)
            matrix[i, j], matrix[j, i] = pair.value, 1 / pair.value
    return matrix


def _priorities(matrix: Array, names: list[str], method: Method) -> Priorities | None:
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

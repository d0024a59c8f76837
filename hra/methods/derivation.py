"""A number as a tree. The HEP, "why", the event's sheet and the checks all read that tree."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from statistics import NormalDist
from typing import Any, Literal, NamedTuple

from hra.base.errors import HraError
from hra.base.names import choices
from hra.base.results import Shown
from hra.blocks.wording import probability
from hra.methods.dependence_levels import LEVELS, Level, conditional
from hra.methods.elementwise import greatest, least, total
from hra.methods.inference import NetworkResult
from hra.methods.updating import updated_mean, usual_alpha

Rule = Literal[
    "sum", "difference", "product", "quotient", "power", "least", "greatest", "union", "without",
    "odds", "lognormal mean", "overrun", "dependence", "scaled", "share of effect", "added weights",
    "usual alpha", "updated",
]  # fmt: skip
Stage = Literal[
    "method", "held", "variant", "time", "infeasible", "floor", "switched off", "dependence",
    "copy", "signed",
]  # fmt: skip
_UNCAPPED = "Before the cap"


@dataclass(frozen=True)
class Basis:
    """What a figure rests on. A `reason` or a `source` is None where none is needed, and empty
    where it is missing; `field` then says where it belongs.

    `rated` are the factors whose quotations speak of it, and `inference` is a network's answer.

    >>> basis = hra.Basis(reason="A second operator checks it.", source="Procedure 12")
    >>> hra.Derivation("The checker misses it", 0.1, basis=basis).basis.source
    'Procedure 12'
    """

    reason: str | None = None
    source: str | None = None
    field: str = ""
    rated: tuple[str, ...] = ()
    judgment: str | None = None
    inference: NetworkResult | None = None


class Spread(NamedTuple):
    """Of a figure about its mean: a lognormal's error factor, or a beta's α."""

    error_factor: float | None = None
    alpha: float | None = None


@dataclass(frozen=True, init=False)
class Derivation(Shown):
    """The `rule` gives the value from those `parts` that have one, and works it out if it is left
    out. Without a rule the value is taken as given, and its parts only explain it.

    `choice` is the level or the option that gave the value, and `shown` the value as a reader sees
    it. A `stage` leads from a method's figure to the HEP, and its first part is the stage before.

    >>> parts = [hra.Derivation("Nominal", 0.01), hra.Derivation("High stress", 2)]
    >>> derivation = hra.Derivation("HEP", rule="product", parts=parts)
    >>> derivation.value
    0.02
    """

    label: str
    value: float | None = None
    rule: Rule | None = None
    basis: Basis = Basis()
    parts: Sequence["Derivation"] = ()
    choice: str = ""
    shown: str = ""
    stage: Stage | None = None
    spread: Spread | None = None

    # An event has a dozen, and the `__init__` of a frozen dataclass takes twice as long.
    def __init__(
        self,
        label: str,
        value: float | None = None,
        rule: Rule | None = None,
        basis: Basis = basis,
        parts: Sequence["Derivation"] = (),
        choice: str = "",
        shown: str = "",
        stage: Stage | None = None,
        spread: Spread | None = None,
    ) -> None:
        if rule and rule not in _RULES and rule != "dependence":
            raise HraError(f"There is no rule {rule}. {choices(rule, _RULES)}")
        own = vars(self)
        own["label"], own["value"], own["rule"], own["basis"] = label, value, rule, basis
        own["parts"], own["choice"], own["shown"] = tuple(parts), choice, shown
        own["stage"], own["spread"] = stage, spread
        if rule and value is None:
            value = self.applied([part.value for part in self.parts if part.value is not None])
        # NumPy's own would be written to a file as np.float64(0.1).
        own["value"] = float(value) if isinstance(value, float) else value

    def applied(self, operands: Sequence[float]) -> float:
        """Its rule, on these figures."""
        if self.rule == "dependence":
            return conditional(operands[0], LEVELS[LEVELS.index(self.choice)])
        return _RULES[self.rule or ""](*operands)

    @property
    def figure(self) -> float:
        if self.value is None:
            raise HraError(f"{self.label} has no figure. Give it a value, or a rule.")
        return self.value

    @property
    def operands(self) -> list["Derivation"]:
        return [part for part in self.parts if part.value is not None]

    @property
    def is_capped(self) -> bool:
        """Whether its first part is its figure before that was brought down to 1."""
        return self.rule == "least" and self.parts[0].label == _UNCAPPED

    def replayed(self, given: Mapping[int, Any]) -> Any:
        """Its figure if some below it, known by their `id`, were these numbers or arrays."""
        if id(self) in given:
            return given[id(self)]
        if not self.rule:
            return self.figure
        figures = [part.replayed(given) for part in self.operands]
        is_same = all(new is part.value for new, part in zip(figures, self.operands, strict=True))
        return self.figure if is_same else self.applied(figures)

    @property
    def value_text(self) -> str:
        if self.shown or self.value is None:
            return self.shown
        return probability(self.value) if 0 <= self.value <= 1 else f"{self.value:.6g}"

    def __str__(self) -> str:
        # The label of a dependence names its level.
        choice = "" if self.rule == "dependence" else self.choice
        details = ", ".join(filter(None, [choice, self.value_text]))
        return f"{self.label}: {details}" if details else self.label

    def walk(self, depth: int = 0) -> Iterator[tuple[int, "Derivation"]]:
        """Itself and all below it, each with its depth."""
        yield depth, self
        for part in self.parts:
            yield from part.walk(depth + 1)

    def missing(self) -> Iterator[str]:
        """The reasons and the sources that it lacks."""
        for _, node in self.walk():
            grounds = {"reason for": node.basis.reason, "source of": node.basis.source}
            for kind, text in grounds.items():
                if text is not None and not text.strip():
                    yield node.basis.field or f"the {kind} {node.label}"


def with_level(label: str, hep: Derivation, level: Level) -> Derivation:
    """That HEP, given the error before it."""
    return Derivation(label, rule="dependence", parts=[hep], choice=level)


def capped(figure: Derivation) -> Derivation:
    if not 0 <= figure.figure < math.inf:
        raise HraError(f"Its method gives {figure.value}, which is no probability.")
    if figure.figure <= 1:
        return figure
    parts = [replace(figure, label=_UNCAPPED), CERTAINTY]
    return Derivation(figure.label, rule="least", parts=parts)


def _odds(nominal: float, *multipliers: float) -> float:
    composite = math.prod(multipliers)
    return nominal * composite / (nominal * (composite - 1) + 1)


def lognormal_mean(median: float, error_factor: float) -> float:
    return min(median * _mean_over_median(error_factor), 1.0)


def lognormal_median(mean: float, error_factor: float) -> float:
    return mean / _mean_over_median(error_factor)


def _mean_over_median(error_factor: float) -> float:
    return math.exp((math.log(error_factor) / NormalDist().inv_cdf(0.95)) ** 2 / 2)


def overrun(available: float, required: float, *sigmas: float) -> float:
    """The probability that one lognormal time passes another."""
    sigma = math.hypot(*sigmas)
    if not sigma or available <= 0 or not required:
        # 0.3 − 0.1 − 0.2 is no shortage of time.
        return float(round(available - required, 9) < 0)
    return math.erfc(math.log(available / required) / sigma / math.sqrt(2)) / 2


def _without(union: float, chance: float) -> float:
    """The reverse of a union. A certain event hides the rest, and the figure then stays."""
    return max(0.0, (union - chance) / (1 - chance)) if chance < 1 else union


_RULES: dict[str, Callable[..., float]] = {
    "sum": total,
    "difference": lambda first, second: first - second,
    "product": lambda *factors: math.prod(factors),
    "quotient": lambda first, second: first / second,
    "power": math.pow,
    "least": least,
    "greatest": greatest,
    "union": lambda *chances: reduce(lambda p, q: p + q - p * q, chances, 0.0),
    "without": _without,
    "odds": _odds,
    "lognormal mean": lognormal_mean,
    "overrun": overrun,
    "scaled": lambda chance, multiplier: least(chance * multiplier, 1.0),
    "share of effect": lambda effect, share: 1 + (effect - 1) * share,
    "added weights": lambda *weights: 1 + math.fsum(weight - 1 for weight in weights),
    "usual alpha": usual_alpha,
    "updated": updated_mean,
}

CERTAINTY = Derivation("No probability is above", 1.0)

"""What the results of all analyses share, and how they are worded."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from hra.analyses.signed import Footing, figure_text
from hra.base.results import Cautioned
from hra.blocks.document import Block, Paragraph
from hra.blocks.wording import amount, given, probability
from hra.model.findings import Finding

# The rows that a report gives to a ranking, and to a series.
MOST_RANKED, MOST_ROWS = 12, 50
MODES = {
    "smooth": "smoothed: every slice uses all findings",
    "filter": "filtered: each slice uses the findings up to it",
}


@dataclass(frozen=True, eq=False, repr=False)
class Result(Cautioned):
    """What was asked. `policy` says, of a diagram, how its decisions were taken to be made.

    It has a `footing` if its target is an HEP or the PSA's total.
    """

    findings: tuple[Finding, ...]
    slices: int
    policy: str | None
    footing: Footing | None = field(default=None, kw_only=True)

    def to_dict(self) -> dict[str, Any]:
        assumption = {"assumed_policy": self.policy} if self.policy else {}
        asked = {"slices": self.slices, "evidence": finding_dicts(self.findings), **assumption}
        return asked | (self.footing.to_dict() if self.footing else {})

    @property
    def given(self) -> str:
        """To follow that word."""
        if self.footing:
            return "; ".join(["its scenario", *self.footing.changes])
        return given(self.findings)


def finding_dicts(findings: Sequence[Finding]) -> list[dict[str, Any]]:
    return [finding.model_dump(exclude_defaults=True) for finding in findings]


def attributes(holder: object, *names: str) -> dict[str, Any]:
    return {name: getattr(holder, name) for name in names}


def from_log(logarithm: float) -> float | None:
    """None where a float cannot hold the number."""
    return math.exp(logarithm) if abs(logarithm) < 700 else None


def assumed(policy: str | None) -> list[Paragraph]:
    return [Paragraph(f"This assumes {policy}.")] if policy else []


def on_footing(footing: Footing | None, blocks: Iterable[Block]) -> Iterator[Block]:
    """A result's blocks, between what a reader must know of an HEP or the total."""
    yield from footing.opening() if footing else ()
    yield from blocks
    yield from footing.closing() if footing else ()


def quantity(target: str, footing: Footing | None) -> tuple[str, Callable[[float], str]]:
    """What a target is called, and how its values are written."""
    if footing:
        return footing.label, figure_text
    return (f"P({target})", probability) if "=" in target else ("Expected utility", amount)


def at_any_slice(target: str) -> str:
    node, _, state = target.partition("=")
    return f"P({node.rpartition('@')[0]} = {state})"


def evenly_spaced(count: int, most: int) -> list[int]:
    """Positions among `count`, with the first and the last."""
    return sorted({round(i * (count - 1) / (most - 1)) for i in range(most)})


def states_text(states: Mapping[str, str], separator: str = "; ") -> str:
    return separator.join(f"{node}={state}" for node, state in states.items())

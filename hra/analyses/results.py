"""What the results of all analyses share, and how they are worded."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hra.blocks.document import Paragraph
from hra.blocks.wording import amount, probability
from hra.model.findings import Finding

# The rows that a report gives to a ranking, and to a series.
MOST_RANKED, MOST_ROWS = 12, 50
MODES = {
    "smooth": "smoothed: every slice uses all findings",
    "filter": "filtered: each slice uses the findings up to it",
}


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """What was asked. `policy` says, of a diagram, how its decisions were taken to be made."""

    findings: tuple[Finding, ...]
    slices: int
    policy: str | None

    def to_dict(self) -> dict[str, Any]:
        assumption = {"assumed_policy": self.policy} if self.policy else {}
        return {"slices": self.slices, "evidence": finding_dicts(self.findings), **assumption}


def finding_dicts(findings: Sequence[Finding]) -> list[dict[str, Any]]:
    return [finding.model_dump(exclude_defaults=True) for finding in findings]


def attributes(holder: object, *names: str) -> dict[str, Any]:
    return {name: getattr(holder, name) for name in names}


def from_log(logarithm: float) -> float | None:
    """None where a float cannot hold the number."""
    return math.exp(logarithm) if abs(logarithm) < 700 else None


def assumed(policy: str | None) -> list[Paragraph]:
    return [Paragraph(f"This assumes {policy}.")] if policy else []


def quantity(target: str) -> tuple[str, Callable[[float], str]]:
    """What a target is called, and how its values are written."""
    return (f"P({target})", probability) if "=" in target else ("Expected utility", amount)


def at_any_slice(target: str) -> str:
    node, _, state = target.partition("=")
    return f"P({node.rpartition('@')[0]} = {state})"


def evenly_spaced(count: int, most: int) -> list[int]:
    """Positions among `count`, with the first and the last."""
    return sorted({round(i * (count - 1) / (most - 1)) for i in range(most)})


def states_text(states: Mapping[str, str], separator: str = "; ") -> str:
    return separator.join(f"{node}={state}" for node, state in states.items())

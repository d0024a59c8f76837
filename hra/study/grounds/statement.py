"""One statement of "why", and those that it rests on."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from hra.base.results import Shown


@dataclass(frozen=True)
class Why(Shown):
    """`value` is the number that it states, if any.

    It may come from a `report`, a `judgment` or a `recording`, which it then names.

    >>> grounds = hra.why(study, "AFW-XHE-RESTORE")
    >>> grounds.frame()["depth"].tolist()[:2]
    [0, 1]
    """

    text: str
    because: tuple["Why", ...] = ()
    report: str | None = None
    judgment: str | None = None
    value: float | None = None
    recording: str | None = None

    def lines(self, depth: int = 0) -> Iterator[tuple[int, str]]:
        yield depth, self.text
        for ground in self.because:
            yield from ground.lines(depth + 1)

    def walk(self) -> Iterator["Why"]:
        """Itself, and all below it."""
        yield self
        for ground in self.because:
            yield from ground.walk()

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"because": [ground.to_dict() for ground in self.because]}

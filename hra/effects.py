"""What a command has done so far, so that it can say so if it stops early."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Effect:
    """An `action` stored in the study at `path`, or without one a file that was written."""

    path: Path
    action: str | None = None


_watchers: list[list[Effect]] = []


@contextmanager
def watching() -> Iterator[list[Effect]]:
    _watchers.append(effects := [])
    try:
        yield effects
    finally:
        _watchers.pop()


def report(effect: Effect) -> None:
    for effects in _watchers:
        effects.append(effect)

"""What a command or a dialog has done so far, so that it can say so if it stops early."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Effect:
    """An `action` stored in the study at `path`, or without one a file that was written."""

    path: Path
    action: str | None = None


_MOST_LISTED = 5
_watchers: list[list[Effect]] = []


@contextmanager
def watching() -> Iterator[list[Effect]]:
    effects: list[Effect] = []
    _watchers.append(effects)
    try:
        yield effects
    finally:
        _watchers.pop()


def report(effect: Effect) -> None:
    for effects in _watchers:
        effects.append(effect)


def described(effects: Sequence[Effect]) -> str:
    """Empty if there are none."""
    # A study that could not be finished has been removed.
    kept = [effect for effect in effects if effect.path.exists()]
    sentences = [
        f"{effect.path} has stored: {effect.action}."
        if effect.action
        else f"{effect.path} was written."
        for effect in kept[-_MOST_LISTED:]
    ]
    if len(kept) > _MOST_LISTED:
        sentences.insert(0, f"{len(kept) - _MOST_LISTED:,} earlier change(s) were made.")
    if any(effect.action for effect in kept):
        sentences.append("An undo takes an action back.")
    return " ".join(sentences)

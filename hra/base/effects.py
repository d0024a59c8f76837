"""What a command or a dialog has done so far, so that it can say so if it stops early."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from hra.base.errors import HraError
from networks.stopping import Stopped as Stopped
from networks.stopping import stop_if_asked as stop_if_asked
from networks.stopping import stopped_by as stopped_by


@dataclass(frozen=True)
class Effect:
    """An `action` stored in the study at `path`, or without one a file that was written."""

    path: Path
    action: str | None = None


_MOST_LISTED = 5
_watchers = ContextVar[tuple[list[Effect], ...]]("watchers", default=())
_is_trial = ContextVar("is_trial", default=False)


@contextmanager
def on_trial() -> Iterator[None]:
    """What is done inside will be taken back, which the writing of a file cannot be."""
    token = _is_trial.set(True)
    try:
        yield
    finally:
        _is_trial.reset(token)


def refuse_on_trial(file: Path) -> None:
    if _is_trial.get():
        raise HraError(f"{file} is not written while a change is only tried. Confirm it first.")


@contextmanager
def watching() -> Iterator[list[Effect]]:
    effects: list[Effect] = []
    token = _watchers.set((*_watchers.get(), effects))
    try:
        yield effects
    finally:
        _watchers.reset(token)


def report(effect: Effect) -> None:
    for effects in _watchers.get():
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

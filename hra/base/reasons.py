"""A reason that a front end has asked for, once a change was refused without one."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from hra.base.errors import HraError

_reason = ContextVar("reason", default="")


class ReasonNeededError(HraError):
    """The same change is accepted with a reason."""


@contextmanager
def because(reason: str) -> Iterator[None]:
    """Inside it, a change that states no reason has this one."""
    token = _reason.set(reason.strip())
    try:
        yield
    finally:
        _reason.reset(token)


def standing_reason() -> str:
    return _reason.get()

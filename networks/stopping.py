"""Stopping work in another thread. It looks for the request between its steps."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_request: ContextVar[threading.Event | None] = ContextVar("request", default=None)


class Stopped(BaseException):
    """Like Ctrl+C it is no `Exception`, so that nothing takes it for a fault of the input."""


@contextmanager
def stopped_by(request: threading.Event) -> Iterator[None]:
    """Once that is set, the work inside stores nothing more, and writes no file."""
    token = _request.set(request)
    try:
        yield
    finally:
        _request.reset(token)


def stop_if_asked() -> None:
    if (request := _request.get()) is not None and request.is_set():
        raise Stopped

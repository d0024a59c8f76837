"""Progress from loops deep inside a long job, for whichever command or screen is waiting on it."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from networks.stopping import stop_if_asked

Item = TypeVar("Item")
_listener: ContextVar[Callable[[int, int], None] | None] = ContextVar("listener", default=None)


@contextmanager
def reporting_to(listener: Callable[[int, int], None]) -> Iterator[None]:
    """It gets how many items of the present loop are done, and of how many."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def counted_off(items: Collection[Item]) -> Iterator[Item]:
    listener = _listener.get() or (lambda *_: None)
    for done, item in enumerate(items):
        stop_if_asked()
        listener(done, len(items))
        yield item
    listener(len(items), len(items))

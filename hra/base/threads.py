"""Runs work that frees the interpreter's lock, as Typst does, beside the Python that feeds it."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

from networks.stopping import stop_if_asked

Result = TypeVar("Result")

# Each has the memory of a job of its own.
_MOST_THREADS = 3
_SECONDS_TO_A_STOP = 0.1


def in_threads(jobs: Iterable[Callable[[], Result]]) -> Iterator[Result]:
    """Their results in order. Jobs are drawn in the caller's thread, only a few ahead."""
    count = min(os.cpu_count() or 1, _MOST_THREADS)
    pool, begun = ThreadPoolExecutor(count), deque[Future[Result]]()
    try:
        for job in jobs:
            begun.append(pool.submit(job))
            while len(begun) > 3 * count or (begun and begun[0].done()):
                yield _result(begun.popleft())
        while begun:
            yield _result(begun.popleft())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _result(future: Future[Result]) -> Result:
    # One long wait could not be interrupted.
    while True:
        stop_if_asked()
        if wait([future], _SECONDS_TO_A_STOP).done:
            return future.result()

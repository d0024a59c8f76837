"""Runs parts here, on all cores, or on a Dask cluster."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from multiprocessing import Pipe
from typing import Any

from threadpoolctl import threadpool_limits

from hra.base.errors import HraError
from hra.plans.parts import Job, Part

Start = Callable[[Part, Job], Future[bytes]]

_CONNECT_SECONDS = 10
# Windows lets a process wait on no more.
_MOST_WORKERS = 60 if sys.platform == "win32" else sys.maxsize


def _run(part: Part, job: Job) -> bytes:
    # Threads would split sums in another way on another machine.
    threadpool_limits(1)
    return part(job)


def _follow(lifeline: Any) -> None:
    """A worker ends when its run's end of the pipe closes, as it does if the run is killed."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cores(count: int) -> Iterator[tuple[Start, int]]:
    import loky

    theirs, ours = Pipe(duplex=False)
    executor = loky.ProcessPoolExecutor(count, initializer=_follow, initargs=(theirs,))
    try:
        yield partial(executor.submit, _run), count
    except loky.process_executor.TerminatedWorkerError:
        raise HraError(
            "A worker was ended, perhaps for lack of memory. "
            "Run again to go on, with fewer --workers."
        ) from None
    finally:
        executor.shutdown(kill_workers=True)
        theirs.close()
        ours.close()


def _start_on(client: Any, part: Part, job: Job) -> Future[bytes]:
    """Dask's own executor fails if a worker leaves just after it has handed over a result."""
    started = client.submit(_run, part, job, pure=False)

    async def result() -> bytes:
        content: bytes = await started
        return content

    return asyncio.run_coroutine_threadsafe(result(), client.loop.asyncio_loop)


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Start, int]]:
    try:
        from distributed import Client, KilledWorker
        from distributed.client import ClosedClientError
    except ImportError:
        raise HraError(
            'A cluster needs an extra. In the folder of the source, run: pip install ".[cluster]"'
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise HraError(
            f"There is no Dask scheduler at {address} ({error}). Check the address."
        ) from None
    with client:
        if not (threads := sum(client.nthreads().values())):
            raise HraError(f"The cluster at {address} has no workers. Start some.")
        try:
            yield partial(_start_on, client), threads
        except (CancelledError, ClosedClientError, KilledWorker, OSError) as error:
            raise HraError(
                f"The cluster at {address} did not finish a part ({type(error).__name__}). "
                "Check it, and run again to go on."
            ) from None


def run_parts(
    job: Job, parts: Mapping[int, Part], workers: int | None, cluster: str | None
) -> Generator[tuple[int, bytes], None, None]:
    """Each numbered part as it is done. Only a few are under way at once."""
    import loky

    cores = min(len(parts), workers or loky.cpu_count(), _MOST_WORKERS)
    if not cluster and cores <= 1:
        yield from ((number, _run(part, job)) for number, part in parts.items())
        return
    with _cluster(cluster) if cluster else _cores(cores) as (start, places):
        waiting = iter(parts.items())
        running: dict[Future[bytes], int] = {}
        while True:
            for number, part in islice(waiting, 2 * places - len(running)):
                running[start(part, job)] = number
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()

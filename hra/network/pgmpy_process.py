"""pgmpy in a process of its own, where it can be loaded without the libraries that it does not use.

Where no such process can be had, this one loads the whole of pgmpy, and gets the same answer.
"""

import atexit
import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from functools import partial
from hashlib import sha256

from hra.base.threads import in_threads
from hra.network import pgmpy_worker

_MOST_KEPT = 10_000


class _Peer:
    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None
        self._inherited: list[object] = []
        self._lock = threading.RLock()

    def forget(self) -> None:
        """A forked process must neither use its parent's pipes nor close them."""
        self._inherited.append(self._process)
        self._process, self._lock = None, threading.RLock()

    def start(self) -> None:
        with self._lock, suppress(OSError):
            if self._process or "pgmpy.inference" in sys.modules or not sys.executable:
                return
            self._process = subprocess.Popen(
                [sys.executable, "-P", pgmpy_worker.__file__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, filter(None, sys.path)))},
                encoding="ascii",
            )

    def end(self) -> None:
        if process := self._process:
            self._process = None
            # Leaving the block closes its pipes, and waits for it.
            with suppress(OSError), process:
                process.kill()

    def answer(self, question: str) -> str:
        with self._lock:
            self.start()
            line = ""
            try:
                if self._process:
                    (line,) = in_threads([partial(_exchange, self._process, question)])
            finally:
                # Or an answer that was not waited for would be taken for the next question's.
                if not line.endswith("\n"):
                    self.end()
        return line if line.endswith("\n") else pgmpy_worker.answer(question)


def _exchange(process: "subprocess.Popen[str]", question: str) -> str:
    with suppress(OSError, ValueError):
        if process.stdin and process.stdout:
            print(question, file=process.stdin, flush=True)
            return process.stdout.readline()
    return ""


_peer, _answers = _Peer(), dict[bytes, str]()
atexit.register(_peer.end)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_peer.forget)


def start_pgmpy() -> None:
    """It then loads while the caller does other work."""
    _peer.start()


def ask_pgmpy(question: str) -> list[float]:
    """The question holds every table, and so its answer is good for as long as it is the same."""
    key = sha256(question.encode()).digest()
    if (line := _answers.get(key)) is None:
        if len(_answers) >= _MOST_KEPT:
            _answers.clear()
        line = _answers[key] = _peer.answer(question)
    return [*json.loads(line)]

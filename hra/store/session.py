"""One program's connection to a study: who may write, and which state each thread reads.

A reader holds SQLite's lock for one statement at a time. Its snapshot is only the number of an
action, and if the study moves on meanwhile, it reads on from the log.
"""

import json
import sqlite3
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from operator import itemgetter
from pathlib import Path
from typing import Any

from hra.base import effects
from hra.base.errors import HraError
from hra.store.database import connect, copy_in_memory, replaced, translated_errors
from hra.store.earlier import connect_as_of
from hra.store.known import Known
from networks.stopping import stop_if_asked

# Between two such statements another thread, or another program, has its turn.
_BODIES_AT_ONCE = 2000
_MOST_COPIED_BYTES = 500_000_000
_LAST_ACTION = "SELECT max(number), id FROM actions"
_NOTHING_KNOWN = Known(0, "", -1)


class _Thread(threading.local):
    snapshot: Known | None = None
    is_writing = False


class Session:
    def __init__(
        self, connection: sqlite3.Connection, path: Path, file: Path | None = None
    ) -> None:
        """`path` is the study as the user named it, and `file` where that led then."""
        self._connection, self.path, self._file = connection, path, file or path.resolve()
        self.lock, self._thread = threading.RLock(), _Thread()
        # The second is what the first goes back to, when a transaction ends.
        self._latest = self._before = _NOTHING_KNOWN
        # An earlier state, or a copy: what becomes of the file is nothing to it.
        self._is_apart, self._stamp = False, self._stamp_now()
        self._copied_from: Known | None = None

    def close(self) -> None:
        with self.lock:
            self._connection.close()
            self._latest = _NOTHING_KNOWN

    def as_of(self, number: int) -> "Session":
        ((id_,),) = self.execute("SELECT id FROM actions WHERE number = ?", number)
        with self.lock, translated_errors(self.path):
            earlier = Session(connect_as_of(self._file, number, id_), self.path, self._file)
        # Nothing that is stored later can change what it reads.
        earlier._latest, earlier._is_apart = Known(number, id_, 0), True
        return earlier

    def for_trial(self, last: "Session | None" = None) -> "Session":
        """A copy, in which writing keeps nobody waiting. The `last` serves while it is up to date.

        A study that is too large for that is tried in place.
        """
        if self._is_apart or self._thread.snapshot or self._thread.is_writing:
            return self
        known = self.known()
        if last and last._copied_from is known:
            return last
        if self._stamp is None or self._stamp[1] > _MOST_COPIED_BYTES:
            return self
        with translated_errors(self.path):
            copy = Session(copy_in_memory(self._file), self.path, self._file)
        weakref.finalize(copy, copy._connection.close)
        copy._latest, copy._is_apart = Known(*copy._last_action(), 0), True
        if self.known() is known:
            copy._copied_from, copy._latest.kinds = known, dict(known.kinds)
        return copy

    @property
    def is_writing(self) -> bool:
        return self._thread.is_writing

    @property
    def is_reading_the_latest(self) -> bool:
        """Outside an action, and in no snapshot that this program has left behind."""
        thread = self._thread
        return not thread.is_writing and thread.snapshot in (None, self._latest)

    def known(self) -> Known:
        """The state that this thread reads."""
        stop_if_asked()
        if snapshot := self._thread.snapshot:
            return snapshot
        if self._thread.is_writing:
            return self._latest
        with self.lock:
            return self._caught_up()

    def _stamp_now(self) -> tuple[int, int, int] | None:
        with suppress(OSError):
            status = self._file.stat()
            return status.st_ino, status.st_size, status.st_mtime_ns
        return None

    def _refuse_if_replaced(self) -> None:
        """SQLite misses a file that is moved over its own, or copied over it with the same count
        of writes. It would go on reading the old pages, and write them into the new file."""
        stamp = self._stamp_now()
        if stamp in (self._stamp, None) or self._is_apart:
            return
        with translated_errors(self.path):
            if self._connection.in_transaction:
                return
        version, ours = self._data_version(), self._run(_LAST_ACTION)
        with translated_errors(self.path), closing(connect(self._file)) as fresh:
            theirs = fresh.execute(_LAST_ACTION).fetchall()
        if theirs == ours:
            self._stamp = stamp
        elif self._data_version() == version:
            raise replaced(self.path)

    def _caught_up(self) -> Known:
        self._refuse_if_replaced()
        # Each is asked again until no other program has come between the two.
        while (version := self._data_version()) != self._latest.data_version:
            self._latest = Known(*self._last_action(), version)
        return self._latest

    def _last_action(self) -> tuple[int, str]:
        ((number, id_),) = self._run(_LAST_ACTION)
        return number or 0, id_

    def _data_version(self) -> int:
        if self._is_apart and self._latest is not _NOTHING_KNOWN:
            return self._latest.data_version
        return int(self._run("PRAGMA data_version")[0][0])

    def _run(self, sql: str, *values: object) -> list[Any]:
        with self.lock, translated_errors(self.path):
            return self._connection.execute(sql, values).fetchall()

    def execute(self, sql: str, *values: object) -> list[Any]:
        if snapshot := self._thread.snapshot:
            return self.fetch(snapshot, sql, *values)
        with self.lock:
            if not self._thread.is_writing:
                self._refuse_if_replaced()
            return self._run(sql, *values)

    def fetch(self, known: Known, sql: str, *values: object) -> list[Any]:
        """As the study is in that state."""
        with self.lock:
            if self._latest is _NOTHING_KNOWN:
                self._caught_up()
            if known is self._latest:
                rows = self._run(sql, *values)
                if self._thread.is_writing or self._data_version() == known.data_version:
                    return rows
                self._caught_up()
            with translated_errors(self.path):
                return known.go_back(self._file).execute(sql, values).fetchall()

    def body_of(self, hash_: str) -> str:
        """It is the same in every state. A missing one is empty."""
        rows = self._run("SELECT body FROM documents WHERE hash = ?", hash_)
        return rows[0][0] if rows else ""

    def _of_each(self, hashes: Sequence[str], columns: str) -> Iterator[Any]:
        sql = f"SELECT {columns} FROM json_each(?) CROSS JOIN documents ON hash = value"
        for start in range(0, len(hashes), _BODIES_AT_ONCE):
            stop_if_asked()
            yield from self._run(sql, json.dumps(hashes[start : start + _BODIES_AT_ONCE]))

    def bodies_of(self, hashes: Sequence[str]) -> dict[str, Any]:
        """By hash."""
        return dict(self._of_each(hashes, "hash, body"))

    def bytes_of(self, hashes: Sequence[str]) -> Iterator[bytes]:
        """Those bodies in any order, for a reader that works out their hashes itself."""
        return map(itemgetter(0), self._of_each(hashes, "CAST(body AS BLOB)"))

    def snapshot(self) -> AbstractContextManager[None]:
        thread = self._thread
        return nullcontext() if thread.snapshot or thread.is_writing else self.pinned(self.known())

    @contextmanager
    def pinned(self, known: Known) -> Iterator[None]:
        outer, self._thread.snapshot = self._thread.snapshot, known
        try:
            yield
        finally:
            self._thread.snapshot = outer

    def forget(self, kind: str | None = None) -> None:
        """After a write to a document of that kind, or to any."""
        self._latest = self._latest.after_writing(kind) if kind else self._latest.afresh()

    @contextmanager
    def transaction(self, schema: Sequence[str] = ()) -> Iterator[None]:
        """What has not been committed inside it is rolled back."""
        if self._thread.snapshot or self._thread.is_writing:
            raise HraError("A study cannot be changed inside a snapshot. Use an action.")
        with self.lock:
            self._refuse_if_replaced()
            self._run("BEGIN IMMEDIATE")
            self._before = self._latest
            try:
                for statement in schema:
                    self._run(statement)
                self._before, self._thread.is_writing = self._caught_up(), True
                yield
            finally:
                self._latest, self._thread.is_writing = self._before, False
                self._finish("ROLLBACK")

    def commit(self, stored: effects.Effect) -> None:
        stop_if_asked()
        committed = Known(*self._last_action(), self._latest.data_version, self._latest.kinds)
        # Whatever comes of it, the state before is no longer to be relied on.
        self._before = _NOTHING_KNOWN
        try:
            self._run("COMMIT")
            effects.report(stored)
        except KeyboardInterrupt:
            # Ctrl+C during a commit takes effect only when that is over.
            if not self._connection.in_transaction:
                effects.report(stored)
            raise
        self._before = committed

    @contextmanager
    def held(self) -> Iterator[None]:
        """Nobody else writes meanwhile, and what is written inside is kept whole or not at all."""
        with self.lock:
            before = self._latest
            self._run("SAVEPOINT inner")
            try:
                yield
            except BaseException:
                self._latest = before
                self._finish("ROLLBACK TO inner")
                raise
            finally:
                self._finish("RELEASE inner")

    def _finish(self, statement: str) -> None:
        """After some errors, such as a full disk, SQLite has already rolled back."""
        if self._connection.in_transaction:
            self._run(statement)

"""The SQLite file under a study."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from urllib.parse import quote

from hra.base.errors import HraError
from networks.stopping import stop_if_asked

APPLICATION_ID = int.from_bytes(b"HRA1")
FORMAT_VERSION = 1

SCHEMA = (
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
    """CREATE TABLE actions (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, time TEXT NOT NULL,
        author TEXT NOT NULL, summary TEXT NOT NULL, reason TEXT NOT NULL,
        undoes TEXT UNIQUE REFERENCES actions (id))""",
    """CREATE TABLE documents (
        id INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, body TEXT NOT NULL)""",
    """CREATE TABLE revisions (
        id INTEGER PRIMARY KEY, action INTEGER NOT NULL REFERENCES actions,
        kind TEXT NOT NULL, scope TEXT NOT NULL, key TEXT NOT NULL, before TEXT, after TEXT)""",
    "CREATE INDEX revisions_by_action ON revisions (action)",
    """CREATE TABLE current (
        kind TEXT NOT NULL, scope TEXT NOT NULL, key TEXT NOT NULL, hash TEXT NOT NULL,
        position INTEGER NOT NULL, PRIMARY KEY (kind, scope, key)) WITHOUT ROWID""",
    "CREATE INDEX current_by_hash ON current (hash)",
    """CREATE TABLE catalogue (
        document INTEGER PRIMARY KEY REFERENCES documents, id TEXT NOT NULL, date TEXT NOT NULL,
        issued TEXT NOT NULL, format TEXT, file TEXT, revises TEXT)""",
    "CREATE INDEX catalogue_revisions ON catalogue (revises) WHERE revises IS NOT NULL",
    """CREATE VIRTUAL TABLE search USING fts5 (
        words, content = '', tokenize = 'unicode61 remove_diacritics 2')""",
)

_PAGES_AT_ONCE = 10_000
SCHEMA_OF_A_FILE = "SELECT type, name, sql FROM sqlite_master"

_REMEDIES = {
    "SQLITE_BUSY": "is busy in another program. Try again when that has finished",
    "SQLITE_READONLY": "is read-only. Copy it to a folder where you can write",
    "SQLITE_FULL": "cannot grow: the disk is full. Free some space; nothing was changed",
    "SQLITE_NOTADB": "is not a study. Create one with: hra init NAME.hra",
    "SQLITE_CANTOPEN": "cannot be opened. Check the path and its permissions",
    "SQLITE_IOERR": "cannot be read or written. Check the disk and its free space",
}


def replaced(path: Path) -> HraError:
    return HraError(f"{path} was replaced by another file while it was open. Open it again.")


@contextmanager
def translated_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.ProgrammingError, sqlite3.IntegrityError) as error:
        if "closed database" in str(error):
            raise HraError(f"{path} has been closed. Open it again.") from None
        raise
    except sqlite3.DatabaseError as error:
        code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        problem = _REMEDIES.get(code, f"is damaged ({error}). Restore it from a copy")
        raise HraError(f"{path} {problem}.") from None
    except UnicodeDecodeError:
        raise HraError(f"{path} is damaged. Restore it from a copy.") from None
    except UnicodeEncodeError:
        raise HraError("A name or text holds bytes that are not text. Type it again.") from None


def uri_of(path: PurePath) -> str:
    """Not `as_uri`, which makes a Windows share's server the authority, and SQLite refuses that."""
    return f"file:{quote(os.fsencode(path), safe='')}?mode=rw"


def connect(path: Path) -> sqlite3.Connection:
    """Never creates the file. Transactions are explicit."""
    return _connect(uri_of(path.resolve()))


def _connect(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
    connection.execute("PRAGMA trusted_schema = OFF")
    # With the usual 2 MB, a large study's index of hashes is read from the file again and again.
    connection.execute("PRAGMA cache_size = -16000")
    return connection


def copy_in_memory(path: Path) -> sqlite3.Connection:
    """It is read a part at a time, and starts again if the study changes meanwhile."""

    def go_on(status: int, *_: int) -> None:
        stop_if_asked()
        if status == sqlite3.SQLITE_BUSY:
            raise HraError(f"{path} {_REMEDIES['SQLITE_BUSY']}.")

    copy = _connect(":memory:")
    try:
        with closing(connect(path)) as source:
            source.backup(copy, pages=_PAGES_AT_ONCE, progress=go_on)
    except BaseException:
        copy.close()
        raise
    return copy


def check_format(path: Path, application_id: int, version: int) -> None:
    if application_id != APPLICATION_ID:
        raise HraError(f"{path} {_REMEDIES['SQLITE_NOTADB']}.")
    if version > FORMAT_VERSION:
        raise HraError(
            f"{path} has format {version}, from a newer version of hra than this one "
            f"(format {FORMAT_VERSION}). Upgrade hra to open it."
        )


def check_schema(path: Path, schema: list[tuple[str, str, str | None]]) -> None:
    """A trigger or a view would run a stranger's SQL, and could change what is read or written."""
    with closing(sqlite3.connect(":memory:")) as sound:
        for statement in SCHEMA:
            sound.execute(statement)
        expected = sound.execute(SCHEMA_OF_A_FILE).fetchall()

    def shape(_: str, name: str, sql: str | None) -> tuple[str, str, bool]:
        runs = not str(sql).upper().startswith(("CREATE TABLE", "CREATE INDEX", "NONE"))
        # The search index's own tables are SQLite's to lay out.
        layout = "" if str(name).startswith("search_") else "".join(str(sql).split())
        return str(name), layout, runs

    actual, usual = ({shape(*row) for row in rows} for rows in (schema, expected))
    running = {name for name, _, runs in actual - usual if runs}
    if odd := running | {name for name, _, _ in usual - actual}:
        raise HraError(
            f"{path} has been changed outside hra, in its {min(odd)}, and is not opened. "
            "Restore it from a copy."
        )

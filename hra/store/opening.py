"""From a path to a store."""

import getpass
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hra.base.effects import refuse_on_trial
from hra.base.errors import HraError
from hra.store import database
from hra.store.kinds import Declarations
from hra.store.session import Session
from hra.store.store import Change, Store

# The check of a larger file would delay every command, and is left to `verify`.
_CHECKED_BYTES = 16_000_000


def _store(path: Path, declared: Declarations, author: str | None) -> Store:
    stated = (author or "").strip() or os.environ.get("HRA_AUTHOR", "").strip()
    try:
        author = stated or getpass.getuser()
    except (KeyError, OSError, ImportError):
        raise HraError("There is no login name to record as the author. Give --author.") from None
    with database.translated_errors(path):
        return Store(Session(database.connect(path), path), declared, author, not stated)


@contextmanager
def created_store(
    file: Path, declared: Declarations, author: str | None, summary: str
) -> Iterator[tuple[Store, Change]]:
    """The block is the new study's first action. If it fails, no file is left."""
    refuse_on_trial(file)
    taken = HraError(f"{file} already exists. Open it, or choose another name.")
    try:
        # A creation that was killed leaves an empty file, which holds nobody's work.
        file.touch(exist_ok=file.is_file() and not file.stat().st_size)
    except FileExistsError:
        raise taken from None
    except OSError as error:
        raise HraError(
            f"{file} cannot be created: {error.strerror}. Choose another place."
        ) from None
    store = None
    try:
        store = _store(file, declared, author)
        with store.action(summary, schema=database.SCHEMA) as change:
            yield store, change
    except BaseException as error:
        if store:
            store.close()
        if not file.stat().st_size:
            file.unlink()
        elif not isinstance(error, KeyboardInterrupt):
            # This attempt has been rolled back, so any content is another program's new study.
            raise taken from None
        raise


def open_store(file: Path, declared: Declarations, author: str | None) -> Store:
    if not file.is_file():
        raise HraError(
            f"There is no study {file}. Check the path, or create it with: hra init {file}"
        )
    store = _store(file, declared, author)
    try:
        (application,), (version,) = (
            store.query(f"PRAGMA {p}")[0] for p in ("application_id", "user_version")
        )
        database.check_format(file, application, version)
        database.check_schema(file, store.query(database.SCHEMA_OF_A_FILE))
        with store.session.held():
            sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            if (size := store.query(sql)[0][0]) > file.stat().st_size:
                raise HraError(f"{file} is damaged: its end is cut off. Restore it from a copy.")
            # A damaged page of an index hides documents from a query, and raises nothing.
            if size <= _CHECKED_BYTES:
                store.check_integrity()
        # A large import writes to its indexes at random.
        store.query("PRAGMA cache_size = -65536")
    except HraError:
        store.close()
        raise
    return store

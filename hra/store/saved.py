"""Slow results that outlast the program, in the user's state folder. They hold numbers only.

An entry is used while the code, and every kind of document that it read, are what they were.
"""

import io
import json
import os
import time
import zipfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

import event_reports
from hra.base.errors import HraError
from hra.base.files import write_whole
from hra.base.own_files import state_folder
from hra.store.reads import WHOLE_STUDY, Place
from hra.store.store import Store, digest

Value = TypeVar("Value")
Arrays = Mapping[str, Any]
# What is quicker than this is worked out each time.
LEAST_SECONDS = 0.3
_MOST_ENTRIES = 6
_KINDS, _SEAL = "kinds read", "seal"


def saved(
    store: Store,
    question: str,
    compute: Callable[[], Value],
    to_arrays: Callable[[Value, bytes], Arrays],
    from_arrays: Callable[[Arrays, bytes], Value],
) -> Value:
    """`question` must hold all that `compute` takes from elsewhere than the store.

    The other two also get a secret that only the study's content gives, to disguise names with.
    """
    file = state_folder() / "cache" / f"{digest(f'{store.path.resolve()!r} {question}')[:32]}.npz"
    with store.snapshot():
        if arrays := _read(file, lambda kinds: _seal(_secret(store, question, kinds))):
            return from_arrays(arrays, _secret(store, question, arrays[_KINDS].tolist()))
        started = time.process_time()
        with store.recording() as reads:
            value = compute()
        if time.process_time() - started >= LEAST_SECONDS and WHOLE_STUDY not in reads.places:
            kinds = sorted({place.kind for place in reads.places})
            with store.unrecorded():
                secret = _secret(store, question, kinds)
            _write(file, {**to_arrays(value, secret), _KINDS: kinds, _SEAL: _seal(secret)})
    return value


def _secret(store: Store, question: str, kinds: Iterable[str]) -> bytes:
    read = {kind: store.fingerprint(Place(kind)) for kind in kinds}
    return bytes.fromhex(digest(json.dumps([question, read, _code()])))


def _seal(secret: bytes) -> str:
    return digest(secret.hex())


@cache
def _code() -> str:
    """It changes with an upgrade, and with any edit of the source."""
    folders = Path(__file__).parents[1], Path(event_reports.__file__).parent
    files = sorted(f"{at}/{n}" for top in folders for at, _, names in os.walk(top) for n in names)
    stats = (Path(file).stat() for file in files if file.endswith(".py"))
    return digest(repr([(stat.st_size, stat.st_mtime_ns) for stat in stats]))


def _read(file: Path, seal_of: Callable[[list[str]], str]) -> Arrays:
    """Nothing, if it is missing, damaged or out of date. The archive checks each array's bytes."""
    with (
        suppress(OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile),
        file.open("rb") as stream,
    ):
        entry = np.load(stream, allow_pickle=False)
        if str(entry[_SEAL]) == seal_of(entry[_KINDS].tolist()):
            return dict(entry)
    return {}


def _write(file: Path, arrays: Arrays) -> None:
    # Without it, the next run only takes longer.
    with suppress(OSError, HraError):
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        np.savez(content := io.BytesIO(), **arrays)
        write_whole(file, content.getvalue())
        entries = sorted(file.parent.glob("*.npz"), key=lambda entry: entry.stat().st_mtime_ns)
        for old in entries[:-_MOST_ENTRIES]:
            old.unlink()

"""What the suggestions have learnt, kept in memory and in the user's state folder.

A file is scrambled with the key that it was kept under, which only the reports' texts give. So it
shows nothing of them, and under any other key it reads as nothing.
"""

import io
import time
from contextlib import suppress
from hashlib import sha256, shake_128
from pathlib import Path

import numpy as np

from event_reports.text_space import Arrays
from hra.base.errors import HraError
from hra.base.files import write_whole
from hra.base.kept_work import kept_folder, make_room, program_fingerprint

# What is quicker than this is not worth a file.
LEAST_SECONDS = 0.1
_MOST_ENTRIES, _MOST_BYTES = 50, 200_000_000
_SEAL_BYTES = 32


class FileShelf:
    """It holds one entry of each name for its `owner`."""

    def __init__(self, owner: str) -> None:
        self._owner = owner
        self._latest: dict[str, tuple[bytes, Arrays]] = {}
        self._asked_at = 0.0

    def _file(self, name: str) -> Path | None:
        folder = kept_folder("ratings")
        return folder and folder / sha256(f"{self._owner} {name}".encode()).hexdigest()[:32]

    def read(self, name: str, key: bytes) -> Arrays:
        held, arrays = self._latest.get(name, (b"", {}))
        if held != key:
            arrays = _read(file, key) if (file := self._file(name)) else {}
            self._latest[name] = key, arrays
        self._asked_at = time.process_time()
        return arrays

    def write(self, name: str, key: bytes, arrays: Arrays) -> None:
        self._latest[name] = key, arrays
        if time.process_time() - self._asked_at >= LEAST_SECONDS and (file := self._file(name)):
            _write(file, key, arrays)


def _seal(content: bytes, key: bytes) -> bytes:
    return sha256(key + program_fingerprint().encode() + content).digest()


def _scrambled(content: bytes, secret: bytes) -> bytes:
    """Doing it again undoes it."""
    noise = shake_128(secret).digest(len(content))
    return (np.frombuffer(content, np.uint8) ^ np.frombuffer(noise, np.uint8)).tobytes()


def _read(file: Path, key: bytes) -> Arrays:
    """Nothing, if it is missing, damaged, or of another key or program."""
    with suppress(OSError), file.open("rb") as stream:
        seal = stream.read(_SEAL_BYTES)
        content = _scrambled(stream.read(), key + seal)
        if seal == _seal(content, key):
            return dict(np.load(io.BytesIO(content), allow_pickle=False))
    return {}


def _write(file: Path, key: bytes, arrays: Arrays) -> None:
    # Without it, the next run only takes longer.
    with suppress(OSError, HraError):
        make_room(file.parent, _MOST_ENTRIES, _MOST_BYTES)
        np.savez(archive := io.BytesIO(), **arrays)
        seal = _seal(content := archive.getvalue(), key)
        write_whole(file, seal + _scrambled(content, key + seal))

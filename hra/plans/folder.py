"""A run's output folder. Finished parts wait in it until all outputs can appear together."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from hra.base import effects
from hra.base.errors import HraError
from hra.base.files import check_output, write_whole
from hra.plans.outputs import json_text

RECORD = "run.json"
_UNFINISHED = ".unfinished"
_MARK = "hra run"
_DIGEST = 32


@contextmanager
def translated_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HraError(
            f"{error.filename2 or path} cannot be written: {error.strerror}. "
            "Close any results that are open, make room, or choose another folder."
        ) from None


class Folder:
    def __init__(self, path: Path, fingerprint: str, replace: bool) -> None:
        self._replace = replace
        self.path, self._work = path, path / _UNFINISHED / fingerprint
        self._earlier: list[str] = []
        self._record: dict[str, Any] = {}
        with suppress(OSError, ValueError, KeyError, TypeError):
            record = json.loads((path / RECORD).read_text(encoding="utf-8"))
            if record["written_by"] == _MARK:
                self._earlier = [RECORD, *(f for f in record["files"] if Path(f).name == f)]
                self._record = record

    def claim(self, names: Iterable[str]) -> None:
        """An earlier run's files are replaced, or set aside. Others are as for any output."""
        for name in (RECORD, *names):
            if name not in self._earlier:
                check_output(self.path / name, replace=self._replace)
        self._work.mkdir(parents=True, exist_ok=True)

    def keep(self, number: int, content: bytes) -> None:
        write_whole(self._work / str(number), hashlib.sha256(content).digest() + content)

    def part(self, number: int) -> bytes | None:
        """None unless it is whole: a power cut can leave a file that is not."""
        with suppress(FileNotFoundError):
            stored = (self._work / str(number)).read_bytes()
            if hashlib.sha256(stored[_DIGEST:]).digest() == stored[:_DIGEST]:
                return stored[_DIGEST:]
        return None

    def stage(self, name: str, pieces: Iterable[bytes]) -> None:
        with (self._work / f"out.{name}").open("wb") as stream:
            stream.writelines(pieces)

    def publish(self, names: list[str], record: dict[str, Any]) -> list[str]:
        """Returns a note, if it set earlier results aside."""
        self.claim(names)
        notes = self._set_aside(record["plan"])
        record = record | {"sha256": {name: _digest(self._work / f"out.{name}") for name in names}}
        stale = [name for name in self._earlier[1:] if name not in names]

        def write_record(files: list[str], complete: bool, **more: object) -> None:
            state = {"written_by": _MARK, "complete": complete, "files": files, **more}
            write_whole(self.path / RECORD, json_text(state | record).encode())

        # If this stops halfway, the next run can tell what is left from what was edited since.
        write_record([*names, *stale], complete=False, replacing=self._digests())
        for name in names:
            (self._work / f"out.{name}").replace(self.path / name)
        for name in stale:
            (self.path / name).unlink(missing_ok=True)
        write_record(names, complete=True)
        effects.report(effects.Effect(self.path))
        shutil.rmtree(self.path / _UNFINISHED, ignore_errors=True)
        return notes

    def _digests(self) -> dict[str, str]:
        """Of the earlier run's results, as they are now."""
        return {n: _digest(self.path / n) for n in self._earlier[1:] if (self.path / n).is_file()}

    def _set_aside(self, plan: str) -> list[str]:
        """Another plan's results, or ones that someone has edited, cannot be made again here."""
        digests, stated = self._digests(), map(self._record.get, ("sha256", "replacing"))
        written = [pair for sums in stated if isinstance(sums, dict) for pair in sums.items()]
        is_ours = self._record.get("plan") == plan and all(e in written for e in digests.items())
        if is_ours or not self._earlier:
            return []
        aside = next(p for n in count(1) if not (p := self.path / f"earlier-{n}").exists())
        aside.mkdir()
        for name in (*digests, RECORD):
            (self.path / name).replace(aside / name)
        return [
            f"The results of another plan, or edited ones, were there. They are now in {aside}."
        ]


def _digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()

"""Reading users' files, and writing results without harming any."""

import codecs
import hashlib
import os
import re
import secrets
import shutil
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile, ZipFile

from hra.base import effects, own_files
from hra.base.errors import HraError
from hra.base.frames import DataFrame
from hra.base.public import public
from networks.stopping import stop_if_asked

if TYPE_CHECKING:
    _SystemPath = Path
else:
    # Before Python 3.12, Path itself can have no subclass.
    _SystemPath = type(Path())

PathLike = str | os.PathLike[str]
TableLike = PathLike | DataFrame

MAX_FILE_BYTES = MAX_UNPACKED_BYTES = 500 * 2**20
SQLITE_MAGIC = b"SQLite format 3\0"
# What zipfile raises on a damaged or encrypted archive.
ZIP_ERRORS = (BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, OSError)
_kept: list[set[Path]] = []
_replaceable: ContextVar[frozenset[str]] = ContextVar("replaceable", default=frozenset())


class FileTakenError(HraError):
    """An output would take the place of a file that may be someone's work."""

    def __init__(self, path: Path, message: str = "") -> None:
        usual = (
            f"{path} is there already, and may hold someone's work. "
            "Choose another name, or give --replace (in Python, replace=True)."
        )
        super().__init__(path, message or usual)
        self.path = path

    def __str__(self) -> str:
        return str(self.args[1])


class HeldFile(_SystemPath):
    """The name of a table that lies in memory, with its content and its rows' index labels."""

    content: bytes
    index: Collection[object] = ()


@dataclass(frozen=True)
class InputFile:
    path: Path
    content: bytes

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @property
    def is_binary(self) -> bool:
        """Text has no such control characters, but for UTF-16, which begins with its mark."""
        is_wide = self.content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return not is_wide and re.search(rb"[\x01-\x08\x0e-\x19]", self.content[:1000]) is not None

    def text(self, encoding: str | None = None) -> str:
        try:
            text = self.content.decode(encoding or "utf-8").removeprefix("\ufeff")
        except LookupError:
            raise HraError(f"The encoding {encoding} is unknown. Try cp1252 or utf-16.") from None
        except UnicodeError:
            text = "\0"
        if "\0" in text and self.is_binary:
            remedy = "Export its data as CSV. If it is a workbook, end its name with .xlsx."
            if self.content.startswith(b"Obj\x01"):
                remedy = (
                    "It is Avro, as EmbracePlus writes. Export its signal as CSV, with its times."
                )
            raise HraError(f"{self.path.name} is a binary file, and no text. {remedy}")
        if "\0" in text:
            raise HraError(
                f"{self.path.name} is not {encoding or 'UTF-8'} text. Name its encoding, "
                "as in --encoding cp1252 or --encoding utf-16, or save it as UTF-8, without NULs."
            )
        return text


@contextmanager
def keeping_inputs() -> Iterator[None]:
    """Inside it, no file that has been read can be written over."""
    _kept.append(set())
    try:
        yield
    finally:
        _kept.pop()


def read_file(path: PathLike, is_input: bool = True) -> InputFile:
    if isinstance(path, HeldFile):
        return InputFile(path, path.content)
    file = Path(path)
    try:
        # A pipe has no size to ask for.
        with file.open("rb") as stream:
            size = os.fstat(stream.fileno()).st_size
            most = -1 if size else MAX_FILE_BYTES + 1
            content = b"" if size > MAX_FILE_BYTES else stream.read(most)
    except OSError as error:
        raise HraError(f"{file} cannot be read: {error.strerror}. Check the path.") from None
    if max(size, len(content)) > MAX_FILE_BYTES:
        raise HraError(f"{file} is over the limit of {MAX_FILE_BYTES >> 20} MB. Split it.")
    for inputs in _kept if is_input else ():
        inputs.add(file.resolve())
    return InputFile(file, content)


def files_under(folder: Path, seen: set[Path] | None = None) -> Iterator[Path]:
    """In one order on every system, without the hidden copies that editors and archives leave.

    `rglob` would pass over locked and linked folders unsaid.
    """
    seen = seen or set()
    seen.add(folder.resolve())
    try:
        for path in sorted(folder.iterdir(), key=lambda entry: entry.name):
            if path.name.startswith((".", "~$", "__MACOSX")):
                continue
            if not path.is_dir():
                yield path
            elif path.resolve() not in seen:
                yield from files_under(path, seen)
    except OSError as error:
        raise HraError(f"{folder} cannot be read: {error.strerror}. Move it away.") from None


def check_unpacked(file: InputFile, archive: ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise HraError(f"{file.path.name} unpacks to over {MAX_UNPACKED_BYTES >> 20} MB. Split it.")


@public
def is_study(path: PathLike) -> bool:
    """By its name or its content, so that a damaged or renamed study is still treated as one.

    >>> hra.is_study("demo/demo.hra"), hra.is_study("plant/model.yaml")
    (True, False)
    """
    file = Path(path)
    if file.suffix.lower() == ".hra":
        return True
    try:
        # A look into a pipe would take its first rows away.
        if not file.is_file():
            return False
        with file.open("rb") as stream:
            return stream.read(len(SQLITE_MAGIC)) == SQLITE_MAGIC
    except OSError:
        return False


@contextmanager
def replacing(paths: Iterable[PathLike]) -> Iterator[None]:
    """Inside it, these files are written as if with `replace=True`."""
    token = _replaceable.set(frozenset(map(os.path.realpath, paths)) | _replaceable.get())
    try:
        yield
    finally:
        _replaceable.reset(token)


def _is_taken(file: Path, replace: bool) -> bool:
    return file.exists() and not replace and os.path.realpath(file) not in _replaceable.get()


def check_output(
    path: PathLike,
    inputs: Iterable[PathLike] = (),
    replace: bool = False,
    content: bytes | None = None,
) -> None:
    """The rule for every output. Call it ahead of work that is slow, or that stores something.

    A study or an input is never replaced. Any other file is, when that is asked for or loses
    nothing: it is as hra wrote it, or is empty, or holds this very `content`.
    """
    file = Path(path)
    with _writing(file):
        read = filter(os.path.exists, chain(inputs, *_kept))
        if is_study(file) or (file.exists() and any(map(file.samefile, read))):
            raise HraError(
                f"{file} is a study or an input, and is never overwritten. Choose another name."
            )
        if file.exists() and not file.is_file():
            raise HraError(f"{file} cannot be written: it is no file. Choose another name.")
        if _is_taken(file, replace):
            held = file.read_bytes()
            if held not in (b"", content) and not own_files.is_own(file, held):
                raise FileTakenError(file)


def write_file(
    path: PathLike,
    content: bytes,
    inputs: Iterable[PathLike] = (),
    replace: bool = False,
    repeatable: bool = True,
) -> Path:
    """Writes an output, if `check_output` lets it.

    One that is not `repeatable` is someone's work from the start, and needs a free name.
    """
    file = Path(path)
    check_output(file, inputs, replace, content)
    if not repeatable and _is_taken(file, replace):
        raise FileTakenError(file)
    content = own_files.with_checksum(file, content)
    write_whole(file, content)
    effects.report(effects.Effect(file))
    if repeatable:
        own_files.remember(file, content)
    return file


def write_whole(file: Path, content: bytes) -> None:
    """The file appears whole or not at all. Only for hra's own bookkeeping: it checks nothing."""
    effects.refuse_on_trial(file)
    stop_if_asked()
    target = Path(os.path.realpath(file))
    draft = target.parent / f".{secrets.token_hex(6)}.part"
    with _writing(file):
        try:
            with draft.open("xb") as stream:
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
            # On Windows a draft that took on "read-only" could not be removed.
            if os.name == "posix" and target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def _writing(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HraError(
            f"{file} cannot be written: {error.strerror}. "
            "Choose another place, or close it if another program has it open."
        ) from None

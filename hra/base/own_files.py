"""Knowing a file that hra wrote, and that nobody has changed since.

A document carries its own checksum, so it is known on any machine. Files for other programs get
nothing added, and their checksums are listed in the user's state folder.
"""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

_LABEL = b"hra-checksum:"
_BLANK = _LABEL + b"0" * 64
_CHECKSUM = re.compile(re.escape(_LABEL) + rb"([0-9a-f]{64})")
# The checksum stands within this many bytes of the end.
_TAIL = 200


def state_folder() -> Path:
    from platformdirs import user_state_path

    return Path(os.environ.get("HRA_STATE") or user_state_path("hra", appauthor=False))


def with_checksum(file: Path, content: bytes) -> bytes:
    """In a comment, which no reader of the format shows."""
    match file.suffix.lower():
        case ".html" | ".htm":
            head, tail = content + b"<!-- ", b" -->\n"
        case ".pdf":
            end = content.rindex(b"startxref")
            head, tail = content[:end] + b"%", b"\n" + content[end:]
        case ".docx" | ".xlsx":
            # An archive ends with the length of its comment.
            head, tail = content[:-2] + len(_BLANK).to_bytes(2, "little"), b""
        case _:
            return content
    return head + _LABEL + _digest(head + _BLANK + tail).encode() + tail


def remember(file: Path, content: bytes) -> None:
    # Without the list, the next run only has to be told to replace the file.
    with suppress(OSError):
        state_folder().mkdir(parents=True, exist_ok=True)
        with _list().open("a", encoding="ascii") as stream:
            stream.write(f"{_entry(file, content)}\n")


def is_own(file: Path, content: bytes) -> bool:
    if stated := _CHECKSUM.search(content, max(0, len(content) - _TAIL)):
        blanked = content[: stated.start()] + _BLANK + content[stated.end() :]
        return stated[1].decode() == _digest(blanked)
    with suppress(OSError):
        return _entry(file, content).encode() in _list().read_bytes()
    return False


def _list() -> Path:
    return state_folder() / "written.txt"


def _entry(file: Path, content: bytes) -> str:
    """A folder may be moved, but a copy under another name is one that someone meant to keep."""
    return _digest(os.fsencode(file.name) + b"\0" + content)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()

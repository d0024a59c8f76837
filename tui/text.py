"""Users' text, made safe to put on a terminal."""

import re
from typing import Literal

from rich.cells import cell_len
from rich.text import Text

from hra.base import INPUT_ERRORS

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    if text.isprintable():
        return str(text)
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n").replace("\t", " "))


def width_of(text: str) -> int:
    """In cells of the terminal. Rich's own count is slow for many different texts."""
    return len(text) if text.isascii() and text.isprintable() else cell_len(text)


def complaint(error: BaseException) -> str | None:
    """What to say of bad input, or None if the error is a bug."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename} cannot be used: {error.strerror}. Check the path."
    return str(error) if isinstance(error, INPUT_ERRORS) else None


def plain(text: str, style: str = "") -> Text:
    """Neither markup nor a terminal escape in it has any effect."""
    return Text(printable(text), style)


def unbroken(text: str) -> str:
    return printable(" ".join(text.splitlines()))


def one_line(text: str, style: str = "") -> Text:
    return Text(unbroken(text), style, no_wrap=True, overflow="ellipsis")


def fitted(text: str, width: int, side: Literal["left", "center"] = "left") -> Text:
    line = one_line(text)
    line.truncate(width, overflow="ellipsis")
    line.align(side, width)
    return line


def shortened(label: str, width: int) -> Text:
    """It is cut in the middle, since its end is a slice or a state."""
    if cell_len(label) > width > 3:
        ending = re.search(r"(@\d+)?( [^ ]+)?$", label)
        kept = cell_len(ending[0] if ending else "")
        room = min(max(kept, (width - 1 + kept) // 2), width - 3)
        tail = next(label[n:] for n in range(len(label) + 1) if cell_len(label[n:]) <= room)
        head = fitted(label, width - cell_len(tail)).plain
        label = head.removesuffix("…").rstrip() + "…" + tail
    return fitted(label, width)

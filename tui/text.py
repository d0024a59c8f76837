"""Users' text, made safe to put on a terminal."""

import re
from typing import Literal

from rich.text import Text

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n").replace("\t", " "))


def plain(text: str, style: str = "") -> Text:
    """Neither markup nor a terminal escape in it has any effect."""
    return Text(printable(text), style)


def one_line(text: str, style: str = "") -> Text:
    return Text(printable(" ".join(text.splitlines())), style, no_wrap=True, overflow="ellipsis")


def fitted(text: str, width: int, side: Literal["left", "center"] = "left") -> Text:
    line = one_line(text)
    line.truncate(width, overflow="ellipsis")
    line.align(side, width)
    return line

"""A command of `hra` as it is typed into this system's shell."""

import re
import shlex
from collections.abc import Sequence
from sys import platform


def command_line(words: Sequence[str]) -> str:
    if platform == "win32":
        # cmd takes a single quote for a letter. Double ones serve it and PowerShell.
        doubled = (word.replace('"', '""') for word in words)
        return " ".join(["hra", *(w if re.fullmatch(r"[\w.-]+", w) else f'"{w}"' for w in doubled)])
    return shlex.join(["hra", *words])

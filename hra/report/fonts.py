"""The fonts that figures and reports are set in."""

import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import matplotlib
import typst
from matplotlib import font_manager

_BUNDLED = Path(matplotlib.get_data_path()) / "fonts" / "ttf"


def fonts() -> typst.Fonts:
    return typst.Fonts(font_paths=[str(_BUNDLED)])


def font_notes(texts: Iterable[str]) -> list[str]:
    """Says so if no font of this machine has some of the letters."""
    missing = {letter for letter in set("".join(texts)) if letter.isalnum()}

    def paths() -> Iterable[str]:
        yield str(_BUNDLED / "DejaVuSans.ttf")
        yield from font_manager.findSystemFonts()

    for path in paths():
        with suppress(RuntimeError, OSError):
            font = font_manager.get_font(path)
            missing = {letter for letter in missing if not font.get_char_index(ord(letter))}
        if not missing:
            return []
    is_east_asian = any(unicodedata.east_asian_width(letter) in "WF" for letter in missing)
    script = "CJK" if is_east_asian else unicodedata.name(min(missing), "?").split()[0].capitalize()
    return [
        f"{len(missing):,} character(s), such as U+{ord(min(missing)):04X}, may show as boxes: no "
        f"font was found for their script. Install Noto Sans {script}, and write the file again."
    ]

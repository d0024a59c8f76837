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


def _without_font(letters: set[str]) -> set[str]:
    def paths() -> Iterable[str]:
        yield str(_BUNDLED / "DejaVuSans.ttf")
        yield from font_manager.findSystemFonts()

    for path in paths():
        with suppress(RuntimeError, OSError):
            font = font_manager.get_font(path)
            letters = {letter for letter in letters if not font.get_char_index(ord(letter))}
        if not letters:
            break
    return letters


def boxed(svg: str) -> str:
    """With a box for each character that no font has.

    Typst would set its whole label in Matplotlib's wider boxes, and so run out of the figure.
    """
    missing = _without_font({letter for letter in set(svg) if not letter.isascii()})
    return svg.translate(dict.fromkeys(map(ord, missing), "□"))


def font_notes(texts: Iterable[str]) -> list[str]:
    """Says so if no font of this machine has some of the letters."""
    missing = _without_font({letter for letter in set("".join(texts)) if letter.isalnum()})
    if not missing:
        return []
    is_east_asian = any(unicodedata.east_asian_width(letter) in "WF" for letter in missing)
    script = "CJK" if is_east_asian else unicodedata.name(min(missing), "?").split()[0].capitalize()
    return [
        f"{len(missing):,} character(s), such as U+{ord(min(missing)):04X}, may show as boxes: "
        f"no font was found for their script. Install Noto Sans {script}, and write the file again."
    ]

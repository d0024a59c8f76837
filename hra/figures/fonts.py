"""The fonts that figures and reports are set in."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import typst
from fontTools.ttLib import TTFont


def _bundled() -> Path:
    """Matplotlib's fonts, found without loading it."""
    spec = find_spec("matplotlib")
    return Path((spec and spec.origin) or "").parent / "mpl-data" / "fonts" / "ttf"


def fonts() -> typst.Fonts:
    return typst.Fonts(font_paths=[str(_bundled())])


@cache
def _advances() -> dict[str, float]:
    """Of each letter of the figures' font, in ems."""
    with TTFont(_bundled() / "DejaVuSans.ttf", lazy=True) as font:
        widths, em = font["hmtx"].metrics, font["head"].unitsPerEm
        return {chr(code): widths[name][0] / em for code, name in font.getBestCmap().items()}


def ems(text: str) -> float:
    """Its width in a figure. A letter from another font is taken as square."""
    advances = _advances()
    return sum(advances.get(letter, 1.0) for letter in text)


def _without_font(letters: set[str]) -> set[str]:
    if not (letters := letters - _advances().keys()):
        return letters
    from matplotlib import font_manager

    for path in font_manager.findSystemFonts():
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
    missing = _without_font(set(re.findall(r"[^\0-\x7f]", svg)))
    return svg.translate(dict.fromkeys(map(ord, missing), "□")) if missing else svg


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

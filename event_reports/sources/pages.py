"""Words with their places on a page, and the paragraphs that they make."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

_BROKEN = re.compile(r"(\w+)[-\xad]\xad(\w+)")
_PREFIXES = ("non", "self", "post", "anti", "cross", "well")
_LIST_ITEM = re.compile(r"([•▪●◦*–-]|\(?\d{1,2}[.)]|[A-Z]\.)\s")


class Word(NamedTuple):
    """In points, with y downward from the top of the page."""

    text: str
    left: float
    right: float
    y: float
    height: float


class Line(NamedTuple):
    words: tuple[Word, ...]

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def y(self) -> float:
        return median(word.y for word in self.words)

    @property
    def height(self) -> float:
        return median(word.height for word in self.words)


class Page(NamedTuple):
    """`lines` are in the order that the file gives them."""

    height: float
    lines: Sequence[Line]

    def top_down(self) -> list[Line]:
        """A scan's text comes in any order, and one line of it in several pieces."""
        rows: list[list[Line]] = []
        for line in sorted(self.lines, key=lambda line: line.y):
            if rows and line.y - rows[-1][0].y < 0.5 * min(line.height, rows[-1][0].height):
                rows[-1].append(line)
            else:
                rows.append([line])
        return [
            Line(tuple(sorted((w for line in row for w in line.words), key=lambda w: w.left)))
            for row in rows
        ]


def without_margins(pages: Sequence[Page]) -> list[list[Line]]:
    """Without the headers, footers and page numbers that most pages repeat."""

    def place(page: Page, line: Line) -> tuple[str, int] | None:
        is_outer = not 0.12 < line.y / page.height < 0.88
        return (re.sub(r"\d+", "0", line.text), round(line.y / 6)) if is_outer else None

    counts = Counter(at for page in pages for at in {place(page, x) for x in page.lines} if at)
    least = max(2, len(pages) / 2)
    return [[x for x in p.lines if counts[place(p, x) or ("", 0)] < least] for p in pages]


def _rejoined(text: str) -> str:
    """A hyphen at a line's end stays where the text shows the parts to be words of their own."""
    words = set(re.findall(r"[\w-]+", _BROKEN.sub("", text).casefold()))

    def join(match: re.Match[str]) -> str:
        a, b = match[1].casefold(), match[2].casefold()
        is_compound = f"{a}-{b}" in words or a in _PREFIXES or (len(a) > 2 and {a, b} <= words)
        is_split = match[2].islower() and (a + b).isalpha() and (a + b in words or not is_compound)
        return match[1] + match[2] if is_split else f"{match[1]}-{match[2]}"

    return _BROKEN.sub(join, text).replace("\xad", "")


def paragraphs(pages: Sequence[Sequence[Line]]) -> str:
    """A line goes on in the next, unless a gap, a list item or its own early end says not."""
    pieces: list[str] = []
    is_open = False
    for lines in filter(None, pages):
        steps = [b.y - a.y for a, b in pairwise(lines) if b.y > a.y]
        pitch = sorted(steps)[len(steps) // 4] if steps else 0
        margin = max(line.words[-1].right for line in lines)
        width = margin - min(line.words[0].left for line in lines)
        for index, line in enumerate(lines):
            has_gap = index > 0 and line.y - lines[index - 1].y > 1.45 * pitch
            goes_on = (is_open or line.text[0].islower()) and not _LIST_ITEM.match(line.text)
            if pieces and (has_gap or not goes_on):
                pieces.append("\n\n" if has_gap else "\n")
            elif pieces:
                pieces.append("\xad" if re.search(r"\w[-\xad]$", pieces[-1]) else " ")
            pieces.append(line.text)
            is_open = line.words[-1].right > margin - 0.2 * width
        is_open &= not lines[-1].text.endswith(".")
    return _rejoined("".join(pieces))

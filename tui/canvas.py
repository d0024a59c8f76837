"""A grid of characters to draw on."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from rich.cells import cell_len
from rich.text import Text

COLOURS = (
    "dark_orange",
    "deep_sky_blue3",
    "spring_green4",
    "magenta",
    "dark_goldenrod",
    "dark_cyan",
)
MARKS = "●○▲□◆×+*#%&@"
Point = tuple[float, float]
_DOTS = ((1, 8), (2, 16), (4, 32), (64, 128))
_BRAILLE = 0x2800


def blend(start: Sequence[int], end: Sequence[int], share: float) -> str:
    """The colour that lies this far from one to the other."""
    return "#" + "".join(
        f"{round(a + share * (b - a)):02x}" for a, b in zip(start, end, strict=True)
    )


class Canvas:
    """Points are in cells, from the top left. Lines have eight dots to a cell."""

    def __init__(self, width: int, height: int) -> None:
        self._cells = [[(" ", "")] * width for _ in range(height)]

    def _holds(self, x: float, y: float) -> bool:
        return 0 <= y < len(self._cells) and 0 <= x < len(self._cells[0])

    def dot(self, x: float, y: float, style: str) -> None:
        if self._holds(x, y):
            before = ord(self._cells[int(y)][int(x)][0] or " ") - _BRAILLE
            dots = _DOTS[int(y % 1 * 4)][int(x % 1 * 2)] | (before if 0 < before < 256 else 0)
            self._cells[int(y)][int(x)] = chr(_BRAILLE + dots), style

    def line(self, points: Sequence[Point], style: str, gap: int = 1) -> None:
        drawn = 0
        for (x, y), (to_x, to_y) in pairwise(points):
            count = max(1, round(max(2 * abs(to_x - x), 4 * abs(to_y - y))))
            for step in range(count):
                if not (drawn := drawn + 1) % gap:
                    self.dot(x + (to_x - x) * step / count, y + (to_y - y) * step / count, style)

    def write(self, x: float, y: float, text: str, style: str = "") -> None:
        for character in text:
            width = cell_len(character)
            if width and self._holds(x, y) and self._holds(x + width - 1, y):
                cells = [(character, style), ("", style)]
                self._cells[int(y)][int(x) : int(x) + width] = cells[:width]
            x += width

    def lines(self) -> Iterator[Text]:
        for row in self._cells:
            line = Text.assemble(*row, no_wrap=True)
            line.rstrip()
            yield line

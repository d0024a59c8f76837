"""What all figures share."""

from hra.blocks.wording import breadth

WIDTH = 6.2
INK, GREY, LIGHT, WARM = "#1f3a5f", "#666666", "#8fb0d6", "#b5482a"
COLOURS = (INK, WARM, "#2a7f62", "#b8860b", "#7b4f9d", "#3f8fc4", GREY, "#c2578a")
MARKERS = "os^Dv<>p"
TEXT_SIZE = 8.5
# ColorBrewer's RdBu, from −1 to 1.
RED_TO_BLUE = (
    "#67001f", "#b2182b", "#d6604d", "#f4a582", "#fddbc7", "#f7f7f7",
    "#d1e5f0", "#92c5de", "#4393c3", "#2166ac", "#053061",
)  # fmt: skip


def short(text: str, most: int = 40) -> str:
    """Its two ends, if it is broader than `most`."""
    ends = (f"{text[:n]}…{text[1 - n :]}" for n in range(most // 2, 1, -1))
    return next(candidate for candidate in (text, *ends) if breadth(candidate) <= most)

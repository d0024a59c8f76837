"""What all figures share."""

from hra.report.diagram import INK

WIDTH = 6.2
GREY, LIGHT, WARM = "#666666", "#8fb0d6", "#b5482a"
COLOURS = (INK, WARM, "#2a7f62", "#b8860b", "#7b4f9d", "#3f8fc4", GREY, "#c2578a")
MARKERS = "os^Dv<>p"


def short(text: str, most: int = 40) -> str:
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"

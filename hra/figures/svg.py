"""The elements of an SVG file. Lengths are in points, from the top left."""

from collections.abc import Iterable
from html import escape

from hra.blocks.wording import writable
from hra.figures.node_positions import Point


def sheet(width: float, height: float, size: float, content: str) -> str:
    """`size` is that of its text."""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.1f}pt" height="{height:.1f}pt" '
        f'viewBox="0 0 {width:.1f} {height:.1f}" font-family="DejaVu Sans, sans-serif" '
        f'font-size="{size}">{content}</svg>'
    )


def text(x: float, y: float, words: str, style: str = "") -> str:
    if not words:
        return ""
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(writable(words), quote=False)}</text>'


def coordinates(points: Iterable[Point]) -> str:
    return " ".join(f"{x:.2f} {y:.2f}" for x, y in points)


def stroke(way: str, colour: str, width: float, dashes: Iterable[float] = ()) -> str:
    """`dashes` are in widths of the line."""
    pattern = " ".join(f"{dash * width:.2f}" for dash in dashes)
    style = f' stroke-dasharray="{pattern}"' if pattern else ""
    return f'<path d="{way}" fill="none" stroke="{colour}" stroke-width="{width}"{style}/>'


def area(way: str, fill: str, style: str = "") -> str:
    return f'<path d="{way}Z" fill="{fill}" {style}/>'


def through(*points: Point) -> str:
    return f"M{coordinates(points)}"


def box(left: float, top: float, right: float, bottom: float) -> str:
    return through((left, top), (right, top), (right, bottom), (left, bottom))

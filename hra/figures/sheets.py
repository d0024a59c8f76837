"""The figures that need no axes, written straight as SVG. A register has hundreds of them."""

import textwrap
from base64 import b64encode

from hra.blocks.document import Picture, Tree
from hra.blocks.wording import breadth
from hra.figures import svg
from hra.figures.style import GREY, INK, LIGHT, WIDTH

# In points.
_WIDTH, _LINE, _GAP, _INDENT, _CHARACTER, _FIGURE = 72 * WIDTH, 10.5, 4.5, 13, 5.0, 132
_SIZE, _PIXELS_TO_A_POINT = 8.2, 96 / 72


def picture_svg(block: Picture) -> str:
    width, height = (pixels / _PIXELS_TO_A_POINT for pixels in block.size)
    source = f"data:image/png;base64,{b64encode(block.png).decode()}"
    return svg.sheet(
        width, height, _SIZE, f'<image width="{width}" height="{height}" href="{source}"/>'
    )


def tree_svg(block: Tree) -> str:
    """Each row hangs from the nearest one above it that is less deep."""
    shapes, y, feet = [], _GAP, dict[int, float]()
    for depth, label, rule, figure in block.rows:
        left = 4 + depth * _INDENT
        room = (_WIDTH - _FIGURE - left) / _CHARACTER * len(label) / (breadth(label) or 1)
        lines = textwrap.wrap(label, max(8, int(room)), max_lines=3, placeholder="…") or [""]
        height, baseline = _LINE * len(lines) + 2, y + _LINE - 1.5
        if rule or not depth:
            shapes.append(
                f'<rect x="{left - 3}" y="{y}" width="{_WIDTH - left + 2}" height="{height}" '
                f'rx="3" fill="{"#f4f4f4" if depth else "#d9e4f1"}"/>'
            )
        if depth:
            path = f"M{left - _INDENT + 2} {feet[depth - 1]}V{y + 6}H{left - 3}"
            shapes.append(f'<path d="{path}" fill="none" stroke="{LIGHT}" stroke-width="1.2"/>')
        shapes += (svg.text(left, baseline + n * _LINE, line) for n, line in enumerate(lines))
        shapes.append(
            svg.text(_WIDTH - _FIGURE + 4, baseline, rule, f'fill="{GREY}" font-size="7.2"')
        )
        weight = "bold" if depth == 0 else "normal"
        style = f'text-anchor="end" fill="{INK}" font-weight="{weight}"'
        shapes.append(svg.text(_WIDTH - 5, baseline, figure, style))
        feet[depth] = y + height
        y += height + _GAP / 2
    return svg.sheet(_WIDTH, y + _GAP, _SIZE, "".join(shapes))

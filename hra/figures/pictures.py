"""Figures as files of their own."""

import typst

from hra.base.errors import HraError
from hra.blocks.document import Figure
from hra.figures.drawing import to_svg
from hra.figures.fonts import boxed, fonts
from hra.figures.network_diagram import diagram_of
from hra.model.spec import NetworkSpec

PIXELS_TO_AN_INCH = 200
# Typst draws the PNG, as it finds a font for any script. A large figure is scaled to fit.
_PAGE = b"""
#set page(width: auto, height: auto, margin: 0pt)
#context {
  let size = measure(image(bytes(sys.inputs.svg), format: "svg"))
  let fit = calc.min(1, 2800pt / calc.max(size.width, size.height))
  image(bytes(sys.inputs.svg), format: "svg", width: size.width * fit)
}
"""


def picture(figure: Figure, suffix: str) -> bytes:
    svg = to_svg(figure)
    return svg.encode() if suffix == ".svg" else png_of(svg, fonts())


def png_of(svg: str, found: typst.Fonts) -> bytes:
    inputs = {"svg": boxed(svg)}
    png = typst.compile(
        _PAGE, format="png", ppi=PIXELS_TO_AN_INCH, sys_inputs=inputs, font_paths=found
    )
    return png if isinstance(png, bytes) else png[0]


def diagram_file(spec: NetworkSpec, suffix: str) -> bytes:
    if not spec.nodes:
        raise HraError("The network has no nodes to draw. Add some.")
    return picture(diagram_of(spec, spec.name), suffix)

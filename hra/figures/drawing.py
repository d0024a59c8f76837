"""Draws the document's figures."""

from hra.blocks.document import Figure, Picture, Tree
from hra.figures.charts import Common, plot_of
from hra.figures.sheets import picture_svg, tree_svg
from hra.figures.svg_plot import plot_svg


def to_svg(block: Figure) -> str:
    """Text stays text, so that the renderer can find a font for any script."""
    if isinstance(block, Tree):
        return tree_svg(block)
    if isinstance(block, Picture):
        return picture_svg(block)
    if isinstance(block, Common):
        return plot_svg(plot_of(block))
    # Matplotlib takes half a second to load, and most reports have none of these.
    from hra.figures.matplotlib_axes import matplotlib_svg

    return matplotlib_svg(block)

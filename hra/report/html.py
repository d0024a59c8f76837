"""Renders a document as one HTML file, which loads nothing and runs nothing."""

from base64 import b64encode
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from hra.blocks.document import Document, Figure
from hra.blocks.wording import writable
from hra.figures.drawing import to_svg
from hra.report.numbering import before_contents, in_turn, numbered
from networks.engine.execute import Progress


def render_html(document: Document, progress: Progress | None = None) -> bytes:
    every = numbered(document)
    parts = [
        {
            "kind": "figure" if isinstance(block, Figure) else type(block).__name__.lower(),
            "block": block,
            "number": number,
            "place": place,
            "svg": isinstance(block, Figure) and b64encode(to_svg(block).encode()).decode(),
        }
        for block, number, place in in_turn(every, progress)
    ]
    source = (files("hra.report") / "report.html").read_text(encoding="utf-8")
    pages = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    given = {"document": document, "parts": parts, "contents": before_contents(every)}
    return writable(pages.from_string(source).render(given)).encode()

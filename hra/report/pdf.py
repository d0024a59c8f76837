"""Renders a document with Typst. Users' text reaches it as JSON, never as source."""

import json
from importlib.resources import files
from typing import Any

import typst

from hra.blocks.document import Document, Figure, Table
from hra.figures.drawing import to_svg
from hra.figures.fonts import boxed, fonts
from hra.report.numbering import Numbered, in_turn, numbered
from networks.engine.execute import Progress


def render_pdf(document: Document, progress: Progress | None = None) -> bytes:
    blocks = [_as_data(part) for part in in_turn(numbered(document), progress)]
    data = json.dumps(vars(document) | {"blocks": blocks})
    source = (files("hra.report") / "report.typ").read_bytes()
    return typst.compile(source, sys_inputs={"document": data}, font_paths=fonts())


def _as_data(part: Numbered) -> dict[str, Any]:
    block = part.block
    if isinstance(block, Figure):
        return {"kind": "figure", "caption": block.caption, "svg": boxed(to_svg(block))}
    shades = {"shades": block.shades()} if isinstance(block, Table) and block.shaded else {}
    return {"kind": type(block).__name__.lower(), "place": part.place, **vars(block), **shades}

"""Renders a document with Typst. Users' text reaches it as JSON, never as source."""

import json
from importlib.resources import files
from typing import Any

import typst

from hra.blocks.document import Document, Figure, Table
from hra.figures.drawing import to_svg
from hra.figures.fonts import boxed, fonts
from hra.report.numbering import Numbered, before_contents, in_turn, numbered
from networks.engine.execute import Progress


def render_pdf(document: Document, progress: Progress | None = None) -> bytes:
    parts = numbered(document)
    data = json.dumps(
        {
            "title": document.title,
            "marking": document.marking,
            "facts": document.facts,
            "paper": "us-letter" if document.paper == "letter" else "a4",
            "contents": before_contents(parts),
            "blocks": [_as_data(part) for part in in_turn(parts, progress)],
        }
    )
    source = (files("hra.report") / "report.typ").read_bytes()
    return typst.compile(source, sys_inputs={"document": data}, font_paths=fonts())


def _as_data(part: Numbered) -> dict[str, Any]:
    block = part.block
    if isinstance(block, Figure):
        return {"kind": "figure", "caption": block.caption, "svg": boxed(to_svg(block))}
    shades = {"shades": block.shades()} if isinstance(block, Table) and block.shaded else {}
    where = {"place": part.place, "number": part.number}
    return {"kind": type(block).__name__.lower(), **where, **vars(block), **shades}

"""Renders a document with Typst. Users' text reaches it as JSON, never as source."""

import json
from importlib.resources import files
from typing import Any

import typst

from hra.report.document import Block, Document, Figure, Note, Table, paged
from hra.report.figures import to_svg
from hra.report.fonts import font_notes, fonts
from networks.engine.execute import Progress


def render_pdf(document: Document, progress: Progress | None = None) -> bytes:
    blocks, parts = [], list(paged(document.blocks))
    for done, block in enumerate(parts):
        if progress:
            progress(done, len(parts))
        blocks.append(_as_data(block))
    text = json.dumps([document.title, blocks], ensure_ascii=False)
    blocks[1:1] = [_as_data(Note(each)) for each in font_notes([text])]
    data = json.dumps(vars(document) | {"blocks": blocks})
    source = (files("hra.report") / "report.typ").read_bytes()
    return typst.compile(source, sys_inputs={"document": data}, font_paths=fonts())


def _as_data(block: Block) -> dict[str, Any]:
    if isinstance(block, Figure):
        return {"kind": "figure", "caption": block.caption, "svg": to_svg(block)}
    shades = {"shades": block.shades()} if isinstance(block, Table) and block.shaded else {}
    return {"kind": type(block).__name__.lower(), **vars(block), **shades}

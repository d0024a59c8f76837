"""Renders a document with Typst. Users' text reaches it as JSON, never as source.

It is set in batches, which are then bound. The contents and the pages' numbers are set last.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.resources import files
from math import ceil
from typing import Any

import typst

from hra.base.threads import in_threads
from hra.blocks.document import Document, Figure, Heading, Table
from hra.figures.drawing import to_svg
from hra.figures.fonts import boxed, fonts
from hra.report.numbering import Numbered, before_contents, numbered
from hra.report.pdf_batches import batches, size_of
from hra.report.pdf_binding import Binder, Bookmark, Part
from hra.report.pdf_objects import PdfObjects
from networks.engine.execute import Progress

# A first guess, of entries on a page of the contents.
_ENTRIES = {"a4": 56, "us-letter": 52}
_BYTES_TO_A_RUN = 300_000


class _Typesetter:
    def __init__(self, document: Document) -> None:
        self.paper = "us-letter" if document.paper == "letter" else "a4"
        self._page = {"title": document.title, "marking": document.marking, "paper": self.paper}
        self._source, self._fonts = (files("hra.report") / "report.typ").read_bytes(), fonts()

    def job(self, **content: object) -> Callable[[], bytes]:
        return partial(self._set, json.dumps(self._page | content))

    def _set(self, data: str) -> bytes:
        file = typst.compile(self._source, sys_inputs={"document": data}, font_paths=self._fonts)
        # Typst keeps a run's work for its next ten. Empty runs make it let go of a large one's.
        for _ in range(min(len(file) // _BYTES_TO_A_RUN, 10)):
            typst.compile(b"", font_paths=self._fonts)
        return file


def render_pdf(document: Document, progress: Progress | None = None) -> bytes:
    parts, setter, binder = numbered(document), _Typesetter(document), Binder()
    split = before_contents(parts)
    front = [*batches(parts[:split])]
    every = [*front, *(batches(parts[split:]) if split else ())]

    # The largest go first, so that no thread is left to finish alone.
    order = sorted(range(len(every)), key=lambda index: -size_of(every[index]))

    def jobs() -> Iterator[Callable[[], bytes]]:
        for index in order:
            facts = {} if index else {"facts": document.facts}
            yield setter.job(blocks=[*map(_as_data, every[index])], **facts)

    done: dict[int, Part] = {}
    for index, file in zip(order, in_threads(jobs()), strict=True):
        if progress:
            progress(len(done), len(every))
        done[index] = binder.add(PdfObjects(file))
    bound = [done[index] for index in range(len(every))]
    marks = [
        Bookmark(_title(block, number), block.level, place)
        for block, number, place in parts
        if isinstance(block, Heading)
    ]
    if split:
        contents = _contents(setter, marks, bound[: len(front)], bound[len(front) :])
        bound.insert(len(front), binder.add(contents))
    (numbers,) = in_threads([setter.job(pages=sum(len(part.stamps) for part in bound))])
    return binder.bound(bound, PdfObjects(numbers), marks)


def _contents(
    setter: _Typesetter, marks: Sequence[Bookmark], before: Sequence[Part], after: Sequence[Part]
) -> PdfObjects:
    """Its own length moves the pages after it, so it is set again if that was guessed wrong."""
    listed = [mark for mark in marks if mark.level < 3]
    length = ceil(len(listed) / _ENTRIES[setter.paper])
    while True:
        pages, first = dict[str, int](), 1
        for index, part in enumerate([*before, *after]):
            first += length if index == len(before) else 0
            pages |= {place: first + page for place, page in part.places.items()}
            first += len(part.stamps)
        entries = [(*mark, pages[mark.place]) for mark in listed]
        (contents,) = map(PdfObjects, in_threads([setter.job(contents=entries)]))
        if len(contents.pages) == length:
            return contents
        length = len(contents.pages)


def _title(heading: Heading, number: str) -> str:
    return f"{'Appendix ' if heading.is_appendix else ''}{number}\u2002{heading.text}"


def _as_data(part: Numbered) -> dict[str, Any]:
    block, data = part.block, {"kind": type(part.block).__name__.lower(), **vars(part.block)}
    if isinstance(block, Heading):
        return data | {"text": _title(block, part.number), "place": part.place}
    if not isinstance(block, Table | Figure):
        return data
    caption = part.number.replace(" ", "\u00a0") + f": {block.caption}"
    if isinstance(block, Table):
        return data | {"caption": caption, "shades": block.shades() if block.shaded else None}
    return {"kind": "figure", "caption": caption, "alt": block.caption, "svg": boxed(to_svg(block))}

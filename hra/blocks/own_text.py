"""The analyst's own text as blocks: Markdown's lists, tables, headings and pictures.

Nothing inside a line is markup, so that 0.01*2*5 keeps its signs.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from hra.blocks.document import Block, Heading, Item, Paragraph, Picture, Table

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

_PICTURE = re.compile(r"^ *!\[(?P<caption>[^\]\n]*)\]\(<?(?P<file>[^\n]+?)>?\) *\r?$", re.MULTILINE)
_CAPTION, _DEEPEST = "Table: ", 6
_BETWEEN_CELLS = re.compile(r"(?<!\\)\|")

PictureOf = Callable[[str], Picture | None]


def picture_files(text: str) -> list[str]:
    """Each stands on a line of its own, as `![Caption](file.png)`."""
    return [found["file"] for found in _PICTURE.finditer(text)]


def text_blocks(text: str, heading: str, picture_of: PictureOf) -> list[Block]:
    """A table's caption is the line `Table: …` above it, or else the heading."""
    blocks, start = list[Block](), 0
    for found in _PICTURE.finditer(text):
        if picture := picture_of(found["file"]):
            blocks += _parsed(text[start : found.start()], heading)
            blocks.append(replace(picture, caption=found["caption"] or heading))
            start = found.end()
    return [*blocks, *_parsed(text[start:], heading)]


def _parsed(text: str, heading: str) -> list[Block]:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    parser = MarkdownIt("zero").enable(["list", "table", "heading"])
    tokens, lines = parser.parse(text), re.split(r"\r\n?|\n", text)
    # Past its own limit of depth, the parser would leave text out.
    if any(token.level > 2 * _DEEPEST for token in tokens):
        return [Paragraph(text.strip())]
    blocks: list[Block] = []
    for block in _blocks(SyntaxTreeNode(tokens).children, lines, 0):
        if isinstance(block, Table):
            above, block = blocks[-1] if blocks else None, replace(block, caption=heading)
            if isinstance(above, Paragraph) and above.text.startswith(_CAPTION):
                block = replace(block, caption=above.text.removeprefix(_CAPTION))
                blocks.pop()
        blocks.append(block)
    return blocks


def _blocks(nodes: Sequence["SyntaxTreeNode"], lines: Sequence[str], depth: int) -> Iterator[Block]:
    for node in nodes:
        typed = lines[slice(*node.map)] if node.map else []
        if node.type == "table":
            yield _table(node, typed)
        elif node.type.endswith("_list"):
            for entry in node.children:
                yield from _entry(entry, lines, depth)
        # A single # more often means a number, as in "# of crews".
        elif node.type == "heading" and node.tag != "h1" and not depth:
            yield Heading(_words(node), 2)
        else:
            text = _words(node) if node.type == "paragraph" else typed[0].strip()
            yield Item(text, "", depth - 1) if depth else Paragraph(text)


def _entry(entry: "SyntaxTreeNode", lines: Sequence[str], depth: int) -> Iterator[Block]:
    """A number stays as it was typed."""
    marker = f"{entry.info}{entry.markup}" if entry.info else "•"
    first, *rest = [*_blocks(entry.children, lines, depth + 1)] or [Item("", "", depth)]
    if isinstance(first, Item) and not first.marker:
        yield from (replace(first, marker=marker), *rest)
    else:
        yield from (Item("", marker, depth), first, *rest)


def _words(node: "SyntaxTreeNode") -> str:
    return node.children[0].content


def _table(node: "SyntaxTreeNode", typed: Sequence[str]) -> Block:
    header, *rows = (
        [*map(_words, row.children)] for part in node.children for row in part.children
    )
    # The parser drops the cells beyond the header's, so such a table stays as it was typed.
    if any(len(_BETWEEN_CELLS.split(line.strip().strip("|"))) > len(header) for line in typed):
        return Paragraph("\n".join(typed))
    return Table("", header, rows, labels=len(header))

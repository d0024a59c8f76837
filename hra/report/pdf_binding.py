"""Binds PDFs that were set apart into one, with their tags, their links and their bookmarks."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hra.report.pdf_objects import (
    CELL_NAME,
    PdfObjects,
    PdfWriter,
    found,
    pointed_to,
    reference,
    references,
)

# Typst refuses a link to a place in another part, so each comes as a web address: # and the place.
_LINK = re.compile(rb"/A<</Type/Action/S/URI/URI\(#(\w+)\)>>(.*)/Contents\([^)]*\)")
_NAMED = re.compile(rb"\((\w+)\)(\d+) 0 R")
_KEYED = re.compile(rb"(\d+) (\d+) 0 R")
_TAG_KEY = re.compile(rb"(/StructParents? )(\d+)")
_CELL = re.compile(rb"\((?=%b\))" % CELL_NAME)


class Bookmark(NamedTuple):
    title: str
    level: int
    place: str


class Part(NamedTuple):
    """Numbers in the bound file: of its `node` of pages, of the `stamps` that are still to be
    drawn on those, and of its topmost `tags`. `places` has the page of each, from 0."""

    node: int
    stamps: list[int]
    tags: list[int]
    places: dict[str, int]


@dataclass
class _Branch:
    number: int
    level: int
    keys: bytes
    kids: list["_Branch"] = field(default_factory=list)


class Binder:
    """Parts are added in any order. The first gives the file its title and its date."""

    def __init__(self) -> None:
        self._file = file = PdfWriter()
        self._pages, self._tag_root, self._document = (file.reserve() for _ in range(3))
        self._save = file.add_data(b"q\n")
        self._stamp = file.add_data(b"\nQ /Artifact BMC /stamp Do EMC")
        self._places: dict[bytes, int] = {}
        self._parent_trees: list[int] = []
        self._cell_trees: list[int] = []
        self._next_key = self._info = self._metadata = 0
        self._catalog_keys = self._roles = b""

    def add(self, source: PdfObjects) -> Part:
        bodies, numbers = source.bodies, self._numbers_for(source)
        places = {name: int(number) for name, number in _NAMED.findall(source.catalog)}
        self._places |= {name: numbers[number] for name, number in places.items()}
        order = {page: index for index, page in enumerate(source.pages)}
        pages = {n.decode(): order[int(found(rb"(\d+)", bodies[at]))] for n, at in places.items()}
        tags = self._take_tags(source, numbers)
        stamps = [self._make_room_for_stamp(source, page, numbers) for page in source.pages]
        node = pointed_to(b"Pages", source.catalog)
        bodies[node] = b"<</Parent %b%b" % (_borrowed(self._pages, numbers), bodies[node][2:])
        self._take_description(source, numbers)
        for number, body in bodies.items():
            if body.startswith(b"<</Type/Annot"):
                bodies[number] = _LINK.sub(rb"/Dest(\1)\2", body)
        self._file.copy(source, numbers)
        return Part(numbers[node], stamps, tags, pages)

    def _numbers_for(self, source: PdfObjects) -> dict[int, int]:
        first = self._file.reserve(len(source.bodies))
        return {old: new for new, old in enumerate(source.bodies, first)}

    def _take_description(self, source: PdfObjects, numbers: Mapping[int, int]) -> None:
        info, metadata = (
            pointed_to(b"Info", source.trailer),
            pointed_to(b"Metadata", source.catalog),
        )
        del source.bodies[pointed_to(b"Root", source.trailer)]
        if self._info:
            del source.bodies[info], source.bodies[metadata]
            return
        self._info, self._metadata = numbers[info], numbers[metadata]
        # The number of pages would be that of one part.
        data = re.sub(rb"<xmpTPg:NPages>\d+</xmpTPg:NPages>", b"", source.streams[metadata])
        source.bodies[metadata] = b"<</Length %d/Type/Metadata/Subtype/XML>>" % len(data)
        source.streams[metadata] = data
        kept = rb"/Lang\([^)]*\)|/(?:MarkInfo|ViewerPreferences)<<[^>]*>>"
        self._catalog_keys = b"".join(re.findall(kept, source.catalog))

    def _take_tags(self, source: PdfObjects, numbers: dict[int, int]) -> list[int]:
        """Its keys and its cells' names are made to differ from those of the other parts."""
        bodies, at = source.bodies, pointed_to(b"StructTreeRoot", source.catalog)
        (document,) = source.kids(at, b"K")
        tags = [numbers[kid] for kid in source.kids(document, b"K")]
        root, first, prefix = bodies.pop(at), self._next_key, b"P%06d" % len(self._cell_trees)
        del bodies[document]
        numbers[document] = self._document
        self._roles = found(rb"(/RoleMap<<[^>]*>>)", root)
        self._next_key += int(found(rb"/ParentTreeNextKey (\d+)", root))
        keyed = _KEYED.findall(found(rb"/Nums\[([^\]]*)\]", root))
        parents = [(b"%d" % (first + int(key)), numbers[int(n)]) for key, n in keyed]
        cells = [(b"(%b%b)" % (prefix, name), numbers[int(n)]) for name, n in _NAMED.findall(root)]
        self._parent_trees += self._leaves(b"Nums", parents)
        self._cell_trees += self._leaves(b"Names", cells)
        for number, body in bodies.items():
            if b"(U" in body:
                bodies[number] = _CELL.sub(b"(" + prefix, body)
            elif b"/StructParent" in body:
                bodies[number] = _TAG_KEY.sub(lambda k: b"%b%d" % (k[1], first + int(k[2])), body)
        return tags

    def _leaves(self, kind: bytes, entries: Sequence[tuple[bytes, int]]) -> list[int]:
        """One leaf of a search tree, or none."""
        if not entries:
            return []
        listed = b" ".join(b"%b %b" % (key, reference(number)) for key, number in entries)
        limits = b"%b %b" % (entries[0][0], entries[-1][0])
        return [self._file.add(b"<</Limits[%b]/%b[%b]>>" % (limits, kind, listed))]

    def _make_room_for_stamp(self, source: PdfObjects, page: int, numbers: dict[int, int]) -> int:
        stamp, body, resources = self._file.reserve(), source.bodies[page], source.resources(page)
        if b"/XObject<<" not in resources:
            resources = b"<</XObject<<>>" + resources[2:]
        named = b"/XObject<</stamp " + _borrowed(stamp, numbers)
        own = b"/Resources" + resources.replace(b"/XObject<<", named)
        body = body.replace(b"/Resources " + reference(pointed_to(b"Resources", body)), own)
        content = reference(pointed_to(b"Contents", body))
        around = _borrowed(self._save, numbers), content, _borrowed(self._stamp, numbers)
        source.bodies[page] = body.replace(b"/Contents " + content, b"/Contents[%b %b %b]" % around)
        return stamp

    def bound(self, parts: Sequence[Part], stamps: PdfObjects, marks: Sequence[Bookmark]) -> bytes:
        """Each page of `stamps` is drawn on the page of the same number."""
        file, spots = self._file, [spot for part in parts for spot in part.stamps]
        self._draw(stamps, spots)
        nodes = references([part.node for part in parts])
        file.write(self._pages, b"<</Type/Pages/Count %d/Kids%b>>" % (len(spots), nodes))
        self._write_tags([tag for part in parts for tag in part.tags])
        keys = {b"Pages": self._pages, b"Metadata": self._metadata}
        keys |= {b"StructTreeRoot": self._tag_root, b"Outlines": self._outline(marks)}
        places = [(b"(%b)" % name, number) for name, number in sorted(self._places.items())]
        names = b"/Names<</Dests<</Kids%b>>>>" % references(self._leaves(b"Names", places))
        catalog = b"<</Type/Catalog%b%b%b>>" % (_pointing(keys), self._catalog_keys, names)
        return file.finished(file.add(catalog), self._info)

    def _draw(self, stamps: PdfObjects, spots: Sequence[int]) -> None:
        bodies, numbers = stamps.bodies, self._numbers_for(stamps)
        for page, spot in zip(stamps.pages, spots, strict=True):
            content = pointed_to(b"Contents", bodies[page])
            box, resources = found(rb"/MediaBox(\[[^\]]*\])", bodies[page]), stamps.resources(page)
            form = b"<</Type/XObject/Subtype/Form/BBox%b/Resources%b" % (box, resources)
            bodies[content], numbers[content] = form + bodies[content][2:], spot
            del bodies[page]
        for unused in (b"Root", b"Info", b"Pages", b"Metadata"):
            bodies.pop(pointed_to(unused, stamps.trailer + stamps.catalog), None)
        self._file.copy(stamps, numbers)

    def _write_tags(self, tags: list[int]) -> None:
        document = b"<</Type/StructElem/S/Document/P %b/K%b>>"
        self._file.write(self._document, document % (reference(self._tag_root), references(tags)))
        root = b"<</Type/StructTreeRoot%b/K%b" % (self._roles, references([self._document]))
        root += b"/ParentTree<</Kids%b>>" % references(self._parent_trees)
        if self._cell_trees:
            root += b"/IDTree<</Kids%b>>" % references(self._cell_trees)
        self._file.write(self._tag_root, b"%b/ParentTreeNextKey %d>>" % (root, self._next_key))

    def _outline(self, marks: Sequence[Bookmark]) -> int:
        above = [root := _Branch(self._file.reserve(), 0, b"/Type/Outlines")]
        for title, level, place in marks:
            while above[-1].level >= level:
                above.pop()
            text = title.encode("utf-16-be", "replace").hex().encode()
            keys = b"/Title<feff%b>/Dest %b" % (text, reference(self._places[place.encode()]))
            above[-1].kids.append(branch := _Branch(self._file.reserve(), level, keys))
            above.append(branch)
        self._write_branch(root, {})
        return root.number

    def _write_branch(self, branch: _Branch, around: dict[bytes, int]) -> None:
        keys, kids = branch.keys, [kid.number for kid in branch.kids]
        if kids:
            around |= {b"First": kids[0], b"Last": kids[-1]}
            # A count below zero shows it closed.
            keys += b"/Count %d" % (-len(kids) if branch.level else len(kids))
        self._file.write(branch.number, b"<<%b%b>>" % (keys, _pointing(around)))
        for kid, before, after in zip(branch.kids, [0, *kids], [*kids[1:], 0], strict=False):
            self._write_branch(kid, {b"Parent": branch.number, b"Prev": before, b"Next": after})


def _pointing(keys: Mapping[bytes, int]) -> bytes:
    return b"".join(b"/%b %b" % (key, reference(number)) for key, number in keys.items() if number)


def _borrowed(number: int, numbers: dict[int, int]) -> bytes:
    """A reference in a part's own numbers to an object that only the bound file has."""
    numbers[spare := len(numbers) + 1] = number
    return reference(spare)

"""The numbered objects of a PDF file: read from what Typst writes, and written to a new file.

It reads no other program's files. Objects stay bytes, since a plant's report has millions.
"""

import re
import struct
import zlib
from collections.abc import Mapping
from hashlib import sha256
from itertools import accumulate, pairwise

REFERENCE = re.compile(rb"(\d++) 0 R")
# The name of a table's header cell, by which the cells under it point to it.
CELL_NAME = rb"U\d+x\d+y\d+"

_OTHER_STRING = re.compile(rb"\((?!%b\))" % CELL_NAME)
_SYNTAX = re.compile(rb"\\.|[() /\n]", re.DOTALL)
_STREAM, _STREAM_END, _END = b">>\nstream\n", b"\nendstream", b"\nendobj"
_IN_A_PACK = 500
_FREE, _PLAIN, _PACKED = range(3)
_ENTRY = struct.Struct(">BIH")


def reference(number: int) -> bytes:
    return b"%d 0 R" % number


def references(numbers: list[int]) -> bytes:
    return b"[%b]" % b" ".join(map(reference, numbers))


def found(pattern: bytes, body: bytes) -> bytes:
    """The pattern's group, or nothing."""
    match = re.search(pattern, body)
    return match[1] if match else b""


def pointed_to(key: bytes, body: bytes) -> int:
    """The number of the object under a dictionary's key, or 0."""
    return int(found(rb"/%b (\d+) 0 R" % key, body) or 0)


class PdfObjects:
    """`bodies` has each object but for its data, which is in `streams`.

    No string in a body holds a space, a slash or a bracket, so that a search for syntax never
    finds an analyst's text.
    """

    def __init__(self, file: bytes) -> None:
        start = int(file[file.rindex(b"startxref") :].split()[1])
        table, _, self.trailer = file[start:].partition(b"trailer")
        offsets = [*map(int, table.split()[6::3])]
        ends = dict(pairwise([*sorted(offsets), start]))
        self.bodies: dict[int, bytes] = {}
        self.streams: dict[int, bytes] = {}
        for number, offset in enumerate(offsets, 1):
            body = file[file.index(b"\n", offset) + 1 : file.rindex(_END, offset, ends[offset])]
            if body.endswith(_STREAM_END):
                body, _, self.streams[number] = body[: -len(_STREAM_END)].partition(_STREAM)
                body += b">>"
            self.bodies[number] = _with_plain_strings(body) if b"(" in body else body
        self.catalog = self.bodies[pointed_to(b"Root", self.trailer)]
        self.pages = self.kids(pointed_to(b"Pages", self.catalog), b"Kids")

    def kids(self, number: int, key: bytes) -> list[int]:
        listed = found(rb"/%b\[([^\]]*)\]" % key, self.bodies[number])
        return [*map(int, REFERENCE.findall(listed))]

    def resources(self, page: int) -> bytes:
        return self.bodies[pointed_to(b"Resources", self.bodies[page])]


def _with_plain_strings(body: bytes) -> bytes:
    pieces, done = [], 0
    while opening := _OTHER_STRING.search(body, done):
        pieces.append(body[done : opening.end()])
        done, depth = opening.end(), 1
        for token in _SYNTAX.finditer(body, done):
            sign = token[0]
            depth += (sign == b"(") - (sign == b")")
            is_kept = not depth or (len(sign) == 2 and sign[1] not in b"()")
            pieces += body[done : token.start()], sign if is_kept else b"\\%03o" % sign[-1]
            done = token.end()
            if not depth:
                break
    return b"".join([*pieces, body[done:]])


class PdfWriter:
    """Objects without data are compressed in packs. Most of them are tags, for screen readers."""

    def __init__(self) -> None:
        self._file = bytearray(b"%PDF-1.7\n%\x80\x80\x80\x80\n")
        self._entries = bytearray(_ENTRY.pack(_FREE, 0, 0xFFFF))
        self._waiting: dict[int, bytes] = {}

    def reserve(self, count: int = 1) -> int:
        """The first of as many numbers. One that is never written stands for null."""
        first = len(self._entries) // _ENTRY.size
        self._entries += bytes(_ENTRY.size * count)
        return first

    def add(self, body: bytes, stream: bytes | None = None) -> int:
        self.write(number := self.reserve(), body, stream)
        return number

    def add_data(self, data: bytes, keys: bytes = b"") -> int:
        data = zlib.compress(data, 1)
        return self.add(b"<<%b/Filter/FlateDecode/Length %d>>" % (keys, len(data)), data)

    def write(self, number: int, body: bytes, stream: bytes | None = None) -> None:
        if stream is None:
            self._waiting[number] = body
            if len(self._waiting) == _IN_A_PACK:
                self._pack()
            return
        _ENTRY.pack_into(self._entries, number * _ENTRY.size, _PLAIN, len(self._file), 0)
        self._file += b"%d 0 obj\n%b\nstream\n%b\nendstream\nendobj\n" % (number, body, stream)

    def copy(self, source: PdfObjects, numbers: Mapping[int, int]) -> None:
        """Its bodies, with each object's number changed as `numbers` says."""
        renamed = {b"%d" % old: reference(new) for old, new in numbers.items()}
        # One pass over all is much quicker than one over each.
        pieces = REFERENCE.split(b"\0".join(source.bodies.values()))
        pieces[1::2] = map(renamed.__getitem__, pieces[1::2])
        for old, body in zip(source.bodies, b"".join(pieces).split(b"\0"), strict=True):
            self.write(numbers[old], body, source.streams.get(old))

    def _pack(self) -> None:
        bodies, self._waiting = self._waiting, {}
        starts = accumulate((len(body) + 1 for body in bodies.values()), initial=0)
        index = b"".join(b"%d %d " % pair for pair in zip(bodies, starts, strict=False))
        keys = b"/Type/ObjStm/N %d/First %d" % (len(bodies), len(index))
        pack = self.add_data(index + b"\n".join(bodies.values()), keys)
        for place, number in enumerate(bodies):
            _ENTRY.pack_into(self._entries, number * _ENTRY.size, _PACKED, pack, place)

    def finished(self, catalog: int, info: int) -> bytes:
        if self._waiting:
            self._pack()
        start, id_ = len(self._file), sha256(self._file).hexdigest()[:32].encode()
        entries = self._entries + _ENTRY.pack(_PLAIN, start, 0)
        keys = b"/Type/XRef/W[1 4 2]/Size %d" % (len(entries) // _ENTRY.size)
        keys += b"/Root %b/Info %b/ID[<%b><%b>]" % (reference(catalog), reference(info), id_, id_)
        self.add_data(bytes(entries), keys)
        self._file += b"startxref\n%d\n%%%%EOF\n" % start
        return bytes(self._file)

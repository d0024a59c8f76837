"""Splits the text formats into words, strings and marks."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from networks.errors import NetworkError
from networks.formats.document import fault

C_COMMENT = r"//[^\n]*|/\*.*?\*/"
_ESCAPES = {"n": "\n", "t": "\t", "r": "", '"': '"', "\\": "\\"}


class Token(NamedTuple):
    """`kind` is string, word, or the mark itself."""

    kind: str
    text: str
    line: int


def quoted(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\r\n", "\n")
    return '"' + re.sub("[\n\r]", r"\\n", escaped).replace("\t", "\\t") + '"'


def _unquoted(text: str) -> str:
    # A backslash at the end of a line continues it, without the next line's indent.
    return re.sub(
        r"\\(?:\n[ \t]*|(.))", lambda m: _ESCAPES.get(m[1], m[0]) if m[1] else "", text[1:-1]
    )


def _split(text: str, pattern: re.Pattern[str]) -> Iterator[Token]:
    line = 1
    for match in pattern.finditer(text):
        kind, piece = match.lastgroup, match[0]
        if kind == "word":
            yield Token(kind, piece, line)
        elif kind == "mark":
            yield Token(piece, piece, line)
        elif kind == "unclosed":
            raise fault(line, f"the {piece} here is never closed. Check that the file is whole.")
        else:
            if kind == "string":
                yield Token(kind, _unquoted(piece), line)
            line += piece.count("\n")


class Tokens:
    def __init__(self, text: str, comment: str, marks: str) -> None:
        escaped = re.escape(marks)
        pattern = re.compile(
            rf'\s+|{comment}|(?P<string>"(?:[^"\\]++|\\.)*+")|(?P<unclosed>"|/\*)'
            rf'|(?P<mark>[{escaped}])|(?P<word>(?:(?!{comment})[^\s"{escaped}])+)',
            re.DOTALL,
        )
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        self._tokens = list(_split(text, pattern))
        self._end = Token("end", "", text.rstrip().count("\n") + 1)
        self._position = 0

    @property
    def next(self) -> Token:
        return self._tokens[self._position] if self._position < len(self._tokens) else self._end

    def __bool__(self) -> bool:
        return self._position < len(self._tokens)

    def unexpected(self, wanted: str) -> NetworkError:
        if not self:
            return fault(self._end.line, f"the file ends where {wanted} belongs. It is cut short.")
        token = self.next
        return fault(token.line, f"{token.text[:40]} stands where {wanted} belongs. Correct it.")

    def accept(self, mark: str) -> bool:
        is_next = self.next.kind == mark
        if is_next:
            self._position += 1
        return is_next

    def expect(self, mark: str) -> None:
        if not self.accept(mark):
            raise self.unexpected(mark)

    def word(self, wanted: str, *allowed: str) -> Token:
        """A word or a string: any, or one of those allowed."""
        token = self.next
        if token.kind not in ("word", "string") or (allowed and token.text not in allowed):
            raise self.unexpected(wanted)
        self._position += 1
        return token

    def until(self, mark: str, barred: str = "{}") -> list[Token]:
        """All before the mark, which is passed. A barred mark shows that it is missing."""
        start = self._position
        while not self.accept(mark):
            if not self or self.next.kind in barred:
                raise self.unexpected(mark)
            self._position += 1
        return self._tokens[start : self._position - 1]


def texts(tokens: list[Token]) -> list[str]:
    """The words and strings, without the marks between them."""
    return [token.text for token in tokens if token.kind in ("word", "string")]

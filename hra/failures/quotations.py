"""Interviews, walk-downs and observations in a simulator, and an event's quotations of them."""

import re
from typing import Annotated, Literal

from pydantic import Field

from hra.base.parameters import Ask
from hra.base.records import Record, Source
from hra.base.results import Shown

SourceKind = Literal["interview", "walk-down", "simulator"]
_ABOUT = Ask("About", "What it bears on, such as staffing, a step or a factor.")
_MARKS = str.maketrans("‘’“”–—", "''\"\"--")


class FieldNotes(Shown, Record):
    """It is no event report, and is never counted or rated among those."""

    kind: SourceKind
    title: str = ""
    date: str = ""
    people: str = ""
    text: str
    source: Source | None = None
    synthetic: bool = False

    def holds(self, words: str) -> bool:
        """Whatever their line breaks, case and quotation marks. … stands for what is left out."""
        text, position = _plain(self.text), 0
        pieces = [piece for piece in map(_plain, re.split(r"…|\.\.\.", words)) if piece]
        for piece in pieces:
            if (position := text.find(piece, position)) < 0:
                return False
            position += len(piece)
        return bool(pieces)


def _plain(text: str) -> str:
    return " ".join(text.translate(_MARKS).casefold().split())


class Quotation(Shown, Record):
    source: Annotated[str, Field(min_length=1), Ask("Source", "Its id in the study.")]
    words: Annotated[str, Field(min_length=1), Ask("Words", "As they stand there. … is a gap.")]
    about: Annotated[str, _ABOUT] = ""

    def __str__(self) -> str:
        return f"{self.source}{f', on {self.about}' if self.about else ''}: “{self.words}”"


Quotations = Annotated[tuple[Quotation, ...], Ask("Quotation")]

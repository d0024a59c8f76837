"""The factors that reports are rated on."""

import re
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from event_reports.errors import ReportsError
from event_reports.names import fold, listing
from event_reports.records import Record
from event_reports.shown import Shown

MAX_FACTORS = 60
# The other columns of a table of ratings.
RESERVED = ("id", "title", "date", "text", "rater", "failure", "out of scope", "as sent")

Texts = Annotated[
    tuple[str, ...], BeforeValidator(lambda v: [v] if v and isinstance(v, str) else v or ())
]


class Factor(Record):
    """`levels` describe grades 1 (very poor) to 5 (excellent), and `aliases` are other headings.

    `cues` are words that suggest it was adverse, and `codes` those of a source that say so.
    """

    id: str
    label: str = ""
    aliases: Texts = ()
    question: str = ""
    levels: tuple[str, ...]
    cues: Texts = ()
    codes: Texts = ()

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not re.fullmatch(r"[^\W_][\w-]*", self.id):
            raise ValueError(f"the id {self.id!r} also names a node: use letters, digits and _")
        if len(self.levels) != 5 or not all(map(str.strip, self.levels)):
            raise ValueError(f"{self.id} needs five levels, from 1 (very poor) to 5 (excellent)")
        if empty := [cue for cue in self.cues if not fold(cue)]:
            raise ValueError(f"the cue {empty[0]!r} of {self.id} holds no word")
        return self

    @property
    def name(self) -> str:
        return self.label or self.id

    @property
    def headings(self) -> set[str]:
        return set(map(_folded, (self.id, self.label, *self.aliases))) - {""}


def _folded(heading: str) -> str:
    return fold(heading.replace("&", "and"))


class Taxonomy(Shown, Record):
    """The factors that reports are rated on.

    >>> taxonomy = hra.read_taxonomy("spar-h")
    >>> len(taxonomy.frame())
    8
    """

    name: str = ""
    factors: Annotated[tuple[Factor, ...], Field(min_length=1, max_length=MAX_FACTORS)]

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        owners = {fold(name): f"the column {name} of a table of ratings" for name in RESERVED}
        for factor in self.factors:
            if clash := next((owners[name] for name in factor.headings if name in owners), None):
                raise ValueError(f"{factor.id} shares a name with {clash}. Rename it")
            owners.update(dict.fromkeys(factor.headings, f"the factor {factor.id}"))
        codes = [code.casefold() for factor in self.factors for code in factor.codes]
        if twice := [code for code in codes if codes.count(code) > 1]:
            raise ValueError(f"the code {twice[0]} stands for two factors. Keep it for one")
        return self

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(factor.id for factor in self.factors)

    @property
    def code_map(self) -> dict[str, str]:
        """Each code of a source, and the factor that it marks as adverse."""
        return {code: factor.id for factor in self.factors for code in factor.codes}

    def find(self, heading: str) -> Factor | None:
        named = (factor for factor in self.factors if factor.id == heading)
        wanted = _folded(heading)
        return next(named, None) or next((f for f in self.factors if wanted in f.headings), None)

    def require(self, name: str) -> Factor:
        factor = self.find(name)
        if factor is None:
            raise ReportsError(f"There is no factor {name}. Choose from: {listing(self.ids)}.")
        return factor

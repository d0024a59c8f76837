"""Reports and ratings, as a study stores them."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, Self, get_args
from unicodedata import normalize

from pydantic import BaseModel, ConfigDict, Field

from event_reports.shown import Shown

ADVERSE: Literal["adverse"] = "adverse"
ASRS = "NASA ASRS"

Grade = Literal[0, 1, 2, 3, 4, 5, "adverse"]
# Where awareness failed. `unspecified` is at some level, and `none` that it did not fail.
Level = Literal["perception", "comprehension", "projection"]
Failure = Literal[Level, "unspecified", "none"]
LEVELS: tuple[Failure, ...] = get_args(Level)
FAILURES: tuple[Failure, ...] = (*LEVELS, "unspecified", "none")


def tidy_name(name: str) -> str:
    """The same however its accents and spaces were typed."""
    return " ".join(normalize("NFC", name).split())


def _without_pydantic(names: Iterable[str], kind: type) -> list[str]:
    """For completion. What is left out still works."""
    ours = {name for base in kind.__mro__ if base not in (BaseModel, object) for name in vars(base)}
    theirs = {*dir(BaseModel)} - ours | {"model_config", "model_post_init"}
    return [name for name in names if name.startswith("_") or name not in theirs]


if TYPE_CHECKING:
    from pydantic._internal._model_construction import ModelMetaclass as _ModelType
else:
    _ModelType = type(BaseModel)


class _RecordType(_ModelType):
    def __dir__(cls) -> list[str]:
        return _without_pydantic(super().__dir__(), cls)


class Record(BaseModel, metaclass=_RecordType):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def __dir__(self) -> list[str]:
        return _without_pydantic(super().__dir__(), type(self))


class Source(Record):
    """The file that something was imported from.

    `layout` has the options that it was read with. `folder` is a hash, which tells two files of one
    name apart.
    """

    file: str
    sha256: str
    format: str = "table"
    layout: str = Field(default="", exclude_if=lambda value: not value)
    folder: str = Field(default="", exclude_if=lambda value: not value)

    def with_options(self, options: Iterable[str]) -> Self:
        """Those of its reader, beside the layout's."""
        return self.model_copy(update={"layout": " ".join([self.layout, *options]).strip()})

    @property
    def read_with(self) -> str:
        """To follow its name."""
        return f", read with {self.layout}" if self.layout else ""


class Report(Shown, Record):
    """`codes` are its source's own; `revises` is the id of the event's first report.

    `date` is the event's, and `issued` the report's own, which puts revisions in order.

    >>> report = hra.Report(id="EV-1", text="The valve was left shut. Nobody checked.")
    >>> report.sentences()
    ['The valve was left shut.', 'Nobody checked.']
    """

    id: str
    title: str = ""
    date: str = ""
    text: str = ""
    issued: str = ""
    details: dict[str, str] = {}
    codes: tuple[str, ...] = ()
    revises: str | None = None
    source: Source | None = None
    synthetic: bool = False

    @property
    def format(self) -> str:
        return self.source.format if self.source else "table"

    @property
    def heading(self) -> str:
        """One line to know it by."""
        return " ".join((self.title or self.text[:120] or "(no text)").split())

    @property
    def shown(self) -> str:
        """The title and the text, which may begin with it."""
        if self.text.startswith(self.title):
            return self.text
        return f"{self.title}\n\n{self.text}" if self.text else self.title

    def sentences(self) -> list[str]:
        """What a rater can quote, roughly a sentence at a time."""
        return sentences_of(f"{self.title}\n{self.text}")

    def find_quote(self, words: str) -> str | None:
        """The words as the report has them, whatever their case and spacing."""
        pattern = re.compile(r"\s+".join(map(re.escape, words.split())), re.IGNORECASE)
        match = pattern.search(self.text) or pattern.search(self.title)
        return match[0] if match else None


def sentences_of(text: str) -> list[str]:
    parts = re.split(r"(?<=[.!?])\s+(?=[^a-z\d])|(?<=[。！？])|\n+", text)
    return list(dict.fromkeys(part.strip() for part in parts if part.strip()))


class Exclusion(Shown, Record):
    """An event that is out of scope, and so in no statistic."""

    reason: str
    by: str


class Mark(Record):
    """A grade from 1 (very poor) to 5, 0 for not mentioned, or adverse without a grade.

    `suggested` is the probability of the suggestion that the rater accepted, if there was one.

    >>> hra.Mark(grade=2, quote="The procedure was out of date.").is_adverse
    True
    """

    grade: Grade
    quote: str = ""
    suggested: float | None = None

    @property
    def is_adverse(self) -> bool:
        return self.grade in (1, 2, ADVERSE)


class Rating(Shown, Record):
    """One rater's view of one report. A factor without a mark is not yet rated.

    >>> rating = study.ratings.get("SYN-001", "consensus")
    >>> rating.frame().columns[:4].tolist()
    ['report', 'rater', 'factor', 'grade']
    """

    rater: str
    report: str
    marks: dict[str, Mark] = {}
    failure: Failure | None = None
    source: Source | None = None
    synthetic: bool = False

    @property
    def is_failure(self) -> bool:
        return self.failure not in (None, "none")

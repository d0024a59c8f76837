"""What an analyst states about an experiment's table, and the file that it came from."""

from collections.abc import Iterable
from typing import Literal

from pydantic import field_validator

from hra.base.errors import HraError
from hra.base.records import Record, Source
from hra.tables.layout import Layout


class Design(Record):
    """How a table is read. `person` and `scenario` are columns, by default found by their headings.

    `paired` says whether an id in two groups is one person. If it is False and no column names the
    people, each row is another person. `unit` is the column of what counts once in a test: the
    crews, or the participants. `ids` says whether P4 and p04 are one ("loose") or two ("exact").

    `baseline` is a scenario, or the word that marks the columns of a baseline, as in
    pupil_baseline. `normalise` scales each measure from 0 to 1 within each scenario.

    Where sheets are joined, `same_group` maps one sheet's name for a group to another's, the groups
    of the sheet `groups_from` stand against the others', and `repeats` says what becomes of rows
    that have one key and different values.
    """

    group: str | None = None
    person: str | None = None
    scenario: str | None = None
    columns: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    baseline: str | None = None
    normalise: bool = False
    sheets: str | None = None
    encoding: str | None = None
    paired: bool | None = None
    unit: str | None = None
    ids: Literal["exact", "loose"] | None = None
    skip_columns: tuple[str, ...] = ()
    skip_sheets: tuple[str, ...] = ()
    same_group: dict[str, str] = {}
    groups_from: str | None = None
    repeats: Literal["mean", "empty"] | None = None
    layout: Layout = Layout()

    @field_validator("layout", mode="before")
    @classmethod
    def _none_is_plain(cls, layout: object) -> object:
        return Layout() if layout is None else layout


def same_groups(entries: Iterable[str]) -> dict[str, str]:
    """From OLD=NEW. An entry may hold several, with commas between."""
    pairs = [
        [name.strip() for name in pair.split("=")]
        for entry in filter(None, entries)
        for pair in (entry.split(",") if entry.count("=") > 1 else [entry])
    ]
    if wrong := [pair for pair in pairs if len(pair) != 2 or not all(pair)]:
        raise HraError(f"{'='.join(wrong[0])} is not two groups' names. Write it as Group_3=G3.")
    return {pair[0]: pair[1] for pair in pairs}


class TableSource(Source):
    """The same bytes are the same source. A study does not keep the file's name, which may be a
    person's."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Source) and self.sha256 == other.sha256

    def __hash__(self) -> int:
        return hash(self.sha256)

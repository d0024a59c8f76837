"""What an analyst states about an experiment's table, and the file that it came from."""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import field_validator

from hra.base.errors import HraError
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.records import Record, Source
from hra.experiments.arguments import Ids, Person, Sheets
from hra.tables.layout import Layout


def _same_groups(entries: Iterable[str]) -> dict[str, str]:
    """From OLD=NEW. An entry may hold several, with commas between."""
    pairs = [
        [name.strip() for name in pair.split("=")]
        for entry in filter(None, entries)
        for pair in (entry.split(",") if entry.count("=") > 1 else [entry])
    ]
    if wrong := [pair for pair in pairs if len(pair) != 2 or not all(pair)]:
        raise HraError(f"{'='.join(wrong[0])} is not two groups' names. Write it as Group_3=G3.")
    return {pair[0]: pair[1] for pair in pairs}


_GROUP = Ask("Group", "The column of groups.", metavar="COL")
_SCENARIO = Ask(help="The scenarios.", metavar="COL", empty="by its heading")
_COLUMNS = Ask(
    "Measures", "The columns of measures.", metavar="COL,COL", commas=True, empty="all numbers"
)
_GROUPS = Ask("Only groups", "Only these, in this order.", commas=True, empty="all")
_BASELINE = Ask(help="Divide by this scenario, or by the columns that end in this word.")
_PAIRED = Ask(
    help="Whether an id in two groups is one person. If not, the groups are independent.",
    flag="--paired/--independent",
    empty="as the table shows",
)
_UNIT = Ask(help="What counts once: the crews, or the participants.", metavar="COL")
_SKIP_COLUMNS = Ask(help="Numbers that are no measures.", metavar="COL,COL", commas=True)
_SKIP_SHEETS = Ask(help="Leave out this sheet.", flag="--skip-sheet", metavar="NAME")
_SAME_GROUP = Ask(
    help="One sheet's name for another's group.", metavar="OLD=NEW", typed=list, read=_same_groups
)
_GROUPS_FROM = Ask(help="The sheet whose groups stand where the sheets disagree.", metavar="SHEET")
_REPEATS = Ask(help="For a sheet's rows with one key and different values.", empty="ask")


@public
class Design(Record):
    """How a table is read. If `paired` is False and no column names the people, each row is
    another person.

    >>> design = hra.Design(group="support", person="participant")
    >>> measures = hra.read_measures("decision-support/experiment.xlsx", design)
    """

    group: Annotated[str | None, _GROUP, Ask(empty="group")] = None
    person: Person = None
    scenario: Annotated[str | None, _SCENARIO] = None
    columns: Annotated[tuple[str, ...], _COLUMNS] = ()
    groups: Annotated[tuple[str, ...], _GROUPS] = ()
    baseline: Annotated[str | None, _BASELINE] = None
    normalise: Annotated[bool, Ask(help="Scale from 0 to 1 within each scenario.")] = False
    sheets: Sheets = None
    encoding: str | None = None
    paired: Annotated[bool | None, _PAIRED] = None
    unit: Annotated[str | None, _UNIT] = None
    ids: Ids = None
    skip_columns: Annotated[tuple[str, ...], _SKIP_COLUMNS] = ()
    skip_sheets: Annotated[tuple[str, ...], _SKIP_SHEETS] = ()
    same_group: Annotated[dict[str, str], _SAME_GROUP] = {}
    groups_from: Annotated[str | None, _GROUPS_FROM] = None
    repeats: Annotated[Literal["mean", "empty"] | None, _REPEATS] = None
    layout: Layout = Layout()

    @field_validator("layout", mode="before")
    @classmethod
    def _none_is_plain(cls, layout: object) -> object:
        return Layout() if layout is None else layout


class GroupedDesign(Design):
    """For a comparison."""

    group: Annotated[str, _GROUP]


class TableSource(Source):
    """The same bytes are the same source. A study does not keep the file's name, which may be a
    person's."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Source) and self.sha256 == other.sha256

    def __hash__(self) -> int:
        return hash(self.sha256)

"""The kinds of document that a study holds. Their names and fields are the file format."""

from typing import Any, Literal

from pydantic import Field

from event_reports.consensus import Decision
from event_reports.factor_analysis import Method
from event_reports.grid import Grid, Row
from event_reports.layout import Layout
from event_reports.records import Exclusion, Failure, Rating, Record, Report, Source
from event_reports.taxonomy import Taxonomy
from event_reports.variables import Coding
from hra.evidence.fitted import Fitted
from hra.evidence.generated import Generated, Pairs
from hra.failures.dependence import Combination
from hra.failures.events import FailureEvent, Settings
from hra.failures.optional import optional
from hra.failures.psa import BasicEvents, CutSets, Descriptions, Dismissal, Substitutions
from hra.failures.variations import Variation
from hra.judgments.comparisons import Comparisons, Expert
from hra.judgments.hierarchy import Setup
from hra.judgments.judgment import Acceptance
from hra.model.analysis import Question
from hra.model.spec import NetworkSpec
from hra.study.store import CATALOGUED, FROZEN, Kind


class About(Record):
    """`rater` is whom a blind copy was made for. The rest is the analyst's part of the report:
    its title `block`, the `texts` under its headings, and which `sections` it has."""

    title: str
    summary: str = ""
    rater: str | None = None
    block: dict[str, str] = {}
    texts: dict[str, str] = {}
    sections: tuple[str, ...] | None = None


class Review(Record):
    """It holds while the event's `inputs` have these hashes, and its HEP is the one reviewed.

    `edition` is that of the rules which gave the HEP.
    """

    status: Literal["checked", "approved"]
    by: str
    time: str
    inputs: dict[str, str | None]
    edition: int = optional(1)
    hep: float | None = optional()


class Freeze(Record):
    """`content` is the study's hash then, and `heps`, single and joint, are as they were signed."""

    preparer: str
    checker: str
    approver: str
    time: str
    content: str
    heps: dict[str, float]
    edition: int = optional(1)


class StoredTable(Record):
    source: Source
    origin: str
    delimiter: str
    rows: tuple[tuple[int, tuple[str, ...]], ...]
    layout: Layout = Field(default=Layout(), exclude_if=lambda value: not value)
    merged: tuple[tuple[tuple[int, int], tuple[int, int]], ...] = Field(
        default=(), exclude_if=lambda value: not value
    )

    @classmethod
    def of(cls, grid: Grid, source: Source) -> "StoredTable":
        """With the rows that are skipped, so that the study shows what was left out."""
        own = grid.layout
        return cls(
            source=source,
            origin=grid.origin,
            delimiter=grid.delimiter,
            rows=tuple((line, tuple(cells)) for line, cells in sorted([*grid.rows, *grid.skipped])),
            layout=Layout(sorted(own.skipped), sorted(own.kept), own.missing, own.real),
            merged=tuple(grid.merged.items()),
        )

    @property
    def grid(self) -> Grid:
        rows = [Row(*row) for row in self.rows]
        grid = Grid(self.origin, rows, self.delimiter, merged=dict(self.merged))
        return grid.laid_out(self.layout.of(self.origin))


class FactorSettings(Record):
    """The data is a rater's ratings or a stored table. None leaves a choice to its rule.

    `names` gives a factor's name under the variable that loaded most on it.
    """

    rater: str | None = None
    table: str | None = None
    columns: tuple[str, ...] | None = None
    factors: int | None = None
    coding: Coding | None = None
    seed: int = 1
    method: Method = Method()
    names: dict[str, str] = {}


class Panel(Record):
    """The raters whose consensus is formed. None stands for all but the sources' coders."""

    raters: tuple[str, ...] | None = None


class MergedAction(Record):
    id: str
    time: str
    author: str
    summary: str
    reason: str


class Merge(Record):
    """What a copy brought in, with the copy's own record of it."""

    source: Source
    actions: tuple[MergedAction, ...]
    ratings: dict[str, int]
    reports: int
    others: tuple[str, ...]
    notes: tuple[str, ...]


class Verdict(Record):
    """On a proposed arc, with the evidence as it stood."""

    parent: str
    child: str
    accepted: bool
    evidence: str
    reason: str = ""


class PriorSettings(Record):
    """`tables` are the priors that were set from the reports, and `ratings` their hash then."""

    rater: str
    target: str
    failure: Failure | None = None
    use: Literal["check", "fit", "direct"] = "check"
    tables: dict[str, tuple[float, ...]] = {}
    before: dict[str, tuple[float, ...]] = {}
    ratings: str = ""


class Versus(Record):
    """What a network is compared with in the report: another, or itself after an earlier action."""

    other: str
    action: str | None = None


class Attachment(Record):
    """What a generator made of some data, for a node. `pairs` are of a class and a state."""

    node: str
    pairs: Pairs
    generated: Generated
    cross_check: bool = False


class Experiment(Record):
    """A trial of decision support, or an analysis of an experiment, with the network it used."""

    kind: str
    network: str | None = None
    result: dict[str, Any]


class Result(Record):
    """What was computed, and the content hash of each input at the time."""

    inputs: dict[str, str | None]
    values: dict[str, Any]


THE_ONE = "default"

ABOUT = Kind("about", About)
TAXONOMY = Kind("taxonomy", Taxonomy)
REPORT = Kind(CATALOGUED, Report)
EXCLUSION = Kind("exclusion", Exclusion)
RATING = Kind("rating", Rating)
PANEL = Kind("panel", Panel)
DECISION = Kind("decision", Decision)
MERGE = Kind("merge", Merge)
TABLE = Kind("table", StoredTable)
COMPARISONS = Kind("comparisons", Comparisons)
ACCEPTANCE = Kind("acceptance", Acceptance)
SETUP = Kind("judgment setup", Setup)
EXPERT = Kind("expert", Expert)
NETWORK = Kind("network", NetworkSpec)
FACTOR_SETTINGS = Kind("factor settings", FactorSettings)
FACTOR_RESULT = Kind("factor result", Result)
QUESTION = Kind("question", Question)
NETWORK_RESULT = Kind("network result", Result)
VERDICT = Kind("verdict", Verdict)
VERSUS = Kind("comparison of networks", Versus)
PRIORS = Kind("priors", PriorSettings)
FITTED = Kind("fitted generator", Fitted)
ATTACHMENT = Kind("attached evidence", Attachment)
EXPERIMENT = Kind("experiment", Experiment)
FAILURE = Kind("failure event", FailureEvent)
FAILURE_SETTINGS = Kind("failure settings", Settings)
REVIEW = Kind("review", Review)
COMBINATION = Kind("combination", Combination)
VARIATION = Kind("variation", Variation)
BASIC_EVENTS = Kind("basic events", BasicEvents)
DESCRIPTIONS = Kind("descriptions", Descriptions)
CUT_SETS = Kind("cut sets", CutSets)
SUBSTITUTIONS = Kind("substitutions", Substitutions)
DISMISSAL = Kind("dismissal", Dismissal)
FREEZE = Kind(FROZEN, Freeze)

KINDS: dict[str, Kind[Any]] = {k.name: k for k in list(vars().values()) if isinstance(k, Kind)}

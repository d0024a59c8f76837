"""The documents that a study keeps of reports and ratings."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from event_reports.consensus import Decision
from event_reports.factor_analysis import FactorMethod
from event_reports.records import Exclusion, Failure, Rating, Report
from event_reports.taxonomy import Taxonomy
from event_reports.variables import Coding
from hra.base.records import Record, Source, optional
from hra.network.kinds import NETWORK
from hra.network.renaming import NodeRenaming
from hra.ratings.blind import blind_rating, blind_report, blind_taxonomy
from hra.ratings.sources import findings
from hra.store.causes import from_to
from hra.store.earlier import CATALOGUED
from hra.store.inputs import Result
from hra.store.kinds import THE_ONE, Address, Assignment, Kind, Owner
from hra.store.merging import Versions
from hra.store.store import Store
from hra.tables.grid import Grid, Row
from hra.tables.layout import Layout
from hra.tables.shaping import laid_out


class StoredTable(Record):
    source: Source
    origin: str
    delimiter: str
    rows: tuple[tuple[int, tuple[str, ...]], ...]
    layout: Layout = Field(default=Layout(), exclude_if=lambda value: not value)
    merged: tuple[tuple[tuple[int, int], tuple[int, int]], ...] = optional(())

    margin: int = optional(0)

    @classmethod
    def of(cls, grid: Grid, source: Source) -> "StoredTable":
        """As it was cut and headed. The rows that are skipped stay, to show what was left out."""
        layout, left_out = grid.layout, [*grid.skipped, *grid.preamble]
        skipped = sorted({*layout.skipped, *(row.line for row in left_out)})
        stated = skipped, sorted(layout.kept), layout.missing, layout.real
        return cls(
            source=source,
            origin=grid.origin,
            delimiter=grid.delimiter,
            rows=tuple((line, tuple(cells)) for line, cells in sorted([*grid.rows, *left_out])),
            layout=Layout(*stated, scale=layout.common.scale),
            merged=tuple(grid.merged.items()),
            margin=grid.margin,
        )

    @property
    def grid(self) -> Grid:
        rows = [Row(*row) for row in self.rows]
        grid = Grid(self.origin, rows, self.delimiter, merged=dict(self.merged), margin=self.margin)
        return laid_out(grid, self.layout.of(self.origin))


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
    method: FactorMethod = FactorMethod()
    names: dict[str, str] = {}
    # Where the table is a correlation matrix.
    cases: int | None = optional()

    @property
    def matrix(self) -> bool:
        return self.cases is not None


class Panel(Record):
    """The raters whose consensus is formed. None stands for all but the sources' coders."""

    raters: tuple[str, ...] | None = None


class Verdict(Record):
    """On a proposed arc, with the evidence as it stood."""

    parent: str
    child: str
    accepted: bool
    evidence: str
    reason: str = ""


class PriorSettings(Record):
    """`tables` are the priors that were set from the reports, and `ratings` their hash then.

    Those of `learn` are stored in the network, since its numbers follow from them.
    """

    rater: str
    target: str
    failure: Failure | None = None
    use: Literal["check", "fit", "direct", "learn"] = "check"
    tables: dict[str, tuple[float, ...]] = {}
    before: dict[str, tuple[float, ...]] = {}
    ratings: str = ""
    # The source of each earlier prior, and whether it was illustrative.
    bases: dict[str, tuple[str, bool]] = optional({})


def _words(report: Report) -> str:
    # A search by an ASRS code would tell a blind rater what its analysts found.
    aspects = (code for code in report.codes if code.startswith(findings.ASPECT))
    return "\n".join([report.id, report.title, report.text, *report.details.values(), *aspects])


def _regradings(old: Rating | None, new: Rating | None) -> Iterator[str]:
    def grades(rating: Rating | None) -> dict[str, str]:
        marks = rating.marks if rating else {}
        texts = {factor: str(mark.grade or "not mentioned") for factor, mark in marks.items()}
        return texts | {"its failure tag": rating.failure} if rating and rating.failure else texts

    before, after = grades(old), grades(new)
    for item in before | after:
        if before.get(item) != after.get(item):
            yield from_to(item, before.get(item, "unrated"), after.get(item, "unrated"))


def _blind_reports(_: Store, assignment: Assignment) -> Iterator[tuple[str, str, Report]]:
    for report in assignment.reports:
        yield "", report.id, blind_report(report)


def _blind_ratings(store: Store, assignment: Assignment) -> Iterator[tuple[str, str, Rating]]:
    ratings = store.all(RATING, assignment.rater)
    for report in assignment.reports:
        if report.id in ratings:
            yield assignment.rater, report.id, blind_rating(ratings[report.id])


def _blind_taxonomy(store: Store, _: Assignment) -> Iterator[tuple[str, str, Taxonomy]]:
    yield "", THE_ONE, blind_taxonomy(store.require(TAXONOMY, THE_ONE))


def _merge_taxonomy(versions: Versions[Taxonomy]) -> None:
    """That of a blind copy has none of the sources' codes, which is no change to them."""
    ours = versions.ours
    if not (versions.merge.is_blind and versions.base and ours and versions.theirs):
        versions.merge_whole()
        return
    codes = {factor.id: factor.codes for factor in ours.factors}

    def coded(taxonomy: Taxonomy) -> Taxonomy:
        factors = tuple(
            factor.model_copy(update={"codes": codes.get(factor.id, factor.codes)})
            for factor in taxonomy.factors
        )
        return taxonomy.model_copy(update={"factors": factors})

    base, theirs = coded(versions.base), coded(versions.theirs)
    if ours in (base, theirs) or versions.copy_stands(versions.name, ours, theirs):
        versions.put(theirs)


def _merge_decision(versions: Versions[Decision]) -> None:
    ours, theirs = versions.ours, versions.theirs
    if ours and theirs and (ours.value, ours.originals) == (theirs.value, theirs.originals):
        versions.keep_ours_if_both_made()
    else:
        versions.merge_whole()


def _merge_factor_settings(versions: Versions[FactorSettings]) -> None:
    """A result has no hash of its settings, so the two travel together."""
    if versions.merge_whole():
        result = Address(FACTOR_RESULT.name, "", versions.address.key)
        versions.merge.take(result, versions.merge.copy.hash_at(result))


def _follow_node(priors: PriorSettings, edit: NodeRenaming) -> PriorSettings:
    renaming = edit.renaming

    def renamed(rows: dict[str, tuple[float, ...]]) -> dict[str, object]:
        return {renaming.name(node): renaming.value(node, row) or row for node, row in rows.items()}

    tables = {"tables": renamed(priors.tables), "before": renamed(priors.before)}
    bases = {renaming.name(node): basis for node, basis in priors.bases.items()}
    target = renaming.target(priors.target)
    return priors.model_copy(update=tables | {"target": target, "bases": bases})


TAXONOMY: Kind[Taxonomy] = Kind("taxonomy", Taxonomy, blind=_blind_taxonomy, merge=_merge_taxonomy)
# Reports and ratings are merged rater by rater, in `hra.ratings.merging`.
REPORT: Kind[Report] = Kind(
    CATALOGUED, Report, words=_words, synthetic="reports", blind=_blind_reports
)
RATING: Kind[Rating] = Kind(
    "rating",
    Rating,
    subject=lambda address: f"rating of report {address.key} by {address.scope}",
    changes=_regradings,
    synthetic="ratings",
    blind=_blind_ratings,
)
EXCLUSION = Kind("exclusion", Exclusion, merge=Versions.keep_ours_if_both_made)
PANEL = Kind("panel", Panel)
DECISION = Kind("decision", Decision, merge=_merge_decision)
FACTOR_SETTINGS = Kind("factor settings", FactorSettings, merge=_merge_factor_settings)
FACTOR_RESULT = Kind("factor result", Result, owner=Owner(FACTOR_SETTINGS), is_derived=True)
TABLE = Kind("table", StoredTable, owner=Owner(FACTOR_SETTINGS))
VERDICT = Kind("verdict", Verdict)
PRIORS = Kind(
    "priors", PriorSettings, owner=Owner(NETWORK, is_copied=True), follows_node=_follow_node
)

"""Factor analyses of a study's ratings and tables, and those recorded for its report."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import compress

from event_reports.consensus import CONSENSUS
from event_reports.correlation import varies
from event_reports.factor_analysis import FactorAnalysis, FactorMethod, analyse
from event_reports.shares import Trends, trends
from event_reports.taxonomy import Taxonomy
from event_reports.variables import Coding, code_grades
from hra.base.errors import INPUT_ERRORS, HraError
from hra.base.files import TableLike
from hra.base.validation import validated
from hra.ratings.factor_tables import (
    FactorOptions,
    cases_of_matrix,
    holds_numbers,
    method_of,
    variables_of,
)
from hra.ratings.importing.variable_table import without_texts
from hra.ratings.kinds import FACTOR_RESULT, FACTOR_SETTINGS, TABLE, FactorSettings, StoredTable
from hra.ratings.ratings import Rater, Ratings
from hra.ratings.reports import Reports
from hra.store.belonging import remove_with_belongings
from hra.store.inputs import Recorded, Result, Subject, changed, document, record_of
from hra.store.reads import Cache, NamedPart, Part
from hra.store.store import Store
from hra.tables.layout import Layout
from hra.tables.reading import read_table

# A result without this input was recorded by a version that let totals, codes and ids pass.
_READING = Part("how the table must be read", lambda _store, _name: "2", str)


def data_name(settings: FactorSettings) -> str:
    return settings.table or f"ratings by {settings.rater}"


def with_options(settings: FactorSettings, options: FactorOptions) -> FactorSettings:
    chosen = vars(options) | {"columns": options.columns or None}
    del chosen["matrix"]
    if cases_of_matrix(options.matrix, options.cases) and not settings.table:
        raise HraError("`matrix` is for a table file, and not for a study's ratings.")
    method = {name: chosen.pop(name) for name in FactorMethod.model_fields}
    return validated(FactorSettings, vars(settings) | chosen | {"method": method})


class FactorAnalyses:
    def __init__(self, store: Store, reports: Reports, ratings: Ratings) -> None:
        self._store, self._reports, self._ratings = store, reports, ratings
        self._results = Cache[FactorAnalysis](store)
        self._rated = Part("the ratings by {}", lambda _, rater: ratings.fingerprint(rater), str)

    def factor(
        self,
        rater: str | None = None,
        columns: Sequence[str] | None = None,
        factors: int | None = None,
        coding: Coding | None = None,
        seed: int = 1,
        table: TableLike | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        record: bool = False,
        reason: str = "",
        *,
        correlation: str = "pearson",
        extraction: str = "components",
        rotation: str = "varimax",
        layout: Layout | None = None,
        matrix: bool = False,
        cases: int | None = None,
        gaps: str = "pairwise",
        singular: bool = False,
    ) -> FactorAnalysis:
        """Of one rater's ratings, or of a table file, which a recorded analysis keeps."""
        method, stored = method_of(correlation, extraction, rotation, gaps, singular), None
        if table is None:
            data = FactorSettings(rater=self._ratings.choose_rater(rater))
        else:
            grid, source = read_table(table, holds_numbers, encoding, sheet, layout)
            data, stored = FactorSettings(table=grid.origin), StoredTable.of(grid, source)
        options = FactorOptions(
            coding,
            factors=factors,
            columns=columns,
            seed=seed,
            matrix=matrix,
            cases=cases,
            **vars(method),
        )
        settings = with_options(data, options)
        if before := self._store.get(FACTOR_SETTINGS, data_name(settings)):
            settings = settings.model_copy(update={"names": before.names})
        if record:
            return self.record_factors(settings, reason, stored)
        return self.run_factors(settings, stored)

    def factor_settings(self) -> dict[str, FactorSettings]:
        """Those of the recorded analyses, and the defaults for each other rater."""
        counts = self._ratings.raters()
        raters = sorted(counts, key=lambda rater: (rater != CONSENSUS, -counts[rater]))
        defaults = (FactorSettings(rater=rater) for rater in raters)
        return {data_name(usual): usual for usual in defaults} | self._store.all(FACTOR_SETTINGS)

    def reported_factors(self) -> dict[str, FactorSettings]:
        """The recorded ones; or else the default of the consensus, or else of each rater."""
        every = self.factor_settings()
        agreed = {name: every[name] for name in every if every[name].rater == CONSENSUS}
        return self._store.all(FACTOR_SETTINGS) or agreed or every

    def run_factors(
        self, settings: FactorSettings, table: StoredTable | None = None
    ) -> FactorAnalysis:
        # It names a table's columns, and the ratings' fingerprint holds the ids of its factors.
        with self._store.unrecorded():
            taxonomy = self._ratings.taxonomy
        if table:
            return self._analysed(settings, taxonomy, table)
        key = settings.model_dump_json(), taxonomy.model_dump_json()
        return self._results.get(key, partial(self._analysed, settings, taxonomy, None))

    def _analysed(
        self, settings: FactorSettings, taxonomy: Taxonomy, table: StoredTable | None
    ) -> FactorAnalysis:
        if settings.table:
            table = table or self._store.require(TABLE, settings.table)
            grid = table.grid
            data = variables_of(grid, taxonomy, settings.columns, settings.coding, settings.cases)
            if table.source.layout not in ("", str(grid.layout)):
                data = replace(
                    data, notes=(*data.notes, f"It was read with {table.source.layout}.")
                )
        else:
            with self._store.snapshot(), self._store.covered_by(self._rated, settings.rater or ""):
                rater = self._ratings.choose_rater(settings.rater)
                grades = self._ratings.grades(rater).marked()
                cautions = self._ratings.cautions(rater)
            names = dict.fromkeys(taxonomy.require(n).id for n in settings.columns or taxonomy.ids)
            codes = grades.marks.take([grades.factors.index(name) for name in names], axis=1)
            data = code_grades(codes, list(names), settings.coding)
            data = replace(data, case_ids=tuple(grades.events), notes=cautions)
        source, markers = data_name(settings), settings.names
        return analyse(data, source, settings.factors, settings.seed, settings.method, markers)

    def record_factors(
        self, settings: FactorSettings, reason: str = "", table: StoredTable | None = None
    ) -> FactorAnalysis:
        name = data_name(settings)
        with self._store.action(f"Record the factor analysis of {name}", reason) as change:
            if table:
                grid, taxonomy = table.grid, self._ratings.taxonomy
                # Its labels may show a row to be a total, so it is read whole once.
                variables_of(grid, taxonomy, settings.columns, settings.coding, settings.cases)
                kept = grid if settings.cases else without_texts(grid, taxonomy)
                change.put(TABLE, name, StoredTable.of(kept, table.source))
            with self._store.recording() as reads:
                result = self.run_factors(settings)
            inputs = record_of(self._store, reads, self._data_of(settings))
            change.put(FACTOR_SETTINGS, name, settings)
            change.put(FACTOR_RESULT, name, Result(inputs=inputs, values=result.to_dict()))
        return result

    def forget_factors(self, name: str, reason: str = "") -> None:
        with self._store.action(f"Remove the factor analysis of {name}", reason) as change:
            if not remove_with_belongings(self._store, change, FACTOR_SETTINGS, name):
                raise HraError(f"No factor analysis of {name} is recorded.")

    def _data_of(self, settings: FactorSettings) -> Subject:
        if settings.table:
            table = document(TABLE, settings.table)
            return {f"the table {settings.table}": table, _READING.label: NamedPart(_READING)}
        return {f"the {data_name(settings)}": NamedPart(self._rated, settings.rater or "")}

    def recorded_factors(self) -> list[Recorded]:
        recorded = []
        for name, result in self._store.all(FACTOR_RESULT).items():
            # A merge can leave a result whose settings the other side removed.
            if settings := self._store.get(FACTOR_SETTINGS, name):
                labels = changed(self._store, result.inputs, self._data_of(settings))
                if _READING.label in labels and self._reads_the_same(settings, result):
                    labels = tuple(label for label in labels if label != _READING.label)
                recorded.append(Recorded("factors", name, labels, result.values))
        return recorded

    def _reads_the_same(self, settings: FactorSettings, result: Result) -> bool:
        try:
            grid = self._store.require(TABLE, settings.table or "").grid
            data = variables_of(
                grid, self._ratings.taxonomy, settings.columns, settings.coding, settings.cases
            )
        except INPUT_ERRORS:
            return False
        varying = compress(data.names, varies(data.values))
        return list(varying) == list(result.values["variables"])

    def trends(self, rater: Rater = None) -> Trends:
        """The share of each year's events in which each factor is adverse."""
        with self._store.snapshot():
            rater, factors = self._ratings.choose_rater(rater), self._ratings.taxonomy.ids
            ratings, dates = self._ratings.by_event(rater), self._reports.event_dates()
            by_year = trends(ratings, dates, factors, f"ratings by {rater}")
            return replace(by_year, notes=(*by_year.notes, *self._ratings.cautions(rater)))

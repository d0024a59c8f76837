"""Analyses of a study: computed from its current inputs, and recorded with their hashes."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Literal

from event_reports.consensus import CONSENSUS
from event_reports.correlation import varies
from event_reports.factor_analysis import FactorAnalysis, analyse
from event_reports.shares import Trends, trends
from event_reports.variables import Coding, code_ratings
from hra.analyses.requests import Answer, Request
from hra.base.errors import INPUT_ERRORS, HraError
from hra.base.files import PathLike
from hra.base.validation import validated
from hra.evidence.attached import with_attached
from hra.evidence.kinds import ATTACHMENT
from hra.model.findings import Evidence
from hra.model.query import Assumption
from hra.network.kinds import NETWORK_RESULT, QUESTION
from hra.network.network import Network
from hra.network.networks import Networks
from hra.network.standard_analysis import NetworkAnalysis, Question, analyse_network, is_superseded
from hra.ratings.factor_tables import holds_numbers, method_of
from hra.ratings.importing.variable_table import read_variables, without_texts
from hra.ratings.kinds import FACTOR_RESULT, FACTOR_SETTINGS, TABLE, FactorSettings, StoredTable
from hra.ratings.ratings import Ratings
from hra.ratings.reports import Reports
from hra.store.kinds import Result
from hra.store.store import Store
from hra.tables.layout import Layout
from hra.tables.reading import read_table
from networks.engine.execute import Progress
from networks.query import Mode

Inputs = dict[str, str | None]

# A result without this input was recorded by a version that let totals, codes and ids pass.
_READING, _READING_VERSION = "how the table must be read", "2"


@dataclass(frozen=True)
class Recorded:
    """A recorded result, and the inputs that have changed since."""

    kind: Literal["factors", "network"]
    name: str
    changed: tuple[str, ...]
    values: dict[str, Any]

    @property
    def out_of_date(self) -> bool:
        return bool(self.changed)


def data_name(settings: FactorSettings) -> str:
    return settings.table or f"ratings by {settings.rater}"


class Analyses:
    def __init__(
        self, store: Store, reports: Reports, ratings: Ratings, networks: Networks
    ) -> None:
        self._store, self._reports = store, reports
        self._ratings, self._networks = ratings, networks

    def factor(
        self,
        rater: str | None = None,
        columns: Sequence[str] | None = None,
        factors: int | None = None,
        coding: Coding | None = None,
        seed: int = 1,
        table: PathLike | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        record: bool = False,
        reason: str = "",
        *,
        correlation: str = "pearson",
        extraction: str = "components",
        rotation: str = "varimax",
        layout: Layout | None = None,
    ) -> FactorAnalysis:
        """Of one rater's ratings, or of a table file, which a recorded analysis keeps."""
        fields: dict[str, object] = {
            "columns": columns or None,
            "factors": factors,
            "coding": coding,
            "seed": seed,
            "method": method_of(correlation, extraction, rotation),
        }
        stored = None
        if table is None:
            fields["rater"] = self._ratings.choose_rater(rater)
        else:
            found = read_table(table, holds_numbers, encoding, sheet, layout)
            fields["table"], stored = found.grid.origin, StoredTable.of(found.grid, found.source)
        settings = validated(FactorSettings, fields)
        if before := self._store.get(FACTOR_SETTINGS, data_name(settings)):
            settings = settings.model_copy(update={"names": before.names})
        if record:
            return self.record_factors(settings, reason, stored)
        return self.run_factors(settings, stored)

    def factor_settings(self) -> dict[str, FactorSettings]:
        """Those of the recorded analyses, and the defaults for each other rater."""
        counts = self._ratings.raters()
        defaults = (
            FactorSettings(rater=r)
            for r in sorted(counts, key=lambda r: (r != CONSENSUS, -counts[r]))
        )
        return {data_name(each): each for each in defaults} | self._store.all(FACTOR_SETTINGS)

    def reported_factors(self) -> dict[str, FactorSettings]:
        """The recorded ones; or else the default of the consensus, or else of each rater."""
        every = self.factor_settings()
        agreed = {name: each for name, each in every.items() if each.rater == CONSENSUS}
        return self._store.all(FACTOR_SETTINGS) or agreed or every

    def run_factors(
        self, settings: FactorSettings, table: StoredTable | None = None
    ) -> FactorAnalysis:
        taxonomy = self._ratings.taxonomy
        if settings.table:
            grid = (table or self._store.require(TABLE, settings.table)).grid
            data = read_variables(grid, taxonomy, settings.columns, settings.coding)
        else:
            with self._store.snapshot():
                rater = self._ratings.choose_rater(settings.rater)
                ratings = {e: r for e, r in self._ratings.by_event(rater).items() if r.marks}
                cautions = self._ratings.cautions(rater)
            names = dict.fromkeys(taxonomy.require(n).id for n in settings.columns or taxonomy.ids)
            grades = [{f: mark.grade for f, mark in r.marks.items()} for r in ratings.values()]
            data = code_ratings(grades, list(names), settings.coding)
            data = replace(data, case_ids=tuple(ratings), notes=cautions)
        return analyse(
            data,
            data_name(settings),
            settings.factors,
            settings.seed,
            settings.method,
            settings.names,
        )

    def record_factors(
        self, settings: FactorSettings, reason: str = "", table: StoredTable | None = None
    ) -> FactorAnalysis:
        name = data_name(settings)
        with self._store.action(f"Record the factor analysis of {name}", reason) as change:
            if table:
                # Its labels may show a row to be a total, so it is read whole once.
                read_variables(
                    table.grid, self._ratings.taxonomy, settings.columns, settings.coding
                )
                kept = without_texts(table.grid, self._ratings.taxonomy)
                change.put(TABLE, name, StoredTable.of(kept, table.source))
            result = self.run_factors(settings)
            change.put(FACTOR_SETTINGS, name, settings)
            change.put(
                FACTOR_RESULT,
                name,
                Result(inputs=self._factor_inputs(settings), values=result.to_dict()),
            )
        return result

    def forget_factors(self, name: str, reason: str = "") -> None:
        with self._store.action(f"Remove the factor analysis of {name}", reason) as change:
            if not change.delete(FACTOR_SETTINGS, name):
                raise HraError(f"No factor analysis of {name} is recorded.")
            change.delete(FACTOR_RESULT, name)
            change.delete(TABLE, name)

    def _factor_inputs(self, settings: FactorSettings) -> Inputs:
        if settings.table:
            table = self._store.hash(TABLE, settings.table)
            return {f"the table {settings.table}": table, _READING: _READING_VERSION}
        return {f"the {data_name(settings)}": self._ratings.fingerprint(settings.rater or "")}

    def _reads_the_same(self, settings: FactorSettings, result: Result) -> bool:
        try:
            grid = self._store.require(TABLE, settings.table or "").grid
            data = read_variables(grid, self._ratings.taxonomy, settings.columns, settings.coding)
        except INPUT_ERRORS:
            return False
        varying = compress(data.names, varies(data.values))
        return list(varying) == list(result.values["variables"])

    def trends(self, rater: str | None = None) -> Trends:
        """The share of each year's events in which each factor is adverse."""
        with self._store.snapshot():
            rater, factors = self._ratings.choose_rater(rater), self._ratings.taxonomy.ids
            ratings, dates = self._ratings.by_event(rater), self._reports.event_dates()
            found = trends(ratings, dates, factors, f"ratings by {rater}")
            return replace(found, notes=(*found.notes, *self._ratings.cautions(rater)))

    def question(self, network: str | None = None) -> Question:
        """The findings, target and settings that are recorded for a network."""
        return self._store.get(QUESTION, self._networks.choose(network)) or Question()

    def asked(self, network: str | None = None) -> tuple[Network, Question]:
        """The network and its recorded question with the attached evidence, as of one revision."""
        with self._store.snapshot():
            model = self._networks.get(network)
            _check(model, self.question(network))
            return model, self.in_force(model)

    def in_force(self, network: Network) -> Question:
        """The recorded question, with the findings of the attached generators after its own."""
        return with_attached(self._store, network)

    def run(self, network: str | None = None, progress: Progress | None = None) -> NetworkAnalysis:
        """The recorded question, answered from the current inputs. It records nothing."""
        return analyse_network(*self.asked(network), progress)

    def record(
        self,
        network: str | None = None,
        evidence: Evidence | None = None,
        target: str | None = None,
        mode: Mode | None = None,
        intervene: bool | None = None,
        reason: str = "",
        progress: Progress | None = None,
        policy: Assumption | None = None,
        samples: int | None = None,
        seed: int | None = None,
        extras: Sequence[Request] | None = None,
    ) -> NetworkAnalysis:
        """Changes what is given of the network's question, and records it with its answer."""
        with self._store.action("", reason) as change:
            model, before = self._networks.get(network), self.question(network)
            findings = None if evidence is None else model.findings(evidence)
            given = {
                "findings": findings,
                "target": target,
                "mode": mode,
                "intervene": intervene,
                "policy": policy,
                "samples": samples,
                "seed": seed,
                "extras": extras,
            }
            question = validated(
                Question, vars(before) | {k: v for k, v in given.items() if v is not None}
            )
            kept = Question(**{k: v for k, v in vars(question).items() if given[k] is None})
            _check(model, kept)
            result = analyse_network(model, with_attached(self._store, model, question), progress)
            change.summary = f"Record the analysis of {model.name}{_difference(before, question)}"
            change.put(QUESTION, model.name, question)
            inputs = self._network_inputs(model.name)
            change.put(NETWORK_RESULT, model.name, Result(inputs=inputs, values=result.to_dict()))
        return result

    def add(
        self,
        request: Request,
        network: str | None = None,
        reason: str = "",
        progress: Progress | None = None,
    ) -> Answer:
        """Adds a further analysis to the recorded one, and so to the report."""
        with self._store.action(f"Record the {request.title.lower()} for the report", reason):
            extras = [*(e for e in self.question(network).extras if e != request), request]
            _, found = self.record(network, progress=progress, extras=extras).extras[-1]
            if isinstance(found, str):
                raise HraError(found)
        return found

    def withdraw(self, position: int, network: str | None = None, reason: str = "") -> None:
        """Removes a finding, even where an edit of the network has left others without meaning."""
        with self._store.action("", reason) as change:
            name, question = self._networks.choose(network), self.question(network)
            findings = list(question.findings)
            change.summary = f"Remove the finding {findings.pop(position)} from {name}"
            change.put(QUESTION, name, question.model_copy(update={"findings": tuple(findings)}))
            with suppress(*INPUT_ERRORS):
                self.record(name)

    def _network_inputs(self, name: str) -> Inputs:
        question = self._store.hash(QUESTION, name)
        is_attached = self._store.keys(ATTACHMENT, name)
        attached = self._store.scope_hash(ATTACHMENT, name) if is_attached else None
        own = {"the evidence or settings": question, "the attached evidence": attached}
        return self._networks.inputs(name) | own

    def recorded(self) -> list[Recorded]:
        def entry(
            kind: Literal["factors", "network"], name: str, result: Result, now: Inputs
        ) -> Recorded:
            changed = tuple(key for key, hash_ in now.items() if result.inputs.get(key) != hash_)
            if _READING in changed and self._reads_the_same(settings[name], result):
                changed = tuple(key for key in changed if key != _READING)
            if kind == "network" and is_superseded(result.values):
                changed += ("the method, which has been corrected",)
            return Recorded(kind, name, changed, result.values)

        with self._store.snapshot():
            # A merge can leave a result whose settings or network the other side removed.
            settings, networks = self._store.all(FACTOR_SETTINGS), self._networks.names()
            return [
                entry("factors", name, result, self._factor_inputs(settings[name]))
                for name, result in self._store.all(FACTOR_RESULT).items()
                if name in settings
            ] + [
                entry("network", name, result, self._network_inputs(name))
                for name, result in self._store.all(NETWORK_RESULT).items()
                if name in networks
            ]

    def refresh(self) -> None:
        """Records every out-of-date result again. One that cannot be computed stays out of date."""
        with self._store.action("Recompute the results that were out of date"):
            for each in self.recorded():
                with suppress(*INPUT_ERRORS):
                    if each.out_of_date and each.kind == "network":
                        self.record(each.name)
                    elif each.out_of_date:
                        self.record_factors(self._store.require(FACTOR_SETTINGS, each.name))


def _check(network: Network, question: Question) -> None:
    names = network.names()
    checks: dict[tuple[str, str], Callable[[], object]] = {
        ("evidence", "-e or --no-evidence"): lambda: names.findings(question.findings),
        ("target", "--target"): lambda: names.findings(question.target),
    }
    for (what, option), check in checks.items():
        try:
            check()
        except HraError as error:
            raise HraError(
                f"The recorded {what} no longer fits {network.name}. {error} Change it on the "
                f"Analysis tab, or with hra analyse and {option}."
            ) from None


def _difference(before: Question, after: Question) -> str:
    parts = [f"with {each}" for each in after.findings if each not in before.findings]
    parts += [f"without {each}" for each in before.findings if each not in after.findings]
    if len(parts) > 4:
        parts = [f"with {len(after.findings)} findings"]
    if after.target != before.target:
        parts.append(f"target {after.target or 'by default'}")
    if after.mode != before.mode:
        parts.append(f"mode {after.mode}")
    if after.policy != before.policy:
        parts.append(f"policy {after.policy}")
    parts += [f"with the {e.title.lower()}" for e in after.extras if e not in before.extras]
    parts += [f"without the {e.title.lower()}" for e in before.extras if e not in after.extras]
    if (after.samples, after.seed) != (before.samples, before.seed):
        parts.append(f"{after.samples:,} samples with the seed {after.seed}")
    if after.intervene != before.intervene:
        parts.append("intervening" if after.intervenes else "observing")
    return f": {'; '.join(parts)}" if parts else ""

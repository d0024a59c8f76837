"""Puts the features' blocks together as chapters, from the event reports to the results."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain

from hra.base.errors import INPUT_ERRORS
from hra.base.names import listing
from hra.blocks.document import Block, Heading, Links, Note, Paragraph
from hra.evidence import blocks as evidence
from hra.evidence.fitted import Fitted
from hra.evidence.registry import find_shipped
from hra.experiments.blocks import experiment_blocks
from hra.figures.network_diagram import diagram_of
from hra.network import blocks as model
from hra.network import table_blocks as tables
from hra.network.differences import difference_blocks
from hra.network.standard_analysis import NetworkAnalysis
from hra.network.standard_analysis_blocks import analysis_blocks, evidence_table
from hra.network.table_review import flag_blocks
from hra.network.tracing import trace_blocks, trace_entry
from hra.ratings.blocks import factors, shares, structure
from hra.ratings.blocks import ratings as data
from hra.ratings.blocks.suggestions import quality_blocks
from hra.ratings.blocks.team import agreement_blocks, consensus_blocks
from hra.ratings.sources.codes import CODERS, CREDITS, codes_by
from hra.report.settings_chapter import settings_chapter
from hra.study import history_blocks as record
from hra.study.study import Study
from hra.weights import blocks as judgments
from networks.engine.execute import Progress

_MOST_ACTIONS = 300
_DEFAULT_SETTINGS = Paragraph("No analysis is recorded, so this one has the default settings.")


def or_why_not(section: Callable[..., Iterator[Block]]) -> list[Block]:
    try:
        return list(section())
    except INPUT_ERRORS as error:
        return [Note(f"This gives no result. {error}")]


class Chapters:
    def __init__(self, study: Study, progress: Progress | None) -> None:
        self.study = study
        self.reports = study.reports.all()
        self.ratings = {r: list(study.ratings.by_event(r).values()) for r in study.ratings.raters()}
        self.networks = {name: study.networks.get(name) for name in study.networks.names()}
        self.recorded = {(result.kind, result.name) for result in study.analyses.recorded()}
        self.judgments = {name: study.judgments.as_used(name) for name in study.judgments.names()}
        self.analyses: dict[str, NetworkAnalysis | str] = {}
        for name in self.networks:
            try:
                self.analyses[name] = study.analyses.run(name, progress)
            except INPUT_ERRORS as error:
                self.analyses[name] = f"{name} gives no result. {error}"

    def by_heading(self) -> dict[str, Iterator[Block]]:
        return {
            "Data": self._data(),
            "Raters and consensus": self._team(),
            "Factor analysis": self._factors(),
            "Judgments": self._judgments(),
            "Model": self._model(),
            "Evidence": self._evidence(),
            "Results": self._results(),
            "Experiments and decision support": self._experiments(),
            "Limits": self._limits(),
            "Settings": settings_chapter(self.study, self.networks, self.analyses),
            "Audit trail": self._audit_trail(),
            "Probability tables": self._tables(),
        }

    def methods(self) -> set[str]:
        """Their keys among the references."""
        specs = (network.spec for network in self.networks.values())
        recipes = {table.recipe.method for spec in specs for table in spec.tables()}
        uses = {
            "ahp": self.judgments,
            "network": self.networks,
            "factors": self.study.analyses.reported_factors(),
            "agreement": self.study.ratings.panel()[1:],
        }
        return recipes | {key for key, is_used in uses.items() if is_used}

    def _data(self) -> Iterator[Block]:
        if self.reports:
            yield from data.source_blocks(self.reports)
        if excluded := self.study.reports.excluded():
            yield data.excluded_table(excluded)
        taxonomy = self.study.ratings.taxonomy
        # The consensus carries its raters' quotations.
        folded = self.study.ratings.panel() if self.study.team.is_convened else []
        for rater, ratings in self.ratings.items():
            yield from data.rater_blocks(rater, ratings, taxonomy, rater not in folded)
            if rater in CODERS:
                yield Paragraph(CREDITS[rater])
                yield data.code_table(codes_by(rater, taxonomy.code_map))
        every = chain.from_iterable(self.ratings.values())
        if any(mark.suggested is not None for rating in every for mark in rating.marks.values()):
            yield Heading("Suggestions", 2)
            yield from or_why_not(lambda: quality_blocks(self.study.suggestions.learn()))
        if self.ratings.keys() - CODERS.keys():
            yield Heading("The rating scale", 2)
            yield data.scale_table(taxonomy)

    def _team(self) -> Iterator[Block]:
        team, panel = self.study.team, self.study.ratings.panel()
        if merges := team.merges():
            yield Heading("Merged copies", 2)
            yield from record.merge_blocks(merges)
        if len(panel) > 1:
            yield Heading("Agreement", 2)
            yield from or_why_not(lambda: agreement_blocks(team.agreement()))
        if team.is_at_work:
            yield Heading("Disagreements and consensus", 2)
            yield from consensus_blocks(team.disagreements(), panel, team.is_convened)

    def _factors(self) -> Iterator[Block]:
        analyses = self.study.analyses
        for name, settings in analyses.reported_factors().items():
            yield Heading(f"Factors of {name}", 2)
            if ("factors", name) not in self.recorded:
                yield _DEFAULT_SETTINGS
            try:
                yield from factors.factor_blocks(analyses.run_factors(settings))
            except INPUT_ERRORS as error:
                yield Note(f"There is no factor analysis. {error}")
            with suppress(*INPUT_ERRORS):
                if settings.rater and len((trends := analyses.trends(settings.rater)).events) > 1:
                    yield from [Heading("Trends by year", 3), *shares.trend_blocks(trends)]
        for name in self.study.structure.judged():
            yield Heading(f"From the factors of {name} to a model", 2)
            yield from or_why_not(
                lambda n=name: structure.proposal_blocks(self.study.structure.propose(n))
            )

    def _judgments(self) -> Iterator[Block]:
        if self.judgments:
            yield Paragraph(judgments.METHOD)
            yield from judgments.expert_blocks(self.study.judgments.weighted_experts())
        for name, judgment in self.judgments.items():
            yield Heading(f"Judgment {name}", 2, f"judgment {name}")
            if events := self.study.methods.judged_by(name):
                yield Paragraph(f"SLIM takes its weights from it for {listing(events)}.")
            elif not self.study.judgments.uses(name):
                yield Note("No table takes its weights from this judgment.")
            yield from judgments.judgment_blocks(judgment)

    def _model(self) -> Iterator[Block]:
        for name, network in self.networks.items():
            yield Heading(name, 2, f"model {name}")
            if network.nodes:
                yield diagram_of(network.spec, name)
            yield from model.network_blocks(network)
            yield from flag_blocks(network)
        yield from model.method_blocks(self.networks.values())
        for name, network in self.networks.items():
            judged = [
                table
                for table in network.spec.tables()
                if table.recipe.judgment and table.name not in network.needs_input
            ]
            for table in judged[-1:]:
                yield Heading(f"One entry of {name}, traced to its comparisons", 2)
                trace = trace_entry(network, table.node, transition=table.which == "transition")
                yield from trace_blocks(trace)
        for name in filter(self.study.priors.recorded, self.networks):
            yield Heading(f"The priors of {name}, and the reports", 2)
            yield from or_why_not(lambda n=name: shares.prior_blocks(self.study.priors.check(n)))

    def _evidence(self) -> Iterator[Block]:
        generators, people = self.study.evidence, dict[tuple[str, str], int]()
        shipped: dict[str, Fitted] = {}
        if generators.names() or any(map(generators.stated, self.analyses)):
            yield Paragraph(evidence.METHOD)
        for network, analysis in self.analyses.items():
            asked, attachments = self.study.analyses.question(network), generators.stated(network)
            if asked.findings or asked.scenario or attachments:
                yield Heading(network, 2, f"evidence {network}")
            if not isinstance(analysis, str) and analysis.question.typed:
                yield evidence_table(analysis, not attachments)
                yield Paragraph(
                    "These findings are as the analyst stated them. "
                    "Each was checked against the network's nodes and states, "
                    "and together they are possible under it. No data validates a typed likelihood."
                )
            for name, stated in attachments.items():
                yield Heading(name, 3)
                yield from or_why_not(partial(self._effect, name, network))
                chosen = stated.generated.without_names().where.items()
                who = ", ".join(
                    f"{pair[0]} {_letters(people.setdefault(pair, len(people)))}" for pair in chosen
                )
                yield from evidence.generated_blocks(generators.weighed(name, network), who)
                if model := generators.name_of(stated.generated.fitted):
                    yield Links("For its validation, see", [(model, f"card {model}")])
                elif known := find_shipped(stated.generated.generator, stated.generated.fitted):
                    shipped[title := f"{known.generator}, as it comes with hra"] = known
                    yield Links("For its validation, see", [(title, f"card {title}")])
        for name, fitted in (
            {n: generators.fitted(n) for n in generators.names()} | shipped
        ).items():
            yield Heading(f"Model card: {name}", 2, f"card {name}")
            yield from evidence.card_blocks(fitted, named=False)

    def _effect(self, name: str, network: str) -> Iterator[Block]:
        yield from evidence.effect_blocks(self.study.evidence.effect(name, network))

    def _inputs(self, name: str) -> list[tuple[str, str]]:
        study = self.study
        inputs = [("the model", f"model {name}"), ("its tables", f"tables {name}")]
        for judgment in study.networks.judgments_of(name):
            inputs.append((f"the judgment {judgment}", f"judgment {judgment}"))
        asked = study.analyses.question(name)
        if asked.findings or asked.scenario or study.evidence.stated(name):
            inputs.append(("the evidence", f"evidence {name}"))
        if study.priors.in_force(name) or self.networks[name].spec.from_reports:
            inputs.append(("the event reports", "Data"))
        return [*inputs, ("the settings", "Settings")]

    def _results(self) -> Iterator[Block]:
        for name, analysis in self.analyses.items():
            yield Heading(name, 2, f"results {name}")
            yield Links("These rest on", self._inputs(name))
            if isinstance(analysis, str):
                yield Note(analysis)
                continue
            if ("network", name) not in self.recorded:
                yield _DEFAULT_SETTINGS
            yield from analysis_blocks(analysis, with_evidence=False)
            yield from or_why_not(partial(self._comparison, name))

    def _comparison(self, name: str) -> Iterator[Block]:
        if differences := self.study.networks.recorded_comparison(name):
            yield Heading(f"Compared with {differences.names[0]}", 3)
            yield from difference_blocks(differences)

    def _experiments(self) -> Iterator[Block]:
        experiments = self.study.experiments
        for name in experiments.names():
            yield Heading(name, 2)
            yield from or_why_not(lambda n=name: experiment_blocks(experiments.get(n), named=False))

    def _limits(self) -> Iterator[Block]:
        if self.networks:
            yield Paragraph(
                "Inference is exact for the model as stated. A point value carries no uncertainty. "
                "A band carries that of the inputs listed with it, "
                "and none of the inputs held fixed, of the structure, or of the evidence."
            )
            yield Paragraph(
                "The probability of a node's state at one slice is not a human error probability, "
                "nor the probability of that state at some time in the run."
            )
        if len(self.study.reports):
            yield Paragraph(
                "Event reports describe things that went wrong, and mostly mention what was bad. "
                "Their shares are conditional on an event, and are not prior probabilities."
            )
        if self.study.failures.ids():
            yield Paragraph(
                "An HEP is no better than its levels, times and cited figures, "
                "which the software cannot judge. "
                "Its distribution is a convention about its mean, and was not measured. "
                "Errors whose dependence is neither assessed nor screened are taken as independent."
            )

    def _audit_trail(self) -> Iterator[Block]:
        actions, total = self.study.history(_MOST_ACTIONS), self.study.revision
        caption = "Actions"
        if total > len(actions):
            caption += f": the last {len(actions)} of {total:,}, all of which the study keeps"
        yield record.history_table(actions, caption)

    def _tables(self) -> Iterator[Block]:
        for name, network in self.networks.items():
            yield Heading(name, 2, f"tables {name}")
            for node in network.nodes:
                yield from tables.node_blocks(network, node, checked=False)


def _letters(number: int) -> str:
    return (_letters(number // 26 - 1) if number >= 26 else "") + chr(ord("A") + number % 26)

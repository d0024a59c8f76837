"""The report's chapters from the event reports to the networks' results."""

import platform
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.metadata import version

from hra.analyses import policy_blocks as decisions
from hra.base.errors import INPUT_ERRORS
from hra.base.names import listing
from hra.blocks.document import Block, Heading, Links, Note, Paragraph, Table
from hra.blocks.wording import counted
from hra.experiments.blocks import experiment_blocks
from hra.network import blocks as model
from hra.network import table_blocks as tables
from hra.network.differences import difference_blocks
from hra.network.networks import judgment_of
from hra.network.standard_analysis import NetworkAnalysis
from hra.network.standard_analysis_blocks import analysis_blocks, headline
from hra.network.tracing import trace_blocks, trace_entry
from hra.plans.copying import command_for
from hra.ratings.blocks import factors, shares, structure, team
from hra.ratings.blocks import ratings as data
from hra.ratings.blocks.suggestions import quality_blocks
from hra.ratings.sources.codes import CODERS, CREDITS, codes_by
from hra.report.evidence_chapter import evidence_chapter
from hra.report.references import REFERENCES
from hra.study import history_blocks as record
from hra.study.study import Study
from hra.study.team_blocks import merge_blocks
from hra.weights import blocks as judgments
from networks.engine.execute import Progress

_MOST_ACTIONS = 300
_LIBRARIES = (
    "hra",
    "numpy",
    "scipy",
    "opt_einsum",
    "SALib",
    "scikit-learn",
    "pgmpy",
    "matplotlib",
    "typst",
)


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
        self.recorded = {(each.kind, each.name) for each in study.analyses.recorded()}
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
            "Evidence": evidence_chapter(self.study, self.analyses),
            "Results": self._results(),
            "Experiments and decision support": self._experiments(),
            "Limits": self._limits(),
            "Settings": self._settings(),
            "Audit trail": self._audit_trail(),
            "Probability tables": self._tables(),
        }

    def references(self, used: set[str]) -> Iterator[Block]:
        used = used | {
            t.recipe.method for each in self.networks.values() for t in each.spec.tables()
        }
        uses = {
            "ahp": self.judgments,
            "network": self.networks,
            "factors": self.study.analyses.reported_factors(),
            "agreement": self.study.ratings.panel()[1:],
        }
        yield from map(
            Paragraph,
            sorted(text for key, text in REFERENCES.items() if key in used or uses.get(key)),
        )

    def summary(self) -> Iterator[Block]:
        rated = len({rating.report for ratings in self.ratings.values() for rating in ratings})
        for name, analysis in self.analyses.items():
            own = list(self.networks[name].spec.tables())
            fitted = self.study.priors.in_force(name)
            role = (
                f"The priors of {listing(fitted)} are set from the reports."
                if fitted
                else "The reports are background to its choice of factors: none of its "
                "tables is computed from them."
            )
            yield Paragraph(
                f"The network {name} rests on a study of {counted(len(self.reports), 'report')} "
                f"({rated:,} rated) and on "
                f"{counted(len(self.study.networks.judgments_of(name)), 'judgment')}."
                + f" {role}"
                * bool(self.reports)
            )
            yield (Note(analysis) if isinstance(analysis, str) else Paragraph(headline(analysis)))
            if not isinstance(analysis, str) and analysis.decision:
                yield Paragraph(decisions.decision_headline(analysis.decision))
            if count := sum(table.recipe.illustrative for table in own):
                yield Note(
                    f"{count} of its {len(own)} tables hold illustrative numbers, which are "
                    "nobody's estimate. The Model section names them."
                )
            yield Links("See", [("its results", f"results {name}"), ("the model", f"model {name}")])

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
        marks = (m for own in self.ratings.values() for each in own for m in each.marks.values())
        if any(mark.suggested is not None for mark in marks):
            yield Heading("Suggestions", 2)
            yield from or_why_not(lambda: quality_blocks(self.study.suggestions.learn()))
        if self.ratings.keys() - CODERS.keys():
            yield Heading("The rating scale", 2)
            yield data.scale_table(taxonomy)

    def _team(self) -> Iterator[Block]:
        own, panel = self.study.team, self.study.ratings.panel()
        if merges := own.merges():
            yield Heading("Merged copies", 2)
            yield from merge_blocks(merges)
        if len(panel) > 1:
            yield Heading("Agreement", 2)
            yield from or_why_not(lambda: team.agreement_blocks(own.agreement()))
        if own.is_at_work:
            yield Heading("Disagreements and consensus", 2)
            yield from team.consensus_blocks(own.disagreements(), panel, own.is_convened)

    def _factors(self) -> Iterator[Block]:
        analyses = self.study.analyses
        for name, settings in analyses.reported_factors().items():
            yield Heading(f"Factors of {name}", 2)
            if ("factors", name) not in self.recorded:
                yield Paragraph("No analysis is recorded, so this one has the default settings.")
            try:
                yield from factors.factor_blocks(analyses.run_factors(settings))
            except INPUT_ERRORS as error:
                yield Note(f"There is no factor analysis. {error}")
            with suppress(*INPUT_ERRORS):
                if settings.rater and len((found := analyses.trends(settings.rater)).events) > 1:
                    yield from [Heading("Trends by year", 3), *shares.trend_blocks(found)]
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
            if not self.study.judgments.uses(name):
                yield Note("No table takes its weights from this judgment.")
            yield from judgments.judgment_blocks(judgment)

    def _model(self) -> Iterator[Block]:
        from hra.figures.network_diagram import diagram_of

        for name, network in self.networks.items():
            yield Heading(name, 2, f"model {name}")
            if network.nodes:
                yield diagram_of(network.spec, name)
            yield from model.network_blocks(network)
            yield from tables.flag_blocks(network)
        yield from model.method_blocks(self.networks.values())
        for name, network in self.networks.items():
            judged = [
                table
                for table in network.spec.tables()
                if judgment_of(table) and table.name not in network.needs_input
            ]
            for table in judged[-1:]:
                yield Heading(f"One entry of {name}, traced to its comparisons", 2)
                found = trace_entry(network, table.node, transition=table.which == "transition")
                yield from trace_blocks(found)
        for name in filter(self.study.priors.recorded, self.networks):
            yield Heading(f"The priors of {name}, and the reports", 2)
            yield from or_why_not(lambda n=name: shares.prior_blocks(self.study.priors.check(n)))

    def _inputs(self, name: str) -> list[tuple[str, str]]:
        judged = (
            (f"the judgment {j}", f"judgment {j}") for j in self.study.networks.judgments_of(name)
        )
        evidence = [("the evidence", f"evidence {name}")] * bool(
            self.study.analyses.question(name).findings or self.study.evidence.stated(name)
        )
        fitted = [("the event reports", "Data")] * bool(self.study.priors.in_force(name))
        return [
            ("the model", f"model {name}"),
            ("its tables", f"tables {name}"),
            *judged,
            *evidence,
            *fitted,
            ("the settings", "Settings"),
        ]

    def _results(self) -> Iterator[Block]:
        for name, analysis in self.analyses.items():
            yield Heading(name, 2, f"results {name}")
            yield Links("These rest on", self._inputs(name))
            if isinstance(analysis, str):
                yield Note(analysis)
                continue
            if ("network", name) not in self.recorded:
                yield Paragraph("No analysis is recorded, so this one has the default settings.")
            yield from analysis_blocks(analysis, with_evidence=False)
            yield from or_why_not(lambda n=name: self._comparison(n))

    def _comparison(self, name: str) -> Iterator[Block]:
        if found := self.study.networks.recorded_comparison(name):
            yield Heading(f"Compared with {found.names[0]}", 3)
            yield from difference_blocks(found)

    def _experiments(self) -> Iterator[Block]:
        own = self.study.experiments
        for name in own.names():
            yield Heading(name, 2)
            yield from or_why_not(lambda n=name: experiment_blocks(own.get(n), named=False))

    def _limits(self) -> Iterator[Block]:
        if self.networks:
            yield Paragraph(
                "Inference is exact for the model as stated. A point value carries no uncertainty. "
                "A "
                "band carries that of the inputs listed with it, and none of the inputs held "
                "fixed, "
                "of the structure, or of the evidence."
            )
            yield Paragraph(
                "The probability of a node's state at one slice is not a human error probability, "
                "nor "
                "the probability of that state at some time in the run."
            )
        if self.reports:
            yield Paragraph(
                "Event reports describe things that went wrong, and mostly mention what was bad. "
                "Their "
                "shares are conditional on an event, and are not prior probabilities."
            )
        if self.study.failures.ids():
            yield Paragraph(
                "An HEP is no better than its levels, times and cited figures, which the software "
                "cannot judge. Its distribution is a convention about its mean, and was not "
                "measured. "
                "Errors whose dependence has not been assessed are taken as independent."
            )

    def _settings(self) -> Iterator[Block]:
        rows = []
        for name, analysis in self.analyses.items():
            if not isinstance(analysis, str):
                question = analysis.question
                tornado = "intervening" if question.intervenes else "observing"
                rows.append(
                    (
                        name,
                        f"target {analysis.target}; mode {question.mode}; "
                        f"{counted(analysis.beliefs.slices, 'slice')}; tornado by {tornado}"
                        + f"; decisions by {analysis.beliefs.policy}"
                        * self.networks[name].is_diagram,
                    )
                )
                if band := analysis.uncertainty:
                    rows.append(("Its band", f"{band.samples:,} samples; seed {band.seed}"))
                rows += [
                    (r.title, command_for(r, self.study.path.name, name))
                    for r, _ in analysis.extras
                ]
        for name, each in self.study.analyses.reported_factors().items():
            rows.append(
                (
                    f"Factors of {name}",
                    f"coding {each.coding or 'chosen by rule'}; factors "
                    f"{each.factors or 'with an eigenvalue above 1'}; columns "
                    f"{', '.join(each.columns or ['all'])}; "
                    + "".join(f"{key} {value}; " for key, value in vars(each.method).items())
                    + f"seed {each.seed}",
                )
            )
        if self.study.failures.ids():
            stated = vars(self.study.failures.settings).items()
            rows.append(
                ("Failure events", "; ".join(f"{k.replace('_', ' ')} {v}" for k, v in stated))
            )
        software = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
        rows.append(("Software", f"{software}, Python {platform.python_version()}"))
        yield Table("Settings and software", ("Of", "Settings"), rows, labels=2)

    def _audit_trail(self) -> Iterator[Block]:
        actions, total = self.study.history(_MOST_ACTIONS), self.study.revision
        cut = f": the last {len(actions)} of {total:,}, all of which the study keeps" * (
            total > len(actions)
        )
        yield record.history_table(actions, f"Actions{cut}")

    def _tables(self) -> Iterator[Block]:
        for name, network in self.networks.items():
            yield Heading(name, 2, f"tables {name}")
            for node in network.nodes:
                yield from tables.node_blocks(network, node, checked=False)

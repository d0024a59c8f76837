"""The chapters on the networks: their results, their models and their tables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from hra.analyses.decide import decision_headline
from hra.base.errors import INPUT_ERRORS
from hra.base.names import listing
from hra.blocks.document import Block, Diagram, Heading, Lines, Links, Note, Paragraph, Spans, Table
from hra.blocks.wording import brief, counted, in_a_row, rough_share
from hra.figures.diagram_parts import readable_parts
from hra.figures.network_diagram import diagram_of
from hra.model.findings import Finding
from hra.model.recipes import RECIPE_TYPES
from hra.network import blocks as model
from hra.network import table_blocks as tables
from hra.network.differences import difference_blocks
from hra.network.network import Network
from hra.network.standard_analysis import NetworkAnalysis
from hra.network.standard_analysis_blocks import analysis_blocks
from hra.network.table_review import flag_blocks
from hra.network.tracing import trace_blocks, trace_entry
from hra.ratings.blocks import shares
from hra.report.chapter import Chapter, first, joined, notes_in, or_why_not
from hra.report.data_chapters import DEFAULT_SETTINGS
from hra.report.plain_words import PlainWords
from hra.study.study import Study
from networks.engine.execute import Progress

_MOST_DRAWN, _MOST_BASES, _MOST_FINDINGS = 150, 8, 4


class NetworkChapters:
    """`analyses` are those that are recorded. A study with no other result has the default ones."""

    def __init__(self, study: Study, progress: Progress | None) -> None:
        self.study = study
        self.networks = {name: study.networks.get(name) for name in study.networks.names()}
        self.words = {name: PlainWords([network.spec]) for name, network in self.networks.items()}
        self.recorded = {r.name for r in study.analyses.recorded() if r.kind == "network"}
        has_results = bool(self.recorded or study.failures.ids())
        self.analyses: dict[str, NetworkAnalysis | str] = {}
        for name in (n for n in self.networks if n in self.recorded or not has_results):
            try:
                self.analyses[name] = study.analyses.run(name, progress)
            except INPUT_ERRORS as error:
                self.analyses[name] = f"{name} gives no result. {error}"

    def titled(self, name: str, chapter: Chapter, anchor: str) -> Chapter:
        """One network needs no heading of its own in the body."""
        above = [Heading(name, 2)] if len(self.networks) > 1 else []
        details = [Heading(name, 2, f"{anchor} {name}"), *chapter.details]
        return Chapter([*above, *chapter.body], details)

    def results(self) -> Chapter:
        compared = (name for name in self.networks if self.study.networks.recorded_comparison(name))
        parts = (
            self.titled(name, self._results_of(name).changed(self.words[name].blocks), "results")
            for name in dict.fromkeys([*self.analyses, *compared])
        )
        return joined(parts).with_the_rest_in("the output of that analysis's command, with --json")

    def _results_of(self, name: str) -> Chapter:
        analysis, comparison = self.analyses.get(name), or_why_not(partial(self._comparison, name))
        if analysis is None:
            return Chapter([Paragraph(f"{name} is compared with another network.")], comparison)
        if isinstance(analysis, str):
            return Chapter([Note(analysis)], comparison)
        details = [*analysis_blocks(analysis, with_evidence=False), *comparison]
        body: list[Block] = [Paragraph(self.finding(name, analysis)), *map(Note, analysis.notes)]
        body += [] if name in self.recorded else [DEFAULT_SETTINGS]
        if len(analysis.curve()) > 1:
            body += first(details, Lines)
        if causes := self.causes(name, analysis):
            body += [Paragraph(causes), *first(details, Spans)]
        return Chapter([*body, Links("These rest on", self._inputs(name))], details)

    def finding(self, name: str, analysis: NetworkAnalysis) -> str:
        question = analysis.question
        text = f"There is a probability of {brief(analysis.probability)} that {analysis.target}"
        if count := len(question.under.counted):
            text += f", with {counted(count, 'recording')}"
        if question.typed:
            text += f", given {found_text(question.typed)}"
        if policy := analysis.beliefs.policy:
            text += f", under {policy}"
        text += "."
        if band := analysis.uncertainty and analysis.uncertainty.summary:
            text += f" Its 5–95% band is {brief(band.p05)} to {brief(band.p95)}."
        if analysis.decision:
            text += f" {decision_headline(analysis.decision)}"
        return self.words[name](text)

    def causes(self, name: str, analysis: NetworkAnalysis) -> str:
        words = self.words[name]
        rising = [
            f"{words(f'{f.node}={f.states[0]}')} (from {rough_share(f.without)} to "
            f"{rough_share(f.with_failure)})"
            for f in analysis.diagnosis.factors[:3]
            if f.points > 0.5
        ]
        failure = words(found_text(analysis.diagnosis.failure))
        return f"Given {failure}, it becomes likelier that {in_a_row(rising)}." if rising else ""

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

    def _comparison(self, name: str) -> Iterator[Block]:
        if differences := self.study.networks.recorded_comparison(name):
            yield Heading(f"Compared with {differences.names[0]}", 3)
            yield from difference_blocks(differences)

    def models(self) -> Chapter:
        parts = [self.titled(name, self._model_of(name), "model") for name in self.networks]
        parts.append(Chapter((), [*model.method_blocks(self.networks.values())]))
        parts += (Chapter((), [*self._traced(name)]) for name in self.networks)
        return joined(parts).with_the_rest_in(
            "the output of hra network show and hra network check"
        )

    def _model_of(self, name: str) -> Chapter:
        network, words = self.networks[name], self.words[name]
        details = [*model.network_blocks(network), *flag_blocks(network)]
        body: list[Block] = [Paragraph(self.basis(name)), *notes_in(details)]
        recipes = [table.recipe for table in network.spec.tables()]
        if count := sum(recipe.is_illustrative for recipe in recipes):
            text = f"{count} of its {len(recipes)} tables hold illustrative numbers"
            body.append(Note(f"{text}, which are nobody's estimate."))
        if network.nodes:
            shown, parts = _diagrams(diagram_of(network.spec, name))
            body += [*shown, *words.blocks([_bases(network)])]
            details = [*parts, *details]
        return Chapter(body, [*words.blocks(details, names=False)])

    def basis(self, name: str) -> str:
        study, network = self.study, self.networks[name]
        tables = list(network.spec.tables())
        text = f"The network {name} has {counted(len(network.nodes), 'node')}"
        if network.is_dynamic and (minutes := network.spec.slice_minutes):
            text += f", and covers {network.slices * minutes:g} minutes in slices of {minutes:g}"
        text += "."
        if judged := sum(bool(table.recipe.judgment) for table in tables):
            text += f" Experts' judgments give the weights of {judged} of its {len(tables)} tables."
        if learnt := [table.recipe.learnt for table in tables if table.recipe.learnt]:
            return (
                f"{text} {len(learnt)} of its {len(tables)} tables are learnt from "
                f"{learnt[0].source}, with the correction for seeing failures only."
            )
        if not len(study.reports):
            return text
        if network.spec.from_reports:
            return (
                f"{text} Its factors' tables are to be learnt from the reports, and it needs input."
            )
        if fitted := study.priors.in_force(name):
            return f"{text} The priors of {listing(fitted)} are set from the reports."
        return (
            f"{text} The reports are background to its choice of factors: "
            "none of its tables is computed from them."
        )

    def _traced(self, name: str) -> Iterator[Block]:
        network, words = self.networks[name], self.words[name]
        tables = (table for table in network.spec.tables() if table.recipe.judgment)
        for table in [table for table in tables if table.name not in network.needs_input][-1:]:
            yield Heading(f"One entry of {name}, traced to its comparisons", 2)
            trace = trace_entry(network, table.node, transition=table.which == "transition")
            yield from words.blocks(trace_blocks(trace))
        if self.study.priors.recorded(name):
            yield Heading(f"The priors of {name}, and the reports", 2)
            checked = or_why_not(lambda: shares.prior_blocks(self.study.priors.check(name)))
            yield from words.blocks(checked)

    def tables(self) -> Chapter:
        details: list[Block] = []
        for name, network in self.networks.items():
            details.append(Heading(name, 2, f"tables {name}"))
            for node in network.nodes:
                own = tables.node_blocks(network, node, checked=False)
                details += self.words[name].blocks(own, names=False)
        return Chapter((), details).with_the_rest_in("the file that hra network export writes")


def found_text(findings: Sequence[Finding]) -> str:
    if len(findings) > _MOST_FINDINGS or not all(finding.state for finding in findings):
        return counted(len(findings), "finding")
    return f"that {in_a_row([*map(str, findings)])}"


def _diagrams(diagram: Diagram) -> tuple[list[Block], list[Diagram]]:
    """For the body, and for the appendix."""
    if len(diagram.nodes) > _MOST_DRAWN:
        return [Paragraph("It is too large to draw. Its table of nodes lists every arc.")], []
    if len(parts := readable_parts(diagram)) == 1:
        return [*parts], []
    text = f"It is too large to read on one page, so the appendix draws it in {len(parts)} parts."
    return [Paragraph(f"{text} A node may have arcs in several of them."), diagram], parts


def _bases(network: Network) -> Table:
    """The tables that are made alike stand together."""
    names = defaultdict[tuple[str, str], list[str]](list)
    for table in network.spec.tables():
        if (recipe := table.recipe).method:
            how = RECIPE_TYPES[recipe.method].summary(table).partition(",")[0]
            names[how, model.basis_text(recipe)].append(table.name)
    rows = [(listing(own, 10), *made) for made, own in names.items()]
    caption = "What the tables rest on"
    caption += f": {_MOST_BASES} of {len(rows):,} kinds" if len(rows) > _MOST_BASES else ""
    return Table(caption, ("Tables", "Recipe", "Basis"), rows[:_MOST_BASES], labels=3)

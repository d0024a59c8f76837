"""The chapters on what people put in: reports, ratings, their factors, and experts' judgments."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain

from event_reports.agreement import Agreement
from event_reports.consensus import CONSENSUS
from event_reports.factor_analysis import SALIENT_LOADING, FactorAnalysis
from hra.base.errors import INPUT_ERRORS
from hra.base.names import listing
from hra.blocks.document import Block, Heading, Note, Paragraph, Spans, Table
from hra.blocks.wording import counted, in_a_row, rough_share
from hra.ratings.blocks import factors, shares, structure
from hra.ratings.blocks import ratings as data
from hra.ratings.blocks.suggestions import quality_blocks
from hra.ratings.blocks.team import agreement_blocks, consensus_blocks
from hra.ratings.kinds import FactorSettings
from hra.ratings.sources.codes import CODERS, CREDITS, codes_by
from hra.report.chapter import Chapter, first_figure, joined, notes_in, or_why_not
from hra.report.plain_words import PlainWords
from hra.study import history_blocks as record
from hra.study.study import Study
from hra.weights import blocks as judgments

DEFAULT_SETTINGS = Paragraph("No analysis is recorded, so this one has the default settings.")
_MOST_LISTED, _MOST_BARS, _LEADING = 1000, 24, 3
_WORKBOOK = "the workbook that hra export writes"


def factor_analyses(study: Study) -> dict[str, FactorSettings]:
    """Those that are recorded. A study of ratings alone has nothing but the default to report."""
    recorded = {result.name for result in study.analyses.recorded() if result.kind == "factors"}
    has_more = bool(study.networks.names() or study.failures.ids())
    reported = study.analyses.reported_factors().items()
    return {name: settings for name, settings in reported if name in recorded or not has_more}


class DataChapters:
    def __init__(self, study: Study, words: PlainWords) -> None:
        self.study, self.reports, self._words = study, study.reports.all(), words
        self.ratings = {r: list(study.ratings.by_event(r).values()) for r in study.ratings.raters()}

    def data(self) -> Chapter:
        details = list(self._data_details())
        if not details:
            return Chapter()
        rated = len({rating.report for ratings in self.ratings.values() for rating in ratings})
        text = f"The study holds {counted(len(self.reports), 'event report')}"
        text += f", and {counted(rated, 'event is', 'events are')} rated."
        rater = max(self.ratings, key=lambda r: (r == CONSENSUS, len(self.ratings[r])), default="")
        figure: list[Block] = []
        if adverse := self._adverse_shares(rater):
            leading = [
                f"{name.lower()} ({rough_share(share)})" for name, _, share in adverse[:_LEADING]
            ]
            text += f" By {rater}, the factors most often adverse are {in_a_row(leading)}."
            caption = f"How often each factor is adverse in the reports, as rated by {rater}"
            figure = [Spans(caption, "Share of the events rated for it", adverse, plain=True)]
        return Chapter([Paragraph(text), *figure], details).with_the_rest_in(_WORKBOOK)

    def _adverse_shares(self, rater: str) -> list[tuple[str, float, float]]:
        shares = []
        for factor in self.study.ratings.taxonomy.factors:
            marks = [
                r.marks[factor.id] for r in self.ratings.get(rater, ()) if factor.id in r.marks
            ]
            if adverse := sum(mark.is_adverse for mark in marks):
                shares.append((factor.label, 0.0, adverse / len(marks)))
        return sorted(shares, key=lambda row: -row[2])

    def _data_details(self) -> Iterator[Block]:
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
        if self.reports:
            yield from (Heading("The reports that were coded", 2, "reports"), self._coded())

    def _coded(self) -> Table:
        raters, excluded = defaultdict[str, list[str]](list), self.study.reports.excluded()
        for rater, ratings in self.ratings.items():
            for rating in ratings if rater != CONSENSUS else ():
                raters[rating.report].append(rater)
        rows = []
        for report in self.reports[:_MOST_LISTED]:
            event = report.revises or report.id
            coded = "out of scope" if event in excluded else ", ".join(raters[event]) or "nobody"
            rows.append((report.id, report.date, report.title, coded))
        caption = "The event reports"
        if len(rows) < len(self.reports):
            caption += f": the first {len(rows):,} of {len(self.reports):,}"
        return Table(caption, ("Report", "Date", "Title", "Coded by"), rows, labels=4)

    def raters(self) -> Chapter:
        team, panel = self.study.team, self.study.ratings.panel()
        sentences, figure, details = list[str](), list[Block](), list[Block]()
        if merges := team.merges():
            details += [Heading("Merged copies", 2), *record.merge_blocks(merges)]
            sentences.append(f"{counted(len(merges), 'copy was', 'copies were')} merged.")
        if len(panel) > 1:
            details.append(Heading("Agreement", 2))
            try:
                agreement = team.agreement()
            except INPUT_ERRORS as error:
                details.append(Note(f"This gives no result. {error}"))
                sentences.append("The raters' agreement cannot be measured.")
            else:
                details += agreement_blocks(agreement)
                sentence, figure = _agreement_finding(agreement)
                sentences.insert(0, sentence)
        if team.is_at_work:
            disagreements = team.disagreements()
            details.append(Heading("Disagreements and consensus", 2))
            details += consensus_blocks(disagreements, panel, team.is_convened)
            waiting = counted(sum(dispute.is_open for dispute in disagreements), "is", "are")
            sentences.append(f"Of {counted(len(disagreements), 'disagreement')}, {waiting} open.")
        body = [Paragraph(" ".join(sentences)), *notes_in(details), *figure] if details else []
        return Chapter(body, details).with_the_rest_in(_WORKBOOK)

    def factors(self) -> Chapter:
        parts = [self._factors_of(*named) for named in factor_analyses(self.study).items()]
        for name in self.study.structure.judged():
            proposed = or_why_not(
                lambda n=name: structure.proposal_blocks(self.study.structure.propose(n))
            )
            text = f"The analyst has judged the arcs that the factors of {name} propose."
            heading = Heading(f"From the factors of {name} to a model", 2)
            parts.append(Chapter([Paragraph(text)], [heading, *proposed]))
        return joined(parts).with_the_rest_in("the output of hra factor --json")

    def _factors_of(self, name: str, settings: FactorSettings) -> Chapter:
        try:
            result = self.study.analyses.run_factors(settings)
        except INPUT_ERRORS as error:
            return Chapter([Note(f"There is no factor analysis of {name}. {error}")])
        if result.kmo is not None and result.weakness:
            text = f"The factor analysis of {name} is not printed, as its {result.weakness}."
            return Chapter([Note(f"{text} Its variables share too little to form factors.")])
        details = [Heading(f"Factors of {name}", 2), *factors.factor_blocks(result)]
        body = [Paragraph(_factor_finding(name, result)), *notes_in(details)]
        if not any(r.kind == "factors" and r.name == name for r in self.study.analyses.recorded()):
            body.append(DEFAULT_SETTINGS)
        return Chapter([*body, *first_figure(details)], details)

    def trends(self) -> Chapter:
        parts = []
        for rater in [CONSENSUS] if CONSENSUS in self.ratings else self.ratings:
            blocks = or_why_not(lambda r=rater: shares.trend_blocks(self.study.analyses.trends(r)))
            text = f"This is how often {rater} rated each factor adverse, year by year."
            body = [Paragraph(text), *notes_in(blocks), *first_figure(blocks)]
            parts.append(Chapter(body, blocks))
        return joined(parts)

    def judgments(self) -> Chapter:
        study, bars, leading, ratios = self.study, [], [], []
        if not (names := study.judgments.names()):
            return Chapter()
        details: list[Block] = [Paragraph(judgments.METHOD)]
        details += judgments.expert_blocks(study.judgments.weighted_experts())
        notes: list[Block] = []
        for name in names:
            judgment = study.judgments.as_used(name)
            own = [*self._uses_of(name), *or_why_not(partial(judgments.judgment_blocks, judgment))]
            details += [Heading(f"Judgment {name}", 2, f"judgment {name}"), *own]
            notes += (Note(f"{name}: {block.text}") for block in own if isinstance(block, Note))
            with suppress(*INPUT_ERRORS):
                panel = judgment.weights()
                ranked = sorted(panel.weights.items(), key=lambda pair: -pair[1])
                about, named = self._words.name(name), self._words.name
                bars += [(f"{about}: {named(item)}", 0.0, weight) for item, weight in ranked]
                leading.append(f"{named(ranked[0][0])} for {about} ({ranked[0][1]:.2f})")
                ratios.append(panel.consistency_ratio)
        text = f"Experts have weighed the factors in {counted(len(names), 'judgment')}."
        if leading:
            text += (
                f" The greatest weight goes to {listing(leading, 5, 120)}. The highest ratio of "
                f"inconsistency is {max(ratios):.2f}, where 0.10 is the usual limit."
            )
        caption = "The weights that the judgments give"
        if len(bars) > _MOST_BARS:
            caption += f": the first {_MOST_BARS} of {len(bars):,}"
        figure = [Spans(caption, "Weight", bars[:_MOST_BARS], plain=True)] if bars else []
        body = [Paragraph(text), *notes, *figure]
        return Chapter(body, details).with_the_rest_in("this chapter's appendix")

    def _uses_of(self, judgment: str) -> Iterator[Block]:
        if events := self.study.methods.judged_by(judgment):
            yield Paragraph(f"SLIM takes its weights from it for {', '.join(events)}.")
        elif not self.study.judgments.uses(judgment):
            yield Note("No table takes its weights from this judgment.")


def _agreement_finding(agreement: Agreement) -> tuple[str, list[Block]]:
    has_grades = any(views["grade"].n for views in agreement.factors.values())
    view, about = ("grade", "the grade") if has_grades else ("adverse", "whether it was adverse")
    alphas = {
        factor.replace("_", " "): alpha
        for factor, views in agreement.factors.items()
        if (alpha := views[view].alpha.value) is not None
    }
    text = f"{counted(agreement.events, 'event was', 'events were')} rated by two or more."
    if not alphas:
        return text, []
    ranked = sorted(alphas.items(), key=lambda pair: pair[1])
    (lowest, least), (_, most) = ranked[0], ranked[-1]
    text += (
        f" Their agreement on {about} runs from {least:.2f} for {lowest} to {most:.2f}, "
        "where 1 is perfect and 0 is chance."
    )
    bars = [(factor, 0.0, max(alpha, 0)) for factor, alpha in ranked]
    return text, [Spans(f"Agreement on {about}", "Krippendorff's alpha", bars, plain=True)]


def _factor_finding(name: str, result: FactorAnalysis) -> str:
    sizes, groups = abs(result.loadings), []
    for column, factor in enumerate(result.names):
        members = [
            variable.replace("_", " ")
            for variable, row in zip(result.variables, sizes, strict=True)
            if row.argmax() == column and row.max() >= SALIENT_LOADING
        ]
        groups.append(f"{factor} has {listing(members, 6) or 'no variable of its own'}")
    adequacy = "" if result.kmo is None else f" (KMO {result.kmo:.2f})"
    return (
        f"In {name}, {counted(len(result.variables), 'variable')} form "
        f"{counted(len(groups), 'group')}, with {result.communalities.mean():.0%} of the "
        f"variance{adequacy}. {'; '.join(groups)}."
    )

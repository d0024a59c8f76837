"""The report's chapters on the failure events, their assumptions, and what moves their HEPs."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from hra.base.errors import INPUT_ERRORS, HraError
from hra.blocks.document import Block, Heading, Note, Paragraph, Spans, Table, places
from hra.blocks.wording import counted, in_a_row, rough
from hra.failures import blocks as failures
from hra.failures.assessment import Assessment
from hra.methods.registry import method_title, require_method
from hra.notebook.activities import activity_blocks
from hra.notebook.assumptions import assumption_blocks
from hra.notebook.consistency import Compared, consistency_blocks
from hra.notebook.methods import definition_blocks
from hra.notebook.sources import sources_blocks
from hra.report.chapter import Chapter, first_figure, joined, notes_in, pointing_on
from hra.report.event_sheet import input_links, sheet_blocks
from hra.report.key_findings import KeyFindings
from hra.report.network_chapters import NetworkChapters
from hra.report.plain_words import PlainWords

# Their sources stand on each event's sheet.
_UNPUBLISHED = ("network", "steps", "value", "parts", "latent", "counts")
_MOST_IN_THE_BODY = 20
DESCRIBED = ("Description", "Event")


def band_text(assessment: Assessment) -> str:
    """A star marks the spread that stands in where none is stated."""
    spread = assessment.distribution
    low, high = (rough(spread.percentile(percent)) for percent in (5, 95))
    return f"{low} to {high}{'*' if spread.is_default else ''}"


class FailureChapters:
    """`frozen` is the name of the revision that is printed."""

    def __init__(self, networks: NetworkChapters, frozen: str | None) -> None:
        self.study = study = networks.study
        self.events, self._words_of = study.failures.all(), networks.words
        self.reviews = [study.failures.review_of(event.id) for event in self.events]
        for event in self.events if frozen else ():
            for problem in event.plugin_problems:
                raise HraError(
                    f"{frozen} cannot be printed as it was signed. {event.id}: {problem}"
                )
        factors = {event.id: {*event.scales} for event in self.events}
        factors.setdefault("all", set[str]().union(*factors.values()))
        self.words = PlainWords([network.spec for network in networks.networks.values()], factors)
        self.key = KeyFindings(study, self.events, self.words)
        register = study.failures
        self.has_dependence = bool(
            register.dependent() or register.combinations() or register.pairs()
        )

    @cached_property
    def _compared(self) -> list[Compared]:
        return self.study.notebook.consistency()

    def references(self) -> set[str]:
        """Those of the events' own methods."""
        names = {name for assessment in self.events for name in assessment.figures}
        references = {require_method(name).reference for name in names if name not in _UNPUBLISHED}
        if any(
            key.startswith("sacada")
            for a in self.events
            for c in a.contexts.values()
            for key in c.values
        ):
            references.add(require_method("counts").reference)
        return {*filter(None, references), *(own.reference for own in self.study.methods.own())}

    def scope(self) -> Chapter:
        if not (tested := self.study.assumptions.tested()):
            return Chapter()
        text = f"The analysis states {counted(len(tested), 'assumption')}."
        if moved := [(each.total[1] / each.total[0], each.name) for each in tested if each.total]:
            ratio, name = max(moved)
            text += (
                f" If {name} is wrong, the total is {ratio:,.2g} times as high, the most of any."
            )
        return Chapter([Paragraph(text), *assumption_blocks(tested)])

    def register(self) -> Chapter:
        details = [*self._method_blocks(), *self._around_events()]
        if not self.events:
            text = "The register has no failure events yet."
            return Chapter([Paragraph(text)] if details else [], details)
        shown = self._weightiest_events()
        body = [Paragraph(self._register_finding()), *failures.register_figure(shown)]
        body.append(self._register_table(shown))
        if any(event.of_record and event.distribution.is_default for event in shown):
            body.append(Paragraph("* No spread is stated, so a wide default stands in for it."))
        return Chapter(
            [*pointing_on(body, "the full register of the appendix")],
            [*pointing_on(details, "the workbook that hra export writes"), *self._sheets()],
        )

    def _method_blocks(self) -> Iterator[Block]:
        if self.events:
            yield from failures.method_paragraphs(self.events, self.study.failures.settings)
            register = failures.register_table(self.events, self.reviews)
            yield replace(register, beneath=[DESCRIBED, ("Under", "Method")])

    def _weightiest_events(self) -> list[Assessment]:
        """One without an HEP comes first, since it may matter most."""

        def weight(event: Assessment) -> tuple[float, float]:
            ranked = self.key.importances.get(event.id)
            share = ranked.fussell_vesely if ranked else 0
            return (share, event.hep) if event.of_record else (2, 0)

        return sorted(self.events, key=weight, reverse=True)[:_MOST_IN_THE_BODY]

    def _register_finding(self) -> str:
        priced = sorted(self.key.priced.values(), key=lambda event: event.hep)
        text = f"The register has {counted(len(self.events), 'human failure event')}."
        if len(priced) > 1:
            low, high = priced[0], priced[-1]
            text += (
                f" Their human error probabilities (HEPs) run from {rough(low.hep)} for {low.id} "
                f"to {rough(high.hep)} for {high.id}."
            )
            flagged = sum(bool(row.flags) for row in self._compared)
            verdict = f"{flagged:,} may be" if flagged else "none seems"
            text += f" Set beside the others, {verdict} out of line."
        if lacking := len(self.events) - len(priced):
            text += f" {counted(lacking, 'has', 'have')} no HEP yet."
        statuses = (review.status.replace("draft", "not reviewed") for review in self.reviews)
        standings = Counter(statuses).items()
        return f"{text} {in_a_row([counted(n, f'is {s}', f'are {s}') for s, n in standings])}."

    def _register_table(self, shown: list[Assessment]) -> Table:
        status = {e.id: review.status for e, review in zip(self.events, self.reviews, strict=True)}
        rows = []
        for assessment in shown:
            event, estimate = assessment.event, assessment.of_record
            method = method_title(event.method) if event.method else "none"
            if estimate and estimate.has("signed"):
                method += ", as signed and since corrected"
            elif event.screening_value:
                method += ", a screening value"
            if assessment.marks:
                method += f", on {' '.join(assessment.marks)} recordings"
            figures = (rough(assessment.hep), band_text(assessment)) if estimate else ("–", "–")
            where = places(f"event {event.id}")
            rows.append((event.id, event.description, method, status[event.id], where, *figures))
        caption = "The failure events, the weightiest first"
        caption += f" ({len(rows)} of {len(self.events):,})" if len(rows) < len(self.events) else ""
        header = ("Event", "Description", "Method", "Review", "Sheet", "HEP", "5–95%")
        return Table(caption, header, rows, labels=5, beneath=[DESCRIBED])

    def _sheets(self) -> Iterator[Block]:
        register, joints = self.study.failures, defaultdict[str, list[tuple[str, float]]](list)
        assessed = [c for c in register.combinations() if self.key.priced.keys() >= {*c.events}]
        with suppress(*INPUT_ERRORS):
            for combination, joint in zip(assessed, register.joints(assessed), strict=True):
                for id_ in combination.events:
                    joints[id_].append((combination.name, joint.hep))
        ids = {event.id for event in self.events}
        for event, review in zip(self.events, self.reviews, strict=True):
            use = event.event.network
            words = self._words_of.get(use.network if use else "", self.words)
            importance = self.key.importances.get(event.id)
            yield from sheet_blocks(self.study, event, review, importance, joints[event.id], words)
            yield from input_links(self.study, event.event, ids)

    def _around_events(self) -> Iterator[Block]:
        study = self.study
        if len(self.events) > 1:
            yield Heading("Consistency of the HEPs", 2)
            yield from consistency_blocks(self._compared)
        if screened := study.activities.screened():
            yield Heading("Errors before an initiator", 2, "activities")
            yield from activity_blocks(screened, study.activities.rules())
        if sources := study.sources.all():
            yield Heading("Interviews, walk-downs and observations", 2)
            yield from sources_blocks(sources, study.sources.quoted_by())
        for definition in study.methods.own():
            yield Heading(f"The method {definition.name}", 2, f"method {definition.key}")
            yield from definition_blocks(definition)

    def analyses(self) -> Chapter:
        targets, parts = self.study.targets, []
        for request, result in targets.answers():
            title = targets.title_of(request)
            if isinstance(result, str):
                parts.append(Chapter([Note(f"{title}: there is no result. {result}")]))
                continue
            blocks = [*self.words.blocks(request.analysis.blocks(result))]
            said = [b.text for b in blocks if isinstance(b, Paragraph) and not b.method]
            figure = first_figure(blocks)
            if figure and isinstance(bars := figure[0], Spans) and len(bars.spans) > 1:
                label, *_ = max(bars.spans, key=lambda span: abs(span[2] - span[1]))
                said.append(f"In the figure, {label} has the longest bar.")
            body = [Paragraph(" ".join(said), lead=f"{title}."), *notes_in(blocks), *figure]
            parts.append(Chapter(body, [Heading(title, 2), *blocks]))
        return joined(parts).with_the_rest_in("the output of that analysis's command, with --json")

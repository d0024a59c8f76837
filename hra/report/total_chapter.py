"""The chapter on the dependence between errors, and the PSA's total."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from hra.base.errors import INPUT_ERRORS
from hra.base.names import listing
from hra.blocks.document import Block, Heading, Links, Note, Paragraph, Spans, Table
from hra.blocks.wording import counted, formatted, rough, rough_share
from hra.failures.dependence import Combination
from hra.failures.order import Times
from hra.psa import blocks as totals
from hra.psa import cut_set_blocks, dependence_blocks
from hra.psa.risk import Risk
from hra.report.chapter import Chapter, or_why_not
from hra.report.failure_chapters import FailureChapters

_MOST_IN_FULL, _MOST_CUT_SETS, _MOST_IN_THE_BODY = 10, 3, 20
_PSA_COMMANDS = "the output of hra failures importance, combinations, sequences and cut-sets"


class TotalChapter:
    def __init__(self, register: FailureChapters) -> None:
        self.study, self.key = register.study, register.key
        self.has_dependence = register.has_dependence

    def chapter(self) -> Chapter:
        details, risk = list(self._dependence()), self.key.risk
        body: list[Block] = []
        if risk:
            body = [Paragraph(self._total_finding(risk)), *self._shares(risk)]
            body += self._together(risk)
            body += or_why_not(self._variations)
            body += map(Note, risk.notes)
        elif self.key.problem:
            body = [Note(f"The PSA gives no total. {self.key.problem}")]
        elif details:
            count = counted(len(self.study.failures.combinations()), "combination")
            text = f"The dependence of {count} of errors is assessed."
            body = [Paragraph(f"{text} The study has no cut sets, and so no total.")]
        return Chapter(body, details).with_the_rest_in(_PSA_COMMANDS)

    def _total_finding(self, risk: Risk) -> str:
        text = (
            f"The total of the PSA's {counted(risk.cut_sets, 'cut set')} is {rough(risk.total)} "
            f"with these HEPs and their dependence, and {rough(risk.before)} with its own figures."
        )
        if (independent := self.key.varied.get("independent", risk.total)) < 0.99 * risk.total:
            text += (
                f" Dependence between errors makes {rough_share(1 - independent / risk.total)} "
                f"of it: with every stated level at zero it would be {rough(independent)}."
            )
        if any(together.is_open for together in risk.combinations):
            text += f" {dependence_blocks.stake_text(risk)}"
        return text

    def _shares(self, risk: Risk) -> Iterator[Block]:
        if errors := risk.errors[:_MOST_IN_THE_BODY]:
            caption = "The share of the total from cut sets in which each action fails"
            caption += dependence_blocks.first_of(len(risk.errors), len(errors))
            bars = [(each.event, 0.0, each.fussell_vesely) for each in errors]
            yield Spans(caption, "Fussell-Vesely importance", bars, plain=True)

    def _together(self, risk: Risk) -> Iterator[Block]:
        """Those with most at stake, and the settled ones with the largest shares."""
        settled = [each for each in risk.combinations if not each.is_open]
        waiting = [each for each in risk.combinations if each.is_open]
        shown = waiting[: max(_MOST_IN_FULL // 2, _MOST_IN_FULL - len(settled))] + settled
        rows = [
            (
                (" then " if each.levels else ", ").join(each.events),
                ", ".join([dependence_blocks.state_text(each), *each.levels]),
                rough(each.joint),
                rough_share(each.share),
                rough(each.stake * risk.total) if each.is_open else "–",
            )
            for each in shown[:_MOST_IN_FULL]
        ]
        if rows:
            caption = "Errors that occur together"
            caption += dependence_blocks.first_of(len(risk.combinations), len(rows))
            header = ("Errors", "Dependence", "Joint HEP", "Share", "Could add")
            yield Table(caption, header, rows, labels=2)

    def _variations(self) -> Iterator[Block]:
        if variations := self.study.psa.variations():
            (_, base), *cases = self.study.psa.vary(variations).items()
            rows = [
                (name, rough(case.total), formatted(case.total / base.total, ",.2f"))
                for name, case in cases
                if base.total and case.total is not None
            ]
            yield Table(
                "The total under the analyst's variations", ("Case", "Total", "Ratio"), rows
            )

    def _dependence(self) -> Iterator[Block]:
        register, psa = self.study.failures, self.study.psa
        if self.has_dependence or psa.has_cut_sets:
            floor = register.settings.joint_floor
            yield Paragraph(f"{dependence_blocks.METHOD} The floor on a joint HEP is {floor:g}.")
        yield from dependence_blocks.screening_blocks(register.screening)
        spans, shown = Times(register.events()).spans, self._weightiest()
        for combination in register.combinations():
            yield from or_why_not(partial(self._joint, combination))
            if frozenset(combination.events) in shown:
                yield from dependence_blocks.timeline_blocks(combination.events, spans)
                yield from or_why_not(partial(self._cut_sets, combination))
            yield Links("It rests on", [(id_, f"event {id_}") for id_ in combination.events])
        yield from (Note(f"{where}: {text}") for where, text in register.against_timelines())
        yield from or_why_not(lambda: dependence_blocks.pair_blocks(register.pairs()))
        yield from dependence_blocks.swap_blocks(psa.swaps(), psa.unread_rules())
        if psa.has_cut_sets:
            yield Heading("The cut sets", 2)
            yield Paragraph(f"From {listing(psa.origins(), width=200)}.")
            yield from or_why_not(self._risk)
        if dismissed := psa.dismissed():
            yield totals.dismissed_table(dismissed)
        if variations := psa.variations():
            yield Heading("Variations", 2)
            yield from or_why_not(lambda: totals.variation_blocks(psa.vary(variations)))

    def _weightiest(self) -> set[frozenset[str]]:
        """The assessed combinations that are printed with their timelines and cut sets."""
        errors = [combination.events for combination in self.study.failures.combinations()]
        with suppress(*INPUT_ERRORS):
            errors = [t.events for t in self.study.psa.queue() if t.state == "assessed"] + errors
        return set(list(dict.fromkeys(map(frozenset, errors)))[:_MOST_IN_FULL])

    def _joint(self, combination: Combination) -> Iterator[Block]:
        register = self.study.failures
        floor = register.settings.joint_floor
        yield from dependence_blocks.joint_blocks(combination, register.joint(combination), floor)
        yield Paragraph(f"Review: {register.review_of_joint(combination)}")

    def _cut_sets(self, combination: Combination) -> Iterator[Block]:
        if self.study.psa.has_cut_sets:
            found = self.study.psa.cut_sets(*combination.events, most=_MOST_CUT_SETS)
            yield from cut_set_blocks.occurrence_blocks(found, has_timelines=False)

    def _risk(self) -> Iterator[Block]:
        yield from totals.importance_blocks(risk := self.study.psa.risk())
        yield from dependence_blocks.queue_blocks(risk)
        sequences = self.study.psa.sequences()
        if any(result.sequence for result in sequences):
            yield from cut_set_blocks.sequence_blocks(sequences)

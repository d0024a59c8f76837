"""The chapter on findings and recordings, what they do to the HEPs, and the models behind them."""

from collections import defaultdict
from dataclasses import replace

from hra.blocks.document import Block, Heading, Links, Paragraph, Spans, Table
from hra.blocks.wording import counted, rough
from hra.evidence import blocks as evidence
from hra.evidence.fitted import Fitted
from hra.evidence.registry import find_shipped
from hra.network.standard_analysis import NetworkAnalysis
from hra.network.standard_analysis_blocks import evidence_table
from hra.report.chapter import Chapter, first_figure, joined, or_why_not
from hra.report.network_chapters import NetworkChapters, found_text
from hra.report.numbering import letters

_MOST_DRAWN = 8


class EvidenceChapter:
    def __init__(self, chapters: NetworkChapters) -> None:
        self._chapters, self.study, self.networks = chapters, chapters.study, chapters.networks
        self._users = defaultdict[tuple[str, str], list[str]](list)
        for assessment in self.study.failures.all():
            if answer := assessment.network:
                for recording in answer.scenario.counted:
                    self._users[answer.use.network, recording.name].append(assessment.id)

    def chapter(self) -> Chapter:
        generators, people = self.study.evidence, dict[tuple[str, str], int]()
        shipped: dict[str, Fitted] = {}
        parts = [self._evidence_of(name, people, shipped) for name in self.networks]
        cards: list[Block] = []
        for name, fitted in (
            {n: generators.fitted(n) for n in generators.names()} | shipped
        ).items():
            cards.append(Heading(f"Model card: {name}", 2, f"card {name}"))
            cards += evidence.card_blocks(fitted, named=False)
        whole = joined([*parts, Chapter((), cards)])
        if cards and not whole.body:
            text = "The study holds fitted generators, and none gives evidence to a network."
            whole = replace(whole, body=[Paragraph(text)])
        if cards or any(map(generators.stated, self.networks)):
            whole = replace(whole, details=[Paragraph(evidence.METHOD), *whole.details])
        return whole.with_the_rest_in("the output of hra evidence, with --json")

    def _evidence_of(
        self, network: str, people: dict[tuple[str, str], int], shipped: dict[str, Fitted]
    ) -> Chapter:
        generators, analysis = self.study.evidence, self._chapters.analyses.get(network)
        attachments, details = generators.stated(network), list[Block]()
        sentences = []
        if isinstance(analysis, NetworkAnalysis) and (typed := analysis.question.typed):
            sentences.append(f"The recorded analysis is given {found_text(typed)}.")
            details += [
                evidence_table(analysis, not attachments),
                Paragraph(
                    "These findings are as the analyst stated them. "
                    "Each was checked against the network's nodes and states, "
                    "and together they are possible under it. No data validates a typed likelihood."
                ),
            ]
        rows = []
        for name, stated in attachments.items():
            made = stated.generated
            details.append(Heading(name, 3))
            details += or_why_not(
                lambda n=name: evidence.effect_blocks(generators.effect(n, network))
            )
            who = ", ".join(
                f"{pair[0]} {letters(people.setdefault(pair, len(people)))}"
                for pair in made.without_names().where.items()
            )
            details += evidence.generated_blocks(generators.weighed(name, network), who)
            if fitted := generators.name_of(made.fitted):
                details.append(Links("For its validation, see", [(fitted, f"card {fitted}")]))
            elif known := find_shipped(made.generator, made.fitted):
                shipped[title := f"{known.generator}, as it comes with hra"] = known
                details.append(Links("For its validation, see", [(title, f"card {title}")]))
            standing = made.standing + (", synthetic" if made.synthetic else "")
            users = ", ".join(self._users[network, name]) or "no event"
            rows.append((name, stated.node, made.generator, standing, users))
        if not details:
            return Chapter()
        body: list[Block] = []
        if rows:
            sentence, figure = self._on_the_heps(network, len(rows))
            sentences.insert(0, sentence)
            header = ("Recording", "Tells of", "Read by", "Standing", "In the HEP of")
            body = [*(figure or first_figure(details)), Table("The recordings", header, rows, 5)]
        chapter = Chapter([Paragraph(" ".join(sentences)), *body], details)
        return self._chapters.titled(
            network, chapter.changed(self._chapters.words[network].blocks), "evidence"
        )

    def _on_the_heps(self, network: str, recordings: int) -> tuple[str, list[Block]]:
        moves: list[tuple[str, float, float]] = []
        for assessment in self.study.failures.all():
            answer = assessment.network
            if answer and answer.use.network == network and answer.scenario.counted:
                bare = (f for f in answer.every_figure if not f.scenario.counted)
                moves += ((assessment.id, assessment.hep_under(f), assessment.hep) for f in bare)
        text = f"{counted(recordings, 'recording is', 'recordings are')} attached to the network"
        if not moves:
            return f"{text}. No HEP of record rests on any.", []
        moves.sort(key=lambda move: -abs(move[2] - move[1]) / (max(move[1:]) or 1))
        event, without, hep = moves[0]
        text += (
            f". That moves {counted(len(moves), 'HEP')}, and most of all that of {event}: "
            f"from {rough(without)} to {rough(hep)}."
        )
        caption = "The HEPs without and with the recordings"
        caption += f": {_MOST_DRAWN} of {len(moves):,}" if len(moves) > _MOST_DRAWN else ""
        return text, [Spans(caption, "HEP", moves[:_MOST_DRAWN])]

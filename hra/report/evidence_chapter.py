"""The report's chapter on evidence: what was typed, what generators gave, and their validation."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from hra.base.errors import INPUT_ERRORS
from hra.blocks.document import Block, Heading, Links, Note, Paragraph
from hra.evidence import blocks as evidence
from hra.network.standard_analysis import NetworkAnalysis
from hra.network.standard_analysis_blocks import evidence_table
from hra.study.study import Study


def evidence_chapter(
    study: Study, analyses: Mapping[str, NetworkAnalysis | str]
) -> Iterator[Block]:
    generators, people = study.evidence, dict[tuple[str, str], int]()
    if generators.names() or any(map(generators.stated, analyses)):
        yield Paragraph(evidence.METHOD)
    for network, analysis in analyses.items():
        typed, attachments = study.analyses.question(network), generators.stated(network)
        if typed.findings or attachments:
            yield Heading(network, 2, f"evidence {network}")
        if typed.findings and not isinstance(analysis, str):
            yield evidence_table(replace(analysis, question=typed), not attachments)
            yield Paragraph(
                "These findings are as the analyst stated them. "
                "Each was checked against the network's nodes and states, "
                "and together they are possible under it. No data validates a typed likelihood."
            )
        for name, stated in attachments.items():
            yield Heading(name, 3)
            try:
                yield from evidence.effect_blocks(generators.effect(name, network))
            except INPUT_ERRORS as error:
                yield Note(f"This gives no result. {error}")
            chosen = stated.generated.without_names().where.items()
            who = ", ".join(
                f"{pair[0]} {_letters(people.setdefault(pair, len(people)))}" for pair in chosen
            )
            yield from evidence.generated_blocks(stated.generated, who)
            if model := generators.name_of(stated.generated.fitted):
                yield Links("For its validation, see", [(model, f"card {model}")])
    for name in generators.names():
        yield Heading(f"Model card: {name}", 2, f"card {name}")
        yield from evidence.card_blocks(generators.fitted(name), named=False)


def _letters(number: int) -> str:
    return (_letters(number // 26 - 1) if number >= 26 else "") + chr(ord("A") + number % 26)

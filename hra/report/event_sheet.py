"""A failure event's sheet in the report. It can be taken out, and read alone."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import Any

from hra.blocks.document import Block, Heading, Links, Paragraph, Table, Tree
from hra.blocks.wording import rough_share, scientific
from hra.failures.assessment import Assessment
from hra.failures.corrections import Standing
from hra.failures.events import FailureEvent
from hra.methods.derivation import Derivation
from hra.methods.registry import require_method
from hra.psa.risk import Importance
from hra.report.chapter import or_why_not, pointing_on
from hra.report.plain_words import PlainWords
from hra.study.grounds.blocks import leaning_blocks
from hra.study.study import Study

_MOST_ROWS = 26
_RULES = {
    "sum": "sum",
    "product": "product",
    "scaled": "product",
    "union": "any of",
    "odds": "as odds",
    "least": "the least",
    "greatest": "the greatest",
    "quotient": "quotient",
    "difference": "difference",
}


def sheet_blocks(
    study: Study,
    assessment: Assessment,
    review: Standing,
    importance: Importance | None,
    joints: Sequence[tuple[str, float]],
    words: PlainWords,
) -> Iterator[Block]:
    """`joints` are the assessed combinations that it is in, each with its joint HEP."""
    event, own = assessment.event, study.notebook.sheet(assessment, review)
    facts = next(n for n, block in enumerate(own) if isinstance(block, Table)) + 1
    blocks = [own[0], *_in_the_psa(importance, joints), *own[1:facts]]
    if assessment.of_record and event.method:
        blocks += derivation_figure(assessment)
        if description := require_method(event.method).description:
            blocks.append(Paragraph(description))
    if event.timeline is None and event.type in (None, "after"):
        blocks.append(Paragraph("No timeline is stated."))
    leanings = or_why_not(partial(leaning_blocks, study, assessment))
    why = f"the output of hra failures why, for {event.id}"
    if leanings:
        leanings.append(Paragraph(f"The rest is in {why}."))
    yield Heading(event.id, 2, f"event {event.id}", starts_page=True)
    typed = sorted(set(_sentences(event.model_dump())), key=len, reverse=True)
    yield from pointing_on(words.blocks([*blocks, *own[facts:], *leanings], typed), why)


def _sentences(value: Any) -> Iterator[str]:
    """The analyst's own words in a document."""
    if isinstance(value, str) and " " in value.strip():
        yield value
    elif isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _sentences(inner)


def _in_the_psa(importance: Importance | None, joints: Sequence[tuple[str, float]]) -> list[Block]:
    sentences = []
    if importance:
        share, worth = rough_share(importance.fussell_vesely), importance.risk_achievement_worth
        effect = f"be {worth:,.3g} times as high" if worth >= 1.01 else "rise by less than 1%"
        sentences.append(f"Cut sets in which it fails make {share} of the total.")
        sentences.append(f"If it always failed, the total would {effect}.")
    if joints:
        shown = "; ".join(f"{name} ({scientific(hep)})" for name, hep in joints)
        sentences.append(f"Its assessed combinations, with their joint HEPs, are {shown}.")
    return [Paragraph(" ".join(sentences))] if sentences else []


def derivation_figure(assessment: Assessment) -> list[Block]:
    """As deep as fits on a page. A figure that is used twice is opened once."""
    every = list(_rows(assessment.derivation, 0, set()))
    depth = max(row[0] for row in every)
    while sum(row[0] <= depth for row in every) > _MOST_ROWS and depth > 1:
        depth -= 1
    rows = [row for row in every if row[0] <= depth][:_MOST_ROWS]
    caption = f"{assessment.id}: how its HEP is derived"
    caption += f", in {len(rows)} of {len(every):,} steps" if len(rows) < len(every) else ""
    return [Tree(caption, rows)] if len(rows) > 1 else []


def _rows(node: Derivation, depth: int, seen: set[Any]) -> Iterator[tuple[int, str, str, str]]:
    label = node.label
    if node.choice and node.rule != "dependence":
        label += f": {node.choice}"
    # A figure that is shown as its whole formula has its operands below it.
    figure = node.value_text if len(node.value_text) < 14 else scientific(node.value)
    operands, key = node.operands, (node.label, node.value)
    is_repeated = bool(operands) and key in seen
    rule = _RULES.get(node.rule or "", "") if len(operands) > 1 else ""
    figure = figure if depth else scientific(node.value)
    yield depth, label, "as above" if is_repeated else rule, figure
    seen.add(key)
    if operands and not node.rule and not is_repeated:
        # Its operands only explain it, and these say how.
        yield from ((depth + 1, p.label, "", "") for p in node.parts[:1] if p.value is None)
    for operand in () if is_repeated else operands:
        yield from _rows(operand, depth + 1, seen)


def input_links(study: Study, event: FailureEvent, ids: Collection[str]) -> list[Links]:
    """They end its sheet. `ids` are those of the register."""
    inputs = []
    if use := event.network:
        inputs += [
            ("the network", f"model {use.network}"),
            ("its tables", f"tables {use.network}"),
        ]
        names = study.networks.judgments_of(use.network)
        inputs += [(f"the judgment {name}", f"judgment {name}") for name in names]
    if (
        "slim" in event.worksheets
        and (name := event.part("slim").judgment) in study.judgments.names()
    ):
        inputs.append((f"the judgment {name}", f"judgment {name}"))
    if event.dependence and event.dependence.after in ids:
        inputs.append((event.dependence.after, f"event {event.dependence.after}"))
    if event.variant:
        inputs.append((event.variant.parent, f"event {event.variant.parent}"))
    if event.reports:
        inputs.append(("the event reports", "Data"))
    return [Links("For its inputs, see", inputs)] if inputs else []

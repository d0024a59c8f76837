"""For an event's sheet: the table entries and the minutes that its figure leans on most."""

from collections.abc import Iterator

from hra.blocks.document import Block, Table
from hra.blocks.wording import formatted, probability, relative_change, scientific
from hra.failures.assessment import Assessment
from hra.methods.inference import NetworkResult
from hra.methods.leanings import leading_entries, stretches_of
from hra.methods.registry import method_title
from hra.network.blocks import basis_text
from hra.study.features import Features
from hra.study.grounds.network import entry_text
from hra.study.grounds.recordings import when

_MOST_ROWS = 5


def leaning_blocks(study: Features, assessment: Assessment) -> Iterator[Block]:
    for name, answer in assessment.answers.items():
        part = f", by {method_title(name)}" if len(assessment.answers) > 1 else ""
        yield from _leanings(study, assessment.id + part, answer)


def _leanings(study: Features, whose: str, answer: NetworkResult) -> Iterator[Block]:
    network = study.networks.get(answer.use.network)
    leading = [entry for own in leading_entries(network, answer, 1).values() for entry in own]
    entries = [
        (
            entry_text(entry),
            basis_text(network.table_spec(entry.node, entry.is_transition).recipe),
            probability(entry.value),
            formatted(entry.elasticity / 100, "+.2%"),
        )
        for entry in sorted(leading, key=lambda entry: -abs(entry.elasticity))[:_MOST_ROWS]
    ]
    if entries:
        caption = f"{whose}: the leading entries of the {len(entries)} weightiest tables"
        header = ("Entry", "It rests on", "Value", "Effect of 1% more")
        yield Table(caption, header, entries, labels=2)
    stretches = [
        (recording.name, stretch)
        for recording in answer.scenario.counted
        for stretch in stretches_of(network, answer, recording)
        if stretch.without
    ]
    stretches.sort(key=lambda pair: -abs(answer.point / pair[1].without - 1))
    minutes = [
        (
            name,
            when(stretch, answer.minutes),
            scientific(stretch.without),
            relative_change(stretch.without, answer.point, 3),
        )
        for name, stretch in stretches[:_MOST_ROWS]
    ]
    if minutes:
        caption = f"{whose}: the recorded minutes that move the network's figure most"
        yield Table(caption, ("Recording", "When", "Without them", "Effect"), minutes, labels=2)

"""The report's chapter on what its numbers do not show."""

from collections.abc import Iterator

from hra.blocks.document import Block, Paragraph
from hra.study.study import Study


def limits_chapter(study: Study) -> Iterator[Block]:
    if study.networks.names():
        yield Paragraph(
            "Inference is exact for the model as stated. A point value carries no uncertainty. "
            "A band carries that of the inputs listed with it, "
            "and none of the inputs held fixed, of the structure, or of the evidence."
        )
        yield Paragraph(
            "The probability of a node's state at one slice is not a human error probability, "
            "nor the probability of that state at some time in the run."
        )
    if len(study.reports):
        yield Paragraph(
            "Event reports describe things that went wrong, and mostly mention what was bad. "
            "Their shares are conditional on an event, and are not prior probabilities."
        )
    if study.failures.ids():
        yield Paragraph(
            "An HEP is no better than its levels, times and cited figures, "
            "which the software cannot judge. "
            "Its distribution is a convention about its mean, and was not measured. "
            "Errors whose dependence has not been assessed are taken as independent."
        )

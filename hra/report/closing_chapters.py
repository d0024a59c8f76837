"""The chapters on experiments, limits, references and the audit trail."""

from collections.abc import Iterator

from hra.blocks.document import Block, Heading, Paragraph
from hra.experiments.blocks import experiment_blocks
from hra.report.chapter import Chapter, first_figure, joined, notes_in, or_why_not
from hra.report.data_chapters import factor_analyses
from hra.report.failure_chapters import FailureChapters
from hra.report.network_chapters import NetworkChapters
from hra.report.plain_words import PlainWords
from hra.study import history_blocks as record
from hra.study.study import Study

_MOST_ACTIONS, _OPENING = 300, 2
_REFERENCES = {
    "ahp": "Saaty, T. L. (1980). The Analytic Hierarchy Process. McGraw-Hill.",
    "beta": "Atwood, C. L. (1996). Constrained noninformative priors in risk assessment. "
    "Reliability Engineering and System Safety 53, 37–46.",
    "factors": "Kaiser, H. F. (1974). An index of factorial simplicity. Psychometrika 39, 31–36.",
    "agreement": "Krippendorff, K. (2004). Content Analysis, second edition. Sage.",
    "network": "Koller, D. and Friedman, N. (2009). Probabilistic Graphical Models. MIT Press.",
    "r_index": "Røed, W., Mosleh, A., Vinnem, J. E. and Aven, T. (2009). On the use of the hybrid "
    "causal logic method in offshore risk analysis. Reliability Engineering and System Safety 94, "
    "445–455. Used at second hand.",
    "anchored": "Embrey, D. E. and others (1984). SLIM-MAUD. NUREG/CR-3518. Used at second hand.",
    "ranked": "Fenton, N., Neil, M. and Caballero, J. G. (2007). Using ranked nodes to model "
    "qualitative judgments in Bayesian networks. IEEE Transactions on Knowledge and Data "
    "Engineering 19, 1420–1432.",
    "weighted_sum": "Das, B. (2004). Generating conditional probabilities for Bayesian networks. "
    "arXiv cs/0411034.",
    "dependence": "Swain, A. D. and Guttmann, H. E. (1983). Handbook of Human Reliability "
    "Analysis. NUREG/CR-1278, US NRC.",
}


def experiments_chapter(study: Study, words: PlainWords) -> Chapter:
    parts = []
    for name in study.experiments.names():
        blocks = or_why_not(lambda n=name: experiment_blocks(study.experiments.get(n), named=False))
        said = [block.text for block in blocks if isinstance(block, Paragraph) and not block.method]
        finding = Paragraph(" ".join(said[:_OPENING]), lead=f"{name}.")
        body = [finding, *notes_in(blocks), *first_figure(blocks)]
        chapter = Chapter(body, [Heading(name, 2), *blocks])
        parts.append(chapter.changed(lambda blocks: words.blocks(blocks, names=False)))
    return joined(parts).with_the_rest_in("the output of hra experiment show --json")


def references_chapter(networks: NetworkChapters, register: FailureChapters) -> Chapter:
    study, specs = networks.study, (network.spec for network in networks.networks.values())
    uses = {
        "ahp": study.judgments.names(),
        "network": networks.networks,
        "factors": factor_analyses(study),
        "agreement": study.ratings.panel()[1:],
        "beta": register.events,
        "dependence": register.has_dependence,
    }
    used = {table.recipe.method for spec in specs for table in spec.tables()}
    used |= {key for key, is_used in uses.items() if is_used}
    cited = {text for key, text in _REFERENCES.items() if key in used}
    return Chapter([*map(Paragraph, sorted(cited | register.references()))])


def limits_chapter(study: Study) -> Chapter:
    return Chapter([*_limits(study)])


def _limits(study: Study) -> Iterator[Block]:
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
            "Errors whose dependence is neither assessed nor screened are taken as independent."
        )


def audit_trail(study: Study) -> Chapter:
    actions, caption = study.history(_MOST_ACTIONS), "Actions"
    if study.revision > len(actions):
        caption += f": the last {len(actions)} of {study.revision:,}"
    chapter = Chapter((), [record.history_table(actions, caption)])
    return chapter.with_the_rest_in("the study, and in the workbook that hra export writes")

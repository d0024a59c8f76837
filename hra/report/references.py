"""The publications behind the methods."""

from collections.abc import Container, Iterable, Iterator

from hra.blocks.document import Paragraph

REFERENCES = {
    "ahp": "Saaty, T. L. (1980). The Analytic Hierarchy Process. McGraw-Hill.",
    "beta": "Atwood, C. L. (1996). Constrained noninformative priors in risk assessment. "
    "Reliability Engineering and System Safety 53, 37–46.",
    "factors": "Kaiser, H. F. (1974). An index of factorial simplicity. Psychometrika 39, 31–36.",
    "agreement": "Krippendorff, K. (2004). Content Analysis, second edition. Sage.",
    "network": "Koller, D. and Friedman, N. (2009). Probabilistic Graphical Models. MIT Press.",
    "r_index": "Røed, W., Mosleh, A., Vinnem, J. E. and Aven, T. (2009). On the use of the hybrid "
    "causal logic method in offshore risk analysis. Reliability Engineering and System Safety 94, "
    "445–455. Used at second hand.",
    "anchored": "Embrey, D. E. and others (1984). SLIM-MAUD. NUREG/CR-3518, US NRC.",
    "ranked": "Fenton, N., Neil, M. and Caballero, J. G. (2007). Using ranked nodes to model "
    "qualitative judgments in Bayesian networks. IEEE Transactions on Knowledge and Data "
    "Engineering 19, 1420–1432.",
    "weighted_sum": "Das, B. (2004). Generating conditional probabilities for Bayesian networks. "
    "arXiv cs/0411034.",
    "dependence": "Swain, A. D. and Guttmann, H. E. (1983). Handbook of Human Reliability "
    "Analysis. NUREG/CR-1278, US NRC.",
}


def reference_paragraphs(used: Container[str], others: Iterable[str]) -> Iterator[Paragraph]:
    texts = (text for key, text in REFERENCES.items() if key in used)
    return map(Paragraph, sorted({*texts, *others}))

"""The headings of `hra --help`, which follow the steps of the work, and the commands under each."""

import hra.base

ANALYSES = "hra.analyses"
_OTHER_ANALYSES = "Find what drives a result, and how sure it is"
_HEADINGS = {
    "Start here": "demo init open status report",
    "Learn from examples, and look at a file": "example look",
    "Rate event reports, and find the factors": "reports taxonomy ratings team factor",
    "Ask the experts": "judgments ahp elicit",
    "Build the network": "network structure priors learn convert",
    "Bring in recordings": "evidence",
    "Ask the network": "infer diagnose explain joint scenarios decide information sample filter",
    _OTHER_ANALYSES: "analyse improve sensitivity inputs sweep uncertainty morris sobol",
    "Quantify the failure events": "failures methods sources assumptions activities",
    "Check and sign the study": "check describe freeze export",
    "Follow, take back or script the changes": "history moved undo redo run",
    "Test decision support, and compare groups": "support experiment compare",
}


def contents() -> dict[str, list[str]]:
    """Each heading with its commands. An installed analysis that none names joins the others."""
    listed = {heading: names.split() for heading, names in _HEADINGS.items()}
    placed = {name for names in listed.values() for name in names}
    listed[_OTHER_ANALYSES] += [n for n in hra.base.plugin_names(ANALYSES) if n not in placed]
    return listed

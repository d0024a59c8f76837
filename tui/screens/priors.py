"""The dialog that checks a network against the reports, or sets its tables from them."""

from functools import partial

from hra.analyses import default_target
from hra.ratings import prior_blocks
from tui.screens.step_tab import StepTab


def ask_priors(tab: StepTab) -> None:
    study, network = tab.study, tab.network
    raters = sorted(study.ratings.raters(), key=lambda rater: rater != "consensus")
    rater = study.ratings.choose_rater(next(iter(raters), None))
    if recorded := study.priors.recorded(network.name):
        values = recorded.model_dump(include={"rater", "target", "failure"})
    else:
        values = {
            "rater": rater,
            "target": None if network.needs_input else default_target(network),
        }
    tab.call(
        "Priors and the reports",
        partial(study.priors.check_or_set, network=network.name),
        lambda check: tab.page("Priors", prior_blocks(check)),
        values=values,
        slow=True,
    )

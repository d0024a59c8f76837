"""The dialog that checks a network's priors against the reports, or sets them."""

from functools import partial

from hra.analyses import default_target
from hra.base import split_names
from hra.blocks import Block
from hra.ratings import prior_blocks
from hra.study import LEVELS
from tui.screens.form import Field, Values
from tui.screens.step_tab import StepTab

_USES = ("check", "record the check", "fit", "use directly")


def ask_priors(tab: StepTab) -> None:
    study, name = tab.study, tab.workspace.network
    raters = sorted(study.ratings.raters(), key=lambda rater: rater != "consensus")
    network, old = study.networks.get(name), study.priors.recorded(name)
    network.require_complete()
    study.ratings.choose_rater(next(iter(raters), None))
    uses = (
        "Fit moves the root priors until the model gives the reports' shares among failures. "
        "Using those shares directly overstates the priors, and needs a reason."
    )
    fields = [
        Field("use", "Do", "", uses, "choice", _USES),
        Field("target", "The failure", old.target if old else default_target(network)),
        Field("failure", "Tagged as", (old and old.failure) or "", "", "choice", ("any", *LEVELS)),
        Field("rater", "Rated by", old.rater if old else "", "", "choice", raters),
        Field("factors", "Only", hint="The factors to set. Empty takes all that have no parents."),
        Field("reason", "Reason"),
    ]

    def submit(values: Values) -> list[Block]:
        asked = (name, values["rater"], values["target"], values["failure"])
        if values["use"] in _USES[:2]:
            found = study.priors.check(*asked, values["use"] != "check", values["reason"])
        else:
            factors = split_names(values["factors"])
            found = study.priors.set(
                "fit" if values["use"] == "fit" else "direct", *asked, factors, values["reason"]
            )
        return list(prior_blocks(found))

    tab.ask("Priors and the reports", fields, submit, partial(tab.page, "Priors"), slow=True)

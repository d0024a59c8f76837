"""`hra structure` and `hra priors`: from the reports to a model."""

from typing import Annotated

import hra
from hra import judgments, network, ratings
from hra.base import Ask
from tui.cli.commands import Group, command
from tui.cli.options import Json
from tui.cli.output import note, say, show

commands = Group("structure", "From the factors to a proposed network.")

_NUMBERS = Ask("Arcs", "As listed.", argument=True, metavar="NO...")


@commands.command(
    calls=lambda: ratings.Structure.name_factors, example="plant.hra workload support"
)
def name(result: "hra.FactorAnalysis") -> None:
    """Name the factors of the recorded analysis, or else of the default one."""
    say(f"The factors of {result.source}:")
    for factor, scale in zip(result.names, result.scales, strict=True):
        say(f"{factor}: {', '.join(scale.variables)}")


@commands.command(calls=lambda: ratings.Structure.propose, example="plant.hra")
def show_(result: "ratings.Proposal", as_json: Json = False) -> None:
    """List the proposed arcs, each with its evidence and its verdict."""
    show(ratings.proposal_blocks(result), as_json, result.to_dict)


def _judging(how: "ratings.Judged", text: str, example: str) -> None:
    @commands.command(how, text, example=example)
    def judge(
        study: "hra.Study",
        numbers: Annotated[list[int] | None, _NUMBERS] = None,
        rest: Annotated[bool, Ask("The rest", "All that have no verdict.")] = False,
        data: "ratings.Data" = None,
        reason: str = "",
        as_json: Json = False,
    ) -> None:
        if bool(numbers) == rest:
            raise hra.HraError("Give the arcs' numbers from hra structure show, or else --rest.")
        proposal = study.structure.judge(numbers or None, how, data, reason)
        show(ratings.proposal_blocks(proposal), as_json, proposal.to_dict)


_judging("accept", "Accept arcs.", "plant.hra --rest")
_judging("reverse", "Accept links, running the other way.", "plant.hra 3")
_judging("reject", "Reject arcs.", 'plant.hra 7 --reason "an effect, not a cause"')
_judging("reopen", "Withdraw the verdict on arcs.", "plant.hra 7")


@commands.command(
    calls=lambda: ratings.Structure.build, example='plant.hra --name "From the factors"'
)
def build(study: "hra.Study", result: "network.NetworkAdded") -> None:
    """Add a dynamic network, with the factors' tables learnt from the ratings."""
    say(f"Added the network {result.name}.")
    note(*result.notes)
    if (spec := study.networks.spec(result.name)).slices:
        built = ratings.built_blocks(spec)
        questions = judgments.question_blocks(study.elicitation.open(result.name))
        show([*built, *questions])


@command(calls=lambda: ratings.Priors.check_or_set, example="plant.hra --target sa@9=lost")
def priors(result: "ratings.PriorCheck", as_json: Json = False) -> None:
    """Check a network against the shares among failures in the reports, or learn its tables."""
    show(ratings.prior_blocks(result), as_json, result.to_dict)

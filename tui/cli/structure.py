"""`hra structure` and `hra priors`: from the reports to a model."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

import hra
from tui.cli.commands import Group, command
from tui.cli.options import Author, Json, NetworkName, Rater, Reason, StudyPath, Target, unused
from tui.cli.output import note, say, show

if TYPE_CHECKING:
    from hra.ratings import Judged, Proposal

commands = Group("structure", "From the factors to a proposed network.")

Data = Annotated[
    str | None, Option("--rater", "--table", help="Whose ratings, or which recorded table.")
]


def _show(found: "Proposal", as_json: bool) -> None:
    from hra.ratings import proposal_blocks

    show(proposal_blocks(found), as_json, found.to_dict)


@commands.command(example="plant.hra workload support")
def name(
    path: StudyPath,
    names: Annotated[list[str], Argument(metavar="NAME...", help="For F1, F2 and so on.")],
    data: Data = None,
    author: Author = None,
    reason: Reason = "",
) -> None:
    """Name the factors of the recorded analysis, or else of the default one."""
    with hra.open_study(path, author) as study:
        found = study.structure.name_factors(names, data, reason)
    say(f"The factors of {found.source}:")
    for each, scale in zip(found.names, found.scales, strict=True):
        say(f"{each}: {', '.join(scale.variables)}")


@commands.command(example="plant.hra")
def show_(path: StudyPath, data: Data = None, as_json: Json = False) -> None:
    """List the proposed arcs, each with its evidence and its verdict."""
    with hra.open_study(path) as study:
        _show(study.structure.propose(data), as_json)


def _judging(how: "Judged", text: str, example: str) -> None:
    @commands.command(how, text, example=example)
    def judge(
        path: StudyPath,
        numbers: Annotated[list[int] | None, Argument(metavar="NO...", help="As listed.")] = None,
        rest: Annotated[bool, Option("--rest", help="All that have no verdict.")] = False,
        data: Data = None,
        author: Author = None,
        reason: Reason = "",
        as_json: Json = False,
    ) -> None:
        if bool(numbers) == rest:
            raise hra.HraError("Give the arcs' numbers from hra structure show, or else --rest.")
        with hra.open_study(path, author) as study:
            _show(study.structure.judge(numbers or None, how, data, reason), as_json)


_judging("accept", "Accept arcs.", "plant.hra --rest")
_judging("reverse", "Accept links, running the other way.", "plant.hra 3")
_judging("reject", "Reject arcs.", 'plant.hra 7 --reason "an effect, not a cause"')
_judging("reopen", "Withdraw the verdict on arcs.", "plant.hra 7")


@commands.command(example='plant.hra --name "From the factors"')
def build(
    path: StudyPath,
    network: Annotated[str, Option("--name", help="Of the new network.")] = "From the factors",
    replace: Annotated[bool, Option("--replace", help="Replace one of that name.")] = False,
    data: Data = None,
    author: Author = None,
    reason: Reason = "",
) -> None:
    """Add a network of the accepted arcs. Its tables then need input."""
    with hra.open_study(path, author) as study:
        added = study.structure.build(network, data, replace, reason)
    say(f"Added the network {added.name}.")
    note(*added.notes)


@command(example="plant.hra --target sa@9=lost")
def priors(
    path: StudyPath,
    target: Target = None,
    failure: Annotated[
        Literal["any", "perception", "comprehension", "projection"] | None,
        Option(help="Count the events with this tag.", show_default="any"),
    ] = None,
    use: Annotated[
        Literal["fit", "direct"] | None,
        Option(
            "--set", help="Set the root priors: fitted to the shares, or the shares themselves."
        ),
    ] = None,
    factors: Annotated[
        list[str] | None, Option("--factor", help="Set only this one. Repeatable.")
    ] = None,
    record: Annotated[bool, Option("--record", help="Put the check in the report.")] = False,
    rater: Rater = None,
    network: NetworkName = None,
    author: Author = None,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Check a network against the shares among failures in the reports, or set its priors."""
    from hra.ratings import prior_blocks

    if not use:
        unused("without --set", factor=factors)
    if not (use or record):
        unused("without --set or --record", reason=reason)
    with hra.open_study(path, author) as study:
        if use:
            found = study.priors.set(use, network, rater, target, failure, factors, reason)
        else:
            found = study.priors.check(network, rater, target, failure, record, reason)
    show(prior_blocks(found), as_json, found.to_dict)

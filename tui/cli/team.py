"""`hra team`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import hra.ratings
import hra.study
from hra.base import Ask
from tui.cli.commands import Group
from tui.cli.options import Json, Reason
from tui.cli.output import note, say, show

commands = Group("team", "Rate blind, merge, measure agreement, and reach consensus.")


@commands.command(
    calls=lambda: hra.study.Team.copy_for,
    doing="Copying",
    without=["ids"],
    example="plant.hra --rater rater-b -o rater-b.hra",
)
def copy(
    call: Callable[..., int],
    study: "hra.Study",
    rater: str,
    path: Path,
    search: Annotated[str, Ask(help='Only reports with these words or "phrases".')] = "",
    since: Annotated[str, Ask(help="From this date, as 2020 or 2020-03.")] = "",
    until: Annotated[str, Ask(help="Up to this date.")] = "",
    source: Annotated[str, Ask(help="From this format or file, as ASRS.")] = "",
    author: str | None = None,
) -> None:
    """Write a blind copy for one rater: a study or a workbook, with nobody else's ratings."""
    count = call(ids=study.reports.search(search, since, until, source))
    say(f"Wrote {path} with {count:,} report(s) for {rater}. Bring it back with: hra team merge")


@commands.command(
    calls=lambda: hra.study.Team.merge, doing="Merging", example="plant.hra rater-b.hra"
)
def merge(result: list[Any], as_json: Json = False) -> None:
    """Take in what was done in copies of the study. One undo takes it back."""
    show(hra.study.merge_blocks(result), as_json, lambda: [one.model_dump() for one in result])


@commands.command(calls=lambda: hra.study.Team.agreement, example="plant.hra")
def agreement(result: "hra.Agreement", as_json: Json = False) -> None:
    """Weighted kappa and Krippendorff's alpha for each factor, with intervals."""
    show(hra.ratings.agreement_blocks(result), as_json, result.to_dict)


@commands.command(example="plant.hra")
def queue(study: "hra.Study", as_json: Json = False) -> None:
    """List the decisions, and the open disagreements with the widest first."""
    cases, panel = study.team.disagreements(), study.ratings.panel()
    blocks = hra.ratings.consensus_blocks(cases, panel, study.team.is_convened, whole=True)
    show(blocks, as_json, lambda: [case.to_dict() for case in cases])


@commands.command(
    calls=lambda: hra.study.Team.settle,
    example='plant.hra EV-014 training 2 --reason "the drill was skipped"',
)
def settle(result: Any, study: "hra.Study", reason: Reason = "") -> None:
    """Record the meeting's decision, with its --reason. The raters' own ratings stay."""
    if len(set(result.originals.values())) == 1:
        note("Nobody disagreed on this. If it was a slip, take it back with: hra undo")
    originals = hra.ratings.values_text(result.originals)
    still_open = study.ratings.open_count()
    say(f"Settled as {result.value}, from {originals}. {still_open:,} remain open.")


@commands.command(calls=lambda: hra.study.Team.reopen, example="plant.hra EV-014 training")
def reopen() -> None:
    """Withdraw a decision."""
    say("The decision is withdrawn.")


@commands.command(
    calls=lambda: hra.study.Team.convene, example="plant.hra --rater rater-a --rater rater-b"
)
def convene(result: list[str]) -> None:
    """Form the rater "consensus", or change whose it is. The first decision does this too."""
    say(f"The consensus is that of {', '.join(result)}.")

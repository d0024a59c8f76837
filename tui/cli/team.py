"""`hra team`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import hra
from tui.cli.commands import Group
from tui.cli.options import (
    Author,
    Json,
    Reason,
    Search,
    Seed,
    Since,
    SourceName,
    StudyPath,
    Until,
)
from tui.cli.output import note, progress, say, show
from tui.paths import expanded

commands = Group("team", "Rate blind, merge, measure agreement, and reach consensus.")

Raters = Annotated[
    list[str] | None,
    Option("--rater", help="One of them. Repeatable.", show_default="all but a source's coders"),
]
ReportId = Annotated[str, Argument(help="Its id.")]
Item = Annotated[str, Argument(help="A factor, or failure.")]


@commands.command(example="plant.hra --rater rater-b -o rater-b.hra")
def copy(
    path: StudyPath,
    rater: Annotated[str, Option(help="Whom it is for.")],
    output: Annotated[Path, Option("--output", "-o", help="NAME.hra or NAME.xlsx.")],
    search: Search = "",
    since: Since = "",
    until: Until = "",
    source: SourceName = "",
    author: Author = None,
) -> None:
    """Write a blind copy for one rater: a study or a workbook, with nobody else's ratings."""
    with hra.open_study(path, author) as study, progress("Copying") as shown:
        ids = study.reports.search(search, since, until, source)
        count = study.team.copy_for(rater, output, ids, shown)
    say(f"Wrote {output} with {count:,} report(s) for {rater}. Bring it back with: hra team merge")


@commands.command(example="plant.hra rater-b.hra")
def merge(
    path: StudyPath,
    copies: Annotated[list[Path], Argument(metavar="COPY...", help="Studies or workbooks.")],
    conflicts: Annotated[
        Literal["stop", "copy", "here", "apart"],
        Option(help="Where both have changed one thing: which stands, or keep two raters apart."),
    ] = "stop",
    author: Author = None,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Take in what was done in copies of the study. One undo takes it back."""
    from hra.study import merge_blocks

    with hra.open_study(path, author) as study, progress("Merging") as shown:
        merges = study.team.merge(
            *expanded(copies), conflicts=conflicts, reason=reason, progress=shown
        )
    show(merge_blocks(merges), as_json, lambda: [each.model_dump() for each in merges])


@commands.command(example="plant.hra")
def agreement(
    path: StudyPath,
    raters: Raters = None,
    weights: Annotated[Literal["quadratic", "linear"], Option(help="Of kappa.")] = "quadratic",
    seed: Seed = 1,
    as_json: Json = False,
) -> None:
    """Weighted kappa and Krippendorff's alpha for each factor, with intervals."""
    from hra.ratings import agreement_blocks

    with hra.open_study(path) as study:
        found = study.team.agreement(raters, weights, seed)
    show(agreement_blocks(found), as_json, found.to_dict)


@commands.command(example="plant.hra")
def queue(path: StudyPath, as_json: Json = False) -> None:
    """List the decisions, and the open disagreements with the widest first."""
    from hra.ratings import consensus_blocks

    with hra.open_study(path) as study:
        every, panel = study.team.disagreements(), study.ratings.panel()
        blocks = consensus_blocks(every, panel, study.team.is_convened, whole=True)
    show(blocks, as_json, lambda: [each.to_dict() for each in every])


@commands.command(example='plant.hra EV-014 training 2 --reason "the drill was skipped"')
def settle(
    path: StudyPath,
    report: ReportId,
    factor: Item,
    grade: Annotated[str, Argument(help="0 to 5; for failure, its level.")],
    quote: Annotated[str | None, Option(help="The report's words that support it.")] = None,
    author: Author = None,
    reason: Reason = "",
) -> None:
    """Record the meeting's decision, with its --reason. The raters' own ratings stay."""
    from hra.ratings import values_text

    with hra.open_study(path, author) as study:
        made = study.team.settle(report, factor, grade, reason, quote)
        if len(set(made.originals.values())) == 1:
            note("Nobody disagreed on this. If it was a slip, take it back with: hra undo")
        say(
            f"Settled as {made.value}, from {values_text(made.originals)}. "
            f"{sum(d.is_open for d in study.team.disagreements()):,} remain open."
        )


@commands.command(example="plant.hra EV-014 training")
def reopen(
    path: StudyPath, report: ReportId, factor: Item, author: Author = None, reason: Reason = ""
) -> None:
    """Withdraw a decision."""
    with hra.open_study(path, author) as study:
        study.team.reopen(report, factor, reason)
    say("The decision is withdrawn.")


@commands.command(example="plant.hra --rater rater-a --rater rater-b")
def convene(
    path: StudyPath, raters: Raters = None, author: Author = None, reason: Reason = ""
) -> None:
    """Form the rater "consensus", or change whose it is. The first decision does this too."""
    with hra.open_study(path, author) as study:
        say(f"The consensus is that of {', '.join(study.team.convene(raters, reason))}.")

"""`hra reports`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import hra
from tui.cli.commands import Group
from tui.cli.options import (
    Author,
    Encoding,
    Graded,
    Json,
    LayoutOptions,
    Reason,
    Search,
    Seed,
    Sheet,
    Since,
    SourceName,
    Status,
    StudyPath,
    Top,
    Until,
    unused,
)
from tui.cli.output import note, progress, say, show
from tui.paths import expanded

commands = Group("reports", "Import, search and read event reports.")

Ids = Annotated[list[str], Argument(metavar="REPORT...", help="Their ids.")]


@commands.command(
    example=("plant.hra asrs-export.csv", "plant.hra events.xlsx --id Number --text Narrative")
)
def import_(
    path: StudyPath,
    files: Annotated[
        list[Path],
        Argument(
            metavar="FILE...",
            help="ASRS or NRC exports, tables, PDF, Word and text files, or folders of them.",
        ),
    ],
    rows: LayoutOptions,
    id_column: Annotated[str | None, Option("--id", metavar="COL", help="The id column.")] = None,
    text: Annotated[str | None, Option(metavar="COL", help="The text column.")] = None,
    title: Annotated[str | None, Option(metavar="COL", help="The title column.")] = None,
    date: Annotated[str | None, Option(metavar="COL", help="The date column.")] = None,
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None, Option(help="For dates such as 01/02/2020.")
    ] = None,
    prefix: Annotated[str, Option(help="Put before every id.", show_default=False)] = "",
    no_codes: Annotated[
        bool, Option("--no-codes", help="Do not enter a source's own codes as a rater.")
    ] = False,
    preview: Annotated[
        bool, Option("--preview", help="Only show how the files would be read.")
    ] = False,
    skip_unreadable: Annotated[
        bool, Option("--skip-unreadable", help="Import the other files, and name these.")
    ] = False,
    encoding: Encoding = None,
    sheet: Sheet = None,
    author: Author = None,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Import reports. Columns named id, title, date and text need no option."""
    from hra.ratings import Reading, imported_report_blocks, preview_blocks

    files = expanded(files)
    if preview:
        how = Reading(
            id_column, title, date, text, date_order, prefix, encoding, sheet, rows.layout
        )
        found = [hra.preview_reports(each, how) for each in files]
        blocks = [block for each in found for block in preview_blocks(each)]
        show(blocks, as_json, lambda: [each.to_dict() for each in found])
        return
    with hra.open_study(path, author) as study, progress("Importing") as shown:
        result = study.reports.import_files(
            *files,
            id_column=id_column,
            text_column=text,
            title_column=title,
            date_column=date,
            date_order=date_order,
            prefix=prefix,
            codes=not no_codes,
            encoding=encoding,
            sheet=sheet,
            skip_unreadable=skip_unreadable,
            reason=reason,
            progress=shown,
            layout=rows.layout,
        )
    show(imported_report_blocks(result), as_json, lambda: asdict(result))


@commands.command(example="plant.hra --search diesel --since 2015 --status unrated")
def list_(
    path: StudyPath,
    search: Search = "",
    since: Since = "",
    until: Until = "",
    source: SourceName = "",
    ratings: Graded = None,
    status: Status = "",
    rater: Annotated[
        str | None, Option(help="Whose ratings and status.", show_default="anyone's")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the reports, or those that a search or a filter finds."""
    with hra.open_study(path) as study:
        rater = rater and study.ratings.choose_rater(rater)
        wanted = hra.Filter(search, since, until, source, tuple(ratings or ()), status, rater)
        reports = list(map(study.reports.get, study.select(wanted)))
        excluded = study.reports.out_of_scope()
    if as_json:
        show(
            [], True, lambda: [r.model_dump() | {"out_of_scope": r.id in excluded} for r in reports]
        )
        return
    for report in reports:
        say(
            f"{report.id}  {report.date:10}  "
            f"{'[out of scope] ' * (report.id in excluded)}{report.heading}"
        )


@commands.command(example="plant.hra EV-014")
def show_(
    path: StudyPath, report: Annotated[str, Argument(help="Its id.")], as_json: Json = False
) -> None:
    """Show one report with all its ratings."""
    from hra.ratings import report_blocks

    with hra.open_study(path) as study:
        found, exclusion = study.reports.get(report), study.reports.exclusion(report)
        every = (study.ratings.get(report, rater) for rater in study.ratings.raters())
        ratings = [rating for rating in every if rating.marks or rating.failure]
    more = {"ratings": [r.model_dump() for r in ratings], "out_of_scope": exclusion is not None}
    show(report_blocks(found, ratings, exclusion), as_json, lambda: found.model_dump() | more)


@commands.command(example='plant.hra EV-021 --reason "no human action"')
def exclude(path: StudyPath, reports: Ids, author: Author = None, reason: Reason = "") -> None:
    """Mark reports as out of scope, with a reason. No statistic counts them."""
    with hra.open_study(path, author) as study:
        study.reports.exclude(reports, reason)
        say(f"{len(study.reports.excluded()):,} event(s) are out of scope.")


@commands.command(example="plant.hra EV-021")
def include(path: StudyPath, reports: Ids, author: Author = None, reason: Reason = "") -> None:
    """Put reports back in scope."""
    with hra.open_study(path, author) as study:
        study.reports.include(reports, reason)
        say(f"{len(study.reports.excluded()):,} event(s) are out of scope.")


@commands.command(example="plant.hra --report EV-014")
def suggest(
    path: StudyPath,
    report: Annotated[
        str | None, Option(metavar="ID", help="Only this one, with the sentences that say so.")
    ] = None,
    rater: Annotated[
        str | None, Option(help="Learn from this rater, for what they have not rated.")
    ] = None,
    quality: Annotated[
        bool, Option("--quality", help="Only their cross-validated quality.")
    ] = False,
    queue: Annotated[bool, Option("--queue", help="Order by what would teach most.")] = False,
    top: Top = 15,
    seed: Seed = 1,
    as_json: Json = False,
) -> None:
    """For unrated reports, the probability that each factor is adverse. It stores nothing."""
    from hra.ratings import likeliest_table, quality_blocks, suggestion_table

    if report:
        unused("with --report", quality=quality, queue=queue)
    elif quality:
        unused("with --quality", queue=queue)
    with hra.open_study(path) as study, progress("Learning") as shown:
        one = report and study.reports.get(report)
        suggester = study.suggestions.learn(rater, seed, shown)
        blocks = list(quality_blocks(suggester))
        data: object = {factor: asdict(each) for factor, each in suggester.quality.items()}
        if one:
            found = suggester.suggest(one)
            blocks.append(suggestion_table(one.id, found))
            data = {factor: asdict(each) for factor, each in found.items()}
        elif not quality:
            ids = study.select(hra.Filter(status="unrated", rater=rater))
            ids = study.suggestions.queue(suggester, ids) if queue else ids
            data = every = study.suggestions.probabilities(suggester, ids, shown)
            blocks.append(likeliest_table(every, top))
            if silent := len(ids) - len(every):
                note(f"{silent:,} unrated report(s) have no text, and get no suggestion.")
    show(blocks, as_json, lambda: data)

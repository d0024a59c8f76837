"""`hra reports`."""

from dataclasses import asdict, replace
from typing import Annotated

import hra
from hra import ratings
from hra.base import Ask
from tui.cli.commands import Group
from tui.cli.options import Json, StudyPath, Top, unused
from tui.cli.output import note, progress, say, show

commands = Group("reports", "Import, search and read event reports.")

Ids = Annotated[list[str], Ask("Reports", "Their ids.", metavar="REPORT...")]
_ONE = Ask("Report", "Only this one, with the sentences that say so.", metavar="ID")
_TEACHER = Ask("Rater", "Learn from this rater, for what they have not rated.")


@commands.command(
    example=("plant.hra asrs-export.csv", "plant.hra events.xlsx --id Number --text Narrative")
)
def import_(
    path: StudyPath,
    files: "ratings.ReportPaths",
    how: "ratings.ReportReading",
    preview: Annotated[bool, Ask("Preview", "Only show how the files would be read.")] = False,
    author: str | None = None,
    reason: str = "",
    as_json: Json = False,
) -> None:
    """Import reports. Columns named id, title, date and text need no option."""
    if preview:
        previews = [hra.preview_reports(file, how) for file in files]
        blocks = [block for one in previews for block in ratings.preview_blocks(one)]
        show(blocks, as_json, lambda: [one.to_dict() for one in previews])
        return
    with hra.open_study(path, author) as study, progress("Importing") as shown:
        result = study.reports.import_as(files, how, reason, shown)
    show(ratings.imported_report_blocks(result), as_json, lambda: asdict(result))


@commands.command(example="plant.hra --search diesel --since 2015 --status unrated")
def list_(study: "hra.Study", wanted: "hra.Filter", as_json: Json = False) -> None:
    """List the reports, or those that a search or a filter finds."""
    wanted = replace(wanted, rater=wanted.rater and study.ratings.choose_rater(wanted.rater))
    reports = list(map(study.reports.get, study.select(wanted)))
    excluded = study.reports.out_of_scope()
    if as_json:
        rows = [report.model_dump() | {"out_of_scope": report.id in excluded} for report in reports]
        show([], as_json, lambda: rows)
        return
    for report in reports:
        scope = "[out of scope] " if report.id in excluded else ""
        say(f"{report.id}  {report.date:10}  {scope}{report.heading}")


@commands.command(example="plant.hra EV-014")
def show_(study: "hra.Study", report: "ratings.ReportId", as_json: Json = False) -> None:
    """Show one report with all its ratings."""
    stored, exclusion = study.reports.get(report), study.reports.exclusion(report)
    every = (study.ratings.get(report, rater) for rater in study.ratings.raters())
    given = [rating for rating in every if rating.marks or rating.failure]
    more = {"ratings": [r.model_dump() for r in given], "out_of_scope": exclusion is not None}
    blocks = ratings.report_blocks(stored, given, exclusion)
    show(blocks, as_json, lambda: stored.model_dump() | more)


@commands.command(example='plant.hra EV-021 --reason "no human action"')
def exclude(study: "hra.Study", reports: Ids, reason: str = "") -> None:
    """Mark reports as out of scope, with a reason. No statistic counts them."""
    study.reports.exclude(reports, reason)
    say(f"{len(study.reports.excluded()):,} event(s) are out of scope.")


@commands.command(example="plant.hra EV-021")
def include(study: "hra.Study", reports: Ids, reason: str = "") -> None:
    """Put reports back in scope."""
    study.reports.include(reports, reason)
    say(f"{len(study.reports.excluded()):,} event(s) are out of scope.")


@commands.command(example="plant.hra --report EV-014")
def suggest(
    study: "hra.Study",
    report: Annotated[str | None, _ONE] = None,
    rater: Annotated[str | None, _TEACHER] = None,
    quality: Annotated[bool, Ask("Quality", "Only their cross-validated quality.")] = False,
    queue: Annotated[bool, Ask("Queue", "Order by what would teach most.")] = False,
    top: Top = 15,
    seed: int = 1,
    as_json: Json = False,
) -> None:
    """For unrated reports, the probability that each factor is adverse. It stores nothing."""
    if report:
        unused("with --report", quality=quality, queue=queue)
    elif quality:
        unused("with --quality", queue=queue)
    one = report and study.reports.get(report)
    with progress("Learning") as shown:
        suggester = study.suggestions.learn(rater, seed, shown)
        blocks = list(ratings.quality_blocks(suggester))
        data: object = {factor: asdict(scores) for factor, scores in suggester.quality.items()}
        if one:
            suggestions = suggester.suggest(one)
            blocks.append(ratings.suggestion_table(one.id, suggestions))
            data = {factor: asdict(suggestion) for factor, suggestion in suggestions.items()}
        elif not quality:
            ids = study.select(hra.Filter(status="unrated", rater=rater))
            ids = study.suggestions.queue(suggester, ids) if queue else ids
            data = by_report = study.suggestions.probabilities(suggester, ids, shown)
            blocks.append(ratings.likeliest_table(by_report, top))
            if silent := len(ids) - len(by_report):
                note(f"{silent:,} unrated report(s) have no text, and get no suggestion.")
    show(blocks, as_json, lambda: data)

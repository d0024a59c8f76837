"""`hra ratings`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import hra
from tui.cli.commands import Group
from tui.cli.options import (
    Author,
    Encoding,
    Json,
    LayoutOptions,
    Rater,
    Reason,
    Sheet,
    StudyPath,
    unused,
)
from tui.cli.output import note, say, show

commands = Group("ratings", "Rate reports on the factors, from 1 (very poor) to 5.")

Own = Annotated[
    str | None, Option(help="Whose rating.", show_default="a blind copy's rater, or the author")
]


def _say(rating: "hra.Rating") -> None:
    marks = [f"{factor} {mark.grade}" for factor, mark in rating.marks.items()]
    marks += [f"failure {rating.failure}"] if rating.failure else []
    say(f"{rating.report} by {rating.rater}: {', '.join(marks) or 'not rated'}")


@commands.command(example="plant.hra rater-a.csv")
def import_(
    path: StudyPath,
    table: Annotated[Path, Argument(help="An id column, then a column for each factor.")],
    rows: LayoutOptions,
    rater: Annotated[
        str | None, Option(help="Whose ratings.", show_default="the file's stem")
    ] = None,
    reverse: Annotated[
        str | None, Option(metavar="A,B", help="Columns in which 5 is the worst.")
    ] = None,
    id_column: Annotated[str | None, Option("--id", metavar="COL", help="The id column.")] = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    author: Author = None,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Import ratings. 0 is not mentioned, and blank not yet rated."""
    from hra.base import split_names
    from hra.ratings import imported_rating_blocks

    with hra.open_study(path, author) as study:
        result = study.ratings.import_table(
            table, rater, split_names(reverse), encoding, sheet, reason, id_column, rows.layout
        )
    show(imported_rating_blocks(result), as_json, lambda: asdict(result))


@commands.command(example='plant.hra EV-014 procedures 2 --quote "step 4.2 did not name the train"')
def set_(
    path: StudyPath,
    report: Annotated[str, Argument(help="Its id.")],
    factor: str,
    grade: Annotated[str, Argument(help="1 to 5, 0 for not mentioned, or none to clear it.")],
    quote: Annotated[str | None, Option(help="The report's words that support it.")] = None,
    rater: Own = None,
    author: Author = None,
    reason: Reason = "",
) -> None:
    """Rate one factor of one report."""
    if grade == "none":
        unused("when a grade is cleared", quote=quote)
    with hra.open_study(path, author) as study:
        raters = study.ratings.raters()
        rating = study.ratings.rate(
            report, factor, None if grade == "none" else grade, quote, rater, reason
        )
    _say(rating)
    if raters and rating.rater not in raters:
        note(f"{rating.rater} is a new rater. To correct one of {', '.join(raters)}, give --rater.")


@commands.command(example="plant.hra --rater rater-a")
def list_(path: StudyPath, rater: Rater = None, as_json: Json = False) -> None:
    """Count one rater's grades. JSON holds every rating."""
    from hra.ratings import rater_blocks

    with hra.open_study(path) as study:
        rater = study.ratings.choose_rater(rater)
        blocks = rater_blocks(
            rater, [*study.ratings.by_event(rater).values()], study.ratings.taxonomy
        )
        ratings = study.ratings.by(rater).values()
    show(blocks, as_json, lambda: [rating.model_dump() for rating in ratings])


@commands.command(example="plant.hra EV-014 comprehension")
def tag(
    path: StudyPath,
    report: Annotated[str, Argument(help="Its id.")],
    failure: Annotated[
        str, Argument(help="perception, comprehension, projection, unspecified, none, or clear.")
    ],
    rater: Own = None,
    author: Author = None,
    reason: Reason = "",
) -> None:
    """Tag a report with the level at which awareness failed."""
    with hra.open_study(path, author) as study:
        _say(study.ratings.tag(report, None if failure == "clear" else failure, rater, reason))


@commands.command(example="plant.hra EV-014 training 2")
def accept(
    path: StudyPath,
    report: Annotated[str, Argument(help="Its id.")],
    factor: str,
    grade: Annotated[str, Argument(help="1, 2, or adverse for no grade.")] = "adverse",
    rater: Own = None,
    author: Author = None,
    reason: Reason = "",
) -> None:
    """Accept the suggestion that a factor is adverse. The rating keeps that it was suggested."""
    with hra.open_study(path, author) as study:
        suggestions = study.suggestions
        _say(suggestions.accept(suggestions.learn(), report, factor, grade, rater, reason))


@commands.command(example="plant.hra")
def trends(path: StudyPath, rater: Rater = None, as_json: Json = False) -> None:
    """How often each factor is adverse, by year."""
    from hra.ratings import trend_blocks

    with hra.open_study(path) as study:
        found = study.analyses.trends(rater)
    show(trend_blocks(found), as_json, found.to_dict)

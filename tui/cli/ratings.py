"""`hra ratings`."""

from dataclasses import asdict
from typing import Annotated

import hra
from hra import ratings
from hra.base import Ask
from tui.cli.commands import Group
from tui.cli.options import Json, unused
from tui.cli.output import note, say, show

commands = Group("ratings", "Rate reports on the factors, from 1 (very poor) to 5.")

Factor = Annotated[str, Ask("Factor", "Its id or its label.")]
_UNGRADED = Ask("Grade", "1, 2, or adverse for no grade.", argument=True)


def _say(rating: "hra.Rating") -> None:
    marks = [f"{factor} {mark.grade}" for factor, mark in rating.marks.items()]
    marks += [f"failure {rating.failure}"] if rating.failure else []
    say(f"{rating.report} by {rating.rater}: {', '.join(marks) or 'not rated'}")


@commands.command(calls=lambda: ratings.Ratings.import_table, example="plant.hra rater-a.csv")
def import_(result: "ratings.RatingsImported", as_json: Json = False) -> None:
    """Import ratings. 0 is not mentioned, and blank not yet rated."""
    show(ratings.imported_rating_blocks(result), as_json, lambda: asdict(result))


@commands.command(example='plant.hra EV-014 procedures 2 --quote "step 4.2 did not name the train"')
def set_(
    study: "hra.Study",
    report: "ratings.ReportId",
    factor: Factor,
    grade: Annotated[str, Ask("Grade", "1 to 5, 0 for not mentioned, or none to clear it.")],
    quote: Annotated[str | None, Ask("Quotation", "The report's words that support it.")] = None,
    rater: "ratings.Writer" = None,
    reason: str = "",
) -> None:
    """Rate one factor of one report."""
    if grade == "none":
        unused("when a grade is cleared", quote=quote)
    raters, value = study.ratings.raters(), None if grade == "none" else grade
    _say(rating := study.ratings.rate(report, factor, value, quote, rater, reason))
    if raters and rating.rater not in raters:
        note(f"{rating.rater} is a new rater. To correct one of {', '.join(raters)}, give --rater.")


@commands.command(example="plant.hra --rater rater-a")
def list_(study: "hra.Study", rater: "ratings.Rater" = None, as_json: Json = False) -> None:
    """Count one rater's grades. JSON holds every rating."""
    rater = study.ratings.choose_rater(rater)
    counted = list(study.ratings.by_event(rater).values())
    blocks = ratings.rater_blocks(rater, counted, study.ratings.taxonomy)
    show(blocks, as_json, lambda: [r.model_dump() for r in study.ratings.by(rater).values()])


@commands.command(calls=lambda: ratings.Ratings.tag, example="plant.hra EV-014 comprehension")
def tag(result: "hra.Rating") -> None:
    """Tag a report with the level at which awareness failed."""
    _say(result)


@commands.command(example="plant.hra EV-014 training 2")
def accept(
    study: "hra.Study",
    report: "ratings.ReportId",
    factor: Factor,
    grade: Annotated[str, _UNGRADED] = "adverse",
    rater: "ratings.Writer" = None,
    reason: str = "",
) -> None:
    """Accept the suggestion that a factor is adverse. The rating keeps that it was suggested."""
    _say(study.suggestions.accept(study.suggestions.learn(), report, factor, grade, rater, reason))


@commands.command(example="plant.hra")
def trends(study: "hra.Study", rater: "ratings.Rater" = None, as_json: Json = False) -> None:
    """How often each factor is adverse, by year."""
    by_year = study.analyses.trends(rater)
    show(ratings.trend_blocks(by_year), as_json, by_year.to_dict)

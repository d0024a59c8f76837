"""`hra factor`."""

from pathlib import Path
from typing import Annotated, Any

import hra
from hra import ratings, report
from hra.base import Ask
from tui.cli.commands import command
from tui.cli.options import Json, unused
from tui.cli.output import note, show

_DATA = Ask("Data", "A study's ratings, or any table of numbers.", metavar="STUDY|TABLE")
_TABLE = Ask("Table", "With a study: analyse this table, and not its ratings.")
_FIGURES = Ask(
    "Figures",
    "Write the three figures there, as SVG.",
    metavar="FOLDER",
    output=lambda folder: report.figure_files(folder),
)


@command(example=("plant.hra --record", "survey.csv --columns a,b,c,d --factors 2"))
def factor(
    path: Annotated[Path, _DATA],
    options: "ratings.FactorOptions",
    layout: "hra.Layout",
    rater: "ratings.Rater" = None,
    table: Annotated[Path | None, _TABLE] = None,
    record: Annotated[bool, Ask("Record", "Record it in the study, for the report.")] = False,
    output: Annotated[
        Path | None, Ask(help="Write every table, and the scores, to a workbook.")
    ] = None,
    figures: Annotated[Path | None, _FIGURES] = None,
    encoding: str | None = None,
    sheet: str | None = None,
    author: str | None = None,
    reason: str = "",
    as_json: Json = False,
) -> None:
    """Correlations, KMO, Bartlett, rotated factors, scores and alpha."""
    how: dict[str, Any] = vars(options) | {"encoding": encoding, "sheet": sheet, "layout": layout}
    if not record:
        unused("without --record", reason=reason)
    if hra.is_study(path):
        if table:
            unused("with --table", rater=rater)
        else:
            stated = vars(layout) | {"encoding": encoding, "sheet": sheet}
            unused("on a study's ratings", **stated)
        with hra.open_study(path, author) as study:
            result = study.analyses.factor(rater, table=table, record=record, reason=reason, **how)
    elif rater or record or table:
        raise hra.HraError(
            "--rater, --record and --table need a study, "
            "as in: hra factor STUDY --table TABLE --record"
        )
    else:
        result = hra.factor_table(path, **how)
    written = [report.export_factors(result, output, [path, table or path])] if output else []
    written += report.export_figures(result, figures) if figures else []
    note(*(f"Wrote {file}." for file in written))
    show(ratings.factor_blocks(result), as_json, result.to_dict)

"""`hra factor`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import hra
from hra.base import Ask
from tui.cli.commands import command
from tui.cli.options import Author, Encoding, Json, LayoutOptions, Rater, Reason, Sheet, unused
from tui.cli.output import note, show


def _figures(folder: Path) -> list[Path]:
    from hra.report import figure_files

    return figure_files(folder)


@command(example=("plant.hra --record", "survey.csv --columns a,b,c,d --factors 2"))
def factor(
    path: Annotated[
        Path, Argument(metavar="STUDY|TABLE", help="A study's ratings, or any table of numbers.")
    ],
    rows: LayoutOptions,
    columns: Annotated[
        str | None, Option(metavar="A,B", help="Which variables.", show_default="all")
    ] = None,
    factors: Annotated[
        int | None, Option(help="How many to keep.", show_default="eigenvalues above 1")
    ] = None,
    rater: Rater = None,
    coding: Annotated[
        Literal["grades", "adverse", "zero"] | None,
        Option(help="Not mentioned is missing (grades), not adverse (adverse), or 0 (zero)."),
    ] = None,
    correlation: Annotated[Literal["pearson", "spearman", "polychoric"], Option()] = "pearson",
    extraction: Annotated[
        Literal["components", "axis", "likelihood"],
        Option(help="Principal components, principal axes, or maximum likelihood."),
    ] = "components",
    rotation: Annotated[Literal["varimax", "promax", "oblimin", "none"], Option()] = "varimax",
    seed: Annotated[int, Option(min=0, help="For parallel analysis.")] = 1,
    record: Annotated[
        bool, Option("--record", help="Record it in the study, for the report.")
    ] = False,
    table: Annotated[
        Path | None, Option(help="With a study: analyse this table, and not its ratings.")
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Write every table, and the scores, to a workbook."),
    ] = None,
    figures: Annotated[
        Path | None,
        Ask("Figures", "Write the three figures there, as SVG.", metavar="FOLDER", output=_figures),
    ] = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    author: Author = None,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Correlations, KMO, Bartlett, rotated factors, scores and alpha."""
    from hra.base import split_names
    from hra.ratings import factor_blocks

    names = split_names(columns)
    method = {"correlation": correlation, "extraction": extraction, "rotation": rotation}
    if not record:
        unused("without --record", reason=reason)
    if hra.is_study(path):
        if table:
            unused("with --table", rater=rater)
        else:
            unused("on a study's ratings", encoding=encoding, sheet=sheet)
            rows.unused("on a study's ratings")
        with hra.open_study(path, author) as study:
            result = study.analyses.factor(
                rater,
                names,
                factors,
                coding,
                seed,
                table,
                encoding,
                sheet,
                record,
                reason,
                layout=rows.layout,
                **method,
            )
    elif rater or record or table:
        raise hra.HraError(
            "--rater, --record and --table need a study, as in: hra factor STUDY --table TABLE "
            "--record"
        )
    else:
        result = hra.factor_table(
            path, names, factors, coding, seed, encoding, sheet, layout=rows.layout, **method
        )
    if output or figures:
        from hra.report import export_factors, export_figures

        written = [export_factors(result, output, [path, table or path])] if output else []
        note(
            *(
                f"Wrote {each}."
                for each in written + (export_figures(result, figures) if figures else [])
            )
        )
    show(factor_blocks(result), as_json, result.to_dict)

"""`hra taxonomy`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import hra
from tui.cli.commands import Group
from tui.cli.options import Author, Encoding, Json, LayoutOptions, Reason, Sheet, StudyPath
from tui.cli.output import note, say, show

commands = Group("taxonomy", "The factors that reports are rated on.")


@commands.command(example="plant.hra")
def show_(path: StudyPath, as_json: Json = False) -> None:
    """Show the factors, and what each grade means."""
    from hra.ratings import scale_table

    with hra.open_study(path) as study:
        taxonomy = study.taxonomy.get()
    show([scale_table(taxonomy)], as_json, taxonomy.model_dump)


@commands.command(example="plant.hra spar-h")
def use(
    path: StudyPath,
    taxonomy: Annotated[str, Argument(help="eleven, spar-h, a YAML file or a table.")],
    rows: LayoutOptions,
    encoding: Encoding = None,
    sheet: Sheet = None,
    author: Author = None,
    reason: Reason = "",
) -> None:
    """Change the factors. One that a person has rated must stay."""
    with hra.open_study(path, author) as study:
        note(*study.taxonomy.use(taxonomy, reason, encoding, sheet, rows.layout))
        say(f"The factors are: {', '.join(study.taxonomy.get().ids)}.")


@commands.command(example="plant.hra -o own.yaml")
def export(
    path: StudyPath, output: Annotated[Path, Option("--output", "-o", help="A YAML file.")]
) -> None:
    """Write the taxonomy, to edit it or to use it in another study."""
    with hra.open_study(path) as study:
        say(f"Wrote {study.taxonomy.export(output)}.")


@commands.command(example="plant.hra --map Confusion=complexity")
def codes(
    path: StudyPath,
    changes: Annotated[
        list[str] | None,
        Option(
            "--map",
            metavar="CODE=FACTOR",
            help="As Confusion=complexity; Fatigue= unmaps. Repeatable.",
        ),
    ] = None,
    author: Author = None,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Show or change how the codes of ASRS and the NRC enter as ratings."""
    from hra.base import split_pairs
    from hra.ratings import code_table

    with hra.open_study(path, author) as study:
        if changes:
            pairs = split_pairs(";".join(changes), "Confusion=complexity")
            note(*study.taxonomy.map_codes(pairs, reason))
        code_map = study.taxonomy.get().code_map
    show([code_table(code_map)], as_json, lambda: code_map)

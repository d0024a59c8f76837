"""`hra taxonomy`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import hra
from tui.cli.options import Author, Encoding, Json, LayoutOptions, Reason, Sheet, StudyPath
from tui.cli.output import note, say, show
from tui.cli.sharing import shares

commands = Typer(help="The factors that reports are rated on.", no_args_is_help=True)


@commands.command("show")
def show_(path: StudyPath, as_json: Json = False) -> None:
    """Show the factors, and what each grade means."""
    from hra.ratings import scale_table

    with hra.open_study(path) as study:
        taxonomy = study.taxonomy.get()
    show([scale_table(taxonomy)], as_json, taxonomy.model_dump)


@shares(commands)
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


@commands.command()
def export(
    path: StudyPath, output: Annotated[Path, Option("--output", "-o", help="A YAML file.")]
) -> None:
    """Write the taxonomy, to edit it or to use it in another study."""
    with hra.open_study(path) as study:
        say(f"Wrote {study.taxonomy.export(output)}.")


@commands.command()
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

"""`hra taxonomy`."""

from pathlib import Path
from typing import Annotated

import hra
from hra import ratings
from hra.base import Ask, split_pairs
from tui.cli.commands import Group
from tui.cli.options import Json
from tui.cli.output import note, say, show

commands = Group("taxonomy", "The factors that reports are rated on.")

_MAP = Ask("Map", "As Confusion=complexity; Fatigue= unmaps.", flag="--map", metavar="CODE=FACTOR")


@commands.command(example="plant.hra")
def show_(study: "hra.Study", as_json: Json = False) -> None:
    """Show the factors, and what each grade means."""
    taxonomy = study.taxonomy.get()
    show([ratings.scale_table(taxonomy)], as_json, taxonomy.model_dump)


@commands.command(calls=lambda: ratings.Taxonomies.use, example="plant.hra spar-h")
def use(result: list[str], study: "hra.Study") -> None:
    """Change the factors. One that a person has rated must stay."""
    note(*result)
    say(f"The factors are: {', '.join(study.taxonomy.get().ids)}.")


@commands.command(calls=lambda: ratings.Taxonomies.export, example="plant.hra -o own.yaml")
def export(result: Path) -> None:
    """Write the taxonomy, to edit it or to use it in another study."""
    say(f"Wrote {result}.")


@commands.command(example="plant.hra --map Confusion=complexity")
def codes(
    study: "hra.Study",
    changes: Annotated[list[str] | None, _MAP] = None,
    reason: str = "",
    as_json: Json = False,
) -> None:
    """Show or change how the codes of ASRS and the NRC enter as ratings."""
    if changes:
        pairs = split_pairs(";".join(changes), "Confusion=complexity")
        note(*study.taxonomy.map_codes(pairs, reason))
    code_map = study.taxonomy.get().code_map
    show([ratings.code_table(code_map)], as_json, lambda: code_map)

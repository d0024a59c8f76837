"""The `hra network` commands that say how a table is made."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import hra.model
import hra.network
from hra.base import Ask, split_pairs
from tui.cli.commands import Group
from tui.cli.editing import Editing, NetworkSource
from tui.cli.options import Given, Json, Transition, unused
from tui.cli.output import show

commands = Group()

Spread = Annotated[str, Ask(help='"error factor 3", "sample size 20", "1 to 4" or none.')]


@commands.command(
    calls=lambda: hra.model.fields_of_all_recipes(),
    example='plant.hra sa anchored --weights "training=3, stress=2" --best 0.001 --worst 0.5',
)
def recipe(
    edit: Editing,
    node: "hra.model.NodeName",
    method: "hra.model.RecipeKey",
    result: object,
    layout: "hra.Layout",
    file: Annotated[Path | None, Ask(help="table: a spreadsheet, headed by its states.")] = None,
    source: Annotated[str, Ask(help="Where the numbers come from.")] = "",
    transition: Transition = False,
    encoding: str | None = None,
    sheet: str | None = None,
) -> None:
    """Choose how a node's table is made. What is not given stays as it is.

    Rows are typed as "0.9 0.1; 0.2 0.8", the last parent changing fastest. weighted_sum and
    noisy_max have a row for each state of each parent, and noisy_max then the leak.
    """
    typed = vars(result)
    if file and (method != "table" or any(typed.values())):
        raise hra.HraError("--file holds a whole table. Use it alone, with the method table.")
    if not file:
        laid_out = {name: list(entries) for name, entries in vars(layout).items()}
        unused("without --file", encoding=encoding, sheet=sheet, **laid_out)

    def change(network: "hra.Network") -> "hra.Network":
        table = network.table_spec(node, transition)
        if file:
            stated = hra.model.recipe_from_file(table, file, source, encoding, sheet, layout)
        else:
            stated = hra.model.amend_recipe(table, method, typed, source)
        return network.set_recipe(node, stated, transition)

    edit(change)


@commands.command(example="plant.hra stress")
def choose_r(source: NetworkSource, node: "hra.model.NodeName", as_json: Json = False) -> None:
    """Show what each choice of R would say of a node."""
    table = source.read().table_spec(node)
    show(hra.network.r_blocks(table), as_json, lambda: [*map(vars, hra.network.r_choices(table))])


@commands.command(
    example='plant.hra sa --given training=poor --row "0.9 0.1" --reason "seen in drills"'
)
def override(
    edit: Editing,
    node: "hra.model.NodeName",
    given: Given = "",
    row: Annotated[str, Ask(help='A probability for each state, as "0.9 0.1".')] = "",
    remove: Annotated[bool, Ask(help="Take that override away.")] = False,
    transition: Transition = False,
) -> None:
    """Fix the rows in which the parents have these states, whatever the recipe gives.

    The --reason stands in the report.
    """
    if remove == bool(row):
        raise hra.HraError("Give the probabilities with --row, or else --remove.")
    where, numbers = split_pairs(given, "training=poor"), hra.model.split_row(row) if row else None
    edit(lambda network: network.override(node, where, numbers, edit.reason, transition))


@dataclass
class Spreads:
    weights: Annotated[str, Ask(help="An error factor, a sample size, experts or fixed.")] = ""
    r: Spread = ""
    best: Spread = ""
    nominal: Spread = ""
    worst: Spread = ""
    table: Annotated[str, Ask(help='As the others; also as "error factor 3 on STATE".')] = ""


@commands.command(example='plant.hra sa --best "error factor 10"')
def uncertainty(
    edit: Editing, node: "hra.model.NodeName", spreads: Spreads, transition: Transition = False
) -> None:
    """Say how uncertain the inputs of a node's table are."""
    if not (typed := {key: text for key, text in vars(spreads).items() if text}):
        raise hra.HraError('Give a spread, as --best "error factor 3".')
    edit(lambda network: network.set_uncertainty(node, typed, transition))

"""The `hra network` commands that say how a table is made."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

import hra
from tui.cli.commands import Group
from tui.cli.editing import Editing
from tui.cli.options import (
    Encoding,
    Given,
    Json,
    LayoutOptions,
    ModelPath,
    NetworkName,
    Sheet,
    Transition,
    read_model,
    unused,
)
from tui.cli.output import show

commands = Group()

_ROWS_HELP = (
    'As "0.9 0.1; 0.2 0.8", the last parent changing fastest. A row is one state for deterministic '
    "and policy, and one number for utilities. weighted_sum and noisy_max have a row for each "
    "state of "
    "each parent, and noisy_max then the leak. deterministic also takes worst or best: the state "
    "of that parent."
)


@commands.command(
    example='plant.hra sa anchored --weights "training=3, stress=2" --best 0.001 --worst 0.5'
)
def recipe(
    edit: Editing,
    node: str,
    method: Literal[
        "table",
        "r_index",
        "anchored",
        "ranked",
        "weighted_sum",
        "noisy_or",
        "noisy_max",
        "deterministic",
        "utilities",
        "weights",
        "policy",
    ],
    lines: LayoutOptions,
    rows: Annotated[str | None, Option(help=_ROWS_HELP)] = None,
    file: Annotated[
        Path | None, Option(help="table: a spreadsheet, with the node's states as headings.")
    ] = None,
    weights: Annotated[str | None, Option(help='As "training=0.4, stress=0.6".')] = None,
    judgment: Annotated[str | None, Option(help="Take the weights from this judgment.")] = None,
    reverse: Annotated[
        str | None, Option(metavar="A,B", help="Parents that act in reverse.")
    ] = None,
    r: Annotated[
        str | None,
        Option("--r", help="r_index: R, or 5x for five times likelier than a neighbour."),
    ] = None,
    form: Annotated[
        str | None, Option(help="r_index: relative or absolute.", show_default="relative")
    ] = None,
    best: Annotated[
        str | None, Option(help="anchored: P(first state) with every parent at its best.")
    ] = None,
    nominal: Annotated[str | None, Option(help="anchored: with every parent at mid-scale.")] = None,
    worst: Annotated[str | None, Option(help="anchored: with every parent at its worst.")] = None,
    enough: Annotated[
        str | None, Option(help="anchored: PARENT=STATE that makes failure certain.")
    ] = None,
    variance: Annotated[str | None, Option(help="ranked: 0.01 is narrow, and 0.1 is wide.")] = None,
    function: Annotated[
        str | None, Option(help="ranked: mean, minimum or maximum.", show_default="mean")
    ] = None,
    causes: Annotated[
        str | None, Option(help='noisy_or: as "fatigue:high=0.3, noise:loud=0.1".')
    ] = None,
    leak: Annotated[str | None, Option(help="noisy_or: P(first state) with no cause.")] = None,
    source: Annotated[str, Option(help="Where the numbers come from.", show_default=False)] = "",
    transition: Transition = False,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Choose how a node's table is made. What is not given stays as it is."""
    from hra.model import amend_recipe, recipe_from_file

    typed = {"rows": rows, "weights": weights, "judgment": judgment, "reverse": reverse, "r": r}
    typed |= {"form": form, "best": best, "nominal": nominal, "worst": worst, "enough": enough}
    typed |= {"variance": variance, "function": function, "causes": causes, "leak": leak}
    if file and (method != "table" or any(typed.values())):
        raise hra.HraError("--file holds a whole table. Use it alone, with the method table.")

    if not file:
        unused("without --file", encoding=encoding, sheet=sheet)
        lines.unused("without --file")

    def change(model: "hra.Network") -> "hra.Network":
        table = model.table_spec(node, transition)
        if file:
            return model.set_recipe(
                node,
                recipe_from_file(table, file, source, encoding, sheet, lines.layout),
                transition,
            )
        return model.set_recipe(node, amend_recipe(table, method, typed, source), transition)

    edit(change)


@commands.command(example="plant.hra stress")
def choose_r(
    model: ModelPath,
    node: str,
    network: NetworkName = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Show what each choice of R would say of a node."""
    from hra.network import r_blocks, r_choices

    table = read_model(model, network, encoding).table_spec(node)
    show(r_blocks(table), as_json, lambda: [vars(each) for each in r_choices(table)])


@commands.command(
    example='plant.hra sa --given training=poor --row "0.9 0.1" --reason "seen in drills"'
)
def override(
    edit: Editing,
    node: str,
    given: Given = "",
    row: Annotated[str | None, Option(help='A probability for each state, as "0.9 0.1".')] = None,
    remove: Annotated[bool, Option("--remove", help="Take that override away.")] = False,
    transition: Transition = False,
) -> None:
    """Fix the rows in which the parents have these states, whatever the recipe gives.

    The --reason stands in the report.
    """
    from hra.base import split_pairs
    from hra.model import split_row

    if remove == bool(row):
        raise hra.HraError("Give the probabilities with --row, or else --remove.")
    where, numbers = split_pairs(given, "training=poor"), split_row(row) if row else None
    edit(lambda n: n.override(node, where, numbers, edit.reason, transition))


Spread = Annotated[str | None, Option(help='"error factor 3", "sample size 20", "1 to 4" or none.')]


@commands.command(example='plant.hra sa --best "error factor 10"')
def uncertainty(
    edit: Editing,
    node: str,
    weights: Annotated[
        str | None, Option(help="An error factor, a sample size, experts or fixed.")
    ] = None,
    r: Spread = None,
    best: Spread = None,
    nominal: Spread = None,
    worst: Spread = None,
    table: Annotated[
        str | None, Option(help='As the others; also on one state, as "error factor 3 on fails".')
    ] = None,
    transition: Transition = False,
) -> None:
    """Say how uncertain the inputs of a node's table are."""
    typed = {
        "weights": weights,
        "r": r,
        "best": best,
        "nominal": nominal,
        "worst": worst,
        "table": table,
    }
    spreads = {key: None if text == "none" else text for key, text in typed.items() if text}
    if not spreads:
        raise hra.HraError('Give a spread, as --best "error factor 3".')
    edit(lambda n: n.set_uncertainty(node, spreads, transition))

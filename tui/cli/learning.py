"""`hra learn`, and the `hra network` commands about data."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import hra
from tui.cli.commands import Group, command
from tui.cli.editing import Editing
from tui.cli.options import (
    Author,
    Encoding,
    Json,
    LayoutOptions,
    ModelPath,
    NetworkName,
    Reason,
    Sheet,
    Transition,
    read_model,
    unused,
)
from tui.cli.output import note, progress, show

commands = Group()

Data = Annotated[Path, Argument(metavar="TABLE", help="Cases, with a column for each node.")]
FirstSlice = Annotated[int | None, Option(help="The table's number for slice 0.", show_default="0")]
Count = Annotated[
    str | None, Option(metavar="COL", help="How often each row occurs.", show_default="count")
]
Ignore = Annotated[str, Option(metavar="A,B", help="Columns not to read.", show_default=False)]


@command(example="plant.hra runs.csv --nodes stress,sa --sample-size 20")
def learn(
    model: ModelPath,
    data: Data,
    rows: LayoutOptions,
    nodes: Annotated[
        str, Option(metavar="A,B", help="Whose tables to update.", show_default="all with values")
    ] = "",
    counts: Annotated[
        str | None,
        Option(metavar="NODE", help="TABLE holds counts of this node's states, by its parents."),
    ] = None,
    transition: Transition = False,
    sample_size: Annotated[
        float | None, Option(help="How many cases an elicited row is worth.", show_default="10")
    ] = None,
    first_slice: FirstSlice = None,
    count: Count = None,
    ignore: Ignore = "",
    earlier: Annotated[
        Literal["replace", "keep"] | None,
        Option(help="What becomes of the counts of a file with this name in another folder."),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write the result here, and leave MODEL alone.")
    ] = None,
    network: NetworkName = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    author: Author = None,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Update tables from cases or counts. A study keeps the result."""
    from hra.base import split_names
    from hra.learning import learned_blocks

    if (counts and (nodes or first_slice)) or (transition and not counts):
        raise hra.HraError("--nodes and --first-slice are for cases, --transition for --counts.")
    if output or not hra.is_study(model):
        unused("unless a study keeps the result", reason=reason)
    before = read_model(model, network)
    if counts:
        unused("with --counts", count=count, ignore=ignore)
        found = hra.learn_counts(
            before,
            data,
            counts,
            transition,
            sample_size,
            encoding,
            sheet,
            layout=rows.layout,
            earlier=earlier,
        )
    else:
        with progress("Learning") as step:
            options = (sample_size, first_slice, encoding, sheet, step)
            found = hra.learn(
                before,
                data,
                split_names(nodes),
                *options,
                layout=rows.layout,
                count=count,
                ignore=split_names(ignore),
                earlier=earlier,
            )
    if output:
        notes = [*hra.write_network(found.network, output, [model, data]), f"Wrote {output}."]
    elif hra.is_study(model):
        with hra.open_study(model, author) as study:
            study.networks.save(found.network, reason)
        notes = []
    else:
        notes = ["Nothing was written. Name a file with -o."]
    show(learned_blocks(found), as_json, found.to_dict)
    note(*notes)


@commands.command(example="plant.hra sa")
def forget(edit: Editing, node: str, transition: Transition = False) -> None:
    """Take all data out of a node's table, which is then as elicited."""
    edit(lambda n: n.with_learned(node, None, transition))


@commands.command(example='plant.hra runs.csv --forbid "sa->*"')
def suggest_arcs(
    model: ModelPath,
    data: Data,
    rows: LayoutOptions,
    forbid: Annotated[
        list[str] | None, Option(metavar="A->B", help="* stands for any node. Repeatable.")
    ] = None,
    require: Annotated[list[str] | None, Option(metavar="A->B", help="Repeatable.")] = None,
    tiers: Annotated[
        str, Option(help='As "training, stress; sa": no arc runs backwards.', show_default=False)
    ] = "",
    most_parents: Annotated[int, Option(min=1, help="Of any one node.")] = 4,
    first_slice: FirstSlice = None,
    count: Count = None,
    ignore: Ignore = "",
    network: NetworkName = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    as_json: Json = False,
) -> None:
    """List the arcs that cases speak for. It changes nothing."""
    from hra.base import split_names
    from hra.learning import arc_blocks

    ordered = [split_names(each) for each in tiers.split(";")]
    constraints = (forbid or (), require or (), ordered, most_parents)
    found = hra.suggest_arcs(
        read_model(model, network),
        data,
        *constraints,
        first_slice,
        encoding,
        sheet,
        layout=rows.layout,
        count=count,
        ignore=split_names(ignore),
    )
    show(arc_blocks(found), as_json, found.to_dict)

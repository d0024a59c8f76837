"""`hra network`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import hra
from tui.cli import editing, learning, recipes
from tui.cli.asking import note_recorded_evidence
from tui.cli.commands import Group, command
from tui.cli.options import (
    Author,
    Encoding,
    Findings,
    Given,
    Json,
    ModelPath,
    NetworkName,
    Reason,
    Slices,
    StudyPath,
    Target,
    Transition,
    read_model,
    unused,
)
from tui.cli.output import note, progress, say, show

commands = Group("network", "Import, edit and export a study's networks.")
commands.include(editing.commands)
commands.include(recipes.commands)
commands.include(learning.commands)


@commands.command(example=("plant.hra model.xdsl", "plant.hra --template situation-awareness"))
def import_(
    path: StudyPath,
    model: Annotated[Path | None, Argument(metavar="[MODEL]", help="A network file.")] = None,
    template: Annotated[
        str | None, Option(help="situation-awareness, spar-h, operator-relief or decision-support.")
    ] = None,
    name: Annotated[
        str | None, Option(help="Its name in the study.", show_default="its own")
    ] = None,
    replace: Annotated[bool, Option("--replace", help="Replace a network of that name.")] = False,
    encoding: Encoding = None,
    author: Author = None,
    reason: Reason = "",
) -> None:
    """Add a network from a file or a template."""
    with hra.open_study(path, author) as study:
        if model and not template:
            added = study.networks.import_file(model, name, replace, encoding, reason)
        elif template and not model:
            unused("with --template", encoding=encoding)
            added = study.networks.import_template(template, name, replace, reason)
        else:
            raise hra.HraError("Give either a MODEL file or --template situation-awareness.")
    say(f"The study has the network {added.name}.")
    note(*added.notes)


@commands.command(example='plant.hra "Shift handover"')
def new(path: StudyPath, name: str, author: Author = None, reason: Reason = "") -> None:
    """Add a network with no nodes."""
    with hra.open_study(path, author) as study:
        study.networks.create(name, reason)
    say(f"The study has the network {name}.")


@commands.command(example="plant.hra -o model.xdsl")
def export(
    path: StudyPath,
    output: Annotated[Path, Option("--output", "-o", help="The format follows the extension.")],
    network: NetworkName = None,
) -> None:
    """Write a study's network to a file."""
    convert.function(path, output, None, network)


@command(example="model.xdsl model.net")
def convert(
    model: ModelPath,
    output: Annotated[
        Path, Argument(metavar="OUT", help=".yaml, .xdsl, .net, .bif, .xmlbif, .svg or .png.")
    ],
    slices: Slices = None,
    network: NetworkName = None,
    encoding: Encoding = None,
) -> None:
    """Write a network in another format, or draw it."""
    found, verb = (
        read_model(model, network, encoding),
        "Replaced" if output.exists() else "Wrote",
    )
    changes = hra.write_network(
        found if slices is None else found.set_slices(slices), output, [model]
    )
    note(*found.notes, *changes)
    say(f"{verb} {output}.")


@commands.command(example="plant.hra sa")
def show_(
    model: ModelPath,
    node: Annotated[str | None, Argument(help="Show this node's tables.")] = None,
    network: NetworkName = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Show the nodes and their recipes, or one node's tables."""
    from hra.network import network_blocks, node_blocks

    found = read_model(model, network, encoding)
    note(*found.notes)
    if node is None:
        show(network_blocks(found), as_json, found.spec.model_dump)
    else:
        show(node_blocks(found, node), as_json, lambda: found.describe(node))


@commands.command(example="plant.hra --around sa")
def diagram(
    model: ModelPath,
    around: Annotated[
        str | None, Option(metavar="NODE", help="Only its parents and children.")
    ] = None,
    beliefs: Annotated[bool, Option("--beliefs", help="Show each node's first state.")] = False,
    findings: Findings = None,
    slice_: Annotated[
        int | None, Option("--slice", min=0, help="Whose beliefs to show.", show_default="0")
    ] = None,
    network: NetworkName = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Draw the network in characters."""
    from hra.network import LEGEND, Question, beliefs_at, draw
    from tui.diagram import diagram_lines

    found, shown = read_model(model, network, encoding), {}
    if around:
        found.table_spec(around)
    if beliefs or findings or slice_ is not None:
        note_recorded_evidence(model, network)
        with progress("Computing") as step:
            question = Question(findings=found.findings(findings))
            shown = beliefs_at(found, question, slice_ or 0, step)
        note(*found.cautions)
    lines = draw(found.spec, around)
    if as_json:
        nodes = {
            name: {
                "parents": found.nodes[name].parents,
                "previous": found.nodes[name].previous,
                "beliefs": shown.get(name),
            }
            for name in (line.node for line in lines)
        }
        show([], True, lambda: {"nodes": nodes})
        return
    for line in diagram_lines(found, lines, shown):
        say(line.plain.rstrip())
    say(f"\n{LEGEND}")


@commands.command(example="plant.hra")
def check(
    model: ModelPath, network: NetworkName = None, encoding: Encoding = None, as_json: Json = False
) -> None:
    """List parents that act the wrong way or not at all, and zeros that rule something out."""
    from hra.network import flag_blocks

    found = read_model(model, network, encoding)
    show(flag_blocks(found), as_json, lambda: [vars(each) for each in hra.review_tables(found)])


@commands.command(example="plant.hra sa lost --given training=poor")
def trace(
    model: ModelPath,
    node: str,
    state: Annotated[str | None, Argument(help="By default the first.")] = None,
    given: Given = "",
    transition: Transition = False,
    network: NetworkName = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Follow one table entry back to the comparisons behind it."""
    from hra.base import split_pairs
    from hra.network import trace_blocks

    where = split_pairs(given, "training=poor")
    found = hra.trace_entry(read_model(model, network, encoding), node, state, where, transition)
    show(trace_blocks(found), as_json, found.to_dict)


@commands.command(example="plant.hra variant")
def copy(
    path: StudyPath,
    name: Annotated[str, Argument(help="Of the copy.")],
    network: NetworkName = None,
    author: Author = None,
    reason: Reason = "",
) -> None:
    """Copy a network with its evidence, to try a variant."""
    with hra.open_study(path, author) as study:
        added = study.networks.copy(name, network, reason)
    say(f"The study has the network {added.name}.")
    note(*added.notes)


@commands.command(example="old.yaml new.yaml --target sa@9=lost")
def diff(
    model: ModelPath,
    later: Annotated[Path | None, Argument(metavar="[MODEL]", help="A second file.")] = None,
    other: Annotated[
        str | None, Option("--from", help="Another network of the study, to start from.")
    ] = None,
    revision: Annotated[
        int | None, Option(help="Start from it as it was then. See: hra history")
    ] = None,
    target: Target = None,
    findings: Findings = None,
    record: Annotated[
        bool | None, Option("--record/--drop", help="Put it in the report, or take it out.")
    ] = None,
    network: NetworkName = None,
    encoding: Encoding = None,
    author: Author = None,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Compare two files, two networks of a study or two revisions, and their results."""
    from hra.network import difference_blocks

    if later and (other or revision is not None or record is not None):
        raise hra.HraError("--from, --revision and --record are for one study. Name only that.")
    if record is None:
        unused("without --record or --drop", reason=reason)
    elif not record:
        unused("with --drop", revision=revision, target=target, **{"from": other})
    if later:
        if not (hra.is_study(model) or hra.is_study(later)):
            unused("on network files", network=network)
        first, second = (hra.read_network(each, network, encoding) for each in (model, later))
        names = (model.name, later.name) if model.name != later.name else (str(model), str(later))
        found = hra.compare_networks(first, second, target, findings, names)
    elif findings or not hra.is_study(model):
        raise hra.HraError("Name two files, or else a study, which has its own evidence.")
    else:
        with hra.open_study(model, author) as study:
            if record is False:
                study.networks.drop_comparison(network, reason)
                say("The comparison is out of the report.")
                return
            found = study.networks.compare(network, other, revision, target, bool(record), reason)
    show(difference_blocks(found), as_json, found.to_dict)


@commands.command(example="plant.hra variant")
def remove(path: StudyPath, name: str, author: Author = None, reason: Reason = "") -> None:
    """Remove a network with its evidence and results."""
    with hra.open_study(path, author) as study:
        study.networks.remove(name, reason)
    say(f"Removed the network {name}.")

"""`hra network`."""

from pathlib import Path
from typing import Annotated

import hra.model
import hra.network
from hra.base import Ask, split_pairs
from tui.cli import editing, learning
from tui.cli.asking import note_recorded_evidence
from tui.cli.commands import Group, command
from tui.cli.editing import NetworkSource
from tui.cli.options import (
    Findings,
    Given,
    Json,
    ModelPath,
    StudyPath,
    Transition,
    read_model,
    unused,
)
from tui.cli.output import note, progress, say, show

_PARTS = (editing.commands, learning.commands)
commands = Group("network", "Import, edit and export a study's networks.", _PARTS)


_Name = Annotated[str, Ask(help="The network's name in the study.")]
_TEMPLATE = Ask(help="situation-awareness, spar-h, operator-relief or decision-support.")
_RECORD = Ask(help="Put it in the report, or take it out.", flag="--record/--drop")
_FORMATS = ".yaml, .xdsl, .net, .bif, .xmlbif, .svg or .png."
_SECOND_FILE = Ask(help="A network file.", argument=True, metavar="[MODEL]")


def _report(added: "hra.network.NetworkAdded") -> None:
    say(f"The study has the network {added.name}.")
    note(*added.notes)


@commands.command(example=("plant.hra model.xdsl", "plant.hra --template situation-awareness"))
def import_(
    study: "hra.Study",
    model: Annotated[Path | None, _SECOND_FILE] = None,
    template: Annotated[str | None, _TEMPLATE] = None,
    name: Annotated[str | None, Ask(help="Its name in the study.", empty="its own")] = None,
    replace: Annotated[bool, Ask(help="Replace a network of that name.")] = False,
    encoding: str | None = None,
    reason: str = "",
) -> None:
    """Add a network from a file or a template."""
    if model and not template:
        _report(study.networks.import_file(model, name, replace, encoding, reason))
    elif template and not model:
        unused("with --template", encoding=encoding)
        _report(study.networks.import_template(template, name, replace, reason))
    else:
        raise hra.HraError("Give either a MODEL file or --template situation-awareness.")


@commands.command(calls=lambda: hra.network.Networks.create, example='plant.hra "Shift handover"')
def new(name: _Name) -> None:
    """Add a network with no nodes."""
    say(f"The study has the network {name}.")


@commands.command(example="plant.hra -o model.xdsl")
def export(
    path: StudyPath, output: Annotated[Path, Ask(help=_FORMATS)], network: str | None = None
) -> None:
    """Write a study's network to a file."""
    convert.function(path, output, None, network)


@command(example="model.xdsl model.net")
def convert(
    model: ModelPath,
    output: Annotated[Path, Ask(help=_FORMATS, argument=True, metavar="OUT")],
    slices: Annotated[int | None, Ask(help="How many slices.", empty="the model's")] = None,
    network: str | None = None,
    encoding: str | None = None,
) -> None:
    """Write a network in another format, or draw it."""
    read, verb = read_model(model, network, encoding), "Replaced" if output.exists() else "Wrote"
    written = read if slices is None else read.set_slices(slices)
    note(*read.notes, *hra.write_network(written, output, [model]))
    say(f"{verb} {output}.")


@commands.command(example="plant.hra sa")
def show_(
    source: NetworkSource,
    node: Annotated[str | None, Ask(help="Show this node's tables.", argument=True)] = None,
    as_json: Json = False,
) -> None:
    """Show the nodes and their recipes, or one node's tables."""
    network = source.read()
    note(*network.notes)
    if node is None:
        show(hra.network.network_blocks(network), as_json, network.spec.model_dump)
    else:
        show(hra.network.node_blocks(network, node), as_json, lambda: network.describe(node))


@commands.command(example="plant.hra --around sa")
def diagram(
    source: NetworkSource,
    around: Annotated[
        str | None, Ask(help="Only its parents and children.", metavar="NODE")
    ] = None,
    beliefs: Annotated[bool, Ask(help="Show each node's first state.")] = False,
    findings: Findings = None,
    slice_: Annotated[int | None, Ask(help="Whose beliefs to show.", least=0, empty="0")] = None,
    as_json: Json = False,
) -> None:
    """Draw the network in characters."""
    from tui.diagram import diagram_lines

    network, shown = source.read(), {}
    if around:
        network.table_spec(around)
    if beliefs or findings or slice_ is not None:
        note_recorded_evidence(source.model, source.network)
        with progress("Computing") as step:
            question = hra.network.Question(findings=network.findings(findings))
            shown = hra.network.beliefs_at(network, question, slice_ or 0, step)
        note(*network.cautions)
    lines = hra.network.draw(network.spec, around)
    if as_json:
        nodes = {
            name: {
                "parents": network.nodes[name].parents,
                "previous": before,
                "beliefs": shown.get(name),
            }
            for name, *_, before in lines
        }
        show([], True, lambda: {"nodes": nodes})
        return
    for line in diagram_lines(network, lines, shown):
        say(line.plain.rstrip())
    say(f"\n{hra.network.LEGEND}")


@commands.command(example="plant.hra")
def check(source: NetworkSource, as_json: Json = False) -> None:
    """List parents that act the wrong way or not at all, and zeros that rule something out."""
    network = source.read()
    show(
        hra.network.flag_blocks(network), as_json, lambda: [*map(vars, hra.review_tables(network))]
    )


@commands.command(example="plant.hra sa lost --given training=poor")
def trace(
    source: NetworkSource,
    node: "hra.model.NodeName",
    state: Annotated[str | None, Ask(help="By default the first.", argument=True)] = None,
    given: Given = "",
    transition: Transition = False,
    as_json: Json = False,
) -> None:
    """Follow one table entry back to the comparisons behind it."""
    where = split_pairs(given, "training=poor")
    traced = hra.trace_entry(source.read(), node, state, where, transition)
    show(hra.network.trace_blocks(traced), as_json, traced.to_dict)


@commands.command(example="plant.hra variant")
def copy(study: "hra.Study", name: _Name, network: str | None = None, reason: str = "") -> None:
    """Copy a network with its evidence under a new name, to try a variant."""
    _report(study.networks.copy(name, network, reason))


@commands.command(example="old.yaml new.yaml --target sa@9=lost")
def diff(
    model: ModelPath,
    later: Annotated[Path | None, _SECOND_FILE] = None,
    other: Annotated[str | None, Ask(help="Another network to start from.", flag="--from")] = None,
    revision: Annotated[int | None, Ask(help="Start from it as it was. See: hra history")] = None,
    target: "hra.Target | None" = None,
    findings: Findings = None,
    record: Annotated[bool | None, _RECORD] = None,
    network: str | None = None,
    encoding: str | None = None,
    author: str | None = None,
    reason: str = "",
    as_json: Json = False,
) -> None:
    """Compare two files, two networks of a study or two revisions, and their results."""
    if later and (other or revision is not None or record is not None):
        raise hra.HraError("--from, --revision and --record are for one study. Name only that.")
    if record is None:
        unused("without --record or --drop", reason=reason)
    elif not record:
        unused("with --drop", revision=revision, target=target, **{"from": other})
    if later:
        if not (hra.is_study(model) or hra.is_study(later)):
            unused("on network files", network=network)
        first, second = (hra.read_network(file, network, encoding) for file in (model, later))
        names = (model.name, later.name) if model.name != later.name else (str(model), str(later))
        compared = hra.compare_networks(first, second, target, findings, names)
    elif findings or not hra.is_study(model):
        raise hra.HraError("Name two files, or else a study, which has its own evidence.")
    else:
        with hra.open_study(model, author) as study:
            if record is False:
                study.networks.drop_comparison(network, reason)
                say("The comparison is out of the report.")
                return
            compared = study.networks.compare(
                network, other, revision, target, bool(record), reason
            )
    show(hra.network.difference_blocks(compared), as_json, compared.to_dict)


@commands.command(example="plant.hra variant")
def remove(study: "hra.Study", name: _Name, reason: str = "") -> None:
    """Remove a network with its evidence and results."""
    study.networks.remove(name, reason)
    say(f"Removed the network {name}.")

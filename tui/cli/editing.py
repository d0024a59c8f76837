"""The `hra network` commands that change its structure."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from typer import Argument, Option

import hra
from tui.cli.asking import read_findings
from tui.cli.commands import Group
from tui.cli.options import (
    Author,
    Findings,
    Forced,
    Kind,
    NetworkName,
    Reason,
    StudyPath,
    Timing,
)
from tui.cli.output import note, say

commands = Group()

Parent = Annotated[str, Argument(help="A node, or NODE@-1 for it in the slice before.")]


@dataclass
class Editing:
    """Its fields are the shared options. Calling it stores a change."""

    path: StudyPath
    network: NetworkName = None
    author: Author = None
    reason: Reason = ""

    def __call__(self, change: Callable[["hra.Network"], "hra.Network"]) -> None:
        with hra.open_study(self.path, self.author) as study:
            edited = change(study.networks.get(self.network))
            study.networks.save(edited, self.reason)
            say(f"Done: {'; '.join(edited.edits)}.")
            note(*edited.notes, *study.networks.loose_ends(self.network))
            for id_, why in study.failures.without_hep().items():
                if study.failures.event(id_).network:
                    note(f"{id_} has no HEP. {why}")


@commands.command(example="plant.hra fatigue --states poor,nominal,good --parents available_time")
def add_node(
    edit: Editing,
    name: str,
    states: Annotated[
        str | None,
        Option(
            help="From worst to best, or a decision's options.", show_default="poor,nominal,good"
        ),
    ] = None,
    kind: Annotated[Kind, Option(help="sum is a weighted sum of utilities.")] = "chance",
    timing: Annotated[Timing, Option(help="terminal follows the last slice.")] = "static",
    parents: Annotated[
        str, Option(metavar="A,B", help="NODE@-1 lies in the slice before.", show_default=False)
    ] = "",
    label: Annotated[str, Option(help="Its name in questions.", show_default=False)] = "",
) -> None:
    """Add a node. It then needs a recipe."""
    from hra.base import split_names

    listed = split_names(states or "poor,nominal,good" * (kind == "chance"))
    node = (name, listed, timing, label, kind, split_names(parents))
    edit(lambda n: n.add_node(*node))


@commands.command(example="plant.hra fatigue tiredness")
def rename(edit: Editing, node: str, name: str) -> None:
    """Rename a node. Its weights, judgments, cases and evidence follow."""
    edit(lambda n: n.rename_node(node, name))


@commands.command(example="plant.hra fatigue exhausted,tired,rested")
def states(
    edit: Editing,
    node: str,
    listed: Annotated[str, Argument(metavar="STATES", help="From worst to best, as poor,good.")],
    renamed: Annotated[
        str | None,
        Option(metavar="OLD=NEW", help="Which states are the same.", show_default="by their place"),
    ] = None,
) -> None:
    """Rename, reorder, add or remove a node's states."""
    from hra.base import split_names, split_pairs

    pairs = None if renamed is None else split_pairs(renamed, "low=poor")
    edit(lambda n: n.set_states(node, split_names(listed), pairs))


@commands.command(example="plant.hra fatigue dynamic")
def timing(edit: Editing, node: str, timing: Timing) -> None:
    """Make a node static, dynamic or terminal."""
    edit(lambda n: n.set_timing(node, timing))


@commands.command(example='plant.hra fatigue --label "Fatigue of the crew"')
def annotate(
    edit: Editing,
    node: str,
    label: Annotated[str | None, Option(help="Its name in questions and diagrams.")] = None,
    comment: Annotated[str | None, Option(help="A note on it.")] = None,
) -> None:
    """Set a node's label or comment."""
    if label is None and comment is None:
        raise hra.HraError("Give --label or --comment.")
    edit(lambda n: n.annotate(node, label, comment))


@commands.command(example='plant.hra "untrained crew" -e training=poor')
def case(
    edit: Editing,
    name: str,
    findings: Findings = None,
    forced: Forced = None,
    remove: Annotated[bool, Option("--remove", help="Remove the case.")] = False,
) -> None:
    """Save findings as a scenario: a named case of the network."""
    evidence = read_findings(findings, None, forced, None)
    if remove == bool(evidence):
        raise hra.HraError("Give findings with -e, or else --remove.")
    edit(lambda n: n.with_case(name, evidence or None))


@commands.command(example="plant.hra fatigue")
def remove_node(edit: Editing, name: str) -> None:
    """Remove a node and its arcs."""
    edit(lambda n: n.remove_node(name))


@commands.command(example="plant.hra fatigue sa")
def add_arc(edit: Editing, parent: Parent, child: str) -> None:
    """Add an arc. The child then needs a weight or a new table."""
    edit(lambda n: n.add_arc(parent, child))


@commands.command(example="plant.hra fatigue sa")
def remove_arc(edit: Editing, parent: Parent, child: str) -> None:
    """Remove an arc. The other parents keep their relative weights."""
    edit(lambda n: n.remove_arc(parent, child))


@commands.command(example="plant.hra 12 --minutes 5")
def slices(
    edit: Editing,
    count: int,
    minutes: Annotated[float | None, Option(help="The length of one.")] = None,
) -> None:
    """Set the number of slices, and their length."""
    edit(lambda n: n.set_slices(count, minutes))

"""The `hra network` commands that change its structure."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import hra
from tui.cli.asking import read_findings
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

commands = Typer()

Parent = Annotated[str, Argument(help="A node, or NODE@-1 for it in the slice before.")]


def edit(
    path: Path,
    network: str | None,
    author: str | None,
    reason: str,
    change: Callable[["hra.Network"], "hra.Network"],
) -> None:
    with hra.open_study(path, author) as study:
        edited = change(study.networks.get(network))
        study.networks.save(edited, reason)
        say(f"Done: {'; '.join(edited.edits)}.")
        note(*edited.notes, *study.networks.loose_ends(network))
        lacking = study.failures.without_hep().items()
        note(
            *(
                f"{id_} has no HEP. {why}"
                for id_, why in lacking
                if study.failures.event(id_).network
            )
        )


@commands.command()
def add_node(
    path: StudyPath,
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
    network: NetworkName = None,
    author: Author = None,
    reason: Reason = "",
) -> None:
    """Add a node. It then needs a recipe."""
    from hra.model.recipe_text import split_names

    listed = split_names(states or "poor,nominal,good" * (kind == "chance"))
    node = (name, listed, timing, label, kind, split_names(parents))
    edit(path, network, author, reason, lambda n: n.add_node(*node))


@commands.command()
def rename(
    path: StudyPath,
    node: str,
    name: str,
    network: NetworkName = None,
    author: Author = None,
    reason: Reason = "",
) -> None:
    """Rename a node. Its weights, judgments, cases and evidence follow."""
    edit(path, network, author, reason, lambda n: n.rename_node(node, name))


@commands.command()
def states(
    path: StudyPath,
    node: str,
    listed: Annotated[str, Argument(metavar="STATES", help="From worst to best, as poor,good.")],
    renamed: Annotated[
        str | None,
        Option(metavar="OLD=NEW", help="Which states are the same.", show_default="by their place"),
    ] = None,
    network: NetworkName = None,
    author: Author = None,
    reason: Reason = "",
) -> None:
    """Rename, reorder, add or remove a node's states."""
    from hra.model.recipe_text import split_names, split_pairs

    pairs = None if renamed is None else split_pairs(renamed, "low=poor")
    edit(path, network, author, reason, lambda n: n.set_states(node, split_names(listed), pairs))


@commands.command()
def timing(
    path: StudyPath,
    node: str,
    timing: Timing,
    network: NetworkName = None,
    author: Author = None,
    reason: Reason = "",
) -> None:
    """Make a node static, dynamic or terminal."""
    edit(path, network, author, reason, lambda n: n.set_timing(node, timing))


@commands.command()
def annotate(
    path: StudyPath,
    node: str,
    label: Annotated[str | None, Option(help="Its name in questions and diagrams.")] = None,
    comment: Annotated[str | None, Option(help="A note on it.")] = None,
    network: NetworkName = None,
    author: Author = None,
    reason: Reason = "",
) -> None:
    """Set a node's label or comment."""
    edit(path, network, author, reason, lambda n: n.annotate(node, label, comment))


@commands.command()
def case(
    path: StudyPath,
    name: str,
    findings: Findings = None,
    forced: Forced = None,
    remove: Annotated[bool, Option("--remove", help="Remove the case.")] = False,
    network: NetworkName = None,
    author: Author = None,
    reason: Reason = "",
) -> None:
    """Save findings as a scenario: a named case of the network."""
    evidence = read_findings(findings, None, forced, None)
    if remove == bool(evidence):
        raise hra.HraError("Give findings with -e, or else --remove.")
    edit(path, network, author, reason, lambda n: n.with_case(name, evidence or None))


@commands.command()
def remove_node(
    path: StudyPath,
    name: str,
    network: NetworkName = None,
    author: Author = None,
    reason: Reason = "",
) -> None:
    """Remove a node and its arcs."""
    edit(path, network, author, reason, lambda n: n.remove_node(name))


@commands.command()
def add_arc(
    path: StudyPath,
    parent: Parent,
    child: str,
    network: NetworkName = None,
    author: Author = None,
    reason: Reason = "",
) -> None:
    """Add an arc. The child then needs a weight or a new table."""
    edit(path, network, author, reason, lambda n: n.add_arc(parent, child))


@commands.command()
def remove_arc(
    path: StudyPath,
    parent: Parent,
    child: str,
    network: NetworkName = None,
    author: Author = None,
    reason: Reason = "",
) -> None:
    """Remove an arc. The other parents keep their relative weights."""
    edit(path, network, author, reason, lambda n: n.remove_arc(parent, child))


@commands.command()
def slices(
    path: StudyPath,
    count: int,
    minutes: Annotated[float | None, Option(help="The length of one.")] = None,
    network: NetworkName = None,
    author: Author = None,
    reason: Reason = "",
) -> None:
    """Set the number of slices, and their length."""
    edit(path, network, author, reason, lambda n: n.set_slices(count, minutes))

"""The `hra network` commands that change its structure."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import hra
from hra.base import Ask
from tui.cli.asking import read_findings
from tui.cli.commands import Group
from tui.cli.options import Findings, Forced, ModelPath, StudyPath, read_model
from tui.cli.output import note, say

commands = Group()

Function = Callable[..., Any]


def deferred(function: Callable[[], Function], place: str = "path") -> Callable[[], Any]:
    """For `calls`, of a function whose first parameter is a network.

    The command's `result` is that function with all else filled in. `place` is the command's own
    argument that says where the network is.
    """

    def declare() -> Function:
        first, *rest = inspect.signature(function()).parameters.values()
        signature = inspect.Signature([first.replace(name=place, annotation=str), *rest])

        def filled(*args: Any, **kwargs: Any) -> Function:
            _, *values = signature.bind(*args, **kwargs).arguments.items()
            return partial(function(), **dict(values))

        vars(filled)["__signature__"] = signature
        return filled

    return declare


@dataclass
class NetworkSource:
    """Its fields are the shared options of the commands that only read a network."""

    model: ModelPath
    network: str | None = None
    encoding: str | None = None

    def read(self) -> "hra.Network":
        return read_model(self.model, self.network, self.encoding)


@dataclass
class Editing:
    """Its fields are the shared options. Calling it stores a change."""

    path: StudyPath
    network: str | None = None
    author: str | None = None
    reason: str = ""

    def __call__(self, change: Callable[["hra.Network"], "hra.Network"]) -> None:
        with hra.open_study(self.path, self.author) as study:
            edited = change(study.networks.get(self.network))
            study.networks.save(edited, self.reason)
            say(f"Done: {'; '.join(edited.edits)}.")
            note(*edited.notes, *study.networks.loose_ends(self.network))
            for id_, why in study.failures.without_hep().items():
                if study.failures.event(id_).network:
                    note(f"{id_} has no HEP. {why}")


@commands.command(
    calls=deferred(lambda: hra.Network.add_node),
    example="plant.hra fatigue --states poor,nominal,good --parents available_time",
)
def add_node(edit: Editing, result: Function, states: list[str], kind: str) -> None:
    """Add a node, by default with the states poor, nominal and good. It then needs a recipe."""
    from hra.model import USUAL_STATES

    edit(partial(result, states=USUAL_STATES) if kind == "chance" and not states else result)


@commands.command(
    calls=deferred(lambda: hra.Network.rename_node), example="plant.hra fatigue tiredness"
)
def rename(edit: Editing, result: Function) -> None:
    """Rename a node. Its weights, judgments, cases and evidence follow."""
    edit(result)


@commands.command(
    calls=deferred(lambda: hra.Network.set_states),
    example="plant.hra fatigue exhausted,tired,rested",
)
def states(edit: Editing, result: Function) -> None:
    """Rename, reorder, add or remove a node's states."""
    edit(result)


@commands.command(
    calls=deferred(lambda: hra.Network.set_timing), example="plant.hra fatigue dynamic"
)
def timing(edit: Editing, result: Function) -> None:
    """Make a node static, dynamic or terminal."""
    edit(result)


@commands.command(
    calls=deferred(lambda: hra.Network.annotate),
    example='plant.hra fatigue --label "Fatigue of the crew"',
)
def annotate(edit: Editing, result: Function, label: str | None, comment: str | None) -> None:
    """Set a node's label or comment."""
    if label is None and comment is None:
        raise hra.HraError("Give --label or --comment.")
    edit(result)


@commands.command(example='plant.hra "untrained crew" -e training=poor')
def case(
    edit: Editing,
    name: Annotated[str, Ask(help="The name of the case.")],
    findings: Findings = None,
    forced: Forced = None,
    remove: Annotated[bool, Ask(help="Remove the case.")] = False,
) -> None:
    """Save findings as a scenario: a named case of the network."""
    evidence = read_findings(findings, None, forced, None)
    if remove == bool(evidence):
        raise hra.HraError("Give findings with -e, or else --remove.")
    edit(lambda network: network.with_case(name, evidence or None))


@commands.command(calls=deferred(lambda: hra.Network.remove_node), example="plant.hra fatigue")
def remove_node(edit: Editing, result: Function) -> None:
    """Remove a node and its arcs."""
    edit(result)


@commands.command(calls=deferred(lambda: hra.Network.add_arc), example="plant.hra fatigue sa")
def add_arc(edit: Editing, result: Function) -> None:
    """Add an arc. The child then needs a weight or a new table."""
    edit(result)


@commands.command(calls=deferred(lambda: hra.Network.remove_arc), example="plant.hra fatigue sa")
def remove_arc(edit: Editing, result: Function) -> None:
    """Remove an arc. The other parents keep their relative weights."""
    edit(result)


@commands.command(
    calls=deferred(lambda: hra.Network.set_slices), example="plant.hra 12 --minutes 5"
)
def slices(edit: Editing, result: Function) -> None:
    """Set the number of slices, and their length."""
    edit(result)

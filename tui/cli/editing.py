"""The `hra network` commands that change its structure, and say how its tables are made."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import hra
import hra.failures
import hra.model
import hra.network
from hra.base import Ask, split_pairs
from tui.cli.asking import read_findings
from tui.cli.commands import Group
from tui.cli.options import (
    EvidenceFile,
    Findings,
    Forced,
    Given,
    Json,
    ModelPath,
    StudyPath,
    Transition,
    read_model,
    unused,
)
from tui.cli.output import note, say, show

commands = Group()

Function = Callable[..., Any]
Spread = Annotated[str, Ask(help='"error factor 3", "sample size 20", "1 to 4" or none.')]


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

    def __call__(
        self, change: Callable[["hra.Network"], "hra.Network"], tells_moves: bool = False
    ) -> None:
        with hra.open_study(self.path, self.author) as study:
            edited = change(study.networks.get(self.network))
            moves = study.failures.moves_from_now() if tells_moves else list
            study.networks.save(edited, self.reason)
            say(f"Done: {'; '.join(edited.edits)}.")
            note(*edited.notes, *study.networks.loose_ends(self.network))
            if moved := moves():
                note(hra.failures.move_sentence(moved))
            on_networks = [event for event in study.failures.events() if event.network]
            for id_, why in study.failures.without_hep(on_networks).items():
                note(f"{id_} has no HEP. {why}")


def _plain_edit(name: str, method: str, help: str, example: str) -> None:
    """Declares the command that does no more than call this method of the network."""

    def store(edit: Editing, result: Function) -> None:
        edit(result)

    calls = deferred(lambda: getattr(hra.Network, method))
    commands.command(name, help, calls=calls, example=f"plant.hra {example}")(store)


@commands.command(
    calls=deferred(lambda: hra.Network.add_node),
    example="plant.hra fatigue --states poor,nominal,good --parents available_time",
)
def add_node(edit: Editing, result: Function, states: list[str], kind: str) -> None:
    """Add a node, by default with the states poor, nominal and good. It then needs a recipe."""
    is_usual = kind == "chance" and not states
    edit(partial(result, states=hra.model.USUAL_STATES) if is_usual else result)


_plain_edit(
    "rename",
    "rename_node",
    "Rename a node. Its weights, judgments, cases and evidence follow.",
    "fatigue tiredness",
)
_plain_edit(
    "states",
    "set_states",
    "Rename, reorder, add or remove a node's states.",
    "fatigue exhausted,tired,rested",
)
_plain_edit("timing", "set_timing", "Make a node static, dynamic or terminal.", "fatigue dynamic")


@commands.command(
    calls=deferred(lambda: hra.Network.annotate),
    example='plant.hra fatigue --label "Fatigue of the crew"',
)
def annotate(edit: Editing, result: Function, label: str | None, comment: str | None) -> None:
    """Set a node's label or comment."""
    if label is None and comment is None:
        raise hra.HraError("Give --label or --comment.")
    edit(result)


_RECORDINGS = Ask(
    help='Attached evidence that it holds, by name. "" for none.',
    flag="--recording",
    metavar="NAME",
)


@commands.command(example='plant.hra "untrained crew" -e "training=poor: no drill since May"')
def case(
    edit: Editing,
    name: Annotated[str, Ask(help="The name of the case.")],
    findings: Findings = None,
    forced: Forced = None,
    evidence_file: EvidenceFile = None,
    recordings: Annotated[list[str] | None, _RECORDINGS] = None,
    description: Annotated[str, Ask(help="What the scenario is.")] = "",
    remove: Annotated[bool, Ask(help="Remove the case.")] = False,
) -> None:
    """Save findings and recordings as a scenario: a named case of the network.

    A finding's reason follows a colon. Findings replace all its findings, and recordings all its
    recordings. What is not given at all stays as it was saved.
    """
    evidence = read_findings(findings, evidence_file, forced, None)
    if remove == bool(evidence or recordings or description):
        raise hra.HraError("Give findings with -e, or --recording, or else --remove.")

    def save(network: "hra.Network") -> "hra.Network":
        if remove:
            return network.with_case(name, None)
        kept = (
            network.scenario(name, recordings=()).typed
            if name in network.spec.cases and not evidence
            else ()
        )
        held = recordings and [recording for recording in recordings if recording]
        return network.with_case(name, evidence or kept, description, held)

    edit(save, tells_moves=True)


_plain_edit("remove-node", "remove_node", "Remove a node and its arcs.", "fatigue")
_plain_edit(
    "add-arc", "add_arc", "Add an arc. The child then needs a weight or a new table.", "fatigue sa"
)
_plain_edit(
    "remove-arc",
    "remove_arc",
    "Remove an arc. The other parents keep their relative weights.",
    "fatigue sa",
)
_plain_edit("slices", "set_slices", "Set the number of slices, and their length.", "12 --minutes 5")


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
    noisy_max have a row for each state of each parent, and noisy_max then the leak. The source
    stays only while some of the numbers that came from it do.
    """
    typed = vars(result)
    if file and (method != "table" or any(typed.values())):
        raise hra.HraError("--file holds a whole table. Use it alone, with the method table.")
    if not file:
        unused("without --file", **vars(layout) | {"encoding": encoding, "sheet": sheet})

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


@commands.command(example='plant.hra stress poor=0.24 --slice 2 --source "Table 4 of the paper"')
def marginal(
    edit: Editing,
    node: "hra.model.NodeName",
    shares: Annotated[str, Ask(help='As "poor=0.14, good=0.3".', argument=True)] = "",
    source: Annotated[str, Ask(help="Where the probabilities come from.")] = "",
    slice: Annotated[int | None, Ask(help="Of a dynamic node.", empty="0")] = None,
    remove: Annotated[bool, Ask(help="Take the marginal away.")] = False,
) -> None:
    """Fit a node's table so that its states have these probabilities, with no findings."""
    if remove == bool(shares):
        raise hra.HraError("Give the probabilities as poor=0.14, or else --remove.")
    stated = None if remove else split_pairs(shares, "poor=0.14")
    edit(lambda network: network.set_marginal(node, stated, source, slice))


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

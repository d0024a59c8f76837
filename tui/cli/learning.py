"""`hra learn`, and the `hra network` commands about data."""

from functools import partial
from pathlib import Path
from typing import Annotated

import hra.learning
import hra.model
from hra.base import Ask
from tui.cli.commands import Group, command
from tui.cli.editing import Editing, Function, deferred
from tui.cli.options import Json, ModelPath, Transition, read_model, unused
from tui.cli.output import note, progress, show

commands = Group()

_COUNTS = Ask(help="TABLE holds counts of this node's states, by its parents.", metavar="NODE")
_SAME_FOR_COUNTS = ("path", "sample_size", "encoding", "sheet", "layout", "earlier")


@command(
    calls=deferred(lambda: hra.learn, "model"),
    example="plant.hra runs.csv --nodes stress,sa --sample-size 20",
)
def learn(
    model: ModelPath,
    result: "partial[hra.Learning]",
    counts: Annotated[str | None, _COUNTS] = None,
    transition: Transition = False,
    output: Annotated[
        Path | None, Ask(help="Write the result here, and leave MODEL alone.")
    ] = None,
    network: str | None = None,
    author: str | None = None,
    reason: str = "",
    as_json: Json = False,
) -> None:
    """Update tables from cases or counts. A study keeps the result."""
    given = result.keywords
    if (counts and (given["nodes"] or given["first_slice"])) or (transition and not counts):
        raise hra.HraError("--nodes and --first-slice are for cases, --transition for --counts.")
    if output or not hra.is_study(model):
        unused("unless a study keeps the result", reason=reason)
    before = read_model(model, network)
    if counts:
        unused("with --counts", count=given["count"], ignore=list(given["ignore"]))
        same = {name: given[name] for name in _SAME_FOR_COUNTS}
        learnt = hra.learn_counts(before, node=counts, transition=transition, **same)
    else:
        with progress("Learning") as step:
            learnt = result(before, progress=step)
    notes = []
    if output:
        changes = hra.write_network(learnt.network, output, [model, given["path"]])
        notes = [*changes, f"Wrote {output}."]
    elif hra.is_study(model):
        with hra.open_study(model, author) as study:
            study.networks.save(learnt.network, reason)
    else:
        notes = ["Nothing was written. Name a file with -o."]
    show(hra.learning.learned_blocks(learnt), as_json, learnt.to_dict)
    note(*notes)


@commands.command(example="plant.hra sa")
def forget(edit: Editing, node: "hra.model.NodeName", transition: Transition = False) -> None:
    """Take all data out of a node's table, which is then as elicited."""
    edit(lambda network: network.with_learned(node, None, transition))


@commands.command(
    calls=deferred(lambda: hra.suggest_arcs, "model"), example='plant.hra runs.csv --forbid "sa->*"'
)
def suggest_arcs(
    model: ModelPath, result: Function, network: str | None = None, as_json: Json = False
) -> None:
    """List the arcs that cases speak for. It changes nothing."""
    suggestions = result(read_model(model, network))
    show(hra.learning.arc_blocks(suggestions), as_json, suggestions.to_dict)

"""`hra failures`: the exchange with a PSA, and its cut sets."""

from pathlib import Path
from typing import Annotated

import hra
import hra.failures
import hra.psa
import hra.study
from hra.base import Ask
from tui.cli.commands import Group
from tui.cli.options import Json, Top, unused
from tui.cli.output import note, say, show

commands = Group()

_FORMATS = ".yaml, .xml (Open-PSA), .BEH, .BEI, .BED, .FAY, .xlsx or .csv."
_RAISED = Ask(
    help="For a .BEI: set every HEP to at least this, so that the PSA lists what it had cut off.",
    metavar="HEP",
)
_MODEL = Ask(help="For .xml: write this Open-PSA model whole, with the register in it.")
_TREE = Ask(help="For .xml: also write the cut sets with their dependence, as a fault tree.")
_INITIATORS = Ask(help="An event tree, and its event.", argument=True, metavar="TREE=EVENT...")
_MOST_CUT_SETS = 10
_CHANGES = (
    "As HFE-1=0.01, HFE-1.action_stress=extreme, all.stress=high, dependence=higher, floor=0, "
    "joint_floor=1e-6 or percentile=95."
)


@commands.command(calls=lambda: hra.psa.Failures.import_files, example="plant.hra events.yaml")
def import_(result: "hra.psa.FailuresImported", as_json: Json = False) -> None:
    """Import events, worksheets, substitutions and cut sets."""
    show(result.blocks(), as_json, result.to_dict)


@commands.command(example="plant.hra -o hra.xml")
def export(
    study: "hra.Study",
    output: Annotated[list[Path], Ask(help=_FORMATS)],
    project: Annotated[
        str | None, Ask(help="The SAPHIRE project.", empty="the study's name")
    ] = None,
    raised: Annotated[float | None, _RAISED] = None,
    model: Annotated[Path | None, _MODEL] = None,
    fault_tree: Annotated[bool, _TREE] = False,
) -> None:
    """Write the register whole, for a PSA, or as a table."""
    for file in output:
        note(*study.failures.export(file, project, False, raised, model, fault_tree))
        say(f"Wrote {file}.")


@commands.command(calls=lambda: hra.psa.Psa.candidates, example="plant.hra")
def candidates(result: "list[hra.psa.Candidate]", as_json: Json = False) -> None:
    """List the PSA's basic events that may be human actions, and are not in the register."""
    show([hra.psa.candidate_table(result)], as_json, lambda: [*map(vars, result)])


@commands.command(calls=lambda: hra.psa.Psa.confirm, example="plant.hra RHR-XHE-XM-OPERATE")
def confirm(result: list[str]) -> None:
    """Bring basic events into the register as human actions, with the PSA's figures."""
    say(f"Added to the register: {', '.join(result) or 'none'}.")


@commands.command(
    calls=lambda: hra.psa.Psa.dismiss,
    example='plant.hra "*-XL-*" --reason "recovery of power, not an action"',
)
def dismiss(result: list[str]) -> None:
    """Say of basic events that they are no human actions."""
    say(f"Dismissed: {', '.join(result)}.")


@commands.command(example="plant.hra HFE-1 HFE-2")
def cut_sets(
    study: "hra.Study",
    ids: Annotated[list[str], Ask(help="Events that must all fail.", metavar="ID...")],
    top: Annotated[
        int | None, Ask(help="How many.", least=1, empty=f"{_MOST_CUT_SETS}, and all as JSON")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show the cut sets that hold these events, with their initiators, sequences and timelines."""
    found = study.psa.cut_sets(*ids, most=top or (None if as_json else _MOST_CUT_SETS))
    blocks = () if as_json else hra.psa.occurrence_blocks(found)
    show(blocks, as_json, lambda: [*map(vars, found.largest)])


@commands.command(calls=lambda: hra.psa.Psa.sequences, example="plant.hra")
def sequences(result: "list[hra.psa.SequenceResult]", top: Top = 25, as_json: Json = False) -> None:
    """Give the result of each sequence or end state, beside the PSA's own."""
    show(hra.psa.sequence_blocks(result, top), as_json, lambda: [*map(vars, result)])


@commands.command(example="plant.hra LOOP=IE-LOOPGR")
def initiators(
    study: "hra.Study",
    pairs: Annotated[list[str] | None, _INITIATORS] = None,
    accept: Annotated[bool, Ask(help="Each other tree takes the event that is proposed.")] = False,
    reason: str = "",
    as_json: Json = False,
) -> None:
    """List or name the initiating event of each event tree, where the cut sets lack it."""
    if pairs or accept:
        trees = study.psa.set_initiators(hra.study.read_named(pairs or ()), accept, reason)
    else:
        unused("without a TREE=EVENT or --accept", reason=reason)
        trees = study.psa.initiators()
    show(hra.psa.initiator_blocks(trees), as_json, lambda: [*map(vars, trees)])


@commands.command(calls=lambda: hra.psa.Psa.risk, example="plant.hra")
def importance(result: "hra.Risk", top: Top = 25, as_json: Json = False) -> None:
    """Give each action's Fussell-Vesely importance and risk achievement worth, and the totals."""
    show(hra.psa.importance_blocks(result, top), as_json, result.to_dict)


@commands.command(example="plant.hra HFE-1=0.05")
def vary(
    study: "hra.Study",
    changes: Annotated[
        list[str] | None, Ask(help=_CHANGES, argument=True, metavar="CHANGE...")
    ] = None,
    name: Annotated[str | None, Ask(help="Of this variation.", empty="varied")] = None,
    record: Annotated[
        bool | None, Ask(help="Put it in the report, or take it out.", flag="--record/--drop")
    ] = None,
    reason: str = "",
    as_json: Json = False,
) -> None:
    """Give the HEPs and the PSA's approximate total before and after a trial change."""
    if record is None:
        unused("without --record or --drop", reason=reason)
    if not changes and record is not False:
        unused("without a CHANGE", name=name)
    name = name or "varied"
    if record is False:
        unused("with --drop", CHANGE=changes)
        study.psa.drop_variation(name, reason)
        say(f"{name} is out of the report.")
        return
    if changes:
        stated = {name: hra.failures.read_variation(changes, study.failures.ids())}
    else:
        stated = study.psa.variations()
    cases = study.psa.vary(stated, bool(record), reason)
    show(hra.psa.variation_blocks(cases), as_json, lambda: {n: cases[n].to_dict() for n in cases})

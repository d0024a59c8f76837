"""The `hra failures` commands about dependence and the PSA's cut sets."""

from dataclasses import asdict
from typing import Annotated

import hra
import hra.failures
import hra.psa
from hra.base import Ask
from tui.cli.commands import Group
from tui.cli.options import Json, Top, unused
from tui.cli.output import say, show

commands = Group()

_LINKS = (
    "For each later event: "
    "a level, or yes or no to same crew, close in time, same place and new cues, as yes,yes,no,yes."
)
_CHANGES = (
    "As HFE-1=0.01, HFE-1.action_stress=extreme, all.stress=high, dependence=higher, floor=0, "
    "joint_floor=1e-6 or percentile=95."
)


@commands.command(example="plant.hra")
def candidates(study: "hra.Study", as_json: Json = False) -> None:
    """List the PSA's basic events that may be human actions, and are not in the register."""
    events = study.psa.candidates()
    show([hra.psa.candidate_table(events)], as_json, lambda: [*map(vars, events)])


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


@commands.command(example="plant.hra")
def combinations(study: "hra.Study", top: Top = 25, as_json: Json = False) -> None:
    """Rank the actions that fail together in the cut sets, and show the assessed joint HEPs."""
    overview = study.psa.overview()
    show(hra.psa.overview_blocks(overview, top), as_json, overview.to_dict)


@commands.command(example="plant.hra HFE-1 HFE-2 -d yes,yes,no,yes")
def combine(
    study: "hra.Study",
    ids: Annotated[list[str], Ask(help="In their order in time.", metavar="ID...")],
    dependence: Annotated[list[str] | None, Ask(help=_LINKS, flag="--dependence -d")] = None,
    remove: Annotated[bool, Ask(help="Take the assessment away.")] = False,
    reason: Annotated[str, Ask(help="Why. A stated level needs it.")] = "",
    as_json: Json = False,
) -> None:
    """Assess the dependence between errors, and give their joint HEP."""
    register = study.failures
    if remove:
        unused("with --remove", dependence=dependence)
        register.separate(ids, reason)
        say("The assessment is taken away.")
        return
    joint = register.combine(ids, dependence or (), reason)
    combination = next(c for c in register.combinations() if c.events == tuple(ids))
    blocks = hra.psa.joint_blocks(combination, joint, register.settings.joint_floor)
    show(blocks, as_json, lambda: asdict(joint))


@commands.command(example="plant.hra")
def importance(study: "hra.Study", top: Top = 25, as_json: Json = False) -> None:
    """Give each action's Fussell-Vesely importance and risk achievement worth, and the totals."""
    risk = study.psa.risk()
    show(hra.psa.importance_blocks(risk, top), as_json, risk.to_dict)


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

"""`hra failures`: errors that occur together."""

from dataclasses import asdict
from typing import Annotated

import hra
import hra.blocks
import hra.failures
import hra.psa
from hra.base import Ask
from tui.cli.commands import Group
from tui.cli.options import Json, Top, unused
from tui.cli.output import say, show

commands = Group()

_LINKS = (
    "For each later event: "
    "a level, or yes or no to same crew, close in time, same place and new cues, "
    "as yes,yes,no,yes. "
    "Circumstances may follow, as in high,common_cue=yes,success_between=no."
)
_PROPOSED = "Take the order and the levels that hra failures combinations proposes."


@commands.command(calls=lambda: hra.psa.Psa.overview, example="plant.hra")
def combinations(result: "hra.psa.Overview", top: Top = 25, as_json: Json = False) -> None:
    """Rank the actions that fail together by what is at stake, and show the joint HEPs."""
    show(hra.psa.overview_blocks(result, top), as_json, result.to_dict)


@commands.command(example="plant.hra HFE-1 HFE-2 -d yes,yes,no,yes")
def combine(
    study: "hra.Study",
    ids: Annotated[list[str], Ask(help="In their order in time.", metavar="ID...")],
    dependence: Annotated[list[str] | None, Ask(help=_LINKS, flag="--dependence -d")] = None,
    as_proposed: Annotated[bool, Ask(help=_PROPOSED)] = False,
    remove: Annotated[bool, Ask(help="Take the assessment away.")] = False,
    reason: Annotated[str, Ask(help="Why. A stated level needs it.")] = "",
    as_json: Json = False,
) -> None:
    """Assess the dependence between errors, and give their joint HEP."""
    register = study.failures
    if remove:
        unused("with --remove", dependence=dependence, as_proposed=as_proposed)
        register.separate(ids, reason)
        say("The assessment is taken away.")
        return
    if as_proposed:
        unused("with --as-proposed", dependence=dependence)
        proposed = study.psa.proposal(ids)
        joint = register.combine(proposed.events, proposed.links, reason)
    else:
        joint = register.combine(ids, dependence or (), reason)
    combination = register.combination(ids)
    assert combination
    blocks = hra.psa.joint_blocks(combination, joint, register.settings.joint_floor)
    show(blocks, as_json, lambda: asdict(joint))


@commands.command(
    calls=lambda: hra.psa.Psa.assess_all,
    example='plant.hra "*" --with "*-RECIRC" -d low --reason "hours later, with a new cue"',
)
def assess(result: "list[hra.failures.Combination]", as_json: Json = False) -> None:
    """Assess every open combination that matches, by one rule with its reason."""
    rows = [(combination.name, hra.psa.levels_text(combination)) for combination in result]
    table = hra.blocks.Table(f"Assessed: {len(rows):,}", ("Events", "Levels"), rows, labels=2)
    show([table], as_json, lambda: [c.model_dump(exclude_defaults=True) for c in result])


@commands.command(
    calls=lambda: hra.psa.Failures.screen,
    example='plant.hra high --reason "one crew throughout, and little at stake"',
)
def screen(result: None, study: "hra.Study", level: str) -> None:
    """Give every combination that nobody has assessed a conservative level."""
    say("Nothing is screened now." if level == "none" else f"The rest is screened at {level}.")
    if study.psa.has_cut_sets:
        say(f"The total is {hra.blocks.scientific(study.psa.total())}.")

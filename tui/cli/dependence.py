"""The `hra failures` commands about dependence and the PSA's cut sets."""

from typing import Annotated

from typer import Argument, Option

import hra
from tui.cli.commands import Group
from tui.cli.options import Author, Json, Reason, StudyPath, Top, unused
from tui.cli.output import say, show

commands = Group()

Names = Annotated[
    list[str], Argument(metavar="EVENT...", help="Basic events. * stands for any letters.")
]


@commands.command(example="plant.hra")
def candidates(path: StudyPath, as_json: Json = False) -> None:
    """List the PSA's basic events that may be human actions, and are not in the register."""
    from hra.psa import candidate_table

    with hra.open_study(path) as study:
        found = study.psa.candidates()
    show([candidate_table(found)], as_json, lambda: [vars(each) for each in found])


@commands.command(example="plant.hra RHR-XHE-XM-OPERATE")
def confirm(path: StudyPath, names: Names, author: Author = None, reason: Reason = "") -> None:
    """Bring basic events into the register as human actions, with the PSA's figures."""
    with hra.open_study(path, author) as study:
        say(
            f"Added to the register: "
            f"{', '.join(study.psa.confirm(*names, reason=reason)) or 'none'}."
        )


@commands.command(example='plant.hra "*-XL-*" --reason "recovery of power, not an action"')
def dismiss(
    path: StudyPath,
    names: Names,
    reason: Annotated[str, Option(help="Why they are none. It stands in the report.")],
    author: Author = None,
) -> None:
    """Say of basic events that they are no human actions."""
    with hra.open_study(path, author) as study:
        say(f"Dismissed: {', '.join(study.psa.dismiss(*names, reason=reason))}.")


@commands.command(example="plant.hra")
def combinations(path: StudyPath, top: Top = 25, as_json: Json = False) -> None:
    """Rank the actions that fail together in the cut sets, and show the assessed joint HEPs."""
    from hra.psa import overview_blocks

    with hra.open_study(path) as study:
        overview = study.psa.overview()
    show(overview_blocks(overview, top), as_json, overview.to_dict)


@commands.command(example="plant.hra HFE-1 HFE-2 -d yes,yes,no,yes")
def combine(
    path: StudyPath,
    ids: Annotated[list[str], Argument(metavar="ID...", help="In their order in time.")],
    dependence: Annotated[
        list[str] | None,
        Option(
            "--dependence",
            "-d",
            help="For each later event: a level, or yes or no to same crew, close in time, "
            "same place and new cues, as yes,yes,no,yes.",
        ),
    ] = None,
    remove: Annotated[bool, Option("--remove", help="Take the assessment away.")] = False,
    author: Author = None,
    reason: Annotated[str, Option(help="Why. A stated level needs it.", show_default=False)] = "",
    as_json: Json = False,
) -> None:
    """Assess the dependence between errors, and give their joint HEP."""
    from dataclasses import asdict

    from hra.psa import joint_blocks

    with hra.open_study(path, author) as study:
        register = study.failures
        if remove:
            unused("with --remove", dependence=dependence)
            register.separate(ids, reason)
            say("The assessment is taken away.")
            return
        joint = register.combine(ids, dependence or (), reason)
        own = next(each for each in register.combinations() if each.events == tuple(ids))
        show(
            joint_blocks(own, joint, register.settings.joint_floor), as_json, lambda: asdict(joint)
        )


@commands.command(example="plant.hra")
def importance(path: StudyPath, top: Top = 25, as_json: Json = False) -> None:
    """Give each action's Fussell-Vesely importance and risk achievement worth, and the totals."""
    from hra.psa import importance_blocks

    with hra.open_study(path) as study:
        risk = study.psa.risk()
    show(importance_blocks(risk, top), as_json, risk.to_dict)


@commands.command(example="plant.hra HFE-1=0.05")
def vary(
    path: StudyPath,
    changes: Annotated[
        list[str] | None,
        Argument(
            metavar="CHANGE...",
            help="As HFE-1=0.01, HFE-1.action_stress=extreme, all.stress=high, dependence=higher, "
            "floor=0, joint_floor=1e-6 or percentile=95.",
        ),
    ] = None,
    name: Annotated[str | None, Option(help="Of this variation.", show_default="varied")] = None,
    record: Annotated[
        bool | None, Option("--record/--drop", help="Put it in the report, or take it out.")
    ] = None,
    author: Author = None,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Give the HEPs and the PSA's approximate total before and after a trial change."""
    from hra.failures import read_variation
    from hra.psa import variation_blocks

    if record is None:
        unused("without --record or --drop", reason=reason)
    if not changes and record is not False:
        unused("without a CHANGE", name=name)
    name = name or "varied"
    with hra.open_study(path, author) as study:
        if record is False:
            unused("with --drop", CHANGE=changes)
            study.psa.drop_variation(name, reason)
            say(f"{name} is out of the report.")
            return
        stated = (
            {name: read_variation(changes, study.failures.ids())}
            if changes
            else study.psa.variations()
        )
        cases = study.psa.vary(stated, bool(record), reason)
    show(variation_blocks(cases), as_json, lambda: {n: each.to_dict() for n, each in cases.items()})

"""Commands on a study as a whole."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Exit

import hra.study
from hra.base import Ask
from tui.cli.commands import command
from tui.cli.options import Json
from tui.cli.output import note, say, show


@command(calls=lambda: hra.create_study, example='plant.hra --title "Tube rupture"')
def init(result: "hra.Study", path: Path) -> None:
    """Create an empty study."""
    result.close()
    say(f"Created {path}.")


@command(
    calls=lambda: hra.Study.describe,
    example='plant.hra --block "Document=HRA-7" --text "Scope=Full power."',
)
def describe(study: "hra.Study") -> None:
    """Set the report's title, title block, texts and sections. An empty text removes one."""
    about = study.about
    block = [f"{name}: {value}" for name, value in about.block.items()]
    sections = f"Sections: {'; '.join(hra.study.printed(about))}"
    say("\n".join(filter(None, [about.title, about.summary, *block, sections])))


@command(example="plant.hra")
def check(study: "hra.Study", as_json: Json = False) -> None:
    """List what a reviewer would, and check the results with pgmpy. Exits 1 on a finding."""
    checks = hra.check_study(study)
    show(hra.study.check_blocks(checks), as_json, checks.to_dict)
    raise Exit(1 if checks.findings else 0)


@command(
    calls=lambda: hra.study.Freezes.freeze,
    example='plant.hra "Issue 1" --checker NAME --approver NAME',
)
def freeze(call: Callable[[], Any], study: "hra.Study", name: str) -> None:
    """Name the study as it stands, so that its report can be printed again at any time."""
    # The checks are slow, and an interrupt during them must leave nothing signed.
    findings = hra.study.Trials(study).after(call, lambda: hra.check_study(study).findings)
    frozen = call()
    say(f"Frozen as {name}, with the content hash {frozen.content}.")
    if not (frozen.checker and frozen.approver):
        note("It names no checker or no approver, and its report says so.")
    if findings:
        note(f"Its report lists {len(findings)} point(s) for a reviewer. See: hra check")


@command(example=("plant.hra", "plant.hra --chain"))
def status(
    study: "hra.Study",
    chain: Annotated[
        bool, Ask(help="Show which links from the reports to the total are in use.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Show what is done, what is out of date, and what to do next."""
    if chain:
        links = hra.study.chain_of(study)
        show([hra.study.chain_table(links)], as_json, lambda: list(map(asdict, links)))
        return
    steps = study.status()
    show([hra.study.status_table(steps)], as_json, lambda: list(map(asdict, steps)))


@command(example=("plant.hra", "plant.hra --action 12"))
def history(
    study: "hra.Study",
    action: Annotated[int | None, Ask(help="Show what the action of this number changed.")] = None,
    as_json: Json = False,
) -> None:
    """List every action, oldest first."""
    actions = study.history()
    if action is None:
        show([hra.study.history_table(actions)], as_json, lambda: list(map(asdict, actions)))
        return
    differences = study.differences(action)
    (chosen,) = (entry for entry in actions if entry.number == action)
    tables = [
        hra.study.history_table([chosen]),
        hra.study.difference_table(differences, chosen.changes),
    ]
    show(tables, as_json, lambda: list(map(asdict, differences)))


@command(example="plant.hra --since 10")
def moved(
    study: "hra.Study",
    since: Annotated[
        int | None, Ask(help="The number of an action.", empty="the last but one")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show every result, weight, table and review that has moved since an action."""
    since = max(1, study.revision - 1) if since is None else since
    moves = study.moved(since)
    blocks = hra.study.move_blocks(moves, study.history(study.revision - since))
    show(blocks, as_json, lambda: [move.to_dict() for move in moves])


@command(example="plant.hra")
def redo(study: "hra.Study", reason: str = "") -> None:
    """Do again what was last undone."""
    say(f"Redone: {study.redo(reason).summary}")


@command(example="plant.hra")
def undo(study: "hra.Study", reason: str = "") -> None:
    """Undo the latest action that is not yet undone."""
    say(f"Undone: {study.undo(reason).summary}")


@command(
    calls=lambda: hra.write_report,
    doing="Writing the report",
    without=["tell"],
    example="plant.hra -o plant.docx",
)
def report(
    call: Callable[..., Path], study: "hra.Study", frozen: str | None, author: str | None = None
) -> None:
    """Write the report, recomputing what is out of date."""
    say(f"Wrote {call(tell=note)}.")
    for step in () if frozen else study.status():
        if step.state not in ("done", "optional"):
            note(f"{step.name}, {step.state}: {step.summary}. {step.next}")


@command(calls=lambda: hra.export_study, doing="Exporting", example="plant.hra -o plant.xlsx")
def export(result: Path, author: str | None = None) -> None:
    """Write the ratings, the quotations and every table of the report to a workbook."""
    say(f"Wrote {result}.")

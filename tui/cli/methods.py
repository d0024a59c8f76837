"""`hra methods`."""

from pathlib import Path
from typing import Annotated

import hra
import hra.blocks
import hra.failures
import hra.methods
import hra.notebook
from hra.base import Ask
from tui.cli.commands import Group
from tui.cli.options import Json
from tui.cli.output import note, say, show

commands = Group("methods", "The HRA methods, a study's own, and the values of their tables.")

_STUDY = Ask(help="To list its own methods too.", argument=True, metavar="STUDY")


@commands.command(example=("", "plant.hra"))
def list_(file: Annotated[Path | None, _STUDY] = None, as_json: Json = False) -> None:
    """List the installed methods. For their fields, see: hra failures fields"""
    if file:
        with hra.open_study(file) as study:
            methods = study.methods.listed()
    else:
        methods = hra.list_methods()
    rows = [list(method.values()) for method in methods]
    table = hra.blocks.Table("HRA methods", ("Name", "Title", "Reference"), rows, labels=3)
    show([table], as_json, lambda: methods)


@commands.command(calls=lambda: hra.notebook.StudyMethods.add, example="plant.hra low-power.yaml")
def add(result: "hra.notebook.MethodAdded") -> None:
    """Store a worksheet of multipliers, decision trees or a library of values in the study."""
    note(*result.notes)
    say(f"Stored its {result.definition.kind}. In an event it is called {result.definition.key}.")
    show(hra.failures.move_blocks(result.moves), False, dict)


@commands.command(calls=lambda: hra.notebook.StudyMethods.get, example="plant.hra low_power")
def show_(result: "hra.methods.Definition", as_json: Json = False) -> None:
    """Show the values of one of the study's own methods."""
    show(hra.notebook.definition_blocks(result), as_json, result.model_dump)


@commands.command(
    calls=lambda: hra.notebook.StudyMethods.export, example="plant.hra low_power -o copy.yaml"
)
def export(result: Path) -> None:
    """Write one of the study's own methods, for another study."""
    say(f"Wrote {result}.")


@commands.command(calls=lambda: hra.notebook.StudyMethods.remove, example="plant.hra low_power")
def remove(name: str) -> None:
    """Remove one of the study's own methods, if no event uses it."""
    say(f"Removed {name}.")


@commands.command(calls=lambda: hra.notebook.StudyMethods.values, example="plant.hra")
def values(result: "list[hra.notebook.ValueUse]", as_json: Json = False) -> None:
    """List the values that the HEPs of record take from second-hand tables."""
    show(hra.notebook.use_blocks(result), as_json, lambda: [use.to_dict() for use in result])


@commands.command(
    calls=lambda: hra.notebook.StudyMethods.verify,
    example='plant.hra "spar_h/*" --source "NUREG/CR-6883, appendix A"',
)
def verify(result: list[str]) -> None:
    """Record that you have found these values so in the publication."""
    say(f"Checked: {', '.join(result)}.")


@commands.command(
    calls=lambda: hra.notebook.StudyMethods.correct,
    example='plant.hra heart/condition/14 3 --source "Our copy, table 2" --reason "A misprint"',
)
def correct(result: "list[hra.failures.HepMove]", key: str) -> None:
    """Put a value right, for this study alone."""
    say(f"Corrected {key}.")
    show(hra.failures.move_blocks(result), False, dict)


@commands.command(
    calls=lambda: hra.notebook.StudyMethods.withdraw, example="plant.hra heart/condition/14"
)
def withdraw(result: "list[hra.failures.HepMove]") -> None:
    """Take checks and corrections back."""
    say("Taken back.")
    show(hra.failures.move_blocks(result), False, dict)

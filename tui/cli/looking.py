"""`hra look`."""

from pathlib import Path
from typing import Any

import hra
import hra.looking
from hra.base import command_line
from tui.cli.commands import command
from tui.cli.options import Json
from tui.cli.output import note, show


@command(calls=lambda: hra.look, example=("survey.csv", "tlx.xlsx --as scores --range B3:H40"))
def look(result: Any, path: Path, as_json: Json = False) -> None:
    """Show what a file is taken for, and what its reader would make of each row and column."""
    show(hra.looking.look_blocks(result), as_json, result.to_dict)
    if result.problem:
        note(f"As it is, it would be refused. {result.problem.replace('`', '')}")
    if words := hra.looking.READERS[result.reader].command.split():
        note(f"Its command is: {command_line([*words, str(path)])}")

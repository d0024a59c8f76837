"""`hra look`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import hra
import hra.looking
from hra.base import Ask, Parameters, command_line, respelled
from tui.cli.commands import command
from tui.cli.options import Json
from tui.cli.output import note, show

_FILE = Ask(help="Any file that is to be imported.", metavar="FILE")
_AS = Ask(help="Another reader, such as ratings, scores or events.", flag="--as")
_STUDY = Ask(help="The study that it is for, with its own factors.", flag="--study")


@command(example=("survey.csv", "tlx.xlsx --as scores --range B3:H40"))
def look(
    path: Annotated[Path, _FILE],
    layout: "hra.Layout",
    reader: Annotated[str | None, _AS] = None,
    for_study: Annotated[Path | None, _STUDY] = None,
    sheet: str | None = None,
    encoding: str | None = None,
    as_json: Json = False,
) -> None:
    """Show what a file is taken for, and what its reader would make of each row and column."""
    with ExitStack() as stack:
        study = stack.enter_context(hra.open_study(for_study)) if for_study else None
        seen = hra.look(path, reader, sheet, encoding, layout, study=study)
    show(hra.looking.look_blocks(seen), as_json, seen.to_dict)
    if seen.problem:
        own = Parameters(hra.looking.READERS[seen.reader].trial)
        flags = {parameter.name: parameter.flags[0] for parameter in own if parameter.flags}
        note(f"As it is, it would be refused. {respelled(seen.problem, flags)}")
    if words := hra.looking.READERS[seen.reader].command.split():
        words = [str(for_study or word) if word == "STUDY" else word for word in words]
        stated = layout.with_(sheet=sheet or layout.sheet, encoding=encoding or layout.encoding)
        options = Parameters(hra.looking.File).words(vars(stated))
        note(f"Its command is: {command_line([*words, str(path), *options])}")

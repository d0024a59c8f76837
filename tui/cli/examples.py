"""The command that lists and builds the worked examples."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import hra
from hra.base import Ask
from tui.cli.commands import command
from tui.cli.options import Json, Replace
from tui.cli.output import note, progress, say, show
from tui.cli.workbench import _has_terminal, open_workbench

_NAME = Ask(help="An example, or list to see them all.", metavar="NAME|list")
_FOLDER = Ask(help="Where to write it.", metavar="[FOLDER]", argument=True)


@command(example=("list", "plant my-plant"))
def example(
    name: Annotated[str, _NAME],
    folder: Annotated[Path | None, _FOLDER] = None,
    author: str | None = None,
    replace: Replace = False,
    as_json: Json = False,
) -> None:
    """Build a worked example: its inputs, study, PDF and script."""
    if name == "list":
        if folder:
            raise hra.HraError("The list needs no folder. To build one: hra example NAME FOLDER")
        _list(as_json)
        return
    if folder is None:
        raise hra.HraError(f"Name a folder too, as in: hra example {name} {name}")
    is_kept = (folder / f"{name}.hra").exists()
    with progress("Writing the report") as report:
        study = hra.build_example(name, folder, author, replace, report)
    with study:
        if as_json or not _has_terminal():
            _summarise(study, as_json)
    if is_kept:
        note(f"{study.path} is already there, and is kept as it is. Delete it to start afresh.")
    elif not as_json:
        say(f"Wrote {study.path}, with its inputs, repeat.py and report.pdf.")
    if _has_terminal() and not as_json:
        open_workbench(study.path, author)


def _list(as_json: bool) -> None:
    from hra.blocks import Table

    examples = hra.list_examples()
    rows = [(each.name, each.description) for each in examples]
    table = Table("Worked examples, with synthetic data", ("Name", "What it shows"), rows, 2)
    show([table], as_json, lambda: [asdict(each) for each in examples])


def _summarise(study: "hra.Study", as_json: bool) -> None:
    from hra.blocks import Paragraph

    about = study.about
    heps = {event.id: event.hep for event in study.failures.all() if event.of_record}
    recovery = "\n\n".join(text for title, text in about.texts.items() if "truth" in title.lower())
    figures = "; ".join(f"{event} {hep:.2e}" for event, hep in heps.items())
    lines = [about.title, f"HEP: {figures or 'none'}", *recovery.split("\n\n")]
    facts = {"study": str(study.path), "heps": heps, "recovery": recovery}
    show([Paragraph("\n".join(lines))], as_json, lambda: facts)

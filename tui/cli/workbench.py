"""Commands that open the workbench."""

import gc
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated

from typer import Exit

import hra
from hra.base import Ask, FileTakenError, check_output, replacing
from tui.cli.commands import command
from tui.cli.options import Replace
from tui.cli.output import note, progress, say, show


def _has_terminal() -> bool:
    # Textual draws on standard error.
    return all(stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))


def require_terminal() -> None:
    if not _has_terminal():
        problem = "The workbench needs a terminal, with nothing redirected."
        raise hra.HraError(f"{problem} For the commands, see: hra --help")


def open_workbench(path: Path | None, author: str | None) -> None:
    if not _has_terminal() and path and hra.is_study(path):
        hra.open_study(path, author).close()
    require_terminal()
    # Loading makes many objects and no garbage, so looking for some would only slow the start.
    gc.disable()
    from tui.app import Workbench
    from tui.guard import print_faults
    from tui.screens.start import open_any

    study, tab = open_any(path, author) if path else (None, "Overview")
    if study:
        import_module("tui.screens.workspace")
    gc.freeze()
    gc.enable()
    workbench = Workbench(study, author, tab)
    try:
        workbench.run()
    finally:
        if workbench.study:
            workbench.study.close()
        print_faults()
    raise Exit(workbench.return_code or 0)


@command(example=("plant.hra", "model.xdsl"))
def open_(
    path: Annotated[Path, Ask(help="A model gets a new study here.", metavar="STUDY|MODEL")],
    author: str | None = None,
) -> None:
    """Open a study, or any model file, in the workbench."""
    open_workbench(path, author)


@command(example="my-demo")
def demo(
    folder: Annotated[Path, Ask(help="Where to write it.")],
    author: str | None = None,
    replace: Replace = False,
) -> None:
    """Build a worked study and its PDF, then open the workbench."""
    from hra.blocks import Heading, Note
    from hra.network import analysis_blocks

    pdf, built = folder / "report.pdf", folder / "demo.hra"
    if built.exists():
        note(f"{built} is already there, and is kept as it is. Delete it to start afresh.")
    else:
        check_output(pdf, replace=replace)
    with hra.build_demo(folder, author) as study:
        written = f"{study.path} and {pdf}"
        try:
            with progress("Writing the report") as report, replacing([pdf] if replace else ()):
                check_output(pdf)
                hra.write_report(study, pdf, report)
        except FileTakenError:
            note(f"{pdf} may hold someone's work, and is kept too. To print it anew: --replace")
            written = "nothing"
        if not _has_terminal():
            title = Heading(f"{study.about.title} (synthetic, model-labelled inputs)")
            results = analysis_blocks(study.analyses.run())
            show([title, *results, *map(Note, study.analyses.factor().notes)])
        say(f"Wrote {written}.")
    if _has_terminal():
        open_workbench(study.path, author)

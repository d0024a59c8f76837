"""Commands that open the workbench."""

import gc
import sys
import textwrap
from importlib import import_module
from pathlib import Path
from typing import Annotated

from typer import Exit

import hra
from hra.base import Ask, FileTakenError, check_output, replacing, reporting_to
from tui.cli.commands import command
from tui.cli.options import Replace
from tui.cli.output import note, progress, say
from tui.cli.working import WORKING

# New objects between two collections, and those between two that look at older objects too.
_BETWEEN_COLLECTIONS = 50_000, 40
_COLUMNS, _TURN_SECONDS = 80, 0.0005


def _has_terminal() -> bool:
    # Textual draws on standard error.
    return all(stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))


def require_terminal() -> None:
    if not _has_terminal():
        problem = "The workbench needs a terminal, with nothing redirected."
        raise hra.HraError(f"{problem} For the commands, see: hra --help")
    WORKING.clear()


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
    # A key waits for a collection, so each is kept short.
    gc.set_threshold(*_BETWEEN_COLLECTIONS)
    gc.enable()
    # A key waits this long for work in the background, each time that it reads the study.
    sys.setswitchinterval(_TURN_SECONDS)
    workbench = Workbench(study, author, tab)
    try:
        # The command line's own progress would be written across the screen.
        with reporting_to(lambda *_: None):
            WORKING.clear()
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
            _print_outline(study)
        say(f"Wrote {written}.")
    if _has_terminal():
        open_workbench(study.path, author)


def _print_outline(study: "hra.Study") -> None:
    """Each step and each HEP, on one screen. The report has the rest."""
    from hra.blocks import scientific

    def line(name: str, text: str) -> None:
        say(textwrap.fill(f"{name:<18}{text}", _COLUMNS, subsequent_indent=" " * 18))

    say(f"{study.about.title}\nAll its inputs are synthetic.\n")
    for step in study.status():
        line(step.name, step.summary)
    say("\nHEPs of record")
    for assessment in study.failures.all():
        hep = scientific(assessment.hep) if assessment.of_record else "none yet"
        marks = f"  ({', '.join(assessment.marks)} recordings)" if assessment.marks else ""
        line(assessment.id, hep + marks)
    say("\nTo follow an HEP back to its inputs: hra failures why STUDY EVENT")

"""Commands on a study as a whole."""

import gc
import sys
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import hra
from hra.base import FileTakenError, check_output, replacing
from tui.cli.commands import command
from tui.cli.options import Author, Json, Reason, Replace, StudyPath
from tui.cli.output import note, progress, say, show


def _has_terminal() -> bool:
    # Textual draws on standard error.
    return all(each.isatty() for each in (sys.stdin, sys.stdout, sys.stderr))


def require_terminal() -> None:
    if not _has_terminal():
        raise hra.HraError(
            "The workbench needs a terminal, with nothing redirected. For the commands, see: "
            "hra --help"
        )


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
    path: Annotated[Path, Argument(metavar="STUDY|MODEL", help="A model gets a new study here.")],
    author: Author = None,
) -> None:
    """Open a study, or any model file, in the workbench."""
    open_workbench(path, author)


@command(example="my-demo")
def demo(
    folder: Annotated[Path, Argument(help="Where to write it.")],
    author: Author = None,
    replace: Replace = False,
) -> None:
    """Build a worked study and its PDF, then open the workbench."""
    from hra.blocks import Heading, Note
    from hra.network import analysis_blocks

    pdf, is_built = folder / "report.pdf", (folder / "demo.hra").exists()
    if not is_built:
        check_output(pdf, replace=replace)
    else:
        note(
            f"{folder / 'demo.hra'} is already there, and is kept as it is. Delete it to start "
            "afresh."
        )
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
            show(
                [
                    title,
                    *analysis_blocks(study.analyses.run()),
                    *map(Note, study.analyses.factor().notes),
                ]
            )
        say(f"Wrote {written}.")
    if _has_terminal():
        open_workbench(study.path, author)


@command(example='plant.hra --title "Tube rupture"')
def init(
    path: StudyPath,
    title: Annotated[str | None, Option(help="For the report.")] = None,
    taxonomy: Annotated[str, Option(help="The factors: eleven, spar-h, or a file.")] = "eleven",
    author: Author = None,
) -> None:
    """Create an empty study."""
    hra.create_study(path, author, title, taxonomy).close()
    say(f"Created {path}.")


@command(example='plant.hra --block "Document=HRA-7" --text "Scope=Full power."')
def describe(
    path: StudyPath,
    title: Annotated[str | None, Option(help="The report's title.")] = None,
    summary: Annotated[str | None, Option(help="The report's opening paragraph.")] = None,
    block: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=TEXT", help='A line of the title block, as "Plant=Unit 2". Repeatable.'
        ),
    ] = None,
    text: Annotated[
        list[str] | None,
        Option(metavar="HEADING=TEXT", help="Your text under a heading, old or new. Repeatable."),
    ] = None,
    sections: Annotated[
        str | None, Option(help="The headings to print, in order, with ; between. Or all.")
    ] = None,
    author: Author = None,
    reason: Reason = "",
) -> None:
    """Set the report's title, title block, texts and sections. An empty text removes one."""
    from hra.study import printed, read_named, read_sections

    named = {"block": read_named(block or ()), "texts": read_named(text or ())}
    with hra.open_study(path, author) as study:
        chosen = None if sections is None else read_sections(sections)
        study.describe(title, summary, reason, sections=chosen, **named)
        about = study.about
    lines = (f"{name}: {value}" for name, value in about.block.items())
    say(
        "\n".join(
            filter(
                None, [about.title, about.summary, *lines, f"Sections: {'; '.join(printed(about))}"]
            )
        )
    )


@command(example="plant.hra")
def check(path: StudyPath, as_json: Json = False) -> None:
    """List what a reviewer would, and check the results with pgmpy. Exits 1 on a finding."""
    from hra.study import check_blocks

    with hra.open_study(path) as study:
        found = hra.check_study(study)
    show(check_blocks(found), as_json, found.to_dict)
    raise Exit(int(bool(found.findings)))


@command(example='plant.hra "Issue 1" --checker NAME --approver NAME')
def freeze(
    path: StudyPath,
    name: Annotated[str, Argument(help='Of the revision, as "Issue 1".')],
    preparer: Annotated[
        str | None, Option(help="Who prepared it.", show_default="the author")
    ] = None,
    checker: Annotated[str, Option(help="Who checked it.", show_default=False)] = "",
    approver: Annotated[str, Option(help="Who approved it.", show_default=False)] = "",
    author: Author = None,
    reason: Reason = "",
) -> None:
    """Name the study as it stands, so that its report can be printed again at any time."""
    # The checks are slow, and an interrupt during them must leave nothing signed.
    with (
        hra.open_study(path, author) as study,
        study.action(f"Freeze the study as {name.strip()}", reason),
    ):
        frozen = study.freezes.freeze(name, preparer, checker, approver, reason)
        count = len(hra.check_study(study).findings)
    say(f"Frozen as {name}, with the content hash {frozen.content}.")
    note(
        *["It names no checker or no approver, and its report says so."]
        * (not (checker and approver))
    )
    note(*[f"Its report lists {count} point(s) for a reviewer. See: hra check"] * bool(count))


@command(example="plant.hra")
def status(path: StudyPath, as_json: Json = False) -> None:
    """Show what is done, what is out of date, and what to do next."""
    from hra.study import status_table

    with hra.open_study(path) as study:
        steps = study.status()
    show([status_table(steps)], as_json, lambda: [asdict(step) for step in steps])


@command(example=("plant.hra", "plant.hra --action 12"))
def history(
    path: StudyPath,
    action: Annotated[
        int | None, Option(help="Show what the action of this number changed.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List every action, oldest first."""
    from hra.study import difference_table, history_table

    with hra.open_study(path) as study:
        actions, found = study.history(), None if action is None else study.differences(action)
    if found is None:
        show([history_table(actions)], as_json, lambda: list(map(asdict, actions)))
    else:
        (own,) = (each for each in actions if each.number == action)
        show(
            [history_table([own]), difference_table(found, own.changes)],
            as_json,
            lambda: list(map(asdict, found)),
        )


@command(example="plant.hra --since 10")
def moved(
    path: StudyPath,
    since: Annotated[
        int | None, Option(help="The number of an action.", show_default="the last but one")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show every result, weight, table and review that has moved since an action."""
    from hra.study import move_blocks

    with hra.open_study(path) as study:
        since = max(1, study.revision - 1) if since is None else since
        found = study.moved(since)
        show(
            move_blocks(found, study.history(study.revision - since)),
            as_json,
            lambda: list(map(asdict, found)),
        )


@command(example="plant.hra")
def redo(path: StudyPath, author: Author = None, reason: Reason = "") -> None:
    """Do again what was last undone."""
    with hra.open_study(path, author) as study:
        say(f"Redone: {study.redo(reason).summary}")


@command(example="plant.hra")
def undo(path: StudyPath, author: Author = None, reason: Reason = "") -> None:
    """Undo the latest action that is not yet undone."""
    with hra.open_study(path, author) as study:
        say(f"Undone: {study.undo(reason).summary}")


@command(example="plant.hra -o plant.docx")
def report(
    path: StudyPath,
    output: Annotated[Path, Option("--output", "-o", help="The .pdf, .docx or .html to write.")],
    frozen: Annotated[
        str | None, Option(metavar="NAME", help="Print the revision that was frozen so.")
    ] = None,
    author: Author = None,
) -> None:
    """Write the report, recomputing what is out of date."""
    with hra.open_study(path, author) as study, progress("Writing the report") as shown:
        written = hra.write_report(study, output, shown, frozen, note)
        steps = [
            step for step in study.status() if step.state not in ("done", "optional") and not frozen
        ]
    say(f"Wrote {written}.")
    note(*(f"{step.name}, {step.state}: {step.summary}. {step.next}" for step in steps))


@command(example="plant.hra -o plant.xlsx")
def export(
    path: StudyPath,
    output: Annotated[Path, Option("--output", "-o", help="The .xlsx to write.")],
    author: Author = None,
) -> None:
    """Write the ratings, the quotations and every table of the report to a workbook."""
    with hra.open_study(path, author) as study, progress("Exporting") as shown:
        written = hra.export_study(study, output, shown)
    say(f"Wrote {written}.")

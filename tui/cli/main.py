"""The `hra` command."""

import errno
import io
import sys
from collections.abc import Sequence

from typer import Typer
from typer.main import get_command

from hra.base import described, keeping_inputs, watching
from tui.cli import (
    evidence,
    experiments,
    factors,
    failures,
    inference,
    judgments,
    learning,
    network,
    plans,
    ratings,
    reports,
    structure,
    study,
    support,
    taxonomy,
    team,
    variation,
)
from tui.cli.examples import add_examples
from tui.cli.output import is_closed_pipe, prepare_streams
from tui.cli.sharing import sharing
from tui.cli.writing import add_replace
from tui.text import complaint, printable

app = Typer(
    help="A probabilistic human-reliability workbench. With no command it opens the terminal UI.",
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    add_completion=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.callback(invoke_without_command=True)(study.start)
app.add_typer(study.commands)
app.add_typer(reports.commands, name="reports")
app.add_typer(ratings.commands, name="ratings")
app.add_typer(taxonomy.commands, name="taxonomy")
app.add_typer(team.commands, name="team")
app.command()(factors.factor)
app.add_typer(structure.commands, name="structure")
app.command()(structure.priors)
app.command()(judgments.ahp)
app.add_typer(judgments.commands, name="judgments")
app.add_typer(network.commands, name="network")
app.command()(learning.learn)
app.command()(network.convert)
app.add_typer(evidence.commands, name="evidence")
app.add_typer(inference.commands)
app.add_typer(variation.commands)
app.add_typer(failures.commands, name="failures")
app.add_typer(support.commands, name="support")
app.command()(sharing(experiments.compare))
app.add_typer(experiments.commands, name="experiment")
app.command()(plans.run)
add_replace(app)

_INTERRUPTED = 130


def _complaint(error: Exception) -> str | None:
    if isinstance(error, MemoryError):
        return "There is not enough memory for that."
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return "The output does not fit on the disk."
    return complaint(error)


def _tell(text: str) -> None:
    print(printable(text), file=sys.stderr)


def _run(words: list[str]) -> None:
    try:
        command = get_command(app)
        add_examples(command)
        # `hra plant.hra` is short for `hra open plant.hra`.
        if words and "." in words[0] and not words[0].startswith("-"):
            words = ["open", *words]
        with keeping_inputs():
            command(words, prog_name="hra")
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except Exception as error:
        if is_closed_pipe(error):
            # Or Python would try the pipe again on its way out, and complain.
            sys.stdout = io.StringIO()
            sys.exit(1)
        if (said := _complaint(error)) is None:
            raise
        _tell(f"Error: {said}")
        sys.exit(2)


def main(arguments: Sequence[str] | None = None) -> None:
    """Bad input exits 2 with its message. Anything else is a bug, and keeps its traceback.

    A command that stops early says what it had stored or written by then.
    """
    prepare_streams()
    with watching() as effects:
        try:
            _run(list(sys.argv[1:] if arguments is None else arguments))
        except BaseException as stop:
            code = stop.code if isinstance(stop, SystemExit) else 1
            if code == _INTERRUPTED:
                _tell(f"Interrupted. {described(effects) or 'Nothing was changed.'}")
            elif code and (done := described(effects)):
                _tell(f"The command did not finish. {done}")
            raise

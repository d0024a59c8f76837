"""The `hra` command."""

import atexit
import errno
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence

from hra.base import command_line, described, keeping_inputs, remedied, watching
from tui.cli.deriving import RefusalError
from tui.cli.output import is_closed_pipe, prepare_streams
from tui.cli.root import root_command
from tui.cli.working import WORKING
from tui.text import complaint, printable

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


def _complaint(error: Exception) -> str | None:
    if isinstance(error, MemoryError):
        return "There is not enough memory for that."
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return "The output does not fit on the disk."
    return complaint(error)


def _tell(text: str) -> None:
    WORKING.clear()
    print(printable(text), file=sys.stderr)


def _run(words: list[str]) -> None:
    try:
        # `hra plant.hra` is short for `hra open plant.hra`.
        if words and "." in words[0] and not words[0].startswith("-"):
            words = ["open", *words]
        with keeping_inputs(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: _tell(f"Warning: {message}")
            root_command()(words, prog_name="hra")
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except Exception as error:
        if is_closed_pipe(error):
            # Or Python would try the pipe again on its way out, and complain.
            sys.stdout = io.StringIO()
            sys.exit(1)
        if (message := _complaint(error)) is None:
            raise
        _tell(f"Error: {message}")
        for remedy in error.remedies if isinstance(error, RefusalError) else ():
            if sorted(other := remedied(words, remedy)) != sorted(words):
                _tell(f"Try: {command_line(other)}")
        sys.exit(2)


def main(arguments: Sequence[str] | None = None) -> None:
    """Bad input exits 2 with its message. Anything else is a bug, and keeps its traceback.

    A command that stops early says what it had stored or written by then.
    """
    prepare_streams()
    if arguments is None:
        # Imports and large studies make millions of objects that are no garbage.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        # Or pydantic would search every installed package for plug-ins of its own.
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
        atexit.register(gc.freeze)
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

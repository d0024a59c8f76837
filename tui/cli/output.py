"""Results go to stdout; notes and progress to stderr."""

import errno
import io
import json
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from hra.base import reporting_to
from tui.cli.working import WORKING
from tui.text import printable

if TYPE_CHECKING:
    from hra.blocks import Block

_PIPED_WIDTH = 200


def pipe_encoding(usual: str = "utf-8") -> str | None:
    """Windows gives a pipe a code page without χ or 宽. None keeps what the user has set."""
    return None if os.environ.get("PYTHONIOENCODING") else usual


def prepare_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = None if stream.isatty() else pipe_encoding()
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def is_closed_pipe(error: Exception) -> bool:
    """As Windows reports it after `| more`. Typer knows only the broken pipe of other systems."""
    is_invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename
    return is_invalid and stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)


def say(text: str) -> None:
    WORKING.clear()
    print(printable(text))


def note(*texts: str) -> None:
    for text in texts:
        WORKING.clear()
        print(f"Note: {printable(text)}", file=sys.stderr)


def show(
    blocks: "Iterable[Block]", as_json: bool = False, data: Callable[[], object] = dict
) -> None:
    """Prints the blocks, or else the data as JSON. Their notes are printed either way."""
    from rich.console import Console
    from rich.text import Text

    from hra.blocks import Note
    from tui.blocks import renderables

    listed = list(blocks)
    if as_json:
        text = json.dumps(data(), indent=2, allow_nan=False)
        WORKING.clear()
        print(text)
    else:
        WORKING.clear()
        piped = not sys.stdout.isatty()
        console = Console(highlight=False, width=_PIPED_WIDTH if piped else None)
        for part in renderables(block for block in listed if not isinstance(block, Note)):
            if not piped:
                console.print(part)
                continue
            with console.capture() as captured:
                console.print(part, soft_wrap=isinstance(part, Text))
            print(*map(str.rstrip, captured.get().splitlines()), sep="\n")
    sys.stdout.flush()
    note(*(block.text for block in listed if isinstance(block, Note)))


@contextmanager
def progress(what: str, logged: bool = False) -> Iterator[Callable[[int, int], None]]:
    """Says on a terminal that the work goes on, once it has proved slow.

    Without a terminal, work that is `logged` gets a line at each tenth.
    """
    tenths, is_terminal = -1, sys.stderr.isatty()

    def report(done: int, total: int) -> None:
        nonlocal tenths
        total = max(total, 1)
        if is_terminal:
            WORKING.tell(what, done, total)
        elif logged and 10 * done // total > tenths:
            tenths = 10 * done // total
            print(f"{what} {done / total:.0%} ({done:,} of {total:,})", file=sys.stderr, flush=True)

    try:
        if is_terminal:
            WORKING.tell(what, 0, 0)
        with reporting_to(report) if is_terminal else nullcontext():
            yield report
    finally:
        WORKING.clear()

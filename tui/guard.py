"""An error in an action is a notice. The workbench goes on, and so does the study."""

import sys
import traceback

from textual.message import Message
from textual.message_pump import MessagePump

from tui.notices import complain
from tui.text import complaint, printable

# The tracebacks of errors that are bugs. They are printed once the workbench has closed.
FAULTS: list[str] = []


def explained(error: Exception) -> str:
    if (message := complaint(error)) is not None:
        return message
    FAULTS.append("".join(traceback.format_exception(error)))
    return f"A fault in hra: {error!r}. Your work is safe. Details are printed when you quit."


def print_faults() -> None:
    print(*map(printable, FAULTS), sep="\n", end="", file=sys.stderr)


class Guarded(MessagePump):
    # Textual has no public hook between a handler's error and the end of the program.
    async def _dispatch_message(self, message: Message) -> None:
        try:
            await super()._dispatch_message(message)
        except Exception as error:
            complain(self, explained(error))

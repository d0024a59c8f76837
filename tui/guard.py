"""An error in an action is a notice. The workbench goes on, and so does the study."""

import traceback

from textual.message import Message
from textual.message_pump import MessagePump

from hra.errors import INPUT_ERRORS
from tui.text import printable

# The tracebacks of errors that are bugs. They are printed once the workbench has closed.
FAULTS: list[str] = []


def explained(error: Exception) -> str:
    if isinstance(error, INPUT_ERRORS):
        return str(error)
    FAULTS.append("".join(traceback.format_exception(error)))
    return f"A fault in hra: {error!r}. Your work is safe. Details are printed when you quit."


class Guarded(MessagePump):
    # Textual has no public hook between a handler's error and the end of the program.
    async def _dispatch_message(self, message: Message) -> None:
        try:
            await super()._dispatch_message(message)
        except Exception as error:
            self.app.notify(
                printable(explained(error)),
                title="Not done",
                severity="error",
                timeout=10,
                markup=False,
            )

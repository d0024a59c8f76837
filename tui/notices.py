"""Notices. They hold users' text, so none is read as markup."""

from textual.message_pump import MessagePump

from tui.text import printable


def tell(node: MessagePump, *messages: object) -> None:
    if messages:
        text = printable("\n".join(map(str, messages)))
        node.app.notify(text, markup=False, timeout=4 + 3 * len(messages))


def complain(node: MessagePump, message: str) -> None:
    text = printable(message)
    node.app.notify(text, title="Not done", severity="error", timeout=10, markup=False)


def clear_news(node: MessagePump) -> None:
    """An error stays, or keys typed ahead would take it away before it was seen."""
    if all(notice.severity != "error" for notice in node.app._notifications):
        node.app.clear_notifications()

"""Keys that are typed ahead act in the order typed, each on what the one before it left."""

import asyncio
from collections import deque
from contextlib import suppress

from textual.app import App
from textual.events import Event, Key, Paste
from textual.message_pump import MessagePump

# A widget that is removed never answers, and a running console is never quiet.
_PATIENCE_SECONDS, _MOST_ROUNDS = 0.5, 12


class KeysInOrder(App[None]):
    """Textual sends a key on while the messages of the last are still on their way. A grade
    followed quickly by "next report" would then be stored on the wrong one."""

    def __init__(self) -> None:
        super().__init__()
        self._typed: deque[Event] = deque()
        self._feeding: asyncio.Task[None] | None = None

    async def on_event(self, event: Event) -> None:
        if not isinstance(event, Key | Paste) or event.is_forwarded:
            await super().on_event(event)
        elif self.has_keys_waiting:
            self._typed.append(event)
        else:
            self._feeding = asyncio.create_task(self._feed())
            await super().on_event(event)

    @property
    def has_keys_waiting(self) -> bool:
        return self._feeding is not None and not self._feeding.done()

    async def _feed(self) -> None:
        await self._until_quiet()
        while self._typed and self.call_later(super().on_event, self._typed.popleft()):
            await self._until_quiet()

    async def _until_quiet(self) -> None:
        await _drained(self)
        for _ in range(_MOST_ROUNDS):
            if not self.screen_stack:
                return
            # The way that a key or a message takes.
            for node in (self.screen.focused or self.screen).ancestors_with_self:
                await _drained(node)
            every = [self, *self.screen.walk_children(with_self=True)]
            if not (busy := [node for node in every if node.message_queue_size]):
                return
            for node in busy:
                await _drained(node)


async def _drained(node: MessagePump) -> None:
    reached = asyncio.Event()
    if node.call_later(reached.set):
        with suppress(TimeoutError):
            await asyncio.wait_for(reached.wait(), _PATIENCE_SECONDS)

"""Review comments: threads on an event, each open until it is answered."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

from hra.base.errors import HraError
from hra.base.parameters import Ask
from hra.base.results import Shown
from hra.blocks.document import Block, Table
from hra.failures.combining import Combining
from hra.failures.kinds import REMARK, Remark
from hra.store.store import now

_Id = Annotated[str, Ask("Event", "Of a failure event.", metavar="ID")]
_Number = Annotated[int, Ask("Comment", "Its number on the event's sheet.", least=1)]
_REOPENS = Ask("In the thread", "The number of one to take up again.", empty="a new one", least=1)


@dataclass(frozen=True)
class Thread(Shown):
    event: str
    number: int
    key: str
    remarks: tuple[Remark, ...]

    @property
    def is_open(self) -> bool:
        return not self.remarks[-1].is_answer

    def __str__(self) -> str:
        return f"Comment {self.number} by {self.remarks[0].by}: {self.remarks[0].text}"

    def to_dict(self) -> dict[str, object]:
        remarks = [remark.model_dump(exclude={"thread"}) for remark in self.remarks]
        return {
            "event": self.event,
            "number": self.number,
            "open": self.is_open,
            "remarks": remarks,
        }


class Comments(Combining):
    def threads(self, id_: str | None = None) -> list[Thread]:
        """Of that event, or of all. Each remark is a document, so that copies merge them all."""
        threads = []
        for event in [id_] if id_ else self._store.scopes(REMARK):
            by_key: dict[str, list[Remark]] = {}
            for remark in self._store.all(REMARK, event).values():
                by_key.setdefault(remark.thread, []).append(remark)
            for number, (key, remarks) in enumerate(by_key.items(), 1):
                in_turn = sorted(remarks, key=lambda remark: (remark.turn, not remark.is_answer))
                threads.append(Thread(event, number, key, tuple(in_turn)))
        return threads

    def comment(
        self,
        id_: _Id,
        text: Annotated[str, Ask("Comment", "What the analyst should answer.")],
        thread: Annotated[int | None, _REOPENS] = None,
        reason: str = "",
    ) -> Thread:
        """By the author. The event cannot be approved until it is answered."""
        return self._remark(id_, text, thread, False, reason)

    def answer(
        self,
        id_: _Id,
        thread: _Number,
        text: Annotated[str, Ask("Answer", "What was done about it, or why nothing was.")],
        reason: str = "",
    ) -> Thread:
        return self._remark(id_, text, thread, True, reason)

    def _remark(self, id_: str, text: str, number: int | None, answers: bool, why: str) -> Thread:
        summary = f"Answer comment {number} on {id_}" if answers else f"Comment on {id_}"
        with self._store.action(summary, why) as change:
            threads, key = self.threads(self.event(id_).id), uuid.uuid4().hex
            if not text.strip():
                raise HraError("The `text` is empty. Say what you mean.")
            if number is not None and not 1 <= number <= len(threads):
                raise HraError(f"{id_} has no comment {number}. It has {len(threads)}.")
            earlier = threads[number - 1] if number else None
            remark = Remark(
                thread=earlier.key if earlier else key,
                turn=earlier.remarks[-1].turn + 1 if earlier else 0,
                is_answer=answers,
                text=text.strip(),
                by=self._store.author,
                time=now(),
            )
            change.put(REMARK, key, remark, id_)
            return self.threads(id_)[(number or len(threads) + 1) - 1]


def thread_blocks(
    caption: str, threads: Sequence[Thread], with_events: bool = False
) -> Iterator[Block]:
    rows = []
    for thread in threads:
        name = f"{thread.event} {thread.number}" if with_events else str(thread.number)
        for remark in thread.remarks:
            is_first = remark is thread.remarks[0]
            state = f"{name}, {'open' if thread.is_open else 'answered'}" if is_first else ""
            text = f"Answer: {remark.text}" if remark.is_answer else remark.text
            rows.append((state, f"{remark.by}, {remark.time[:10]}", text))
    if rows:
        yield Table(caption, ("Comment", "By", "Text"), rows, labels=3)

"""What has changed since the last sign-off: in the total, in the HEPs, and in the inputs."""

from collections.abc import Iterator
from contextlib import suppress

from hra.base.errors import INPUT_ERRORS
from hra.base.names import listing
from hra.blocks.document import Block, Paragraph, Spans, Table
from hra.blocks.wording import counted, relative_change, scientific
from hra.report.chapter import Chapter, or_why_not
from hra.study import verification_blocks as verification
from hra.study.study import Study

_MOST_DRAWN = 15


class Changes:
    """`frozen` is the name of the revision that is printed. `drifted` are its signed HEPs that
    today's rules give otherwise."""

    def __init__(self, study: Study, frozen: str | None, total: float | None) -> None:
        self._study, self._frozen, self._total = study, frozen, total
        self.drifted = study.freezes.moves(frozen) if frozen else []
        earlier = [name for name in study.freezes.all() if name != frozen]
        self.moves = {name: study.freezes.moves(name) for name in earlier[-1:]}
        self.moves |= {frozen: self.drifted} if frozen and self.drifted else {}
        self.findings = {name: self._finding(name) for name in self.moves}

    def _finding(self, name: str) -> str:
        moves = self.moves[name]
        count = counted(len(moves), "single or joint HEP has", "single or joint HEPs have")
        which = listing((move.title for move in moves), 3)
        text = (
            f"Since {name}, {count} moved: {which}." if moves else f"No HEP has moved since {name}."
        )
        if name == self._frozen or self._total is None:
            return text
        with suppress(*INPUT_ERRORS), self._study.frozen(name) as then:
            if not then.psa.has_cut_sets:
                return f"{text} It had no total, and now that is {scientific(self._total)}."
            if before := then.psa.total():
                change = relative_change(before, self._total, 3)
                return (
                    f"{text} The total has gone from {scientific(before)} "
                    f"to {scientific(self._total)} ({change})."
                )
        return f"{text} Its total cannot be worked out again."

    def chapter(self) -> Chapter:
        body: list[Block] = []
        for name, moves in self.moves.items():
            body += [Paragraph(self.findings[name]), *self._figure(name)]
            body += verification.signed_move_blocks(name, moves) if moves else ()
            if name != self._frozen:
                body += or_why_not(lambda n=name: self._edits(n))
        if body:
            body.append(verification.freeze_table(self._study.freezes.all()))
        return Chapter(body).with_the_rest_in("the output of hra history")

    def _figure(self, name: str) -> Iterator[Block]:
        moves = [(m.event, m.before, m.after) for m in self.moves[name] if m.before and m.after]
        moves.sort(key=lambda move: -abs(move[2] - move[1]))
        if len(moves) > 1:
            caption = f"The HEPs that have moved most, without and with the changes since {name}"
            yield Spans(caption, "HEP", moves[:_MOST_DRAWN])

    def _edits(self, name: str) -> Iterator[Block]:
        rows = [
            (
                edit.text,
                ", ".join(dict.fromkeys(action.author for action in edit.actions)),
                "; ".join(dict.fromkeys(filter(None, (action.reason for action in edit.actions)))),
            )
            for edit in self._study.edits_since(name)
        ]
        if rows:
            yield Table(f"What was edited since {name}", ("Edit", "By", "Reason"), rows, labels=3)

"""What the Failures tab reads from the study, and its two tables."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace

import hra
from hra.base import INPUT_ERRORS
from hra.blocks import Block, Note, Paragraph, scientific
from hra.failures import Combination, Joint, Standing
from hra.methods import method_title
from hra.notebook import screening_flag
from hra.psa import FailingTogether, Proposed, joint_blocks, share_text, state_text
from tui.lines import Cell, Column, Line

EVENT_COLUMNS = (
    Column("Event"),
    Column("HEP", 8, "hep"),
    Column("FV", 7, "fv"),
    Column("RAW", 8, "raw", shown_from=72),
    Column("Method", 12),
    Column("Review", 8),
)
COMBINATION_COLUMNS = (
    Column("Events"),
    Column("State", 10),
    Column("Levels", 9),
    Column("Cut sets", 9, "sets", shown_from=110),
    Column("Joint", 8, "joint", shown_from=100),
    Column("Share", 7, "share", shown_from=90),
    Column("Could add", 10, "add"),
)
_NONE = Cell("–")


@dataclass(frozen=True)
class Entry:
    """Errors that fail `together` in the cut sets, or are `assessed`, or both."""

    together: FailingTogether | None = None
    proposed: Proposed | None = None
    assessed: tuple[Combination, Joint] | None = None
    review: Standing | None = None

    @property
    def events(self) -> tuple[str, ...]:
        if stated := self.proposed or self.assessed:
            return stated[0].events
        assert self.together
        return self.together.events

    @property
    def is_open(self) -> bool:
        return bool(self.together and self.together.is_open)

    @property
    def title(self) -> str:
        return (" > " if self.proposed or self.assessed else ", ").join(self.events)

    def line(self, key: str) -> Line:
        together, stated = self.together, self.proposed or self.assessed
        state = together.state.removesuffix(" already") if together else "assessed"
        if self.review and not self.is_open:
            state = _review_text(self.review).replace("draft", "assessed")
        links = stated[0].links if stated else ()
        levels = " ".join(f"{link.level[0].upper()}D" if link.level else "–" for link in links)
        figures = [_NONE, _number(stated[1].hep if stated else None), _NONE, _NONE]
        if together:
            figures = [
                Cell(f"{together.cut_sets:,}", together.cut_sets),
                _number(together.joint),
                _share(together.share),
                _share(together.stake if together.is_open else None),
            ]
        cells = [Cell(self.title), Cell(state), Cell(f"{levels}?" if self.proposed else levels)]
        words = ["open" if self.is_open else "", *(link.level or "" for link in links)]
        return Line(key, [*cells, *figures], " ".join(words))

    def blocks(self, floor: float) -> Iterator[Block]:
        if self.proposed:
            yield from joint_blocks(*self.proposed, floor, "Press a to accept")
        elif self.assessed:
            yield from joint_blocks(*self.assessed, floor)
            yield Paragraph(f"Review: {self.review}.")
        if (together := self.together) is None:
            yield Paragraph("No cut set has just these errors. It holds in any that has more.")
            return
        text = f"In the total: {state_text(together)}; joint HEP {scientific(together.joint)}."
        if together.state == "screened":
            text += f" That is for {' > '.join(together.events)}: {', '.join(together.levels)}."
        if together.state == "to confirm":
            text += " Press a to say whether its events are human actions."
        yield Paragraph(text)


@dataclass
class Board:
    """`problem` says why there is no `risk`, in a study that has cut sets."""

    events: "dict[str, tuple[hra.Assessment, Standing]]" = field(default_factory=dict)
    entries: dict[str, Entry] = field(default_factory=dict)
    combinations: int = 0
    risk: "hra.Risk | None" = None
    problem: str = ""
    joint_floor: float = 0.0
    commented: Collection[str] = ()
    revision: int = 0

    def event_lines(self) -> Iterator[Line]:
        ranked = {action.event: action for action in (self.risk.importances if self.risk else ())}
        for id_, (assessment, review) in self.events.items():
            event, figures = assessment.event, [_NONE, _NONE]
            if action := ranked.get(id_):
                worth = action.risk_achievement_worth
                figures = [_share(action.fussell_vesely), Cell(f"{worth:.3g}", worth)]
            method = method_title(event.method) if event.method else "none"
            cells = [
                Cell(id_),
                _number(assessment.hep if assessment.of_record else None),
                *figures,
                Cell("screening" if event.screening_value else method),
                Cell("comment" if id_ in self.commented else _review_text(review)),
            ]
            yield Line(id_, cells, f"{event.description} {review.status}")

    def sheet(self, study: "hra.Study", id_: str) -> list[Block]:
        assessment, review = self.events[id_]
        first, *rest = study.notebook.sheet(assessment, review)
        importances = (
            self.risk.importances if self.risk and assessment.event.screening_value else ()
        )
        flag = screening_flag(assessment, next((i for i in importances if i.event == id_), None))
        return [first, Note(flag), *rest] if flag else [first, *rest]

    def combination_lines(self) -> Iterator[Line]:
        return (entry.line(key) for key, entry in self.entries.items())

    def headline(self) -> str:
        if (risk := self.risk) is None:
            return self.problem
        text = f"Total {scientific(risk.total)}"
        if left := sum(together.is_open for together in risk.combinations):
            return f"{text} · {left:,} to assess, which could make it {scientific(risk.at_most)}"
        return f"{text} · no combination is left to assess"


def _number(value: float | None) -> Cell:
    return Cell(scientific(value), value)


def _share(value: float | None) -> Cell:
    return _NONE if value is None else Cell(share_text(value), value)


def _review_text(review: Standing) -> str:
    return "lapsed" if review.changed else review.status


def key_of(errors: frozenset[str]) -> str:
    return ", ".join(sorted(errors))


def read_board(study: "hra.Study", has_entries: bool) -> Board:
    """The entries are read only for the table that shows them."""
    with study.snapshot():
        register, psa = study.failures, study.psa
        board = Board({a.id: (a, register.review_of(a.id, a.event)) for a in register.all()})
        board.revision = study.revision
        board.commented = {thread.event for thread in register.threads() if thread.is_open}
        try:
            board.risk = psa.risk() if psa.has_cut_sets else None
        except INPUT_ERRORS as error:
            board.problem = str(error)
        queue, errors_in = board.risk.combinations if board.risk else (), register.rules().errors_in
        entries = {key_of(errors_in(together.events)): Entry(together) for together in queue}
        assessed = register.combinations()
        board.combinations = len({*entries, *(key_of(errors_in(c.events)) for c in assessed)})
        if not has_entries:
            return board
        for events, proposed in (psa.proposals(queue) if queue else {}).items():
            key = key_of(errors_in(events))
            entries[key] = replace(entries[key], proposed=proposed)
        for combination, joint in zip(assessed, register.joints(assessed), strict=True):
            entry = entries.get(key := key_of(errors_in(combination.events)), Entry())
            if entry.assessed:
                key, entry = combination.name, Entry()
            review = register.review_of_joint(combination, joint)
            entries[key] = replace(entry, assessed=(combination, joint), review=review)
        board.entries, board.joint_floor = entries, register.settings.joint_floor
    return board

"""The dialogs that assess combinations of errors: one at a time, by a rule, or by screening."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import permutations

from hra.base import INPUT_ERRORS, listing
from hra.blocks import counted
from hra.failures import LINK_FIELDS, Combination, Dependence, spellings
from hra.study import before_and_after
from tui.lists import relisted
from tui.screens.failure_forms import part_fields, with_grounds
from tui.screens.fields import Field, Values
from tui.screens.psa_dialogs import PsaDialogs
from tui.screens.step_tab import Actions, StepTab
from tui.screens.total_news import TotalNews
from tui.screens.worksheet_fields import filled

_MOST_ORDERED = 4
_Stored = tuple[TotalNews, list[str]]
_LATER_LINKS = ". Below, the later links are as assessed or proposed."


class CombinationDialogs:
    """`then` gets the events of a combination that has been assessed, and may move on."""

    def __init__(
        self, tab: StepTab, then: Callable[[Sequence[str]], object] = bool, moves_on: bool = False
    ) -> None:
        self._tab, self._then, self._moves_on = tab, then, moves_on
        self._psa, self._register = tab.study.psa, tab.study.failures

    def confirm(self, events: Sequence[str]) -> None:
        """Asks whether those that the register lacks are human actions."""
        ids, texts = self._register.ids(), {c.name: c.description for c in self._psa.candidates()}
        undecided, actions = [event for event in events if event not in ids], Actions()

        def confirm() -> None:
            news = TotalNews(self._tab)
            added = listing(self._psa.confirm(*undecided))
            news.tell(f"Brought into the register: {added}")

        label = f"Yes, bring into the register: {', '.join(undecided)}"
        actions[label] = partial(self._tab.attempt, confirm)
        for event in undecided:
            dismiss = partial(PsaDialogs(self._tab).decide, event, is_action=False)
            actions[f"Not {event} {texts.get(event, '')}"] = dismiss
        self._tab.menu("Are they human actions?", actions)

    def accept(self, proposed: Combination) -> None:
        self._store(proposed.events, proposed.links)

    def _store(self, events: Sequence[str], links: Sequence[Dependence]) -> None:
        stored: list[_Stored] = []
        if self._tab.attempt(lambda: stored.append(self._combine(events, links))):
            self._stored(events, stored[0])

    def _combine(
        self, events: Sequence[str], links: Sequence[Dependence | dict[str, str]]
    ) -> _Stored:
        """Stores the assessment, and says what that did."""
        news, before = TotalNews(self._tab), None
        with suppress(*INPUT_ERRORS):
            old = self._register.combination(events)
            before = self._register.joint(old).hep if old else None
        joint = self._register.combine(events, links)
        new = self._register.combination(events)
        levels = ", ".join(link.level for link in new.links if link.level) if new else ""
        lines = [
            f"Stored {' > '.join(events)}" + f": {levels} dependence" * bool(levels),
            before_and_after("Joint HEP", before, joint.hep) + ", at the floor" * joint.floor_binds,
        ]
        return news, lines

    def _stored(self, events: Sequence[str], stored: _Stored) -> None:
        news, lines = stored
        news.tell(*lines, *["The cursor is on the next open one."] * self._moves_on)
        self._then(events)

    def edit(self, start: Combination) -> None:
        """Its order is offered first, and then the others that the events allow."""
        if len(start.events) > _MOST_ORDERED:
            self.typed(start.name)
            return
        times = self._register.dependences(start.events).times
        orders: Actions = {
            " > ".join(order): partial(self._links, order, [])
            for order in permutations(start.events)
            if not any(times.contradictions(order))
        }
        self._tab.menu("In which order do they occur?", orders)

    def typed(self, order: str = "") -> None:
        def submit(values: Values) -> list[str]:
            order = values["order"]
            names = order.split(">") if ">" in order else relisted(order, ";", ids).split(";")
            return [self._register.event(name.strip()).id for name in names]

        ids = self._register.ids()
        field = Field("order", "In time", order, "As HFE-1 > HFE-2, or as a list.", options=ids)
        self._tab.ask(
            "Which errors?", [field], submit, lambda events: self._links(events, []), live=False
        )

    def _starting_link(self, events: Sequence[str], at: int) -> Dependence:
        stored = self._register.combination(events)
        if stored and stored.events == tuple(events) and stored.links[at - 1].level:
            return stored.links[at - 1]
        link = self._psa.proposing(events).in_order(events).links[at - 1]
        # Once an answer is changed, the proposal's grounds would no longer be true.
        return link if link.stated else link.model_copy(update={"reason": ""})

    def _links(self, events: Sequence[str], given: list[dict[str, str]]) -> None:
        """Asks about one later error after another, and records them all with the last."""
        places = self._register.to_link(events)
        if not places:
            self._store(events, [])
            return
        at, is_last = places[len(given)], len(given) == len(places) - 1

        def submit(values: Values) -> _Stored | dict[str, str]:
            link = filled(values)
            self._register.link(events[at], link, at + 1)
            return self._combine(events, [*given, link]) if is_last else link

        def then(answer: _Stored | dict[str, str]) -> None:
            if isinstance(answer, dict):
                self._links(events, [*given, answer])
            else:
                self._stored(events, answer)

        def trial(values: Values) -> object:
            """The links that are still to come stand as their forms will begin."""
            starts = (self._starting_link(events, later) for later in places[len(given) + 1 :])
            rest = [
                {"dependence": link.level or "zero", "dependence_reason": "To come."}
                for link in starts
            ]
            return self._register.combine(events, [*given, filled(values), *rest])

        def preview(values: Values) -> str:
            level = self._register.link(events[at], filled(values), at + 1).level
            return f"Dependence: {level}" + ("" if is_last else _LATER_LINKS)

        known = spellings()["dependence"].texts(self._starting_link(events, at))
        fields = with_grounds(part_fields("dependence", known, LINK_FIELDS))
        title = f"{events[at]} after {events[at - 1]}"
        self._tab.ask(title, fields, submit, then, preview=preview, live=trial)

    def by_rule(self, groups: dict[str, list[tuple[str, ...]]]) -> None:
        """`groups` are the open combinations that may be meant, under their labels."""
        actions: Actions = {
            f"{label} ({len(events):,})": partial(self._each, events)
            for label, events in groups.items()
            if events
        }
        actions["All that match some patterns"] = lambda: self._tab.call(
            "Assess by a rule", self._psa.assess_all, self._telling(), slow=True
        )
        self._tab.menu("Assess which open combinations, by one rule?", actions)

    def _each(self, combinations: list[tuple[str, ...]]) -> None:
        self._tab.call(
            f"Assess {counted(len(combinations), 'combination')}",
            partial(self._psa.assess_each, combinations),
            self._telling(),
            slow=True,
        )

    def _telling(self) -> Callable[[Sequence[Combination]], None]:
        news = TotalNews(self._tab)
        return lambda done: news.tell(
            f"Assessed {counted(len(done), 'combination')}. u undoes that."
        )

    def screen(self) -> None:
        screening, news = self._register.screening, TotalNews(self._tab)
        self._tab.call(
            "Screen all that is not assessed",
            self._register.screen,
            lambda _: news.tell("The screening is stored."),
            values=screening or {"level": "high"},
        )

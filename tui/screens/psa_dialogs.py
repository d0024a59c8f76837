"""The dialogs on combinations of errors, and on the PSA's cut sets."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import permutations
from typing import Annotated

import hra
from hra.base import Ask
from hra.blocks import Block, percent, scientific
from hra.failures import LINK_FIELDS, Joint, Settings, read_variation
from hra.psa import importance_blocks, overview_blocks, variation_blocks
from tui.screens.failure_forms import filled, part_fields
from tui.screens.fields import Field, Values
from tui.screens.step_tab import Actions, StepTab

_MOST_OFFERED, _MOST_ORDERED = 200, 4
_CHANGES = (
    "As HFE-1=0.01; HFE-1.action_stress=extreme; all.stress=high; dependence=higher; "
    "floor=0; percentile=95."
)
_NAME = "A name puts it in the report. Empty only shows it."


class PsaDialogs:
    def __init__(self, tab: StepTab) -> None:
        self._tab, self._psa, self._register = tab, tab.study.psa, tab.study.failures

    def actions(self) -> Actions:
        actions: Actions = {
            "Assess the dependence of errors that occur together": self.combinations,
            "Importance, and the total before and after": partial(
                self._tab.read, "Importance", lambda _: importance_blocks(self._psa.risk())
            ),
            "Combinations, joint HEPs and substitutions": partial(
                self._tab.read, "Dependence", lambda _: overview_blocks(self._psa.overview())
            ),
            "Say which basic events are human actions": self._candidates,
            "What if? Vary HEPs, levels, dependence or floors": self._vary,
            "Set the floors": self._floors,
        }
        for name in self._psa.variations():
            drop = partial(self._psa.drop_variation, name)
            actions[f"Take {name} out of the report"] = partial(self._tab.attempt, drop)
        return actions

    def _candidates(self) -> None:
        def read(_: object) -> dict[str, str]:
            ranked = risk.importances if (risk := self._risk()) else ()
            shares = {action.event: action.fussell_vesely for action in ranked}
            names = {}
            for event in sorted(self._psa.candidates(), key=lambda e: -shares.get(e.name, -1)):
                share = f" ({percent(shares[event.name], 2)})" if event.name in shares else ""
                names[f"{event.name}{share} {event.description}"] = event.name
            return names

        def offer(names: dict[str, str]) -> None:
            self._tab.pick(
                "Which basic event? Type any name, or a pattern with *",
                list(names),
                lambda text: self._decide([names.get(text, text)], self._candidates),
                "Those named",
            )

        self._tab.wait("Ranking the basic events", read, offer)

    def _risk(self, _: object = None) -> "hra.Risk | None":
        return self._psa.risk() if self._psa.has_cut_sets else None

    def _decide(self, names: Sequence[str], then: Callable[[], object]) -> None:
        verdicts = ("a human action", "no human action")
        fields = [
            Field("verdict", "It is", "", "An action joins the register.", "choice", verdicts),
            Field("reason", "Reason", hint="Needed if it is none."),
        ]

        def submit(values: Values) -> list[str]:
            decide = self._psa.confirm if values["verdict"] == verdicts[0] else self._psa.dismiss
            return decide(*names, reason=values["reason"])

        def finished(decided: list[str]) -> None:
            if len(decided) > 1:
                self._tab.tell(f"That was {len(decided)} basic events. Press u to undo it.")
            then()

        self._tab.ask(", ".join(names), fields, submit, finished)

    def combinations(self) -> None:
        def offer(risk: "hra.Risk | None") -> None:
            actions: Actions = {}
            for together in risk.combinations[:_MOST_OFFERED] if risk else ():
                if together.state != "dependent already":
                    share, events = percent(together.share, 2), ", ".join(together.events)
                    text = f"{share} {together.state}: {events}"
                    actions[text] = partial(self._confirmed, together.events)
            actions["Other events"] = self._typed
            for assessed in self._register.combinations():
                separate = partial(self._register.separate, assessed.events)
                actions[f"Take away {assessed.name}"] = partial(self._tab.attempt, separate)
            self._tab.menu("Assess which errors together? By their share of the result", actions)

        self._tab.wait("Finding combinations", self._risk, offer)

    def _confirmed(self, events: Sequence[str]) -> None:
        undecided = [e for e in events if e not in (*self._register.ids(), *self._psa.dismissed())]
        kept = [event for event in events if event in self._register.ids()]
        if undecided:
            self._decide(undecided[:1], partial(self._confirmed, events))
        elif len(kept) > _MOST_ORDERED:
            self._typed(" > ".join(kept))
        elif len(kept) > 1:
            orders: Actions = {
                " > ".join(o): partial(self._links, o, []) for o in permutations(kept)
            }
            self._tab.menu("In which order do they occur?", orders)

    def _typed(self, order: str = "") -> None:
        def submit(values: Values) -> list[str]:
            return [self._register.event(name.strip()).id for name in values["order"].split(">")]

        field = Field("order", "In time", order, "As HFE-1 > HFE-2.", options=self._register.ids())
        self._tab.ask("Which errors?", [field], submit, lambda events: self._links(events, []))

    def _links(self, events: Sequence[str], given: list[dict[str, str]]) -> None:
        """Asks about one later error after another, and records them all with the last."""
        places = self._register.to_link(events)
        if not places:
            self._tab.attempt(lambda: self._register.combine(events, []))
            return
        at, is_last = places[len(given)], len(given) == len(places) - 1

        def submit(values: Values) -> Joint | dict[str, str]:
            link = filled(values)
            self._register.link(events[at], link, at + 1)
            return self._register.combine(events, [*given, link]) if is_last else link

        def then(answer: Joint | dict[str, str]) -> None:
            if not isinstance(answer, Joint):
                self._links(events, [*given, answer])
            elif answer.floor_binds:
                self._tab.tell(f"Joint HEP {scientific(answer.hep)}, at the floor")
            else:
                self._tab.tell(f"Joint HEP {scientific(answer.hep)}")

        def preview(values: Values) -> str:
            return f"Dependence: {self._register.link(events[at], filled(values), at + 1).level}"

        title = f"{events[at]} after {events[at - 1]}"
        self._tab.ask(
            title, part_fields("dependence", {}, LINK_FIELDS), submit, then, preview=preview
        )

    def _vary(self) -> None:
        ids = self._register.ids()

        def vary(
            changes: Annotated[list[str], Ask("Changes", _CHANGES, separator=";", suggest=ids)],
            name: Annotated[str, Ask("For the report", _NAME)] = "",
        ) -> list[Block]:
            cases = self._psa.vary({name or "varied": read_variation(changes, ids)}, bool(name))
            return list(variation_blocks(cases))

        self._tab.call("What if?", vary, partial(self._tab.page, "What if?"), slow=True)

    def _floors(self) -> None:
        def configure(settings: Settings, reason: Annotated[str, Ask("Reason")] = "") -> None:
            self._register.configure(reason, **vars(settings))

        self._tab.call("Floors", configure, values=self._register.settings)

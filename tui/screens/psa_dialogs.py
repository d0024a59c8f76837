"""The dialogs on combinations of errors, and on the PSA's cut sets."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import permutations

import hra
from hra.blocks import Block, percent, scientific
from hra.failures import Joint, read_variation
from hra.psa import (
    importance_blocks,
    overview_blocks,
    variation_blocks,
)
from tui.screens.failure_forms import dependence_fields, filled
from tui.screens.form import Field, Values
from tui.screens.step_tab import Actions, StepTab

_MOST_OFFERED, _MOST_ORDERED = 200, 4


class PsaDialogs:
    def __init__(self, tab: StepTab) -> None:
        self._tab, self._psa, self._register = tab, tab.study.psa, tab.study.failures

    def actions(self) -> Actions:
        actions: Actions = {
            "Assess the dependence of errors that occur together": self.combinations,
            "Importance, and the total before and after": partial(
                self._tab.read,
                "Importance",
                lambda _: importance_blocks(self._psa.risk()),
            ),
            "Combinations, joint HEPs and substitutions": partial(
                self._tab.read,
                "Dependence",
                lambda _: overview_blocks(self._psa.overview()),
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
            ranked = self._psa.risk().importances if self._psa.has_cut_sets else ()
            shares = {each.event: each.fussell_vesely for each in ranked}
            found = sorted(self._psa.candidates(), key=lambda each: -shares.get(each.name, -1))
            return {
                f"{each.name} "
                + (f"({percent(shares[each.name], 2)}) " if each.name in shares else "")
                + each.description: each.name
                for each in found
            }

        def offer(named: dict[str, str]) -> None:
            title = "Which basic event? Type any name, or a pattern with *"
            self._tab.pick(
                title,
                list(named),
                lambda text: self._decide([named.get(text, text)], self._candidates),
                "Those named",
            )

        self._tab.wait("Ranking the basic events", read, offer)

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
            if decided[1:]:
                self._tab.tell(f"That was {len(decided)} basic events. Press u to undo it.")
            then()

        self._tab.ask(", ".join(names), fields, submit, finished)

    def combinations(self) -> None:
        def offer(risk: "hra.Risk | None") -> None:
            actions: Actions = {}
            for each in risk.combinations[:_MOST_OFFERED] if risk else ():
                if each.state != "dependent already":
                    text = f"{percent(each.share, 2)} {each.state}: {', '.join(each.events)}"
                    actions[text] = partial(self._confirmed, each.events)
            actions["Other events"] = self._typed
            for own in self._register.combinations():
                separate = partial(self._register.separate, own.events)
                actions[f"Take away {own.name}"] = partial(self._tab.attempt, separate)
            self._tab.menu("Assess which errors together? By their share of the result", actions)

        self._tab.wait(
            "Finding combinations",
            lambda _: self._psa.risk() if self._psa.has_cut_sets else None,
            offer,
        )

    def _confirmed(self, events: Sequence[str]) -> None:
        open_ = [e for e in events if e not in (*self._register.ids(), *self._psa.dismissed())]
        kept = [each for each in events if each in self._register.ids()]
        if open_:
            self._decide(open_[:1], partial(self._confirmed, events))
        elif len(kept) > _MOST_ORDERED:
            self._typed(" > ".join(kept))
        elif len(kept) > 1:
            orders: Actions = {
                " > ".join(o): partial(self._links, o, []) for o in permutations(kept)
            }
            self._tab.menu("In which order do they occur?", orders)

    def _typed(self, order: str = "") -> None:
        def submit(values: Values) -> list[str]:
            return [self._register.event(each.strip()).id for each in values["order"].split(">")]

        field = Field("order", "In time", order, "As HFE-1 > HFE-2.", options=self._register.ids())
        self._tab.ask("Which errors?", [field], submit, lambda events: self._links(events, []))

    def _links(self, events: Sequence[str], given: list[dict[str, str]]) -> None:
        """Asks about one later error after another, and records them all with the last."""
        open_ = self._register.to_link(events)
        if not open_:
            self._tab.attempt(lambda: self._register.combine(events, []))
            return
        at, is_last = open_[len(given)], len(given) == len(open_) - 1

        def submit(values: Values) -> Joint | dict[str, str]:
            self._register.link(events[at], filled(values), at + 1)
            return (
                self._register.combine(events, [*given, filled(values)])
                if is_last
                else filled(values)
            )

        def then(found: Joint | dict[str, str]) -> None:
            if isinstance(found, Joint):
                self._tab.tell(
                    f"Joint HEP {scientific(found.hep)}" + ", at the floor" * found.floor_binds
                )
            else:
                self._links(events, [*given, found])

        self._tab.ask(
            f"{events[at]} after {events[at - 1]}",
            dependence_fields({}),
            submit,
            then,
            preview=lambda v: (
                f"Dependence: {self._register.link(events[at], filled(v), at + 1).level}"
            ),
        )

    def _vary(self) -> None:
        hint = (
            "As HFE-1=0.01; HFE-1.action_stress=extreme; all.stress=high; dependence=higher; "
            "floor=0; "
            "percentile=95."
        )
        fields = [
            Field("changes", "Changes", hint=hint, options=self._register.ids()),
            Field(
                "name", "For the report", hint="A name puts it in the report. Empty only shows it."
            ),
        ]

        def submit(values: Values) -> list[Block]:
            case = read_variation(
                filter(str.strip, values["changes"].split(";")), self._register.ids()
            )
            cases = self._psa.vary({values["name"] or "varied": case}, bool(values["name"]))
            return list(variation_blocks(cases))

        self._tab.ask("What if?", fields, submit, partial(self._tab.page, "What if?"), slow=True)

    def _floors(self) -> None:
        labels = {
            "floor": "Single floor",
            "joint_floor": "Joint floor",
            "samples": "Network draws",
            "seed": "Their seed",
        }
        fields = [
            Field(key, label, str(getattr(self._register.settings, key)))
            for key, label in labels.items()
        ]
        self._tab.ask(
            "Floors",
            [*fields, Field("reason", "Reason")],
            lambda values: self._register.configure(
                values["reason"], **{k: values[k] for k in labels}
            ),
        )

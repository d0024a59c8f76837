"""The dialogs on the PSA's cut sets, and on the exchange with it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

from hra.base import Ask, listing
from hra.blocks import Block, percent
from hra.failures import Settings, read_variation
from hra.psa import (
    WRITABLE,
    TreeInitiator,
    importance_blocks,
    overview_blocks,
    sequence_blocks,
    variation_blocks,
)
from tui.screens.fields import Field, Values
from tui.screens.step_tab import Actions, StepTab
from tui.screens.total_news import TotalNews

_FILE = Ask(
    "File", f"The extension gives the format: {' '.join(WRITABLE)}. .xml is Open-PSA.", output=True
)
_PROJECT = Ask("Project", "For MAR-D: its name in SAPHIRE.", empty="the study's name")
_RAISED = Ask("HEPs raised to", "For a .BEI with which the PSA lists what it had cut off, as 0.1.")
_MODEL = Ask("In the model", "For .xml: an Open-PSA model to write whole, with the register in it.")
_TREE = Ask("Fault tree", "For .xml: also write the cut sets with their dependence.")
_CHANGES = (
    "As HFE-1=0.01; HFE-1.action_stress=extreme; all.stress=high; dependence=higher; "
    "floor=0; percentile=95."
)
_NAMES = "With commas or semicolons between. * stands for any letters."
_NAME = "A name puts it in the report. Empty only shows it."


class PsaDialogs:
    def __init__(self, tab: StepTab) -> None:
        self._tab, self._psa, self._register = tab, tab.study.psa, tab.study.failures

    def actions(self) -> Actions:
        actions: Actions = {
            "Importance, and the total before and after": partial(
                self._tab.read, "Importance", lambda _: importance_blocks(self._psa.risk())
            ),
            "Combinations, joint HEPs and substitutions": partial(
                self._tab.read, "Dependence", lambda _: overview_blocks(self._psa.overview())
            ),
            "The result of each sequence, beside the PSA's own": partial(
                self._tab.read, "Sequences", lambda _: sequence_blocks(self._psa.sequences())
            ),
            "Name the initiating event of each event tree": self._initiators,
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
            ranked = self._psa.importances() if self._psa.has_cut_sets else ()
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
                lambda text: self.decide(names.get(text, text), then=self._candidates),
                "Those named",
            )

        self._tab.wait("Ranking the basic events", read, offer)

    def decide(self, name: str, is_action: bool = True, then: Callable[[], object] = bool) -> None:
        verdicts = ("a human action", "no human action")
        verdict, hint = verdicts[not is_action], "An action joins the register."
        fields = [
            Field("names", "Basic events", name, _NAMES, separator=";"),
            Field("verdict", "It is", verdict, hint, "choice", verdicts),
            Field("reason", "Reason", hint="Needed if it is none."),
        ]

        def submit(values: Values) -> list[str]:
            decide = self._psa.confirm if values["verdict"] == verdicts[0] else self._psa.dismiss
            return decide(
                *filter(None, map(str.strip, values["names"].split(";"))), reason=values["reason"]
            )

        def finished(decided: list[str]) -> None:
            count = f"That was {len(decided)} basic events. " * (len(decided) > 1)
            if decided:
                stored = f"Stored: {listing(decided, 3)}. {count}Press u to undo it."
                news.tell(stored)
            then()

        news = TotalNews(self._tab)
        self._tab.ask("Human actions, or not?", fields, submit, finished)

    def _initiators(self) -> None:
        def submit(values: Values) -> object:
            return self._psa.set_initiators({tree: name for tree, name in values.items() if name})

        def ask(trees: "list[TreeInitiator]") -> None:
            known = self._psa.basic_events().initiating
            fields = [
                Field(
                    tree.tree,
                    tree.tree,
                    tree.initiator or tree.proposed or "",
                    "" if tree.initiator else "It is only proposed, by its name.",
                    options=known,
                )
                for tree in sorted(trees, key=lambda tree: tree.initiator is not None)
            ]
            if fields:
                self._tab.ask("The initiating event of each event tree", fields, submit, slow=True)
            else:
                self._tab.tell("The cut sets hold their own initiating events.")

        self._tab.wait("Reading the event trees", lambda _: self._psa.initiators(), ask)

    def _vary(self) -> None:
        ids = self._register.ids()

        def vary(
            changes: Annotated[list[str], Ask("Changes", _CHANGES, separator=";", suggest=ids)],
            name: Annotated[str, Ask("For the report", _NAME)] = "",
        ) -> list[Block]:
            cases = self._psa.vary({name or "varied": read_variation(changes, ids)}, bool(name))
            return list(variation_blocks(cases))

        self._tab.call("What if?", vary, partial(self._tab.page, "What if?"), slow=True, live=False)

    def _floors(self) -> None:
        def configure(settings: Settings, reason: Annotated[str, Ask("Reason")] = "") -> None:
            self._register.configure(reason, **vars(settings))

        self._tab.call("Floors", configure, values=self._register.settings)

    def export(self) -> None:
        def write(
            file: Annotated[Path, _FILE],
            project: Annotated[str | None, _PROJECT] = None,
            raised: Annotated[float | None, _RAISED] = None,
            model: Annotated[Path | None, _MODEL] = None,
            fault_tree: Annotated[bool, _TREE] = False,
        ) -> list[str]:
            notes = self._register.export(file, project, False, raised, model, fault_tree)
            return [f"Wrote {file}.", *notes]

        self._tab.call(
            "Export the register",
            write,
            lambda notes: self._tab.tell(*notes),
            values={"file": self._tab.study.path.with_suffix(".xml")},
            slow=True,
        )

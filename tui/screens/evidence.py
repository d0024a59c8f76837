"""Fitted generators with their cards, and the evidence that is attached to the network."""

from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal

from hra.base import INPUT_ERRORS
from hra.blocks import Block, Note, Paragraph
from hra.evidence import card_blocks, effect_blocks, generated_blocks
from tui.keys import key
from tui.screens.evidence_forms import EvidenceForms, telling_moves
from tui.screens.step_tab import Actions, StepTab
from tui.widgets.name_list import NameList
from tui.widgets.reader import Reader

_EMPTY = (
    "Press n to attach a recording or a table to a node: "
    "skin conductance, an eye tracker's export or a logged value need no training.\n\n"
    "Press l to train a generator on labelled data.\n\n"
    "Press W to watch a recording as it grows. "
    "Decision support and experiments are on tab 9."
)
_MODEL, _EVIDENCE = "model:", "evidence:"
_MOST_ROWS = 200


class EvidenceTab(StepTab):
    STEP = "Evidence"
    METHOD = (
        "A generator turns data into a likelihood for each state of a node, at each slice. "
        "● is evidence, and reaches the Analysis tab and the HEPs. ○ is a cross-check, "
        "shown beside the network: by your choice, or since it would count twice. "
        "◆ is a fitted generator, whose card has only figures of people held out."
    )
    BINDINGS = [
        key("new", "form('attach')", "Attach data to a node, by a generator", "attach"),
        key("learn", "form('train')", "Train and validate a generator", "train"),
        key("toggle", "toggle_use", "Count it as evidence, or only as a cross-check", "on/off"),
        key("watch", "form('watch')", "Watch a growing file, or replay a recording", "watch"),
        key("open", "full", "Read it on the whole screen", priority=True),
        key("change", "crew", "Say which crew the recording is of"),
        key("import", "form('import_fitted')", "Import a fitted generator's file"),
        key("delete", "remove", "Detach the evidence, or delete the generator", "detach"),
        key("find", "find", "Find evidence or a generator"),
        key("switch", "switch_network", "Work on another network"),
    ]

    def prepare(self) -> None:
        self._list = NameList("Evidence and models")

    def compose(self) -> ComposeResult:
        yield Horizontal(self._list, Reader(classes="pane"))

    def select(self, name: str) -> None:
        self.reload(_EVIDENCE + name)

    def reload(self, select: str | None = None) -> None:
        network, evidence = self.workspace.network, self.study.evidence
        stated = evidence.stated(network) if network else {}
        lines = {_EVIDENCE + name: f"? {name}" for name in stated}
        try:
            for attached in evidence.attached(network) if stated else ():
                mark = "○" if attached.cross_check and not attached.in_force else "●"
                lines[_EVIDENCE + attached.name] = f"{mark} {attached.name}"
        except INPUT_ERRORS as error:
            self.workspace.complain(str(error))
        lines |= {_MODEL + name: f"◆ {name}" for name in evidence.names()}
        self._list.fill(lines, select)
        self.on_option_list_option_highlighted()

    def _chosen(self, prefix: str) -> str | None:
        key = self._list.current or ""
        return key.removeprefix(prefix) if key.startswith(prefix) else None

    def on_option_list_option_highlighted(self) -> None:
        model, name, network = self._chosen(_MODEL), self._chosen(_EVIDENCE), self.workspace.network

        def read(_: object) -> list[Block]:
            if model:
                return list(card_blocks(self.study.evidence.fitted(model), most=_MOST_ROWS))
            if not name:
                return [Paragraph(_EMPTY)]
            try:
                blocks = list(effect_blocks(self.study.evidence.effect(name, network)))
            except INPUT_ERRORS as error:
                blocks = [Note(f"It gives no result. {error}")]
            if name in self.study.evidence.stated(network):
                generated = self.study.evidence.weighed(name, network)
                blocks += generated_blocks(generated, most=_MOST_ROWS)
            return blocks

        self.query_one(Reader).border_subtitle = "working…"
        self.compute(read, partial(self._show, model or name or ""), self.fail)

    def _show(self, title: str, blocks: list[Block]) -> None:
        self.query_one(Reader).border_subtitle = ""
        self.query_one(Reader).show(blocks, title)

    def more(self) -> Actions:
        return {
            "Estimate a transition table from a recording": partial(self.action_form, "transition"),
        }

    def exports(self) -> Actions:
        export = self._forms().export
        if model := self._chosen(_MODEL):
            return {"The fitted generator, as JSON": partial(export, model, is_fitted=True)}
        if name := self._chosen(_EVIDENCE):
            return {"The likelihoods, as an evidence file": partial(export, name, is_fitted=False)}
        return {}

    def action_find(self) -> None:
        self.pick("Go to which?", self._list.names, self._list.select)

    def _forms(self) -> EvidenceForms:
        return EvidenceForms(self, partial(self._go_to, _MODEL), partial(self._go_to, _EVIDENCE))

    def action_form(self, name: str) -> None:
        self.attempt(getattr(self._forms(), name))

    def _go_to(self, prefix: str, name: str) -> None:
        self.attempt(partial(self.reload, prefix + name))

    def action_toggle_use(self) -> None:
        network, evidence = self.workspace.network, self.study.evidence
        if (name := self._chosen(_EVIDENCE)) and (stated := evidence.stated(network).get(name)):
            self._change(partial(evidence.use, name, stated.cross_check, network))

    def _change(self, change: Callable[[], None], *afterword: str) -> None:
        def done(told: tuple[None, list[str]]) -> None:
            self.workspace.changed()
            if sentences := [*told[1], *afterword]:
                self.tell(*sentences)

        self.wait("Computing", lambda _: telling_moves(self.study, change), done)

    def action_crew(self) -> None:
        if not (name := self._chosen(_EVIDENCE)):
            return
        network, evidence = self.workspace.network, self.study.evidence
        crews = dict.fromkeys(
            ["all", *(stated.crew for stated in evidence.stated(network).values())]
        )

        def assign(crew: str) -> None:
            self._change(partial(evidence.assign, name, crew, network))

        self.pick(f"Whose is {name}?", [*filter(None, crews)], assign, typed="A new crew")

    def action_remove(self) -> None:
        network, evidence = self.workspace.network, self.study.evidence
        name, model = self._chosen(_EVIDENCE), self._chosen(_MODEL)
        if name:
            self._change(partial(evidence.detach, name, network), "Press u to undo that.")
        elif model and self.attempt(partial(evidence.remove, model)):
            self.tell("Press u to undo that.")

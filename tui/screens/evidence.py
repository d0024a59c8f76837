"""Fitted generators with their cards, and the evidence that is attached to the network."""

from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal

from hra.base import INPUT_ERRORS
from hra.blocks import Block, Note, Paragraph
from hra.evidence import card_blocks, effect_blocks, generated_blocks
from hra.experiments import experiment_blocks
from tui.keys import key
from tui.screens.evidence_forms import EvidenceForms
from tui.screens.experiment_forms import ExperimentForms
from tui.screens.step_tab import Actions, StepTab
from tui.widgets.name_list import NameList
from tui.widgets.reader import Reader

_EMPTY = (
    "Press n to attach a recording or a table to a node: skin conductance, an eye tracker's "
    "export or a logged value "
    "need no training.\n\nPress l to train a generator on labelled data.\n\nUnder m you can watch "
    "a recording "
    "as it grows, try decision support on a simulated process, and analyse an experiment."
)
_MODEL, _EVIDENCE, _EXPERIMENT = "model:", "evidence:", "experiment:"
_MOST_ROWS = 200


class EvidenceTab(StepTab):
    STEP = "Evidence"
    METHOD = (
        "A generator turns data into a likelihood for each state of a node, at each slice. ● is "
        "evidence, and counts in the Analysis tab and the report. ○ is a cross-check, shown beside "
        "the network: by your choice, or since it would count twice. ◆ is a fitted generator, "
        "whose card has only figures of people held out. ▣ is a trial or an experiment, for the "
        "report."
    )
    BINDINGS = [
        key("new", "form('attach')", "Attach data to a node, by a generator", "attach"),
        key("learn", "form('train')", "Train and validate a generator", "train"),
        key("toggle", "toggle_use", "Count it as evidence, or only as a cross-check", "on/off"),
        key("open", "full", "Read it on the whole screen", priority=True),
        key("import", "form('import_fitted')", "Import a fitted generator's file"),
        key("delete", "remove", "Detach the evidence, or delete the generator or the experiment"),
        key("find", "find", "Find evidence, a generator or an experiment"),
        key("switch", "switch_network", "Work on another network"),
    ]

    def prepare(self) -> None:
        self._list = NameList("Evidence and models")

    def compose(self) -> ComposeResult:
        yield Horizontal(self._list, Reader(classes="pane"))

    def reload(self, select: str | None = None) -> None:
        network, own = self.workspace.network, self.study.evidence
        lines = {_EVIDENCE + name: f"? {name}" for name in (own.stated(network) if network else ())}
        try:
            for each in own.attached(network) if lines else ():
                lines[_EVIDENCE + each.name] = f"{'○' if each.cross_check else '●'} {each.name}"
        except INPUT_ERRORS as error:
            self.workspace.complain(str(error))
        lines |= {_MODEL + name: f"◆ {name}" for name in own.names()}
        lines |= {_EXPERIMENT + name: f"▣ {name}" for name in self.study.experiments.names()}
        self._list.fill(lines, select)
        self.on_option_list_option_highlighted()

    def _chosen(self, kind: str) -> str | None:
        key = self._list.current or ""
        return key.removeprefix(kind) if key.startswith(kind) else None

    def on_option_list_option_highlighted(self) -> None:
        model, name, network = self._chosen(_MODEL), self._chosen(_EVIDENCE), self.workspace.network
        experiment = self._chosen(_EXPERIMENT)

        def read(_: object) -> list[Block]:
            if experiment:
                try:
                    return list(experiment_blocks(self.study.experiments.get(experiment)))
                except INPUT_ERRORS as error:
                    return [Note(f"It gives no result. {error}")]
            if not name:
                return (
                    list(card_blocks(self.study.evidence.fitted(model), most=_MOST_ROWS))
                    if model
                    else [Paragraph(_EMPTY)]
                )
            try:
                effect = list(effect_blocks(self.study.evidence.effect(name, network)))
            except INPUT_ERRORS as error:
                effect = [Note(f"It gives no result. {error}")]
            stated = self.study.evidence.stated(network).get(name)
            return [
                *effect,
                *(generated_blocks(stated.generated, most=_MOST_ROWS) if stated else ()),
            ]

        self.query_one(Reader).border_subtitle = "working…"
        self.compute(read, partial(self._show, model or name or experiment or ""), self.fail)

    def _show(self, title: str, blocks: list[Block]) -> None:
        self.query_one(Reader).border_subtitle = ""
        self.query_one(Reader).show(blocks, title)

    def more(self) -> Actions:
        experiments = ExperimentForms(self, lambda name: self._go_to(_EXPERIMENT + name))
        return {
            "Watch a growing file, or replay a recording": partial(self.action_form, "watch"),
            "Estimate a transition table from a recording": partial(self.action_form, "transition"),
            **experiments.actions(),
        }

    def exports(self) -> Actions:
        chosen = self._chosen(_MODEL), self._chosen(_EVIDENCE)
        label = (
            "The fitted generator, as JSON" if chosen[0] else "The likelihoods, as an evidence file"
        )
        return (
            {label: partial(EvidenceForms(self, bool, bool).export, *chosen)} if any(chosen) else {}
        )

    def action_find(self) -> None:
        self.pick("Go to which?", self._list.names, self._list.select)

    def action_form(self, name: str) -> None:
        def select(kind: str) -> Callable[[str], None]:
            return lambda key: self._go_to(kind + key)

        forms = EvidenceForms(self, select(_MODEL), select(_EVIDENCE))
        self.attempt(getattr(forms, name))

    def _go_to(self, key: str) -> None:
        self.attempt(partial(self.reload, key))

    def action_toggle_use(self) -> None:
        network, own = self.workspace.network, self.study.evidence
        if (name := self._chosen(_EVIDENCE)) and (stated := own.stated(network).get(name)):
            self.perform("Computing", lambda _: own.use(name, stated.cross_check, network))

    def action_remove(self) -> None:
        network, own = self.workspace.network, self.study.evidence
        name, model = self._chosen(_EVIDENCE), self._chosen(_MODEL)
        notes: list[str] = []
        if experiment := self._chosen(_EXPERIMENT):
            self.attempt(lambda: notes.extend(self.study.experiments.remove(experiment)))
        if name:
            self.perform("Detaching", lambda _: own.detach(name, network))
        if name or experiment or (model and self.attempt(partial(own.remove, model))):
            self.tell(*notes or ["Press u to undo that."])

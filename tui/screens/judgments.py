"""Weighing each node's parents."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal

import hra
from hra.base import Parameters
from hra.blocks import Block, Note, Paragraph, counted
from hra.judgments import JudgmentsImported, imported_blocks
from hra.weights import judgment_blocks
from tui.keys import key
from tui.screens.fields import Field, Values, fields_of
from tui.screens.interview import Interview
from tui.screens.questions import ask_open_questions
from tui.screens.step_tab import Actions, StepTab
from tui.text import one_line
from tui.widgets.name_list import NameList
from tui.widgets.reader import Reader

_EMPTY = (
    "Judgments weigh the parents of a node, so they need a network with arcs.\n\n"
    "Press B to start from a template, or build a network on tab 4."
)
_UNJUDGED = (
    "Not judged yet. Press enter to compare {pairs}.\n\n"
    "Or press x to write a questionnaire for all tables, and i to import those that come back."
)
_UNUSED = "No table uses these weights yet. Give the node a recipe, on tab 4."


class JudgmentsTab(StepTab):
    STEP = "Judgments"
    METHOD = (
        "An expert says of each pair of parents which matters more, and by how much. "
        "The weights are the principal eigenvector, "
        "and several experts are combined by the geometric mean. "
        "The most useful pair is asked next, so you may stop early. Groups save questions. "
        "A consistency ratio (CR) above 0.10 needs revising, or a recorded reason."
    )
    BINDINGS = [
        key("open", "interview", "Answer or change the comparisons", "compare", priority=True),
        key("switch", "expert", "Answer as another expert, old or new", "expert"),
        key("import", "import_tables", "Import questionnaires or tables", "import"),
        key("export", "export", "Export a questionnaire, or these tables", "questionnaire"),
        key(
            "answer questions",
            "questions",
            "Answer the network's open questions, in order",
            "questions",
        ),
        key("new", "start", "Start a judgment that belongs to no node, as for SLIM", "new"),
        key("begin from a template", "template", "Start a network from a template"),
        key("find", "find", "Find a judgment"),
        key("set", "arrange", "Group the items; choose how experts combine", "groups"),
        key("change", "weigh", "Say how much an expert counts", "weight"),
        key("accept", "accept", "Accept an inconsistency, with a reason", "accept"),
        key("delete", "remove", "Remove an expert's answers"),
    ]

    def prepare(self) -> None:
        self._expert, self._is_chosen = self.study.author, False
        self._list = NameList("Tables to weigh")

    def compose(self) -> ComposeResult:
        yield Horizontal(self._list, Reader(classes="pane"))

    def _judgment(self) -> "hra.Judgment | None":
        name, network = self._list.current, self.workspace.network
        if name and name in self.study.judgments.agenda(network):
            return self.study.judgments.get(name, network)
        return None

    def reload(self) -> None:
        network, lines = self.workspace.network, {}
        for name in self.study.judgments.agenda(network):
            judgment = self.study.judgments.get(name, network)
            mark = " " if not judgment.panel else "✓" if judgment.is_usable else "?"
            lines[name] = f"{mark} {name}"
        judged = next((name for name, line in lines.items() if line[0] != " "), None)
        self._list.fill(lines, None if self._list.current else judged)
        self._list.border_subtitle = one_line(f"expert: {self._expert}")
        self.on_option_list_option_highlighted()

    def on_option_list_option_highlighted(self) -> None:
        judgment, reader = self._judgment(), self.query_one(Reader)
        if judgment is None:
            reader.show([Paragraph(_EMPTY)])
            return
        blocks: list[Block] = []
        if not judgment.panel:
            pairs = f"{', '.join(judgment.items)}: {counted(len(judgment.pairs), 'pair')}"
            blocks.append(Paragraph(_UNJUDGED.format(pairs=pairs)))
        else:
            judgments = self.study.judgments
            if not (judgments.uses(judgment.name) or judgment.name in judgments.topics()):
                blocks.append(Note(_UNUSED))
            blocks += judgment_blocks(judgment)
        reader.show(blocks, f"Judgment {judgment.name}")

    def on_option_list_option_selected(self) -> None:
        self.action_interview()

    def action_interview(self) -> None:
        """Nobody joins a panel unawares, and another person's answers change only with a reason."""
        if not ((judgment := self._judgment()) and judgment.pairs):
            return
        experts = self.study.judgments.experts()
        is_finished = judgment.next_pair(self._expert) is None
        if experts and self._expert not in experts and not self._is_chosen:
            self.action_expert(self.action_interview)
        elif is_finished and self._expert != self.study.author:
            field = Field("reason", "Reason", hint="It stands in the history and the audit trail.")

            def submit(values: Values) -> str:
                if not values["reason"]:
                    raise hra.HraError("A reviewer will ask why these answers changed. Say so.")
                return values["reason"]

            title = f"Change the answers of {self._expert}"
            self.ask(title, [field], submit, lambda reason: self._interview(judgment.name, reason))
        else:
            self._interview(judgment.name)

    def _interview(self, name: str, reason: str = "") -> None:
        revision = self.study.revision

        def closed(_: object) -> None:
            self.workspace.changed()
            if self.study.revision != revision:
                self.tell("Press = to see all that has moved.")

        interview = Interview(self.study, name, self._expert, self.workspace.network, reason)
        self.app.push_screen(interview, closed)

    def more(self) -> Actions:
        return {
            "Work on another network": self.action_switch_network,
        }

    def exports(self) -> Actions:
        return {"A questionnaire for an expert to fill in": self.action_questionnaire}

    def select(self, name: str) -> None:
        if uses := self.study.judgments.uses(name):
            self.workspace.network = uses[0][0]
        self.reload()
        self._list.select(name)

    def action_start(self) -> None:
        start = self.study.judgments.start
        self.call("A judgment of its own, as for SLIM", start, lambda made: self.select(made.name))

    def action_questions(self) -> None:
        ask_open_questions(self)

    def action_find(self) -> None:
        names = self.study.judgments.agenda(self.workspace.network)
        self.pick("Go to which?", names, self._list.select)

    def action_expert(self, then: Callable[[], object] | None = None) -> None:
        def switch(name: str) -> None:
            self._expert, self._is_chosen = name, True
            self.reload()
            then() if then else self.tell(f"{name} answers from now on. Press enter to begin.")

        panel = judgment.experts if (judgment := self._judgment()) else []
        names = [*dict.fromkeys([*panel, *self.study.judgments.experts(), self.study.author])]
        self.pick("Who answers? Choose, or type a new name", names, switch, typed="New expert")

    def action_import_tables(self) -> None:
        def show(results: list[JudgmentsImported]) -> None:
            if any(imported.notes for imported in results):
                self.page("Imported", imported_blocks(results))

        import_ = partial(self.study.judgments.import_files, network=self.workspace.network)
        node = (self._list.current or "").removesuffix(":transition")
        options = {"node": [node, *self.study.judgments.agenda(self.workspace.network)]}
        self.call("Import comparisons", import_, show, "comparisons", True, options=options)

    def action_questionnaire(self) -> None:
        judgments, network = self.study.judgments, self.workspace.network
        parameters = Parameters(partial(judgments.write_questionnaire, network=network))

        def submit(typed: Values) -> str:
            questions = counted(typed.call(parameters), "question")
            return f"Wrote {typed.path('path')}, with {questions}."

        if current := self._list.current:
            usual = {"path": self.study.path.with_name("questionnaire.xlsx")}
            options = {
                "expert": judgments.experts(),
                "names": [current, *judgments.agenda(network)],
            }
            self.ask(
                "Write a questionnaire", fields_of(parameters, usual, options), submit, self.tell
            )

    def action_arrange(self) -> None:
        if not (judgment := self._judgment()):
            return
        arrange = partial(
            self.study.judgments.arrange, judgment.name, network=self.workspace.network
        )
        parameters = Parameters(arrange, without=("reason",))
        present = {"groups": judgment.groups, "aggregate": judgment.setup.aggregate}
        groups, aggregate = fields_of(parameters, present)
        groups = replace(groups, hint=f"{groups.hint} The items: {', '.join(judgment.items)}.")
        self.ask(
            f"Arrange {judgment.name}",
            [groups, aggregate],
            lambda typed: parameters.call({"groups": {}} | typed.read(parameters)),
        )

    def action_weigh(self) -> None:
        judgments = self.study.judgments

        def fill(expert: str) -> None:
            present = judgments.weighted_experts().get(expert, {"weight": 1})
            weigh = partial(judgments.weigh_expert, expert)
            self.call(f"How much does {expert} count?", weigh, values=present)

        if experts := judgments.experts():
            self.pick("Which expert?", experts, fill)

    def action_accept(self) -> None:
        if judgment := self._judgment():
            title = f"Use {judgment.name} despite its inconsistency"
            accept = partial(self.study.judgments.accept, judgment.name)
            self.call(title, accept, values={"reason": judgment.reason})

    def action_remove(self) -> None:
        if (judgment := self._judgment()) and judgment.panel:
            remove = partial(self.study.judgments.remove, judgment.name)
            title = f"Remove whose answers from {judgment.name}?"
            self.pick(title, judgment.experts, lambda expert: self.attempt(partial(remove, expert)))

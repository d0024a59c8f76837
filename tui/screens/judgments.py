"""Weighing each node's parents."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import Horizontal

import hra
from hra.blocks import Block, Note, Paragraph, counted
from hra.judgments import JudgmentsImported, imported_blocks
from hra.weights import judgment_blocks, read_groups
from tui.keys import key
from tui.screens.form import ENCODING, SHEET, Field, Values
from tui.screens.interview import Interview
from tui.screens.layout_fields import LAYOUT, layout_of
from tui.screens.step_tab import Actions, StepTab
from tui.text import one_line
from tui.widgets.name_list import NameList
from tui.widgets.reader import Reader

_EMPTY = (
    "Judgments weigh the parents of a node, so they need a network with arcs.\n\n"
    "Press m to start from a template, or build a network on tab 4."
)


class JudgmentsTab(StepTab):
    STEP = "Judgments"
    METHOD = (
        "An expert says of each pair of parents which matters more, and by how much. The weights "
        "are the principal eigenvector, and several experts are combined by the geometric mean. "
        "The most useful pair is asked next, so you may stop early. Groups save questions. "
        "A consistency ratio (CR) above 0.10 needs revising, or a recorded reason."
    )
    BINDINGS = [
        key("open", "interview", "Answer or change the comparisons", "compare", priority=True),
        key("switch", "expert", "Answer as another expert, old or new", "expert"),
        key("import", "import_tables", "Import questionnaires or tables", "import"),
        key("export", "export", "Export a questionnaire, or these tables", "questionnaire"),
        key("new", "expert", "Begin with a new expert"),
        key("find", "find", "Find a judgment"),
        key("set", "arrange", "Group the items; choose how experts combine"),
        key("change", "weigh", "Say how much an expert counts"),
        key("accept", "accept", "Accept an inconsistency, with a reason"),
        key("delete", "remove", "Remove an expert's answers"),
    ]

    def prepare(self) -> None:
        study = self.study
        self._expert, self._is_chosen = study.author, False
        self._list = NameList("Tables to weigh")

    def compose(self) -> ComposeResult:
        yield Horizontal(self._list, Reader(classes="pane"))

    def _judgment(self) -> "hra.Judgment | None":
        name, network = self._list.current, self.workspace.network
        return (
            self.study.judgments.get(name, network)
            if name in self.study.judgments.agenda(network) and name
            else None
        )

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
        blocks: list[Block] = [
            Paragraph(
                f"Not judged yet. Press enter to compare {', '.join(judgment.items)}: "
                f"{counted(len(judgment.pairs), 'pair')}.\n\nOr press x to write a questionnaire "
                "for all tables, and i to import those that come back."
            )
        ]
        if judgment.panel:
            blocks = list(judgment_blocks(judgment))
            if not self.study.judgments.uses(judgment.name):
                blocks.insert(
                    0,
                    Note("No table uses these weights yet. Give the node a recipe, on tab 4."),
                )
        reader.show(blocks, f"Judgment {judgment.name}")

    def on_option_list_option_selected(self) -> None:
        self.action_interview()

    def action_interview(self) -> None:
        """Nobody joins a panel unawares, and another person's answers change only with a reason."""
        if not ((judgment := self._judgment()) and judgment.pairs):
            return
        panel, experts = [each.expert for each in judgment.panel], self.study.judgments.experts()
        if experts and self._expert not in experts and not self._is_chosen:
            self.action_expert(self.action_interview)
        elif (
            self._expert in panel
            and self._expert != self.study.author
            and judgment.next_pair(self._expert) is None
        ):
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
            self.tell(*["Press = to see all that has moved."] * (self.study.revision != revision))

        interview = Interview(self.study, name, self._expert, self.workspace.network, reason)
        self.app.push_screen(interview, closed)

    def more(self) -> Actions:
        return {
            "Start a network from a template": self.action_template,
            "Work on another network": self.action_switch_network,
        }

    def exports(self) -> Actions:
        return {"A questionnaire for an expert to fill in": self.action_questionnaire}

    def select(self, name: str) -> None:
        if uses := self.study.judgments.uses(name):
            self.workspace.network = uses[0][0]
        self.reload()
        self._list.select(name)

    def action_find(self) -> None:
        self.pick(
            "Go to which?",
            list(self.study.judgments.agenda(self.workspace.network)),
            self._list.select,
        )

    def action_expert(self, then: Callable[[], object] | None = None) -> None:
        def switch(name: str) -> None:
            self._expert, self._is_chosen = name, True
            self.reload()
            then() if then else self.tell(f"{name} answers from now on. Press enter to begin.")

        panel = [each.expert for each in own.panel] if (own := self._judgment()) else []
        names = dict.fromkeys([*panel, *self.study.judgments.experts(), self.study.author])
        self.pick(
            "Who answers? Choose, or type a new name", list(names), switch, typed="New expert"
        )

    def action_import_tables(self) -> None:
        network = self.workspace.network
        fields = [
            Field(
                "files",
                "Files",
                kind="path",
                hint="A questionnaire or a table for each expert. Separate with ; or use *.",
            ),
            Field(
                "node",
                "Node",
                hint="Only for plain tables: whose parents they compare.",
                options=[(self._list.current or "").removesuffix(":transition")],
            ),
            SHEET,
            ENCODING,
            *LAYOUT,
            Field(
                "corrects",
                "Corrects",
                hint="Whether a file from another folder replaces one of the same name.",
                kind="choice",
                options=("no", "yes"),
            ),
        ]

        def submit(values: Values) -> list[JudgmentsImported]:
            return self.study.judgments.import_files(
                *values.paths("files"),
                node=values.optional("node"),
                network=network,
                encoding=values.optional("encoding"),
                sheet=values.optional("sheet"),
                layout=layout_of(values),
                corrects=values["corrects"] == "yes",
            )

        def show(results: list[JudgmentsImported]) -> None:
            if any(each.notes for each in results):
                self.page("Imported", imported_blocks(results))

        self.ask("Import comparisons", fields, submit, show)

    def action_questionnaire(self) -> None:
        current, judgments = self._list.current, self.study.judgments
        if not current:
            return
        usual = self.study.path.with_name("questionnaire.xlsx")
        expert = "Fills in their name and their answers so far. Empty gives one for anybody."
        fields = [
            Field("file", "File", str(usual), "A new .xlsx file.", "path"),
            Field("expert", "Expert", "", expert, options=judgments.experts()),
            Field("which", "Ask about", "", "", "choice", ("all tables", f"only {current}")),
        ]

        def submit(values: Values) -> str:
            names = None if values["which"] == "all tables" else [current]
            asked = (values.path("file"), values.optional("expert"), names, self.workspace.network)
            count = judgments.write_questionnaire(*asked)
            return f"Wrote {values.path('file')}, with {counted(count, 'question')}."

        self.ask("Write a questionnaire", fields, submit, self.tell)

    def action_arrange(self) -> None:
        if not (judgment := self._judgment()):
            return
        groups = "; ".join(f"{g}: {', '.join(own)}" for g, own in judgment.levels.items() if g)
        hint = f"As crew: a, b; task: c, d. The items: {', '.join(judgment.items)}."
        mean = "Take the geometric mean of the experts' answers, or of their own weights."
        ways = ("judgments", "weights")
        fields = [
            Field("groups", "Groups", groups, hint),
            Field("aggregate", "Combine their", judgment.setup.aggregate, mean, "choice", ways),
        ]

        def submit(values: Values) -> object:
            stated = (read_groups(values["groups"]), values["aggregate"], self.workspace.network)
            return self.study.judgments.arrange(judgment.name, *stated)

        self.ask(f"Arrange {judgment.name}", fields, submit)

    def action_weigh(self) -> None:
        judgments = self.study.judgments

        def fill(expert: str) -> None:
            old = judgments.weighted_experts().get(expert)
            hint = "Beside a usual expert's 1, in every judgment."
            fields = [
                Field("weight", "Weight", f"{old.weight:g}" if old else "1", hint),
                Field("reason", "Reason", old.reason if old else "", "It stands in the report."),
            ]
            self.ask(
                f"How much does {expert} count?",
                fields,
                lambda values: judgments.weigh_expert(expert, values["weight"], values["reason"]),
            )

        if experts := judgments.experts():
            self.pick("Which expert?", experts, fill)

    def action_accept(self) -> None:
        if judgment := self._judgment():
            reason = Field(
                "reason",
                "Reason",
                judgment.reason,
                "It stands in the report, and lapses when an answer changes.",
            )
            title = f"Use {judgment.name} despite its inconsistency"
            self.ask(
                title,
                [reason],
                lambda values: self.study.judgments.accept(judgment.name, values["reason"]),
            )

    def action_remove(self) -> None:
        if (judgment := self._judgment()) and judgment.panel:
            self.pick(
                f"Remove whose answers from {judgment.name}?",
                [each.expert for each in judgment.panel],
                lambda expert: self.attempt(
                    lambda: self.study.judgments.remove(judgment.name, expert)
                ),
            )

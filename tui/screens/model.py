"""Building the network."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from textual.app import ComposeResult
from textual.containers import Container
from textual.events import Resize

import hra
from hra.base import Ask, Parameters
from hra.blocks import Block, Paragraph, given, probability
from hra.model import USUAL_STATES, arcs_into, possible_parents
from hra.network import (
    WRITABLE,
    beliefs_at,
    difference_blocks,
    flag_blocks,
    kind_text,
    network_blocks,
    node_blocks,
)
from tui.keys import key
from tui.screens.fields import Values, fields_of
from tui.screens.learning import ask_learning
from tui.screens.priors import ask_priors
from tui.screens.questions import ask_open_questions
from tui.screens.step_tab import Actions, StepTab
from tui.screens.table_dialogs import TableDialogs, choose_table
from tui.text import one_line
from tui.widgets.diagram_list import DiagramList
from tui.widgets.reader import Reader

_EMPTY = (
    "Press n to add a first node of your own.\n\n"
    "Press B to start from a template: "
    "situation awareness, SPAR-H's factors, or when to relieve a tiring operator.\n\n"
    "Press i to import a GeNIe, Hugin, Netica, BIF or YAML file."
)
_EXPORTED = Ask("File", f"The extension gives the format: {' '.join(WRITABLE)}.")
_SIDE_BY_SIDE = 120
_ZOOMS = ("-both", "-diagram", "-node")


class ModelTab(StepTab):
    STEP = "Model"
    METHOD = (
        "Each node has states from worst to best, and a recipe for its table. "
        "A decision observes its parents. After a change of structure, "
        "? marks the nodes that need input; no number is made up for them."
    )
    BINDINGS = [
        key(
            "open",
            "table('recipe')",
            "Choose how the node's table is made",
            "recipe",
            priority=True,
        ),
        key("new", "add_node", "Add a node", "node"),
        key("link", "add_arc", "Add an arc into the node", "arc"),
        key("unlink", "remove_arc", "Remove an arc into the node"),
        key("change", "change", "Change the node's name, states, timing or label", "change"),
        key("delete", "remove_node", "Delete the node"),
        key("import", "import_file", "Import a network file", "import"),
        key("begin from a template", "template", "Start a network from a template", "template"),
        key("vary", "table('uncertainty')", "Say how uncertain the node's inputs are", "spread"),
        key(
            "learn from the reports",
            "priors",
            "Check the priors against the reports, or learn the tables",
            "priors",
        ),
        key("zoom", "zoom", "Fill the tab with the diagram, the node, or both", "zoom"),
        key("find", "find", "Find a node"),
        key("go back a slice", "turn(-1)", "Show the beliefs a slice earlier"),
        key("go on a slice", "turn(1)", "Show the beliefs a slice later"),
        key("override", "table('override')", "Override a row, with a reason"),
        key("trace", "table('trace')", "Trace an entry back to its comparisons"),
        key("check", "check", "Check all tables for slips", "check"),
        key("learn", "learn", "Learn tables or arcs from data", "learn"),
        key(
            "answer questions",
            "questions",
            "Answer the network's open questions, in order",
            "questions",
        ),
        key("set", "slices", "Set the number and length of the slices"),
        key("switch", "switch_network", "Work on another network"),
    ]

    def prepare(self) -> None:
        self._list = DiagramList()
        self._network: hra.Network | None = None
        self._beliefs: dict[str, dict[str, float]] = {}
        self._slice = self._zoom = 0

    def compose(self) -> ComposeResult:
        yield Container(self._list, Reader(classes="pane"), id="editor")

    def on_resize(self, event: Resize) -> None:
        self.set_class(event.size.width >= _SIDE_BY_SIDE, "-wide")

    def reload(self, select: str | None = None) -> None:
        name = self.workspace.network
        self._network = self.study.networks.get(name) if name else None
        self._list.show(self._network, select)
        self.action_turn(0)

    def fail(self, message: str) -> None:
        self._network = None
        self._list.show(None)
        super().fail(message)

    def action_turn(self, step: int) -> None:
        """Shows the beliefs of another slice."""
        network = self._network
        self.cancel_computing()
        self._slice = max(0, min(self._slice + step, network.slices - 1)) if network else 0
        length = f"{network.slices:,} slices" if network and network.is_dynamic else ""
        self._show_beliefs(length, {})
        if network and network.nodes and not network.needs_input:
            try:
                question = self.study.networks.in_force(network)
            except hra.HraError as error:
                self._show_beliefs(f"no beliefs: {error}", {})
                return
            where = (
                f" at slice {self._slice} of 0–{network.slices - 1}" if network.is_dynamic else ""
            )
            if named := ", ".join(filter(None, [question.scenario, question.crew])):
                where += f", under {named}"
            self.compute(
                partial(beliefs_at, network, question, self._slice),
                partial(self._show_beliefs, f"beliefs{where}, given {given(question.findings)}"),
                lambda why: self._show_beliefs(f"no beliefs: {why}", {}),
            )

    def _show_beliefs(self, caption: str, beliefs: dict[str, dict[str, float]]) -> None:
        self._beliefs, self._list.border_subtitle = beliefs, one_line(caption)
        self._list.show_beliefs(beliefs)
        self._show_node()

    def on_option_list_option_highlighted(self) -> None:
        self._list.light()
        self._show_node()

    def _show_node(self) -> None:
        network, name, reader = self._network, self._list.current, self.query_one(Reader)
        if not network or not name:
            reader.show([Paragraph(_EMPTY)])
            return
        node, beliefs = network.nodes[name], self._beliefs.get(name, {})
        states = ", ".join(f"{s} {probability(beliefs[s])}" if beliefs else s for s in node.states)
        outline = kind_text(node).capitalize() + (f": {states}" if states else "")
        if parents := arcs_into(node):
            outline += f". Parents: {', '.join(parents)}"
        if node.comment:
            outline += f"\n{node.comment}"
        reader.show([Paragraph(outline), *node_blocks(network, name)], network.spec.label(name))

    def on_option_list_option_selected(self) -> None:
        self.action_table("recipe")

    def action_zoom(self) -> None:
        self._zoom = (self._zoom + 1) % len(_ZOOMS)
        self.query_one("#editor").set_classes(_ZOOMS[self._zoom])
        (self.query_one(Reader) if _ZOOMS[self._zoom] == "-node" else self._list).focus()

    def select(self, name: str) -> None:
        self.reload()
        self._list.go_to(name)
        self._show_node()

    def action_questions(self) -> None:
        ask_open_questions(self)

    def action_find(self) -> None:
        self.pick(
            "Go to which node?", list(self._network.nodes if self._network else ()), self.select
        )

    def more(self) -> Actions:
        return {
            "Fit the node to a published marginal": partial(self.action_table, "marginal"),
            "Fit several nodes to a table of marginals": self.action_marginals,
            "Give this recipe to the like nodes that have none": partial(self.action_table, "lend"),
            "Show all nodes and recipes": self.action_overview,
            "Copy the network": self.action_copy_network,
            "Compare with another network or revision": self.action_compare,
            "Delete the whole network": self.action_remove_network,
        }

    def exports(self) -> Actions:
        label = "The network, for GeNIe, Hugin or others, or as a picture"
        return {label: self._export} if self.workspace.network else {}

    def _reshape(self, edit: Callable[["hra.Network"], "hra.Network"], *notices: str) -> None:
        def save() -> None:
            if network := self._network:
                self.study.networks.save(edited := edit(network))
                self.tell(*notices, *edited.consequences(network))

        self.attempt(save)

    def action_add_node(self) -> None:
        network, study = self._network, self.study
        base = network or hra.Network({"nodes": {}})
        parameters = Parameters(base.add_node)

        def submit(typed: Values) -> str:
            values = typed.read(parameters)
            if values["kind"] in ("utility", "sum") and values.get("states") == list(USUAL_STATES):
                del values["states"]
            edited = parameters.call(values)
            if network:
                study.networks.save(edited)
            else:
                with study.action(f"Start the network {study.path.stem}: {edited.edits[0]}"):
                    study.networks.add(edited, study.path.stem)
            return typed["name"]

        fields = fields_of(parameters, {"states": USUAL_STATES}, {"parents": base.nodes})
        # The label is the least needed, and so comes last.
        fields.sort(key=lambda field: field.key == "label")
        self.ask("Add a node", fields, submit, self.reload)

    def action_change(self) -> None:
        """One form for four edits, of which those are made whose fields were changed."""
        if not ((network := self._network) and (name := self._list.current)):
            return
        node = network.nodes[name]
        edits: list[Callable[..., hra.Network]]
        edits = [hra.Network.set_timing, hra.Network.annotate, hra.Network.rename_node]
        if node.states:
            edits.insert(0, hra.Network.set_states)
        present = {**dict(node), "timing": node.timing, "new": name}
        fields = {
            edit: fields_of(Parameters(partial(edit, network, name)), present) for edit in edits
        }

        def submit(typed: Values) -> tuple[str, "hra.Network"]:
            edited = network
            for edit in edits:
                if any(typed[field.key] != field.value for field in fields[edit]):
                    parameters = Parameters(partial(edit, edited, name))
                    # A label or a comment that is left empty is taken away.
                    edited = parameters.call({"label": "", "comment": ""} | typed.read(parameters))
            if edited.edits:
                self.study.networks.save(edited)
            return typed["new"], edited

        def finished(result: tuple[str, "hra.Network"]) -> None:
            self.reload(result[0])
            self.tell(*result[1].consequences(network))

        # The name is shown first, and changed last.
        shown = [field for edit in (edits[-1], *edits[:-1]) for field in fields[edit]]
        self.ask(f"Change {name}", shown, submit, finished)

    def action_remove_node(self) -> None:
        if name := self._list.current:
            self._reshape(lambda n: n.remove_node(name), f"Deleted {name}. Press u to undo that.")

    def action_add_arc(self) -> None:
        if (network := self._network) and (name := self._list.current):
            self.pick(
                f"Add an arc into {name}, from",
                possible_parents(network.spec, name),
                lambda parent: self._reshape(lambda n: n.add_arc(parent, name)),
            )

    def action_remove_arc(self) -> None:
        if (network := self._network) and (name := self._list.current):
            self.pick(
                f"Remove the arc into {name}, from",
                arcs_into(network.nodes[name]),
                lambda parent: self._reshape(lambda n: n.remove_arc(parent, name)),
            )

    def action_table(self, dialog: str) -> None:
        if (network := self._network) and (name := self._list.current):
            if dialog in ("override", "trace", "marginal") and network.nodes[name].kind != "chance":
                self.tell("That is for chance nodes only.")
            elif dialog == "marginal":
                TableDialogs(self, network, network.table_spec(name)).marginal()
            else:
                choose_table(self, network, name, getattr(TableDialogs, dialog))

    def action_marginals(self) -> None:
        if network := self._network:
            fit = partial(self.study.elicitation.marginals, network=network.name)
            self.call("Fit marginals", fit, lambda left: self.tell(*left.notes), slow=True)

    def action_learn(self) -> None:
        if (network := self._network) and (name := self._list.current):
            ask_learning(self, network, name)

    def action_check(self) -> None:
        if network := self._network:
            self.read("Checks", lambda _: flag_blocks(network))

    def action_copy_network(self) -> None:
        if network := self._network:
            copy = partial(self.study.networks.copy, source=network.name)
            usual = {"name": f"{network.name} (variant)"}
            self.call(f"Copy {network.name}", copy, self.work_on, values=usual)

    def action_compare(self) -> None:
        if not (network := self._network):
            return
        networks = self.study.networks
        names = sorted(networks.names(), key=lambda name: name == network.name)

        def compare(
            other: Annotated[str, Ask("Start from", choose=names)],
            revision: Annotated[
                int | None, Ask("At revision", "From the history (h).", empty="now")
            ] = None,
            comparison: Literal["show", "put in the report", "take out of it"] = "show",
        ) -> list[Block]:
            if comparison == "take out of it":
                networks.drop_comparison(network.name)
                return [Paragraph("The comparison is out of the report.")]
            compared = networks.compare(network.name, other, revision, record=comparison != "show")
            return list(difference_blocks(compared))

        title = f"Compare with {network.name} as it is now"
        self.call(title, compare, partial(self.page, "Comparison"), slow=True, live=False)

    def action_slices(self) -> None:
        if network := self._network:
            parameters = Parameters(network.set_slices)
            present = {"slices": network.spec.slices, "minutes": network.spec.slice_minutes}
            save = self.study.networks.save
            self.ask("Slices", fields_of(parameters, present), lambda v: save(v.call(parameters)))

    def action_overview(self) -> None:
        if self._network:
            self.page(self._network.name, network_blocks(self._network))

    def action_import_file(self) -> None:
        import_ = self.study.networks.import_file
        self.call("Import a network", import_, self.work_on, "network", routes=True, slow=True)

    def action_priors(self) -> None:
        self.attempt(lambda: ask_priors(self))

    def _export(self) -> None:
        def write(output: Annotated[Path, _EXPORTED]) -> list[str]:
            return [f"Wrote {output}.", *hra.write_network(self.network, output)]

        usual = {"output": self.study.path.with_suffix(".yaml")}
        self.call(
            "Export the network", write, lambda notes: self.tell(*notes), values=usual, slow=True
        )

    def action_remove_network(self) -> None:
        name = self._network and self._network.name
        if name and self.attempt(lambda: self.study.networks.remove(name)):
            self.tell(f"Deleted {name}. Press u to bring it back.")

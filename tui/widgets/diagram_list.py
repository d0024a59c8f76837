"""The diagram of a network, in which the cursor stands on a node."""

from collections.abc import Mapping

import hra
from hra.network import LEGEND, NodeLine, draw
from tui.diagram import diagram_lines
from tui.keys import key
from tui.text import one_line
from tui.widgets.name_list import NameList

_MOST_NODES = 40


class DiagramList(NameList):
    """A large network opens on one node's parents and children."""

    explanation = (
        "The diagram",
        f"{LEGEND} The arcs into the node under the cursor are orange, and those out of it blue. "
        "A bar is the belief in the node's first state, given the evidence on tabs 5 and 6.",
    )
    BINDINGS = [
        key("view", "view", "Show the whole network, or the node's parents and children"),
        key("toggle", "centre", "Show this node's parents and children"),
    ]

    def __init__(self) -> None:
        super().__init__("Nodes")
        self.remove_class("side")
        self._network: hra.Network | None = None
        self._centre: str | None = None
        self._drawn: list[NodeLine] = []
        self._beliefs: Mapping[str, Mapping[str, float]] = {}

    def show(self, network: "hra.Network | None", select: str | None = None) -> None:
        """Without beliefs, since those of another revision would be wrong."""
        before, self._network, self._beliefs = self._network, network, {}
        nodes = network.nodes if network else {}
        is_other = not (before and network and before.name == network.name)
        is_near = len(nodes) > _MOST_NODES if is_other else self._centre is not None
        wanted = (select, self._centre, self.current, *nodes)
        self._centre = next((n for n in wanted if n in nodes), None) if is_near else None
        self._draw(select)

    def show_beliefs(self, beliefs: Mapping[str, Mapping[str, float]]) -> None:
        self._beliefs = beliefs
        self.light()

    def go_to(self, name: str) -> None:
        self._centre = self._centre and name
        self._draw(name)

    def action_view(self) -> None:
        self._centre = None if self._centre else self.current
        self._draw()

    def action_centre(self) -> None:
        self._centre = self.current
        self._draw()

    def _draw(self, select: str | None = None) -> None:
        network = self._network
        self._drawn = draw(network.spec, self._centre) if network else []
        self.fill({line.node: "" for line in self._drawn}, select)
        around = f"around {self._centre} (v all, space move, / find) · " if self._centre else ""
        self.border_title = one_line(around + network.name if network else "Nodes")
        self.light()
        self.call_after_refresh(self.scroll_to_highlight)

    def light(self) -> None:
        if self._network:
            lines = diagram_lines(self._network, self._drawn, self._beliefs, self.current)
            for index, line in enumerate(lines):
                if self.get_option_at_index(index).prompt != line:
                    self.replace_option_prompt_at_index(index, line)

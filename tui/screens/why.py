"""Why this number? A tree from the total or an HEP down to what it rests on."""

from collections.abc import Iterable

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Static, Tree
from textual.widgets.tree import TreeNode

import hra
from hra.blocks import Block
from hra.ratings import report_blocks
from tui.guard import Guarded
from tui.screens.page import Page
from tui.text import one_line, plain

_OPEN_LEVELS = 2


def rated_report(study: "hra.Study", id_: str) -> Iterable[Block]:
    every = (study.ratings.get(id_, rater) for rater in study.ratings.raters())
    ratings = [rating for rating in every if rating.marks or rating.failure]
    return report_blocks(study.reports.get(id_), ratings, study.reports.exclusion(id_))


class WhyScreen(Guarded, ModalScreen["hra.Why | None"]):
    """It closes with the statement of a judgment or a recording to go to, if one was chosen."""

    BINDINGS = [
        Binding("escape,q", "dismiss", "Close"),
        Binding("right", "open", "Open", priority=True),
        Binding("left", "close", "Close the branch", priority=True),
    ]

    def __init__(self, study: "hra.Study", why: "hra.Why") -> None:
        super().__init__()
        self._study, self._tree = study, Tree(one_line(why.text), why)
        self._tree.guide_depth = 2
        self._grow(self._tree.root, why, 0)

    def _grow(self, node: "TreeNode[hra.Why]", why: "hra.Why", depth: int) -> None:
        for ground in why.because:
            child = node.add(one_line(ground.text), ground, allow_expand=bool(ground.because))
            self._grow(child, ground, depth + 1)
        if depth < _OPEN_LEVELS:
            node.expand()

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog -large") as dialog:
            dialog.border_title = "Why this number?"
            dialog.border_subtitle = (
                "→ open · ← back · enter opens a report, answer or recording · esc close"
            )
            yield self._tree
            yield Static(id="statement")

    def on_tree_node_highlighted(self, event: "Tree.NodeHighlighted[hra.Why]") -> None:
        self.query_one("#statement", Static).update(
            plain(event.node.data.text if event.node.data else "")
        )

    def on_tree_node_selected(self, event: "Tree.NodeSelected[hra.Why]") -> None:
        if (chosen := event.node.data) is None:
            return
        if self.is_active and (chosen.judgment or (chosen.recording and not chosen.because)):
            self.dismiss(chosen)
        elif id_ := chosen.report:
            self.app.push_screen(Page(id_, rated_report(self._study, id_)))

    def action_open(self) -> None:
        if node := self._tree.cursor_node:
            node.expand()

    def action_close(self) -> None:
        if (node := self._tree.cursor_node) and node.is_expanded and node.children:
            node.collapse()
        else:
            self._tree.action_cursor_parent()

"""Reviews of events and combinations on the Failures tab. Only what is shown can be signed."""

from collections.abc import Sequence
from functools import partial

import hra
from hra.base import listing
from tui.screens.failure_lines import Board
from tui.screens.step_tab import Actions, StepTab
from tui.widgets.line_table import LineTable

_STATUSES = ("checked", "approved", "draft")


def ask_review(tab: StepTab, table: LineTable, board: Board) -> None:
    register = tab.study.failures
    assessed = {key: e.assessed for key, e in board.entries.items() if e.assessed and not e.is_open}

    def name_if_unchanged(key: str) -> str:
        if key in board.events:
            name, is_same = key, register.get(key).to_dict() == board.events[key][0].to_dict()
        else:
            combination, joint = assessed[key]
            name, stored = combination.name, register.combination(combination.events)
            is_same = stored == combination and register.joint(combination) == joint
        if not is_same:
            raise hra.HraError(f"{name} has changed since it was shown. Look at it again.")
        return name

    def review(keys: Sequence[str], status: str, _: object) -> None:
        with tab.study.action(f"Mark {listing(keys)} as {status}"):
            register.review([*map(name_if_unchanged, keys)], status)
        table.clear_selection()

    def offer(keys: Sequence[str], label: str) -> Actions:
        return {
            f"{status}{label}": partial(tab.perform, "Reviewing", partial(review, keys, status))
            for status in (_STATUSES if keys else ())
        }

    shown = [key for key in table.shown if key in board.events or key in assessed]
    wanted = set(table.selected or [table.current or ""])
    chosen = [key for key in shown if key in wanted]
    actions = offer(chosen, "")
    if shown != chosen:
        actions |= offer(shown, f": all {len(shown):,} in the table")
    if actions:
        what = chosen[0] if len(chosen) == 1 else f"{len(chosen):,} selected"
        tab.menu(f"Mark {what if chosen else 'all'}, as {tab.study.author}", actions)
    elif table.shown:
        tab.tell("A combination is reviewed once it is assessed.")

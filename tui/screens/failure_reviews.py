"""Reviews of events and combinations on the Failures tab. Only what is shown can be signed."""

from collections.abc import Sequence
from functools import partial

import hra
from hra.base import listing
from hra.blocks import Block, Note, scientific
from hra.failures import Thread, thread_blocks
from hra.methods import method_title
from hra.notebook import compared_table, consistency_blocks
from hra.study import is_own_work
from tui.lines import Cell, Column, Line
from tui.screens.failure_lines import Board
from tui.screens.form import Form
from tui.screens.listing import Deed, Listed, ListingScreen, line_of
from tui.screens.step_tab import Actions, StepTab
from tui.widgets.line_table import LineTable

_STATUSES = ("checked", "approved", "draft")


def ask_review(tab: StepTab, table: LineTable, board: Board) -> None:
    register, authors = tab.study.failures, tab.study.authors()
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
        own = sum(is_own_work(tab.study.author, authors.get(key, ())) for key in keys)
        whose = "your own work" if own == len(keys) else f"{own:,} of your own"
        warning = f" ({whose}: the report flags that)" * bool(own)
        return {
            f"{status}{label}{warning * (status != 'draft')}": partial(
                tab.perform, "Reviewing", partial(review, keys, status)
            )
            for status in (_STATUSES if keys else ())
        }

    shown = [key for key in table.shown if key in board.events or key in assessed]
    wanted = set(table.selected or [table.current or ""])
    chosen = [key for key in shown if key in wanted]
    actions = offer(chosen, "")
    if len(chosen) == 1 and (id_ := chosen[0]) in board.events:
        comment = partial(register.comment, id_=id_, thread=None)
        actions["Comment on it"] = partial(tab.call, f"Comment on {id_}", comment)
        for thread in register.threads(id_):
            verb = "Answer" if thread.is_open else "Take up again"
            actions[f"{verb}: {thread}"] = partial(_ask_remark, tab, thread)
    if shown != chosen:
        actions |= offer(shown, f": all {len(shown):,} in the table")
    if actions:
        what = chosen[0] if len(chosen) == 1 else f"{len(chosen):,} selected"
        tab.menu(f"Mark {what if chosen else 'all'}, as {tab.study.author}", actions)
    elif table.shown:
        tab.tell("A combination is reviewed once it is assessed.")


def _ask_remark(tab: StepTab, thread: Thread) -> None:
    register, last = tab.study.failures, thread.remarks[-1]
    remark = register.answer if thread.is_open else register.comment
    title = f"Comment {thread.number} on {thread.event}"
    form = Form.calling(
        title,
        partial(remark, id_=thread.event, thread=thread.number),
        lambda _: tab.workspace.changed(),
    )
    form.question = f"{last.by}: {last.text}"
    tab.app.push_screen(form)


def show_comments(tab: StepTab) -> None:
    threads: dict[str, Thread] = {}

    def read() -> Listed:
        threads.clear()
        threads.update({f"{t.event} {t.number}": t for t in tab.study.failures.threads()})
        lines = [
            line_of(key, thread.remarks[0].text, "open" if thread.is_open else "answered")
            for key, thread in threads.items()
        ]
        whole = partial(thread_blocks, "Review comments", [*threads.values()], with_events=True)
        return Listed(lines, lambda key: thread_blocks("", [threads[key]]), whole)

    deeds = [
        Deed("open", "answer, or take up again", lambda keys: _ask_remark(tab, threads[keys[0]]))
    ]
    columns = Column("Comment", 24), Column("Text"), Column("State", 8)
    empty = "No event has a comment. Press r on an event to make one."
    tab.app.push_screen(ListingScreen(tab, "Review comments", columns, read, deeds, empty))


def show_consistency(tab: StepTab) -> None:
    def read() -> Listed:
        rows = {row.event: row for row in tab.study.notebook.consistency()}

        def details(id_: str) -> list[Block]:
            pair = [rows[name] for name in filter(None, [id_, rows[id_].easier])]
            return [*map(Note, rows[id_].flags), compared_table("", pair)]

        lines = [
            Line(
                id_,
                [
                    Cell(id_),
                    Cell(scientific(row.hep), row.hep),
                    Cell("" if row.margin is None else f"{row.margin:g}", row.margin),
                    Cell(str(len(row.factors)), len(row.factors)),
                    Cell(method_title(row.method)),
                    Cell("flagged" if row.flags else ""),
                ],
            )
            for id_, row in rows.items()
        ]
        summary = f"{sum(bool(row.flags) for row in rows.values()):,} of {len(rows):,} flagged"
        return Listed(lines, details, partial(consistency_blocks, [*rows.values()]), summary)

    figures = (
        Column("HEP alone", 10, "hep"),
        Column("Margin", 7, "margin"),
        Column("Adverse", 7, "adverse"),
    )
    columns = Column("Event"), *figures, Column("Method", 11), Column("Flag", 7)
    tab.app.push_screen(
        ListingScreen(tab, "All HEPs in order", columns, read, [], "No event has an HEP.")
    )

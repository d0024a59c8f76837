"""Edits a nested part of an event as a tree, with the HEP in view. It is stored when saved."""

from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Static

import hra
from hra.failures import Entry, Holder, Outline, outcome_of, outline_of, spelling_of
from hra.methods import method_title
from tui.guard import Guarded
from tui.keys import CONFIRM, key
from tui.screens.fields import Values
from tui.screens.grounds import grounded
from tui.screens.live_numbers import LiveNumbers
from tui.screens.step_tab import Actions, StepTab
from tui.screens.varying import Varying, ask_varying
from tui.screens.worksheet_fields import OfferedFields
from tui.text import plain
from tui.widgets.report_list import ReportList


class OutlineScreen(Guarded, ModalScreen[None]):
    BINDINGS = [
        Binding("escape", "cancel", "Cancel"),
        Binding(CONFIRM, "save", "Save"),
        Binding("u", "undo", "Undo"),
        key("open", "edit", "Change the line"),
        key("new", "add", "Add a line"),
        key("delete", "remove", "Delete the line, with all under it"),
        key("link", "vary", "Let the factor follow a node, or vary"),
        Binding("shift+up", "move(-1)", "Move it up"),
        Binding("shift+down", "move(1)", "Move it down"),
        Binding("shift+right", "indent(True)", "Put it under the step before"),
        Binding("shift+left", "indent(False)", "Take it out of its group"),
    ]

    def __init__(self, tab: StepTab, id_: str, part: str, then: Callable[[str], object]) -> None:
        super().__init__()
        self._tab, self._event, self._part, self._then = tab, id_, part, then
        self._failures, self._title = tab.study.failures, spelling_of(part).title
        self._stored = self._failures.event(id_).part(part)
        sources = {name: notes.title for name, notes in tab.study.sources.all().items()}
        self._outline = outline_of(self._failures, id_, part, sources)
        self._opened = self._warned_of = self._outline.document
        self._entries: dict[str, Entry] = {}
        self._list, self._live = ReportList(self._describe), LiveNumbers(tab.study, id_)

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog -large") as dialog:
            dialog.border_title = plain(f"{self._event}: {self._title}")
            dialog.border_subtitle = (
                f"{CONFIRM} OK · enter change · n new · d delete · u undo · esc"
            )
            yield self._list
            yield Static(id="statement")
            yield Static(id="keys")
            yield Static(id="preview")
            yield self._live

    def on_mount(self) -> None:
        self._show()
        if not self._opened:
            self.call_after_refresh(self.action_edit)

    @property
    def _entry(self) -> Entry | None:
        return self._entries.get(self._list.current or "")

    def _describe(self, key: str) -> str:
        entry = self._entries[key]
        return " " + "  " * entry.depth + self._outline.summary(entry)

    def _outcome(self, outline: Outline) -> str:
        return outcome_of(self._failures, self._event, self._part, outline.document)

    def _store(self, outline: Outline) -> object:
        """For a trial."""
        return self._failures.set_part(self._event, self._part, outline.document, False)

    def _show(self, at: Entry | None = None) -> None:
        self._entries = {repr(entry.path): entry for entry in self._outline.entries()}
        self._list.fill(list(self._entries))
        if at and repr(at.path) in self._entries:
            self._list.move_to(list(self._entries).index(repr(at.path)))
        outcome = self._outcome(self._outline) if self._outline.document else ""
        self.query_one("#preview", Static).update(plain(outcome))
        shown = self._outline.copy()
        self._live.follow(lambda _: shown.document and self._store(shown))

    def on_report_list_moved(self) -> None:
        entry = self._entry
        text = self._outline.summary(entry) if entry else "Press n to add the first line."
        self.query_one("#statement", Static).update(plain(text))
        keys = "+ lets this factor follow a node, or vary." if entry and entry.is_factor else ""
        if entry and entry.holder and entry.holder.kind == "list":
            keys = "shift+↑↓ moves it." + " shift+→← nests it." * entry.name[0].isdigit()
        inner = self._outline.holders_of(entry) if entry else ()
        if labels := [holder.label.lower() for holder in inner if holder.kind != "one"]:
            keys = f"n adds under it: {', '.join(labels)}. {keys}"
        self.query_one("#keys", Static).update(plain(keys))

    def _change(self, change: Callable[[Outline, Entry], object]) -> None:
        if entry := self._entry:
            at = change(draft := self._outline.copy(), entry)
            self._take(draft, at if isinstance(at, Entry) else None)

    def _take(self, draft: Outline, at: Entry | None) -> None:
        self._outline.become(draft)
        self._show(at)

    def action_remove(self) -> None:
        self._change(Outline.remove)

    def action_move(self, by: int) -> None:
        self._change(lambda draft, entry: draft.move(entry, by))

    def action_indent(self, inwards: bool) -> None:
        self._change(lambda draft, entry: draft.indent(entry, inwards))

    def action_undo(self) -> None:
        self._outline.undo()
        self._show()

    def action_edit(self) -> None:
        if (entry := self._entry) and self._outline.fields(entry):
            self._ask(self._outline, entry)
        else:
            self.action_add()

    def _ask(self, outline: Outline, entry: Entry) -> None:
        offered = OfferedFields(outline.fields(entry), outline.texts(entry))
        offered.offer(lambda field: outline.offers((*entry.path, *field.path)))

        def filled(values: Values) -> Outline:
            (draft := outline.copy()).fill(entry, offered.read(values))
            return draft

        def preview(values: Values) -> str:
            return "\n".join([*offered.meanings(values), self._outcome(filled(values))])

        label = entry.holder.label if entry.holder else ""
        title = entry.name if label in ("", entry.name) else f"{label} {entry.name}"
        title = ": ".join(filter(None, [title, outline.meaning(entry)]))
        then = partial(self._take, at=entry)
        self._tab.ask(
            title,
            grounded(offered.fields),
            filled,
            then,
            preview=preview,
            live=lambda v: self._store(filled(v)),
        )

    def action_add(self) -> None:
        actions, current = Actions(), self._entry
        for holder, owner in self._outline.additions(current):
            where = f", under {self._outline.summary(owner).split(' · ')[0]}" if owner else ""
            if current and holder == current.holder and holder.kind == "list":
                where = ", after this one"
            actions[holder.label + where] = partial(self._add_to, holder)
        if len(actions) == 1:
            next(iter(actions.values()))()
        else:
            self._tab.menu("Add what?", actions)

    def _add_to(self, holder: Holder) -> None:
        def add(key: str) -> None:
            entry = (draft := self._outline.copy()).add(holder, key, self._entry)
            if draft.fields(entry):
                self._ask(draft, entry)
            else:
                self._take(draft, entry)

        if holder.kind != "mapping":
            add("")
            return
        offers, held = self._outline.offers(holder.path), self._outline.at(holder.path) or {}
        keys = {f"{key}  {text}".strip(): key for key, text in offers.items() if key not in held}
        typed = "" if offers else holder.label
        self._tab.pick(holder.label, list(keys), lambda line: add(keys.get(line, line)), typed)

    def action_vary(self) -> None:
        if not ((entry := self._entry) and entry.is_factor):
            self._tab.tell("Only a factor can follow a node, or vary.")
            return
        record = self._outline.at(entry.path)

        def varied(stated: Varying) -> Outline:
            (draft := self._outline.copy()).vary(entry, *stated)
            return draft

        def finished(draft: Outline) -> None:
            if draft.varying(entry):
                self._take(draft, entry)
            else:
                self._ask(draft, entry)

        ask_varying(
            self._tab,
            self._event,
            entry.name,
            self._outline.offers((*entry.path, getattr(entry.model, "LEVEL", ""))),
            Varying(record.get("node", ""), record.get("levels", {}), record.get("reason", "")),
            varied,
            finished,
            lambda stated: self._outcome(varied(stated)),
            self._store,
        )

    def action_cancel(self) -> None:
        if self._outline.document not in (self._opened, self._warned_of):
            self._warned_of = self._outline.document
            warning = "Press ctrl+s to save, or esc again to drop what you changed."
            self.query_one("#keys", Static).update(plain(warning, "bold reverse"))
        elif self.is_active:
            self.dismiss()

    def action_save(self) -> None:
        event, document = self._failures.event(self._event), self._outline.document
        if (stored := event.part(self._part)) != self._stored:
            self._stored = stored
            raise hra.HraError(
                f"Another program has changed the {self._title} since it was opened. "
                "Press ctrl+s again to overwrite that."
            )

        def save(of_record: bool) -> None:
            def change(_: object) -> object:
                return self._failures.set_part(self._event, self._part, document, of_record)

            self._tab.perform("Saving", change, self._saved)

        is_new = self._part in self._failures.with_part(self._event, self._part, document).methods
        if is_new and event.method and self._part not in event.methods:
            old, new = method_title(event.method), method_title(self._part)
            beside = {f"{old} stays of record, with {new} beside it": partial(save, False)}
            self._tab.menu(
                "Whose HEP counts?", beside | {f"{new} is of record": partial(save, True)}
            )
        else:
            save(False)

    def _saved(self) -> None:
        self.dismiss()
        self._then(self._event)

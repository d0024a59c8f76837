"""A form that reads a file. It shows the file's cells, and lists its columns."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import cast

from textual.binding import Binding
from textual.widgets import Input

import hra
from hra.base import INPUT_ERRORS, mentioned
from hra.looking import Look
from tui.screens.busy import Busy
from tui.screens.fields import Field
from tui.screens.form import Form
from tui.screens.import_draft import LAYOUT, Draft, name_of
from tui.screens.picker import Picker
from tui.screens.table_screen import TableScreen

_SELDOM = {"saved", *(parameter.name for parameter in LAYOUT)}
# The experiments read several sheets at once.
_OTHER_KEYS = {"sheet": "sheets"}
_SAMPLE_WIDTH = 40


class TableForm(Form):
    """`reader` is one of `hra.looking.READERS`. `route` gets each file before it is first read."""

    BINDINGS = [Binding("ctrl+t", "cells", "Show the table's cells")]

    reader = "table"
    route: "Callable[[TableForm, list[Path]], object] | None" = None
    _routed = ""

    @property
    def _keys(self) -> dict[str, Field]:
        return {field.key: field for field in self._fields.values()}

    @property
    def _file_key(self) -> str:
        return next((k for k, f in self._keys.items() if f.kind == "path" and k != "saved"), "")

    @property
    def _has_layout(self) -> bool:
        return "skip_rows" in self._keys and bool(self._file_key)

    def is_shown(self, field: Field, text: str) -> bool:
        """The parts of a layout are set among the cells, and show here once they are."""
        is_seldom = self._has_layout and field.key in _SELDOM
        return not is_seldom or text not in ("", *field.options[:1])

    def more_keys(self) -> str:
        return " · ctrl+t cells" if self._has_layout else ""

    def paths(self) -> list[Path]:
        return self._values().paths(self._file_key)

    def draft(self, reader: str | None = None) -> Draft:
        texts = dict(self._values())
        texts |= {ours: texts[theirs] for ours, theirs in _OTHER_KEYS.items() if theirs in texts}
        draft = Draft(self.paths()[0], self.reader, texts)
        return draft.for_reader(reader) if reader and reader != self.reader else draft

    def take(self, texts: Mapping[str, str], file: str = "") -> None:
        """They come from the import screen, so the file need not be shown again."""
        texts = {**texts, self._file_key: file} if file else dict(texts)
        texts |= {theirs: texts[ours] for ours, theirs in _OTHER_KEYS.items() if ours in texts}
        self.fill(texts)
        self._routed = file or self.typed_file

    @property
    def typed_file(self) -> str:
        return self._values()[self._file_key]

    def action_submit(self) -> None:
        if self.is_active and self.route and self.typed_file not in ("", self._routed):
            self._attempt(lambda: self.route and self.route(self, self.paths()))
        else:
            super().action_submit()

    def action_cells(self) -> None:
        def taken(draft: Draft) -> None:
            self.take(draft.completed())

        if self._has_layout and (study := self._study):
            show = self.app.push_screen
            self._attempt(lambda: show(TableScreen(study, self.draft(), taken, settled=True)))

    def _attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except INPUT_ERRORS as error:
            self.refuse(str(error))

    def refuse(self, message: str) -> None:
        has_options = self._has_layout and "--" in message
        super().refuse(f"{message} ctrl+t shows the cells, to choose." if has_options else message)
        # Nobody can know a table's headings by heart, so a column that is missing is offered.
        lacking = mentioned(message) if self._file_key and "is missing" in message else ()
        for editor, field in self._fields.items():
            if field.columns and field.key in lacking and self.typed_file:
                self._attempt(partial(self._list_columns, cast(Input, editor), field))

    def action_browse(self) -> None:
        field = self._fields.get(self.focused) if self.focused else None
        if field and field.columns and self._file_key and isinstance(self.focused, Input):
            self._attempt(lambda: self._list_columns(cast(Input, self.focused), field))
        else:
            super().action_browse()

    def _list_columns(self, editor: Input, field: Field) -> None:
        draft = self.draft()

        def offer(look: Look) -> None:
            headings = [column.heading for column in look.columns]
            names = {
                f"{c.letter} {c.heading}: {' '.join(c.sample.split())[:_SAMPLE_WIDTH]}": (
                    name_of(c.heading, c.letter, headings) if field.separator else c.heading
                )
                for c in look.columns
                if c.heading
            }
            if names:
                self.app.push_screen(Picker(field.label, list(names), lambda n: put(names[n])))
            else:
                self.refuse(look.problem or f"{look.file} is no table, and has no columns.")

        def put(name: str) -> None:
            editor.value = field.with_item(editor.value, field.columns.format(name))
            editor.cursor_position = len(editor.value)

        def read(_: object) -> Look:
            return hra.look(draft.path, draft.reader, layout=draft.layout, study=self._study)

        self.app.push_screen(Busy("Reading", read, offer, self.refuse))

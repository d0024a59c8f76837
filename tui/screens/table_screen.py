"""The import screen: a file's cells, what the reader takes them for, and ways to correct that."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Static

import hra
from hra.base import INPUT_ERRORS, Ask, Remedy, is_placeholder, respelled
from hra.blocks import Block, Note, Paragraph
from hra.looking import LEFT_OUT, READERS, Column, Look
from tui.guard import Guarded
from tui.keys import CONFIRM, key
from tui.screens.busy import Busy
from tui.screens.fields import Values, field_of
from tui.screens.form import Form
from tui.screens.import_draft import Draft, name_of
from tui.screens.page import Page
from tui.screens.picker import Picker
from tui.text import one_line, plain
from tui.widgets.cell_view import CellView

Actions = dict[str, Callable[[], object]]

_KEYS = "space row out · d column out · s column is… · c change… · w reader · u undo"
_SEPARATORS = ("comma", "semicolon", "tab", "bar", "space")
_ENCODINGS = ("utf-8", "cp1252", "utf-16", "cp1250", "cp1251", "gb18030", "shift_jis", "cp949")
_DONE, _UNUSED, _MOST_WORDS = "That is all", "No word of this file", 30
_SavedTo = Annotated[Path, Ask("Write to", "For the next file of this kind.", output=True)]


class TableScreen(Guarded, ModalScreen[None]):
    """`then` gets the draft that is accepted. A reader that is `settled` cannot be switched."""

    BINDINGS = [
        Binding("escape", "dismiss", "Back"),
        Binding(f"enter,{CONFIRM}", "finish", "Go on"),
        Binding("u", "undo", "Take back the latest change"),
        key("toggle", "toggle_row", "Leave out this row, or keep it"),
        key("delete", "toggle_column", "Leave out this column, or keep it"),
        key("set", "say_column", "Say what this column is"),
        key("change", "change", "Change the sheet, the range, the codes or the scale"),
        key("accept", "accept", "Take what the refusal proposes"),
        key("switch", "switch", "Read it as something else"),
        key("read in full", "full", "Read the message and the notes in full"),
    ]

    def __init__(
        self,
        study: "hra.Study",
        draft: Draft,
        then: Callable[[Draft], object],
        settled: bool = False,
    ) -> None:
        super().__init__()
        self.study, self._then, self._is_settled = study, then, settled
        self.draft, self._earlier = draft, list[Draft]()
        self.look, self._cells = Look(draft.path.name, draft.reader), CellView()

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield self._cells
            yield from (Static(id=name) for name in ("cell", "outcome", "said"))
            yield Static(_KEYS.replace(" · w reader", "") if self._is_settled else _KEYS, id="keys")

    def on_mount(self) -> None:
        self._try(self.draft)

    def _try(self, draft: Draft, is_new: bool = True) -> None:
        def show(look: Look) -> None:
            # A file that could not be read at first shows only now what it is for.
            has_opened = self.look.problem and not self.look.rows and not self._is_settled
            if has_opened and look.problem and look.fitting and draft.reader not in look.fitting:
                self.look = look
                self._try(draft.for_reader(look.fitting[0]))
                return
            if is_new and draft != self.draft:
                self._earlier.append(self.draft)
            self.draft, self.look = draft, look
            self._show()

        self.app.push_screen(Busy("Reading", lambda _: draft.look(self.study), show, self._say))

    def _show(self) -> None:
        look, dialog = self.look, self.query_one(".dialog")
        sheet = f", sheet {look.sheet}" if look.sheets[1:] else ""
        dialog.border_title = plain(f"{READERS[look.reader].title}: {look.file}{sheet}")
        proposals = "a take a proposal · " if self.draft.remedies(look.problem) else ""
        dialog.border_subtitle = f"{proposals}f in full · enter go on · esc back"
        self._cells.show(look)
        notes = f" {len(look.notes)} note(s): f shows them." if look.notes else ""
        self._say(self._problem or f"{look.summary}{notes}", bool(look.problem))
        self.query_one("#said", Static).update(one_line(str(self.draft) or "No layout is set."))

    @property
    def _problem(self) -> str:
        labels = {name: f"“{p.label}”" for name, p in self.draft.parameters.items()}
        return respelled(self.look.problem, labels)

    def _say(self, text: str, is_refusal: bool = True) -> None:
        outcome = self.query_one("#outcome", Static)
        outcome.update(plain(f"Refused: {text}" if is_refusal else text))
        outcome.set_class(is_refusal, "-refused")

    def on_cell_view_moved(self) -> None:
        text = f"{self._address}: {self._cells.cell}" if self.look.rows else ""
        self.query_one("#cell", Static).update(one_line(text[:500]))

    @property
    def _address(self) -> str:
        return self.look.address(self.look.rows[self._cells.row], self._cells.column)

    @property
    def _column(self) -> Column:
        return self.look.columns[self._cells.column]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        needs_cells = action in ("toggle_row", "toggle_column", "say_column")
        return bool(self.look.rows or not needs_cells) and not (
            action == "switch" and self._is_settled
        )

    def _menu(self, title: str, actions: Mapping[str, Callable[[], object]]) -> None:
        self._pick(title, list(actions), lambda chosen: actions[chosen]())

    def _pick(
        self, title: str, options: Sequence[str], then: Callable[[str], object], typed: str = ""
    ) -> None:
        def guarded(chosen: str) -> None:
            try:
                then(chosen)
            except INPUT_ERRORS as error:
                self._say(str(error).replace("`", ""))

        self.app.push_screen(Picker(title, options, guarded, typed))

    def _lay_out(self, **parts: object) -> None:
        self._try(self.draft.with_layout(**parts))

    def action_undo(self) -> None:
        if self._earlier:
            self._try(self._earlier.pop(), is_new=False)

    def action_toggle_row(self) -> None:
        row = self.look.rows[self._cells.row]
        if self.look.role_of(row) == LEFT_OUT and row.line not in self.draft.skipped:
            self._say(
                "This row lies outside the table. Under c, say where it begins or ends.", False
            )
        else:
            self._try(self.draft.with_line_toggled(row.line))

    def action_toggle_column(self) -> None:
        dropped = self.draft.layout.drop_columns
        known = (name for name in (self._column.own, self._column.letter) if name in dropped)
        if (name := next(known, None)) or self._column.role != LEFT_OUT:
            self._try(self.draft.toggled("drop_columns", name or self._own_name))
        else:
            self._say("The reader has no use for this column. With s, say what it is.", False)

    @property
    def _own_name(self) -> str:
        """As the layout names it, before the column map."""
        return name_of(self._column.own, self._column.letter, [c.own for c in self.look.columns])

    def action_say_column(self) -> None:
        draft, column = self.draft, self._column
        if self.look.areas:
            self._rename_item()
            return
        seen = name_of(column.heading, column.letter, [c.heading for c in self.look.columns])
        drafts = {
            f"{'One of the ' + p.label.lower() if p.many else p.label}": partial(
                draft.with_column, p.name, seen if p.many else column.heading or seen
            )
            for p in draft.column_parameters
        }
        factors = self.study.taxonomy.get().ids if draft.reader in ("ratings", "variables") else ()
        for name in (*factors, *READERS[draft.reader].names):
            drafts[name] = partial(draft.with_name, self._own_name, name)
        if column.heading != column.own:
            drafts["What its own heading says"] = partial(draft.with_name, self._own_name, "")

        def take(chosen: str) -> None:
            self._try(drafts.get(chosen, partial(draft.with_name, self._own_name, chosen))())

        title = f"What is column {column.letter}, {column.own}?"
        self._pick(title, list(drafts), take, "Give it the heading")

    def _rename_item(self) -> None:
        """Of a matrix, as one of the study's nodes."""
        networks, item = self.study.networks, self._cells.cell
        nodes = [node for name in networks.names() for node in networks.spec(name).nodes]

        def take(name: str) -> None:
            self._try(self.draft.with_name(item, name))

        self._pick(f"What is {item}?", list(dict.fromkeys(nodes)), take, "Call it")

    def action_change(self) -> None:
        layout, actions = self.draft.layout, Actions()
        if self.look.sheets[1:]:
            actions["Choose the sheet"] = partial(self._choose, "sheet", self.look.sheets)
        if self.look.rows:
            actions |= self._of_this_cell()
        turning = "rows" if layout.transpose else "columns"
        actions[f"The cases are in {turning}"] = partial(
            self._lay_out, transpose=not layout.transpose, skip_rows=(), drop_columns=()
        )
        if not self.look.sheets:
            actions["Choose the separator"] = partial(self._choose, "separator", _SEPARATORS)
            actions["Choose the quotes"] = partial(
                self._choose, "quotes", ("double", "single", "none")
            )
            actions["Choose the encoding"] = partial(self._choose, "encoding", _ENCODINGS)
        actions["Type any part of how it is read"] = partial(
            self._type, list(self.draft.parameters)
        )
        actions["Save this layout for the next file"] = self._save
        actions["Use a saved layout"] = self._load
        actions["Begin again"] = partial(self._try, Draft(self.draft.path, self.draft.reader, {}))
        self._menu("Change how it is read", actions)

    def _of_this_cell(self) -> Actions:
        draft, cell, actions = self.draft, self._cells.cell, Actions()
        above = [row.line for row in self.look.rows[: self._cells.row]]
        if not draft.layout.transpose:
            actions[f"The table begins at {self._address}"] = partial(self._range, is_start=True)
            actions[f"The table ends at {self._address}"] = partial(self._range, is_start=False)
        elif above:
            actions["The headings are in this row"] = partial(self._lay_out, skip_rows=above)
        if cell and "," not in cell and ";" not in cell:
            does = "is a value again" if cell in draft.layout.missing else "means missing"
            actions[f"{cell[:40]} {does}"] = lambda: self._try(draft.toggled("missing", cell))
        actions["Put this column's words on a scale"] = partial(self._scale, ())
        return actions

    def _choose(self, part: str, options: Sequence[str]) -> None:
        # A range is of one sheet.
        cleared = {"range": ()} if part == "sheet" else {}
        typed = "Another" if part in ("separator", "encoding") else ""
        self._pick(
            f"Which {part}?", options, lambda c: self._lay_out(**{part: c}, **cleared), typed
        )

    def _range(self, is_start: bool) -> None:
        stated = next(iter(self.draft.layout.range), "A1:").rpartition("!")[2]
        start = stated.partition(":")[0]
        area = f"{self._address}:" if is_start else f"{start}:{self._address}"
        self._lay_out(range=area, sheet=self.look.sheet if self.look.sheets[1:] else None)

    def _scale(self, ordered: Sequence[str]) -> None:
        """It asks for one word after another, from the lowest up."""
        left = [word for word in self.look.words_like(self._cells.column) if word not in ordered]
        if not (left or ordered) or len(left) > _MOST_WORDS:
            raise hra.HraError("A scale has a few words, and this column does not.")

        def take(word: str) -> None:
            if word != _DONE and left != [word]:
                self._scale((*ordered, word))
                return
            steps = [each for each in (*ordered, word) if each != _DONE]
            numbered = [f"{each}={n}" for n, each in enumerate(steps, 1) if each != _UNUSED]
            self._lay_out(scale=tuple(numbered if _UNUSED in steps else steps))

        options = [*left, _UNUSED, *([_DONE] if ordered else [])]
        self._pick(f"Which word stands for {len(ordered) + 1}?", options, take, "Another word")

    def _type(self, names: Sequence[str], draft: Draft | None = None) -> None:
        draft = draft or self.draft
        fields = [field_of(draft.parameters[n], draft.texts.get(n), at=self) for n in names]

        def submit(values: Values) -> Draft:
            typed = draft.with_texts(values)
            typed.options  # noqa: B018 - It refuses a text that is no value.
            return typed.with_layout()

        self.app.push_screen(Form("How it is read", fields, submit, self._try, live=False))

    def _load(self) -> None:
        def load(layout: Annotated[Path, Ask("Saved layout", "A .yaml file.")]) -> Draft:
            draft = self.draft.with_saved(layout)
            if self._is_settled and draft.reader != self.draft.reader:
                raise hra.HraError(f"{layout.name} is for: {READERS[draft.reader].title}.")
            return draft

        self.app.push_screen(Form.calling("Use a saved layout", load, self._try, live=False))

    def _save(self) -> None:
        def save(output: _SavedTo) -> list[str]:
            return self.draft.save(output)

        def tell(lines: list[str]) -> None:
            self._say(" ".join(lines), is_refusal=False)

        usual = {"output": self.study.path.with_name(f"{self.draft.path.stem}-layout.yaml")}
        self.app.push_screen(Form.calling("Save the layout", save, tell, values=usual))

    def action_accept(self) -> None:
        actions = Actions()
        for remedy in self.draft.remedies(self.look.problem):
            said = (
                f"{self.draft.parameter_of(flag).label}: {value or 'yes'}" for flag, value in remedy
            )
            actions[" · ".join(said)] = partial(self._take, remedy)
        if actions:
            self._menu("Take which?", actions)

    def _take(self, remedy: Remedy) -> None:
        """It asks for what the refusal could not know."""
        known = [(flag, value) for flag, value in remedy if not is_placeholder(value)]
        draft = self.draft.remedied(known)
        # The next refusal asks for the words of a scale, among the cells.
        unknown = (draft.parameter_of(flag) for flag, value in remedy if is_placeholder(value))
        if (asked := next((p for p in unknown if p.name != "scale"), None)) is None:
            self._try(draft)
        elif options := field_of(asked, at=self).options:
            self._pick(asked.help, options, lambda c: self._try(draft.with_texts({asked.name: c})))
        else:
            self._type([asked.name], draft)

    def action_switch(self) -> None:
        fitting = self.look.fitting
        names = [*fitting, *(n for n, r in READERS.items() if n not in fitting and r.reads_tables)]
        labels = {f"{READERS[n].title}{' (it seems to fit)' * (n in fitting)}": n for n in names}
        labels.pop(READERS["table"].title)

        def read_as(label: str) -> None:
            self._try(self.draft.for_reader(labels[label]))

        self._pick("Read it as what?", list(labels), read_as)

    def action_full(self) -> None:
        left_out = [c.own or c.letter for c in self.look.columns if c.role == LEFT_OUT and c.own]
        lines = [*(self._problem or self.look.summary).splitlines(), str(self.draft)]
        lines += [f"Columns left out: {', '.join(left_out)}."] if left_out else []
        blocks: list[Block] = [*map(Paragraph, filter(None, lines)), *map(Note, self.look.notes)]
        self.app.push_screen(Page(self.look.file, blocks))

    def action_finish(self) -> None:
        if self.draft.reader == "table" and not self._is_settled:
            self.action_switch()
        elif self.look.problem and self.draft.remedies(self.look.problem) and not self._is_settled:
            self.notify("It would be refused as it is. Press a for what the refusal proposes.")
        elif self.is_active:
            self.dismiss()
            self.app.call_later(self._then, self.draft)

"""The one dialog that asks for values. Bad input keeps it open, with what was typed."""

import glob
import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from pathlib import Path
from typing import Any, Self, cast

from rich.cells import cell_len
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.events import DescendantFocus, Mount
from textual.screen import ModalScreen
from textual.suggester import Suggester, SuggestFromList
from textual.widget import Widget
from textual.widgets import Button, Input, Label, Static, TextArea

import hra
from hra.base import (
    INPUT_ERRORS,
    FileTakenError,
    Parameters,
    ReasonNeededError,
    because,
    mentioned,
    replacing,
    respelled,
)
from tui.background import Background
from tui.guard import Guarded, explained
from tui.keys import CONFIRM
from tui.paths import typed_path
from tui.screens.busy import Busy, Progress
from tui.screens.fields import Field, Values, fields_of
from tui.screens.grounds import left_behind
from tui.screens.live_numbers import LiveNumbers
from tui.screens.picker import Picker
from tui.text import plain, printable
from tui.widgets.editors import Choice, LongLine, Rows

_PATHS = ("path", "output")
_WIDEST_LINE, _MOST_BYTES_TRIED = 56, 2_000_000
_GROUNDS, _TO_COME = ("reason", "source"), "It is still to be typed."
Live = bool | Callable[[Values], object]
REASON = Field("because", "Why the change", "", "It is kept in the study's history.")


class _PathSuggester(Suggester):
    async def get_suggestion(self, value: str) -> str | None:
        stem = str(typed_path(value))
        if value.endswith(("/", os.sep)):
            stem += os.sep
        match = min(glob.iglob(glob.escape(stem) + "*"), default=None)  # noqa: PTH207
        return printable(value + match[len(stem) :]) if match else None


class _Fields(VerticalScroll, inherit_bindings=False):
    """The arrows move between fields. If they scrolled, keys would change a field out of view."""

    BINDINGS = [Binding("pageup", "page_up"), Binding("pagedown", "page_down")]


class Form(Guarded, ModalScreen[bool]):
    """`submit` does the work, in a thread if `slow`. `then` gets its result afterwards.

    `preview` says what the values mean while they are typed, and a `question` stands above them.
    A `live` form tries `submit` out as they are typed, and shows the numbers that would move. One
    that stores nothing itself gives the change to try, and one that can move no number says False.
    """

    question = ""

    BINDINGS = [
        Binding("escape", "cancel", "Cancel"),
        Binding(CONFIRM, "submit", "OK"),
        Binding("ctrl+o", "browse", "Browse"),
        # Otherwise what is typed straight after a tab lands in the field before.
        Binding("tab", "app.focus_next", priority=True),
        Binding("shift+tab", "app.focus_previous", priority=True),
        Binding("down", "app.focus_next", "Next field"),
        Binding("up", "app.focus_previous", "Previous field"),
    ]

    def __init__(
        self,
        title: str,
        fields: Sequence[Field],
        submit: Callable[[Values], Any],
        then: Callable[[Any], object] = bool,
        slow: bool = False,
        preview: Callable[[Values], str] | None = None,
        live: Live = True,
    ) -> None:
        super().__init__()
        self._preview, self._warned_of = preview, Values()
        self._title, self._submit, self._then, self._slow = title, submit, then, slow
        self._fields = {_editor(field): field for field in fields}
        self._study: hra.Study | None = getattr(self.app, "study", None)
        self._revision = self._study.revision if self._study else 0
        self._replaceable: set[Path] = set()
        self._questioned: set[tuple[str, str]] = set()
        self._needs_reason = False
        self._trial, self._previews = live if callable(live) else submit, 0
        writes = any(field.kind == "output" for field in fields)
        self._live = (
            LiveNumbers(self._study, title) if self._study and live and not writes else None
        )

    @property
    def is_live(self) -> bool:
        return self._live is not None

    @classmethod
    def calling(
        cls,
        title: str,
        function: Callable[..., Any],
        then: Callable[[Any], object] = bool,
        *,
        without: Collection[str] = (),
        values: object = None,
        options: Mapping[str, Iterable[str]] | None = None,
        slow: bool = False,
        at: Any = None,
        live: bool = True,
        preview: Callable[[Values], str] | None = None,
    ) -> Self:
        """It asks for the parameters of a function or a model. `at` has the study and network."""
        parameters = Parameters(function, without)
        if any(p.name == "reason" and not (p.required or p.is_marked) for p in parameters):
            parameters = Parameters(function, (*without, "reason"))
        return cls(
            title,
            fields_of(parameters, values, options, at),
            lambda typed: typed.call(parameters, study=at.study if at else None),
            then,
            slow or parameters.takes("progress"),
            preview,
            live,
        )

    def compose(self) -> ComposeResult:
        kinds = {field.kind for field in self._fields.values()}
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = plain(self._title)
            # In a text of several lines, enter begins the next.
            confirm = CONFIRM if kinds & {"lines", "rows"} else f"{CONFIRM} or enter"
            moving = "ctrl+o browse" if kinds & {*_PATHS} else "tab next field"
            keys = f"{confirm} OK · esc cancel · {moving}"
            dialog.border_subtitle = keys + self.more_keys()
            with _Fields(id="fields", can_focus=False):
                if self.question:
                    yield Static(plain(f"{self.question}\n"))
                for editor, field in self._fields.items():
                    row = Horizontal(Label(plain(field.label)), editor, classes="field")
                    row.display = self.is_shown(field, _value(editor, field))
                    yield row
            # They stay in view while a long form scrolls.
            with VerticalScroll(id="foot", can_focus=False):
                yield Static(id="hint")
                yield Static(id="preview")
                if self._live:
                    yield self._live
                yield Static(id="error")
                with Horizontal(id="buttons"):
                    yield Button("OK", "primary", compact=True, action="screen.submit")
                    yield Button("Cancel", compact=True, action="screen.dismiss(False)")

    def is_shown(self, field: Field, text: str) -> bool:
        return True

    def more_keys(self) -> str:
        return ""

    def fill(self, texts: Mapping[str, str]) -> None:
        """Once it is shown."""
        for editor, field in self._fields.items():
            if (text := texts.get(field.key)) is None:
                continue
            if isinstance(editor, TextArea):
                editor.text = printable(text)
            else:
                cast(Input, editor).value = text if isinstance(editor, Choice) else printable(text)
            cast(Widget, editor.parent).display = self.is_shown(field, text)
            editor.refresh()

    def on_descendant_focus(self, event: DescendantFocus) -> None:
        if field := self._fields.get(event.widget):
            hint = field.hint
            if field.kind == "choice":
                hint += " ← → choose."
            elif field.kind in _PATHS:
                hint += " → completes."
            elif field.kind == "text" and any(field.options):
                hint += " → completes, and ctrl+o lists."
            self.query_one("#hint", Static).update(plain(hint.strip()))

    def on_live_numbers_shown(self) -> None:
        """They may have covered the field that is being filled in."""
        if self.focused and self.focused in self._fields:
            self.call_after_refresh(self.focused.scroll_visible, animate=False)

    @on(Mount)
    @on(Input.Changed)
    @on(TextArea.Changed)
    @on(Choice.Changed)
    def _follow_typing(self) -> None:
        (typed := self._values()).pop(REASON.key, "")
        self._previews = turn = self._previews + 1
        if self._live and self.is_active:
            self._try_out(self._live, typed)
        if self._live and self._preview:
            # A trial may hold the study, and the keys must not wait for that.
            Background(self, lambda _: self._preview_later(typed, turn))
        else:
            self._show_preview(self._preview_of(typed), turn)

    def _preview_of(self, typed: Values) -> str:
        try:
            return self._preview(self._as_read(typed)) if self._preview else ""
        except INPUT_ERRORS:
            return ""
        except Exception as error:
            return explained(error)

    def _preview_later(self, typed: Values, turn: int) -> None:
        with suppress(*INPUT_ERRORS), cast("hra.Study", self._study).snapshot():
            if turn == self._previews:
                self.call_later(self._show_preview, self._preview_of(typed), turn)

    def _show_preview(self, text: str, turn: int) -> None:
        for preview in self.query("#preview").results(Static) if turn == self._previews else ():
            preview.update(plain(text))
            preview.display = bool(text)

    def _try_out(self, live: LiveNumbers, typed: Values) -> None:
        named = [f.key for f in self._fields.values() if f.kind == "path" and typed[f.key]]
        try:
            files = [file for key in named for file in typed.paths(key)]
            size = sum(file.stat().st_size for file in files)
        except (OSError, *INPUT_ERRORS):
            live.say("")
            return
        if not all(file.is_file() for file in files):
            live.say("")
        elif size > _MOST_BYTES_TRIED:
            live.say("This is too much to try out. Afterwards, = shows what has moved.")
        else:
            live.follow(partial(self._rehearse, typed))

    def _rehearse(self, typed: Values, progress: Progress) -> None:
        """A reason or a source that is still to be typed does not hold up the numbers."""
        values = self._as_read(typed)
        values.progress = progress
        while True:
            try:
                with because(_TO_COME):
                    self._trial(copy(values))
                return
            except INPUT_ERRORS as error:
                named = [*_named_in(str(error)), "reason", "source"]
                lacking = (key for key in named if key.endswith(_GROUNDS) and values.get(key) == "")
                if (key := next(lacking, None)) is None:
                    raise
                values[key] = _TO_COME

    def _as_read(self, typed: Values) -> Values:
        fields = (field for field in self._fields.values() if field.key in typed)
        return Values({field.key: field.as_read(typed[field.key]) for field in fields})

    def _values(self) -> Values:
        return Values({field.key: _value(editor, field) for editor, field in self._fields.items()})

    def action_cancel(self) -> None:
        """Much typing is not lost to one slip."""
        now = self._values()
        changed = [
            f for f in self._fields.values() if f.kind != "choice" and now[f.key] != f.value.strip()
        ]
        is_much = len(changed) > 2 or any(field.kind in ("lines", "rows") for field in changed)
        if is_much and now != self._warned_of:
            self._warned_of = now
            self.query_one("#hint", Static).update(
                plain("Press esc again to drop what you typed.", "bold reverse")
            )
        elif self.is_active:
            self.dismiss(False)

    def on_input_submitted(self) -> None:
        self.action_submit()

    def action_browse(self) -> None:
        from textual_fspicker import FileOpen

        paths = [cast(Input, e) for e, field in self._fields.items() if field.kind in _PATHS]
        field = self._fields.get(self.focused) if isinstance(self.focused, Input) else None
        if field and field.kind == "text" and any(field.options):
            options = list(dict.fromkeys(filter(None, field.options)))
            self.app.push_screen(Picker(field.label, options, partial(self._put, field)))
        elif paths:
            editor = next((path for path in paths if path.has_focus), paths[0])

            def chosen(path: Path | None) -> None:
                editor.value = str(path or editor.value)

            self.app.push_screen(FileOpen(must_exist=False), chosen)

    def _put(self, field: Field, item: str) -> None:
        self.fill({field.key: field.with_item(self._values()[field.key], item)})
        if isinstance(self.focused, Input):
            self.focused.action_end()

    def action_submit(self) -> None:
        if not self.is_active:
            return
        typed = self._values()
        reason = typed.pop(REASON.key, "")
        if self._live:
            self._live.say("")

        def work(progress: Progress | None) -> object:
            values = self._as_read(typed)
            values.progress = progress
            self._warn_of_losses(values)
            self._warn_of_old_reasons(typed)
            try:
                with replacing(self._replaceable), because(reason):
                    return self._submit(values)
            except ReasonNeededError:
                self._needs_reason = True
                raise
            except FileTakenError as error:
                raise self._asking_about(error.path) from None
            finally:
                self._revision = self._study.revision if self._study else 0

        if self._slow:
            self.app.push_screen(Busy(self._title, work, self._succeeded, self.refuse))
            return
        try:
            result = work(None)
        except Exception as error:
            self.refuse(explained(error))
        else:
            self._succeeded(result)

    def _warn_of_losses(self, values: Values) -> None:
        """Each warning stops the form once."""
        if self._study and (count := self._study.revision - self._revision):
            self._revision += count
            others = "; ".join(f"{e.author}: {e.summary}" for e in self._study.history(count)[-3:])
            raise hra.HraError(
                f"Another program has changed the study since this form was opened ({others}). "
                "Press esc to see that, or confirm again to use the values here."
            )
        outputs = (f.key for f in self._fields.values() if f.kind == "output" and values[f.key])
        for path in map(values.path, outputs):
            if path not in self._replaceable and path.is_file() and not hra.is_study(path):
                raise self._asking_about(path)

    def _warn_of_old_reasons(self, typed: Values) -> None:
        """The report would print them beside values that they were not given for."""
        stale = left_behind([*self._fields.values()], typed)
        if new := [each for each in stale if each not in self._questioned]:
            # One at a time, so that each is read, with the cursor on it.
            self._questioned.add(new[0])
            key, sentence = new[0]
            raise hra.HraError(f"{sentence} Change `{key}`, or confirm again to keep it.")

    def _asking_about(self, path: Path) -> Exception:
        self._replaceable.add(path)
        return hra.HraError(f"{path} is there already. Confirm again to replace it.")

    def _succeeded(self, result: object) -> None:
        self.dismiss(True)
        self.app.call_later(lambda: self._then(result))

    def refuse(self, message: str) -> None:
        if self._needs_reason and REASON not in self._fields.values():
            self._fields[editor := _editor(REASON)] = REASON
            row = Horizontal(Label(REASON.label), editor, classes="field")
            self.query_one("#fields").mount(row)
            self.call_after_refresh(editor.focus)
        if self._needs_reason:
            message = message.replace("`reason`", "reason")
        editors = {field.key: editor for editor, field in self._fields.items()}
        labels = {field.key: f"“{field.label.strip()}”" for field in self._fields.values()}
        error = self.query_one("#error", Static)
        error.update(plain(f"Error: {respelled(message, labels)}"))
        error.display = True
        if key := next((key for key in _named_in(message) if key in editors), None):
            cast(Widget, editors[key].parent or editors[key]).display = True
            editors[key].focus()
        self.call_after_refresh(error.scroll_visible, animate=False)


def _named_in(message: str) -> list[str]:
    return [*mentioned(message), *(word for word in re.findall(r"\w+", message) if "_" in word)]


def _editor(field: Field) -> Widget:
    if field.kind == "choice":
        return Choice(field.options, field.value)
    if field.kind in ("lines", "rows"):
        area = (Rows if field.kind == "rows" else TextArea)(printable(field.value), compact=True)
        area.cursor_location = (0, len(area.document[0]))
        return area
    is_long = cell_len(field.value) > _WIDEST_LINE
    if field.kind == "text" and is_long and not field.options:
        return LongLine(printable(field.value), compact=True, highlight_cursor_line=False)
    words = SuggestFromList(map(printable, field.options))
    suggester = _PathSuggester(case_sensitive=True) if field.kind in _PATHS else words
    return Input(printable(field.value), compact=True, suggester=suggester)


def _value(editor: Widget, field: Field) -> str:
    if isinstance(editor, Choice):
        return editor.value
    text = editor.text if isinstance(editor, TextArea) else cast(Input, editor).value
    if text == printable(field.value):
        return field.value
    return (text.replace("\n", " ") if isinstance(editor, LongLine) else text).strip()

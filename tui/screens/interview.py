"""Asks one expert the pairwise comparisons, the most useful one next."""

from collections.abc import Callable
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.events import Click
from textual.screen import ModalScreen
from textual.widgets import Static

import hra
from hra.base import INPUT_ERRORS
from hra.judgments import pairs_wanted
from hra.weights import SCALE, in_words, ratio_text
from tui.guard import Guarded
from tui.keys import CONFIRM
from tui.labels import Labels
from tui.screens.live_numbers import LiveNumbers
from tui.text import one_line, plain

_EQUAL = SCALE.index(1)
_CELL, _BAR = 3, 30


class Interview(Guarded, ModalScreen[bool]):
    """It returns whether it came to its end. With `left`, the number of a network's open questions,
    that is as soon as the judgment has the comparisons that it needs."""

    BINDINGS = [
        Binding("left", "lean(-1)"),
        Binding("right", "lean(1)"),
        *(Binding(str(k), f"strength({k})") for k in range(1, 10)),
        Binding(f"enter,{CONFIRM}", "answer"),
        Binding("down,tab", "skip(1)"),
        Binding("up,shift+tab", "skip(-1)"),
        Binding("backspace,delete", "withdraw"),
        Binding("escape", "dismiss"),
    ]

    def __init__(
        self,
        study: "hra.Study",
        name: str,
        expert: str,
        network: str | None,
        reason: str = "",
        left: int | None = None,
    ) -> None:
        super().__init__()
        self._study, self._expert, self._network = study, expert, network
        self._reason = reason
        self._judgment = study.judgments.get(name, network)
        self._spec = study.networks.spec(network) if network else None
        self._pairs = self._judgment.pairs
        self._later = None if left is None else left - len(pairs_wanted(self._judgment))
        tables = self._spec.tables() if self._spec else ()
        nodes = (table.node for table in tables if table.recipe.judgment == name)
        self._subject = next(nodes, name.removesuffix(":transition"))
        self._position, self._value, self._side = _EQUAL, 1.0, -1
        self._live = LiveNumbers(study, "")
        self._index = self._most_useful() or 0

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog", can_focus=False) as dialog:
            dialog.border_subtitle = (
                "← → lean · 1-9 how much · enter record · ↑↓ other pair · del clear · esc"
            )
            for part in ("question", "answer", "scale", "weights", "error"):
                yield Static(id=part)
            yield self._live

    def on_mount(self) -> None:
        self.action_skip(0)

    def _given(self, index: int) -> float | None:
        return self._judgment.of(self._expert).value(*self._pairs[index])

    def _most_useful(self) -> int | None:
        pair = self._judgment.next_pair(self._expert)
        if self._later is not None:
            pair = next(iter(pairs_wanted(self._judgment)), None)
        return None if pair is None else self._pairs.index(pair)

    def _label(self, name: str) -> str:
        members = ", ".join(self._judgment.levels.get(name, ()))
        label = self._spec.label(name) if self._spec else name
        return f"{label} ({members})" if members else label

    def action_skip(self, by: int) -> None:
        self._index = (self._index + by) % len(self._pairs)
        self._value = self._given(self._index) or 1.0
        self._position = min(
            range(len(SCALE)), key=lambda i: max(SCALE[i] / self._value, self._value / SCALE[i])
        )
        self._side = 1 if self._position > _EQUAL else -1
        self._show()

    def _move_to(self, position: int) -> None:
        self._position = max(0, min(position, len(SCALE) - 1))
        self._value = SCALE[self._position]
        self._side = 1 if self._position > _EQUAL else -1 if self._position < _EQUAL else self._side
        self._show()

    def action_lean(self, by: int) -> None:
        self._move_to(self._position + by)
        self._side = by

    def action_strength(self, times: int) -> None:
        self._move_to(_EQUAL + (times - 1) * self._side)

    def on_click(self, event: Click) -> None:
        scale = self.query_one("#scale")
        if event.widget is scale:
            left = scale.region.x + (scale.size.width - _CELL * len(SCALE)) // 2
            self._move_to((event.screen_x - left) // _CELL)

    def _comparing(self, value: float | None) -> "Callable[[], hra.Judgment]":
        name, (a, b) = self._judgment.name, self._pairs[self._index]
        compare = self._study.judgments.compare
        return partial(compare, name, a, b, value, self._expert, self._network, self._reason)

    def _record(self, value: float | None) -> bool:
        error = self.query_one("#error", Static)
        self._live.say("")
        try:
            self._judgment = self._comparing(value)()
        except INPUT_ERRORS as problem:
            error.update(plain(f"Error: {problem}"))
            error.display = True
            return False
        error.display = False
        return True

    def action_answer(self) -> None:
        was_open = self._given(self._index) is None
        if not self.is_active or not self._record(self._value):
            return
        if (index := self._most_useful()) is not None:
            self.action_skip(index - self._index)
        elif was_open or self._index == len(self._pairs) - 1:
            self.dismiss(True)
        else:
            self.action_skip(1)

    def action_withdraw(self) -> None:
        if self._record(None):
            self.action_skip(0)

    def _show(self) -> None:
        a, b = map(self._label, self._pairs[self._index])
        given = self._given(self._index)
        state = "not yet answered" if given is None else f"answered {ratio_text(given)}"
        count = sum(self._given(i) is not None for i in range(len(self._pairs)))
        progress = f"{count} of {len(self._pairs)} pairs done"
        if self._later is not None:
            progress = f"{self._later + len(pairs_wanted(self._judgment))} to go"
        self.query_one(".dialog").border_title = one_line(
            f"{self._expert} · {progress} · this one: {state}"
        )
        subject = self._label(self._subject)
        self.query_one("#question", Static).update(
            plain(f"Which matters more for {subject}:\n← {a}   or   {b} →")
        )
        self.query_one("#answer", Static).update(plain(in_words(a, b, self._value)))
        cells = ((abs(i - _EQUAL) + 1, i == self._position) for i in range(len(SCALE)))
        self.query_one("#scale", Static).update(
            Text.assemble(*((f"[{k}]", "reverse") if on else f"\u00a0{k}\u00a0" for k, on in cells))
        )
        self.query_one("#weights", Static).update(self._weights())
        compare = self._comparing(self._value)
        self._live.follow(lambda _: compare())

    def _weights(self) -> Text:
        try:
            answer = (*self._pairs[self._index], self._value)
            weights = self._judgment.with_answer(self._expert, *answer).weights()
        except hra.HraError:
            return plain("Weights appear once every item has been compared with another.", "dim")
        shown = weights.experts[self._expert] or weights
        whose = "Your weights" if shown is not weights else "The panel's weights"
        verdict = "consistent" if shown.consistent else "INCONSISTENT"
        ratio = f"CR {shown.consistency_ratio:.3f}, {verdict}"
        lines = [plain(f"{whose} with this answer · {ratio}", "bold")]
        labels = Labels(map(self._label, shown.weights))
        for item, weight in shown.weights.items():
            label = labels.fitted(self._label(item), 28)
            panel = f"  (panel {weights.weights[item]:.3f})" if len(weights.experts) > 1 else ""
            bar = "█" * round(weight * _BAR)
            lines.append(Text.assemble(label, f" {weight:.3f}{panel} ", (bar, "dark_orange")))
        lines += [plain(f"Look again: {misfit}.") for misfit in shown.misfits[:1]]
        return Text("\n").join(lines)

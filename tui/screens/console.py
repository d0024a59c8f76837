"""The operator's console: trends, alarms, advice, and the controls of a simulated process."""

from collections.abc import Callable
from itertools import count
from pathlib import Path

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.screen import ModalScreen
from textual.widgets import Static

import hra
from hra.base import INPUT_ERRORS
from hra.blocks import Block, Lines, Paragraph
from hra.experiments import experiment_blocks
from hra.support import SAYINGS, Moment, Run, advice_lines, event_table
from tui.guard import Guarded
from tui.notices import complain
from tui.screens.fields import Field, Values
from tui.screens.form import Form
from tui.screens.page import Page
from tui.text import one_line, plain
from tui.widgets.chart import Chart
from tui.widgets.key_line import KeyLine

_SPEEDS = (1, 2, 5, 10, 20, 50)
_SHOWN = 90


class Console(Guarded, ModalScreen[Path | None]):
    """Given a run, the person operates it, and it is logged in `folder`. Given moments, it
    replays."""

    BINDINGS = [
        Binding("space", "pause", "run/pause"),
        Binding("a", "acknowledge", "acknowledge"),
        Binding("f", "follow", "follow"),
        Binding("s", "set", "set"),
        Binding("A", "automate", "automate"),
        Binding("v", "trend", "trend"),
        Binding("question_mark", "help", "help"),
        Binding("escape,q", "leave", "end"),
        Binding("full_stop,right", "advance", "One step", show=False),
        Binding("left", "back", "In a replay, one step back", show=False),
        Binding("plus,equals_sign", "speed(1)", "Faster", show=False),
        Binding("minus", "speed(-1)", "Slower", show=False),
    ]
    _HELP = (
        "A simulated process: nothing here reaches a plant. "
        "The diagram names the fault and gives an interval; "
        "an agent's value is shown only inside it. "
        "While alarms stand, an HMM estimates the risk that you fail. "
        "You decide: f carries the advice out once, s sets any control, "
        "and A accepts automation when it is offered. "
        ". takes one step, and + and - set the speed. "
        "The clock stops while a dialog is open. The run is logged when you leave."
    )

    def __init__(self, process: "hra.Process", source: Run | list[Moment], folder: Path) -> None:
        super().__init__()
        self._process, self._folder = process, folder
        self._run = source if isinstance(source, Run) else None
        self._moments = source.moments if isinstance(source, Run) else source
        self._shown, self._speed, self._due = 0, _SPEEDS.index(10), 0.0
        self._is_paused, self._is_unlogged = True, False
        self._logged: Path | None = None
        self._seen: tuple[object, ...] = ()
        held = dict.fromkeys(fault.variables[0] for fault in process.faults.values())
        self._trends = [*held, *(name for name in process.variables if name not in held)]

    def compose(self) -> ComposeResult:
        yield Static(id="clock")
        with Horizontal(id="panels"):
            yield Vertical(*(Chart(f"trend-{n}", from_zero=False) for n in (1, 2)))
            with Vertical(id="desk"):
                for name in ("Advice", "Alarms", "Controls"):
                    pane = Static(id=name.lower(), classes="pane")
                    pane.border_title = name
                    yield pane
        yield KeyLine()

    def on_mount(self) -> None:
        self.action_advance()
        self.set_interval(0.1, self._tick)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self._run) or action not in ("acknowledge", "follow", "set", "automate")

    @property
    def _is_over(self) -> bool:
        return self._run.is_over if self._run else self._shown >= len(self._moments)

    def _tick(self) -> None:
        if self.is_active and not self._is_paused and not self._is_over:
            self._due += 0.1 * _SPEEDS[self._speed] / self._process.seconds
            if self._due >= 0.999:
                self._due = 0
                self.action_advance()

    def action_advance(self) -> None:
        if not self._is_over:
            if self._run and not self._attempt(self._run.step):
                self._is_paused = True
                return
            self._shown += 1
        self._draw()

    def action_back(self) -> None:
        self._shown = self._shown if self._run else max(1, self._shown - 1)
        self._draw()

    def _attempt(self, act: Callable[[], object]) -> bool:
        try:
            act()
        except INPUT_ERRORS as error:
            complain(self, str(error))
            return False
        return True

    def _draw(self) -> None:
        if not self._shown:
            return
        now = self._moments[self._shown - 1]
        self.query_one("#clock", Static).update(one_line(self._clock(now)))
        for chart, name in zip(self.query(Chart), self._trends, strict=False):
            self._draw_trend(chart, name)
        unheeded = self._run.unacknowledged if self._run else now.unacknowledged
        ordered = sorted(now.alarms, key=lambda alarm: alarm not in unheeded)
        alarms = [
            one_line(f"! {a}", "bold reverse") if a in unheeded else one_line(f"  {a}")
            for a in ordered
        ]
        pane = self.query_one("#alarms", Static)
        pane.update(Text("\n", no_wrap=True).join(alarms))
        pane.border_title = f"Alarms: {len(alarms)}, {len(unheeded)} new"
        settings = self._run.settings if self._run else now.settings
        controls = (
            f"{name}: {format(settings[name], '.3g') if name in settings else 'auto'}"
            for name in self._process.controls
        )
        self.query_one("#controls", Static).update(plain("\n".join(controls)))
        self._draw_advice(now)

    def _clock(self, now: Moment) -> str:
        state = "PAUSED: space runs" if self._is_paused else f"{_SPEEDS[self._speed]}× real time"
        if self._is_over:
            state = "ENDED: esc shows the times"
        time = f"{now.time // 60:.0f}:{now.time % 60:02.0f}"
        clock = f"SIMULATED {'run' if self._run else 'replay'} · {time} · {state}"
        return f"{clock} · FAILED: {now.failed}" if now.failed else clock

    def _draw_trend(self, chart: Chart, name: str) -> None:
        variable, moments = self._process.variables[name], self._moments[: self._shown][-_SHOWN:]
        values, times = [m.readings[name] for m in moments], [m.time for m in moments]
        limit = min(
            (*variable.low_alarms[:1], *variable.high_alarms[:1]),
            key=lambda alarm: abs(alarm - values[-1]),
            default=None,
        )
        series = {name: values} | ({} if limit is None else {"alarm": [limit] * len(values)})
        lines = Lines("", "s", "", series, x=times, linear=True)
        chart.show(lines, f"{name} {values[-1]:.4g} {variable.unit}")

    def _draw_advice(self, now: Moment) -> None:
        pane, advice = self.query_one("#advice", Static), now.advice
        is_off = self._run and not self._run.support
        no_advice = "Support is off." if is_off else "No fault is named."
        lines = advice_lines(advice) if advice else [no_advice]
        if now.risk is not None:
            lines.append(f"Risk of failure: {now.risk:.2f}")
        text = plain("\n".join(lines))
        if self._run and self._run.is_automated:
            text.append("\nAutomation is on. s or f ends it.", "bold")
        elif now.intervention not in ("nothing", "advice"):
            key = ": A" if now.intervention == "automation" else ""
            text.append(f"\n{SAYINGS[now.intervention]}{key}", "bold reverse")
        pane.update(text)
        is_new = bool(self._run and advice) and self._gist() != self._seen
        pane.border_title = "Advice: NEW" if is_new else "Advice"
        pane.set_class(is_new, "-new")

    def _gist(self) -> tuple[object, ...]:
        advice = self._run.advice if self._run else None
        return (advice.fault, advice.step, advice.low) if advice else ()

    def action_pause(self) -> None:
        self._is_paused = not self._is_paused
        self._draw()

    def action_speed(self, step: int) -> None:
        self._speed = min(max(self._speed + step, 0), len(_SPEEDS) - 1)
        self._draw()

    def action_trend(self) -> None:
        self._trends.append(self._trends.pop(0))
        self._draw()

    def action_acknowledge(self) -> None:
        if self._run:
            self._run.acknowledge()
            self._seen = self._gist()
            self._draw()

    def action_follow(self) -> None:
        if self._run and (advice := self._run.advice):
            self._run.follow(advice.fault, advice.setting)
            self._seen = self._gist()
            self._draw()
        else:
            self.notify("There is no advice to follow. Press s to set a control.")

    def action_automate(self) -> None:
        if self._run and self._attempt(self._run.automate):
            self._draw()

    def action_set(self) -> None:
        if not (run := self._run):
            return
        shown, fields = {}, []
        for name, control in self._process.controls.items():
            shown[name] = format(run.settings[name], ".4g") if name in run.settings else ""
            limits = f"From {control.low:g} to {control.high:g} {control.unit}".strip()
            fields.append(
                Field(name, name, shown[name], f"{limits}. Empty leaves it to the plant.")
            )

        def submit(values: Values) -> None:
            run.act_on({name: values.number(name) for name in shown if values[name] != shown[name]})

        self.app.push_screen(
            Form("Set the controls", fields, submit, lambda _: self._draw(), live=False)
        )

    def action_help(self) -> None:
        self.app.push_screen(Page("Help: the console", [Paragraph(self._HELP)]))

    def _log(self) -> Path | None:
        if not self._run or len(self._moments) < 2 or self._logged:
            return self._logged
        free = (self._folder / f"simulated-run-{number}.csv" for number in count(1))
        path = next(file for file in free if not file.exists())
        self._logged = hra.write_log(path, self._process, self._moments)
        return self._logged

    def on_unmount(self) -> None:
        self._attempt(self._log)

    def action_leave(self) -> None:
        """If the log cannot be written it says so, and a second esc leaves without it."""
        if len(self._moments) < 2 or self._is_unlogged:
            self.dismiss(None)
            return
        if not self._attempt(self._log):
            self._is_unlogged = self._is_paused = True
            return
        blocks: list[Block] = [event_table(self._moments)]
        has_fault = any(moment.fault in self._process.faults for moment in self._moments)
        if (path := self._log()) and has_fault:
            blocks[:0] = experiment_blocks(hra.run_times(path)[0])
        title = f"Logged in {path}" if path else "The run"
        self.app.push_screen(Page(title, blocks), lambda _: self.dismiss(path))


class ConsoleApp(Guarded, App[Path | None]):
    CSS_PATH = Path(__file__).parents[1] / "workbench.tcss"
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, console: Console) -> None:
        super().__init__()
        self._operators_console = console

    def on_mount(self) -> None:
        self.push_screen(self._operators_console, self.exit)

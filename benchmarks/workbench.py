"""How soon the workbench answers in a real terminal, beside a bare Textual app. It needs tmux.

Run it with: python -m benchmarks.workbench
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import hra
from tui.labels import Labels

REPORTS, REPEATS = 100_000, 9
HRA = [sys.executable, "-c", "from tui.cli.main import main; main()"]
BARE = """
from textual.app import App
from textual.widgets import OptionList, Static
class Bare(App):
    def compose(self):
        yield Static()
        yield OptionList(*map(str, range(20)))
    def on_option_list_option_highlighted(self, event):
        self.query_one(Static).update(f"at {event.option_index}.")
Bare().run()
"""


class Terminal:
    def __init__(self, folder, command):
        self._tmux = ["tmux", "-u", "-S", str(folder / f"tmux-{time.monotonic_ns()}")]
        self.started = time.perf_counter()
        self._run("new", "-d", "-x", "140", "-y", "40", "-c", str(folder), *command)
        self._process = self._run("display", "-p", "#{pane_pid}").strip()

    def _run(self, *words):
        return subprocess.run([*self._tmux, *words], capture_output=True, text=True).stdout

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._run("kill-session")

    def lines(self):
        return self._run("capture-pane", "-p").splitlines()

    def send(self, key):
        self._run("send-keys", key)

    def work_done(self):
        """The program's CPU time so far, in ticks of the clock."""
        fields = Path(f"/proc/{self._process}/stat").read_text().rpartition(")")[2].split()
        return int(fields[11]) + int(fields[12])

    def until(self, text, started=None):
        while text not in self._run("capture-pane", "-p"):
            if time.perf_counter() - (started or self.started) > 15:
                sys.exit(f"{text} never came:\n{self._run('capture-pane', '-p')}")
        return time.perf_counter() - (started or self.started)

    def press(self, key, text, pause=0.5):
        time.sleep(pause)
        started = time.perf_counter()
        self._run("send-keys", key)
        return self.until(text, started)


def first_screen(folder, command, text):
    def once():
        with Terminal(folder, command) as terminal:
            return terminal.until(text)

    return median(once() for _ in range(3))


def command_time(command):
    def once():
        started = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - started

    return median(once() for _ in range(3))


def large_study(path):
    text = "The synthetic crew opened valve {} before the step that called for it. " * 8
    with hra.create_study(path) as study:
        made = (
            hra.Report(id=f"R{n}", text=text.format(*[n] * 8), synthetic=True)
            for n in range(REPORTS)
        )
        study.reports.add(list(made))


def measure(folder):
    bare = [sys.executable, "-c", BARE]
    start = first_screen(folder, bare, "at 0.")
    with Terminal(folder, bare) as terminal:
        terminal.until("at 0.")
        key = median(terminal.press("Down", f"at {n + 1}.") for n in range(REPEATS))
    typer = command_time([sys.executable, "-c", "import typer"])
    yield "`hra --help`", command_time([*HRA, "--help"]), 0.5, typer, "importing typer"
    yield "The start screen", first_screen(folder, HRA, "New study"), 1.5, start, "its start"
    hra.build_demo(folder).close()
    large_study(folder / "large.hra")
    for name, file in (("the demo", "demo.hra"), ("100,000 reports", "large.hra")):
        seconds = first_screen(folder, [*HRA, "open", file], "Next:")
        yield f"The overview of {name}", seconds, 1.5, start, "its start"
    with Terminal(folder, [*HRA, "open", "large.hra"]) as terminal:
        terminal.until("Next:")
        terminal.press("1", "─ R0 ")
        moves = [terminal.press("Down", f"─ R{n + 1} ") for n in range(REPEATS)]
        terminal.press("Enter", "Teamwork ─")
        names = [factor.name for factor in hra.read_taxonomy("eleven").factors]
        labels = [Labels(names).cut(name, 14).ljust(17) for name in names]
        grades = [terminal.press("2", f"{label}2 ■■") for label in labels[:REPEATS]]
    yield "Moving among 100,000 reports", median(moves), 0.1, key, "a key in it"
    yield "Rating one of them", median(grades), 0.1, key, "a key in it"
    with Terminal(folder, [*HRA, "open", "demo.hra"]) as terminal:
        terminal.until("Next:")
        terminal.press("6", "Tornado, observing")
        toggles = []
        for _ in range(5):
            toggles.append(terminal.press("Space", "with 1 finding", 1.5))
            terminal.press("Space", "● procedures", 1.5)
    yield "Switching a finding of the demo off", median(toggles), 0.1, key, "a key in it"


def main():
    print("| Work | Median | Target | Against a bare app |\n| --- | --- | --- | --- |")
    is_met = True
    with tempfile.TemporaryDirectory() as name:
        os.environ["HRA_STATE"] = name
        for work, seconds, target, peer, what in measure(Path(name)):
            is_met &= seconds < target
            ratio = f"{seconds / peer:.1f}× {what}"
            print(
                f"| {work} | {seconds * 1e3:,.0f} ms | {target * 1e3:,.0f} ms | {ratio} |",
                flush=True,
            )
    sys.exit(not is_met)


if __name__ == "__main__":
    main()

"""A new command joins the benchmark of everything by its example."""

from pathlib import Path

from benchmarks.command_lines import SCREENS, lines_of, timed_commands
from benchmarks.scenes import Scene
from tests.tui.command_tree import commands_of


def test_every_command_is_timed_by_a_line_that_runs_it():
    scene = Scene(Path(), {"NETWORK": "net0"}, has_several_networks=True, factors=2)
    run = set()
    for name in timed_commands():
        *_, words = lines_of(name, scene)
        run.add(command := name.partition(",")[0])
        assert words[: len(command.split())] == command.split()
    every = {" ".join(path) for path, each in commands_of() if not hasattr(each, "commands")}
    assert run | {*SCREENS} == every

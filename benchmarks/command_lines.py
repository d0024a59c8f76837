"""What is run to time each command. It is the first example in its `--help`, unless `OWN` says more."""

import shlex
from collections.abc import Iterator
from functools import cache

from benchmarks.scenes import STUDY, Scene
from tui.cli.commands import Command
from tui.cli.root import declared_commands

# They are screens, and are timed in a terminal.
SCREENS = ("open", "support console")
# The last line of each is timed, and those before it prepare for that. … is its example.
_NODE = "network add-node && "
_JUDGED = "judgments import && "
_EXPERT = "expert-a"
_ATTACHED = "evidence attach && "
_CONVENED = "team convene && "
_FACTORED = _CONVENED + "factor && "
_BUILT = "factor plant.hra --rater rater-a --record && "
_NOTES = "sources add plant.hra INT-9 --kind interview --file notes.txt"
_ASSUMED = "assumptions set && "
_ACTIVITIES = "activities import && "
_OWN_METHOD = "methods add && "
_CORRECTED = "methods correct && "
_SCORED = "compare experiment.xlsx --group Group --record plant.hra"
OWN = {
    "moved": "failures set && moved plant.hra --since 1",
    "redo": "undo && …",
    "report": "report plant.hra -o plant.pdf",
    "reports import": "reports import plant.hra new-reports.csv",
    "reports include": "reports exclude && …",
    "reports suggest": "… && …",
    "ratings import": "ratings import plant.hra third-rater.csv",
    "ratings set": "ratings set plant.hra EV-014 procedures 2",
    "ratings trends": "… --rater rater-a",
    "taxonomy use": "taxonomy export && taxonomy use plant.hra own.yaml",
    "team merge": "team copy && ratings set rater-b.hra EV-014 training 1 && …",
    "team reopen": "team settle && …",
    "factor": _CONVENED + "…",
    "structure name": _BUILT + "…",
    "structure show": _BUILT + "…",
    "structure accept": _BUILT + "…",
    "structure reverse": _BUILT + "…",
    "structure reject": _BUILT + "…",
    "structure reopen": _BUILT + "structure reject && …",
    "structure build": _BUILT + "structure accept && …",
    "priors": "… --rater rater-a",
    "judgments arrange": _JUDGED + "…",
    "judgments next": _JUDGED + f"judgments next plant.hra sa --expert {_EXPERT}",
    "judgments weigh": _JUDGED + f"judgments weigh plant.hra {_EXPERT} 2 --reason drills",
    "judgments accept": _JUDGED + "…",
    "judgments remove": _JUDGED + f"judgments remove plant.hra sa {_EXPERT}",
    "network import": "… --name imported",
    "network export": "network export plant.hra -o exported.xdsl",
    "network diff": "network diff model.yaml model.xdsl",
    "network remove": "network copy && …",
    **dict.fromkeys(
        [f"network {verb}" for verb in ("rename", "states", "timing", "annotate", "remove-node")],
        _NODE + "…",
    ),
    "network add-arc": _NODE + "…",
    "network remove-arc": _NODE + "network add-arc && …",
    "evidence card": "evidence train && …",
    "evidence use": _ATTACHED + "…",
    "evidence remove": _ATTACHED + "…",
    "evidence watch": "evidence watch plant.hra eda-stress EDA.csv --node stress "
    "--slice-seconds 300 --replay",
    "failures answer": "failures comment && …",
    "failures moved": "freeze && failures set && …",
    "failures import": "failures import plant.hra new-events.csv",
    "methods show": _OWN_METHOD + "…",
    "methods export": _OWN_METHOD + "…",
    "methods remove": _OWN_METHOD + "…",
    "methods withdraw": _CORRECTED + "…",
    "sources show": "sources add && …",
    "sources quote": "sources add && …",
    "sources remove": "sources add && …",
    "assumptions remove": _ASSUMED + "…",
    "activities screen": _ACTIVITIES + "…",
    "activities drop-rule": _ACTIVITIES + "activities screen && …",
    "activities make-events": _ACTIVITIES + "…",
    "activities remove": _ACTIVITIES + "…",
    "support evaluate": "support evaluate --runs 2",
    "support crews": "support crews --runs 5",
    "support train": "… --steps 200 --runs 20 --crews 20",
    "experiment remove": _SCORED + " && …",
}


@cache
def timed_commands() -> dict[str, tuple[Command, str]]:
    """Each with its example."""
    return {
        name: (command, name + command.examples[0].removeprefix(command.name))
        for name, command in declared_commands().items()
        if name not in SCREENS
    }


def lines_of(name: str, scene: Scene) -> Iterator[list[str]]:
    commands = timed_commands()
    for line in OWN.get(name, "…").replace("…", commands[name][1]).split(" && "):
        # The bare name of a command stands for its example.
        words = shlex.split(commands[line][1] if line in commands else line)
        words = [_renamed(word, scene) for word in words]
        command = (commands.get(" ".join(words[:2])) or commands[words[0]])[0]
        options = {flag for parameter in command.build().params for flag in parameter.opts}
        if scene.has_several_networks and "--network" in options and STUDY in words:
            words += ["--network", scene.names["NETWORK"]]
        yield words


def _renamed(word: str, scene: Scene) -> str:
    name, equals, value = word.partition("=")
    return scene.names.get(name, name) + equals + value


def uses_the_study(name: str, scene: Scene) -> bool:
    """One that does not is timed once, on the files of an example."""
    return any(STUDY in words for words in lines_of(name, scene))

"""What is run to time each command: the first example in its `--help`, unless `OWN` says more."""

import shlex
from collections.abc import Iterator
from functools import cache

from benchmarks.scenes import STUDY, Scene
from tui.cli.commands import Command
from tui.cli.root import declared_commands

# They are screens, and are timed in a terminal.
SCREENS = ("open", "support console")
# These studies have no arc that may be turned, which it finds out when its work is done.
REFUSED = ("structure", "reverse")
_FACTORED = "factor plant.hra --rater rater-a --record"
_NAMED = f"{_FACTORED} && structure name plant.hra"
_TIMED = "network slices plant.hra 10 --minutes 5"
_LEARNT = "learn plant.hra runs.csv --nodes stress,sa --sample-size 20 --ignore fatigue"
_COMPARED = "compare experiment.xlsx --group support"
_RESTS_ON_NETWORK = "network=NETWORK node=sa slice=3 fails='lost=0.1; kept=0.001' fails_source=runs"
# The examples of these need others to have been run first.
_AFTER = {
    "undo": ["redo"],
    "reports exclude": ["reports include"],
    "team settle": ["team reopen"],
    "team convene": ["factor"],
    _FACTORED: ["structure show"],
    _NAMED: ["structure accept", "structure reverse", "structure reject"],
    f"{_NAMED} && structure reject": ["structure reopen"],
    f"{_NAMED} && structure accept": ["structure build"],
    "judgments import": ["judgments arrange", "judgments accept"],
    "network copy": ["network remove"],
    "network add-node": [
        f"network {verb}"
        for verb in ("rename", "states", "timing", "annotate", "remove-node", "add-arc")
    ],
    "network add-node && network add-arc": ["network remove-arc"],
    "evidence train": ["evidence card"],
    "evidence attach": ["evidence use", "evidence remove"],
    f"{_TIMED} && evidence attach && failures set plant.hra HFE-1 {_RESTS_ON_NETWORK}": [
        "failures recordings"
    ],
    "failures comment": ["failures answer"],
    "freeze && failures set": ["failures moved"],
    "methods add": ["methods show", "methods export", "methods remove"],
    "methods correct": ["methods withdraw"],
    "sources add": ["sources show", "sources remove"],
    "assumptions set": ["assumptions remove"],
    "activities import": ["activities screen", "activities make-events", "activities remove"],
    "activities import && activities screen": ["activities drop-rule"],
    "support run": ["experiment times"],
    f"{_COMPARED} --record plant.hra": ["experiment remove"],
    "network uncertainty": ["morris", "sobol", "uncertainty"],
}
# The last line of each is timed, and those before it prepare for that. … is its example.
# After a comma comes what tells a second timing from the first.
OWN = {name: f"{before} && …" for before, names in _AFTER.items() for name in names} | {
    "init": "init new.hra",
    "status, again": "… && …",
    "moved": "failures set && moved plant.hra --since 1",
    "report": "report plant.hra -o plant.pdf",
    "report, in Word": "…",
    "reports import": "reports import plant.hra new-reports.csv",
    "reports suggest, again": "… && …",
    "reports suggest, after a grade": "… && ratings set plant.hra EV-014 procedures 2 && …",
    "reports suggest, after an import": "… && reports import plant.hra new-reports.csv && …",
    "ratings import": "ratings import plant.hra third-rater.csv",
    "ratings set": "ratings set plant.hra EV-014 procedures 2",
    "ratings trends": "… --rater rater-a",
    "taxonomy use": "taxonomy export && taxonomy use plant.hra own.yaml",
    "taxonomy codes": "taxonomy codes plant.hra",
    "team merge": "team copy && ratings set rater-b.hra EV-014 training 1 && …",
    "structure name": _NAMED,
    "priors": "ratings import plant.hra tags.csv --rater rater-a && … --rater rater-a",
    "judgments next": "judgments import && judgments next plant.hra sa --expert expert-a",
    "judgments weigh": "judgments import && judgments weigh plant.hra expert-a 2 --reason drills",
    "judgments remove": "judgments import && judgments remove plant.hra sa expert-a",
    "elicit r": f"{_NAMED} && structure build plant.hra --name built && … --network built",
    "learn": _LEARNT,
    "network forget": f"{_LEARNT} && …",
    "network suggest-arcs": "… --ignore fatigue",
    "network import": "… --name imported",
    "network export": "network export plant.hra -o exported.xdsl",
    "network trace": "network add-node && network recipe plant.hra fatigue r_index --r 2 && "
    "network trace plant.hra fatigue poor --given available_time=poor",
    "network diff": "network diff model.yaml model.xdsl",
    "evidence watch": "evidence watch plant.hra eda-stress EDA.csv --node stress "
    "--slice-seconds 300 --replay",
    "failures analyses": "failures analyses plant.hra",
    "failures assess": "failures import plant.hra new-events.csv && "
    "failures import plant.hra other.BEI other.ESC --replace && "
    "failures assess plant.hra * -d low --reason synthetic",
    "failures import": "failures import plant.hra new-events.csv",
    "failures import, of cut sets": "failures import plant.hra other.BEI other.ESC --replace",
    "failures confirm": "failures import plant.hra other.BEI other.ESC --replace && "
    "failures confirm plant.hra NEW-XHE-*",
    "failures dismiss": "failures import plant.hra other.BEI other.ESC --replace && "
    "failures dismiss plant.hra NEW-XHE-* --reason synthetic",
    "failures initiators": "failures initiators plant.hra",
    "sources quote": "sources add && sources quote plant.hra INT-1 HFE-1 'we drill it every year'",
    "support evaluate": "support evaluate --runs 2",
    "support crews": "support crews --runs 5",
    "support train": "… --steps 500 --runs 100 --crews 20",
    "compare": f"{_COMPARED} -o radar.png",
    "experiment score": "experiment score tlx.csv",
    "experiment join": "experiment join experiment.xlsx -o joined.csv",
    "experiment gaze": "experiment gaze gaze.csv -o gaze.png",
    "decide": "decide relief.yaml --information",
    "information": "information relief.yaml",
}


@cache
def timed_commands() -> dict[str, tuple[Command, str]]:
    """Each with its example."""
    commands = {
        name: (command, name + command.examples[0].removeprefix(command.name))
        for name, command in declared_commands().items()
        if name not in SCREENS
    }
    return commands | {name: commands[name.partition(",")[0]] for name in OWN}


def lines_of(name: str, scene: Scene) -> Iterator[list[str]]:
    commands = timed_commands()
    for line in OWN.get(name, "…").replace("…", commands[name][1]).split(" && "):
        # The bare name of a command stands for its example.
        words = shlex.split(commands[line][1] if line in commands else line)
        words = ["=".join(scene.names.get(part, part) for part in w.split("=")) for w in words]
        if line == _NAMED.split(" && ")[-1]:
            words += (f"trait {number}" for number in range(scene.factors))
        command = (commands.get(" ".join(words[:2])) or commands[words[0]])[0]
        options = {flag for parameter in command.build().params for flag in parameter.opts}
        if scene.has_several_networks and "--network" in options - {*words} and STUDY in words:
            words += ["--network", scene.names["NETWORK"]]
        yield words


def uses_the_study(name: str, scene: Scene) -> bool:
    """One that does not is timed once, on the files of an example."""
    return any(STUDY in words for words in lines_of(name, scene))

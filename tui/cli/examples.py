"""An example for the help of each command. A test holds that each of them parses."""

from collections.abc import Iterator
from typing import Any

_EXAMPLES = """
open plant.hra
open model.xdsl
demo my-demo
init plant.hra --title "Tube rupture"
describe plant.hra --block "Document=HRA-7" --text "Scope=Full power."
status plant.hra
history plant.hra
history plant.hra --action 12
moved plant.hra --since 10
undo plant.hra
redo plant.hra
check plant.hra
freeze plant.hra "Issue 1" --checker NAME --approver NAME
report plant.hra -o plant.docx
export plant.hra -o plant.xlsx
reports import plant.hra asrs-export.csv
reports import plant.hra events.xlsx --id Number --text Narrative
reports list plant.hra --search diesel --since 2015 --status unrated
reports show plant.hra EV-014
reports exclude plant.hra EV-021 --reason "no human action"
reports include plant.hra EV-021
reports suggest plant.hra --report EV-014
ratings import plant.hra rater-a.csv
ratings set plant.hra EV-014 procedures 2 --quote "step 4.2 did not name the train"
ratings list plant.hra --rater rater-a
ratings tag plant.hra EV-014 comprehension
ratings accept plant.hra EV-014 training 2
ratings trends plant.hra
taxonomy show plant.hra
taxonomy use plant.hra spar-h
taxonomy export plant.hra -o own.yaml
taxonomy codes plant.hra --map Confusion=complexity
team copy plant.hra --rater rater-b -o rater-b.hra
team merge plant.hra rater-b.hra
team agreement plant.hra
team queue plant.hra
team settle plant.hra EV-014 training 2 --reason "the drill was skipped"
team reopen plant.hra EV-014 training
team convene plant.hra --rater rater-a --rater rater-b
factor plant.hra --record
factor survey.csv --columns a,b,c,d --factors 2
structure name plant.hra workload support
structure show plant.hra
structure accept plant.hra --rest
structure reverse plant.hra 3
structure reject plant.hra 7 --reason "an effect, not a cause"
structure reopen plant.hra 7
structure build plant.hra --name "From the factors"
priors plant.hra --target sa@9=lost
ahp expert-a.csv expert-b.csv
judgments import plant.hra expert-a.csv expert-b.csv --node sa
judgments questionnaire plant.hra -o questions.xlsx
judgments next plant.hra sa --expert "expert A"
judgments set plant.hra sa training stress 3 --expert "expert A"
judgments arrange plant.hra sa --groups "crew: training, teamwork; state: stress, attention"
judgments weigh plant.hra "expert A" 2 --reason "has run this scenario"
judgments list plant.hra
judgments accept plant.hra sa --reason "the panel stands by its answers"
judgments remove plant.hra sa "expert A"
network import plant.hra model.xdsl
network import plant.hra --template situation-awareness
network new plant.hra "Shift handover"
network export plant.hra -o model.xdsl
network show plant.hra sa
network diagram plant.hra --around sa
network check plant.hra
network trace plant.hra sa lost --given training=poor
network copy plant.hra variant
network diff old.yaml new.yaml --target sa@9=lost
network remove plant.hra variant
network add-node plant.hra fatigue --states poor,nominal,good --parents available_time
network rename plant.hra fatigue tiredness
network states plant.hra fatigue exhausted,tired,rested
network timing plant.hra fatigue dynamic
network annotate plant.hra fatigue --label "Fatigue of the crew"
network case plant.hra "untrained crew" -e training=poor
network remove-node plant.hra fatigue
network add-arc plant.hra fatigue sa
network remove-arc plant.hra fatigue sa
network slices plant.hra 12 --minutes 5
network recipe plant.hra sa anchored --weights "training=3, stress=2" --best 0.001 --worst 0.5
network choose-r plant.hra stress
network override plant.hra sa --given training=poor --row "0.9 0.1" --reason "seen in drills"
network uncertainty plant.hra sa --best "error factor 10"
network forget plant.hra sa
network suggest-arcs plant.hra runs.csv --forbid "sa->*"
learn plant.hra runs.csv --nodes stress,sa --sample-size 20
convert model.xdsl model.net
evidence list
evidence train physical-fatigue wearables.csv --target state --person subject -o fatigue.json
evidence card fatigue.json -o card.pdf
evidence apply eda-stress EDA.csv --node stress --slice-seconds 300 -o evidence.csv
evidence attach plant.hra eda-stress EDA.csv --node stress --slice-seconds 300
evidence show plant.hra
evidence use plant.hra "eda-stress on stress" --cross-check
evidence remove plant.hra "eda-stress on stress"
evidence transitions plant.hra eda-stress EDA.csv --node stress --slice-seconds 300
evidence watch plant.hra eda-stress live.csv --node stress --slice-seconds 60
infer model.xdsl -e sa@2=lost -e stress@1=0.6,0.3,0.1
diagnose model.xdsl -e sa@2=lost
joint model.xdsl training sa@9
explain model.xdsl -e sa@2=lost
sample model.xdsl --count 1000 -o samples.csv
decide diagram.xdsl --information
filter model.xdsl --target sa
analyse plant.hra -e sa@2=lost --target sa@9=lost
sensitivity model.xdsl --target sa@9=lost
inputs plant.hra --target sa@9=lost
improve plant.hra --target sa@9=lost
sweep plant.hra --target sa@9=lost --vary sa.best=0.01:0.05
uncertainty plant.hra --target sa@9=lost --samples 5000
sobol plant.hra --target sa@9=lost
morris plant.hra --target sa@9=lost
scenarios plant.hra --target sa@9=lost -s base: -s "untrained: training=poor"
failures import plant.hra PLANT.BEH PLANT.ESC
failures export plant.hra -o hra.xml
failures list plant.hra
failures show plant.hra HFE-1
failures set plant.hra HFE-1 description="Fails to isolate" type=after
failures fields
failures remove plant.hra HFE-1
failures rename plant.hra HFE-1 SGI-XHE-ISOLATE
failures review plant.hra HFE-1 --status approved
failures why plant.hra HFE-1
failures settings plant.hra --floor 1e-5
failures moved plant.hra "Issue 1"
failures candidates plant.hra
failures confirm plant.hra RHR-XHE-XM-OPERATE
failures dismiss plant.hra "*-XL-*" --reason "recovery of power, not an action"
failures combinations plant.hra
failures combine plant.hra HFE-1 HFE-2 -d yes,yes,no,yes
failures importance plant.hra
failures vary plant.hra HFE-1=0.05
support evaluate --record plant.hra
support crews --delay 120 --table crews.csv
support run --fault temperature-control -o run.csv
support console --replay run.csv
support train -o system.json
compare experiment.xlsx --group Group -o radar.png
experiment score questionnaires.xlsx -o scores.csv
experiment join experiment.xlsx --baseline baseline --normalise -o joined.csv
experiment times run.csv
experiment gaze export.tsv -o gaze.png
experiment validate scores.csv --measured sagat --model plant.hra --target sa=kept
experiment show plant.hra
experiment remove plant.hra "Groups compared"
run study.plan.yaml -o results
"""
_FIRST = ("demo my-demo", "open model.xdsl", "infer model.xdsl -e sa@2=lost")
_MOST_OF_A_GROUP = 3


def commands_of(group: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    yield path, group
    for name, command in getattr(group, "commands", {}).items():
        yield from commands_of(command, (*path, name))


def examples_of(path: tuple[str, ...]) -> list[str]:
    own = [line for line in _EXAMPLES.splitlines() if tuple(line.split()[: len(path)]) == path]
    return own[:_MOST_OF_A_GROUP] if path else list(_FIRST)


def add_examples(root: Any) -> None:
    for path, command in commands_of(root):
        # After a \b, click leaves the lines of a paragraph as they are.
        command.epilog = "\b\nFor example:\n" + "\n".join(f"  hra {e}" for e in examples_of(path))

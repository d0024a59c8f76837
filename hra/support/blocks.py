"""Trials of the support system, and one moment of a run in words."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from hra.blocks.document import Block, Note, Paragraph, Table
from hra.blocks.wording import counted, fixed, interval, p_value, percent, probability

if TYPE_CHECKING:
    from hra.support.run import Advice, Moment
    from hra.support.trials import CrewTrial, Evaluation, Trial

SIMULATED = "These runs are simulated. They say nothing of a real plant or crew, and enter no HEP."
_POLICIES = {
    "none": "No action",
    "procedure": "Procedure",
    "interval": "Midpoint",
    "agent": "Agent",
}


def _setting(trial: "Trial") -> str:
    unread = f" It has no node named {' or '.join(trial.unread)}, and does without those readings."
    own = f"{trial.process}; seed {trial.seed}; the diagram's hash is {trial.diagram[:12]}."
    return own + unread * bool(trial.unread)


def evaluation_blocks(found: "Evaluation") -> Iterator[Block]:
    own = found.scenarios
    yield Paragraph(
        f"{counted(found.runs, 'run')} of each fault, on seeds that training never saw. "
        f"{_setting(found)}"
    )
    yield Note(SIMULATED + " The agents are replaced by a random one." * (found.agent == "random"))
    yield Table(
        "Detection; the times are medians in seconds, with no action taken",
        ("Fault", "Named rightly", "False alarms", "After onset", "Before alarm"),
        [
            (
                s.name,
                percent(s.detected, 0),
                str(s.false_alarms),
                fixed(s.delay_seconds, 0),
                fixed(s.warning_seconds, 0),
            )
            for s in own
        ],
    )
    yield Paragraph(
        f"False alarms in {found.runs} runs without a fault ({found.fault_free_hours:.1f} h): "
        f"{found.false_alarms}."
    )
    yield Paragraph(
        "The error is the mean, from the onset on, of the tracked variables' absolute deviations, "
        "each in its own tolerances. Every policy acts as soon as the diagram names the fault. The "
        "agent's policy takes the midpoint wherever its value is withheld.",
        method=True,
    )
    header = ("Fault", *_POLICIES.values())
    yield Table(
        "Mean absolute tracking error",
        header,
        [(s.name, *(fixed(s.error[p]) for p in _POLICIES)) for s in own],
    )
    yield Table(
        "Runs that failed",
        header,
        [(s.name, *(str(s.failures[p]) for p in _POLICIES)) for s in own],
    )
    yield Table(
        "The agent's values",
        ("Fault", "Shown", "Shown outside the interval"),
        [(s.name, percent(s.value_shown, 0), str(s.outside_interval)) for s in own],
    )


def crew_blocks(found: "CrewTrial") -> Iterator[Block]:
    crew = "; ".join(f"{name} {value:g}" for name, value in vars(found.crew).items())
    yield Paragraph(
        f"{counted(found.runs, 'simulated crew')} meet each fault, without support and with it. "
        "Assumed "
        f"of them: {crew}. {_setting(found)}"
    )
    yield Note(SIMULATED + " The gain follows from what is assumed of the operators.")
    yield Table(
        "Simulated failures, with exact 95% intervals of their share",
        ("Fault", "Without", "Interval", "With", "Interval", "p"),
        [
            (
                s.name,
                *(
                    c
                    for g in ("without", "with")
                    for c in (str(s.failures[g]), interval(*s.intervals[g]))
                ),
                p_value(s.p),
            )
            for s in found.scenarios
        ],
    )
    yield Paragraph("p is McNemar's exact test on the crews whose outcome changed.", method=True)
    kinds = list(found.scenarios[0].interventions)
    yield Table(
        "Supported runs by outcome, and by the interventions in them",
        ("Fault", "Saved", "Harmed", *map(str.capitalize, kinds)),
        [
            (s.name, *map(str, (s.saved, s.harmed, *s.interventions.values())))
            for s in found.scenarios
        ],
    )


def advice_lines(advice: "Advice") -> list[str]:
    belief = (
        ""
        if advice.belief is None
        else "over 0.999"
        if advice.belief > 0.999
        else probability(advice.belief)
    )
    value = "" if advice.value is None else f"; try {advice.value:g}"
    return [
        f"Fault: {advice.fault}" + f" (P {belief})" * bool(belief),
        *[f"Since {advice.reason}"] * bool(advice.reason),
        f"Step: {advice.step}",
        f"{advice.control}: {advice.low:g} to {advice.high:g}{value}",
    ]


def event_table(moments: "Sequence[Moment]") -> Table:
    """What changed at each step."""
    rows, before = [], set[str]()
    for each in moments:
        now = [
            *[f"fault: {each.fault}"] * (each.fault != "none"),
            *([f"advice: {each.advice.step}"] if each.advice else []),
            *(f"alarm: {alarm}" for alarm in each.alarms),
            *[f"intervention: {each.intervention}"]
            * (each.intervention not in ("nothing", "advice")),
            *[f"failed: {each.failed}"] * bool(each.failed),
        ]
        new = [
            *(text for text in now if text not in before),
            *(f"operator: {a}" for a in each.actions),
        ]
        rows += [(f"{each.time:g}", text) for text in new]
        before = set(now)
    return Table("Events of the simulated run", ("Seconds", "Event"), rows, 2)

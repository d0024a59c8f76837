"""Trials of the support system, and one moment of a run in words."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from hra.blocks.document import Block, Note, Paragraph, Table
from hra.blocks.wording import counted, fixed, interval, p_value, percent, probability
from hra.support.results import CrewTrial, Evaluation, Trial

if TYPE_CHECKING:
    from hra.support.diagram import Advice
    from hra.support.run import Moment

SIMULATED = "These runs are simulated. They say nothing of a real plant or crew, and enter no HEP."
_POLICIES = {
    "none": "No action",
    "procedure": "Procedure",
    "interval": "Midpoint",
    "agent": "Agent",
}


def _setting(trial: Trial) -> str:
    text = f"{trial.process}; seed {trial.seed}; the diagram's hash is {trial.diagram[:12]}."
    if unread := " or ".join(trial.unread):
        text += f" It has no node named {unread}, and does without those readings."
    return text


def evaluation_blocks(trial: Evaluation) -> Iterator[Block]:
    faults, runs = trial.scenarios, counted(trial.runs, "run")
    yield Paragraph(f"{runs} of each fault, on seeds that training never saw. {_setting(trial)}")
    replaced = " The agents are replaced by a random one." if trial.agent == "random" else ""
    yield Note(SIMULATED + replaced)
    rows = []
    for fault in faults:
        times = fixed(fault.delay_seconds, 0), fixed(fault.warning_seconds, 0)
        rows.append((fault.name, percent(fault.detected, 0), str(fault.false_alarms), *times))
    header = ["Fault", "Named rightly", "False alarms", "After onset", "Before alarm"]
    yield Table("Detection; the times are medians in seconds, with no action taken", header, rows)
    yield Paragraph(
        f"False alarms in {trial.runs} runs without a fault ({trial.fault_free_hours:.1f} h): "
        f"{trial.false_alarms}."
    )
    yield Paragraph(
        "The error is the mean, from the onset on, of the tracked variables' absolute deviations, "
        "each in its own tolerances. Every policy acts as soon as the diagram names the fault. "
        "The agent's policy takes the midpoint wherever its value is withheld.",
        method=True,
    )
    header = ["Fault", *_POLICIES.values()]
    errors = [(fault.name, *(fixed(fault.error[p]) for p in _POLICIES)) for fault in faults]
    yield Table("Mean absolute tracking error", header, errors)
    failures = [(fault.name, *(str(fault.failures[p]) for p in _POLICIES)) for fault in faults]
    yield Table("Runs that failed", header, failures)
    shown = [(f.name, percent(f.value_shown, 0), str(f.outside_interval)) for f in faults]
    yield Table("The agent's values", ("Fault", "Shown", "Shown outside the interval"), shown)


def crew_blocks(trial: CrewTrial) -> Iterator[Block]:
    assumed = "; ".join(f"{name} {value:g}" for name, value in vars(trial.crew).items())
    yield Paragraph(
        f"{counted(trial.runs, 'simulated crew')} meet each fault, without support and with it. "
        f"Assumed of them: {assumed}. {_setting(trial)}"
    )
    yield Note(SIMULATED + " The gain follows from what is assumed of the operators.")
    failures, outcomes = [], []
    for fault in trial.scenarios:
        without = str(fault.failures["without"]), interval(*fault.intervals["without"])
        with_it = str(fault.failures["with"]), interval(*fault.intervals["with"])
        failures.append((fault.name, *without, *with_it, p_value(fault.p)))
        counts = (fault.saved, fault.harmed, *fault.interventions.values())
        outcomes.append((fault.name, *map(str, counts)))
    header = ["Fault", "Without", "Interval", "With", "Interval", "p"]
    yield Table("Simulated failures, with exact 95% intervals of their share", header, failures)
    yield Paragraph("p is McNemar's exact test on the crews whose outcome changed.", method=True)
    header = ["Fault", "Saved", "Harmed", *map(str.capitalize, trial.scenarios[0].interventions)]
    yield Table("Supported runs by outcome, and by the interventions in them", header, outcomes)


def advice_lines(advice: "Advice") -> list[str]:
    lines = [f"Fault: {advice.fault}"]
    if advice.belief is not None:
        lines[0] += f" (P {'over 0.999' if advice.belief > 0.999 else probability(advice.belief)})"
    if advice.reason:
        lines.append(f"Since {advice.reason}")
    value = "" if advice.value is None else f"; try {advice.value:g}"
    setting = f"{advice.control}: {advice.low:g} to {advice.high:g}{value}"
    return [*lines, f"Step: {advice.step}", setting]


def _standing(moment: "Moment") -> Iterator[str]:
    if moment.fault != "none":
        yield f"fault: {moment.fault}"
    if moment.advice:
        yield f"advice: {moment.advice.step}"
    yield from (f"alarm: {alarm}" for alarm in moment.alarms)
    if moment.intervention not in ("nothing", "advice"):
        yield f"intervention: {moment.intervention}"
    if moment.failed:
        yield f"failed: {moment.failed}"


def event_table(moments: "Sequence[Moment]") -> Table:
    """What changed at each step."""
    rows, before = [], list[str]()
    for moment in moments:
        now = list(_standing(moment))
        events = [text for text in now if text not in before]
        events += [f"operator: {action}" for action in moment.actions]
        rows += [(f"{moment.time:g}", text) for text in events]
        before = now
    return Table("Events of the simulated run", ("Seconds", "Event"), rows, 2)

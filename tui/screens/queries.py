"""The Analysis tab's further analyses, and copying any of them as a command or a plan."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import hra
from hra.analyses import ANALYSES, answer, command_for, is_signed, plan_for
from hra.base import INPUT_ERRORS, Ask, Parameters, write_file
from hra.blocks import Block, Lines, Paragraph
from tui.paths import path_from
from tui.screens.busy import Progress
from tui.screens.fields import Field, Values, field_of
from tui.screens.page import Page
from tui.screens.step_tab import Actions, StepTab

# An analysis takes these from the tab, and the last two unless they are typed.
_OF_THE_TAB = ("evidence", "slices", "policy", "mode")
_USUALLY_OF_THE_TAB = ("target", "seed")
_OF_THE_EVENTS = (*_OF_THE_TAB, "target", "intervene")
_CHANGES = "As training=good; all.experience=high. Each is forced, in every event."
_RECORD = Field(
    "record", "In the report", "", "It is then computed again for it.", "choice", ("no", "yes")
)
_ROWS_SHOWN = 60
_COPIES = ("Copy as a command", "Copy as a plan", "Save as a plan file")


def ask_analysis(tab: StepTab, analysis: "hra.Analysis", network: "hra.Network") -> None:
    question = tab.study.networks.in_force(network)
    parameters = Parameters(analysis.Parameters, without=_OF_THE_TAB)

    def submit(values: Values) -> "tuple[hra.Request, list[Block]]":
        for name in _USUALLY_OF_THE_TAB:
            if values.get(name) == "":
                del values[name]
        if is_signed(values.get("target")):
            return _signed_answer(tab, analysis, values.read(parameters), values)
        request = hra.Request.of(analysis.name, values.read(parameters), network)
        whole = question.request(network, request).completed(network)
        if values["record"] == "yes":
            result = tab.study.analyses.add(request, network.name, progress=values.progress)
        else:
            result = answer(network, whole, values.progress)
        under = [Paragraph(f"This is under {question.under}.")] if "evidence" in whole.takes else []
        return whole, [*_blocks(analysis, result), *under]

    fields = [
        field_of(replace(p, ask=replace(p.ask, empty="that of the tab")), text="")
        if p.name in _USUALLY_OF_THE_TAB
        else field_of(p, at=tab)
        for p in parameters
    ]
    tab.ask(
        analysis.title,
        [*fields, _RECORD],
        submit,
        partial(_show, tab, network.name),
        slow=True,
        live=False,
    )


def _blocks(analysis: "hra.Analysis", result: Any) -> list[Block]:
    """A sweep's curves come first, so that a small screen shows them whole."""
    blocks = list(analysis.blocks(result, _ROWS_SHOWN))
    return sorted(blocks, key=lambda b: not (analysis.name == "sweep" and isinstance(b, Lines)))


def _show(tab: StepTab, network: str, shown: "tuple[hra.Request, list[Block]]") -> None:
    request, blocks = shown
    copy = partial(ask_copy, tab, [request], "" if request.is_signed else network)
    tab.app.push_screen(Page(request.title, blocks, copy))


def _signed_answer(
    tab: StepTab, analysis: "hra.Analysis", settings: dict[str, Any], values: Values
) -> "tuple[hra.Request, list[Block]]":
    targets = tab.study.targets
    request = targets.completed(targets.request(analysis.name, settings))
    ask = targets.add if values["record"] == "yes" else targets.run
    return request, _blocks(analysis, ask(request, progress=values.progress))


def ask_signed(tab: StepTab, event: str | None, analysis: "hra.Analysis | None" = None) -> None:
    """Of the total, or of an HEP. Without an analysis: what changes do, or what to fix first."""
    targets = tab.study.targets
    if not (names := targets.names()):
        tab.tell("There is no HEP yet. Press n on the Failures tab to add an event.")
        return
    is_of_total = tab.study.psa.has_cut_sets and not (analysis and analysis.target_is_event)
    usual = names[0] if is_of_total or not event else targets.name_of(event)
    parameters = Parameters(analysis.Parameters, without=_OF_THE_EVENTS) if analysis else None

    def submit(values: Values) -> "tuple[hra.Request, list[Block]]":
        typed = [change.strip() for change in values.get("changes", "").split(";")]
        changes = [f"do({change})" for change in typed if change]
        settings: dict[str, Any] = {"target": values["target"]}
        if parameters is not None:
            settings |= values.read(parameters) | ({"evidence": changes} if changes else {})
        elif changes:
            settings["scenarios"] = {"changed": changes}
        asked = analysis or ANALYSES.load("scenarios" if changes else "improve")
        return _signed_answer(tab, asked, settings, values)

    networks = (tab.study.networks.get(name) for name in tab.study.networks.names())
    nodes = (named for network in networks for named in network.nodes.items())
    states = list(dict.fromkeys(f"{n}={state}" for n, node in nodes for state in node.states))
    hint = _CHANGES if analysis else f"{_CHANGES} Empty ranks what to fix first."
    fields = [Field("target", "Target", usual, "An event, or the PSA's total.", "choice", names)]
    if not analysis or "evidence" in analysis.Parameters.model_fields:
        fields.insert(0, Field("changes", "Changes", "", hint, options=states, separator=";"))
    title = analysis.title if analysis else "What would a change do?"

    def ask(inputs: Sequence[str]) -> None:
        own = [field_of(p, options=inputs if p.name == "vary" else ()) for p in parameters or ()]
        # What must be filled in comes first.
        every = sorted([*fields, *own, _RECORD], key=lambda f: (title, f.key) != ("Sweep", "vary"))
        tab.ask(title, every, submit, partial(_show, tab, ""), slow=True, live=False)

    def list_inputs(_: object) -> list[str]:
        # The form opens all the same, since another target may be chosen in it.
        with suppress(*INPUT_ERRORS):
            return targets.get(usual).inputs.names()
        return []

    if analysis and "vary" in analysis.Parameters.model_fields:
        tab.wait("Listing the inputs", list_inputs, ask)
    else:
        ask(())


def signed_actions(tab: StepTab, event: str | None) -> Actions:
    actions, targets = Actions(), tab.study.targets
    for analysis in targets.analyses():
        of = "a failure event" if analysis.target_is_event else "an HEP or the total"
        actions[f"{analysis.title}, of {of}"] = partial(ask_signed, tab, event, analysis)
    for number, request in enumerate(targets.requests(), 1):
        drop = partial(tab.perform, "Computing", partial(_drop, tab, request))
        actions[f"Take out of the report: {number}. {targets.title_of(request)}"] = drop
    return actions


def _drop(tab: StepTab, request: "hra.Request", _: object) -> None:
    tab.study.targets.drop(request)


def ask_copy(tab: StepTab, requests: "Sequence[hra.Request]", network: str) -> None:
    study = tab.study.path

    def save(output: Annotated[Path, Ask("Plan file")]) -> str:
        text = plan_for(requests, path_from(output.parent, study), network)
        return f"Wrote {write_file(output, text.encode())}. Run it with hra run."

    def chosen(how: str) -> None:
        if how == _COPIES[0]:
            tab.copy("\n".join(command_for(r, str(study), network) for r in requests))
        elif how == _COPIES[1]:
            tab.copy(plan_for(requests, str(study.resolve()), network))
        else:
            usual = {"output": study.with_suffix(".plan.yaml")}
            tab.call("Save as a plan", save, tab.tell, values=usual)

    tab.pick("Repeat this outside the workbench", _COPIES, chosen)


def ask_samples(tab: StepTab, network: "hra.Network") -> None:
    findings = tab.study.networks.in_force(network).findings
    usual_file = tab.study.path.with_suffix(".samples.csv")

    def sample(
        count: Annotated[
            int, Ask("Samples", "Drawn from the exact posterior, given the evidence.")
        ] = 1000,
        seed: int = 1,
        output: Annotated[Path, Ask("CSV file")] = usual_file,
        progress: Progress | None = None,
    ) -> str:
        network.sample(count, findings, seed, progress=progress).write(output)
        return f"Wrote {count:,} samples with the seed {seed} to {output}."

    tab.call("Sample", sample, tab.tell)

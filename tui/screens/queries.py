"""The Analysis tab's further analyses, and copying any of them as a command or a plan."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import hra
from hra.analyses import answer, command_for, plan_for
from hra.base import Ask, Parameters, write_file
from hra.blocks import Block, Paragraph
from tui.paths import path_from
from tui.screens.busy import Progress
from tui.screens.fields import Field, Values, field_of
from tui.screens.page import Page
from tui.screens.step_tab import StepTab

# An analysis takes these from the tab, and the last two unless they are typed.
_OF_THE_TAB = ("evidence", "slices", "policy", "mode")
_USUALLY_OF_THE_TAB = ("target", "seed")
_ROWS_SHOWN = 60
_COPIES = ("Copy as a command", "Copy as a plan", "Save as a plan file")


def ask_analysis(tab: StepTab, analysis: "hra.Analysis", network: "hra.Network") -> None:
    question = tab.study.networks.in_force(network)
    parameters = Parameters(analysis.Parameters, without=_OF_THE_TAB)

    def submit(values: Values) -> "tuple[hra.Request, list[Block]]":
        for name in _USUALLY_OF_THE_TAB:
            if values.get(name) == "":
                del values[name]
        request = hra.Request.of(analysis.name, values.read(parameters), network)
        whole = question.request(network, request).completed(network)
        if values["record"] == "yes":
            result = tab.study.analyses.add(request, network.name, progress=values.progress)
        else:
            result = answer(network, whole, values.progress)
        under = [Paragraph(f"This is under {question.under}.")] if "evidence" in whole.takes else []
        return whole, [*analysis.blocks(result, _ROWS_SHOWN), *under]

    def show(shown: "tuple[hra.Request, list[Block]]") -> None:
        request, blocks = shown
        copy = partial(ask_copy, tab, [request], network.name)
        tab.app.push_screen(Page(analysis.title, blocks, copy))

    fields = [
        field_of(replace(p, ask=replace(p.ask, empty="that of the tab")), text="")
        if p.name in _USUALLY_OF_THE_TAB
        else field_of(p, at=tab)
        for p in parameters
    ]
    hint = "It is then computed again with the recorded analysis."
    fields.append(Field("record", "In the report", "", hint, "choice", ("no", "yes")))
    tab.ask(analysis.title, fields, submit, show, slow=True)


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

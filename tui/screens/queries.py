"""The Analysis tab's further analyses, and copying any of them as a command or a plan."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import hra
from hra.analyses import ANALYSES, DecideAnalysis, answer, command_for, plan_for
from hra.base import INPUT_ERRORS, Ask, Parameters, write_file
from hra.blocks import Block
from tui.keys import key
from tui.paths import path_from
from tui.screens.busy import Progress
from tui.screens.fields import Field, Values, field_of
from tui.screens.page import Page
from tui.screens.step_tab import Actions, StepTab

_POLICIES = {
    "The saved policy where there is one, and else the best": "saved",
    "The best policy, with perfect recall": "best",
    "Limited memory: for long horizons, and a local optimum": "limited",
    "Every option equally likely": "uniform",
}
# An analysis takes these from the tab, and the last two unless they are typed.
_OF_THE_TAB = ("evidence", "slices", "policy", "mode")
_USUALLY_OF_THE_TAB = ("target", "seed")
_ROWS_SHOWN = 60
_COPIES = ("Copy as a command", "Copy as a plan", "Save as a plan file")


class QueriesTab(StepTab):
    BINDINGS = [key("copy", "copy", "Copy what is shown as commands or a plan")]

    def prepare(self) -> None:
        self._result: hra.NetworkAnalysis | None = None

    def more(self) -> Actions:
        analyses: dict[str, Callable[[], object]] = {}
        for name in ANALYSES.names():
            try:
                if (analysis := ANALYSES.load(name)).in_menu:
                    analyses[analysis.title] = partial(self.action_request, analysis)
            except hra.HraError as error:
                analyses[f"{name} (does not load)"] = partial(self.workspace.complain, str(error))
        return {
            **dict(sorted(analyses.items())),
            "Show the best policy, and each option's utility": self.action_policy,
            "Choose which policy the beliefs assume": self.action_assume,
            "Write samples to a file": self.action_sample,
            "Take a further analysis out of the report": self.action_drop_request,
        }

    def _network(self) -> "hra.Network | None":
        """The network, if it can answer; otherwise says why not."""
        try:
            network = self.study.networks.get(self.workspace.network)
            network.require_complete()
            question = self.study.analyses.in_force(network)
        except INPUT_ERRORS as error:
            self.workspace.complain(
                str(error) if self.workspace.network else "Add a network on tab 4 first."
            )
            return None
        return network.assuming(question.policy)

    def _record(self, **changes: Any) -> None:
        if network := self._network():
            self.perform(
                "Computing",
                lambda p: self.study.analyses.record(network.name, progress=p, **changes),
            )

    def _caveats(self) -> list[Block]:
        """What sets the result on the screen apart from the study's."""
        return []

    def action_policy(self) -> None:
        if self._result and self._result.decision:
            self.page(
                "Decisions", [*self._caveats(), *DecideAnalysis().blocks(self._result.decision)]
            )
        else:
            self.tell("Only a diagram with decisions and utilities has a policy.")

    def action_assume(self) -> None:
        self.pick(
            "How are the decisions made?",
            list(_POLICIES),
            lambda text: self._record(policy=_POLICIES[text]),
        )

    def action_request(self, analysis: "hra.Analysis") -> None:
        if not (network := self._network()):
            return
        question = self.study.analyses.in_force(network)
        parameters = Parameters(analysis.Parameters, without=_OF_THE_TAB)

        def submit(values: Values) -> "tuple[hra.Request, list[Block]]":
            for name in _USUALLY_OF_THE_TAB:
                if values.get(name) == "":
                    del values[name]
            request = hra.Request.of(analysis.name, values.read(parameters), network)
            whole = question.request(network, request).completed(network)
            if values["record"] == "yes":
                result = self.study.analyses.add(request, network.name, progress=values.progress)
            else:
                result = answer(network, whole, values.progress)
            return whole, list(analysis.blocks(result, _ROWS_SHOWN))

        def show(shown: "tuple[hra.Request, list[Block]]") -> None:
            request, blocks = shown
            copy = partial(self._copy, [request], network.name)
            self.app.push_screen(Page(analysis.title, blocks, copy))

        fields = [
            field_of(replace(p, ask=replace(p.ask, empty="that of the tab")), text="")
            if p.name in _USUALLY_OF_THE_TAB
            else field_of(p, at=self)
            for p in parameters
        ]
        hint = "It is then computed again with the recorded analysis."
        fields.append(Field("record", "In the report", "", hint, "choice", ("no", "yes")))
        self.ask(analysis.title, fields, submit, show, slow=True)

    def action_drop_request(self) -> None:
        name = self.workspace.network
        extras = self.study.analyses.question(name).extras if name else ()
        titles = {f"{i}. {extra.title}": extra for i, extra in enumerate(extras, 1)}

        def drop(title: str) -> None:
            self._record(extras=[extra for extra in extras if extra is not titles[title]])

        if titles:
            self.pick("Take which out of the report?", list(titles), drop)
        else:
            self.tell("No further analysis is recorded. They are under m.")

    def action_copy(self) -> None:
        if (result := self._result) and (network := self._network()):
            self._copy(result.requests(network), network.name)

    def _copy(self, requests: "Sequence[hra.Request]", network: str) -> None:
        study = self.study.path

        def save(output: Annotated[Path, Ask("Plan file")]) -> str:
            text = plan_for(requests, path_from(output.parent, study), network)
            return f"Wrote {write_file(output, text.encode())}. Run it with hra run."

        def chosen(how: str) -> None:
            if how == _COPIES[0]:
                self.copy("\n".join(command_for(r, str(study), network) for r in requests))
            elif how == _COPIES[1]:
                self.copy(plan_for(requests, str(study.resolve()), network))
            else:
                usual = {"output": study.with_suffix(".plan.yaml")}
                self.call("Save as a plan", save, self.tell, values=usual)

        self.pick("Repeat this outside the workbench", _COPIES, chosen)

    def action_sample(self) -> None:
        if not (network := self._network()):
            return
        findings = self.study.analyses.in_force(network).findings

        usual_file = self.study.path.with_suffix(".samples.csv")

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

        self.call("Sample", sample, self.tell)

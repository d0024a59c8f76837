"""The Analysis tab's further analyses, and copying any of them as a command or a plan."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import hra
from hra.analyses import KINDS, Kind, Request, answer, answer_blocks, decision_blocks
from hra.base import INPUT_ERRORS, write_file
from hra.blocks import Block
from hra.plans import command_for, plan_for
from tui.keys import key
from tui.paths import path_from
from tui.screens.form import Field, Values
from tui.screens.page import Page
from tui.screens.request_form import read_request, request_fields
from tui.screens.step_tab import Actions, StepTab

_POLICIES = {
    "The saved policy where there is one, and else the best": "saved",
    "The best policy, with perfect recall": "best",
    "Limited memory: for long horizons, and a local optimum": "limited",
    "Every option equally likely": "uniform",
}
_ON_THE_TAB = ("infer", "diagnose", "decide")
_ROWS_SHOWN = 60
_COPIES = ("Copy as a command", "Copy as a plan", "Save as a plan file")


class QueriesTab(StepTab):
    BINDINGS = [key("copy", "copy", "Copy what is shown as commands or a plan")]

    def prepare(self) -> None:
        self._result: hra.NetworkAnalysis | None = None

    def more(self) -> Actions:
        own = {
            title: partial(self.action_request, kind)
            for kind, (title, _) in KINDS.items()
            if kind not in _ON_THE_TAB
        }
        return {
            **own,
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
            self.page("Decisions", [*self._caveats(), *decision_blocks(self._result.decision)])
        else:
            self.tell("Only a diagram with decisions and utilities has a policy.")

    def action_assume(self) -> None:
        self.pick(
            "How are the decisions made?",
            list(_POLICIES),
            lambda text: self._record(policy=_POLICIES[text]),
        )

    def action_request(self, kind: Kind) -> None:
        if not (network := self._network()):
            return
        question = self.study.analyses.in_force(network)

        def submit(values: Values) -> tuple[Request, list[Block]]:
            request = read_request(kind, values)
            whole = question.request(network, request).completed(network)
            if values["record"] == "yes":
                found = self.study.analyses.add(request, network.name, progress=values.progress)
            else:
                found = answer(network, whole, values.progress)
            return whole, list(answer_blocks(found, _ROWS_SHOWN))

        def show(result: tuple[Request, list[Block]]) -> None:
            request, blocks = result
            self.app.push_screen(
                Page(request.title, blocks, lambda: self._copy([request], network.name))
            )

        self.ask(KINDS[kind][0], request_fields(kind, network), submit, show, slow=True)

    def action_drop_request(self) -> None:
        name = self.workspace.network
        extras = self.study.analyses.question(name).extras if name else ()
        titles = {f"{i}. {each.title}": each for i, each in enumerate(extras, 1)}

        def drop(title: str) -> None:
            self._record(extras=[each for each in extras if each is not titles[title]])

        if titles:
            self.pick("Take which out of the report?", list(titles), drop)
        else:
            self.tell("No further analysis is recorded. They are under m.")

    def action_copy(self) -> None:
        if (result := self._result) and (network := self._network()):
            self._copy(result.requests(network), network.name)

    def _copy(self, requests: Sequence[Request], network: str) -> None:
        study = self.study.path

        def save(values: Values) -> str:
            file = values.path("file")
            text = plan_for(requests, path_from(file.parent, study), network)
            return f"Wrote {write_file(file, text.encode())}. Run it with hra run."

        def chosen(how: str) -> None:
            if how == _COPIES[0]:
                self.copy("\n".join(command_for(each, str(study), network) for each in requests))
            elif how == _COPIES[1]:
                self.copy(plan_for(requests, str(study.resolve()), network))
            else:
                field = Field(
                    "file", "Plan file", str(study.with_suffix(".plan.yaml")), kind="output"
                )
                self.ask("Save as a plan", [field], save, self.tell)

        self.pick("Repeat this outside the workbench", _COPIES, chosen)

    def action_sample(self) -> None:
        if not (network := self._network()):
            return
        findings = self.study.analyses.in_force(network).findings

        def submit(values: Values) -> str:
            count, seed = values.integer("count"), values.integer("seed")
            network.sample(count, findings, seed, progress=values.progress).write(
                values.path("file")
            )
            return f"Wrote {count:,} samples with the seed {seed} to {values.path('file')}."

        fields = [
            Field(
                "count", "Samples", "1000", "Drawn from the exact posterior, given the evidence."
            ),
            Field("seed", "Seed", "1", "The same seed gives the same draws."),
            Field(
                "file", "CSV file", str(self.study.path.with_suffix(".samples.csv")), kind="output"
            ),
        ]
        self.ask("Sample", fields, submit, self.tell, slow=True)

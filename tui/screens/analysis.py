"""Evidence, and what follows from it."""

from collections.abc import Callable, Iterable

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Static

import hra
from hra.model.analysis import quick_analysis, with_band
from hra.report.document import Block
from hra.report.sections.analysis import analysis_blocks, curve, headline
from hra.report.sections.decisions import decision_headline
from hra.report.sections.results import belief_blocks
from hra.report.wording import given
from tui.screens.busy import Busy, Progress
from tui.screens.form import ENCODING, Field, Values
from tui.screens.page import Page
from tui.screens.queries import QueriesTab
from tui.text import plain
from tui.widgets.charts import LineChart, SpanChart
from tui.widgets.name_list import NameList

_LIKELIHOOD = "likelihood"
_WIDE = 120


class AnalysisTab(QueriesTab):
    STEP = "Analysis"
    METHOD = (
        "A finding is a state, or a likelihood for each state. Smoothing uses all findings at "
        "every slice, and filtering only those up to it. The diagnosis ranks causes by their "
        "rise in probability. The tornado sets each cause to each state: intervening tells what "
        "a change would do, observing what knowing it would tell. The screen is always computed "
        "afresh. On a diagram, a finding on a decision fixes it. The band shows the 5th and "
        "95th percentiles as the uncertain inputs vary: set those with e on tab 4."
    )
    BINDINGS = [
        Binding("e", "add_finding", "evidence", tooltip="Add a finding"),
        Binding("d,delete", "remove_finding", "drop", tooltip="Drop the finding", key_display="d"),
        Binding("t", "target", "target", tooltip="Choose the probability to follow"),
        Binding("m", "mode", "mode", tooltip="Switch between smoothing and filtering"),
        Binding(
            "o",
            "intervene",
            "observe",
            tooltip="Switch the tornado between intervening and observing",
            show=False,
        ),
        Binding("r", "record", "record", tooltip="Record this analysis for the report"),
        Binding("f", "figures", "full", tooltip="Show the results in full"),
        Binding("b", "beliefs", "Show the beliefs of every node", show=False),
        Binding("k", "compare", "Switch between the causes and the scenarios", show=False),
        Binding("c", "use_case", "Replace the evidence by a saved scenario", show=False),
        Binding("C", "save_case", "Save the evidence as a scenario", show=False),
        Binding("B", "band", "Set the samples and the seed of the band", show=False),
        Binding("i", "import_findings", "Add the findings of an evidence file", show=False),
        Binding("w", "switch_network", "Work on another network", show=False),
    ]

    def __init__(self, study: "hra.Study") -> None:
        super().__init__(study)
        self._findings = NameList("Evidence")
        self._compares = False

    def compose(self) -> ComposeResult:
        yield Static(id="headline")
        with Horizontal():
            yield from (self._findings, LineChart(id="curve"), SpanChart(id="states"))
        with Horizontal():
            yield from (SpanChart(id=name) for name in ("diagnosis", "scenarios", "tornado"))

    def on_resize(self) -> None:
        self._arrange()

    def _arrange(self) -> None:
        """A narrow screen has room for the diagnosis or the scenarios."""
        has_scenarios = bool(self._result and self._result.comparison)
        is_wide = self.size.width >= _WIDE
        shown = has_scenarios and (is_wide or self._compares)
        self.query_one("#scenarios").display = shown
        self.query_one("#diagnosis").display = is_wide or not shown
        for name, other in (("#diagnosis", "scenarios"), ("#scenarios", "causes")):
            self.query_one(name).border_subtitle = f"k {other}" * (has_scenarios and not is_wide)

    def action_compare(self) -> None:
        self._compares = not self._compares
        self._arrange()
        if self._result and not self._result.comparison:
            self.tell("There are no scenarios yet. Press C to save the evidence as one.")

    def reload(self) -> None:
        name = self.workspace.network
        findings = self.study.analyses.question(name).findings if name else ()
        attached = self.study.evidence.stated(name) if name else {}
        self._findings.fill(
            {
                str(i): f"{'do ' * each.forced}{each.node} = {each.value}"
                for i, each in enumerate(findings)
            }
            | {f"tab 5: {each}": f"tab 5: {each}" for each in attached}
        )
        self._findings.border_subtitle = "" if findings else "e adds a finding"
        self._say("Computing…")

        def quick(name: str, progress: Progress) -> "tuple[hra.Network, hra.NetworkAnalysis]":
            network, question = self.study.analyses.asked(name)
            return network, quick_analysis(network, question, progress)

        def then_band(found: "tuple[hra.Network, hra.NetworkAnalysis]") -> None:
            self._show(found[1])
            self.compute(lambda progress: with_band(*found, progress), self._show, self._say)

        if name:
            self.compute(lambda progress: quick(name, progress), then_band, self._say)
        else:
            self.compute(
                lambda _: "There is no network yet. Add one on tab 4.", self._say, self._say
            )

    def _say(self, message: str) -> None:
        self._result = None
        self.query_one("#headline", Static).update(plain(message))
        self.query_one(LineChart).show(None)
        self.query_one("#states").display = not self.query_one(LineChart).display
        for chart in self.query(SpanChart):
            chart.show((), "")

    def _show(self, result: "hra.NetworkAnalysis") -> None:
        self._result = result
        self.refresh_bindings()
        decision = decision_headline(result.decision) if result.decision else ""
        said = [decision, headline(result), *result.notes]
        self.query_one("#headline", Static).update(plain(" ".join(filter(None, said))))
        lines, chart, states = (
            curve(result),
            self.query_one(LineChart),
            self.query_one("#states", SpanChart),
        )
        chart.display = len(result.curve()) > 1
        states.display = not chart.display
        if chart.display:
            chart.show(lines, f"{lines.y_label} by slice, {result.question.mode}ed")
        else:
            (belief,) = result.beliefs.marginals.values()
            states.show([(state, 0, p) for state, p in belief.items()], f"P({result.node})")
        self.query_one("#diagnosis", SpanChart).show(
            [(f"{c.node} {c.state}", c.prior, c.posterior) for c in result.diagnosis.causes[:100]],
            f"Causes of {given(result.diagnosis.findings)}: prior→posterior",
            "→",
            "No unobserved cause.",
        )
        scenarios = result.comparison.scenarios if result.comparison else ()
        self.query_one("#scenarios", SpanChart).show(
            [(each.name, 0, each.probability) for each in scenarios],
            f"Scenarios: P({result.target})",
        )
        self._arrange()
        self.query_one("#tornado", SpanChart).show(
            [(s.node, s.low, s.high) for s in result.sensitivity.causes[:100]],
            f"Tornado, {'intervening' if result.question.intervenes else 'observing'}: low–high",
            "–",
            "The target has no unobserved cause.",
        )

    def _ask_state(self, title: str, soft: bool) -> None:
        if not (network := self._network()):
            return

        def ask(name: str) -> None:
            node, last = network.nodes[name], network.slices - 1
            fields = [Field("state", "State", kind="choice", options=node.states)]
            if node.dynamic:
                fields.insert(
                    0, Field("slice", "Slice", "" if soft else str(last), f"From 0 to {last}.")
                )
            if soft and node.kind == "chance":
                hint = (
                    "Optional, in place of the state: how likely what you saw is under "
                    f"{', '.join(node.states)}, with spaces between."
                )
                fields.append(Field(_LIKELIHOOD, "or likelihood", hint=hint))
                hint = "A forced state is an intervention: it says nothing of the node's causes."
                fields.append(
                    Field("how", "The state is", "", hint, "choice", ("observed", "forced"))
                )

            def submit(values: Values) -> object:
                at = f"{name}@{values['slice']}" if values.get("slice") else name
                if not soft:
                    return self.study.analyses.record(
                        network.name, target=f"{at}={values['state']}", progress=values.progress
                    )
                forced, likelihood = values.get("how") == "forced", values.get(_LIKELIHOOD)
                if forced and likelihood:
                    raise hra.HraError("A likelihood cannot be forced. Empty it, or observe it.")
                stated = hra.Finding(node=at, state=values["state"], forced=forced)
                finding = f"{at}={likelihood}" if likelihood else stated
                return self._add(network.name, [finding], values)

            self.ask(f"{title} {name}", fields, submit, slow=True)

        self.pick(f"{title} which node?", list(network.model.nodes)[::-1], ask)

    def _add(self, name: str, findings: "list[hra.Finding | str]", values: Values) -> object:
        evidence = [*self.study.analyses.question(name).findings, *findings]
        return self.study.analyses.record(name, evidence, progress=values.progress)

    def action_add_finding(self) -> None:
        self._ask_state("A finding on", soft=True)

    def action_target(self) -> None:
        self._ask_state("Follow", soft=False)

    def action_import_findings(self) -> None:
        if network := self._network():
            fields = [
                Field(
                    "file",
                    "Evidence file",
                    kind="path",
                    hint="Columns node, slice, state and likelihood.",
                ),
                ENCODING,
            ]

            def submit(values: Values) -> object:
                return self._add(
                    network.name,
                    [*hra.read_evidence(values.path("file"), values.optional("encoding"))],
                    values,
                )

            self.ask("Add findings from a file", fields, submit, slow=True)

    def action_use_case(self) -> None:
        if not (network := self._network()):
            return

        def use(name: str) -> None:
            record = self.study.analyses.record
            self.perform(
                "Computing", lambda p: record(network.name, network.case(name), progress=p)
            )

        if network.spec.cases:
            self.pick("Use which scenario?", list(network.spec.cases), use)
        else:
            self.tell("The network has no scenarios. Press C to save the evidence as one.")

    def action_save_case(self) -> None:
        if network := self._network():
            findings = self.study.analyses.question(network.name).findings
            self.ask(
                "Save the evidence as a scenario",
                [Field("name", "Name"), Field("description", "Description", hint="Optional.")],
                lambda v: self.study.networks.save(
                    network.with_case(v["name"], findings, v["description"])
                ),
            )

    def action_remove_finding(self) -> None:
        if not (position := self._findings.current or "").isdigit():
            self.tell(*["Detach it on the Evidence tab."] * bool(position))
        elif name := self.workspace.network:
            self.perform("Computing", lambda _: self.study.analyses.withdraw(int(position), name))

    def action_band(self) -> None:
        if network := self._network():
            question = self.study.analyses.question(network.name)
            fields = [
                Field("samples", "Samples", str(question.samples), "0 leaves the band out."),
                Field("seed", "Seed", str(question.seed), "The same seed gives the same draws."),
            ]

            def submit(values: Values) -> object:
                samples, seed = values.whole("samples"), values.whole("seed")
                return self.study.analyses.record(
                    network.name, progress=values.progress, samples=samples, seed=seed
                )

            self.ask("The band", fields, submit, slow=True)

    def action_record(self) -> None:
        self._record()

    def action_mode(self) -> None:
        smoothing = (
            self.workspace.network
            and self.study.analyses.question(self.workspace.network).mode == "smooth"
        )
        self._record(mode="filter" if smoothing else "smooth")

    def action_intervene(self) -> None:
        self._record(
            intervene=not (
                self.workspace.network
                and self.study.analyses.question(self.workspace.network).intervenes
            )
        )

    def _page(self, title: str, work: Callable[[Progress], Iterable[Block]]) -> None:
        def show(blocks: list[Block]) -> None:
            self.app.push_screen(Page(title, blocks, self.action_copy))

        self.app.push_screen(Busy(title, lambda p: list(work(p)), show, self.workspace.complain))

    def action_figures(self) -> None:
        if result := self._result:
            run = self.study.analyses.run
            self._page(result.network, lambda p: analysis_blocks(run(result.network, p)))

    def action_beliefs(self) -> None:
        if (result := self._result) and (network := self._network()):
            findings, mode = result.question.findings, result.question.mode
            self._page(
                "Beliefs", lambda p: belief_blocks(network.infer(findings, None, None, mode, p))
            )

"""Evidence, and what follows from it."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Static

import hra
from hra.analyses import ANALYSES, DecideAnalysis, InferAnalysis, decision_headline
from hra.base import Ask
from hra.blocks import Block, Lines, Note, Paragraph, Spans, counted
from hra.network import (
    Glance,
    Question,
    analyse_network,
    analysis_blocks,
    curve,
    glance,
    glance_figure,
    headline,
    quick_analysis,
    with_band,
)
from tui.keys import key
from tui.screens.busy import Progress
from tui.screens.exporting import ask_export
from tui.screens.fields import Field, Values
from tui.screens.page import Page
from tui.screens.queries import ask_analysis, ask_copy, ask_samples
from tui.screens.step_tab import Actions, StepTab
from tui.text import plain
from tui.widgets.chart import Chart
from tui.widgets.name_list import NameList

_LIKELIHOOD, _SCENARIO, _NO_BREAK = "likelihood", "scenario", "\u00a0"
_WIDE, _MOST_BARS, _PAUSE_SECONDS = 120, 40, 0.25
_HEADLINE_LINES, _LOW = 3, 24
_KEPT = Ask(empty="as before")
_MODES = "Smoothing uses all findings at every slice, and filtering only those up to it."
_TORNADOES = "Intervening tells what a change would do, and observing what knowing it would tell."
_POLICIES = {
    "The saved policy where there is one, and else the best": "saved",
    "The best policy, with perfect recall": "best",
    "Limited memory: for long horizons, and a local optimum": "limited",
    "Every option equally likely": "uniform",
}
_HELP = {
    "evidence": (
        "Evidence",
        "A finding is a state, or a likelihood for each state; a forced one is an intervention. "
        "On a diagram, a finding on a decision fixes it. "
        "Switching one off changes only the screen. "
        "○ on a line from tab 5 is a recording that does not count here: "
        "a cross-check, or one of another crew or scenario.",
    ),
    "curve": (
        "The target",
        f"{_MODES} The band holds the 5th to 95th percentiles as the uncertain inputs vary; "
        "state those with V on tab 4.",
    ),
    "diagnosis": (
        "Diagnosis",
        "Each factor's adverse state, which is the one that makes the failure likeliest: "
        "without the failure ○ and with it ●, given the other findings. "
        "A factor that changes over time is shown at the slice where it rises most. "
        "The failure is the target's state wherever it was observed, and else the target.",
    ),
    "scenarios": (
        "Scenarios",
        "The target under each saved set of findings, beside the present ones and none. "
        "Press K to save or use one.",
    ),
    "tornado": (
        "The tornado",
        "Each cause is put into each of its states, "
        "and its bar spans what the target then becomes: "
        f"▒ below the present value, █ above. {_TORNADOES}",
    ),
}


def _finding_line(finding: "hra.Finding") -> str:
    return f"{'do ' if finding.forced else ''}{finding.node} = {finding.value}"


class AnalysisTab(StepTab):
    STEP = "Analysis"
    METHOD = (
        "The target is the probability that you follow, and all here is about it. "
        "The screen is always computed afresh, exactly; r records it for the report. "
        "To send it to someone, press x."
    )
    BINDINGS = [
        key("new", "add_finding", "Add a finding", "finding"),
        key("toggle", "what_if", "Switch the finding off or on, to see what it does", "on/off"),
        key("aim at", "target", "Choose the target: the probability to follow", "target"),
        key("record", "record", "Record this analysis for the report", "record"),
        key("analyse", "analyses", "Run a further analysis", "analyses"),
        key("vary", "sweep", "Draw the target as one input varies, or two", "sweep"),
        key(
            "keep as a scenario",
            "scenarios",
            "Save or use a scenario, or choose a crew",
            "scenario",
        ),
        key("read in full", "figures", "Read the results in full", "in full"),
        key("export", "export", "Export the results, or any table or figure", "export"),
        key("delete", "remove_finding", "Drop the finding"),
        key("show beliefs of", "beliefs", "Show the beliefs of every node", "beliefs"),
        key("view", "compare", "Switch the view between the causes and the scenarios"),
        key("set", "settings", "Set smoothing or filtering, the tornado and the band"),
        key("import", "import_findings", "Add the findings of an evidence file"),
        key("switch", "switch_network", "Work on another network"),
        key("copy", "copy", "Copy what is shown as commands or a plan"),
    ]

    def prepare(self) -> None:
        self._result: hra.NetworkAnalysis | None = None
        self._findings, self._compares = NameList("Evidence"), False
        self._findings.explanation = _HELP["evidence"]
        self._asked: tuple[hra.Network, Question] | None = None
        self._headline = [""]
        self._off: set[int] = set()
        self._listed: tuple[hra.Finding, ...] = ()
        self._finding_lines: dict[str, str] = {}

    def compose(self) -> ComposeResult:
        yield Static(id="headline")
        with Horizontal():
            yield from (self._findings, Chart("curve", _HELP["curve"]))
        with Horizontal():
            yield from (Chart(name, _HELP[name]) for name in ("diagnosis", "scenarios", "tornado"))

    def on_resize(self) -> None:
        self._show_headline()
        self._arrange()

    def _arrange(self) -> None:
        """A narrow screen has room for the diagnosis or the scenarios."""
        has_scenarios = bool(self._result and self._result.comparison)
        is_wide = self.size.width >= _WIDE
        shown = has_scenarios and (is_wide or self._compares)
        self.query_one("#scenarios").display = shown
        self.query_one("#diagnosis").display = is_wide or not shown
        for name, other in (("#diagnosis", "scenarios"), ("#scenarios", "causes")):
            self.query_one(name, Chart).hint(f"v {other}" if has_scenarios and not is_wide else "")

    def action_compare(self) -> None:
        self._compares = not self._compares
        self._arrange()
        if self._result and not self._result.comparison:
            self.tell("There are no scenarios yet. Press K to save the evidence as one.")

    def reload(self) -> None:
        name, self._asked, self._off = self.workspace.network, None, set()
        self._list_findings()
        self._say("Computing…")

        def begin(asked: "tuple[hra.Network, Question]") -> None:
            self._asked = asked[0].assuming(asked[1].policy), asked[1]
            self._analyse(*self._asked)

        if name:
            self.compute(lambda _: self.study.analyses.asked(name), begin, self._say)
        else:
            self.cancel_computing()
            ways = "import one, start from a template, or build one"
            self._say(f"There is no network yet. On tab 4, {ways}.")

    def _typed_lines(self) -> dict[str, str]:
        return {
            str(i): f"{'○' if i in self._off else '●'} {_finding_line(finding)}"
            for i, finding in enumerate(self._listed)
        }

    def _list_findings(self) -> None:
        name = self.workspace.network
        question = self.study.analyses.question(name) if name else Question()
        self._listed = findings = question.findings
        self._finding_lines = lines = self._typed_lines()
        if question.scenario:
            lines[_SCENARIO] = f"● scenario {question.scenario}"
            with suppress(*hra.INPUT_ERRORS):
                for held in self.network.scenario(question.scenario, recordings=()).typed:
                    lines[f"{_SCENARIO}: {held.node}"] = f"  ● {_finding_line(held)}"
        stated = self.study.evidence.stated(name) if name else {}
        marks = dict.fromkeys(stated, "?")
        with suppress(*hra.INPUT_ERRORS):
            if stated:
                in_force = {r.name for r in self.study.analyses.asked(name)[1].under.counted}
                marks = {key: "●" if key in in_force else "○" for key in stated}
        has_crews = len({attachment.crew for attachment in stated.values()}) > 1
        for title, attachment in stated.items():
            where = attachment.crew if has_crews else "tab 5"
            lines[f"tab 5: {title}"] = f"{marks[title]} {where}: {title}"
        self._findings.fill(lines)
        self._findings.border_subtitle = "" if findings else "n adds a finding"

    def _analyse(self, network: "hra.Network", question: Question) -> None:
        def then_band(quick: "hra.NetworkAnalysis") -> None:
            self._show(quick)
            self.compute(
                lambda progress: with_band(network, quick, progress), self._show, self._say
            )

        self.compute(
            lambda progress: quick_analysis(network, question, progress), then_band, self._say
        )

    def _what_if(self) -> "tuple[hra.Network, Question] | None":
        """Without the findings that are switched off. The study keeps them."""
        if not self._asked:
            return None
        network, question = self._asked
        kept = tuple(finding for i, finding in enumerate(question.findings) if i not in self._off)
        return network, question.model_copy(update={"findings": kept})

    def action_what_if(self) -> None:
        """The target is redrawn first, and the rest once the keys have paused."""
        if not (position := self._findings.current or "").isdigit():
            ways = {
                "": "There is no finding. Press n to add one.",
                _SCENARIO: "It belongs to the scenario. Press d to leave that.",
            }
            self.tell(ways.get(position.partition(":")[0], "Switch it on tab 5."))
            return
        self._off ^= {int(position)} if self._asked else set()
        if not (asked := self._what_if()):
            return
        self._findings.fill(self._finding_lines | self._typed_lines())
        self._result = None

        def show(target: Glance) -> None:
            self._say("")
            self._show_target(headline(target), glance_figure(target))
            self.compute(
                lambda _: time.sleep(_PAUSE_SECONDS), lambda _: self._analyse(*asked), self._say
            )

        self.compute(lambda _: glance(*asked), show, self._say)

    def _say(self, message: str) -> None:
        self._result, self._headline = None, [message]
        self._show_headline()
        for chart in self.query(Chart):
            chart.show(None)

    def fail(self, message: str) -> None:
        self._say(message)

    def _show_headline(self) -> None:
        """The result is never cut. Notes that would crowd out the charts are counted."""
        (result, *notes), size = self._headline, self.app.size
        lines = _HEADLINE_LINES + max(0, size.height - _LOW) // 4
        for shown in range(len(notes), -1, -1):
            about = ", also on synthetic data" if "synthetic" in " ".join(notes[shown:]) else ""
            more = (
                f"Press f for {counted(len(notes) - shown, 'note')}{about}."
                if notes[shown:]
                else ""
            )
            text = " ".join(filter(None, [result, *notes[:shown], more]))
            if len(plain(text).wrap(self.app.console, size.width - 2)) <= lines:
                break
        self.query_one("#headline", Static).update(plain(text))

    def _show_target(self, sentence: str, figure: Lines | Spans, notes: Sequence[str] = ()) -> None:
        if self._off:
            sentence = f"WHAT IF, with {counted(len(self._off), 'finding')} off: {sentence}"
        self._headline = [sentence, *notes]
        self._show_headline()
        self.query_one("#curve", Chart).show(figure)

    def _show(self, result: "hra.NetworkAnalysis") -> None:
        self._result = result
        decision = decision_headline(result.decision) if result.decision else ""
        figure = glance_figure(result)
        if isinstance(figure, Lines):
            figure = replace(curve(result), caption=figure.caption)
        sentence = " ".join(filter(None, [decision, headline(result)]))
        self._show_target(sentence, figure, result.notes)
        label = f"P({result.target})"
        # A label that is cut keeps its last word, so a state is made one.
        causes = [
            (f"{f.node} {_NO_BREAK.join(f.adverse.split())}", f.without, f.with_failure)
            for f in result.diagnosis.factors[:_MOST_BARS]
        ]
        diagnosis = Spans(result.diagnosis.title, "Probability", causes)
        self.query_one("#diagnosis", Chart).show(diagnosis, empty="No unobserved cause.")
        scenarios = result.comparison.scenarios if result.comparison else ()
        bars = [(scenario.name, 0, scenario.probability) for scenario in scenarios]
        comparison = Spans(f"Scenarios: {label}", label, bars, plain=True)
        self.query_one("#scenarios", Chart).show(comparison)
        how = "intervening" if result.question.intervenes else "observing"
        swings = [(s.node, s.low, s.high) for s in result.sensitivity.causes[:_MOST_BARS]]
        tornado = Spans(f"Tornado, {how}", label, swings, result.sensitivity.baseline)
        empty = "The target has no unobserved cause. Press g to choose another."
        self.query_one("#tornado", Chart).show(tornado, empty=empty)
        self._arrange()

    def _analyses(self) -> Actions:
        analyses = Actions()
        for name in ANALYSES.names():
            try:
                if (analysis := ANALYSES.load(name)).in_menu:
                    analyses[analysis.title] = partial(
                        self._on_network, partial(ask_analysis, self, analysis)
                    )
            except hra.HraError as error:
                analyses[f"{name} (does not load)"] = partial(self.workspace.complain, str(error))
        return {
            **dict(sorted(analyses.items())),
            "Show the best policy, and each option's utility": self._show_policy,
            "Choose which policy the beliefs assume": self._assume_policy,
            "Write samples to a file": partial(self._on_network, partial(ask_samples, self)),
            "Take a further analysis out of the report": self._drop_request,
        }

    def _scenarios(self) -> Actions:
        jobs = {
            "Replace the evidence by a saved scenario": self._use_case,
            "Save the evidence as a scenario": self._save_case,
            "Choose the crew whose recordings are analysed": self._choose_crew,
        }
        return {label: partial(self._on_network, job) for label, job in jobs.items()}

    def more(self) -> Actions:
        return self._analyses() | self._scenarios()

    def action_analyses(self) -> None:
        self.menu("Which analysis?", self._analyses())

    def action_scenarios(self) -> None:
        self.menu("Scenarios and crews", self._scenarios())

    def action_sweep(self) -> None:
        self._on_network(partial(ask_analysis, self, ANALYSES.load("sweep")))

    def _on_network(self, action: Callable[["hra.Network"], object]) -> None:
        """If the network can answer; otherwise it says why not.

        Every action works on the study's own evidence, so the screen goes back to that.
        """
        if self._off:
            self.reload()
            self.tell("The findings are all on again. Press d to drop one for good.")
        try:
            network = self.network
            network.require_complete()
            question = self.study.networks.in_force(network)
        except hra.INPUT_ERRORS as error:
            why = str(error) if self.workspace.network else "Add a network on tab 4 first."
            self.workspace.complain(why)
        else:
            action(network.assuming(question.policy))

    def action_record(self, **changes: Any) -> None:
        def record(network: "hra.Network") -> None:
            work = partial(self.study.analyses.record, network.name, **changes)
            self.perform("Computing", lambda progress: work(progress=progress))

        self._on_network(record)

    def _show_policy(self) -> None:
        if self._result and (decision := self._result.decision):
            self.page("Decisions", [*self._caveats(), *DecideAnalysis().blocks(decision)])
        else:
            self.tell("Only a diagram with decisions and utilities has a policy.")

    def _assume_policy(self) -> None:
        actions = {text: partial(self.action_record, policy=p) for text, p in _POLICIES.items()}
        self.menu("How are the decisions made?", actions)

    def _drop_request(self) -> None:
        name, actions = self.workspace.network, Actions()
        extras = self.study.analyses.question(name).extras if name else ()
        for i, extra in enumerate(extras):
            others = extras[:i] + extras[i + 1 :]
            actions[f"{i + 1}. {extra.title}"] = partial(self.action_record, extras=others)
        if actions:
            self.menu("Take which out of the report?", actions)
        else:
            self.tell("No further analysis is recorded. Press A to run one.")

    def action_copy(self) -> None:
        if result := self._result:
            self._on_network(lambda network: ask_copy(self, result.requests(network), network.name))

    def _ask_state(self, title: str, network: "hra.Network", soft: bool) -> None:
        def ask(name: str) -> None:
            node, last = network.nodes[name], network.slices - 1
            fields = [Field("state", "State", kind="choice", options=node.states)]
            if node.dynamic:
                fields.insert(
                    0, Field("slice", "Slice", "" if soft else str(last), f"From 0 to {last}.")
                )
            if soft and node.kind == "chance":
                hint = (
                    "Optional, in place of the state: "
                    f"how likely what you saw is under {', '.join(node.states)}, "
                    "with spaces, commas or semicolons between."
                )
                fields.append(Field(_LIKELIHOOD, "or likelihood", hint=hint))
                hint = "A forced state is an intervention: it says nothing of the node's causes."
                fields.append(
                    Field("how", "The state is", "", hint, "choice", ("observed", "forced"))
                )
            if soft:
                fields.append(
                    Field("reason", "Reason", hint="How it is known. A scenario keeps it.")
                )

            def submit(values: Values) -> object:
                at = f"{name}@{values['slice'].rpartition('@')[2]}" if values.get("slice") else name
                if not soft:
                    return self.study.analyses.record(
                        network.name, target=f"{at}={values['state']}", progress=values.progress
                    )
                forced, likelihood = values.get("how") == "forced", values.get(_LIKELIHOOD)
                if forced and likelihood:
                    raise hra.HraError("A likelihood cannot be forced. Empty it, or observe it.")
                stated = hra.Finding(node=at, state=values["state"], forced=forced)
                finding = f"{at}={likelihood}" if likelihood else stated
                (checked,) = network.findings([finding])
                return self._add(network.name, [checked.because(values["reason"])], values.progress)

            self.ask(f"{title} {name}", fields, submit, slow=True)

        self.pick(f"{title} which node?", list(network.model.nodes)[::-1], ask)

    def _add(
        self, name: str, findings: "list[hra.Finding | str]", progress: Progress | None
    ) -> object:
        evidence = [*self.study.analyses.question(name).findings, *findings]
        return self.study.analyses.record(name, evidence, progress=progress)

    def action_add_finding(self) -> None:
        self._on_network(partial(self._ask_state, "A finding on", soft=True))

    def action_target(self) -> None:
        self._on_network(partial(self._ask_state, "Follow", soft=False))

    def action_import_findings(self) -> None:
        def add(
            name: str,
            file: Annotated[
                Path, Ask("Evidence file", "Columns node, slice, state and likelihood.")
            ],
            encoding: str | None = None,
            sheet: str | None = None,
            layout: "hra.Layout | None" = None,
            progress: Progress | None = None,
        ) -> object:
            return self._add(name, [*hra.read_evidence(file, encoding, sheet, layout)], progress)

        def ask(network: "hra.Network") -> None:
            title = "Add findings from a file"
            self.call(title, partial(add, network.name), reader="findings", routes=True)

        if self.workspace.network or self.workspace.handed:
            self._on_network(ask)
        else:
            self.call_later(self.run_action, "screen.nothing('import')")

    def _use_case(self, network: "hra.Network") -> None:
        def use(name: str) -> None:
            record = partial(self.study.analyses.record, network.name)
            self.perform("Computing", lambda step: record((), scenario=name, progress=step))

        if network.spec.cases:
            self.pick("Use which scenario?", list(network.spec.cases), use)
        else:
            self.tell("The network has no scenarios. Press K to save the evidence as one.")

    def _save_case(self, network: "hra.Network") -> None:
        save = partial(self.study.analyses.save_scenario, network=network.name)
        self.call("Save the evidence as a scenario", save, slow=True)

    def _choose_crew(self, network: "hra.Network") -> None:
        crews = self.study.networks.in_force(network).whole.crews
        if len(crews) > 1:
            choices = {"The one with the target likeliest": "", **{crew: crew for crew in crews}}
            actions = {text: partial(self.action_record, crew=c) for text, c in choices.items()}
            self.menu("Whose recordings?", actions)
        else:
            self.tell("There are no recordings of several crews. Attach them on tab 5.")

    def action_remove_finding(self) -> None:
        def withdraw(position: int, name: str, _: object) -> None:
            if self.study.analyses.question(name).findings != self._listed:
                raise hra.HraError("Another program has changed the findings. Look at them again.")
            self.study.analyses.withdraw(position, name)

        position = self._findings.current or ""
        if position.partition(":")[0] == _SCENARIO:
            record = partial(self.study.analyses.record, self.workspace.network, scenario="")
            self.perform("Computing", lambda progress: record(progress=progress))
        elif position and not position.isdigit():
            self.tell("Detach it on the Evidence tab.")
        elif position and (name := self.workspace.network):
            self.perform("Computing", partial(withdraw, int(position), name))

    def action_settings(self) -> None:
        self._on_network(self._ask_settings)

    def _ask_settings(self, network: "hra.Network") -> None:
        question = self.study.analyses.question(network.name)

        def record(
            mode: Annotated[Literal["smooth", "filter"], Ask("Mode", _MODES)],
            tornado: Annotated[Literal["observing", "intervening"], Ask("Tornado", _TORNADOES)],
            samples: Annotated[int | None, Ask("Band's samples", "0 leaves the band out."), _KEPT],
            seed: Annotated[int | None, _KEPT],
            progress: Progress | None,
        ) -> object:
            settings: dict[str, Any] = {"mode": mode, "samples": samples, "seed": seed}
            if tornado != present["tornado"]:
                settings["intervene"] = not question.intervenes
            return self.study.analyses.record(network.name, progress=progress, **settings)

        present = dict(question, tornado="intervening" if question.intervenes else "observing")
        self.call("Settings of the analysis", record, values=present)

    def _in_full(self, then: Callable[[str, list[Block]], object]) -> None:
        if not (asked := self._what_if()):
            self.tell("There is no result yet.")
            return
        first = [Paragraph(f"The network: {asked[0].name}."), *self._caveats()]
        self.wait(
            "Computing",
            lambda progress: [*first, *analysis_blocks(analyse_network(*asked, progress), 2)],
            partial(then, self.STEP),
        )

    def _caveats(self) -> list[Block]:
        off = counted(len(self._off), "recorded finding")
        return [Note(f"What if: this leaves out {off}.")] if self._off else []

    def action_figures(self) -> None:
        def read(title: str, blocks: list[Block]) -> None:
            self.app.push_screen(Page(title, blocks, self.action_copy))

        self.when_ready(partial(self._in_full, read))

    def action_export(self) -> None:
        self.when_ready(partial(self._in_full, partial(ask_export, self.app)))

    def action_beliefs(self) -> None:
        if not (asked := self._what_if()):
            return
        network, question = asked

        def blocks(progress: Progress) -> list[Block]:
            beliefs = network.infer(question.findings, mode=question.mode, progress=progress)
            return [*self._caveats(), *InferAnalysis().blocks(beliefs)]

        self.read("Beliefs", blocks)

"""Asks a network's open questions one after the other. Each answer is stored at once."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from hra.base import Parameters
from hra.blocks import frequency
from hra.judgments import OpenQuestion, OpenQuestions
from hra.network import r_choices
from tui.screens.failure_forms import EventForms
from tui.screens.fields import fields_of
from tui.screens.form import Form
from tui.screens.interview import Interview
from tui.screens.step_tab import Actions, StepTab
from tui.screens.table_dialogs import TableDialogs, choose_table

_LATER = "Your answers are stored. Press e on tab 2, 3 or 4 to go on."


def ask_open_questions(tab: StepTab) -> None:
    if network := tab.workspace.network:
        Questions(tab, network).go_on()
    else:
        tab.tell("There is no network yet. Press l on tab 2 to build one.")


class Questions:
    def __init__(self, tab: StepTab, network: str) -> None:
        self._tab, self._study, self._network = tab, tab.study, network

    def go_on(self, *_: object) -> None:
        self._tab.wait("Working", lambda _: self._study.elicitation.open(self._network), self._ask)

    def _ask(self, agenda: OpenQuestions) -> None:
        self._tab.workspace.changed()
        if not agenda.questions:
            self._finish(agenda)
            return
        question, elicitation = agenda.questions[0], self._study.elicitation
        left = f"{len(agenda.questions)} to go"
        match question.kind:
            case "comparison":
                self._interview(question.subject, len(agenda.questions))
            case "consistency":
                self._settle(question)
            case "r":
                self._choose_r(question, left)
            case "recipe":
                self._tab.tell(question.text, _LATER)
                network = self._study.networks.get(self._network)
                choose_table(self._tab, network, question.subject, TableDialogs.recipe)
            case kind:
                answer = partial(getattr(elicitation, kind), question.subject)
                self._form(f"{question.subject} · {left}", question, answer)

    def _form(
        self, title: str, question: OpenQuestion, answer: Callable[..., Any], **values: object
    ) -> None:
        def closed(is_answered: bool | None) -> None:
            if not is_answered:
                self._tab.tell(_LATER)

        parameters = Parameters(partial(answer, network=self._network), without=("reason",))
        fields = fields_of(parameters, question.known | values)
        form = Form(title, fields, lambda typed: typed.call(parameters), self._ask, slow=True)
        form.question = question.text
        self._tab.app.push_screen(form, closed)

    def _interview(self, name: str, left: int | None = None) -> None:
        def closed(is_finished: bool | None) -> None:
            if is_finished:
                self.go_on()
            else:
                self._tab.workspace.changed()
                self._tab.tell(_LATER)

        interview = Interview(self._study, name, self._study.author, self._network, left=left)
        self._tab.app.push_screen(interview, closed)

    def _settle(self, question: OpenQuestion) -> None:
        accept = partial(self._study.judgments.accept, question.subject)
        title = f"Use {question.subject} despite its inconsistency"
        actions: Actions = {
            "Look at the answers again": partial(self._interview, question.subject),
            "Keep them, with a reason": partial(self._tab.call, title, accept, self.go_on),
        }
        self._tab.menu(f"The comparisons for {question.subject} contradict each other", actions)

    def _choose_r(self, question: OpenQuestion, left: str) -> None:
        """R is asked beside what each answer would say."""
        table = self._study.networks.get(self._network).table_spec(question.subject)
        meanings = [
            f"{r.times} times: with all parents {table.states[-1]}, "
            f"it is {table.states[0]} for {frequency(r.best)}."
            for r in r_choices(table)
            if r.times in (2, 5, 10, 20)
        ]
        asked = replace(question, text="\n".join([question.text, *meanings]))
        self._form(f"R · {left}", asked, self._study.elicitation.r)

    def _finish(self, agenda: OpenQuestions) -> None:
        def add_event(tab: StepTab) -> None:
            EventForms(tab, "", tab.select).general(first=EventForms.network)

        go_to = partial(self._tab.call_later, self._tab.workspace.go_to)
        actions: Actions = {
            "Put a failure event on it": partial(go_to, "Failures", add_event),
            "Look at its tables": partial(go_to, "Model"),
            "Analyse it": partial(go_to, "Analysis"),
        }
        self._tab.menu(agenda.progress, actions)

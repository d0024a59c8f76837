"""What a network still needs from the analyst, in the order in which it is asked."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.results import Shown
from hra.blocks.document import Block, Note, Paragraph
from hra.model.spec import TableSpec
from hra.network.network import Network
from hra.weights.judgment import Judgment

Asked = Literal["comparison", "consistency", "r", "share", "duration", "anchors", "recipe"]
_POOLED = "the panel"


@dataclass(frozen=True)
class OpenQuestion:
    """`subject` is the judgment or the node. `command` lacks only its words in capitals.

    `known` is what the network has of the answer already.
    """

    kind: Asked
    subject: str
    text: str
    command: str
    known: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class OpenQuestions(Shown):
    """A network that `runs` gives results, though a question may still make them better."""

    network: str
    questions: tuple[OpenQuestion, ...]
    runs: bool
    next_step: str
    notes: tuple[str, ...] = ()

    @property
    def progress(self) -> str:
        if not self.questions:
            return f"No question is open, and {self.network} runs."
        count = sum(question.kind == "comparison" for question in self.questions)
        comparisons = f", {count} of them comparisons" if count else ""
        return f"{len(self.questions)} question(s) are open{comparisons}."

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"questions": list(map(vars, self.questions))}


def question_blocks(agenda: OpenQuestions, most: int | None = None) -> Iterator[Block]:
    yield from map(Note, agenda.notes)
    yield Paragraph(agenda.progress)
    for number, question in enumerate(agenda.questions[:most], 1):
        label = "Next:" if most == 1 else f"{number}."
        yield Paragraph(f"{label} {question.text}\n   {question.command}")
    if agenda.next_step:
        yield Paragraph(f"Next, put a failure event on it:\n   {agenda.next_step}")


def lacks_r(table: TableSpec) -> bool:
    return bool(table.recipe.r_index and table.recipe.r_index.open_numbers)


def pairs_wanted(judgment: Judgment) -> list[tuple[str, str]]:
    """As many comparisons as items at each level: enough to link them, and one to check them by."""
    wanted = []
    for members in judgment.levels.values():
        level = Judgment(judgment.name, members)
        for answers in judgment.panel:
            for a, b, value in answers.triples:
                if {a, b} <= {*members}:
                    level = level.with_answer(_POOLED, a, b, value)
        while (pair := level.next_pair(_POOLED)) and (
            len(level.of(_POOLED).pairs) < len(members) or not _is_linked(level)
        ):
            wanted.append(pair)
            level = level.with_answer(_POOLED, *pair, 1)
    return wanted


def _is_linked(judgment: Judgment) -> bool:
    try:
        return bool(judgment.weights())
    except HraError:
        return False


class Questioner:
    """`place` is how a command names the study, and the network if there are several."""

    def __init__(self, network: Network, judgments: list[Judgment], place: list[str]) -> None:
        self._network, self._judgments, self._place = network, judgments, place
        self._label = network.spec.label

    def agenda(self) -> OpenQuestions:
        network, tables = self._network, list(self._network.spec.tables())
        questions = [
            *(question for judgment in self._judgments for question in self._compare(judgment)),
            *self._r([table for table in tables if lacks_r(table)]),
            *(self._share(t) for t in tables if (m := t.recipe.marginal) and not m.shares),
            *(self._duration(t) for t in tables if (p := t.recipe.persistent) and not p.minutes),
            *(self._anchors(table) for table in tables if _lacks_anchors(table)),
        ]
        questions += [
            self._recipe(table)
            for table in tables
            if table.name in network.needs_input and not (questions and table.recipe.method)
        ]
        agenda = OpenQuestions(network.name, tuple(questions), not network.needs_input, "")
        outcomes = [table for table in tables if table.recipe.anchored]
        if questions or not outcomes:
            return agenda
        return replace(agenda, next_step=self._event(outcomes[-1]))

    def _command(self, name: str, *words: str) -> str:
        study, *network = self._place
        return shlex.join(["hra", *name.split(), study, *words, *network])

    def _compare(self, judgment: Judgment) -> Iterator[OpenQuestion]:
        name, pairs = judgment.name, pairs_wanted(judgment)
        tables = self._network.spec.tables()
        subject = self._label(next(t.node for t in tables if t.recipe.judgment == name))
        for a, b in pairs:
            text = (
                f"For {subject}, how many times does {self._label(a)} matter more than "
                f"{self._label(b)}? From 1/9 to 9."
            )
            command = self._command("judgments set", name, a, b, "TIMES")
            yield OpenQuestion("comparison", name, text, command)
        if not pairs:
            try:
                judgment.usable_weights(judgment.items)
            except HraError as error:
                command = self._command("judgments accept", name, "--reason", "REASON")
                # That command concerns no one network.
                command = command.removesuffix(f" {shlex.join(self._place[1:])}")
                yield OpenQuestion("consistency", name, str(error), command)

    def _r(self, tables: list[TableSpec]) -> Iterator[OpenQuestion]:
        if tables:
            text = (
                "When all parents of a node are in one state, how many times likelier is that "
                f"state than its neighbour? It is for {listing(t.name for t in tables)}."
            )
            command = self._command("elicit r", "TIMES", "--source", "SOURCE")
            yield OpenQuestion("r", tables[0].node, text, command)

    def _share(self, table: TableSpec) -> OpenQuestion:
        text = (
            f"In what share of all runs, failed or not, is {self._label(table.node)} "
            f"{table.states[0]}?"
        )
        command = self._command("elicit share", table.node, "SHARE", "--source", "SOURCE")
        return OpenQuestion("share", table.node, text, command)

    def _duration(self, table: TableSpec) -> OpenQuestion:
        text = f"How many minutes does a state of {self._label(table.node)} last, on average?"
        command = self._command("elicit duration", table.node, "MINUTES", "--source", "SOURCE")
        return OpenQuestion("duration", table.node, text, command)

    def _anchors(self, table: TableSpec) -> OpenQuestion:
        text = (
            f"How likely is {self._label(table.node)} to be {table.states[0]} when all its "
            "parents are at their best, nominal, and at their worst?"
        )
        anchors = ("--best", "BEST", "--nominal", "NOMINAL", "--worst", "WORST")
        command = self._command("elicit anchors", table.node, *anchors, "--source", "SOURCE")
        # An illustration is no suggestion.
        stated = None if table.recipe.illustrative else table.recipe.anchored
        return OpenQuestion("anchors", table.node, text, command, stated.numbers if stated else {})

    def _recipe(self, table: TableSpec) -> OpenQuestion:
        which = ["--transition"] if table.is_transition else []
        command = self._command("network recipe", table.node, "METHOD", *which)
        return OpenQuestion("recipe", table.node, self._network.needs_input[table.name], command)

    def _event(self, table: TableSpec) -> str:
        words = ["ID", f"network={self._network.name}", f"node={table.node}"]
        if self._network.nodes[table.node].dynamic:
            words.append("slice=SLICE")
        fails = "; ".join(f"{state}=P" for state in table.states)
        words += [f"fails={fails}", "fails_source=SOURCE"]
        return shlex.join(["hra", "failures", "set", self._place[0], *words])


def _lacks_anchors(table: TableSpec) -> bool:
    """An HEP of record needs the nominal one too, and their source."""
    recipe = table.recipe
    if recipe.anchored is None or table.is_transition:
        return False
    is_whole = len(recipe.anchored.numbers) == 3 and recipe.source and not recipe.illustrative
    return not is_whole

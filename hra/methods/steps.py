"""A sum of steps, each multiplied by the probability that its recoveries fail too."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from hra.base.errors import HraError
from hra.base.parameters import Ask
from hra.blocks.document import Block, Table
from hra.blocks.wording import scientific
from hra.methods.cited import Cited, source_text
from hra.methods.dependence_levels import Level
from hra.methods.derivation import Derivation, with_level
from hra.methods.protocol import Context, Method
from hra.methods.spelling import EventField, Spelling, as_text, text_field

_LINES = (
    "A line for each step: what | HEP | source. "
    "Under it: recovery | what | HEP | source | dependence. "
    "Write a median as 0.003 median 3, with its error factor."
)


class Task(Cited):
    description: str

    def alone(self) -> Derivation:
        return self.derivation(self.description, f"the source of {self.description}")


class Recovery(Task):
    """`hep` is the probability that it fails too."""

    dependence: Level = "zero"


class Step(Task):
    recoveries: tuple[Recovery, ...] = ()


Steps = tuple[Step, ...]


class StepLines(Spelling[Steps]):
    """All the steps are one text."""

    @cached_property
    def fields(self) -> dict[str, EventField]:
        return {"steps": text_field("steps", Ask("Steps", _LINES, lines=True))}

    def texts(self, sheet: Steps) -> dict[str, str]:
        lines = []
        for step in sheet:
            lines.append(_line(step))
            lines += [f"recovery | {_line(task)} | {task.dependence}" for task in step.recoveries]
        return {"steps": "\n".join(lines)}

    def from_document(self, document: Any) -> Steps:
        return self.validated(_without_empty_options(document))

    def edited(self, sheet: Steps | None, texts: Mapping[str, str]) -> Steps | None:
        steps: list[dict[str, Any]] = []
        for line in filter(str.strip, texts["steps"].splitlines()):
            cells = [cell.strip() for cell in re.split(r"[|\t]", line)]
            is_recovery = cells[0].lower() == "recovery" and bool(steps)
            if is_recovery and len(cells) in (4, 5):
                level = cells[4].lower() if cells[4:] else "zero"
                steps[-1]["recoveries"].append(_task(*cells[1:4]) | {"dependence": level})
            elif not is_recovery and len(cells) == 3:
                steps.append({**_task(*cells), "recoveries": []})
            else:
                raise HraError(f"{line.strip()} cannot be read. {_LINES}")
        return self.validated(steps) or None


def _without_empty_options(entry: Any) -> Any:
    if isinstance(entry, list):
        return list(map(_without_empty_options, entry))
    if not isinstance(entry, dict):
        return entry
    empty = {key for key in ("median_factor", "recoveries") if entry.get(key) == ""}
    return {key: _without_empty_options(entry[key]) for key in entry.keys() - empty}


def _line(task: Task) -> str:
    figure = as_text(task.hep)
    if task.median_factor:
        figure += f" median {as_text(task.median_factor)}"
    return f"{task.description} | {figure} | {task.source}"


def _task(description: str, figure: str, source: str) -> dict[str, str]:
    hep, is_median, error_factor = map(str.strip, figure.partition("median"))
    task = {"description": description, "hep": hep, "source": source}
    return task | {"median_factor": error_factor} if is_median else task


class StepsMethod(Method[Steps]):
    name = "steps"
    title = "sum of steps"
    reference = "Each step names its source. Dependence is as in NUREG/CR-1278."
    Worksheet = Steps
    spelling = StepLines(Steps, title)

    def quantify(self, sheet: Steps, context: Context) -> Derivation:
        return Derivation("By the sum of steps", rule="sum", parts=list(map(_unrecovered, sheet)))

    def blocks(self, id_: str, sheet: Steps, derivation: Derivation) -> Iterator[Block]:
        rows = []
        for step in derivation.parts:
            error, *recoveries = step.parts if step.rule == "product" else [step]
            figures = scientific(error.value), scientific(step.value)
            rows.append((error.label, source_text(error), *figures))
            for recovery in recoveries:
                (alone,) = recovery.parts
                figure = f"{alone.value:.3g} alone; {recovery.choice} dependence"
                label = f"– recovery: {alone.label} ({figure})"
                rows.append((label, source_text(alone), scientific(recovery.value), ""))
        rows.append(("Sum", "", "", scientific(derivation.value)))
        yield Table(f"{id_}: steps", ("Step", "Source", "Fails", "Unrecovered"), rows, labels=2)


def _unrecovered(step: Step) -> Derivation:
    if not step.recoveries:
        return step.alone()
    recoveries = []
    for recovery in step.recoveries:
        label = f"{recovery.description} fails too ({recovery.dependence} dependence)"
        recoveries.append(with_level(label, recovery.alone(), recovery.dependence))
    label = f"{step.description}, and is not recovered"
    return Derivation(label, rule="product", parts=[step.alone(), *recoveries])

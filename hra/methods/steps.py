"""A tree of steps, each multiplied by the probability that its recoveries fail too."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import model_validator

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.parameters import Ask
from hra.base.records import Record, optional
from hra.blocks.document import Block, Paragraph, Table
from hra.blocks.wording import scientific
from hra.methods.cited import cited_figure, source_text
from hra.methods.dependence_levels import Level
from hra.methods.derivation import Basis, Derivation, lognormal_median, with_level
from hra.methods.factors import Path
from hra.methods.own.method import library_value
from hra.methods.protocol import Context, Lookup, Method
from hra.methods.spelling import ErrorFactor, EventField, Probability, Spelling, as_text, text_field
from hra.methods.spread import propagated

_LINES = (
    "A line for each step: what | HEP | source. "
    "Under it: recovery | what | HEP | source | dependence. "
    "Write a median as 0.003 median 3, with its error factor. A tree is a list in YAML."
)
_MEDIAN = Ask("If a median: EF", "The HEP is then a median, with this error factor.")
_MEAN = Ask("If a mean: EF", "The error factor about an HEP that is a mean.")
_CITES = Ask("or cite", "A value from one of the study's libraries, as therp: 20-7(2).")
_FAILS_IF = Ask("Fails if", "Of a group: if any of its steps fails, or only if all do.")
_ON_EARLIER = Ask("Dependence", "On the step before it, in a group where all must fail.")


class Task(Record):
    """Its figure is typed, or else it `cites` a library. The order is in the stored hash."""

    hep: Annotated[Probability | None, Ask("HEP", "That it fails. A group has none.")] = None
    source: Annotated[str, Ask("Source", "Of that figure.")] = ""
    median_factor: Annotated[ErrorFactor | None, _MEDIAN] = None
    description: Annotated[str, Ask("What fails")]
    error_factor: Annotated[ErrorFactor | None, _MEAN] = optional()
    cites: Annotated[str, _CITES] = optional("")

    @property
    def is_group(self) -> bool:
        return False

    @model_validator(mode="after")
    def _has_one_figure(self) -> Self:
        if sum([self.hep is not None, bool(self.cites), self.is_group]) != 1:
            raise ValueError(f"give {self.description} one of: an hep, what it cites, or steps")
        if self.median_factor and self.error_factor:
            raise ValueError(f"{self.description} is a median or a mean. Keep one error factor")
        if self.hep is None and (self.median_factor or self.error_factor):
            raise ValueError(f"{self.description} has an error factor, but no hep of its own")
        return self

    def alone(self, study: Lookup) -> Derivation:
        if self.hep is None:
            library, _, code = map(str.strip, self.cites.partition(":"))
            value = library_value(study.definition(library), code, self.description)
            source = ". ".join(filter(None, [value.basis.source, self.source]))
            return replace(value, basis=Basis(source=source))
        basis = Basis(source=self.source, field=f"the source of {self.description}")
        factor = self.median_factor or self.error_factor
        return cited_figure(self.description, self.hep, factor, bool(self.median_factor), basis)


class Recovery(Task):
    """`hep` is the probability that it fails too."""

    dependence: Annotated[Level, Ask("Dependence", "On the error that it recovers.")] = "zero"

    def after(self, study: Lookup) -> Derivation:
        label = f"{self.description} fails too ({self.dependence} dependence)"
        return with_level(label, self.alone(study), self.dependence)


class Step(Task):
    recoveries: Annotated[tuple[Recovery, ...], Ask("Recovery")] = ()
    steps: Annotated[tuple["Step", ...], Ask("Step")] = optional(())
    fails_if: Annotated[Literal["any", "all"], _FAILS_IF] = optional("any")
    dependence: Annotated[Level, _ON_EARLIER] = optional("zero")

    @property
    def is_group(self) -> bool:
        return bool(self.steps)

    @model_validator(mode="after")
    def _uses_all(self) -> Self:
        if self.fails_if == "all" and not self.steps:
            raise ValueError(f"{self.description} has no steps that could all fail")
        _refuse_dependence(self.steps[:1] if self.fails_if == "all" else self.steps)
        return self


def _refuse_dependence(steps: Sequence[Step]) -> None:
    for step in steps:
        if step.dependence != "zero":
            raise HraError(
                f"{step.description} has a dependence, which counts only after another step "
                "in a group that fails if all do."
            )


Steps = tuple[Step, ...]


class StepLines(Spelling[Steps]):
    """All the steps are one text: lines where they can hold them, and else YAML."""

    @cached_property
    def fields(self) -> dict[str, EventField]:
        return {"steps": text_field("steps", Ask("Steps", _LINES, lines=True))}

    def texts(self, sheet: Steps) -> dict[str, str]:
        lines = []
        for step in sheet:
            lines.append(_line(step))
            lines += [f"recovery | {_line(task)} | {task.dependence}" for task in step.recoveries]
        try:
            is_whole = self.edited(None, texts := {"steps": "\n".join(lines)}) == sheet
        except HraError:
            is_whole = False
        return texts if is_whole else {"steps": json.dumps(self._dumped(sheet), ensure_ascii=False)}

    def from_document(self, document: Any) -> Steps:
        return self.validated(_without_empty_options(document))

    def edited(self, sheet: Steps | None, texts: Mapping[str, str]) -> Steps | None:
        from hra.base.yaml_text import load_yaml

        if re.match(r"\[\s*\{", texts["steps"]):
            return self.from_document(load_yaml(texts["steps"], "steps", null_is_empty=True))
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
    optional_ = {name for name, field in Step.model_fields.items() if not field.is_required()}
    kept = (key for key in entry if not (entry[key] == "" and key in optional_))
    return {key: _without_empty_options(entry[key]) for key in kept}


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
        _refuse_dependence(sheet)
        steps = [_unrecovered(step, context.study) for step in sheet]
        return with_spread(Derivation("By the sum of steps", rule="sum", parts=steps), context)

    def blocks(self, id_: str, sheet: Steps, derivation: Derivation) -> Iterator[Block]:
        rows = [row for pair in zip(sheet, derivation.parts, strict=True) for row in _rows(*pair)]
        rows.append(("Sum", "", "", scientific(derivation.value)))
        yield Table(f"{id_}: steps", ("Step", "Source", "Fails", "Unrecovered"), rows, labels=2)
        yield from spread_blocks(derivation)

    def offers(self, path: Path, document: Any, study: Lookup) -> Mapping[str, str]:
        return library_offers(path, study)


def library_offers(path: Path, study: Lookup) -> dict[str, str]:
    return {
        f"{library.name}: {code}": f"{value.description} ({value.hep:g})"
        for library in (study.definitions() if path[-1:] == ("cites",) else ())
        for code, value in library.values.items()
    }


def with_spread(tree: Derivation, context: Context) -> Derivation:
    """The error factors go through it if every figure has one."""
    figures = [node for _, node in tree.walk() if node.basis.source is not None]
    lacking = [node.label for node in figures if not node.spread]
    if (
        lacking
        and len(lacking) < len(figures)
        and context.is_of_record
        and not context.error_factor
    ):
        context.notes.append(
            f"Its error factors do not give its distribution, as {listing(lacking, 4)} has none."
        )
    return replace(tree, spread=propagated(tree))


def spread_blocks(tree: Derivation) -> Iterator[Block]:
    if tree.spread and (factor := tree.spread.error_factor):
        yield Paragraph(
            "With independent lognormal figures, that mean has the median "
            f"{scientific(lognormal_median(tree.figure, factor))} "
            f"and the error factor {factor:.3g}."
        )


def recovery_row(recovery: Derivation, indent: str = "") -> tuple[str, str, str, str]:
    (alone,) = recovery.parts
    figure = f"{alone.value:.3g} alone; {recovery.choice} dependence"
    label = f"{indent}– recovery: {alone.label} ({figure})"
    return label, source_text(alone), scientific(recovery.value), ""


def _rows(step: Step, node: Derivation, depth: int = 0) -> Iterator[tuple[str, str, str, str]]:
    label, indent, unrecovered = step.description, "– " * depth, scientific(node.value)
    if step.dependence != "zero":
        label, node = f"{label} ({step.dependence} dependence)", node.parts[0]
    error, *recoveries = node.parts if step.recoveries else [node]
    source = source_text(error)
    if step.steps:
        source = (
            f"If {'all of its steps fail' if step.fails_if == 'all' else 'any of its steps fails'}"
        )
        source = ". ".join(filter(None, [source, step.source]))
    yield indent + label, source, scientific(error.value), unrecovered
    for pair in zip(step.steps, error.parts, strict=False):
        yield from _rows(*pair, depth + 1)
    yield from (recovery_row(recovery, indent) for recovery in recoveries)


def _unrecovered(step: Step, study: Lookup) -> Derivation:
    if step.steps:
        parts = [_unrecovered(inner, study) for inner in step.steps]
        rule: Literal["sum", "product"] = "sum" if step.fails_if == "any" else "product"
        figure = Derivation(step.description, None, rule, Basis(step.source or None), parts)
    else:
        figure = step.alone(study)
    if step.recoveries:
        parts = [figure, *(recovery.after(study) for recovery in step.recoveries)]
        figure = Derivation(
            f"{step.description}, and is not recovered", rule="product", parts=parts
        )
    if step.dependence == "zero":
        return figure
    return with_level(f"{step.description} ({step.dependence} dependence)", figure, step.dependence)

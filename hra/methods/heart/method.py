"""HEART: a generic task's HEP, times the assessed effect of each error-producing condition."""

from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from hra.base.parameters import Ask
from hra.base.records import Record
from hra.blocks.document import Block, Paragraph, Table
from hra.blocks.wording import scientific
from hra.methods.derivation import Basis, Derivation
from hra.methods.factors import Factor, Path
from hra.methods.protocol import Context, Lookup, Method, Scale
from hra.methods.second_hand import TableValue, shipped_rows
from hra.methods.spelling import Probability, Unstated

_SHARES = ("0", "0.2", "0.4", "0.6", "0.8", "1")
_SHORT_OF_TIME, _LAST_CONDITION = 2, 38
_DOUBTS = {"heart/condition/14": "Some copies have 3."}
_SHARE = Ask("Share", "How much of its full effect is present, from 0 to 1.")
_TASK = Ask("Task type", "HEART's generic task that fits best.")


@cache
def _tasks() -> dict[str, dict[str, str]]:
    return {row["type"]: row for row in shipped_rows(__package__, "tasks.csv")}


@cache
def _conditions() -> dict[int, dict[str, str]]:
    return {int(row["number"]): row for row in shipped_rows(__package__, "conditions.csv")}


class Condition(Factor):
    LEVEL: ClassVar[str] = "share"

    share: Annotated[Probability | None, _SHARE] = None
    reason: Annotated[str, Ask("Reason", "What shows that it is present, and so far.")] = ""

    @model_validator(mode="after")
    def _has_a_share(self) -> Self:
        if self.share is None and not self.levels:
            raise ValueError("give its share, from 0 to 1")
        return self


class HeartSheet(Record):
    task: Annotated[
        Literal["A", "B", "C", "D", "E", "F", "G", "H", "M"],
        BeforeValidator(lambda task: str(task).strip().upper()),
        _TASK,
    ]
    reason: Annotated[str, Ask("Reason", "Why the task is of that type.")] = ""
    conditions: Annotated[
        dict[Annotated[int, Field(ge=1, le=_LAST_CONDITION)], Condition],
        Unstated,
        Ask("Condition", "The error-producing conditions, by their numbers."),
    ] = {}

    @field_validator("conditions", mode="wrap")
    @classmethod
    def _each_once(cls, stated: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        if len(conditions := validate(stated)) < len(stated):
            raise ValueError("it has one condition in two spellings. Keep one")
        return conditions


class Heart(Method[HeartSheet]):
    """HEART multiplies the HEP of a generic task by 1 + (effect − 1) × share for each
    error-producing condition, up to 1."""

    name = "heart"
    title = "HEART"
    reference = (
        "Williams, J. C. HEART, the Human Error Assessment and Reduction Technique. "
        "Used at second hand, from copies such as doi:10.1371/journal.pone.0253827."
    )
    Worksheet = HeartSheet

    @cached_property
    def table_values(self) -> dict[str, TableValue]:
        values = [
            TableValue(f"heart/task/{type_}", float(row["hep"]), f"HEART, generic task {type_}")
            for type_, row in _tasks().items()
        ]
        for number, row in _conditions().items():
            key, table = f"heart/condition/{number}", f"HEART, condition {number}"
            values.append(
                TableValue(key, float(row["effect"]), table, 1, 1e3, _DOUBTS.get(key, ""))
            )
        return {value.key: value for value in values}

    def quantify(self, sheet: HeartSheet, context: Context) -> Derivation:
        nominal = context.cited("Nominal HEP", self.table_values[f"heart/task/{sheet.task}"])
        parts = [
            Derivation(
                f"Task {sheet.task}",
                rule="sum",
                basis=Basis(sheet.reason, field="heart_reason"),
                parts=[nominal],
                choice=_tasks()[sheet.task]["label"],
            )
        ]
        for number, condition in sheet.conditions.items():
            effect = context.cited("Full effect", self.table_values[f"heart/condition/{number}"])
            share = Derivation("Share", condition.share, shown=f"{condition.share:g}")
            assessed = Derivation(
                f"Condition {number}",
                rule="share of effect",
                basis=Basis(condition.reason, field=f"the reason for HEART's condition {number}"),
                parts=[effect, share],
                choice=_conditions()[number]["label"],
            )
            parts.append(assessed)
            levels = {level: assessed.applied([effect.figure, float(level)]) for level in _SHARES}
            context.scales[self.factor_key((number,))] = Scale(levels, assessed.figure)
        timeline = context.timeline
        is_open = timeline and timeline.counts is None and timeline.running_out
        if is_open and _SHORT_OF_TIME in sheet.conditions and context.is_of_record:
            context.notes.append(
                "The chance of running out of time is added. "
                "If HEART's condition 2 holds it already, set time_counts to factor."
            )
        return Derivation("By HEART", rule="product", parts=parts)

    def blocks(self, id_: str, sheet: HeartSheet, derivation: Derivation) -> Iterator[Block]:
        task, *conditions = derivation.parts
        rows = [(f"{task.label}: {task.choice}", sheet.reason, "", "", f"{task.figure:g}")]
        for condition in conditions:
            label, reason = f"{condition.label}: {condition.choice}", condition.basis.reason or ""
            effect, share = condition.parts
            rows.append((label, reason, effect.shown, share.shown, f"×{condition.figure:.4g}"))
        rows.append(("Product", "", "", "", scientific(derivation.value)))
        yield Table(f"{id_}: HEART", ("Item", "Reason", "Effect", "Share", "Gives"), rows, labels=2)
        if (bounds := _tasks()[sheet.task])["high"]:
            yield Paragraph(
                f"HEART puts the nominal HEP of task {sheet.task} between {bounds['low']} and "
                f"{bounds['high']}. That is not the HEP's distribution of record."
            )

    def factor_name(self, sheet: HeartSheet, path: Path) -> str:
        return f"condition {path[-1]}"

    def offers(self, path: Path, document: Any, study: Lookup) -> Mapping[str, str]:
        if path == ("task",):
            return {type_: f"{row['label']} ({row['hep']})" for type_, row in _tasks().items()}
        if path == ("conditions",):
            return {str(n): f"{r['label']} (×{r['effect']})" for n, r in _conditions().items()}
        return {}

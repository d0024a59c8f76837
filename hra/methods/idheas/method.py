"""IDHEAS-ECA: critical tasks, their failure modes, and the attributes that bear on each."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Annotated, Any, cast

from pydantic import AfterValidator, Field, field_validator

from hra.base.parameters import Ask
from hra.base.records import Record, optional
from hra.blocks.document import Block, Table
from hra.blocks.wording import scientific
from hra.methods.derivation import Basis, Derivation, capped
from hra.methods.factors import Factor, Path, Word
from hra.methods.idheas import attributes
from hra.methods.idheas.attributes import ABSENT, MODES, Entry, Mode, entries, entry_of
from hra.methods.protocol import Context, Lookup, Method, Scale
from hra.methods.second_hand import TableValue
from hra.methods.spelling import Unstated
from hra.model.spec import Number

_RECOVERY = Ask("Recovery", "It divides the mode's probability. 1 takes no credit.")
_MEANINGS = {
    "detection": "The crew misses the cue",
    "understanding": "The crew misreads the situation",
    "decision": "The crew decides wrongly",
    "action": "The crew fails in carrying it out",
    "interteam": "The teams fail to work together",
}


class Attribute(Factor):
    level: Annotated[Word, Ask("Level")] = optional("")
    reason: Annotated[str, Ask("Reason", "What shows that it is so.")] = ""


class FailureMode(Record):
    attributes: Annotated[dict[str, Attribute], Unstated, Ask("Attribute")] = {}
    recovery: Annotated[Number, Field(ge=1, le=1e6), _RECOVERY] = optional(1.0)
    recovery_reason: Annotated[str, Ask("  why", "Who recovers it, and how.")] = optional("")

    @field_validator("attributes")
    @classmethod
    def _by_code(cls, stated: dict[str, Attribute]) -> dict[str, Attribute]:
        by_code = {attributes.code_named(code): attribute for code, attribute in stated.items()}
        if len(by_code) < len(stated):
            raise ValueError("it has one attribute in two spellings. Keep one")
        return by_code


def _applying(modes: dict[Mode, FailureMode]) -> dict[Mode, FailureMode]:
    if not modes:
        raise ValueError(f"give the task a failure mode: {', '.join(MODES)}")
    for mode, stated in modes.items():
        for code, attribute in stated.attributes.items():
            for level in attribute.options or [attribute.level]:
                entry_of(code, mode, level)
    return modes


class CriticalTask(Record):
    name: Annotated[str, Field(min_length=1), Ask("Task", "What the crew has to achieve.")]
    modes: Annotated[
        dict[Mode, Annotated[FailureMode, Unstated]],
        AfterValidator(_applying),
        Ask("Failure mode"),
    ]


class IdheasSheet(Record):
    tasks: Annotated[
        tuple[CriticalTask, ...], Field(min_length=1), Ask("Critical task", "Its critical tasks.")
    ]


class Idheas(Method[IdheasSheet]):
    """IDHEAS-ECA gives each failure mode of a critical task a base HEP from its familiarity,
    information and complexity. That is multiplied by 1 + Σ(w − 1) over the weights of its other
    attributes, and divided by its recovery, up to 1. It is this program's reading that base
    attributes, modes, tasks and the chance of running out of time all combine as 1 − Π(1 − p)."""

    name = "idheas_eca"
    title = "IDHEAS-ECA"
    reference = (
        "US NRC. Integrated Human Event Analysis System for Event and Condition Assessment "
        "(IDHEAS-ECA). NUREG-2256. Used at second hand, from the copy of its appendix B in "
        "lyullee/human-reliability-toolkit."
    )
    Worksheet = IdheasSheet

    @cached_property
    def table_values(self) -> dict[str, TableValue]:
        by_level = (levels for modes in entries().values() for levels in modes.values())
        values = [entry.tabled for levels in by_level for entry in levels.values()]
        return {value.key: value for value in (*values, *map(attributes.usual_base, MODES))}

    def quantify(self, sheet: IdheasSheet, context: Context) -> Derivation:
        tasks = []
        for task in sheet.tasks:
            modes = [self._mode(task, mode, context) for mode in task.modes]
            tasks.append(Derivation(task.name, rule="union", parts=modes))
        return Derivation("By IDHEAS-ECA", rule="union", parts=tasks)

    def _mode(self, task: CriticalTask, mode: Mode, context: Context) -> Derivation:
        stated, place = task.modes[mode], f"{mode} of {task.name}"
        bases, weights, absent = (list[Derivation]() for _ in range(3))
        for code, attribute in stated.attributes.items():
            basis = Basis(attribute.reason, field=f"the reason for {code} in the {place}")
            entry = entry_of(code, mode, attribute.level)
            self._add_scale(code, mode, entry, context)
            if entry is None:
                absent.append(Derivation(code, basis=basis, choice="absent"))
                continue
            cited = context.cited("From the table", entry.tabled)
            shown = cited.shown if entry.is_base else f"×{cited.shown}"
            name = f"{code} level {attribute.level}" if attribute.level.isdigit() else code
            name += f" (table {entry.table})"
            node = Derivation(name, None, "sum", basis, [cited], entry.label, shown)
            (bases if entry.is_base else weights).append(node)
        if not any(base.figure for base in bases):
            bases.append(context.cited("With no adverse base factor", attributes.usual_base(mode)))
        parts = [
            Derivation("Base HEP", rule="union", parts=bases),
            Derivation("Weights", rule="added weights", parts=[*weights, *absent]),
        ]
        figure = Derivation(mode.capitalize(), rule="product", parts=parts)
        if stated.recovery != 1 or stated.recovery_reason:
            basis = Basis(stated.recovery_reason, field=f"the recovery_reason of the {place}")
            recovery = Derivation(
                "Recovery", stated.recovery, None, basis, shown=f"÷{stated.recovery:g}"
            )
            unrecovered = Derivation("Before recovery", rule="product", parts=parts)
            figure = Derivation(figure.label, rule="quotient", parts=[unrecovered, recovery])
        return capped(figure)

    def _add_scale(self, code: str, mode: Mode, present: Entry | None, context: Context) -> None:
        def severity(entry: Entry | None) -> float:
            return 1.0 if entry is None else entry.tabled.value + entry.is_base

        levels = {level: severity(entry) for level, entry in entries()[code][mode].items()}
        scale, key = Scale({ABSENT: 1.0} | levels, severity(present)), self.factor_key((code,))
        # An attribute of several modes moves in all of them at once.
        if key not in context.scales or scale.present > context.scales[key].present:
            context.scales[key] = scale

    def blocks(self, id_: str, sheet: IdheasSheet, derivation: Derivation) -> Iterator[Block]:
        rows = []
        for task in derivation.parts:
            rows.append((task.label, "", scientific(task.value)))
            for mode in task.parts:
                rows.append((f"– {mode.label}", _formula(mode), scientific(mode.value)))
                for _, node in mode.walk():
                    if node.basis.reason is not None or node.label.startswith("With no"):
                        label = ": ".join(filter(None, [node.label, node.choice]))
                        rows.append((f"– – {label}", node.basis.reason or "", node.shown))
        rows.append(("Any task fails", "", scientific(derivation.value)))
        yield Table(f"{id_}: IDHEAS-ECA", ("Task, mode and attribute", "Reason", "Gives"), rows, 2)

    def factor_name(self, sheet: IdheasSheet, path: Path) -> str:
        _, task, _, mode, _, code = path
        of_task = f" of {sheet.tasks[int(task)].name}" if len(sheet.tasks) > 1 else ""
        return f"{code} in {mode}{of_task}"

    def offers(self, path: Path, document: Any, study: Lookup) -> Mapping[str, str]:
        match path:
            case ("tasks", _, "modes"):
                return _MEANINGS
            case ("tasks", _, "modes", mode, "attributes"):
                applying = {c: modes[mode] for c, modes in entries().items() if mode in modes}
                firsts = {code: next(iter(levels.values())) for code, levels in applying.items()}
                return {code: entry.label.partition(":")[0] for code, entry in firsts.items()}
            case ("tasks", _, "modes", mode, "attributes", code, "level"):
                levels = entries().get(str(code), {}).get(cast(Mode, mode), {})
                return {n: _level_text(entry) for n, entry in levels.items()} | {ABSENT: "absent"}
        return {}


def _level_text(entry: Entry) -> str:
    meaning = entry.label.partition(": ")[2] or "present"
    return f"{meaning} ({'' if entry.is_base else '×'}{entry.tabled.value:g})"


def _formula(mode: Derivation) -> str:
    figures = {node.label: node.value for _, node in mode.walk()}
    text = f"Base {figures['Base HEP']:.4g} × weights {figures['Weights']:.4g}"
    if recovery := figures.get("Recovery"):
        text += f" ÷ recovery {recovery:g}"
    return f"{text}, capped at 1" if mode.is_capped else text

"""What-if cases on the whole register. They change nothing in it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from pydantic import Field

from hra.base.errors import HraError, naming
from hra.base.names import choices
from hra.base.records import Record
from hra.base.validation import validated
from hra.failures.assessment import Assessment
from hra.failures.dependence import Combination, Dependence, OwnDependences, joint_hep
from hra.failures.events import FailureEvent, Settings
from hra.failures.final_figures import is_stuck
from hra.methods.dependence_levels import LEVELS, Level
from hra.methods.figures import Probability
from hra.methods.registry import installed_methods, require_method
from hra.model.spec import Number

EVERY = "all"

Shift = Level | Literal["higher", "lower"]


class Variation(Record):
    """`levels` and `dependence` go by an event's id, a combination's name, or `all`."""

    levels: dict[str, dict[str, str]] = {}
    dependence: Shift | dict[str, Shift] = {}
    heps: dict[str, Probability] = {}
    floor: Probability | None = None
    joint_floor: Probability | None = None
    percentile: Annotated[Number, Field(gt=0, lt=100)] | None = None

    def renamed(self, old: str, new: str) -> "Variation":
        """With an event's new id, also inside the names of combinations."""

        def key(name: str) -> str:
            events = [id_.strip() for id_ in name.split(">")]
            return " > ".join(new if e == old else e for e in events) if old in events else name

        by_event = {"levels": self.levels, "heps": self.heps, "dependence": self.dependence}
        return self.model_copy(
            update={
                field: {key(name): value for name, value in stated.items()}
                for field, stated in by_event.items()
                if isinstance(stated, dict)
            }
        )

    def __str__(self) -> str:
        def text(value: object) -> str:
            if isinstance(value, dict):
                return ", ".join(f"{key} {text(entry)}" for key, entry in value.items())
            return f"{value:g}" if isinstance(value, float) else str(value)

        stated = self.model_dump(exclude_defaults=True).items()
        return (
            "; ".join(f"{key.replace('_', ' ')}: {text(v)}" for key, v in stated) or "as recorded"
        )


def read_variation(changes: Iterable[str], ids: Sequence[str]) -> Variation:
    """Each as `HFE-1=0.01`, `HFE-1.action_stress=extreme` or `percentile=95`."""
    stated: dict[str, Any] = {"heps": {}, "levels": {}}
    for key, _, value in (map(str.strip, change.partition("=")) for change in changes):
        event, dot, factor = key.rpartition(".")
        if key in ("dependence", "floor", "joint_floor", "percentile"):
            if key in ids:
                raise HraError(f"{key} is both a setting and an event. Rename the event.")
            stated[key] = value
        elif dot and key not in ids:
            stated["levels"].setdefault(event, {})[factor] = value
        else:
            stated["heps"][key] = value
    return validated(Variation, stated)


@dataclass(frozen=True)
class Varied:
    """`total` is the PSA's result, if the study has its cut sets. It is approximate."""

    variation: Variation
    heps: dict[str, float]
    joints: dict[str, float]
    total: float | None
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"variation": self.variation.model_dump(exclude_defaults=True)}


Totalling = Callable[
    [Mapping[str, float], Sequence[Combination], OwnDependences, float], float | None
]


def vary(
    variation: Variation,
    events: Sequence[FailureEvent],
    assessed: Sequence[Combination],
    settings: Settings,
    assess: Callable[[FailureEvent, float], Assessment],
    own: OwnDependences,
    total: Totalling,
) -> Varied:
    shifts = variation.dependence
    shifts = {EVERY: shifts} if isinstance(shifts, str) else shifts
    shifts = {" > ".join(n.strip() for n in key.split(">")): v for key, v in shifts.items()}
    ids, notes = [event.id for event in events], list[str]()
    if EVERY in ids and EVERY in (*variation.levels, *variation.dependence):
        raise HraError(f"{EVERY} stands for every event, and is an id too. Rename that event.")
    linked = [*(e.id for e in events if e.dependence), *(c.name for c in assessed)]
    variable = [key for method in installed_methods().values() for key in method.variable()]
    _refuse_unknown(variation.levels.keys() - {EVERY}, ids)
    _refuse_unknown(variation.levels.get(EVERY, ()), variable)
    _refuse_unknown(shifts.keys() - {EVERY}, linked)
    _refuse_unknown(variation.heps, ids)
    floor = settings.floor if variation.floor is None else variation.floor
    joint_floor = settings.joint_floor if variation.joint_floor is None else variation.joint_floor
    heps, own = {}, dict(own)
    for event in events:
        with naming(event.id):
            event = _with_levels(event, variation.levels, notes)
        if event.dependence and (shift := shifts.get(event.id, shifts.get(EVERY))):
            event = event.model_copy(update={"dependence": _shifted(event.dependence, shift)})
            own[event.id] = replace(own[event.id], level=event.level)
            value = event.cited
            if value and value.final and (event.level is None or is_stuck(event, value)):
                notes.append(f"{event.id} keeps its dependence, which its cited value holds.")
        assessment, at = assess(event, floor), variation.percentile
        heps[event.id] = assessment.hep if at is None else assessment.distribution.percentile(at)
    heps |= variation.heps
    combinations = [
        _shifted_links(combination, shifts.get(combination.name, shifts.get(EVERY)))
        for combination in assessed
    ]
    joints = {
        combination.name: joint_hep(combination, heps, own, joint_floor, combinations).hep
        for combination in combinations
    }
    result = total(heps, combinations, own, joint_floor)
    return Varied(variation, heps, joints, result, tuple(notes))


def _refuse_unknown(names: Iterable[str], known: Sequence[str]) -> None:
    for name in sorted({*names}.difference(known)):
        raise HraError(f"There is nothing to vary under {name}. {choices(name, known)}")


def _shifted_links(combination: Combination, shift: Shift | None) -> Combination:
    if shift is None:
        return combination
    links = tuple(_shifted(link, shift) for link in combination.links)
    return combination.model_copy(update={"links": links})


def _shifted(link: Dependence, shift: Shift) -> Dependence:
    if link.level is None:
        return link
    if shift == "higher" or shift == "lower":
        place = LEVELS.index(link.level) + (1 if shift == "higher" else -1)
        shift = LEVELS[max(0, min(place, len(LEVELS) - 1))]
    return link.model_copy(update={"stated": shift})


def _with_levels(
    event: FailureEvent, levels: Mapping[str, Mapping[str, str]], notes: list[str]
) -> FailureEvent:
    """Those for `all` go to each worksheet of record that has such a field."""
    stated, for_all = levels.get(event.id, {}), levels.get(EVERY, {})
    for name in event.methods if stated or for_all else ():
        method, sheet = require_method(name), event.part(name)
        variable = list(method.variable(sheet)) if name == event.method else []
        changes = {key: level for key, level in for_all.items() if key in variable}
        if name == event.method:
            if unknown := [key for key in stated if key not in variable]:
                known = choices(unknown[0], variable) if variable else "Vary its HEP."
                raise HraError(f"its worksheet of record has no {unknown[0]} to vary. {known}")
            changes = {key: changes[key] for key in changes if key not in stated} | dict(stated)
        if changes:
            remarks: list[str] = []
            event = event.with_parts({name: method.varied(sheet, changes, remarks)})
            notes += (f"{event.id} {remark}" for remark in remarks)
        elif not variable and for_all.keys() & method.variable():
            why = "cannot be varied" if name == event.method else "is not of record"
            notes.append(f"{event.id} keeps its levels: its worksheet {why}.")
    return event

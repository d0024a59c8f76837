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
from hra.methods.derivation import Probability
from hra.methods.spar_h.multipliers import FACTORS, PARTS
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
            events = [each.strip() for each in name.split(">")]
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
                return ", ".join(f"{key} {text(each)}" for key, each in value.items())
            return f"{value:g}" if isinstance(value, float) else str(value)

        stated = self.model_dump(exclude_defaults=True).items()
        return (
            "; ".join(f"{key.replace('_', ' ')}: {text(v)}" for key, v in stated) or "as recorded"
        )


def read_variation(changes: Iterable[str], ids: Sequence[str]) -> Variation:
    """Each as `HFE-1=0.01`, `HFE-1.action_stress=extreme` or `percentile=95`."""
    stated: dict[str, Any] = {"heps": {}, "levels": {}}
    for key, _, value in (map(str.strip, each.partition("=")) for each in changes):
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
    ids, notes = [each.id for each in events], list[str]()
    if EVERY in ids and EVERY in (*variation.levels, *variation.dependence):
        raise HraError(f"{EVERY} stands for every event, and is an id too. Rename that event.")
    linked = [*(e.id for e in events if e.dependence), *(each.name for each in assessed)]
    for named, known in ((variation.levels, ids), (shifts, linked), (variation.heps, ids)):
        for name in named.keys() - {*known, *[EVERY] * (named is not variation.heps)}:
            raise HraError(f"There is nothing to vary under {name}. {choices(name, known)}")
    floor = settings.floor if variation.floor is None else variation.floor
    joint_floor = settings.joint_floor if variation.joint_floor is None else variation.joint_floor
    heps, own = {}, dict(own)
    for event in events:
        with naming(event.id):
            event = _with_levels(event, variation.levels, notes)
        if event.dependence and (shift := shifts.get(event.id, shifts.get(EVERY))):
            event = event.model_copy(update={"dependence": _shifted(event.dependence, shift)})
            own[event.id] = replace(own[event.id], level=event.level)
            value = event.value if event.method == "value" else None
            if value and value.final and (event.level is None or is_stuck(event, value)):
                notes.append(f"{event.id} keeps its dependence, which its cited value holds.")
        found = assess(event, floor)
        at = variation.percentile
        heps[event.id] = found.hep if at is None else found.distribution.percentile(at)
    heps |= variation.heps
    combinations = [
        each.model_copy(update={"links": tuple(_shifted(link, shift) for link in each.links)})
        if (shift := shifts.get(each.name, shifts.get(EVERY)))
        else each
        for each in assessed
    ]
    joints = {
        each.name: joint_hep(each, heps, own, joint_floor, combinations).hep
        for each in combinations
    }
    result = total(heps, combinations, own, joint_floor)
    return Varied(variation, heps, joints, result, tuple(notes))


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
    """A bare factor, as `stress`, stands for it in every part that the worksheet has."""
    own, sheet = levels.get(event.id, {}), event.spar_h
    if sheet is None or event.method != "spar_h" or sheet.power == "low":
        if own:
            raise HraError("its HEP of record comes from no worksheet at full power.")
        if sheet and EVERY in levels:
            why = "for low power" if sheet.power == "low" else "not of record"
            notes.append(f"{event.id} keeps its levels: its worksheet is {why}.")
        return event
    for key, level in (*levels.get(EVERY, {}).items(), *own.items()):
        parts = [part for part in sheet.parts if key in FACTORS or key.startswith(f"{part}_")]
        known = [*FACTORS, *(f"{part}_{factor}" for part in PARTS for factor in FACTORS)]
        if key not in known or (key in own and not parts):
            raise HraError(f"its worksheet has no {key}. {choices(key, known)}")
        for part in parts:
            sheet = sheet.with_level(part, key.removeprefix(f"{part}_"), level)
    if sheet != event.spar_h and (ruled := sheet.hep(rule=True)) != sheet.hep():
        notes.append(
            f"{event.id} keeps its policy of no rule for three negative factors. With the rule "
            f"its worksheet would give {ruled:.4g}."
        )
    return event.model_copy(update={"spar_h": sheet})

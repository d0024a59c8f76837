"""What-if cases on the whole register. They change nothing in it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from hra.base.errors import HraError, naming
from hra.base.names import choices, fold, listing
from hra.base.progress import counted_off
from hra.base.results import Shown
from hra.base.validation import validated
from hra.failures.assessed import AssessedEvents
from hra.failures.dependence import Combination, Dependence
from hra.failures.events import FailureEvent
from hra.failures.final_figures import is_stuck
from hra.failures.joint_figures import joints_in
from hra.failures.joints import Dependences
from hra.failures.kinds import EVERY, Shift, Variation
from hra.failures.quantifying import methods_under
from hra.methods.dependence_levels import LEVELS, Level
from hra.methods.registry import installed_methods, require_method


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
class Varied(Shown):
    """`total` is the PSA's result, if the study has its cut sets. It is approximate."""

    variation: Variation
    heps: dict[str, float]
    joints: dict[str, float]
    total: float | None
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"variation": self.variation.model_dump(exclude_defaults=True)}


# Of the dependences, and of the figures before any copy is raised with its parent.
Total = Callable[[Dependences, Mapping[str, float]], float]


def vary(variation: Variation, register: AssessedEvents, total: Total | None) -> Varied:
    """`total` gives the PSA's result for the HEPs, combinations, dependences and joint floor."""
    events, assessed, settings = register.events(), register.combinations(), register.settings
    shifts = variation.dependence
    shifts = {EVERY: shifts} if isinstance(shifts, str) else shifts
    shifts = {" > ".join(n.strip() for n in key.split(">")): v for key, v in shifts.items()}
    ids, notes = [event.id for event in events], list[str]()
    if EVERY in ids and EVERY in (*variation.levels, *variation.dependence):
        raise HraError(f"{EVERY} stands for every event, and is an id too. Rename that event.")
    linked = [*(e.id for e in events if e.dependence), *(c.name for c in assessed)]
    variable = variable_in(events)
    _refuse_unknown(variation.levels.keys() - {EVERY}, ids)
    _refuse_unknown(variation.levels.get(EVERY, ()), variable)
    _refuse_unknown(shifts.keys() - {EVERY}, linked)
    _refuse_unknown(variation.heps, ids)
    floor = settings.floor if variation.floor is None else variation.floor
    joint_floor = settings.joint_floor if variation.joint_floor is None else variation.joint_floor
    dependences, by_id = register.dependences(), {event.id: event for event in events}
    heps, own = {}, dict(dependences.own)
    for event in counted_off(events):
        with naming(event.id):
            event = with_levels(event, inherited_levels(event, variation.levels, by_id), notes)
        if event.dependence and (shift := shifts.get(event.id, shifts.get(EVERY))):
            event = event.model_copy(update={"dependence": _shifted(event.dependence, shift)})
            own[event.id] = replace(own[event.id], level=event.level)
            value = event.cited
            if value and value.final and (event.level is None or is_stuck(event, value)):
                notes.append(f"{event.id} keeps its dependence, which its cited value holds.")
        is_as_stored = floor == settings.floor and event == by_id[event.id]
        assessment = register.get(event.id) if is_as_stored else register.assess(event, floor)
        at = variation.percentile
        heps[event.id] = (
            assessment.own_hep if at is None else assessment.distribution.percentile(at)
        )
    heps |= variation.heps
    combinations = [_shifted_links(combination, shifts) for combination in assessed]
    screening = dependences.screening
    if screening and (shift := shifts.get(EVERY)):
        screening = screening.model_copy(update={"level": _moved(screening.level, shift)})
    varied = replace(
        dependences, own=own, assessed=combinations, screening=screening, floor=joint_floor
    )
    figures = varied.rules.figures | heps
    followed = varied.rules.followed(figures, varied.stated_levels)
    heps = {id_: followed[id_] for id_ in heps}
    worked = zip(combinations, joints_in(varied, combinations, figures), strict=True)
    joints = {combination.name: joint.hep for combination, joint in worked}
    result = total(varied, figures) if total else None
    if idle := [e.id for e in events if e.variant and e.variant.parent in variation.heps]:
        notes.append(f"The variants {listing(idle)} follow their parent's fields, and not its HEP.")
    return Varied(variation, heps, joints, result, tuple(notes))


def variable_in(events: Iterable[FailureEvent]) -> list[str]:
    """The fields of every method, and the factors that these events' worksheets have."""
    keys = [key for method in installed_methods().values() for key in method.variable()]
    for event in events:
        for name in event.worksheets:
            with suppress(HraError):
                keys += require_method(name).variable(event.part(name))
    return list(dict.fromkeys(keys))


def _refuse_unknown(names: Iterable[str], known: Sequence[str]) -> None:
    for name in sorted({*names}.difference(known)):
        raise HraError(f"There is nothing to vary under {name}. {choices(name, known)}")


def _shifted_links(combination: Combination, shifts: Mapping[str, Shift]) -> Combination:
    if (shift := shifts.get(combination.name, shifts.get(EVERY))) is None:
        return combination
    links = tuple(_shifted(link, shift) for link in combination.links)
    return combination.model_copy(update={"links": links})


def _shifted(link: Dependence, shift: Shift) -> Dependence:
    return link.model_copy(update={"stated": _moved(link.level, shift)}) if link.level else link


def _moved(level: Level, shift: Shift) -> Level:
    if shift == "higher" or shift == "lower":
        place = LEVELS.index(level) + (1 if shift == "higher" else -1)
        return LEVELS[max(0, min(place, len(LEVELS) - 1))]
    return shift


def inherited_levels(
    event: FailureEvent, levels: Mapping[str, Mapping[str, str]], by_id: Mapping[str, FailureEvent]
) -> Mapping[str, Mapping[str, str]]:
    """A variant takes its parent's changes too, but for those of its own fields."""
    if not event.variant or (parent := by_id.get(event.variant.parent)) is None:
        return levels
    theirs = inherited_levels(parent, levels, by_id).get(parent.id, {})
    if parent.method != event.method:
        return levels
    followed = {
        key: level
        for key, level in theirs.items()
        if not any(own == key or own.endswith(f"_{key}") for own in event.variant.own)
    }
    return {**levels, event.id: followed | dict(levels.get(event.id, {}))}


def with_levels(
    event: FailureEvent, levels: Mapping[str, Mapping[str, str]], notes: list[str]
) -> FailureEvent:
    """Those for `all` go to each worksheet of record that has such a field."""
    stated, for_all = levels.get(event.id, {}), levels.get(EVERY, {})
    if not (stated or for_all):
        return event
    in_use = methods_under(event, event.method)
    variables = {name: list(require_method(name).variable(event.part(name))) for name in in_use}
    every = [key for keys in variables.values() for key in keys]
    if unknown := [key for key in stated if key not in every]:
        known = choices(unknown[0], every) if every else "Vary its HEP."
        raise HraError(f"its worksheet of record has no {unknown[0]} to vary. {known}")
    wanted = {key: level for key, level in for_all.items() if key not in stated} | dict(stated)
    for name in event.methods:
        method, sheet, variable = require_method(name), event.part(name), variables.get(name, [])
        changes = {key: level for key, level in wanted.items() if key in variable}
        # A level of another method's factor of that name may mean something else.
        alike = {fold(f"{name}_{key}") for key in for_all if key not in variable}
        if kept := [key for key in variable if fold(key) in alike and key not in changes]:
            notes.append(f"{event.id} keeps its {listing(kept)}. To vary that, name it so.")
        if changes:
            remarks: list[str] = []
            event = event.with_parts({name: method.varied(sheet, changes, remarks)})
            notes += (f"{event.id} {remark}" for remark in remarks)
        elif not variable and for_all.keys() & {*method.variable(), *method.variable(sheet)}:
            why = "cannot be varied" if name in in_use else "is not of record"
            notes.append(f"{event.id} keeps its levels: its worksheet {why}.")
    return event

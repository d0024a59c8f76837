"""The register's events that have their figure from the PSA's basic events."""

import re
from collections.abc import Container, Sequence

from hra.base.names import listing
from hra.base.validation import validated
from hra.failures.assessed import AssessedEvents
from hra.failures.assessment import Assessment
from hra.failures.dependence import Dependence
from hra.failures.events import FailureEvent
from hra.failures.imported import is_imported, origin_of, origin_of_line, remembering
from hra.failures.psa_lines import BasicEvent, Conditions, is_same_figure
from hra.methods.cited import CitedValue
from hra.methods.dependence_levels import level_between
from hra.psa.carried import OUR_ENDING
from hra.psa.kinds import (
    BASIC_EVENTS,
    DISMISSAL,
    PSA_RULES,
    BasicEvents,
    looks_human,
    stored_descriptions,
    stored_lines,
)
from hra.store.kinds import THE_ONE
from hra.store.store import Change, Store

_OF_A_PSA = re.compile(r"\.(bei|xml) \(", re.IGNORECASE)


class Details:
    """What the study's PSA files say of its basic events, beside their probabilities."""

    def __init__(self, store: Store) -> None:
        self._texts, self._lines = stored_descriptions(store), stored_lines(store)
        self.after = {rule.added: rule.after for rule in reversed(store.read(PSA_RULES).theirs)}

    def filling(self, event: FailureEvent, suffixes: Container[str] | None = None) -> FailureEvent:
        """What the event leaves empty, from the files of these kinds, or else from all."""
        fields: dict[str, object] = {}
        suffixes = (".bed", ".bei", ".fay") if suffixes is None else suffixes
        if ".bed" in suffixes and not event.description:
            fields["description"] = self._texts.get(event.id, "")
        # The PSA's error factor is of the PSA's figure, and not of an analyst's own.
        is_theirs = is_imported(event) or not event.method
        if ".bei" in suffixes and is_theirs and not event.error_factor and event.id in self._lines:
            fields["error_factor"] = self._lines[event.id].error_factor
        if ".fay" in suffixes and (link := event.dependence) and not link.after:
            fields["dependence"] = link.model_copy(update={"after": self.after.get(event.id, "")})
        return event.with_parts({}, **fields)


def _citing(event: FailureEvent, basic: BasicEvents, is_final: bool = False) -> FailureEvent:
    """With the PSA's figure of record."""
    line = basic.events[event.id]
    cited = {"hep": line.probability, "source": origin_of_line(basic.source, line.conditions)}
    value = (vars(event.value) if event.value else {}) | cited
    if is_final:
        value["final"] = True
    return event.with_parts({"value": validated(CitedValue, value, event.id)}, method="value")


def cited_from_psa(store: Store, basic: BasicEvents, name: str) -> FailureEvent:
    """A dependent event's level is that which its probability and its parent's imply."""
    details = Details(store)
    link = Dependence() if details.after.get(name) else None
    for rule in store.read(PSA_RULES).theirs:
        if rule.added == name and rule.deleted in basic.events and not rule.also_deleted:
            heps = (basic.events[event].probability for event in (rule.deleted, name))
            if level := level_between(*heps):
                reason = f"its probability beside that of {rule.deleted}"
                link = Dependence(stated=level, reason=reason)
    event = validated(FailureEvent, {"id": name, "dependence": link, "psa": basic.events[name]})
    return details.filling(_citing(event, basic, is_final=bool(details.after.get(name))))


def is_from_other_psa(event: FailureEvent, origin: str) -> bool:
    """Whether it has, unchanged, the figure of a PSA's file other than that of this origin."""
    value = None if event.as_imported else event.cited
    return value is not None and origin not in value.source and bool(_OF_A_PSA.search(value.source))


def _with_line(old: FailureEvent, new: FailureEvent, line: BasicEvent) -> FailureEvent:
    """An error factor that came with the PSA's line goes with it."""
    came_with_it = old.error_factor == (old.psa and old.psa.error_factor)
    error_factor = line.error_factor if came_with_it else old.error_factor
    return remembering(old, new.with_parts({}, psa=line, error_factor=error_factor))


def replace_basic_events(
    store: Store, failures: AssessedEvents, change: Change, basic: BasicEvents, takes_figures: bool
) -> list[str]:
    """An event whose figure is as it was takes its new line. With `takes_figures`, one that has an
    earlier file's figure takes the new one. Any other keeps what it has. Returns notes."""
    register, differing, notes = failures.all(), [], []
    change.put(BASIC_EVENTS, THE_ONE, basic)
    for assessment in register:
        event, line = assessment.event, basic.events.get(assessment.id)
        if line is None or assessment.of_record is None:
            continue
        if event.variant:
            if not is_same_figure(assessment.hep, line.probability):
                differing.append(event.id)
            continue
        if is_imported(event) and is_same_figure(_imported_figure(assessment), line.probability):
            event = _with_line(event, event, line) if event.psa != line else event
        elif takes_figures and is_from_other_psa(event, origin_of(basic.source)):
            event = _with_line(event, _citing(event, basic), line)
        elif not (
            is_same_figure(assessment.hep, line.probability) or _is_of_other_type(assessment, basic)
        ):
            differing.append(event.id)
        failures.stored.save(change, event)
    if differing:
        notes.append(f"The register keeps its own HEP for {listing(differing)}.")
    decided = {*failures.ids(), *store.keys(DISMISSAL)}
    decided.update(filter(OUR_ENDING.search, basic.events))
    if count := sum(looks_human(name, "") and name not in decided for name in basic.events):
        notes.append(
            f"{count:,} more basic events are named like human actions. "
            "Not all are: confirm those that are, to bring them into the register."
        )
    return notes


def follow_conditions(
    store: Store, failures: AssessedEvents, change: Change, conditions: Conditions
) -> list[str]:
    """The basic events take the lines for those conditions, and so does every event that still has
    the PSA's figure for others. Returns notes."""
    if (stored := store.get(BASIC_EVENTS, THE_ONE)) is None:
        return []
    basic, notes = stored.under(conditions), []
    register = failures.all() if basic.by_model_type else []
    change.put(BASIC_EVENTS, THE_ONE, basic)
    for assessment in register:
        if _is_of_other_type(assessment, basic):
            event, line = assessment.event, basic.events[assessment.id]
            is_final = event.cited is None and bool(event.dependence or event.timeline)
            failures.stored.save(change, _with_line(event, _citing(event, basic, is_final), line))
            notes.append(
                f"{event.id} takes the PSA's {line.probability:.4g} for {line.conditions}, "
                f"in place of {_imported_figure(assessment):.4g}."
            )
    return notes


def unmatched_worksheets(events: Sequence[FailureEvent], conditions: Conditions) -> list[str]:
    """A note, if worksheets were read before the cut sets said which of each event's it is."""
    origins = {event.spar_h.origin for event in events if event.spar_h and event.spar_h.origin}
    named = {origin.partition("…), ")[2] or str(Conditions()) for origin in origins}
    if named <= {str(conditions)}:
        return []
    return [f"If the .BEH file has worksheets for {conditions}, import it again to take those."]


def _imported_figure(assessment: Assessment) -> float:
    cited = assessment.event.cited
    return cited.mean if cited else assessment.hep


def _is_of_other_type(assessment: Assessment, basic: BasicEvents) -> bool:
    """Whether its figure is the PSA's own, but for another model type than the cut sets'."""
    if not (assessment.of_record and is_imported(assessment.event)) or assessment.event.variant:
        return False
    lines, figure = (basic.by_model_type or {}).get(assessment.id, ()), _imported_figure(assessment)
    fitting = [line for line in lines if is_same_figure(figure, line.probability)]
    return bool(fitting) and basic.events[assessment.id] not in fitting

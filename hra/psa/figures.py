"""The register's events that have their figure from the PSA's basic events."""

from collections.abc import Sequence

from hra.base.names import listing
from hra.failures.assessment import Assessment
from hra.failures.events import FailureEvent
from hra.failures.fields import from_fields, line_text, to_fields
from hra.failures.imported import is_imported, origin_of, origin_of_line, remembering
from hra.failures.psa_documents import (
    BasicEvent,
    BasicEvents,
    Conditions,
    is_same_figure,
    looks_human,
)
from hra.failures.register import Failures, substitutions
from hra.methods.dependence_levels import level_between
from hra.psa.kinds import BASIC_EVENTS, DESCRIPTIONS, DISMISSAL
from hra.store.kinds import THE_ONE
from hra.store.store import Change, Store


def psa_fields(store: Store, names: Sequence[str]) -> dict[str, dict[str, str]]:
    """What the imported PSA files say of these basic events, beside their probabilities."""
    basic, texts = store.get(BASIC_EVENTS, THE_ONE), store.get(DESCRIPTIONS, THE_ONE)
    rules = substitutions(store)
    fields: dict[str, dict[str, str]] = {name: {} for name in names}
    for name, own in fields.items():
        own["description"] = texts.texts.get(name, "") if texts else ""
        if basic and name in basic.events and (factor := basic.events[name].error_factor):
            own["error_factor"] = repr(factor)
        own["after"] = next((rule.after for rule in rules if rule.added == name), "")
    return {name: {k: v for k, v in own.items() if v} for name, own in fields.items()}


def _figure_of(basic: BasicEvents, name: str) -> dict[str, str]:
    line = basic.events[name]
    source = origin_of_line(basic.source, line.conditions)
    return {"value": repr(line.probability), "source": source, "psa_line": line_text(line)}


def cited_from_psa(store: Store, basic: BasicEvents, name: str) -> dict[str, str]:
    """A dependent event's level is that which its probability and its parent's imply."""
    fields = _figure_of(basic, name)
    rules = substitutions(store)
    for rule in (each for each in rules if each.added == name and each.deleted in basic.events):
        level = level_between(*(basic.events[n].probability for n in (rule.deleted, name)))
        why = f"its probability beside that of {rule.deleted}"
        fields |= {"dependence": level, "dependence_reason": why} if level else {}
    fields |= psa_fields(store, [name])[name]
    return fields | ({"final": "yes"} if "after" in fields else {})


def is_from_other_psa(event: FailureEvent, origin: str) -> bool:
    """Whether its figure is that of another .BEI file than the one of this origin, unchanged."""
    value = event.value if event.method == "value" and not event.as_imported else None
    return value is not None and origin not in value.source and ".bei (" in value.source.lower()


def _with_fields(event: FailureEvent, line: BasicEvent, fields: dict[str, str]) -> FailureEvent:
    """An error factor that came with the PSA's line goes with it."""
    fields = to_fields(event) | fields | {"psa_line": line_text(line)}
    if event.error_factor == (event.psa and event.psa.error_factor):
        fields["error_factor"] = repr(line.error_factor) if line.error_factor else ""
    return remembering(event, from_fields(event.id, fields))


def replace_basic_events(
    store: Store, failures: Failures, change: Change, basic: BasicEvents, takes_figures: bool
) -> list[str]:
    """An event whose figure is as it was takes its new line. With `takes_figures`, one that has an
    earlier file's figure takes the new one. Any other keeps what it has. Returns notes."""
    register, differing, notes = failures.all(), [], []
    change.put(BASIC_EVENTS, THE_ONE, basic)
    for each in (each for each in register if each.of_record and each.id in basic.events):
        event, line = each.event, basic.events[each.id]
        if is_imported(event) and is_same_figure(_imported_figure(each), line.probability):
            event = _with_fields(event, line, {}) if event.psa != line else event
        elif takes_figures and is_from_other_psa(event, origin_of(basic.source)):
            event = _with_fields(event, line, _figure_of(basic, each.id))
        elif not (is_same_figure(each.hep, line.probability) or _is_of_other_type(each, basic)):
            differing.append(each.id)
        failures.stored.save(change, event)
    if differing:
        notes.append(f"The register keeps its own HEP for {listing(differing)}.")
    decided = {*failures.ids(), *store.keys(DISMISSAL)}
    if count := sum(looks_human(name, "") and name not in decided for name in basic.events):
        notes.append(
            f"{count:,} more basic events are named like human actions. Not all are: confirm "
            "those that are, to bring them into the register."
        )
    return notes


def follow_conditions(
    store: Store, failures: Failures, change: Change, conditions: Conditions
) -> list[str]:
    """The basic events take the lines for those conditions, and so does every event that still has
    the PSA's figure for others. Returns notes."""
    if (stored := store.get(BASIC_EVENTS, THE_ONE)) is None:
        return []
    basic, notes = stored.under(conditions), []
    register = failures.all() if basic.by_model_type else []
    change.put(BASIC_EVENTS, THE_ONE, basic)
    for each in (each for each in register if _is_of_other_type(each, basic)):
        line, event = basic.events[each.id], each.event
        fields = _figure_of(basic, each.id) | {"method": "value"}
        if event.method != "value" and (event.dependence or event.timeline):
            fields["final"] = "yes"
        failures.stored.save(change, _with_fields(event, line, fields))
        notes.append(
            f"{each.id} takes the PSA's {line.probability:.4g} for {line.conditions}, in place of "
            f"{_imported_figure(each):.4g}."
        )
    return notes


def unmatched_worksheets(events: Sequence[FailureEvent], conditions: Conditions) -> list[str]:
    """A note, if worksheets were read before the cut sets said which of each event's it is."""
    origins = {each.spar_h.origin for each in events if each.spar_h and each.spar_h.origin}
    named = {origin.partition("…), ")[2] or str(Conditions()) for origin in origins}
    if named <= {str(conditions)}:
        return []
    return [f"If the .BEH file has worksheets for {conditions}, import it again to take those."]


def _imported_figure(assessment: Assessment) -> float:
    event = assessment.event
    return event.value.mean if event.value and event.method == "value" else assessment.hep


def _is_of_other_type(assessment: Assessment, basic: BasicEvents) -> bool:
    """Whether its figure is the PSA's own, but for another model type than the cut sets'."""
    if not (assessment.of_record and is_imported(assessment.event)):
        return False
    lines, figure = (basic.by_model_type or {}).get(assessment.id, ()), _imported_figure(assessment)
    fitting = [line for line in lines if is_same_figure(figure, line.probability)]
    return bool(fitting) and basic.events[assessment.id] not in fitting

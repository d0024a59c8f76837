"""What a file says of an event, put together with what the register has for it."""

from collections.abc import Collection, Mapping

from hra.base.validation import validated
from hra.failures.assessed import AssessedEvents
from hra.failures.events import OWN_PARTS, FailureEvent
from hra.failures.fields import parts_by_field, to_fields, with_texts
from hra.failures.imported import is_origin
from hra.failures.psa_lines import is_same_figure
from hra.methods.cited import CitedValue
from hra.methods.spar_h.multipliers import NOMINAL
from hra.methods.spar_h.spelling import LEVEL_KEYS
from hra.psa.mard import ImportedWorksheet


def with_row(event: FailureEvent, texts: Mapping[str, str], origin: str) -> FailureEvent:
    """Each part that the row fills in takes the place of the event's."""
    parts = {parts_by_field()[key] for key in texts.keys() - {"source"}} - OWN_PARTS.keys()
    if "value" in texts:
        texts = {"source": origin, **texts}
    elif event.value is None:
        # Without a value, the source is that of the figure under HEP.
        texts = {key: text for key, text in texts.items() if key != "source"}
    return _with_reasons(event, with_texts(event, texts, afresh=parts), texts)


def with_worksheet(event: FailureEvent, imported: ImportedWorksheet) -> FailureEvent:
    sheet = imported.sheet
    if event.spar_h and event.spar_h.rule:
        sheet = sheet.model_copy(update={"rule": True})
    parts: dict[str, object] = {"spar_h": sheet, "dependence": imported.link or event.dependence}
    if stands_in(event):
        parts["value"] = None
    return _with_reasons(event, event.with_parts(parts), LEVEL_KEYS)


def stands_in(event: FailureEvent) -> bool:
    """Whether its figure is a file's, and so gives way to a worksheet from the PSA."""
    return event.cited is not None and is_origin(event.cited.source)


def _with_reasons(old: FailureEvent, new: FailureEvent, given: Collection[str]) -> FailureEvent:
    """A reason given here stays while its level does, and so does what a dependence is on."""
    before, after = to_fields(old), to_fields(new)
    parts = new.spar_h.parts if new.spar_h else {}
    rated = (key for key, (part, _) in LEVEL_KEYS.items() if part in parts and key in given)
    levels = dict.fromkeys(rated, NOMINAL) | after
    kept = {}
    for key, text in before.items():
        level = key.removesuffix("_reason")
        is_same_level = level != key and before.get(level) == levels.get(level)
        if is_same_level or (key in ("after", "position") and "dependence" in after):
            kept[key] = text
    return with_texts(new, {key: text for key, text in kept.items() if key not in after})


def giving(event: FailureEvent, hep: float, register: AssessedEvents) -> FailureEvent | None:
    """The event, if it has that HEP: by its worksheet's own policy on the rule, or by the other."""
    options = [event]
    if sheet := event.spar_h:
        other_policy = sheet.model_copy(update={"rule": not sheet.rule})
        options.append(event.with_parts({"spar_h": other_policy}))
    for option in options:
        estimates = (register.assess(option, floor).of_record for floor in (None, 0.0))
        if any(estimate and is_same_figure(estimate.hep, hep) for estimate in estimates):
            return option
    return None


def citing(event: FailureEvent, hep: float, source: str) -> FailureEvent:
    """With that HEP of record, as a cited value that holds the event's time and dependence."""
    is_final = bool(event.dependence or event.timeline)
    value = validated(CitedValue, {"hep": hep, "source": source, "final": is_final}, event.id)
    return event.with_parts({"value": value}, method="value")

"""A change of an event by its fields, and what no change may leave in one."""

from collections.abc import Callable, Iterator, Mapping

from hra.base.errors import HraError, naming
from hra.base.names import listing
from hra.failures import time_levels
from hra.failures.assessment import Assessment
from hra.failures.events import FailureEvent, blank_event
from hra.failures.fields import fields_of, part_of, spelling_of, to_fields, with_texts
from hra.failures.imported import HELD, remembering
from hra.failures.quantifying import methods_under
from hra.methods.protocol import Lookup
from hra.methods.registry import is_own, is_plugin


def edited(
    id_: str, old: FailureEvent | None, texts: Mapping[str, str], only_network: Callable[[], str]
) -> FailureEvent:
    """Only a text that differs from the event's changes it. A new level loses its old reason."""
    before = to_fields(old) if old else {}
    typed = {key: text for key, text in texts.items() if text != before.get(key, "")}
    reasons = [spelling_of(part_of(key) or key).reason_of(key) for key in typed]
    typed |= {key: "" for key in before if key in reasons and key not in texts}
    network = {key: typed.get(key, before.get(key)) for key in fields_of("network")}
    if any(network.values()) and not network["network"]:
        typed["network"] = before.get("network") or only_network()
    event = old or blank_event(id_.strip())
    with naming(event.id):
        event = remembering(old, with_texts(event, typed), stated=texts)
        _refuse_dropped(event, typed)
    return event if "time_reason" in texts else time_levels.without_stale_reason(old, event)


def _refuse_dropped(event: FailureEvent, typed: Mapping[str, str]) -> None:
    """Of the fields that hra keeps in step itself: none that was typed may fall away."""
    for key in (*HELD, "as_imported"):
        if typed.get(key) and key not in to_fields(event):
            lacks = "its value is not final. Set final to yes"
            if key not in HELD:
                lacks = "hra fills that in itself. Change an imported field"
            raise HraError(f"{key} would not be used, as {lacks}, or leave {key} out.")


def differences(old: FailureEvent | None, new: FailureEvent) -> dict[str, str]:
    """The new text of each field that has changed."""
    before, after = to_fields(old) if old else {}, to_fields(new)
    keys = (key for key in before | after if before.get(key) != after.get(key))
    return {key: after.get(key, "") for key in keys if key != "as_imported"}


def summary(old: FailureEvent | None, new: FailureEvent) -> str:
    if old is None:
        return f"Add the failure event {new.id}"
    changes = (
        f"{key} {listing([' '.join(text.split()) or 'cleared'], width=30)}"
        for key, text in differences(old, new).items()
    )
    return f"Change the failure event {new.id}: {listing(changes, 6)}"


def refuse_missing(old: Assessment | None, new: Assessment) -> None:
    """What an import left without its reason may stay so, until it is changed."""
    missing = new.missing()
    if old:
        known, changed = old.missing(), differences(old.event, new.event)
        # Of a method that gave no figure, nobody could tell what it lacked.
        unknown = old.problems.keys() - old.figures.keys()
        added = [field for field in new.missing(without=unknown) if field not in known]
        missing = [f for f in missing if f in added or {f, f.removesuffix("_reason")} & {*changed}]
    if missing:
        raise HraError(missing_text(new.id, missing))


def missing_text(id_: str, missing: list[str]) -> str:
    return f"{id_} needs {listing(missing)}. A reviewer will ask for that."


def refuse_slips(assessment: Assessment, study: Lookup) -> None:
    """In a file. A worksheet may wait for a network, a judgment or a method that is yet to come."""
    event = assessment.event
    for name, problem in assessment.problems.items():
        if name and not is_plugin(name) and not _waits(event, name, study):
            raise HraError(f"{event.id}: {problem}")


def _waits(event: FailureEvent, method: str, study: Lookup) -> bool:
    under = methods_under(event, method)
    if "network" in under or any(map(is_plugin, under)):
        return True
    try:
        if any(name in under for name, _, _ in event.followers()):
            study.network(event.network.network if event.network else None)
        if "slim" in under:
            study.judgment(event.part("slim").judgment)
        for name in filter(is_own, under):
            study.definition(name)
    except HraError:
        return True
    return False


def faults(assessment: Assessment) -> Iterator[str]:
    """Neither an edit nor a merge may bring in one of these."""
    event = assessment.event
    if event.dependence and event.dependence.after == event.id:
        yield f"{event.id} cannot come after itself. Name the error before it."
    yield from (f"{event.id}: {text}" for name, text in assessment.problems.items() if name)
    yield from time_levels.unearned(event)

"""When a failure event is renamed, what the study holds about it follows."""

from hra.failures.kinds import COMBINATION, VARIATION
from hra.failures.stored_events import StoredEvents
from hra.psa.names import psa_names, rename_in_psa
from hra.store.store import Change, Store


def follow_new_id(
    store: Store, events: StoredEvents, change: Change, old: str, new: str
) -> list[str]:
    """Returns what the analyst should know of it."""

    def renamed(ids: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(new if id_ == old else id_ for id_ in ids)

    for event in events.all():
        if (link := event.dependence) and old in (link.after, *link.earlier):
            after = new if link.after == old else ", ".join(renamed(link.earlier))
            link = link.model_copy(update={"after": after})
            events.save(change, event.model_copy(update={"dependence": link}))
    for key, combination in store.all(COMBINATION).items():
        if old in combination.events:
            moved = combination.model_copy(update={"events": renamed(combination.events)})
            change.delete(COMBINATION, key)
            change.put(COMBINATION, moved.key, moved)
    for name, variation in store.all(VARIATION).items():
        change.put(VARIATION, name, variation.renamed(old, new))
    return _follow_in_psa(store, change, old, new)


def _follow_in_psa(store: Store, change: Change, old: str, new: str) -> list[str]:
    """The cut sets follow the event, unless its new id is that of another of their events."""
    if old not in (names := psa_names(store)):
        return []
    if new.upper() in {name.upper() for name in names - {old}}:
        return [f"It now stands for the PSA's {new}. The cut sets take the PSA's figure for {old}."]
    rename_in_psa(store, change, {old: new})
    return [
        f"The study's cut sets now say {new} too. The PSA itself still says {old}: rename it there "
        "before you load an export."
    ]

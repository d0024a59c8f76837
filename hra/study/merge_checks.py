"""Two sets of changes can each be sound, and not together."""

from hra.evidence.attached import with_attached
from hra.network.networks import Networks
from hra.psa.register import Failures
from hra.ratings.reports import Reports
from hra.store.store import Store


def register_of(store: Store) -> Failures:
    return Failures(store, Reports(store), Networks(store, with_attached))


def contradictions(store: Store) -> list[str]:
    """What no edit would have let in, or would leave someone's work without effect."""
    declared = (kind.contradictions for kind in store.declared.kinds.values())
    in_register = register_of(store).contradictions()
    return [*in_register, *(text for find in declared if find for text in find(store))]


def loose_ends(store: Store) -> list[str]:
    """What an edit lets in too, and tells of."""
    networks = Networks(store, with_attached)
    return [
        *(f"{name}: {text}" for name in networks.names() for text in networks.loose_ends(name)),
        *(f"{id_} has no HEP. {why}" for id_, why in register_of(store).without_hep().items()),
    ]

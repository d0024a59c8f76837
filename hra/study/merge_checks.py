"""Two sets of changes can each be sound, and not together."""

from collections import Counter
from collections.abc import Iterator

from hra.base.errors import HraError
from hra.base.names import listing
from hra.evidence.attached import with_attached
from hra.failures.kinds import VARIATION
from hra.failures.register import Failures
from hra.network.networks import Networks
from hra.psa.kinds import DISMISSAL
from hra.ratings.reports import Reports
from hra.store.store import Store


def register_of(store: Store) -> Failures:
    return Failures(store, Reports(store), Networks(store, with_attached))


def contradictions(store: Store) -> list[str]:
    """What no edit would have let in, or would leave someone's work without effect."""
    declared = (kind.contradictions for kind in store.declared.kinds.values())
    return [*_in_register(store), *(text for find in declared if find for text in find(store))]


def _in_register(store: Store) -> Iterator[str]:
    failures = register_of(store)
    ids = set(failures.ids())
    spellings = Counter(map(str.casefold, ids))
    if twins := sorted(each for each in ids if spellings[each.casefold()] > 1):
        yield f"The register has one id in several spellings: {listing(twins)}."
    for id_ in sorted(ids.intersection(store.keys(DISMISSAL))):
        yield f"{id_} is in the register, and dismissed as no human action."
    users = {f"The combination {each.name}": set(each.events) for each in failures.combinations()}
    for event in failures.events():
        if event.dependence and event.dependence.after not in ("", *ids):
            users[f"The dependence of {event.id}"] = set(event.dependence.after.split(", "))
    for name, variation in store.all(VARIATION).items():
        users[f"The variation {name}"] = {*variation.heps, *variation.levels} - {"all"}
    for user, named in users.items():
        for id_ in sorted(named - ids):
            yield f"{user} names {id_}, which is not in the register."
    try:
        failures.check_links()
    except HraError as error:
        yield str(error)


def loose_ends(store: Store) -> list[str]:
    """What an edit lets in too, and tells of."""
    networks = Networks(store, with_attached)
    return [
        *(f"{name}: {text}" for name in networks.names() for text in networks.loose_ends(name)),
        *(f"{id_} has no HEP. {why}" for id_, why in register_of(store).without_hep().items()),
    ]

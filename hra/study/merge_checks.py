"""Two sets of changes can each be sound, and not together."""

from collections import Counter
from collections.abc import Iterator

from hra.base.errors import HraError
from hra.base.names import listing
from hra.evidence.attached import with_attached
from hra.evidence.kinds import ATTACHMENT
from hra.failures.kinds import FAILURE, VARIATION
from hra.failures.register import Failures
from hra.network.kinds import NETWORK, QUESTION
from hra.network.networks import Networks
from hra.psa.kinds import DISMISSAL
from hra.ratings.reports import Reports
from hra.store.store import Store
from hra.weights.kinds import COMPARISONS


def register_of(store: Store) -> Failures:
    return Failures(store, Reports(store), Networks(store, with_attached))


def contradictions(store: Store) -> list[str]:
    """What no edit would have let in, or would leave someone's work without effect."""
    return [*_in_register(store), *_in_networks(store)]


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


def _in_networks(store: Store) -> Iterator[str]:
    networks, specs = Networks(store, with_attached), store.all(NETWORK)
    needed = {
        f"The failure event {each.id}": (use.network, use.node)
        for each in store.all(FAILURE).values()
        if (use := each.network)
    }
    for name in store.scopes(ATTACHMENT):
        for key, each in store.all(ATTACHMENT, name).items():
            needed[f"The evidence {key} on {name}"] = name, each.node
    for user, (name, node) in needed.items():
        if name not in specs or node not in specs[name].nodes:
            yield f"{user} needs the node {node} of the network {name}, which is not there."
    for name in sorted({*store.keys(QUESTION)} - specs.keys()):
        yield f"An analysis needs the network {name}, which is not there."
    used = {judgment for name in specs for judgment in networks.judgments_of(name)}
    answered = store.scopes(COMPARISONS).keys()
    for judgment in sorted(answered - used):
        yield f"No table uses the judgment {judgment}."
    for judgment in sorted(used - answered):
        yield f"A table uses the judgment {judgment}, which has no answers."


def loose_ends(store: Store) -> list[str]:
    """What an edit lets in too, and tells of."""
    networks = Networks(store, with_attached)
    return [
        *(f"{name}: {text}" for name in networks.names() for text in networks.loose_ends(name)),
        *(f"{id_} has no HEP. {why}" for id_, why in register_of(store).without_hep().items()),
    ]

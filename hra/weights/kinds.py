"""The documents that a study keeps of its judgments."""

from hra.store.store import Kind, Past, Store
from hra.weights.comparisons import Comparisons, Expert
from hra.weights.hierarchy import Setup
from hra.weights.judgment import Acceptance, Judgment

COMPARISONS = Kind("comparisons", Comparisons)
ACCEPTANCE = Kind("acceptance", Acceptance)
SETUP = Kind("judgment setup", Setup)
EXPERT = Kind("expert", Expert)


def stored_judgment(
    store: Store | Past, name: str, items: tuple[str, ...] | None = None
) -> Judgment:
    panel = tuple(
        filter(None, (store.get(COMPARISONS, e, name) for e in store.keys(COMPARISONS, name)))
    )
    setup, experts = store.get(SETUP, name) or Setup(), store.all(EXPERT)
    named = (item for each in panel for item in each.items if item not in setup.groups)
    trust = {each.expert: experts[each.expert].weight for each in panel if each.expert in experts}
    return Judgment(
        name, items or tuple(dict.fromkeys(named)), panel, store.get(ACCEPTANCE, name), setup, trust
    )

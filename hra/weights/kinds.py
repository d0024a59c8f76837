"""The documents that a study keeps of its judgments."""

from hra.store.reads import Part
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
    answers = (store.get(COMPARISONS, expert, name) for expert in store.keys(COMPARISONS, name))
    panel, setup = tuple(filter(None, answers)), store.get(SETUP, name) or Setup()
    named = (item for each in panel for item in each.items if item not in setup.groups)
    experts = {each.expert: store.get(EXPERT, each.expert) for each in panel}
    trust = {who: expert.weight for who, expert in experts.items() if expert}
    return Judgment(
        name, items or tuple(dict.fromkeys(named)), panel, store.get(ACCEPTANCE, name), setup, trust
    )


JUDGMENT = Part("the judgment {}", stored_judgment, lambda judgment: judgment.fingerprint)

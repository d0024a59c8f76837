"""The documents that a study keeps of its judgments."""

from collections.abc import Iterator

from hra.base.records import Record
from hra.store.causes import from_to
from hra.store.history import Past
from hra.store.kinds import Kind
from hra.store.merging import Versions
from hra.store.reads import Part
from hra.store.store import Store
from hra.weights.comparisons import Comparison, Comparisons, Expert
from hra.weights.hierarchy import Setup
from hra.weights.judgment import Acceptance, Judgment
from hra.weights.scale import ratio_text


def _answers(comparisons: Comparisons | None) -> dict[str, Comparison]:
    pairs = comparisons.pairs if comparisons else ()
    return {" and ".join(sorted((pair.a, pair.b))): pair for pair in pairs}


def _merge_comparisons(versions: Versions[Comparisons]) -> None:
    """Answers to different pairs are one expert's. Two answers to one pair may be two experts'."""
    if not (versions.clashes and versions.theirs):
        versions.merge_whole()
        return
    ours, theirs, merge = versions.ours, versions.theirs, versions.merge
    was, here, there = map(_answers, (versions.base, ours, theirs))
    is_answered_twice = any(
        here.get(pair) != was.get(pair) != there.get(pair) != here.get(pair)
        for pair in here | there
    )
    _, judgment, expert = versions.address
    is_apart_already = merge.store.hash(versions.kind, merge.apart(expert), judgment)
    is_one_expert = not is_answered_twice or merge.conflicts in ("copy", "here")
    if ours and set(ours.items) == set(theirs.items) and is_one_expert and not is_apart_already:
        merged = {
            "pairs": tuple(filter(None, versions.merged_parts([was, here, there]).values())),
            "remarks": tuple(dict.fromkeys(ours.remarks + theirs.remarks)),
            "synthetic": ours.synthetic or theirs.synthetic,
        }
        versions.put(ours.model_copy(update=merged))
    else:
        expert = versions.put_apart(theirs, "expert")
        versions.note(f"The {versions.name} were changed in both. The copy's are now by {expert}.")


def _other_answers(old: Comparisons | None, new: Comparisons | None) -> Iterator[str]:
    for pair in (_answers(old) | _answers(new)).values():
        values = (answers and answers.value(pair.a, pair.b) for answers in (old, new))
        before, after = (ratio_text(value) if value else None for value in values)
        if before != after:
            yield from_to(f"{pair.a} over {pair.b}", before, after)


class Topic(Record):
    """What a judgment compares, where that is not the parents of a node."""

    items: tuple[str, ...]


TOPIC = Kind("judgment topic", Topic)
COMPARISONS = Kind(
    "comparisons",
    Comparisons,
    subject=lambda address: f"answers of {address.key} in the judgment {address.scope}",
    changes=_other_answers,
    synthetic="judgments",
    merge=_merge_comparisons,
)
ACCEPTANCE = Kind("acceptance", Acceptance)
SETUP = Kind("judgment setup", Setup)
EXPERT = Kind("expert", Expert)


def stored_judgment(
    store: Store | Past, name: str, items: tuple[str, ...] | None = None
) -> Judgment:
    stored = (store.get(COMPARISONS, expert, name) for expert in store.keys(COMPARISONS, name))
    panel, setup = tuple(filter(None, stored)), store.get(SETUP, name) or Setup()
    named = (item for answers in panel for item in answers.items if item not in setup.groups)
    experts = {answers.expert: store.get(EXPERT, answers.expert) for answers in panel}
    trust = {who: expert.weight for who, expert in experts.items() if expert}
    return Judgment(
        name, items or tuple(dict.fromkeys(named)), panel, store.get(ACCEPTANCE, name), setup, trust
    )


JUDGMENT = Part("the judgment {}", stored_judgment, lambda judgment: judgment.fingerprint)

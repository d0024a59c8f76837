"""The analyses of HEPs and of the PSA's total that a study keeps for its report."""

from collections.abc import Callable
from typing import Any

from hra.analyses.requests import Request, StoredRequest
from hra.analyses.signed import HEP
from hra.base.records import Record
from hra.failures.kinds import FAILURE
from hra.network.renaming import NodeRenaming, renamed_request
from hra.store.inputs import Result
from hra.store.kinds import Address, Kind
from hra.store.merging import Versions


class Asked(Record):
    """With one of `networks`, its request names nodes alone. With several, as NETWORK/NODE."""

    request: StoredRequest
    networks: tuple[str, ...]


class Questions(Record):
    asked: tuple[Asked, ...] = ()


def _with_names(request: Request, name_of: Callable[[str], str]) -> Request:
    """With each name of a node, an input or a factor put through that."""

    def keys(stated: Any) -> Any:
        return {name_of(k): v for k, v in stated.items()} if isinstance(stated, dict) else stated

    changes = {
        "evidence": keys(request.evidence),
        "vary": keys(request.vary),
        "nodes": request.nodes and tuple(map(name_of, request.nodes)),
        "scenarios": request.scenarios and {n: keys(s) for n, s in request.scenarios.items()},
    }
    return request.model_copy(update=changes)


def _follow_node(questions: Questions, edit: NodeRenaming) -> Questions:
    def followed(asked: Asked) -> Asked:
        if edit.network not in asked.networks:
            return asked
        # The network's own names are bared for the renaming, and all others hidden from it.
        prefix, hidden = f"{edit.network}/" if len(asked.networks) > 1 else "", "\0"

        def bared(name: str) -> str:
            is_own = name.startswith(prefix) or ".compare." in name
            is_events = name.endswith(".hep") or ".fails." in name
            return name.removeprefix(prefix) if is_own and not is_events else hidden + name

        def restored(name: str) -> str:
            is_own = not (name.startswith(hidden) or ".compare." in name)
            return prefix + name if is_own else name.removeprefix(hidden)

        bare = _with_names(asked.request, bared).model_copy(update={"target": None})
        renamed = _with_names(renamed_request(bare, edit.renaming, edit.arcs), restored)
        request = renamed.model_copy(update={"target": asked.request.target})
        return asked.model_copy(update={"request": request})

    return Questions(asked=tuple(map(followed, questions.asked)))


def _with_event(request: Request, old: str, new: str) -> Request:
    def name_of(name: str) -> str:
        is_own = old in (name.rpartition(".")[0], name.rpartition(".fails.")[0])
        return new + name.removeprefix(old) if is_own else name

    target = HEP + new if request.target == HEP + old else request.target
    return _with_names(request, name_of).model_copy(update={"target": target})


def _follow_event(questions: Questions, old: str, new: str) -> Questions:
    return Questions(
        asked=tuple(
            asked.model_copy(update={"request": _with_event(asked.request, old, new)})
            for asked in questions.asked
        )
    )


def _without_event(questions: Questions, gone: Address) -> Questions:
    if gone.kind != FAILURE.name:
        return questions
    kept = (a for a in questions.asked if _with_event(a.request, gone.key, "") == a.request)
    return Questions(asked=tuple(kept))


def _merge(versions: Versions[Questions]) -> None:
    """What either side added is kept, and what either took out goes."""
    if not (versions.clashes and versions.ours and versions.theirs):
        versions.merge_whole()
        return
    base, ours, theirs = (versions.base or Questions()).asked, versions.ours, versions.theirs
    kept = (asked for asked in ours.asked if asked in theirs.asked or asked not in base)
    added = (asked for asked in theirs.asked if asked not in (*base, *ours.asked))
    versions.put(Questions(asked=(*kept, *added)))


QUESTIONS: Kind[Questions] = Kind(
    "analyses of HEPs",
    Questions,
    follows_node=_follow_node,
    follows_event=_follow_event,
    follows_removal=_without_event,
    merge=_merge,
)
ANSWERS = Kind("results on HEPs", Result, is_derived=True)

"""Taking in what was done in a copy of a study.

Actions have random ids, so those that are new here are known, and so is what they changed.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path

from hra.base.errors import HraError, NeedsSoftwareError
from hra.base.records import Source
from hra.evidence.attached import attachments_of
from hra.network.networks import Networks
from hra.psa.register import Failures
from hra.ratings.blind import blind_rating
from hra.ratings.kinds import DECISION, EXCLUSION, PANEL, RATING, REPORT, TAXONOMY
from hra.ratings.learning import with_reports
from hra.ratings.merging import merge_ratings, merge_reports
from hra.store.about import ABOUT
from hra.store.history import Action, history, writes_of
from hra.store.kinds import THE_ONE, Address
from hra.store.merging import Conflicts, DocumentMerge, Edit
from hra.store.opening import open_store
from hra.store.store import Change, Store
from hra.study.kinds import MERGE, Merge, MergedAction
from networks.engine.execute import Progress

# A rater's work touches nothing that the checks read, and they are slow on a large study.
_UNCHECKED = {kind.name for kind in (ABOUT, TAXONOMY, EXCLUSION, DECISION, PANEL)}

Check = Callable[[Store], Iterable[str]]
Held = Mapping[Address, set[str | None]]


def merge_copy(
    store: Store, change: Change, path: Path, conflicts: Conflicts, progress: Progress | None
) -> Merge:
    if rater := store.require(ABOUT, THE_ONE).rater:
        raise HraError(f"{store.path.name} is a blind copy for {rater}. Name the main study first.")
    with closing(open_store(path, store.declared, store.author)) as copy:
        if path.samefile(store.path):
            raise HraError(f"{path} is the study itself. Name a copy of it.")
        with copy.snapshot(), path.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
            source = Source(file=path.name, sha256=digest, format="study")
            is_blind = bool(copy.require(ABOUT, THE_ONE).rater)
            return _merge(DocumentMerge(store, change, copy, conflicts, is_blind), source, progress)


def _merge(merge: DocumentMerge, source: Source, progress: Progress | None) -> Merge:
    own_ids = {id_ for (id_,) in merge.store.query("SELECT id FROM actions")}
    earlier = merge.store.all(MERGE).values()
    known = own_ids | {action.id for record in earlier for action in record.actions}
    actions = [action for action in history(merge.copy) if action.id not in known]
    edits = _edits(merge, actions, own_ids)
    added = merge_reports(merge, edits, progress)
    by_rater = RATING.name, REPORT.name
    _merge_checked(merge, {at: edit for at, edit in edits.items() if at.kind not in by_rater})
    ratings = merge_ratings(merge, edits)
    record = Merge(
        source=source,
        actions=tuple(MergedAction.model_validate(a, from_attributes=True) for a in actions),
        ratings=ratings,
        reports=added,
        others=tuple(merge.taken),
        notes=tuple(merge.notes),
    )
    if actions:
        merge.change.put(MERGE, actions[-1].id, record)
    return record


def _edits(merge: DocumentMerge, actions: list[Action], own_ids: set[str]) -> dict[Address, Edit]:
    edits: dict[Address, Edit] = {}
    new_ids, held = {action.id for action in actions}, cache(lambda: _ever_held(merge.store))
    for action in actions:
        if action.undone or action.undoes in new_ids:
            continue
        writes = writes_of(merge.copy, action.number)
        is_merge = any(address.kind == MERGE.name for address, _, _ in writes)
        if action.undoes and (is_merge or action.undoes in own_ids):
            merge.notes.append(f"It took back work that stays here ({action.summary}).")
            continue
        for address, before, after in writes:
            # What a copy was made with, or has merged from here, is no edit of its own.
            if (action.number == 1 or is_merge) and _has_held(merge, held, address, after):
                edits.pop(address, None)
            elif action.number > 1 or address.kind == RATING.name:
                base = edits[address].base if address in edits else before
                edits[address] = Edit(base, after)
    return {address: edit for address, edit in edits.items() if edit.base != edit.theirs}


def _ever_held(store: Store) -> Held:
    """Without what a merge brought in that was undone, which may come again."""
    sql = """
        SELECT kind, scope, key, after FROM revisions WHERE action NOT IN (
            SELECT action FROM revisions JOIN actions ON number = action
            WHERE kind = ?
            AND (undoes IS NOT NULL OR actions.id IN (SELECT undoes FROM actions)))"""
    held: dict[Address, set[str | None]] = {}
    for *place, hash_ in store.query(sql, MERGE.name):
        held.setdefault(Address(*place), set()).add(hash_)
    return held


def _has_held(
    merge: DocumentMerge, held: Callable[[], Held], address: Address, hash_: str | None
) -> bool:
    hashes = held().get(address, set())
    if hash_ in hashes:
        return True
    if address.kind != RATING.name or not hash_:
        return False
    # A blind copy's rating does not say which file it came from.
    versions = (merge.store.version(RATING, address, earlier) for earlier in hashes if earlier)
    return merge.copy.version(RATING, address, hash_) in map(blind_rating, versions)


def _merge_checked(merge: DocumentMerge, edits: Mapping[Address, Edit]) -> None:
    """Two sets of changes can each be sound, and not together. Of what neither side had, it
    refuses what no edit lets in, and notes what an edit would tell of."""
    if not edits:
        return
    if all(address.kind in _UNCHECKED for address in edits):
        merge.run(edits)
        return
    declared = (kind.contradictions for kind in merge.store.declared.kinds.values())
    refusing, unread = [_in_register, *filter(None, declared)], set[str]()

    def find(checks: Sequence[Check], store: Store) -> Iterator[str]:
        for check in checks:
            try:
                yield from check(store)
            except NeedsSoftwareError as error:
                unread.add(f"Not all of the merge could be checked. {error}")

    def brought_about(checks: Sequence[Check]) -> list[str]:
        new = [text for text in find(checks, merge.store) if text not in ours]
        theirs = set(find(checks, merge.copy)) if new else ()
        return [text for text in new if text not in theirs]

    noted = [_loose_ends, _without_hep]
    ours = set(find([*refusing, *noted], merge.store))
    merge.run(edits)
    if new := brought_about(refusing):
        raise HraError(
            f"{merge.copy.path.name} and this study do not fit together, so nothing was merged. "
            f"{' '.join(new[:3])} Put that right in one of the two, and merge again."
        )
    merge.notes += [*brought_about(noted), *sorted(unread)]


def _register(store: Store) -> Failures:
    return Failures(store, Networks(store, attachments_of, with_reports))


def _in_register(store: Store) -> Iterable[str]:
    return _register(store).contradictions()


def _without_hep(store: Store) -> Iterable[str]:
    return (f"{id_} has no HEP. {why}" for id_, why in _register(store).without_hep().items())


def _loose_ends(store: Store) -> Iterable[str]:
    networks = Networks(store, attachments_of, with_reports)
    return (f"{name}: {text}" for name in networks.names() for text in networks.loose_ends(name))

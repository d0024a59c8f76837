"""Taking in what was done in a copy of a study.

Actions have random ids, so those that are new here are known. Each document that they changed is
compared three ways: as it was before them, as it is in the copy, and as it is here.
"""

import hashlib
from collections import Counter
from contextlib import closing
from functools import cached_property
from pathlib import Path

from event_reports.consensus import FAILURE
from event_reports.records import Rating, Report
from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.records import Source
from hra.ratings.importing.reports import is_placeholder, put_report, wording
from hra.ratings.kinds import DECISION, EXCLUSION, PANEL, RATING, REPORT, TAXONOMY
from hra.ratings.marks import (
    Conflicts,
    conflict_text,
    is_derived,
    put_rating,
    refuse_conflicts,
    spelling,
)
from hra.store.kinds import ABOUT
from hra.store.opening import open_store
from hra.store.store import THE_ONE, Action, Address, Change, Store
from hra.study import merge_checks
from hra.study.copies import blind, blind_rating
from hra.study.kinds import MERGE, Merge, MergedAction
from hra.study.merged_documents import Documents, Edit, read_version
from networks.engine.execute import Progress

_UNCHECKED = {each.name for each in (ABOUT, TAXONOMY, EXCLUSION, DECISION, PANEL)}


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
            return _Merging(store, change, copy, conflicts).run(source, progress)


class _Merging:
    def __init__(self, store: Store, change: Change, copy: Store, conflicts: Conflicts) -> None:
        self.conflicts = conflicts
        self.store, self.change, self.copy = store, change, copy
        self.notes: list[str] = []
        self.others: list[str] = []

    def run(self, source: Source, progress: Progress | None) -> Merge:
        own = {id_ for (id_,) in self.store.query("SELECT id FROM actions")}
        known = own | {
            each.id for merge in self.store.all(MERGE).values() for each in merge.actions
        }
        new = [each for each in self.copy.history() if each.id not in known]
        edits = self._edits(new, own)
        rated = {a: edit for a, edit in edits.items() if a.kind == RATING.name}
        ids = dict.fromkeys(a.key for a, e in edits.items() if a.kind == REPORT.name and e.theirs)
        ids.update(dict.fromkeys(a.key for a, edit in rated.items() if edit.theirs))
        added = 0
        for done, id_ in enumerate(ids):
            if progress and done % 200 == 0:
                progress(done, len(ids))
            added += self._report(self.copy.require(REPORT, id_))
        if others := {a: e for a, e in edits.items() if a.kind not in (RATING.name, REPORT.name)}:
            self._documents(others)
        counts = self._ratings(rated)
        self._require_same_factors()
        actions = tuple(
            MergedAction(id=a.id, time=a.time, author=a.author, summary=a.summary, reason=a.reason)
            for a in new
        )
        merge = Merge(
            source=source,
            actions=actions,
            ratings=counts,
            reports=added,
            others=tuple(self.others),
            notes=tuple(self.notes),
        )
        if actions:
            self.change.put(MERGE, actions[-1].id, merge)
        return merge

    def _edits(self, new: list[Action], own: set[str]) -> dict[Address, Edit]:
        edits: dict[Address, Edit] = {}
        ids = {each.id for each in new}
        sql = "SELECT kind, scope, key, before, after FROM revisions WHERE action = ? ORDER BY id"
        for action in (each for each in new if not each.undone and each.undoes not in ids):
            revisions = self.copy.query(sql, action.number)
            is_merge = any(kind == MERGE.name for kind, *_ in revisions)
            if action.undoes and (is_merge or action.undoes in own):
                self.notes.append(f"It took back work that stays here ({action.summary}).")
                continue
            for *place, before, after in revisions:
                address = Address(*place)
                # What a copy was made with, or has merged from here, is no edit of its own.
                if (action.number == 1 or is_merge) and self._has_held(address, after):
                    edits.pop(address, None)
                elif action.number > 1 or address.kind == RATING.name:
                    edits[address] = Edit(
                        edits[address].base if address in edits else before, after
                    )
        return {address: edit for address, edit in edits.items() if edit.base != edit.theirs}

    @cached_property
    def _history(self) -> dict[Address, set[str | None]]:
        """Without what a merge brought in that was undone, which may come again."""
        sql = (
            "SELECT kind, scope, key, after FROM revisions WHERE action NOT IN (SELECT action FROM"
            " revisions JOIN actions ON number = action WHERE kind = ? AND (undoes IS NOT NULL OR"
            " actions.id IN (SELECT undoes FROM actions)))"
        )
        held: dict[Address, set[str | None]] = {}
        for *place, hash_ in self.store.query(sql, MERGE.name):
            held.setdefault(Address(*place), set()).add(hash_)
        return held

    def _has_held(self, address: Address, hash_: str | None) -> bool:
        if hash_ in (held := self._history.get(address, set())):
            return True
        if address.kind != RATING.name or not hash_:
            return False
        # A blind copy's rating does not say which file it came from.
        versions = (self.store.version(RATING, address, each) for each in held if each)
        return self.copy.version(RATING, address, hash_) in map(blind_rating, versions)

    def _report(self, theirs: Report) -> int:
        """How many it added."""
        ours = self.store.get(REPORT, theirs.id)
        if ours and is_placeholder(theirs):
            return 0
        if ours is None or is_placeholder(ours):
            first = self._report(self.copy.require(REPORT, theirs.revises)) if theirs.revises else 0
            put_report(self.change, theirs)
            return 1 + first
        if wording(blind(ours)) != wording(blind(theirs)):
            raise HraError(
                f"{theirs.id} is one report here and another in {self.copy.path.name}, so their "
                "ratings cannot be matched. Merge only copies that have the same reports."
            )
        return 0

    def _documents(self, edits: dict[Address, Edit]) -> None:
        # A rater's work touches nothing that the checks read, and they are slow on a large study.
        is_checked = any(address.kind not in _UNCHECKED for address in edits)
        known = self._findings(self.store) | self._findings(self.copy) if is_checked else set()
        inputs_of = merge_checks.register_of(self.store).inputs
        documents = Documents(self.store, self.change, self.copy, self.conflicts, inputs_of)
        documents.merge(edits)
        self.others += documents.taken
        self.notes += documents.notes
        if not is_checked:
            return
        if new := [each for each in merge_checks.contradictions(self.store) if each not in known]:
            raise HraError(
                f"{self.copy.path.name} and this study do not fit together, so nothing was merged. "
                f"{' '.join(new[:3])} Put that right in one of the two, and merge again."
            )
        self.notes += [each for each in merge_checks.loose_ends(self.store) if each not in known]

    @staticmethod
    def _findings(store: Store) -> set[str]:
        return {*merge_checks.contradictions(store), *merge_checks.loose_ends(store)}

    def _ratings(self, edits: dict[Address, Edit]) -> dict[str, int]:
        taxonomy, counts = self.store.require(TAXONOMY, THE_ONE), Counter[str]()
        for rater in dict.fromkeys(address.scope for address in edits):
            own, clashes = {a: edit for a, edit in edits.items() if a.scope == rater}, list[str]()
            name = spelling(rater, self.store.scopes(RATING))
            if is_derived(self.store, name):
                raise HraError(
                    f"{self.copy.path.name} has ratings under the name consensus, which here "
                    "follows from the raters. Enter them under another name, and merge again."
                )
            apart = f"{rater} ({self.copy.path.stem})"
            merged = [self._rating(name, address, edit, clashes) for address, edit in own.items()]
            if apart in self.store.scopes(RATING) or (clashes and self.conflicts == "apart"):
                name, merged = apart, [*self.copy.all(RATING, rater).values()]
                merged += [
                    Rating(rater=rater, report=a.key) for a, e in own.items() if not e.theirs
                ]
                self.notes.append(
                    f"The copy's ratings by {rater} are kept whole, as those of {name}."
                )
            elif self.conflicts == "stop":
                refuse_conflicts(self.copy.path.name, clashes)
            elif clashes:
                side = "The copy's" if self.conflicts == "copy" else "This study's"
                self.notes.append(f"{side} stand in: {listing(clashes, 50, 90)}.")
            for rating in merged:
                if strays := rating.marks.keys() - set(taxonomy.ids):
                    raise HraError(
                        f"{self.copy.path.name} rates {listing(sorted(strays))}, and this study "
                        "has no such factor. Add it, and merge again."
                    )
                counts[name] += put_rating(
                    self.change, rating.model_copy(update={"rater": name}), taxonomy
                )
        return dict(+counts)

    def _rating(self, rater: str, address: Address, edit: Edit, clashes: list[str]) -> Rating:
        """Factor by factor. Adds to `clashes` where the two changed one differently."""
        blank = Rating(rater=rater, report=address.key)
        ours = self.store.get(RATING, address.key, rater) or blank
        base, theirs = (read_version(self.copy, address, each) or blank for each in edit)
        before, here, there = (
            each.marks | {FAILURE: each.failure} for each in (base, ours, theirs)
        )
        merged = {}
        for item in here | there:
            was, mine, other = (each.get(item) for each in (before, here, there))
            if len({was, mine, other}) == 3:
                clashes.append(conflict_text(rater, address.key, item, mine, other))
                was = mine if self.conflicts == "copy" else other
            merged[item] = other if mine == was else mine
        failure, marks = merged.pop(FAILURE), {f: mark for f, mark in merged.items() if mark}
        return (ours if ours is not blank else theirs).model_copy(
            update={"marks": marks, "failure": failure, "report": address.key}
        )

    def _require_same_factors(self) -> None:
        ours, theirs = (each.require(TAXONOMY, THE_ONE) for each in (self.store, self.copy))
        sql = (
            "SELECT DISTINCT marks.key FROM current JOIN documents USING (hash),"
            " json_each(body, '$.marks') AS marks WHERE kind = ?"
        )
        if "taxonomy" in self.others:
            if lost := {f for (f,) in self.store.query(sql, RATING.name)} - set(ours.ids):
                raise HraError(
                    f"{self.copy.path.name} has removed {listing(sorted(lost))}, which is rated "
                    "here. Put it back in the copy, and merge again."
                )
        elif other := [
            f.id
            for f in theirs.factors
            if f.id in ours.ids and ours.require(f.id).levels != f.levels
        ]:
            self.notes.append(f"The copy words the levels of {listing(other)} otherwise.")

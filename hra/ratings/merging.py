"""Taking in the reports and the ratings of a copy of a study."""

from collections import Counter
from collections.abc import Mapping

from event_reports.consensus import FAILURE
from event_reports.records import Rating, Report
from hra.base.errors import HraError
from hra.base.names import listing
from hra.ratings.blind import blind_report
from hra.ratings.importing.reports import is_placeholder, wording
from hra.ratings.kinds import RATING, REPORT, TAXONOMY
from hra.ratings.marks import conflict_text, is_derived, put_rating, refuse_conflicts, spelling
from hra.store.kinds import THE_ONE, Address
from hra.store.merging import DocumentMerge, Edit
from networks.engine.execute import Progress

Edits = Mapping[Address, Edit]


def merge_reports(merge: DocumentMerge, edits: Edits, progress: Progress | None) -> int:
    """Those that the copy has added, changed or rated. Returns how many are new here."""
    ids = dict.fromkeys(
        address.key
        for kind in (REPORT, RATING)
        for address, edit in edits.items()
        if address.kind == kind.name and edit.theirs
    )
    added = 0
    for done, id_ in enumerate(ids):
        if progress and done % 200 == 0:
            progress(done, len(ids))
        added += _merge_report(merge, merge.copy.require(REPORT, id_))
    return added


def _merge_report(merge: DocumentMerge, theirs: Report) -> int:
    ours = merge.store.get(REPORT, theirs.id)
    if ours and is_placeholder(theirs):
        return 0
    if ours is None or is_placeholder(ours):
        added = 1
        if theirs.revises:
            added += _merge_report(merge, merge.copy.require(REPORT, theirs.revises))
        merge.change.put(REPORT, theirs.id, theirs)
        return added
    if wording(blind_report(ours)) != wording(blind_report(theirs)):
        raise HraError(
            f"{theirs.id} is one report here and another in {merge.copy.path.name}, "
            "so their ratings cannot be matched. Merge only copies that have the same reports."
        )
    return 0


def merge_ratings(merge: DocumentMerge, edits: Edits) -> dict[str, int]:
    """Returns how many have changed, by rater."""
    by_rater: dict[str, dict[Address, Edit]] = {}
    for address, edit in edits.items():
        if address.kind == RATING.name:
            by_rater.setdefault(address.scope, {})[address] = edit
    taxonomy, counts = merge.store.require(TAXONOMY, THE_ONE), Counter[str]()
    for rater, rated in by_rater.items():
        name, ratings = _merged_ratings(merge, rater, rated)
        for rating in ratings:
            if strays := rating.marks.keys() - set(taxonomy.ids):
                raise HraError(
                    f"{merge.copy.path.name} rates {listing(sorted(strays))}, "
                    "and this study has no such factor. Add it, and merge again."
                )
            renamed = rating.model_copy(update={"rater": name})
            counts[name] += put_rating(merge.change, renamed, taxonomy)
    _compare_factors(merge)
    return dict(+counts)


def _merged_ratings(merge: DocumentMerge, rater: str, edits: Edits) -> tuple[str, list[Rating]]:
    """The name to keep them under, and the ratings."""
    raters, origin = merge.store.scopes(RATING), merge.copy.path.name
    name, apart, clashes = spelling(rater, raters), merge.apart(rater), list[str]()
    if is_derived(merge.store, name):
        raise HraError(
            f"{origin} has ratings under the name consensus, which here follows from the raters. "
            "Enter them under another name, and merge again."
        )
    ratings = [_merged_rating(merge, name, *edited, clashes) for edited in edits.items()]
    if apart in raters or (clashes and merge.conflicts == "apart"):
        merge.notes.append(f"The copy's ratings by {rater} are kept whole, as those of {apart}.")
        cleared = (address.key for address, edit in edits.items() if not edit.theirs)
        blanks = (Rating(rater=rater, report=report) for report in cleared)
        return apart, [*merge.copy.all(RATING, rater).values(), *blanks]
    if merge.conflicts == "stop":
        refuse_conflicts(origin, clashes)
    elif clashes:
        side = "The copy's" if merge.conflicts == "copy" else "This study's"
        merge.notes.append(f"{side} stand in: {listing(clashes, 50, 90)}.")
    return name, ratings


def _merged_rating(
    merge: DocumentMerge, rater: str, address: Address, edit: Edit, clashes: list[str]
) -> Rating:
    """Factor by factor. Adds to `clashes` where the two changed one differently."""
    blank = Rating(rater=rater, report=address.key)
    ours = merge.store.get(RATING, address.key, rater)
    base, theirs = (merge.copy.version(RATING, address, h) if h else blank for h in edit)
    sides = [side.marks | {FAILURE: side.failure} for side in (base, ours or blank, theirs)]
    merged = {}
    for item in sides[1] | sides[2]:
        was, here, there = (side.get(item) for side in sides)
        if len({was, here, there}) == 3:
            clashes.append(conflict_text(rater, address.key, item, here, there))
            merged[item] = there if merge.conflicts == "copy" else here
        else:
            merged[item] = there if here == was else here
    failure = merged.pop(FAILURE)
    marks = {factor: mark for factor, mark in merged.items() if mark}
    update = {"marks": marks, "failure": failure, "report": address.key}
    return (ours or theirs).model_copy(update=update)


def _compare_factors(merge: DocumentMerge) -> None:
    ours, theirs = (side.require(TAXONOMY, THE_ONE) for side in (merge.store, merge.copy))
    if TAXONOMY.name in merge.taken:
        sql = """
            SELECT DISTINCT marks.key FROM current JOIN documents USING (hash),
            json_each(body, '$.marks') AS marks WHERE kind = ?"""
        rated = {factor for (factor,) in merge.store.query(sql, RATING.name)}
        if lost := rated - set(ours.ids):
            raise HraError(
                f"{merge.copy.path.name} has removed {listing(sorted(lost))}, which is rated here. "
                "Put it back in the copy, and merge again."
            )
        return
    shared = (factor for factor in theirs.factors if factor.id in ours.ids)
    if reworded := [f.id for f in shared if ours.require(f.id).levels != f.levels]:
        merge.notes.append(f"The copy words the levels of {listing(reworded)} otherwise.")

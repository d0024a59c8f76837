"""A result as a study or a report may have it: without the names of people, files and sheets.

Notes never have any. Column headings stay, since they say what was measured.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from hra.base.errors import HraError
from hra.base.names import fold
from hra.experiments.design import Design
from hra.experiments.labels import heads_people, is_plain, may_be_names
from hra.experiments.results import GroupComparison, Result, RunTimes, Scores, Validity


def anonymous(result: Result, keep_labels: bool = False) -> Result:
    """`keep_labels` is the analyst's word that the groups are not named after people."""
    match result:
        case GroupComparison():
            return _comparison(result, keep_labels)
        case Validity():
            source = result.source.model_copy(update={"file": ""})
            return result.model_copy(update={"source": source})
        case Scores():
            rows = [str(number) for number in range(1, len(result.rows) + 1)]
            differing = tuple((place.partition(":")[0], a, b) for place, a, b in result.differing)
            return replace(result, origin="", keys={"row": rows}, differing=differing)
        case RunTimes():
            # Only the simulator's account of a failure is known to name nobody.
            status = result.status if result.simulated else result.status.split(":")[0]
            return replace(result, run="", status=status)
    return result


def group_codes(comparison: GroupComparison, keep_labels: bool = False) -> dict[str, str]:
    """What stands for each label in a report, unless the labels do, in the groups' order."""
    heading = comparison.design.group or ""
    if keep_labels and heads_people(heading):
        raise HraError(
            f"The groups of {heading} are people, whose names a study or a report never has. "
            "Leave out `keep_labels`."
        )
    if keep_labels or comparison.labels_kept or not may_be_names(heading, comparison.groups):
        return {}
    return {label: f"Group {number}" for number, label in enumerate(comparison.groups, 1)}


def code_key(results: Sequence[Result], keep_labels: bool = False) -> list[str]:
    """For the analyst alone: which run or group is which in the report."""
    runs = [result.run for result in results if isinstance(result, RunTimes)]
    if len(runs) > 1:
        return [f"The runs have no names there. In order: {'; '.join(runs)}."]
    result = results[0]
    if not isinstance(result, GroupComparison) or not (codes := group_codes(result, keep_labels)):
        return []
    key = "; ".join(f"{code} is {label}" for label, code in codes.items())
    if heads_people(result.design.group or ""):
        return [f"The groups are people, so they are kept by number: {key}."]
    return [
        f"The groups may be named after people, so they are kept by number: {key}. "
        "If they are not, give --keep-labels."
    ]


def _comparison(comparison: GroupComparison, keep_labels: bool) -> GroupComparison:
    codes = group_codes(comparison, keep_labels)

    def coded(by_group: dict[str, Any]) -> dict[str, Any]:
        return {codes.get(label, label): value for label, value in by_group.items()}

    design = comparison.design
    cleared = {
        name: Design.model_fields[name].default
        for name in ("sheets", "skip_sheets", "groups_from", "same_group", "layout")
    }
    if design.groups:
        cleared["groups"] = tuple(coded(comparison.groups))
    is_joined = any(note.startswith("The sheets are joined") for note in comparison.notes)
    headings = {name: name for name in comparison.measures}
    if is_joined and not comparison.labels_kept:
        headings = _without_sheets(comparison.measures)
    if design.columns:
        cleared["columns"] = tuple(headings.values())
    links = (
        link.model_copy(update={"first": headings[link.first], "second": headings[link.second]})
        for link in comparison.correlations
    )
    notes = comparison.notes
    for old, new in headings.items():
        notes = tuple(note.replace(old, new) for note in notes)
    measures = {
        headings[name]: measure.model_copy(
            update={part: coded(getattr(measure, part)) for part in ("means", "counts", "shares")}
        )
        for name, measure in comparison.measures.items()
    }
    return comparison.model_copy(
        update={
            "source": comparison.source.model_copy(update={"file": ""}),
            "design": design.model_copy(update=cleared),
            "groups": coded(comparison.groups),
            "measures": measures,
            "correlations": tuple(links),
            "notes": notes,
            "labels_kept": True,
        }
    )


def _without_sheets(measures: Collection[str]) -> dict[str, str]:
    """A measure that several sheets have is headed with the sheet's name, perhaps a rater's."""
    headings, folded = {}, set(map(fold, measures))
    for number, name in enumerate(measures, 1):
        stem, _, sheet = name.removesuffix(")").partition(" (")
        is_sheets = fold(stem) in folded and not is_plain(sheet)
        headings[name] = f"{stem} (column {number})" if is_sheets else name
    return headings

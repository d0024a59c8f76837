"""The study's own title and texts, which belong to no one feature."""

from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Any

from hra.base.records import Record
from hra.store.kinds import THE_ONE, Assignment, Kind
from hra.store.merging import Versions

SECTIONS = (
    "Summary",
    "Scope and assumptions",
    "Failure events",
    "Dependence and the PSA",
    "What moves the HEPs",
    "Changes since sign-off",
    "Results",
    "Model",
    "Evidence",
    "Judgments",
    "Data",
    "Raters and consensus",
    "Factor analysis",
    "Trends by year",
    "Experiments and decision support",
    "Verification",
    "Limits",
    "References",
    "Probability tables",
    "Settings",
    "Audit trail",
)


class About(Record):
    """`rater` is whom a blind copy was made for. The rest is the analyst's part of the report:
    its title `block`, the `texts` under its headings, and which `sections` it has."""

    title: str
    summary: str = ""
    rater: str | None = None
    block: dict[str, str] = {}
    texts: dict[str, str] = {}
    sections: tuple[str, ...] | None = None


def _blind(_: object, assignment: Assignment) -> Iterator[tuple[str, str, About]]:
    yield "", THE_ONE, About(title=f"Blind copy for {assignment.rater}", rater=assignment.rater)


def _parts(about: About) -> dict[str, Any]:
    parts = {"title": about.title, "summary": about.summary, "sections": about.sections}
    parts |= {f"block: {name}": text for name, text in about.block.items()}
    parts |= {f"text: {heading}": text for heading, text in about.texts.items()}
    return {part: value for part, value in parts.items() if value}


def _merge(versions: Versions[About]) -> None:
    was, ours, theirs = versions.base, versions.ours, versions.theirs
    if not (was and ours and theirs):
        versions.merge_whole()
        return
    base, here, there = map(_parts, (was, ours, theirs))
    if versions.merge.is_blind:
        # Its rater has not seen this study's text, and so can only add to it.
        for part in [part for part in base | there if part in here]:
            if there.get(part) not in (None, base.get(part), here[part]):
                name = f"{versions.name} ({part})"
                versions.note_left(name, "is not in a blind copy", there[part])
            base[part] = there[part] = here[part]
        there["sections"] = base.get("sections")
    parts = versions.merged_parts([base, here, there])

    def under(prefix: str) -> dict[str, str]:
        named = ((part, text) for part, text in parts.items() if part.startswith(prefix))
        return {part.removeprefix(prefix): text for part, text in named if text}

    texts, sections = under("text: "), parts.get("sections")
    if sections:
        # A heading that only one side knew of has not been left out by the other.
        chooser = ours if ours.sections == sections else theirs
        known = (*SECTIONS, *chooser.texts, *sections)
        sections += tuple(heading for heading in texts if heading not in known)
    merged = {
        "title": parts["title"],
        "summary": parts.get("summary") or "",
        "block": under("block: "),
        "texts": texts,
        "sections": sections,
    }
    versions.put(ours.model_copy(update=merged))


def _other_parts(old: About | None, new: About | None) -> Iterator[str]:
    """Without the words, which the report has, and which may name a picture's folder."""
    before, after = (_parts(old), _parts(new)) if old and new else ({}, {})
    for part in before | after:
        if before.get(part) != after.get(part):
            how = "added" if part not in before else "changed" if part in after else "removed"
            yield f"{part.replace('text: ', 'the text under ').replace('block: ', '')} {how}"


ABOUT = Kind(
    "about", About, title="report's text", changes=_other_parts, blind=_blind, merge=_merge
)


class StoredPicture(Record):
    """One that the report's text shows, under the name of its file there. `png` is in base 64."""

    png: str
    size: tuple[int, int]


PICTURE = Kind(
    "picture",
    StoredPicture,
    subject=lambda address: f"picture {PureWindowsPath(address.key).name}",
    changes=lambda old, new: ["replaced"] if old and new else [],
)

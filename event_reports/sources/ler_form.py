"""Whole licensee event reports on NRC form 366, without the cover letter and the form's words.

Scans misread letters, so a part is found by any of its labels and cut out by its place.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date

from event_reports.dates import full_year
from event_reports.records import Report
from event_reports.sources.pages import Line, Page, Word, paragraphs

FORMAT = "NRC LER form"


def _label(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace(" ", r"\W*"), re.IGNORECASE)


_FORM = _label("NRC FORM 366|LICENSEE EVENT REPORT")
_NAMES = _label("FACILITY NAME|DOCKET NUMBER|LER NUMBER")
_TITLE = _label(r"^\W*(\w\W+)?TITLE\b(\W*\(4\))?")
_DATES = _label("EVENT DATE|REPORT DATE|OTHER FACILITIES")
_MODE = _label("OPERATING MODE|POWER LEVEL|SUBMITTED PURSUANT")
_ABSTRACT = _label(r"ABSTRACT .{0,3}Limit|Limit to \d+ spaces|typewritten lines|^\W*16 ABSTRACT")
_NARRATIVE = _label(r"^\W*(\d\d)? (NARRATIVE|TEXT)\W*(\d\d\W*)?$|If more space is required")
_FOOTER = _label(r"NRC FORM|FORM 366|^\W*Page \d+( of \d+)?\W*$")
_NOTICE = _label("Estimated burden|lessons learned|OMB control|APPROVED BY OMB|NUREG 1022")
_INSTRUCTIONS = _label("REQUIRED NUMBER OF DIGITS CHARACTERS( FOR EACH BLOCK)? $")
# The form prints the 05000, or a choice of 050 and 052, that comes before a docket's own digits.
_DOCKET = re.compile(r"(?<!\d)(?:05000)?(?!05[02]\b)(\d{3})(?!\d)")
_PRINTED = re.compile(r"\W*(05000|05[02])?\W*")
_NUMBER = re.compile(r"(?<!\d)((?:19|20)\d\d)\W{1,5}(0\d\d)(?:\W{1,5}(0\d))?(?!\d)")
_FILE_NAME = re.compile(r"(\d{3})((?:19|20)\d\d)(\d{3})(?:R(\d\d))?", re.IGNORECASE)
# Points below the labels of a sheet's header, within which its values and its last label lie.
_VALUES_WITHIN, _LABEL_WITHIN = 55, 100


def _find(lines: Sequence[Line], label: re.Pattern[str], start: int = 0) -> int | None:
    return next((i for i in range(start, len(lines)) if label.search(lines[i].text)), None)


def read(pages: Sequence[Page], stem: str) -> list[Report]:
    """None if the file holds no such form. `stem` is its name, which is often the LER number."""
    sheets = [page.top_down() for page in pages]
    starts = [
        i
        for i, lines in enumerate(sheets)
        if all(_find(lines, label) is not None for label in (_FORM, _ABSTRACT, _DATES))
    ]
    return [
        _report(pages[start:end], sheets[start:end], stem, alone=len(starts) == 1)
        for start, end in zip(starts, [*starts[1:], len(pages)], strict=False)
    ]


def _report(pages: Sequence[Page], sheets: list[list[Line]], stem: str, alone: bool) -> Report:
    first = sheets[0]
    cuts = [(_find(first, _ABSTRACT) or 0) + 1, *map(_header_end, pages[1:], sheets[1:])]
    bodies = [
        [x for x in lines[cut:] if not (x.y > 0.85 * page.height and _FOOTER.search(x.text))]
        for page, lines, cut in zip(pages, sheets, cuts, strict=True)
    ]
    narrative = [body for body in bodies[1:] if _find(body[:3], _INSTRUCTIONS) is None]
    headers = [lines[:cut] for lines, cut in zip(sheets, cuts, strict=True)]
    named = _FILE_NAME.fullmatch(stem) if alone else None
    parts = named.groups("") if named else _voted_number(headers)
    at = _find(first, _DATES) or 0
    event, issued = _dates(first[at + 1 : _find(first, _MODE, at) or at + 8])
    details = {"Plant Name": _plant(first[:at]), "Revision": parts[3], "Report Date": issued}
    title = _find(first[:at], _TITLE)
    words = "" if title is None else " ".join(line.text for line in first[title:at])
    return Report(
        id="".join(parts[:3]) if all(parts[:3]) else stem,
        title=_TITLE.sub("", words).strip(),
        date=event,
        issued=issued,
        text="\n\n".join(filter(None, [paragraphs(bodies[:1]), paragraphs(narrative)])),
        details={name: value for name, value in details.items() if value},
    )


def _header_end(page: Page, lines: list[Line]) -> int:
    """How many lines of a later page are the form's. An attachment has none."""
    top = [line for line in lines if line.y < 0.42 * page.height]
    printed = [line for line in top if not _is_prose(line) or _NOTICE.search(line.text)]
    names = next((line for line in printed if _NAMES.search(line.text)), None)
    if names is None:
        label = _find(top, _NARRATIVE) if _find(top, _FORM) is not None else None
        ends = [] if label is None else [top[label]]
    else:
        ends = [
            line
            for line in top
            if (0 <= line.y - names.y < _LABEL_WITHIN and _NARRATIVE.search(line.text))
            or (0 <= line.y - names.y < _VALUES_WITHIN and _is_value(line))
        ] or [names]
    return lines.index(ends[-1]) + 1 if ends else 0


def _is_prose(line: Line) -> bool:
    return len(re.findall(r"\b[a-z]{2,}\b", line.text)) > 2


def _is_value(line: Line) -> bool:
    is_number = _NUMBER.search(line.text) or "05000" in line.text
    return not _is_prose(line) and bool(is_number or not re.search(r"[^\W\d]{4}", line.text))


def _voted_number(headers: Sequence[Sequence[Line]]) -> tuple[str, ...]:
    """The docket, year, sequence and revision that most pages give."""

    def winner(votes: Iterable[str]) -> str:
        return next((vote for vote, _ in Counter(votes).most_common() if vote), "")

    numbers = [number for lines in headers for x in lines for number in _NUMBER.findall(x.text)]
    year, sequence, revision = (winner(number[i] for number in numbers) for i in range(3))
    # Below the title stand the dockets of other units.
    tops = (lines[_find(lines, _NAMES) or len(lines) : _find(lines, _TITLE)] for lines in headers)
    dockets = (docket for lines in tops for x in lines for docket in _DOCKET.findall(x.text))
    return winner(docket for docket in dockets if docket != sequence), year, sequence, revision


def _plant(lines: Sequence[Line]) -> str:
    at = _find(lines, _NAMES)
    if at is None:
        return ""
    labels = [w for line in lines[at : at + 2] for w in line.words if w.text.lower() == "docket"]
    edge = min((word.left for word in labels), default=0) - 12
    below = lines[at + 1 : _find(lines, _TITLE, at)]
    words = [word.text for line in below for word in line.words if word.right < edge]
    return " ".join(word for word in words if not _PRINTED.fullmatch(word))


def _dates(lines: Sequence[Line]) -> tuple[str, str]:
    """Of the event and the report: the figures under the headings Month, Day and Year."""
    words = sorted((word for line in lines for word in line.words), key=lambda word: word.left)

    def under(name: str, after: Word | None) -> tuple[Word, str]:
        heading = next(
            w for w in words if re.fullmatch(name, w.text, re.I) and w.left > (after or w).left - 1
        )
        figures = [w for w in words if w.text.isdecimal() and w.y > heading.y + heading.height]
        middle = heading.left + heading.right
        nearest = min(figures, key=lambda w: abs(w.left + w.right - middle))
        return heading, nearest.text if abs(nearest.left + nearest.right - middle) < 20 else ""

    dates, last = ["", ""], None
    for index in range(2):
        # A date that cannot be read stays empty, and the import counts those.
        with suppress(StopIteration, ValueError):
            last, month = under("mo(nth)?", last)
            last, day = under("day", last)
            last, year = under("year", last)
            if 1960 < full_year(year) < 2200:
                dates[index] = date(full_year(year), int(month), int(day)).isoformat()
    return dates[0], dates[1]

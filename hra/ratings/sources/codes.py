"""A source's own codes, as the ratings of those who assigned them."""

from collections.abc import Mapping
from functools import lru_cache

from event_reports.records import ADVERSE, Mark, Rating, Report
from hra.ratings.sources.asrs import CONTRIBUTING, HUMAN_FACTORS
from hra.ratings.sources.findings import ASPECT

ASRS_RATER, NRC_RATER = "ASRS analysts", "NRC inspectors"
# Each rater's fields. A report without a code in the first is not yet rated.
CODERS = {ASRS_RATER: (HUMAN_FACTORS, CONTRIBUTING), NRC_RATER: (ASPECT,)}
CREDITS = {
    ASRS_RATER: "The codes are those of the analysts of NASA's Aviation Safety Reporting System. "
    "A missing code does not prove a factor absent.",
    NRC_RATER: "The codes are those of the US NRC's inspectors. A finding has one code at most, "
    "so a missing code does not prove a factor absent, and the factors exclude one another.",
}
_AWARENESS = f"{HUMAN_FACTORS}: Situational Awareness".casefold()
_MARKS = {True: Mark(grade=ADVERSE), False: Mark(grade=0)}


@lru_cache(maxsize=1024)
def short_code(code: str) -> str:
    """A cross-cutting aspect is known by its number, as its wording varies."""
    field, _, value = code.partition(": ")
    return f"{field}: {value.partition(' ')[0]}" if field == ASPECT else code


def codes_by(rater: str, code_map: Mapping[str, str]) -> dict[str, str]:
    return {code: factor for code, factor in code_map.items() if code.startswith(CODERS[rater])}


def rating_from_codes(report: Report, code_map: Mapping[str, str]) -> Rating | None:
    """A factor that none of the source's codes stands for stays unrated."""
    for rater, fields in CODERS.items():
        if any(code.startswith(fields[0]) for code in report.codes):
            present = {short_code(code).casefold() for code in report.codes}
            mapped = codes_by(rater, code_map)
            adverse = {f for code, f in mapped.items() if short_code(code).casefold() in present}
            return Rating(
                rater=rater,
                report=report.id,
                marks={factor: _MARKS[factor in adverse] for factor in mapped.values()},
                failure="unspecified" if _AWARENESS in present else None,
                source=report.source,
            )
    return None

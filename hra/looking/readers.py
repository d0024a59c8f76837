"""All that a file can be imported as."""

from collections.abc import Callable
from typing import NamedTuple

from hra.evidence.questionnaire_items import ITEMS
from hra.looking import trials


class Reader(NamedTuple):
    """`trial` reads a table as it would. `names` are the headings that it knows."""

    title: str
    command: str
    trial: Callable[..., trials.Taken] = trials.any_table
    names: tuple[str, ...] = ()
    reads_tables: bool = True


_ITEMS = tuple(item for items in ITEMS.values() for item in items)
READERS = {
    "reports": Reader("Event reports", "reports import STUDY", trials.reports),
    "ratings": Reader("Ratings of reports", "ratings import STUDY", trials.ratings, ("rater",)),
    "variables": Reader("Variables for a factor analysis", "factor", trials.variables),
    "comparisons": Reader("AHP comparisons", "ahp", trials.comparisons, ("a", "b", "value")),
    "answers": Reader("A returned AHP questionnaire", "judgments import STUDY"),
    "scores": Reader(
        "SART, NASA-TLX, SPAM or SAGAT",
        "experiment score",
        trials.scores,
        (*_ITEMS, "participant", "scenario", "answer", "truth"),
    ),
    "groups": Reader("Measures of groups, to compare", "compare --group COL"),
    "gaze": Reader("Gaze points", "experiment gaze", trials.gaze, ("x", "y")),
    "recording": Reader(
        "A recording, as evidence",
        "evidence attach STUDY GENERATOR",
        trials.recording,
        ("eda", "pupil diameter", "heart rate", "marker"),
    ),
    "findings": Reader("Findings", "infer STUDY --evidence-file"),
    "events": Reader(
        "Failure events, or a PSA's files",
        "failures import STUDY",
        trials.events,
        ("id", "description", "HEP", "error factor", "source", "type", "cut set", "frequency"),
    ),
    "activities": Reader(
        "Test and maintenance activities",
        "activities import STUDY",
        trials.activities,
        ("id", "description", "kind", "trains", "interval", "check"),
    ),
    "method": Reader("A method of the study's own", "methods add STUDY"),
    "taxonomy": Reader("A taxonomy", "taxonomy use STUDY"),
    "network": Reader("A network", "network import STUDY", reads_tables=False),
    "fitted": Reader("A fitted generator", "evidence card", reads_tables=False),
    "table": Reader("Any other table", ""),
}

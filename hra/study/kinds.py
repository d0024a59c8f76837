"""The kinds of document that a study holds. Their names and fields are the file format."""

import sys

from hra.base.records import Record, Source
from hra.base.results import Shown
from hra.evidence import kinds as evidence_kinds
from hra.experiments import kinds as experiments_kinds
from hra.failures import kinds as failures_kinds
from hra.methods import kinds as methods_kinds
from hra.network import kinds as network_kinds
from hra.notebook import kinds as notebook_kinds
from hra.psa import kinds as psa_kinds
from hra.ratings import findings
from hra.ratings import kinds as ratings_kinds
from hra.store import about
from hra.store.kinds import Declarations, Kind
from hra.targets import kinds as targets_kinds
from hra.weights import kinds as weights_kinds


class MergedAction(Record):
    id: str
    time: str
    author: str
    summary: str
    reason: str


class Merge(Shown, Record):
    """What a copy brought in, with the copy's own record of it."""

    source: Source
    actions: tuple[MergedAction, ...]
    ratings: dict[str, int]
    reports: int
    others: tuple[str, ...]
    notes: tuple[str, ...]


# The record of a merge is the same work on both sides.
MERGE = Kind("merge", Merge, is_derived=True)

DECLARED = Declarations(
    about,
    ratings_kinds,
    findings,
    weights_kinds,
    network_kinds,
    evidence_kinds,
    experiments_kinds,
    methods_kinds,
    failures_kinds,
    notebook_kinds,
    psa_kinds,
    targets_kinds,
    sys.modules[__name__],
)

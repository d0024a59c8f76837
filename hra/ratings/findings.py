"""What the reports of failures say of a network's nodes."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from event_reports.grades import CODES, VALUES, decoded
from event_reports.records import ASRS, Grade
from hra.base.errors import HraError
from hra.base.names import listing
from hra.model.spec import FromReports, NetworkSpec, NodeSpec
from hra.store.reads import Part
from hra.store.store import Store
from networks.model import Array

FEWEST_REPORTS = 30
UNRATED, POOR, NOT_POOR, NOMINAL, GOOD = range(5)
_FINDINGS: dict[Grade, int] = {"adverse": POOR, 1: POOR, 2: POOR, 0: NOT_POOR}
_FINDINGS |= {3: NOMINAL, 4: GOOD, 5: GOOD}
# Nominal is told from good where this share of the reports that are not poor say which.
_GRADED = 0.2


class Tagged(NamedTuple):
    """The events that a rater has tagged as failures, and each factor's finding in each."""

    events: tuple[str, ...]
    tags: tuple[str, ...]
    findings: dict[str, NDArray[np.int8]]
    aviation: frozenset[str] = frozenset()
    synthetic: frozenset[str] = frozenset()

    def of(self, factor: str) -> NDArray[np.int8]:
        return self.findings.get(factor, np.full(len(self.events), UNRATED, np.int8))

    def only(self, failure: str | None) -> "Tagged":
        return self.take([i for i, tag in enumerate(self.tags) if failure in (None, tag)])

    def take(self, kept: Sequence[int]) -> "Tagged":
        events = tuple(self.events[i] for i in kept)
        return Tagged(
            events,
            tuple(self.tags[i] for i in kept),
            {factor: column[list(kept)] for factor, column in self.findings.items()},
            self.aviation.intersection(events),
            self.synthetic.intersection(events),
        )

    @property
    def text(self) -> str:
        """It goes wherever a learnt table does, and says what the reports are."""
        text = f"{len(self.events):,} reports of failures"
        for what, events in (("from aviation", self.aviation), ("synthetic", self.synthetic)):
            if events:
                some = "" if len(events) == len(self.events) else f"{len(events):,} "
                text += f" ({some}{what})"
        return text

    def fingerprint(self) -> str:
        findings = sorted((factor, column.tobytes()) for factor, column in self.findings.items())
        return hashlib.sha256(
            repr([self.events, self.tags, findings, self.text]).encode()
        ).hexdigest()

    def unvarying(self, factors: Iterable[str]) -> list[str]:
        """Those that are adverse in none of the events that rate them, or in all."""
        return [
            f for f in factors if not ((self.of(f) == POOR).any() and (self.of(f) > POOR).any())
        ]

    def is_graded(self, factor: str) -> bool:
        column = self.of(factor)
        return bool((column > NOT_POOR).sum() >= _GRADED * (column > POOR).sum())


def _tagged(store: Store, rater: str) -> Tagged:
    from hra.ratings.ratings import Ratings
    from hra.ratings.reports import Reports

    rated = Ratings(store, reports := Reports(store)).grades(rater)
    # `grades` has noted all reports as read, which a search could not.
    with store.unrecorded():
        aviation = reports.search(source=ASRS) if ASRS in reports.sources() else ()
    rows = np.flatnonzero(~np.isin(rated.tags, [CODES[None], CODES["none"]])).tolist()
    failures = rated.take(sorted(rows, key=rated.events.__getitem__))
    findings = decoded(failures.marks, _FINDINGS, UNRATED).astype(np.int8).T
    return Tagged(
        tuple(failures.events),
        tuple(str(VALUES[tag]) for tag in failures.tags),
        {f: column for f, column in zip(failures.factors, findings, strict=True) if column.any()},
        frozenset(failures.events).intersection(aviation),
        frozenset(failures.where(failures.synthetic).events),
    )


TAGGED = Part("the ratings of {}", _tagged, Tagged.fingerprint)


def failures_for(store: Store, settings: FromReports) -> Tagged:
    """Those that rate any of its factors, if they are enough to learn from."""
    tagged = store.read(TAGGED, settings.rater).only(settings.failure)
    factors = settings.factors.values()
    kept = np.flatnonzero(sum((tagged.of(f) != UNRATED for f in factors), np.zeros(1)))
    if len(kept) < FEWEST_REPORTS:
        raise HraError(
            f"{settings.rater} has rated {len(kept)} event(s) that are tagged with a failure of "
            f"{settings.failure or 'awareness'}, and tables are learnt from {FEWEST_REPORTS} or "
            "more. Rate and tag more reports."
        )
    if unvarying := tagged.unvarying(factors):
        nodes = [node for node, factor in settings.factors.items() if factor in unvarying]
        raise never_adverse(nodes, settings.factors)
    return tagged.take(kept.tolist())


def never_adverse(nodes: Sequence[str], among: Iterable[str]) -> HraError:
    way_on = "Rate more reports"
    if others := " ".join(f"--factor {node}" for node in among if node not in nodes):
        way_on += f", or learn only the others: hra priors --set learn {others}"
    return HraError(
        f"{listing(nodes)}: adverse in none or all of the events, "
        f"so the reports cannot tell how common that is. {way_on}."
    )


def node_of(target: str) -> str:
    return target.partition("=")[0].partition("@")[0]


def factor_nodes(spec: NetworkSpec, factors: Sequence[str], outcome: str) -> dict[str, str]:
    """Each node that stands for one of the factors: by its name, or as it did when it had that."""
    known = spec.from_reports.factors if spec.from_reports else {}
    node_for = {factor: node for node, factor in known.items() if node in spec.nodes}
    nodes = {node_for.get(f, f): f for f in factors if f in node_for or f not in known}
    return {n: f for n, f in nodes.items() if n != outcome and poor_state(spec.nodes.get(n))}


def rated_nodes(spec: NetworkSpec, tagged: Tagged, outcome: str) -> dict[str, str]:
    nodes = factor_nodes(
        spec, [f for f, column in tagged.findings.items() if column.any()], outcome
    )
    return {node: nodes[node] for node in spec.nodes if node in nodes}


def poor_state(node: NodeSpec | None) -> str | None:
    """The state that grades 1 and 2 stand for: `poor`, or else the worst of two or three."""
    if node is None or node.kind != "chance" or len(node.states) < 2:
        return None
    named = [state for state in node.states if state.casefold() == "poor"]
    return next(iter(named), node.states[0] if len(node.states) in (2, 3) else None)


def grades_of(node: NodeSpec) -> NDArray[np.int64]:
    """For each state: 0 if it is poor or worse, 1 if nominal, and 2 if better than that."""
    count, poor = len(node.states), node.states.index(poor_state(node) or node.states[0])
    is_best_first = poor > (count - 1) / 2
    ranks = np.arange(count)[::-1] if is_best_first else np.arange(count)
    return np.asarray((ranks - ranks[poor]).clip(0, 2))


def allowed_states(node: NodeSpec, findings: Sequence[int] | NDArray[np.int8]) -> Array:
    """Events × states: 1 where the event's finding allows the state."""
    grades = grades_of(node)
    allowed = [grades >= 0, grades == 0, grades > 0, grades == 1, grades == grades.max()]
    return np.array(allowed, float)[findings]

"""What the HEPs do to a PSA's result: the totals, and each action's importance."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hra.base.names import listing
from hra.base.results import Plotted, Shown
from hra.failures.psa_lines import Conditions
from hra.psa.quantifier import Quantifier
from hra.psa.queue import FailingTogether, most_added, queue_of
from networks.model import Array

APPROXIMATE = (
    "These figures are approximate: they add up the imported cut sets, "
    "and lack any that the PSA had cut off. Quantify the PSA again before you rely on a large rise."
)
# A cut-off shows as a crowd of cut sets just above a round number.
_FEWEST_NEAR, _NEAR = 10, 1.25


@dataclass(frozen=True)
class Importance(Shown):
    """The cut sets of its dependent `copies` count as its own.

    A copy has the importance of the event that it is a `copy_of`, and comes right after it.
    """

    event: str
    hep: float
    confirmed: bool
    cut_sets: int
    fussell_vesely: float
    risk_achievement_worth: float
    copies: tuple[str, ...] = ()
    copy_of: str | None = None


@dataclass(frozen=True)
class Risk(Plotted):
    """`before` has the PSA's own probabilities. `total` has the register's HEPs, the assessed
    dependence and the joint floor, and so has the min-cut `upper_bound`.

    `cut_off` is the one that the PSA states, or else seems to have used.

    >>> risk = study.psa.risk()
    >>> ranked = risk.frame().sort_values("fussell_vesely", ascending=False)
    """

    end_state: str
    cut_sets: int
    before: float
    total: float
    importances: tuple[Importance, ...]
    combinations: tuple[FailingTogether, ...]
    notes: tuple[str, ...]
    upper_bound: float
    end_states: dict[str, float]
    cut_off: float | None
    approximate: bool = field(default=True, init=False)

    _headline = ("end_state", "total", "importances")

    @property
    def errors(self) -> list[Importance]:
        """The importances, without those of the copies, which repeat their parents'."""
        return [ranked for ranked in self.importances if ranked.copy_of is None]

    @property
    def at_most(self) -> float:
        """The total if every open combination had complete dependence, in its worst order."""
        return self.total * (1 + most_added(self.combinations))

    def to_dict(self) -> dict[str, object]:
        return vars(self) | {
            "at_most": self.at_most,
            "importances": [*map(vars, self.importances)],
            "combinations": [together.to_dict() for together in self.combinations],
            "approximate": True,
        }


def risk_of(quantifier: Quantifier, human: Collection[str], doubts: Sequence[str]) -> Risk:
    """`human` are the register's events, and those that may be human actions."""
    gathered, total = quantifier.gathered, quantifier.total()
    matrix, values, before = gathered.matrix, quantifier.values(), quantifier.psa_values()
    end_states = defaultdict[str, float](float)
    for branch, part in zip(matrix.branches, np.bincount(matrix.branch, values), strict=False):
        end_states[branch.end_state] += float(part)
    bounds = quantifier.upper_bounds(values, {**gathered.figures, **quantifier.heps})
    cut_off = matrix.header.cut_off or apparent_cut_off(before)
    return Risk(
        matrix.header.end_state,
        len(matrix),
        math.fsum(np.bincount(gathered.group, before).tolist()),
        total,
        importances_of(quantifier, human),
        queue_of(quantifier, human),
        (*doubts, *_notes(quantifier, total)),
        float(bounds.sum()),
        dict(end_states),
        cut_off,
    )


def apparent_cut_off(values: Array) -> float | None:
    """The highest round number that nearly all cut sets lie above, if many lie just above it."""
    if len(positive := np.sort(values[values > 0])) < _FEWEST_NEAR:
        return None
    # A rule may have lowered a few after they were kept.
    least = float(positive[len(positive) // 100]) * (1 + 1e-3)
    power = 10.0 ** math.floor(math.log10(least))
    digit = max((k for k in (2, 5) if k * power <= least), default=1)
    round_ = float(f"{digit * power:.0e}")
    below, reached = np.searchsorted(positive, [round_ * (1 - 1e-3), round_ * _NEAR]).tolist()
    near = reached - below
    return round_ if near >= max(_FEWEST_NEAR, len(positive) / 50, 5 * below) else None


def _notes(quantifier: Quantifier, total: float) -> Iterator[str]:
    gathered, dependences = quantifier.gathered, quantifier.dependences
    header, rules, registered = gathered.matrix.header, dependences.rules, dependences.registered
    used = quantifier.used()
    if unpriced := sorted(n for n in used if n in registered and n not in gathered.figures):
        yield f"The PSA has no probability for {listing(unpriced)}: the register's is used."
    if header.conditions != Conditions():
        yield f"The PSA's probabilities are those for {header.conditions}."
    if len({branch.end_state for branch in header.branches}) > 1:
        yield "The end states are added, which is right if they exclude one another."
    if trees := [*{b.tree: 0 for b in header.branches if b.tree and b.tree not in header.trees}]:
        yield f"The result is conditional on {listing(trees)}, whose frequency is not in it."
    if rules.theirs:
        swapped = [rules.applied(failing) != failing for failing, _ in gathered.actions]
        if count := int(gathered.counts[swapped].sum()):
            yield f"The substitutions were made here in {count:,} cut set(s) that lacked them."
    worked = quantifier.worked
    raised = (worked.joint - worked.unfloored)[:, 0] * worked.others[:, 0] * quantifier.successes
    if by_floor := float(gathered.sums @ raised):
        yield (
            f"The joint floor makes {by_floor / total:.2%} of the result. "
            "Where it binds, raising one HEP changes little, so that action's RAW is low."
        )
    used.update(gathered.matrix.names)
    if absent := [id_ for id_ in registered if id_ not in used]:
        yield f"In no cut set: {listing(absent)}."


def importances_of(quantifier: Quantifier, human: Collection[str]) -> tuple[Importance, ...]:
    gathered, rules = quantifier.gathered, quantifier.dependences.rules
    registered, parts = quantifier.dependences.registered, quantifier.parts
    total, counts = quantifier.total(), Counter[str]()
    for errors, group, count in zip(
        quantifier.errors, gathered.actions, gathered.counts.tolist(), strict=True
    ):
        for name in errors | group.succeeding:
            counts[name] += count
    following = {name: rules.following([name]) | {name} for name in counts}
    actions = [name for name in counts if any(event in human for event in following[name])]
    importances, totals = [], quantifier.totals_if_certain(actions)
    for name in actions:
        copies, count, certain = tuple(sorted(following[name] - {name})), counts[name], totals[name]
        failing = parts[quantifier.failing_in.get(name, [])].sum()
        share, worth = (float(figure / (total or math.inf)) for figure in (failing, certain))
        # The PSA may know an error only by its copy.
        hep = quantifier.heps[next(n for n in (name, *copies) if n in quantifier.heps)]
        importances.append(Importance(name, hep, name in registered, count, share, worth, copies))
    importances.sort(key=lambda ranked: (-ranked.fussell_vesely, ranked.event))
    listed = {}
    for ranked in importances:
        listed[ranked.event] = ranked
        for name in (n for n in ranked.copies if n in human and n in quantifier.heps):
            own = replace(
                ranked, event=name, hep=quantifier.heps[name], confirmed=name in registered
            )
            listed.setdefault(name, replace(own, copies=(), copy_of=ranked.event))
    return tuple(listed.values())

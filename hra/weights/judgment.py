"""All that a panel said about one set of weights."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from elicitation import panels
from elicitation.ahp import CONSISTENCY_LIMIT, combine
from hra.base.errors import HraError
from hra.base.records import Record
from hra.base.results import Shown
from hra.weights.comparisons import Comparisons, question_order
from hra.weights.hierarchy import TOP, Setup, levels_of
from hra.weights.panel import Weights, comparison_matrix, weigh


class Acceptance(Record):
    """Why inconsistent weights are used. It lapses when any answer changes."""

    reason: str
    answers: str


@dataclass(frozen=True)
class Judgment(Shown):
    """`trust` has the weight of each expert whose weight is not 1.

    >>> judgment = study.judgments.get("sa")
    >>> judgment.frame().columns[:4].tolist()
    ['expert', 'a', 'b', 'value']
    """

    name: str
    items: tuple[str, ...]
    panel: tuple[Comparisons, ...] = ()
    acceptance: Acceptance | None = None
    setup: Setup = field(default_factory=Setup)
    trust: Mapping[str, float] = field(default_factory=dict)

    @property
    def fingerprint(self) -> str:
        answers = sorted((c.expert, p.a, p.b, p.value) for c in self.panel for p in c.pairs)
        # Stored reviews hold this hash, so a further field of the setup counts only if it is set.
        fields = {"groups", "aggregate", *self.setup.model_dump(exclude_defaults=True)}
        stated = (answers, self.setup.model_dump_json(include=fields), sorted(self.trust.items()))
        return hashlib.sha256(repr(stated).encode()).hexdigest()

    @property
    def reason(self) -> str:
        """The recorded reason for using these very answers despite their inconsistency."""
        accepted = self.acceptance
        return accepted.reason if accepted and accepted.answers == self.fingerprint else ""

    @property
    def levels(self) -> dict[str, tuple[str, ...]]:
        """Each group and its members. The top level has no name."""
        return levels_of(self.items, self.setup.groups)

    @property
    def experts(self) -> list[str]:
        return [answers.expert for answers in self.panel]

    @property
    def groups(self) -> dict[str, tuple[str, ...]]:
        """The levels below the top."""
        return {group: members for group, members in self.levels.items() if group != TOP}

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """All that can be asked: two members of one level."""
        return [pair for members in self.levels.values() for pair in question_order(members)]

    def of(self, expert: str) -> Comparisons:
        known = (answers for answers in self.panel if answers.expert == expert)
        return next(known, Comparisons(expert=expert, items=self.items))

    def combined(self, a: str, b: str) -> float | None:
        """The weighted geometric mean of the answers to a pair."""
        matrices = np.array([comparison_matrix(answers.triples, (a, b)) for answers in self.panel])
        trust = np.array([self.trust.get(answers.expert, 1.0) for answers in self.panel])
        return None if np.isnan(value := combine(matrices, trust)[0, 1]) else float(value)

    def next_pair(self, expert: str) -> tuple[str, str] | None:
        """The unanswered pair that would tell most of this expert's weights."""
        answers, gains = self.of(expert).triples, {}
        for members in self.levels.values():
            if best := panels.next_pair(comparison_matrix(answers, members)):
                row, column, gain = best
                gains[members[row], members[column]] = gain
        return max(gains, key=gains.__getitem__, default=None)

    def weights(self, items: Sequence[str] | None = None) -> Weights:
        chosen = tuple(items or self.items)
        if chosen not in self._weighed:
            self._weighed[chosen] = weigh(self.panel, chosen, setup=self.setup, trust=self.trust)
        return self._weighed[chosen]

    @cached_property
    def _weighed(self) -> dict[tuple[str, ...], Weights]:
        """A network with learnt tables is built several times over from the same judgments."""
        return {}

    def with_answer(self, expert: str, a: str, b: str, value: float | None) -> "Judgment":
        others = [answers for answers in self.panel if answers.expert != expert]
        return replace(self, panel=(*others, self.of(expert).with_answer(a, b, value)))

    def to_dict(self) -> dict[str, Any]:
        """`weights` is None until the answers connect all items."""
        comparisons = [answers.model_dump() for answers in self.panel]
        stated = {"comparisons": comparisons, "reason": self.reason}
        try:
            return self.weights().to_dict() | stated
        except HraError:
            return {"weights": None} | stated

    @property
    def is_usable(self) -> bool:
        try:
            return bool(self.usable_weights(self.items))
        except HraError:
            return False

    def usable_weights(self, items: Sequence[str]) -> dict[str, float]:
        weights = self.weights(items)
        if (doubtful := weights.doubtful) and not self.reason:
            expert, priorities = next(iter(doubtful.items()))
            ratio = f"CR {priorities.consistency_ratio:.3f}" + (f" for {expert}" if expert else "")
            raise HraError(
                f"The judgment {self.name} has {ratio}, "
                f"above {CONSISTENCY_LIMIT:.2f} ({priorities.misfits[0]}). "
                "Revise it, or accept it with a reason."
            )
        return weights.weights

"""Working through the queue: proposals, and many combinations assessed at once."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Annotated

from hra.base.errors import HraError, naming
from hra.base.names import listing
from hra.base.parameters import Ask
from hra.failures.combining import Link
from hra.failures.dependence import Combination
from hra.failures.joint_figures import joints_in
from hra.failures.kinds import COMBINATION
from hra.failures.proposals import Proposals
from hra.psa.quantified import Quantified
from hra.psa.quantifier import Quantifier
from hra.psa.queue import FailingTogether, Proposed

_AMONG = Ask(
    "Among", "Each of its events fits one of these. * stands for any letters.", metavar="PATTERN..."
)
_HOLDING = Ask("Holding", "And one of its events fits this.", flag="--with", metavar="PATTERN")
_LINK = Ask(
    "Dependence",
    "Of every later error: a level, or yes or no to same crew, close in time, same place and "
    "new cues, as yes,no,no,yes.",
    flag="--dependence -d",
    separator=",",
    empty="as proposed for each",
)
Reason = Annotated[str, Ask("Reason", "For the rule. It stands with each link.")]


class Assessing(Quantified):
    def proposing(self, events: Iterable[str] | None = None) -> Proposals:
        """For these events, or else for all in the cut sets."""
        register = self._failures
        with self._store.snapshot():
            dependences = register.dependences()
            own = (
                self.quantifier().own
                if events is None
                else register.figures_for(dependences, events)
            )
            heps = dependences.rules.followed(own, dependences.stated_levels)
            return Proposals(dependences, register.events(), heps)

    def proposal(self, events: Sequence[str]) -> Combination:
        """Their order and their links, from the timelines and from what has been assessed."""
        ids = [self._failures.event(id_).id for id_ in events]
        return self.proposing(ids).of(ids)

    def proposals(self, queue: Iterable[FailingTogether]) -> dict[tuple[str, ...], Proposed]:
        """For those that are ready to be assessed, by their events."""
        with self._store.snapshot():
            proposing, quantifier = self.proposing(), self.quantifier()
        ready = [t.events for t in queue if self._is_ready(t, quantifier.dependences.registered)]
        proposed = [proposing.of(events) for events in ready]
        joints = joints_in(quantifier.dependences, proposed, quantifier.own)
        return dict(zip(ready, map(Proposed, proposed, joints), strict=True))

    def total_with(self, combinations: Iterable[Combination]) -> float:
        """As it would be with these assessed too."""
        quantifier = self.quantifier()
        assessed = {c.key: c for c in (*quantifier.dependences.assessed, *combinations)}
        dependences = replace(quantifier.dependences, assessed=[*assessed.values()])
        return Quantifier(quantifier.gathered, dependences, quantifier.own).total()

    @staticmethod
    def _is_ready(together: FailingTogether, registered: Iterable[str]) -> bool:
        return together.state in ("to assess", "screened") and {*together.events}.issubset(
            registered
        )

    def assess_all(
        self,
        *among: Annotated[str, _AMONG],
        holding: Annotated[Sequence[str], _HOLDING] = (),
        dependence: Annotated[str | None, _LINK] = None,
        reason: Reason = "",
    ) -> list[Combination]:
        """Assesses each open combination that matches, in its proposed order."""

        def matches(events: Sequence[str]) -> bool:
            is_among = all(any(fnmatchcase(e, pattern) for pattern in among) for e in events)
            return is_among and all(any(fnmatchcase(e, p) for e in events) for p in holding)

        with self._store.action("", reason) as change:
            registered = self.quantifier().dependences.registered
            ready = (t.events for t in self.queue() if self._is_ready(t, registered))
            if not (matching := list(filter(matches, ready))):
                raise HraError(
                    "No open combination of confirmed actions matches. "
                    "hra failures combinations lists them."
                )
            combinations = self.assess_each(matching, dependence, reason)
            change.summary = (
                f"Assess {len(combinations):,} combination(s) among {listing(among)}: "
                f"{dependence or 'as proposed'}"
            )
        return combinations

    def assess_each(
        self,
        errors: Sequence[Sequence[str]],
        dependence: Annotated[str | None, _LINK] = None,
        reason: Reason = "",
    ) -> list[Combination]:
        """Assesses each of these sets of errors by one rule, in its proposed order."""
        if not (reason := reason.strip()):
            raise HraError("Give the `reason` for the rule. A reviewer will ask for that.")
        summary = f"Assess {len(errors):,} combination(s): {dependence or 'as proposed'}"
        with self._store.action(summary, reason) as change:
            register, proposing = self._failures, self.proposing()
            known, combinations = self.quantifier().dependences, []
            for name in sorted({name for names in errors for name in names}):
                register.event(name)
            for proposed in map(proposing.of, errors):
                links: Sequence[Link] = [
                    dependence or link.model_copy(update={"reason": f"{reason}; {link.reason}"})
                    for link in proposed.links
                ]
                with naming(proposed.name):
                    made = register.combination_of(proposed.events, links, reason, known)
                combinations.append(made)
            for combination in combinations:
                change.put(COMBINATION, combination.key, combination)
        return combinations

"""Which initiating event each event tree has. A sequence's cut sets do not say."""

import math
from collections.abc import Collection, Mapping
from difflib import SequenceMatcher
from itertools import accumulate

from hra.base.errors import NeedsInputError
from hra.base.names import fold, listing
from hra.failures.psa_lines import is_same_figure
from hra.psa.kinds import BasicEvents, CutSets
from hra.psa.matrix import CONSTANTS


def nearest(tree: str, events: Collection[str]) -> str:
    """By its name, which only ever proposes."""

    def likeness(event: str) -> float:
        return SequenceMatcher(None, fold(tree), fold(event).removeprefix("ie")).ratio()

    return max(sorted(events), key=likeness, default="")


def _implied_frequencies(cut_sets: CutSets, figures: Mapping[str, float]) -> dict[str, float]:
    """For each tree: the PSA's result for its shortest sequence, over that one's upper bound."""
    starts, frequencies = accumulate((b.count for b in cut_sets.branches), initial=0), {}
    for branch, start in sorted(
        zip(cut_sets.branches, starts, strict=False), key=lambda p: p[0].count
    ):
        if branch.tree in frequencies or not branch.reported:
            continue
        sets = cut_sets.sets[start : start + branch.count]
        if all(cut_sets.names[abs(n) - 1] in figures for numbers in sets for n in numbers):
            spared = 0.0
            for numbers in sets:
                chances = ((n, figures[cut_sets.names[abs(n) - 1]]) for n in numbers)
                value = math.prod(chance if n > 0 else 1 - chance for n, chance in chances)
                spared += math.log1p(-value) if value < 1 else -math.inf
            if spared:
                frequencies[branch.tree] = branch.reported / -math.expm1(spared)
    return frequencies


def with_known_initiators(cut_sets: CutSets, basic: BasicEvents) -> CutSets:
    """A tree takes the event that has its name after IE-, or else an initiating event with the
    very frequency that SAPHIRE's results for it hold."""
    if all(cut_sets.trees.values()):
        return cut_sets
    figures = CONSTANTS | {name: line.probability for name, line in basic.events.items()}
    by_name = {fold(name): name for name in basic.events}
    # SCRAM's results hold no frequency.
    implied = _implied_frequencies(cut_sets, figures) if cut_sets.source.format == "MAR-D" else {}
    trees = {}
    for tree, known in cut_sets.trees.items():
        fitting = (e for e in basic.initiating if is_same_figure(figures[e], implied.get(tree, -1)))
        trees[tree] = known or by_name.get(f"ie{fold(tree)}") or nearest(tree, list(fitting))
    return cut_sets.model_copy(update={"trees": trees})


def require_initiators(cut_sets: CutSets) -> None:
    if open_ := [tree for tree, initiator in cut_sets.trees.items() if not initiator]:
        raise NeedsInputError(
            f"The cut sets of {listing(open_, 4)} lack their initiating event, and so a frequency. "
            "Name each, or accept those proposed, with: hra failures initiators"
        )

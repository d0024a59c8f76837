"""What a new export of the PSA brings, beside the one that the study had."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from hra.base.errors import INPUT_ERRORS
from hra.base.names import listing
from hra.blocks.document import Block, Paragraph, Table
from hra.blocks.wording import counted, scientific
from hra.failures.psa_lines import is_same_figure
from hra.psa.psa import Psa
from hra.psa.queue import FailingTogether

_MOST_LISTED = 40


@dataclass
class Outline:
    """Of a study's PSA at one time. `actions` are the human ones among its `figures`."""

    figures: dict[str, float]
    actions: set[str]
    cut_sets: int = 0
    total: float | None = None
    combinations: dict[frozenset[str], FailingTogether] = field(default_factory=dict)


def outline_of(psa: Psa) -> Outline:
    figures = psa.figures()
    outline = Outline(figures, psa.human().keys() & figures.keys())
    with suppress(*INPUT_ERRORS):
        quantifier = psa.quantifier()
        outline.cut_sets, outline.total = len(quantifier.gathered.matrix), quantifier.total()
        outline.combinations = {frozenset(together.events): together for together in psa.queue()}
    return outline


@dataclass(frozen=True)
class ModelChanges:
    """The first three are of human actions, and `changed` has the PSA's figure before and after.

    `other_events` counts the other basic events that are new, gone and changed.
    """

    new: tuple[str, ...]
    gone: tuple[str, ...]
    changed: dict[str, tuple[float, float]]
    other_events: tuple[int, int, int]
    new_combinations: tuple[FailingTogether, ...]
    gone_combinations: tuple[FailingTogether, ...]
    cut_sets: tuple[int, int]
    totals: tuple[float | None, float | None]

    def to_dict(self) -> dict[str, object]:
        listed = ("new_combinations", "gone_combinations")
        return vars(self) | {key: [t.to_dict() for t in getattr(self, key)] for key in listed}

    def blocks(self) -> Iterator[Block]:
        (before, after), (new, gone, changed) = self.cut_sets, self.other_events
        yield Paragraph(
            f"The cut sets went from {before:,} to {after:,}, and the total from "
            f"{scientific(self.totals[0])} to {scientific(self.totals[1])}. Of the other basic "
            f"events {new:,} are new, {gone:,} gone and {changed:,} changed. "
            "The register and the assessments stay."
        )
        groups: dict[str, list[tuple[str, str]]] = {
            "new": [(name, "") for name in self.new],
            "gone": [(name, "") for name in self.gone],
            "changed": [
                (name, f"from {scientific(old)} to {scientific(now)} in the PSA")
                for name, (old, now) in self.changed.items()
            ],
            "new together": [(_names(t), t.state) for t in self.new_combinations],
            "gone together": [(_names(t), f"was {t.state}") for t in self.gone_combinations],
        }
        rows: list[tuple[str, str, str]] = []
        for what, entries in groups.items():
            rows += ((what, *entry) for entry in entries[:_MOST_LISTED])
            if more := len(entries[_MOST_LISTED:]):
                rows.append((what, f"and {counted(more, 'other')}", "--json lists all"))
        if rows:
            yield Table(
                "The human actions, beside the earlier model's", ("", "Events", ""), rows, 3
            )


def _names(together: FailingTogether) -> str:
    return listing(together.events)


def changes_between(old: Outline, new: Outline) -> ModelChanges | None:
    """None if there was no model before, or it is the same."""
    is_same = (old.figures, old.cut_sets, old.total) == (new.figures, new.cut_sets, new.total)
    if not (old.figures and old.cut_sets) or is_same:
        return None
    actions = old.actions | new.actions
    came, went = new.figures.keys() - old.figures.keys(), old.figures.keys() - new.figures.keys()
    changed = {
        name: (figure, new.figures[name])
        for name, figure in old.figures.items()
        if not is_same_figure(figure, new.figures.get(name, figure))
    }
    return ModelChanges(
        tuple(sorted(came & actions)),
        tuple(sorted(went & actions)),
        {name: changed[name] for name in sorted(changed.keys() & actions)},
        (len(came - actions), len(went - actions), len(changed.keys() - actions)),
        tuple(t for errors, t in new.combinations.items() if errors not in old.combinations),
        tuple(t for errors, t in old.combinations.items() if errors not in new.combinations),
        (old.cut_sets, new.cut_sets),
        (old.total, new.total),
    )

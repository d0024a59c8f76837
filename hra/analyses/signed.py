"""An HEP or the PSA's total as a target: its spelling, and what a result on it rests on."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from hra.blocks.document import Block, Note, Paragraph, Table
from hra.blocks.wording import counted, formatted, percent, scientific

HEP, TOTAL = "hep:", "psa:total"
UTILITY = "utility"
_MOST_HELD = 8
AFRESH = (
    "The findings and recordings tell how things stand. What follows from a changed factor "
    "happens afresh, without the findings on it, so a change is set against its own unchanged "
    "figure, and gets no credit or blame for what was recorded before it."
)


def is_signed(target: object) -> bool:
    """Whether it is written as an HEP or the total is: with no state."""
    if not isinstance(target, str) or target in ("", UTILITY):
        return False
    return target.startswith(HEP) or "=" not in target


@dataclass(frozen=True)
class Held:
    """An event that no node moves. Its `share` of the total is its Fussell-Vesely importance."""

    event: str
    hep: float
    basis: str
    share: float


@dataclass(frozen=True)
class Footing:
    """`of_record` is the signed figure, and `stated` the same with each uncertain input as stated.

    The `changes` take it from `unchanged` to `baseline`. `moving` are the events that a network
    gives, and `reached` is the share of the figure that holds one of them. `under` ends a sentence.
    """

    label: str
    under: str
    of_record: float
    stated: float
    changes: tuple[str, ...]
    unchanged: float
    baseline: float
    moving: tuple[str, ...]
    reached: float
    held: tuple[Held, ...]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        whole = vars(self) | {"held": [*map(vars, self.held)]}
        return {"of_record": self.of_record, "footing": whole}

    def opening(self) -> Iterator[Block]:
        text = f"{self.label} is {scientific(self.of_record)} of record{self.under}."
        if differs(self.stated, self.of_record):
            text += (
                " That rests on a mean over uncertain inputs. At their stated values, "
                f"where this analysis starts, it is {scientific(self.stated)}."
            )
        yield Paragraph(text)
        if self.changes:
            yield Paragraph(effect_text("; ".join(self.changes), self.unchanged, self.baseline))
        if differs(self.unchanged, self.stated):
            yield Note(AFRESH)
        if self.held and not self.moving:
            is_by = f"It is by {self.held[0].basis}"
            rests = is_by if len(self.held) == 1 else "None of its HEPs is from a network"
            yield Note(f"{rests}, so no node or table moves it.")
        elif self.held:
            yield Note(
                f"A network gives {counted(len(self.moving), 'event')}, in cut sets with "
                f"{percent(self.reached, 2)} of the total. No node or table moves the other "
                f"{counted(len(self.held), 'event')}, whatever such a change would do in the plant."
            )

    def closing(self) -> Iterator[Block]:
        if len(self.held) + len(self.moving) > 1 and (held := self.held[:_MOST_HELD]):
            yield Table(
                f"Events that no node moves ({len(held)} of {len(self.held):,})",
                ("Event", "Is by", "HEP", "Share"),
                [(e.event, e.basis, scientific(e.hep), percent(e.share, 2)) for e in held],
                labels=2,
            )
        yield from map(Note, self.notes)


def differs(first: float, second: float) -> bool:
    return not math.isclose(first, second, rel_tol=1e-9)


def figure_text(value: float) -> str:
    """With a digit more than the register has, as one change moves a total little."""
    return formatted(value, ".3e") if value else "0"


def effect_text(change: str, before: float, after: float) -> str:
    if not differs(before, after):
        return f"With {change} it stays at {figure_text(after)}."
    share = f", by {abs(after / before - 1) * 100:.3g}%" if before else ""
    way = "falls" if after < before else "rises"
    return f"With {change} it {way} from {figure_text(before)} to {figure_text(after)}{share}."

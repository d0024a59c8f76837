"""What each choice of R would say of a node."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from elicitation.recipes import r_index
from hra.base.errors import HraError
from hra.blocks.document import Block, Table
from hra.blocks.wording import fixed, frequency
from hra.model.spec import TableSpec


@dataclass(frozen=True)
class RChoice:
    """The probability of the node's worst state with all parents at their best, and their worst."""

    times: int
    r: float
    best: float
    worst: float


def r_choices(table: TableSpec) -> Iterator[RChoice]:
    """Those two cases depend on neither the weights nor the form."""
    if table.kind != "chance":
        raise HraError(f"{table.node} is no chance node, and has no R.")
    for times in (2, 3, 5, 10, 20, 50, 100):
        worst, best = r_index([1], [2], len(table.states), math.log(times))[:, 0].tolist()
        yield RChoice(times, math.log(times), best, worst)


def r_question(table: TableSpec) -> str:
    *_, second, best = table.states
    return f"With all parents at their best, how much likelier is {best} than {second}?"


def r_blocks(table: TableSpec) -> Iterator[Block]:
    rows = [
        (f"{choice.times}x", frequency(choice.best), frequency(choice.worst), fixed(choice.r))
        for choice in r_choices(table)
    ]
    header = ("Times", *(f"{table.states[0]}, at their {end}" for end in ("best", "worst")), "R")
    yield Table(r_question(table), header, rows, labels=3)

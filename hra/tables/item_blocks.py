"""Neighbouring columns that may be one questionnaire's items, for a message to propose."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import groupby

from hra.base.numbers import to_number
from hra.tables.ranges import runs_in

_FEWEST = 3
# Answers that end between the same two of these may be on one scale.
_TOPS = (21, 100)


def numeric_blocks(header: Sequence[str], cells: Mapping[int, Iterable[str]]) -> list[list[int]]:
    """Among the columns that have `cells`: each stretch on one scale, and then the stretches in it
    whose headings differ only by their numbers. The longest is first."""
    tops = {column: _top(own) for column, own in cells.items()}
    on_a_scale = sorted(column for column, top in tops.items() if top < len(_TOPS))
    stretches = [list(run) for r in runs_in(on_a_scale) for _, run in groupby(r, tops.__getitem__)]
    alike = [
        list(run)
        for stretch in stretches
        for _, run in groupby(stretch, lambda column: re.sub(r"\d+", "", header[column]))
    ]
    return long_blocks([*stretches, *alike])


def long_blocks(blocks: Collection[Sequence[int]]) -> list[list[int]]:
    distinct = dict.fromkeys(tuple(block) for block in blocks if len(block) >= _FEWEST)
    return sorted(map(list, distinct), key=len, reverse=True)


def _top(cells: Iterable[str]) -> int:
    numbers = (abs(number) for cell in set(cells) if (number := to_number(cell)) is not None)
    return bisect_left(_TOPS, max(numbers, default=float("inf")))

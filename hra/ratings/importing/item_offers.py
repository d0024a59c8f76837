"""The options that would analyse a survey's items, or one block of them."""

from collections.abc import Collection, Sequence

from hra.base.names import listing
from hra.base.numbers import to_number
from hra.tables.grid import HeadedGrid, Row
from hra.tables.item_blocks import long_blocks, numeric_blocks
from hra.tables.layout import as_option, code_key
from hra.tables.ranges import lettered, runs_in
from hra.tables.worded_columns import scale_options, states_its_number, words_in

_LONGEST_OPTION, _MOST_OFFERS = 80, 5
_MOST_CODES = 3


def only_columns(table: HeadedGrid, columns: Sequence[int]) -> str:
    """The option that names these: by their letters, if the headings are many or long."""
    names = [table.header[column] for column in columns]
    if sum(map(len, names)) < _LONGEST_OPTION and all(name and "," not in name for name in names):
        return as_option("--columns", names)
    return as_option("--columns", lettered([column + table.grid.margin for column in columns]))


def block_offers(
    table: HeadedGrid,
    rows: Sequence[Row],
    numeric: Collection[int],
    worded: Sequence[Sequence[int]] = (),
) -> str:
    """A line for each, unless the block is all that would be analysed anyway."""
    cells = {column: [row.cells[column] for row in rows] for column in numeric}
    blocks = [block for block in numeric_blocks(table.header, cells) if len(block) < len(numeric)]
    blocks += (run for group in worded for run in map(list, runs_in(group)))
    lines = []
    for block in long_blocks(blocks):
        words = [] if block[0] in numeric else words_in(rows, block)
        scale = scale_options(words, table.grid.layout) if words else ""
        if scale is not None and (worded[1:] or [block] != list(worded) or numeric):
            names = listing((table.header[column] for column in block), 2, 30)
            lines.append(f"\nFor {names}, give {only_columns(table, block)} {scale}".rstrip() + ".")
    return "".join(lines[:_MOST_OFFERS])


def offer_for_texts(
    table: HeadedGrid, rows: Sequence[Row], chosen: Sequence[int], column: int
) -> str:
    """For what is no number in that one of the `chosen` columns."""
    layout, own = table.grid.layout, words_in(rows, [column])
    if all(map(states_its_number, own)):
        worded = list(filter(states_its_number, words_in(rows, chosen)))
        return f" If the numbers in the answers hold, give {scale_options(worded, layout)}."
    is_literal = any(code_key(word) in layout.missing_in(table.header[column]) for word in own)
    if (
        is_literal
        or len(own) > _MOST_CODES
        or all(to_number(row.cells[column]) is None for row in rows)
    ):
        return f" To leave it out, give {table.dropping([column])}."
    if any("," in word for word in own):
        return ""
    return f" If that means no answer, give {layout.declaring_missing(own)}."

"""A worksheet whose rows are written straight as XML.

XlsxWriter spends a dozen calls on each cell, and a plant's export has millions. It still writes all
else. This rests on some of its private methods, so a test compares the result with its own.
"""

import math
from collections.abc import Sequence
from typing import Any

from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

LONGEST_CELL = 32_767
_CUT = " […] (cut to fit the cell)"


class Page(Worksheet):  # type: ignore[misc]
    def end_with(
        self, first: int, rows: Sequence[Sequence[str | float | None]], texts: Any, numbers: Any
    ) -> None:
        """The rows from the `first` on, below every other cell. The last two are their formats."""
        self._first, self._lines = first, list[str]()
        width = min(max(map(len, rows), default=0), self.xls_colmax)
        columns, index_of = (
            [*map(xl_col_to_name, range(width))],
            self.str_table._get_shared_string_index,
        )
        as_text, as_number = f's="{texts._get_xf_index()}" t="s"', f's="{numbers._get_xf_index()}"'
        last = 0
        for line, row in enumerate(rows, first + 1):
            cells = [
                f'<c r="{column}{line}" {as_text}><v>{index_of(_fitted(cell))}</v></c>'
                if isinstance(cell, str)
                else f'<c r="{column}{line}" {as_number}><v>{_finite(cell):.16G}</v></c>'
                for column, cell in zip(columns, row, strict=False)
                if cell is not None and cell != ""
            ]
            if cells:
                self._lines.append(f'<row r="{line}">{"".join(cells)}</row>')
                last = line
        if last:
            # A reader may look no further than the size that the sheet states.
            self._check_dimensions(first, 0)
            self._check_dimensions(last - 1, width - 1)

    def _write_rows(self) -> None:
        self.dim_rowmax = self._first - 1
        super()._write_rows()
        self.fh.writelines(self._lines)
        self._lines.clear()


def _finite(number: float) -> float:
    if not math.isfinite(number):
        raise ValueError(f"A cell cannot hold {number}.")
    return number


def _fitted(text: str) -> str:
    # A cell's limit is in UTF-16 units, of which a character has one or two.
    if 2 * len(text) <= LONGEST_CELL:
        return text
    units = text.encode("utf-16-le", "replace")
    if len(units) <= 2 * LONGEST_CELL:
        return text
    return units[: 2 * (LONGEST_CELL - len(_CUT))].decode("utf-16-le", "ignore") + _CUT

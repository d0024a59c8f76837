"""Text with commas, semicolons, tabs or bars between its cells."""

import csv
import io
import re
from collections.abc import Iterator

from hra.base.errors import HraError
from hra.base.files import MAX_FILE_BYTES, InputFile
from hra.tables.grid import Grid
from hra.tables.layout import SEPARATORS, Layout

DELIMITERS = (",", ";", "\t", "|")
_SAMPLE_CHARACTERS = 20_000


def read_text_grid(file: InputFile, layout: Layout) -> Grid:
    stream = io.StringIO(file.text(layout.encoding), newline=None)
    sample = "".join(stream.readlines(_SAMPLE_CHARACTERS))
    stream.seek(0)
    hint, first_line = sample.partition("\n")[0].strip('" '), 1
    delimiter = SEPARATORS.get(layout.separator or "", layout.separator)
    if hint[:4].lower() == "sep=" and len(hint) == 5:
        delimiter, first_line = delimiter or hint[4], 2
        stream.readline()
    lines, delimiter = stream.readlines(), delimiter or _delimiter_of(sample, hint)
    if delimiter == " ":
        lines = [f"{line.expandtabs(1).strip()}\n" for line in lines]
    if layout.quotes == "none":
        split = (line.rstrip("\n").split(delimiter.strip(" ") or None) for line in lines)
        return Grid.of(file.path.name, enumerate(split, first_line), delimiter)
    quote = "'" if layout.quotes == "single" else '"'
    records = _records(lines, delimiter, quote, first_line, file.path.name)
    return Grid.of(file.path.name, records, delimiter)


def _delimiter_of(sample: str, first_line: str) -> str:
    from clevercsv import Detector

    # What a quoted text holds, such as a pasted log with its tabs, parts no cells.
    outside = re.sub(r'"[^"]*(?:"|$)', "", sample)
    marks = [mark for mark in DELIMITERS if mark in outside or mark in first_line]
    dialect = Detector().detect(sample, delimiters=marks) if marks and sample.strip() else None
    # A table of one column has none, and a comma in it then needs quotes as in any CSV.
    return (dialect and dialect.delimiter) or max(DELIMITERS, key=first_line.count)


def _records(
    lines: list[str], delimiter: str, quote: str, first_line: int, name: str
) -> Iterator[tuple[int, list[str]]]:
    """Each record with the line that it starts on."""
    csv.field_size_limit(MAX_FILE_BYTES)
    start, widths = 0, set()
    while start < len(lines):
        offset, rest = start, map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(
            rest, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=True
        )
        try:
            for cells in reader:
                spans_lines = offset + reader.line_num > start + 1
                if spans_lines and any(_is_dittos(cell, delimiter) for cell in cells):
                    raise HraError(
                        f"{name}, line {first_line + start}: "
                        'a cell that is only " runs on to the next such cell, '
                        "and takes in the rows between. Write out what it repeats, "
                        "or if the file puts no cell in quotes, give --quotes none."
                    )
                widths.add(len(cells))
                yield first_line + start, cells
                start = offset + reader.line_num
        except csv.Error as error:
            cells = _with_bare_quotes(lines[start].rstrip("\n"), delimiter)
            if not cells or len(cells) not in widths:
                raise HraError(
                    f"{name}, line {first_line + start}: "
                    f"a quoted cell is not closed properly ({error}). "
                    'End it with " right before the separator, and write a " inside it as "". '
                    "If the file puts no cell in quotes, give --quotes none."
                ) from None
            yield first_line + start, cells
            start += 1


def _is_dittos(cell: str, delimiter: str) -> bool:
    """Whether it is what lies between two lone quotation marks on different lines."""
    ends = cell[:1] + cell.rstrip(" ")[-1:]
    return "\n" in cell and delimiter in ends and set(ends) <= {delimiter, "\n"}


def _with_bare_quotes(line: str, delimiter: str) -> list[str]:
    """ASRS puts a narrative in quotes without doubling the quotes inside it. It has no commas."""
    cells = line.split(delimiter)
    if any(cell.startswith('"') and not cell[1:].endswith('"') for cell in cells):
        return []
    return [cell[1:-1] if cell.startswith('"') else cell for cell in cells]

"""One sheet as data: an Empatica E4, Shimmer or Tobii export, or a plain table."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hra.base.errors import HraError
from hra.base.files import read_file
from hra.base.names import fold
from hra.base.numbers import doubtful_numbers, to_number
from hra.base.records import Source
from hra.evidence.clock import is_time, read_moment, seconds_of
from hra.evidence.data import HEART_RATE, PEOPLE, Data, Tag, is_blank, texts
from hra.evidence.pupil_labs import pupil_labs
from hra.tables.grid import Grid, HeadedGrid, Row
from hra.tables.layout import code_key
from hra.tables.reading import read_table
from hra.tables.totals import refuse_totals

_E4_SIGNALS = ("EDA", "HR", "TEMP", "BVP")
_EARLIEST_UNIX_TIME, _FASTEST_RATE = 1e8, 10_000
_FIRST_LINES = 20
_MARKERS = ("marker", "markers", "event", "tag")


def data_of(
    grid: Grid, source: Source, path: Path, time: str | None = None, is_growing: bool = False
) -> Data:
    """A file that is still being written is not searched for totals."""
    first = grid.rows[0].cells
    is_one_cell = len(grid.rows) > 1 and not any(first[1:])
    if is_one_cell and (read_moment(first[0]) or 0) > _EARLIEST_UNIX_TIME:
        return _with_heart_rate(_empatica(grid, source, path), path)
    table = _headed(grid)
    stamps = [name for name in table.header if "timestamp" in fold(name)]
    if stamps and stamps[0].endswith("_CAL"):
        return _shimmer(table, source, stamps[0])
    is_tobii = any(fold(name).startswith("recordingtimestamp") for name in stamps)
    data = _columns(table, list(table.rows(allow_short=is_tobii)), source)
    if is_tobii:
        return _tobii(data, next(n for n in stamps if fold(n).startswith("recording")))
    if not (time or grid.former) and (tracked := pupil_labs(data)):
        return tracked
    # A column that the layout names comes before one that only has such a heading.
    clocks = sorted(filter(is_time, data.cells), key=lambda name: name not in grid.former)
    if time:
        clocks = [] if time == "none" and not data.find(time) else [data.require(time)]
    if not is_growing and not (clocks and _ticks_steadily(data, clocks[0])):
        refuse_totals(table)
    if not clocks:
        return data
    events = next(filter(None, map(data.find, _MARKERS)), None)
    timed = replace(data, time=seconds_of(data, clocks[0]), events=events)
    return replace(timed, bookkeeping=frozenset(clocks), guessed_clocks=() if time else (*clocks,))


def _ticks_steadily(data: Data, clock: str) -> bool:
    """Then each row is a sample: a row of totals would break the clock's step."""
    steps = np.diff(np.array(list(map(read_moment, data.cells[clock][-200:])), dtype=float))
    return len(steps) > 1 and bool(steps.min() >= 0 and steps.max() <= 3 * np.median(steps))


def table_data(grid: Grid, source: Source, may_repeat: bool = False) -> Data:
    """Its columns as they stand, with none taken for a clock. Rows of totals are refused.

    Headings that `may_repeat` are told apart by the titles above them, or else by numbers.
    """
    table = _headed(grid)
    if may_repeat and len({*filter(None, table.header)}) < sum(map(bool, table.header)):
        table = _told_apart(table)
    data = _columns(table, list(table.rows()), source)
    refuse_totals(table)
    return data


def _told_apart(table: HeadedGrid) -> HeadedGrid:
    grid, counts = table.grid, Counter(table.header)
    index, titles, title = grid.rows.index(table.header_row), [], ""
    above = grid.rows[index - 1].cells if index else ()
    for column, name in enumerate(table.header):
        title = (above[column] if column < len(above) else "") or title
        titles.append(f"{title} {name}".strip() if name and counts[name] > 1 else name)
    counts, seen = Counter(titles), Counter[str]()
    for column, name in enumerate(titles):
        seen[name] += 1
        titles[column] = f"{name} #{seen[name]}" if name and counts[name] > 1 else name
    return _with_literal_keys(HeadedGrid(grid, index, titles))


def _headed(grid: Grid) -> HeadedGrid:
    table = HeadedGrid(grid, top := grid.find_widest() or 0)
    if not grid.delimiter:
        # In a workbook no cell can have slipped, so a column may do without a heading.
        width = max(i for row in grid.rows[top:] for i, cell in enumerate(row.cells) if cell) + 1
        spare = (f"column {n + 1}" for n in range(len(table.header), width))
        table = HeadedGrid(grid, top, [*table.header, *spare])
    if all(to_number(cell) is not None for cell in table.header):
        raise HraError(f"{grid.origin} has no row of headings. Name each column with `headings`.")
    return _with_literal_keys(table)


def _with_literal_keys(table: HeadedGrid) -> HeadedGrid:
    keys = {fold(name + end) for name in (*PEOPLE, "") for end in ("", "id", "no", "number")}
    table.take_literally(
        *(i for i, name in enumerate(table.header) if is_time(name) or fold(name) in keys - {""})
    )
    return table


def _columns(table: HeadedGrid, rows: Sequence[Row], source: Source) -> Data:
    grid = table.grid
    if not rows:
        raise HraError(f"{grid.origin} has headings but no rows.")
    names = [name or f"column {i + 1}" for i, name in enumerate(table.header)]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        later = [i for i, name in enumerate(names) if name in twice and name in names[:i]]
        raise HraError(
            f"{grid.origin}: two columns are headed {twice[0]}. Name each with `column_map`, "
            f"or to keep the first give {table.dropping(later)}."
        )
    columns = list(zip(*(row.cells for row in rows), strict=True))
    # A workbook's own numbers have a point, whatever mark a column of text beside them has.
    alike = [set().union(*columns)] if grid.delimiter else columns
    return Data(
        grid.origin,
        dict(zip(names, map(texts, columns), strict=True)),
        np.array([row.line for row in rows]),
        (source,),
        doubtful=frozenset().union(*(doubtful_numbers(grid.delimiter, cells) for cells in alike)),
        notes=table.notes,
        layout=grid.layout,
        merged={name: table.merged_lines(column) for column, name in enumerate(names)},
        questions=grid.questions,
        former=grid.former,
        margin=grid.margin,
        index_labels=grid.index_labels,
    )


def _empatica(grid: Grid, source: Source, path: Path) -> Data:
    head, second, *rows = grid.rows
    start, rate = read_moment(head.cells[0]) or 0, to_number(second.cells[0])
    if not rate or not 0 < rate <= _FASTEST_RATE or not rows:
        raise HraError(
            f"{grid.origin} starts with a time, as an E4 file does, "
            f"but line {second.line} is no rate in Hz with samples below it. "
            "Give a signal's file, such as EDA.csv."
        )
    if wide := next((row for row in rows if any(row.cells[1:])), None):
        raise HraError(f"{grid.place(wide)} has several cells. An E4 file has one sample a line.")
    words = path.stem.upper().replace("-", "_").replace(" ", "_").split("_")
    name = next((signal for signal in _E4_SIGNALS if signal in words), "value")
    lines = np.array([row.line for row in rows])
    # An empty line is a sample that was lost, unless every other line is empty.
    steps = np.diff(lines[:_FIRST_LINES], prepend=second.line)
    samples = (lines - second.line) / min(second.line - head.line, steps.min()) - 1
    tags = list(path.parent.glob("[Tt][Aa][Gg][Ss]*.[Cc][Ss][Vv]"))
    tag_lines = read_file(tags[0]).text().splitlines() if len(tags) == 1 else []
    moments = (read_moment(line.strip()) for line in tag_lines)
    codes = grid.layout.missing_in(name)
    cells = ["" if codes and code_key(row.cells[0]) in codes else row.cells[0] for row in rows]
    return Data(
        grid.origin,
        {name: texts(cells)},
        lines,
        (source.model_copy(update={"format": "Empatica E4"}),),
        start + samples / rate,
        tuple(Tag(f"tag {i}", moment) for i, moment in enumerate(filter(None, moments), 1)),
        notes=HeadedGrid(replace(grid, rows=[Row(0, [name]), *rows]), 0).notes,
        layout=grid.layout,
    )


def _with_heart_rate(data: Data, path: Path) -> Data:
    """An E4 writes it beside the skin conductance. Each sample gets the latest reading."""
    beside = path.with_name(re.sub("EDA", "HR", path.name, flags=re.IGNORECASE))
    if "EDA" not in data.cells or beside == path or not beside.is_file():
        return data
    try:
        grid, source = read_table(beside, bool)
        heart = _empatica(grid, source, beside)
        ((name, readings),) = heart.cells.items()
        beats = heart.numbers(name)
    except HraError as error:
        problem = str(error).partition(". ")[0].rstrip(".")
        raise HraError(f"{problem}. Mend that file of the heart rate, or move it away.") from None
    latest = np.searchsorted(heart.seconds(), data.seconds(), "right") - 1
    is_fresh = (latest >= 0) & (data.seconds() - heart.seconds()[latest] < 2 * heart.interval)
    is_fresh &= beats[latest] > 0
    if not is_fresh.any():
        note = "The E4's file of the heart rate has no reading of this time, and is not used."
        return replace(data, notes=(*data.notes, note))
    cells = {**data.cells, HEART_RATE[0]: np.where(is_fresh, readings[latest], "")}
    note = f"The heart rate is from the E4's file beside it (SHA-256 {source.sha256[:12]})."
    if is_fresh.mean() < 0.9:
        note += f" It covers {is_fresh.mean():.0%} of the recording."
    # It is no column of this file's own, for a generator to choose among.
    return replace(
        data, cells=cells, bookkeeping=frozenset(HEART_RATE[:1]), notes=(*data.notes, note)
    )


def _shimmer(table: HeadedGrid, source: Source, stamp: str) -> Data:
    rows, unit = list(table.rows()), "ms"
    if rows and read_moment(cell := rows[0].cells[table.header.index(stamp)]) is None:
        # The heading of a resistance may not say that it is one.
        names = list(table.header)
        for column, stated in enumerate(rows[0].cells):
            if "ohm" in fold(stated) and "resistance" not in fold(names[column]):
                names[column] += f" ({stated})"
        table = HeadedGrid(table.grid, table.grid.rows.index(table.header_row), names)
        rows, unit = rows[1:], cell
    data = _columns(table, rows, source.model_copy(update={"format": "Shimmer"}))
    return replace(data, time=seconds_of(data, stamp, unit), bookkeeping=frozenset([stamp]))


def _tobii(data: Data, stamp: str) -> Data:
    """Its numbers have no marks for thousands. Events and other sensors give no samples."""
    source = data.sources[0].model_copy(update={"format": "Tobii Pro Lab"})
    data = replace(data, sources=(source,), doubtful=frozenset(), bookkeeping=frozenset([stamp]))
    if fold(stamp) == "recordingtimestamp":
        raise HraError(
            f"{data.origin} does not say whether its times are in ms or μs. Export it with units, "
            "or head the column Recording timestamp [ms]."
        )
    data, event = replace(data, time=seconds_of(data, stamp)), data.find("Event")
    # The clock starts again with each recording of an export.
    recordings = np.split(np.arange(len(data)), np.flatnonzero(np.diff(data.seconds()) < 0) + 1)
    tags = (
        Tag(name, float(data.seconds()[row]), *data.lines[rows[[0, -1]]].tolist())
        for rows in recordings
        for row in rows
        if event and not is_blank(name := data.cells[event][row])
    )
    data = replace(data, tags=tuple(tags))
    if sensor := data.find("Sensor"):
        data = data.take(np.array([fold(cell) == "eyetracker" for cell in data.cells[sensor]]))
    elif event:
        data = data.take(data.cells[event] == "")
    if not len(data):
        raise HraError(f"{data.origin} has no rows from the eye tracker. Export its gaze data too.")
    return data

"""Cut sets, and basic events, as plain tables such as CAFTA and RiskSpectrum save."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hra.base.errors import HraError, naming
from hra.base.names import fold, listing
from hra.base.numbers import to_number
from hra.base.records import Source
from hra.failures.psa_lines import BasicEvent
from hra.psa.cut_set_records import CutSetRecord, chosen, cut_sets_of
from hra.psa.kinds import BasicEvents, Branch, CutSets
from hra.tables.grid import Grid, HeadedGrid, Row

_WHOLE = ("cutset", "cutsets", "mcs", "minimalcutset", "events", "basicevents", "product")
_EVENT = ("event", "basicevent", "eventname", "eventid")
_NUMBER = ("no", "nr", "number", "cutsetno", "cutsetnumber", "mcsno", "rank", "cutset", "mcs")
_OF_CUT_SET = ("cutsetprob", "cutsetprobability", "cutsetfrequency", "cutsetvalue", "cutsetfreq")
_VALUE = ("probfreq", "frequency", "freq", "probability", "prob", "value")
_OF_EVENT = ("eventprob", "eventprobability", "beprob", "eventvalue")
_FIGURE = (*_OF_EVENT, "calcprob", "mean", "probability", "prob", "value", "q")
_ONE_OF_MANY = re.compile(r"(basic)?event\d+")
_SEPARATOR = re.compile(r"[*,;&\s]+")
# A stated value has two or three digits, and so has each of its events.
_ROUNDING = 0.06


@dataclass
class _Listed:
    place: str
    value: float | None
    branch: tuple[str, str]
    events: list[str] = field(default_factory=list)


class CutSetTable(NamedTuple):
    """`basic` and `descriptions` are those that it gives of its events. `stated` has the place,
    the events and the value of each cut set that has one."""

    cut_sets: CutSets
    basic: dict[str, BasicEvent]
    descriptions: dict[str, str]
    stated: list[tuple[str, list[str], float]]


def _layout(grid: Grid, index: int) -> str | None:
    """wide has a column for each event, long a row for each, and whole all in one cell."""
    header = ["no" if cell == "#" else fold(cell) for cell in grid.rows[index].cells]

    def cells(names: Sequence[str]) -> list[str]:
        columns = [column for column, name in enumerate(header) if name in names]
        return ["".join(r.cells[c : c + 1]) for c in columns[:1] for r in grid.rows[index + 1 :]]

    if sum(bool(_ONE_OF_MANY.fullmatch(name)) for name in header) > 1:
        return "wide"
    if any(cell and to_number(cell) is None for cell in cells(_WHOLE)):
        return "whole"
    numbers = cells(_NUMBER)
    has_groups = "" in numbers or len({*numbers}) < len(numbers)
    is_named = {*header} & {*_OF_CUT_SET} or (has_groups and {*header} & {*_NUMBER[3:]} - {"rank"})
    return "long" if {*header} & {*_EVENT} and is_named else None


def find_header(grid: Grid) -> int | None:
    tops = range(min(len(grid.rows), 30))
    return next((index for index in tops if _layout(grid, index)), None)


def _figure(table: HeadedGrid, row: Row, column: int | None) -> float | None:
    if not (text := row.cell(column)):
        return None
    if (value := to_number(text)) is None or value < 0:
        raise HraError(f"{table.grid.place(row)}: {text} is no probability or frequency.")
    return value


def _literal(name: str) -> str:
    """CAFTA and RiskSpectrum mark a success with a minus."""
    return f"/{name[1:].strip()}" if name[0] in "-~/" and name[1:] else name


def read_cut_set_table(grid: Grid, source: Source, end_state: str | None) -> CutSetTable:
    index = find_header(grid)
    assert index is not None
    table, layout = HeadedGrid(grid, index), _layout(grid, index)
    named = (
        column for column, name in enumerate(table.header) if _ONE_OF_MANY.fullmatch(fold(name))
    )
    one = table.column(*(_EVENT if layout == "long" else _WHOLE))
    columns = list(named) if layout == "wide" else [one]
    number = table.column("#", *(_NUMBER if layout == "long" else _NUMBER[:-2]))
    value = table.column(*_OF_CUT_SET, *(() if layout == "long" else _VALUE))
    figure = table.column(*_FIGURE) if layout == "long" else None
    text = table.column("description", "event description") if layout == "long" else None
    initiator = table.column("initiator", "initiating event", "ie")
    where = table.column("end state", "consequence"), table.column("sequence")
    listed, basic, texts, last = list[_Listed](), dict[str, BasicEvent](), dict[str, str](), ""
    initiating = dict[str, None]()
    for row in table.rows(allow_short=True):
        cells = [row.cell(column) for column in columns]
        names = [*filter(None, _SEPARATOR.split(cells[0]) if layout == "whole" else cells)]
        mark = row.cell(value if number is None else number)
        is_new = layout != "long" or (mark and (number is None or mark != last))
        is_partial = layout != "long" and not (names and (mark or number is None))
        if is_partial or not (listed or is_new):
            raise HraError(
                f"{grid.place(row)} is no whole cut set. Give it its number and its events, "
                f"or leave it out with {grid.layout.skipping([row.line])}."
            )
        if is_new:
            ends = (row.cell(where[0]) or source.file, row.cell(where[1]))
            listed.append(_Listed(grid.place(row), _figure(table, row, value), ends))
            last = mark
        if first := row.cell(initiator):
            initiating[first] = None
            listed[-1].events.append(first)
        listed[-1].events += map(_literal, names)
        if names and (chance := _figure(table, row, figure)) is not None:
            name = _literal(names[0])
            # Beside a success stands its own probability, and so 1 less the event's.
            if not name.startswith("/"):
                line = BasicEvent(probability=chance)
                if basic.setdefault(name, line) != line:
                    raise HraError(f"{grid.place(row)}: {name} has a second probability. Keep one.")
        if names and row.cell(text) and not _literal(names[0]).startswith("/"):
            texts[names[0]] = row.cell(text)
    for empty in (cut_set for cut_set in listed if not cut_set.events):
        raise HraError(f"{empty.place}: the cut set has no event.")
    by_branch: dict[tuple[str, str], list[_Listed]] = {}
    for cut_set in listed:
        by_branch.setdefault(cut_set.branch, []).append(cut_set)
    records = [
        CutSetRecord(Branch(end_state=end, sequence=sequence), [c.events for c in own].copy)
        for (end, sequence), own in by_branch.items()
    ]
    kept = chosen(records, end_state, grid.origin)
    initiating |= {name: None for c in listed for name in c.events if name.startswith("%")}
    taken = (
        c for record in kept for c in by_branch[record.branch.end_state, record.branch.sequence]
    )
    stated = [(c.place, c.events, c.value) for c in taken if c.value is not None]
    return CutSetTable(
        cut_sets_of(kept, source, initiating=tuple(initiating)), basic, texts, stated
    )


def misfits(
    stated: Sequence[tuple[str, list[str], float]], figures: Mapping[str, float]
) -> Iterator[str]:
    """The cut sets whose events do not multiply to the value beside them."""
    for place, events, value in stated:
        if all(name.removeprefix("/") in figures for name in events):
            chances = (1 - figures[n[1:]] if n[0] == "/" else figures[n] for n in {*events})
            if not math.isclose(product := math.prod(chances), value, rel_tol=_ROUNDING):
                yield f"{place} states {value:.3g}, and its events multiply to {product:.3g}"


def find_basic_header(grid: Grid) -> int | None:
    needed = {*_EVENT, "name", "id"}, {*_FIGURE}
    return grid.find(lambda cells: all(names & {*map(fold, cells)} for names in needed))


def read_basic_table(grid: Grid, source: Source) -> tuple[BasicEvents, dict[str, str]]:
    """With their descriptions."""
    if (index := find_basic_header(grid)) is None:
        raise HraError(
            f"{grid.origin} is no list of basic events. "
            "Head its columns event, probability and, if wanted, description."
        )
    table, lines, texts = HeadedGrid(grid, index), dict[str, BasicEvent](), {}
    if len(figures := [name for name in table.header if fold(name) in _FIGURE]) > 1:
        raise HraError(
            f"{grid.origin} has the columns {listing(figures)}, and any could be the probability. "
            "Keep that one, and rename the others."
        )
    name, figure = table.column(*_EVENT, "name", "id"), table.column(*_FIGURE)
    text = table.column("description", "event description")
    for row in table.rows(allow_short=True):
        with naming(grid.place(row)):
            if not row.cell(name) or not row.cell(figure):
                raise HraError("give the event and its probability.")
        line = BasicEvent(probability=_figure(table, row, figure) or 0)
        if lines.setdefault(row.cell(name), line) != line:
            raise HraError(
                f"{grid.place(row)}: {row.cell(name)} has a second probability. Keep one."
            )
        texts[row.cell(name)] = row.cell(text)
    return BasicEvents(source=source, events=lines), {n: text for n, text in texts.items() if text}

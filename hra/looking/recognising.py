"""Which readers a file seems to be for. This only proposes, and reads no value."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hra.base.errors import INPUT_ERRORS, HraError
from hra.base.files import InputFile, PathLike, read_file
from hra.base.names import fold
from hra.evidence.clock import is_time
from hra.evidence.questionnaire_items import ITEMS, items_named
from hra.judgments import questionnaire
from hra.judgments.matrices import matrices_in
from hra.looking.psa_files import is_open_psa
from hra.looking.trials import holds_activities, holds_events
from hra.network.files import READABLE
from hra.psa.importing import MARD
from hra.ratings.factor_tables import holds_numbers
from hra.ratings.importing.correlation_table import find_correlations
from hra.ratings.importing.rater_columns import proposal
from hra.ratings.importing.ratings import seems_rated
from hra.ratings.sources.reading import DOCUMENTS, is_export, is_plain_table
from hra.ratings.taxonomy_files import shipped
from hra.study.study import Study
from hra.tables.grid import HEADER_SEARCH_ROWS, Grid, HeadedGrid
from hra.tables.layout import Layout
from hra.tables.reading import read_grids
from hra.tables.surveys import responses_in, with_questions
from hra.tables.worded_columns import worded_groups

_FIRST_ROWS, _FIRST_SHEETS, _LONG_TEXT = 200, 12, 80
_YAML_KEYS = {
    "nodes": "network", "events": "events", "trees": "method", "values": "method",
    "reference": "method", "factors": "taxonomy",
}  # fmt: skip
_GAZE = re.compile(r"(gaze|fixation).*x|normposx|[bf]pogx|^x(px|norm)?$")
_SIGNALS = re.compile(r"^(shimmer.*|)(eda|gsr|hr$|ecg|eeg)|conductance|pupil|diameter|heartrate")


class Recognised(NamedTuple):
    """The likeliest of the `readers` is first. A `plain` table may need a layout."""

    readers: tuple[str, ...]
    is_plain: bool


def recognise(
    path: PathLike, study: Study | None = None, layout: Layout | None = None
) -> Recognised:
    """No reader is named for a folder, or for a file that says nothing of its kind."""
    if Path(path).is_dir():
        return Recognised((), False)
    file = read_file(path)
    if (reader := _by_its_format(file)) is not None:
        return Recognised((reader,) if reader else (), False)
    try:
        sheets = list(read_grids(file, layout or Layout()).values())[:_FIRST_SHEETS]
    except HraError:
        return Recognised((), True)
    grids = [with_questions(replace(grid, rows=grid.rows[:_FIRST_ROWS])) for grid in sheets]
    if any(map(is_export, grids)):
        return Recognised(("reports",), False)
    readers = tuple(name for name, fits in signs(study).items() if any(_fitting(fits, grids)))
    if not readers and any(_fitting(_may_hold_raters, grids)):
        readers = ("ratings",)
    return Recognised(readers, readers[:1] not in (("answers",), ("findings",)))


def _by_its_format(file: InputFile) -> str | None:
    """None for a table."""
    suffix = file.path.suffix.lower()
    if suffix in (".yaml", ".yml"):
        keys = {key.decode() for key in re.findall(rb"(?m)^(?:\xef\xbb\xbf)?(\w+):", file.content)}
        return next((reader for key, reader in _YAML_KEYS.items() if key in keys), "")
    if suffix in MARD or (suffix == ".xml" and is_open_psa(file.content)):
        return "events"
    if suffix in READABLE:
        return "network"
    if suffix == ".json":
        return "fitted"
    return "reports" if suffix in DOCUMENTS and not is_plain_table(file) else None


def _fitting(fits: Callable[[Grid], object], grids: list[Grid]) -> Iterator[bool]:
    for grid in grids:
        with suppress(*INPUT_ERRORS):
            yield bool(fits(grid))


def signs(study: Study | None) -> dict[str, Callable[[Grid], object]]:
    """From the most telling to the least."""
    taxonomy = study.taxonomy.get() if study else shipped()

    def is_rated(grid: Grid) -> bool:
        return seems_rated(grid, taxonomy)

    return {
        "answers": lambda grid: questionnaire.find_header(grid) is not None,
        "findings": lambda grid: grid.find_headings("node", "state") is not None,
        "activities": holds_activities,
        "events": lambda grid: holds_events(grid) and not is_rated(grid) and not _has_text(grid),
        "comparisons": _holds_comparisons,
        "scores": _holds_items,
        "ratings": is_rated,
        "gaze": lambda grid: (
            _has_heading(grid, _GAZE) and not _has_heading(grid, re.compile("^diameter$"))
        ),
        "recording": _is_recording,
        "reports": lambda grid: _holds_texts(grid) and not is_rated(grid),
        "variables": lambda grid: holds_numbers(grid) or _holds_answers(grid),
    }


def _headings(grid: Grid) -> list[str]:
    return [*grid.rows[grid.find_widest() or 0].cells, *grid.questions.values()]


def _has_heading(grid: Grid, pattern: re.Pattern[str]) -> bool:
    return any(pattern.search(fold(heading)) for heading in _headings(grid))


def _has_text(grid: Grid) -> bool:
    return grid.find_headings("text") is not None


def _holds_texts(grid: Grid) -> bool:
    """Most rows have a long cell."""
    rows = grid.rows[(grid.find_widest() or 0) + 1 :]
    long = sum(max(map(len, row.cells)) > _LONG_TEXT for row in rows)
    return _has_text(grid) or (2 * long > len(rows) and not responses_in(_table(grid)))


def _table(grid: Grid) -> HeadedGrid:
    return HeadedGrid(grid, grid.find_widest() or 0)


def _holds_answers(grid: Grid) -> bool:
    table = _table(grid)
    return bool(worded_groups(list(table.rows(allow_short=True)), range(len(table.header))))


def _may_hold_raters(grid: Grid) -> bool:
    return bool(proposal(_table(grid)))


def _holds_comparisons(grid: Grid) -> bool:
    if grid.find_headings("a", "b", "value") is not None:
        return True
    return not find_correlations(grid) and any(not m.doubt for m in matrices_in(grid))


def _holds_items(grid: Grid) -> bool:
    """Above the columns, or beside the rows."""
    texts = [*_headings(grid), *(row.cells[0] for row in grid.rows[:HEADER_SEARCH_ROWS])]
    for name, items in ITEMS.items():
        named = {item for text in texts for item in items_named(text, name)[:1]}
        if len(named) >= max(3, len(items) - 2):
            return True
    return grid.find_headings("answer", "truth") is not None


def _is_recording(grid: Grid) -> bool:
    """The files of Empatica's E4 have one column, and no heading."""
    if max(len(row.cells) for row in grid.rows) == 1:
        return grid.rows[0].cells[0][:9].isdigit()
    has_times = any(is_time(name) or "timestamp" in fold(name) for name in _headings(grid))
    return has_times and _has_heading(grid, _SIGNALS)

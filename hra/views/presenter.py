"""What `frame`, `plot` and `_repr_html_` do, for every result."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from hra.base.arguments import check_argument
from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.python_spelling import in_python
from hra.base.results import CAVEATS, SEVERAL, caveats_of, marks_of
from hra.blocks.document import Block, Chart, Note, Paragraph
from hra.views import of_data, of_failures, of_networks, of_ratings
from hra.views.html import html_of
from hra.views.rows import holds_records, parts_of, row_of
from hra.views.view import Blocks, Rows, View, empty, framed, listed, table_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

VIEWS = of_networks.VIEWS | of_ratings.VIEWS | of_failures.VIEWS | of_data.VIEWS


def frame(result: Any, table: str | None = None) -> pd.DataFrame:
    check_argument("table", table, str | None)
    if _is_several(result):
        made, names = _frame_of_several(result, table), []
    else:
        if withheld := getattr(result, "withheld", ""):
            raise HraError(f"This result is withheld: {withheld}. Run it again from its table.")
        names = list(tables := _tables(result))
        if table is not None and table not in tables:
            raise HraError(f"`table` cannot be {table}. Choose from: {listing(names, 20)}.")
        made = framed(tables[table or names[0]](result))
    made.attrs = {"notes": _notes(result), "tables": names}
    return made


def html(result: Any) -> str:
    view = _view(result)
    if view.blocks:
        blocks = [*view.figures(result), *view.blocks(result)]
    else:
        blocks = [*view.figures(result), table_of("", _respelt(result.frame()))]
    said = "\n".join(in_python(b.text) for b in blocks if isinstance(b, Note | Paragraph))
    unsaid = [Note(note) for note in _notes(result) if note not in said]
    title = f"{len(result):,} result(s)" if _is_several(result) else type(result).__name__
    return html_of(title, [*unsaid, *blocks])


def plot(result: Any, ax: "Axes | None", figure: int | str) -> "Axes":
    from matplotlib.axes import Axes

    from hra.figures.plotting import plotted

    check_argument("ax", ax, Axes | None)
    check_argument("figure", figure, int | str)
    figures = {block.caption: block for block in _blocks(result) if isinstance(block, Chart)}
    if not figures:
        raise HraError(f"This {type(result).__name__} has nothing to draw. See its frame().")
    return plotted(figures[_chosen(list(figures), figure)], ax, _warning(result))


def together(results: Any) -> Blocks | None:
    """What gives the figures of a list of results, if they are of a kind that has some."""
    makers = {_view(result).together for _, result in _named(results)}
    return makers.pop() if len(makers) == 1 else None


def _respelt(made: pd.DataFrame) -> pd.DataFrame:
    """With the advice in its cells as it is in the notes above them."""
    for name in {*made.columns} & {*CAVEATS}:
        made[name] = made[name].map(lambda cell: in_python(cell) if isinstance(cell, str) else cell)
    return made


def _is_several(result: object) -> bool:
    return type(result) in SEVERAL.values()


def _view(result: object) -> View:
    if _is_several(result) and (figures := together(result)):
        return View(figures=lambda results: figures([each for _, each in _named(results)]))
    return next((VIEWS[kind] for kind in type(result).__mro__ if kind in VIEWS), View())


def _blocks(result: Any) -> Iterator[Block]:
    view = _view(result)
    if not getattr(result, "withheld", ""):
        yield from view.figures(result)
    yield from view.blocks(result) if view.blocks else ()


def _tables(result: Any) -> dict[str, Rows]:
    """Its own fields are one. Unless its view names others, so is each field of records."""
    stated = _view(result).tables
    tables = dict(stated)
    if parts := parts_of(result):
        tables.setdefault("summary", lambda own: [row_of(own)])
    for name, part in parts.items():
        if not stated and holds_records(part):
            tables |= listed(name)
    return tables


def _named(results: Any) -> list[tuple[Any, Any]]:
    return [*results.items()] if isinstance(results, Mapping) else [(None, r) for r in results]


def _frame_of_several(results: Any, table: str | None) -> pd.DataFrame:
    rows: list[dict[Any, Any]] = []
    for key, result in _named(results):
        if table is None and not _view(result).tables:
            own: Any = [row_of(result)]
        else:
            own = frame(result, table).to_dict("records")
        rows += (row if key is None else {"key": key} | row for row in own)
    return framed(rows or empty(results.annotation))


def _notes(result: Any) -> list[str]:
    if _is_several(result):
        notes = [
            f"{name}: {note}" if (name := key or getattr(each, "id", None)) else note
            for key, each in _named(result)
            for note in map(in_python, caveats_of(each))
        ]
        marks = {mark for _, each in _named(result) for mark in marks_of(each)}
        return [*(f"Some or all are {mark}." for mark in sorted(marks)), *dict.fromkeys(notes)]
    return [*(f"It is {mark}." for mark in marks_of(result)), *map(in_python, caveats_of(result))]


def _warning(result: Any) -> str:
    """For under a figure, which may be copied without its result."""
    first, *rest = _notes(result) or [""]
    return f"{first} ({len(rest)} more in the result's notes.)" if rest else first


def _chosen(captions: list[str], figure: int | str) -> str:
    if isinstance(figure, str):
        word = figure.casefold()
        # A node's name comes first in its caption, and may be a finding in the others.
        starts = [c for c in captions if c.casefold().partition(",")[0] == word]
        if fitting := starts or [c for c in captions if word in c.casefold()]:
            return fitting[0]
    elif -len(captions) <= figure < len(captions):
        return captions[figure]
    numbered = "; ".join(f"{number}: {caption}" for number, caption in enumerate(captions[:20]))
    raise HraError(f"`figure` cannot be {figure}. The figures are {numbered}.")

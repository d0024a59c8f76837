"""Writing what is on the screen, or the whole report, to a file."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any

from textual.app import App

import hra
from hra.blocks import Block, Figure, Table
from tui.notices import tell
from tui.screens.fields import Field, Values
from tui.screens.form import Form
from tui.screens.picker import Picker

_HINT = (
    "The ending gives the format: .docx, .pdf or .html; .xlsx or .csv for the numbers; "
    ".png or .svg for a figure."
)


def ask_export(
    app: App[Any],
    title: str,
    blocks: Sequence[Block],
    others: Mapping[str, Callable[[], object]] | None = None,
) -> None:
    """`others` are further things to export, and come first."""
    actions = dict(others or {})
    parts = [block for block in blocks if isinstance(block, Table | Figure)]
    if parts:
        label = "All that is shown, as a Word file, a PDF or a workbook"
        actions[label] = partial(_ask, app, title, blocks, ".docx")
    for number, part in enumerate(parts, 1):
        kind, suffix = ("Table", ".csv") if isinstance(part, Table) else ("Figure", ".png")
        label = f"{number}. {kind}: {part.caption}"
        actions[label] = partial(_ask, app, part.caption or title, [part], suffix)
    if actions:
        app.push_screen(Picker("Export what?", list(actions), lambda chosen: actions[chosen]()))
    else:
        app.notify("There is nothing here to export yet.")


def _ask(app: App[Any], title: str, blocks: Sequence[Block], suffix: str) -> None:
    from hra.figures import font_notes
    from hra.report import TABLES, marking_of, write_blocks

    study: hra.Study | None = getattr(app, "study", None)
    words = "-".join(re.findall(r"\w+", title.lower())[:5])[:60] or "export"
    stem = f"{study.path.stem if study else 'hra'}-{words}"
    folder = study.path.parent if study else Path()
    names = chain([stem], (f"{stem}-{n}" for n in count(2)))
    free = next(file for name in names if not (file := folder / f"{name}{suffix}").exists())

    def submit(values: Values) -> str:
        path = values.path("file")
        marking = "Draft"
        if study:
            marking = marking_of(study, f"Draft · {study.path.name}, revision {study.revision}")
        write_blocks(path, title, blocks, marking=marking)
        is_drawn = path.suffix.lower() not in TABLES
        return "\n".join([f"Wrote {path}.", *font_notes(map(repr, blocks) if is_drawn else ())])

    field = Field("file", "File", str(free), _HINT, "output")
    app.push_screen(Form("Export", [field], submit, partial(tell, app), slow=True))

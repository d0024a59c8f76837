"""The register as tables: a row for each event, and one for each error of a combination."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hra.base.errors import HraError, naming
from hra.base.names import fold, listing
from hra.base.numbers import doubtful_numbers, to_number
from hra.base.validation import validated
from hra.failures.assessment import Assessment
from hra.failures.dependence import LINK_FIELDS, Combination, Dependence
from hra.failures.events import method_named
from hra.failures.fields import (
    DEPENDENCE,
    as_texts,
    part_of,
    parts_by_field,
    read_dependence,
    to_fields,
)
from hra.failures.joint_figures import Joint
from hra.methods.dependence_levels import LEVELS
from hra.methods.registry import installed_methods, is_own
from hra.methods.spar_h.multipliers import FACTORS, PARTS
from hra.tables.grid import Grid, HeadedGrid
from hra.tables.totals import refuse_totals
from hra.tables.workbook_writing import Cell, Worksheet

_IDS = ("id", "hfe", "hfeid", "eventid", "basicevent", "event", "eventname", "name")
_HEPS = ("hep", "meanhep", "hepmean", "mean", "probability", "prob", "calcprob", "finalhep")
_DERIVED = ("5th percentile", "95th percentile", "review")
_MARKS = "rests on evidence"
_LEVELS = {f"{level[0]}d": level for level in LEVELS}
_NUMBERS = ("error_factor", "value", "window", "delay", "decide", "act")
_SYNONYMS = (
    {fold(part + title): f"{part}_{factor}" for part in PARTS for factor, title in FACTORS.items()}
    | {"ef": "error_factor", "reference": "source", "basis": "source", "desc": "description"}
    | {"descriptions": "description", "dependency": "dependence", "procedure": "procedures"}
)
_JOINT_HEADER = ("Combination", "Error", "Level", "Alone", "In turn", "All fail, with the floor")
_INNER = "Level taken from"


class EventRow(NamedTuple):
    """`hep` is the one that the row states."""

    place: str
    id: str
    texts: dict[str, str]
    hep: float | None


def _headings() -> dict[str, str]:
    """The field that each heading names, once it is folded."""
    return {fold(key): key for key in parts_by_field()} | _SYNONYMS


def find_header(grid: Grid) -> int | None:
    needed = {*_IDS}, {*_HEPS, *_headings()}
    return grid.find(lambda cells: all(names & {*map(fold, cells)} for names in needed))


def is_export(grid: Grid) -> bool:
    """In a table that hra wrote, the HEP is worked out from the fields beside it."""
    return grid.find(lambda cells: {*_DERIVED} <= {*cells}) is not None


def read_rows(
    grid: Grid, notes: list[str], roles: dict[str, str] | None = None
) -> Iterator[EventRow]:
    """`roles` gets what each heading is taken for."""
    if (index := find_header(grid)) is None:
        raise HraError(
            f"{grid.origin} is no list of failure events. Head its columns id, description, HEP, "
            "error factor and source."
        )
    table = HeadedGrid(grid, index)
    rows = list(table.rows(allow_short=not grid.delimiter))
    named = [i for name in _IDS if (i := table.column(name)) is not None]
    # Beside a column of names, one of plain numbers only counts the rows.
    id_ = next((i for i in named if any(r.cells[i].strip("0123456789") for r in rows)), named[0])
    if len(heps := [i for i, h in enumerate(table.header) if fold(h) in _HEPS]) > 1:
        raise HraError(
            f"{grid.origin} has the columns {listing(table.header[i] for i in heps)}, and any "
            "could be the HEP. Keep that one, and rename the others."
        )
    hep = heps[0] if heps else None
    is_percent = hep is not None and "%" in table.header[hep]
    if hep is not None and is_percent and not grid.delimiter:
        largest = max((to_number(row.cells[hep]) or 0 for row in rows), default=0)
        if 0 < largest <= 1:
            raise HraError(
                f"{grid.origin}: the cells under {table.header[hep]} "
                "may be formatted as percentages, and then hold probabilities. "
                "Head the column HEP, and give probabilities."
            )
    own = {fold(h): key for h in table.header if is_own(key := h.replace(" ", "_"))}
    known, is_ours = _headings() | own, is_export(grid)
    columns = {i: known[fold(h)] for i, h in enumerate(table.header) if fold(h) in known}
    if len({*columns.values()}) < len(columns):
        raise HraError(f"{grid.origin} has two columns for one field. Keep one.")
    if roles is not None:
        taken = columns | {id_: "id"} | ({} if hep is None else {hep: "HEP"})
        roles |= {table.header[i]: key.replace("_", " ") for i, key in taken.items()}
    others = [h for i, h in enumerate(table.header) if h and i not in (id_, hep, *columns)]
    if unread := [h for h in others if not (h in (*_DERIVED, _MARKS) and is_ours)]:
        notes.append(f"Columns that name no field, and were not read: {listing(unread)}.")
    # A table that hra wrote has no totals, though one HEP may be the sum of others.
    if not is_ours:
        # Nor does a total say which network it comes from.
        networks = [i for i, key in columns.items() if key == "network"]
        refuse_totals(table, [r.line for r in rows if any(r.cells[i] for i in networks)])
    notes += table.notes
    for row in rows:
        cells = [_unguarded(cell) for cell in row.cells]
        fields = {key: cells[i] for i, key in columns.items() if cells[i]}
        if doubtful := doubtful_numbers(grid.delimiter, [fields.get(key, "") for key in _NUMBERS]):
            raise HraError(f"{grid.place(row)}: {min(doubtful)} may hold a thousands separator.")
        if not cells[id_]:
            raise HraError(
                f"{grid.place(row)} has no id. Give it one, or leave the row out with "
                f"{grid.layout.skipping([row.line])}."
            )
        text, stated = "" if hep is None else cells[hep], None
        if text:
            stated = to_number(text.removesuffix("%").strip())
            stated = stated and stated / (100 if text.endswith("%") or is_percent else 1)
            if stated is None or not 0 <= stated <= 1:
                raise HraError(
                    f"{grid.place(row)}: {text} is no HEP. Give one from 0 to 1, as 2E-3."
                )
        # In a row without a value, these speak of the figure under HEP.
        is_value = "value" not in fields and fields.keys() & {"median_factor", "final"}
        if is_value and text:
            fields["value"] = repr(stated)
        with naming(grid.place(row)):
            fields = _as_meant(fields, is_ours, has_hep=bool(text))
        if is_value and text and method_named(fields.setdefault("method", "value")) == "value":
            stated = None
        yield EventRow(grid.place(row), cells[id_], as_texts(fields), stated)


def _as_meant(fields: dict[str, str], is_ours: bool, has_hep: bool) -> dict[str, str]:
    """Lists kept by hand abbreviate the dependence, and name a method without its worksheet."""
    level = fold(fields.get("dependence", "")).removesuffix("dependence")
    if level in ("none", "no", "na"):
        del fields["dependence"]
    elif level:
        fields["dependence"] = _LEVELS.get(level, level)
    parts = {part_of(key) for key in fields.keys() - {"source", "rule", "power"}}
    if "spar_h" not in parts:
        # A list may have these in every row.
        fields = {key: text for key, text in fields.items() if key not in ("rule", "power")}
    if "method" in fields and (method := method_named(fields["method"])) not in parts:
        # Another method would take its place of record, unless the row's own figure does.
        if is_ours or (not has_hep and parts & installed_methods().keys() - {"value"}):
            raise HraError(
                f"its method of record is {method}, and no column was read as that worksheet. "
                "Install that method's plug-in, or name a method that the row has."
            )
        stated = f"Method, as imported: {fields.pop('method')}."
        fields["assumptions"] = " ".join(filter(None, [fields.get("assumptions"), stated]))
    return fields


def _unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking it for a formula."""
    return cell[1:] if cell.startswith(("'=", "'+", "'-", "'@")) else cell


def write_rows(
    events: Sequence[Assessment], reviews: Sequence[str]
) -> tuple[list[str], list[list[Cell]]]:
    filled = [to_fields(assessment.event) for assessment in events]
    used = {"description"}.union(*filled)
    keys = [key for key in (*parts_by_field(), *sorted(filter(is_own, used))) if key in used]
    marked = [_MARKS] if any(assessment.marks for assessment in events) else []
    rows: list[list[Cell]] = []
    for assessment, texts, review in zip(events, filled, reviews, strict=True):
        figures: list[Cell] = [None, None, None]
        if assessment.of_record:
            figures = [assessment.hep, *map(assessment.distribution.percentile, (5, 95))]
        cells = (to_number(texts.get(k, "")) if k in _NUMBERS else texts.get(k, "") for k in keys)
        marks = [", ".join(assessment.marks)] if marked else []
        rows.append([assessment.id, *figures, review, *marks, *cells])
    return ["id", "HEP", *_DERIVED, *marked, *(key.replace("_", " ") for key in keys)], rows


def joint_sheet(joints: Sequence[tuple[Combination, Joint]]) -> Worksheet:
    rows: list[list[Cell]] = []
    for combination, joint in joints:
        for term, link in zip(joint.terms, (Dependence(), *combination.links), strict=True):
            figures, fields = (term.hep, term.conditional, joint.hep), DEPENDENCE.texts(link)
            grounds = (term.assessed_in, *(fields.get(key, "") for key in LINK_FIELDS))
            rows.append([combination.name, term.event, term.level or "", *figures, *grounds])
    header = (*_JOINT_HEADER, _INNER, *(key.replace("_", " ") for key in LINK_FIELDS))
    return Worksheet("Combinations", header, rows)


def find_joint_header(grid: Grid) -> int | None:
    return grid.find(lambda cells: {*_JOINT_HEADER[:3]} <= {*cells})


def read_combinations(grid: Grid, origin: str) -> list[Combination]:
    """A row with a level and nothing else states that level."""
    if (index := find_joint_header(grid)) is None:
        return []
    table, links = HeadedGrid(grid, index), dict[tuple[str, ...], dict[str, Dependence]]()
    for row in table.rows(allow_short=True):
        cells = dict(zip(table.header, row.cells, strict=False))
        events = tuple(name.strip() for name in cells["Combination"].split(">"))
        with naming(grid.place(row)):
            if (error := cells["Error"]) not in events or error in links.setdefault(events, {}):
                raise HraError("give each error of a combination one row.")
            fields = {key: cells.get(key.replace("_", " "), "") for key in LINK_FIELDS}
            level = "" if cells.get(_INNER) else cells["Level"].lower()
            if level and not any(fields.values()):
                fields = {"dependence": level, "dependence_reason": origin}
            link = read_dependence(fields | {"position": max(2, events.index(error) + 1)})
            if level and level != link.level:
                raise HraError(
                    f"its Level is {level}, but the cells beside it give {link.level}. "
                    "Empty the one that is wrong."
                )
        links[events][error] = link
    for events, by_error in links.items():
        if missing := [error for error in events[1:] if error not in by_error]:
            raise HraError(f"{grid.origin} has no row for {missing[0]} in {' > '.join(events)}.")
    return [
        validated(Combination, {"events": events, "links": [by_error[e] for e in events[1:]]})
        for events, by_error in links.items()
    ]

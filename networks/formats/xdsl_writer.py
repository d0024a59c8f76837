"""Writes GeNIe's .xdsl."""

from xml.etree.ElementTree import Element

import numpy as np

from networks.formats.document import Document, Entry, FileTable, Point, written
from networks.formats.fitting import having, identifier, in_order, renamed, unique_names
from networks.formats.markup import add, xml_text
from networks.formats.xdsl_reader import ELEMENTS, TIMINGS
from networks.model import Array

_TAGS = {form: (tag, child) for tag, (_, form, child) in ELEMENTS.items()}
_TEMPORAL_TYPES = {timing: name for name, timing in TIMINGS.items() if name}
_NODE_SIZE = (100.0, 44.0)
_PLATE_MARGIN = 20


def _spelling(name: str, prefix: str = "n") -> str:
    return identifier(name, r"\W", prefix)


def write_xdsl(document: Document) -> tuple[str, list[str]]:
    document = renamed(in_order(document), _spelling, lambda state: _spelling(state, "s"))
    document.note("Saved policies left out", having(document, "policy"))
    root = Element("smile", version="1.0", id=_spelling(document.name), numsamples="10000")
    nodes = add(root, "nodes")
    for entry in document.nodes.values():
        timing = {"dynamic": _TEMPORAL_TYPES[entry.timing]} if entry.timing != "static" else {}
        _add_table(document, nodes, entry, entry.table, timing)
    if any(entry.timing != "static" for entry in document.nodes.values()):
        dynamic = add(root, "dynamic", numslices=str(document.slices or 1))
        for entry in document.nodes.values():
            if entry.transition:
                _add_table(document, dynamic, entry, entry.transition, {"order": "1"})
    if document.cases:
        _add_cases(document, add(root, "cases"))
    genie = add(add(root, "extensions"), "genie", version="1.0", app="hra", name=document.name)
    _add_appearance(document, genie)
    return xml_text(root), document.notes


def _add_table(
    document: Document, parent: Element, entry: Entry, table: FileTable, attributes: dict[str, str]
) -> None:
    form = "none" if table.form == "policy" else table.form
    if form == "noisy_max" and not _by_strength(document, entry, table):
        form = "table"
        document.notes.append(f"{entry.name} is written as a table: a parent always has an effect.")
    tag, child = _TAGS[form]
    element = add(parent, tag, id=entry.name, **attributes)
    for state in entry.states if table is entry.table else ():
        add(element, "state", id=state)
    if parents := entry.parents if table is entry.table else entry.previous:
        add(element, "parents", " ".join(parents))
    if form == "noisy_max" and (ordered := _by_strength(document, entry, table)):
        strengths, rows = ordered
        add(element, "strengths", " ".join(map(str, strengths)))
        add(element, child, written(rows))
    elif table.form == "deterministic":
        add(element, child, " ".join(entry.states[int(i)] for i in table.values.ravel()))
    elif child:
        add(element, child, written(document.values(entry, table)))


def _by_strength(
    document: Document, entry: Entry, table: FileTable
) -> tuple[list[int], Array] | None:
    """GeNIe wants each parent's state without effect last. None where one has none."""
    rows = table.values.reshape(-1, len(entry.states))
    strengths: list[int] = []
    order: list[int] = []
    for states in document.given(entry, table).values():
        is_idle = rows[len(order) : len(order) + len(states), -1] == 1
        if not is_idle.any():
            return None
        ranked = np.argsort(is_idle, kind="stable")
        strengths += ranked.tolist()
        order += (len(order) + ranked).tolist()
    return strengths, rows[[*order, -1]]


def _add_cases(document: Document, cases: Element) -> None:
    for case in document.cases:
        element = add(cases, "case", name=case.name)
        if case.category:
            element.set("category", case.category)
        _add_prose(element, "description", case.description)
        for node, slice_, state in case.findings:
            at = {} if slice_ is None else {"slice": str(slice_)}
            add(element, "evidence", node=node, **at, state=state)


def _add_prose(parent: Element, tag: str, text: str) -> None:
    if text:
        add(parent, tag, "\\n".join(text.splitlines()))


def _corners(centre: Point, size: Point) -> list[int]:
    return [round(centre[i] + side * size[i] / 2) for side in (-1, 1) for i in (0, 1)]


def _add_box(parent: Element, tag: str, id_: str, name: str, corners: list[int]) -> Element:
    element = add(parent, tag, id=id_)
    _add_prose(element, "name", name)
    add(element, "interior", color="e5f6f7")
    add(element, "outline", color="000080")
    add(element, "font", color="000000", name="Arial", size="8")
    add(element, "position", " ".join(map(str, corners)))
    return element


def _add_appearance(document: Document, genie: Element) -> None:
    _add_prose(genie, "comment", document.description)
    entries = document.nodes.values()
    boxes = {e.name: _corners(e.position or (60, 40), e.size or _NODE_SIZE) for e in entries}
    if plate := np.array([boxes[e.name] for e in entries if e.timing == "dynamic"]).T.tolist():
        side = 120 + _PLATE_MARGIN
        left, top, right, bottom = min(plate[0]), min(plate[1]), max(plate[2]), max(plate[3])
        corners = (left - side, top - 2 * _PLATE_MARGIN, right + side, bottom + _PLATE_MARGIN)
        add(genie, "plate", " ".join(map(str, corners)), leftwidth="120", rightwidth="120")
    paths = ["/".join(e.group[: n + 1]) for e in entries for n in range(len(e.group))]
    ids = unique_names([*document.nodes, *(f"{path} " for path in paths)], _spelling)
    groups: dict[tuple[str, ...], Element] = {(): genie}
    # A submodel's own nodes come before the submodels inside it.
    for entry in sorted(entries, key=lambda node: len(node.group)):
        for depth, name in enumerate(entry.group, 1):
            if (path := entry.group[:depth]) not in groups:
                place = _corners((120 * len(groups) - 60, 25), _NODE_SIZE)
                groups[path] = _add_box(
                    groups[path[:-1]], "submodel", ids["/".join(path) + " "], name, place
                )
        node = _add_box(
            groups[entry.group], "node", entry.name, entry.label or entry.name, boxes[entry.name]
        )
        _add_prose(node, "comment", entry.comment)

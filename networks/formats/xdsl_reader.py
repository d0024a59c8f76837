"""Reads GeNIe's .xdsl."""

import numpy as np

from networks.formats.document import (
    Case,
    Document,
    Entry,
    FileTable,
    Form,
    fault,
    numbers,
    positions,
    unsupported,
)
from networks.formats.markup import Tag
from networks.model import MAX_SLICES, NodeKind, Timing

# Each element's kind of node, form of table, and the child that holds its numbers.
ELEMENTS: dict[str, tuple[NodeKind, Form, str]] = {
    "cpt": ("chance", "table", "probabilities"),
    "deterministic": ("chance", "deterministic", "resultingstates"),
    "noisymax": ("chance", "noisy_max", "parameters"),
    "decision": ("decision", "none", ""),
    "utility": ("utility", "utilities", "utilities"),
    "mau": ("sum", "weights", "weights"),
}
TIMINGS: dict[str | None, Timing] = {None: "static", "plate": "dynamic", "terminal": "terminal"}
_REMEDIES = {
    "equation": "Discretise it in GeNIe.",
    "maux": "Use a weighted sum, or one utility table.",
}


def read_xdsl(root: Tag) -> Document:
    document = Document(root.get("id", ""))
    elements = root.all("nodes/*")
    _refuse_other_nodes(elements)
    for element in elements:
        document.add(_entry(element))
    for element in elements:
        entry = document.nodes[element.require("id")]
        entry.table = _table(document, element, entry, entry.parents)
    for dynamic in root.all("dynamic"):
        document.slices = _whole_number(dynamic, "numslices", 1)
        for element in dynamic.all("*"):
            _read_transition(document, element)
    for entry in document.nodes.values():
        if entry.timing != "static" and document.slices is None:
            raise fault(entry.line, f"{entry.name} is temporal, but no <dynamic> gives the slices.")
    for case in root.all("cases/case"):
        _read_case(document, case)
    for genie in root.all("extensions/genie"):
        document.name = genie.get("name") or document.name
        _read_appearance(document, genie, ())
    _note_unread(document, root)
    return document


def _refuse_other_nodes(elements: list[Tag]) -> None:
    for element in elements:
        name, timing = element.require("id"), element.get("dynamic")
        if element.tag not in ELEMENTS:
            remedy = _REMEDIES.get(element.tag, "Change it to a general chance node in GeNIe.")
            raise unsupported(element.line, name, f"the node type {element.tag}", remedy)
        if timing not in TIMINGS:
            remedy = "Unroll the network in GeNIe, and save that."
            raise unsupported(element.line, name, f"the temporal type {timing}", remedy)


def _entry(element: Tag) -> Entry:
    return Entry(
        element.require("id"),
        ELEMENTS[element.tag][0],
        tuple(state.require("id") for state in element.all("state")),
        tuple(element.words("parents")),
        timing=TIMINGS[element.get("dynamic")],
        line=element.line,
    )


def _whole_number(element: Tag, attribute: str, least: int) -> int:
    text = element.require(attribute).strip()
    if not (text.isdecimal() and len(text) < 9 and least <= int(text) <= MAX_SLICES):
        raise fault(
            element.line, f"{attribute} is {text}. Give a number from {least} to {MAX_SLICES:,}."
        )
    return int(text)


def _table(document: Document, element: Tag, entry: Entry, parents: tuple[str, ...]) -> FileTable:
    _, form, child = ELEMENTS[element.tag]
    if form == "none":
        return FileTable()
    words, line = element.words(child), element.line_of(child)
    if form == "deterministic":
        return FileTable(form, positions(words, entry.states, line, entry.name), line)
    values = numbers(words, line, entry.name)
    if form == "noisy_max":
        sizes = [len(document.entry(name, element.line_of("parents")).states) for name in parents]
        order = _rows_by_state(element, entry.name, sizes)
        if values.size == len(order) * len(entry.states):
            values = values.reshape(len(order), -1)[order]
    return FileTable(form, values, line)


def _rows_by_state(element: Tag, name: str, sizes: list[int]) -> list[int]:
    """The file has each parent's rows in the order of `strengths`, if any, and the leak last."""
    line = element.line_of("strengths")
    if not element.all("strengths"):
        return list(range(sum(sizes) + 1))
    strengths = numbers(element.words("strengths"), line, name)
    order: list[int] = []
    for size in sizes:
        ranks = strengths[len(order) : len(order) + size]
        if sorted(ranks) != list(range(size)) or len(strengths) != sum(sizes):
            raise fault(line, f"the strengths of {name} must list each parent's states once.")
        order += (len(order) + np.argsort(ranks)).tolist()
    return [*order, len(order)]


def _read_transition(document: Document, element: Tag) -> None:
    _refuse_other_nodes([element])
    entry = document.entry(element.require("id"), element.line)
    if (order := element.require("order")) != "1":
        remedy = "Unroll the network in GeNIe, and save that."
        raise unsupported(element.line, entry.name, f"a temporal arc of order {order}", remedy)
    if entry.transition or entry.timing != "dynamic" or ELEMENTS[element.tag][0] != entry.kind:
        raise fault(
            element.line,
            f"{entry.name} can have one table for later slices, if it is on the plate, "
            "and of its own kind. Correct the file.",
        )
    entry.previous = tuple(element.words("parents"))
    entry.transition = _table(document, element, entry, entry.parents + entry.previous)


def _read_case(document: Document, element: Tag) -> None:
    name, evidence = element.require("name"), element.all("evidence")
    if not all("state" in finding.attrib for finding in evidence):
        document.notes.append(f"The case {name} is left out: not all of its evidence is a state.")
        return
    findings = [
        (
            e.require("node"),
            _whole_number(e, "slice", 0) if "slice" in e.attrib else None,
            e.attrib["state"],
        )
        for e in evidence
    ]
    description, category = _prose(element, "description"), element.get("category", "")
    document.cases.append(Case(name, findings, description, category, element.line))


def _prose(element: Tag, path: str) -> str:
    return element.content(path).replace("\\n", "\n").strip()


def _read_appearance(document: Document, element: Tag, group: tuple[str, ...]) -> None:
    document.describe(_prose(element, "comment"))
    for box in element.all("textbox"):
        document.describe(_prose(box, "caption"))
    for node in element.all("node"):
        if entry := document.nodes.get(node.get("id", "")):
            entry.set_label(_prose(node, "name"))
            entry.group = group
            states = (f"{s.get('id')}: {_prose(s, 'comment')}" for s in node.all("state[comment]"))
            entry.comment = "\n".join([_prose(node, "comment"), *states]).strip()
            corners = numbers(node.words("position"), node.line_of("position"), entry.name)
            if len(corners) == 4:
                left, top, right, bottom = corners.tolist()
                entry.position = ((left + right) / 2, (top + bottom) / 2)
                entry.size = (right - left, bottom - top)
    for submodel in element.all("submodel"):
        name = _prose(submodel, "name") or submodel.require("id")
        _read_appearance(document, submodel, (*group, name))


def _note_unread(document: Document, root: Tag) -> None:
    read = {"state", "parents", "strengths", *(child for _, _, child in ELEMENTS.values())}
    unread = [
        *(e.tag for e in root if e.tag not in ("nodes", "dynamic", "cases", "extensions")),
        *(e.tag for e in root.all("nodes/*/*") if e.tag not in read),
        *(key for e in root.all("nodes/*") for key in e.attrib if key not in ("id", "dynamic")),
        *(key for e in root.all("nodes/*/state") for key in e.attrib if key != "id"),
        *(e.tag for e in root.all("cases/case/*") if e.tag not in ("evidence", "description")),
        *(e.tag for e in root.all("extensions//arccomment")),
    ]
    document.note("GeNIe settings that change no probability, and are not kept", unread)

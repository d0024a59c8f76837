"""Between a network and the document that the file formats read and write."""

from dataclasses import replace
from typing import Any

import numpy as np

from hra.base.errors import INPUT_ERRORS
from hra.base.validation import validated
from hra.model.network import Network
from hra.model.spec import NetworkSpec, SavedCase, TableSpec
from hra.model.stated_tables import noisy_max_rows
from networks.formats.document import Case, Document, Entry, FileTable, Form
from networks.model import Instance

_SHARED = ("kind", "states", "parents", "label", "comment", "position", "size", "group")


def from_document(document: Document, source: str) -> Network:
    document.model()
    nodes = {}
    for name, entry in document.nodes.items():
        node = {key: getattr(entry, key) for key in _SHARED} | _recipe(
            document, entry, entry.table, source
        )
        if entry.timing != "static":
            node[entry.timing] = True
        if entry.transition:
            later = _recipe(document, entry, entry.transition, source)
            node["transition"] = later | {"previous": entry.previous}
        nodes[name] = node
    about = {key: getattr(document, key) for key in ("name", "description", "slices")}
    network = Network(validated(NetworkSpec, about | {"nodes": nodes}))
    if document.cases:
        network = Network(network.spec.model_copy(update={"cases": _cases(document, network)}))
    network.notes = tuple(document.notes)
    return network


def _recipe(document: Document, entry: Entry, table: FileTable, source: str) -> dict[str, Any]:
    given, values = document.given(entry, table), table.values
    sizes = [len(states) for states in given.values()]
    stated: object
    if table.form == "none":
        return {}
    if table.form in ("deterministic", "policy"):
        stated = [entry.states[int(i)] for i in values.ravel()]
    elif table.form == "weights":
        stated = dict(zip(given, values.tolist(), strict=True))
    elif table.form == "noisy_max":
        *links, leak = np.split(values.reshape(-1, len(entry.states)), np.cumsum(sizes, dtype=int))
        stated = {"links": dict(zip(given, links, strict=True)), "leak": leak[0].tolist()}
    else:
        stated = values.reshape(-1, len(entry.states) or (sizes or [1])[-1])
    return {table.form: stated, "source": source}


def _cases(document: Document, network: Network) -> dict[str, SavedCase]:
    cases: dict[str, SavedCase] = {}
    for case in document.cases:
        names = network.names()
        stated: list[dict[str, Any]] = [
            {str(Instance(node, slice_)): state} for node, slice_, state in case.findings
        ]
        stated += [{node: values.tolist()} for node, values in case.likelihoods.items()]
        try:
            evidence = names.stated([found for each in stated for found in names.findings(each)])
        except INPUT_ERRORS as error:
            document.notes.append(f"The case {case.name} is left out. {error}")
            continue
        name = case.name if case.name not in cases else f"{case.name} (line {case.line})"
        cases[name] = SavedCase(
            evidence=evidence, description=case.description, category=case.category
        )
    return cases


def to_document(network: Network) -> Document:
    spec = network.spec
    document = Document(spec.name, spec.description, network.slices)
    for name, node in spec.nodes.items():
        first, *later = (_table(network, each) for each in spec.tables(name))
        entry = Entry(name, table=first, timing=node.timing, previous=node.previous)
        shared = {key: getattr(node, key) for key in _SHARED}
        document.add(replace(entry, transition=next(iter(later), None), **shared))
    tables = list(spec.tables())
    document.note(
        "Recipes written as the tables that they give",
        (t.name for t in tables if t.recipe.weighted or t.recipe.is_amended),
    )
    document.note("Uncertainties left out", (t.name for t in tables if t.recipe.uncertainty))
    if spec.slice_minutes:
        document.notes.append(
            f"The length of a slice, {spec.slice_minutes:g} minutes, is left out."
        )
    if count := sum(table.recipe.illustrative for table in tables):
        document.describe(f"{count} of the {len(tables)} tables hold illustrative numbers.")
    for name in spec.cases:
        _add_case(document, network, name)
    return document


def _table(network: Network, table: TableSpec) -> FileTable:
    values, method = network.table(table.node, table.which == "transition"), table.recipe.method
    method = "table" if table.recipe.is_amended else method
    if method in ("noisy_or", "noisy_max"):
        return FileTable("noisy_max", np.concatenate(noisy_max_rows(table)))
    if method in ("deterministic", "policy"):
        return FileTable(
            "policy" if method == "policy" else "deterministic",
            np.asarray(values.argmax(axis=-1), float),
        )
    forms: dict[str, Form] = {"decision": "none", "utility": "utilities", "sum": "weights"}
    return FileTable(forms.get(table.kind, "table"), values)


def _add_case(document: Document, network: Network, name: str) -> None:
    saved, names = network.spec.cases[name], network.names()
    try:
        findings = network.case(name)
    except INPUT_ERRORS as error:
        document.notes.append(f"The case {name} is left out. {error}")
        return
    if any(each.likelihood or each.forced for each in findings):
        document.notes.append(f"The case {name} is left out: it holds more than observed states.")
        return
    hard = [(*names.instance(each.node), each.value) for each in findings]
    document.cases.append(Case(name, hard, saved.description, saved.category))

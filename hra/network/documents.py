"""A network from the document that the file formats are read into."""

from typing import Any

import numpy as np

from hra.base.errors import INPUT_ERRORS
from hra.base.validation import validated
from hra.model.spec import NetworkSpec, SavedCase
from hra.network.exporting import SHARED_FIELDS
from hra.network.network import Network
from networks.formats.document import Document, Entry, FileTable
from networks.model import Instance


def from_document(document: Document, source: str) -> Network:
    document.model()
    nodes = {}
    for name, entry in document.nodes.items():
        node = {key: getattr(entry, key) for key in SHARED_FIELDS}
        node |= _recipe(document, entry, entry.table, source)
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
            evidence = names.stated([f for part in stated for f in names.findings(part)])
        except INPUT_ERRORS as error:
            document.notes.append(f"The case {case.name} is left out. {error}")
            continue
        name = case.name if case.name not in cases else f"{case.name} (line {case.line})"
        cases[name] = SavedCase(
            evidence=evidence, description=case.description, category=case.category
        )
    return cases

"""A network as the document that other formats are written from, or for pgmpy and networkx."""

from dataclasses import replace
from typing import Any

from hra.base.errors import INPUT_ERRORS, HraError
from hra.model.network import StatedNetwork
from hra.model.recipes import RECIPE_TYPES
from hra.model.spec import TableSpec
from hra.network.pgmpy_worker import pgmpy_model
from networks.formats.document import Case, Document, Entry, FileTable
from networks.formats.fitting import flattened

SHARED_FIELDS = ("kind", "states", "parents", "label", "comment", "position", "size", "group")


def to_document(network: StatedNetwork) -> Document:
    spec = network.spec
    document = Document(spec.name, spec.description, network.slices)
    for name, node in spec.nodes.items():
        first, *later = (_table(network, table) for table in spec.tables(name))
        entry = Entry(name, table=first, timing=node.timing, previous=node.previous)
        shared = {key: getattr(node, key) for key in SHARED_FIELDS}
        document.add(replace(entry, transition=next(iter(later), None), **shared))
    tables = list(spec.tables())
    document.note(
        "Recipes written as the tables that they give",
        (t.name for t in tables if t.recipe.weighted or t.recipe.persistent or _is_amended(t)),
    )
    document.note("Uncertainties left out", (t.name for t in tables if t.recipe.uncertainty))
    if spec.slice_minutes:
        minutes = f"{spec.slice_minutes:g} minutes"
        document.notes.append(f"The length of a slice, {minutes}, is left out.")
    if count := sum(table.recipe.is_illustrative for table in tables):
        document.describe(f"{count} of the {len(tables)} tables hold illustrative numbers.")
    for name in spec.cases:
        _add_case(document, network, name)
    return document


def _is_amended(table: TableSpec) -> bool:
    return table.recipe.is_amended or table.marginal is not None


def _table(network: StatedNetwork, table: TableSpec) -> FileTable:
    values = network.table(table.node, table.is_transition)
    if not table.recipe.method:
        return FileTable("none", values)
    type_ = RECIPE_TYPES["table" if _is_amended(table) else table.recipe.method]
    return type_.exported(table, values)


def _add_case(document: Document, network: StatedNetwork, name: str) -> None:
    saved, names = network.spec.cases[name], network.names()
    try:
        findings = network.case(name)
    except INPUT_ERRORS as error:
        document.notes.append(f"The case {name} is left out. {error}")
        return
    if any(finding.likelihood or finding.forced for finding in findings):
        document.notes.append(f"The case {name} is left out: it holds more than observed states.")
        return
    hard = [(*names.instance(finding.node), finding.value) for finding in findings]
    document.cases.append(Case(name, hard, saved.description, saved.category))


def to_pgmpy(network: StatedNetwork) -> Any:
    if network.is_diagram:
        raise HraError("pgmpy has no decisions or utilities. Write .xdsl, .net or .xmlbif instead.")
    entries = flattened(to_document(network)).nodes.values()
    tables = {entry.name: (entry.parents, entry.table.values) for entry in entries}
    model = pgmpy_model(tables, {entry.name: entry.states for entry in entries})
    model.name = network.name
    return model


def to_networkx(network: StatedNetwork) -> Any:
    """A DiGraph, unrolled and named as for pgmpy.

    Each node has its `kind`, `label`, `states`, `parents`, and its `table` with the axes
    (parents, node).
    """
    import networkx

    graph = networkx.DiGraph(name=network.name)
    entries = flattened(to_document(network)).nodes.values()
    for entry in entries:
        about = {key: getattr(entry, key) for key in ("kind", "label", "states", "parents")}
        graph.add_node(entry.name, **about, table=entry.table.values)
    graph.add_edges_from((parent, entry.name) for entry in entries for parent in entry.parents)
    return graph

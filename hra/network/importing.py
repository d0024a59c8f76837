"""A network from the document that other tools' formats are read into, or from pgmpy's model."""

from typing import Any

import numpy as np

from hra.base.errors import INPUT_ERRORS, HraError
from hra.base.public import public
from hra.base.validation import validated
from hra.model.spec import NetworkSpec, SavedCase
from hra.network.exporting import SHARED_FIELDS
from hra.network.network import Network
from networks.formats.document import Document, Entry, FileTable
from networks.formats.mending import mend_rounding
from networks.model import Instance


def from_document(document: Document, source: str) -> Network:
    mend_rounding(document)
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
    source = f"{source}: {table.assumed}" if table.assumed else source
    return {table.form: stated, "source": source, "illustrative": table.is_filled_in}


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


@public
def from_pgmpy(model: Any, slices: int | None = None) -> Network:
    """From a DiscreteBayesianNetwork, or from a DynamicBayesianNetwork and its length.

    >>> list(hra.from_pgmpy(spar_h.to_pgmpy()).nodes) == list(spar_h.nodes)
    True
    """
    kinds = {kind.__name__ for kind in type(model).__mro__}
    is_dynamic = "DynamicBayesianNetwork" in kinds
    if not is_dynamic and "DiscreteBayesianNetwork" not in kinds:
        raise HraError(f"{type(model).__name__} is not a discrete Bayesian network of pgmpy.")
    if is_dynamic and slices is None:
        raise HraError("A dynamic network needs a length. Give slices, as in slices=10.")

    def place(variable: Any) -> tuple[str, int]:
        return (str(variable[0]), variable[1]) if is_dynamic else (str(variable), 0)

    cpds = {place(cpd.variable): cpd for cpd in model.cpds}
    document = Document(str(model.name or "pgmpy"), slices=slices if is_dynamic else None)
    for variable in model.nodes:
        name, time = place(variable)
        if (name, 0) not in cpds:
            raise HraError(f"{variable} has no table in the pgmpy model. Add its CPD.")
        # Without a CPD of its own, slice 1 repeats that of slice 0.
        cpd, shift = (cpds[name, time], 0) if (name, time) in cpds else (cpds[name, 0], 1)
        given = {(parent, t + shift) for parent, t in map(place, cpd.variables[1:])}
        if given != {*map(place, model.predecessors(variable))}:
            raise HraError(f"The CPD of {variable} names other parents than its arcs. Correct one.")
    states = {n: tuple(map(str, c.state_names[c.variable])) for (n, t), c in cpds.items() if not t}

    def table(cpd: Any, order: list[tuple[str, int]]) -> FileTable:
        """By the states' names, which each CPD may list in an order of its own."""
        values = np.asarray(cpd.values, float)
        for axis, variable in enumerate(cpd.variables):
            listed, wanted = list(map(str, cpd.state_names[variable])), states[place(variable)[0]]
            if sorted(listed) != sorted(wanted):
                raise HraError(
                    f"The CPD of {cpd.variable} gives {variable} other states. Use one set."
                )
            values = values.take([listed.index(state) for state in wanted], axis)
        axes = list(map(place, cpd.variables))
        return FileTable("table", values.transpose([*map(axes.index, order), 0]))

    for name in dict.fromkeys(name for name, time in map(place, model.nodes) if not time):
        parents = list(map(place, cpds[name, 0].variables[1:]))
        first = table(cpds[name, 0], parents)
        entry = Entry(name, "chance", states[name], tuple(p for p, _ in parents), first)
        if is_dynamic:
            entry.timing = "dynamic"
        if later := cpds.get((name, 1)):
            entry.previous = tuple(p for p, time in map(place, later.variables[1:]) if not time)
            order = [*((p, 1) for p in entry.parents), *((p, 0) for p in entry.previous)]
            if set(order) != set(map(place, later.variables[1:])):
                raise HraError(f"{name} has other parents within slice 1 than within slice 0.")
            entry.transition = table(later, order)
        document.add(entry)
    return from_document(document, "pgmpy")

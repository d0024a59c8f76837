"""A network from pgmpy's objects."""

from typing import Any

import numpy as np

from hra.base.errors import HraError
from hra.network.documents import from_document
from hra.network.network import Network
from networks.formats.document import Document, Entry, FileTable


def from_pgmpy(model: Any, slices: int | None = None) -> Network:
    """From a DiscreteBayesianNetwork, or from a DynamicBayesianNetwork and its length."""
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

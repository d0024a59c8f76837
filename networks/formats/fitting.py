"""Makes a document fit a format, and notes each change."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import count, pairwise

from networks.decisions.memory import decision_names
from networks.formats.document import Document, Entry, FileTable
from networks.model import Instance, parents_first

Spelling = Callable[[str], str]
_SLICE_GAP = 160


def identifier(name: str, forbidden: str = r"[^A-Za-z0-9_]", prefix: str = "n") -> str:
    """What is forbidden becomes _, and a letter goes first."""
    clean = re.sub(forbidden, "_", name)
    return clean if clean[:1].isalpha() else prefix + clean


def unique_names(names: Iterable[str], spell: Spelling) -> dict[str, str]:
    """A name that is already allowed keeps its spelling."""
    spelt = {name: spell(name) for name in names}
    taken = {name for name, new in spelt.items() if name == new}
    for name, new in spelt.items():
        if name != new:
            options = (new if n == 1 else f"{new}_{n}" for n in count(1))
            spelt[name] = next(option for option in options if option not in taken)
            taken.add(spelt[name])
    return spelt


def renamed(document: Document, node: Spelling, state: Spelling = str) -> Document:
    """A renamed node without a label takes its old name as one. Old states join the comment."""
    names = unique_names(document.nodes, node)
    states = {name: unique_names(e.states, state) for name, e in document.nodes.items()}
    result = replace(document, nodes={}, notes=list(document.notes))
    for name, entry in document.nodes.items():
        respelt = [f"{new}: {old}" for old, new in states[name].items() if new != old]
        result.add(
            replace(
                entry,
                name=names[name],
                states=tuple(states[name].values()),
                parents=tuple(names[parent] for parent in entry.parents),
                previous=tuple(names[parent] for parent in entry.previous),
                label=entry.label or ("" if names[name] == name else name),
                comment="\n".join(filter(None, [entry.comment, *respelt])),
            )
        )
    result.cases = [
        replace(case, findings=[(names[n], t, states[n][s]) for n, t, s in case.findings])
        for case in document.cases
    ]
    result.note("Nodes renamed", (f"{old} → {new}" for old, new in names.items() if old != new))
    result.note(
        "States renamed, with their old names in the comment",
        (names[name] for name, spelt in states.items() if list(spelt) != list(spelt.values())),
    )
    return result


def in_order(document: Document) -> Document:
    """Parents first, and the decisions in the order in which they are made."""
    nodes = document.nodes
    decisions = decision_names(document.model())
    after = {second: (first,) for first, second in pairwise(decisions)}
    order = parents_first(nodes, lambda name: (*after.get(name, ()), *nodes[name].parents))
    return replace(document, nodes={name: nodes[name] for name in order})


def flattened(document: Document) -> Document:
    """With plain tables alone: unrolled, and with sums folded into their utilities."""
    document = in_order(document)
    model = document.model(whole=True)
    slices, entries = document.slices or 1, document.nodes.values()
    weights = model.utility_weights(slices)
    result = Document(document.name, document.description, notes=list(document.notes))
    xs = [e.position[0] for e in entries if e.position and e.timing == "dynamic"]
    width = max(xs) - min(xs) + _SLICE_GAP if xs else 0

    def unrolled(instance: Instance) -> Entry:
        entry = document.nodes[instance.node]
        table = FileTable("table", model.table_of(instance))
        if entry.kind != "chance":
            table = (
                FileTable("utilities", table.values * weights[instance])
                if instance in weights
                else FileTable()
            )
        step = instance.slice or (slices - 1 if entry.timing == "terminal" else 0)
        at = "" if instance.slice is None else f"@{instance.slice}"
        return Entry(
            str(instance),
            entry.kind,
            entry.states,
            tuple(map(str, model.parents_of(instance, slices))),
            table,
            label=entry.label and entry.label + at,
            comment=entry.comment,
            position=entry.position and (entry.position[0] + step * width, entry.position[1]),
        )

    for instance in model.in_time_order(slices, [e.name for e in entries if e.kind != "sum"]):
        result.add(unrolled(instance))
    if model.is_dynamic:
        result.notes.append(
            f"The format is static, so the network is unrolled over {slices:,} slices."
        )
    result.note("Sums folded into their utilities", (e.name for e in entries if e.kind == "sum"))
    result.note(
        "Noisy-MAX and deterministic nodes written as tables",
        having(document, "noisy_max", "deterministic"),
    )
    result.note("Saved policies left out", having(document, "policy"))
    result.note("Saved cases left out", (case.name for case in document.cases))
    result.note("Submodels dissolved", (name for e in entries for name in e.group))
    return result


def having(document: Document, *forms: str) -> list[str]:
    return [
        entry.name
        for entry in document.nodes.values()
        if any(table and table.form in forms for table in (entry.table, entry.transition))
    ]

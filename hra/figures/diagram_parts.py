"""A diagram that is too large for a page, as several that can each be read."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from graphlib import TopologicalSorter

from hra.blocks.document import Diagram, DiagramNode
from hra.figures.diagram import size_of

# In inches. Shrunk to a page, the names in a diagram of this size are still over 6 points high.
_WIDEST, _TALLEST = 8.6, 10.5
# A child, one of its parents or none, and whether that is of the slice before.
_Arc = tuple[str, str | None, bool]


def fits(nodes: Mapping[str, DiagramNode]) -> bool:
    width, height = size_of(nodes)
    return width <= _WIDEST and height <= _TALLEST


def readable_parts(diagram: Diagram) -> list[Diagram]:
    """Every arc is in one part, and a node is in each part that has one of its arcs."""
    nodes = diagram.nodes
    if fits(nodes):
        return [diagram]
    parts: list[list[_Arc]] = [[]]
    for arcs in _families(nodes):
        # A node stays with all its parents, unless they alone are too many for a page.
        for together in [arcs] if fits(_drawn(nodes, arcs)) else [[arc] for arc in arcs]:
            if parts[-1] and not fits(_drawn(nodes, parts[-1] + together)):
                parts.append([])
            parts[-1] += together
    if len(parts) == 1:
        return [replace(diagram, nodes=_drawn(nodes, parts[0]))]
    return [
        Diagram(f"Part {number} of {len(parts)}: {diagram.caption}", _drawn(nodes, arcs))
        for number, arcs in enumerate(parts, 1)
    ]


def _families(nodes: Mapping[str, DiagramNode]) -> Iterable[list[_Arc]]:
    """The arcs into each node, causes first."""
    parents = {parent for node in nodes.values() for parent in (*node.parents, *node.previous)}
    for name in TopologicalSorter({n: node.parents for n, node in nodes.items()}).static_order():
        arcs: list[_Arc] = [(name, parent, False) for parent in nodes[name].parents]
        arcs += [(name, parent, True) for parent in nodes[name].previous]
        if arcs or name not in parents:
            yield arcs or [(name, None, False)]


def _drawn(nodes: Mapping[str, DiagramNode], arcs: Iterable[_Arc]) -> dict[str, DiagramNode]:
    part: dict[str, DiagramNode] = {}
    for child, parent, is_previous in arcs:
        for name in filter(None, (parent, child)):
            if name not in part:
                part[name] = replace(nodes[name], parents=(), previous=(), position=None)
        if parent and is_previous:
            part[child] = replace(part[child], previous=(*part[child].previous, parent))
        elif parent:
            part[child] = replace(part[child], parents=(*part[child].parents, parent))
    return part

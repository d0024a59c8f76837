"""A network as a figure."""

from hra.blocks.document import Diagram, DiagramNode
from hra.model.spec import NetworkSpec

_SHAPES = {"decision": "boxes are decisions", "utility": "hexagons are utilities"}


def diagram_of(spec: NetworkSpec, name: str) -> Diagram:
    """The caption is the name, with a key to the shapes."""
    nodes = {
        node_name: DiagramNode(
            node.label,
            node.kind,
            node.parents,
            node.previous,
            node.dynamic,
            # A submodel's positions are on a sheet of its own.
            None if node.group else node.position,
        )
        for node_name, node in spec.nodes.items()
    }
    kinds = {node.kind for node in nodes.values()}
    key = [text for kind, text in _SHAPES.items() if kind in kinds]
    if any(node.repeats for node in nodes.values()):
        key.append("shaded nodes repeat, and dashed arcs come from the slice before")
    return Diagram(f"{name}. {'; '.join(key).capitalize()}" if key else name, nodes)

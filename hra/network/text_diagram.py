"""A network in characters: a line for each node, under all its parents.

Each node's arcs run down a lane of their own, so no arc can be taken for another. A line that only
crosses a lane passes under it.
"""

from collections import Counter, defaultdict
from collections.abc import Collection
from heapq import heappop, heappush
from typing import NamedTuple

from hra.model.spec import NetworkSpec
from hra.network.network import Network
from hra.network.standard_analysis import Question
from networks.engine.execute import Progress

_GLYPHS = {"chance": "○", "decision": "□", "utility": "◇", "sum": "Σ"}
LEGEND = (
    "○ chance, □ decision, ◇ utility. "
    "An arc runs down from its parent, and turns off to ▶ its child. "
    "↻ repeats in every slice, ⊣ follows the last, and ⇠ names arcs from the slice before."
)
_TIMINGS = {"static": "", "dynamic": " ↻", "terminal": " ⊣"}
# By whether the lane goes on, and whether the arc's line goes to the left and to the right.
_JOINTS = {
    (True, False, True): "├",
    (True, True, False): "┤",
    (True, True, True): "┼",
    (False, False, True): "╰",
    (False, True, False): "╯",
    (False, True, True): "┴",
}


class Sign(NamedTuple):
    """One character, and the nodes whose arcs it draws."""

    text: str
    parents: frozenset[str] = frozenset()
    child: str | None = None


class NodeLine(NamedTuple):
    node: str
    signs: list[Sign]
    caption: str
    previous: tuple[str, ...]


def beliefs_at(
    network: Network, question: Question, slice_: int, progress: Progress | None = None
) -> dict[str, dict[str, float]]:
    """Of every node with states; of a dynamic one at that slice."""
    targets = {
        name: f"{name}@{slice_}" if node.dynamic else name
        for name, node in network.nodes.items()
        if node.states
    }
    beliefs = network.assuming(question.policy).infer(
        question.findings, list(targets.values()), None, question.mode, progress
    )
    return {name: beliefs.marginals[target] for name, target in targets.items()}


def _neighbourhood(spec: NetworkSpec, name: str) -> list[str]:
    node = spec.nodes[name]
    children = [n for n, other in spec.nodes.items() if name in (*other.parents, *other.previous)]
    return list(dict.fromkeys([*node.parents, *node.previous, name, *children]))


def _ordered(parents: dict[str, list[str]]) -> list[str]:
    """Each node as soon as its parents are drawn, and a root only when it is needed."""
    order: dict[str, None] = {}
    children = defaultdict[str, list[tuple[int, str]]](list)
    for place, (name, above) in enumerate(parents.items()):
        for parent in above:
            children[parent].append((place, name))
    lacking = {name: len(above) for name, above in parents.items()}
    for leaf in [name for name in parents if name not in children]:
        waiting = [leaf]
        while waiting:
            if missing := [parent for parent in parents[waiting[-1]] if parent not in order]:
                waiting.append(max(missing, key=lambda parent: len(parents[parent])))
                continue
            ready = [] if (name := waiting.pop()) in order else [(0, name)]
            while ready:
                order[name := heappop(ready)[1]] = None
                for place, child in children[name]:
                    lacking[child] -= 1
                    if not lacking[child]:
                        heappush(ready, (place, child))
    return list(order)


def draw(spec: NetworkSpec, around: str | None = None) -> list[NodeLine]:
    """The whole network, or one node with its parents and children and only its own arcs."""
    shown: Collection[str] = spec.nodes if around is None else _neighbourhood(spec, around)
    parents = {
        name: [p for p in spec.nodes[name].parents if p in shown and around in (None, name, p)]
        for name in shown
    }
    waiting = Counter(parent for above in parents.values() for parent in above)
    lanes: list[str | None] = []
    rows = []
    for name in _ordered(parents):
        feeding = {lanes.index(parent): parent for parent in parents[name]}
        for parent in parents[name]:
            waiting[parent] -= 1
        # A lane that ends here is not taken again on this line, so that its arrow shows.
        free = [i for i, lane in enumerate(lanes) if lane is None and i > max(feeding, default=-1)]
        free = free or [i for i, lane in enumerate(lanes) if lane is None]
        home = free[0] if free else len(lanes)
        lanes += [None] * (home + 1 - len(lanes))
        rows.append((name, _signs(name, spec, lanes, feeding, home, waiting)))
        lanes = [lane if lane and waiting[lane] else None for lane in lanes]
        lanes[home] = name if waiting[name] else None
    width = max((len(signs) for _, signs in rows), default=0)
    return [
        NodeLine(
            name,
            signs + [Sign(" ")] * (width - len(signs)),
            name + _TIMINGS[spec.nodes[name].timing],
            spec.nodes[name].previous,
        )
        for name, signs in rows
    ]


def _signs(
    name: str,
    spec: NetworkSpec,
    lanes: list[str | None],
    feeding: dict[int, str],
    home: int,
    waiting: dict[str, int],
) -> list[Sign]:
    def passing(place: float) -> frozenset[str]:
        return frozenset(p for i, p in feeding.items() if min(i, home) <= place <= max(i, home))

    signs = []
    for i, lane in enumerate(lanes):
        if i == home:
            signs.append(Sign(_GLYPHS[spec.nodes[name].kind], child=name))
        elif i in feeding:
            sides = bool(passing(i - 0.5)), bool(passing(i + 0.5))
            signs.append(Sign(_JOINTS[waiting[feeding[i]] > 0, *sides], passing(i), name))
        elif lane:
            signs.append(Sign("│", frozenset([lane])))
        else:
            signs.append(Sign("─", passing(i), name) if passing(i) else Sign(" "))
        between = "▶" if i + 1 == home else "◀" if i == home else "─"
        signs.append(Sign(between, passing(i + 0.5), name) if passing(i + 0.5) else Sign(" "))
    return signs

"""Places a network's nodes in rows, parents above children, with few arcs crossing."""

from collections.abc import Hashable, Mapping, Sequence
from graphlib import TopologicalSorter
from itertools import combinations, pairwise
from statistics import fmean

from hra.model.spec import NetworkSpec

Point = tuple[float, float]
_BEND_WIDTH = 0.12
_SWEEPS = 12
_NODE_PIXELS = 100


def layered(
    parents: Mapping[str, Sequence[str]], widths: Mapping[str, float], gap: float
) -> tuple[dict[str, Point], dict[tuple[str, str], list[Point]]]:
    """Each node's point and each arc's way. x is in the unit of the widths, and y counts rows down.

    This is Sugiyama's method: an arc that spans rows holds a place of its own in each.
    """
    depth = _depths(parents)
    rows: list[list[Hashable]] = [[] for _ in range(max(depth.values()) + 1)]
    for name in parents:
        rows[depth[name]].append(name)
    paths: dict[tuple[str, str], list[Hashable]] = {}
    for child in parents:
        for parent in parents[child]:
            bends = [(parent, child, row) for row in range(depth[parent] + 1, depth[child])]
            for bend in bends:
                rows[bend[2]].append(bend)
            paths[parent, child] = [parent, *bends, child]
    above: dict[Hashable, list[Hashable]] = {item: [] for row in rows for item in row}
    below: dict[Hashable, list[Hashable]] = {item: [] for item in above}
    for path in paths.values():
        for upper, lower in pairwise(path):
            above[lower].append(upper)
            below[upper].append(lower)
    rows = _untangled(rows, above, below)
    room = {
        item: (widths[item] if isinstance(item, str) else _BEND_WIDTH * gap) + gap for item in above
    }
    x = _spread(rows, room, {item: above[item] + below[item] for item in above})
    point = {item: (x[item], float(y)) for y, row in enumerate(rows) for item in row}
    arcs = {arc: [point[item] for item in path] for arc, path in paths.items()}
    return {name: point[name] for name in parents}, arcs


def with_positions(spec: NetworkSpec) -> dict[str, Point]:
    """Every node's centre in pixels: its own, or else a place below all that have one."""
    placed = {name: node.position for name, node in spec.nodes.items() if node.position}
    parents = {
        name: [parent for parent in node.parents if parent not in placed]
        for name, node in spec.nodes.items()
        if name not in placed
    }
    if not parents:
        return placed
    grid, _ = layered(parents, dict.fromkeys(parents, _NODE_PIXELS), 0.3 * _NODE_PIXELS)
    left = min(x for x, _ in grid.values()) - 2 * _NODE_PIXELS
    top = max((y for _, y in placed.values()), default=0) + _NODE_PIXELS
    return placed | {n: (round(x - left), top + y * _NODE_PIXELS) for n, (x, y) in grid.items()}


def _depths(parents: Mapping[str, Sequence[str]]) -> dict[str, int]:
    depth: dict[str, int] = {}
    for name in TopologicalSorter(parents).static_order():
        depth[name] = max((depth[parent] + 1 for parent in parents[name]), default=0)
    # A root sits just above its first child, not at the top of a long arc.
    for name in (root for root in parents if not parents[root]):
        depth[name] = min((depth[c] - 1 for c in parents if name in parents[c]), default=0)
    return depth


def _untangled(
    rows: list[list[Hashable]],
    above: Mapping[Hashable, list[Hashable]],
    below: Mapping[Hashable, list[Hashable]],
) -> list[list[Hashable]]:
    place = {item: i / len(row) for row in rows for i, item in enumerate(row)}

    def crossings() -> int:
        spans = (
            [(place[item], place[lower]) for item in row for lower in below[item]] for row in rows
        )
        return sum(
            (a - c) * (b - d) < 0 for arcs in spans for (a, b), (c, d) in combinations(arcs, 2)
        )

    best = (crossings(), [list(row) for row in rows])
    for sweep in range(_SWEEPS):
        linked = below if sweep % 2 else above
        for row in rows[:: -1 if sweep % 2 else 1]:
            row.sort(key=lambda item: fmean(place[other] for other in linked[item] or [item]))
            place.update({item: i / len(row) for i, item in enumerate(row)})
        if (count := crossings()) < best[0]:
            best = (count, [list(row) for row in rows])
    return best[1]


def _spread(
    rows: list[list[Hashable]],
    room: Mapping[Hashable, float],
    linked: Mapping[Hashable, list[Hashable]],
) -> dict[Hashable, float]:
    """Moves each item toward its neighbours, as far as its row's order and spacing allow."""
    packed: dict[Hashable, float] = {}
    for row in rows:
        edge = -sum(room[item] for item in row) / 2
        for item in row:
            packed[item] = edge + room[item] / 2
            edge += room[item]
    x = dict(packed)
    for row in filter(None, rows * _SWEEPS):
        wishes = [
            fmean(x[other] for other in linked[item] or [item]) - packed[item] for item in row
        ]
        for item, shift in zip(row, nearest_rising(wishes), strict=True):
            x[item] = packed[item] + shift
    return x


def nearest_rising(values: Sequence[float]) -> list[float]:
    """Isotonic regression, by pooling neighbours. SciPy's takes a quarter of a second to load."""
    pools: list[tuple[float, int]] = []
    for total in values:
        count = 1
        while pools and pools[-1][0] / pools[-1][1] >= total / count:
            before, more = pools.pop()
            total, count = total + before, count + more
        pools.append((total, count))
    return [total / count for total, count in pools for _ in range(count)]

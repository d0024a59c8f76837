"""The order of the decisions, and what each one has to know."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from networks.model import Instance, Model, parents_first

Parents = dict[Instance, tuple[Instance, ...]]


def decision_names(model: Model) -> list[str]:
    """By the arcs, and where those leave it open, as the model lists them."""
    ordered = parents_first(model.decisions, lambda name: model.nodes[name].parents)
    return [name for name in ordered if name in model.decisions and not model.nodes[name].is_memory]


def decision_order(model: Model, slices: int) -> list[Instance]:
    return model.in_time_order(slices, decision_names(model))


def open_decisions(model: Model, slices: int) -> list[Instance]:
    """Those that no rule has settled, in order."""
    return [decision for decision in decision_order(model, slices) if decision not in model.rules]


def unordered_decisions(model: Model) -> list[tuple[str, str]]:
    """Neighbours in that order which no path of arcs puts that way round."""
    return [
        (first, second)
        for first, second in pairwise(decision_names(model))
        if model.nodes[first].timing == model.nodes[second].timing
        and first not in parents_first([second], lambda name: model.nodes[name].parents)
    ]


class Graph:
    """The unrolled arcs, utilities included."""

    def __init__(self, model: Model, slices: int, utilities: Iterable[Instance]) -> None:
        self.utilities = set(utilities)
        self.parents: Parents = {}
        self.children: dict[Instance, set[Instance]] = defaultdict(set)
        for instance in (*model.in_time_order(slices, model.order), *self.utilities):
            self.link(instance, model.parents_of(instance, slices))

    def link(self, child: Instance, parents: Iterable[Instance]) -> None:
        for parent in self.parents.get(child, ()):
            self.children[parent].remove(child)
        self.parents[child] = tuple(parents)
        for parent in self.parents[child]:
            self.children[parent].add(child)

    def spread(self, start: Instance, reached: set[Instance]) -> list[Instance]:
        """Adds the descendants of `start` to `reached`, and returns those that are new."""
        added: list[Instance] = []
        waiting = [start]
        while waiting:
            new = self.children[waiting.pop()] - reached
            reached |= new
            waiting += new
            added += new
        return added

    def bearing_on(
        self, decision: Instance, known: Collection[Instance], findings: Collection[Instance]
    ) -> set[Instance]:
        """The known nodes that tell something of the utilities which the decision moves.

        This is Shachter's Bayes-ball. A finding counts as an observed child of its node.
        """
        rising = [node for node in self.spread(decision, set()) if node in self.utilities]
        falling: list[Instance] = []
        sent_up: set[Instance] = set()
        sent_down: set[Instance] = set()
        visited = set()
        while rising or falling:
            from_child = bool(rising)
            node = (rising or falling).pop()
            if node == decision or node in known:
                visited.add(node)
                goes_up, goes_down = not from_child, False
            else:
                goes_up, goes_down = from_child or node in findings, True
            if goes_up and node not in sent_up:
                sent_up.add(node)
                rising += self.parents[node]
            if goes_down and node not in sent_down:
                sent_down.add(node)
                falling += self.children[node]
        return visited - {decision}


def recalled(
    graph: Graph,
    order: Sequence[Instance],
    sees: Mapping[Instance, Sequence[Instance]],
    open_: Collection[Instance],
    findings: Collection[Instance],
) -> Iterator[tuple[Instance, tuple[Instance, ...]]]:
    """From the last open decision to the first: all that it remembers and has use for.

    The graph is left with those arcs.
    """
    known: dict[Instance, int] = {}
    for position, decision in enumerate(order):
        for seen in sees[decision]:
            known.setdefault(seen, position)
        known.setdefault(decision, position + 1)
    rank = {instance: index for index, instance in enumerate(known)}
    for position, decision in reversed(list(enumerate(order))):
        while known and next(reversed(known.values())) > position:
            known.popitem()
        if decision in open_:
            useful = sorted(graph.bearing_on(decision, known, findings), key=rank.__getitem__)
            graph.link(decision, useful)
            yield decision, tuple(useful)

"""Plans a dynamic query slice by slice, in time and memory linear in the slices.

A message between slices is a list of factors, not a joint table. Static parents are never summed
out of it, so chains that are independent given them stay apart until a finding joins them. A leaf
without a finding enters only its own slice's answer, and so joins nothing.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import isqrt

from networks.engine.execute import Logs
from networks.engine.ordering import Operand
from networks.engine.plan import Output, Plan, Tensor
from networks.model import Instance, Model, reachable
from networks.query import Factors, Numbering, Query

Names = frozenset[str]
Message = list[Tensor]


def plan_sliced(model: Model, query: Query) -> tuple[Plan, Callable[[int], str]]:
    """The plan, and the name of each of its variables."""
    return _Planner(model, query).plan(), _names(model)


def plan_step(
    model: Model, query: Query, incoming: Sequence[Operand]
) -> tuple[Plan, Callable[[int], str], tuple[Operand, ...]]:
    """For the query's last slice alone. It takes the message from the slice before as inputs,
    and puts out its own after the answers; that message's form is returned too."""
    plan, outgoing = _Planner(model, query).step(incoming)
    return plan, _names(model), outgoing


def _names(model: Model) -> Callable[[int], str]:
    return [*model.order, *(f"{name}@-1" for name in model.order)].__getitem__


class _Planner:
    """A node has the same variable in every slice, and that plus `shift` in the slice before,
    so that alike slices share their kernels and their search for an order."""

    def __init__(self, model: Model, query: Query) -> None:
        self.model, self.query = model, query
        self.factors = Factors(model, query)
        self.builder = self.factors.builder
        self.index = {name: i for i, name in enumerate(model.order)}
        self.shift = len(self.index)
        self.dynamic = frozenset(n for n in model.order if model.nodes[n].timing == "dynamic")
        self.terminal = frozenset(n for n in model.order if model.nodes[n].timing == "terminal")
        self.now = frozenset(self.index[name] for name in self.dynamic)
        self.before = frozenset(v + self.shift for v in self.now)
        self.observed = _by_slice(query.observed)
        self.targets = _by_slice(query.targets)
        self.last = query.slices - 1
        self.both = self.now | self.before
        self.carried: list[Names] = []
        self.prior: Message = []
        self._kept: dict[int, Message] = {}
        self._closures: dict[Names, Names] = {}

    def plan(self) -> Plan:
        outside = self._closure(self.observed[None] | self.targets[None])
        self.carried, touched = self._carried(outside)
        static = (outside | touched) - self.dynamic - self.terminal
        wanted = [t for t, names in self.targets.items() if t is not None and names]
        self.prior = self._static_message(static) if wanted else []
        # Slices before `turn` are answered on the way back, with what later findings tell.
        terminal = self._terminal_message() if self.query.mode == "smooth" else []
        informed = [t for t, names in self.observed.items() if t is not None and names]
        last_informed = max(informed, default=0) if self.query.mode == "smooth" else 0
        turn = self.query.slices if terminal else last_informed
        first = min(wanted, default=turn)
        message: Message = []
        for t in range(self.query.slices):
            incoming, message = message, self._forward(t, message)
            if any(factor.size > self.query.most_entries for factor in message):
                return self.builder.finish([Output(part, part.scope, False) for part in message])
            if first - 1 <= t < turn:
                self._keep(t, message, turn - first)
            if t >= turn:
                self._answer(t, incoming, message, [])
        total = self.factors.answer(
            self._instances(self.targets[None], None),
            self._instances(static | (outside & self.terminal), None),
            message,
            self._numbering(self.last),
        )
        self._backward(min(turn, self.last), first, turn, terminal)
        return self.builder.finish(self.factors.outputs(total))

    def step(self, incoming: Sequence[Operand]) -> tuple[Plan, tuple[Operand, ...]]:
        nodes, t = self.model.nodes, self.last
        carried = frozenset(p for name in self.dynamic for p in nodes[name].previous)
        self.carried = [carried] * (t + 1)
        static = (
            self._closure(self.dynamic | self.observed[None] | self.targets[None]) - self.dynamic
        )
        self.prior = self._static_message(static)
        before = [self.builder.input(Logs(i), operand) for i, operand in enumerate(incoming)]
        message = self._forward(t, before)
        self._answer(t, before, message, [])
        targets = self._instances(self.targets[None], None)
        instances = self._instances(static, None)
        total = self.factors.answer(targets, instances, message, self._numbering(t))
        sent = [Output(factor, factor.scope, normalise=False) for factor in message]
        plan = self.builder.finish([*self.factors.outputs(total), *sent])
        return plan, tuple(factor.operand for factor in message)

    def _closure(self, names: Names) -> Names:
        """The names and their ancestors, not following arcs from the slice before."""
        if names not in self._closures:
            ancestors = reachable(names, lambda name: self.model.nodes[name].parents)
            self._closures[names] = frozenset(ancestors)
        return self._closures[names]

    def _instances(self, names: Iterable[str], slice_: int | None) -> list[Instance]:
        return [Instance(name, slice_) for name in sorted(names, key=self.index.__getitem__)]

    def _numbering(self, slice_: int) -> Numbering:
        return lambda node: self.index[node.node] + (self.shift if node.slice == slice_ - 1 else 0)

    def _tensors(self, names: Names, slice_: int) -> list[Tensor]:
        instances = self._instances(names & self.dynamic, slice_)
        return self.factors.tensors(instances, self._numbering(slice_))

    def _moved(self, message: list[Tensor], moving: frozenset[int], by: int) -> list[Tensor]:
        return [t.renamed(tuple(v + by if v in moving else v for v in t.scope)) for t in message]

    def _carried(self, outside: Names) -> tuple[list[Names], Names]:
        """For each slice, the nodes that anything later needs; and all nodes needed at all."""
        carried = [outside & self.dynamic]
        touched: set[str] = set()
        for t in range(self.last, -1, -1):
            needed = self._closure(carried[-1] | self.observed[t] | self.targets[t])
            touched |= needed
            carried.append(frozenset(p for n in needed for p in self.model.nodes[n].previous))
        return carried[-2::-1], frozenset(touched)

    def _forward(self, t: int, before: Message) -> Message:
        """The message out of a slice: its carried nodes and the findings so far."""
        names = self.carried[t]
        tensors = self._moved(before, self.now, self.shift)
        tensors += self._tensors(self._closure(names | self.observed[t]), t)
        return self.builder.eliminate(tensors, self.both - {self.index[name] for name in names})

    def _keep(self, t: int, message: Message, count: int) -> None:
        """Of many large messages only about √count are kept, and the others worked out again."""
        held = count * sum(factor.size for factor in message)
        if not self._kept or held < self.query.most_entries / 8 or t % isqrt(count + 1) == 0:
            self._kept[t] = message

    def _message(self, t: int) -> Message:
        if t >= 0 and t not in self._kept:
            self.builder.forget()
            start = next(kept for kept in range(t, -1, -1) if kept in self._kept)
            for earlier in range(start + 1, t + 1):
                self._kept[earlier] = self._forward(earlier, self._kept[earlier - 1])
        return self._kept.get(t, [])

    def _backward(self, start: int, first: int, turn: int, later: Message) -> None:
        for t in range(start, first - 1, -1):
            if t < turn and self.targets[t]:
                self._answer(t, self._message(t - 1), self._message(t), later)
            if t > first:
                informed = {self.model.order[v] for factor in later for v in factor.scope}
                names = self._closure(self.observed[t] | (informed & self.dynamic))
                message = self.builder.eliminate(later + self._tensors(names, t), self.now)
                later = self._moved(message, self.before, -self.shift)

    def _answer(self, t: int, incoming: Message, outgoing: Message, later: Message) -> None:
        """From the slice's outgoing message if that holds enough, and else from the incoming."""
        if not (targets := self.targets[t]):
            return
        sent = self._closure(self.carried[t] | self.observed[t]) & self.dynamic
        names = (self._closure(targets) & self.dynamic) - sent
        nodes = [self.model.nodes[name] for name in names]
        used = targets | {parent for node in nodes for parent in node.parents}
        looks_back = t > 0 and any(node.previous for node in nodes)
        if self.query.wanted != "posteriors" or not used & sent <= self.carried[t] or looks_back:
            names, outgoing = sent | names, self._moved(incoming, self.now, self.shift)
        self.factors.answer(
            self._instances(targets, t),
            self._instances(names, t),
            self.prior + outgoing + later,
            self._numbering(t),
        )

    def _static_message(self, static: Names) -> list[Tensor]:
        nodes = self.model.nodes
        linked = {parent for name in self.dynamic | self.terminal for parent in nodes[name].parents}
        tensors = self.factors.tensors(self._instances(static, None), self._numbering(0))
        return self.builder.eliminate(tensors, {self.index[name] for name in static - linked})

    def _terminal_message(self) -> list[Tensor]:
        names = self._closure(self.observed[None]) & self.terminal
        tensors = self.factors.tensors(self._instances(names, None), self._numbering(self.last))
        return self.builder.eliminate(tensors, {self.index[name] for name in names})


def _by_slice(instances: Iterable[Instance]) -> dict[int | None, Names]:
    names: dict[int | None, Names] = defaultdict(frozenset)
    for name, slice_ in instances:
        names[slice_] |= {name}
    return names

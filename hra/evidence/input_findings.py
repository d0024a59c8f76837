"""A generator's inputs that are nodes of the network: they are findings, and it is a cross-check.

Its output would count them twice, once as it read them and once as the network infers them.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Self

import numpy as np

from hra.base.errors import HraError
from hra.base.names import choices, fold, listing
from hra.base.records import Record, optional
from hra.evidence.adverse import is_named_adverse
from hra.evidence.data import value_key
from hra.evidence.generated import Generated, Pairs
from hra.evidence.readings import BEST, WORST, Readings
from hra.model.editing import require_node
from hra.model.findings import Finding
from hra.model.renaming import Renaming
from hra.network.network import Network

NONE, REVERSED = "none", " reversed"
NO_NODE = "the analyst says that it is not that node"
_GRADES = {"1": "poor", "2": "poor", "3": "nominal", "4": "good", "5": "good"}
# The trend of an input with a smaller share in what a generator knows is the noise of its fit.
_LEAST_SHARE = 0.03


class InputNode(Record):
    """`states` pairs each reading of the column with a state, the worst first. Without any, `why`
    says why the column is not entered."""

    column: str
    node: str
    states: Pairs = ()
    why: str = optional("")

    def renamed(self, renaming: Renaming) -> Self:
        states = tuple((key, renaming.state(self.node, state)) for key, state in self.states)
        return self.model_copy(update={"node": renaming.name(self.node), "states": states})


def namesakes(network: Network, node: str, generated: Generated) -> dict[str, str]:
    """The input columns that are called as a node is which has to do with the attached `node`."""
    causes, by_name = _with_causes(network, node), dict[str, str]()
    for name, spec in network.nodes.items():
        if name != node and spec.kind == "chance":
            by_name.setdefault(fold(spec.label), name)
            by_name[fold(name)] = name
    alike = {c: by_name[fold(c)] for c in generated.columns if fold(c) and fold(c) in by_name}
    return {c: name for c, name in alike.items() if causes & _with_causes(network, name)}


def _with_causes(network: Network, node: str) -> set[str]:
    reached, waiting = set(), [node]
    while waiting:
        if (name := waiting.pop()) not in reached:
            reached.add(name)
            waiting += [*network.nodes[name].parents, *network.nodes[name].previous]
    return reached


def input_nodes(
    network: Network,
    node: str,
    generated: Generated,
    pairs: Pairs,
    stated: Mapping[str, str],
    counts: bool = True,
) -> tuple[InputNode, ...]:
    """As `stated`, which sends a column to NODE, NODE reversed or none; or else by their names."""
    readings = {readings.column: readings for readings in generated.readings}
    alike, chosen = namesakes(network, node, generated), {}
    for name, text in stated.items():
        column = next((c for c in generated.columns if fold(c) == fold(name)), None)
        if column is None:
            others = choices(name, generated.columns)
            raise HraError(f"{generated.generator} has no input {name}. {others}")
        if text == NONE and NONE not in network.nodes:
            chosen[column] = InputNode(column=column, node=alike.get(column, ""), why=NO_NODE)
        else:
            chosen[column] = _stated(network, node, generated, column, text, readings.get(column))
    decided = set(chosen)
    for column in alike.keys() - decided:
        proposed = _mapped(network, generated, column, alike[column], readings.get(column))
        if proposed.states:
            why = _doubt(network, node, generated, pairs, proposed, readings[column])
            proposed = InputNode(column=column, node=proposed.node, why=why) if why else proposed
        chosen[column] = proposed
    inputs = tuple(chosen[column] for column in generated.columns if column in chosen)
    if (question := _question(generated, inputs, decided)) and counts:
        raise HraError(question)
    # One that is only shown needs no answer. If it comes to count, it is out of date.
    return () if question else inputs


def _stated(
    network: Network,
    node: str,
    generated: Generated,
    column: str,
    text: str,
    readings: Readings | None,
) -> InputNode:
    name = text if text in network.nodes else text.removesuffix(REVERSED).strip()
    if require_node(network.spec, name).kind != "chance" or name == node:
        raise HraError(f"An input goes to a chance node other than {node}, and not to {name}.")
    mapped = _mapped(network, generated, column, name, readings, is_reversed=name != text)
    if mapped.why:
        raise HraError(f"{column} cannot be a finding on {name}, as {mapped.why}.")
    return mapped


def _mapped(
    network: Network,
    generated: Generated,
    column: str,
    node: str,
    readings: Readings | None,
    is_reversed: bool = False,
) -> InputNode:
    states, pairs = network.nodes[node].states, {}
    by_name = {value_key(state): state for state in states}
    if readings and readings.kinds and all(value_key(kind) in by_name for kind in readings.kinds):
        spelt = {value_key(kind): kind for kind in readings.kinds}
        pairs = {spelt.get(key, state): state for key, state in by_name.items()}
    elif readings and readings.trend and (graded := _graded(states)):
        grades = reversed(_GRADES.values()) if is_reversed else _GRADES.values()
        pairs = {key: graded[grade] for key, grade in zip(_GRADES, grades, strict=True)}
    if not pairs:
        why = f"its readings are neither grades from {WORST} to {BEST} nor the node's states"
        if readings and readings.trend:
            why = "it is not plain which of the node's states its grades stand for"
        return InputNode(column=column, node=node, why=why)
    if network.nodes[node].dynamic and generated.is_static:
        return InputNode(
            column=column, node=node, why="the node is dynamic, and there are no slices"
        )
    order = [*(_graded(states) or {}).values(), *states]
    worst_first = sorted(pairs.items(), key=lambda pair: order.index(pair[1]))
    return InputNode(column=column, node=node, states=tuple(worst_first))


def _graded(states: Sequence[str]) -> dict[str, str] | None:
    """The states that poor, nominal and good stand for: by name, or of two or three in order."""
    named = {state.casefold(): state for state in states}
    if named.keys() >= {"poor", "nominal", "good"}:
        return {grade: named[grade] for grade in ("poor", "nominal", "good")}
    if len(states) not in (2, 3):
        return None
    poor = named.get("poor", states[0])
    others = sorted((s for s in states if s != poor), key=lambda state: state.casefold() == "good")
    return {"poor": poor, "nominal": others[0], "good": others[-1]}


def _doubt(
    network: Network,
    node: str,
    generated: Generated,
    pairs: Pairs,
    mapped: InputNode,
    readings: Readings,
) -> str:
    """Why grades may not mean what they do in a rating, where 1 is the worst."""
    if all(value_key(key) == value_key(state) for key, state in mapped.states):
        return ""
    if mapped.states[0][1].casefold() != "poor":
        return "the node has no state poor for its low grades"
    if generated.standing == "flat":
        return ""
    states = network.nodes[node].states
    bad = next((state for state in states if is_named_adverse(state)), states[0])
    trend = generated.by_state(readings.trend, pairs)
    rise = trend.pop(bad) - np.mean([*trend.values()])
    if rise > 0 and readings.share >= _LEAST_SHARE:
        return f"its high readings speak for {node}={bad}, where a high grade is good"
    if not generated.fitted and rise == 0:
        return "the generator does not tell its grades apart"
    return ""


def _question(generated: Generated, inputs: Sequence[InputNode], decided: set[str]) -> str:
    """What the analyst must settle before these inputs can stand in for the generator."""
    if not (entered := [input_ for input_ in inputs if input_.states]):
        return ""
    columns, first = [input_.column for input_ in entered], entered[0]
    if generated.runs > 1:
        return (
            f"The inputs {listing(columns, 4)} are nodes, and {generated.runs:,} runs or people "
            "give no one finding on them. Choose one with `where`."
        )
    for input_ in inputs:
        if input_.why and input_.column not in decided:
            choice = f"`inputs` {input_.column}="
            return (
                f"{listing(columns, 4)} would be findings, and the generator a cross-check. "
                f"That would lose {input_.column}, as {input_.why}. Give {choice}{NONE} to accept "
                f'that, or for grades {choice}{input_.node} or "{input_.node}{REVERSED}".'
            )
    share = sum(r.share for r in generated.readings if r.column in columns)
    if share < 0.5 and decided.isdisjoint(columns) and generated.standing != "flat":
        others = listing((column for column in generated.columns if column not in columns), 4)
        return (
            f"The input {listing(columns, 4)} is called as a node is, but {generated.generator} "
            f"rests mostly on {others}, which a cross-check would leave out. If it is that node, "
            f"give `inputs` {first.column}={first.node}. To keep the generator as evidence, "
            f"give `inputs` {first.column}={NONE}."
        )
    return ""


def with_readings_of(generated: Generated, inputs: Sequence[InputNode]) -> Generated:
    """A study keeps only the readings that become findings."""
    entered = {input_.column for input_ in inputs if input_.states}
    kept = tuple(readings for readings in generated.readings if readings.column in entered)
    return generated.model_copy(update={"readings": kept})


def _readings(generated: Generated, input_: InputNode) -> Readings:
    for readings in generated.readings:
        if readings.column == input_.column and {*readings.kinds} <= dict(input_.states).keys():
            return readings
    raise HraError(f"{input_.column} has a reading that stands for no state of {input_.node}.")


def worst_state(generated: Generated, input_: InputNode, slices: slice) -> str | None:
    """Among the readings in these slices, if there are any."""
    read = {key for keys in _readings(generated, input_).by_slice[slices] for key in keys}
    return next((state for key, state in input_.states if key in read), None)


def input_findings(
    network: Network, generated: Generated, inputs: Sequence[InputNode], count: int
) -> list[Finding]:
    """From the first `count` slices: once on a static node, and by slice on a dynamic one."""
    findings = []
    for input_ in (input_ for input_ in inputs if input_.states):
        node, spec = input_.node, require_node(network.spec, input_.node)
        if lost := [state for _, state in input_.states if state not in spec.states]:
            raise HraError(f"{node} has no state {lost[0]} for the input {input_.column}.")
        by_slice = {f"{node}@{number}": slice(number, number + 1) for number in range(count)}
        for name, slices in (by_slice if spec.dynamic else {node: slice(count)}).items():
            if state := worst_state(generated, input_, slices):
                findings.append(Finding(node=name, state=state))
    return findings


def unaccounted(
    network: Network, node: str, generated: Generated, inputs: Sequence[InputNode]
) -> list[str]:
    """The inputs that are called as nodes are, and were not looked at when it was attached."""
    known = {input_.column for input_ in inputs}
    return [column for column in namesakes(network, node, generated) if column not in known]


def input_notes(
    network: Network,
    generated: Generated,
    inputs: Sequence[InputNode],
    overruled: Collection[str] = (),
) -> Iterator[str]:
    """`overruled` are the findings that give way to typed ones."""
    entered = [input_ for input_ in inputs if input_.states]
    by_scale: dict[str, list[str]] = {}
    for input_ in entered:
        name = input_.column if input_.column == input_.node else f"{input_.column} → {input_.node}"
        by_scale.setdefault(_scale(input_), []).append(name)
    for scale, names in by_scale.items():
        yield f"Entered as findings{scale}: {listing(names, 40)}."
    if varied := [input_.column for input_ in entered if _varies(network, generated, input_)]:
        yield f"{listing(varied)} read differently within one finding, so the worst reading counts."
    if overruled:
        yield f"The typed findings stand in place of its readings on {listing(overruled, 12)}."
    for input_ in inputs:
        if input_.why and input_.node:
            note = f"{input_.column} is no finding on {input_.node}, as {input_.why}."
            if not entered and input_.why != NO_NODE:
                note += " If it is that node, it counts twice."
            yield note
    unused = [c for c in generated.columns if c not in {input_.column for input_ in entered}]
    if entered and unused:
        yield f"Only the cross-check, and no figure of the network, rests on {listing(unused, 12)}."


def _scale(input_: InputNode) -> str:
    keys: dict[str, list[str]] = {}
    for key, state in input_.states:
        if value_key(key) != value_key(state):
            keys.setdefault(state, []).append(key)
    meanings = (f"{' and '.join(grades)} for {state}" for state, grades in keys.items())
    return f", with {', '.join(meanings)}" if keys else ""


def _varies(network: Network, generated: Generated, input_: InputNode) -> bool:
    readings = _readings(generated, input_)
    together = readings.by_slice if network.nodes[input_.node].dynamic else [readings.kinds]
    return any(len({s for key, s in input_.states if key in keys}) > 1 for keys in together)

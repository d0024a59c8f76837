"""Arcs that data speaks for, by pgmpy's hill climbing on BIC. The network's own arcs stay."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Annotated, Any

import numpy as np
import pandas as pd

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.results import Shown
from hra.base.typed_lists import split_names
from hra.blocks.document import Block, Note, Paragraph, Table
from hra.blocks.wording import fixed
from hra.learning.case_table import (
    CasesFile,
    CaseTable,
    CountColumn,
    FirstSlice,
    Ignored,
    read_cases,
)
from hra.model import editing
from hra.model.spec import PREVIOUS, NetworkSpec
from hra.network.network import Network
from hra.tables.layout import Layout
from networks.learning import MISSING
from networks.model import Instance, reachable

Pair = tuple[str, str]

_MOST_VARIABLES, _FEWEST_CASES, _MOST_CASES = 60, 20, 2_000_000
_STAGES = {"static": 0, "dynamic": 1, "terminal": 2}
_TIERS = Ask(
    help='As "training, teamwork; stress; sa". No arc runs backwards.',
    typed=str,
    read=lambda text: list(map(split_names, text.split(";"))),
    write=lambda tiers: "; ".join(map(", ".join, tiers)),
)


@dataclass(frozen=True)
class SuggestedArc:
    """`gain` is in BIC, as a log probability. An arc that is `reversible` fits as well turned."""

    parent: str
    child: str
    gain: float
    reversible: bool
    required: bool


@dataclass(frozen=True)
class ArcSuggestions(Shown):
    """`unsupported` are the network's own arcs without which the data would score better.

    >>> blank = hra.Network({"nodes": {name: {"states": ["yes", "no"]} for name in "ab"}})
    >>> cases = pd.DataFrame({"a": ["yes", "no"] * 50, "b": ["yes", "no"] * 50})
    >>> gains = hra.suggest_arcs(blank, cases).frame()["gain"]
    """

    source: str
    arcs: tuple[SuggestedArc, ...]
    unsupported: tuple[SuggestedArc, ...]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        arcs, unsupported = (list(map(vars, listed)) for listed in (self.arcs, self.unsupported))
        return vars(self) | {"arcs": arcs, "unsupported": unsupported}


def _read_arc(spec: NetworkSpec, text: str) -> Pair:
    """`a->b`, where * stands for any node."""
    parent, arrow, child = map(str.strip, text.replace("→", "->").rpartition("->"))
    if not arrow:
        raise HraError(f"{text} is no arc. Write it as training->stress.")
    for name in {parent.removesuffix(PREVIOUS), child} - {"*"}:
        editing.require_node(spec, name)
    return parent, child


@public
def suggest_arcs(
    network: Network,
    path: CasesFile,
    forbid: Annotated[Sequence[str], Ask(help="As sa->*, where * stands for any node.")] = (),
    require: Annotated[Sequence[str], Ask(help="As training->stress.")] = (),
    tiers: Annotated[Sequence[Sequence[str]], _TIERS] = (),
    most_parents: Annotated[int, Ask(help="Of any one node.", least=1)] = 4,
    first_slice: FirstSlice = None,
    encoding: str | None = None,
    sheet: str | None = None,
    *,
    layout: Layout | None = None,
    count: CountColumn = None,
    ignore: Ignored = (),
) -> ArcSuggestions:
    """No arc runs from a later tier to an earlier one.

    >>> blank = hra.Network({"nodes": {name: {"states": ["yes", "no"]} for name in "ab"}})
    >>> cases = pd.DataFrame({"a": ["yes", "no"] * 50, "b": ["yes", "no"] * 50})
    >>> arcs = hra.suggest_arcs(blank, cases, tiers=[["a"], ["b"]])
    >>> arcs.frame()[["parent", "child"]].values.tolist()
    [['a', 'b']]
    """
    spec = network.spec
    data = read_cases(spec, path, first_slice, encoding, sheet, layout, count, ignore)
    banned, required = ([_read_arc(spec, arc) for arc in arcs] for arcs in (forbid, require))
    tier = {name: i for i, names in enumerate(tiers) for name in names}
    for name in tier:
        editing.require_node(spec, name)
    present = [(p, child) for child, node in spec.nodes.items() for p in editing.arcs_into(node)]
    chance = {name: node.timing for name, node in spec.nodes.items() if node.kind == "chance"}

    def is_allowed(parent: str, child: str) -> bool:
        stem = parent.removesuffix(PREVIOUS)
        if child not in chance or _STAGES[spec.nodes[stem].timing] > _STAGES[chance[child]]:
            return False
        is_back = stem == parent and tier.get(stem, -1) > tier.get(child, len(tiers))
        return not is_back and not any(p in ("*", parent) and c in ("*", child) for p, c in banned)

    if clash := [f"{p} → {c}" for p, c in required if "*" in (p, c) or not is_allowed(p, c)]:
        raise HraError(
            f"{clash[0]} is required, but cannot be. Check it against the other constraints."
        )
    notes = list(data.notes)
    tested: dict[Pair, SuggestedArc] = {}
    for timing in _STAGES:
        children = [name for name in data.nodes if chance.get(name) == timing]
        frame = _frame(spec, data, timing, notes) if children else None
        if frame is None or len(frame.columns) < 2:
            continue
        fixed = [(p, c) for p, c in [*present, *required] if c in children and p in frame]
        # An arc must not close a cycle through nodes that the data lacks.
        free = [
            (p, c)
            for p, c in permutations(map(str, frame), 2)
            if c in children and is_allowed(p, c) and not _leads(present, c, p)
        ]
        for arc in _search(frame, fixed, free, most_parents, set(required)):
            tested[arc.parent, arc.child] = arc
    untested = [(p, c) for p, c in [*required, *present] if (p, c) not in tested and c in chance]
    if absent := listing(f"{p} → {c}" for p, c in untested):
        notes.append(f"The data cannot test {absent}. A cause that it lacks can pose as an arc.")
    new = [arc for pair, arc in tested.items() if pair not in present]
    new.sort(key=lambda arc: -arc.gain)
    unsupported = (arc for pair, arc in tested.items() if pair in present and arc.gain < 0)
    return ArcSuggestions(data.source.file, tuple(new), tuple(unsupported), tuple(notes))


def _leads(arcs: Sequence[Pair], start: str, end: str) -> bool:
    return end in reachable([start], lambda name: (c for p, c in arcs if p == name))


def _frame(
    spec: NetworkSpec, data: CaseTable, timing: str, notes: list[str]
) -> pd.DataFrame | None:
    """The complete cases of these nodes and their possible parents: for dynamic ones, each step."""
    names = [n for n in data.nodes if _STAGES[spec.nodes[n].timing] <= _STAGES[timing]]
    before = [name for name in names if spec.nodes[name].dynamic and timing == "dynamic"]
    blocks, often = [], []
    for group in data.groups:
        absent = np.full(len(group.often), MISSING)
        for t in range(1, group.slices) if before else [group.slices - 1]:
            columns = [Instance(name, t if spec.nodes[name].dynamic else None) for name in names]
            columns += [Instance(name, t - 1) for name in before]
            blocks.append(np.column_stack([group.states.get(node, absent) for node in columns]))
            often.append(group.often)
    if not blocks:
        notes.append("No run has two slices, so no arc into a dynamic node is suggested.")
        return None
    values, counts = np.vstack(blocks), np.concatenate(often).astype(int)
    whole = (values != MISSING).all(axis=1)
    complete, variables = counts[whole].sum(), values.shape[1]
    if variables > _MOST_VARIABLES or not _FEWEST_CASES <= complete <= _MOST_CASES:
        raise HraError(
            f"{data.source.file} gives {complete:,} complete cases of {variables} variables. "
            f"A search takes {_FEWEST_CASES} to {_MOST_CASES:,} cases, of up to {_MOST_VARIABLES}. "
            "Leave out some columns."
        )
    notes.append(
        f"Arcs into {timing} nodes rest on the {complete:,} complete cases of {counts.sum():,}."
    )
    headings = [*names, *(name + PREVIOUS for name in before)]
    return pd.DataFrame(np.repeat(values[whole], counts[whole], axis=0), columns=headings)


def _search(
    frame: pd.DataFrame, fixed: list[Pair], free: list[Pair], most_parents: int, required: set[Pair]
) -> list[SuggestedArc]:
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        from pgmpy.causal_discovery import ExpertKnowledge, HillClimbSearch
        from pgmpy.structure_score import BIC

    # Of equal moves pgmpy takes the first in a set, whose order varies from run to run if its
    # names are text. pandas would take whole numbers for positions.
    number = {str(name): i + 0.5 for i, name in enumerate(frame)}
    names = {value: name for name, value in number.items()}
    coded = frame.set_axis(pd.Index(np.array(list(names), object)), axis=1).astype("category")
    kept, may = ({(number[p], number[c]) for p, c in arcs} for arcs in (fixed, free))
    if any(_leads(fixed, c, p) for p, c in fixed):
        raise HraError("The required arcs would close a cycle. Leave one out.")
    knowledge = ExpertKnowledge(
        forbidden_edges=sorted(set(permutations(names, 2)) - may - kept),
        required_edges=sorted(kept),
    )
    score = BIC(coded)
    search = HillClimbSearch(
        scoring_method=score,
        max_indegree=most_parents,
        expert_knowledge=knowledge,
        return_type="dag",
        show_progress=False,
    )
    edges = sorted(search.fit(coded).causal_graph_.edges())
    parents = {child: {p for p, c in edges if c == child} for child in names}

    def fit(child: float, given: set[float]) -> float:
        return float(score.local_score(child, tuple(sorted(given))))

    return [
        SuggestedArc(
            names[p],
            names[c],
            fit(c, parents[c]) - fit(c, parents[c] - {p}),
            (c, p) in may and (p, c) not in kept and _is_reversible(parents, kept, may, p, c),
            (names[p], names[c]) in required,
        )
        for p, c in edges
    ]


def _is_reversible(
    parents: dict[float, set[float]],
    kept: set[tuple[float, float]],
    may: set[tuple[float, float]],
    start: float,
    end: float,
) -> bool:
    """Whether turning covered arcs, which leaves the fit as it is, can turn this one."""
    first = frozenset((p, c) for c in parents for p in parents[c])
    seen, waiting = {first}, [first]
    for graph in waiting:
        if (end, start) in graph or len(seen) > 2000:
            return True
        above = {node: {p for p, c in graph if c == node} for node in parents}
        for p, c in graph - kept:
            turned = graph - {(p, c)} | {(c, p)}
            if (c, p) in may and above[c] == above[p] | {p} and turned not in seen:
                seen.add(turned)
                waiting.append(turned)
    return False


def arc_blocks(suggestions: ArcSuggestions) -> Iterator[Block]:
    if not suggestions.arcs:
        yield Paragraph(f"{suggestions.source} speaks for no further arc.")
    for caption, arcs in (
        (f"Arcs that {suggestions.source} speaks for", suggestions.arcs),
        ("Arcs of the network that it does not support", suggestions.unsupported),
    ):
        if rows := [(arc.parent, arc.child, _remark(arc), fixed(arc.gain, 1, "+")) for arc in arcs]:
            yield Table(caption, ("From", "To", "Remark", "Gain in BIC"), rows, labels=3)
    yield from map(Note, suggestions.notes)


def _remark(arc: SuggestedArc) -> str:
    if arc.required:
        return "required"
    return "fits as well reversed" if arc.reversible else ""

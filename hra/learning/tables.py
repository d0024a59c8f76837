"""Updating a network's tables from cases or counts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, get_args

import numpy as np

from elicitation.recipes import updated
from hra.base.errors import HraError
from hra.base.files import TableLike
from hra.base.names import listing
from hra.base.numbers import is_doubtful_count, to_number
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.records import Source
from hra.base.results import Plotted
from hra.base.validation import validated
from hra.blocks.document import Block, Note, Paragraph
from hra.learning.case_table import (
    CasesFile,
    CaseTable,
    CountColumn,
    FirstSlice,
    Ignored,
    read_cases,
    source_of,
)
from hra.model import editing
from hra.model.amendments import counts_of, overridden
from hra.model.query import memory_budget
from hra.model.recipes import elicited_table
from hra.model.spec import USUAL_SAMPLE_SIZE, Counts, Learned, TableSpec
from hra.model.spreadsheets import read_rows, refuse_either_way
from hra.network.network import Network
from hra.network.table_blocks import learning_blocks
from hra.tables.grid import Grid
from hra.tables.layout import Layout, refuse_merged_numbers
from hra.tables.reading import read_table
from networks import learning
from networks.engine.execute import Progress
from networks.model import Array, Model, TableKey, reachable

Earlier = Literal["replace", "keep"]
SampleSize = Annotated[
    float | str | None,
    Ask("Prior worth", "How many cases an elicited row counts for.", empty="as before, or 10"),
]
_NODES = Ask("Only", "The nodes whose tables to update.", commas=True, empty="all with values")
_EARLIER = Ask(
    help="What becomes of the counts of a file with this name in another folder.", empty="ask"
)


@dataclass(frozen=True)
class Learning(Plotted):
    """`network` is the updated one, and `tables` are those of it that the data touched.

    >>> learning = hra.learn(spar_h, spar_h.sample(100, seed=1).frame(), ["stress"])
    >>> learning.network.cpt("stress").shape
    (9, 3)
    """

    network: Network
    source: str
    cases: float
    tables: tuple[TableKey, ...]
    rounds: int
    notes: tuple[str, ...]

    _headline = ("source", "cases", "tables")

    @property
    def table_specs(self) -> list[TableSpec]:
        return [self.network.table_spec(n, which == "transition") for n, which in self.tables]

    def to_dict(self) -> dict[str, Any]:
        tables = {
            table.name: {
                "parents": list(table.given),
                "states": table.states,
                "sample_size": table.recipe.learned and table.recipe.learned.sample_size,
                "prior": elicited_table(table, self.network.judgments).tolist(),
                "counts": counts_of(table).tolist(),
                "posterior": self.network.table(table.node, table.is_transition).tolist(),
            }
            for table in self.table_specs
        }
        return {key: v for key, v in vars(self).items() if key != "network"} | {"tables": tables}


def _is_same(counts: Counts, source: Source, earlier: Earlier | None) -> bool:
    """Two crews may both send a runs.csv. Only one in the same folder is a later version."""
    sheets = {name.partition(", sheet ")[2] for name in (source.file, counts.source)}
    if source.sha256 == counts.sha256 and len(sheets) == 1:
        return True
    if source.file != counts.source or source.folder == counts.folder:
        return source.file == counts.source
    if earlier not in get_args(Earlier):
        raise HraError(
            f"There are counts from another file called {source.file}. "
            "If this one corrects it, give `earlier` replace. "
            "If it has other cases, give `earlier` keep."
        )
    return earlier == "replace"


def _from_others(
    table: TableSpec, source: Source, sample_size: float | str | None, earlier: Earlier | None
) -> Learned:
    """What the table has learnt from other files. The same file never counts twice."""
    old = table.recipe.learned or Learned(sample_size=USUAL_SAMPLE_SIZE, counts=())
    size = old.sample_size if sample_size is None else sample_size
    # A file that was kept beside one of its name has said which of the two it is.
    if (source.file, source.folder) in ((counts.source, counts.folder) for counts in old.counts):
        earlier = earlier or "keep"
    others = [counts for counts in old.counts if not _is_same(counts, source, earlier)]
    return validated(Learned, {"sample_size": size, "counts": others})


def _with_prior(network: Network, nodes: Sequence[str], notes: list[str]) -> Network:
    bare = [t for t in network.spec.tables(*nodes) if not t.recipe.intended]
    for table in bare:
        rows = np.full(table.shape, 1 / len(table.states)).reshape(-1, len(table.states))
        recipe = {"table": rows, "source": "a uniform prior"}
        network = network.set_recipe(table.node, recipe, table.is_transition)
    if names := listing(table.name for table in bare):
        notes.append(f"{names} had no recipe, and start from a uniform prior.")
    return network


def with_counts(
    network: Network,
    table: TableSpec,
    source: Source,
    size: float | str | None,
    counts: Array,
    expected: bool,
    notes: list[str],
    earlier: Earlier | None = None,
) -> Network:
    others, rows = _from_others(table, source, size, earlier), counts.reshape(-1, len(table.states))
    if table.recipe.learned and len(others.counts) < len(table.recipe.learned.counts):
        notes.append(f"These counts replace the earlier ones of {source.file}.")
    new = Counts.model_validate(
        {"source": source.file, "sha256": source.sha256, "rows": rows, "expected": expected}
        | {"folder": source.folder, "layout": source.layout}
    )
    learned = others.model_copy(update={"counts": (*others.counts, new)})
    return network.with_learned(table.node, learned, table.is_transition)


@public
def learn_counts(
    network: Network,
    path: Annotated[TableLike, Ask("Counts", "A column for each parent, and for each state.")],
    node: str,
    transition: bool = False,
    sample_size: SampleSize = None,
    encoding: str | None = None,
    sheet: str | None = None,
    *,
    layout: Layout | None = None,
    earlier: Annotated[Earlier | None, _EARLIER] = None,
) -> Learning:
    """From a table with a column for each parent, and a column of counts for each of its states.

    >>> coin = hra.Network({"nodes": {"action": {"states": ["fails", "succeeds"]}}})
    >>> counts = pd.DataFrame({"fails": [5], "succeeds": [15]})
    >>> hra.learn_counts(coin, counts, "action", sample_size=0).network.table("action").tolist()
    [0.25, 0.75]
    """
    table = network.table_spec(node, transition)
    if table.kind != "chance":
        raise HraError(f"{node} is no chance node, and learns nothing.")
    file = read_table(path, lambda grid: len(grid.rows) > 1, encoding, sheet, layout)
    counts, notes = _read_counts(table, file.grid), list(file.grid.notes)
    network = _with_prior(network, [node], notes)
    table, source = network.table_spec(node, transition), source_of(file, path)
    network = with_counts(network, table, source, sample_size, counts, False, notes, earlier)
    network.table(node, transition)
    cases = float(counts.sum())
    return Learning(network, file.grid.origin, cases, ((node, table.which),), 0, tuple(notes))


def _read_counts(table: TableSpec, grid: Grid) -> Array:
    for row in grid.rows:
        for cell in filter(is_doubtful_count, row.cells):
            raise HraError(f"{grid.place(row)}: {cell!r} is no plain number. Use digits alone.")
    rows, size = read_rows(table, grid), len(table.states)
    refuse_either_way(table, grid)
    _refuse_merged_counts(grid, table)
    if any(len(row) != size or any(n < 0 or n % 1 for n in row) for row in rows.values()):
        states = listing(table.states)
        raise HraError(f"{grid.origin}: give a whole count of 0 or more for each of {states}.")
    return np.array([rows.get(key, [0.0] * size) for key in table.combinations()])


def _refuse_merged_counts(grid: Grid, table: TableSpec) -> None:
    states = {state for parent in table.given.values() for state in parent}
    for row in grid.rows if grid.merged else ():
        for column, cell in enumerate(row.cells):
            first = grid.merged.get((row.line, column))
            if first and first[0] < row.line and to_number(cell) and cell not in states:
                refuse_merged_numbers(grid.origin, str(column + 1), [row.line], grid.layout)


@public
def learn(
    network: Network,
    path: CasesFile,
    nodes: Annotated[str | Sequence[str] | None, _NODES] = None,
    sample_size: SampleSize = None,
    first_slice: FirstSlice = None,
    encoding: str | None = None,
    sheet: str | None = None,
    progress: Progress | None = None,
    *,
    layout: Layout | None = None,
    count: CountColumn = None,
    ignore: Ignored = (),
    earlier: Annotated[Earlier | None, _EARLIER] = None,
) -> Learning:
    """From a table of cases: the tables of these nodes, or of every chance node with values.

    `earlier` says what becomes of the counts of a file with this name in another folder.

    >>> coin = hra.Network({"nodes": {"action": {"states": ["fails", "succeeds"]}}})
    >>> runs = pd.DataFrame({"action": ["fails", "succeeds", "succeeds", "succeeds"]})
    >>> hra.learn(coin, runs, sample_size=0).network.table("action").tolist()
    [0.25, 0.75]
    """
    data = read_cases(network.spec, path, first_slice, encoding, sheet, layout, count, ignore)
    nodes = [nodes] if isinstance(nodes, str) else nodes
    able = [name for name in data.nodes if network.nodes[name].kind == "chance"]
    for name in nodes or ():
        editing.require_node(network.spec, name)
    if strays := [name for name in nodes or able or ["any chance node"] if name not in able]:
        raise HraError(f"{data.source.file} has no values of {strays[0]} to learn its table from.")
    notes, chosen = list(data.notes), list(nodes or able)
    network = _with_prior(network, chosen, notes)
    tables = {(t.node, t.which): t for t in network.spec.tables(*chosen)}
    priors = {key: elicited_table(table, network.judgments) for key, table in tables.items()}
    others = {
        key: _from_others(table, data.source, sample_size, earlier) for key, table in tables.items()
    }
    known = {key: counts_of(table.amended(learned=others[key])) for key, table in tables.items()}

    def update(key: TableKey, counts: Array) -> Array:
        posterior = updated(priors[key], known[key] + counts, others[key].sample_size)
        return overridden(tables[key], posterior)

    model = _for_learning(network, data)
    may_leap = all(learned.sample_size for learned in others.values())
    counted = learning.count(
        model, data.groups, tables, update, memory_budget(), progress, may_leap
    )
    touched = tuple(key for key, counts in counted.counts.items() if counts.any())
    for key in touched:
        counts, expected = counted.counts[key], key in counted.expected
        network = with_counts(
            network, tables[key], data.source, sample_size, counts, expected, notes, earlier
        )
    for table in network.spec.tables(*nodes or ()):
        old, kept = table.recipe.learned, _from_others(table, data.source, None, earlier)
        if old and old != kept and (table.node, table.which) not in touched:
            left = kept if kept.counts else None
            network = network.with_learned(table.node, left, table.is_transition)
            notes.append(f"{table.name} loses its counts of the earlier {data.source.file}.")
    if counted.rounds:
        notes.append(
            f"Missing values were shared out by EM in {counted.rounds} round(s), "
            "as if missing at random. It finds the best tables near the elicited ones."
        )
    if not counted.converged:
        notes.append(
            "EM had not settled. The data says little of some rows: raise the sample size."
        )
    if roots := [node for node, which in touched if not tables[node, which].given]:
        notes.append(
            f"The priors of {listing(roots)} were learnt too. "
            "If the exercise set those conditions, undo this and name only the other nodes."
        )
    cases = float(sum(group.often.sum() for group in data.groups))
    return Learning(
        network, data.source.file, cases, touched, counted.rounds, tuple(dict.fromkeys(notes))
    )


def _for_learning(network: Network, data: CaseTable) -> Model:
    """The nodes that the data bears on. A decision is as it was made, by whatever policy."""
    nodes = network.nodes
    needed = reachable(data.nodes, lambda name: (*nodes[name].parents, *nodes[name].previous))
    kept = {name: node for name, node in nodes.items() if name in needed}
    spec = network.spec.model_copy(update={"nodes": kept})
    for table in list(spec.tables()):
        if table.kind == "decision":
            spec = spec.with_table(table.amended(policy=None))
    model = Network(spec, network.judgments).in_full().model
    for group in data.groups:
        _require_decisions(model, group)
    return Model([replace(node, kind="chance") for node in model.nodes.values()], model.slices)


def _require_decisions(model: Model, group: learning.Cases) -> None:
    for decision in model.instances(group.slices, model.decisions):
        is_unknown = group.states.get(decision, np.full(len(group.often), learning.MISSING)) < 0
        for later, states in group.states.items():
            lacking = is_unknown & (states >= 0)
            if lacking.any() and decision in model.ancestors([later], group.slices):
                case = group.names[int(lacking.argmax())]
                raise HraError(
                    f"{case} has {later} but not the decision {decision} before it. "
                    "Say what was decided."
                )


def learned_blocks(learnt: Learning) -> Iterator[Block]:
    cases, tables = f"{learnt.cases:,.0f}", learnt.table_specs
    yield Paragraph(f"{cases} case(s) from {learnt.source} update {len(tables)} table(s).")
    for table in tables:
        yield from learning_blocks(learnt.network, table)
    yield from map(Note, learnt.notes)

"""How far the target moves with each node and each table entry."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property
from typing import Annotated, Any

from hra.analyses.protocol import AnalysisParameters, AnyTarget, QueryAnalysis, Row
from hra.analyses.results import (
    MOST_RANKED,
    Result,
    assumed,
    attributes,
    on_footing,
    quantity,
    states_text,
)
from hra.analyses.signed import AFRESH, differs
from hra.analyses.variation.signed import SignedNumber
from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.parameters import Ask
from hra.base.results import Plotted
from hra.blocks.document import Block, Note, Paragraph, Spans, Table
from hra.blocks.wording import formatted, percent, probability
from hra.model.findings import Evidence
from hra.model.network import StatedNetwork
from hra.model.spec import table_name
from networks.engine.execute import Progress
from networks.entries import Ranking
from networks.model import Array
from networks.sensitivity import Parameter, Swing, TargetSensitivity, mutual_information


@dataclass(frozen=True)
class SignedSwing(Swing):
    """It is to be set against `unchanged`, in which all that follows from it happens afresh too."""

    unchanged: float


@dataclass(frozen=True, eq=False)
class Sensitivity(Result, Plotted):
    """`nodes` is the tornado. `parameters` and `information` are worked out when first read.

    >>> sensitivity = spar_h.sensitivity("action=fails")
    >>> swings = sensitivity.frame()[["node", "low", "high"]]
    """

    target: str
    intervene: bool
    baseline: float
    nodes: tuple[Swing, ...]
    _parameters: Callable[[], tuple[Parameter, ...]] = field(repr=False, compare=False)
    _information: Callable[[], dict[str, float]] = field(repr=False, compare=False)
    _ranking: Callable[[], Ranking] | None = field(default=None, repr=False, compare=False)

    _headline = ("target", "baseline", "nodes")

    @cached_property
    def information(self) -> dict[str, float]:
        """Each unobserved node's mutual information with the target's node, in bits, the largest
        first. That node's own is its entropy."""
        return self._information()

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        """The largest derivative first. They are all there, unless `entry_notes` say otherwise."""
        return self._parameters()

    @property
    def entry_count(self) -> int:
        return self._ranking().count if self._ranking else len(self.parameters)

    def leading(self, most: int) -> tuple[Parameter, ...]:
        """The first `parameters`, without the work of listing the others."""
        return self._ranking().leading(most) if self._ranking else self.parameters[:most]

    @property
    def entry_notes(self) -> list[str]:
        """On the tables that are too large to build, and so to list."""
        if self._ranking is None:
            return []
        ranking, notes = self._ranking(), []
        if names := listing(table_name(*key) for key in ranking.by_cause):
            notes.append(
                f"The table of {names} is too large to list. Its entries here are the recipe's "
                "own: the effect of each cause alone, and the leak, which is given nothing."
            )
        if names := listing(table_name(*key) for key in ranking.left_out):
            notes.append(
                f"The table of {names} is too large to list, and is not among the entries. "
                "hra inputs gives the derivatives for its recipe."
            )
        return notes

    @property
    def causes(self) -> tuple[Swing, ...]:
        """The tornado of the target's ancestors alone."""
        return tuple(swing for swing in self.nodes if swing.is_cause)

    def to_dict(self, parameters: bool = True) -> dict[str, Any]:
        data = super().to_dict() | attributes(self, "target", "intervene", "baseline")
        data["nodes"] = [asdict(swing) for swing in self.nodes]
        if parameters:
            data["parameters"] = [vars(entry) for entry in self.parameters]
            data["mutual_information"] = self.information
            notes = self.entry_notes
            if cut := self.entry_count - len(self.parameters):
                notes.append(f"The {cut:,} least entries are left out, for the memory budget.")
            if notes:
                data["notes"] = notes
        return data


def sensitivity(
    network: StatedNetwork,
    target: str,
    evidence: Evidence | None = None,
    intervene: bool = False,
    slices: int | None = None,
    progress: Progress | None = None,
) -> Sensitivity:
    """How P(`NODE=STATE`) moves as each node is observed in, or forced into, each state."""
    with network.query(evidence, slices, progress) as query:
        instance, state, target = query.names.target(target)
        moves = TargetSensitivity(
            query.engine, query.observed, instance, state, query.slices, progress
        )

    def information() -> dict[str, float]:
        bits = mutual_information(query.engine, query.observed, instance, query.slices)
        return {str(node): bits[node] for node in sorted(bits, key=lambda node: -bits[node])}

    swings, ranking = moves.swings(intervene), cache(moves.ranking)
    asked = (*query.asked, target, intervene, moves.baseline)
    return Sensitivity(*asked, swings, lambda: ranking().leading(), information, ranking)


def signed_sensitivity(number: SignedNumber, progress: Progress | None = None) -> Sensitivity:
    """How it moves as each node is forced into each state, and each factor put at each level."""
    swings = []
    for lever in number.levers((), progress, each=False):
        values, factor = lever.states, lever.improvement
        low, high = min(values, key=values.__getitem__), max(values, key=values.__getitem__)
        ends = values[low], values[high], low, high
        swings.append(SignedSwing(factor.node, *ends, True, factor.unchanged))
    ranked, footing = tuple(sorted(swings, key=lambda s: s.low - s.high)), number.footing
    asked = (*number.asked, number.text, True, footing.baseline)
    return Sensitivity(*asked, ranked, number.entries, dict, footing=footing)


def derivatives(
    network: StatedNetwork, target: str, evidence: Evidence | None = None, slices: int | None = None
) -> dict[str, Array]:
    """Of P(`NODE=STATE`), for every entry of every table, in the shape of `table(node)`.

    The rest of the entry's row changes in proportion. A transition is named NODE:transition.
    """
    with network.in_full().query(evidence, slices) as query:
        if wide := listing(name for name, node in query.engine.model.nodes.items() if node.wide):
            raise HraError(
                f"The table of {wide} is too large to build, and so to have a derivative for each "
                "entry. The `parameters` of `sensitivity` have those of the other tables."
            )
        instance, state, _ = query.names.target(target)
        moves = TargetSensitivity(query.engine, query.observed, instance, state, query.slices)
    return {table_name(*key): values for key, values in moves.derivatives().items()}


class SensitivityAnalysis(QueryAnalysis):
    name = "sensitivity"
    title = "Sensitivity to nodes and table entries"
    query = sensitivity
    example = "model.xdsl --target sa@9=lost"
    top = 15

    class Parameters(AnalysisParameters):
        target: AnyTarget = ""
        intervene: Annotated[bool, Ask("Intervene", "Force each node, not observe it.")] = False

    def run_signed(
        self, number: SignedNumber, parameters: Parameters, progress: Progress | None
    ) -> Sensitivity:
        return signed_sensitivity(number, progress)

    def blocks(self, result: Sensitivity, top: int | None = None) -> Iterator[Block]:
        return on_footing(result.footing, self._blocks(result, top))

    def _blocks(self, result: Sensitivity, top: int | None) -> Iterator[Block]:
        most = top or MOST_RANKED
        if result.footing:
            yield from _signed_tornado(result, most)
        else:
            yield from tornado_blocks(result, most)
            yield _information_table(result, most)
        if result.entry_count or not result.footing:
            yield _entry_table(result, most)
        yield from map(Note, result.entry_notes)

    def rows(self, result: Sensitivity) -> Iterator[Row]:
        for swing in result.nodes:
            yield asdict(swing) | {"mutual_information": result.information.get(swing.node)}

    def further_rows(self, result: Sensitivity) -> dict[str, list[Row]]:
        entries = result.parameters
        cut = result.entry_count - len(entries)
        said = {"lesser_entries_left_out": cut} if cut else {}
        return {"parameters": [vars(e) | {"given": states_text(e.given)} | said for e in entries]}


def tornado_blocks(
    result: Sensitivity, most: int = MOST_RANKED, causes_only: bool = False
) -> Iterator[Block]:
    ranked = result.causes if causes_only else result.nodes
    how = "forced into" if result.intervene else "observed in"
    title = f"P({result.target}) as each {'cause' if causes_only else 'node'} is {how} each state"
    meaning = "Observing: what learning a node's state would tell."
    if result.intervene:
        meaning = "Intervening: what changing a node would do."
    baseline = f"P({result.target}) = {probability(result.baseline)}"
    yield Paragraph(f"Given {result.given}, {baseline}. {meaning}")
    yield from assumed(result.policy)
    if result.intervene and not all(finding.forced for finding in result.findings):
        yield Note(
            "Each node is forced from the start, so the findings then point at other causes. "
            "A range can therefore miss the baseline, and is not the effect of a change made now."
        )
    if result.baseline in (0, 1):
        yield Note("The target is already certain, so choose another to see what moves it.")
    else:
        yield from _bars(result, title, ranked, most)


def _signed_tornado(result: Sensitivity, most: int) -> Iterator[Block]:
    label, _ = quantity(result.target, result.footing)
    if not result.nodes:
        yield Paragraph("It has no node and no level to vary. hra inputs varies the HEP itself.")
        return
    yield Paragraph(
        "Intervening: a node is forced into each state in every slice, whatever the scenario says "
        "of it, and a worksheet's factor is put at each level."
    )
    afresh = {
        swing.node: swing.unchanged
        for swing in result.nodes[:most]
        if isinstance(swing, SignedSwing) and differs(swing.unchanged, result.baseline)
    }
    yield from _bars(result, f"{label} as each factor is set", result.nodes, most, afresh)
    if afresh:
        yield Note(f"{AFRESH} A bar can therefore miss the baseline.")


def _bars(
    result: Sensitivity,
    title: str,
    ranked: Sequence[Swing],
    most: int,
    afresh: Mapping[str, float] | None = None,
) -> Iterator[Block]:
    label, text = quantity(result.target, result.footing)
    if swings := ranked[:most]:
        bars = [(swing.node, swing.low, swing.high) for swing in swings]
        yield Spans(title, label, bars, result.baseline)
        header, rows = ["Node", "Lowest at", "Highest at", "Low", "High", "Range"], []
        for s in swings:
            last = afresh.get(s.node, result.baseline) if afresh else s.high - s.low
            rows.append((s.node, s.low_state, s.high_state, *map(text, (s.low, s.high, last))))
        if afresh:
            header[-1] = "Unchanged"
        yield Table(f"{title} ({len(swings)} of {len(ranked):,})", header, rows, labels=3)


def _entry_table(result: Sensitivity, most: int) -> Table:
    rows = [
        (
            f"{p.node}={p.state}" + (" (transition)" if p.table == "transition" else ""),
            states_text(p.given, ", "),
            probability(p.value),
            formatted(p.derivative, "+.4g"),
        )
        for p in result.leading(most)
    ]
    caption = f"Table entries that move it most ({len(rows)} of {result.entry_count:,})"
    return Table(caption, ("Entry", "Given", "Value", "Derivative"), rows, labels=2)


def _information_table(result: Sensitivity, most: int) -> Table:
    (node, entropy), *_ = (
        (n, b) for n, b in result.information.items() if result.target.startswith(f"{n}=")
    )
    others = [(name, bits) for name, bits in result.information.items() if name != node]
    rows = [
        (name, formatted(bits, ".4g"), percent(bits / (entropy or 1)))
        for name, bits in others[:most]
    ]
    shown = f"({len(rows)} of {len(others):,})"
    caption = f"Mutual information with {node}, whose entropy is {entropy:.4g} bits {shown}"
    return Table(caption, ("Node", "Bits", "Of the entropy"), rows)

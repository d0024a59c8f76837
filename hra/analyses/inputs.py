"""How far the target moves with each comparison, weight, R, anchor and prior."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from hra.analyses.protocol import AnalysisParameters, AnyTarget, QueryAnalysis, Row
from hra.analyses.results import MOST_RANKED, Result, assumed, attributes, on_footing, quantity
from hra.analyses.variation.experiment import Measure, batch_size
from hra.analyses.variation.inputs import Input, InputKind, Inputs, inputs_of, rigid_weights
from hra.analyses.variation.measured import Measured
from hra.analyses.variation.signed import SignedNumber
from hra.base.results import Plotted
from hra.blocks.document import Block, Note, Paragraph, Spans, Table
from hra.blocks.wording import formatted
from hra.model.findings import Evidence
from hra.model.network import StatedNetwork
from hra.model.spec import table_name
from networks.engine.execute import Progress
from networks.model import Array, TableKey
from networks.sensitivity import TargetSensitivity

_STEP = 1e-6
_INPUTS_AT_ONCE, _FEW_BATCHES = 64, 4

Tables = dict[TableKey, Array]


@dataclass(frozen=True)
class InputSwing:
    """The target is `at_low` and `at_high` when the input is `low` and `high`."""

    input: str
    kind: InputKind
    value: float
    derivative: float
    low: float
    high: float
    at_low: float
    at_high: float


@dataclass(frozen=True, eq=False)
class InputSensitivity(Result, Plotted):
    """`inputs` go by how far the target moves as each is halved and doubled.

    >>> swings = spar_h.input_sensitivity("action=fails")
    >>> largest = swings.frame().head(5)
    """

    target: str
    baseline: float
    inputs: tuple[InputSwing, ...]
    notes: tuple[str, ...] = ()

    _headline = ("target", "baseline", "inputs")

    def __getitem__(self, name: str) -> InputSwing:
        return {swing.input: swing for swing in self.inputs}[name]

    def to_dict(self) -> dict[str, Any]:
        swings = {"inputs": [vars(swing) for swing in self.inputs]}
        notes = attributes(self, "notes") if self.notes else {}
        return super().to_dict() | attributes(self, "target", "baseline") | swings | notes


def input_sensitivity(
    network: StatedNetwork,
    target: str,
    evidence: Evidence | None = None,
    slices: int | None = None,
    progress: Progress | None = None,
) -> InputSensitivity:
    """For each comparison, weight, R, anchor and prior: the derivative, and a tornado."""
    with network.query(evidence, slices, progress) as query:
        instance, state, target = query.names.target(target)
        moves = TargetSensitivity(query.engine, query.observed, instance, state, query.slices)
        measure = Measure(query, target, "smooth")
        return _swings(inputs_of(network), measure, moves.slopes(), moves.baseline, progress, moves)


def signed_input_sensitivity(
    number: SignedNumber, progress: Progress | None = None
) -> InputSensitivity:
    """For each judgment, prior, P(fail) and other HEP: the derivative, and a tornado."""
    return _swings(number.inputs, number, number.slopes(), number.footing.baseline, progress)


def _swings(
    inputs: Inputs,
    measure: Measured,
    slopes: dict[TableKey, Array],
    baseline: float,
    progress: Progress | None,
    moves: TargetSensitivity | None = None,
) -> InputSensitivity:
    rigid = [table for table in inputs.tables.values() if inputs.has_rigid_weights(table)]
    held = {("weight", t.name) for t in rigid} | {("comparison", t.recipe.judgment) for t in rigid}
    every = [
        i for i in (*inputs.by_name.values(), *inputs.priors()) if (i.kind, i.owner) not in held
    ]
    # Each batch is a run of the whole network, so where there would be many the slopes stand in.
    at_once = max(1, min(_INPUTS_AT_ONCE, batch_size(inputs, measure) // 2))
    moves = moves if len(every) > _FEW_BATCHES * at_once else None
    ends: dict[str, list[float]] = {}
    derivatives: dict[str, float] = {}
    waiting: dict[str, Tables] = {}
    for done, input_ in enumerate(every, 1):
        if progress:
            progress(done - 1, len(every))
        derivatives[input_.name] = _derivative(inputs, input_, slopes)
        pairs = inputs.build(inputs.setting({input_.name: np.array(input_.halved_and_doubled)}))
        known = moves.with_table(*next(iter(pairs.items()))) if moves and len(pairs) == 1 else None
        if known is None or np.isnan(known).any():
            waiting[input_.name] = pairs
        else:
            ends[input_.name] = known.tolist()
        if len(waiting) == at_once or (waiting and done == len(every)):
            values = measure(_one_at_a_time(inputs, [*waiting.values()]), 2 * len(waiting))
            ends.update(zip(waiting, values.reshape(-1, 2).tolist(), strict=True))
            waiting = {}
    swings = [
        InputSwing(
            i.name, i.kind, i.value, derivatives[i.name], *i.halved_and_doubled, *ends[i.name]
        )
        for i in every
    ]
    swings.sort(key=lambda swing: -np.ptp([swing.at_low, baseline, swing.at_high]))
    return InputSensitivity(
        *measure.asked,
        measure.text,
        baseline,
        tuple(swings),
        tuple(map(rigid_weights, rigid)),
        footing=measure.footing,
    )


def _one_at_a_time(inputs: Inputs, batch: list[Tables]) -> Tables:
    """Two cases for each input, in which it alone is halved and doubled."""
    tables = Tables()
    for index, pairs in enumerate(batch):
        for key, pair in pairs.items():
            if key not in tables:
                stated = inputs.stated(inputs.tables[table_name(*key)])
                tables[key] = np.repeat(stated[None], 2 * len(batch), axis=0)
            tables[key][2 * index : 2 * index + 2] = pair
    return tables


def _derivative(inputs: Inputs, input_: Input, slopes: Tables) -> float:
    """By the chain rule. The network's part is exact; the recipe's is a central difference."""
    value, (lowest, highest) = input_.value, input_.limits
    step = _STEP * (value if input_.kind in ("anchor", "variance") else 1)
    if input_.kind == "comparison":
        # The eigenvector is smooth past the ends of the scale.
        lowest, highest = 0, np.inf
    low, high = max(value - step, lowest), min(value + step, highest)
    tables = inputs.build(inputs.setting({input_.name: np.array([low, high])}))
    change = sum(
        float((slopes.get(key, 0.0) * (pair[1] - pair[0])).sum()) for key, pair in tables.items()
    )
    return change / (high - low) if high > low else 0.0


class InputsAnalysis(QueryAnalysis):
    name = "inputs"
    title = "Sensitivity to the judgments"
    query = input_sensitivity
    example = "plant.hra --target sa@9=lost"
    top = 20

    class Parameters(AnalysisParameters):
        target: AnyTarget = ""

    def run_signed(
        self, number: SignedNumber, parameters: Parameters, progress: Progress | None
    ) -> InputSensitivity:
        return signed_input_sensitivity(number, progress)

    def blocks(self, result: InputSensitivity, top: int | None = None) -> Iterator[Block]:
        return on_footing(result.footing, self._blocks(result, top))

    def _blocks(self, result: InputSensitivity, top: int | None) -> Iterator[Block]:
        label, text = quantity(result.target, result.footing)
        swings = result.inputs[: top or MOST_RANKED]
        if not result.footing:
            yield Paragraph(f"Given {result.given}, {label} = {text(result.baseline)}.")
        yield from assumed(result.policy)
        yield Paragraph(
            "Each input is halved and doubled in turn, within its limits. "
            "For a weight or a prior it is the odds that halve and double, "
            "and the other shares follow in proportion.",
            method=True,
        )
        title = f"{label} as each input is halved and doubled"
        ends = [(s.input, sorted([s.at_low, result.baseline, s.at_high])) for s in swings]
        if ends:
            yield Spans(title, label, [(name, e[0], e[-1]) for name, e in ends], result.baseline)
        yield Table(
            f"{title} ({len(swings)} of {len(result.inputs):,})",
            ("Input", "Value", "Range", "At low", "At high", "Derivative"),
            [
                (
                    s.input,
                    formatted(s.value, ".3g"),
                    f"{s.low:.2g}–{s.high:.2g}",
                    text(s.at_low),
                    text(s.at_high),
                    formatted(s.derivative, "+.3g")
                    if abs(s.derivative) > 1e-12 * result.baseline
                    else "0",
                )
                for s in swings
            ],
        )
        yield from map(Note, result.notes)

    def rows(self, result: InputSensitivity) -> Iterator[Row]:
        return map(vars, result.inputs)

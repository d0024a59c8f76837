"""The views of a network, and of the answers to questions about it."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from hra.analyses import (
    decide,
    diagnose,
    explain,
    improve,
    infer,
    information,
    inputs,
    joint,
    scenarios,
    sensitivity,
    sweep,
    uncertainty,
)
from hra.analyses.live import LiveBeliefs
from hra.analyses.morris import MorrisAnalysis
from hra.analyses.protocol import Analysis
from hra.analyses.results import quantity, states_text
from hra.analyses.sampling import Samples
from hra.analyses.sobol import SobolAnalysis
from hra.analyses.variation.global_sensitivity import GlobalSensitivity
from hra.blocks.document import Block, Intervals, Lines, Spans
from hra.figures.network_diagram import diagram_of
from hra.learning.arcs import ArcSuggestions, arc_blocks
from hra.learning.tables import Learning, learned_blocks
from hra.model.scenarios import Scenario
from hra.network.blocks import network_blocks
from hra.network.differences import NetworkDifferences, difference_blocks
from hra.network.network import Network
from hra.network.standard_analysis import NetworkAnalysis
from hra.network.standard_analysis_blocks import analysis_blocks, glance_figure
from hra.network.tracing import Trace, trace_blocks
from hra.views.rows import Row, row_of, rows_of
from hra.views.view import Blocks, Rows, View, listed

_MOST_BARS = 30


def _of(analysis: Analysis, *further: str, figures: Blocks = lambda _: (), **tables: Rows) -> View:
    """Its main table is the one that a plan writes."""

    def table(name: str) -> Rows:
        return lambda result: analysis.further_rows(result)[name]

    stated = {analysis.name: analysis.rows, **{name: table(name) for name in further}}
    return View(analysis.blocks, stated | tables, figures)


def _belief_figures(beliefs: infer.Beliefs) -> Iterator[Block]:
    """One for each node, from the last, which is usually the outcome. Those observed come last."""
    nodes, found = beliefs.by_node(), {finding.node for finding in beliefs.findings}
    # One that is seen in only some slices still has a curve to show.
    observed = {n for n in nodes if n in found or {f"{n}@{s}" for s in nodes[n]} <= found}
    if observed & {*list(nodes)[-1:]}:
        yield from _unobserved_bars(beliefs, observed)
    for node in sorted(nodes, key=lambda node: node not in observed)[::-1]:
        first, *later = (slices := nodes[node]).values()
        caption = f"{node}, given {beliefs.given}"
        if later:
            series = {state: [belief[state] for belief in slices.values()] for state in first}
            x = [slice_ or 0 for slice_ in slices]
            yield Lines(caption, "Slice", "Probability", series, x=x, peers=True, linear=True)
        else:
            yield Spans(caption, "Probability", [(s, 0, p) for s, p in first.items()], plain=True)


def _unobserved_bars(beliefs: infer.Beliefs, observed: set[str]) -> Iterator[Block]:
    """Once the outcome is known, no one of its causes is the answer."""
    others = {node: slices for node, slices in beliefs.by_node().items() if node not in observed}
    if len(others) > 1 and all(None in slices for slices in others.values()):
        bars = [(f"{n}={s}", 0.0, p) for n in others for s, p in others[n][None].items()]
        if len(bars) <= _MOST_BARS:
            caption = f"The nodes not observed, given {beliefs.given}"
            yield Spans(caption, "Probability", bars, plain=True)


def _learning_figures(learning: Learning) -> Iterator[Block]:
    """For each table, its entries from their prior to what was learnt."""
    for name, table in learning.to_dict()["tables"].items():
        spec = next(spec for spec in learning.table_specs if spec.name == name)
        labels = (
            f"{state} | {', '.join(given)}" if given else state
            for given, state in product(spec.combinations(), spec.states)
        )
        entries = zip(labels, np.ravel(table["prior"]), np.ravel(table["posterior"]), strict=True)
        spans = [(label, float(prior), float(learnt)) for label, prior, learnt in entries]
        caption = f"{name}, without the data (the prior) and with it"
        if len(spans) > _MOST_BARS:
            caption += f": the {_MOST_BARS} of {len(spans):,} entries that moved most"
            spans = sorted(spans, key=lambda span: -abs(span[2] - span[1]))[:_MOST_BARS]
        given = f" of the state | {', '.join(spec.given)}" if spec.given else ""
        yield Spans(caption, f"Probability{given}", spans)


def _interval(result: uncertainty.Uncertainty) -> Iterator[Block]:
    """Its own figure is a band over the slices, where it has several."""
    own, label = result.summary, quantity(result.target, result.footing)[0]
    if len(result.band) < 2 and own.p05 > 0 and own.p95 <= 1:
        yield Intervals(f"The uncertainty of {label}", label, [("", own.p05, own.mean, own.p95)])


def _many_beliefs(many: infer.ManyBeliefs) -> pd.DataFrame:
    by_node = {name: many[name].set_axis(many.log_evidence.index.to_flat_index()) for name in many}
    stacked = pd.concat({name: frame.stack() for name, frame in by_node.items()})
    return (
        pd.DataFrame({"probability": stacked}).rename_axis(["node", "case", "state"]).reset_index()
    )


def _live_beliefs(beliefs: LiveBeliefs) -> Iterator[Row]:
    for node, belief in beliefs.marginals.items():
        for state, chance in belief.items():
            yield {"node": node, "slice": beliefs.slice, "state": state, "probability": chance}


def _entries(network: Network, only: list[str] | None = None) -> Iterator[Row]:
    for table in network.spec.tables():
        if table.name in network.needs_input or (only is not None and table.name not in only):
            continue
        values = network.table(table.node, table.is_transition)
        places = product(table.combinations(), table.states or [None])
        for (states, state), value in zip(places, values.flat, strict=True):
            given = states_text(dict(zip(table.given, states, strict=True)))
            where = {"node": table.node, "transition": table.is_transition, "given": given}
            yield where | {"state": state, "value": float(value)}


def _of_method(result: GlobalSensitivity) -> Analysis:
    return SobolAnalysis() if result.method == SobolAnalysis.name else MorrisAnalysis()


VIEWS: dict[type, View] = {
    Network: View(
        network_blocks,
        {"entries": _entries, "nodes": lambda network: rows_of(network.nodes, "node")},
        lambda network: [diagram_of(network.spec, network.name)] if network.nodes else [],
    ),
    infer.Beliefs: _of(infer.InferAnalysis(), figures=_belief_figures),
    infer.ManyBeliefs: View(tables={"beliefs": _many_beliefs}),
    Samples: View(tables={"samples": Samples.drawn}),
    LiveBeliefs: View(tables={"beliefs": _live_beliefs}),
    decide.Decision: _of(decide.DecideAnalysis()),
    diagnose.Diagnosis: _of(diagnose.DiagnoseAnalysis(), "factors"),
    explain.Explanation: _of(explain.ExplainAnalysis()),
    improve.Improvements: _of(improve.ImproveAnalysis()),
    information.InformationValues: _of(information.InformationAnalysis()),
    inputs.InputSensitivity: _of(inputs.InputsAnalysis()),
    joint.Joint: _of(joint.JointAnalysis()),
    scenarios.ScenarioComparison: _of(scenarios.ScenariosAnalysis()),
    sensitivity.Sensitivity: _of(sensitivity.SensitivityAnalysis(), "parameters"),
    sweep.Sweep: _of(sweep.SweepAnalysis()),
    uncertainty.Uncertainty: _of(
        uncertainty.UncertaintyAnalysis(),
        figures=_interval,
        draws=lambda r: pd.DataFrame({r.target: r.draws}),
    ),
    GlobalSensitivity: View(
        lambda result: _of_method(result).blocks(result),
        {"indices": lambda result: _of_method(result).rows(result)},
    ),
    NetworkAnalysis: View(
        analysis_blocks,
        {
            "beliefs": lambda result: result.beliefs.frame(),
            "prior": lambda result: result.prior.frame(),
            "diagnosis": lambda result: result.diagnosis.frame(),
            "sensitivity": lambda result: result.sensitivity.frame(),
        },
        lambda result: [glance_figure(result)],
    ),
    Scenario: View(tables={"findings": lambda scenario: map(row_of, scenario.findings)}),
    NetworkDifferences: View(difference_blocks, listed("differences")),
    Trace: View(trace_blocks),
    Learning: View(
        learned_blocks,
        {"entries": lambda result: _entries(result.network, [t.name for t in result.table_specs])},
        _learning_figures,
    ),
    ArcSuggestions: View(arc_blocks, listed("arcs") | listed("unsupported")),
}

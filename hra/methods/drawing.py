"""Draws a network's uncertain inputs for an event, on tables that its other events use too.

The common design is made for a stand-in: the event's nodes without any finding. It follows from
the network and the event alone, so no HEP depends on which other events there are.
"""

from collections import OrderedDict
from collections.abc import Hashable
from math import log10
from threading import Lock
from typing import Any

import numpy as np

from hra.analyses.variation.common_design import CommonDesign
from hra.analyses.variation.experiment import Measure
from hra.analyses.variation.mean import Design, linear_sources
from hra.analyses.variation.response import Response
from hra.analyses.variation.sources import stated_sources
from hra.methods.measures import failure_measure
from hra.methods.outcome import Outcome
from hra.model.scenarios import Scenario
from hra.network.kept import fingerprint, shared
from hra.network.network import Network
from networks.model import Instance

_ENDS = 0.05, 0.95
# Beyond these an event has a design of its own. No limit of the machine may decide that.
_MOST_TABLE_ENTRIES, _MOST_INFERENCE_ENTRIES = 16_000_000, 1_000_000
_USUAL_CASES = 1500
_MOST_DESIGNS, _MOST_HELD_ENTRIES = 500, 40_000_000
_EARLIEST_SLICE = 15

# Each with how many numbers it holds. The one that was used last comes last.
_designs = OrderedDict[Hashable, tuple[CommonDesign | None, int]]()
_lock = Lock()


def drawn_mean(
    network: Network, outcome: Outcome, scenario: Scenario, samples: int, seed: int
) -> dict[str, Any]:
    sources, fixed = shared(network, "sources", lambda: stated_sources(network.inputs))
    response = Response(network.inputs, failure_measure(network, outcome, scenario), sources)
    common = _common_design(network, outcome, response, seed)
    mean = common and common.mean_of(response.measure)
    design = common if common and mean else Design(response, seed)
    mean = mean or design.mean(samples)
    figures = [float(mean.values[0]), float(mean.errors[0])]
    if design is common:
        figures = [_steady(figures[0]), _steady(figures[1], digits=6)]
    return {
        "mean": figures[0],
        "error": figures[1],
        "samples": mean.samples,
        "varied": [source.name for source in sources],
        "fixed": fixed,
        "notes": [*design.notes(samples), *mean.notes],
        "is_common": design is common,
    }


def drawn_ends(
    network: Network, outcome: Outcome, scenario: Scenario, samples: int, seed: int, is_common: bool
) -> list[float]:
    """The 5th and the 95th percentile, by the design that gave the mean."""
    sources, _ = shared(network, "sources", lambda: stated_sources(network.inputs))
    response = Response(network.inputs, failure_measure(network, outcome, scenario), sources)
    common = _common_design(network, outcome, response, seed) if is_common else None
    design = common or Design(response, seed)
    drawn = [response.measure.of(design.plain(rows)) for rows in response.batches(samples)]
    ends: list[float] = np.quantile(np.concatenate(drawn), _ENDS).tolist()
    return [*map(_steady, ends)] if common else ends


def _steady(number: float, digits: int = 10) -> float:
    """Without the last digits, whose rounding depends on what other events have left known."""
    return float(f"{number:.{digits}g}")


def _common_design(
    network: Network, outcome: Outcome, response: Response, seed: int
) -> CommonDesign | None:
    linear = linear_sources(response)
    if len(linear) == len(response.bearing) or network.model.decisions:
        return None
    stand_in = _stand_in(network, outcome)
    drawn = tuple(tuple(source.name for source in some) for some in (response.bearing, linear))
    key = fingerprint(network), stand_in, drawn, seed
    with _lock:
        held = _designs.pop(key, None)
    design = held[0] if held else _new_design(network, stand_in, response, seed)
    entries = design.entries if design else 0
    with _lock:
        _designs[key] = design, entries
        while len(_designs) > _MOST_DESIGNS or _held_entries() > max(entries, _room(network)):
            _designs.popitem(last=False)
    return design


def _held_entries() -> int:
    return sum(entries for _, entries in _designs.values())


def _room(network: Network) -> int:
    return min(_MOST_HELD_ENTRIES, network.engine.budget.entries // 3)


def _stand_in(network: Network, outcome: Outcome) -> Outcome:
    """Its `fails` to the nearest power of ten, as shares of the largest; and at a late slice."""
    largest, names = max(outcome.fails), network.names()
    fails = tuple(10.0 ** round(log10(each / largest)) if each else 0.0 for each in outcome.fails)
    node, *others = outcome.nodes(names)
    if others or node.slice is None:
        return Outcome(outcome.instances, fails)
    late = max(_EARLIEST_SLICE, 2 ** node.slice.bit_length() - 1)
    return Outcome((str(Instance(node.node, min(late, names.slices - 1))),), fails)


def _new_design(
    network: Network, stand_in: Outcome, like: Response, seed: int
) -> CommonDesign | None:
    """For the inputs that bear on `like`. None if it is too large, or names would order them."""
    inputs, names = network.inputs, network.names()
    size = sum(inputs.stated(table).size for table in inputs.tables.values())
    if size * (_USUAL_CASES + 2 * len(like.owners)) > _MOST_TABLE_ENTRIES:
        return None
    cost = network.engine.cost({}, stand_in.nodes(names), names.slices, "smooth")
    if cost.entries > _MOST_INFERENCE_ENTRIES:
        return None
    measure: Measure = failure_measure(network, stand_in, Scenario())
    measure.reach, measure.curved = like.measure.reach, like.measure.curved
    response = Response(inputs, measure, like.sources)
    design = CommonDesign(response, seed, network.engine, _room(network))
    return None if design.hangs_on_names else design

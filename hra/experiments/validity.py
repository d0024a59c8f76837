"""Whether predictions agree with measured awareness. A test that finds no difference does not
show that, and nor does the right average: they must also follow the scores from case to case."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

import numpy as np
import pandas as pd

from hra.analyses.requests import default_target
from hra.base.errors import HraError, naming
from hra.base.files import TableLike
from hra.base.names import listing
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.validation import validated
from hra.evidence.data import Data, is_blank, name_key
from hra.experiments.arguments import NOT_FOR_A_CHECK, two_numbers
from hra.experiments.design import Design, TableSource
from hra.experiments.joining import read_experiment
from hra.experiments.measures import keys_in, stated_columns
from hra.experiments.results import Anova, Validity
from hra.experiments.units import refuse_hidden_people
from hra.network.network import Network
from networks.model import Array

_MARGIN, _WHOLE_SCALE = 0.05, (0, 1)
_MEASURED = Ask(help="The column of measured awareness.", flag="--measured", metavar="COL")
_PREDICTED = Ask(help="A column of predictions, in place of a network.", metavar="COL", typed=str)
_TARGET = Ask(help="What the network predicts, as sa=kept.", metavar="NODE=STATE")
_SCALE = Ask(
    "Scale",
    "The scores that stand for 0 and 1: -14,46 on the SART.",
    flag="--scale",
    metavar="LOW,HIGH",
    typed=str,
    read=partial(two_numbers, example="0,100"),
    write=lambda ends: f"{ends[0]:g},{ends[1]:g}",
)


def _finding_columns(network: Network, data: Data, measured: str) -> dict[str, str]:
    observed = {}
    for column in (name for name in data.columns if name != measured):
        stem, at, number = column.partition("@")
        if node := next((n for n in network.nodes if name_key(n) == name_key(stem)), None):
            observed[column] = node + at + number
    if twice := [name for name, count in Counter(observed.values()).items() if count > 1]:
        raise HraError(f"{data.origin}: two columns name the node {twice[0]}. Remove one.")
    return observed


def _predictions(
    network: Network, data: Data, target: str, measured: str, notes: list[str]
) -> Array:
    """From each row's findings, filtered, at the slice that its column slice names."""
    node, _, state = target.partition("=")
    is_sliced = "@" not in node and bool(data.find("slice")) and network.is_dynamic
    observed = _finding_columns(network, data, measured)
    notes.append(f"Findings: {', '.join(observed.values()) or 'none, as no column names a node'}.")
    used = (*observed, measured, data.find("slice"))
    if unused := [name for name in data.columns if name not in used]:
        notes.append(f"No findings, as they name no node: {listing(unused)}.")
    slices, predictions = data.numbers("slice") if is_sliced else np.zeros(len(data)), []
    for row, number in enumerate(slices):

        def here(name: str, number: float = number) -> str:
            is_dynamic = name in network.nodes and network.nodes[name].dynamic
            return f"{name}@{number:g}" if is_sliced and is_dynamic else name

        with naming(data.place(row)):
            cells = {here(n): data.cells[c][row] for c, n in observed.items()}
            instance, index, _ = network.names().target(f"{here(node)}={state}")
            evidence = {name: cell for name, cell in cells.items() if not is_blank(cell)}
            if str(instance) in evidence:
                raise HraError(
                    f"{instance} is a finding here, so it would not be predicted. "
                    "Remove or rename its column."
                )
            beliefs = network.infer(evidence, [str(instance)], mode="filter").marginals
        predictions.append(list(beliefs[str(instance)].values())[index])
    return np.array(predictions)


def _people(data: Data, design: Design, used: list[str], notes: list[str]) -> "pd.Series[str]":
    columns = stated_columns(data, design)
    keys = keys_in(data, design, columns, notes)
    others = [name for name in data.columns if name not in (*columns, *used, data.find("slice"))]
    refuse_hidden_people(data, design, columns, keys, others)
    return keys["group"] + "\n" + keys["person"] if design.paired is False else keys["person"]


@public
def check_predictions(
    table: TableLike,
    measured: str,
    predicted: str | Network,
    target: str | None = None,
    margin: float = _MARGIN,
    scale: Sequence[float] = _WHOLE_SCALE,
    sheets: str | None = None,
    encoding: str | None = None,
    person: str | None = None,
    **design: Any,
) -> Validity:
    """`predicted` is a column, or a network with the `target` NODE=STATE. `scale` has the measured
    values that stand for 0 and 1. `design` takes the fields of `hra.Design` that say how the table
    is read and joined.

    >>> table = pd.DataFrame({"model": [0.2, 0.4, 0.6, 0.8], "sagat": [0.3, 0.4, 0.8, 0.9]})
    >>> round(hra.check_predictions(table, "sagat", "model").difference, 9)
    -0.1
    """
    stated = validated(Design, design | {"sheets": sheets, "encoding": encoding, "person": person})
    return validity_of(table, measured, predicted, target, margin, scale, design=stated)


def validity_of(
    table: Annotated[TableLike, Ask(help="Columns named after nodes are each row's findings.")],
    measured: Annotated[str, _MEASURED],
    predicted: Annotated[str | Network, _PREDICTED] = "",
    target: Annotated[str | None, _TARGET] = None,
    margin: Annotated[float, Ask(help="A mean difference that would not matter.")] = _MARGIN,
    ends: Annotated[Sequence[float], _SCALE] = _WHOLE_SCALE,
    *,
    design: Design,
) -> Validity:
    # The command's help reads this signature, and need not wait for SciPy.
    from scipy import stats

    if not 0 < margin < 1 or len(ends) != 2 or ends[0] == ends[1]:
        raise HraError("The margin lies between 0 and 1, and the scale has two different ends.")
    if unused := [name for name in NOT_FOR_A_CHECK if getattr(design, name)]:
        raise HraError(f"{unused[0]} has no effect on a check of predictions. Leave it out.")
    data = read_experiment(table, design)
    measured, notes = data.require(measured, "Check `measured`."), list(data.notes)
    truth = (data.measures(measured) - ends[0]) / (ends[1] - ends[0])
    if isinstance(predicted, str):
        forecast, source, digest = data.measures(predicted), predicted, None
        inputs = [data.require(predicted)]
    else:
        if not target:
            other = default_target(predicted).partition("=")[0]
            raise HraError(
                f"Say which probability stands for the score, as --target {other}=STATE."
            )
        forecast = _predictions(predicted, data, target, measured, notes)
        source = f"P({target}) in {predicted.name}"
        digest, inputs = predicted.content_hash(), list(_finding_columns(predicted, data, measured))
        notes += predicted.cautions
    for name, values in ((measured, truth), (source, forecast)):
        if len(wrong := np.flatnonzero((values < -1e-9) | (values > 1 + 1e-9))):
            raise HraError(
                f"{data.place(wrong[0])}: {name} lies outside 0 to 1. "
                "Predictions are probabilities; "
                "give the ends of the measured scale, as --scale=-14,46 for SART."
            )
    known = ~np.isnan(forecast + truth)
    if not known.all():
        notes.append(f"{(~known).sum():,} row(s) lack a value, and are left out.")
    units = pd.factorize(_people(data, design, [measured, *inputs], notes)[known])[0]
    sizes = np.bincount(units)
    ours, theirs = (np.bincount(units, series[known]) / sizes for series in (forecast, truth))
    if len(ours) < 3 or np.ptp(gaps := ours - theirs) < 1e-12:
        raise HraError("The tests need three people or rows, whose differences are not all alike.")
    mean, error = float(gaps.mean()), gaps.std(ddof=1) / math.sqrt(len(gaps))
    f = len(gaps) * mean**2 / (ours.var(ddof=1) + theirs.var(ddof=1))
    freedom = 2 * len(gaps) - 2
    lines, scaling = data.lines[known].tolist(), f", scaled from {ends[0]:g} to {ends[1]:g}"
    return Validity(
        source=TableSource(**vars(data.sources[0])),
        simulated=data.is_simulated,
        predicted_by=source,
        measured_by=measured if tuple(ends) == _WHOLE_SCALE else measured + scaling,
        network=digest,
        cases=tuple(zip(lines, forecast[known].tolist(), truth[known].tolist(), strict=True)),
        units=len(gaps),
        difference=mean,
        interval=stats.t.interval(0.95, len(gaps) - 1, mean, error),
        mean_absolute=float(np.abs(forecast - truth)[known].mean()),
        r=np.corrcoef(ours, theirs)[0, 1] if min(np.ptp(ours), np.ptp(theirs)) > 1e-12 else None,
        anova=Anova(f=f, df=(1, freedom), p=stats.f.sf(f, 1, freedom)),
        margin=margin,
        p_equivalence=stats.t.sf((margin - abs(mean)) / error, len(gaps) - 1),
        notes=tuple(notes),
    )

"""Whether predictions agree with measured awareness. A test that finds no difference does not
show that, so there is one of equivalence too."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import stats

from event_reports.grid import listing
from event_reports.records import Record, Source
from hra.errors import HraError, naming
from hra.evidence.data import Data, column_for, is_blank, name_key
from hra.experiments.joining import PARTICIPANTS, people_in, read_experiment
from hra.files import PathLike
from hra.model.network import Network
from hra.model.requests import default_target
from networks.model import Array


class Anova(Record):
    """One way, with the predicted and the measured values as its two groups."""

    f: float
    df: tuple[int, int]
    p: float


class Validity(Record):
    """Differences are predicted less measured. The tests take each person's mean once.

    `p_equivalence` is the larger of two one-sided t tests against ± `margin`. `network` is the
    hash of the one that predicted.
    """

    source: Source
    simulated: bool
    predicted_by: str
    measured_by: str
    network: str | None
    cases: tuple[tuple[int, float, float], ...]
    units: int
    difference: float
    interval: tuple[float, float]
    mean_absolute: float
    r: float | None
    anova: Anova
    margin: float
    p_equivalence: float
    notes: tuple[str, ...]

    @property
    def is_equivalent(self) -> bool:
        return self.p_equivalence < 0.05

    def to_dict(self) -> dict[str, Any]:
        cases = [
            {"line": n, "predicted": p, "measured": m, "difference": p - m}
            for n, p, m in self.cases
        ]
        return self.model_dump(mode="json") | {"cases": cases, "equivalent": self.is_equivalent}


def _predictions(
    network: Network, data: Data, target: str, measured: str, notes: list[str]
) -> Array:
    """From each row's findings, filtered, at the slice that its column slice names."""
    node, _, state = target.partition("=")
    is_sliced = "@" not in node and bool(data.find("slice")) and network.is_dynamic
    observed = {}
    for column in (name for name in data.columns if name != measured):
        stem, at, number = column.partition("@")
        if own := next((n for n in network.nodes if name_key(n) == name_key(stem)), None):
            observed[column] = own + at + number
    if twice := [name for name, count in Counter(observed.values()).items() if count > 1]:
        raise HraError(f"{data.origin}: two columns name the node {twice[0]}. Remove one.")
    notes.append(f"Findings: {', '.join(observed.values()) or 'none, as no column names a node'}.")
    if unused := [
        name for name in data.columns if name not in (*observed, measured, data.find("slice"))
    ]:
        notes.append(f"No findings, as they name no node: {listing(unused)}.")
    slices, found = data.numbers("slice") if is_sliced else np.zeros(len(data)), []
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
                    f"{instance} is a finding here, so it would not be predicted. Remove or rename "
                    "its column."
                )
            beliefs = network.infer(evidence, [str(instance)], mode="filter").marginals
        found.append(list(beliefs[str(instance)].values())[index])
    return np.array(found)


def check_predictions(
    table: PathLike,
    measured: str,
    predicted: str | Network,
    target: str | None = None,
    margin: float = 0.05,
    scale: Sequence[float] = (0, 1),
    sheets: str | None = None,
    encoding: str | None = None,
    person: str | None = None,
) -> Validity:
    """`predicted` is a column, or a network with the `target` NODE=STATE. `scale` has the measured
    values that stand for 0 and 1."""
    if not 0 < margin < 1 or len(scale) != 2 or scale[0] == scale[1]:
        raise HraError("The margin lies between 0 and 1, and the scale has two different ends.")
    data = read_experiment(table, sheets, encoding, person)
    measured, notes = data.require(measured, "Check --measured."), list(data.notes)
    truth = (data.numbers(measured) - scale[0]) / (scale[1] - scale[0])
    if isinstance(predicted, str):
        own, by, digest = data.numbers(predicted), predicted, None
    else:
        if not target:
            other = default_target(predicted).partition("=")[0]
            raise HraError(
                f"Say which probability stands for the score, as --target {other}=STATE."
            )
        own, by = (
            _predictions(predicted, data, target, measured, notes),
            f"P({target}) in {predicted.name}",
        )
        digest = predicted.content_hash()
        notes += predicted.cautions
    for name, values in ((measured, truth), (by, own)):
        if len(wrong := np.flatnonzero((values < -1e-9) | (values > 1 + 1e-9))):
            raise HraError(
                f"{data.place(wrong[0])}: {name} lies outside 0 to 1. Predictions are "
                "probabilities; "
                "give the ends of the measured scale, as --scale=-14,46 for SART."
            )
    known = ~np.isnan(own + truth)
    notes += [f"{(~known).sum():,} row(s) lack a value, and are left out."] * (not known.all())
    names = np.array(people_in(data, column_for(data, person, PARTICIPANTS), notes))[known]
    units = np.unique(names, return_inverse=True)[1]
    ours, theirs = (np.bincount(units, each[known]) / np.bincount(units) for each in (own, truth))
    if len(ours) < 3 or np.ptp(gaps := ours - theirs) < 1e-12:
        raise HraError("The tests need three people or rows, whose differences are not all alike.")
    mean, error = float(gaps.mean()), gaps.std(ddof=1) / math.sqrt(len(gaps))
    anova = stats.f_oneway(ours, theirs)
    return Validity(
        source=data.sources[0],
        simulated=data.is_simulated,
        predicted_by=by,
        measured_by=measured
        + f", scaled from {scale[0]:g} to {scale[1]:g}" * (tuple(scale) != (0, 1)),
        network=digest,
        cases=tuple(
            zip(data.lines[known].tolist(), own[known].tolist(), truth[known].tolist(), strict=True)
        ),
        units=len(gaps),
        difference=mean,
        interval=stats.t.interval(0.95, len(gaps) - 1, mean, error),
        mean_absolute=float(np.abs(own - truth)[known].mean()),
        r=np.corrcoef(ours, theirs)[0, 1] if min(np.ptp(ours), np.ptp(theirs)) > 1e-12 else None,
        anova=Anova(f=anova.statistic, df=(1, 2 * len(gaps) - 2), p=anova.pvalue),
        margin=margin,
        p_equivalence=stats.t.sf((margin - abs(mean)) / error, len(gaps) - 1),
        notes=tuple(notes),
    )

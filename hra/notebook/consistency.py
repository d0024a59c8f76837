"""All HEPs in order, beside what makes each task hard. A harder one should not have a lower HEP."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hra.base.names import listing
from hra.base.results import Shown
from hra.blocks.document import Block, Paragraph, Table
from hra.blocks.wording import counted, formatted, scientific
from hra.failures.assessment import Assessment, Estimate
from hra.methods.protocol import Scale
from hra.methods.registry import method_title
from networks.model import Array

METHOD = (
    "One task is harder than another of its type if it is worse in one of these ways, and better "
    "in none that both state: the time available over the time required; the number of adverse "
    "factors; the level of each factor, where both have one method of record; and the figure by "
    "any other method that both have. An HEP alone is that of record, before dependence."
)
_FAR_APART, _SAME = 10, 1e-9
_TIME, _COUNT = "less time to spare", "more adverse factors"


@dataclass(frozen=True)
class Compared(Shown):
    """`hep` is of record, without dependence. It is lower than that of the `easier` event."""

    event: str
    method: str
    hep: float
    margin: float | None
    factors: tuple[str, ...]
    others: dict[str, float]
    easier: str | None = None
    flags: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


def compared(assessments: Sequence[Assessment]) -> list[Compared]:
    """From the highest HEP to the lowest."""
    priced = [(a, _row(a, a.of_record)) for a in assessments if a.of_record]
    priced.sort(key=lambda pair: (-pair[1].hep, pair[1].event))
    measures = [_hardness(assessment, row) for assessment, row in priced]
    names = list(dict.fromkeys(name for own in measures for name in own))
    hardness = _matrix(measures, names, [row.method for _, row in priced])
    heps, rows = np.array([row.hep for _, row in priced]), []
    types = np.array([assessment.event.type or "after" for assessment, _ in priced])
    # Such a figure is high on purpose, or holds a dependence, and says nothing of its task.
    is_fair = np.array([not (a.event.screening_value or _holds_dependence(a)) for a, _ in priced])
    # Of events that are alike in every measure, only the one with the highest HEP is ever named.
    highest: dict[tuple[str, bytes], int] = {}
    for fair in np.flatnonzero(is_fair).tolist():
        is_fair[fair] = highest.setdefault((types[fair], hardness[fair].tobytes()), fair) == fair
    for index, (_, row) in enumerate(priced):
        candidates = np.flatnonzero(
            is_fair & (types == types[index]) & (heps > row.hep * (1 + _SAME))
        )
        stated = np.flatnonzero(~np.isnan(hardness[index]))
        with np.errstate(invalid="ignore"):
            excess = hardness[index, stated] - hardness[np.ix_(candidates, stated)]
        is_harder = (excess > _SAME).any(axis=1) & ~(excess < -_SAME).any(axis=1)
        if is_harder.any():
            place = int(is_harder.argmax())
            other = priced[candidates[place]][1]
            ways = listing((names[i][1] for i in stated[excess[place] > _SAME]), 3)
            flag = (
                f"It has {ways} than {other.event}, whose HEP is higher: {scientific(other.hep)}."
            )
            row = replace(row, easier=other.event, flags=(flag, *row.flags))
        rows.append(row)
    return rows


def _holds_dependence(assessment: Assessment) -> bool:
    cited = assessment.event.cited
    return bool(cited and cited.final and assessment.event.level != "zero")


def _independent(estimate: Estimate) -> float:
    return [s for s in estimate.stages if s.stage not in ("dependence", "copy", "signed")][
        -1
    ].figure


def _row(assessment: Assessment, estimate: Estimate) -> Compared:
    event, hep, in_use = assessment.event, _independent(estimate), assessment.methods.in_use
    beside = (name for name in assessment.estimates if name not in in_use)
    others = {name: _independent(assessment.estimates[name]) for name in beside}
    flags = [
        f"By {method_title(name)} it is {figure / hep:.3g} times as high."
        for name, figure in others.items()
        if hep and figure > _FAR_APART * hep
    ]
    factors = [
        factor_text(key, scale, assessment)
        for key, scale in assessment.scales.items()
        if scale.present > 1 and not scale.one_better
    ]
    for name in in_use:
        mixture = assessment.methods.mixtures.get(name)
        factors += (f"{each.name} varies" for each in (mixture.varying if mixture else ()))
    margin = event.timeline.margin if event.timeline else None
    return Compared(event.id, event.method or "", hep, margin, (*factors,), others, flags=(*flags,))


def factor_text(key: str, scale: Scale, assessment: Assessment) -> str:
    name = _in_words(key, assessment)
    level = next((n for n, severity in scale.levels.items() if severity == scale.present), "")
    return name if level in ("", "yes") else f"{name} {level}"


def _in_words(key: str, assessment: Assessment) -> str:
    methods = (name for name in assessment.methods.in_use if key.startswith(f"{name}_"))
    name = key.removeprefix(f"{next(methods, '')}_").replace("_", " ")
    return f"condition {name} at" if name.isdigit() else name


def _hardness(assessment: Assessment, row: Compared) -> dict[tuple[str, str], float]:
    """By the method of record that a measure is confined to, if any, and its name in a flag."""
    measures, scales = {}, assessment.scales
    if (timeline := assessment.event.timeline) and timeline.required:
        measures["", _TIME] = -timeline.available / timeline.required
    is_varying = any(name in assessment.methods.mixtures for name in assessment.methods.in_use)
    if scales and not is_varying:
        measures["", _COUNT] = sum(scale.present > 1 for scale in scales.values())
        measures |= {
            (row.method, f"a worse {key.replace('_', ' ')}"): min(s.present, 1e9)
            for key, s in scales.items()
        }
    for name, figure in row.others.items():
        measures["", f"a higher figure by {method_title(name)}"] = math.log(figure or 1e-300)
    return measures


def _matrix(
    measures: Sequence[dict[tuple[str, str], float]],
    names: list[tuple[str, str]],
    methods: list[str],
) -> Array:
    """A factor that a worksheet leaves out is neither good nor bad. Any other gap is not known."""
    matrix = np.full((len(measures), len(names)), np.nan)
    columns, owners = {name: i for i, name in enumerate(names)}, np.array([m for m, _ in names])
    for row, own, method in zip(matrix, measures, methods, strict=True):
        if ("", _COUNT) in own:
            row[owners == method] = 1.0
        row[[columns[name] for name in own]] = list(own.values())
    return matrix


def consistency_blocks(rows: Sequence[Compared]) -> Iterator[Block]:
    flagged = [(row.event, " ".join(row.flags)) for row in rows if row.flags]
    yield Paragraph(f"Of {counted(len(rows), 'HEP')}, {len(flagged):,} may be out of line.")
    yield Paragraph(METHOD, method=True)
    if flagged:
        yield Table("HEPs to look at again", ("Event", "Why"), flagged, labels=2)
    if rows:
        yield compared_table("All HEPs in order", rows)


def compared_table(caption: str, rows: Sequence[Compared]) -> Table:
    table = [
        (
            row.event + (" !" if row.flags else ""),
            method_title(row.method),
            "; ".join(row.factors),
            "; ".join(
                f"{method_title(name)} {scientific(hep)}" for name, hep in row.others.items()
            ),
            "" if row.margin is None else formatted(row.margin, "g"),
            scientific(row.hep),
        )
        for row in rows
    ]
    header = ("Event", "Method", "Adverse factors", "By other methods", "Margin, min", "HEP alone")
    return Table(caption, header, table, labels=4)

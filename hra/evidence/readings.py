"""What a generator's inputs read in each slice, where they could be the states of a node."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from hra.base.errors import HraError
from hra.base.records import Record
from hra.evidence.data import Indices, same_spelling, texts
from hra.evidence.fitted import Fitted
from hra.evidence.inputs import Input
from hra.evidence.protocol import Cases, Rule

WORST, BEST = 1, 5
_MOST_KINDS = 20


class Readings(Record):
    """The different readings of one column in each slice.

    Only a column of grades has a `trend`: by class, how the log-likelihood moves from the grade 1
    to 5. `share` is the column's part in what the generator knows.
    """

    column: str
    by_slice: tuple[tuple[str, ...], ...]
    trend: tuple[float, ...]
    share: float

    @cached_property
    def kinds(self) -> list[str]:
        return sorted({reading for readings in self.by_slice for reading in readings})


def readings_of(
    cases: Cases, rows: Sequence[Indices], rule: Rule, fitted: Fitted | None
) -> Iterator[Readings]:
    """`cases` are rows as they were read, and `rows` has those of each slice."""
    inputs = fitted.inputs if fitted else [Input(column=name) for name in rule.columns]
    importance = fitted.card.importance if fitted else {}
    parts = {input_.column: max(importance.get(input_.column, 0), 1e-9) for input_ in inputs}
    trends, places = _trends(cases, rule, inputs, fitted), [input_.column for input_ in inputs]
    for column, part in parts.items():
        at = places.index(column)
        # A mean of grades goes to the nearest, and from halfway to the lower.
        values = np.ceil(cases.values[:, at] - 0.5) if at in trends else cases.values[:, at]
        if inputs[at].category is not None:
            cells = same_spelling(cases.rows.text(column))
        else:
            kinds, codes = np.unique(values, return_inverse=True)
            if len(kinds) > _MOST_KINDS:
                continue
            cells = texts(["" if np.isnan(kind) else f"{kind:g}" for kind in kinds])[codes]
        by_slice = tuple(tuple(sorted({*cells[chosen]} - {""})) for chosen in rows)
        share = part / sum(parts.values())
        yield Readings(column=column, by_slice=by_slice, trend=trends.get(at, ()), share=share)


def _trends(
    cases: Cases, rule: Rule, inputs: Sequence[Input], fitted: Fitted | None
) -> dict[int, tuple[float, ...]]:
    """For each input that is on the scale of grades, with the others in the middle of theirs."""
    ranges = np.array([(input_.low, input_.high) for input_ in inputs]).T
    seen = np.vstack([cases.values, ranges]) if fitted else cases.values
    graded = np.flatnonzero(~((seen < WORST) | (seen > BEST)).any(0))
    if not len(graded) or not (fitted or len(inputs) == 1):
        return {}
    ends = np.tile(ranges.mean(0), (len(graded), 2, 1))
    ends[np.arange(len(graded)), :, graded] = WORST, BEST
    probes = replace(cases.as_one_run(np.concatenate(ends)), runs=np.arange(2 * len(graded)))
    logs = np.zeros((len(probes), len(rule.classes)))
    # A model may refuse cases that are made up, and then shows no trend.
    with suppress(HraError):
        logs = np.log([rule.judge(score)[1].clip(1e-9) for score in rule.scores(probes)])
    trends = (logs[1::2] - logs[::2]).round(3).tolist()
    return dict(zip(graded.tolist(), map(tuple, trends), strict=True))

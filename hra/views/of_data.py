"""The views of what comes from recordings, experiments and other tables."""

from collections.abc import Iterator
from math import nan

import pandas as pd

from hra.blocks.document import Block, Lines
from hra.evidence.blocks import card_blocks, effect_blocks, generated_blocks
from hra.evidence.fitted import Fitted
from hra.evidence.generated import Generated
from hra.evidence.study_evidence import Effect
from hra.experiments.blocks import experiment_blocks
from hra.experiments.measures import Measures
from hra.experiments.results import Gaze, GroupComparison, RunTimes, Scores, Validity
from hra.looking.blocks import look_blocks
from hra.looking.looks import Look
from hra.support.results import CrewTrial, Evaluation
from hra.views.rows import Row, row_of
from hra.views.view import Rows, View, listed


def _metrics(fitted: Fitted) -> Iterator[Row]:
    card = fitted.card
    for name, value in card.metrics.items():
        low, high = card.intervals.get(name, (None, None))
        baselines = {baseline: figures.get(name) for baseline, figures in card.baseline.items()}
        yield {"metric": name, "value": value, "low": low, "high": high} | baselines


def _likelihoods(generated: Generated) -> Iterator[Row]:
    for number, slice_ in enumerate(generated.slices):
        values = slice_.likelihood or [None] * len(generated.classes)
        for name, value in zip(generated.classes, values, strict=True):
            yield {"slice": number, "class": name, "likelihood": value} | row_of(slice_)


def _likelihood_lines(generated: Generated) -> Iterator[Block]:
    """A slice that says nothing leaves a gap."""
    rows = [each.likelihood or [nan] * len(generated.classes) for each in generated.slices]
    series = dict(zip(generated.classes, zip(*rows, strict=True), strict=False))
    if series:
        caption = f"Likelihoods by {generated.generator} ({generated.standing})"
        yield Lines(caption, "Slice", "Likelihood", series, peers=True, linear=True)


def _effect(effect: Effect) -> pd.DataFrame:
    curves = {"without": effect.without, "with_it": effect.with_it, "alone": effect.alone}
    stated = {name: pd.Series(values, dtype=float) for name, values in curves.items() if values}
    return pd.DataFrame(stated).rename_axis("slice").reset_index()


def _scores(scores: Scores) -> pd.DataFrame:
    frame = pd.DataFrame(scores.keys | scores.scales).astype(dict.fromkeys(scores.scales, float))
    frame.insert(0, "questionnaire", scores.name, allow_duplicates=True)
    return frame


def _gaze(gaze: Gaze) -> Iterator[Row]:
    """Each cell by its centre."""
    width, height = gaze.size[0] / len(gaze.shares[0]), gaze.size[1] / len(gaze.shares)
    for row, shares in enumerate(gaze.shares):
        for column, share in enumerate(shares):
            yield {"x": (column + 0.5) * width, "y": (row + 0.5) * height, "share": share}


def _experiment(tables: dict[str, Rows] | None = None, **further: Rows) -> View:
    return View(experiment_blocks, (tables or {}) | further)


VIEWS: dict[type, View] = {
    Fitted: View(
        card_blocks,
        {
            "metrics": _metrics,
            "importance": lambda fitted: (
                {"input": name, "importance": fall} for name, fall in fitted.card.importance.items()
            ),
        },
    ),
    Generated: View(generated_blocks, {"likelihoods": _likelihoods}, _likelihood_lines),
    Effect: View(effect_blocks, {"effect": _effect}),
    GroupComparison: _experiment(listed("measures", "measure") | listed("correlations")),
    Validity: _experiment(cases=lambda validity: validity.to_dict()["cases"]),
    Scores: _experiment(scores=_scores),
    RunTimes: _experiment(
        summary=lambda times: [row_of(times)], curves=lambda times: pd.DataFrame(times.curves)
    ),
    Gaze: _experiment(shares=_gaze),
    Evaluation: _experiment(listed("scenarios")),
    CrewTrial: _experiment(
        listed("scenarios"), runs=lambda trial: pd.DataFrame(trial.rows, columns=trial.header)
    ),
    Measures: View(tables={"measures": lambda m: pd.concat([m.keys, m.values], axis=1)}),
    Look: View(look_blocks, listed("columns")),
}

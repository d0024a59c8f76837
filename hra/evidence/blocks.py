"""Model cards, and what a generator made of a recording."""

from collections.abc import Iterator, Sequence
from math import nan
from typing import TYPE_CHECKING

from hra.base.names import listing
from hra.base.records import Source
from hra.blocks.document import Block, Lines, Note, Paragraph, Spans, Table
from hra.blocks.wording import counted, fixed, formatted, interval, probability
from hra.evidence.fitted import Fitted
from hra.evidence.generated import Generated
from hra.evidence.protocol import Exhibit, Settings
from hra.evidence.study_evidence import Effect

if TYPE_CHECKING:
    from hra.evidence.watching import Tick

MOST_ROWS = 30
_MOST_INPUTS, _MOST_POINTS_LISTED = 12, 12
_FIGURES = {
    "auc": "AUC",
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "r2": "R²",
    "mae": "Mean absolute error",
}
METHOD = (
    "A generator gives a likelihood for each state at each slice, from the cases that end in it. A "
    "trained one is validated on people whom it has not seen, calibrated on those predictions, and "
    "divided by the class shares; its evidence is flat unless the 95% interval of its AUC or R² "
    "lies "
    "above a constant's. An untrained one is uncalibrated, and its likelihood ratios are bounded. "
    "People and their files go by letters and hashes here."
)


def _sources(sources: Sequence[Source], named: bool) -> str:
    """A file may be named after a person."""
    kinds = [each.format for each in sources if each.format != "table"]
    labels = (f"{s.file if named else ''} SHA-256 {s.sha256[:12]}".lstrip() for s in sources)
    files = listing(labels, 4, 120)
    return f"{counted(len(sources), f'{kinds[0]} file' if kinds else 'file')} ({files})"


def _settings(settings: Settings) -> str:
    stated = (
        f"{k.replace('_', ' ')} {v if isinstance(v, str) else f'{v:.15g}'}"
        for k, v in settings.items()
        if v != ""
    )
    return "; ".join(stated) or "none"


def _cell(value: str | float | None) -> str:
    if isinstance(value, float):
        return fixed(value) if abs(value) >= 0.01 or not value else formatted(value, ".1e")
    return "–" if value is None else str(value)


def exhibit_blocks(each: Exhibit, most: int = MOST_ROWS) -> Iterator[Block]:
    if not each.rows:
        yield Paragraph(each.caption)
        return
    is_plot = each.plot and len(each.rows) > 1
    if is_plot:
        x, *series = (
            [nan if c is None else float(c) for c in own] for own in zip(*each.rows, strict=True)
        )
        named = dict(zip(each.header[1:], series, strict=True))
        label = each.header[1] if len(named) == 1 or "Ideal" in named else "Value"
        yield Lines(
            each.caption,
            each.header[0],
            each.quantity or label,
            named,
            x=x,
            peers="Ideal" not in named,
            linear=True,
        )
    if not is_plot or (len(each.rows) <= _MOST_POINTS_LISTED and "Ideal" in each.header):
        texts = [i for i, cell in enumerate(each.rows[0]) if isinstance(cell, str)]
        labels, cut = max(texts, default=0) + 1, len(each.rows) > most
        caption = each.caption + f" (the first {most} of {len(each.rows):,})" * cut
        rows = [list(map(_cell, row)) for row in each.rows[:most]]
        yield Table(
            caption, each.header, rows, labels, 6 if len(each.header) > labels + 6 else None
        )


def card_blocks(fitted: Fitted, named: bool = True, most: int = MOST_ROWS) -> Iterator[Block]:
    card = fitted.card
    yield Paragraph(
        f"{fitted.generator} predicts {fitted.target}. It learnt from "
        f"{counted(card.cases, 'case')} "
        f"of {card.people:,} people, and was validated on {card.validation}."
    )
    yield from [Note("It learnt from synthetic data.")] * fitted.synthetic
    if not card.beats_constant:
        yield Note("It does not beat a constant on people held out, so its evidence is flat.")
    rows = [
        (
            _FIGURES[name],
            fixed(value),
            interval(*card.intervals[name]),
            *(fixed(b[name]) for b in card.baseline.values()),
        )
        for name, value in card.metrics.items()
    ]
    yield Table(
        "Held out, beside the baselines",
        ("Figure", "Model", "95% interval", *map(str.capitalize, card.baseline)),
        rows,
    )
    if card.headline == "auc":
        yield Paragraph(
            "All but accuracy are means over the classes. The intervals resample whole people.",
            method=True,
        )
    for reason in dict.fromkeys(card.left_out.values()):
        own = (name for name, why in card.left_out.items() if why == reason)
        yield Note(f"Left out, as it {reason}: {listing(own, 40)}.")
    yield from map(Note, card.notes)
    for each in card.exhibits:
        yield from exhibit_blocks(each, most)
    ranked, figure = list(card.importance.items())[:_MOST_INPUTS], _FIGURES[card.headline]
    caption = f"Importance: the fall in held-out {figure} when an input is shuffled"
    if spans := [(name, 0.0, value) for name, value in ranked if value > 0]:
        yield Spans(caption, f"Fall in {figure}", spans, plain=True)
    yield Table(caption, ("Input", "Fall"), [(name, fixed(value)) for name, value in ranked])
    software = ", ".join(f"{name} {version}" for name, version in fitted.software.items())
    yield Paragraph(
        f"Data: {_sources(fitted.sources, named)}. Settings: {_settings(fitted.settings)}. Seed "
        f"{fitted.seed}. Trained with {software}; the model's hash is {fitted.sha256[:12]}."
    )


def generated_blocks(
    generated: Generated, who: str | None = None, most: int = MOST_ROWS
) -> Iterator[Block]:
    """With `who`, that stands in place of the rows' selection, and no file is named."""
    chosen = ", ".join(f"{k} {v}" for k, v in generated.where.items()) if who is None else who
    yield Paragraph(
        f"{generated.generator} ({generated.standing}) read {listing(generated.columns, 5)} of "
        f"{_sources(generated.sources, who is None)}{f', for {chosen}' * bool(chosen)}. Slices: "
        f"{generated.slicing}. Settings: {_settings(generated.settings)}."
    )
    yield from [Note("The data is synthetic, or the model's was.")] * generated.synthetic
    yield from map(Note, generated.notes)
    has_scores = any(each.score is not None for each in generated.slices)
    rows = [
        (
            "all" if generated.is_static else str(number),
            each.verdict if each.likelihood else f"none: {each.verdict}",
            f"{each.cases:,}",
            *[_cell(each.score)] * has_scores,
            *(map(_cell, each.likelihood) if each.likelihood else ["–"] * len(generated.classes)),
        )
        for number, each in enumerate(generated.slices[:most])
    ]
    caption = "Likelihoods" + f" (the first {most} of {len(generated.slices):,} slices)" * (
        len(generated.slices) > most
    )
    header = ("Slice", "Verdict", "Cases", *["Score"] * has_scores, *generated.classes)
    yield Table(caption, header, rows, 2, 7 if len(header) > 9 else None)
    points = [(float(n), e.score) for n, e in enumerate(generated.slices) if e.score is not None]
    if len(points) > 1:
        x, scores = zip(*points, strict=True)
        yield Lines(
            "The score in each slice",
            "Slice",
            "Score",
            {generated.generator: scores},
            x=x,
            linear=True,
        )
    for each in generated.exhibits:
        yield from exhibit_blocks(each, most)


def effect_lines(effect: Effect) -> Lines:
    label = f"P({effect.target})"
    if effect.with_it:
        series = {"with it": effect.with_it, "without it": effect.without}
        return Lines(f"{label}, with and without {effect.attached.name}", "Slice", label, series)
    known = [(n, value) for n, value in enumerate(effect.alone or ()) if value is not None]
    series = {
        "the network": tuple(effect.without[n] for n, _ in known),
        "the generator": tuple(v for _, v in known),
    }
    return Lines(
        f"{label} by the network, and by the generator alone",
        "Slice",
        label,
        series,
        x=[n for n, _ in known],
        linear=True,
    )


def effect_blocks(effect: Effect, most: int = MOST_ROWS) -> Iterator[Block]:
    own = effect.attached
    mapped = ", ".join(f"{name} → {state}" for name, state in own.stated.pairs if name != state)
    role = (
        f"a cross-check on {own.stated.node} and no evidence, as {own.cross_check}"
        if own.cross_check
        else f"evidence on {own.stated.node}"
    )
    yield Paragraph(f"This is {role}." + f" Classes and states: {mapped}." * bool(mapped))
    yield from map(Note, own.notes)
    if len(next(iter((lines := effect_lines(effect)).series.values()))) > 1:
        yield lines
    other, stride = effect.with_it or effect.alone or (), -(-len(effect.without) // most)
    rows = [
        (
            str(n) if len(other) > 1 else "all",
            probability(effect.without[n]),
            "–" if (value := other[n]) is None else probability(value),
        )
        for n in sorted({*range(0, len(other), stride), len(other) - 1})
    ]
    header = ("Without it", "With it") if effect.with_it else ("The network", "The generator")
    how = f", {'filtered' if effect.mode == 'filter' else 'smoothed'}" * (len(other) > 1)
    yield Table(
        f"{lines.y_label}{how}" + f", one slice in {stride}" * (stride > 1),
        ("Slice", *header),
        rows,
    )


def tick_cells(tick: "Tick") -> tuple[str, ...]:
    ahead = " ".join(f"{value:.3f}" for value in tick.forecast[:5])
    return str(tick.slice), tick.verdict, probability(tick.probability), ahead, tick.message

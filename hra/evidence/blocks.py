"""Model cards, and what a generator made of a recording."""

from collections.abc import Iterator, Mapping, Sequence
from math import nan
from typing import TYPE_CHECKING, Any

from hra.base.names import listing
from hra.base.records import Source
from hra.blocks.document import Block, Lines, Note, Paragraph, Spans, Table
from hra.blocks.wording import counted, fixed, formatted, interval, probability
from hra.evidence.exhibits import Exhibit
from hra.evidence.fitted import Fitted
from hra.evidence.generated import Generated
from hra.evidence.protocol import SettingValues
from hra.evidence.settings import setting_parameters
from hra.evidence.study_evidence import Effect
from hra.model.scenarios import EVERY_CREW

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
    "A generator gives a likelihood for each state at each slice, from the cases that end in it. "
    "A trained one is validated on people whom it has not seen, calibrated on those predictions, "
    "and divided by the class shares; "
    "its evidence is flat unless the 95% interval of its AUC or R² lies above a constant's. "
    "An untrained one is uncalibrated, and its likelihood ratios are bounded. "
    "A slice that repeats the last is weighed by the autocorrelation of the held-out errors, "
    "taken as 0.5 where none was measured. A change counts in full, "
    "and a repeat at least for what the node has forgotten of the slices before. "
    "People and their files go by letters and hashes here."
)


def generator_blocks(listed: Sequence[Mapping[str, Any]]) -> Iterator[Block]:
    """Of `hra.list_generators`."""
    for generator in listed:
        caption, rows = f"{generator['name']}: {generator['description']}", []
        for setting in setting_parameters(generator["name"]) if generator["settings"] else ():
            choices = f" One of: {', '.join(setting.choices)}." if setting.choices else ""
            rows.append((setting.name, setting.text(setting.default), setting.help + choices))
        header = ("Setting", "Default", "Meaning")
        yield Table(caption, header, rows, 3) if rows else Paragraph(caption)


def _sources(sources: Sequence[Source], named: bool) -> str:
    """A file may be named after a person."""
    kinds = [source.format for source in sources if source.format != "table"]
    labels = (f"{s.file if named else ''} SHA-256 {s.sha256[:12]}".lstrip() for s in sources)
    files = listing(labels, 4, 120)
    return f"{counted(len(sources), f'{kinds[0]} file' if kinds else 'file')} ({files})"


def _settings(settings: SettingValues) -> str:
    stated = (
        f"{name.replace('_', ' ')} {f'{value:.15g}' if isinstance(value, float) else value}"
        for name, value in settings.items()
        if value != ""
    )
    return "; ".join(stated) or "none"


def _cell(value: str | float | None) -> str:
    if isinstance(value, float):
        return fixed(value) if abs(value) >= 0.01 or not value else formatted(value, ".1e")
    return "–" if value is None else str(value)


def exhibit_blocks(exhibit: Exhibit, most: int = MOST_ROWS) -> Iterator[Block]:
    caption, header, rows = exhibit.caption, exhibit.header, exhibit.rows
    if not rows:
        yield Paragraph(caption)
        return
    is_plot, has_ideal = exhibit.plot and len(rows) > 1, "Ideal" in header[1:]
    if is_plot:
        columns = zip(*rows, strict=True)
        x, *series = ([nan if c is None else float(c) for c in column] for column in columns)
        named = dict(zip(header[1:], series, strict=True))
        label = exhibit.quantity or (header[1] if len(named) == 1 or has_ideal else "Value")
        yield Lines(caption, header[0], label, named, x=x, peers=not has_ideal, linear=True)
    if not is_plot or (len(rows) <= _MOST_POINTS_LISTED and has_ideal):
        labels = 1 + max((i for i, cell in enumerate(rows[0]) if isinstance(cell, str)), default=0)
        if len(rows) > most:
            caption += f" (the first {most} of {len(rows):,})"
        cells = [list(map(_cell, row)) for row in rows[:most]]
        yield Table(caption, header, cells, labels, 6 if len(header) > labels + 6 else None)


def card_blocks(fitted: Fitted, named: bool = True, most: int = MOST_ROWS) -> Iterator[Block]:
    card, cases = fitted.card, counted(fitted.card.cases, "case")
    yield Paragraph(
        f"{fitted.generator} predicts {fitted.target}. "
        f"It learnt from {cases} of {card.people:,} people, and was validated on {card.validation}."
    )
    if fitted.synthetic:
        yield Note("It learnt from synthetic data.")
    if not card.beats_constant:
        yield Note("It does not beat a constant on people held out, so its evidence is flat.")
    rows = []
    for name, value in card.metrics.items():
        baselines = (fixed(figures[name]) for figures in card.baseline.values())
        rows.append((_FIGURES[name], fixed(value), interval(*card.intervals[name]), *baselines))
    header = ("Figure", "Model", "95% interval", *map(str.capitalize, card.baseline))
    yield Table("Held out, beside the baselines", header, rows)
    if card.headline == "auc":
        means = "All but accuracy are means over the classes. The intervals resample whole people."
        yield Paragraph(means, method=True)
    if errors := card.autocorrelation:
        lags = "; ".join(f"{value:.2f} at {2**n:,}" for n, value in enumerate(errors))
        yield Paragraph(f"Autocorrelation of the held-out errors, by cases apart: {lags}.")
    for reason in dict.fromkeys(card.left_out.values()):
        columns = (name for name, why in card.left_out.items() if why == reason)
        yield Note(f"Left out, as it {reason}: {listing(columns, 40)}.")
    yield from map(Note, card.notes)
    for exhibit in card.exhibits:
        yield from exhibit_blocks(exhibit, most)
    ranked, figure = list(card.importance.items())[:_MOST_INPUTS], _FIGURES[card.headline]
    caption = f"Importance: the fall in held-out {figure} when an input is shuffled"
    if spans := [(name, 0.0, value) for name, value in ranked if value > 0]:
        yield Spans(caption, f"Fall in {figure}", spans, plain=True)
    yield Table(caption, ("Input", "Fall"), [(name, fixed(value)) for name, value in ranked])
    software = ", ".join(f"{name} {version}" for name, version in fitted.software.items())
    yield Paragraph(
        f"Data: {_sources(fitted.sources, named)}. Settings: {_settings(fitted.settings)}. "
        f"Seed {fitted.seed}. Trained with {software}; the model's hash is {fitted.sha256[:12]}."
    )


def _likelihood_table(generated: Generated, most: int) -> Table:
    has_scores = any(slice_.score is not None for slice_ in generated.slices)
    header = ["Slice", "Verdict", "Cases", *(["Score"] if has_scores else []), *generated.classes]
    has_weights = len(generated.slices) > 1 and not generated.accumulates and generated.witnesses
    if has_weights:
        header.append("Weight")
    rows = []
    for number, slice_ in enumerate(generated.slices[:most]):
        values: list[float | None] = [slice_.score] if has_scores else []
        values += slice_.likelihood or [None for _ in generated.classes]
        if has_weights:
            values.append(slice_.weight if slice_.likelihood else None)
        label = "all" if generated.is_static else str(number)
        verdict = slice_.verdict if slice_.likelihood else f"none: {slice_.verdict}"
        rows.append((label, verdict, f"{slice_.cases:,}", *map(_cell, values)))
    if has_weights:
        cases = sum(slice_.cases for slice_ in generated.slices)
        whole: list[float | None] = [None] if has_scores else []
        whole += [*generated.so_far()[-1].tolist(), float(generated.witnesses)]
        rows.append(("run", "", f"{cases:,}", *map(_cell, whole)))
    caption = "Likelihoods"
    if len(generated.slices) > most:
        caption += f" (the first {most} of {len(generated.slices):,} slices)"
    return Table(caption, header, rows, 2, 7 if len(header) > 9 else None)


def generated_blocks(
    generated: Generated, who: str | None = None, most: int = MOST_ROWS
) -> Iterator[Block]:
    """With `who`, that stands in place of the rows' selection, and no file is named."""
    data = _sources(generated.sources, who is None)
    if chosen := ", ".join(f"{k} {v}" for k, v in generated.where.items()) if who is None else who:
        data += f", for {chosen}"
    yield Paragraph(
        f"{generated.generator} ({generated.standing}) read {listing(generated.columns, 5)} of "
        f"{data}. Slices: {generated.slicing}. Settings: {_settings(generated.settings)}."
    )
    if generated.synthetic:
        yield Note("The data is synthetic, or the model's was.")
    yield from map(Note, generated.notes)
    yield _likelihood_table(generated, most)
    if any(slice_.weight < 1 for slice_ in generated.slices):
        count = sum(slice_.likelihood is not None for slice_ in generated.slices)
        yield Paragraph(
            f"Errors persist, so these {count:,} slices weigh as {generated.witnesses:.1f} "
            "independent ones. Each likelihood is raised to its weight, "
            "and the last row is their product."
        )
    elif generated.accumulates and len(generated.slices) > 1:
        yield Paragraph(
            "Each slice shows what is new in it. "
            "As a finding it also brings what the node has forgotten of those before."
        )
    scores = {float(n): s.score for n, s in enumerate(generated.slices) if s.score is not None}
    if len(scores) > 1:
        series = {generated.generator: tuple(scores.values())}
        yield Lines("The score in each slice", "Slice", "Score", series, x=[*scores], linear=True)
    for exhibit in generated.exhibits:
        yield from exhibit_blocks(exhibit, most)


def _effect_lines(effect: Effect) -> Lines:
    label = f"P({effect.target})"
    if effect.with_it:
        series = {"with it": effect.with_it, "without it": effect.without}
        return Lines(f"{label}, with and without {effect.attached.name}", "Slice", label, series)
    alone = {n: value for n, value in enumerate(effect.alone or ()) if value is not None}
    network = tuple(effect.without[n] for n in alone)
    series = {"the network": network, "the generator": tuple(alone.values())}
    caption = f"{label} by the network, and by the generator alone"
    return Lines(caption, "Slice", label, series, x=list(alone), linear=True)


def effect_blocks(effect: Effect, most: int = MOST_ROWS) -> Iterator[Block]:
    attached, node = effect.attached, effect.attached.stated.node
    role = f"This is evidence on {node}."
    if attached.cross_check:
        role = f"This is a cross-check on {node} and no evidence, as {attached.cross_check}."
    if mapped := [f"{name} → {state}" for name, state in attached.stated.pairs if name != state]:
        role += f" Classes and states: {', '.join(mapped)}."
    whose = "holds for every crew" if attached.crew == EVERY_CREW else f"is of {attached.crew}"
    under = f"Without it, the figures are under {effect.under}."
    if attached.cross_check and attached.in_force:
        under = f"The network's figures have those findings, and are under {effect.under}."
    yield Paragraph(f"{role} It {whose}. {under}")
    yield from map(Note, attached.notes)
    if len(next(iter((lines := _effect_lines(effect)).series.values()))) > 1:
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
    caption = lines.y_label
    if len(other) > 1:
        caption += ", filtered" if effect.mode == "filter" else ", smoothed"
    if stride > 1:
        caption += f", one slice in {stride}"
    yield Table(caption, ("Slice", *header), rows)


def tick_cells(tick: "Tick") -> tuple[str, ...]:
    ahead = " ".join(f"{value:.3f}" for value in tick.forecast[:5])
    return str(tick.slice), tick.verdict, probability(tick.probability), ahead, tick.message

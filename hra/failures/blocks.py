"""The register, a sheet for each failure event, and the list of an event's fields."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from hra.blocks.document import Block, Intervals, Note, Paragraph, Table
from hra.blocks.wording import formatted, scientific
from hra.failures import final_figures
from hra.failures.assessment import Assessment
from hra.failures.corrections import Standing
from hra.failures.events import FIRST_METHODS, FailureEvent, Settings
from hra.failures.fields import spellings
from hra.failures.qualitative_blocks import qualitative_facts, task_blocks, timeline_blocks
from hra.failures.recordings import recording_blocks, slice_blocks
from hra.failures.variants import differences
from hra.methods.mixture import mixture_blocks
from hra.methods.registry import installed_methods, method_title, require_method
from hra.methods.second_hand import UsedValue
from hra.methods.spar_h.multipliers import CERTAIN, FACTORS, PARTS, level_options, levels

_TYPES = {
    "before": "before the initiating event",
    "causing": "causing the initiating event",
    "after": "after the initiating event",
    None: "",
}
_MOST_DRAWN = 40
_MOST_REPEATED = 5
_SPAR_H = "diagnosis, action (yes or no), PART_FACTOR, PART_FACTOR_reason, rule, power"


def method_paragraphs(events: Sequence[Assessment], settings: Settings) -> Iterator[Block]:
    yield Paragraph(
        "The HEP of record is a mean. A method's figure takes account of time, "
        f"is raised to the floor of {settings.floor:g} if it lies below, "
        "and then takes the event's own dependence. "
        "Its distribution is a lognormal with the stated error factor. "
        "Where none is stated, or over 1% would lie above 1, "
        "it is the constrained non-informative beta. "
        "It lies about the mean with its dependence, whose level is itself uncertain, "
        "and so reaches below that level's least value."
    )
    used = {name for assessment in events for name in assessment.event.methods}
    for name, method in installed_methods().items():
        if name in used and method.description:
            yield Paragraph(method.description)


def register_table(events: Sequence[Assessment], reviews: Sequence[Standing]) -> Table:
    rows = []
    for assessment, review in zip(events, reviews, strict=True):
        event, cells = assessment.event, ["–"] * 3
        method = method_title(event.method) if event.method else "none"
        if estimate := assessment.of_record:
            cells = [scientific(estimate.hep), *_percentiles(assessment)]
            if estimate.has("signed"):
                method += ", as signed and since corrected"
            elif event.screening_value:
                method += ", a screening value"
            elif estimate.floor_binds:
                method += ", at the floor"
        rows.append(
            (event.id, event.description, method, review.status, *cells, _under(assessment))
        )
    header = ["Event", "Description", "Method", "Review", "HEP", "5th", "95th"]
    if any(row[-1] for row in rows):
        header.append("Under")
    rows = [row[: len(header)] for row in rows]
    return Table("Failure events and their HEPs of record", header, rows, labels=4)


def register_notes(events: Iterable[Assessment]) -> list[str]:
    """Each with its event's id. What many events share stands once, last, with all their ids."""
    notes = [(each.id, text) for each in events for text in (*each.problems.values(), *each.notes)]
    owners = defaultdict[str, list[str]](list)
    for id_, text in notes:
        owners[text].append(id_)
    common = {text: ids for text, ids in owners.items() if len(ids) > _MOST_REPEATED}
    own = [f"{id_}: {text}" for id_, text in notes if text not in common]
    return [*own, *(f"{', '.join(ids)}: {text}" for text, ids in common.items())]


def _under(assessment: Assessment) -> str:
    if not (answer := assessment.network):
        return ""
    parts = [answer.scenario.name]
    if count := len(answer.scenario.counted):
        parts.append(" ".join([*assessment.marks, "recordings" if count > 1 else "recording"]))
    return "; ".join(filter(None, parts))


def _percentiles(assessment: Assessment) -> list[str]:
    spread = assessment.distribution
    return [scientific(spread.percentile(percent)) for percent in (5, 95)]


def register_figure(events: Sequence[Assessment]) -> Iterator[Block]:
    spreads = [(a.id, a.distribution) for a in events if a.of_record and a.hep]
    spreads.sort(key=lambda pair: -pair[1].mean)
    caption = "HEPs with their 5th and 95th percentiles"
    if len(spreads) > _MOST_DRAWN:
        caption += f": the highest {_MOST_DRAWN}"
    rows = [
        (id_, spread.percentile(5), spread.mean, spread.percentile(95))
        for id_, spread in spreads[:_MOST_DRAWN]
    ]
    if rows:
        yield Intervals(caption, "Probability", rows)


def headline(assessment: Assessment) -> str:
    method = assessment.event.method
    if method is None or assessment.of_record is None:
        return f"No HEP yet. {assessment.problems[method]}"
    low, high = _percentiles(assessment)
    text = f"HEP {scientific(assessment.hep)} ({method_title(method)}); 5–95% {low} to {high}."
    return f"{text} It is under {assessment.network.scenario}." if assessment.network else text


def event_blocks(
    assessment: Assessment, review: Standing, grounds: Iterable[Block] = ()
) -> Iterator[Block]:
    """`grounds` are what the rest of the study says of it. They stand before its methods."""
    event = assessment.event
    opening = f"{event.description.rstrip('.')}. " if event.description else ""
    yield Paragraph(opening + headline(assessment))
    if event.synthetic:
        yield Note("This event is synthetic, and no estimate for a real plant.")
    yield from map(Note, assessment.notes)
    for name, problem in assessment.problems.items():
        if name and name != event.method:
            yield Note(f"{method_title(name)}: {problem}")
    facts = {
        "Type": _TYPES[event.type],
        "Scenario": event.accident_scenario,
        "Success criteria": event.success_criteria,
        "Cues": event.cues,
        "Procedures": event.procedures,
        **qualitative_facts(event),
        "Assumptions": event.assumptions,
        "Linked reports": ", ".join(event.reports),
        "Variant of": _variant_text(event),
        "Dependence": str(event.dependence or ""),
        "Distribution": str(assessment.distribution) if assessment.of_record else "",
        "Not used": "\n".join(map(str, assessment.unused)),
        "Review": str(review),
    }
    rows = [(item, entry) for item, entry in facts.items() if entry]
    yield Table(f"{event.id}: the event", ("Item", "Entry"), rows, labels=2)
    yield from task_blocks(event)
    yield from timeline_blocks(event)
    yield from grounds
    in_use = assessment.methods.in_use if event.method in assessment.figures else []
    # What a method rests on comes before it.
    for name in dict.fromkeys([*reversed(in_use), *assessment.figures]):
        method = require_method(name)
        if mixture := assessment.methods.mixtures.get(name):
            yield from mixture_blocks(event.id, method, mixture)
        else:
            yield from method.blocks(event.id, event.part(name), assessment.figures[name])
        if name == "value":
            yield from _final_figure(event)
    yield from _stages(assessment)
    yield from value_blocks(f"{event.id}: the tables' values in its HEP", assessment.values)
    yield from recording_blocks(assessment)
    yield from slice_blocks(assessment)


def _variant_text(event: FailureEvent) -> str:
    if (variant := event.variant) is None:
        return ""
    own = "; ".join(differences(event))
    follows = f"which it follows but for {own}" if own else "which it follows in all"
    return f"{variant.parent}, {follows}. {variant.reason}".strip()


def value_blocks(caption: str, values: Iterable[UsedValue]) -> Iterator[Block]:
    rows = [(u.tabled.table, u.standing, formatted(u.value, "g")) for u in values]
    if rows:
        yield Table(caption, ("Table and code", "Standing", "Value"), rows, labels=2)


def _final_figure(event: FailureEvent) -> Iterator[Block]:
    if event.value and event.value.final:
        if final_figures.held(event, event.value) == final_figures.stated(event):
            yield Paragraph("It holds the event's time and dependence already.")
        else:
            yield Paragraph("It does not hold the time and dependence that the event states.")


def _stages(assessment: Assessment) -> Iterator[Block]:
    event, rows = assessment.event, []
    for name in event.record_first(assessment.estimates):
        # A part has no HEP of its own.
        if name in assessment.methods.in_use[1:] and event.method != "counts":
            continue
        title = f"{method_title(name)}, of record" if name == event.method else method_title(name)
        for position, stage in enumerate(assessment.estimates[name].stages):
            rows.append(("" if position else title, stage.label, scientific(stage.value)))
    # A method's figure that is capped is another than its own table shows.
    if len(rows) > 1 or any(figure.figure > 1 for figure in assessment.figures.values()):
        header = ("Method", "Step", "HEP")
        yield Table(f"{event.id}: from the method to the HEP", header, rows, labels=2)


def field_blocks() -> Iterator[Block]:
    rows = [(n, ", ".join(part.fields)) for n, part in spellings().items() if n != "spar_h"]
    rows.append(("spar_h", f"{_SPAR_H}, worksheet_origin"))
    yield Table("The fields of an event", ("Part", "Fields"), rows, labels=2)
    options = [(f, *(", ".join(level_options(part, f)) for part in PARTS)) for f in FACTORS]
    yield Table("SPAR-H's levels", ("Factor", *PARTS), options, labels=3)
    for name, method in installed_methods().items():
        if name not in FIRST_METHODS:
            fields = method.spelling.fields.items()
            described = [(k, field.hint, ", ".join(field.parameter.choices)) for k, field in fields]
            header = ("Field", "Meaning", "Choices")
            yield Table(f"The fields of {method.title}", header, described, labels=3)


def field_data() -> dict[str, object]:
    """A level that makes failure certain has no multiplier."""
    multipliers = {
        part: {
            factor: {n: None if m == CERTAIN else m for n, m in levels(part, factor).items()}
            for factor in FACTORS
        }
        for part in PARTS
    }
    fields = {name: list(part.fields) for name, part in spellings().items()}
    return {"fields": fields, "levels": multipliers}

"""The register, and a sheet for each failure event."""

from collections.abc import Iterator, Sequence

from hra.blocks.document import Block, Intervals, Note, Paragraph, Table
from hra.blocks.wording import formatted, probability, scientific
from hra.failures import final_figures
from hra.failures.assessment import Assessment
from hra.failures.dependence import Dependence
from hra.failures.events import METHOD_NAMES, FailureEvent, Method, Settings
from hra.failures.fields import GROUPS, level_text
from hra.failures.imported import worksheet_was_changed
from hra.failures.reviews import Standing
from hra.methods.cited import Cited
from hra.methods.inference import NetworkResult, NetworkUse
from hra.methods.spar_h.multipliers import (
    CERTAIN,
    FACTORS,
    PARTS,
    PartName,
    levels,
)
from hra.methods.spar_h.worksheet import Part, PartResult, Worksheet
from hra.methods.timeline import TIMES, Timeline

_TYPES = {
    "before": "before the initiating event",
    "causing": "causing the initiating event",
    "after": "after the initiating event",
    None: "",
}
_MOST_DRAWN = 40


def method_paragraphs(events: Sequence[Assessment], settings: Settings) -> Iterator[Block]:
    yield Paragraph(
        "The HEP of record is a mean. A method's figure takes account of time, is raised to the "
        f"floor of {settings.floor:g} if it lies below, and then takes the event's own dependence. "
        "Its distribution is a lognormal with the stated error factor. Where none is stated, or "
        "over "
        "1% would lie above 1, it is the constrained non-informative beta. It lies about the mean "
        "with its dependence, whose level is itself uncertain, and so reaches below that level's "
        "least value."
    )
    if any(each.event.spar_h for each in events):
        yield Paragraph(
            "SPAR-H multiplies a nominal HEP N by the product C of eight factors, for diagnosis "
            "and "
            "for action, and adds the two. By its rule, a part with three or more multipliers "
            "above "
            "1 is N·C / (N·(C − 1) + 1). An imported worksheet keeps its file's policy on that."
        )


def field_blocks() -> Iterator[Block]:
    rows = [(part, ", ".join(keys)) for part, keys in GROUPS.items() if part != "spar_h"]
    others = ", ".join(key for key in GROUPS["spar_h"] if not key.startswith(PARTS))
    rows.append(
        ("spar_h", f"diagnosis, action (yes or no), PART_FACTOR, PART_FACTOR_reason, {others}")
    )
    yield Table("The fields of an event", ("Part", "Fields"), rows, labels=2)
    yield Table(
        "SPAR-H's levels",
        ("Factor", *PARTS),
        [(f, *(", ".join(level_options(part, f)) for part in PARTS)) for f in FACTORS],
        labels=3,
    )


def field_data() -> dict[str, object]:
    """A level that makes failure certain has no multiplier."""
    multipliers = {
        part: {
            factor: {n: None if v == CERTAIN else v for n, v in levels(part, factor).items()}
            for factor in FACTORS
        }
        for part in PARTS
    }
    return {"fields": GROUPS, "levels": multipliers}


def level_options(part: PartName, factor: str) -> dict[str, str]:
    """Each level's name, under that name with its multiplier."""
    return {f"{name} ({multiplier_text(v)})": name for name, v in levels(part, factor).items()}


def method_text(found: Assessment) -> str:
    return METHOD_NAMES[found.event.method] if found.event.method else "none"


def register_table(events: Sequence[Assessment], reviews: Sequence[Standing]) -> Table:
    rows = []
    for each, review in zip(events, reviews, strict=True):
        figures = [each.hep, *map(each.distribution.percentile, (5, 95))] if each.of_record else []
        method = method_text(each) + ", at the floor" * bool(
            each.of_record and each.of_record.floor_binds
        )
        if each.of_record and each.of_record.has("signed"):
            method = f"{method_text(each)}, as signed and since corrected"
        cells = list(map(scientific, figures)) or ["–"] * 3
        rows.append((each.id, each.event.description, method, review.status, *cells))
    header = ("Event", "Description", "Method", "Review", "HEP", "5th", "95th")
    return Table("Failure events and their HEPs of record", header, rows, labels=4)


def register_figure(events: Sequence[Assessment]) -> Iterator[Block]:
    spreads = [(each.id, each.distribution) for each in events if each.of_record and each.hep]
    spreads.sort(key=lambda pair: -pair[1].mean)
    cut = f": the highest {_MOST_DRAWN}" * (len(spreads) > _MOST_DRAWN)
    if rows := [(n, d.percentile(5), d.mean, d.percentile(95)) for n, d in spreads[:_MOST_DRAWN]]:
        yield Intervals(f"HEPs with their 5th and 95th percentiles{cut}", "Probability", rows)


def dependence_text(link: Dependence) -> str:
    parts = [
        f"{link.level or 'already held in its figure'}{f', after {link.after}' * bool(link.after)}"
    ]
    if link.answered:
        answers = (
            "same crew" if link.same_crew else "another crew",
            "close in time" if link.close_in_time else "not close in time",
            "same place" if link.same_place else "another place",
            "new cues" if link.new_cues else "no new cues",
        )
        parts.append(
            ", ".join(answers) + f", which give {link.answered}" * (link.answered != link.level)
        )
    if link.level != (link.stated or link.answered):
        parts.append(f"raised, as it is error {link.position} of its sequence")
    return "; ".join(filter(None, [*parts, link.reason]))


def multiplier_text(value: float) -> str:
    return "HEP 1" if value == CERTAIN else f"×{value:g}"


def part_text(name: str, part: Part, result: PartResult) -> str:
    nominal, composite = f"{part.nominal:g}", f"{result.composite:.6g}"
    formula = f"{nominal} × {composite}"
    if result.is_adjusted:
        formula += f" / ({nominal} × ({composite} − 1) + 1)"
    if result.composite == CERTAIN or (result.hep == 1 and not result.is_adjusted):
        return f"{name.capitalize()}: 1, as " + (
            "a level makes failure certain"
            if result.composite == CERTAIN
            else f"{formula} is capped"
        )
    return f"{name.capitalize()}: {formula} = {scientific(result.hep)}"


def headline(found: Assessment) -> str:
    if found.of_record is None:
        return f"No HEP yet. {found.problems[found.event.method]}"
    low, high = (scientific(found.distribution.percentile(each)) for each in (5, 95))
    return f"HEP {scientific(found.hep)} ({method_text(found)}); 5–95% {low} to {high}."


def event_blocks(found: Assessment, review: Standing) -> Iterator[Block]:
    event = found.event
    yield Paragraph(
        f"{event.description.rstrip('.')}. " * bool(event.description) + headline(found)
    )
    yield from [
        Note("This event is synthetic, and no estimate for a real plant.")
    ] * event.synthetic
    yield from map(Note, found.notes)
    yield from (
        Note(f"{METHOD_NAMES[m]}: {text}")
        for m, text in found.problems.items()
        if m and m != event.method
    )
    facts = {
        "Type": _TYPES[event.type],
        "Cues": event.cues,
        "Procedures": event.procedures,
        "Assumptions": event.assumptions,
        "Linked reports": ", ".join(event.reports),
        "Dependence": dependence_text(event.dependence) if event.dependence else "",
        "Distribution": str(found.distribution) if found.of_record else "",
        "Not used": "\n".join(map(str, found.unused)),
        "Review": str(review),
    }
    yield Table(
        f"{event.id}: the event", ("Item", "Entry"), [r for r in facts.items() if r[1]], labels=2
    )
    if event.timeline:
        yield from _timeline(event.id, event.timeline)
    for method in sorted(event.methods, key=lambda each: each != event.method):
        yield from _method(found, method)
    if len(found.estimates) > 1 or any(len(each.stages) > 1 for each in found.estimates.values()):
        rows = [
            (
                f"{METHOD_NAMES[m]}{', of record' * (m == event.method)}" * (i == 0),
                s.what,
                scientific(s.hep),
            )
            for m, each in sorted(found.estimates.items(), key=lambda pair: pair[0] != event.method)
            for i, s in enumerate(each.stages)
        ]
        yield Table(
            f"{event.id}: from the method to the HEP", ("Method", "Step", "HEP"), rows, labels=2
        )


def timeline_text(timeline: Timeline) -> str:
    spread = ""
    if timeline.required_sigma or timeline.available_sigma:
        spread = (
            f" With σ {timeline.required_sigma:g} for the time required and "
            f"{timeline.available_sigma:g} "
            f"for that available, time runs out with probability "
            f"{scientific(timeline.running_out)}."
        )
    return (
        f"{timeline.available:g} minutes are available and {timeline.required:g} required: a "
        f"margin "
        f"of {timeline.margin:g}.{spread}"
    )


def _timeline(id_: str, timeline: Timeline) -> Iterator[Block]:
    times = ((title, getattr(timeline, key)) for key, title in TIMES.items())
    rows = [(title, time.source, formatted(time.minutes, "g")) for title, time in times]
    yield Table(f"{id_}: timeline", ("Time", "Source", "Minutes"), rows, labels=2)
    yield Paragraph(timeline_text(timeline))
    if timeline.reason:
        yield Paragraph(f"Why the level of time stands beside it: {timeline.reason}")


def value_change_text(event: FailureEvent) -> str:
    was = event.as_imported.get("value")
    return f", which has {was}; the figure was changed here" if was else ""


def _source(cited: Cited) -> str:
    median = f" (median {cited.hep:g}, error factor {cited.median_factor or 1:g})"
    return (cited.source or "none given") + median * bool(cited.median_factor)


def _method(found: Assessment, method: Method) -> Iterator[Block]:
    event, estimate = found.event, found.estimates.get(method)
    if event.spar_h and method == "spar_h":
        yield from _worksheet(event, event.spar_h)
    elif event.value and method == "value":
        final = ""
        if event.value.final:
            final = " It holds the event's time and dependence already."
            if final_figures.held(event, event.value) != final_figures.stated(event):
                final = " It does not hold the time and dependence that the event states."
        yield Paragraph(
            f"Cited value {scientific(event.value.mean)}. Source: "
            f"{_source(event.value).rstrip('.')}{value_change_text(event)}.{final}"
        )
    elif method == "steps":
        rows = []
        for step in event.steps:
            rows.append(
                (
                    step.description,
                    _source(step),
                    scientific(step.mean),
                    scientific(step.unrecovered),
                )
            )
            rows += [
                (
                    f"– recovery: {r.description} ({r.mean:.3g} alone; {r.dependence} dependence)",
                    _source(r),
                    scientific(r.failing),
                    "",
                )
                for r in step.recoveries
            ]
        rows.append(("Sum", "", "", scientific(sum(step.unrecovered for step in event.steps))))
        yield Table(
            f"{event.id}: steps", ("Step", "Source", "Fails", "Unrecovered"), rows, labels=2
        )
    elif event.network and estimate and estimate.network:
        yield from _network(event.id, event.network, estimate.network)


def _worksheet(event: FailureEvent, sheet: Worksheet) -> Iterator[Block]:
    results = sheet.results()
    for name, result in results.items():
        part = sheet.parts[name]
        rows = [
            (
                title,
                level_text(part.of(f)),
                part.of(f).reason,
                multiplier_text(result.multipliers[f]),
            )
            for f, title in FACTORS.items()
        ]
        yield Table(
            f"{event.id}: SPAR-H, {name}",
            ("Factor", "Level", "Reason", "Multiplier"),
            rows,
            labels=3,
        )
    sums = (f"{part_text(name, sheet.parts[name], result)}." for name, result in results.items())
    policy = "" if sheet.rule else " The rule for three or more negative factors is not applied."
    changed = ", and changed since" if worksheet_was_changed(event) else ""
    origin = (
        f" Imported from {sheet.origin}, for {sheet.power} power{changed}." if sheet.origin else ""
    )
    yield Paragraph(" ".join(sums) + origin + policy)


def _network(id_: str, use: NetworkUse, found: NetworkResult) -> Iterator[Block]:
    due = (
        f" The action is due at slice {use.slice}, from minute {found.due[0]:g} to "
        f"{found.due[1]:g}."
        if found.due
        else ""
    )
    scenario = f"under the scenario {use.scenario}" if use.scenario else "with no saved scenario"
    policy = f" It assumes {found.policy}." if found.policy else ""
    yield Paragraph(
        f"From the network {use.network}, {scenario}.{due}{policy} Source of P(fail): "
        f"{use.source.rstrip('.')}."
    )
    rows = [
        (s, probability(p), probability(use.fails[s]), scientific(p * use.fails[s]))
        for s, p in found.beliefs.items()
    ]
    yield Table(
        f"{id_}: by the state of {use.instance}",
        ("State", "Probability", "P(fail)", "Product"),
        [*rows, ("Sum, at the stated inputs", "", "", scientific(found.point))],
    )
    factors = [(node, set_ or "left at its prior") for node, set_ in found.factors.items()]
    yield Table(f"{id_}: the factors", ("Node", "In this scenario"), factors, labels=2)
    if band := found.band:
        yield Paragraph(
            f"The method's figure, {scientific(band.mean)}, is {band.how}. Over {band.samples:,} "
            f"draws (seed {band.seed}) the 5th to 95th percentile is {scientific(band.p05)} to "
            f"{scientific(band.p95)}. Varied: "
            f"{', '.join(band.varied)}. Held fixed: {', '.join(band.fixed)}. That band holds the "
            f"network's inputs alone, and so is not the HEP's distribution of record."
        )

"""Writes the register as SAPHIRE's MAR-D files. Each writer gives its lines, and notes."""

import re
from collections.abc import Iterator, Mapping, Sequence

from hra.base.errors import HraError
from hra.base.names import listing
from hra.failures.assessment import Assessment
from hra.failures.dependence import Dependence
from hra.failures.distribution import MOST_LOST
from hra.failures.psa_documents import BasicEvent, Substitution
from hra.methods.spar_h.multipliers import (
    FACTORS,
    PARTS,
    find_level,
)
from hra.methods.spar_h.worksheet import Worksheet
from hra.psa.mard import ONLY_ACTIONS

Written = tuple[list[str], list[str]]

MARK = "Written by hra"
_WIDTH = 48
_FORMULAS = {
    "zero": "P",
    "low": "(1+19P)/20",
    "moderate": "(1+6P)/7",
    "high": "(1+P)/2",
    "complete": "1",
}


def mard_text(lines: Sequence[str]) -> str:
    return "".join(f"{line}\r\n" for line in lines)


def _name(name: str) -> str:
    if len(name) > _WIDTH or re.search(r"[\s,*+/=|;^]", name):
        raise HraError(
            f"SAPHIRE cannot name an event {name}. Rename it: up to {_WIDTH} characters, with no "
            "space and none of , * + / = | ; ^"
        )
    return name


def _number(value: float) -> str:
    """SAPHIRE's own four digits, and more where the value has them."""
    digits, exponent = f"{value:.11E}".split("E")
    return f"{digits.rstrip('0').ljust(5, '0')}E{int(exponent):+04}"


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _head(project: str, columns: str) -> list[str]:
    return [f"* {MARK}", f"{_name(project):<{_WIDTH}}=", ONLY_ACTIONS, f"* {columns}"]


def descriptions(events: Sequence[Assessment], project: str) -> Written:
    lines = [
        f"{_name(e.id):<{_WIDTH}}, {_one_line(e.event.description):<120}, {project}" for e in events
    ]
    return [*_head(project, "Name, Descriptions, Project"), *lines], []


def _line_of(assessment: Assessment, in_psa: Mapping[str, BasicEvent]) -> BasicEvent:
    """The PSA's own while the figure is. It takes the place of the line that the cut sets use."""
    spread = assessment.distribution
    letter = "L" if spread.kind == "lognormal" or spread.error_factor == 1 else "O"
    if spread.kind == "point" and not spread.error_factor:
        letter = ""
    # Events of one correlation class must share their distribution, so a new figure leaves it.
    line = spread.psa or BasicEvent(
        probability=0, uncertainty=letter, parameter=spread.error_factor or 0
    )
    place = in_psa.get(assessment.id) or assessment.event.psa or line
    return line.model_copy(
        update={"probability": spread.mean, "model_type": place.model_type, "phase": place.phase}
    )


def basic_events(
    events: Sequence[Assessment], project: str, in_psa: Mapping[str, BasicEvent]
) -> Written:
    columns = (
        "Name, FdT, UdC, UdT, UdValue, Prob, Lambda, Tau, Mission, Init, PF, UdValue2, Calc. Prob, "
        "Freq, Analysis Type, Phase Type, Project"
    )
    lines, zero = _head(project, columns), _number(0)
    for each in events:
        line = _line_of(each, in_psa)
        name, hep = f"{_name(each.id):<{_WIDTH}}", _number(line.probability)
        spread = (line.correlation, line.uncertainty or " ", _number(line.parameter))
        figures = (hep, zero, zero, zero, " ", " ", _number(line.second), hep, "Y")
        place = (line.model_type, line.phase, project)
        lines.append(", ".join([name, line.house or "1", *spread, *figures, *place]))
    notes = []
    if wide := [each.id for each in events if each.distribution.lost_above_one > MOST_LOST]:
        notes.append(
            f"The distributions of {listing(wide)} reach above 1. A PSA that cuts its draws off "
            "there samples a mean below the HEP. Its point value is the HEP."
        )
    return lines, notes


def worksheets(
    events: Sequence[Assessment], project: str, in_psa: Mapping[str, BasicEvent]
) -> Written:
    columns = (
        "Event, Model Type, Phase, Project, Shaping Factor, PSF, Probability/%, Multiplier, Notes"
    )
    lines, others, differing = _head(project, columns), [], []
    for each in events:
        line = _line_of(each, in_psa)
        start = f"{_name(each.id):<{_WIDTH}}, {line.model_type}, {line.phase}, {project}, "
        if (sheet := each.event.spar_h) is None:
            others.append(each.id)
            lines += [f"{start}N, ", "^EOS"]
            continue
        own = each.estimates.get("spar_h")
        is_plain = own and own.hep == each.hep and not own.floor_binds and not each.event.timeline
        differing += [each.id] * (
            not is_plain or any(r.is_adjusted for r in sheet.results().values())
        )
        rows = [f"Y, {sheet.power.capitalize()}, {_number(each.hep)}", *_parts(sheet)]
        lines += [*(start + row for row in (*rows, *_dependence(each.event.dependence))), "^EOS"]
    notes = [f"{listing(others)}: no worksheet. Their HEPs go in a .BEI file."] * bool(others)
    if differing:
        notes.append(
            f"SAPHIRE works a worksheet out again, and may then miss the HEP of record of "
            f"{listing(differing)}. Load a .BEI file after this one."
        )
    return lines, notes


def _parts(sheet: Worksheet) -> Iterator[str]:
    for name in PARTS:
        if (part := sheet.parts.get(name)) is None:
            yield f"{name.capitalize()} is not modeled.,"
            continue
        yield f"{name.capitalize()} is modeled., {_number(part.nominal)}"
        for factor, title in FACTORS.items():
            for each in part.of(factor).chosen:
                known = find_level(name, factor, each.level)
                value = min(each.value(name, factor), 1e6)
                multiplier = f"{value:.2f}" if value == round(value, 2) else repr(value)
                yield (
                    f"{title}, {known.saphire if known else each.level}, {100 * each.share:.10g}%, "
                    f"{multiplier}, {_one_line(part.of(factor).reason)}"
                )


def _dependence(link: Dependence | None) -> Iterator[str]:
    if link is None or link.level is None:
        yield "Dependency is not modeled., "
        return
    formula, name = _FORMULAS[link.level], link.level.capitalize()
    yield f"Dependency is modeled., Dep. = {formula}, {name} Dependence"
    if link.answered:
        yield (
            f"{'Same' if link.same_crew else 'Different'} Crew, {'Not ' * (not link.close_in_time)}"
            f"Close in Time, {'Same' if link.same_place else 'Different'} Location, "
            f"{'No ' * (not link.new_cues)}Additional Cues, {_one_line(link.reason)}"
        )


def substitutions(rules: Sequence[Substitution], project: str) -> Written:
    lines = [f"{_name(project)}=", f"| {MARK}: dependence between human failure events"]
    for i, rule in enumerate(rules):
        is_new = not i or rules[i - 1].chain != rule.chain
        lines += ["endif"] * (is_new and i > 0)
        lines += [
            f"{'if' if is_new else 'elseif'} {' * '.join(map(_name, rule.events))} then",
            f"   DeleteEvent = {rule.deleted};",
            f"   AddEvent = {_name(rule.added)};",
        ]
    note = "It holds the substitutions alone. Add them to the PSA's rules; do not replace those."
    return [*lines, *["endif"] * bool(rules)], [note]

"""Writes the register as SAPHIRE's MAR-D files. Each writer gives its lines, and notes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from hra.base.errors import HraError
from hra.base.names import listing
from hra.failures.assessment import Assessment
from hra.failures.dependence import Dependence
from hra.failures.distribution import MOST_LOST
from hra.failures.psa_lines import BasicEvent, Substitution
from hra.methods.factors import factors_in
from hra.methods.spar_h.multipliers import FACTORS, PARTS, find_level
from hra.methods.spar_h.worksheet import SparHSheet
from hra.psa.carried import Carried
from hra.psa.mard import DEPENDENT_EVENTS, ONLY_ACTIONS, RAISED
from hra.psa.mard_rules import CARRYING

Written = tuple[list[str], list[str]]

MARK = "Written by hra"
_WIDTH = 48
_COLUMNS = (
    "Name, FdT, UdC, UdT, UdValue, Prob, Lambda, Tau, Mission, Init, PF, UdValue2, Calc. Prob, "
    "Freq, Analysis Type, Phase Type, Project"
)
_FORMULAS = {
    "zero": "P",
    "low": "(1+19P)/20",
    "moderate": "(1+6P)/7",
    "high": "(1+P)/2",
    "complete": "1",
}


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


class Derived(NamedTuple):
    """An event that the register does not hold, and whose figure follows from the register's."""

    name: str
    description: str
    line: BasicEvent


def descriptions(events: Sequence[Assessment], derived: Sequence[Derived], project: str) -> Written:
    def line(name: str, text: str) -> str:
        return f"{_name(name):<{_WIDTH}}, {_one_line(text):<120}, {project}"

    lines = [line(assessment.id, assessment.event.description) for assessment in events]
    if described := [line(event.name, event.description) for event in derived if event.description]:
        lines += [DEPENDENT_EVENTS, *described]
    return [*_head(project, "Name, Descriptions, Project"), *lines], []


def _line_of(assessment: Assessment, in_psa: Mapping[str, BasicEvent]) -> BasicEvent:
    """The PSA's own while the figure is. It takes the place of the line that the cut sets use."""
    spread = assessment.distribution
    letter = "L" if spread.kind == "lognormal" or spread.error_factor == 1 else "O"
    if spread.kind == "point" and not spread.error_factor:
        letter = ""
    parameter = spread.error_factor or 0
    if spread.alpha and spread.kind == "beta":
        letter, parameter = "B", spread.shapes[1]
    # Events of one correlation class must share their distribution, so a new figure leaves it.
    line = spread.psa or BasicEvent(probability=0, uncertainty=letter, parameter=parameter)
    place = in_psa.get(assessment.id) or assessment.event.psa or line
    return line.model_copy(
        update={"probability": spread.mean, "model_type": place.model_type, "phase": place.phase}
    )


def _basic_line(name: str, line: BasicEvent, project: str) -> str:
    hep, zero = _number(line.probability), _number(0)
    spread = (line.correlation, line.uncertainty or " ", _number(line.parameter))
    figures = (hep, zero, zero, zero, " ", " ", _number(line.second), hep, "Y")
    place = (line.model_type, line.phase, project)
    return ", ".join([f"{_name(name):<{_WIDTH}}", line.house or "1", *spread, *figures, *place])


def raised_events(
    events: Sequence[Assessment],
    derived: Sequence[Derived],
    project: str,
    in_psa: Mapping[str, BasicEvent],
    least: float,
) -> Written:
    """Each HEP is at `least` that, and has no distribution. One that is switched off stays so."""
    lines = [*_head(project, _COLUMNS), RAISED]
    own = ((assessment.id, _line_of(assessment, in_psa)) for assessment in events)
    for name, line in (*own, *((event.name, event.line) for event in derived)):
        if line.probability:
            place = line.conditions._asdict()
            line = BasicEvent(probability=max(line.probability, least), **place)
        lines.append(_basic_line(name, line, project))
    note = (
        f"No HEP in it is below {least:g}. Solve the PSA with it, at its usual cut-off, and import "
        "those cut sets with the usual .BEI file: they hold the combinations that it had cut off."
    )
    return lines, [note]


def basic_events(
    events: Sequence[Assessment],
    derived: Sequence[Derived],
    project: str,
    in_psa: Mapping[str, BasicEvent],
) -> Written:
    lines = _head(project, _COLUMNS)
    lines += (_basic_line(a.id, _line_of(a, in_psa), project) for a in events)
    if derived:
        lines += [DEPENDENT_EVENTS, *(_basic_line(e.name, e.line, project) for e in derived)]
    notes = []
    if wide := [a.id for a in events if a.distribution.lost_above_one > MOST_LOST]:
        notes.append(
            f"The distributions of {listing(wide)} reach above 1. "
            "A PSA that cuts its draws off there samples a mean below the HEP. "
            "Its point value is the HEP."
        )
    return lines, notes


def worksheets(
    events: Sequence[Assessment], project: str, in_psa: Mapping[str, BasicEvent]
) -> Written:
    columns = (
        "Event, Model Type, Phase, Project, Shaping Factor, PSF, Probability/%, Multiplier, Notes"
    )
    lines, others, differing = _head(project, columns), [], []
    for assessment in events:
        event, line = assessment.event, _line_of(assessment, in_psa)
        start = f"{_name(event.id):<{_WIDTH}}, {line.model_type}, {line.phase}, {project}, "
        # SAPHIRE would read a factor that varies as a level of its own.
        if (sheet := event.spar_h) and not any(f.levels for _, f in factors_in(sheet)):
            head = f"Y, {sheet.power.capitalize()}, {_number(assessment.hep)}"
            rows = [head, *_parts(sheet), *_dependence(event.dependence)]
            if not _is_saphires_figure(assessment):
                differing.append(event.id)
        else:
            rows = ["N, "]
            others.append(event.id)
        lines += [*(start + row for row in rows), "^EOS"]
    notes = (
        [f"{listing(others)}: no worksheet that SAPHIRE can hold. Their HEPs go in a .BEI file."]
        if others
        else []
    )
    if differing:
        notes.append(
            "SAPHIRE works a worksheet out again, "
            f"and may then miss the HEP of record of {listing(differing)}. "
            "Load a .BEI file after this one."
        )
    return lines, notes


def _is_saphires_figure(assessment: Assessment) -> bool:
    """SAPHIRE knows no floor, no timeline, and no rule for three negative factors."""
    estimate = assessment.estimates.get("spar_h")
    if estimate is None or estimate.floor_binds or assessment.event.timeline:
        return False
    is_adjusted = any(node.rule == "odds" for _, node in estimate.derivation.walk())
    is_corrected = any(used.value != used.tabled.value for used in assessment.values)
    is_staged = estimate.has("infeasible") or estimate.has("variant")
    return estimate.hep == assessment.hep and not (is_adjusted or is_corrected or is_staged)


def _parts(sheet: SparHSheet) -> Iterator[str]:
    for name in PARTS:
        if (part := sheet.parts.get(name)) is None:
            yield f"{name.capitalize()} is not modeled.,"
            continue
        yield f"{name.capitalize()} is modeled., {_number(part.nominal)}"
        for factor, title in FACTORS.items():
            for chosen in part.of(factor).chosen:
                known = find_level(name, factor, chosen.level)
                value = min(chosen.value(name, factor), 1e6)
                multiplier = f"{value:.2f}" if value == round(value, 2) else repr(value)
                level = known.saphire if known else chosen.level
                share, reason = f"{100 * chosen.share:.10g}%", _one_line(part.of(factor).reason)
                yield ", ".join([title, level, share, multiplier, reason])


def _dependence(link: Dependence | None) -> Iterator[str]:
    if link is None or link.level is None:
        yield "Dependency is not modeled., "
        return
    formula, name = _FORMULAS[link.level], link.level.capitalize()
    yield f"Dependency is modeled., Dep. = {formula}, {name} Dependence"
    if link.answered:
        answers = (
            "Same Crew" if link.same_crew else "Different Crew",
            "Close in Time" if link.close_in_time else "Not Close in Time",
            "Same Location" if link.same_place else "Different Location",
            "Additional Cues" if link.new_cues else "No Additional Cues",
        )
        yield ", ".join([*answers, _one_line(link.reason)])


def substitutions(
    ours: Sequence[Substitution], theirs: Sequence[Substitution], carried: Carried, project: str
) -> Written:
    """Ours open the first chain of theirs, so that a cut set meets only one of them all."""
    lines = [f"{_name(project)}=", f"| {MARK}: dependence between human failure events"]
    chains = [list(chain) for _, chain in groupby(theirs, key=lambda rule: rule.chain)] or [[]]
    chains[0][:0] = ours
    for chain in filter(None, chains):
        for position, rule in enumerate(chain):
            lines += [
                f"{'elseif' if position else 'if'} {' * '.join(map(_name, rule.events))} then",
                *(f"   DeleteEvent = {name};" for name in rule.parents),
                f"   AddEvent = {_name(rule.added)};",
            ]
        lines.append("endif")
    lines.append("| The assessments behind these rules. Keep them, so that hra can read them back.")
    lines += (CARRYING + line for line in carried.lines())
    notes = [
        "It holds substitutions alone. Put them in place of the PSA's own substitutions, "
        "and keep its other rules."
    ]
    if ours:
        notes.append(f"Its {len(ours):,} dependent event(s) are in the .BEI and .BED exports.")
    return lines, notes

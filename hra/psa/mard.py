"""Reads SAPHIRE's MAR-D files of basic events, their descriptions and their worksheets."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from hra.base.errors import HraError, naming
from hra.base.names import fold, listing
from hra.base.numbers import to_number
from hra.base.records import Source
from hra.base.validation import validated
from hra.failures.dependence import Dependence
from hra.failures.imported import origin_of_line
from hra.failures.psa_lines import CORE_DAMAGE, RANDOM, BasicEvent, Conditions
from hra.methods.dependence_levels import LEVELS
from hra.methods.spar_h.multipliers import CERTAIN, FACTORS, NOMINAL, PartName, find_level, levels
from hra.methods.spar_h.worksheet import Chosen, SparHSheet
from hra.psa.kinds import BasicEvents

ONLY_ACTIONS = "* Every event in this file is a human failure event."
# An import works these out again, and reads no further.
DEPENDENT_EVENTS = (
    "* The events below follow from those above, and from the rules of the .FAY file."
)
RAISED = "* Its HEPs are set high, to find cut sets. It is no estimate."


class Line(NamedTuple):
    place: str
    padded: list[str]

    @property
    def cells(self) -> list[str]:
        return [cell.strip() for cell in self.padded]

    def text(self, start: int, stop: int | None = None) -> str:
        """Nothing is quoted, so a text with commas spans several fields."""
        return ",".join(self.padded[start:stop]).strip()


def _lines(text: str, file: str) -> Iterator[Line]:
    """Without the comments, the project's line, and the marks between records."""
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        line = line.strip(" \t\x1a")
        if line and not line.startswith(("*", "^EOS")) and not re.fullmatch(r"[^,]*=", line):
            yield Line(f"{file}, line {number}", line.split(","))


def _number(line: Line, index: int, what: str) -> float:
    cell = "".join(line.cells[index : index + 1])
    if (value := to_number(cell.removesuffix("%"))) is None or value < 0:
        raise HraError(
            f"{line.place}: {cell or 'an empty field'} is no {what}. Export the file again."
        )
    return value


def read_descriptions(text: str, file: str) -> dict[str, str]:
    lines = _lines(text.partition(DEPENDENT_EVENTS)[0], file)
    return {e.cells[0]: e.text(1, -1 if len(e.cells) > 2 else None) for e in lines}


def read_basic_events(text: str, source: Source, conditions: Conditions) -> BasicEvents:
    """An event with several lines takes that for these conditions."""
    lines: dict[str, dict[Conditions, BasicEvent]] = {}
    initiating: dict[str, None] = {}
    for line in _lines(text.partition(DEPENDENT_EVENTS)[0], source.file):
        if not 14 <= len(cells := line.cells) <= 17:
            raise HraError(
                f"{line.place} has {len(cells)} fields, and a basic event has 17. "
                "Export the file from SAPHIRE 8."
            )
        cells += [""] * (17 - len(cells))
        stated = {
            "probability": _number(line, 12, "calculated probability"),
            "uncertainty": cells[3].upper(),
            "parameter": to_number(cells[4]) or 0,
            "second": to_number(cells[11]) or 0,
            "correlation": cells[2],
            "house": cells[1].upper() if cells[1].upper() in ("T", "F", "I") else "",
            "model_type": cells[14].upper() or RANDOM,
            "phase": cells[15].upper() or CORE_DAMAGE,
        }
        event = BasicEvent.model_validate(stated)
        if cells[9].upper() == "I":
            initiating[cells[0]] = None
        if lines.setdefault(cells[0], {}).setdefault(event.conditions, event) != event:
            raise HraError(f"{line.place}: {cells[0]} has a second probability. Keep one.")
    events = {name: next(iter(options.values())) for name, options in lines.items()}
    several = {name: tuple(options.values()) for name, options in lines.items() if len(options) > 1}
    basic = BasicEvents(
        source=source, events=events, by_model_type=several, initiating=(*initiating,)
    )
    return basic.under(conditions)


class ImportedWorksheet(NamedTuple):
    """`hep` is the one that the file gives it."""

    sheet: SparHSheet
    link: Dependence | None
    hep: float


def read_worksheets(
    text: str, source: Source, conditions: Conditions
) -> dict[str, ImportedWorksheet]:
    """Of the events flagged Y. One with several worksheets takes that for these conditions."""
    records: dict[str, dict[Conditions, list[Line]]] = {}
    for line in _lines(text, source.file):
        if len(line.cells) < 5:
            raise HraError(f"{line.place} is no line of a SPAR-H worksheet. Export the file again.")
        given = Conditions(line.cells[1].upper() or RANDOM, line.cells[2].upper() or CORE_DAMAGE)
        record = records.setdefault(line.cells[0], {}).setdefault(given, [])
        record.append(Line(line.place, line.padded[4:]))
    # SAPHIRE leaves the rule for three negative factors out. What we wrote was worked out with it.
    has_rule, worksheets = ONLY_ACTIONS in text, {}
    for name, by_conditions in records.items():
        flagged = {
            c: lines for c, lines in by_conditions.items() if lines[0].cells[0].upper() != "N"
        }
        nearest = conditions.nearest({c: _worksheet(lines) for c, lines in flagged.items()})
        if len(set(map(repr, nearest.values()))) > 1:
            raise HraError(
                f"{source.file}: {name} differs between {listing(map(str, nearest))}, "
                f"and has no worksheet for {conditions}. Import it with cut sets for one of those."
            )
        for chosen, imported in list(nearest.items())[:1]:
            policy = {"origin": origin_of_line(source, chosen), "rule": has_rule}
            with naming(f"{source.file}: {name}"):
                sheet = imported.sheet.model_copy(update=policy).checked()
            worksheets[name] = imported._replace(sheet=sheet)
    return worksheets


def _worksheet(lines: list[Line]) -> ImportedWorksheet:
    head, *rest = lines
    power = fold("".join(head.cells[1:2]))
    if head.cells[0].upper() != "Y" or power not in ("full", "low"):
        raise HraError(f"{head.place}: a worksheet starts with Y, and Full or Low.")
    parts: dict[PartName, dict[str, Any]] = {}
    part: PartName | None = None
    link, is_whole = None, False
    for line in rest:
        first = fold(line.cells[0])
        factor = next((key for key, name in FACTORS.items() if fold(name) == first), None)
        if begun := re.fullmatch(r"(diagnosis|action)is(not)?modell?ed", first):
            part = None
            if not begun[2]:
                part = "action" if begun[1] == "action" else "diagnosis"
                parts.setdefault(part, {"factors": {}})["nominal"] = _number(line, 1, "nominal HEP")
        elif factor and part:
            chosen, note = _level(line, part, factor, power)
            rated = parts[part]["factors"].setdefault(factor, {"chosen": [], "reason": ""})
            rated["chosen"].append(chosen)
            rated["reason"] = " ".join(dict.fromkeys(filter(None, [rated["reason"], note])))
        elif re.fullmatch(r"dependen(cy|ce)is(not)?modell?ed", first):
            link, part, is_whole = _link(line), None, True
        elif first.endswith("crew") and link:
            link = _answered(link, line)
        else:
            raise HraError(f"{line.place}: {line.cells[0]} is no part of a worksheet here.")
    for name, entries in parts.items():
        if missing := listing(factor for factor in FACTORS if factor not in entries["factors"]):
            raise HraError(f"{head.place}: its {name} lacks {missing}. Is the file cut short?")
    if not (is_whole and parts):
        raise HraError(f"{head.place}: the worksheet is not whole. Is the file cut short?")
    sheet = validated(SparHSheet, {"parts": parts, "power": power}, head.place)
    return ImportedWorksheet(sheet, link, _number(head, 2, "HEP"))


def _link(line: Line) -> Dependence | None:
    name = fold("".join(line.cells[2:3]))
    level = next((level for level in LEVELS if name.startswith(level)), None)
    if "not" not in fold(line.cells[0]) and not level:
        raise HraError(f"{line.place} names no level of dependence, such as High Dependence.")
    return level and Dependence(stated=level)


def _answered(link: Dependence, line: Line) -> Dependence:
    words = fold(" ".join(line.cells[:4]))
    return Dependence(
        stated=link.stated,
        same_crew="samecrew" in words,
        close_in_time="notclose" not in words,
        same_place="samelocation" in words,
        new_cues="noadd" not in words,
        reason=line.text(4),
    )


def _level(line: Line, part: PartName, factor: str, power: str) -> tuple[Chosen, str]:
    """A level's name and its note may hold commas."""
    at = next((i for i, cell in enumerate(line.cells) if cell.endswith("%") and i > 1), 2)
    name, share = " ".join(line.cells[1:at]), _number(line, at, "percentage") / 100
    known = find_level(part, factor, name)
    usual = levels(part, factor)[known.name] if known else None
    is_certain = usual == CERTAIN and share == 1
    multiplier = usual if is_certain else _number(line, at + 1, "multiplier")
    is_usual = multiplier == usual and (power == "full" or (known and known.name == NOMINAL))
    if power == "low" and is_certain:
        multiplier = 1e6
    stated = {
        "level": known.name if known else name,
        "share": share,
        "multiplier": None if is_usual else multiplier,
    }
    return validated(Chosen, stated, line.place), line.text(at + 2)

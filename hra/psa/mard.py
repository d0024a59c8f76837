"""Reads SAPHIRE's MAR-D files."""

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
from hra.failures.psa_lines import CORE_DAMAGE, RANDOM, BasicEvent, Conditions, Substitution
from hra.methods.dependence_levels import LEVELS
from hra.methods.spar_h.multipliers import CERTAIN, FACTORS, NOMINAL, PartName, find_level, levels
from hra.methods.spar_h.worksheet import Chosen, SparHSheet
from hra.psa.kinds import BasicEvents, CutSets

ONLY_ACTIONS = "* Every event in this file is a human failure event."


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
    return {e.cells[0]: e.text(1, -1 if len(e.cells) > 2 else None) for e in _lines(text, file)}


def read_basic_events(text: str, source: Source, conditions: Conditions) -> BasicEvents:
    """An event with several lines takes that for these conditions."""
    lines: dict[str, dict[Conditions, BasicEvent]] = {}
    for line in _lines(text, source.file):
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
        if lines.setdefault(cells[0], {}).setdefault(event.conditions, event) != event:
            raise HraError(f"{line.place}: {cells[0]} has a second probability. Keep one.")
    events = {name: next(iter(options.values())) for name, options in lines.items()}
    several = {name: tuple(options.values()) for name, options in lines.items() if len(options) > 1}
    return BasicEvents(source=source, events=events, by_model_type=several).under(conditions)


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


def read_cut_sets(text: str, source: Source, end_state: str | None) -> CutSets:
    records, entries = dict[str, str](), list[tuple[list[str], str]]()
    plain = re.sub(r"(?m)\A(\*.*\n)+|(?<=\^EOS)\s*\n(\*.*\n)+", "\n", text.replace("\r", ""))
    for record in plain.split("^EOS"):
        head, equals, body = record.partition("=")
        if equals:
            cells = [cell.strip() for cell in head.split(",")[1:3]] or [head.strip()]
            entries.append((cells, body.strip()))
        elif record.strip(" \n\x1a"):
            raise HraError(
                f"{source.file} has text that is no cut set: {listing([record.strip()])}"
            )
    conditions = {}
    for cells, body in entries:
        # An end state may have a record for each model type.
        name = (
            " ".join(cells) if sum(other[0] == cells[0] for other, _ in entries) > 1 else cells[0]
        )
        model_type, _, phase = map(str.strip, "".join(cells[1:]).upper().partition("/"))
        conditions[name] = Conditions(model_type or RANDOM, phase or CORE_DAMAGE)
        if records.setdefault(name, body) != body:
            raise HraError(f"{source.file} has two different records of {name}. Keep one.")
    wanted = [
        n for n in records if (fold(n) == fold(end_state) if end_state else records[n].strip("."))
    ]
    if len(wanted) != 1:
        raise HraError(
            f"{source.file} has cut sets of {listing(records) or 'no end state'}. "
            "Name one, with `end_state`."
        )
    if not (body := records[wanted[0]]).endswith("."):
        raise HraError(f"{source.file}: its cut sets do not end in a full stop. Is it cut short?")
    numbers: dict[str, int] = {}
    sets = []
    for count, cut_set in enumerate(body[:-1].split("+"), 1):
        names = list(dict.fromkeys(name.strip() for name in cut_set.split("*")))
        if not all(re.fullmatch(r"/?[^\s/]\S*", name) for name in names):
            raise HraError(
                f"{source.file}: cut set {count:,} cannot be read: "
                f"{listing([' '.join(cut_set.split())])}"
            )
        places = {n: numbers.setdefault(n.removeprefix("/"), len(numbers) + 1) for n in names}
        sets.append(tuple(-place if n[0] == "/" else place for n, place in places.items()))
    header = {"source": source, "end_state": wanted[0], **conditions[wanted[0]]._asdict()}
    return CutSets(names=tuple(numbers), sets=tuple(sets), **header)


def read_substitutions(text: str, file: str) -> tuple[list[Substitution], int]:
    """Those rules that swap one event of a plain combination for another, and how many others
    there are."""
    plain = re.sub(r"\|.*", "", text)
    rules, others, chain = [], 0, 0
    macros = {name.upper() for name in re.findall(r"([\w-]+)\s*=[^;=]*;", plain)}
    # For each open if: whether all its branches so far were read. A later one needs them all.
    is_whole: list[bool] = []
    parts = re.split(r"(?i)(?<![\w-])(if|elsei?f|elsif|else|endif)(?![\w-])", plain)
    for word, clause in zip(parts[1::2], parts[2::2], strict=True):
        if word.lower() == "endif":
            is_whole = is_whole[:-1]
            continue
        if word.lower() == "if":
            chain, is_whole = chain + 1, [*is_whole, True]
        condition, *body = re.split(r"(?i)(?<![\w-])then(?![\w-])", clause, maxsplit=1)
        terms = condition.strip().removeprefix("(").removesuffix(")").split("*")
        events = [name.strip() for name in terms]
        orders = [order.partition("=") for order in "".join(body).split(";") if order.strip()]
        swap = {fold(verb): name.strip() for verb, _, name in orders}
        is_plain = all(re.fullmatch(r"[^\s()+~/]+", name) for name in events) and len(events) > 1
        if (
            is_plain
            and is_whole == [True]
            and macros.isdisjoint(map(str.upper, events))
            and len(orders) == 2
            and swap.get("deleteevent", "").upper() in map(str.upper, events)
            and "addevent" in swap
        ):
            with naming(file):
                stated = {"deleted": swap["deleteevent"], "added": swap["addevent"], "chain": chain}
                rules.append(validated(Substitution, {"events": events, **stated}))
        else:
            others, is_whole = others + 1, [*is_whole[:-1], False]
    return rules, others

"""Reads SAPHIRE's cut sets: of end states (.ESC), sequences (.SQC) and fault trees (.FTC)."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.numbers import to_number
from hra.base.records import Source
from hra.failures.psa_lines import CORE_DAMAGE, RANDOM, Conditions
from hra.psa.cut_set_records import CutSetRecord, chosen, cut_sets_of
from hra.psa.kinds import Branch, CutSets

_ALL_SEQUENCES = "all sequences"
_NAME = re.compile(r"/?[^\s/]\S*")


class Reported(NamedTuple):
    """What a .SQA file says of a sequence."""

    end_state: str
    result: float | None
    cut_off: float | None


def _records(text: str, file: str) -> Iterator[tuple[list[str], str]]:
    """The cells of each heading after the project's, and the text below it."""
    for record in text.replace("\r", "").split("^EOS"):
        head, equals, body = re.sub(r"\A\s*(\*.*\n\s*)+", "", record).partition("=")
        if equals:
            yield (
                [cell.strip() for cell in head.split(",")[1:]] or [head.strip()],
                body.strip(" \t\n\x1a"),
            )
        elif head.strip(" \t\n\x1a"):
            raise HraError(f"{file} has text that is no cut set: {listing([head.strip()])}")


def _conditions(cells: list[str]) -> Conditions:
    model_type, _, phase = map(str.strip, "".join(cells[:1]).upper().partition("/"))
    return Conditions(model_type or RANDOM, phase or CORE_DAMAGE)


def _sets(body: str, place: str) -> Iterator[list[str]]:
    if not body.endswith("."):
        raise HraError(f"{place}: its cut sets do not end in a full stop. Is it cut short?")
    known = set[str]()
    for count, cut_set in enumerate(body[:-1].split("+"), 1):
        names = [name.strip() for name in cut_set.split("*")]
        if not known.issuperset(names):
            if not all(map(_NAME.fullmatch, names)):
                shown = listing([" ".join(cut_set.split())])
                raise HraError(f"{place}: cut set {count:,} cannot be read: {shown}")
            known.update(names)
        yield names


def read_sequence_results(text: str, file: str) -> dict[tuple[str, str, Conditions], Reported]:
    results = {}
    for cells, body in _records(text, file):
        for line in (line for line in body.splitlines() if line.strip()[:1] not in ("", "*")):
            if len(row := [cell.strip() for cell in line.split(",")]) < 5:
                raise HraError(f"{file}: {listing([line.strip()])} is no line of a sequence.")
            figures = (to_number(row[column].removeprefix("+")) for column in (2, 4))
            results[cells[0], row[0], _conditions(cells[1:])] = Reported(row[1], *figures)
    if not results:
        raise HraError(f"{file} has no sequence. Nothing was imported.")
    return results


def read_cut_sets(
    text: str,
    source: Source,
    end_state: str | None,
    results: Mapping[tuple[str, str, Conditions], Reported] | None = None,
) -> CutSets:
    """`results` give the sequences their end states."""
    file, suffix = source.file, source.file[-4:].lower()
    bodies, records, cut_offs = dict[tuple[object, ...], str](), [], set[float | None]()
    for cells, body in _records(text, file):
        if suffix == ".sqc" and len(cells) < 2:
            raise HraError(f"{file}: the record of {cells[0]} names no sequence.")
        names = cells[: 2 if suffix == ".sqc" else 1]
        conditions, title = _conditions(cells[len(names) :]), ": ".join(names)
        if (*names, conditions) in bodies and bodies[*names, conditions] != body:
            raise HraError(f"{file} has two different records of {title}. Keep one.")
        if (*names, conditions) in bodies or not body.strip("."):
            continue
        bodies[*names, conditions], branch = body, Branch(end_state=title)
        if suffix == ".sqc":
            key, unknown = (names[0], names[1], conditions), Reported(_ALL_SEQUENCES, None, None)
            if results and key not in results:
                raise HraError(f"The .SQA file lacks {title} of {file}. Export both again.")
            reported = results[key] if results else unknown
            cut_offs.add(reported.cut_off)
            ends = {"end_state": reported.end_state or "no end state", "reported": reported.result}
            branch = Branch.model_validate({"tree": names[0], "sequence": names[1], **ends})
        place = file if suffix == ".esc" else f"{file}, {title}"
        records.append(
            CutSetRecord(branch, partial(_sets, body, place), conditions, suffix == ".ftc")
        )
    kept = chosen(records, end_state, file)
    trees = dict.fromkeys((record.branch.tree for record in kept if record.branch.tree), "")
    return cut_sets_of(kept, source, trees=trees, cut_off=max(filter(None, cut_offs), default=None))

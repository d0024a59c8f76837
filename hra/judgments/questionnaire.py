"""Questionnaires: a workbook with a row for each pair, and the answers as people give them."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.base.numbers import to_number
from hra.base.records import Source
from hra.model.spec import NetworkSpec
from hra.tables.grid import Grid, HeadedGrid
from hra.tables.workbook_writing import Cell, Worksheet
from hra.weights.comparisons import Comparison, Comparisons
from hra.weights.judgment import Judgment
from hra.weights.scale import WORDS, read_ratio

_NAME = "Your name"
_WHICH, _HOW_MUCH = "Which matters more?", "How much more?"
_HEADER = ("For", "A", "B", _WHICH, _HOW_MUCH, "Comment", "Judgment", "Item A", "Item B")
_KEEP = "Keep the questionnaire's columns, also those at the right."
_EQUAL = ("equal", "equally", "same", "thesame", "both", "neither", "tie", "1")
_SKIPPED = ("", "na", "dontknow", "donotknow", "unknown", "notsure", "skip")
_STRENGTHS = {fold(word).replace("ly", ""): k for k, word in ({1: "equally"} | WORDS).items()}
_INSTRUCTIONS = (
    "For each row: which of A and B matters more, and how much? 1 equally, 3 moderately, "
    "5 strongly, 7 very strongly, 9 extremely. Leave a row empty if you cannot say."
)


def _subject(spec: NetworkSpec, name: str) -> str:
    node = name.removesuffix(":transition")
    return spec.label(node) + ", as time goes on" * (node != name)


def questionnaire(
    judgments: Sequence[Judgment], spec: NetworkSpec, expert: str | None
) -> list[Worksheet]:
    """With that expert's own answers so far, and nobody else's."""
    rows: list[list[Cell]] = []
    for judgment in judgments:
        subject = _subject(spec, judgment.name)
        own, levels = judgment.of(expert or ""), judgment.levels
        comments = {frozenset((each.a, each.b)): each.comment for each in own.pairs}
        for a, b in judgment.pairs:
            labels = [
                spec.label(item)
                + (f" ({', '.join(map(spec.label, levels[item]))})" if item in levels else "")
                for item in (a, b)
            ]
            if crossed := [n for n, side in zip(labels, "ba", strict=True) if fold(n) == side]:
                raise HraError(
                    f"The answer {crossed[0]} could mean the item or the column. Give "
                    f"{crossed[0]} a label first."
                )
            value = own.value(a, b)
            answer: list[Cell] = [None, None]
            if value:
                answer = [
                    "equal" if value == 1 else "A" if value > 1 else "B",
                    round(max(value, 1 / value), 9),
                ]
            rows.append(
                [subject, *labels, *answer, comments.get(frozenset((a, b))), judgment.name, a, b]
            )
    items = dict.fromkeys(i.removesuffix("@-1") for each in judgments for i in each.items)
    nodes = [
        (spec.label(n), ", ".join(spec.nodes[n].states), spec.nodes[n].comment)
        for n in items
        if n in spec.nodes
    ]
    return [
        Worksheet(
            "Questions",
            _HEADER,
            rows,
            _INSTRUCTIONS,
            {3: ("A", "B", "equal"), 4: tuple(range(1, 10))},
            {4: "1 equally\n3 moderately\n5 strongly\n7 very strongly\n9 extremely"},
            asked=(_NAME, expert or ""),
        ),
        Worksheet("Terms", ("Term", "From worst to best", "Note"), nodes),
    ]


def find_header(grid: Grid) -> int | None:
    return grid.find(lambda cells: {fold(_WHICH), fold(_HOW_MUCH)} <= set(map(fold, cells)))


def read_answers(
    grid: Grid, source: Source, spec: NetworkSpec, faults: list[str]
) -> dict[str, Comparisons]:
    """By judgment. The expert is as the sheet names them, or else the file's stem.

    Every doubtful row is added to `faults`, so that all can be put right at once.
    """
    index, expert = find_header(grid) or 0, None
    table = HeadedGrid(grid, index)
    for row in grid.rows[:index]:
        label, _, inline = row.cells[0].partition(":")
        if fold(label) == fold(_NAME):
            expert = expert or next(filter(None, [inline.strip(), *row.cells[1:]]), None)
    columns = [table.require(name, _KEEP) for name in _HEADER if name != "Comment"]
    comment, rows = table.column("Comment"), list(table.rows(allow_short=True))
    known = {fold(_subject(spec, row.cells[columns[-3]])) for row in rows}
    known |= {fold(spec.label(row.cells[i])) for row in rows for i in columns[-2:]}
    found: dict[str, dict[frozenset[str], Comparison]] = {}
    remarks: dict[str, list[tuple[str, str, str]]] = {}
    for row in rows:
        *shown, which, strength, name, a, b = (row.cells[i] for i in columns)
        said = "" if comment is None else row.cells[comment]
        try:
            value = _answer(which, strength, {"a": (shown[1], a), "b": (shown[2], b)})
            if value is None:
                remarks.setdefault(name, []).extend([(a, b, said)] * bool(said))
                continue
            if not (name and a and b) or a == b:
                raise HraError(f"the answer is to no pair. {_KEEP}")
            _check_shown(shown, (_subject(spec, name), spec.label(a), spec.label(b)), known)
            pair = Comparison(a=a, b=b, value=value, comment=said)
            if found.setdefault(name, {}).setdefault(frozenset((a, b)), pair) != pair:
                raise HraError(f"{a} and {b} are compared again, differently. Keep one row.")
        except HraError as error:
            faults.append(f"{grid.place(row)}: {error}")
    return {
        name: Comparisons(
            expert=expert or Path(source.file).stem,
            items=(),
            pairs=tuple(found.get(name, {}).values()),
            remarks=tuple(remarks.get(name, ())),
            source=source,
        )
        for name in dict.fromkeys([*found, *(n for n, own in remarks.items() if n and own)])
    }


def _check_shown(shown: Sequence[str], meant: Sequence[str], known: set[str]) -> None:
    """Cells that were swapped, or sorted without the others, would answer another pair."""
    for text, label in zip(shown, meant, strict=True):
        # A group is shown with its members.
        spellings = {fold(text), fold(text.partition(" (")[0])}
        if fold(label) not in spellings and spellings & known:
            raise HraError(
                f"it shows {text}, but its columns at the right say {label}. Put the row back as "
                "it was sent."
            )


def _strength(text: str) -> float:
    """`5`, `5x`, `strongly`, or `5 - strong`."""
    match = re.fullmatch(
        r"(\d(?:[.,]\d+)?)?\s*(?:[x×]\b|×|times)?[\s:=(–-]*([^\W\d][^\d]*?)?[\s).]*", text
    )
    if match and (match[1] or match[2]):
        word = re.sub("(more|important)", "", fold(match[2] or "")).replace("ly", "")
        values = {
            *([read_ratio(match[1])] if match[1] else []),
            *([_STRENGTHS.get(word)] if word else []),
        }
        if len(values) == 1 and (value := values.pop()):
            return value
        raise HraError(f"{text!r} is no one strength. Give a number from 1 to 9.")
    if (number := to_number(text)) and 1 <= number <= 9:
        return number
    raise HraError(f"{text!r} is no one strength. Give a number from 1 to 9.")


def _answer(which: str, strength: str, sides: Mapping[str, tuple[str, str]]) -> float | None:
    """A over B, or None if the row is left open."""
    value = (
        None
        if fold(strength) in _SKIPPED and strength != "="
        else 1.0
        if strength == "="
        else _strength(strength)
    )
    chosen = [side for side, names in sides.items() if fold(which) in map(fold, names)]
    chosen = chosen or [s for s, n in sides.items() if fold(which) == fold(n[1].split("@")[0])]
    chosen = [fold(which)] if fold(which) in sides else chosen * bool(fold(which))
    is_equal = not chosen and (which == "=" or fold(which) in _EQUAL)
    if not chosen and not is_equal and fold(which) not in _SKIPPED:
        raise HraError(
            f"{which!r} is neither A, B nor equal. They are "
            f"{listing(n[0] for n in sides.values())}."
        )
    if len(chosen) != 1:
        if value not in (None, 1):
            problem = "they are equal" if is_equal else "it does not say which matters more"
            raise HraError(f"the strength is {strength}, but {problem}. Give A or B.")
        return 1.0 if is_equal else value
    if value is None or value < 1:
        raise HraError(f"{which} matters more. Say how much, from 1 to 9.")
    return value if chosen == ["a"] else 1 / value

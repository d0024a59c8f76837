"""Questionnaires: a workbook with a row for each pair, and the answers as people give them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from hra.base.errors import HraError
from hra.base.files import PathLike
from hra.base.names import fold, listing
from hra.base.numbers import to_number
from hra.base.records import Source
from hra.model.spec import PREVIOUS, NetworkSpec
from hra.tables.grid import Grid, HeadedGrid
from hra.tables.layout import Layout
from hra.tables.reading import layouts_of, read_table
from hra.tables.workbook_writing import Cell, Worksheet
from hra.weights.comparisons import Comparison, Comparisons
from hra.weights.judgment import Judgment
from hra.weights.scale import WORDS, read_ratio

_MOST_FAULTS = 12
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
    return spec.label(node) if node == name else f"{spec.label(node)}, as time goes on"


def _questions(judgment: Judgment, spec: NetworkSpec, expert: str) -> Iterator[list[Cell]]:
    subject, answers = _subject(spec, judgment.name), judgment.of(expert)
    comments = {frozenset((pair.a, pair.b)): pair.comment for pair in answers.pairs}
    labels = {item: spec.label(item) for item in judgment.items}
    for group, members in judgment.groups.items():
        labels[group] = f"{spec.label(group)} ({', '.join(map(spec.label, members))})"
    for a, b in judgment.pairs:
        for label, other_column in ((labels[a], "b"), (labels[b], "a")):
            if fold(label) == other_column:
                raise HraError(
                    f"The answer {label} could mean the item or the column. "
                    f"Give {label} a label first."
                )
        which = strength = None
        if value := answers.value(a, b):
            which = "equal" if value == 1 else "A" if value > 1 else "B"
            strength = round(max(value, 1 / value), 9)
        comment = comments.get(frozenset((a, b)))
        yield [subject, labels[a], labels[b], which, strength, comment, judgment.name, a, b]


def questionnaire(
    judgments: Sequence[Judgment], spec: NetworkSpec, expert: str | None
) -> list[Worksheet]:
    """With that expert's own answers so far, and nobody else's."""
    rows = [row for judgment in judgments for row in _questions(judgment, spec, expert or "")]
    items = dict.fromkeys(item.removesuffix(PREVIOUS) for j in judgments for item in j.items)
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


def read_questionnaires(
    paths: Sequence[PathLike],
    spec: NetworkSpec,
    encoding: str | None,
    sheet: str | None,
    layout: Layout | None,
) -> list[dict[str, Comparisons]]:
    """For each file, its answers by judgment."""
    faults: list[str] = []
    returned = []
    for path, file_layout in zip(paths, layouts_of(paths, layout), strict=True):
        file = read_table(path, lambda g: find_header(g) is not None, encoding, sheet, file_layout)
        if find_header(file.grid) is None:
            raise HraError(
                f"{file.grid.origin} is no questionnaire. "
                "For a table of comparisons, name its node, with `node`."
            )
        returned.append(_read_answers(file.grid, file.source, spec, faults))
    if len(faults) > _MOST_FAULTS:
        faults[_MOST_FAULTS:] = [f"{len(faults) - _MOST_FAULTS} more."]
    if faults:
        raise HraError("\n".join(faults))
    return returned


def _read_answers(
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
    comment_column, rows = table.column("Comment"), list(table.rows(allow_short=True))
    known = {fold(_subject(spec, row.cells[columns[-3]])) for row in rows}
    known |= {fold(spec.label(row.cells[i])) for row in rows for i in columns[-2:]}
    pairs: dict[str, dict[frozenset[str], Comparison]] = {}
    remarks: dict[str, list[tuple[str, str, str]]] = {}
    for row in rows:
        *shown, which, strength, name, a, b = (row.cells[i] for i in columns)
        comment = "" if comment_column is None else row.cells[comment_column]
        try:
            value = _answer(which, strength, {"a": (shown[1], a), "b": (shown[2], b)})
            if value is None:
                if name and comment:
                    remarks.setdefault(name, []).append((a, b, comment))
                continue
            if not (name and a and b) or a == b:
                raise HraError(f"the answer is to no pair. {_KEEP}")
            _check_shown(shown, (_subject(spec, name), spec.label(a), spec.label(b)), known)
            pair = Comparison(a=a, b=b, value=value, comment=comment)
            if pairs.setdefault(name, {}).setdefault(frozenset((a, b)), pair) != pair:
                raise HraError(f"{a} and {b} are compared again, differently. Keep one row.")
        except HraError as error:
            faults.append(f"{grid.place(row)}: {error}")
    return {
        name: Comparisons(
            expert=expert or Path(source.file).stem,
            items=(),
            pairs=tuple(pairs.get(name, {}).values()),
            remarks=tuple(remarks.get(name, ())),
            source=source,
        )
        for name in pairs | remarks
    }


def _check_shown(shown: Sequence[str], meant: Sequence[str], known: set[str]) -> None:
    """Cells that were swapped, or sorted without the others, would answer another pair."""
    for text, label in zip(shown, meant, strict=True):
        # A group is shown with its members.
        spellings = {fold(text), fold(text.partition(" (")[0])}
        if fold(label) not in spellings and spellings & known:
            raise HraError(
                f"it shows {text}, but its columns at the right say {label}. "
                "Put the row back as it was sent."
            )


def _strength(text: str) -> float:
    """`5`, `5x`, `strongly`, or `5 - strong`."""
    match = re.fullmatch(
        r"(\d(?:[.,]\d+)?)?\s*(?:[x×]\b|×|times)?[\s:=(–-]*([^\W\d][^\d]*?)?[\s).]*", text
    )
    if match and (match[1] or match[2]):
        word = re.sub("(more|important)", "", fold(match[2] or "")).replace("ly", "")
        values = {read_ratio(match[1])} if match[1] else set()
        if word:
            values.add(_STRENGTHS.get(word, 0))
        if len(values) == 1 and (value := values.pop()):
            return value
    elif (number := to_number(text)) and 1 <= number <= 9:
        return number
    raise HraError(f"{text!r} is no one strength. Give a number from 1 to 9.")


def _sides_named(answer: str, sides: Mapping[str, tuple[str, str]]) -> list[str]:
    """An answer is a column's letter, an item's label or name, or its name without the slice."""
    if not answer:
        return []
    if answer in sides:
        return [answer]
    named = [side for side, names in sides.items() if answer in map(fold, names)]
    stems = {side: item.partition("@")[0] for side, (_, item) in sides.items()}
    return named or [side for side, stem in stems.items() if answer == fold(stem)]


def _answer(which: str, strength: str, sides: Mapping[str, tuple[str, str]]) -> float | None:
    """A over B, or None if the row is left open."""
    value = None
    if strength == "=":
        value = 1.0
    elif fold(strength) not in _SKIPPED:
        value = _strength(strength)
    chosen = _sides_named(fold(which), sides)
    is_equal = not chosen and (which == "=" or fold(which) in _EQUAL)
    if not chosen and not is_equal and fold(which) not in _SKIPPED:
        labels = listing(label for label, _ in sides.values())
        raise HraError(f"{which!r} is neither A, B nor equal. They are {labels}.")
    if len(chosen) != 1:
        if value not in (None, 1):
            problem = "they are equal" if is_equal else "it does not say which matters more"
            raise HraError(f"the strength is {strength}, but {problem}. Give A or B.")
        return 1.0 if is_equal else value
    if value is None or value < 1:
        raise HraError(f"{which} matters more. Say how much, from 1 to 9.")
    return value if chosen == ["a"] else 1 / value

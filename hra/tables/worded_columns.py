"""Answers in words, and the order to propose for them. Only the analyst settles it."""

import re
from collections.abc import Collection, Sequence

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.numbers import MISSING, to_number
from hra.tables.grid import HeadedGrid, Row
from hra.tables.layout import TableLayout, phrases_option, word_key

_MOST_WORDS, _FEWEST_COLUMNS = 11, 3
_STRENGTHS = (
    (3.0, "strongly|completely|totally|extremely|absolutely|entirely"),
    (2.9, "crucial|essential|critical|excellent"),
    (2.5, "very"),
    (1.0, "somewhat|slightly|mildly|partly|partially|rather|fairly|moderately|little|less"),
    (1.5, r"\blow"),
)
_STEPS = (
    "not at all|never|none|no$",
    "almost never|very rarely|very little",
    "rarely|seldom|slightly|a little|hardly",
    "occasionally|somewhat",
    "sometimes|moderately|about half",
    "often|frequently|quite|fairly|mostly|usually|most of",
    "very|a lot|almost always",
    "always|extremely|completely|a great deal|yes$",
)
_DAYS = {
    "year|annual": 365,
    "month": 30,
    "fortnight": 14,
    "week": 7,
    "day|daily": 1,
    "hour": 1 / 24,
}
_MIDDLE = re.compile(r"neutral|neither|undecided|indifferent|average|medium|moderate$|fair$")
_AGAINST = re.compile(
    r"\b(dis|un|in|im)(?!portant)\w{4,}|\b(not|less)\b|poor|bad|low|difficult|oppose"
)
_NO_ANSWER = re.compile(r"know|applicable|not sure|prefer not|no opinion|unsure")
_NUMBERED = re.compile(r"(?:^|\()(-?\d+)\b|\b(\d+)\)?$")


def worded_groups(rows: Sequence[Row], among: Collection[int]) -> list[list[int]]:
    """The columns that share a few words, as a scale's items do. The largest group is first."""
    groups: list[tuple[set[str], list[int]]] = []
    words = {column: set(map(str.casefold, words_in(rows, [column]))) for column in among}
    for column in sorted(among, key=lambda column: -len(words[column])):
        own = words[column]
        if not 0 < len(own) <= _MOST_WORDS or len(own) == len(rows):
            continue
        alike = (
            g for g in groups if 2 * len(own & g[0]) > len(own) and len(own | g[0]) <= _MOST_WORDS
        )
        if group := next(alike, None):
            group[0].update(own)
            group[1].append(column)
        else:
            groups.append((set(own), [column]))
    large = (
        sorted(columns)
        for own, columns in groups
        if len(columns) >= _FEWEST_COLUMNS and len(own) > 1
    )
    return sorted(large, key=len, reverse=True)


def words_in(rows: Sequence[Row], columns: Collection[int]) -> list[str]:
    cells = dict.fromkeys(row.cells[column] for column in columns for row in rows)
    words = (cell for cell in cells if cell.casefold() not in MISSING and to_number(cell) is None)
    return list({word_key(word): " ".join(word.split()) for word in words}.values())


def proposed_order(words: Collection[str]) -> list[str] | None:
    """From the lowest up, where their English says which that is."""
    for rank in (_by_rate, _by_agreement, _by_amount):
        ranks = {word: rank(word.casefold()) for word in words}
        known = {word: value for word, value in ranks.items() if value is not None}
        is_two_sided = rank is not _by_agreement or min(known.values(), default=0) < 0
        if len({*known.values()}) == len(words) and is_two_sided:
            return sorted(known, key=known.__getitem__)
    return None


def _by_rate(word: str) -> float | None:
    """About how many times a day."""
    days = next((days for pattern, days in _DAYS.items() if re.search(pattern, word)), None)
    if days is None:
        return 0 if "never" in word else None
    if re.search(r"every (few|couple|other|\d)|less", word):
        return 0.4 / days
    count = re.search(r"\d+", word)
    return (int(count[0]) if count else 3 if re.search("times|twice|more", word) else 1) / days


def _by_agreement(word: str) -> float | None:
    if _MIDDLE.search(word):
        return 0
    if "at all" in word:
        return None
    strength = next((value for value, pattern in _STRENGTHS if re.search(pattern, word)), 2.0)
    return -strength if _AGAINST.search(word) else strength


def _by_amount(word: str) -> float | None:
    matches = [
        (len(m[0]), step) for step, p in enumerate(_STEPS) if (m := re.search(rf"\b(?:{p})", word))
    ]
    return max(matches)[1] if matches else None


def asking_for_scale(table: HeadedGrid, rows: Sequence[Row], columns: Sequence[int]) -> HraError:
    names = listing((table.header[column] for column in columns), 3, 30)
    remedy = scale_remedy(words_in(rows, columns), table.grid.layout)
    return HraError(f"{table.grid.origin} has answers in words, in {names}. {remedy}")


def states_its_number(word: str) -> bool:
    """As `7 (strongly agree)` does."""
    return any(map(str.isalpha, word)) and _NUMBERED.search(word) is not None


def scale_remedy(words: Sequence[str], layout: TableLayout) -> str:
    """For these words, which the layout's scale does not have."""
    if (options := scale_options(words, layout)) is None:
        return (
            "List them from the lowest to the highest with `scale`, and any that mean no answer "
            f"with `missing`. They are: {listing(words, 20)}."
        )
    if options.startswith("--missing"):
        return f"If they mean no answer, give {options}."
    return f"If this is their order, and no step of the scale is missing from it, give {options}."


def scale_options(every: Sequence[str], layout: TableLayout) -> str | None:
    """By the numbers in the words, or by their English. None if neither gives their order."""
    codes = [word for word in every if _NO_ANSWER.search(word.casefold()) and "," not in word]
    words = [word for word in every if word not in codes]
    missing = [layout.declaring_missing(codes)] if codes else []
    known = [f"{word}={value}" for word, value in layout.words.items()]
    numbers = {word: match[1] or match[2] for word in words if (match := _NUMBERED.search(word))}
    if not words:
        return " ".join(missing)
    if len(numbers) == len(words):
        entries = [*known, *(f"{word}={number}" for word, number in numbers.items())]
    elif order := proposed_order(words):
        numbered = (f"{word}={number}" for number, word in enumerate(order, 1))
        entries = [*known, *numbered] if known else order
    else:
        return None
    return " ".join([phrases_option("--scale", entries), *missing])

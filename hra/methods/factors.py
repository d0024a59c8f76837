"""A factor of a worksheet, which has one level, or follows a node, or is a distribution."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Annotated, Any, ClassVar, Self, TypeVar, cast

from pydantic import BaseModel, BeforeValidator, model_validator

from hra.base.errors import HraError
from hra.base.numbers import to_number
from hra.base.records import Record, optional
from hra.base.typed_lists import split_pairs
from hra.base.validation import validated
from hra.methods.spelling import as_text
from hra.model.renaming import Renaming

Holder = TypeVar("Holder")
# The fields, keys and positions that lead to a place in a worksheet.
Path = tuple[str | int, ...]
Word = Annotated[str, BeforeValidator(lambda value: as_text(value).strip())]

_VARYING = re.compile(r"(?:follows (.+?)|one of) \((.*)\)", re.DOTALL)


class Factor(Record):
    """With a `node`, `levels` has its level in each of that node's states. Without one, they are
    the probability of each level. A subclass names the field that holds a single level.

    >>> class Stress(hra.Factor):
    ...     level: str = ""
    >>> Stress(node="stress@3", levels={"poor": "extreme", "good": "nominal"}).levels["poor"]
    'extreme'
    """

    LEVEL: ClassVar[str] = "level"

    node: str = optional("")
    levels: dict[Word, Word] = optional({})

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, stated: Any) -> Any:
        """As `high: two alarms a second`, or with `varying_text` before the colon."""
        if not isinstance(stated, (str, int, float)):
            return stated
        level, _, reason = map(str.strip, as_text(stated).partition(":"))
        entries = read_varying(level) or ({cls.LEVEL: level} if level else {})
        return entries | {"reason": reason} if reason else entries

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not (self.node or self.levels):
            return self
        if self.node and not (self.levels and all(self.levels.values())):
            raise ValueError(f"give under levels a level for each state of {self.node}")
        if self.levels and getattr(self, self.LEVEL) != type(self).model_fields[self.LEVEL].default:
            raise ValueError(f"it has both a {self.LEVEL} and levels. Keep one")
        if self.levels and not self.node:
            chances = [to_number(text) for text in self.levels.values()]
            if not all(chance is not None and 0 <= chance <= 1 for chance in chances):
                raise ValueError(
                    "name its node, or give each level a probability from 0 to 1, as 0.7"
                )
            if not math.isclose(total := math.fsum(self.chances.values()), 1, abs_tol=1e-6):
                raise ValueError(f"the probabilities of its levels come to {total:g}, and not to 1")
        for level in self.options:
            self.at(level)
        return self

    @property
    def chances(self) -> dict[str, float]:
        """Of a distribution."""
        return {level: to_number(text) or 0.0 for level, text in self.levels.items()}

    @property
    def options(self) -> tuple[str, ...]:
        """The levels between which it varies, if it does."""
        return tuple(dict.fromkeys(self.levels.values() if self.node else self.levels))

    @property
    def varying_text(self) -> str:
        return varying_text(self.node, self.levels)

    def at(self, level: str) -> Self:
        kept = {name: value for name, value in self if name not in ("node", "levels")}
        return validated(type(self), kept | {self.LEVEL: level})

    def as_(self, text: str) -> Self:
        """At that level, or varying as the text says."""
        if not (varying := read_varying(text)):
            return self.at(text)
        kept = {name: value for name, value in self if name != self.LEVEL}
        return validated(type(self), kept | varying)

    def shifted(self, levels: Mapping[str, str]) -> str:
        """As `varying_text`, with each of its options replaced."""
        if self.node:
            return varying_text(self.node, {s: levels[level] for s, level in self.levels.items()})
        chances = dict.fromkeys(levels.values(), 0.0)
        for level, chance in self.chances.items():
            chances[levels[level]] += chance
        return varying_text("", {level: as_text(min(p, 1.0)) for level, p in chances.items()})

    def renamed(self, renaming: Renaming) -> Self:
        if not (self.node and renaming.concerns(self.node)):
            return self
        levels = {renaming.state(self.node, state): level for state, level in self.levels.items()}
        return self.model_copy(update={"node": renaming.name(self.node), "levels": levels})


def varying_text(node: str, levels: Mapping[str, str]) -> str:
    """As `follows stress@3 (poor=high; good=nominal)` or `one of (high=0.2; nominal=0.8)`."""
    return f"{f'follows {node}' if node else 'one of'} ({as_text(levels)})"


def read_varying(text: str) -> dict[str, Any]:
    """The reverse of `varying_text`. It is empty for a plain level."""
    if not (match := _VARYING.fullmatch(text.strip())):
        return {}
    try:
        return {"node": match[1] or "", "levels": split_pairs(match[2], "poor=high; good=nominal")}
    except HraError as error:
        raise HraError(f"{text}: {error}") from None


def factors_in(holder: object, path: Path = ()) -> Iterator[tuple[Path, Factor]]:
    """Of a worksheet, each with its place."""
    kind: type = type(holder)
    if _is_factor(kind):
        yield path, cast(Factor, holder)
    elif entries := _entries_of(kind):
        for step, entry in entries(holder).items():
            if _entries_of(entry.__class__):
                yield from factors_in(entry, (*path, step))


def with_factor(holder: Holder, path: Path, factor: Factor) -> Holder:
    if not path:
        return cast(Holder, factor)
    entries = _entries(holder)
    changed = {path[0]: with_factor(entries[path[0]], path[1:], factor)}
    if isinstance(holder, BaseModel):
        return holder.model_copy(update=cast(dict[str, Any], changed))
    entries = {**entries, **changed}
    return cast(Holder, entries if isinstance(holder, Mapping) else tuple(entries.values()))


def _entries(holder: Any) -> Mapping[str | int, Any]:
    kind: type = type(holder)
    entries = _entries_of(kind)
    return entries(holder) if entries else {}


# These two go by the type, since `isinstance` is slow for models and for mappings.
@cache
def _is_factor(kind: type) -> bool:
    return issubclass(kind, Factor)


@cache
def _entries_of(kind: type) -> Callable[[Any], Mapping[Any, Any]] | None:
    if issubclass(kind, BaseModel):
        return vars
    if issubclass(kind, Mapping):
        return dict
    return (lambda items: dict(enumerate(items))) if issubclass(kind, tuple | list) else None
